#include "sema/lift/clobbers.h"

enum { DEEPEST_CALL = 128 };

typedef struct {
    FateFinder *finder; /* NULL for an asm statement */
    bool trusts_compiler;
    Unfollowed unfollowed; /* in its callees */
} CallTracer;

typedef struct {
    Lifted *lifted;
    Ops *ops;
    uint32_t *stamps; /* by op: the last search that met it */
    uint32_t stamp;
    uint8_t *is_stack_derived; /* by op */
    LIST(OpId) pending;
    bool is_saved[VARIABLE_COUNT];
    bool is_stashed[VARIABLE_COUNT]; /* saved elsewhere than in a slot of its own frame */
    bool has_flag;                   /* it branches on a choice among constants, or by a guess */
} FateReader;

bool is_callee_saved(const Abi *abi, unsigned variable) {
    return variable<GENERAL_CELLS ? abi->kept_general >> variable & 1
                                  : variable<CELL_COUNT && abi->kept_vectors>>(variable -
                                                                               GENERAL_CELLS) &
           1;
}

static void apply_fates(RegisterFile *file, const RegisterFates *fates, bool is_jump) {
    Ops *ops = file->ops;
    OpId values[VARIABLE_COUNT];
    for (unsigned variable = 0; variable < VARIABLE_COUNT; variable++) {
        const RegisterFate *fate = &fates->of[variable];
        if (fate->is_stashed) {
            op_add(ops, SSA_STORE, ops->word_bits, OP_ID_DATA, register_read(file, variable), 0);
        }
        values[variable] = fate->kind == FATE_COPIED
                               ? op_with_number(ops, SSA_ADD, register_read(file, fate->source),
                                                (uint64_t)fate->offset)
                           : fate->kind == FATE_FETCHED
                               ? op_add(ops, LIFT_DOUBT, ops->word_bits, 0, 0, 0)
                               : OP_ID_DATA;
    }
    const Instruction *call = ops->at;
    for (unsigned variable = 0; variable < VARIABLE_COUNT; variable++) {
        const Instruction *cause = fate_change(&fates->of[variable]);
        bool is_link = variable == link_cell(ops->abi->set);
        if (cause && !(is_link && is_jump) && variable != VARIABLE_STREAMING) {
            ops->at = cause;
            register_write(file, variable, values[variable]);
        }
    }
    ops->at = call;
}

/* A function of another file may be a helper that keeps more than it must. */
static void trace_call(void *context, RegisterFile *file, Spot callee, bool is_jump) {
    CallTracer *tracer = context;
    Ops *ops = file->ops;
    FateFinder *finder = tracer->finder;
    Procedure *procedure = finder ? procedure_at(finder->graph, ops->image, callee) : NULL;
    if (!is_jump) {
        register_write(file, link_cell(ops->abi->set), OP_ID_DATA);
    }
    if (procedure &&
        (!tracer->trusts_compiler || procedure_is_hand_written(finder->graph, procedure))) {
        const RegisterFates *fates = fates_of_procedure(finder, procedure, NULL);
        if (fates->unfollowed > tracer->unfollowed) {
            tracer->unfollowed = fates->unfollowed;
        }
        if (fates->has_exit) {
            apply_fates(file, fates, is_jump);
            return;
        }
    }
    for (unsigned cell = 0; finder && cell < 2; cell++) {
        register_write(file, cell, OP_ID_DATA);
    }
}

static bool is_merge(const Op *op) {
    return op->opcode == SSA_PHI || op->opcode == SSA_SELECT;
}

static void visit(FateReader *reader, OpId id) {
    if (reader->stamps[id] != reader->stamp) {
        reader->stamps[id] = reader->stamp;
        PUSH(reader->ops->arena, reader->pending, id);
    }
}

static void visit_merged(FateReader *reader, OpId id) {
    size_t first = op_at(reader->ops, id)->opcode == SSA_SELECT;
    for (size_t index = first; index < op_operand_count(reader->ops, id); index++) {
        visit(reader, op_operand(reader->ops, id, index));
    }
}

static void start_search(FateReader *reader, OpId id) {
    reader->stamp++;
    reader->pending.count = 0;
    visit(reader, id);
}

/* A predicate register is stored as its low bits. */
static OpId unconverted(const Ops *ops, OpId id) {
    OpId source = op_source(ops, id);
    while (op_at(ops, source)->opcode == SSA_CONVERT) {
        source = op_source(ops, op_at(ops, source)->a);
    }
    const Op *op = op_at(ops, source);
    bool is_predicate =
        op->opcode == SSA_PARAMETER && op->a >= VARIABLE_PREDICATES && op->a < VARIABLE_FLAGS;
    return is_predicate ? source : op_source(ops, id);
}

