/* Clang's builtin records: those embedded at build time, or those of --records files. */
#ifndef NEONCHECK_BUILTINS_RECORDS_REGISTRY_H
#define NEONCHECK_BUILTINS_RECORDS_REGISTRY_H

#include "support/files.h"

#include <stdint.h>

typedef struct {
    int low, high;
    int step; /* if not 0, only `low` and every so many values after it */
} Range;

typedef enum { MEASURE_NOTHING, MEASURE_LANE_BITS, MEASURE_LANES } Measure;

/* What else an immediate must be. The last two hold in place of a range, within `lane_bits`. */
typedef enum {
    FORM_ANY,
    FORM_POWER_OF_TWO,
    FORM_SHIFTED_BYTE,
    FORM_SHIFTED_BYTE_OR_ONES
} ImmediateForm;

/* An argument may be from `low` to `offset` + `measure` / `divisor`. A type code overrides
 * `lane_bits`, and stands in for a `vector_bits` of 0. */
typedef struct {
    unsigned argument;
    int low, offset;
    Measure measure;
    unsigned divisor, lane_bits, vector_bits;
    int step;
    ImmediateForm form;
} ImmediateCheck;

/* Where SME's streaming mode lets a builtin run. */
typedef enum {
    RUNS_UNSTATED,
    RUNS_NON_STREAMING,
    RUNS_STREAMING,
    RUNS_IN_BOTH,
    RUNS_BY_FEATURES /* in each mode for which the function has the features */
} Runs;

/* What a builtin does with SME's storage. */
enum { READS_ZA = 1, WRITES_ZA = 2, READS_ZT0 = 4, WRITES_ZT0 = 8 };
enum { USES_ZA = READS_ZA | WRITES_ZA, USES_ZT0 = READS_ZT0 | WRITES_ZT0 };

typedef struct {
    const char *name; /* in full: "__builtin_neon_vdot_s32" */
    const char *type; /* "" if only a header's declaration gives it one */
    const char *attributes, *features;
    bool is_overloaded; /* its last argument is a type code, which `mask` must allow */
    uint64_t mask;
    int pointer_argument; /* the argument that points at lanes, or -1 */
    bool is_const_pointer;
    const ImmediateCheck *immediates;
    size_t immediate_count;
    Runs runs;
    unsigned state;
} Builtin;

typedef struct {
    const Builtin *builtins; /* sorted by name */
    size_t count;
} Registry;

const Registry *registry_embedded(void);
/* On failure the error starts with "file:line: ". #include lines are not followed, and a later
 * file's record replaces an earlier file's of the same name. Files that only add ranges or modes
 * to the records of others may come in any place. */
bool registry_parse(Arena *arena, BufferList files, Registry *registry, const char **error);
const Builtin *registry_find(const Registry *registry, const char *name);

/* "streaming", "non-streaming" and so on. NULL if it is unstated. */
const char *runs_name(Runs runs);
/* The attribute of a function that does the same with the state: __arm_in("za"). NULL for none. */
const char *state_attribute(unsigned state);

/* False if the range depends on a type that the check does not give. */
bool immediate_values(const ImmediateCheck *check, Range *range);
/* These two are for a check that depends on no type code. The phrase follows "must be". */
bool immediate_allows(const ImmediateCheck *check, long long value);
const char *immediate_phrase(Arena *arena, const ImmediateCheck *check);

#endif
