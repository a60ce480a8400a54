/* How the parser makes the Macros that macros.h answers from. */
#ifndef NEONCHECK_SEMA_SOURCE_MACRO_TABLE_H
#define NEONCHECK_SEMA_SOURCE_MACRO_TABLE_H

#include "sema/source/locations.h"
#include "sema/source/macros.h"

typedef struct {
    Map numbers;        /* from macro_remember */
    StringList changed; /* those of them that the unit's flags define otherwise, or not at all */
} PrecompiledMacros;

/* Start from {places}. */
struct Macros {
    Places *places;
    PrecompiledMacros of_prefix, of_library;
    /* Tells which of the library's the unit would not have had by itself. May be NULL. */
    bool (*is_hidden)(const void *visibility, const char *name);
    const void *visibility;
    bool is_read;
    Map definitions;
    Map expanded_bytes;
};

/* Records what macro_is_defined and macro_number need, for units that get the macro precompiled. */
void macro_remember(Arena *arena, Map *precompiled, CXCursor definition);

#endif
