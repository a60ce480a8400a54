/* Looks up builtins and works out the ranges of their immediates. */
#include "builtins/records/registry.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static int compare_name(const void *name, const void *builtin) {
    return strcmp(name, ((const Builtin *)builtin)->name);
}

const Builtin *registry_find(const Registry *registry, const char *name) {
    if (!registry->count) {
        return NULL;
    }
    return bsearch(name, registry->builtins, registry->count, sizeof(Builtin), compare_name);
}

const char *runs_name(Runs runs) {
    static const char *const names[] = {[RUNS_NON_STREAMING] = "non-streaming",
                                        [RUNS_STREAMING] = "streaming",
                                        [RUNS_IN_BOTH] = "streaming-compatible",
                                        [RUNS_BY_FEATURES] = "by features"};
    return names[runs];
}

const char *state_attribute(unsigned state) {
    static const char *const attributes[] = {
        [READS_ZA] = "__arm_in(\"za\")",     [WRITES_ZA] = "__arm_out(\"za\")",
        [USES_ZA] = "__arm_inout(\"za\")",   [READS_ZT0] = "__arm_in(\"zt0\")",
        [WRITES_ZT0] = "__arm_out(\"zt0\")", [USES_ZT0] = "__arm_inout(\"zt0\")"};
    return state < COUNT_OF(attributes) ? attributes[state] : NULL;
}

bool immediate_values(const ImmediateCheck *check, Range *range) {
    unsigned measure = 0;
    if (check->measure != MEASURE_NOTHING) {
        if (!check->lane_bits) {
            return false;
        }
        measure = check->measure == MEASURE_LANES ? check->vector_bits / check->lane_bits
                                                  : check->lane_bits;
    }
    *range = (Range){check->low, check->offset + (int)(measure / check->divisor), check->step};
    return range->low <= range->high;
}

static bool is_shifted_byte(uint64_t bits) {
    while (bits && !(bits & UINT8_MAX)) {
        bits >>= 8;
    }
    return bits <= UINT8_MAX;
}

bool immediate_allows(const ImmediateCheck *check, long long value) {
    if (check->form == FORM_SHIFTED_BYTE || check->form == FORM_SHIFTED_BYTE_OR_ONES) {
        uint64_t bits = (uint64_t)value & (((uint64_t)1 << check->lane_bits) - 1);
        return is_shifted_byte(bits) || (check->form == FORM_SHIFTED_BYTE_OR_ONES &&
                                         bits <= UINT16_MAX && (bits & UINT8_MAX) == UINT8_MAX);
    }
    Range range;
    return !immediate_values(check, &range) ||
           (value >= range.low && value <= range.high &&
            (!range.step || (value - range.low) % range.step == 0) &&
            (check->form != FORM_POWER_OF_TWO || (value > 0 && !(value & (value - 1)))));
}

const char *immediate_phrase(Arena *arena, const ImmediateCheck *check) {
    if (check->form == FORM_SHIFTED_BYTE || check->form == FORM_SHIFTED_BYTE_OR_ONES) {
        return format(arena, "one byte shifted left by 0%s bits%s",
                      check->lane_bits > 16 ? ", 8, 16 or 24" : " or 8",
                      check->form == FORM_SHIFTED_BYTE ? "" : ", or of the form 0x??ff");
    }
    Range range = {0};
    immediate_values(check, &range);
    const char *kind = check->form == FORM_POWER_OF_TWO ? "a power of two "
                       : range.step ? format(arena, "a multiple of %d ", range.step)
                                    : "";
    return format(arena, "%sfrom %d to %d", kind, range.low, range.high);
}
