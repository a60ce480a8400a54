#include "sema/solver/frame.h"

enum { DEEPEST_NARROWING = 8, OWN_OBJECT_TURN = 1000 };

static const SsaInstruction *instruction_at(const Frame *frame, SsaValue value) {
    return ssa_at(frame->code->body, value);
}

/* A pointer is as wide as any, so that it is never taken for a flag. */
unsigned width_of(const Frame *frame, SsaValue value) {
    SsaType type = instruction_at(frame, value)->type;
    return type.kind == SSA_INTEGER && !type.lanes && type.bits ? type.bits : 64;
}

static const Value *first_value_of(Frame *frame, SsaValue value) {
    const SsaInstruction *instruction = instruction_at(frame, value);
    const Value **fixed = &frame->code->fixed[value];
    unsigned bits = width_of(frame, value);
    if (instruction->opcode == SSA_CONSTANT) {
        return *fixed ? *fixed
                      : (*fixed = value_number(frame->values,
                                               ssa_constant(instruction) & mask_of(bits)));
    }
    if (instruction->opcode == SSA_PARAMETER && instruction->a < frame->arguments.count) {
        return value_truncate(frame->values, frame->arguments.items[instruction->a], bits);
    }
    if (instruction->opcode == SSA_UNDEFINED) {
        return value_unknown(frame->values, bits, ORIGIN_BLURRED,
                             symbol_cause(frame->solver, CAUSE_UNDEFINED, frame->symbol));
    }
    return value ? value_unknown(frame->values, bits, ORIGIN_BLURRED, frame->values->blur)
                 : frame->values->data;
}

static bool drop_failure(Atom *atom, const void *cause) {
    return atom->why != *(const CauseId *)cause;
}

/* What the path knows of the system's last answers. */
static const Value *with_premises(Frame *frame, const Value *value, unsigned bits) {
    const State *state = &frame->flow.state;
    if (state->auxv_key && cause_kind_of(frame, value) == CAUSE_AUXV_VALUE) {
        const Value *word = answer_in_auxv(&frame->solver->system, state->auxv_key, false);
        uint64_t unknown = value_atom(value)->unknown;
        /* Only a whole one: what was computed from it before the key was compared stays unread. */
        if (unknown == mask_of(8 * frame->solver->pointer_size)) {
            return value_truncate(frame->values, word ? word : frame->values->data, bits);
        }
    }
    if (state->succeeded && !value_atom(value)) {
        const Value *left = value_change(frame->values, value, drop_failure, &state->succeeded);
        return value_worlds(left) == value_worlds(value) ? left : value;
    }
    return value;
}

/* Machine code extends a word as it loads it, and so before the branch that narrows it. */
static const Value *extended_anew(Frame *frame, SsaValue value) {
    const SsaInstruction *instruction = instruction_at(frame, value);
    const Slot *fact = instruction->opcode == SSA_CONVERT && frame->has_fact[instruction->a] &&
                               frame->symbol->function->summary->is_machine_code
                           ? trie_get(frame->flow.facts, 2 * (uint64_t)instruction->a)
                           : NULL;
    if (!fact || fact->value->has_pointer || !frame->defined[value]) {
        return frame->defined[value];
    }
    Computation extension = computation_of(frame, instruction);
    return value_compute(frame->values, &extension, fact->value, frame->values->zero);
}

const Value *value_of(Frame *frame, SsaValue value) {
    const Slot *fact =
        frame->has_fact[value] ? trie_get(frame->flow.facts, 2 * (uint64_t)value) : NULL;
    const Value *known = fact ? fact->value : extended_anew(frame, value);
    if (!known) {
        known = frame->defined[value] = first_value_of(frame, value);
    }
    return frame->flow.state.auxv_key || frame->flow.state.succeeded
               ? with_premises(frame, known, width_of(frame, value))
               : known;
}

