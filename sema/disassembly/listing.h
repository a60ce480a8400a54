/* A function's instructions, with the places that they name. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_LISTING_H
#define NEONCHECK_SEMA_DISASSEMBLY_LISTING_H

#include "sema/disassembly/addresses.h"

/* Start from {arena, decoder}. One listing can serve every function in turn. */
typedef struct {
    Arena *arena;
    Decoder *decoder;
    const Image *image;
    const ImageFunction *function;
    InstructionList instructions;
    LIST(CrossReference) mentions; /* they lead through the linker's stubs, and lack Thumb's bit */
    Map stubs;
} Listing;

typedef enum {
    LISTING_SKIMMED, /* it has skimmed instructions */
    LISTING_WHOLE
} ListingDepth;

void listing_read(Listing *listing, const Image *image, const ImageFunction *function,
                  ListingDepth depth);

/* Its kind is MENTION_NONE if the instruction names no place. */
const CrossReference *listing_mention(const Listing *listing, const Instruction *instruction);
/* Whether the place lies in the listed function. */
bool listing_holds(const Listing *listing, Spot place);
/* The name of the symbol at a place that is called, or NULL. */
const char *place_name(const Image *image, Spot place);

#endif
