/* One parse of a unit, while libclang still holds it. */
#ifndef NEONCHECK_SEMA_PARSE_PARSED_H
#define NEONCHECK_SEMA_PARSE_PARSED_H

#include "sema/parse/dependencies.h"
#include "sema/parse/generation.h"
#include "sema/source/diagnostics.h"
#include "sema/source/directives.h"
#include "sema/source/macro_table.h"
#include "sema/target/pass.h"

/* Start from {arena, pass, dependencies}. */
typedef struct {
    Arena *arena;
    const Pass *pass;
    Dependencies *dependencies; /* gets what the parse looks for; may be NULL */
    Places *places;
    Macros *macros;
    DiagnosticList diagnostics;
    StringList notices;
    BufferList headers; /* ours, that were read in place of files */
    bool is_cpp, has_placeholders;
    Generation generation; /* none if libclang parsed it */
    bool has_failed_to_generate;
    /* With no complaint, they are so rare that the search for them is left to the walk. */
    bool may_hide_implicit_calls;
    Map trees; /* by declaration: those that the library's audit built, for the walk to take */

    /* From user_files.h */
    UserFileList files;
    StringList included;         /* every header, as Clang names it */
    StringList standard_headers; /* those among them that the library lacks, as they were spelled */
    size_t system_inclusions;    /* the #include lines that were met in system headers */
    InclusionList inclusions;
    bool has_target_pragmas;
    bool has_unjudged_header; /* see builtins/families/unjudged.h */
    bool rereads_prefix;      /* a header of the precompiled prefix is read a second time */
    Map tallies;
} Parsed;

#endif
