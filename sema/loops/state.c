#include "sema/loops/state.h"

#include "support/text.h"
#include "support/words.h"

#include <string.h>
#include <xxhash.h>

enum { MOST_STORED = 64, MOST_BOUND = 64, PATTERN_VL8 = 8, PATTERN_VL256 = 13 };

LoopState state_open(Arena *arena, const LoopCode *code) {
    return (LoopState){arena, code, SEGMENT_BYTES,
                       NEW_ARRAY(arena, Cell, code->body->instructions.count)};
}

Linear state_resolved(const LoopState *state, Linear form) {
    for (size_t index = 0; form.terms && index < state->bindings.count; index++) {
        const Binding *binding = &state->bindings.items[index];
        if (binding->symbol == form.terms || binding->symbol == -form.terms) {
            return linear_sum(linear_number(form.constant),
                              linear_scaled(binding->form, binding->symbol == form.terms ? 1 : -1));
        }
    }
    return form;
}

void state_assume(LoopState *state, Linear truth, bool outcome) {
    if (state->bindings.count < MOST_BOUND) {
        PUSH(state->arena, state->bindings,
             (Binding){truth.terms, linear_number(outcome - truth.constant)});
    }
}

static Linear symbol_of(SsaValue value) {
    return linear_symbol(SSA_PARAMETER, linear_number(value), (Linear){0});
}

static Cell opaque(LoopState *state) {
    return (Cell){
        linear_symbol(SSA_UNKNOWN, linear_number((int64_t)++state->unknowns), (Linear){0}),
        .is_data = true};
}

void state_reset(LoopState *state, BindingList bindings, int64_t vector_bytes) {
    const LoopCode *code = state->code;
    state->vector_bytes = vector_bytes;
    state->bindings.count = state->memory.count = state->accesses.count = 0;
    state->unknowns = state->turn = 0;
    state->records = state->has_partial_turn = false;
    EACH (binding, bindings) {
        PUSH(state->arena, state->bindings, *binding);
    }
    for (SsaValue value = 0; value < code->body->instructions.count; value++) {
        if (code->graph.block_of[value] == NO_BLOCK) {
            state_evaluate(state, value);
        }
    }
}

static MemoryAccess *record(LoopState *state, SsaValue value, SsaValue pointer, int64_t size,
                            bool is_store) {
    if (!state->records) {
        return NULL;
    }
    const Cell *cell = &state->cells[pointer];
    PUSH(state->arena, state->accesses,
         (MemoryAccess){value, cell->root, cell->object, cell->form, size, size, is_store,
                        .turn = state->turn});
    return &LAST(state->accesses);
}

/* Only what lies at a fixed place is remembered, such as a count or a cursor in a struct. */
static void remember(LoopState *state, Stored stored) {
    size_t kept = 0;
    EACH (earlier, state->memory) {
        bool is_replaced =
            stored.is_whole ? earlier->address.terms == stored.address.terms
                            : !earlier->is_whole && linear_equal(earlier->address, stored.address);
        if (!is_replaced) {
            state->memory.items[kept++] = *earlier;
        } else if (stored.is_whole) {
            stored.form = linear_symbol(SSA_CLOBBER, stored.form, earlier->form);
        }
    }
    state->memory.count = kept;
    if (kept < MOST_STORED) {
        PUSH(state->arena, state->memory, stored);
    }
}

static Cell loaded(LoopState *state, SsaValue value, SsaValue pointer) {
    const LoopCode *code = state->code;
    const Cell *address = &state->cells[pointer];
    bool is_element =
        code->values[pointer].varies && code_at(code, value)->type.kind != SSA_POINTER;
    if (is_element || state->memory.count == MOST_STORED ||
        code_at(code, value)->flags & SSA_VOLATILE) {
        return opaque(state);
    }
    Linear version = {0};
    EACH (stored, state->memory) {
        if (!stored->is_whole && linear_equal(stored->address, address->form)) {
            return (Cell){stored->form, value};
        }
        if (stored->is_whole && stored->address.terms == address->form.terms) {
            version = stored->form;
        }
    }
    return (Cell){state_resolved(state, linear_symbol(SSA_LOAD, address->form, version)), value,
                  .is_data = address->is_data};
}

