/* The shape of a body's control flow: an order of its blocks, its loops, and its dominators. */
#ifndef NEONCHECK_SEMA_SSA_GRAPH_H
#define NEONCHECK_SEMA_SSA_GRAPH_H

#include "sema/ssa/ssa.h"

#define NO_BLOCK UINT32_MAX

typedef struct {
    uint32_t position;       /* in the order; NO_BLOCK if the entry does not lead to it */
    uint32_t loop;           /* the head of the innermost loop that holds it, or NO_BLOCK */
    uint32_t outer_loop;     /* of a head: the head of the loop around its own, or NO_BLOCK */
    uint32_t loop_end;       /* of a head: the position after its loop's last block */
    uint32_t dominator;      /* the immediate one; NO_BLOCK for the entry */
    uint32_t post_dominator; /* likewise; NO_BLOCK if its paths meet only at the function's end */
} GraphNode;

/* The order is weakly topological: a loop's blocks are consecutive, its head first, and only an
 * edge to the head of a loop that holds its source goes backward. An irreducible loop has other
 * entries. */
typedef struct {
    const GraphNode *nodes; /* by block */
    const uint32_t *order;
    uint32_t count;           /* of blocks in the order */
    const uint32_t *block_of; /* by value; NO_BLOCK for one that lies in none */
} Graph;

/* The body must have blocks. */
Graph graph_of(Arena *arena, const SsaBody *body);

static inline bool graph_loop_holds(const Graph *graph, uint32_t head, uint32_t block) {
    uint32_t position = graph->nodes[block].position;
    return position >= graph->nodes[head].position && position < graph->nodes[head].loop_end;
}

bool graph_dominates(const Graph *graph, uint32_t above, uint32_t below);

#endif
