/* The language server's state, shared by the files of this folder.
 *
 * An edit is linted at once by a worker, and then reviewed in the background: see review.h.
 *
 * There is one thread. Messages are also handled during a check, from inside engine_run, so a
 * handler only edits and marks documents. Whatever is freed or reloaded waits for the main loop. */
#ifndef NEONCHECK_DRIVER_LSP_STATE_H
#define NEONCHECK_DRIVER_LSP_STATE_H

#include "driver/lsp/framing.h"
#include "driver/lsp/protocol.h"
#include "driver/lsp/workspace.h"

/* What the last check of a document found. */
typedef struct {
    Arena arena;
    const char *main_file; /* the document, a file that includes it, or NULL if unchecked */
    ResultList results;
    FindingList findings;
    json_t *diagnostics; /* an array for each path */
    uint64_t stamp;      /* of the files that it read */
} Check;

typedef struct Document {
    Arena arena, text_arena;
    const char *uri, *path;
    SourceText source;
    json_int_t version;
    bool is_closed;
    bool is_new; /* it was on no disk when it was opened */
    bool is_stale;
    bool seeks_includer;
    uint64_t last_edit;   /* the latest edit is checked first */
    Workspace *workspace; /* NULL until it is checked, and while its workspace is reloaded */
    Check check;
    uint64_t complaint; /* a hash of the last trouble that was logged */
    struct Document *next;
} Document;

typedef enum { PHASE_NEW, PHASE_RUNNING, PHASE_SHUT_DOWN } ServerPhase;

typedef struct {
    Arena *arena;
    const Settings *given;
    Framer framer;
    ServerPhase phase;
    bool is_leaving;  /* `exit` has come, or the input has ended */
    const char *root; /* the client's folder, or NULL */
    Encoding encoding;
    bool takes_markdown, can_watch_files, can_refresh_lenses;
    const char *entries_command; /* the client's, which a click on a lens runs; or NULL */
    bool wants_lenses;           /* it has asked for some */
    unsigned request_count;
    Document *documents;
    Workspace *workspaces;
    uint64_t edit_count;
    int64_t last_lint;         /* when it ended, in milliseconds */
    uint64_t saves, creations; /* how often the next two were set */
    bool has_saved;            /* something changed on disk since the main loop last looked */
    bool has_created;          /* and it was a new file */
    Document *current;         /* being checked, or NULL */
    Workspace *busy;           /* whose engine is running, or NULL */
    bool is_superseded;        /* the check under way has gone stale */
    json_t *waiting;           /* requests that want fresh findings */
    json_t *published;         /* the diagnostics last sent for each URI */
} Server;

#define EACH_DOCUMENT(document, server)                                                            \
    for (Document * (document) = (server)->documents; (document); (document) = (document)->next)
#define EACH_WORKSPACE(workspace, server)                                                          \
    for (Workspace * (workspace) = (server)->workspaces; (workspace);                              \
         (workspace) = (workspace)->next)

#endif
