#include "sema/parse/precompile/plan.h"

#include "sema/parse/dependencies.h"
#include "sema/parse/precompile/cost.h"
#include "sema/parse/precompile/lead.h"
#include "sema/parse/precompile/opening.h"
#include "sema/parse/precompile/survey.h"
#include "support/text.h"

#include <string.h>

enum {
    DEEPEST_LEAD = 6, /* in files that are entered on the way */
    LONGEST_DESTINATION = 5,
};

typedef struct {
    const char *path;
    Surveyed *file;
    Extent extent;
    const struct RecipeCandidate *choice;
} PlannedUnit;

typedef struct RecipeCandidate {
    Recipe recipe;
    LIST(PlannedUnit *) users;
    size_t gain, cost; /* for each user, and once */
    Map rereaders; /* by path: the units that would read one of its headers again, and so lose it */
    Surveyed *last; /* its last header */
} RecipeCandidate;

typedef struct {
    HeaderPlan *plan;
    Arena *arena;
    IncludeSurvey survey;
    const char *flags_key;
    bool is_cpp;
    StringList ready;
    LIST(PlannedUnit *) members;
    LIST(RecipeCandidate *) candidates;
    Map candidates_by_key;
    Map leads;
} HeaderPlanner;

static const char *key_of(const HeaderPlanner *planner, const char *rest) {
    return format(planner->arena, "%s %s", planner->flags_key, rest);
}

static RecipeCandidate *candidate_for(HeaderPlanner *planner, Recipe recipe) {
    Arena *arena = planner->arena;
    RecipeCandidate *candidate = map_get(&planner->candidates_by_key, recipe.key);
    if (!candidate) {
        candidate = NEW(arena, RecipeCandidate);
        candidate->recipe = recipe;
        map_put(arena, &planner->candidates_by_key, recipe.key, candidate);
        PUSH(arena, planner->candidates, candidate);
    }
    return candidate;
}

static void offer(HeaderPlanner *planner, PlannedUnit *member, Recipe recipe) {
    RecipeCandidate *candidate = candidate_for(planner, recipe);
    if (!candidate->users.count || LAST(candidate->users) != member) {
        PUSH(planner->arena, candidate->users, member);
    }
}

static void offer_openings(HeaderPlanner *planner, PlannedUnit *member, Buffer text) {
    const char *folder = path_directory(planner->arena, member->path);
    StringList lines = opening_of(planner->arena, text, planner->survey.flags).lines;
    for (; lines.count; lines.count--) {
        if (may_end_prefix(lines, lines.count)) {
            const char *key =
                format(planner->arena, "%s\n%s", folder, strings_join(planner->arena, lines, "\n"));
            offer(planner, member, (Recipe){key, lines, folder});
        }
    }
}

/* How far a unit has come, and what a prefix would have by then. */
typedef struct {
    PlannedUnit *member;
    Surveyed *entered[DEEPEST_LEAD], *taken[LONGEST_DESTINATION];
    size_t depth, taken_count;
    const char *name; /* Clang's for the file in hand */
    StringList lines;
} IncludeRoute;

static const Lead *lead_in(HeaderPlanner *planner, const Surveyed *file) {
    Lead *lead = map_get(&planner->leads, file->path);
    if (!lead) {
        lead = NEW(planner->arena, Lead);
        Buffer text;
        if (file_read(planner->arena, file->path, &text)) {
            *lead = lead_of(planner->arena, text);
        }
        map_put(planner->arena, &planner->leads, file->path, lead);
    }
    return lead;
}

static bool has_taken(HeaderPlanner *planner, const IncludeRoute *route, const Surveyed *file) {
    Extent extent = extent_start(&planner->survey);
    for (size_t index = 0; index < route->taken_count; index++) {
        extent_add(&planner->survey, &extent, route->taken[index]);
    }
    return extent_has(&planner->survey, file);
}

/* False if the header includes a file that leads to it. */
static bool take_header(HeaderPlanner *planner, IncludeRoute *route, Surveyed *header,
                        const char *line) {
    route->taken[route->taken_count++] = header;
    for (size_t index = 0; index < route->depth; index++) {
        if (has_taken(planner, route, route->entered[index])) {
            return false;
        }
    }
    PUSH(planner->arena, route->lines, line);
    offer(planner, route->member,
          (Recipe){strings_join(planner->arena, route->lines, "\n"), route->lines, MADE_UP_HOME,
                   .is_led_to = true});
    return true;
}

