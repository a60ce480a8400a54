#include "builtins/arch/arm/features.h"
#include "sema/gate/project.h"
#include "sema/rules/rule.h"
#include "support/text.h"

/* Those tests give what SVE's first architecture has, and all but SVE. */
static bool asks_for_extension_of_sve(const ProjectFunction *function, const Feature *feature) {
    FeatureSet given = FEATURE_BIT(FULLFP16) | FEATURE_BIT(V8_3A);
    return function->unit->arch->features == &arm_features &&
           feature_bit(feature) == FEATURE_BIT(SVE) && (function->tested & given) == given;
}

static void report(Project *project, const ProjectFunction *function, const FeatureUse *use,
                   const Feature *feature) {
    Arena *arena = project->arena;
    const FeatureTable *table = function->unit->arch->features;
    FeatureSet tested = features_essential(table, function->tested & ~function->unit->baseline);
    Finding finding = {&rule_above_baseline, rule_above_baseline.severity, .span = use->span,
                       .intrinsic = use->intrinsic, .features = feature_bit(feature)};
    finding.message =
        format(arena, "%s needs %s, which the baseline %s lacks%s",
               use_phrase(arena, function, use), feature->name, project->policy->baseline,
               function->allowance ? " and the allowance does not grant" : "");
    if (function->allowance) {
        PUSH(arena, finding.notes,
             allowance_note(arena, function->allowance, function->unit->arch));
        finding.help = format(arena, "if the callers of %s test for %s, add it to the allowance",
                              function->summary->name, feature->name);
    } else if (function->summary->is_built && asks_for_extension_of_sve(function, feature)) {
        finding.help =
            "a test for an extension of SVE leads here, which a CPU with only SME may pass; "
            "test for SVE itself too";
    } else if (function->summary->is_built && tested) {
        finding.help =
            format(arena, "the tests on the way to %s give %s; they must also ask for %s",
                   function->summary->name, features_phrase(arena, table, tested), feature->name);
    } else if (function->summary->is_machine_code) {
        finding.help =
            format(arena,
                   "%s; if it is called only after a run-time test for %s, give it an allowance in "
                   ".neoncheck.json",
                   function->summary->is_hand_written ? "check it together with its callers"
                                                      : "rebuild it for the baseline",
                   feature->name);
    } else {
        finding.help = format(arena,
                              "give this code a function with a target attribute, or an allowance "
                              "in .neoncheck.json, and call it only after a run-time test for %s",
                              feature->name);
    }
    project_report(project, function->unit, function, finding);
}

static void check(Project *project) {
    EACH (function, project->functions) {
        FeatureSet reported = 0;
        EACH (use, (*function)->summary->uses) {
            FeatureSet excess =
                (*function)->excess[use - (*function)->summary->uses.items] & ~reported;
            EACH_FEATURE (feature, (*function)->unit->arch->features, excess) {
                report(project, *function, use, feature);
            }
            reported |= excess;
        }
    }
}

const Rule rule_above_baseline = {
    .name = "above-baseline",
    .severity = SEVERITY_ERROR,
    .summary = "An intrinsic needs a feature that the oldest supported CPU lacks",
    .explanation = "The flags enable the feature, so the code compiles, and then dies with SIGILL "
                   "on the baseline CPU. Code that is dispatched at run time is left alone: a "
                   "function with a target attribute, or one that an allowance covers, as far as "
                   "the allowance goes. Each function is reported once for each feature.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "uint8x16_t encrypt_round(uint8x16_t block, uint8x16_t key) {\n"
           "    return vaeseq_u8(block, key);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "__attribute__((target(\"+crypto\")))\n"
            "uint8x16_t encrypt_round(uint8x16_t block, uint8x16_t key) {\n"
            "    return vaeseq_u8(block, key);\n"
            "}\n",
    .example_options = "--baseline=raspberry-pi-4 -- -march=armv8-a+crypto",
    .check_project = check,
};
