#include "sema/gate/project.h"
#include "sema/rules/rule.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

typedef LIST(FunctionList *) Groups;

/* The copies of each inline function and template, within one program. */
static Groups copies_in(Arena *arena, const Program *program) {
    Groups groups = {0};
    Map by_symbol = {0};
    EACH (function, program->functions) {
        const FunctionSummary *summary = (*function)->summary;
        if (!summary->is_mergeable || (*function)->unit->baseline == ALL_FEATURES) {
            continue;
        }
        FunctionList *copies = map_get(&by_symbol, summary->symbol);
        if (!copies) {
            copies = NEW(arena, FunctionList);
            map_put(arena, &by_symbol, summary->symbol, copies);
            PUSH(arena, groups, copies);
        }
        PUSH(arena, *copies, *function);
    }
    return groups;
}

/* What the code that calls this copy may take for granted. */
static FeatureSet taken_for_granted(const ProjectFunction *copy) {
    return copy->unit->baseline | copy->summary->enabled;
}

static const char *level_of(const ProjectUnit *unit) {
    const char *level = "-O0";
    EACH (flag, unit->flags) {
        level = starts_with(*flag, "-O") ? *flag : level;
    }
    return level;
}

static bool is_never_inlined(const ProjectFunction *copy) {
    return copy->summary->is_never_inlined || equal(level_of(copy->unit), "-O0");
}

/* Compilers use vector extensions of their own accord only in loops. */
static FeatureSet vectorised_with(const ProjectFunction *copy) {
    const FeatureTable *table = copy->unit->arch->features;
    bool may_be_vectorised =
        copy->summary->has_loop && !is_among(level_of(copy->unit), "-O0 -O -O1 -Og -Oz");
    return may_be_vectorised
               ? copy->summary->enabled & features_listed(table, "neon,sve,sve2,dotprod,i8mm,sha3")
               : 0;
}

/* What the compiler may add to a copy. An optimiser inlines a small atomic operation, and leaves no
 * copy of it. */
static FeatureSet compiled_with(const ProjectFunction *copy) {
    const FeatureTable *table = copy->unit->arch->features;
    bool stays = is_never_inlined(copy) || copy->summary->has_loop;
    FeatureSet atomics = features_listed(table, "lse,lse128,rcpc,rcpc3");
    return vectorised_with(copy) | (stays ? copy->summary->emittable & atomics : 0);
}

static const FeatureUse *use_beyond(const ProjectFunction *copy, FeatureSet granted) {
    EACH (use, copy->summary->uses) {
        if (use_lacks(use, granted)) {
            return use;
        }
    }
    return NULL;
}

static void report(Project *project, const ProjectFunction *higher, const ProjectFunction *lower) {
    Arena *arena = project->arena;
    const FunctionSummary *summary = higher->summary;
    const FeatureTable *table = higher->unit->arch->features;
    const FeatureUse *use = use_beyond(higher, taken_for_granted(lower));
    FeatureSet features =
        use ? use_lacks(use, taken_for_granted(lower))
            : features_essential(table, compiled_with(higher) & ~taken_for_granted(lower));
    const char *names = features_phrase(arena, table, features);
    /* A loop that is inlined everywhere leaves no copy. */
    Severity severity = use || is_never_inlined(higher) ? SEVERITY_ERROR : SEVERITY_WARNING;
    Finding finding = {&rule_merged_definition, severity, summary->span, .features = features,
                       .intrinsic = use ? use->intrinsic : NULL};
    finding.message =
        format(arena, "the linker may give code for the baseline %s a copy of %s that %s %s",
               project->policy->baseline, summary->name, use ? "needs" : "is compiled with", names);
    finding.help = "make it static or always_inline, or give each build a namespace of its own";
    const ProjectFunction *copies[] = {higher, lower};
    for (size_t index = 0; index < COUNT_OF(copies); index++) {
        const ProjectFunction *copy = copies[index];
        Span span = copy->users.count ? copy->users.items[0]->summary->span
                                      : (Span){copy->unit->file, 1, 1, 1, 1};
        PUSH(arena, finding.notes,
             (Note){span, format(arena, "%s has a copy for %s", path_base_name(copy->unit->file),
                                 copy->unit->target_name)});
    }
    if (use) {
        PUSH(arena, finding.notes,
             (Note){use->span, format(arena, "the first copy calls %s", use->intrinsic)});
    }
    project_report(project, higher->unit, higher, finding);
}

