/* A small file is lifted whole. In a large one, the code that needs a feature and the nearest of
 * what leads to it are outlined. Lifting then spreads from there to whatever may decide when that
 * code runs, until a share of the file is reached. What is not lifted is taken to do anything that
 * the scan does not rule out, which can leave an entry unverified, but can neither prove nor accuse
 * it. */
#include "sema/lift/selection.h"

#include "sema/lift/dead_code.h"
#include "sema/lift/roles.h"

enum { FEWEST_FOR_A_FLOOR = 40, SHARE_FOR_A_FLOOR = 8 };

/* In instructions. Kernels have a share of their own, and so has the code near a test. */
enum { ALWAYS_LIFTED = 16000, LARGE_FUNCTION = 1500, LARGEST_COUNTED = 1000000 };
enum { LEAST_LIFTED = 4000, SHARE_LIFTED = 128, LEAST_NEAR = 16000, SHARE_NEAR = 32 };

/* In functions, besides the kernels. */
enum { LEAST_OUTLINED = 400, INSTRUCTIONS_FOR_AN_OUTLINE = 2000 };

enum { FARTHEST_CHOOSER = 3, MOST_CHOOSERS = 64 };
enum { FARTHEST = 5, NEIGHBOURHOOD = 32, DEEPEST_TABLE = 2 };

typedef struct {
    ProcedureList procedures;
    size_t next;
} OfferQueue;

