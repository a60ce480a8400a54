/* The instructions within a block. */
#include "sema/solver/frame.h"

enum { WIDEST_SCALABLE = 256, MOST_ALLOCATIONS = 4 };

uint32_t size_in_memory(const Frame *frame, SsaType type) {
    if (type.is_scalable) {
        return WIDEST_SCALABLE;
    }
    uint32_t bits = type.kind == SSA_POINTER ? 8 * frame->solver->pointer_size : type.bits;
    uint32_t size = (bits * (type.lanes ? type.lanes : 1) + 7) / 8;
    return size ? size : 1;
}

static bool is_integral(SsaType type) {
    return type.kind != SSA_FLOAT && !type.lanes && type.bits <= 64;
}

bool is_scalar(const Frame *frame, const SsaInstruction *instruction) {
    return is_integral(instruction->type) &&
           is_integral(ssa_at(frame->code->body, instruction->a)->type);
}

const Value *unknown_from(Frame *frame, Arguments inputs, unsigned bits, CauseId cause) {
    Atom result = atom_unknown(bits, ORIGIN_DATA, 0);
    for (size_t index = 0; index < inputs.count; index++) {
        const Value *input = inputs.items[index];
        EACH_ATOM(part, atom, input) {
            if (atom->origin == ORIGIN_COLD || atom->origin == ORIGIN_DOUBT) {
                atom_taint(&result, atom->origin, atom->cause);
            }
            const HeapObject *object =
                is_private(atom->object) ? object_at(frame, atom->object) : NULL;
            if (object && object->origin == ORIGIN_DOUBT && !object->is_frame) {
                atom_taint(&result, ORIGIN_DOUBT, object->cause);
            } else if (object && object->holds_flags) {
                atom_taint(&result, ORIGIN_DOUBT, cause);
            }
        }
        if (value_tells_of_cpu(input)) {
            atom_taint(&result, ORIGIN_DOUBT, cause);
        }
    }
    /* It is no longer that field, if it was one. */
    CauseKind kind = cause_at(&frame->solver->causes, result.cause)->kind;
    if (kind == CAUSE_AUXV_KEY || kind == CAUSE_AUXV_VALUE || kind == CAUSE_MODEL) {
        result.cause = cause;
    }
    return value_of_atom(frame->values, result);
}

static Arguments operands_from(Frame *frame, const SsaInstruction *instruction, size_t first) {
    size_t count = ssa_operand_count(instruction) - first;
    const Value **items = NEW_ARRAY(scratch_of(frame), const Value *, count);
    frame->run->heap.bytes += count * sizeof(Value *);
    for (size_t index = 0; index < count; index++) {
        items[index] = value_of(frame, ssa_operand(frame->code->body, instruction, first + index));
    }
    return (Arguments){items, count};
}

const Value *compute_unknown(Frame *frame, const SsaInstruction *instruction) {
    Arguments inputs = operands_from(frame, instruction, 0);
    for (size_t index = 0; index < inputs.count; index++) {
        lose_track(frame, inputs.items[index]);
    }
    return unknown_from(frame, inputs, width_of(frame, frame->at), frame->values->blur);
}

static bool drop_mention(Atom *atom, const void *context) {
    (void)context;
    atom->mention = 0;
    return true;
}

/* As a member of null is still null, and not some other object. */
static const Value *offset_unless_null(Frame *frame, const SsaInstruction *instruction) {
    Values *values = frame->values;
    const Value *base = value_of(frame, instruction->a);
    const Value *objects =
        instruction->type.kind == SSA_POINTER && base->has_pointer && !value_atom(base)
            ? value_without_null(values, base)
            : base;
    if (objects == base || value_worlds(objects) != value_worlds(base)) {
        return compute_scalar(frame, instruction);
    }
    Computation sum = computation_of(frame, instruction);
    return value_join(values, values->zero,
                      value_compute(values, &sum, objects, value_of(frame, instruction->b)));
}

