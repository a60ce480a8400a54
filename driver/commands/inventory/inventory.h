/* What `features` reports: the needs of each function, each file and the whole project. */
#ifndef NEONCHECK_DRIVER_COMMANDS_INVENTORY_INVENTORY_H
#define NEONCHECK_DRIVER_COMMANDS_INVENTORY_INVENTORY_H

#include "driver/engine/run.h"
#include "driver/findings/dispatch.h"

typedef enum {
    DISPATCH_NONE,
    DISPATCH_ATTRIBUTE,
    DISPATCH_ALLOWANCE,
    DISPATCH_TEST,      /* its own tests, or its callers' dispatch, cover all that it uses */
    DISPATCH_UNVERIFIED /* it runs under a condition that could not be read */
} Dispatch;
STORED_ENUM(Dispatch, DISPATCH_UNVERIFIED)

#define INVENTORY_FUNCTION_FIELDS(FIELD)                                                           \
    FIELD(ONE, String, name)                                                                       \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, FeatureSet,                                                                         \
          features)                /* of its intrinsics, and of those in its unit that it calls */ \
    FIELD(ONE, FeatureSet, always) /* what it needs with no test or dispatch, in any file */       \
    FIELD(ONE, Dispatch, dispatch)                                                                 \
    FIELD(MANY, FeatureUse, uses)                                                                  \
    FIELD(ONE, bool, has_assembly)                                                                 \
    FIELD(ONE, MaybeString, unreadable) /* why it may need more */
STORED_STRUCT(InventoryFunction, INVENTORY_FUNCTION_FIELDS)

/* All the units of one source file, with the functions that they take from headers. */
#define INVENTORY_FILE_FIELDS(FIELD)                                                               \
    FIELD(ONE, String, path)                                                                       \
    FIELD(ONE, StringList, targets)                                                                \
    FIELD(ONE, FeatureSet, features)                                                               \
    FIELD(ONE, FeatureSet, always)                                                                 \
    FIELD(ONE, FeatureSet, enabled)                                                                \
    FIELD(ONE, FeatureSet, unused)                                                                 \
    FIELD(MANY, FeatureSet, builds) /* what each unit uses */                                      \
    FIELD(MANY, InventoryFunction, functions)
STORED_STRUCT(InventoryFile, INVENTORY_FILE_FIELDS)

#define REQUIREMENT_FIELDS(FIELD)                                                                  \
    FIELD(ONE, FeatureSet, features)                                                               \
    FIELD(ONE, MaybeString, flags)                                                                 \
    FIELD(ONE, MaybeString, march)                                                                 \
    FIELD(ONE, StringList, cpus) /* the well-known ones that have the features */                  \
    FIELD(ONE, StringList, other_cpus)
STORED_STRUCT(Requirement, REQUIREMENT_FIELDS)

typedef LIST(const InventoryFunction *) InventoryFunctionRefs;

#define INVENTORY_FIELDS(FIELD)                                                                    \
    FIELD(ONE, ArchRef, arch) /* whose features, flags and CPUs these are */                       \
    FIELD(ONE, Requirement, all)                                                                   \
    FIELD(ONE, Requirement, always)                                                                \
    FIELD(ONE, Requirement, as_compiled) /* `always`, and what the flags let the compiler add */   \
    FIELD(ONE, FeatureSet, unused)                                                                 \
    FIELD(ONE, size_t, trusted)       /* functions with an allowance and no caller in the run */   \
    FIELD(ONE, DispatchMap, dispatch) /* against the policy's baseline, or else the barest CPU */  \
    FIELD(ONE, size_t, unverified)    /* entries, against the barest CPU */                        \
    FIELD(MANY, InventoryFile, files)                                                              \
    FIELD(UNSTORED, InventoryFunctionRefs,                                                         \
          unanalysed) /* with code that was not read; each once */                                 \
    FIELD(UNSTORED, UncheckedList, unchecked)                                                      \
    FIELD(UNSTORED, LeftOutList, left_out)
STORED_STRUCT(Inventory, INVENTORY_FIELDS)

/* One for each architecture of the run, with its kin. The first lists what was not checked. */
STORED_LIST(InventoryList, Inventory)

/* False, with the error printed, if the baseline is unknown or the solver gave no answer. */
bool inventories_take(Arena *arena, const Settings *settings, const Run *run,
                      InventoryList *inventories);

void inventory_print_text(Arena *arena, InventoryList inventories);
void inventory_print_markdown(Arena *arena, InventoryList inventories);
void inventory_print_json(Arena *arena, InventoryList inventories);

#endif
