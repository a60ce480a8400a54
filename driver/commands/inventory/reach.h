/* Which kernels each well-known CPU can reach. */
#ifndef NEONCHECK_DRIVER_COMMANDS_INVENTORY_REACH_H
#define NEONCHECK_DRIVER_COMMANDS_INVENTORY_REACH_H

#include "driver/commands/inventory/inventory.h"

/* Of a kernel's entries, the one that is last in this order counts. */
typedef enum {
    REACH_LACKS,    /* the CPU lacks the features, and the tests keep it out */
    REACH_DIVERTED, /* it has them, and yet no entry lets it in */
    REACH_POSSIBLE, /* it has them, and the tests could not be read */
    REACH_RUNS,
    REACH_UNVERIFIED, /* it lacks them, and may get there */
    REACH_UNGUARDED,  /* it lacks them, and no test keeps it out */
    REACH_COUNT
} Reach;

/* The CPUs and devices that fare alike. */
typedef struct {
    StringList names;
    Reach *of_kernel;
    bool *takes_entry;
} CpuClass;

typedef struct {
    const Arch *arch;
    /* Those of `arch`. Code that a test guards in place is a kernel too, and a helper is none. */
    DispatchMap map;
    size_t *kernel_of_entry;
    size_t helpers; /* kernels that only others lead to */
    LIST(CpuClass) classes;
    StringList below_baseline; /* the CPUs that are in no class */
    StringList ruled_out;      /* those of the others that lack what some code always needs */
} ReachTable;

/* `baseline` may be NULL. */
ReachTable reach_table(Arena *arena, const Inventory *inventory, const Arch *arch,
                       const char *baseline);
/* NULL if some CPU runs the kernel. */
const char *why_unreached(Arena *arena, const ReachTable *table, size_t kernel);
/* Without those that the others imply. */
const char *needs_label(Arena *arena, const Arch *arch, FeatureSet needs);

#endif
