/* The pages on a feature, and on an architecture, CPU or device. */
#include "driver/commands/explain/topics.h"

#include "build_info.h"
#include "builtins/arch/arm/devices.h"
#include "builtins/arch/arm/features.h"
#include "builtins/arch/arm/runtime_tests.h"
#include "builtins/families/acle/tables.h"
#include "builtins/families/family.h"

#define CORTEX_M_FEATURES (DSP_FEATURES | M_PROFILE_FEATURES)

static StringList spellings(Arena *arena, const Feature *feature) {
    StringList names = {0};
    const char *const all[] = {feature->name, feature->extension, feature->alias};
    for (size_t index = 0; index < COUNT_OF(all); index++) {
        if (all[index]) {
            strings_add_once(arena, &names, all[index]);
        }
    }
    return names;
}

static void add_runtime_tests(Page *page, const Feature *feature) {
    static const struct {
        const char *key, *label;
    } systems[TEST_KIND_COUNT] = {
        [TEST_HWCAP_AARCH64] = {"linux-aarch64", "Linux, AArch64"},
        [TEST_HWCAP_ARM32] = {"linux-arm", "Linux, 32-bit"},
        [TEST_CPU_SUPPORTS] = {"compiler", "compiler"},
        [TEST_SYSCTL] = {"apple", "Apple"},
        [TEST_WINDOWS] = {"windows", "Windows"},
        [TEST_FUNCTION] = {"cpuinfo", "cpuinfo"},
    };
    json_t *tests = json_array();
    for (size_t kind = 0; kind < TEST_KIND_COUNT; kind++) {
        const RuntimeTest *test = runtime_test_for((TestKind)kind, feature_bit(feature));
        if (test) {
            const char *code = runtime_test_code(page->arena, test);
            json_array_append_new(
                tests, json_pack("{s:s, s:s}", "system", systems[kind].key, "code", code));
            page_code_row(page, "run-time test",
                          format(page->arena, "%s: %s", systems[kind].label, code));
        }
    }
    page_set_new(page, "runtime_tests", tests);
}

static void add_if_it_has(Arena *arena, Prober *prober, const char *name, const Feature *feature,
                          StringList *names) {
    const char *error = NULL;
    const Target *target = target_from_name(prober, name, &error);
    if (target && (target->instructions & feature_bit(feature))) {
        PUSH(arena, *names, name);
    }
}

static void add_hardware(Page *page, Prober *prober, const Feature *feature) {
    StringList cpus = {0};
    for (size_t index = 0; index < well_known_cpu_count; index++) {
        add_if_it_has(page->arena, prober, well_known_cpus[index], feature, &cpus);
    }
    bool is_of_cortex_m = feature_bit(feature) & CORTEX_M_FEATURES;
    for (size_t index = 0; is_of_cortex_m && index < cortex_m_count; index++) {
        add_if_it_has(page->arena, prober, cortex_m_cpus[index], feature, &cpus);
    }
    page_list(page, "cpus", "CPUs", cpus);
    StringList names = {0};
    for (size_t index = 0; index < device_count; index++) {
        add_if_it_has(page->arena, prober, devices[index].name, feature, &names);
    }
    page_list(page, "devices", "devices", names);
}

static const Arch *home_of(FeatureSet feature) {
    return feature & CORTEX_M_FEATURES ? &arch_arm32 : &arch_aarch64;
}

/* By their overloaded names where they have any, as the full ones run into thousands. */
static void add_helium_names(Arena *arena, FeatureSet feature, StringList *names) {
    const Catalog *catalog = catalog_unpacked(family_helium.catalog);
    Map overloaded = {0};
    EACH (form, *catalog) {
        if (form->is_overloaded) {
            map_put(arena, &overloaded, form->uses->builtin, form);
        }
    }
    EACH (form, *catalog) {
        Callee callee = {&family_helium, form->name, family_helium.records(), form};
        bool is_listed = starts_with(form->name, "__arm_") ||
                         (names->count && equal(LAST(*names), form->name)) ||
                         (!form->is_overloaded && map_get(&overloaded, form->uses->builtin));
        if (!is_listed && (family_helium.needs(arena, &callee, &arch_arm32, 0) & feature)) {
            PUSH(arena, *names, form->name);
        }
    }
}

static StringList intrinsics_needing(Arena *arena, const Registry *registry, FeatureSet feature) {
    StringList names = {0};
    EACH (intrinsic, neon_catalog) {
        bool is_listed = names.count && equal(LAST(names), intrinsic->name);
        if (!is_listed && (intrinsic_needs(arena, registry, intrinsic) & feature)) {
            PUSH(arena, names, intrinsic->name);
        }
    }
    strings_append(arena, &names, scalable_names_needing(arena, registry, feature));
    EACH (intrinsic, acle_catalog) {
        Callee callee = {&family_acle, intrinsic->name, family_registry(&family_acle, registry)};
        if (family_acle.needs(arena, &callee, home_of(feature), 0) & feature) {
            PUSH(arena, names, intrinsic->name);
        }
    }
    if (feature & HELIUM_FEATURES) {
        add_helium_names(arena, feature, &names);
    }
    return names;
}

