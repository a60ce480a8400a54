#include "builtins/families/neon/replacements.h"
#include "sema/facts/queries.h"
#include "sema/judge/fallback.h"
#include "sema/judge/report.h"
#include "sema/rules/rule.h"

static const char *guard_help(const Judge *judge) {
    return judge->pass->target->arch->id == ARCH_AARCH64 ? "guard it with #ifndef __aarch64__"
                                                         : "guard it with #ifdef __aarch64__";
}

static void report_intrinsic(Judge *judge, const Call *call) {
    Lack absence = call->callee->absence;
    if (absence.complaint) {
        /* A target attribute may choose another instruction set. */
        bool is_retargeted = call->site.function && call->site.function->target.attribute;
        if (!call->is_declared || (call->is_emitted && !is_retargeted)) {
            report_call(judge, &rule_unavailable_intrinsic, call, "%s %s", call->name,
                        absence.complaint)
                ->help = absence.help;
        }
        return;
    }
    if (call->callee->family->arches == ARCH_BIT(judge->pass->target->arch->id)) {
        if (call->is_emitted) {
            report(judge, &rule_unavailable_intrinsic, call->site,
                   "%s is declared, but this Clang cannot compile it for any %s target", call->name,
                   judge->pass->target->arch->title);
        }
        return;
    }
    Finding *finding =
        report_call(judge, &rule_unavailable_intrinsic, call, "%s does not exist on %s", call->name,
                    judge->pass->target->arch->title);
    const char *advice = judge->pass->target->arch->id == ARCH_AARCH64
                             ? NULL
                             : replacement_for(judge->arena, call->name);
    finding->help =
        advice ? format(judge->arena, "on 32-bit Arm, use %s; or %s", advice, guard_help(judge))
               : guard_help(judge);
    const char *fallback =
        fallback_help(judge, call->site,
                      judge->pass->target->arch->id == ARCH_AARCH64 ? "under __aarch64__"
                                                                    : "without __aarch64__");
    finding->help = fallback ? fallback : finding->help;
    add_guard_note(judge, finding, call->site,
                   judge->pass->target->arch->id == ARCH_AARCH64 ? "32-bit Arm" : "AArch64");
}

static void report_type(Judge *judge, const TypeUse *use) {
    const Target *target = judge->pass->target;
    VectorType type;
    const Family *owner = family_of_type_for(target, use->name, &type);
    if (owner && owner->replaces) {
        report(judge, &rule_unavailable_intrinsic, use->site, "the type %s is %s's, but %s has %s",
               use->name, owner->replaces->title, target->name, owner->title)
            ->help = "its vectors have 128 bits, in tuples of two or four, and no lanes of doubles "
                     "or polynomials";
        return;
    }
    bool is_late = target->arch->id == ARCH_AARCH64 && owner != &family_acle;
    report(judge, &rule_unavailable_intrinsic, use->site, "the type %s does not exist on %s%s",
           use->name, target->arch->title, is_late ? " with this Clang" : "")
        ->help = is_late ? NULL : guard_help(judge);
}

static void check(Judge *judge) {
    const Pass *pass = judge->pass;
    EACH (call, judge->facts->calls) {
        if (is_absent(judge->pass, *call) &&
            !(pass->gcc && gcc_ever_has_intrinsic(pass->gcc, (*call)->name))) {
            report_intrinsic(judge, *call);
        }
    }
    EACH (use, judge->facts->type_uses) {
        if (!use->is_declared && !(pass->gcc && gcc_ever_has_type(pass->gcc, use->name)) &&
            !(features_for_type(pass, use->name) & ~pass->target->features)) {
            report_type(judge, use);
        }
    }
}

const Rule rule_unavailable_intrinsic = {
    .name = "unavailable-intrinsic",
    .severity = SEVERITY_ERROR,
    .summary = "An intrinsic or NEON type does not exist on this architecture",
    .explanation =
        "About two in five intrinsics exist only on AArch64, among them division, reductions "
        "across lanes and everything on doubles. __ARM_NEON and __ARM_ARCH >= 8 are true on "
        "32-bit Arm as well, so neither guards them. A project's own fallback with the "
        "intrinsic's name is left alone.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "float total(float32x2_t pair) {\n"
           "    return vaddv_f32(pair);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "float total(float32x2_t pair) {\n"
            "    return vget_lane_f32(vpadd_f32(pair, pair), 0);\n"
            "}\n",
    .example_options = "--for=armv7-a",
    .check = check,
};
