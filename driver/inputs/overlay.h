/* The few headers that let this machine's glibc stand in for the C library of any Arm target. */
#ifndef NEONCHECK_DRIVER_INPUTS_OVERLAY_H
#define NEONCHECK_DRIVER_INPUTS_OVERLAY_H

#include "support/files.h"

/* It does not exist on disk: libclang gets its files from memory. */
#define OVERLAY_FOLDER "/neoncheck-overlay"
/* Finds <omp.h>, which only a compiler that has OpenMP brings. */
#define OPENMP_FLAG "-idirafter" OVERLAY_FOLDER "/openmp"

void overlay_add_openmp(Arena *arena, BufferList *buffers);
void overlay_add(Arena *arena, const char *triple, BufferList *buffers);

#endif
