#include "sema/loops/ranges.h"

#include "sema/loops/count.h"
#include "sema/loops/linear.h"

#include <string.h>

enum { BYTE_BITS = 8, WIDEST_LANE = 32, DEEPEST_NEST = 3, DEEPEST_USE = 8 };

typedef struct {
    const LoopCode *code;
    LaneRange *ranges;
    int *repeats; /* by head; -1 until it is asked for */
    bool reports;
    OverflowList found;
} Ranger;

static double power_of_two(unsigned bits) {
    return bits < 64 ? (double)(UINT64_C(1) << bits) : (double)UINT64_MAX;
}

static double least(double left, double right) {
    return left < right ? left : right;
}

static double most(double left, double right) {
    return left > right ? left : right;
}

static LaneRange between(double low, double high) {
    return (LaneRange){true, low, high, .terms = 1};
}

static bool is_number(LaneRange range) {
    return range.is_known && !range.base && range.low == range.high;
}

/* The story of the one that holds more terms. */
static LaneRange with_bounds(LaneRange left, LaneRange right, double low, double high) {
    LaneRange range = right.terms > left.terms ? right : left;
    range.is_known = left.is_known && right.is_known;
    range.is_bytes = false;
    range.low = low;
    range.high = high;
    return range;
}

static LaneRange added(LaneRange left, LaneRange right, SsaValue sum) {
    LaneRange range = with_bounds(left, right, left.low + right.low, left.high + right.high);
    range.is_known &= !left.base || !right.base;
    range.base = left.base ? left.base : right.base;
    range.terms = (is_number(left) ? 0 : left.terms) + (is_number(right) ? 0 : right.terms);
    range.sum = range.turns ? range.sum : sum;
    return range;
}

static LaneRange multiplied(LaneRange left, LaneRange right) {
    /* Quantised kernels leave out -128, so that two products fit. */
    if (left.low == INT8_MIN && right.low == INT8_MIN) {
        left.low = right.low = -INT8_MAX;
    }
    double first = left.low * right.low;
    double second = left.low * right.high;
    double third = left.high * right.low;
    double fourth = left.high * right.high;
    LaneRange range = with_bounds(left, right, least(least(first, second), least(third, fourth)),
                                  most(most(first, second), most(third, fourth)));
    range.is_known &= !left.base && !right.base;
    return range;
}

static LaneRange joined(LaneRange left, LaneRange right) {
    LaneRange range =
        with_bounds(left, right, least(left.low, right.low), most(left.high, right.high));
    range.is_known &= left.base == right.base;
    range.is_bytes = left.is_bytes && right.is_bytes;
    return range;
}

static LaneRange repeated(LaneRange range, double times, SsaValue sum) {
    range.is_known &= !range.base;
    range.low *= times;
    range.high *= times;
    range.terms *= times;
    range.sum = range.turns ? range.sum : sum;
    return range;
}

static LaneRange shifted_right(LaneRange range, LaneRange count) {
    if (!range.is_known || !is_number(count) || count.low < 0 || count.low > (double)WIDEST_LANE) {
        return (LaneRange){0};
    }
    int shift = (int)count.low;
    return between((double)((int64_t)range.low >> shift), (double)((int64_t)range.high >> shift));
}

static bool has_wrapped(LaneRange range, unsigned bits, bool is_signed) {
    double values = power_of_two(bits);
    if (is_signed) {
        return range.high >= values / 2 || range.low < -values / 2;
    }
    /* Masks are counted as negative numbers on purpose. */
    return range.low >= 0 ? range.high >= values : range.high - range.low >= values;
}

static void note_overflow(Ranger *ranger, SsaValue reader, LaneRange range, unsigned bits,
                          bool is_signed) {
    /* Two bytes are added, or subtracted, modulo 256 in many a filter. */
    bool is_piled_up = range.sum && range.terms > 2;
    if (ranger->reports && is_piled_up && has_wrapped(range, bits, is_signed)) {
        PUSH(ranger->code->arena, ranger->found, (Overflow){reader, range, bits, is_signed});
    }
}

