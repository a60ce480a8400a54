/* The rows of data/runtime_tests.def, id_registers.def and test_implications.def. */
#include "builtins/arch/arm/runtime_tests.h"

#include "builtins/arch/arm/features.h"
#include "support/text.h"
#include "support/words.h"

#include <ctype.h>
#include <string.h>

#define WITHOUT_SVE ",without-sve"

const RuntimeTest runtime_tests[] = {
#define HWCAP_TEST(arch, ...) {TEST_HWCAP_##arch, __VA_ARGS__},
#define CPU_SUPPORTS_TEST(...) {TEST_CPU_SUPPORTS, 0, 0, __VA_ARGS__},
#define SYSCTL_TEST(...) {TEST_SYSCTL, 0, 0, __VA_ARGS__},
#define WINDOWS_TEST(...) {TEST_WINDOWS, 0, __VA_ARGS__},
#define FUNCTION_TEST(...) {TEST_FUNCTION, 0, 0, __VA_ARGS__},
#define ANDROID_TEST(arch, ...) {TEST_ANDROID_##arch, 0, __VA_ARGS__},
#include "data/runtime_tests.def"
#define ID_REGISTER(...)
#define ID_FIELD(name, bit, least, features) {TEST_REGISTER, least, bit, name, features},
#include "data/id_registers.def"
#undef ID_REGISTER
#undef ID_FIELD
};

const size_t runtime_test_count = COUNT_OF(runtime_tests);

const RuntimeTest *runtime_test_named(TestKind kind, const char *name) {
    for (const RuntimeTest *test = runtime_tests; test < runtime_tests + runtime_test_count;
         test++) {
        if (test->kind == kind && equal(test->name, name)) {
            return test;
        }
    }
    return NULL;
}

const RuntimeTest *runtime_test_numbered(TestKind kind, unsigned word, unsigned number) {
    for (const RuntimeTest *test = runtime_tests; test < runtime_tests + runtime_test_count;
         test++) {
        if (test->kind == kind && test->word == word && test->number == number) {
            return test;
        }
    }
    return NULL;
}

const RuntimeTest *runtime_test_for(TestKind kind, FeatureSet feature) {
    for (const RuntimeTest *test = runtime_tests; test < runtime_tests + runtime_test_count;
         test++) {
        if (test->kind == kind && (features_listed(&arm_features, test->features) & feature)) {
            return test;
        }
    }
    return NULL;
}

const RuntimeTest *runtime_test_for_use(TestKind kind, FeatureSet feature, const char *intrinsic) {
    /* Clang has one feature where the systems have two. */
    static const struct {
        const char *uses, *test;
    } halves[] = {{"vmull_* pmull*", "pmull"},
                  {"vsha1* sha1*", "sha1"},
                  {"vsha512* sha512*", "sha512"},
                  {"vsm3* sm3*", "sm3"}};
    for (size_t index = 0; index < COUNT_OF(halves) && intrinsic; index++) {
        for (const RuntimeTest *test = runtime_tests; test < runtime_tests + runtime_test_count;
             test++) {
            if (test->kind == kind && features_listed(&arm_features, test->features) == feature &&
                strcasestr(test->name, halves[index].test) &&
                is_among(intrinsic, halves[index].uses)) {
                return test;
            }
        }
    }
    return runtime_test_for(kind, feature);
}

/* Without regard to case or underscores. */
static bool are_alike(const char *left, const char *right) {
    for (;; left++, right++) {
        left += *left == '_';
        right += *right == '_';
        if (tolower((unsigned char)*left) != tolower((unsigned char)*right) || !*left) {
            return !*left && !*right;
        }
    }
}

const RuntimeTest *runtime_test_of_member(const char *type, const char *member) {
    if (!is_among(type, "Aarch64Features ArmFeatures")) {
        return NULL;
    }
    TestKind kind = equal(type, "ArmFeatures") ? TEST_HWCAP_ARM32 : TEST_HWCAP_AARCH64;
    for (const RuntimeTest *test = runtime_tests; test < runtime_tests + runtime_test_count;
         test++) {
        if (test->kind == kind && are_alike(strchr(test->name, '_') + 1, member)) {
            return test;
        }
    }
    return NULL;
}

const char *runtime_test_listed(const RuntimeTest *test, char buffer[LONGEST_LISTED_NAME]) {
    size_t length = 0;
    buffer[length++] = ' ';
    for (const char *letter = strchr(test->name, '_'); *letter && length + 2 < LONGEST_LISTED_NAME;
         letter++) {
        if (*letter != '_') {
            buffer[length++] = (char)tolower((unsigned char)*letter);
        }
    }
    buffer[length++] = ' ';
    buffer[length] = 0;
    return buffer;
}

const char *id_register_named(const char *name) {
    static const char *const spellings[][2] = {
#define ID_REGISTER(...) {__VA_ARGS__},
#define ID_FIELD(...)
#include "data/id_registers.def"
    };
    for (size_t index = 0; index < COUNT_OF(spellings); index++) {
        if (are_alike(spellings[index][0], name) || are_alike(spellings[index][1], name)) {
            return spellings[index][0];
        }
    }
    return NULL;
}

const CoreModel core_models[] = {
#define MODEL(implementer, part, name, features, lacks) {(implementer), (part), features, lacks},
#include "data/models.def"
};
const size_t core_model_count = COUNT_OF(core_models);

FeatureSet features_proved(FeatureSet features) {
    static const struct {
        FeatureSet feature, others;
        int earliest;
    } rules[] = {
#define EARLIEST(feature, minor) {FEATURE_BIT(feature), FEATURE_BIT(FP_ARMV8), minor},
#define RULE(feature, others) {FEATURE_BIT(feature), (others), -1},
#define EXCEPTION(feature, others, source) RULE(feature, others)
#include "data/test_implications.def"
    };
    for (FeatureSet before = 0; before != features;) {
        before = features;
        FeatureSet undated = features;
        for (size_t index = 0; index < COUNT_OF(rules); index++) {
            FeatureSet feature = rules[index].feature & before;
            features |= feature ? rules[index].others : 0;
            if (feature && rules[index].earliest >= 0) {
                undated &= ~feature;
                features |= features_of_architecture((unsigned)rules[index].earliest);
            }
        }
        features =
            features_required(&arm_features, features | features_implied(&arm_features, undated));
    }
    return features;
}

FeatureSet features_tested_by(const char *list) {
    FeatureSet features = features_listed(&arm_features, list);
    return features
               ? features_proved(features) & ~(ends_with(list, WITHOUT_SVE) ? FEATURE_BIT(SVE) : 0)
               : 0;
}

const char *runtime_test_code(Arena *arena, const RuntimeTest *test) {
    switch (test->kind) {
    case TEST_HWCAP_AARCH64:
    case TEST_HWCAP_ARM32:
        return format(arena, "%sgetauxval(AT_HWCAP%s) & %s",
                      ends_with(test->features, WITHOUT_SVE) ? "getauxval(AT_HWCAP) & HWCAP_SVE && "
                                                             : "",
                      test->word > 1 ? format(arena, "%u", test->word) : "", test->name);
    case TEST_CPU_SUPPORTS:
        return format(arena, "__builtin_cpu_supports(\"%s\")", test->name);
    case TEST_SYSCTL:
        return format(arena, "sysctlbyname(\"%s\", ...)", test->name);
    case TEST_WINDOWS:
        return format(arena, "IsProcessorFeaturePresent(%s)", test->name);
    default:
        return format(arena, "%s()", test->name);
    }
}