/* Steps back over constant offsets. */
static SsaValue base_of(const Frame *frame, SsaValue value, int64_t *offset) {
    for (;;) {
        const SsaInstruction *instruction = instruction_at(frame, value);
        if (instruction->opcode == SSA_MEMBER) {
            *offset += frame->code->body->members.items[instruction->b].offset;
        } else if (instruction->opcode == SSA_ADD &&
                   instruction_at(frame, instruction->b)->opcode == SSA_CONSTANT) {
            *offset += (int32_t)instruction_at(frame, instruction->b)->a;
        } else {
            return value;
        }
        value = instruction->a;
    }
}

const Value *address_operand(Frame *frame, SsaValue value) {
    const Value *address = value_of(frame, value);
    const Atom *atom = value_atom(address);
    if (!frame->is_close || !atom || atom->object || atom->stride || atom_is_number(atom)) {
        return address;
    }
    int64_t offset = 0;
    SsaValue base = base_of(frame, value, &offset);
    uint32_t block = frame->code->graph.block_of[base];
    /* In a loop, it would be another object at each turn. */
    if (!base || (block != NO_BLOCK && frame->code->graph.nodes[block].loop != NO_BLOCK) ||
        offset > INT32_MAX / 4 || offset < INT32_MIN / 4) {
        return address;
    }
    Atom pointer = atom_pointer(0, (int32_t)offset);
    object_of_place(frame, base, OWN_OBJECT_TURN, &pointer.object);
    HeapObject *object = object_at(frame, pointer.object);
    object->is_escaped = frame->has_unknown_objects = true;
    object->origin = atom->origin;
    object->cause = atom->cause;
    pointer.is_vague = true;
    pointer.member = atom->member;
    pointer.start = pointer.offset - (atom->offset - atom->start);
    return value_of_atom(frame->values, pointer);
}

static uint32_t stride_of(const Frame *frame, SsaValue value) {
    const SsaInstruction *instruction = instruction_at(frame, value);
    if (instruction->opcode != SSA_MULTIPLY) {
        return 0;
    }
    const SsaInstruction *factor = instruction_at(frame, instruction->b);
    return factor->opcode == SSA_CONSTANT && ssa_constant(factor) < INT32_MAX / 4 ? factor->a : 0;
}

Computation computation_of(const Frame *frame, const SsaInstruction *instruction) {
    SsaValue at = (SsaValue)(instruction - frame->code->body->instructions.items);
    bool is_binary = instruction->opcode <= SSA_AT_MOST;
    Computation computation = {instruction->opcode, width_of(frame, instruction->a),
                               width_of(frame, at), instruction->flags & SSA_SIGNED};
    if (is_binary && !is_comparison(instruction->opcode)) {
        computation.bits = computation.result_bits;
    } else if (is_binary && !instruction->a) {
        computation.bits = width_of(frame, instruction->b);
    }
    if (instruction->opcode == SSA_ADD) {
        computation.stride = stride_of(frame, instruction->b);
        computation.stride =
            computation.stride ? computation.stride : stride_of(frame, instruction->a);
        /* What is added to a pointer is as wide as the target's pointers. */
        if (instruction->type.kind == SSA_POINTER) {
            computation.bits = computation.result_bits = 8 * frame->solver->pointer_size;
        }
    }
    computation.is_address = instruction->type.kind == SSA_POINTER ||
                             (computation.bits == 8 * frame->solver->pointer_size &&
                              (instruction->opcode == SSA_MULTIPLY ||
                               frame->symbol->function->summary->is_machine_code));
    if (instruction->opcode == SSA_CONVERT &&
        instruction_at(frame, instruction->a)->type.kind == SSA_POINTER) {
        computation.bits = 8 * frame->solver->pointer_size;
    }
    return computation;
}

static void put_fact(Frame *frame, uint64_t key, const Value *known) {
    frame->flow.facts = trie_put(&frame->run->heap, frame->flow.facts, key, (Slot){known});
}

void set_fact(Frame *frame, SsaValue value, const Value *known) {
    frame->has_fact[value] = true;
    put_fact(frame, 2 * (uint64_t)value, known);
}

