/* Knows a project's copy of one of the compilers' Arm headers. Its functions would pass for the
 * user's own, so the linked Clang's header is read in its place. */
#ifndef NEONCHECK_SEMA_PARSE_STAND_INS_VENDORED_H
#define NEONCHECK_SEMA_PARSE_STAND_INS_VENDORED_H

#include "sema/parse/parsed.h"

/* Remembers what each header is between units. An all-zero Copies is ready for use. */
typedef struct {
    Arena arena;
    Map headers;
    StringList paths; /* of those that were once found to be copies */
    uint64_t run;     /* within one, each is looked at once */
} VendoredCopies;

/* What is parsed in the place of each copy that is known so far. */
BufferList copies_forwarders(VendoredCopies *copies, Arena *arena);
/* Notes the copies that the parse included. True if one of them had no forwarder. */
bool copies_find(VendoredCopies *copies, Parsed *parsed, BufferList forwarders);

#endif
