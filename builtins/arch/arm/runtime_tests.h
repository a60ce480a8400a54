/* The ways in which a program asks for a feature at run time, and what each answer proves. */
#ifndef NEONCHECK_BUILTINS_ARCH_ARM_RUNTIME_TESTS_H
#define NEONCHECK_BUILTINS_ARCH_ARM_RUNTIME_TESTS_H

#include "builtins/arch/features.h"

typedef enum {
    TEST_HWCAP_AARCH64,
    TEST_HWCAP_ARM32,
    TEST_CPU_SUPPORTS,
    TEST_SYSCTL,
    TEST_WINDOWS,
    TEST_FUNCTION,
    TEST_KIND_COUNT, /* of those to recommend */
    TEST_ANDROID_AARCH64,
    TEST_ANDROID_ARM32,
    TEST_REGISTER
} TestKind;

typedef struct {
    TestKind kind;
    unsigned word;   /* the N of AT_HWCAPN; the least value of a register's field */
    unsigned number; /* the bit of that word, or Windows's value */
    const char *name;
    const char *features; /* for features_listed and features_tested_by */
} RuntimeTest;

extern const RuntimeTest runtime_tests[];
extern const size_t runtime_test_count;

/* Each returns NULL if there is no such test. */
const RuntimeTest *runtime_test_named(TestKind kind, const char *name);
const RuntimeTest *runtime_test_numbered(TestKind kind, unsigned word, unsigned number);
/* The test to recommend for one feature. */
const RuntimeTest *runtime_test_for(TestKind kind, FeatureSet feature);

/* The same, where the system has a test for just what the intrinsic or instruction does. */
const RuntimeTest *runtime_test_for_use(TestKind kind, FeatureSet feature, const char *intrinsic);
/* For a member of one of google/cpu_features' structs. */
const RuntimeTest *runtime_test_of_member(const char *type, const char *member);
enum { LONGEST_LISTED_NAME = 32 };
/* A bit of HWCAP as /proc/cpuinfo lists it, with a space on each side. Returns the buffer. */
const char *runtime_test_listed(const RuntimeTest *test, char buffer[LONGEST_LISTED_NAME]);
/* The usual name of an ID register, however it is spelt. */
const char *id_register_named(const char *name);

/* The features are lists, as a test's are. */
typedef struct {
    unsigned implementer, part;
    const char *features; /* of every chip with that core */
    const char *lacks;    /* some chip with it lacks each of these */
} CoreModel;

extern const CoreModel core_models[];
extern const size_t core_model_count;

/* All that a CPU has if it has the features. */
FeatureSet features_proved(FeatureSet features);
/* The same for a test's list, which may say that the test passes without SVE too. */
FeatureSet features_tested_by(const char *list);

/* As C: "getauxval(AT_HWCAP) & HWCAP_SHA3". */
const char *runtime_test_code(Arena *arena, const RuntimeTest *test);

#endif
