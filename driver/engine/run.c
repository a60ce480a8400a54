#include "driver/engine/run.h"

#include "driver/engine/engine.h"
#include "driver/engine/members.h"
#include "driver/inputs/languages.h"
#include "driver/text/output.h"
#include "driver/text/source_text.h"
#include "sema/assembly/whole.h"
#include "sema/built/built.h"
#include "sema/rules/rule.h"
#include "support/map.h"

#include <string.h>

static void print_new_notices(Arena *arena, Map *printed, StringList notices) {
    EACH (notice, notices) {
        if (!map_get(printed, *notice)) {
            map_put(arena, printed, *notice, *notice);
            print_notice("%s", *notice);
        }
    }
}

static int compare_unchecked(const void *left_item, const void *right_item) {
    const Unchecked *left = left_item;
    const Unchecked *right = right_item;
    int order = strcmp(left->file, right->file);
    return order ? order : strcmp(left->reason, right->reason);
}

static UncheckedList collect_unchecked(Arena *arena, Run *run) {
    UncheckedList all = {0};
    EACH (input, run->plan.unchecked) {
        PUSH(arena, all, *input);
    }
    for (size_t index = 0; index < run->results.count; index++) {
        const Unit *unit = &run->plan.units.items[index];
        const char *reason = run->results.items[index].failure;
        if (reason) {
            reason = unit->target ? format(arena, "for %s, %s", unit->target, reason) : reason;
            PUSH(arena, all, (Unchecked){unit->file, reason});
        }
    }
    SORT(all, compare_unchecked);
    UncheckedList distinct = {0};
    EACH (entry, all) {
        if (entry == all.items || compare_unchecked(entry - 1, entry) != 0) {
            PUSH(arena, distinct, *entry);
        }
    }
    return distinct;
}

static bool is_beyond_parsing(const Result *result) {
    bool has_errors = false;
    EACH (finding, result->findings) {
        if (finding->rule != &rule_compile_error) {
            return false;
        }
        has_errors = true;
    }
    return result->failure && has_errors && result->calls == 0;
}

static bool stops_at_error_directive(Sources *sources, const Result *result) {
    EACH (finding, result->findings) {
        if (finding->rule != &rule_compile_error) {
            continue;
        }
        TextSlice line = source_line(sources_get(sources, finding->span.file), finding->span.line);
        const char *text = copy_bytes(sources->arena, line.bytes, line.size);
        text += strspn(text, " \t");
        if (*text == '#' && starts_with(text + 1 + strspn(text + 1, " \t"), "error")) {
            return true;
        }
    }
    return false;
}

static void leave_out_assembly(Arena *arena, Run *run, const Unit *unit, const Result *result) {
    LeftOut kind = {result->is_foreign ? LEFT_FOR_ARCHITECTURE : LEFT_UNREAD,
                    language_of_flags(unit->flags)->title, unit->target};
    left_out_add(arena, &run->plan.left_out, kind, unit->file);
    if (!result->is_foreign) {
        PUSH(arena, run->plan.unread,
             (Unread){{unit->file}, result->failure, .may_hide_feature = true});
    }
}

void run_leave_out_failures(Arena *arena, Run *run) {
    Sources sources = {.arena = arena, .buffers = run->plan.buffers};
    size_t kept = 0;
    for (size_t index = 0; index < run->results.count; index++) {
        Unit unit = run->plan.units.items[index];
        Result result = run->results.items[index];
        const Language *language = language_of_flags(unit.flags);
        if (unit.may_not_parse && language->is_assembly && result.failure) {
            leave_out_assembly(arena, run, &unit, &result);
        } else if (unit.may_not_parse && is_beyond_parsing(&result)) {
            left_out_add(arena, &run->plan.left_out, (LeftOut){LEFT_FOR_SYNTAX, language->title},
                         unit.file);
        } else if (unit.may_lack_headers && result.failure &&
                   ends_with(result.failure, "file not found")) {
            left_out_add(arena, &run->plan.left_out,
                         (LeftOut){LEFT_FOR_HEADERS, language_of_flags(unit.flags)->title},
                         unit.file);
            PUSH(arena, run->plan.unread, (Unread){{unit.file}, result.failure});
        } else if (unit.is_crossing && stops_at_error_directive(&sources, &result)) {
            left_out_add(arena, &run->plan.left_out,
                         (LeftOut){LEFT_FOR_ARCHITECTURE, language->title, unit.target}, unit.file);
        } else {
            run->plan.units.items[kept] = unit;
            run->results.items[kept++] = result;
        }
    }
    run->plan.units.count = run->results.count = kept;
}