/* The lanes as an operation reads them that needs their true values. */
static LaneRange read_exactly(Ranger *ranger, SsaValue reader, SsaValue value, bool is_signed) {
    LaneRange range = ranger->ranges[value];
    unsigned bits = code_at(ranger->code, value)->type.bits;
    if (!range.is_known || range.base || bits > WIDEST_LANE) {
        return (LaneRange){0};
    }
    double values = power_of_two(bits);
    double lowest = is_signed ? -values / 2 : 0;
    if (range.is_bytes) {
        return between(lowest, lowest + values - 1);
    }
    if (is_number(range) && range.low < lowest) {
        return between(range.low + values, range.low + values);
    }
    if (range.low == -1 && range.high == 0 && !is_signed) {
        return between(0, values - 1);
    }
    note_overflow(ranger, reader, range, bits, is_signed);
    return range.low >= lowest && range.high < lowest + values ? range : (LaneRange){0};
}

static LaneRange operand_range(Ranger *ranger, SsaValue value, unsigned index, bool is_exact) {
    const LoopCode *code = ranger->code;
    SsaValue operand = data_operand(code, value, index);
    LaneRange range = ranger->ranges[operand];
    SsaType type = code_at(code, operand)->type;
    bool widens = type.bits < code_at(code, value)->type.bits;
    return is_exact || widens || range.is_bytes
               ? read_exactly(ranger, value, operand, code->values[value].meaning->is_signed)
               : range;
}

/* How many lanes of the operand go into one of the result. */
static double lanes_per_result(const LoopCode *code, SsaValue value, unsigned index) {
    SsaType from = code_at(code, data_operand(code, value, index))->type;
    SsaType to = code_at(code, value)->type;
    bool is_half = code->values[value].meaning->takes_half;
    unsigned lanes = (unsigned)from.lanes / (to.lanes ? to.lanes : 1U) / (is_half ? 2U : 1U);
    return lanes ? lanes : 1;
}

static LaneRange distance_of(Ranger *ranger, SsaValue value, unsigned first) {
    LaneRange left = operand_range(ranger, value, first, true);
    LaneRange right = operand_range(ranger, value, first + 1, true);
    return left.is_known && right.is_known
               ? between(0, most(left.high - right.low, right.high - left.low))
               : (LaneRange){0};
}

static LaneRange product_of(Ranger *ranger, SsaValue value, unsigned first) {
    const LoopCode *code = ranger->code;
    LaneRange left = operand_range(ranger, value, first, false);
    LaneRange range = multiplied(left, operand_range(ranger, value, first + 1, false));
    if (data_operand(code, value, first) == data_operand(code, value, first + 1)) {
        range.low = most(range.low, 0);
    }
    return range;
}

static LaneRange negated(LaneRange range) {
    return multiplied(range, between(-1, -1));
}

static LaneRange masked(LaneRange left, LaneRange right) {
    LaneRange mask = is_number(right) ? right : left;
    LaneRange other = is_number(right) ? left : right;
    if (!is_number(mask) || mask.low < 0) {
        return left.low == -1 && left.high == 0 && right.low == -1 && right.high == 0
                   ? joined(left, right)
                   : (LaneRange){0};
    }
    bool is_smaller = other.is_known && !other.base && other.low >= 0 && other.high < mask.low;
    return between(0, is_smaller ? other.high : mask.low);
}

static LaneRange accumulated(Ranger *ranger, SsaValue value, Action action) {
    const LoopCode *code = ranger->code;
    LaneRange term = {0};
    if (action == DOES_ADD_PRODUCT || action == DOES_SUBTRACT_PRODUCT) {
        term = repeated(product_of(ranger, value, 1), lanes_per_result(code, value, 1), value);
    } else if (action == DOES_ADD_DIFFERENCE) {
        term = distance_of(ranger, value, 1);
    } else if (action == DOES_ADD_SUM) {
        term = repeated(operand_range(ranger, value, 1, false), lanes_per_result(code, value, 1),
                        value);
    } else {
        term = shifted_right(operand_range(ranger, value, 1, true),
                             ranger->ranges[data_operand(code, value, 2)]);
    }
    return added(operand_range(ranger, value, 0, false),
                 action == DOES_SUBTRACT_PRODUCT ? negated(term) : term, value);
}

