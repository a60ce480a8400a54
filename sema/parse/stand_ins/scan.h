/* Finds the intrinsics that a unit may name, from its text alone, so that only those are declared.
 * A guess costs nothing but time when it is wrong: selection.h tells why. */
#ifndef NEONCHECK_SEMA_PARSE_STAND_INS_SCAN_H
#define NEONCHECK_SEMA_PARSE_STAND_INS_SCAN_H

#include "builtins/families/family.h"
#include "sema/gate/unit.h"
#include "sema/parse/dependencies.h"
#include "sema/source/lexer.h"
#include "support/map.h"

typedef struct {
    bool is_everything;
    bool *has[FAMILY_COUNT]; /* by position in the catalog; set for a name's first definition */
    /* The families that the unit seems to use. The stand-ins of a packed catalog stay empty
     * otherwise, since even writing them out takes time. */
    bool is_used[FAMILY_COUNT];
    bool has_vector_work; /* in any of the files */
    FamilySet serving;    /* the families whose names were looked for */
    Map covered;          /* the paths that were scanned */
} Selection;

/* Remembers scanned files between units. An all-zero Scanner is ready for use. */
typedef struct {
    Arena arena;
    Map files;
    FamilySet wanted; /* by the units so far. Few need Helium's, whose catalog is large */
    uint64_t run;     /* within one, each is looked at once */
} Scanner;

typedef struct {
    Version version;
    uint64_t run; /* in which that was last looked at */
    FamilySet searched;
    LIST(const Intrinsic *) intrinsics;
    StringList includes; /* each with its opening quote or bracket */
    size_t tokens;       /* roughly, with its own macros expanded */
    bool pastes_names;
    bool configures_libc; /* it defines a macro such as _GNU_SOURCE */
    bool has_vector_work; /* it seems to assign an intrinsic's value, or to call one in a loop */
} ScannedFile;

/* As it is on disk. NULL if there is no such file. */
const ScannedFile *scanner_file(Scanner *scanner, const char *path);
/* The folder of an -I or -iquote flag, or NULL. */
const char *include_folder(const char *flag);
const char *include_path(Arena *arena, const char *folder, const char *name);

bool is_cpp_unit(const Unit *unit);
Selection scan_nothing(Arena *arena);
Selection scan_unit(Scanner *scanner, Arena *arena, const Unit *unit, FamilySet serving,
                    BufferList buffers);
void selection_add(Selection *selection, const Intrinsic *first_definition);
bool selection_has(const Selection *selection, const Intrinsic *first_definition);

bool names_intrinsic(const Target *target, Lexer text);

#endif
