/* Keeps cache entries small: drops the functions that are never compiled, and those from which no
 * intrinsic and no other unit can be reached. */
#include "sema/gate/summary.h"

#include "support/text.h"

typedef struct Vertex Vertex;
typedef LIST(Vertex *) VertexList;

typedef enum { IS_COMPILED, MATTERS, MARK_COUNT } Mark;

struct Vertex {
    VertexList neighbours[MARK_COUNT]; /* those that each mark spreads to */
    bool marks[MARK_COUNT];
};

static void spread(Arena *arena, Vertex *vertices, size_t count, Mark mark) {
    VertexList pending = {0};
    for (Vertex *vertex = vertices; vertex < vertices + count; vertex++) {
        if (vertex->marks[mark]) {
            PUSH(arena, pending, vertex);
        }
    }
    while (pending.count) {
        const Vertex *vertex = pending.items[--pending.count];
        EACH (neighbour, vertex->neighbours[mark]) {
            if (!(*neighbour)->marks[mark]) {
                (*neighbour)->marks[mark] = true;
                PUSH(arena, pending, *neighbour);
            }
        }
    }
}

static void connect(Arena *arena, const Map *by_id, const FunctionSummary *function,
                    Vertex *vertex) {
    vertex->marks[IS_COMPILED] = !function->is_discardable;
    vertex->marks[MATTERS] = function->uses.count || function->has_assembly || function->has_sve;
    EACH (call, function->calls) {
        Vertex *callee = map_get(by_id, call->callee);
        if (callee) {
            PUSH(arena, vertex->neighbours[IS_COMPILED], callee);
            PUSH(arena, callee->neighbours[MATTERS], vertex);
        } else if (!starts_with(call->callee, LOCAL_ID)) {
            vertex->marks[MATTERS] = true;
        }
    }
}

static FunctionSummary with_calls_pruned(Arena *arena, const Map *by_id, FunctionSummary function) {
    FunctionSummary pruned = function;
    pruned.calls = (CallEdgeList){0};
    EACH (call, function.calls) {
        const Vertex *callee = map_get(by_id, call->callee);
        if (callee ? callee->marks[MATTERS] : !starts_with(call->callee, LOCAL_ID)) {
            PUSH(arena, pruned.calls, *call);
        }
    }
    return pruned;
}

static bool have_own_code(SummaryList summaries) {
    EACH (function, summaries) {
        if (!function->is_discardable) {
            return true;
        }
    }
    return false;
}

void summaries_prune(Arena *lasting, SummaryList *summaries) {
    /* A unit with no code of its own is there to have its headers checked. */
    bool counts_unused = !have_own_code(*summaries);
    Arena arena = {0};
    size_t count = summaries->count;
    Vertex *vertices = NEW_ARRAY(&arena, Vertex, count);
    Map by_id = {0};
    for (size_t index = 0; index < count; index++) {
        map_put(&arena, &by_id, summaries->items[index].id, &vertices[index]);
    }
    for (size_t index = 0; index < count; index++) {
        connect(&arena, &by_id, &summaries->items[index], &vertices[index]);
    }
    for (size_t index = 0; index < count && counts_unused; index++) {
        vertices[index].marks[IS_COMPILED] = true;
    }
    spread(&arena, vertices, count, IS_COMPILED);
    spread(&arena, vertices, count, MATTERS);

    /* Entries stay, since the gate asks whether a unit has any code and whose it is. */
    summaries->count = 0;
    for (size_t index = 0; index < count; index++) {
        FunctionSummary function = summaries->items[index];
        const bool *marks = vertices[index].marks;
        bool is_first = summaries->count == 0 && !function.is_discardable;
        if (marks[IS_COMPILED] && (marks[MATTERS] || function.is_entry || is_first)) {
            summaries->items[summaries->count++] = with_calls_pruned(lasting, &by_id, function);
        }
    }
    arena_close(&arena);
}
