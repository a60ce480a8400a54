/* Turns a module's variables into values. No other pass runs, since any might fold a test or move
 * a call. */
#ifndef NEONCHECK_SEMA_LOWER_PREPARE_H
#define NEONCHECK_SEMA_LOWER_PREPARE_H

#include "sema/lower/module.h"

/* A call of a function of this name, then a width, a space and a list of features, tests for them.
 */
#define TEST_MARKER "neoncheck test."

/* Returns NULL, or why it failed. */
const char *module_prepare(Module *module);

#endif
