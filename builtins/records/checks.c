/* Up to Clang 19 NEON's ranges are written "i = 1; l = 1; u = RFT(TV, true);". Since 20 they are
 * "ImmChecks.emplace_back(argument, kind, lane bits, vector bits);". Those of SVE and SME have no
 * vector bits, and some are "ImmChecks.push_back(std::make_tuple(argument, kind, lane bits));".
 * Helium's are "return SemaRef.BuiltinConstantArgRange(TheCall, 1, 0x1, 0x8) || ...;". */
#include "builtins/records/checks.h"

enum { LARGEST_BOUND = 1 << 20, LARGEST_ARGUMENT = 255, WIDEST_VECTOR = 2048 };
/* Clang 20 put this kind among the others, which renumbered those after it. */
enum { KIND_OF_CONVERSIONS = 8, KIND_OF_EXTRACTS = 2 };
/* A scalable vector is indexed within each segment of this many bits. */
enum { SEGMENT_BITS = 128 };

#define FIXED(from, to) {.low = (from), .offset = (to), .divisor = 1}
#define LANE_BITS(from, by, plus)                                                                  \
    {.low = (from), .offset = (plus), .measure = MEASURE_LANE_BITS, .divisor = (by)}
#define LANES(by) {.offset = -1, .measure = MEASURE_LANES, .divisor = (by)}
#define STEPS(from, to, by) {.low = (from), .offset = (to), .divisor = 1, .step = (by)}

