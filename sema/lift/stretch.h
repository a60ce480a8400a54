/* What a stretch of inline assembly leaves changed. */
#ifndef NEONCHECK_SEMA_LIFT_STRETCH_H
#define NEONCHECK_SEMA_LIFT_STRETCH_H

#include "sema/decode/operands.h"
#include "sema/disassembly/instructions.h"

/* Start from {arena, decoder, image}. */
typedef struct {
    Arena *arena;
    Decoder *decoder;
    const Image *image;
    void *graph;
} Stretches;

/* The first instruction that changed each, or NULL. */
typedef struct {
    const Instruction *causes[CELL_COUNT];
    const Instruction *flags;
} StretchChanges;

StretchChanges stretch_changes(Stretches *stretches, const ImageSection *section, uint64_t start,
                               uint64_t end);

#endif
