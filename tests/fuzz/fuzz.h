/* The one function of a fuzz target. libFuzzer calls it, and so does replay.c in plain builds. */
#ifndef NEONCHECK_TESTS_FUZZ_H
#define NEONCHECK_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* `data` has no terminator. Returns 0; a broken promise of the parser is reported by abort(). */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
