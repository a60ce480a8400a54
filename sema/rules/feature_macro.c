#include "builtins/arch/arm/features.h"
#include "builtins/arch/arm/macros.h"
#include "sema/facts/queries.h"
#include "sema/judge/condition.h"
#include "sema/judge/report.h"
#include "sema/rules/rule.h"

#include <string.h>

/* Real macros that some compilers or targets leave undefined although they have the feature. */
static const struct {
    const char *narrow, *portable;
    FeatureSet feature;
    const char *why;
} narrow_macros[] = {
    {"__ARM_NEON__", "__ARM_NEON", FEATURE_BIT(NEON), "is not defined on AArch64, except by Apple"},
    {"__ARM_FEATURE_CRYPTO", "__ARM_FEATURE_AES", FEATURE_BIT(AES), "needs both aes and sha2"},
    {"__ARM_FEATURE_CRYPTO", "__ARM_FEATURE_SHA2", FEATURE_BIT(SHA2), "needs both aes and sha2"},
    {"__ARM_VFPV4__", "__ARM_FEATURE_FMA", FEATURE_BIT(VFP4), "is defined only by 32-bit Clang"},
};

/* A macro's name in the condition of a branch. */
typedef struct {
    const Branch *branch;
    const char *name;
    Excerpt excerpt;
} MacroTest;

static bool is_own_macro(Judge *judge, const char *name) {
    EACH (file, judge->facts->files) {
        if (strings_contain(file->defined, name)) {
            return true;
        }
    }
    EACH (flag, judge->pass->unit->flags) {
        if (starts_with(*flag, "-U") && equal(*flag + 2, name)) {
            return true;
        }
    }
    return !judge->pass->gcc && macro_is_defined(judge->macros, name);
}

/* Never safe: it turns on code that the project may not have compiled before. */
static void offer_name(Judge *judge, Finding *finding, MacroTest test, const char *right) {
    offer_replacement(judge, finding, test.excerpt, right, format(judge->arena, "test %s", right),
                      false);
}

static Site site_of(MacroTest test) {
    return (Site){{test.excerpt.source, test.excerpt.start}};
}

static void check_spelling(Judge *judge, MacroTest test) {
    const char *right = NULL;
    if (!arm_macro_is_mistake(test.name, &right) || is_own_macro(judge, test.name) ||
        (right && text_names(test.branch->condition, right))) {
        return;
    }
    Finding *finding =
        report(judge, &rule_feature_macro, site_of(test), "no compiler defines %s%s", test.name,
               right ? format(judge->arena, "; did you mean %s?", right) : "");
    finding->help = right ? format(judge->arena, "test %s", right)
                          : "`neoncheck explain FEATURE` names the macro of each feature";
    if (right) {
        offer_name(judge, finding, test, right);
    }
}

/* What the text of a branch says about the NEON code in it. */
typedef struct {
    bool has_neon, cannot_run;
    FeatureSet needs;
} BranchContents;

static Lexer body_of(const Branch *branch) {
    return branch ? (Lexer){branch->body, branch->body_end} : (Lexer){0};
}

static bool is_refusal(const Branch *branch) {
    Lexer lexer = body_of(branch);
    return token_is(lexer_next(&lexer), "#") && token_is(lexer_next(&lexer), "error");
}

static BranchContents contents_of(Judge *judge, const Branch *branch) {
    const Target *target = judge->pass->target;
    BranchContents contents = {0};
    Lexer lexer = body_of(branch);
    for (Token previous = {0}, token; (token = lexer_next(&lexer)).kind; previous = token) {
        const char *word = copy_bytes(judge->arena, token.start, token.size);
        const Intrinsic *first = intrinsic_for(judge->pass->target, token.start, token.size);
        const Intrinsic *intrinsic = definition_for(first, target->arch);
        contents.needs |=
            intrinsic ? features_for_call(judge->arena, judge->pass, intrinsic, target->features)
                      : 0;
        contents.has_neon |= first || strstr(word, "arm_neon") ||
                             ((token_is(previous, "define") || token_is(previous, "include")) &&
                              strcasestr(word, "neon"));
        /* Assembly is written for one architecture, whatever the guard says. */
        contents.cannot_run |=
            (first && !intrinsic) || equal(word, "asm") || starts_with(word, "__asm");
    }
    contents.cannot_run |= (contents.needs & ~target->features) != 0;
    return contents;
}