/* Constant tables and scratch arrays do not hold just any bytes. */
static bool is_from_outside(const LoopCode *code, SsaValue pointer) {
    SsaOpcode root = code_at(code, pointer_root(code, pointer))->opcode;
    return root != SSA_ADDRESS && root != SSA_STACK;
}

static LaneRange moved(Ranger *ranger, SsaValue value, Action action) {
    const LoopCode *code = ranger->code;
    SsaValue first = data_operand(code, value, 0);
    LaneRange range = ranger->ranges[first];
    if (action == DOES_COMBINE) {
        range = joined(range, ranger->ranges[data_operand(code, value, 1)]);
    }
    unsigned from = code_at(code, first)->type.bits;
    bool keeps_lanes = from == code_at(code, value)->type.bits || action == DOES_SPLAT ||
                       (is_number(range) && range.low == 0);
    return keeps_lanes && (!range.base || action == DOES_REINTERPRET) ? range : (LaneRange){0};
}

static LaneRange of_intrinsic(Ranger *ranger, SsaValue value) {
    const LoopCode *code = ranger->code;
    Action action = action_at(code, value);
    SsaValue second = data_operand(code, value, 1);
    switch (action) {
    case DOES_LOAD: {
        const Meaning *meaning = code->values[value].meaning;
        LaneRange range = meaning->is_signed ? between(INT8_MIN, INT8_MAX) : between(0, UINT8_MAX);
        range.is_bytes = meaning->lane_bits == BYTE_BITS;
        range.is_known =
            meaning->element_bytes == 1 && is_from_outside(code, pointer_operand(code, value));
        return range;
    }
    case DOES_COMPARE:
        return is_data_vector(code_at(code, value)->type) ? between(-1, 0) : (LaneRange){0};
    case DOES_SPLAT:
    case DOES_REINTERPRET:
    case DOES_TAKE_LOW_HALF:
    case DOES_TAKE_HIGH_HALF:
    case DOES_COMBINE:
        return moved(ranger, value, action);
    case DOES_RESIZE:
        return operand_range(ranger, value, 0, false);
    case DOES_ADD:
        return added(operand_range(ranger, value, 0, false), operand_range(ranger, value, 1, false),
                     value);
    case DOES_SUBTRACT:
        return added(operand_range(ranger, value, 0, false),
                     negated(operand_range(ranger, value, 1, false)), value);
    case DOES_MULTIPLY:
        return product_of(ranger, value, 0);
    case DOES_DIFFERENCE:
        return distance_of(ranger, value, 0);
    case DOES_SUM: {
        LaneRange range = operand_range(ranger, value, 0, false);
        return second ? repeated(joined(range, operand_range(ranger, value, 1, false)), 2, value)
                      : repeated(range, lanes_per_result(code, value, 0), value);
    }
    case DOES_ADD_PRODUCT:
    case DOES_SUBTRACT_PRODUCT:
    case DOES_ADD_DIFFERENCE:
    case DOES_ADD_SUM:
    case DOES_ADD_SHIFTED:
        return accumulated(ranger, value, action);
    case DOES_SHIFT_LEFT: {
        LaneRange count = ranger->ranges[second];
        LaneRange range = operand_range(ranger, value, 0, false);
        double factor = is_number(count) && count.low >= 0 ? power_of_two((unsigned)count.low) : 0;
        range = factor > 0 ? multiplied(range, between(factor, factor)) : (LaneRange){0};
        /* Bits are shifted out on purpose. */
        return has_wrapped(range, code_at(code, value)->type.bits, false) ? (LaneRange){0} : range;
    }
    case DOES_SHIFT_RIGHT:
        return shifted_right(operand_range(ranger, value, 0, true), ranger->ranges[second]);
    case DOES_MASK:
        return masked(ranger->ranges[data_operand(code, value, 0)], ranger->ranges[second]);
    case DOES_COUNT_BITS:
        return between(0, code_at(code, value)->type.bits);
    case DOES_BLEND: {
        LaneRange left = operand_range(ranger, value, 0, true);
        LaneRange right = operand_range(ranger, value, 1, true);
        return left.low == right.low && left.high == right.high ? joined(left, right)
                                                                : (LaneRange){0};
    }
    case DOES_MAKE_FLOAT:
    case DOES_REDUCE:
        operand_range(ranger, value, 0, true);
        return (LaneRange){0};
    default:
        return (LaneRange){0};
    }
}

