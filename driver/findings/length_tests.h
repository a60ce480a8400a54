/* A kernel for one vector length is often chosen by a test in another file, which its own unit
 * cannot see. */
#ifndef NEONCHECK_DRIVER_FINDINGS_LENGTH_TESTS_H
#define NEONCHECK_DRIVER_FINDINGS_LENGTH_TESTS_H

#include "driver/inputs/inputs.h"

/* The results without the vector-length findings of functions that such a test may lead to. */
ResultList without_tested_lengths(Arena *arena, const Settings *settings, const Plan *plan,
                                  ResultList results);

#endif
