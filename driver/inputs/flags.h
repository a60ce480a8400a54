/* Keeps the flags of a compiler's command line that affect parsing. Only flags on a list pass, so
 * nothing that reaches libclang writes a file or loads code. */
#ifndef NEONCHECK_DRIVER_INPUTS_FLAGS_H
#define NEONCHECK_DRIVER_INPUTS_FLAGS_H

#include "builtins/arch/machine_flags.h"

typedef struct {
    StringList parsing;   /* in the form that Unit.flags has */
    StringList assembler; /* as Unit.assembler_flags has them */
    const char *language, *standard, *sysroot;
    bool has_cxx_driver;
    MachineFlags machine;
    MachineFlags host;          /* what `machine` was before it was turned to a device */
    StringList offload_changes; /* "+NAME" for --offload-arch, "-NAME" for its opposite */
    const char *unread_file;    /* a response file that was not expanded */
    const char *unfinished;     /* an option that lacks its value */
    StringList dropped;
} Flags;

/* Relative paths start at `directory`. */
Flags flags_read(Arena *arena, StringList arguments, const char *directory);

/* The result of writing `later` after `earlier`. */
Flags flags_joined(Arena *arena, const Flags *earlier, const Flags *later);

/* The -std= value that the linked Clang takes for GCC's or a newer Clang's; NULL if unknown. */
const char *standard_for_clang(Arena *arena, const char *standard);
/* What neither Clang nor GCC would take in flags that flags_read gave; NULL if nothing. */
const char *flags_mistake(Arena *arena, const Flags *flags);

#endif
