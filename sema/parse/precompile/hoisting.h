/* Decides which standard headers to precompile for the units that share a set of flags, and when.
 * Their order and place in each unit do not matter here: visibility.h checks every use. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_HOISTING_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_HOISTING_H

#include "sema/parse/precompile/prefix.h"

/* Work is counted as in cost.h. */
typedef struct {
    uint64_t key;
    size_t last_use;
    Arena arena;
    StringList lines; /* that include each header seen so far */
    size_t size;      /* the work of parsing them all, roughly */
    size_t missed;    /* the work that the units since the last build spent on other headers */
    size_t units;     /* how many those were */
    int credit;       /* the units that the library served, less those that were parsed in vain */
    bool was_started;
    bool is_planned; /* the library is a guess from the text */
    Prefix prefix;
} Hoist;

/* An all-zero Hoists is ready for use. */
typedef struct {
    Hoist hoists[16];
    size_t uses;
} Hoists;

void hoists_close(Hoists *hoists);

/* NULL if the pass can have no library. It may be that of other flags, if it has the `planned`
 * lines. */
Hoist *hoist_for(Hoists *hoists, Arena *arena, const Pass *pass, StringList planned);
/* The library to try, or NULL. It may be still to parse. The first has the `planned` lines, if any
 * are given, and later ones those that the units were seen to need. */
Prefix *hoist_library(Hoist *hoist, const Pass *pass, Outlook outlook, StringList planned);
void hoist_note_failure(Hoist *hoist);
/* Takes each unit's last parse, with or without the library. */
void hoist_learn(Hoist *hoist, const Parsed *parsed);

#endif