static bool is_worth_having(BranchContents dropped, BranchContents kept, FeatureSet feature) {
    if (feature == FEATURE_BIT(NEON)) {
        return dropped.has_neon && !dropped.cannot_run && !kept.has_neon;
    }
    /* On AArch64 every CPU has FMA, so no intrinsic lists it as a need. */
    bool is_used = (dropped.needs & feature) || (feature == FEATURE_BIT(VFP4) && dropped.has_neon);
    return is_used && !dropped.cannot_run && !(kept.needs & feature & ~FEATURE_BIT(VFP4));
}

static void check_reach(Judge *judge, MacroTest test, size_t row) {
    const char *portable = narrow_macros[row].portable;
    FeatureSet feature = narrow_macros[row].feature;
    if (!(judge->pass->target->features & feature) ||
        text_names(test.branch->condition, portable) || macro_holds(judge, test.name) ||
        is_own_macro(judge, test.name)) {
        return;
    }
    const Branch *kept = branch_taken(test.branch);
    const Branch *wanted = NULL;
    if (!branch_taken_if_defined(judge, test.branch, test.name, &wanted) || wanted == kept) {
        return;
    }
    BranchContents dropped = contents_of(judge, wanted);
    const char *effect = "drops NEON code that the target can run";
    if (!is_worth_having(dropped, contents_of(judge, kept), feature)) {
        if (feature != FEATURE_BIT(NEON) || dropped.cannot_run || !is_refusal(kept) ||
            is_refusal(wanted)) {
            return;
        }
        effect = "refuses a target that has NEON";
    }
    Finding *finding = report(judge, &rule_feature_macro, site_of(test), "%s %s, so this guard %s",
                              test.name, narrow_macros[row].why, effect);
    finding->help = format(judge->arena, "test %s", portable);
    offer_name(judge, finding, test, portable);
}

static void check_branch(Judge *judge, const Branch *branch) {
    Lexer lexer = branch->condition;
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (token.kind != TOKEN_WORD || token.start[0] != '_') {
            continue;
        }
        unsigned start = (unsigned)(token.start - branch->source->bytes);
        MacroTest test = {branch,
                          copy_bytes(judge->arena, token.start, token.size),
                          {branch->source, start, start + (unsigned)token.size}};
        check_spelling(judge, test);
        for (size_t row = 0; row < COUNT_OF(narrow_macros); row++) {
            if (equal(test.name, narrow_macros[row].narrow)) {
                check_reach(judge, test, row);
            }
        }
    }
}

static void check(Judge *judge) {
    EACH (file, judge->facts->files) {
        EACH (branch, file->branches) {
            if (branch_is_reached(*branch)) {
                check_branch(judge, *branch);
            }
        }
    }
}

const Rule rule_feature_macro = {
    .name = "feature-macro",
    .severity = SEVERITY_WARNING,
    .summary = "An #if tests a misspelt macro, or drops NEON code that the target could run",
    .explanation =
        "An undefined macro is simply false, so the build succeeds with the slow path. This "
        "reports __ARM_* names that no compiler defines, and guards that rest on __ARM_NEON__, "
        "__ARM_FEATURE_CRYPTO or __ARM_VFPV4__ alone where the target has the feature but not "
        "that macro. Macros of newer compilers and a project's own are left alone.",
    .bad = "#ifdef __ARM_NEON__\n"
           "#include <arm_neon.h>\n"
           "\n"
           "void clear(uint8_t *block) {\n"
           "    vst1q_u8(block, vdupq_n_u8(0));\n"
           "}\n"
           "#endif\n",
    .good = "#ifdef __ARM_NEON\n"
            "#include <arm_neon.h>\n"
            "\n"
            "void clear(uint8_t *block) {\n"
            "    vst1q_u8(block, vdupq_n_u8(0));\n"
            "}\n"
            "#endif\n",
    .check = check,
};