/* An item that an index chooses has its own place in the table. */
static const Value *add(Frame *frame, const SsaInstruction *instruction) {
    const Value *sum = offset_unless_null(frame, instruction);
    if (!sum->has_pointer || ssa_at(frame->code->body, instruction->b)->opcode == SSA_CONSTANT) {
        return sum;
    }
    const Value *index = value_of(frame, instruction->b);
    if (value_tells_of_cpu(index) && !index->has_pointer) {
        Cond chosen = cond_sure(WORLD_ANY);
        note_decision(frame, index, &chosen, NO_BLOCK);
    }
    return value_change(frame->values, sum, drop_mention, NULL);
}

typedef struct {
    uint32_t member, offset;
} MemberStep;

static bool step_into(Atom *atom, const void *context) {
    const MemberStep *step = context;
    if (atom_is_number(atom)) {
        atom->ones += step->offset;
        /* Near null, it is still not followed. */
        atom->ones = atom->ones == step->offset ? 0 : atom->ones;
        return true;
    }
    if (!atom->object) {
        *atom = (Atom){true, atom->grade, atom->origin, true, atom->why, atom->cause};
    } else if (atom->offset < INT32_MAX / 2 && step->offset < INT32_MAX / 4) {
        atom->offset += (int32_t)step->offset;
    }
    atom->member = step->member;
    atom->start = atom->offset;
    atom->is_spread = atom->stride != 0;
    return true;
}

static const Value *select_value(Frame *frame, const SsaInstruction *instruction) {
    if (ssa_at(frame->code->body, instruction->a)->type.lanes) {
        return compute_unknown(frame, instruction);
    }
    const Value *condition = value_of(frame, instruction->a), *arms[2];
    const Flow before = frame->flow;
    Cond when[2];
    for (size_t side = 0; side < 2; side++) {
        when[side] = value_truth(frame->values, condition, width_of(frame, instruction->a), side);
        note_decision(frame, condition, &when[side], NO_BLOCK);
        frame->flow.path = cond_within(&before.path, cond_worlds(&when[side]));
        if (frame->is_close && is_reached(&frame->flow)) {
            assume_truth(frame, instruction->a, side);
        }
        arms[side] = value_of(frame, side ? instruction->b : instruction->c);
        frame->flow = before;
    }
    return value_choose(frame->values, &when[0], arms[0], &when[1], arms[1]);
}

static bool trust_first_value(Atom *atom, const void *context) {
    (void)context;
    atom->grade = atom->grade == GRADE_EARLY ? GRADE_SURE : atom->grade;
    return true;
}

static const Value *load(Frame *frame, const SsaInstruction *instruction) {
    uint32_t size = size_in_memory(frame, instruction->type);
    const Value *pointer = address_operand(frame, instruction->a);
    const Value *value = round_trip_load(frame, instruction, memory_load(frame, pointer, size));
    /* Some store of a bit-field is the first, and does read what the struct starts with. */
    if (frame->code->roles[frame->at] & ROLE_UPDATED) {
        value = value_change(frame->values, value, trust_first_value, NULL);
    }
    /* The bytes of a caller's buffer are data, unlike its structs and words. */
    const Atom *only = value_atom(value), *place = value_atom(pointer);
    if (size == 1 && only && place && !place->member && only->unknown == UINT8_MAX &&
        (only->origin == ORIGIN_OUTSIDE || only->origin == ORIGIN_CALLBACK) &&
        cause_at(&frame->solver->causes, only->cause)->kind != CAUSE_ENVIRONMENT &&
        !frame->symbol->function->summary->is_machine_code) {
        value = value_unknown(frame->values, 8, ORIGIN_BLURRED, frame->values->blur);
    }
    return instruction->type.bits % 8 ? value_truncate(frame->values, value, instruction->type.bits)
                                      : value;
}

bool may_write_between(const Frame *frame, SsaValue first, SsaValue last, uint32_t widest_store) {
    if (frame->code->graph.block_of[first] != frame->code->graph.block_of[last]) {
        return true;
    }
    for (SsaValue at = first; at < last; at++) {
        const SsaInstruction *instruction = ssa_at(frame->code->body, at);
        SsaOpcode opcode = instruction->opcode;
        if (opcode == SSA_STORE
                ? size_in_memory(frame, instruction->type) <= widest_store
                : (opcode > SSA_STORE && opcode <= SSA_CALL) ||
                      (opcode == SSA_INTRINSIC && instruction->flags & SSA_WRITES)) {
            return true;
        }
    }
    return false;
}

