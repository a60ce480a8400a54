/* From the names that people give targets to flags, and back. */
#include "builtins/arch/arm/members.h"

#include "builtins/arch/arm/devices.h"
#include "builtins/arch/arm/features.h"
#include "builtins/arch/arm/unannounced.h"
#include "support/spelling.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

#define M_PROFILE_TRIPLE "arm-none-eabi"
#define M_PROFILE_CORES                                                                            \
    "cortex-m* star-mc* sc000 sc300 armv6-m* armv6s-m* armv7-m* armv7e-m* armv8-m.* armv8.1-m.*"

enum { MOST_TYPOS = 2 };

static const char *const architectures[] = {"armv8-a",   "armv7-a",   "armv8.1-a", "armv8.2-a",
                                            "armv8.3-a", "armv8.4-a", "armv8.5-a", "armv8.6-a",
                                            "armv8.7-a", "armv8.8-a", "armv8.9-a", "armv9-a",
                                            "armv9.1-a", "armv9.2-a", "armv9.3-a", "armv9.4-a"};

static const char *description(Arena *arena, const Target *target) {
    const char *name = target_option(target, "-march=");
    name = name ? name : target_option(target, "-mcpu=");
    if (!name) {
        bool is_plain = target->arch->id == ARCH_AARCH64 && target->hardware == AARCH64_FEATURES;
        name = is_plain ? "armv8-a" : target->triple;
    }
    const char *fpu = target_option(target, "-mfpu=");
    if (strings_contain(target->flags, "-mgeneral-regs-only")) {
        return format(arena, "%s with -mgeneral-regs-only", name);
    }
    if (equal(target_option(target, "-mfloat-abi="), "soft")) {
        return format(arena, "%s with -mfloat-abi=soft", name);
    }
    return fpu && target->arch->id == ARCH_ARM32 ? format(arena, "%s with %s", name, fpu) : name;
}

void arm_complete_target(Arena *arena, Target *target) {
    /* Clang selects these instructions, yet defines no macro for them. */
    const char *architecture = target_option(target, "-march=");
    target->hardware |= architecture && strstr(architecture, "+rdm") ? FEATURE_BIT(V8_1A) : 0;
    add_unannounced_features(arena, target);
    /* Any code may get Armv7's movw, movt and barriers. */
    target->hardware |= target->arch->id == ARCH_ARM32 ? target->instructions & FEATURE_BIT(V7) : 0;
    target->name = description(arena, target);
}

StringList arm_known_targets(Arena *arena) {
    StringList names = {0};
    strings_append(arena, &names,
                   (StringList){(const char **)well_known_cpus, well_known_cpu_count});
    for (size_t index = 0; index < device_count; index++) {
        PUSH(arena, names, devices[index].name);
    }
    return names;
}

static const char *nearest_core(const char *word, bool offers_devices) {
    Speller speller = speller_for(word, MOST_TYPOS);
    for (size_t index = 0; index < COUNT_OF(architectures); index++) {
        speller_offer(&speller, architectures[index]);
    }
    for (size_t index = 0; index < well_known_cpu_count; index++) {
        speller_offer(&speller, well_known_cpus[index]);
    }
    for (size_t index = 0; index < cortex_m_count; index++) {
        speller_offer(&speller, cortex_m_cpus[index]);
    }
    for (size_t index = 0; offers_devices && index < device_count; index++) {
        speller_offer(&speller, devices[index].name);
    }
    return speller.best ? speller.best : word;
}

static const char *nearest_extension(const char *word) {
    const char *extension = NULL;
    Speller speller = speller_for(word, MOST_TYPOS);
    speller_offer(&speller, "crypto");
    EACH_FEATURE (feature, &arm_features, ~(FeatureSet)0) {
        if (feature->extension) {
            speller_offer(&speller, feature->extension);
            extension = equal(feature->name, word) ? feature->extension : extension;
        }
    }
    extension = extension ? extension : speller.best;
    return extension && !starts_with(word, "no") ? extension : word;
}

/* "; did you mean ...?" for a value such as "armv8.2a+dotprd", or "". */
static const char *suggestion(Arena *arena, const char *value, bool offers_devices) {
    StringList parts = strings_split(arena, value, "+");
    EACH (part, parts) {
        *part =
            part == parts.items ? nearest_core(*part, offers_devices) : nearest_extension(*part);
    }
    const char *mended = strings_join(arena, parts, "+");
    return equal(mended, value) ? "" : format(arena, "; did you mean '%s'?", mended);
}