/* Each of the project's headers may be entered, or be taken into the prefix. */
static void offer_leads(HeaderPlanner *planner, IncludeRoute route, Surveyed *file) {
    Arena *arena = planner->arena;
    const char *folder = path_directory(arena, file->path);
    route.entered[route.depth++] = file;
    route.lines.capacity = 0; /* makes PUSH copy */
    EACH (step, lead_in(planner, file)->includes) {
        if (step->condition && !is_flag_test(step->condition, planner->survey.flags)) {
            return;
        }
        const char *include = step->include;
        Surveyed *header = survey_include(&planner->survey, folder, include);
        if (is_assert_include(include)) {
            strings_add_once(arena, &route.lines, destination_line(arena, include, NULL));
            continue;
        }
        if (is_standard_include(include) || (header->path && has_taken(planner, &route, header))) {
            continue;
        }
        /* A config.h often has no guard, and would be read again. */
        if (!header->path || (step->condition && !lead_in(planner, header)->guard)) {
            return;
        }
        bool is_beside =
            include[0] == '"' && equal(header->path, include_path(arena, folder, include + 1));
        const char *beside = is_beside ? name_beside(arena, route.name, include) : NULL;
        if (route.depth < DEEPEST_LEAD) {
            IncludeRoute inner = route;
            inner.name = beside ? beside : header->path;
            offer_leads(planner, inner, header);
        }
        /* Where a search gives the same, one line serves the units of every folder. */
        bool is_sought =
            beside && equal(survey_search(&planner->survey, include + 1)->path, beside);
        if (!take_header(planner, &route, header,
                         destination_line(arena, include, is_sought ? NULL : beside)) ||
            route.taken_count == LONGEST_DESTINATION) {
            return;
        }
    }
}

static void add_member(HeaderPlanner *planner, const char *path, bool takes_prefix) {
    PlannedUnit *member = NEW(planner->arena, PlannedUnit);
    Surveyed *file = survey_file(&planner->survey, path);
    *member = (PlannedUnit){path, takes_prefix ? file : NULL};
    PUSH(planner->arena, planner->members, member);
    if (!file) {
        return;
    }
    member->extent = extent_start(&planner->survey);
    extent_add(&planner->survey, &member->extent, file);
    Buffer text;
    if (takes_prefix && file_read(planner->arena, path, &text)) {
        offer_openings(planner, member, text);
        offer_leads(planner, (IncludeRoute){member, .name = path}, file);
    }
}

static bool suits_language(const HeaderPlanner *planner, const Surveyed *header) {
    return planner->is_cpp || ends_with(header->name, ".h");
}

/* How many standard headers its users have beyond those of the latest extent. */
static size_t count_left_over(const HeaderPlanner *planner, const RecipeCandidate *candidate) {
    size_t count = 0;
    EACH (user, candidate->users) {
        EACH (header, (*user)->extent.standard_headers) {
            count += !extent_has(&planner->survey, *header) && suits_language(planner, *header);
        }
    }
    return count;
}

/* Of the latest extent. A header of macros alone may be read again, but those are small. */
static bool rereads_header(HeaderPlanner *planner, const PlannedUnit *member) {
    for (size_t index = 0; member->file && index < member->file->includes.count; index++) {
        const Surveyed *header = member->file->includes.items[index];
        if (header->path && header->tokens > AUDIT_COST && extent_has(&planner->survey, header) &&
            !lead_in(planner, header)->guard) {
            return true;
        }
    }
    return false;
}