/* Vectors are moved in groups, to places that do not overlap their sources. */
static bool is_plain_move(const Frame *frame, SsaValue load_value, SsaValue store_value) {
    return !may_write_between(frame, load_value, store_value, sizeof(uint64_t));
}

/* Whether all that is done with a wide load is to store it at once. */
static bool is_only_moved(const Frame *frame, SsaValue load_value) {
    const SsaBody *body = frame->code->body;
    SsaValue last = body->blocks.items[frame->code->graph.block_of[load_value]].last;
    for (SsaValue at = load_value + 1; at < last && at < load_value + 16; at++) {
        if (ssa_at(body, at)->opcode == SSA_STORE && ssa_at(body, at)->b == load_value) {
            return is_plain_move(frame, load_value, at);
        }
    }
    return false;
}

static const Value *load_wide(Frame *frame, const SsaInstruction *instruction) {
    const Value *pointer = value_of(frame, instruction->a);
    if (!is_notable(frame, pointer, 0) || is_only_moved(frame, frame->at)) {
        return frame->values->data;
    }
    memory_expose(frame, pointer, size_in_memory(frame, instruction->type), GRADE_DOUBTED);
    return doubted(frame, 64, frame->values->blur);
}

static void store(Frame *frame, const SsaInstruction *instruction) {
    uint32_t size = size_in_memory(frame, instruction->type);
    const SsaInstruction *source = ssa_at(frame->code->body, instruction->b);
    const Value *pointer = address_operand(frame, instruction->a);
    const Value *value = value_of(frame, instruction->b);
    if (size <= 8 && (!instruction->type.lanes || source->opcode != SSA_CONSTANT || !source->a)) {
        round_trip_store(frame, instruction, value);
        memory_store(frame, pointer, value_truncate(frame->values, value, 8 * size), size);
        return;
    }
    const Value *count =
        instruction->type.is_scalable ? frame->values->data : value_number(frame->values, size);
    if (source->opcode == SSA_LOAD && is_plain_move(frame, instruction->b, frame->at)) {
        memory_copy(frame, pointer, value_of(frame, source->a), count);
    } else {
        lose_track(frame, value);
        memory_fill(
            frame, pointer,
            value == frame->values->zero
                ? value
                : value_unknown(frame->values, 8,
                                value->origin == ORIGIN_DOUBT ? ORIGIN_DOUBT : ORIGIN_BLURRED,
                                frame->values->blur),
            count);
    }
}

static void fill(Frame *frame, const SsaInstruction *instruction) {
    memory_fill(frame, address_operand(frame, instruction->a),
                value_truncate(frame->values, value_of(frame, instruction->b), 8),
                value_of(frame, instruction->c));
}

static const Value *clobber(Frame *frame, const SsaInstruction *instruction) {
    Arguments inputs = operands_from(frame, instruction, 0);
    const Value *result = unknown_from(frame, inputs, 64, frame->values->blur);
    const Value *byte = result->origin
                            ? value_truncate(frame->values, result, 8)
                            : value_unknown(frame->values, 8, ORIGIN_BLURRED, frame->values->blur);
    for (size_t index = 0; index < inputs.count; index++) {
        const Value *input = inputs.items[index];
        if (!input->has_pointer) {
            continue;
        }
        if (instruction->opcode == SSA_CLOBBER) {
            lose_track(frame, input);
        }
        memory_fill(frame, input, byte, frame->values->data);
    }
    give_results(frame, result);
    return value_truncate(frame->values, result, width_of(frame, frame->at));
}

static const Value *intrinsic(Frame *frame, const SsaInstruction *instruction) {
    if (instruction->flags & SSA_WRITES) {
        return clobber(frame, instruction);
    }
    Arguments inputs = operands_from(frame, instruction, 0);
    bool selects_handler =
        starts_with(frame->code->body->names.items[instruction->a], "llvm.eh.typeid");
    give_results(frame, selects_handler && inputs.count
                            ? handler_selector(frame, inputs.items[0])
                            : unknown_from(frame, inputs, 64, frame->values->blur));
    return value_truncate(frame->values, frame->results[0], width_of(frame, frame->at));
}

