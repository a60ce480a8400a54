#include "sema/lift/jump_tables.h"

#include "sema/disassembly/relocations.h"

#include "sema/lift/propagate.h"
#include "sema/lift/registers.h"

enum { DEEPEST_EXPRESSION = 8, MOST_ENTRIES = 4096, FARTHEST_BOUND = 3 };

/* An address that is a known place plus something else. */
typedef struct {
    Sum start;
    OpId index;
} Indexed;

static bool is_arithmetic(const Op *op) {
    return op->opcode >= SSA_ADD && op->opcode <= SSA_SHIFT_RIGHT;
}

static Indexed indexed(const Ops *ops, OpId address) {
    const Op *sum = op_at(ops, op_at(ops, address)->base);
    for (size_t turn = 0; turn < 2 && sum->opcode == SSA_ADD; turn++) {
        OpId start = turn ? sum->b : sum->a;
        if (op_anchor(ops, start)) {
            uint64_t offset =
                (uint64_t)op_at(ops, start)->offset + (uint64_t)op_at(ops, address)->offset;
            return (Indexed){{op_at(ops, start)->base, (int64_t)offset}, turn ? sum->a : sum->b};
        }
    }
    return (Indexed){0};
}

/* The load from a table that the value is computed from, or 0. */
static OpId entry_in(const Ops *ops, OpId id, unsigned depth) {
    id = op_source(ops, id);
    const Op *op = op_at(ops, id);
    if (op->opcode == SSA_LOAD) {
        return indexed(ops, op->a).index ? id : 0;
    }
    if (!depth || !(is_arithmetic(op) || op->opcode == SSA_CONVERT)) {
        return 0;
    }
    OpId found = entry_in(ops, op->a, depth - 1);
    return found || !is_arithmetic(op) ? found : entry_in(ops, op->b, depth - 1);
}

static Sum evaluate(Ops *ops, OpId id, OpId entry, Sum value, unsigned depth) {
    id = op_source(ops, id);
    Op op = *op_at(ops, id);
    if (id == entry || op_is_number(ops, id) || op_anchor(ops, id)) {
        return id == entry ? value : sum_of(ops, id);
    }
    if (!depth || !(is_arithmetic(&op) || op.opcode == SSA_CONVERT)) {
        return (Sum){NO_OP};
    }
    Sum a = evaluate(ops, op.a, entry, value, depth - 1);
    return sum_evaluate(ops, id, a,
                        is_arithmetic(&op) ? evaluate(ops, op.b, entry, value, depth - 1) : a);
}

/* How many cases the comparison before the jump lets through, or 0. */
static uint64_t bound_before(const Ops *ops, uint32_t number) {
    const RegionBlock *blocks = ops->region.blocks.items;
    for (int distance = 0; distance < FARTHEST_BOUND && blocks[number].predecessors.count;
         distance++) {
        number = blocks[number].predecessors.items[0];
        const Op *branch = op_at(ops, blocks[number].last);
        if (branch->opcode != SSA_BRANCH) {
            continue;
        }
        const Op *condition = op_at(ops, branch->a);
        const Op *flags = condition->opcode == LIFT_CONDITION
                              ? op_at(ops, op_source(ops, condition->a))
                              : condition;
        bool is_bound = flags->opcode == LIFT_COMPARE && op_is_number(ops, flags->b) &&
                        (condition->b == CONDITION_HIGHER || condition->b == CONDITION_CARRY);
        uint64_t limit = is_bound ? (uint64_t)op_at(ops, flags->b)->offset : MOST_ENTRIES;
        return limit < MOST_ENTRIES ? limit + (condition->b == CONDITION_HIGHER) : 0;
    }
    return 0;
}

static Spot code_at(const Ops *ops, Sum sum) {
    const Op *base = sum.base == NO_OP ? NULL : op_at(ops, sum.base);
    Spot place = base && base->opcode == LIFT_ANCHOR
                     ? spot_from(ops, &ops->anchors.items[base->a], sum.offset)
                     : (Spot){0};
    place.address &= ~(uint64_t)1;
    return section_is_code(place.section) ? place : (Spot){0};
}