/* A call is taken to give the same for the same arguments, as size() and data() do. */
static Cell called(LoopState *state, SsaValue value) {
    const LoopCode *code = state->code;
    const SsaInstruction *instruction = code_at(code, value);
    Cell result = {symbol_of(value), value};
    if (instruction->opcode == SSA_CALL) {
        result.form = state->cells[instruction->a].form;
    }
    SsaList operands = operands_at(code, value);
    EACH (operand, operands) {
        const Cell *cell = &state->cells[*operand];
        SsaType type = code_at(code, *operand)->type;
        result.form = linear_symbol(SSA_CALL, result.form, cell->form);
        result.is_data |= cell->is_data || type.lanes || type.kind == SSA_FLOAT;
        if (type.kind == SSA_POINTER) {
            record(state, value, *operand, 0, true);
            remember(state, (Stored){cell->form, symbol_of(value), true});
        }
    }
    result.form = state_resolved(state, result.form);
    return result.is_data || instruction->opcode != SSA_CALL ? opaque(state) : result;
}

static Cell prefix(const LoopState *state, SsaValue maker, int64_t lanes) {
    int64_t lane_bytes = state->code->values[maker].meaning->lane_bits / 8;
    int64_t active = lanes < 0 ? 0 : lanes > state->vector_bytes ? state->vector_bytes : lanes;
    active *= lane_bytes;
    return (Cell){symbol_of(maker),
                  .predicate = {PREDICATE_PREFIX, maker,
                                active > state->vector_bytes ? state->vector_bytes : active}};
}

static Cell patterned(LoopState *state, SsaValue value, int64_t pattern) {
    int64_t lanes = pattern <= PATTERN_VL8     ? pattern
                    : pattern <= PATTERN_VL256 ? INT64_C(8) << (pattern - PATTERN_VL8)
                                               : 0;
    if (pattern == PATTERN_ALL) {
        return prefix(state, value, state->vector_bytes);
    }
    bool fits = lanes * state->code->values[value].meaning->lane_bits <= state->vector_bytes * 8;
    return lanes > 0 ? prefix(state, value, fits ? lanes : 0) : opaque(state);
}

static Cell counted(LoopState *state, SsaValue value, Linear from, Linear to) {
    const Meaning *meaning = state->code->values[value].meaning;
    unsigned bits = code_at(state->code, data_operand(state->code, value, 0))->type.bits;
    if (from.terms != to.terms) {
        return opaque(state);
    }
    bool is_signed = meaning->is_signed || from.terms;
    uint64_t first = is_signed ? (uint64_t)from.constant : linear_unsigned(from, bits);
    uint64_t last = is_signed ? (uint64_t)to.constant : linear_unsigned(to, bits);
    if (is_signed ? to.constant < from.constant : last < first) {
        return prefix(state, value, 0);
    }
    int64_t distance = last - first > INT32_MAX ? INT32_MAX : (int64_t)(last - first);
    return prefix(state, value, distance + (meaning->action == DOES_SET_THROUGH));
}

static Cell tested(LoopState *state, SsaValue value, Predicate governing, Predicate subject) {
    const Meaning *meaning = state->code->values[value].meaning;
    if (governing.kind != PREDICATE_PREFIX || subject.kind != PREDICATE_PREFIX ||
        governing.is_inverse) {
        return opaque(state);
    }
    int64_t both = subject.active < governing.active ? subject.active : governing.active;
    int64_t active = subject.is_inverse ? governing.active - both : both;
    if (meaning->action == DOES_COUNT_ACTIVE) {
        return (Cell){linear_number(active * 8 / meaning->lane_bits)};
    }
    bool is_last_on = active && (subject.is_inverse || active == governing.active);
    return (Cell){linear_number(meaning->action == DOES_TEST_LAST ? is_last_on : active > 0),
                  .is_truth = true};
}

static void record_vector(LoopState *state, SsaValue value) {
    const LoopCode *code = state->code;
    const Meaning *meaning = code->values[value].meaning;
    SsaValue governing = predicate_operand(code, value);
    int64_t whole = meaning->bytes * (state->vector_bytes / SEGMENT_BYTES);
    if (!governing || !code_at(code, governing)->type.is_scalable) {
        whole = meaning->bytes;
    }
    MemoryAccess *access =
        record(state, value, pointer_operand(code, value), whole, meaning->action == DOES_STORE);
    if (!access) {
        return;
    }
    access->element = meaning->element_bytes;
    if (meaning->has_vnum) {
        int64_t each = whole < state->vector_bytes ? whole : state->vector_bytes;
        Linear vectors = state->cells[data_operand(code, value, 1)].form;
        access->address = linear_sum(access->address, linear_scaled(vectors, each));
    }
    Predicate predicate = state->cells[governing].predicate;
    if (governing && (predicate.kind != PREDICATE_PREFIX || predicate.is_inverse)) {
        access->size = 0;
    } else if (governing) {
        access->size = whole * predicate.active / state->vector_bytes;
        access->counter = is_counting(code, predicate) ? predicate.maker : 0;
        state->accesses.count -= !access->size;
    }
}

