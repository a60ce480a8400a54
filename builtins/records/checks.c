/* Up to Clang 19 a range is written "i = 1; l = 1; u = RFT(TV, true);". Since 20 it is
 * "ImmChecks.emplace_back(argument, kind, lane bits, vector bits);". */
#include "builtins/records/checks.h"

enum { LARGEST_BOUND = 1 << 20, LARGEST_ARGUMENT = 255, WIDEST_VECTOR = 2048 };

#define FIXED(from, to) {.low = (from), .offset = (to), .divisor = 1}
#define LANE_BITS(from, by, plus)                                                                  \
    {.low = (from), .offset = (plus), .measure = MEASURE_LANE_BITS, .divisor = (by)}
#define LANES(by) {.offset = -1, .measure = MEASURE_LANES, .divisor = (by)}

/* By the numbers in Clang's arm_immcheck_types.inc. The gaps are kinds that only SVE uses. */
static const ImmediateCheck check_kinds[] = {
    [0] = FIXED(0, 31),       [1] = FIXED(1, 16),        [3] = LANE_BITS(1, 1, 0),
    [4] = LANE_BITS(1, 2, 0), [5] = LANE_BITS(0, 1, -1), [6] = FIXED(0, 7),
    [7] = LANES(1),           [8] = LANE_BITS(1, 1, 0),  [9] = LANES(2),
    [10] = LANES(4),          [13] = FIXED(0, 13),       [14] = FIXED(0, 1),
    [15] = FIXED(0, 2),       [16] = FIXED(0, 3),        [17] = FIXED(0, 0),
    [18] = FIXED(0, 15),      [19] = FIXED(0, 255),      [21] = FIXED(1, 1),
    [22] = FIXED(1, 3),       [23] = FIXED(1, 7),        [24] = FIXED(1, 32),
    [25] = FIXED(1, 64),      [26] = FIXED(0, 63),
};

static unsigned read_unsigned(Tokens *tokens, unsigned largest) {
    return (unsigned)tokens_number(tokens, largest);
}

static bool read_boolean(Tokens *tokens) {
    if (tokens_accept(tokens, "true")) {
        return true;
    }
    if (!tokens_accept(tokens, "false")) {
        tokens_fail_expecting(tokens, "true or false");
    }
    return false;
}

static unsigned read_argument(Tokens *tokens, const Record *record) {
    unsigned line = tokens->token.line;
    unsigned argument = read_unsigned(tokens, LARGEST_ARGUMENT);
    if (argument >= record->parameter_count) {
        tokens_fail(tokens, line, "%s has no argument %u", record->builtin.name, argument);
    }
    return argument;
}

/* Passes "name =" if it comes next. */
static bool accept_assignment(Tokens *tokens, const char *name) {
    bool is_next = tokens_accept(tokens, name);
    if (is_next) {
        tokens_expect(tokens, "=");
    }
    return is_next;
}

static void read_overloads(Tokens *tokens, Record *record) {
    Builtin *builtin = &record->builtin;
    if (builtin->is_overloaded || !record->parameter_count) {
        tokens_fail(tokens, tokens->previous_line, "%s %s", builtin->name,
                    builtin->is_overloaded ? "has a mask already" : "takes no type code");
    }
    builtin->is_overloaded = true;
    builtin->mask = tokens_number(tokens, UINT64_MAX);
    tokens_expect(tokens, ";");
    if (accept_assignment(tokens, "PtrArgNum")) {
        builtin->pointer_argument = (int)read_argument(tokens, record);
        tokens_expect(tokens, ";");
    }
    if (accept_assignment(tokens, "HasConstPtr")) {
        builtin->is_const_pointer = read_boolean(tokens);
        tokens_expect(tokens, ";");
    }
}

/* RFT(TV, shift, forceQuad) is the last bit of a lane, or else the last lane. */
static void read_range_for_type(Tokens *tokens, ImmediateCheck *check) {
    tokens_expect(tokens, "( TV");
    bool is_shift = tokens_accept(tokens, ",") && read_boolean(tokens);
    bool forces_quad = tokens_accept(tokens, ",") && read_boolean(tokens);
    tokens_expect(tokens, ")");
    check->measure = is_shift ? MEASURE_LANE_BITS : MEASURE_LANES;
    check->vector_bits = forces_quad ? 128 : 0;
    check->offset = check->low - 1;
}

static void read_bounds(Tokens *tokens, Record *record) {
    ImmediateCheck check = {.argument = read_argument(tokens, record), .divisor = 1};
    tokens_expect(tokens, ";");
    if (accept_assignment(tokens, "l")) {
        check.low = (int)read_unsigned(tokens, LARGEST_BOUND);
        tokens_expect(tokens, ";");
    }
    tokens_expect(tokens, "u =");
    if (tokens_accept(tokens, "RFT")) {
        read_range_for_type(tokens, &check);
    } else {
        check.offset = check.low + (int)read_unsigned(tokens, LARGEST_BOUND);
    }
    tokens_expect(tokens, ";");
    PUSH(tokens->arena, record->immediates, check);
}

static void read_imm_check(Tokens *tokens, Record *record) {
    tokens_expect(tokens, ". emplace_back (");
    unsigned argument = read_argument(tokens, record);
    tokens_expect(tokens, ",");
    unsigned kind = read_unsigned(tokens, LARGEST_BOUND);
    if (kind >= COUNT_OF(check_kinds) || !check_kinds[kind].divisor) {
        tokens_fail(tokens, tokens->previous_line, "unknown kind of immediate check %u", kind);
        return;
    }
    ImmediateCheck check = check_kinds[kind];
    check.argument = argument;
    tokens_expect(tokens, ",");
    check.lane_bits = read_unsigned(tokens, WIDEST_VECTOR);
    tokens_expect(tokens, ",");
    check.vector_bits = read_unsigned(tokens, WIDEST_VECTOR);
    tokens_expect(tokens, ") ;");
    PUSH(tokens->arena, record->immediates, check);
}

void read_case(Tokens *tokens, const Map *records) {
    unsigned line = tokens->previous_line;
    tokens_expect(tokens, "NEON ::");
    const char *label = tokens_word(tokens);
    const char *name = starts_with(label, "BI") ? label + 2 : label;
    Record *record = map_get(records, name);
    if (!record) {
        tokens_fail(tokens, line, "%.80s has no record before this line", name);
        return;
    }
    tokens_expect(tokens, ":");
    do {
        if (accept_assignment(tokens, "mask")) {
            read_overloads(tokens, record);
        } else if (accept_assignment(tokens, "i")) {
            read_bounds(tokens, record);
        } else if (tokens_accept(tokens, "ImmChecks")) {
            read_imm_check(tokens, record);
        } else {
            tokens_fail_expecting(tokens, "a mask, a range or 'break'");
        }
    } while (!tokens->error && !tokens_accept(tokens, "break"));
    tokens_expect(tokens, ";");
}
