/* A unit's vector code in SSA form, for the rules on loops and lanes. It takes a run of the
 * compiler, so it is made on first use, and only if the facts show that such a rule could fire. */
#ifndef NEONCHECK_SEMA_JUDGE_VECTOR_CODE_H
#define NEONCHECK_SEMA_JUDGE_VECTOR_CODE_H

#include "sema/judge/report.h"
#include "sema/loops/survey.h"

typedef LIST(const LoopCode *) CodeList;

CodeList vector_functions(Judge *judge);

/* Gives what is wrong with a loop, in a form of its own, or NULL. */
typedef const void *LoopTest(const LoopSurvey *survey);
typedef void LoopReport(Judge *judge, const LoopSurvey *survey, const void *fault);
/* A scalable loop must fail with two lengths, and step by the length: the rest is vector-length's.
 */
void judge_loops(Judge *judge, LoopTest *test, LoopReport *report_fault);

Place value_place(Judge *judge, const LoopCode *code, SsaValue value);
/* Where `i += 8`, `i = i + 8` or `i < n` starts. The line tables point at the operator. */
Place operation_place(Judge *judge, const LoopCode *code, SsaValue value);
/* The intrinsic's name as it is written there. Without a source if a macro holds it. */
Excerpt name_excerpt(Judge *judge, const LoopCode *code, SsaValue value);
/* That name, or else the full one. */
const char *shown_name(Judge *judge, const LoopCode *code, SsaValue value);
/* Offers, as a fix that is not safe, another intrinsic in the place of that one. */
void offer_intrinsic(Judge *judge, Finding *finding, const LoopCode *code, SsaValue value,
                     const char *name);
/* The name of a maker of predicates, as it is written, for lanes of that width. */
const char *maker_for_lanes(Judge *judge, const LoopCode *code, SsaValue maker, unsigned bits);
/* One finding for each place, however often it is instantiated. */
Finding *report_value(Judge *judge, const Rule *rule, const LoopCode *code, SsaValue value,
                      const char *pattern, ...) PRINTF_LIKE(5, 6);
void note_value(Judge *judge, Finding *finding, const LoopCode *code, SsaValue value,
                const char *message);

/* NULL if it has none. The next two fall back on a phrase. */
const char *variable_name(Judge *judge, const LoopCode *code, SsaValue value);
const char *count_name(Judge *judge, const LoopCode *code, const Count *count);
const char *buffer_name(Judge *judge, const LoopCode *code, const MemoryAccess *access);
/* "with n = 17, ", "with n = 17 and 256-bit vectors, ", or "" if neither plays a part. */
const char *witness_phrase(Judge *judge, const LoopCode *code, const Count *count, int64_t n,
                           int64_t vector_bytes);
/* A negative `n` is left out. */
const char *survey_witness(Judge *judge, const LoopSurvey *survey, int64_t n);
/* "16 elements", or bytes where those do not divide. */
const char *amount_phrase(Arena *arena, int64_t bytes, int64_t element);

#endif
