#include "builtins/arch/arm/features.h"
#include "sema/gate/project.h"
#include "sema/rules/rule.h"
#include "support/text.h"

#include <string.h>

/* The usual flags for 32-bit Arm start at Armv7. */
static const char *flags_that_run(Arena *arena, const ProjectUnit *unit, FeatureSet granted) {
    if (unit->arch->id != ARCH_ARM32 || granted & FEATURE_BIT(V7)) {
        return smallest_target_flags(arena, unit->arch, unit->enabled & granted);
    }
    return format(arena, "-march=%s -marm %s",
                  granted & FEATURE_BIT(V6K)  ? "armv6k"
                  : granted & FEATURE_BIT(V6) ? "armv6"
                  : granted & DSP_FEATURES    ? "armv5te"
                                              : "armv4t",
                  granted & FEATURE_BIT(VFP2) ? "-mfpu=vfp" : "-mfloat-abi=soft");
}

static void check_unit(Project *project, const ProjectUnit *unit) {
    Arena *arena = project->arena;
    const Allowance *allowance = NULL;
    FeatureSet excess = unit_excess(unit, &allowance);
    if (!excess) {
        return;
    }
    Finding finding = {&rule_flags_above_baseline, rule_flags_above_baseline.severity,
                       .span = {unit->file, 1, 1, 1, 1}, .features = excess};
    finding.message =
        format(arena,
               "%s lets the compiler use %s anywhere in this file, which the "
               "baseline %s lacks%s",
               unit->target_name, features_phrase(arena, unit->arch->features, excess),
               project->policy->baseline, allowance ? " and the allowance does not grant" : "");
    if (allowance) {
        PUSH(arena, finding.notes, allowance_note(arena, allowance, unit->arch));
    }
    finding.help = format(arena,
                          "compile it with %s; or, if its callers test for these features, "
                          "allow them in .neoncheck.json",
                          flags_that_run(arena, unit, unit->baseline | unit->allowed));
    project_report(project, unit, NULL, finding);
}

static bool names_one_by_one(const Allowance *allowance) {
    EACH (pattern, allowance->paths) {
        if (strchr(*pattern, '*')) {
            return false;
        }
    }
    return allowance->paths.count > 0;
}

/* The builds of one file are variants if an allowance picks each by its flags, and either names the
 * file or finds them in libraries of their own. Otherwise they may be one kernel, built for a
 * static and for a shared library. Where the run leads to one, its entries are judged instead. */
static bool lacks_baseline_variant(const ProjectUnit *first, size_t count, const Map *entered) {
    size_t commands = 0;
    bool are_named = true;
    bool are_apart = true;
    for (const ProjectUnit *unit = first; unit < first + count; unit++) {
        if (!unit->allowance || !unit->allowance->compiled_with.count || unit->target ||
            !(unit->enabled & unit->allowed & ~unit->baseline) ||
            map_get_bytes(entered, (const void *)&unit, sizeof(const void *))) {
            return false;
        }
        commands += 1 + unit->repeats;
        are_named &= names_one_by_one(unit->allowance);
        are_apart &= unit->library != NULL;
    }
    return commands > 1 && (are_named || are_apart);
}

static void report_variants(Project *project, const ProjectUnit *unit) {
    Arena *arena = project->arena;
    Finding finding = {&rule_flags_above_baseline, rule_flags_above_baseline.severity,
                       .span = {unit->file, 1, 1, 1, 1},
                       .features = unit->enabled & unit->allowed & ~unit->baseline};
    finding.message =
        format(arena, "this file is built in variants, and none is for the baseline %s",
               project->policy->baseline);
    finding.help = format(arena,
                          "compile one with %s; or, if the fallback is elsewhere, give the file an "
                          "allowance without \"compiled-with\"",
                          flags_that_run(arena, unit, unit->baseline));
    PUSH(arena, finding.notes, allowance_note(arena, unit->allowance, unit->arch));
    project_report(project, unit, NULL, finding);
}

/* The driver sorts units by file. */
static void check_variants(Project *project) {
    Arena scratch = {0};
    Map entered = {0};
    EACH (entry, project->entries) {
        if (entry->target && !equal(entry->target->unit->file, entry->function->unit->file)) {
            map_put_bytes(&scratch, &entered, (const void *)&entry->target->unit,
                          sizeof(const void *), entry);
        }
    }
    for (size_t start = 0, end = 0; start < project->units.count; start = end) {
        const ProjectUnit *first = &project->units.items[start];
        while (end < project->units.count && equal(project->units.items[end].file, first->file)) {
            end++;
        }
        if (lacks_baseline_variant(first, end - start, &entered)) {
            report_variants(project, first);
        }
    }
    arena_close(&scratch);
}

static void check(Project *project) {
    EACH (unit, project->units) {
        check_unit(project, unit);
    }
    check_variants(project);
}

const Rule rule_flags_above_baseline = {
    .name = "flags-above-baseline",
    .severity = SEVERITY_WARNING,
    .summary = "A file's flags let the compiler emit instructions that the oldest CPU lacks",
    .explanation = "The compiler uses what -march and -mcpu enable without being asked: with +sha3 "
                   "it fuses plain XORs into EOR3, and from armv8.1-a on it inlines LSE atomics. "
                   "So the file can die with SIGILL though it calls no such intrinsic. Features "
                   "that only intrinsics reach, such as aes, do not count. A file that is built in "
                   "variants must keep one for the baseline.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "uint32x4_t mix(uint32x4_t a, uint32x4_t b, uint32x4_t c) {\n"
           "    return veorq_u32(veorq_u32(a, b), c);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "/* mix has moved to a file that is compiled with -march=armv8.2-a. */\n"
            "uint32x4_t mix(uint32x4_t a, uint32x4_t b, uint32x4_t c);\n",
    .example_options = "--baseline=cortex-a76 -- -march=armv8.2-a+sha3",
    .check_project = check,
};
