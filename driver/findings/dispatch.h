/* What the solver found, as plain data that outlives the project: its entries and its kernels. */
#ifndef NEONCHECK_DRIVER_FINDINGS_DISPATCH_H
#define NEONCHECK_DRIVER_FINDINGS_DISPATCH_H

#include "sema/gate/project.h"
#include "sema/gate/unread.h"

#include <jansson.h>

STORED_ENUM(EntryVerdict, ENTRY_UNGUARDED)
STORED_ENUM(EntryKind, ENTRY_USE)

#define GATE_TEST_FIELDS(FIELD)                                                                    \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, FeatureSet, gives)
STORED_STRUCT(GateTest, GATE_TEST_FIELDS)

/* As DispatchEntry. */
#define GATE_ENTRY_FIELDS(FIELD)                                                                   \
    FIELD(ONE, EntryVerdict, verdict)                                                              \
    FIELD(ONE, EntryKind, kind)                                                                    \
    FIELD(ONE, ArchRef, arch)                                                                      \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, String, function)                                                                   \
    FIELD(ONE, String, callee)                                                                     \
    FIELD(ONE, FeatureSet, needs)                                                                  \
    FIELD(ONE, FeatureSet, tested)                                                                 \
    FIELD(ONE, FeatureSet, excluded)                                                               \
    FIELD(ONE, bool, is_dead)                                                                      \
    FIELD(ONE, MaybeString, member) /* of the package that `span` names */                         \
    FIELD(MANY, GateTest, tests)                                                                   \
    FIELD(ONE, StringList, assumptions)                                                            \
    FIELD(ONE, MaybeString, reason) /* why it is unverified or unguarded, or that it is dead */
STORED_STRUCT(GateEntry, GATE_ENTRY_FIELDS)

STORED_LIST(GateEntryList, GateEntry)

/* A function that needs more than the baseline, and whose callers answer for that. Its copies in
 * several units are one. */
#define KERNEL_FIELDS(FIELD)                                                                       \
    FIELD(ONE, String, name)                                                                       \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, ArchRef, arch)                                                                      \
    FIELD(ONE, FeatureSet, needs) /* beyond the baseline */                                        \
    FIELD(ONE, MaybeString, member)                                                                \
    FIELD(ONE, bool, is_referred_to)                                                               \
    FIELD(MANY, size_t, entries) /* indices; none if it is a helper, or has no caller here */
STORED_STRUCT(Kernel, KERNEL_FIELDS)

#define DISPATCH_MAP_FIELDS(FIELD)                                                                 \
    FIELD(ONE, GateEntryList, entries) /* sorted by place */                                       \
    FIELD(MANY, Kernel, kernels)                                                                   \
    FIELD(ONE, UnreadList, unread) /* set by gate_check */
STORED_STRUCT(DispatchMap, DISPATCH_MAP_FIELDS)

/* Takes a solved project. */
DispatchMap dispatch_map_of(const Project *project);
EntryCounts dispatch_count(GateEntryList entries);

const char *verdict_name(EntryVerdict verdict);
/* An item of `entries` in the reports of `check` and `features`. */
json_t *entry_json(Arena *arena, const GateEntry *entry);

#endif
