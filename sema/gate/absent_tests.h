/* Tests of the CPU that work on Linux, in code for a system that does not have them. */
#ifndef NEONCHECK_SEMA_GATE_ABSENT_TESTS_H
#define NEONCHECK_SEMA_GATE_ABSENT_TESTS_H

#include "sema/gate/project.h"

typedef struct {
    const ProjectFunction *function;
    Span span;
    const char *message, *help;
} AbsentTest;

typedef LIST(AbsentTest) AbsentTests;

/* Of the units that have a baseline. */
AbsentTests absent_tests_find(const Project *project);

#endif
