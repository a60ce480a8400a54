/* Loops are found in one depth-first search, after Wei, Mao, Zou and Chen (2007), and dominators as
 * Cooper, Harvey and Kennedy (2001) do. Nothing recurses, since generated code can be very deep. */
#include "sema/ssa/graph.h"

#include <string.h>

typedef struct {
    uint32_t block, next_edge;
} SearchStep;

typedef struct {
    const SsaBody *body;
    Arena *scratch;
    GraphNode *nodes;
    uint32_t *depth;  /* on the search's current path, from 1; else 0 */
    uint32_t *header; /* of the innermost loop that holds it, other than its own */
    bool *is_seen, *is_head;
    LIST(uint32_t) postorder;
} LoopSearch;

static uint32_t *no_blocks(Arena *arena, size_t count) {
    return memset(NEW_ARRAY(arena, uint32_t, count + 1), 0xFF, count * sizeof(uint32_t));
}

/* Weaves a head into the block's chain of heads, which is ordered by depth. */
static void put_in_loop(LoopSearch *search, uint32_t block, uint32_t head) {
    while (head != NO_BLOCK && block != head) {
        uint32_t known = search->header[block];
        if (known == NO_BLOCK || search->depth[known] < search->depth[head]) {
            search->header[block] = head;
            block = head;
            head = known;
        } else {
            block = known;
        }
    }
}

static void note_edge(LoopSearch *search, uint32_t from, uint32_t to) {
    search->is_head[to] |= search->depth[to] != 0;
    while (to != NO_BLOCK && !search->depth[to]) {
        to = search->header[to];
    }
    put_in_loop(search, from, to);
}

static void find_loops(LoopSearch *search) {
    LIST(SearchStep) path = {0};
    PUSH(search->scratch, path, (SearchStep){0});
    search->is_seen[0] = true;
    search->depth[0] = 1;
    while (path.count) {
        uint32_t block = LAST(path).block;
        SsaList successors = ssa_successors(search->body, block);
        if (LAST(path).next_edge >= successors.count) {
            search->depth[block] = 0;
            PUSH(search->scratch, search->postorder, block);
            if (--path.count) {
                put_in_loop(search, LAST(path).block, search->header[block]);
            }
            continue;
        }
        uint32_t next = successors.items[successors.count - ++LAST(path).next_edge];
        if (search->is_seen[next]) {
            note_edge(search, block, next);
        } else {
            search->is_seen[next] = true;
            PUSH(search->scratch, path, (SearchStep){next});
            search->depth[next] = (uint32_t)path.count;
        }
    }
}

/* Reverse postorder, with each loop drawn together at its head. */
static void place_blocks(const LoopSearch *search, uint32_t *order) {
    size_t count = search->body->blocks.count;
    uint32_t *size = NEW_ARRAY(search->scratch, uint32_t, count);
    uint32_t *next_place = NEW_ARRAY(search->scratch, uint32_t, count + 1);
    EACH (block, search->postorder) {
        size[*block]++;
        if (search->header[*block] != NO_BLOCK) {
            size[search->header[*block]] += size[*block];
        }
    }
    for (size_t index = search->postorder.count; index-- > 0;) {
        uint32_t block = search->postorder.items[index];
        uint32_t header = search->header[block];
        uint32_t *place = &next_place[header == NO_BLOCK ? count : header];
        GraphNode *node = &search->nodes[block];
        node->position = *place;
        node->loop = search->is_head[block] ? block : header;
        node->outer_loop = search->is_head[block] ? header : NO_BLOCK;
        node->loop_end = *place + size[block];
        order[*place] = block;
        next_place[block] = *place + 1;
        *place += size[block];
    }
}

/* `parent` is the tree so far, by rank. Rank 0 is its root. */
static uint32_t common_ancestor(const uint32_t *parent, uint32_t left, uint32_t right) {
    while (left != NO_BLOCK && left != right) {
        if (left > right) {
            left = parent[left];
        } else {
            right = parent[right];
        }
    }
    return right;
}

