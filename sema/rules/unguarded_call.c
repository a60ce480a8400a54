#include "builtins/arch/arm/features.h"
#include "builtins/arch/arm/runtime_tests.h"
#include "sema/gate/absent_tests.h"
#include "sema/rules/rule.h"
#include "support/text.h"

#include <string.h>

static TestKind usual_test(const ProjectUnit *unit) {
    const char *triple = unit->triple;
    if (strstr(triple, "-apple")) {
        return TEST_SYSCTL;
    }
    if (strstr(triple, "-windows") || strstr(triple, "-w64")) {
        return TEST_WINDOWS;
    }
    return unit->arch->id == ARCH_AARCH64 ? TEST_HWCAP_AARCH64 : TEST_HWCAP_ARM32;
}

/* Without those that the others prove. */
static FeatureSet features_tested(const FeatureTable *table, FeatureSet proved) {
    FeatureSet tested = proved;
    EACH_FEATURE (feature, table, table == &arm_features ? proved : 0) {
        FeatureSet others = tested & ~feature_bit(feature);
        tested = features_proved(others) & feature_bit(feature) ? others : tested;
    }
    return tested;
}

static const char *help_for(Arena *arena, const DispatchEntry *entry) {
    const ProjectUnit *unit = entry->function->unit;
    const FeatureTable *table = unit->arch->features;
    if (entry->kind == ENTRY_START) {
        return "move it to a file that is compiled for the baseline, or run it on first use";
    }
    StringList tests = {0};
    EACH_FEATURE (feature, table, features_essential(table, entry->missing)) {
        const RuntimeTest *test =
            table == &arm_features
                ? runtime_test_for_use(usual_test(unit), feature_bit(feature), entry->intrinsic)
                : NULL;
        PUSH(arena, tests,
             test ? runtime_test_code(arena, test) : format(arena, "a test for %s", feature->name));
    }
    return format(arena, "guard the %s with %s%s", entry->kind == ENTRY_CALL ? "call" : "choice",
                  strings_join(arena, tests, " and "),
                  entry->is_only_flags ? ", or compile it with less" : "");
}

static const char *guard_phrase(Arena *arena, const DispatchEntry *entry) {
    const ProjectUnit *unit = entry->function->unit;
    const FeatureTable *table = unit->arch->features;
    FeatureSet tested = features_tested(table, entry->tested) & ~unit->baseline;
    const char *what = entry->kind == ENTRY_CALL ? "call" : "choice";
    if (entry->kind == ENTRY_START) {
        return "and it runs when the program starts, on every CPU";
    }
    FeatureSet taken_for_granted = features_required(table, entry->missing) &
                                   features_required(table, tested) & ~entry->tested;
    if (table == &arm_features && taken_for_granted & FEATURE_BIT(SVE)) {
        return format(
            arena,
            "but the %s's guard tests only %s, which a CPU with SME and no SVE may report too",
            what, features_phrase(arena, table, tested));
    }
    return tested ? format(arena, "but the %s's guard proves only %s", what,
                           features_phrase(arena, table, tested))
                  : format(arena, "and the %s has no run-time test for it", what);
}

static void report(Project *project, const DispatchEntry *entry) {
    Arena *arena = project->arena;
    const ProjectUnit *unit = entry->function->unit;
    Finding finding = {&rule_unguarded_call,
                       entry->is_only_flags ? SEVERITY_WARNING : SEVERITY_ERROR,
                       entry->span,
                       .help = help_for(arena, entry),
                       .intrinsic = entry->intrinsic,
                       .features = entry->missing,
                       .notes = entry->chain};
    finding.message = format(arena, "%s %s %s, which the baseline %s lacks, %s", entry->callee,
                             entry->is_only_flags ? "is compiled with" : "needs",
                             features_phrase(arena, unit->arch->features, entry->missing),
                             project->policy->baseline, guard_phrase(arena, entry));
    project_report(project, unit, entry->function, finding);
}

static void check(Project *project) {
    AbsentTests absent = absent_tests_find(project);
    EACH (test, absent) {
        project_report(
            project, test->function->unit, test->function,
            (Finding){&rule_unguarded_call, SEVERITY_ERROR, test->span, test->message, test->help});
    }
    EACH (entry, project->entries) {
        if (entry->verdict == ENTRY_UNGUARDED) {
            report(project, entry);
        }
    }
}

#define KERNEL                                                                                     \
    "\n"                                                                                           \
    "__attribute__((target(\"arch=armv8.2-a+dotprod\")))\n"                                        \
    "static uint32_t sum_dotprod(uint8x16_t v) {\n"                                                \
    "    return vaddvq_u32(vdotq_u32(vdupq_n_u32(0), v, vdupq_n_u8(1)));\n"                        \
    "}\n"                                                                                          \
    "\n"

const Rule rule_unguarded_call = {
    .name = "unguarded-call",
    .severity = SEVERITY_ERROR,
    .summary = "Baseline code calls a function that needs more, without the right run-time test",
    .explanation =
        "A function with a target attribute or an allowance is safe only while its "
        "callers test the CPU. Here it is called, or its address is stored, returned or handed on, "
        "with no test or with a test for another feature. Conditions on data guard nothing. Static "
        "initialisers and "
        "constructor functions run on every CPU. The finding is a warning if no intrinsic needs "
        "the feature, and only "
        "the function's flags or attribute let the compiler use it.",
    .bad = "#include <arm_neon.h>\n" KERNEL "uint32_t sum(uint8x16_t v) {\n"
           "    return sum_dotprod(v);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "#include <sys/auxv.h>\n" KERNEL "uint32_t sum(uint8x16_t v) {\n"
            "    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? sum_dotprod(v) : vaddlvq_u8(v);\n"
            "}\n",
    .example_options = "--baseline=cortex-a53",
    .check_project = check,
};