/* LLVM's own, for minima and maxima. */
static Cell extreme(LoopState *state, SsaValue value, Cell first, Cell second) {
    const SsaBody *body = state->code->body;
    const char *name = body->names.items[ssa_at(body, value)->a];
    unsigned bits = ssa_at(body, value)->type.bits;
    if (!is_among(name, "llvm.smin* llvm.smax* llvm.umin* llvm.umax*") || first.form.terms ||
        second.form.terms) {
        return is_among(name, "llvm.prefetch* llvm.assume*") ? opaque(state) : called(state, value);
    }
    bool is_less = starts_with(name, "llvm.s")
                       ? first.form.constant < second.form.constant
                       : linear_unsigned(first.form, bits) < linear_unsigned(second.form, bits);
    return is_less == (strstr(name, "min") != NULL) ? first : second;
}

static Cell intrinsic_result(LoopState *state, SsaValue value) {
    const LoopCode *code = state->code;
    const Meaning *meaning = code->values[value].meaning;
    SsaList operands = operands_at(code, value);
    const Cell *first = &state->cells[operands.count ? operands.items[0] : 0];
    const Cell *second = &state->cells[operands.count > 1 ? operands.items[1] : 0];
    if (!meaning) {
        return extreme(state, value, *first, *second);
    }
    Predicate governing = state->cells[predicate_operand(code, value)].predicate;
    state->has_partial_turn |=
        state->turn && is_counting(code, governing) && !is_full(state, governing);
    bool has_lanes = meaning->lane_bits >= 8;
    switch (meaning->action) {
    case DOES_COUNT_LANES:
        return has_lanes ? (Cell){linear_number(state->vector_bytes * 8 / meaning->lane_bits)}
                         : opaque(state);
    case DOES_SET_ALL:
        return prefix(state, value, state->vector_bytes);
    case DOES_SET_PATTERN:
        return first->form.terms ? opaque(state) : patterned(state, value, first->form.constant);
    case DOES_SET_IF:
        return first->form.terms
                   ? opaque(state)
                   : prefix(state, value, first->form.constant ? state->vector_bytes : 0);
    case DOES_SET_WHILE:
    case DOES_SET_THROUGH:
        return counted(state, value, first->form, second->form);
    case DOES_SET_FIRST:
        return meaning->form ? opaque(state) : counted(state, value, (Linear){0}, first->form);
    case DOES_COMPARE: {
        Cell cell = opaque(state);
        cell.predicate = (Predicate){PREDICATE_DATA, value, (int64_t)state->unknowns};
        return cell;
    }
    case DOES_INVERT: {
        Cell cell = operands.count == 1 ? *first : *second;
        cell.predicate.is_inverse ^= true;
        return operands.count == 1 || is_full(state, first->predicate) ? cell : opaque(state);
    }
    case DOES_TEST_ANY:
    case DOES_TEST_LAST:
        return tested(state, value, first->predicate, second->predicate);
    case DOES_COUNT_ACTIVE:
        return has_lanes ? tested(state, value, first->predicate, second->predicate)
                         : opaque(state);
    case DOES_LOAD:
    case DOES_STORE:
        record_vector(state, value);
        break;
    case DOES_PREFETCH:
        break;
    default:
        if (pointer_operand(code, value)) {
            record(state, value, pointer_operand(code, value), 0, true);
        }
    }
    return code_at(code, value)->type.lanes ? (Cell){.form = {0, value}, .is_data = true}
                                            : opaque(state);
}

static Cell computed(LoopState *state, const SsaInstruction *instruction) {
    const Cell *left = &state->cells[instruction->a];
    const Cell *right = instruction->opcode == SSA_CONVERT ? left : &state->cells[instruction->b];
    SsaType type = code_at(state->code, instruction->a)->type;
    if (instruction->opcode == SSA_CONVERT && (left->predicate.kind || type.lanes)) {
        return *left;
    }
    if (type.lanes || type.kind == SSA_FLOAT || instruction->type.kind == SSA_FLOAT) {
        return opaque(state);
    }
    const Cell *pointer = right->root && !left->root ? right : left;
    Cell cell = {linear_apply(instruction, type.bits, left->form, right->form),
                 .is_data = left->is_data || right->is_data};
    bool tests_truth = left->is_truth && linear_equal(right->form, (Linear){0});
    if ((tests_truth && instruction->opcode == SSA_UNEQUAL) ||
        (left->is_truth && instruction->opcode == SSA_CONVERT && left->form.terms)) {
        cell.form = left->form;
    } else if (tests_truth && instruction->opcode == SSA_EQUAL) {
        cell.form = linear_sum(linear_number(1), linear_scaled(left->form, -1));
    }
    cell.is_truth =
        instruction->type.bits == 1 || (instruction->opcode == SSA_CONVERT && left->is_truth);
    if (instruction->type.kind == SSA_POINTER) {
        cell.root = pointer->root;
        cell.object = pointer->object;
    }
    cell.is_data &= cell.form.terms != 0;
    return cell;
}

