/* Numbers that change when files do. */
#ifndef NEONCHECK_DRIVER_LSP_STAMPS_H
#define NEONCHECK_DRIVER_LSP_STAMPS_H

#include <stdint.h>

/* Mixes a file's identity, size and time of change into a stamp. `path` may be NULL. */
uint64_t stamp_file(uint64_t stamp, const char *path);

#endif