/* C widens every small number. Only a use of the upper bits shows that they were wanted. */
static bool needs_more_than(const LoopCode *code, SsaValue value, unsigned bits, int depth) {
    EACH (user, code->values[value].users) {
        const SsaInstruction *use = code_at(code, *user);
        const SsaInstruction *other = code_at(code, use->a == value ? use->b : use->a);
        bool is_cut = (use->opcode == SSA_CONVERT && use->type.bits <= bits) ||
                      (use->opcode == SSA_AND && other->opcode == SSA_CONSTANT &&
                       (double)ssa_constant(other) < power_of_two(bits));
        bool carries = use->opcode == SSA_ADD || use->opcode == SSA_SUBTRACT ||
                       use->opcode == SSA_MULTIPLY || use->opcode == SSA_XOR ||
                       use->opcode == SSA_PHI || use->opcode == SSA_CONVERT;
        if (!is_cut && (!carries || (depth < DEEPEST_USE / 2 &&
                                     needs_more_than(code, *user, bits, depth + 1)))) {
            return true;
        }
    }
    return false;
}

static LaneRange of_conversion(Ranger *ranger, SsaValue value) {
    const LoopCode *code = ranger->code;
    const SsaInstruction *instruction = code_at(code, value);
    SsaType from = code_at(code, instruction->a)->type;
    LaneRange range = ranger->ranges[instruction->a];
    if (from.lanes || instruction->type.lanes) {
        return from.bits == instruction->type.bits ? range : (LaneRange){0};
    }
    if (instruction->type.bits > from.bits && range.sum && !range.base &&
        needs_more_than(code, value, from.bits, 0)) {
        note_overflow(ranger, value, range, from.bits, instruction->flags & SSA_SIGNED);
    }
    return is_number(range) ? range : (LaneRange){0};
}

static bool is_from_loop(const LoopCode *code, SsaValue phi, size_t edge) {
    uint32_t head = code->graph.block_of[phi];
    SsaList predecessors = ssa_predecessors(code->body, head);
    return is_loop_head(code, head) && edge < predecessors.count &&
           graph_loop_holds(&code->graph, head, predecessors.items[edge]);
}

static LaneRange of_edges(const Ranger *ranger, SsaValue phi, bool from_loop) {
    SsaList operands = operands_at(ranger->code, phi);
    LaneRange range = {0};
    bool is_first = true;
    for (size_t edge = 0; edge < operands.count; edge++) {
        if (is_from_loop(ranger->code, phi, edge) == from_loop) {
            LaneRange other = ranger->ranges[operands.items[edge]];
            range = is_first ? other : joined(range, other);
            is_first = false;
        }
    }
    return range;
}

static LaneRange range_of(Ranger *ranger, SsaValue value) {
    const SsaInstruction *instruction = code_at(ranger->code, value);
    switch (instruction->opcode) {
    case SSA_CONSTANT: {
        Linear form = linear_number((int64_t)ssa_constant(instruction));
        double number = (double)linear_wrapped(form, instruction->type.bits).constant;
        return instruction->type.kind == SSA_FLOAT ? (LaneRange){0} : between(number, number);
    }
    case SSA_INTRINSIC:
        return ranger->code->values[value].meaning ? of_intrinsic(ranger, value) : (LaneRange){0};
    case SSA_RESULT:
        return is_access(ranger->code, instruction->a) ? ranger->ranges[instruction->a]
                                                       : (LaneRange){0};
    case SSA_CONVERT:
        return of_conversion(ranger, value);
    case SSA_PHI:
        return of_edges(ranger, value, false);
    default:
        return (LaneRange){0};
    }
}

