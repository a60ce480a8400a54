/* Asks a workspace's background process for reviews, and takes them in. */
#ifndef NEONCHECK_DRIVER_LSP_BACKGROUND_H
#define NEONCHECK_DRIVER_LSP_BACKGROUND_H

#include "driver/lsp/state.h"

/* The process must be idle. It is started if need be. */
void background_ask(Server *server, Workspace *workspace);
/* Call when its socket is readable. Publishes the review, unless an edit has superseded it. */
void background_receive(Server *server, Workspace *workspace);

#endif
