/* One configuration and compile database, with the engine that checks under them. */
#ifndef NEONCHECK_DRIVER_LSP_WORKSPACE_H
#define NEONCHECK_DRIVER_LSP_WORKSPACE_H

#include "driver/engine/engine.h"
#include "driver/engine/worker.h"
#include "driver/lsp/review.h"

/* The process that reviews the workspace, and its last answer. */
typedef struct {
    Worker process;
    atomic_bool *is_superseded; /* shared with it */
    bool is_busy, is_stale, has_complained;
    Arena arena;
    Review review; /* less the findings that the lint has too */
} Background;

typedef struct Workspace {
    Arena arena;
    const char *folder;
    uint64_t stamp;
    const char *error; /* if set, nothing below is */
    Settings settings, lint_settings;
    const Database *database;
    Engine *engine; /* for the lint */
    bool has_units;
    UnitList units;
    Background background;
    struct Workspace *next;
} Workspace;

/* The nearest folder above a file that has a configuration or a compile database, or NULL. */
const char *workspace_folder_of(Arena *arena, const char *file);

Workspace *workspace_open(const Settings *given, const char *folder);
void workspace_close(Workspace *workspace);
/* Whether a file that it was loaded from has since changed, appeared or gone. */
bool workspace_is_outdated(const Workspace *workspace);
/* Every unit that `neoncheck check` would take in the folder; none if that needs arguments. */
UnitList workspace_units(Workspace *workspace);

/* Does nothing if it is running. On failure the cause is in errno. */
bool workspace_start_background(Workspace *workspace);
void workspace_outdate_review(Workspace *workspace);
bool workspace_awaits_review(const Workspace *workspace);

/* As stamp_file, for each configuration, database and flags file that may be at or above it. */
uint64_t stamp_folders(uint64_t stamp, const char *folder);

#endif
