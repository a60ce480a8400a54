/* The language server's state, shared by the files of this folder.
 *
 * There is one thread. Messages are also handled during a check, from inside engine_run, so a
 * handler only edits and marks documents. Whatever is freed or reloaded waits for the main loop. */
#ifndef NEONCHECK_DRIVER_LSP_SERVER_H
#define NEONCHECK_DRIVER_LSP_SERVER_H

#include "driver/lsp/framing.h"
#include "driver/lsp/protocol.h"
#include "driver/lsp/workspace.h"

/* What the last check of a document found. */
typedef struct {
    Arena arena;
    const char
        *main_file; /* the document, a file that includes it, or NULL if it was not checked */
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

typedef enum { PHASE_NEW, PHASE_RUNNING, PHASE_SHUT_DOWN } Phase;

typedef struct {
    Arena *arena;
    const Settings *given;
    Framer framer;
    Phase phase;
    bool is_leaving;  /* `exit` has come, or the input has ended */
    const char *root; /* the client's folder, or NULL */
    Encoding encoding;
    bool takes_markdown, can_watch_files;
    Document *documents;
    Workspace *workspaces;
    uint64_t edit_count;
    bool has_saved;     /* something changed on disk since the main loop last looked */
    bool has_created;   /* and it was a new file */
    Document *current;  /* being checked, or NULL */
    Workspace *busy;    /* whose engine is running, or NULL */
    bool is_superseded; /* the check under way has gone stale */
    json_t *waiting;    /* requests that want fresh findings */
    json_t *published;  /* the diagnostics last sent for each URI */
} Server;

#define EACH_DOCUMENT(document, server)                                                            \
    for (Document * (document) = (server)->documents; (document); (document) = (document)->next)

/* messages.c */
/* Reads once from standard input, and handles the messages that this completes. */
void read_messages(Server *server);
/* Answers those whose document is fresh, or else all of them as best it can. */
void answer_waiting(Server *server, bool is_out_of_patience);

/* documents.c. A handler returns false if its parameters are malformed. */
bool on_open(Server *server, json_t *params);
bool on_change(Server *server, json_t *params);
bool on_close(Server *server, json_t *params);
bool on_disk_change(Server *server, json_t *params);
/* The open document that the parameters name, or NULL. */
Document *document_named(const Server *server, json_t *params);
Document *document_with_uri(const Server *server, const char *uri);
Document *document_at(const Server *server, const char *path);
void document_mark_stale(Server *server, Document *document);
/* Frees the closed documents. True if there were any. */
bool documents_sweep(Server *server);
/* Copies of the open documents' texts. */
Sources documents_snapshot(const Server *server, Arena *arena);

/* checking.c */
/* Leaves the document stale if it changed meanwhile, or if the check was abandoned. */
void check_document(Server *server, Document *document);
void check_close(Check *check);
bool check_has_read(const Check *check, const char *path);
/* Differs from check.stamp once the disk has changed under the document's check. */
uint64_t document_stamp(const Document *document);

/* findings.c */
json_t *diagnostics_by_path(const Server *server, Sources *sources, FindingList findings);
/* Sends what has changed, and in any case the diagnostics of `checked`, which may be NULL. */
void publish_diagnostics(Server *server, const Document *checked);
/* The offsets of a span, clamped to the text. */
void span_offsets(const SourceText *source, Span span, size_t *start, size_t *end);
/* NULL if the parameters are malformed. */
json_t *answer_code_action(const Server *server, const Document *document, json_t *params);

/* hover.c */
json_t *answer_hover(const Server *server, const Document *document, json_t *params);

#endif