/* A hook may name any file that has changed, so files that are named count as unread instead. */
static bool has_left_out_all(const Settings *settings, const Run *run) {
    bool names_file = false;
    EACH (path, settings->inputs.paths) {
        names_file |= !is_directory(*path);
    }
    return !run->results.count && !run->unchecked.count && run->plan.left_out.count && !names_file;
}

static void tell_why_nothing_is_checked(Arena *arena, Run *run) {
    print_failure("no file was checked: %s",
                  strings_join(arena, left_out_sum_up(arena, &run->plan.left_out), "; "));
    if (run->plan.unread.count) {
        const Unread *first = run->plan.unread.items;
        StringList files = {0};
        EACH (unread, run->plan.unread) {
            if (equal(unread->reason, first->reason)) {
                PUSH(arena, files, unread->span.file);
            }
        }
        print_notice("%s: %s%s%s", files_in_brief(arena, files), first->reason,
                     first->remedy ? "; " : "", first->remedy ? first->remedy : "");
    }
}

static ResultList results_of(Arena *arena, const Settings *settings, const Plan *plan) {
    Engine *engine = engine_open(settings);
    engine_leave_summaries(engine);
    ResultList results = engine_run(engine, arena, plan->units, plan->buffers);
    engine_close(engine);
    return results;
}

/* Whether a finding may stand or fall by what another unit's code does. */
static bool needs_summaries(ResultList results) {
    bool needs = false;
    EACH (result, results) {
        needs |= result->has_breaches;
        EACH (finding, result->findings) {
            needs |= finding->rule == &rule_vector_length && results.count > 1;
        }
    }
    return needs;
}

bool run_units_sparingly(Arena *arena, Settings *settings, Run *run) {
    *run = (Run){0};
    const char *error = NULL;
    if (!inputs_plan(arena, settings, &run->plan, &error)) {
        print_failure("%s", error);
        return false;
    }
    Map printed = {0};
    print_new_notices(arena, &printed, run->plan.notices);
    /* Hand-written code is judged by its callers too. */
    EACH (unit, run->plan.units) {
        settings->checks.skips_summaries &= !is_assembly_unit(unit) && !is_built_unit(unit);
    }
    run->results = results_of(arena, settings, &run->plan);
    if (settings->checks.skips_summaries && needs_summaries(run->results)) {
        settings->checks.skips_summaries = false;
        run->results = results_of(arena, settings, &run->plan);
    }
    run->results = members_unfold(arena, &run->plan, run->results);
    run_leave_out_failures(arena, run);
    run->unchecked = collect_unchecked(arena, run);
    if (has_left_out_all(settings, run)) {
        tell_why_nothing_is_checked(arena, run);
        return false;
    }
    print_new_notices(arena, &printed, left_out_sum_up(arena, &run->plan.left_out));
    EACH (result, run->results) {
        print_new_notices(arena, &printed, result->notices);
    }
    EACH (entry, run->unchecked) {
        print_failure("%s was not checked: %s", display_path(arena, entry->file), entry->reason);
    }
    return true;
}

bool run_units(Arena *arena, const Settings *settings, Run *run) {
    Settings own = *settings;
    return run_units_sparingly(arena, &own, run);
}

Run run_rest_of_database(Arena *arena, const Settings *settings, const Plan *part) {
    Settings whole = *settings;
    whole.inputs.paths = (StringList){0};
    whole.inputs.stdin_name = NULL;
    Run rest = {.plan.buffers = part->buffers};
    Plan plan;
    const char *error = NULL;
    if (!inputs_plan(arena, &whole, &plan, &error)) {
        return rest;
    }
    Map named = {0};
    EACH (unit, part->units) {
        map_put(arena, &named, unit->file, unit);
    }
    EACH (unit, plan.units) {
        if (!map_get(&named, unit->file)) {
            PUSH(arena, rest.plan.units, *unit);
        }
    }
    rest.results = members_unfold(arena, &rest.plan, results_of(arena, settings, &rest.plan));
    run_leave_out_failures(arena, &rest);
    return rest;
}
