/* Lines that many units would parse alike, parsed once and precompiled. They are either what the
 * units open with (openings.h) or a library of standard headers (hoisting.h). The first may rest on
 * the second. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_PREFIX_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_PREFIX_H

#include "sema/parse/parsed.h"
#include "sema/parse/precompile/lead.h"
#include "sema/parse/precompile/variant.h"
#include "sema/parse/precompile/visibility.h"

#define PREFIX_NAME ".neoncheck-prefix"

typedef struct Prefix {
    Arena arena;
    StringList lines;
    Buffer source; /* the lines, as a made-up header */
    bool is_parsed;
    FILE *precompiled; /* NULL if the prefix is of no use */
    Map macros;
    Variant variant;

    Dependencies dependencies;
    Map paths;             /* canonical, of all that it read */
    BufferList contents;   /* of those: to find one, libclang would load the places of all */
    uint64_t buffers_hash; /* of the editor's buffers among them */
    uint64_t checked_run;

    const Library *library; /* NULL for an opening, which has all that follows `serial` */
    size_t serial;          /* tells it from the libraries that were in its place before */

    const struct Prefix *base; /* the library beneath one that units are led to, or NULL */
    size_t base_serial;
    const Visibility *visibility; /* of that, at the end of the lines */
    const Destination *destination;
    int late_credit;              /* from the units that were only hoped to arrive: see plan.h */
    LIST(const Header *) headers; /* those with stand-ins that it includes */
    LIST(const Intrinsic *) intrinsics; /* that it names, if there are no such headers */
    UserFileList files;
    size_t calls, instructions;
    bool has_suspect_calls;
    bool is_portable; /* nothing in it turns on the target's features */
    const struct Outline *outline;
} Prefix;

bool may_precompile(const Pass *pass);
/* Forgets what the prefix was. Its source will be in `folder`. */
void prefix_start(Prefix *prefix, StringList lines, const char *folder, uint64_t run);
void prefix_close(Prefix *prefix);
/* The pass that parses the prefix's source, for units of `pass`. */
const Pass *prefix_pass(Arena *arena, const Prefix *prefix, const Pass *pass);

/* Each precompiles a parse of the source, unless some of its state would be lost on the way. For an
 * opening, the caller first fills the counts, `is_portable` and `outline`. */
void prefix_keep_opening(Prefix *prefix, Tracer *tracer, Parsed *parsed);
void prefix_keep_library(Prefix *prefix, Tracer *tracer, Parsed *parsed);

/* Whether a new parse would give the same. The files are looked at once in a run. */
bool prefix_is_current(Prefix *prefix, BufferList buffers, uint64_t run);
/* Adds what makes Clang load the prefix, and pass over the unit's first `size` bytes. */
void prefix_add_flags(Arena *arena, const Prefix *prefix, size_t size, StringList *flags);
/* Whether it is precompiled, and as those flags would have had it. Its base is not looked at. */
bool prefix_serves(Arena *arena, const Prefix *prefix, Variant wanted);
/* What is left of the -D and -U flags for a pass that has a prefix or a library. */
StringList prefix_macro_flags(Arena *arena, const Pass *pass);

#endif
