/* Builds often give a few files a macro or a -march of their own. A unit whose flags differ only so
 * can use another's precompiled header, if nothing in it names the macros that differ. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_VARIANT_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_VARIANT_H

#include "sema/target/pass.h"

/* What a precompiled header was built with. */
typedef struct {
    uint64_t key;          /* of all but the macros and -march */
    uint64_t features_key; /* of what the latter enables, by which the user's code is judged */
    const Target *target;
    StringList macros; /* the -D and -U flags */
} Variant;

Variant variant_of(Arena *arena, const Pass *pass);
/* A hash of all that makes two passes read the same text alike, but for the text's folder. */
uint64_t variant_hash(Arena *arena, Variant variant);

/* The macros that the two define differently. */
StringList variant_changes(Arena *arena, Variant built, Variant wanted);
/* The flags that bring those from their precompiled state to the wanted one. */
StringList variant_flags(Arena *arena, Variant built, Variant wanted);
/* Whether only text that names the macro could notice its change. */
bool is_plain_change(Variant built, Variant wanted, const char *name);

#endif
