#include "builtins/families/neon/replacements.h"
#include "sema/assembler/assembler_target.h"
#include "sema/facts/queries.h"
#include "sema/judge/fallback.h"
#include "sema/judge/gcc_view.h"
#include "sema/judge/report.h"
#include "sema/parse/stand_ins/stand_ins.h"
#include "sema/rules/rule.h"

#include <string.h>

static const char *guard_for(Arena *arena, const FeatureTable *table, FeatureSet features) {
    StringList macros = {0};
    EACH_FEATURE (feature, table, features) {
        if (feature->macro) {
            PUSH(arena, macros, feature->macro);
        }
    }
    if (macros.count <= 1) {
        return macros.count ? format(arena, "#ifdef %s", macros.items[0]) : NULL;
    }
    return format(arena, "#if defined(%s)", strings_join(arena, macros, ") && defined("));
}

static const char *flags_remedy(Judge *judge, FeatureSet missing) {
    const Target *target = judge->pass->target;
    const char *flags = target->arch->flags_adding(judge->arena, target, missing);
    if (!strings_contain(target->flags, "-mgeneral-regs-only")) {
        return format(judge->arena, "compile with %s", flags);
    }
    return !(missing & ~target->arch->universal)
               ? "compile without -mgeneral-regs-only"
               : format(judge->arena, "compile with %s and without -mgeneral-regs-only", flags);
}

/* `is_local` if a target attribute can supply the features. */
static const char *help_for(Judge *judge, Site site, bool is_local, FeatureSet missing) {
    Arena *arena = judge->arena;
    const FeatureTable *table = judge->pass->target->arch->features;
    const char *remedy = flags_remedy(judge, missing);
    const char *guard = guard_for(arena, table, missing);
    if (site.function && site.function->target.attribute && is_local) {
        return format(arena, "add %s to the target attribute of %s, or %s",
                      features_phrase(arena, table, missing), site.function->name, remedy);
    }
    if (!guard) {
        return remedy;
    }
    const char *fallback = fallback_help(judge, site, format(arena, "unless %s holds", guard));
    if (fallback) {
        return format(arena, "%s; or %s", remedy, fallback);
    }
    bool is_arm32 = judge->pass->target->arch->id == ARCH_ARM32;
    const char *recipe = is_arm32 && site.intrinsic ? replacement_for(arena, site.intrinsic) : NULL;
    return format(arena, "%s, or guard the %s with %s%s%s", remedy,
                  site.intrinsic ? "call" : "code", guard, recipe ? "; without it, use " : "",
                  recipe ? recipe : "");
}

/* `call` is NULL for what only Clang's complaint tells of. */
static void report_missing(Judge *judge, const Family *family, const Call *call, Site site,
                           const char *subject, FeatureSet missing) {
    Arena *arena = judge->arena;
    bool is_local = !call || call->is_declared;
    const Function *function = site.function;
    const char *target = judge->pass->target->name;
    if (function && function->target.attribute && is_local) {
        target = format(arena, "%s with target(\"%s\")", target, function->target.attribute);
    }
    const FeatureTable *table = judge->pass->target->arch->features;
    FeatureSet named = features_essential(table, missing);
    const char *phrase = features_phrase(arena, table, named);
    Lack lack = family->describe_lack ? family->describe_lack(arena, call ? call->callee : NULL,
                                                              judge->pass->target, named)
                                      : (Lack){.help = help_for(judge, site, is_local, named)};
    Finding *finding =
        lack.complaint
            ? report(judge, &rule_missing_feature, site, "%s %s", subject, lack.complaint)
            : report(judge, &rule_missing_feature, site, "%s needs %s, which %s lacks", subject,
                     phrase, target);
    finding->features = named;
    finding->help = lack.help;
    add_guard_note(judge, finding, site, phrase);
    if (function && function->gcc_pragmas.count && !judge->pass->unit->is_built_by_gcc) {
        finding->help = format(arena, "Clang ignores #pragma GCC target; %s", finding->help);
    }
}

static void report_unknown(Judge *judge, const Call *call) {
    Arena *arena = judge->arena;
    const Callee *callee = call->callee;
    Text expressions = {.arena = arena};
    text_add(&expressions, callee->builtin ? callee->builtin->features : "");
    for (unsigned index = 0; callee->intrinsic && index < callee->intrinsic->use_count; index++) {
        const Builtin *record =
            registry_find(callee->registry, callee->intrinsic->uses[index].builtin);
        text_printf(&expressions, ",%s,%s", record ? record->features : "",
                    callee->intrinsic->features);
    }
    StringList names =
        features_unknown(arena, judge->pass->target->arch->features, text_string(&expressions));
    report(judge, &rule_missing_feature, call->site, "%s needs %s, which %s is not known to have",
           call->name, strings_join(arena, names, " or "), judge->pass->target->name)
        ->help = "its record names a feature that this version of neoncheck does not know";
}

