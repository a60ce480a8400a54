/* Lints one document as `neoncheck check` would, and a header within a file that includes it. */
#ifndef NEONCHECK_DRIVER_LSP_CHECKING_H
#define NEONCHECK_DRIVER_LSP_CHECKING_H

#include "driver/lsp/state.h"

/* Leaves the document stale if it changed meanwhile, or if the check was abandoned. */
void check_document(Server *server, Document *document);

#endif
