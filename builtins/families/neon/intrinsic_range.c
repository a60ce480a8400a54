/* The range of an intrinsic's immediate: what every builtin that it reaches allows, narrowed by
 * data/range_corrections.def. */
#include "builtins/families/neon/intrinsics.h"
#include "builtins/families/neon/type_code.h"

#include <fnmatch.h>
#include <limits.h>

typedef struct {
    const char *pattern;
    unsigned immediate;
    ImmediateCheck check; /* its `argument` is the parameter whose type is measured */
    const char *source;
} RangeCorrection;

static const RangeCorrection corrections[] = {
#define LANE_INDEX(pattern, immediate, vector, source)                                             \
    {pattern, immediate, {vector, 0, -1, MEASURE_LANES, 1}, source},
#define SHIFT_COUNT(pattern, immediate, vector, source)                                            \
    {pattern, immediate, {vector, 0, 0, MEASURE_LANE_BITS, 1}, source},
#include "data/range_corrections.def"
#undef LANE_INDEX
#undef SHIFT_COUNT
};

static const Range unlimited = {INT_MIN, INT_MAX};

/* True if that changed the range. */
static bool narrow(Range *range, Range limit) {
    bool narrows = limit.low > range->low || limit.high < range->high;
    range->low = limit.low > range->low ? limit.low : range->low;
    range->high = limit.high < range->high ? limit.high : range->high;
    return narrows;
}

static Range recorded_range(const Registry *registry, const Intrinsic *intrinsic,
                            unsigned parameter) {
    Range range = unlimited;
    for (unsigned index = 0; index < intrinsic->use_count; index++) {
        const BuiltinUse *use = &intrinsic->uses[index];
        for (unsigned argument = 0; argument < use->argument_count; argument++) {
            Range limit;
            if (use->parameters[argument] == (int)parameter &&
                builtin_range(use_builtin(registry, use), argument, use->type_code, &limit)) {
                narrow(&range, limit);
            }
        }
    }
    return range;
}

static Range corrected_range(const RangeCorrection *correction, const Intrinsic *intrinsic) {
    ImmediateCheck check = correction->check;
    VectorType type;
    if (check.argument >= intrinsic->parameter_count ||
        !neon_type_parse(intrinsic->parameters[check.argument].type, &type)) {
        return unlimited;
    }
    check.lane_bits = type.lane_bits;
    check.vector_bits = type.lanes * type.lane_bits;
    Range range;
    return immediate_check_range(&check, -1, &range) ? range : unlimited;
}

/* Returns the source of the correction that narrowed the range, or NULL. */
static const char *correct(const Intrinsic *intrinsic, unsigned parameter, Range *range) {
    for (size_t index = 0; index < COUNT_OF(corrections); index++) {
        const RangeCorrection *correction = &corrections[index];
        if (correction->immediate == parameter &&
            fnmatch(correction->pattern, intrinsic->name, 0) == 0) {
            return narrow(range, corrected_range(correction, intrinsic)) ? correction->source
                                                                         : NULL;
        }
    }
    return NULL;
}

bool intrinsic_range(const Registry *registry, const Intrinsic *intrinsic, unsigned parameter,
                     Range *range) {
    *range = recorded_range(registry, intrinsic, parameter);
    correct(intrinsic, parameter, range);
    return range->high != unlimited.high;
}

const char *intrinsic_range_correction(const Registry *registry, const Intrinsic *intrinsic,
                                       unsigned parameter) {
    Range range = recorded_range(registry, intrinsic, parameter);
    return correct(intrinsic, parameter, &range);
}