static void weigh(HeaderPlanner *planner, RecipeCandidate *candidate) {
    IncludeSurvey *survey = &planner->survey;
    const Recipe *recipe = &candidate->recipe;
    LIST(Surveyed *) headers = {0};
    EACH (line, recipe->lines) {
        const char *include = included_by(planner->arena, *line);
        if (include) {
            PUSH(planner->arena, headers, survey_include(survey, recipe->folder, include));
        }
    }
    Extent extent = extent_start(survey);
    EACH (header, headers) {
        extent_add(survey, &extent, *header);
        candidate->last = *header;
    }
    EACH (member, planner->members) {
        if (recipe->is_led_to && rereads_header(planner, *member)) {
            map_put(planner->arena, &candidate->rereaders, (*member)->path, *member);
        }
    }
    size_t work = cost_of_tokens(extent.tokens, planner->is_cpp);
    size_t header_cost = cost_of_further_headers(1, planner->is_cpp);
    size_t precompiled = work;
    candidate->gain = work;
    /* Without the library, a unit parses the standard headers that the prefix lacks. Those alone
     * make no prefix, as the library has the unit's other ones too. */
    if (!recipe->is_led_to && work) {
        size_t loss = header_cost * count_left_over(planner, candidate) / candidate->users.count;
        size_t gain = candidate->gain + AUDIT_COST;
        candidate->gain = gain > loss ? gain - loss : 0;
        precompiled += header_cost * extent.standard_headers.count;
    }
    bool is_built = map_get(&planner->plan->recipes, key_of(planner, recipe->key)) ||
                    strings_contain(planner->ready, recipe->key);
    candidate->cost = is_built ? 0 : cost_of_building(precompiled);
}

static size_t gain_over_choice(const RecipeCandidate *candidate, const PlannedUnit *member) {
    size_t present = member->choice ? member->choice->gain : 0;
    return candidate->gain > present && !map_get(&candidate->rereaders, member->path)
               ? candidate->gain - present
               : 0;
}

/* False if no candidate would pay. */
static bool choose_best(HeaderPlanner *planner) {
    RecipeCandidate *best = NULL;
    size_t best_profit = 0;
    EACH (candidate, planner->candidates) {
        size_t gain = 0;
        EACH (user, (*candidate)->users) {
            gain += gain_over_choice(*candidate, *user);
        }
        if (gain > (*candidate)->cost + best_profit) {
            best = *candidate;
            best_profit = gain - best->cost;
        }
    }
    if (best) {
        best->cost = 0;
    }
    for (size_t index = 0; best && index < best->users.count; index++) {
        PlannedUnit *user = best->users.items[index];
        user->choice = gain_over_choice(best, user) ? best : user->choice;
    }
    return best != NULL;
}

static bool is_led_to_all_but_last(const HeaderPlanner *planner, const RecipeCandidate *candidate,
                                   const PlannedUnit *member) {
    StringList lines = candidate->recipe.lines;
    lines.count--;
    const RecipeCandidate *shorter =
        map_get(&planner->candidates_by_key, strings_join(planner->arena, lines, "\n"));
    for (size_t index = 0; shorter && index < shorter->users.count; index++) {
        if (shorter->users.items[index] == member) {
            return true;
        }
    }
    return !lines.count;
}

/* Of the prefixes that are built anyway, the best whose last header the unit includes somewhere.
 * A hope that fails costs a parse, so it must promise a good part of one. */
static const RecipeCandidate *best_hope(HeaderPlanner *planner, const PlannedUnit *member) {
    if (!member->file) {
        return NULL;
    }
    Extent extent = extent_start(&planner->survey);
    extent_add(&planner->survey, &extent, member->file);
    size_t least = AUDIT_COST + cost_of_tokens(extent.tokens, planner->is_cpp) / 5;
    const RecipeCandidate *best = NULL;
    EACH (each, planner->candidates) {
        const RecipeCandidate *candidate = *each;
        if (!candidate->cost && candidate->recipe.is_led_to &&
            gain_over_choice(candidate, member) > least &&
            (!best || candidate->gain > best->gain) &&
            extent_has(&planner->survey, candidate->last) &&
            is_led_to_all_but_last(planner, candidate, member)) {
            best = candidate;
        }
    }
    return best;
}

