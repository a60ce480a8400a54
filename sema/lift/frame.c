#include "sema/lift/frame.h"

#include "sema/lift/variables.h"

#include <stdlib.h>

enum { MOST_VALUES = 1 << 24, MOST_STACK_ARGUMENTS = 24, LARGEST_FRAME = 1 << 30 };

typedef struct {
    int64_t offset;
    unsigned size;
    bool is_loaded;
    bool
        is_spill; /* it holds a saved register, a page or the offset table; no variable of C does */
    bool is_promoted;
} FrameSlot;

typedef struct {
    Ops *ops;
    LIST(FrameSlot) slots; /* by offset and size */
    int64_t escape;        /* the lowest offset whose address is taken */
    SsaVariables variables;
} StackFrame;

static int compare_slots(const void *left, const void *right) {
    const FrameSlot *first = left;
    const FrameSlot *second = right;
    return first->offset != second->offset ? (first->offset > second->offset) * 2 - 1
                                           : (int)first->size - (int)second->size;
}

static bool is_access(const Ops *ops, const Op *op) {
    int64_t offset = op->opcode == SSA_LOAD || op->opcode == SSA_STORE ? op_at(ops, op->a)->offset
                                                                       : LARGEST_FRAME;
    return offset > -LARGEST_FRAME && offset < LARGEST_FRAME && op_is_in_frame(ops, op->a);
}

static bool is_spill(const Ops *ops, OpId value) {
    const Op *op = op_at(ops, op_source(ops, value));
    if (op->opcode == SSA_PARAMETER && op->a < CELL_COUNT) {
        uint64_t kept = op->a < GENERAL_CELLS
                            ? ops->abi->kept_general | 1U << link_cell(ops->abi->set)
                            : ops->abi->kept_vectors;
        return kept >> (op->a < GENERAL_CELLS ? op->a : op->a - GENERAL_CELLS) & 1;
    }
    return (op->opcode == SSA_ADDRESS && op->b) || op_is_at_slots(ops, value);
}

static void note_uses(StackFrame *frame, OpId id) {
    const Ops *ops = frame->ops;
    const Op *op = op_at(ops, id);
    if (op->base != id || op->opcode == SSA_RETURN || op->opcode == LIFT_COMPARE) {
        return;
    }
    bool accesses = is_access(ops, op);
    if (accesses) {
        bool loads = op->opcode == SSA_LOAD;
        PUSH(ops->arena, frame->slots,
             (FrameSlot){op_at(ops, op->a)->offset, op->bits / 8U, loads,
                         !loads && is_spill(ops, op->b)});
    }
    size_t count = op_operand_count(ops, id) - (op->opcode == SSA_CALL);
    for (size_t index = accesses; index < count; index++) {
        OpId operand = op_operand(ops, id, index);
        if (op_is_in_frame(ops, operand) && op_at(ops, operand)->offset < frame->escape) {
            frame->escape = op_at(ops, operand)->offset;
        }
    }
}

static void choose_slots(StackFrame *frame, Promotion promotion) {
    SORT(frame->slots, compare_slots);
    size_t count = 0;
    EACH (slot, frame->slots) {
        FrameSlot *last = count ? &frame->slots.items[count - 1] : NULL;
        if (last && !compare_slots(last, slot)) {
            last->is_loaded |= slot->is_loaded;
            last->is_spill |= slot->is_spill;
        } else {
            frame->slots.items[count++] = *slot;
        }
    }
    frame->slots.count = count * frame->ops->region.blocks.count <= MOST_VALUES ? count : 0;
    int64_t end = INT64_MIN;
    EACH (slot, frame->slots) {
        int64_t own_end = slot->offset + slot->size;
        bool overlaps =
            slot->offset < end || (slot < &LAST(frame->slots) && slot[1].offset < own_end);
        bool is_private = slot->is_spill || slot->offset >= 0 ||
                          (promotion == PROMOTE_UNESCAPED && own_end <= frame->escape);
        slot->is_promoted = promotion == PROMOTE_ALL || (!overlaps && is_private);
        end = own_end > end ? own_end : end;
    }
}

static FrameSlot *any_slot_at(const StackFrame *frame, int64_t offset, unsigned size) {
    FrameSlot key = {offset, size};
    return frame->slots.count
               ? bsearch(&key, frame->slots.items, frame->slots.count, sizeof key, compare_slots)
               : NULL;
}

static FrameSlot *slot_at(const StackFrame *frame, int64_t offset, unsigned size) {
    FrameSlot *slot = any_slot_at(frame, offset, size);
    return slot && slot->is_promoted ? slot : NULL;
}

static size_t number_of(const StackFrame *frame, const FrameSlot *slot) {
    return (size_t)(slot - frame->slots.items);
}

