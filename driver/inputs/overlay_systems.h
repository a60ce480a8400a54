/* Each system's own headers, as far as code that asks about the CPU needs them. */
#ifndef NEONCHECK_DRIVER_INPUTS_OVERLAY_SYSTEMS_H
#define NEONCHECK_DRIVER_INPUTS_OVERLAY_SYSTEMS_H

#include "builtins/arch/platform.h"
#include "support/list.h"

typedef struct {
    const char *name, *text;
} OverlayHeader;

typedef LIST(OverlayHeader) OverlayHeaders;

OverlayHeaders system_overlay(Arena *arena, Platform platform);

#endif
