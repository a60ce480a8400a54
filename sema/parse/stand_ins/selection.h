/* Which intrinsics a parse declares. The scan guesses, and every other name is poisoned: however
 * the unit comes to form one, the preprocessor then gives an error that no pragma can silence. */
#ifndef NEONCHECK_SEMA_PARSE_STAND_INS_SELECTION_H
#define NEONCHECK_SEMA_PARSE_STAND_INS_SELECTION_H

#include "sema/parse/parsed.h"
#include "sema/parse/stand_ins/scan.h"

#define POISON_PATH MADE_UP_FOLDER "unselected.h"

Selection selection_for(Scanner *scanner, Arena *arena, const Pass *pass, bool is_cpp);
/* The header to read before the unit. It may be empty. */
Buffer selection_poison(Arena *arena, const Selection *selection, const Arch *arch);
/* Adds what the parse showed to be missing. False if nothing was. */
bool selection_widen(Selection *selection, const Parsed *parsed);

#endif