static Cell selected(LoopState *state, const SsaInstruction *instruction) {
    const Cell *test = &state->cells[instruction->a];
    Linear truth = state_resolved(state, test->form);
    const Cell *first = &state->cells[instruction->b];
    const Cell *second = &state->cells[instruction->c];
    if (!truth.terms) {
        return truth.constant ? *first : *second;
    }
    if (test->is_data) {
        return opaque(state);
    }
    Linear arms = linear_symbol(SSA_SELECT, first->form, second->form);
    return (Cell){linear_symbol(SSA_SELECT, truth, arms),
                  .is_data = first->is_data || second->is_data,
                  .is_truth = instruction->type.bits == 1};
}

static int64_t size_of(const LoopState *state, SsaType type) {
    return ((int64_t)type.bits + 7) / 8 * (type.lanes ? type.lanes : 1) *
           (type.is_scalable ? state->vector_bytes / SEGMENT_BYTES : 1);
}

static void write_memory(LoopState *state, SsaValue value) {
    const SsaInstruction *instruction = code_at(state->code, value);
    Linear address = state->cells[instruction->a].form;
    if (instruction->opcode == SSA_STORE) {
        record(state, value, instruction->a, size_of(state, instruction->type), true);
        if (!state->code->values[instruction->a].varies && !instruction->type.lanes) {
            remember(state, (Stored){address, state->cells[instruction->b].form});
        }
        return;
    }
    Linear length = state->cells[instruction->c].form;
    int64_t size = length.terms || length.constant > INT32_MAX ? 0 : length.constant;
    if (size > 0 || length.constant || length.terms) {
        record(state, value, instruction->a, size < 0 ? 0 : size, true);
        if (instruction->opcode == SSA_COPY) {
            record(state, value, instruction->b, size < 0 ? 0 : size, false);
        }
    }
    remember(state, (Stored){address, opaque(state).form, true});
}

static Cell result_of(LoopState *state, SsaValue value) {
    const LoopCode *code = state->code;
    const SsaInstruction *instruction = code_at(code, value);
    switch (instruction->opcode) {
    case SSA_CONSTANT:
        return (Cell){linear_wrapped(linear_number((int64_t)ssa_constant(instruction)),
                                     instruction->type.bits),
                      .is_truth = instruction->type.bits == 1};
    case SSA_PARAMETER:
        return (Cell){state_resolved(state, symbol_of(value)), value,
                      .is_truth = instruction->type.bits == 1};
    case SSA_STACK:
        return (Cell){symbol_of(value), value, value};
    case SSA_ADDRESS: {
        const char *symbol = code->function->references.items[instruction->a].symbol;
        return (Cell){{(int32_t)instruction->b, XXH3_64bits(symbol, strlen(symbol))}, value, value};
    }
    case SSA_MEMBER: {
        Linear offset = linear_number(code->body->members.items[instruction->b].offset);
        return (Cell){linear_sum(state->cells[instruction->a].form, offset), value, value,
                      state->cells[instruction->a].is_data};
    }
    case SSA_SELECT:
        return selected(state, instruction);
    case SSA_LOAD:
        record(state, value, instruction->a, size_of(state, instruction->type), false);
        return loaded(state, value, instruction->a);
    case SSA_STORE:
    case SSA_COPY:
    case SSA_FILL:
        write_memory(state, value);
        return (Cell){0};
    case SSA_CALL:
    case SSA_CLOBBER:
        return called(state, value);
    case SSA_INTRINSIC:
        return intrinsic_result(state, value);
    default:
        return instruction->opcode >= SSA_ADD && instruction->opcode <= SSA_CONVERT
                   ? computed(state, instruction)
                   : opaque(state);
    }
}

void state_evaluate(LoopState *state, SsaValue value) {
    state->cells[value] = result_of(state, value);
}
