/* Turns libclang's locations into spans in the user's files. */
#ifndef NEONCHECK_SEMA_PLACES_H
#define NEONCHECK_SEMA_PLACES_H

#include "sema/finding.h"

#include <clang-c/Index.h>

typedef struct Places Places;

/* The token at the cursor's location: a declaration's name, or the start of an expression. */
Span place_of_name(Places *places, CXCursor cursor);

#endif