/* A phi that gains some range in each turn. A loop of unknown length is taken to run once. */
static LaneRange after_all_turns(Ranger *ranger, SsaValue phi) {
    uint32_t head = ranger->code->graph.block_of[phi];
    LaneRange start = of_edges(ranger, phi, false);
    LaneRange gain = of_edges(ranger, phi, true);
    if (!start.is_known || !gain.is_known || gain.base != phi) {
        return (LaneRange){0};
    }
    if (ranger->repeats[head] < 0) {
        ranger->repeats[head] = (int)constant_repeats(ranger->code, head);
    }
    unsigned repeats = (unsigned)ranger->repeats[head];
    gain.base = 0;
    gain.terms = most(gain.terms, 1);
    gain = repeated(gain, repeats ? repeats : 1, gain.sum);
    if (repeats > gain.turns) {
        gain.turns = repeats;
        gain.loop = head;
    }
    LaneRange range = added(start, gain, gain.sum);
    range.terms += is_number(gain) ? gain.terms : 0;
    return repeats || is_number(start) ? joined(range, start) : (LaneRange){0};
}

static void walk(Ranger *ranger, uint32_t from, uint32_t to, int depth);

/* Twice: first to find what each phi gains in a turn, and then with all that it can hold. */
static void walk_loop(Ranger *ranger, uint32_t head, int depth) {
    const LoopCode *code = ranger->code;
    const GraphNode *node = &code->graph.nodes[head];
    SsaValue first = code->body->blocks.items[head].first;
    size_t count = 0;
    bool has_vector = false;
    for (; code_at(code, first + (SsaValue)count)->opcode == SSA_PHI; count++) {
        SsaValue phi = first + (SsaValue)count;
        bool is_followed = depth < DEEPEST_NEST && is_data_vector(code_at(code, phi)->type) &&
                           of_edges(ranger, phi, false).is_known;
        ranger->ranges[phi] = (LaneRange){is_followed, .base = phi};
        has_vector |= is_followed;
    }
    if (has_vector) {
        bool reports = ranger->reports;
        ranger->reports = false;
        walk(ranger, node->position, node->loop_end, depth + 1);
        ranger->reports = reports;
        LaneRange *finals = NEW_ARRAY(code->arena, LaneRange, count);
        for (size_t index = 0; index < count; index++) {
            finals[index] = after_all_turns(ranger, first + (SsaValue)index);
        }
        memcpy(&ranger->ranges[first], finals, count * sizeof *finals);
    }
    walk(ranger, node->position, node->loop_end, depth + has_vector);
}

/* The blocks at those positions. If the first heads a loop, its phis are set already. */
static void walk(Ranger *ranger, uint32_t from, uint32_t to, int depth) {
    const LoopCode *code = ranger->code;
    for (uint32_t position = from; position < to; position++) {
        uint32_t block = code->graph.order[position];
        if (position != from && is_loop_head(code, block)) {
            walk_loop(ranger, block, depth);
            position = code->graph.nodes[block].loop_end - 1;
            continue;
        }
        const SsaBlock *extent = &code->body->blocks.items[block];
        for (SsaValue value = extent->first; value < extent->last; value++) {
            if (!is_loop_phi(code, value)) {
                LaneRange range = range_of(ranger, value);
                bool is_whole = code_at(code, value)->type.kind == SSA_INTEGER;
                ranger->ranges[value] = is_whole && range.is_known ? range : (LaneRange){0};
            }
        }
    }
}

OverflowList overflows_in(const LoopCode *code) {
    Ranger ranger = {code, NEW_ARRAY(code->arena, LaneRange, code->body->instructions.count),
                     NEW_ARRAY(code->arena, int, code->body->blocks.count), true};
    memset(ranger.repeats, -1, code->body->blocks.count * sizeof *ranger.repeats);
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        const SsaInstruction *instruction = code_at(code, value);
        if (instruction->opcode == SSA_CONSTANT && instruction->type.kind == SSA_INTEGER) {
            ranger.ranges[value] = range_of(&ranger, value);
        }
    }
    walk(&ranger, 0, code->graph.count, 0);
    return ranger.found;
}
