/* Chooses what to precompile for the units that a worker is about to get. A poor choice costs only
 * time, as every use of a precompiled header is checked. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_PLAN_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_PLAN_H

#include "sema/parse/stand_ins/scan.h"
#include "sema/target/pass.h"

/* A prefix that is worth building. */
typedef struct {
    const char *key;
    StringList lines;
    const char *folder;
    /* See lead.h; it then rests on the library. Otherwise its units open with the lines, and Clang
     * passes over them, which makes a trace too slow for the library's proof. */
    bool is_led_to;
} Recipe;

/* Either may be NULL. */
typedef struct {
    const Recipe *sure;
    const Recipe *hoped; /* a better one, whose last header the unit comes to after other text */
} RecipeChoice;

/* An all-zero Plan is ready for use. */
typedef struct {
    Arena arena;
    Map recipes;        /* by flags and key: all that were chosen, and so cost nothing more */
    Map choices;        /* by flags and file */
    StringList library; /* the #include lines for the units that were planned last; may be none */
} HeaderPlan;

/* A unit that has no plan yet is planned with those that follow it.
 * `ready` has the keys of recipes that were built for other flags, and serve these too. */
RecipeChoice plan_for(HeaderPlan *plan, Scanner *scanner, const Pass *pass, StringList next_files,
                      StringList ready);

#endif
