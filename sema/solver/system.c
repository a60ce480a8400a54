#include "sema/solver/system.h"

#include "builtins/arch/arm/features.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

enum { ID_FIELD = 15 };

bool asks_the_system(const char *function) {
    return is_among(function, "getauxval __getauxval elf_aux_info sysctlbyname dlsym "
                              "IsProcessorFeaturePresent android_getCpuFeatures "
                              "__builtin_cpu_supports");
}

const char *feature_of_option(uint64_t option) {
    return option == SVE_SET_VL || option == SVE_GET_VL   ? "sve"
           : option == SME_SET_VL || option == SME_GET_VL ? "sme"
                                                          : NULL;
}

bool sets_a_handler(const char *function) {
    return is_among(function, SIGNAL_FUNCTIONS " sigaction");
}

bool tells_the_model(const char *name) {
    return is_among(name, "MIDR* midr*");
}

Worlds worlds_denying(const System *system, const char *features) {
    const FeatureTable *table = system->arch->features;
    return worlds_without(system->worlds, table == &arm_features
                                              ? features_tested_by(features)
                                              : features_listed(table, features));
}

/* A test for the baseline's own features is left to go both ways. */
static Worlds worlds_affirming(const System *system, const char *features) {
    FeatureSet set = features_listed(system->arch->features, features);
    return worlds_with(system->worlds, set & ~system->worlds->baseline);
}

static const Value *remember(System *system, const char *key, const Value *value) {
    map_put(system->values->arena, &system->answers, key, value);
    return value;
}

const Value *answer_for_features(System *system, const char *features) {
    Values *values = system->values;
    const Value *known = map_get(&system->answers, features);
    if (known) {
        return known;
    }
    Mix mix;
    mix_open(&mix, values);
    mix_add_value(&mix, ~worlds_affirming(system, features), values->zero);
    mix_add_value(&mix, ~worlds_denying(system, features), values->one);
    return remember(system, features, mix_finish(&mix));
}

/* A field is below `least` where a test for that says no. The second atom has what is left of the
 * field when `least` is no power of two. */
static void bound_field(Atom atoms[2], unsigned first_bit, unsigned least) {
    uint64_t field = (uint64_t)ID_FIELD << first_bit;
    if (((atoms[1].ones | atoms[1].unknown) & field) >> first_bit < least) {
        return;
    }
    uint64_t power = (uint64_t)1 << (31 - __builtin_clz(least));
    uint64_t rest = least == power ? power - 1 : least - power - 1;
    rest = rest ? UINT64_MAX >> __builtin_clzll(rest) : 0;
    atoms[0].unknown &= ~field | (power - 1) << first_bit;
    atoms[1].ones = (atoms[1].ones & ~field) | (least == power ? 0 : power << first_bit);
    atoms[1].unknown = (atoms[1].unknown & ~field) | rest << first_bit;
}

static void deny(Atom atoms[2], const RuntimeTest *test) {
    if (test->kind == TEST_REGISTER) {
        bound_field(atoms, test->number, test->word);
    } else {
        atoms[0].unknown = atoms[1].unknown &= ~((uint64_t)1 << test->number);
    }
}

static bool is_row_of(const RuntimeTest *test, TestKind kind, unsigned word, const char *name) {
    return test->kind == kind &&
           (kind == TEST_REGISTER ? equal(test->name, name) : test->word == word);
}