const Value *twin_fact(Frame *frame, SsaValue comparison) {
    const Slot *fact =
        frame->code->roles[comparison] & ROLE_TWIN
            ? trie_get(frame->flow.facts, 2 * (uint64_t)frame->code->twins[comparison] + 1)
            : NULL;
    return fact ? fact->value : NULL;
}

/* The next load of the same bytes then gives the narrowed value. */
static void narrow_memory(Frame *frame, SsaValue load, const Value *known) {
    const SsaInstruction *instruction = instruction_at(frame, load);
    const Atom *atom = value_atom(value_of(frame, instruction->a));
    uint32_t size = size_in_memory(frame, instruction->type);
    if (!atom || !atom->object || atom->stride || size > 8 ||
        may_write_between(frame, load, frame->at, UINT32_MAX)) {
        return;
    }
    const Symbol *variable = atom_symbol(frame, atom);
    State *state = &frame->flow.state;
    const Slot *old = trie_get(state->cells, cell_key(atom->object, atom->offset));
    if (old && old->size == size && !old->is_pattern) {
        Slot slot = *old;
        slot.value = known;
        cells_write(frame, state, atom->object, atom->offset, slot);
    } else if (variable && variable->own &&
               !cells_within(frame, state, atom->object, atom->offset, (int64_t)atom->offset + size)
                    .count) {
        cells_write(frame, state, atom->object, atom->offset, (Slot){known, size});
    }
}

static void assume_success(Frame *frame, CauseId failure) {
    State *state = &frame->flow.state;
    state->succeeded = failure;
    TrieEntryList cells = trie_range(&frame->run->heap, state->cells, 0, UINT64_MAX);
    frame->values->work += cells.count;
    EACH (entry, cells) {
        Slot slot = *entry->slot;
        slot.value = with_premises(frame, slot.value, 64);
        state->cells = trie_put(&frame->run->heap, state->cells, entry->key, slot);
    }
}

static void learn_premises(Frame *frame, const Value *old, const Value *known) {
    uint64_t number = 0;
    if (!value_is_number(known, &number)) {
        return;
    }
    if (cause_kind_of(frame, old) == CAUSE_AUXV_KEY) {
        frame->flow.state.auxv_key = number;
    }
    EACH_ATOM(part, atom, old) {
        if (!number && cause_at(&frame->solver->causes, atom->why)->kind == CAUSE_FAILURE &&
            atom->ones == UINT32_MAX) {
            assume_success(frame, atom->why);
            return;
        }
    }
}

/* Where malloc has failed, its object is not there to be joined with the one that was set up. */
static void drop_unmade_object(Frame *frame, const Value *pointer) {
    EACH_ATOM(part, atom, pointer) {
        const Slot *slot = is_private(atom->object)
                               ? trie_get(frame->flow.state.cells, cell_key(atom->object, 0))
                               : NULL;
        if (slot && slot->is_fresh) {
            cells_clear(frame, &frame->flow.state, atom->object, 0, NO_END);
        }
    }
}

static void narrow(Frame *frame, SsaValue value, const Value *known, unsigned depth);

static void narrow_to_truth(Frame *frame, SsaValue value, bool is_set, unsigned depth) {
    Values *values = frame->values;
    Computation test = {SSA_UNEQUAL, width_of(frame, value), 1};
    narrow(frame, value,
           value_narrow(values, &test, value_of(frame, value), values->zero, false,
                        is_set ? values->one : values->zero),
           depth);
}

/* A choice whose one arm cannot be the result went the other way. */
static void narrow_choice(Frame *frame, const SsaInstruction *choice, const Value *known,
                          unsigned depth) {
    const SsaValue arms[2] = {choice->c, choice->b};
    for (size_t side = 0; side < 2; side++) {
        if (value_apply(frame->values, SSA_EQUAL, 64, value_of(frame, arms[side]), known) ==
            frame->values->zero) {
            narrow_to_truth(frame, choice->a, !side, depth);
            narrow(frame, arms[!side], known, depth);
            return;
        }
    }
}