static const Recipe *keep_recipe(HeaderPlanner *planner, const RecipeCandidate *candidate) {
    if (!candidate) {
        return NULL;
    }
    const Recipe *recipe = &candidate->recipe;
    Arena *arena = &planner->plan->arena;
    const char *key = key_of(planner, recipe->key);
    Recipe *kept = map_get(&planner->plan->recipes, key);
    if (!kept) {
        kept = arena_copy(arena, recipe, sizeof *recipe);
        kept->key = copy_string(arena, recipe->key);
        kept->folder = copy_string(arena, recipe->folder);
        kept->lines = strings_copy(arena, recipe->lines);
        map_put(arena, &planner->plan->recipes, key, kept);
    }
    return kept;
}

/* A header that one unit alone includes is parsed most cheaply there. */
static StringList plan_library(HeaderPlanner *planner) {
    Arena *arena = planner->arena;
    StringList seen = {0};
    StringList lines = {0};
    size_t gain = 0;
    EACH (member, planner->members) {
        const RecipeCandidate *choice = (*member)->choice;
        if (choice && !choice->recipe.is_led_to) {
            continue;
        }
        size_t headers = (*member)->extent.standard_headers.count;
        size_t saving =
            cost_of_standard_headers(headers, planner->is_cpp) + (choice ? choice->gain : 0);
        saving = saving > AUDIT_COST ? saving - AUDIT_COST : 0;
        /* Such a unit can use the library only if an #if leaves that definition out. */
        gain += (*member)->extent.configures_libc ? saving / 4 : saving;
        if (choice) { /* a prefix needs some library to rest on */
            strings_add_once(arena, &lines, "#include <stdint.h>");
        }
        EACH (header, (*member)->extent.standard_headers) {
            const char *line = format(arena, "#include <%s>", (*header)->name);
            if (suits_language(planner, *header)) {
                strings_add_once(arena, strings_contain(seen, line) ? &lines : &seen, line);
            }
        }
    }
    size_t cost = cost_of_building(cost_of_standard_headers(lines.count, planner->is_cpp));
    return gain <= cost ? (StringList){0} : strings_copy(&planner->plan->arena, lines);
}

static void plan_units(HeaderPlanner *planner, const Unit *unit, StringList next_files) {
    add_member(planner, unit->file, takes_prefix(unit));
    EACH (file, next_files) {
        add_member(planner, *file, takes_prefix(unit));
    }
    EACH (key, planner->ready) {
        candidate_for(planner, (Recipe){*key, strings_split(planner->arena, *key, "\n"),
                                        MADE_UP_HOME, .is_led_to = true});
    }
    EACH (candidate, planner->candidates) {
        weigh(planner, *candidate);
    }
    while (choose_best(planner)) {
    }
    HeaderPlan *plan = planner->plan;
    /* The last folder may go on beyond these units, so it is planned again in its turn. */
    const char *last_folder = path_directory(planner->arena, LAST(planner->members)->path);
    bool is_in_last = equal(path_directory(planner->arena, unit->file), last_folder);
    EACH (member, planner->members) {
        if (!is_in_last && equal(path_directory(planner->arena, (*member)->path), last_folder)) {
            break;
        }
        RecipeChoice choice = {keep_recipe(planner, (*member)->choice),
                               keep_recipe(planner, best_hope(planner, *member))};
        map_put(&plan->arena, &plan->choices, key_of(planner, (*member)->path),
                arena_copy(&plan->arena, &choice, sizeof choice));
    }
    plan->library = plan_library(planner);
}

RecipeChoice plan_for(HeaderPlan *plan, Scanner *scanner, const Pass *pass, StringList next_files,
                      StringList ready) {
    const Unit *unit = pass->unit;
    Arena arena = {0};
    const char *flags = strings_join(&arena, unit->flags, "\n");
    HeaderPlanner planner = {plan,
                             &arena,
                             {scanner, &arena, unit->flags},
                             format(&arena, "%jx", (uintmax_t)contents_hash(flags, strlen(flags))),
                             is_cpp_unit(unit),
                             ready};
    const char *key = key_of(&planner, unit->file);
    if (!map_get(&plan->choices, key)) {
        plan->library = (StringList){0};
        if (next_files.count || plan->recipes.entries) {
            plan_units(&planner, unit, next_files);
        }
    }
    const RecipeChoice *choice = map_get(&plan->choices, key);
    arena_close(&arena);
    return choice ? *choice : (RecipeChoice){0};
}