static bool is_original(const Ops *ops, OpId id, unsigned variable) {
    return op_is_entry_value(ops, unconverted(ops, id), variable);
}

static void note_saves(FateReader *reader) {
    const Ops *ops = reader->ops;
    for (bool is_changed = true; is_changed;) {
        is_changed = false;
        for (OpId id = 0; id < ops->all.count; id++) {
            const Op *op = op_at(ops, id);
            bool is_derived = op_is_in_frame(ops, id);
            bool passes = is_merge(op) || op->opcode == LIFT_MOVE || op->opcode == SSA_UNKNOWN ||
                          (op->opcode >= SSA_ADD && op->opcode <= SSA_XOR);
            for (size_t index = 0; passes && index < op_operand_count(ops, id); index++) {
                is_derived |= reader->is_stack_derived[op_operand(ops, id, index)];
            }
            is_changed |= is_derived && !reader->is_stack_derived[id];
            reader->is_stack_derived[id] = is_derived;
        }
    }
    EACH (op, ops->all) {
        const Op *value = op->opcode == SSA_STORE ? op_at(ops, unconverted(ops, op->b)) : op;
        if (value != op && value->opcode == SSA_PARAMETER && value->a < VARIABLE_COUNT) {
            reader->is_saved[value->a] = true;
            reader->is_stashed[value->a] |=
                !op_is_in_frame(ops, op->a) || op_at(ops, op->a)->offset >= 0;
        }
    }
}

static bool is_flag(FateReader *reader, OpId value) {
    const Ops *ops = reader->ops;
    start_search(reader, value);
    while (reader->pending.count) {
        OpId id = op_source(ops, reader->pending.items[--reader->pending.count]);
        const Op *op = op_at(ops, id);
        if (op_is_number(ops, id)) {
            continue;
        }
        if (op->opcode == SSA_PHI) {
            visit_merged(reader, id);
        } else if (op->opcode == SSA_CONVERT || op->opcode == LIFT_CONDITION) {
            visit(reader, op->a);
        } else if (op->opcode == SSA_EQUAL || op->opcode == SSA_UNEQUAL || op->opcode == SSA_AND ||
                   op->opcode == LIFT_COMPARE) {
            visit(reader, op->a);
            visit(reader, op->b);
        } else {
            return false;
        }
    }
    return !op_is_number(ops, value);
}

static void note_merged_save(FateReader *reader, OpId value) {
    start_search(reader, value);
    while (reader->pending.count) {
        OpId id = op_source(reader->ops, reader->pending.items[--reader->pending.count]);
        const Op *op = op_at(reader->ops, id);
        if (is_merge(op)) {
            visit_merged(reader, id);
        } else if (op->opcode == SSA_PARAMETER && op->a < VARIABLE_COUNT) {
            reader->is_saved[op->a] = true;
        }
    }
}

/* Code that is shared by way of a flag returns to where it came from. The graph has paths on which
 * it does not, and those may miss a save or a restore. */
static void note_flags(FateReader *reader) {
    reader->has_flag = reader->lifted->has_guessed;
    EACH (op, reader->ops->all) {
        reader->has_flag = reader->has_flag || (op->opcode == SSA_BRANCH && is_flag(reader, op->a));
    }
    EACH (op, reader->ops->all) {
        if (reader->has_flag && op->opcode == SSA_STORE && reader->is_stack_derived[op->a]) {
            note_merged_save(reader, op->b);
        }
    }
}

/* Whether the op may give what was saved of the variable. */
static bool may_restore(const FateReader *reader, const Op *op, unsigned variable) {
    if (op->opcode == SSA_LOAD) {
        return reader->is_stack_derived[op->a] || reader->is_stashed[variable];
    }
    return op->opcode == LIFT_DOUBT || op->opcode == SSA_UNDEFINED ||
           (op->opcode == SSA_PARAMETER && op->a >= VARIABLE_COUNT);
}