/* By the numbers in Clang's arm_immcheck_types.inc. */
static const ImmediateCheck check_kinds[] = {
    [0] = FIXED(0, 31),
    [1] = FIXED(1, 16),
    [3] = LANE_BITS(1, 1, 0),
    [4] = LANE_BITS(1, 2, 0),
    [5] = LANE_BITS(0, 1, -1),
    [6] = FIXED(0, 7),
    [7] = LANES(1),
    [8] = LANE_BITS(1, 1, 0),
    [9] = LANES(2),
    [10] = LANES(4),
    [13] = FIXED(0, 13),
    [14] = FIXED(0, 1),
    [15] = FIXED(0, 2),
    [16] = FIXED(0, 3),
    [17] = FIXED(0, 0),
    [18] = FIXED(0, 15),
    [19] = FIXED(0, 255),
    [21] = FIXED(1, 1),
    [22] = FIXED(1, 3),
    [23] = FIXED(1, 7),
    [24] = FIXED(1, 32),
    [25] = FIXED(1, 64),
    [26] = FIXED(0, 63),
    [2] = LANES(1),
    [11] = STEPS(90, 270, 180),
    [12] = STEPS(0, 270, 90),
    [20] = STEPS(2, 4, 2),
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
    if (argument >= record->parameter_count && *record->builtin.type) {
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

/* SME's ranges look alike in both numberings. The first that every version has tells them apart,
 * since a 32-bit tile is always one of four. Without it, the age of the records decides. */
static bool has_new_kinds(const CaseReader *reader, const Record *record, unsigned kind) {
    enum { NEW_KIND_OF_FOUR = 16 };
    if (starts_with(record->builtin.name, "__builtin_sme_svaddha_za32")) {
        return kind == NEW_KIND_OF_FOUR;
    }
    return reader->has_new_kinds || record->is_info_row;
}

static void read_imm_check(CaseReader *reader, Record *record) {
    Tokens *tokens = reader->tokens;
    tokens_expect(tokens, ".");
    bool is_tuple = tokens_accept(tokens, "push_back");
    tokens_expect(tokens, is_tuple ? "( std :: make_tuple (" : "emplace_back (");
    unsigned argument = read_argument(tokens, record);
    tokens_expect(tokens, ",");
    unsigned written = read_unsigned(tokens, LARGEST_BOUND);
    reader->has_new_kinds = !is_tuple || has_new_kinds(reader, record, written);
    unsigned kind = written + (!reader->has_new_kinds && written >= KIND_OF_CONVERSIONS);
    if (kind >= COUNT_OF(check_kinds)) {
        tokens_fail(tokens, tokens->previous_line, "unknown kind of immediate check %u", written);
        return;
    }
    ImmediateCheck check = check_kinds[kind];
    check.argument = argument;
    tokens_expect(tokens, ",");
    check.lane_bits = read_unsigned(tokens, WIDEST_VECTOR);
    if (tokens_accept(tokens, ",")) {
        check.vector_bits = read_unsigned(tokens, WIDEST_VECTOR);
    } else {
        check.vector_bits = kind == KIND_OF_EXTRACTS ? WIDEST_VECTOR : SEGMENT_BITS;
    }
    tokens_expect(tokens, is_tuple ? ") ) ;" : ") ;");
    PUSH(tokens->arena, record->immediates, check);
}

static int read_next_bound(Tokens *tokens) {
    tokens_expect(tokens, ",");
    int sign = tokens_accept(tokens, "-") ? -1 : 1;
    return sign * (int)read_unsigned(tokens, LARGEST_BOUND);
}

/* One call of Sema's, which adds to what `check` demands. */
static void read_demand(Tokens *tokens, const Record *record, ImmediateCheck *check) {
    enum { WIDEST_CONSTANT = 32 };
    if (tokens_accept(tokens, "SemaRef")) {
        tokens_expect(tokens, ".");
    }
    const char *function = tokens_word(tokens);
    tokens_expect(tokens, "( TheCall ,");
    check->argument = read_argument(tokens, record);
    if (ends_with(function, "ArgRange")) {
        check->low = read_next_bound(tokens);
        check->offset = read_next_bound(tokens);
    } else if (ends_with(function, "ArgMultiple")) {
        check->step = read_next_bound(tokens);
    } else if (ends_with(function, "ArgPower2")) {
        check->form = FORM_POWER_OF_TWO;
    } else if (ends_with(function, "ArgShiftedByte") || ends_with(function, "ByteOrXXFF")) {
        check->form = ends_with(function, "FF") ? FORM_SHIFTED_BYTE_OR_ONES : FORM_SHIFTED_BYTE;
        tokens_expect(tokens, ",");
        check->lane_bits = read_unsigned(tokens, WIDEST_CONSTANT);
    } else {
        tokens_fail(tokens, tokens->previous_line, "unknown check %.60s", function);
    }
    tokens_expect(tokens, ")");
}

static ImmediateCheck read_demands(Tokens *tokens, const Record *record) {
    ImmediateCheck check = {.low = -LARGEST_BOUND, .offset = LARGEST_BOUND, .divisor = 1};
    read_demand(tokens, record, &check);
    while (tokens_accept(tokens, "|")) {
        unsigned argument = check.argument;
        tokens_expect(tokens, "|");
        read_demand(tokens, record, &check);
        if (check.argument != argument) {
            tokens_fail(tokens, tokens->previous_line, "one case may check only one argument");
        }
    }
    tokens_expect(tokens, ";");
    return check;
}

typedef struct {
    const char *word;
    unsigned value;
} Enumerator;

static const Enumerator modes[] = {{"ArmNonStreaming", RUNS_NON_STREAMING},
                                   {"ArmStreaming", RUNS_STREAMING},
                                   {"ArmStreamingCompatible", RUNS_IN_BOTH},
                                   {"VerifyRuntimeMode", RUNS_BY_FEATURES},
                                   {"ArmStreamingOrSVE2p1", RUNS_BY_FEATURES}, /* Clang 18 */
                                   {0}};
static const Enumerator states[] = {{"ArmInZA", READS_ZA},
                                    {"ArmOutZA", WRITES_ZA},
                                    {"ArmInOutZA", USES_ZA},
                                    {"ArmInZT0", READS_ZT0},
                                    {"ArmOutZT0", WRITES_ZT0},
                                    {"ArmInOutZT0", USES_ZT0},
                                    {0}};

static unsigned read_enumerator(Tokens *tokens, const Enumerator *known, const char *what) {
    for (; known->word; known++) {
        if (tokens_accept(tokens, known->word)) {
            tokens_expect(tokens, ";");
            return known->value;
        }
    }
    tokens_fail(tokens, tokens->token.line, "unknown %s '%.60s'", what, tokens->token.text);
    return 0;
}

static Record *read_label(CaseReader *reader) {
    Tokens *tokens = reader->tokens;
    unsigned line = tokens->previous_line;
    tokens_word(tokens);
    tokens_expect(tokens, "::");
    const char *label = tokens_word(tokens);
    const char *name = starts_with(label, "BI") ? label + 2 : label;
    Record *record = map_get(reader->records, name);
    if (!record) {
        tokens_fail(tokens, line,
                    "%.80s has no record before this line, or in another of the files", name);
    }
    tokens_expect(tokens, ":");
    return record;
}

static void read_checks(CaseReader *reader, Record *record) {
    Tokens *tokens = reader->tokens;
    do {
        if (accept_assignment(tokens, "mask")) {
            read_overloads(tokens, record);
        } else if (accept_assignment(tokens, "i")) {
            read_bounds(tokens, record);
        } else if (tokens_accept(tokens, "ImmChecks")) {
            read_imm_check(reader, record);
        } else {
            tokens_fail_expecting(tokens, "a mask, a range or 'break'");
        }
    } while (!tokens->error && !tokens_accept(tokens, "break"));
    tokens_expect(tokens, ";");
}

void read_case(CaseReader *reader) {
    Tokens *tokens = reader->tokens;
    LIST(Record *) named = {0};
    do {
        PUSH(tokens->arena, named, read_label(reader));
    } while (tokens_accept(tokens, "case"));
    if (tokens->error) {
        return;
    }
    reader->count++;
    if (accept_assignment(tokens, "BuiltinType")) {
        Runs runs = (Runs)read_enumerator(tokens, modes, "mode");
        tokens_expect(tokens, "break ;");
        EACH (record, named) {
            (*record)->builtin.runs = runs;
        }
    } else if (tokens_accept(tokens, "return")) {
        if (starts_with(tokens->token.text, "Sema")) {
            ImmediateCheck check = read_demands(tokens, named.items[0]);
            EACH (record, named) {
                PUSH(tokens->arena, (*record)->immediates, check);
            }
            return;
        }
        unsigned state = read_enumerator(tokens, states, "state");
        EACH (record, named) {
            (*record)->builtin.state = state;
        }
    } else if (named.count > 1) {
        tokens_fail_expecting(tokens, "a mode or a state after several cases");
    } else {
        read_checks(reader, named.items[0]);
    }
}
