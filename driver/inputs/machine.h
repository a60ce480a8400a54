/* The architecture and triple that a command line means. */
#ifndef NEONCHECK_DRIVER_INPUTS_MACHINE_H
#define NEONCHECK_DRIVER_INPUTS_MACHINE_H

#include "builtins/arch/arch.h"

/* The "aarch64-linux-gnu" of /usr/bin/aarch64-linux-gnu-gcc-12, or NULL. */
const char *compiler_triple(Arena *arena, const char *compiler);
bool is_gcc(const char *compiler);
/* 13 for "aarch64-linux-gnu-gcc-13"; 0 if the name does not tell. */
int gcc_major_of(const char *compiler);

/* The one that the flags name, or could only be meant for. NULL if they say nothing, or name one
 * that we do not know. */
const Arch *machine_arch(const MachineFlags *machine);
/* The triple that the flags name or imply; the default one if they say nothing. */
const char *machine_triple(Arena *arena, const MachineFlags *machine);
/* The flags with which Clang means the same. They start with --target=. */
StringList machine_flags(Arena *arena, const MachineFlags *machine, bool is_for_gcc);

#endif
