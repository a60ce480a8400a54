/* What a vector loop and its tail cover, for each remainder that its count can leave. */
#ifndef NEONCHECK_SEMA_LOOPS_SURVEY_H
#define NEONCHECK_SEMA_LOOPS_SURVEY_H

#include "sema/loops/count.h"
#include "sema/loops/stream.h"

typedef struct {
    const LoopCode *code;
    uint32_t head;
    int64_t vector_bytes;
    StreamList streams;

    /* The rest is known only if an input counts the turns. */
    Count count;
    int64_t period; /* by how much the count must rise for one more turn; else 0 */
    SsaValue wrapped_bound;
    int64_t wrapped_n;
} LoopSurvey;

LoopSurvey survey_loop(const LoopCode *code, uint32_t head, int64_t vector_bytes);

/* Whether the loop moves the stream as far for each element as its tail does. */
bool keeps_pace(const LoopSurvey *survey, const Stream *stream);
/* Where the stream should end with that count, given a run in which it ends rightly. */
int64_t expected_end(const LoopSurvey *survey, const Stream *stream, const Footprint *right,
                     int64_t n);

#endif
