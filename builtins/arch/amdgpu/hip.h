/* How Clang is made to parse either side of a HIP file, with or without ROCm. */
#ifndef NEONCHECK_BUILTINS_ARCH_AMDGPU_HIP_H
#define NEONCHECK_BUILTINS_ARCH_AMDGPU_HIP_H

#include "builtins/arch/target.h"

/* `flags` name the device as --target and -mcpu, as they do for any other language. */
StringList hip_parser_flags(Arena *arena, const Target *target, StringList flags);

/* Among a unit's flags, it makes the unit the host's side, whose target is the host. */
#define HOST_PASS_FLAG "--cuda-host-only"

StringList hip_host_flags(Arena *arena, StringList flags);

#endif
