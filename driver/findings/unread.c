#include "driver/findings/unread.h"

#include "builtins/arch/arm/features.h"
#include "driver/inputs/source_files.h"
#include "driver/text/output.h"
#include "sema/built/built.h"
#include "sema/rules/rule.h"

#include <string.h>

static void add_all(Arena *arena, const Settings *settings, UnreadList more, bool is_under_baseline,
                    UnreadList *all) {
    bool denies = !named_features_are_empty(&settings->policy.denied);
    bool wants_convention = settings_rule_level(settings, &rule_calling_convention) != LEVEL_OFF;
    EACH (unread, more) {
        if (!is_excluded(settings, unread->span.file) &&
            (wants_convention || !unread->is_about_convention)) {
            PUSH(arena, *all, *unread);
            LAST(*all).may_hide_feature &= is_under_baseline ? !unread->has_entry : denies;
        }
    }
}

/* Their instructions are all valid, so they would pass whatever they need. */
static UnreadList built_files_without_policy(Arena *arena, const Policy *policy, UnitList units,
                                             ResultList results) {
    UnreadList files = {0};
    bool has_policy = policy->baseline || !named_features_are_empty(&policy->denied);
    for (size_t index = 0; !has_policy && index < results.count; index++) {
        if (is_built_unit(&units.items[index]) && !results.items[index].failure) {
            PUSH(arena, files,
                 (Unread){{units.items[index].file},
                          "the features that a built file needs are judged only with --baseline "
                          "or --deny",
                          "name the oldest CPU that it must run on with --baseline; --for and "
                          "flags apply to sources"});
        }
    }
    return files;
}

static void add_first_skipped(Arena *arena, const SourceFile *file, bool is_retargeted,
                              UnreadList *all) {
    EACH (lines, file->skipped) {
        if (lines->has_neon) {
            PUSH(arena, *all,
                 (Unread){{file->path, lines->first, 1, lines->first, 1},
                          "#if leaves out all the NEON code of the file",
                          "give the target or the macros of the project's Arm build after --, or "
                          "configure such a build",
                          is_retargeted});
            return;
        }
    }
}

/* A build for Arm skips some code on purpose. That is suspect only if a run is left with none, or
 * if a file is whose macros were chosen for another processor. */
static UnreadList compiled_out(Arena *arena, UnitList units, ResultList results,
                               const Coverage *coverage) {
    Map judged = {0};
    EACH (result, results) {
        if (result->calls || result->instructions || result->failure) {
            map_put(arena, &judged, units.items[result - results.items].file, result);
        }
    }
    UnreadList all = {0};
    for (size_t index = 0; index < results.count; index++) {
        const Unit *unit = &units.items[index];
        const CoveredFile *covered = map_get(&coverage->by_path, unit->file);
        if (covered && unit->is_target_assumed && !map_get(&judged, unit->file)) {
            add_first_skipped(arena, &covered->file, true, &all);
        }
    }
    for (size_t index = 0; !judged.entries && index < coverage->files.count; index++) {
        add_first_skipped(arena, &coverage->files.items[index]->file, false, &all);
    }
    return all;
}

static int compare_optional(const char *left, const char *right) {
    return strcmp(left ? left : "", right ? right : "");
}

static int compare_causes(const Unread *left, const Unread *right) {
    int order = strcmp(left->reason, right->reason);
    return order ? order : compare_optional(left->remedy, right->remedy);
}

static int compare_unread(const void *left_item, const void *right_item) {
    const Unread *left = left_item;
    const Unread *right = right_item;
    int order = compare_causes(left, right);
    order = order ? order : strcmp(left->span.file, right->span.file);
    order =
        order ? order : (left->span.line > right->span.line) - (left->span.line < right->span.line);
    return order ? order : compare_optional(left->subject, right->subject);
}

static UnreadList without_repeats(UnreadList all) {
    SORT(all, compare_unread);
    size_t kept = 0;
    EACH (unread, all) {
        if (kept && compare_unread(&all.items[kept - 1], unread) == 0) {
            all.items[kept - 1].may_hide_feature |= unread->may_hide_feature;
        } else {
            all.items[kept++] = *unread;
        }
    }
    all.count = kept;
    return all;
}

UnreadList unread_collect(Arena *arena, const Settings *settings, const Plan *plan,
                          ResultList results, const Coverage *coverage, UnreadList of_gate) {
    const Policy *policy = &settings->policy;
    bool has_baseline = policy->baseline != NULL;
    UnreadList all = {0};
    add_all(arena, settings, plan->unread, has_baseline, &all);
    add_all(arena, settings, of_gate, has_baseline, &all);
    add_all(arena, settings, built_files_without_policy(arena, policy, plan->units, results),
            has_baseline, &all);
    add_all(arena, settings, compiled_out(arena, plan->units, results, coverage), has_baseline,
            &all);
    EACH (result, results) {
        add_all(arena, settings, result->unread, has_baseline, &all);
    }
    return without_repeats(all);
}

static void add_undefined_functions(const Project *project, UnreadList *all) {
    Arena *arena = project->arena;
    Map pending = {0};
    EACH (name, project->undefined_functions) {
        map_put(arena, &pending, *name, *name);
    }
    for (size_t index = 0; pending.entries && index < project->functions.count; index++) {
        const ProjectFunction *function = project->functions.items[index];
        EACH (reference, function->summary->references) {
            const char *name = map_get(&pending, reference_name(reference));
            if (name) {
                map_put(arena, &pending, name, NULL);
                PUSH(arena, *all,
                     (Unread){reference->span.file ? reference->span : (Span){function->unit->file},
                              "a CPU test chooses it, and its code is not in this run, so the "
                              "test may be the wrong one",
                              "add its source, object or library to the run", true, name});
            }
        }
    }
}

