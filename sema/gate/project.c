/* Finds the allowances that cover each unit and function, and collects the rules' findings. */
#include "sema/gate/project.h"

#include "support/text.h"

#include <string.h>

typedef struct {
    Project *project;
    Arena scratch;
    Map coverage; /* by file: whether each allowance's paths cover it */
} ProjectBuilder;

static const bool *coverage_of_file(ProjectBuilder *builder, const char *file) {
    const Policy *policy = builder->project->policy;
    bool *covers = map_get(&builder->coverage, file);
    if (!covers) {
        covers = NEW_ARRAY(&builder->scratch, bool, policy->allowances.count + 1);
        for (size_t index = 0; index < policy->allowances.count; index++) {
            covers[index] = allowance_covers_file(policy, &policy->allowances.items[index], file);
        }
        map_put(&builder->scratch, &builder->coverage, file, covers);
    }
    return covers;
}

/* A header's function is compiled as part of the unit, so either file's allowance covers it. */
static void allow_function(ProjectBuilder *builder, ProjectFunction *function,
                           const bool *covers_build) {
    Project *project = builder->project;
    const bool *covers_unit = coverage_of_file(builder, function->unit->file);
    const bool *covers_own = coverage_of_file(builder, function->summary->span.file);
    FeatureSet allowed = 0;
    for (size_t index = 0; index < project->policy->allowances.count; index++) {
        const Allowance *allowance = &project->policy->allowances.items[index];
        if (covers_build[index] && (covers_unit[index] || covers_own[index]) &&
            allowance_covers_function(allowance, function->summary->name)) {
            project->is_allowance_used[index] = true;
            if (!function->allowance || allowance->functions.count) {
                function->allowance = allowance;
            }
            allowed |= allowance->features.on[function->unit->arch->id];
        }
    }
    function->allowed = allowed ? features_implied(function->unit->arch->features, allowed) : 0;
}

static void allow_unit(ProjectBuilder *builder, ProjectUnit *unit) {
    Project *project = builder->project;
    const bool *covers = coverage_of_file(builder, unit->file);
    bool *covers_build = NEW_ARRAY(&builder->scratch, bool, project->policy->allowances.count);
    for (size_t index = 0; index < project->policy->allowances.count; index++) {
        const Allowance *allowance = &project->policy->allowances.items[index];
        covers_build[index] = allowance_covers_build(allowance, unit->flags);
        if (covers[index] && covers_build[index] && !allowance->functions.count) {
            project->is_allowance_used[index] = true;
            unit->allowance = unit->allowance ? unit->allowance : allowance;
            unit->allowed |=
                features_implied(unit->arch->features, allowance->features.on[unit->arch->id]);
        }
    }
    EACH (function, unit->functions) {
        allow_function(builder, function, covers_build);
    }
}

Project *project_open(Arena *arena, const Policy *policy, ProjectUnitList units) {
    Project *project = NEW(arena, Project);
    *project = (Project){arena, policy, .units = units};
    project->is_allowance_used = NEW_ARRAY(arena, bool, policy->allowances.count);
    ProjectBuilder builder = {project};
    EACH (unit, project->units) {
        unit->functions.count = unit->summaries.count;
        unit->functions.items = NEW_ARRAY(arena, ProjectFunction, unit->functions.count);
        for (size_t index = 0; index < unit->functions.count; index++) {
            ProjectFunction *function = &unit->functions.items[index];
            *function = (ProjectFunction){&unit->summaries.items[index], unit};
            PUSH(arena, project->functions, function);
        }
        if (policy->allowances.count) {
            allow_unit(&builder, unit);
        }
    }
    arena_close(&builder.scratch);
    return project;
}

const Arch *project_arch(const Project *project) {
    size_t counts[ARCH_COUNT] = {0};
    EACH (unit, project->units) {
        if (unit->triple) {
            counts[unit->arch->id]++;
        }
    }
    /* A cross build for 32-bit Arm may have a few tools for its host, which pass for AArch64's. */
    ArchId first = counts[ARCH_ARM32] > counts[ARCH_AARCH64] ? ARCH_ARM32 : 0;
    while (first < ARCH_COUNT && !counts[first]) {
        first++;
    }
    return arches[first < ARCH_COUNT ? first : 0];
}

FeatureSet unit_excess(const ProjectUnit *unit, const Allowance **allowance) {
    /* A file is also covered if allowances name all the functions by which it can be entered. */
    FeatureSet common = ALL_FEATURES;
    const Allowance *shared = NULL;
    bool has_code = false;
    EACH (function, unit->functions) {
        const FunctionSummary *summary = function->summary;
        bool is_code = summary->kind == SUMMARY_FUNCTION || summary->runs_at_start;
        has_code |= is_code && summary->enabled;
        if (is_code && (summary->is_exported || summary->runs_at_start)) {
            common &= function->allowed;
            shared = function->allowance;
        }
    }
    /* The flags that --for chooses are not the project's. */
    if (!has_code || unit->target) {
        return 0;
    }
    common = shared ? common : 0;
    if (allowance) {
        *allowance = common && !unit->allowance ? shared : unit->allowance;
    }
    return unit->enabled & ~unit->arch->features->only_on_request &
           ~(unit->baseline | unit->allowed | common);
}

FeatureSet use_lacks(const FeatureUse *use, FeatureSet given) {
    FeatureSet lacks = use->features & ~given;
    EACH (alternative, use->alternatives) {
        FeatureSet other = *alternative & ~given;
        lacks = features_count(other) < features_count(lacks) ? other : lacks;
    }
    return lacks;
}

static const char *last_name(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *use_phrase(Arena *arena, const ProjectFunction *function, const FeatureUse *use) {
    if (!function->summary->is_built) {
        return use->intrinsic;
    }
    return format(arena, "%s%s%s in %s", use->intrinsic, use->where ? " " : "",
                  use->where ? use->where : "", function->summary->name);
}

void project_report(Project *project, const ProjectUnit *unit, const ProjectFunction *function,
                    Finding finding) {
    Arena *arena = project->arena;
    if (unit && unit->member) {
        finding.message = format(arena, "%s: %s", unit->member, finding.message);
    }
    const char *key = format(arena, "%s:%u:%u:%s", finding.span.file, finding.span.line,
                             finding.span.column, finding.message);
    const size_t *index = map_get(&project->reported, key);
    if (!index) {
        index = arena_copy(arena, &project->findings.count, sizeof *index);
        map_put(arena, &project->reported, key, index);
        finding.arch = unit ? unit->arch : finding.arch;
        const char *name = function ? function->summary->name : NULL;
        finding.function = name && !function->summary->is_built ? last_name(name) : name;
        PUSH(arena, project->findings, finding);
    }
    const char *target = !unit ? NULL : unit->target ? unit->target : unit->target_name;
    if (target) {
        StringList *targets = &project->findings.items[*index].targets;
        strings_add_once(arena, targets, target);
        strings_sort(targets);
    }
}

Note allowance_note(Arena *arena, const Allowance *allowance, const Arch *arch) {
    const char *features = features_phrase(arena, arch->features, allowance->features.on[arch->id]);
    return (Note){allowance->span,
                  format(arena, "this allowance grants %s", *features ? features : "nothing")};
}