const char *arm_suggest_target(Arena *arena, const char *value) {
    return suggestion(arena, value, false);
}

static bool is_triple(const char *name) {
    static const char *const systems[] = {"-linux", "-apple",   "-none", "-windows",
                                          "-w64",   "-unknown", "-pc-"};
    for (size_t index = 0; index < COUNT_OF(systems); index++) {
        if (strstr(name, systems[index])) {
            return true;
        }
    }
    return is_among(name, AARCH64_TRIPLES);
}

/* A 32-bit architecture leaves its FPU open, but whoever names one here means it to have NEON. */
static const char *arm32_flags(Arena *arena, const char *architecture) {
    if (is_among(architecture, M_PROFILE_CORES)) {
        return format(arena, "-march=%s", architecture);
    }
    if (!starts_with(architecture, "armv7")) {
        bool is_armv8 = starts_with(architecture, "armv8") || starts_with(architecture, "armv9");
        const char *fpu =
            strstr(architecture, "+crypto") ? "crypto-neon-fp-armv8" : "neon-fp-armv8";
        return format(arena, "-march=%s%s%s", architecture, is_armv8 ? " -mfpu=" : "",
                      is_armv8 ? fpu : "");
    }
    /* GCC names the FPU as an extension, armv7-a+neon-vfpv4, and Clang does not. */
    const char *fpu = strchr(architecture, '+');
    if (equal(fpu, "+fp") || equal(fpu, "+nosimd")) {
        return format(arena, "-march=%.*s -mfpu=vfpv3-d16", (int)(fpu - architecture),
                      architecture);
    }
    fpu = fpu && (starts_with(fpu, "+neon") || starts_with(fpu, "+vfp")) ? fpu : NULL;
    return fpu ? format(arena, "-march=%.*s -mfpu=%s", (int)(fpu - architecture), architecture,
                        fpu + 1)
               : format(arena, "-march=%s -mfpu=neon", architecture);
}

static const Target *from_core(Prober *prober, const char *triple, const char *core,
                               const char **error) {
    Arena *arena = &prober->arena;
    const char *flags = format(arena, "-mcpu=%s", core);
    if (starts_with(core, "armv")) {
        flags = is_among(triple, AARCH64_TRIPLES) ? format(arena, "-march=%s", core)
                                                  : arm32_flags(arena, core);
    }
    /* Without "hf", a triple may default to having no FPU at all. */
    const char *abi = ends_with(triple, "eabi") ? " -mfloat-abi=softfp" : "";
    return target_from_words(prober, triple, format(arena, "%s%s", flags, abi), error);
}

static const Target *from_triple(Prober *prober, const char *triple, const char **error) {
    const Target *target = target_from_words(prober, triple, "", error);
    bool lacks_neon =
        target && target->arch->id == ARCH_ARM32 && !(target->features & FEATURE_BIT(NEON));
    return lacks_neon ? from_core(prober, triple, "armv7-a", error) : target;
}

const Target *arm_target_named(Prober *prober, const char *name, const char **error) {
    Arena *arena = &prober->arena;
    const Device *device = device_named(name);
    if (device) {
        return target_from_words(prober, device->triple, device->flags, error);
    }
    const char *colon = strchr(name, ':');
    if (colon) {
        return from_core(prober, copy_bytes(arena, name, (size_t)(colon - name)), colon + 1, error);
    }
    if (is_triple(name)) {
        return from_triple(prober, name, error);
    }
    bool is_microcontroller = is_among(name, M_PROFILE_CORES);
    const char *triple = is_microcontroller ? M_PROFILE_TRIPLE : AARCH64_TRIPLE;
    const Target *target = starts_with(name, "armv7") && !is_microcontroller
                               ? NULL
                               : from_core(prober, triple, name, error);
    if (!target && !starts_with(name, "armv8") && !starts_with(name, "armv9")) {
        target = from_core(prober, ARM32_TRIPLE, name, error);
    }
    if (!target) {
        *error = format(arena, "'%s' is no known architecture, CPU or device%s", name,
                        suggestion(arena, name, true));
    }
    return target;
}
