/* The baseline is what all files are compiled for, and the files that are compiled for more get
 * allowances. */
#include "driver/commands/init_policy.h"

#include "driver/commands/init_symbols.h"
#include "driver/findings/baselines.h"
#include "driver/findings/solving.h"
#include "driver/inputs/languages.h"
#include "support/pattern.h"
#include "support/text.h"

#include <string.h>

/* Flags enable nothing in a file of assembly, so it has no say. */
static bool is_compiled(const ProjectUnit *unit) {
    const Language *language = language_of_file(unit->file);
    return !(language && language->is_assembly);
}

static FeatureSet common_features(const Project *project) {
    const Arch *arch = project_arch(project);
    FeatureSet common = ALL_FEATURES;
    EACH (unit, project->units) {
        common &= unit->arch == arch && is_compiled(unit) ? unit->enabled : ALL_FEATURES;
    }
    return common == ALL_FEATURES ? arch->universal : common;
}

/* Prefers the name that the project's own flags use. */
static const char *choose_baseline(Prober *prober, const Project *project, FeatureSet left_out) {
    const Arch *arch = project_arch(project);
    EACH (unit, project->units) {
        if (unit->arch == arch && arch->is_built_for_each && unit->target) {
            return unit->target;
        }
    }
    FeatureSet common = common_features(project) & ~left_out;
    EACH (unit, project->units) {
        const char *name = unit->target ? unit->target : unit->target_name;
        const char *error = NULL;
        const Target *target =
            unit->enabled == common ? target_from_name(prober, name, &error) : NULL;
        if (target && target->arch == arch && target->features == common) {
            return name;
        }
    }
    return arch->smallest_target(project->arena, common);
}

/* Patterns for the flags that tell the unit from its file's builds for other features. There are
 * none unless one of those is for the baseline. The driver sorts units by file. */
static StringList build_patterns(const Project *project, const ProjectUnit *unit) {
    StringList patterns = {0};
    const ProjectUnit *other = unit;
    while (other > project->units.items && equal(other[-1].file, unit->file)) {
        other--;
    }
    bool has_baseline_build = false;
    for (; other <= &LAST(project->units) && equal(other->file, unit->file); other++) {
        has_baseline_build |= other->arch == unit->arch && !unit_excess(other, NULL) &&
                              (unit->enabled & ~other->enabled);
        const char *own = NULL;
        EACH (flag, unit->flags) {
            bool is_better = !own || starts_with(*flag, "-m");
            own = is_better && !strings_contain(other->flags, *flag) ? *flag : own;
        }
        if (own && other->enabled != unit->enabled && other->arch == unit->arch && !unit->target) {
            strings_add_once(project->arena, &patterns, pattern_quote(project->arena, own));
        }
    }
    return has_baseline_build ? patterns : (StringList){0};
}

/* A pattern that matches this file and no other. */
static const char *exact_pattern(Arena *arena, const char *root, const char *file) {
    const char *path = path_relative(arena, root, file);
    return format(arena, "%s%s", strchr(path, '/') ? "" : "./", pattern_quote(arena, path));
}

static Allowance allowance_for(const Project *project, const Policy *policy,
                               const ProjectUnit *unit, FeatureSet features) {
    Arena *arena = project->arena;
    Allowance allowance = {.compiled_with = build_patterns(project, unit),
                           .features = named_features_of(unit->arch, features)};
    PUSH(arena, allowance.paths, exact_pattern(arena, policy->root, unit->file));
    allowance.reason = format(arena, "Compiled for %s; to be called only after a run-time test",
                              unit->target_name);
    return allowance;
}

static void allow_file(const Project *project, Policy *policy, const ProjectUnit *unit,
                       FeatureSet features) {
    Arena *arena = project->arena;
    Allowance own = allowance_for(project, policy, unit, features);
    EACH (allowance, policy->allowances) {
        if (allowance->features.on[unit->arch->id] == features && !allowance->functions.count &&
            equal(strings_join(arena, allowance->compiled_with, " "),
                  strings_join(arena, own.compiled_with, " "))) {
            strings_add_once(arena, &allowance->paths, own.paths.items[0]);
            return;
        }
    }
    PUSH(arena, policy->allowances, own);
}

/* Flags that all files have set the project's own floor: no code is left to test for them. */
static FeatureSet excess_of_all(const Project *project) {
    FeatureSet common = ALL_FEATURES;
    size_t count = 0;
    EACH (unit, project->units) {
        if (is_compiled(unit)) {
            common &= unit->enabled & ~unit->baseline;
            count++;
        }
    }
    return count > 1 ? common : 0;
}

static bool is_called_from_outside(const ProjectFunction *function) {
    const FunctionSummary *summary = function->summary;
    return summary->kind == SUMMARY_FUNCTION && summary->is_exported && !function->users.count;
}

/* Whether outside code may enter the unit by a function that tests for the features itself. */
static bool has_open_dispatcher(Arena *arena, const ProjectUnit *unit, FeatureSet features) {
    bool *is_listed = NEW_ARRAY(arena, bool, unit->functions.count);
    FunctionList pending = {0};
    EACH (function, unit->functions) {
        if (function->reach & features) {
            PUSH(arena, pending, function);
        }
    }
    while (pending.count) {
        const ProjectFunction *function = pending.items[--pending.count];
        if (is_called_from_outside(function) && !(function->reach & features)) {
            return true;
        }
        EACH (user, function->users) {
            if ((*user)->unit == unit && !is_listed[*user - unit->functions.items]) {
                is_listed[*user - unit->functions.items] = true;
                PUSH(arena, pending, *user);
            }
        }
    }
    return false;
}