static bool is_instruction(const Listing *listing, Spot place) {
    InstructionList list = listing->instructions;
    return listing_holds(listing, place) && instruction_index(list, place.address) < list.count;
}

/* A32 may add to the program counter, and go to one of a row of branches. */
static JumpTable row_of_branches(Ops *ops, const RegionBlock *block, uint64_t bound) {
    Indexed row = indexed(ops, block->destination);
    JumpTable table = {.selector = row.index, .step = 4};
    const Op *scaled = op_at(ops, op_source(ops, row.index));
    bool counts_words = row.index && scaled->opcode == SSA_SHIFT_LEFT &&
                        op_is_number(ops, scaled->b) && op_at(ops, scaled->b)->offset == 2;
    for (; counts_words && table.targets.count < bound; row.start.offset += 4) {
        Spot target = code_at(ops, row.start);
        if (!is_instruction(block->listing, target)) {
            break;
        }
        PUSH(ops->arena, table.targets, target);
    }
    return table;
}

static bool is_label_of(const ProcedureGraph *graph, const Ops *ops, Spot place) {
    const Procedure *around = procedure_around(graph, ops->image, place);
    return around && (around->entry != place.address || !around->slots.count);
}

/* A table of whole functions is left to the solver, unless it holds distances. */
JumpTable jump_table_find(Ops *ops, const ProcedureGraph *graph, uint32_t number) {
    const RegionBlock *block = &ops->region.blocks.items[number];
    JumpTable table = {0};
    Spot only = code_at(ops, sum_of(ops, block->destination));
    if (only.section) {
        PUSH(ops->arena, table.targets, only);
        return table;
    }
    uint64_t bound = bound_before(ops, number);
    OpId entry = entry_in(ops, block->destination, DEEPEST_EXPRESSION);
    if (!entry) {
        return row_of_branches(ops, block, bound);
    }
    unsigned bits = op_at(ops, entry)->bits;
    Indexed from = indexed(ops, op_at(ops, entry)->a);
    Spot start =
        spot_from(ops, &ops->anchors.items[op_at(ops, from.start.base)->a], from.start.offset);
    table = (JumpTable){.selector = from.index, .step = bits / 8};
    Pointers relocated = ops->image->is_object && start.section
                             ? pointers_of_table(procedures_of(graph, ops->image)->pointers, start)
                             : (Pointers){0};
    bool is_assembly = graph->is_source || ops->image->is_hand_written;
    for (size_t index = 0; start.section && index < (bound ? bound : MOST_ENTRIES); index++) {
        Spot at = {start.section, start.address + index * table.step};
        bool is_relocated =
            index < relocated.count && relocated.items[index].from.address == at.address;
        Spot target = is_relocated
                          ? relocated.items[index].to
                          : code_at(ops, evaluate(ops, block->destination, entry,
                                                  sum_stored(ops, at, bits), DEEPEST_EXPRESSION));
        /* "case - table" reads as "case + (here - table)", which only assembly's pointers undo. */
        if (is_relocated && !ops->image->is_hand_written &&
            relocation_use(ops->image, relocation_changing(at.section, at.address)).is_distance) {
            target.address -= at.address - start.address;
        }
        target.address &= ~(uint64_t)1;
        bool may_be_outside = (is_relocated && is_assembly) ||
                              (bound && (bits < ops->word_bits || is_label_of(graph, ops, target)));
        if (is_instruction(block->listing, at) || (relocated.count && !is_relocated) ||
            !(is_instruction(block->listing, target) || (may_be_outside && target.section))) {
            break;
        }
        PUSH(ops->arena, table.targets, target);
    }
    table.targets.count = table.targets.count < bound && !is_assembly ? 0 : table.targets.count;
    return table;
}
