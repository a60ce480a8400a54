/* Turns the target flags of any compiler into those with which Clang means the same. */
#ifndef NEONCHECK_DRIVER_INPUTS_MACHINE_H
#define NEONCHECK_DRIVER_INPUTS_MACHINE_H

#include "driver/inputs/flags.h"

bool is_arm_triple(const char *triple);
bool is_64_bit_triple(const char *triple);
bool is_big_endian_triple(const char *triple);

/* The "aarch64-linux-gnu" of /usr/bin/aarch64-linux-gnu-gcc-12, or NULL. */
const char *compiler_triple(Arena *arena, const char *compiler);
bool is_gcc(const char *compiler);

/* Whether the flags name an Arm target, or could only be meant for one. */
bool machine_is_arm(const MachineFlags *machine);
/* The triple that the flags name or imply; the default one if they say nothing. */
const char *machine_triple(Arena *arena, const MachineFlags *machine);
/* Starts with --target=. */
StringList machine_flags(Arena *arena, const MachineFlags *machine, bool is_for_gcc);

#endif
