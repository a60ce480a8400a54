/* Targets by name and by flags, and the flags that add features to them. */
#include "tests/unit/unit.h"

#include "builtins/arch/arm/devices.h"
#include "builtins/arch/arm/features.h"
#include "sema/target/prober.h"

#include <string.h>

static const Target *named(Prober *prober, const char *name) {
    const char *error = NULL;
    const Target *target = target_from_name(prober, name, &error);
    if (!target) {
        fail_msg("%s", error);
    }
    return target;
}

TEST(clang_knows_every_device_and_well_known_cpu) {
    Prober *prober = prober_open();
    for (size_t index = 0; index < device_count; index++) {
        assert_true(named(prober, devices[index].name)->features & FEATURE_BIT(NEON));
    }
    for (size_t index = 0; index < well_known_cpu_count; index++) {
        assert_true(named(prober, well_known_cpus[index])->features & FEATURE_BIT(NEON));
    }
    assert_false(named(prober, "raspberry-pi-4")->features & FEATURE_BIT(AES));
    prober_close(prober);
}

TEST(a_name_chooses_its_architecture) {
    Prober *prober = prober_open();
    assert_ptr_equal(named(prober, "cortex-a53")->arch, &arch_aarch64);
    assert_ptr_equal(named(prober, "cortex-a7")->arch, &arch_arm32);
    assert_int_equal(named(prober, "armv7-a")->features, FEATURE_BIT(NEON) | DSP_FEATURES);
    assert_int_equal(named(prober, "armv7-a+fp")->features, DSP_FEATURES);
    assert_int_equal(named(prober, "cortex-m3")->features,
                     FEATURE_BIT(SAT) | FEATURE_BIT(M_PROFILE));
    assert_true((named(prober, "armv8.1-m.main+mve")->features & HELIUM_FEATURES) ==
                FEATURE_BIT(MVE));
    assert_ptr_equal(named(prober, "arm-linux-gnueabihf:armv8-a")->arch, &arch_arm32);
    assert_true(named(prober, "aarch64_be-linux-gnu")->is_big_endian);
    assert_true(target_defines(named(prober, "graviton2"), "__ARM_FEATURE_DOTPROD"));
    assert_false(target_defines(named(prober, "armv8-a"), "__ARM_FEATURE_DOTPROD"));
    prober_close(prober);
}

static void assert_refused(const char *flags, const char *words) {
    Arena arena = {0};
    Prober *prober = prober_open();
    const char *error = NULL;
    assert_null(target_from_flags(prober, strings_split(&arena, flags, " "), &error));
    assert_non_null(strstr(error, words));
    prober_close(prober);
    arena_close(&arena);
}

TEST(a_refusal_names_the_flag) {
    assert_refused("-O2 -march=armv8.2-a+dotprd -mbig-endian", "'armv8.2-a+dotprod'?");
    assert_refused("-mcpu=neovers-n1", "'neoverse-n1'?");
    assert_refused("--target=arm-linux-gnueabihf -mfpu=nylon -mthumb", "'-mfpu=nylon'");
    assert_refused("--target=x86_64-linux-gnu", "not an Arm target");
    assert_refused("-mcpu=help", "'-mcpu=help'");
}

TEST(added_flags_give_the_feature_and_keep_the_rest) {
    static const char *const names[] = {"armv8-a+crc", "armv8.6-a+nobf16",
                                        "cortex-a53",  "raspberry-pi-5",
                                        "armv7-a",     "arm-none-eabi:armv8.2-a+fp16"};
    Arena arena = {0};
    Prober *prober = prober_open();
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        const Target *target = named(prober, names[index]);
        EACH_FEATURE (
            feature, &arm_features,
            features_listed(&arm_features, "vfp4,crc,aes,rdm,fp16fml,dotprod,fcma,bf16")) {
            const char *flags = target->arch->flags_adding(&arena, target, feature_bit(feature));
            const Target *richer =
                target_with_flags(prober, target, strings_split(&arena, flags, " "));
            if (!richer || ((target->features | feature_bit(feature)) & ~richer->features)) {
                fail_msg("%s with %s", names[index], flags);
            }
        }
    }
    prober_close(prober);
    arena_close(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clang_knows_every_device_and_well_known_cpu),
        cmocka_unit_test(a_name_chooses_its_architecture),
        cmocka_unit_test(a_refusal_names_the_flag),
        cmocka_unit_test(added_flags_give_the_feature_and_keep_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
