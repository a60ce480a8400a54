/* Walks the user's declarations and gathers the facts. */
#ifndef NEONCHECK_SEMA_AST_WALK_H
#define NEONCHECK_SEMA_AST_WALK_H

#include "sema/facts.h"

/* False if the code nests too deeply. `summaries` may be NULL. */
bool walk_unit(Facts *facts, Prober *prober, SummaryList *summaries);

#endif
