/* The page on an intrinsic: how to call it, where it exists and what it is made of. */
#include "driver/commands/explain/topics.h"

#include "build_info.h"
#include "builtins/arch/arm/features.h"
#include "builtins/arch/arm/gcc.h"
#include "builtins/families/family.h"
#include "builtins/families/helium/records.h"
#include "builtins/families/neon/replacements.h"
#include "builtins/families/neon/type_code.h"
#include "driver/commands/explain/explain.h"

#include <string.h>

FeatureSet intrinsic_needs(Arena *arena, const Registry *registry, const Intrinsic *intrinsic) {
    if (intrinsic->header->family != &family_neon) {
        return scalable_needs(arena, registry, plainest_form(arena, registry, intrinsic, 0));
    }
    return features_needed(arena, &arm_features, intrinsic_features(arena, registry, intrinsic),
                           0) |
           condition_features(intrinsic, definition_for(intrinsic, &arch_arm32) == intrinsic
                                             ? ARCH_ARM32
                                             : ARCH_AARCH64);
}

static void add_parameters(Page *page, const Registry *registry, const Intrinsic *intrinsic) {
    Arena *arena = page->arena;
    json_t *parameters = json_array();
    json_t *immediates = json_array();
    for (unsigned index = 0; index < intrinsic->parameter_count; index++) {
        const Parameter *parameter = &intrinsic->parameters[index];
        json_array_append_new(parameters, json_pack("{s:s, s:b}", "type", parameter->type,
                                                    "immediate", parameter->is_immediate));
        Range range;
        if (!parameter->is_immediate || !intrinsic_range(registry, intrinsic, index, &range)) {
            continue;
        }
        const char *source = intrinsic_range_correction(registry, intrinsic, index);
        json_array_append_new(immediates,
                              json_pack("{s:i, s:i, s:i, s:s?}", "argument", (int)index + 1, "low",
                                        range.low, "high", range.high, "correction", source));
        page_row(page, "immediate", range_phrase(arena, index, range));
        if (source) {
            page_row(page, "immediate", format(arena, "Clang accepts more. Source: %s", source));
        }
    }
    page_set_new(page, "parameters", parameters);
    page_set_new(page, "immediates", immediates);
}

static const char *guard(Arena *arena, const Intrinsic *intrinsic, FeatureSet needs) {
    StringList tests = {0};
    FeatureSet tested = features_essential(&arm_features, needs);
    if (!definition_for(intrinsic, &arch_arm32)) {
        PUSH(arena, tests, "defined(__aarch64__)");
    }
    /* Beside an extension's macro, __ARM_NEON would be noise. */
    tested = tested & ~AARCH64_FEATURES ? tested & ~FEATURE_BIT(NEON) : tested | FEATURE_BIT(NEON);
    EACH_FEATURE (feature, &arm_features, tested) {
        bool is_scalar = intrinsic->header == &neon_headers[HEADER_FP16] && feature->condition;
        PUSH(arena, tests,
             is_scalar ? format(arena, "defined(%s)", feature->condition)
                       : feature_guard(arena, feature));
    }
    return strings_join(arena, tests, " && ");
}

static const char *architecture_key(const Arch *arch) {
    return arch == &arch_aarch64 ? "aarch64" : "arm";
}

static void add_gcc_versions(Page *page, const char *label, const char *name, const Arch *arch) {
    Arena *arena = page->arena;
    StringList having = {0};
    StringList lacking = {0};
    for (size_t index = 0; index < gcc_release_count(); index++) {
        const GccRelease *release = gcc_release_at(index);
        if (gcc_release_arch(release) == arch->id) {
            bool has_it = gcc_ever_has_intrinsic(release, name);
            int major = gcc_release_major(release);
            strings_add_once(arena, has_it ? &having : &lacking, format(arena, "%d", major));
            json_array_append_new(json_object_get(page->json, "gcc"),
                                  json_pack("{s:s, s:i, s:b}", "architecture",
                                            architecture_key(arch), "version", major, "available",
                                            has_it));
        }
    }
    if (having.count) {
        page_row(page, label, format(arena, "in GCC %s", strings_join(arena, having, ", ")));
    }
    if (lacking.count) {
        page_row(page, label, format(arena, "not in GCC %s", strings_join(arena, lacking, ", ")));
    }
}