static void find_dominators(const LoopSearch *search, const Graph *graph) {
    uint32_t *parent = no_blocks(search->scratch, graph->count);
    parent[0] = 0;
    for (bool is_changed = true; is_changed;) {
        is_changed = false;
        for (uint32_t rank = 1; rank < graph->count; rank++) {
            uint32_t found = NO_BLOCK;
            SsaList predecessors = ssa_predecessors(search->body, graph->order[rank]);
            EACH (block, predecessors) {
                uint32_t other = graph->nodes[*block].position;
                if (other != NO_BLOCK && parent[other] != NO_BLOCK) {
                    found = common_ancestor(parent, found, other);
                }
            }
            is_changed |= parent[rank] != found;
            parent[rank] = found;
        }
    }
    for (uint32_t rank = 1; rank < graph->count; rank++) {
        search->nodes[graph->order[rank]].dominator =
            parent[rank] == NO_BLOCK ? 0 : graph->order[parent[rank]];
    }
}

/* The blocks in the reverse postorder of a search backward from the function's end. */
static uint32_t rank_backward(const LoopSearch *search, const Graph *graph, uint32_t *ranked) {
    bool *is_seen = NEW_ARRAY(search->scratch, bool, search->body->blocks.count);
    uint32_t free_rank = graph->count;
    LIST(SearchStep) path = {0};
    for (uint32_t position = 0; position < graph->count; position++) {
        if (!ssa_successors(search->body, graph->order[position]).count) {
            PUSH(search->scratch, path, (SearchStep){graph->order[position]});
        }
        while (path.count) {
            SsaList predecessors = ssa_predecessors(search->body, LAST(path).block);
            if (LAST(path).next_edge == predecessors.count) {
                ranked[free_rank--] = path.items[--path.count].block;
                continue;
            }
            uint32_t next = predecessors.items[LAST(path).next_edge++];
            if (!is_seen[next] && graph->nodes[next].position != NO_BLOCK) {
                is_seen[next] = true;
                PUSH(search->scratch, path, (SearchStep){next});
            }
        }
    }
    return free_rank + 1;
}

static void find_post_dominators(const LoopSearch *search, const Graph *graph) {
    uint32_t *ranked = no_blocks(search->scratch, graph->count + 1);
    uint32_t *rank_of = no_blocks(search->scratch, search->body->blocks.count);
    uint32_t *parent = no_blocks(search->scratch, graph->count + 1);
    uint32_t first = rank_backward(search, graph, ranked);
    for (uint32_t rank = first; rank <= graph->count; rank++) {
        rank_of[ranked[rank]] = rank;
    }
    for (bool is_changed = true; is_changed;) {
        is_changed = false;
        for (uint32_t rank = first; rank <= graph->count; rank++) {
            SsaList successors = ssa_successors(search->body, ranked[rank]);
            uint32_t found = successors.count ? NO_BLOCK : 0;
            EACH (block, successors) {
                /* A way into an endless loop meets no other. */
                uint32_t other = rank_of[*block] == NO_BLOCK ? 0 : rank_of[*block];
                if (!other || parent[other] != NO_BLOCK) {
                    found = common_ancestor(parent, found, other);
                }
            }
            is_changed |= parent[rank] != found;
            parent[rank] = found;
        }
    }
    for (uint32_t rank = first; rank <= graph->count; rank++) {
        search->nodes[ranked[rank]].post_dominator = ranked[parent[rank]];
    }
}

Graph graph_of(Arena *arena, const SsaBody *body) {
    Arena scratch = {0};
    size_t count = body->blocks.count;
    LoopSearch search = {
        body,
        &scratch,
        memset(NEW_ARRAY(arena, GraphNode, count), 0xFF, count * sizeof(GraphNode)),
        NEW_ARRAY(&scratch, uint32_t, count),
        no_blocks(&scratch, count),
        NEW_ARRAY(&scratch, bool, count),
        NEW_ARRAY(&scratch, bool, count)};
    find_loops(&search);
    uint32_t *order = NEW_ARRAY(arena, uint32_t, search.postorder.count);
    uint32_t *block_of = no_blocks(arena, body->instructions.count);
    place_blocks(&search, order);
    EACH (block, body->blocks) {
        for (SsaValue value = block->first; value <= block->last; value++) {
            block_of[value] = (uint32_t)(block - body->blocks.items);
        }
    }
    Graph graph = {search.nodes, order, (uint32_t)search.postorder.count, block_of};
    find_dominators(&search, &graph);
    find_post_dominators(&search, &graph);
    arena_close(&scratch);
    return graph;
}

bool graph_dominates(const Graph *graph, uint32_t above, uint32_t below) {
    while (below != NO_BLOCK && graph->nodes[below].position > graph->nodes[above].position) {
        below = graph->nodes[below].dominator;
    }
    return below == above;
}