static bool may_be_linked(const ProjectUnit *one, const ProjectUnit *other) {
    return !one->library || !other->library || equal(one->library, other->library);
}

/* The copy that takes least for granted, among those that may be linked with this one. */
static const ProjectFunction *lowest_beside(const ProjectFunction *higher, FunctionList copies) {
    const ProjectFunction *lowest = higher;
    EACH (copy, copies) {
        bool is_lower =
            features_count(taken_for_granted(*copy)) < features_count(taken_for_granted(lowest));
        lowest = is_lower && may_be_linked(higher->unit, (*copy)->unit) ? *copy : lowest;
    }
    return lowest;
}

/* flags-above-baseline reports a file that has no allowance. */
static void check_copies(Project *project, FunctionList copies) {
    EACH (copy, copies) {
        FeatureSet baseline = (*copy)->unit->baseline;
        if (!use_beyond(*copy, baseline) && !(compiled_with(*copy) & ~baseline)) {
            continue;
        }
        const ProjectFunction *lowest = lowest_beside(*copy, copies);
        FeatureSet granted = taken_for_granted(lowest);
        bool differs = use_beyond(*copy, granted) || compiled_with(*copy) & ~granted;
        if (differs && (*copy)->summary->enabled & ~granted) {
            report(project, *copy, lowest);
            return;
        }
    }
}

static void check(Project *project) {
    Arena arena = {0};
    EACH (program, project->programs) {
        Groups groups = copies_in(&arena, *program);
        EACH (copies, groups) {
            check_copies(project, **copies);
        }
    }
    arena_close(&arena);
}

#define TOTAL                                                                                      \
    "inline uint32_t total(uint8x16_t v) {\n"                                                      \
    "#ifdef __ARM_FEATURE_DOTPROD\n"                                                               \
    "    return vaddvq_u32(vdotq_u32(vdupq_n_u32(0), v, vdupq_n_u8(1)));\n"                        \
    "#else\n"                                                                                      \
    "    return vaddlvq_u8(v);\n"                                                                  \
    "#endif\n"                                                                                     \
    "}\n"                                                                                          \
    "\n"                                                                                           \
    "uint32_t SUM(uint8x16_t v) {\n"                                                               \
    "    return total(v);\n"                                                                       \
    "}\n"

const Rule rule_merged_definition = {
    .name = "merged-definition",
    .severity = SEVERITY_ERROR,
    .summary = "Baseline code may be linked to a copy of an inline function that needs more",
    .explanation =
        "Each C++ file that uses an inline function or a template compiles a copy of it, and the "
        "linker keeps one for all. If that is the copy of a file with higher flags, baseline code "
        "runs "
        "it too. Only copies that can differ are reported: one with intrinsics that the other's "
        "CPU lacks, "
        "an atomic operation that is not inlined, or an optimised loop that the compiler may "
        "vectorise. A loop that may be inlined everywhere gives a warning. Copies that go into "
        "different shared libraries are not merged.",
    .bad = "#include <arm_neon.h>\n\n" TOTAL,
    .good = "#include <arm_neon.h>\n\nstatic " TOTAL,
    .example_builds = "-xc++ -DSUM=sum\n-xc++ -DSUM=sum_dotprod -march=armv8.2-a+dotprod",
    .example_config = "{\"baseline\": \"armv8-a\", \"allowances\": [{\"paths\": [\"*\"], "
                      "\"compiled-with\": [\"*+dotprod\"], "
                      "\"features\": [\"dotprod\"], \"reason\": \"Dispatched\"}]}\n",
    .check_project = check,
};