static FateKind kind_of_value(FateReader *reader, OpId value, unsigned variable) {
    const Ops *ops = reader->ops;
    FateKind kind = FATE_KEPT;
    start_search(reader, op_source(ops, value));
    while (reader->pending.count) {
        OpId id = reader->pending.items[--reader->pending.count];
        const Op *op = op_at(ops, id);
        if (is_original(ops, id, variable)) {
            continue;
        }
        if (op->opcode == LIFT_MOVE) {
            visit(reader, op->a);
        } else if (is_merge(op)) {
            visit_merged(reader, id);
        } else if (may_restore(reader, op, variable)) {
            return reader->is_saved[variable] ? FATE_UNSURE : FATE_FETCHED;
        } else {
            kind = FATE_CHANGED;
        }
    }
    return kind;
}

/* Goes back through the register's writes, as far as it last had its first value. */
static const Instruction *first_change(FateReader *reader, OpId value, unsigned variable) {
    const Ops *ops = reader->ops;
    OpId first = NO_OP;
    start_search(reader, value);
    while (reader->pending.count) {
        OpId id = reader->pending.items[--reader->pending.count];
        const Op *op = op_at(ops, id);
        if (is_original(ops, id, variable)) {
            continue;
        }
        if (is_merge(op)) {
            visit_merged(reader, id);
        } else if (op->opcode == LIFT_MOVE && op->b) {
            first = id < first ? id : first;
            visit(reader, op->b);
        }
    }
    return first == NO_OP ? NULL : op_at(ops, first)->at;
}

static RegisterFate fate_of(FateReader *reader, OpId value, unsigned variable) {
    const Ops *ops = reader->ops;
    if (!value || is_original(ops, value, variable)) {
        return (RegisterFate){FATE_KEPT};
    }
    const Op *base = op_at(ops, op_at(ops, value)->base);
    RegisterFate fate = {FATE_COPIED, (uint8_t)base->a, false, (int32_t)op_at(ops, value)->offset};
    if (base->opcode != SSA_PARAMETER || base->a >= VARIABLE_COUNT) {
        bool is_stack = variable == stack_cell(ops->abi->set);
        fate =
            (RegisterFate){is_stack ? FATE_KEPT : (uint8_t)kind_of_value(reader, value, variable)};
    }
    if (fate.kind == FATE_CHANGED && reader->has_flag && reader->is_saved[variable]) {
        fate.kind = FATE_UNSURE;
    }
    fate.cause = fate.kind ? first_change(reader, value, variable) : NULL;
    return fate;
}

static void merge_fate(RegisterFate *into, RegisterFate fate, bool is_first) {
    bool differs =
        into->kind != fate.kind || into->source != fate.source || into->offset != fate.offset;
    if (is_first || !differs) {
        *into = is_first ? fate : *into;
        return;
    }
    bool has_copy = into->kind == FATE_COPIED || fate.kind == FATE_COPIED;
    into->cause = fate_change(into) || !fate.cause ? into->cause : fate.cause;
    into->kind = has_copy ? FATE_CHANGED : into->kind > fate.kind ? into->kind : fate.kind;
}

static bool is_left_streaming(FateReader *reader, OpId mode) {
    const Ops *ops = reader->ops;
    bool is_on = false;
    start_search(reader, mode);
    while (mode && reader->pending.count) {
        OpId id = reader->pending.items[--reader->pending.count];
        const Op *op = op_at(ops, id);
        if (op->opcode == LIFT_MOVE) {
            visit(reader, op->a);
        } else if (is_merge(op)) {
            visit_merged(reader, id);
        } else {
            is_on |= op->opcode == SSA_CONSTANT && op->offset;
        }
    }
    return is_on;
}

static bool has_changes(FateReader *reader, OpList values) {
    for (unsigned variable = 0; variable < CELL_COUNT; variable++) {
        if (is_callee_saved(reader->ops->abi, variable) &&
            fate_of(reader, values.items[variable], variable).kind) {
            return true;
        }
    }
    return false;
}

/* A return that leaves the stack moved counts only if all do: it may be that of a helper that
 * shares the function's code. A jump that does goes to a helper that ends the function. */