const Value *allocate(Frame *frame, const Value *count, const Value *byte) {
    uint32_t object = 0, turn = 0;
    bool is_stack = ssa_at(frame->code->body, frame->at)->opcode == SSA_STACK;
    /* What an earlier turn made on the heap may still be in use. */
    for (; !object_of_place(frame, frame->at, turn, &object) && !is_stack; turn++) {
        if (!object_at(frame, object)->is_escaped &&
            !cells_within(frame, &frame->flow.state, object, 0, NO_END).count) {
            break;
        }
        if (turn == MOST_ALLOCATIONS || object_at(frame, object)->is_escaped) {
            return value_unknown(frame->values, 64, ORIGIN_BLURRED, frame->values->blur);
        }
    }
    uint64_t size = 0;
    size = value_is_number(count, &size) && size && size < NO_END ? size : NO_END;
    object_at(frame, object)->is_frame =
        is_stack && frame->symbol->function->summary->is_machine_code;
    if (is_stack) {
        PUSH(scratch_of(frame), frame->stack_objects, object);
    } else {
        object_at(frame, object)->made_in |=
            cond_worlds(&frame->outer) & cond_worlds(&frame->flow.path);
    }
    if (!object_at(frame, object)->is_escaped) {
        cells_write(
            frame, &frame->flow.state, object, 0,
            (Slot){byte ? byte
                        : value_unknown(frame->values, 8, ORIGIN_BLURRED, frame->values->blur),
                   (uint32_t)size, .is_pattern = true, .is_fresh = !is_stack && !byte,
                   .is_dirty = true});
    }
    return value_of_atom(frame->values, atom_pointer(object, 0));
}

static const Value *address(Frame *frame, const SsaInstruction *instruction) {
    const Value **fixed = &frame->code->fixed[frame->at];
    if (!*fixed) {
        *fixed = solver_address(frame->solver, frame->symbol, instruction->a, instruction->b);
    }
    frame->solver->round->is_mentioned[frame->symbol->first_mention + instruction->a] = true;
    const Symbol *named = atom_symbol(frame, (*fixed)->items->set->items);
    if (named && named->names_missing &&
        !(cond_worlds(&frame->flow.path) & cond_worlds(&frame->outer) & WORLD_MUTE)) {
        add_occurrence(frame, &node_of(frame)->namings, instruction->a, &frame->flow.path);
    }
    return *fixed;
}

static void use(Frame *frame, const SsaInstruction *instruction) {
    const FunctionSummary *summary = frame->symbol->function->summary;
    Cond when = frame->flow.path;
    if (!frame->symbol->has_own_needs) {
        return;
    }
    bool is_movable = instruction->flags & SSA_MOVABLE;
    if (!catch_illegal(frame, &summary->uses.items[instruction->a], is_movable, &when) &&
        is_movable) {
        Cond moved = cond_graded(
            frame->entered, GRADE_DOUBTED,
            cause_add(&frame->solver->causes,
                      (Cause){CAUSE_MOVABLE, summary->name,
                              summary->uses.items[instruction->a].span, .place = instruction}));
        when = cond_or(&when, &moved);
    }
    add_occurrence(frame, &node_of(frame)->uses, instruction->a, &when);
}

static const Value *call(Frame *frame, const SsaInstruction *instruction) {
    const SsaInstruction *target = ssa_at(frame->code->body, instruction->a);
    const FunctionSummary *summary = frame->symbol->function->summary;
    bool is_direct = target->opcode == SSA_ADDRESS &&
                     summary->references.items[target->a].kind != REFERENCE_ADDRESS;
    bool is_invoked = frame->code->roles[frame->at] & ROLE_INVOKED;
    frame->thrown = (Flow){0};
    call_value(frame, value_of(frame, instruction->a),
               (Invocation){operands_from(frame, instruction, 1),
                            is_direct ? LINK_CALL : LINK_POINTER_CALL,
                            is_invoked || frame->is_caught});
    if (!is_invoked && frame->is_caught) {
        flow_join(frame, &frame->unwound, &frame->thrown, &frame->thrown.path, 0, NULL, 0);
    }
    frame->is_dispatcher |= value_tells_of_cpu(frame->results[0]);
    return value_truncate(frame->values, frame->results[0], width_of(frame, frame->at));
}