typedef struct {
    Linkage *linkage;
    FeatureSet floor;
    ProcedureList leading; /* to a kernel, nearest first; the kernels themselves open it */
    size_t kernel_count, near_count; /* the near ones are within FARTHEST_CHOOSER of a kernel */
    Map tables_seen, variables_seen, passed;
    OfferQueue at_distance[FARTHEST][2]; /* those that may be tests or choices, and the rest */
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

static bool is_kernel(const Selector *selector, const Procedure *procedure) {
    return (procedure->features & ~selector->floor || procedure->has_unknown_words) &&
           !procedure->is_toolchain && !procedure->is_dead;
}

static void note_leading(Selector *selector, Procedure *procedure) {
    ProcedureLink *link = link_of(selector->linkage, procedure);
    if (!link->leads_to_extension && !procedure->whole->is_toolchain) {
        link->leads_to_extension = true;
        PUSH(selector->linkage->arena, selector->leading, procedure->whole);
    }
}

static void add_table_users(const Selector *selector, Spot slot, unsigned depth, Map *seen,
                            ProcedureList *found) {
    Linkage *linkage = selector->linkage;
    DataUsers users = data_users_of_table(linkage->data_users, slot);
    if (!users.count || !is_first_visit(selector->linkage, seen, users.items)) {
        return;
    }
    EACH (user, users) {
        if (user->procedure) {
            PUSH(linkage->arena, *found, user->procedure);
        } else if (depth) {
            add_table_users(selector, (Spot){user->holder, user->held_at}, depth - 1, seen, found);
        }
    }
}

/* Those that call it, take its address, or name a table that holds it and is not among `seen`.
 * The loader alone calls a resolver. */
static ProcedureList users_of(const Selector *selector, const Procedure *whole, Map *seen) {
    ProcedureList found = {0};
    for (size_t index = 0; !whole->is_resolver && index <= whole->parts.count; index++) {
        const Procedure *entered = index ? whole->parts.items[index - 1] : whole;
        EACH (caller, entered->callers) {
            PUSH(selector->linkage->arena, found, *caller);
        }
        EACH (slot, entered->slots) {
            add_table_users(selector, *slot, DEEPEST_TABLE, seen, &found);
        }
    }
    return found;
}

static void find_leading(Selector *selector) {
    Map seen = {0};
    unsigned level = 0;
    for (size_t next = 0; next < selector->leading.count; next++) {
        if (next == selector->near_count && level++ <= FARTHEST_CHOOSER) {
            selector->near_count = selector->leading.count;
        }
        ProcedureList users = users_of(selector, selector->leading.items[next], &seen);
        EACH (user, users) {
            note_leading(selector, *user);
        }
    }
}

static void offer(Selector *selector, Procedure *procedure, unsigned cost) {
    unsigned distance = selector->distance + cost;
    bool may_wait =
        procedure->whole->size > SMALL_FUNCTION || !role_of(selector->linkage, procedure);
    if (distance < FARTHEST && link_of(selector->linkage, procedure)->detail != DETAIL_LIFTED) {
        PUSH(selector->linkage->arena, selector->at_distance[distance][may_wait].procedures,
             procedure->whole);
    }
}

static void offer_writers(Selector *selector, Spot place) {
    DataUsers users = data_users_near(selector->linkage->data_users, place, NEIGHBOURHOOD);
    if (!users.count ||
        !is_first_visit(selector->linkage, &selector->variables_seen, &LAST(users))) {
        return;
    }
    EACH (user, users) {
        if (user->procedure && user->kind != MENTION_LOAD) {
            offer(selector, user->procedure, role_of(selector->linkage, user->procedure) ? 0 : 2);
        }
    }
}

static void offer_users(Selector *selector, const Procedure *procedure) {
    ProcedureList users = users_of(selector, procedure, &selector->tables_seen);
    EACH (user, users) {
        offer(selector, *user, role_of(selector->linkage, *user) ? 0 : 1);
    }
}

static void offer_neighbours(Selector *selector, const Procedure *procedure) {
    TestRole role = role_of(selector->linkage, procedure);
    if (link_of(selector->linkage, procedure)->leads_to_extension) {
        offer_users(selector, procedure);
    } else if (role == TEST_ASKED ? !procedure->is_resolver : role && is_accessor(procedure)) {
        EACH (caller, procedure->callers) {
            offer(selector, *caller, role == TEST_ASKED);
        }
    }
    EACH (callee, procedure->callees) {
        if (role_of(selector->linkage, *callee) >= TEST_RETURNED) {
            offer(selector, *callee, 0);
        } else if (!is_kernel(selector, (*callee)->whole)) {
            bool is_small = (*callee)->whole->size <= SMALL_FUNCTION;
            offer(selector, *callee, role >= TEST_KEPT ? !is_small : is_small ? 2 : 4);
        }
    }
    EACH (mention, procedure->data) {
        if (section_is_variable(mention->place.section)) {
            offer_writers(selector, mention->place);
        }
    }
}

/* A large function is dear to follow, and is worth that only if it may choose a kernel itself. */
static bool is_too_large(const Selector *selector, const Procedure *procedure) {
    bool names_kernel = is_kernel(selector, procedure);
    for (size_t index = 0; procedure->size > LARGE_FUNCTION && index < procedure->callees.count;
         index++) {
        names_kernel |= is_kernel(selector, procedure->callees.items[index]->whole);
    }
    return procedure->size > LARGE_FUNCTION && !names_kernel;
}

/* What is not lifted still leads on to those that may choose it. */
static void try_lifting(Selector *selector, const Procedure *procedure, size_t *budget) {
    ProcedureLink *link = link_of(selector->linkage, procedure);
    if (link->detail == DETAIL_LIFTED || procedure->is_toolchain) {
        return;
    }
    if (procedure->size <= *budget && !is_too_large(selector, procedure)) {
        *budget -= procedure->size;
        link->detail = DETAIL_LIFTED;
        offer_neighbours(selector, procedure);
    } else if (link->detail == DETAIL_OUTLINED &&
               is_first_visit(selector->linkage, &selector->passed, link)) {
        offer_users(selector, procedure);
    }
}

/* Its outline says all that lifting would: every CPU that enters it runs what needs a feature. */
static bool is_told_by_outline(const Selector *selector, const Procedure *kernel) {
    EACH (first, kernel->firsts) {
        if (first->decoded->need->alternatives[0] & ~selector->floor &&
            !surely_runs(kernel, first->address)) {
            return false;
        }
    }
    return !kernel->has_unknown_words && !(kernel->features & FEATURE_BIT(SME));
}

/* A file's dispatch does not grow with the rest of it for ever. */
static size_t counted_size(const Selector *selector) {
    size_t instructions = selector->linkage->graph.instructions;
    return instructions < LARGEST_COUNTED ? instructions : LARGEST_COUNTED;
}

static void lift_kernels(Selector *selector) {
    size_t budget = LEAST_NEAR + counted_size(selector) / SHARE_NEAR;
    for (size_t index = 0; index < selector->kernel_count; index++) {
        Procedure *kernel = selector->leading.items[index];
        if (role_of(selector->linkage, kernel) || is_told_by_outline(selector, kernel)) {
            offer_users(selector, kernel);
        } else {
            try_lifting(selector, kernel, &budget);
        }
    }
}

static void lift_nearest(Selector *selector) {
    size_t instructions = counted_size(selector);
    size_t near_budget = LEAST_NEAR + instructions / SHARE_NEAR;
    size_t budget = LEAST_LIFTED + instructions / SHARE_LIFTED;
    while (selector->distance < FARTHEST) {
        OfferQueue *queue = selector->at_distance[selector->distance];
        queue += queue->next == queue->procedures.count;
        if (queue->next == queue->procedures.count) {
            selector->distance++;
        } else {
            try_lifting(selector, queue->procedures.items[queue->next++],
                        selector->distance < 2 ? &near_budget : &budget);
        }
    }
}

/* Its answer may reach a kernel through a struct or through the user, which the scan cannot see. */
static bool may_give_answers(const Linkage *linkage, const Procedure *procedure) {
    return procedure->asks_cpu ||
           (procedure->is_exported && role_of(linkage, procedure) >= TEST_RETURNED);
}

static void outline_nearest(Selector *selector) {
    Linkage *linkage = selector->linkage;
    size_t count = selector->kernel_count + LEAST_OUTLINED +
                   linkage->graph.instructions / INSTRUCTIONS_FOR_AN_OUTLINE;
    for (size_t index = 0; index < count && index < selector->leading.count; index++) {
        Procedure *procedure = selector->leading.items[index];
        link_of(selector->linkage, procedure)->detail = DETAIL_OUTLINED;
        if (role_of(selector->linkage, procedure)) {
            offer(selector, procedure, 0);
        }
    }
    EACH (each, linkage->graph.procedures) {
        if ((*each)->start_order) {
            link_of(selector->linkage, *each)->detail = DETAIL_OUTLINED;
        }
        if (link_of(selector->linkage, *each)->is_offered ||
            ((*each)->size <= SMALL_FUNCTION && names_outside_test(linkage, *each))) {
            offer(selector, *each, 0);
        } else if (selector->kernel_count && may_give_answers(linkage, *each)) {
            offer(selector, *each, FARTHEST - 1);
        }
    }
}

/* Whether a test in one of its near users may decide that it runs. One that asks the system itself
 * is taken to rely only on others that do. */
static bool may_be_chosen(const Selector *selector, Procedure *procedure) {
    TestRole least = role_of(selector->linkage, procedure) >= TEST_KEPT ? TEST_KEPT : TEST_USED;
    Map seen = {0};
    ProcedureList level = {&procedure, 1};
    for (unsigned depth = 0; depth < FARTHEST_CHOOSER; depth++) {
        ProcedureList above = {0};
        EACH (below, level) {
            ProcedureList users = users_of(selector, *below, &seen);
            EACH (user, users) {
                if ((*user != procedure && role_of(selector->linkage, *user) >= least) ||
                    above.count == MOST_CHOOSERS) {
                    return true;
                }
                PUSH(selector->linkage->arena, above, *user);
            }
        }
        level = above;
    }
    return false;
}

static void find_chosen(const Selector *selector) {
    EACH (each, selector->linkage->code->is_source ? (ProcedureList){0} : selector->leading) {
        ProcedureLink *link = link_of(selector->linkage, *each);
        link->may_be_chosen = link->detail == DETAIL_LIFTED && !link->is_chooser &&
                              !(*each)->is_exported && may_be_chosen(selector, *each);
    }
}

static bool has_kernel(const Selector *selector) {
    EACH (procedure, selector->linkage->graph.procedures) {
        if (is_kernel(selector, *procedure)) {
            return true;
        }
    }
    return false;
}

static bool has_test_for_others(const Linkage *linkage) {
    EACH (procedure, linkage->graph.procedures) {
        if ((*procedure)->asks_cpu) {
            return !linkage->code->is_alone || linkage->code->is_packed ||
                   linkage->code->asked.count;
        }
    }
    return false;
}

bool procedures_select(Linkage *linkage) {
    const MachineCode *code = linkage->code;
    const ProcedureGraph *graph = &linkage->graph;
    Selector selector = {linkage, floor_of(linkage) | code->floor};
    if (has_kernel(&selector)) {
        dead_code_remove(&linkage->graph);
    }
    EACH (procedure, graph->procedures) {
        if (is_kernel(&selector, *procedure)) {
            note_leading(&selector, *procedure);
        }
    }
    selector.kernel_count = selector.leading.count;
    bool is_small = graph->instructions <= ALWAYS_LIFTED;
    bool lifts_all = code->is_alone ? is_small && selector.kernel_count
                                    : is_small || code->images.items[0]->is_object;
    if (!lifts_all && !selector.kernel_count && !has_test_for_others(linkage)) {
        return false;
    }
    linkage->data_users = data_users_find(linkage->arena, graph);
    find_leading(&selector);
    if (!roles_find(linkage, selector.leading, selector.near_count) && !lifts_all &&
        !selector.kernel_count) {
        return false;
    }
    if (lifts_all) {
        EACH (procedure, graph->procedures) {
            link_of(linkage, *procedure)->detail =
                (*procedure)->whole->is_dead ? DETAIL_NONE : DETAIL_LIFTED;
        }
    } else {
        outline_nearest(&selector);
        lift_kernels(&selector);
        lift_nearest(&selector);
    }
    find_chosen(&selector);
    return true;
}