/* Outside code is trusted to call an allowed function only on capable CPUs, so an allowance for the
 * whole file would excuse a fault in its dispatcher's test. */
static void allow_kernels(const Project *project, Policy *policy, const ProjectUnit *unit,
                          FeatureSet features) {
    Arena *arena = project->arena;
    Allowance allowance = allowance_for(project, policy, unit, features);
    EACH (function, unit->functions) {
        if (function->reach & features && function->summary->kind == SUMMARY_FUNCTION) {
            strings_add_once(arena, &allowance.functions,
                             pattern_quote(arena, function->summary->name));
        }
    }
    PUSH(arena, policy->allowances, allowance);
}

static void add_allowances(const Project *project, Policy *policy, FeatureSet tested) {
    FeatureSet floor = excess_of_all(project) & ~tested;
    EACH (unit, project->units) {
        FeatureSet excess = unit_excess(unit, NULL), used = 0;
        bool is_allowed = false;
        EACH (function, unit->functions) {
            is_allowed |= function->allowed != 0;
            for (size_t index = 0;
                 !function->summary->is_built && index < function->summary->uses.count; index++) {
                excess |= function->excess[index];
                used |= use_lacks(&function->summary->uses.items[index], unit->baseline);
            }
        }
        /* A file that is compiled for a feature is meant as its kernels, whoever tests for it. */
        excess |= is_allowed ? 0 : used & unit->enabled;
        if (!(excess & ~floor)) {
            continue;
        }
        /* An allowance caps the whole file, also what its callers' tests covered before. */
        FeatureSet features = excess | (used & unit->enabled);
        bool is_mixed = is_compiled(unit) && !unit_excess(unit, NULL) &&
                        has_open_dispatcher(project->arena, unit, features);
        (is_mixed ? allow_kernels : allow_file)(project, policy, unit,
                                                features_essential(unit->arch->features, features));
    }
}

static size_t count_patterns(const Policy *policy) {
    size_t count = 0;
    EACH (allowance, policy->allowances) {
        count += allowance->paths.count + allowance->functions.count;
    }
    return count;
}

/* Whether tests of the CPU lead to the kernels, and nothing else is known to. */
static bool is_dispatched(const Project *project) {
    bool has_test = false;
    EACH (entry, project->entries) {
        if (entry->verdict == ENTRY_UNGUARDED) {
            return false;
        }
        has_test |= entry->tests.count != 0;
    }
    return has_test;
}

/* `tested` may be tested for even if all files have it. Leaves the project as it was last solved,
 * and returns an error or NULL. */
static const char *find_allowances(Arena *arena, const Solving *solving, Policy *policy,
                                   FeatureSet tested, Project **project) {
    enum { MOST_PASSES = 3 };
    Settings *chosen = arena_copy(arena, solving->settings, sizeof *chosen);
    /* With some files allowed, the solver takes another way, and may come upon more. */
    for (size_t pass = 0, known = SIZE_MAX; pass < MOST_PASSES && known != count_patterns(policy);
         pass++) {
        known = count_patterns(policy);
        chosen->policy = *policy;
        *project = solving_open(arena, &chosen->policy, solving->plan->units, solving->results);
        StringList notices = {0};
        const char *error = baselines_set(*project, chosen, solving->plan, &notices);
        if (error) {
            return error;
        }
        solving_solve(solving, *project);
        add_allowances(*project, policy, tested);
        allow_symbols(*project, policy);
    }
    return NULL;
}

static void propose(Arena *arena, const Solving *solving, Codec *writer) {
    Policy usual = solving->settings->policy, lean = usual;
    Project *project = solving_open(arena, &usual, solving->plan->units, solving->results);
    /* A project may build all its files for CRC or cryptography, and still test for them. */
    FeatureSet optional =
        common_features(project) & project_arch(project)->features->only_on_request;
    if (!usual.baseline) {
        Prober *prober = prober_open();
        usual.baseline = choose_baseline(prober, project, 0);
        lean.baseline = choose_baseline(prober, project, optional);
        optional = equal(lean.baseline, usual.baseline) ? 0 : optional;
        prober_close(prober);
    }
    bool is_lean = optional && !find_allowances(arena, solving, &lean, optional, &project) &&
                   is_dispatched(project);
    Policy policy = is_lean ? lean : usual;
    const char *error = is_lean ? NULL : find_allowances(arena, solving, &policy, 0, &project);
    CODE(writer, MaybeString, &error);
    CODE(writer, Policy, &policy);
}

const char *policy_propose(Arena *arena, Settings *settings, const Run *run) {
    Solving solving = {"init", propose, settings, &run->plan, run->results};
    Codec reader;
    if (solving_run(arena, &solving, &reader) || solving.setback) {
        return solving.setback;
    }
    const char *error = NULL;
    settings->policy = (Policy){0};
    CODE(&reader, MaybeString, &error);
    CODE(&reader, Policy, &settings->policy);
    return error;
}
