/* Names the calls that a pass has met and does not judge, so that none is passed in silence. */
#ifndef NEONCHECK_SEMA_AST_LEFT_OUT_H
#define NEONCHECK_SEMA_AST_LEFT_OUT_H

#include "sema/ast/reading.h"

/* Adds to what is unread, and marks the bodies that may need more than their summaries will say. */
void left_out_read(Reading *reading);

#endif