static const char *function_key(Arena *arena, const Function *function) {
    return format(arena, "%p:%u", function ? (const void *)function->place.source : NULL,
                  function ? function->place.offset : 0);
}

/* Clang complains at every use of a type whose feature is missing. One finding tells as much. */
static void check_complaint(Judge *judge, Diagnostic *diagnostic, Map *told) {
    EACH_FAMILY(family, judge->pass->target->arch) {
        FeatureSet needs = 0;
        const char *subject =
            family->lacked_in ? family->lacked_in(judge->arena, diagnostic->message, &needs) : NULL;
        /* A name that is undeclared in spite of the features only lacks its header. */
        if (!subject || (diagnostic->undeclared && !(needs & ~judge->pass->target->features))) {
            continue;
        }
        diagnostic->is_claimed = true;
        judge->is_settled |= diagnostic->undeclared != NULL; /* it spoils the code around it */
        Site site = site_at(judge, diagnostic->place, NULL);
        const char *key = function_key(judge->arena, site.function);
        /* GCC's pragma gives features that Clang's parser knows nothing of. */
        bool has_pragma = site.function && site.function->gcc_pragmas.count &&
                          !(needs & ~features_at(judge->pass, site));
        if (!map_get(told, key) && !has_pragma && judge->pass->compiler == AS_CLANG) {
            report_missing(judge, family, NULL, site, subject, needs);
        }
        map_put(judge->arena, told, key, diagnostic);
    }
}

static void check_type(Judge *judge, const TypeUse *use, Map *told) {
    const Pass *pass = judge->pass;
    FeatureSet missing =
        use->is_declared ? 0 : features_for_type(pass, use->name) & ~pass->target->features;
    const char *key = missing ? function_key(judge->arena, use->site.function) : NULL;
    if (key && !map_get(told, key)) {
        VectorType type;
        report_missing(judge, family_of_type_for(pass->target, use->name, &type), NULL, use->site,
                       format(judge->arena, "the type %s", use->name), missing);
        map_put(judge->arena, told, key, use);
    }
}

/* Some targets cannot so much as include the header. All that follows from that is one fault. */
static bool check_header(Judge *judge, const Inclusion *inclusion) {
    const Header *header = inclusion->header;
    const Target *target = judge->pass->target;
    const FeatureTable *table = target->arch->features;
    FeatureSet needs = header->family->replaces ? header->family->base : header->needs;
    FeatureSet missing = needs & ~target->features;
    bool is_refused = false;
    EACH (diagnostic, judge->facts->diagnostics) {
        const Source *source = diagnostic->place.source;
        is_refused |= (is_stand_in(source) || (source && header_at(source->path) == header)) &&
                      !diagnostic->is_warning;
    }
    if (!is_refused || !missing) {
        return false;
    }
    Finding *finding = report(judge, &rule_missing_feature, (Site){inclusion->place},
                              "%s needs %s, which %s lacks", header->name,
                              features_phrase(judge->arena, table, missing), target->name);
    finding->features = missing;
    bool is_attainable = header->family->arches & ARCH_BIT(target->arch->id);
    finding->help =
        format(judge->arena, "%s%sguard the %s code with %s",
               is_attainable ? flags_remedy(judge, missing) : "", is_attainable ? ", or " : "",
               header->family->title, guard_for(judge->arena, table, missing));
    EACH (diagnostic, judge->facts->diagnostics) {
        diagnostic->is_claimed = true;
    }
    judge->is_settled = true;
    return true;
}

static bool does_gcc_accept(const Judge *judge, const Call *call) {
    return judge->pass->compiler == AS_GCC &&
           (!call->callee->intrinsic || !call->is_declared || gcc_accepts_call(judge, call));
}

