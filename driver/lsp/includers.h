/* Guesses which source files include a header, without parsing them. */
#ifndef NEONCHECK_DRIVER_LSP_INCLUDERS_H
#define NEONCHECK_DRIVER_LSP_INCLUDERS_H

#include "sema/analysis.h"

/* A few of the units' files, likeliest first. #if is ignored, so a parse must confirm each. */
StringList likely_includers(Arena *arena, UnitList units, const char *header);

#endif
