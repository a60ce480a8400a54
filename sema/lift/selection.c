/* A small file is lifted whole. In a large one, lifting spreads from the code that needs a feature
 * to whatever may decide when that runs, nearest first, until a share of the file is reached. The
 * rest is then taken to do anything that the scan does not rule out, which can leave an entry
 * unverified, but can neither prove nor accuse it. */
#include "sema/lift/selection.h"

enum { FEWEST_FOR_A_FLOOR = 40, SHARE_FOR_A_FLOOR = 8 };
enum {
    ALWAYS_LIFTED = 16000,
    LEAST_LIFTED = 4000,
    SHARE_LIFTED = 64,
    SMALL_FUNCTION = 48
}; /* in instructions */
enum { FARTHEST = 5, NEAR_TEST = 3, NEIGHBOURHOOD = 32 };

typedef struct {
    const ImageSection *section;
    uint64_t address;
    Procedure *procedure;
    bool is_spread; /* the data around it has been looked at */
} DataUser;

typedef struct {
    Linkage *linkage;
    LIST(DataUser) writers;  /* that store there or take the address; by place */
    uint8_t *test_distances; /* by procedure: 1 if it asks the system, 2 for a caller; or 0 */
    ProcedureList at_distance[FARTHEST];
    unsigned distance;
} Selector;

