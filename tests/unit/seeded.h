/* Random numbers that are the same on every machine: Knuth's MMIX generator. */
#ifndef NEONCHECK_TESTS_SEEDED_H
#define NEONCHECK_TESTS_SEEDED_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} Seeded;

static inline uint32_t seeded_below(Seeded *seeded, uint32_t bound) {
    seeded->state = seeded->state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(seeded->state >> 33) % bound;
}

#endif
