/* A review is the whole check, with the gate and the rules that need Clang's IR. It takes seconds,
 * so a process of its own makes it after the lint has been shown. This is that process's work. */
#ifndef NEONCHECK_DRIVER_LSP_REVIEW_H
#define NEONCHECK_DRIVER_LSP_REVIEW_H

#include "driver/inputs/inputs.h"
#include "driver/lsp/lenses.h"

#include <stdatomic.h>

/* Seconds that a stale check runs on, because ending it costs a warm worker. */
enum { GRACE = 1 };

#define REVIEW_REQUEST_FIELDS(FIELD)                                                               \
    FIELD(ONE, BufferList, documents)                                                              \
    FIELD(ONE, StringList, main_files) /* within which the documents are checked */                \
    FIELD(ONE, bool, wants_lenses)                                                                 \
    FIELD(ONE, uint64_t, saves) /* these two count events on disk */                               \
    FIELD(ONE, uint64_t, creations)
STORED_STRUCT(ReviewRequest, REVIEW_REQUEST_FIELDS)

#define REVIEW_FIELDS(FIELD)                                                                       \
    FIELD(ONE, bool, is_partial) /* the rest of the project is unread, so ask again */             \
    FIELD(ONE, MaybeString, error)                                                                 \
    FIELD(ONE, FindingList, findings)                                                              \
    FIELD(ONE, LensList, lenses)
STORED_STRUCT(Review, REVIEW_FIELDS)

typedef struct {
    const Settings *settings;
    const Database *database;
    const char *folder, *database_folder; /* where the search for each of those began */
    atomic_bool *is_superseded;           /* in memory that the server shares */
} ReviewContext;

/* A worker's Service, which answers each ReviewRequest with a Review. */
void review_serve(const void *context, int socket);

/* Whether a rule's finding may be refuted by a file that has not been read. */
bool rule_needs_project(const Rule *rule);

#endif
