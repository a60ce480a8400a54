#include "sema/solver/missing.h"

typedef struct {
    const Slice *slice;
    Arena *arena, *scratch;
    Map seen; /* by name, so that a template's instances count once */
    bool *is_visited;
    LIST(Mention) pending;
    StringList names;
} KernelSearch;

/* What an interpreted function names is judged under its own conditions. */
static void visit(KernelSearch *search, Mention mention) {
    const ProjectFunction *function = mention.owner->function;
    const FunctionList *targets =
        function->targets[mention.reference - function->summary->references.items];
    const char *name = reference_name(mention.reference);
    if (!targets->count) {
        if (is_missing(mention.reference) && !function->summary->is_machine_code &&
            !map_get(&search->seen, name)) {
            map_put(search->scratch, &search->seen, name, name);
            PUSH(search->arena, search->names, name);
        }
        return;
    }
    const ProjectFunction *target = targets->items[0];
    const Symbol *symbol = symbol_of(search->slice, target);
    if (!symbol->names_missing || search->is_visited[target->number] ||
        (symbol_is_relevant(symbol) && symbol_is(symbol, SUMMARY_FUNCTION))) {
        return;
    }
    search->is_visited[target->number] = true;
    for (size_t index = 0; index < target->summary->references.count; index++) {
        const FunctionList *inner = target->targets[index];
        if (!inner->count || inner->items[0]->unit == target->unit) {
            PUSH(search->scratch, search->pending,
                 (Mention){symbol, &target->summary->references.items[index]});
        }
    }
}

StringList missing_functions(const CallGraph *graph, Arena *arena) {
    const Slice *slice = &graph->solver->slice;
    KernelSearch search = {slice, arena, graph->arena,
                           .is_visited =
                               NEW_ARRAY(graph->arena, bool, slice->program->functions.count)};
    EACH (each, graph->nodes) {
        const CallNode *node = *each;
        EACH (naming, node->namings) {
            /* A kernel that only outside code calls was chosen by no test of the run's. */
            Cond reached = reach_within(node, &naming->when);
            if (cond_worlds(&reached) && !(cond_worlds(&reached) & WORLD_MUTE) &&
                (!node->symbol->function->is_dispatched || !node->is_root)) {
                PUSH(graph->arena, search.pending,
                     (Mention){node->symbol,
                               &node->symbol->function->summary->references.items[naming->index]});
            }
        }
    }
    for (size_t next = 0; next < search.pending.count; next++) {
        visit(&search, search.pending.items[next]);
    }
    EACH (symbol, slice->symbols) {
        if ((*symbol)->is_picked) {
            strings_add_once(arena, &search.names, reference_name((*symbol)->reference));
        }
    }
    return search.names;
}