/* On 32-bit Arm, the steps of the architecture that a large file is evidently compiled for. */
static FeatureSet floor_of(const Linkage *linkage) {
    const ProcedureGraph *graph = &linkage->graph;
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

static int compare_users(const void *left, const void *right) {
    const DataUser *first = left;
    const DataUser *second = right;
    if (first->section != second->section) {
        return first->section < second->section ? -1 : 1;
    }
    return first->address != second->address ? (first->address > second->address) * 2 - 1
           : first->procedure->number != second->procedure->number
               ? (first->procedure->number > second->procedure->number) * 2 - 1
               : 0;
}

static size_t writers_before(const Selector *selector, const ImageSection *section,
                             uint64_t address) {
    size_t low = 0;
    for (size_t high = selector->writers.count; low < high;) {
        size_t middle = (low + high) / 2;
        const DataUser *user = &selector->writers.items[middle];
        if (user->section == section ? user->address < address : user->section < section) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void survey(Selector *selector) {
    Linkage *linkage = selector->linkage;
    EACH (each, linkage->graph.procedures) {
        selector->test_distances[(*each)->number] = (*each)->asks_cpu;
        EACH (mention, (*each)->data) {
            if (mention->kind != MENTION_LOAD) {
                PUSH(linkage->arena, selector->writers,
                     (DataUser){mention->place.section, mention->place.address, *each});
            }
        }
    }
    SORT(selector->writers, compare_users);
    for (int distance = 1; distance < NEAR_TEST; distance++) {
        EACH (each, linkage->graph.procedures) {
            for (size_t index = 0; selector->test_distances[(*each)->number] == distance &&
                                   !(*each)->is_resolver && index < (*each)->callers.count;
                 index++) {
                uint8_t *known = &selector->test_distances[(*each)->callers.items[index]->number];
                *known = *known ? *known : (uint8_t)(distance + 1);
            }
        }
    }
}

/* Whoever names the start of a table that holds such a function leads to it too. */
static void follow_tables(Selector *selector, const Image *image) {
    Linkage *linkage = selector->linkage;
    EACH (pointer, procedures_of(&linkage->graph, image)->pointers) {
        Procedure *procedure = procedure_at(&linkage->graph, image, pointer->to);
        size_t end =
            procedure && linkage->links[procedure->number].leads_to_extension
                ? writers_before(selector, pointer->from.section, pointer->from.address + 1)
                : 0;
        const DataUser *users = selector->writers.items;
        for (size_t index = end; index > 0 && users[index - 1].section == pointer->from.section &&
                                 users[index - 1].address == users[end - 1].address;
             index--) {
            PUSH(linkage->arena, selector->at_distance[3], users[index - 1].procedure);
        }
    }
}

static void offer(Selector *selector, Procedure *procedure, unsigned cost) {
    procedure = procedure->whole;
    unsigned test_distance = selector->test_distances[procedure->number];
    unsigned distance =
        selector->distance + (test_distance && test_distance <= cost ? test_distance - 1 : cost);
    if (distance < FARTHEST && !selector->linkage->links[procedure->number].is_lifted) {
        PUSH(selector->linkage->arena, selector->at_distance[distance], procedure);
    }
}

static void offer_writers(Selector *selector, Spot place) {
    uint64_t start = place.address > NEIGHBOURHOOD ? place.address - NEIGHBOURHOOD : 0;
    size_t first = writers_before(selector, place.section, start);
    size_t end = writers_before(selector, place.section, place.address + 1);
    for (size_t index = end; index > first && !selector->writers.items[index - 1].is_spread;
         index--) {
        selector->writers.items[index - 1].is_spread = true;
        offer(selector, selector->writers.items[index - 1].procedure, 1);
    }
}

static void offer_neighbours(Selector *selector, const Procedure *procedure) {
    bool leads = selector->linkage->links[procedure->number].leads_to_extension;
    for (size_t index = 0; !procedure->is_resolver && index <= procedure->parts.count; index++) {
        EACH (caller, (index ? procedure->parts.items[index - 1] : procedure)->callers) {
            offer(selector, *caller, leads ? 1 : 4);
        }
    }
    EACH (callee, procedure->callees) {
        offer(selector, *callee, (*callee)->whole->size <= SMALL_FUNCTION ? 1 : 4);
    }
    EACH (mention, procedure->data) {
        if (!mention->place.section->is_constant) {
            offer_writers(selector, mention->place);
        }
    }
}

static void spread(Linkage *linkage, ProcedureList seeds) {
    Selector selector = {linkage, .at_distance = {seeds},
                         .test_distances =
                             NEW_ARRAY(linkage->arena, uint8_t, linkage->graph.procedures.count)};
    survey(&selector);
    EACH (image, linkage->code->images) {
        follow_tables(&selector, *image);
    }
    size_t budget = LEAST_LIFTED + linkage->graph.instructions / SHARE_LIFTED;
    for (; selector.distance < FARTHEST; selector.distance++) {
        const ProcedureList *list = &selector.at_distance[selector.distance];
        for (size_t next = 0; next < list->count; next++) {
            const Procedure *procedure = list->items[next];
            ProcedureLink *link = &linkage->links[procedure->number];
            size_t cost = selector.distance ? procedure->size : 0;
            if (!link->is_lifted && cost <= budget) {
                budget -= cost;
                link->is_lifted = true;
                offer_neighbours(&selector, procedure);
            }
        }
    }
}

bool procedures_select(Linkage *linkage) {
    FeatureSet floor = floor_of(linkage) | linkage->code->floor;
    ProcedureList pending = {0};
    EACH (procedure, linkage->graph.procedures) {
        if ((*procedure)->features & ~floor || (*procedure)->has_unknown_words) {
            note_leading(linkage, &pending, *procedure);
        }
    }
    size_t seed_count = pending.count;
    for (size_t next = 0; next < pending.count; next++) {
        const Procedure *procedure = pending.items[next];
        for (size_t index = 0; !procedure->is_resolver && index < procedure->callers.count;
             index++) {
            note_leading(linkage, &pending, procedure->callers.items[index]);
        }
        EACH (part, procedure->parts) {
            note_leading(linkage, &pending, *part);
        }
    }
    const MachineCode *code = linkage->code;
    bool is_linked_here = !code->is_alone && code->images.items[0]->is_object;
    bool is_small = linkage->graph.instructions <= ALWAYS_LIFTED;
    bool lifts_all = is_linked_here || (is_small && (seed_count || !code->is_alone));
    /* The other files may rely on its tests. */
    ProcedureList seeds = {pending.items, seed_count};
    EACH (procedure, linkage->graph.procedures) {
        if (!code->is_alone && (*procedure)->asks_cpu && (*procedure)->is_exported) {
            PUSH(linkage->arena, seeds, *procedure);
        }
    }
    EACH (procedure, linkage->graph.procedures) {
        linkage->links[(*procedure)->number].is_lifted =
            lifts_all && *procedure == (*procedure)->whole;
    }
    if (seeds.count && !lifts_all) {
        spread(linkage, seeds);
    }
    return seeds.count || lifts_all;
}