static void report_instruction(Judge *judge, const Refused *refused) {
    Arena *arena = judge->arena;
    const Target *target = judge->pass->target;
    const Function *function = refused->site.function;
    bool is_taken_away = need_is_met(refused->need, refused->available);
    FeatureSet given = is_taken_away ? 0 : refused->available;
    FeatureSet missing =
        features_essential(target->arch->features, need_nearest(refused->need, given) & ~given);
    const char *lack = function && function->target.attribute
                           ? format(arena, "%s with target(\"%s\") lacks", target->name,
                                    function->target.attribute)
                           : format(arena, "%s lacks", target->name);
    Finding *finding = report(judge, &rule_missing_feature, refused->site,
                              "%.*s needs %s, which %s", (int)strcspn(refused->text, " "),
                              refused->text, need_phrase(arena, refused->need, given),
                              is_taken_away ? "an earlier directive leaves out" : lack);
    finding->features = missing;
    const char *directive = directive_adding(arena, target, missing);
    finding->help =
        is_taken_away ? format(arena, "write %s before it", directive)
                      : format(arena, "%s; or, if a test at run time guards it, write %s before it",
                               help_for(judge, refused->site, true, missing), directive);
    add_note(judge, finding, refused->in_macro, "in this line of an assembler macro");
}

static void check_inline_call(Judge *judge, const InlineCall *call) {
    const FunctionTarget *callee = &call->callee->target;
    FeatureSet missing = callee->features & ~features_at(judge->pass, call->site);
    if (missing && call->is_emitted && callee->attribute && !callee->is_multiversioned &&
        judge->pass->compiler == AS_CLANG) {
        const char *subject =
            format(judge->arena, "%s, which is always inlined,", call->callee->name);
        report_missing(judge, &(Family){0}, NULL, call->site, subject, missing);
    }
}

static void check(Judge *judge) {
    EACH (inclusion, judge->facts->inclusions) {
        if (check_header(judge, inclusion)) {
            return;
        }
    }
    EACH (refused, judge->assembly.refused) {
        if (refused->need) {
            report_instruction(judge, refused);
        }
    }
    EACH (call, judge->facts->inline_calls) {
        check_inline_call(judge, call);
    }
    Map told = {0}; /* the functions whose calls explain what Clang complains of */
    EACH (item, judge->facts->calls) {
        const Call *call = *item;
        /* Whether a header declares a name depends on the file's flags alone. */
        FeatureSet missing =
            call->needs & ~(call->is_declared ? features_at(judge->pass, call->site)
                                              : judge->pass->target->features);
        if ((!missing && !call->needs_unknown && !call->verdict.is_forbidden) ||
            (!call->is_emitted && call->is_declared) || is_absent(judge->pass, call) ||
            does_gcc_accept(judge, call)) {
            continue;
        }
        if (call->callee->family->lacked_in || call->callee->family->type_needs) {
            map_put(judge->arena, &told, function_key(judge->arena, call->site.function), call);
        }
        if (call->verdict.is_forbidden && call->around.mode != MODE_NORMAL) {
            continue; /* no feature would help */
        }
        if (missing) {
            report_missing(judge, call->callee->family, call, call->site, call->name, missing);
        } else if (call->needs_unknown) {
            report_unknown(judge, call);
        }
    }
    EACH (use, judge->facts->type_uses) {
        check_type(judge, use, &told);
    }
    EACH (diagnostic, judge->facts->diagnostics) {
        check_complaint(judge, diagnostic, &told);
    }
}

const Rule rule_missing_feature = {
    .name = "missing-feature",
    .severity = SEVERITY_ERROR,
    .summary = "An intrinsic or an instruction needs a feature that its code is not compiled with",
    .explanation =
        "Many intrinsics belong to an optional extension such as dotprod, fullfp16 or bf16. "
        "Compilers find a missing one only when they generate code, so editors show nothing, a "
        "build stops at the first faulty function, and an unused inline function hides the fault "
        "until someone calls it. A function's features come from -march, -mcpu and -mfpu, and "
        "from its target attribute. Assembly may also ask for them with .arch.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "uint32x4_t sum(uint32x4_t total, uint8x16_t bytes) {\n"
           "    return vdotq_u32(total, bytes, vdupq_n_u8(1));\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "uint32x4_t sum(uint32x4_t total, uint8x16_t bytes) {\n"
            "#ifdef __ARM_FEATURE_DOTPROD\n"
            "    return vdotq_u32(total, bytes, vdupq_n_u8(1));\n"
            "#else\n"
            "    return vpadalq_u16(total, vpaddlq_u8(bytes));\n"
            "#endif\n"
            "}\n",
    .check = check,
    .compilers = AS_CLANG | AS_GCC | AS_ASSEMBLER,
};