/* Other instructions may lie between a call and its results, but no other call. */
static const Value *result(Frame *frame, const SsaInstruction *instruction) {
    unsigned bits = width_of(frame, frame->at);
    return instruction->b < MOST_RESULTS && frame->last_call == instruction->a
               ? value_truncate(frame->values, frame->results[instruction->b], bits)
               : unknown_from(frame, (Arguments){&frame->defined[instruction->a], 1}, bits,
                              frame->values->blur);
}

static const Value *ask(Frame *frame, const SsaInstruction *instruction) {
    const char *name = frame->code->body->names.items[instruction->a];
    System *system = &frame->solver->system;
    const Value *answer = instruction->opcode == SSA_TEST ? answer_for_features(system, name)
                                                          : answer_in_register(system, name);
    if (!answer && tells_the_model(name)) {
        answer = doubted(frame, 64, symbol_cause(frame->solver, CAUSE_MODEL, frame->symbol));
    }
    return value_truncate(frame->values, answer ? answer : frame->values->data,
                          width_of(frame, frame->at));
}

static const Value *evaluate(Frame *frame, const SsaInstruction *instruction) {
    switch (instruction->opcode) {
    case SSA_ADDRESS:
        return address(frame, instruction);
    case SSA_STACK:
        return allocate(frame, value_number(frame->values, instruction->a), NULL);
    case SSA_MEMBER:
        return value_change(frame->values, value_of(frame, instruction->a), step_into,
                            &(MemberStep){frame->code->members[instruction->b],
                                          frame->code->body->members.items[instruction->b].offset});
    case SSA_ADD:
        return add(frame, instruction);
    case SSA_SELECT:
        return select_value(frame, instruction);
    case SSA_LOAD:
        return size_in_memory(frame, instruction->type) > 8 ? load_wide(frame, instruction)
                                                            : load(frame, instruction);
    case SSA_STORE:
        store(frame, instruction);
        return NULL;
    case SSA_COPY:
        memory_copy(frame, address_operand(frame, instruction->a), value_of(frame, instruction->b),
                    value_of(frame, instruction->c));
        return NULL;
    case SSA_FILL:
        fill(frame, instruction);
        return NULL;
    case SSA_CLOBBER:
        return clobber(frame, instruction);
    case SSA_CALL:
        return call(frame, instruction);
    case SSA_RESULT:
        return result(frame, instruction);
    case SSA_USE:
        use(frame, instruction);
        return NULL;
    case SSA_INTRINSIC:
        return intrinsic(frame, instruction);
    case SSA_REGISTER:
    case SSA_TEST:
        return ask(frame, instruction);
    case SSA_UNDEFINED:
    case SSA_CONSTANT:
    case SSA_PARAMETER:
        return NULL;
    case SSA_UNKNOWN:
        return compute_unknown(frame, instruction);
    default:
        return compute_scalar(frame, instruction);
    }
}

/* A loop that only uses the same answer in each turn gains nothing from being unrolled. */
static bool is_news(Frame *frame, const SsaInstruction *instruction, const Value *value) {
    if (value == frame->defined[frame->at]) {
        return false;
    }
    return value_tells_of_cpu(value) ||
           (instruction->opcode == SSA_LOAD && value->has_pointer && is_notable(frame, value, 0));
}

void execute(Frame *frame, const SsaInstruction *instruction) {
    SsaValue at = frame->at;
    frame->values->work++;
    frame->run->steps++;
    const Value *value = evaluate(frame, instruction);
    if (instruction->opcode == SSA_CALL || instruction->opcode == SSA_CLOBBER ||
        instruction->opcode == SSA_INTRINSIC) {
        frame->last_call = at;
    }
    if (value) {
        frame->run->ticks += is_news(frame, instruction, value);
        frame->defined[at] = value->count ? value : frame->values->data;
    }
}