static const char *first_architecture(Arena *arena, const Feature *feature) {
    enum { LAST_MINOR = 9 };
    for (unsigned minor = 1; minor <= LAST_MINOR; minor++) {
        if (features_of_architecture(minor) & feature_bit(feature)) {
            return format(arena, "armv8.%u-a", minor);
        }
    }
    return feature_bit(feature) & (AARCH64_FEATURES | ARM32_STEPS) ? "armv8-a" : NULL;
}

/* The ACLE names some macros before compilers define them. */
static void add_macro_warning(Page *page, Prober *prober, const Feature *feature,
                              const char *flags) {
    const char *error = NULL;
    const Target *target = target_from_flags(
        prober,
        strings_split(page->arena, format(page->arena, "--target=aarch64-linux-gnu %s", flags),
                      " "),
        &error);
    if (feature->macro && (!target || !target_defines(target, feature->macro))) {
        page_row(
            page, "guard",
            format(page->arena, "Clang %d does not define this macro.", NEONCHECK_CLANG_MAJOR));
    }
}

Page feature_page(Arena *arena, const Registry *registry, Prober *prober, const Feature *feature) {
    FeatureSet bit = feature_bit(feature);
    Page page = page_open(arena, "feature", feature->name,
                          format(arena, "%s: %s", feature->name, feature->description));
    page_set_new(&page, "description", json_text(feature->description));
    page_list(&page, "spellings", "spellings", spellings(arena, feature));
    const Arch *home = home_of(bit);
    const char *flags = smallest_target_flags(arena, home, bit);
    page_field(&page, "flags", home == &arch_aarch64 ? "AArch64 flags" : "32-bit flags", flags);
    page_field(&page, "mandatory_from", "always from", first_architecture(arena, feature));
    page_list(&page, "requires", "requires",
              feature_names(arena, &arm_features, features_required(&arm_features, bit) & ~bit));
    page_set_new(&page, "macro", json_text(feature->macro));
    bool has_guard = !equal(feature->condition, NO_MACRO);
    page_field(&page, "guard", "guard",
               has_guard ? format(arena, "#if %s", feature_guard(arena, feature)) : NULL);
    if (home == &arch_aarch64) {
        add_macro_warning(&page, prober, feature, flags);
    }
    add_runtime_tests(&page, feature);
    add_hardware(&page, prober, feature);
    page_list(&page, "intrinsics", "intrinsics", intrinsics_needing(arena, registry, bit));
    return page;
}

/* Those that some intrinsic needs: a list of all that the target lacks would mostly be noise. */
static FeatureSet features_with_intrinsics(Arena *arena) {
    FeatureSet features = 0;
    EACH (intrinsic, neon_catalog) {
        features |= intrinsic_needs(arena, registry_embedded(), intrinsic);
    }
    /* The many extensions of these would be noise too. */
    return features | FEATURE_BIT(SVE) | FEATURE_BIT(SVE2) |
           (family_sme.records()->count ? FEATURE_BIT(SME) | FEATURE_BIT(SME2) : 0);
}

Page target_page(Arena *arena, const Target *target) {
    const Device *device = device_named(target->name);
    const char *description = device ? device->description : NULL;
    Page page =
        page_open(arena, "target", target->name,
                  device ? format(arena, "%s: %s", target->name, description) : target->name);
    page_set_new(&page, "description", json_text(description));
    page_set_new(&page, "triple", json_text(target->triple));
    page_field(&page, "flags", "flags", strings_join(arena, target->flags, " "));
    const FeatureTable *table = target->arch->features;
    FeatureSet present = target->instructions & ~(target->arch == &arch_aarch64 ? ARM32_STEPS : 0);
    page_list(&page, "features", "features", feature_names(arena, table, present));
    FeatureSet relevant = table == &arm_features ? features_with_intrinsics(arena) : ~(FeatureSet)0;
    if (table == &arm_features && (present & FEATURE_BIT(M_PROFILE))) {
        relevant = CORTEX_M_FEATURES;
    }
    page_list(&page, "lacks", "lacks", feature_names(arena, table, relevant & ~present));
    StringList refused = feature_names(arena, table, relevant & present & ~target->features);
    page_set_new(&page, "without_intrinsics", json_texts(refused));
    if (refused.count) {
        page_row(&page, "note",
                 format(arena, "With these flags, Clang %d refuses the intrinsics of %s.",
                        NEONCHECK_CLANG_MAJOR, strings_join(arena, refused, ", ")));
    }
    page_field(&page, "source", "source", device ? device->source : NULL);
    return page;
}
