/* What `features` reports: the needs of each function, each file and the whole project. */
#ifndef NEONCHECK_DRIVER_COMMANDS_INVENTORY_INVENTORY_H
#define NEONCHECK_DRIVER_COMMANDS_INVENTORY_INVENTORY_H

#include "driver/engine/run.h"
#include "driver/findings/dispatch.h"

typedef enum {
    DISPATCH_NONE,
    DISPATCH_ATTRIBUTE,
    DISPATCH_ALLOWANCE,
    DISPATCH_TEST /* its own tests, or its callers' dispatch, cover all that it uses */
    ,
    DISPATCH_UNVERIFIED /* it runs under a condition that could not be read */
} Dispatch;

typedef struct {
    const char *name;
    Span span;
    FeatureSet features; /* of its intrinsics, and of the functions of its unit that it calls */
    FeatureSet always;   /* what it needs with no test or dispatch, in any file */
    Dispatch dispatch;
    LIST(FeatureUse) uses;
    bool has_assembly;
    const char *unreadable; /* why it may need more, or NULL */
} InventoryFunction;

/* All the units of one source file, with the functions that they take from headers. */
typedef struct {
    const char *path;
    StringList targets;
    FeatureSet features, always, enabled, unused;
    LIST(FeatureSet) builds; /* what each unit uses */
    LIST(InventoryFunction) functions;
} InventoryFile;

typedef struct {
    FeatureSet features;
    const char *flags, *march;
    StringList cpus, other_cpus; /* the well-known ones that have the features, and the rest */
} Requirement;

typedef struct {
    const Arch *arch; /* whose features, flags and CPUs these are */
    Requirement all, always;
    Requirement as_compiled; /* `always`, and what the flags let the compiler add */
    FeatureSet unused;
    size_t trusted; /* functions that only an allowance vouches for, since nothing in the run calls
                       them */
    DispatchMap dispatch; /* against the policy's baseline, or else the barest CPU */
    size_t unverified;    /* entries, against the barest CPU */
    LIST(InventoryFile) files;
    LIST(const InventoryFunction *) unanalysed; /* with code that was not read; each once */
    UncheckedList unchecked;
    LeftOutList left_out;
} Inventory;

/* One for each architecture of the run, with its kin. The first lists what was not checked. */
typedef LIST(Inventory) InventoryList;

/* False, with the error printed, if the baseline is unknown. */
bool inventories_take(Arena *arena, const Settings *settings, const Run *run,
                      InventoryList *inventories);

void inventory_print_text(Arena *arena, InventoryList inventories);
void inventory_print_markdown(Arena *arena, InventoryList inventories);
void inventory_print_json(Arena *arena, InventoryList inventories);

#endif
