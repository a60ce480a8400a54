#include "sema/lift/stretch.h"

#include "sema/lift/clobbers.h"

StretchChanges stretch_changes(Stretches *stretches, const ImageSection *section, uint64_t start,
                               uint64_t end) {
    if (!stretches->graph) {
        ProcedureGraph graph = call_graph_make(stretches->arena, stretches->decoder,
                                               (ImageList){&stretches->image, 1}, true);
        stretches->graph = arena_copy(stretches->arena, &graph, sizeof graph);
    }
    RegisterFates fates =
        fates_of_statement(stretches->graph, stretches->image, (Spot){section, start}, end);
    StretchChanges changes = {.flags = fate_change(&fates.of[VARIABLE_FLAGS])};
    for (unsigned cell = 0; cell < CELL_COUNT; cell++) {
        changes.causes[cell] = fate_change(&fates.of[cell]);
    }
    return changes;
}
