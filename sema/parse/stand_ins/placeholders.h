/* Declarations for the intrinsics and types that a unit uses and lacks. With them a second parse
 * keeps each use in the AST and has none of the errors that follow from an undeclared name. A
 * function's placeholder is a variable: calling it fails, and Clang says no more about what is done
 * with the result of a failed call. */
#ifndef NEONCHECK_SEMA_PARSE_STAND_INS_PLACEHOLDERS_H
#define NEONCHECK_SEMA_PARSE_STAND_INS_PLACEHOLDERS_H

#include "sema/parse/parsed.h"
#include "sema/source/place.h"

#define PLACEHOLDER_PATH MADE_UP_FOLDER "placeholders.h"
#define PLACEHOLDER_PREFIX "__neoncheck_placeholder_"

/* Adds the names that the parse lacked. False if there is no new one. */
bool placeholders_extend(Parsed *parsed, StringList *names);
/* Whether the reference is a call that declared its function, as C once allowed. */
bool is_implicit_declaration(CXCursor reference, CXCursor declaration);
/* The same, but for builtins, which are always declared so. */
bool is_implicit_call(Arena *arena, CXCursor reference, CXCursor declaration);
Buffer placeholders_header(Arena *arena, StringList names);

#endif