/* A word with a test in each bit or field. `always` are the bits that every CPU has. */
static const Value *system_word(System *system, TestKind kind, unsigned word, const char *name,
                                uint64_t always) {
    const Value *known = map_get(&system->answers, name);
    if (known) {
        return known;
    }
    Atom atoms[MOST_WORLDS][2];
    for (size_t world = 0; world < MOST_WORLDS; world++) {
        atoms[world][0] = atoms[world][1] = atom_unknown(64, ORIGIN_DATA, 0);
    }
    uint64_t set[MOST_WORLDS] = {0};
    for (const RuntimeTest *test = runtime_tests; test < runtime_tests + runtime_test_count;
         test++) {
        if (!is_row_of(test, kind, word, name)) {
            continue;
        }
        Worlds denying = worlds_denying(system, test->features);
        Worlds affirming = kind == TEST_REGISTER ? 0 : worlds_affirming(system, test->features);
        for (size_t world = 0; world < MOST_WORLDS; world++) {
            set[world] |= (uint64_t)(affirming >> world & 1) << test->number;
            if (denying >> world & 1) {
                deny(atoms[world], test);
            }
        }
    }
    Mix mix;
    mix_open(&mix, system->values);
    for (size_t world = 0; world < MOST_WORLDS; world++) {
        for (size_t index = 0; index < 2; index++) {
            Atom atom = atoms[world][index];
            atom.ones |= always | set[world];
            atom.unknown &= ~atom.ones;
            bag_add(system->values, atom);
        }
        mix_add_set(&mix, (Worlds)1 << world, bag_finish(system->values));
    }
    return remember(system, name, mix_finish(&mix));
}

static TestKind hwcap_kind(const System *system) {
    return system->arch->id == ARCH_AARCH64 ? TEST_HWCAP_AARCH64 : TEST_HWCAP_ARM32;
}

/* The keys of Linux's auxvec.h, and of FreeBSD's elf_common.h. 0 unless it is a word of HWCAP. */
static unsigned hwcap_word(uint64_t key, bool is_freebsd) {
    static const uint64_t keys[2][4] = {{LINUX_AT_HWCAP, LINUX_AT_HWCAP2, 29, 30},
                                        {FREEBSD_AT_HWCAP, 26, 38, 39}};
    unsigned word = COUNT_OF(keys[0]);
    while (word && keys[is_freebsd][word - 1] != key) {
        word--;
    }
    return word;
}

bool is_idle_question(const char *function, uint64_t number) {
    if (equal(function, "IsProcessorFeaturePresent")) {
        const RuntimeTest *test = runtime_test_numbered(TEST_WINDOWS, 0, (unsigned)number);
        return test && !*test->features;
    }
    return ends_with(function, "getauxval") && !hwcap_word(number, false);
}

const Value *answer_in_auxv(System *system, uint64_t key, bool is_freebsd) {
    static const char *const names[] = {"AT_HWCAP", "AT_HWCAP2", "AT_HWCAP3", "AT_HWCAP4"};
    /* HWCAP_FP, and on 32-bit Arm HWCAP_HALF. */
    uint64_t always = hwcap_kind(system) == TEST_HWCAP_AARCH64 ? 1 : 2;
    unsigned word = hwcap_word(key, is_freebsd);
    return word ? system_word(system, hwcap_kind(system), word, names[word - 1],
                              word == 1 ? always : 0)
                : NULL;
}

const Value *answer_of_android(System *system) {
    bool is_64_bit = system->arch->id == ARCH_AARCH64;
    return system_word(system, is_64_bit ? TEST_ANDROID_AARCH64 : TEST_ANDROID_ARM32, 0, "android",
                       0);
}

const Value *answer_in_register(System *system, const char *name) {
    name = id_register_named(name);
    return name ? system_word(system, TEST_REGISTER, 0, name, 0) : NULL;
}

/* /proc/cpuinfo names a feature only where HWCAP has it. Other text may be anywhere in the file. */
Worlds worlds_listing(System *system, const char *text) {
    Worlds worlds = 0;
    bool is_whole_name = false;
    for (const RuntimeTest *test = runtime_tests; test < runtime_tests + runtime_test_count;
         test++) {
        char listed[LONGEST_LISTED_NAME];
        /* A 64-bit kernel may show its own names to a 32-bit program. */
        const char *found = test->kind == hwcap_kind(system) || test->kind == TEST_HWCAP_AARCH64
                                ? strstr(runtime_test_listed(test, listed), text)
                                : NULL;
        if (found) {
            is_whole_name |= found - listed <= 1 && strlen(found + strlen(text)) <= 1;
            worlds |= ~worlds_denying(system, test->features);
        }
    }
    return is_whole_name ? worlds : ALL_WORLDS;
}