static void add_architecture(Page *page, const Registry *registry, const Intrinsic *first,
                             const Arch *arch) {
    Arena *arena = page->arena;
    const char *label = arch->title;
    const Intrinsic *intrinsic = definition_for(first, arch);
    if (intrinsic) {
        FeatureSet needs = intrinsic_needs(arena, registry, intrinsic);
        const char *flags = smallest_target_flags(arena, arch, needs);
        json_array_append_new(
            json_object_get(page->json, "architectures"),
            json_pack("{s:s, s:s}", "name", architecture_key(arch), "flags", flags));
        page_code_row(page, label, flags);
    } else {
        page_row(page, label, format(arena, "not in Clang %d", NEONCHECK_CLANG_MAJOR));
    }
    add_gcc_versions(page, label, first->name, arch);
}

static void add_builtins(Page *page, const Intrinsic *intrinsic) {
    Arena *arena = page->arena;
    json_t *builtins = json_array();
    StringList shown = {0};
    for (unsigned index = 0; index < intrinsic->use_count; index++) {
        const BuiltinUse *use = &intrinsic->uses[index];
        VectorType type;
        bool has_code = use->type_code >= 0 && type_code_decode((unsigned)use->type_code, &type);
        const char *type_name = has_code ? neon_type_name(arena, type) : NULL;
        const char *row = has_code ? format(arena, "%s, type code %d (%s)", use->builtin,
                                            use->type_code, type_name)
                                   : use->builtin;
        if (!strings_contain(shown, row)) {
            PUSH(arena, shown, row);
            page_code_row(page, "builtin", row);
            json_t *code = has_code ? json_integer(use->type_code) : json_null();
            json_array_append_new(builtins, json_pack("{s:s, s:o, s:s?}", "name", use->builtin,
                                                      "type_code", code, "type", type_name));
        }
    }
    if (!shown.count) {
        page_row(page, "builtin", "none: Clang's header does it in plain vector C");
    }
    page_set_new(page, "builtins", builtins);
}

Page intrinsic_page(Arena *arena, const Registry *registry, const Intrinsic *intrinsic) {
    if (intrinsic->header->family != &family_neon) {
        return scalable_page(arena, registry, intrinsic);
    }
    const char *signature = prototype_of(arena, intrinsic);
    Page page = page_open(arena, "intrinsic", intrinsic->name, signature);
    page_set_new(&page, "signature", json_text(signature));
    page_set_new(&page, "result", json_text(intrinsic->result));
    add_parameters(&page, registry, intrinsic);
    const char *header = intrinsic->header->name;
    page_set_new(&page, "header", json_text(header));
    page_set_new(&page, "macro", json_boolean(intrinsic->is_macro));
    page_row(&page, "header",
             format(arena, "<%s>, as a %s", header, intrinsic->is_macro ? "macro" : "function"));
    FeatureSet needs = intrinsic_needs(arena, registry, intrinsic);
    page_list(&page, "features", "features", feature_names(arena, &arm_features, needs));
    page_field(&page, "guard", "guard", format(arena, "#if %s", guard(arena, intrinsic, needs)));
    page_set_new(&page, "architectures", json_array());
    page_set_new(&page, "gcc", json_array());
    add_architecture(&page, registry, intrinsic, &arch_aarch64);
    add_architecture(&page, registry, intrinsic, &arch_arm32);
    const char *advice =
        definition_for(intrinsic, &arch_arm32) ? NULL : replacement_for(arena, intrinsic->name);
    page_set_new(&page, "arm_replacement", json_text(advice));
    page_row(&page, arch_arm32.title, advice ? format(arena, "use %s", advice) : NULL);
    const Intrinsic *namesake = helium_named(intrinsic->name);
    page_field(&page, "helium", family_helium.title,
               namesake ? prototype_of(arena, namesake) : NULL);
    add_builtins(&page, intrinsic);
    return page;
}

const char *explain_intrinsic_text(Arena *arena, const Registry *registry, const Target *target,
                                   const char *name) {
    const Intrinsic *intrinsic = intrinsic_for(target, name, strlen(name));
    intrinsic = intrinsic && intrinsic->header->family->describe ? NULL : intrinsic;
    if (!intrinsic && !helium_named(name)) {
        intrinsic = intrinsic_named(name, strlen(name));
    }
    const Builtin *builtin = record_named(registry, name);
    Page page;
    const char *error = NULL;
    if (intrinsic || builtin) {
        page =
            intrinsic ? intrinsic_page(arena, registry, intrinsic) : builtin_page(arena, builtin);
    } else if (!family_of_name(NULL, name) || !operation_page(arena, name, &page, &error)) {
        return NULL;
    }
    json_decref(page.json);
    return text_string(&page.text);
}
