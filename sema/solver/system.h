/* What the system says when it is asked about the CPU, in each world. */
#ifndef NEONCHECK_SEMA_SOLVER_SYSTEM_H
#define NEONCHECK_SEMA_SOLVER_SYSTEM_H

#include "builtins/arch/arm/runtime_tests.h"
#include "sema/solver/value.h"
#include "support/map.h"

/* A program may put the paths together. */
#define CPUINFO_FILE "cpuinfo"
#define AUXV_FILE "/auxv"

typedef struct {
    Values *values;
    const WorldTable *worlds;
    const Arch *arch;
    Map answers;
} System;

/* Whether a call of this library function makes its caller worth following. */
bool asks_the_system(const char *function);

/* Whether that first argument makes it tell of no feature. */
bool is_idle_question(const char *function, uint64_t number);
/* The options of prctl that tell of the CPU, from Linux's prctl.h. */
enum { SVE_SET_VL = 50, SVE_GET_VL = 51, SME_SET_VL = 63, SME_GET_VL = 64, GET_AUXV = 0x41555856 };
/* The feature without which the option fails, or NULL. */
const char *feature_of_option(uint64_t option);

#define SIGNAL_FUNCTIONS "signal __sysv_signal bsd_signal"
enum { SIGNAL_ILLEGAL = 4 };
bool sets_a_handler(const char *function);

/* Whether the system register says who made the CPU. */
bool tells_the_model(const char *name);

/* Those in which a test for the features, which are a list for features_listed, says no. */
Worlds worlds_denying(const System *system, const char *features);
/* 1 or 0. The features are a list for features_listed. */
const Value *answer_for_features(System *system, const char *features);
/* The entry of the auxiliary vector with that key, or NULL if it tells of no feature. */
const Value *answer_in_auxv(System *system, uint64_t key, bool is_freebsd);
const Value *answer_of_android(System *system);
/* NULL if it is no ID register. */
const Value *answer_in_register(System *system, const char *name);
/* The worlds in which /proc/cpuinfo may hold the text. */
Worlds worlds_listing(System *system, const char *text);

enum { LINUX_AT_HWCAP = 16, LINUX_AT_HWCAP2 = 26, FREEBSD_AT_HWCAP = 25 };

#endif
