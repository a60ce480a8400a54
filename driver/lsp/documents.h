/* The texts that the editor has open, and which checks an edit makes stale. */
#ifndef NEONCHECK_DRIVER_LSP_DOCUMENTS_H
#define NEONCHECK_DRIVER_LSP_DOCUMENTS_H

#include "driver/lsp/state.h"

/* A handler returns false if its parameters are malformed. */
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

void check_close(Check *check);
bool check_has_read(const Check *check, const char *path);
/* Whether the check of a document reports on a file. A header's speaks of the header alone. */
bool check_speaks_of(const Check *check, const char *document, const char *file);
/* Differs from check.stamp once the disk has changed under the document's check. */
uint64_t document_stamp(const Document *document);

#endif
