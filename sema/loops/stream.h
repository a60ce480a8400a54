/* A stream is all that a loop and its tail load, or store, through one pointer. Its offsets are in
 * bytes from the start of the loop's first turn, and grow in the direction in which it moves. */
#ifndef NEONCHECK_SEMA_LOOPS_STREAM_H
#define NEONCHECK_SEMA_LOOPS_STREAM_H

#include "sema/loops/run.h"

/* What a stream covers in one run. */
typedef struct {
    bool is_valid;
    int64_t n;
    Linear origin;
    unsigned turns;
    int64_t loop_end;
    int64_t tail_end;   /* 0 if there is no tail */
    int64_t tail_bytes; /* that the tail covers */
    int64_t tail_work;  /* likewise, counted once for each access */
    int64_t solid;      /* the bytes before the end that are covered without a gap */
    MemoryAccess last_in_loop, last_in_tail;
    bool is_incomplete; /* a call got the pointer, or accesses were skipped */
    bool is_forced, has_partial_turn;
} Footprint;

typedef LIST(Footprint) FootprintList;

/* How far a stream goes where its tail, or its predicate, follows the count element by element. */
typedef struct {
    int64_t grain;   /* by how much the count rises between two such runs; 0 if there are none */
    int64_t advance; /* and how far the end then moves */
    bool is_dense;
    bool takes_each_once; /* unlike a filter, which reads a window for each result */
    Footprint proof;      /* the second of those runs */
} Pace;

typedef struct {
    MemoryAccess first;
    bool descends;
    int64_t stride;
    int64_t solid;   /* the bytes from its start that one turn covers without a gap */
    int64_t span;    /* from its start to its end */
    int64_t work;    /* the bytes of all accesses in one turn */
    int64_t covered; /* of each stride's bytes, by all turns */
    bool is_incomplete;
    FootprintList footprints; /* for the counts of one period, both ends included */
    Pace pace;
} Stream;

typedef LIST(Stream) StreamList;

/* Those that move by a constant, in a run of at least two whole turns. */
StreamList streams_of(const LoopRun *run);
/* `like` is NULL, or a footprint with the same count, for a run in which the loop is left early. */
Footprint footprint_of(const LoopRun *run, const Stream *stream, const Footprint *like);

/* The end of the last elements that were taken, not counting a load's excess over its stride. */
int64_t footprint_reach(const Stream *stream, const Footprint *footprint);

#endif
