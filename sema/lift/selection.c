#include "sema/lift/selection.h"

enum { FEWEST_FOR_A_FLOOR = 40, SHARE_FOR_A_FLOOR = 8 };

/* On 32-bit Arm, the steps of the architecture that a large file is evidently compiled for. */
static FeatureSet floor_of(const Linkage *linkage) {
    const CallGraph *graph = &linkage->graph;
    FeatureSet floor = linkage->code->images.items[0]->arch->universal;
    if (floor || graph->is_source || graph->procedures.count < FEWEST_FOR_A_FLOOR) {
        return floor;
    }
    EACH_FEATURE (feature, &arm_features, ARM32_STEPS) {
        size_t count = 0;
        EACH (procedure, graph->procedures) {
            count += ((*procedure)->features & feature_bit(feature)) != 0;
        }
        floor |= count * SHARE_FOR_A_FLOOR > graph->procedures.count ? feature_bit(feature) : 0;
    }
    return features_required(&arm_features, floor);
}

static void note_leading(Linkage *linkage, ProcedureList *pending, Procedure *procedure) {
    ProcedureLink *link = &linkage->links[procedure->number];
    if (!link->leads_to_extension && !procedure->whole->is_toolchain) {
        link->leads_to_extension = true;
        PUSH(linkage->arena, *pending, procedure);
    }
}

bool procedures_select(Linkage *linkage) {
    FeatureSet floor = floor_of(linkage);
    ProcedureList pending = {0};
    EACH (procedure, linkage->graph.procedures) {
        if ((*procedure)->features & ~floor || (*procedure)->has_unknown_words) {
            note_leading(linkage, &pending, *procedure);
        }
    }
    for (size_t next = 0; next < pending.count; next++) {
        const Procedure *procedure = pending.items[next];
        EACH (caller, procedure->callers) {
            note_leading(linkage, &pending, *caller);
        }
        EACH (part, procedure->parts) {
            note_leading(linkage, &pending, *part);
        }
    }
    bool lifts = pending.count || !linkage->code->is_alone;
    EACH (procedure, linkage->graph.procedures) {
        linkage->links[(*procedure)->number].is_lifted = lifts;
    }
    return lifts;
}
