/* The devices and CPUs that people name. What each can do is a question for Clang. */
#ifndef NEONCHECK_BUILTINS_ARCH_ARM_DEVICES_H
#define NEONCHECK_BUILTINS_ARCH_ARM_DEVICES_H

#include <stddef.h>

typedef struct {
    const char *name, *description, *triple;
    const char *flags; /* separated by spaces */
    const char *source;
} Device;

extern const Device devices[];
extern const size_t device_count;

const Device *device_named(const char *name);
/* How chips with the core differ from what Clang gives its name, or NULL. */
const char *core_caveat(const char *name);

/* Common cores that every supported Clang knows: 32-bit ones first, then roughly by age. */
extern const char *const well_known_cpus[];
extern const size_t well_known_cpu_count;
/* Listed apart, since no program runs on both these and the others. */
extern const char *const cortex_m_cpus[];
extern const size_t cortex_m_count;

#endif