static void store(StackFrame *frame, const FrameSlot *slot, const Op *op) {
    int64_t widest = frame->ops->abi->word_size;
    const FrameSlot *other = slot;
    while (other > frame->slots.items && other[-1].offset + widest > slot->offset) {
        other--;
    }
    for (; other <= &LAST(frame->slots) && other->offset < slot->offset + slot->size; other++) {
        if (other->offset + other->size > slot->offset) {
            variable_write(&frame->variables, op->block, number_of(frame, other),
                           other == slot ? op->b : OP_ID_DATA);
        }
    }
}

/* They are what is stored from the stack pointer on, and never loaded. */
static void pass_stack_arguments(StackFrame *frame, OpId call) {
    Ops *ops = frame->ops;
    Op op = *op_at(ops, call);
    OpId stack = ops->lists.items[op.b + --op.c];
    op_at(ops, call)->c = op.c;
    OpId arguments[MOST_STACK_ARGUMENTS];
    uint32_t count = 0;
    for (; op_is_in_frame(ops, stack) && count < MOST_STACK_ARGUMENTS; count++) {
        int64_t offset = op_at(ops, stack)->offset + (int64_t)count * ops->abi->word_size;
        const FrameSlot *slot = NULL;
        for (unsigned size = ops->abi->word_size; size && !slot; size /= 2) {
            slot = slot_at(frame, offset, size);
        }
        if (!slot || slot->is_loaded || slot->is_spill) {
            break;
        }
        arguments[count] = variable_read(&frame->variables, op.block, number_of(frame, slot));
    }
    if (count) {
        op_at(ops, call)->b = (uint32_t)ops->lists.count;
        op_at(ops, call)->c += count;
    }
    for (uint32_t index = 0; count && index < op.c + count; index++) {
        OpId argument = index < op.c ? ops->lists.items[op.b + index] : arguments[index - op.c];
        PUSH(ops->arena, ops->lists, argument);
    }
}

static void rewrite(StackFrame *frame, OpId id, Promotion promotion) {
    Ops *ops = frame->ops;
    Op op = *op_at(ops, id);
    const FrameSlot *slot =
        is_access(ops, &op) ? slot_at(frame, op_at(ops, op.a)->offset, op.bits / 8U) : NULL;
    if (op.opcode == SSA_CALL) {
        pass_stack_arguments(frame, id);
    } else if (slot && op.opcode == SSA_LOAD) {
        op_replace(ops, id, variable_read(&frame->variables, op.block, number_of(frame, slot)));
    } else if (slot) {
        store(frame, slot, &op);
        if (promotion != PROMOTE_ALL) {
            op_replace(ops, id, OP_ID_DATA);
        }
    }
}

/* A helper may have written there. The clobber keeps a stored pointer from being forgotten. */
static void doubt_loads(StackFrame *frame) {
    Ops *ops = frame->ops;
    for (OpId id = 0, count = (OpId)ops->all.count; id < count; id++) {
        Op op = *op_at(ops, id);
        if (op.opcode != SSA_LOAD || !is_access(ops, &op)) {
            continue;
        }
        const FrameSlot *slot = any_slot_at(frame, op_at(ops, op.a)->offset, op.bits / 8U);
        if (!slot || !slot->is_spill) {
            ops_place_after(ops, id);
            OpId loaded = op_add(ops, SSA_LOAD, op.bits, op.a, op.b, op.c);
            OpId inputs[] = {loaded, op_add(ops, LIFT_DOUBT, op.bits, true, 0, 0)};
            op_replace(ops, id, op_add_list(ops, SSA_CLOBBER, op.bits, 0, (OpList){inputs, 2}));
        }
    }
}

void frame_promote(Ops *ops, Promotion promotion) {
    StackFrame frame = {ops, .escape = INT64_MAX};
    for (OpId id = 0; id < ops->all.count; id++) {
        note_uses(&frame, id);
    }
    choose_slots(&frame, promotion);
    if (ops->shares_frame) {
        doubt_loads(&frame);
    }
    OpId *initial = NEW_ARRAY(ops->arena, OpId, frame.slots.count);
    EACH (slot, frame.slots) {
        int64_t word = ops->abi->word_size;
        bool is_argument = slot->offset >= 0 && slot->offset % word == 0 &&
                           slot->offset / word < MOST_STACK_ARGUMENTS;
        OpId id =
            op_parameter(ops, VARIABLE_COUNT + (is_argument ? (unsigned)(slot->offset / word) : 0),
                         slot->size * 8);
        op_at(ops, id)->opcode = is_argument        ? SSA_PARAMETER
                                 : slot->offset < 0 ? SSA_UNDEFINED
                                                    : SSA_UNKNOWN;
        initial[number_of(&frame, slot)] = id;
    }
    frame.variables = variables_open(ops, frame.slots.count, initial);
    EACH (number, ops->region.order) {
        EACH_OP (id, ops, *number) {
            rewrite(&frame, id, promotion);
        }
    }
    variables_close(&frame.variables);
}
