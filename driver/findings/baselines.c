#include "driver/findings/baselines.h"

#include "builtins/arch/arm/devices.h"
#include "support/text.h"

static bool is_within(Prober *prober, const char *name, const Target *baseline) {
    const char *error = NULL;
    const Target *target = target_from_name(prober, name, &error);
    const Arch *arch = baseline->arch;
    FeatureSet harmless = arch->is_built_for_each ? 0 : arch->features->only_on_request;
    return target && target->arch == arch && !(target->features & ~harmless & ~baseline->hardware);
}

/* If --for names targets for the baseline, the others are builds for better CPUs. */
static StringList targets_judged(Arena *arena, Prober *prober, StringList targets,
                                 const Target *baseline) {
    StringList within = {0};
    EACH (name, targets) {
        if (is_within(prober, *name, baseline)) {
            PUSH(arena, within, *name);
        }
    }
    return within.count ? within : targets;
}

static void apply_baseline(Project *project, Prober *prober, StringList targets,
                           const Target *named, const Arch *arch, StringList *notices) {
    Arena *arena = project->arena;
    LIST(ProjectUnit *) units = {0};
    EACH (unit, project->units) {
        if (unit->triple && unit->arch == arch) {
            PUSH(arena, units, unit);
        }
    }
    if (!units.count) {
        return;
    }
    const Target *baseline = target_on(prober, named, arch);
    if (!baseline) {
        PUSH(arena, *notices,
             format(arena, "the baseline %s does not apply to the files compiled for %s",
                    named->name, arch->title));
        return;
    }
    targets.capacity = 0; /* makes PUSH copy */
    EACH (unit, units) {
        if ((*unit)->target) {
            strings_add_once(arena, &targets, (*unit)->target); /* as --offload-arch names them */
        }
    }
    targets = targets_judged(arena, prober, targets, baseline);
    EACH (unit, units) {
        const char *target = (*unit)->target;
        if (!target || strings_contain(targets, target)) {
            (*unit)->baseline = baseline->instructions;
        }
    }
}

/* NULL if the baseline applies to some unit. The configuration's need not apply to the few files
 * that a hook or an editor names. */
static const char *idle_baseline_error(const Project *project, const Settings *settings,
                                       const Plan *plan) {
    const Arch *arch = NULL;
    EACH (unit, project->units) {
        if (unit->baseline != ALL_FEATURES) {
            return NULL;
        }
        arch = unit->triple ? unit->arch : arch;
    }
    return arch && (plan->is_whole_project || settings->given->policy.baseline)
               ? format(project->arena,
                        "the baseline %s does not apply to any file of this run, which is compiled "
                        "for %s; choose another baseline, or another target with --for",
                        settings->policy.baseline, arch->title)
               : NULL;
}

const char *baselines_set(Project *project, const Settings *settings, const Plan *plan,
                          StringList *notices) {
    Prober *prober = prober_open();
    const char *cause = NULL;
    const Target *named = target_from_name(prober, settings->policy.baseline, &cause);
    if (named && core_caveat(named->name)) {
        PUSH(project->arena, *notices,
             format(project->arena, "the baseline names a core, not a chip: %s",
                    core_caveat(named->name)));
    }
    for (ArchId id = 0; named && id < ARCH_COUNT; id++) {
        apply_baseline(project, prober, settings->inputs.targets, named, arches[id], notices);
    }
    const char *error = named ? idle_baseline_error(project, settings, plan)
                              : format(project->arena, "bad baseline: %s", cause);
    prober_close(prober);
    return error;
}