/* Another target of --for may be the one that the baseline is for. */
static void add_outside_baseline(const Project *project, UnreadList *all) {
    Arena *arena = project->arena;
    Map gated = {0};
    const Arch *gated_arch = NULL;
    EACH (unit, project->units) {
        if (unit->baseline != ALL_FEATURES) {
            map_put(arena, &gated, unit->file, unit);
            gated_arch = unit->arch;
        }
    }
    EACH (unit, project->units) {
        if (unit->triple && unit->arch && !unit->target && !map_get(&gated, unit->file) &&
            (!gated_arch || arches_are_kin(gated_arch, unit->arch))) {
            PUSH(arena, *all,
                 (Unread){{unit->file},
                          format(arena, "the baseline %s does not apply to code for %s",
                                 project->policy->baseline, unit->arch->title)});
        }
    }
}

/* NULL if the policy would not mind the instruction. */
static const char *unreached_reason(const Project *project, const ProjectUnit *unit,
                                    const UnreachedUse *use) {
    const FeatureTable *table = unit->arch->features;
    FeatureSet denied = project->policy->denied.on[unit->arch->id];
    FeatureSet excess = (use->features & ~(unit->baseline | unit->allowed)) |
                        (features_required(table, use->features) & denied);
    if (use->is_unknown && (denied || unit->baseline != ALL_FEATURES)) {
        return "nothing is seen to lead to it, and it cannot be decoded";
    }
    return excess ? format(project->arena, "nothing is seen to lead to it, and it needs %s",
                           features_phrase(project->arena, table, excess))
                  : NULL;
}

static void add_unreached(const Project *project, const ProjectUnit *unit, const Result *result,
                          UnreadList *all) {
    EACH (use, result->unreached) {
        const char *reason = unreached_reason(project, unit, use);
        if (reason) {
            PUSH(project->arena, *all,
                 (Unread){{unit->file},
                          reason,
                          "check the file before it is stripped, where symbols tell code from data",
                          true,
                          unit->member
                              ? format(project->arena, "%s in %s", use->place, unit->member)
                              : use->place});
        }
    }
}

/* No feature tells Thumb-2 from the few wide instructions that a Cortex-M0 or M23 has. So on those
 * it takes the assembler's word that there is none. */
static void add_thumb2(const Project *project, const ProjectUnit *unit, const Result *result,
                       UnreadList *all) {
    FeatureSet of_mainline = FEATURE_BIT(SAT) | FEATURE_BIT(HWDIV);
    if (unit->arch->id == ARCH_ARM32 && result->instructions &&
        (unit->baseline & (FEATURE_BIT(M_PROFILE) | FEATURE_BIT(SAT))) == FEATURE_BIT(M_PROFILE) &&
        result->assembled_for & of_mainline & ~unit->baseline) {
        PUSH(project->arena, *all,
             (Unread){{unit->file},
                      "it is assembled for a larger core than the baseline, and may have Thumb-2 "
                      "instructions that the baseline lacks",
                      "assemble it for the baseline",
                      true,
                      unit->member});
    }
}

UnreadList unread_of_project(const Project *project, ResultList results) {
    UnreadList all = {0};
    add_undefined_functions(project, &all);
    EACH (unit, project->units) {
        const Result *result = &results.items[unit - project->units.items];
        add_unreached(project, unit, result, &all);
        add_thumb2(project, unit, result, &all);
    }
    if (project->policy->baseline) {
        add_outside_baseline(project, &all);
    }
    return all;
}

UnreadList unread_cause_at(UnreadList all, const Unread *first) {
    UnreadList cause = {all.items + (first - all.items)};
    while (first + cause.count < all.items + all.count &&
           compare_causes(first, first + cause.count) == 0) {
        cause.count++;
    }
    return cause;
}

void unread_report(Arena *arena, UnreadList all, FindingList *findings) {
    EACH (unread, all) {
        Span span = unread->span.line ? unread->span : (Span){unread->span.file, 1, 1, 1, 1};
        const char *subject = unread->subject     ? unread->subject
                              : unread->span.line ? "this code"
                                                  : "this file";
        if (unread->may_hide_feature) {
            PUSH(arena, *findings,
                 (Finding){&rule_unverified_code, rule_unverified_code.severity, span,
                           format(arena, "%s is unverified: %s", subject, unread->reason),
                           unread->remedy, .cause = unread->reason});
        }
    }
}

const char *unread_place(Arena *arena, const Unread *unread) {
    const char *path = shown_path(arena, unread->span.file);
    return unread->span.line ? format(arena, "%s:%u", path, unread->span.line) : path;
}

void unread_print_notices(Arena *arena, UnreadList all) {
    for (size_t next = 0; next < all.count;) {
        UnreadList cause = unread_cause_at(all, &all.items[next]);
        print_notice("%s%s: unread: %s", unread_place(arena, cause.items),
                     cause.count > 1 ? format(arena, " and %zu more", cause.count - 1) : "",
                     unread_reason(arena, cause.items));
        next += cause.count;
    }
}