static void read_exit(FateReader *reader, OpId exit, bool is_statement, RegisterFates fates[2]) {
    const Ops *ops = reader->ops;
    const RegionBlock *block = &ops->region.blocks.items[op_at(ops, exit)->block];
    OpList values = op_list(ops, exit);
    unsigned link = link_cell(ops->abi->set);
    bool is_return = block->jump && block->jump->is_return;
    bool is_moved =
        !is_statement && op_is_in_frame(ops, block->stack) && op_at(ops, block->stack)->offset;
    OpId back = is_return || block->end == END_LEAVE ? block->destination : values.items[link];
    FateKind way_back = is_statement || !back ? FATE_KEPT : kind_of_value(reader, back, link);
    bool is_guess = block->end == END_LEAVE && !block->target.section && !block->target.symbol;
    if ((way_back != FATE_KEPT && way_back != FATE_UNSURE) || (is_moved && !is_return)) {
        bool is_lost = is_return || has_changes(reader, values);
        fates[is_guess].unfollowed = is_lost ? UNFOLLOWED_JUMP : fates[is_guess].unfollowed;
        return;
    }
    if (is_statement && is_return) {
        return;
    }
    RegisterFates *into = &fates[is_moved];
    for (unsigned variable = 0; variable < VARIABLE_COUNT; variable++) {
        RegisterFate fate = fate_of(reader, values.items[variable], variable);
        if (fate.kind == FATE_UNSURE && is_callee_saved(ops->abi, variable) && !into->unfollowed) {
            into->unfollowed = UNFOLLOWED_MEMORY;
        }
        merge_fate(&into->of[variable], fate, !into->has_exit);
    }
    into->returns_streaming |= is_left_streaming(reader, values.items[VARIABLE_STREAMING]);
    into->has_exit = true;
}

static RegisterFates fates_read(Lifted *lifted, bool is_statement) {
    Ops *ops = &lifted->ops;
    FateReader reader = {lifted, ops, NEW_ARRAY(ops->arena, uint32_t, ops->all.count),
                         .is_stack_derived = NEW_ARRAY(ops->arena, uint8_t, ops->all.count)};
    note_saves(&reader);
    note_flags(&reader);
    RegisterFates *both = NEW_ARRAY(ops->arena, RegisterFates, 2);
    EACH (exit, lifted->exits) {
        read_exit(&reader, *exit, is_statement, both);
    }
    RegisterFates fates = both[!both[0].has_exit];
    fates.unfollowed =
        both[0].unfollowed > fates.unfollowed ? both[0].unfollowed : fates.unfollowed;
    bool leaves_frame = fates.of[stack_cell(ops->abi->set)].kind != FATE_KEPT;
    for (unsigned variable = 0; variable < VARIABLE_COUNT; variable++) {
        fates.of[variable].is_stashed = reader.is_saved[variable] &&
                                        (leaves_frame || reader.is_stashed[variable]) &&
                                        is_callee_saved(ops->abi, variable);
    }
    if (ops->abi->set != SET_A64) {
        fates.of[ARM32_PC] = (RegisterFate){FATE_KEPT};
    }
    return fates;
}

const RegisterFates *fates_of_procedure(FateFinder *finder, Procedure *procedure,
                                        const LiftInspector *inspector) {
    static const RegisterFates too_deep = {.unfollowed = UNFOLLOWED_JUMP};
    ProcedureGraph *graph = finder->graph;
    size_t key = procedure->number;
    RegisterFates *fates = map_get_bytes(&finder->known, &key, sizeof key);
    if ((fates && !inspector) || finder->depth == DEEPEST_CALL) {
        return fates ? fates : &too_deep;
    }
    if (!fates) {
        /* Until it is filled in, a recursive call finds no exit, and so keeps the convention. */
        fates = NEW(graph->arena, RegisterFates);
        map_put_bytes(graph->arena, &finder->known, &key, sizeof key, fates);
    }
    Arena arena = {0};
    CallTracer tracer = {finder, !graph->is_source};
    finder->depth++;
    Lifted *lifted =
        lift(&(RegionPlan){&arena, graph, procedure_listing(graph, procedure), procedure->entry},
             &(RegisterTracer){&tracer, trace_call});
    finder->depth--;
    *fates = fates_read(lifted, false);
    fates->unfollowed =
        tracer.unfollowed > fates->unfollowed ? tracer.unfollowed : fates->unfollowed;
    if (inspector) {
        inspector->inspect(inspector->context, lifted);
    }
    arena_close(&arena);
    return fates;
}

RegisterFates fates_of_statement(ProcedureGraph *graph, const Image *image, Spot start,
                                 uint64_t end) {
    Procedure *around = start.address < end ? procedure_around(graph, image, start) : NULL;
    if (!around) {
        return (RegisterFates){0};
    }
    Arena arena = {0};
    RegionPlan plan = {&arena, graph, procedure_listing(graph, around), start.address, end};
    RegisterFates fates =
        fates_read(lift(&plan, &(RegisterTracer){&(CallTracer){0}, trace_call}), true);
    arena_close(&arena);
    return fates;
}
