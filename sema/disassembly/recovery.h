/* Finds the code of an image that has lost its mapping symbols, by following where execution can
 * go. It starts from the symbols, the unwinding table and the pointers in data. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_RECOVERY_H
#define NEONCHECK_SEMA_DISASSEMBLY_RECOVERY_H

#include "sema/disassembly/gaps.h"

typedef struct {
    bool was_needed;
    uint64_t unread_bytes; /* among the code, and neither instructions nor padding nor literals */
    GapNeeds needs;        /* of those bytes, if they are code after all */
} Recovery;

/* Gives the image mappings, and cuts its functions anew. */
Recovery image_recover(Arena *arena, Decoder *decoder, Image *image);

#endif