static void narrow_operands(Frame *frame, const SsaInstruction *instruction, const Value *known,
                            unsigned depth) {
    Computation computation = computation_of(frame, instruction);
    bool is_binary = instruction->opcode <= SSA_AT_MOST;
    const Value *left = value_of(frame, instruction->a);
    const Value *right = is_binary ? value_of(frame, instruction->b) : frame->values->zero;
    uint64_t number = 0;
    if (!value_is_number(left, &number)) {
        narrow(frame, instruction->a,
               value_narrow(frame->values, &computation, left, right, false, known), depth);
    }
    if (!value_is_number(right, &number)) {
        narrow(frame, instruction->b,
               value_narrow(frame->values, &computation, left, right, true, known), depth);
    }
}

static void narrow(Frame *frame, SsaValue value, const Value *known, unsigned depth) {
    const SsaInstruction *instruction = instruction_at(frame, value);
    const Value *old = value_of(frame, value);
    Worlds reached = cond_worlds(&frame->flow.path);
    /* No world is dropped here: the path says which go on. */
    if (!value || known == old || reached & ~value_worlds(known)) {
        return;
    }
    set_fact(frame, value, known);
    learn_premises(frame, old, known);
    if (instruction->opcode == SSA_CALL && old->has_pointer && known == frame->values->zero) {
        drop_unmade_object(frame, old);
    }
    if (frame->code->roles[value] & ROLE_TWIN) {
        put_fact(frame, 2 * (uint64_t)frame->code->twins[value] + 1, known);
    }
    if (depth == DEEPEST_NARROWING) {
        return;
    }
    if (instruction->opcode >= SSA_ADD && instruction->opcode <= SSA_CONVERT &&
        is_scalar(frame, instruction)) {
        narrow_operands(frame, instruction, known, depth + 1);
    } else if (instruction->opcode == SSA_SELECT && is_scalar(frame, instruction)) {
        narrow_choice(frame, instruction, known, depth + 1);
    } else if (instruction->opcode == SSA_LOAD) {
        narrow_memory(frame, value, known);
    }
}

void assume_value(Frame *frame, SsaValue value, const Value *known) {
    narrow(frame, value, known, 0);
}

void assume_truth(Frame *frame, SsaValue value, bool is_set) {
    narrow_to_truth(frame, value, is_set, 0);
}

void note_decision(Frame *frame, const Value *value, const Cond *truth, uint32_t successor) {
    Code *code = frame->code;
    Arena *arena = frame->solver->arena;
    Region *cold = truth->at[GRADE_COLD] & ~truth->at[GRADE_SURE]
                       ? cause_at(&frame->solver->causes, truth->why[GRADE_COLD])->region
                       : NULL;
    for (size_t index = 0; cold && frame->is_close && index <= code->cold_tested.count; index++) {
        if (index == code->cold_tested.count) {
            PUSH(arena, code->cold_tested, cold);
        }
        cold = code->cold_tested.items[index] == cold ? NULL : cold;
    }
    if (value_tells_of_cpu(value)) {
        note_guard(frame, truth, successor);
    }
}

void note_guard(Frame *frame, const Cond *truth, uint32_t successor) {
    Code *code = frame->code;
    Worlds excluded = cond_worlds(&frame->flow.path) & ~truth->at[GRADE_DOUBTED];
    frame->is_dispatcher = true;
    if (!(excluded & WORLD_BARE || worlds_prove(&frame->solver->slice.worlds, ~excluded)) ||
        !cond_worlds(truth)) {
        return;
    }
    for (size_t index = code->guards.count; index-- > 0;) {
        Guard *guard = &code->guards.items[index];
        if (guard->instruction == frame->at && guard->successor == successor) {
            guard->excluded |= excluded;
            return;
        }
    }
    PUSH(frame->solver->arena, code->guards, (Guard){frame->at, successor, excluded});
}
