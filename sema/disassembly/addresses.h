/* The places that instructions and data name. An address that takes several instructions to form is
 * followed from one to the next, in the order in which they lie. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_ADDRESSES_H
#define NEONCHECK_SEMA_DISASSEMBLY_ADDRESSES_H

#include "sema/decode/operands.h"
#include "sema/disassembly/instructions.h"

/* With no section, it lies `address` bytes from a symbol of another file; with neither, nowhere. */
typedef struct {
    const ImageSection *section;
    uint64_t address;
    const ImageSymbol *symbol; /* or NULL */
} Spot;

typedef enum {
    MENTION_NONE,
    MENTION_BRANCH,
    MENTION_ADDRESS,
    MENTION_LOAD,
    MENTION_STORE
} MentionKind;

/* An address of Thumb code keeps its low bit, unless it is branched to. */
typedef struct {
    MentionKind kind;
    Spot place;
    unsigned size; /* of a store */
    /* Of an address, in a listing: what the instructions that follow do with it. */
    bool is_base, is_handed_on;
} CrossReference;

typedef struct {
    Spot place;       /* in a linked file, only the address counts */
    bool is_number;   /* it does not come from the program counter or a relocation */
    bool is_distance; /* it becomes the place's address when the program counter is added */
    bool is_slot;     /* it is where the global offset table keeps the place's address */
    bool is_literal;  /* it was loaded from among the code */
} RegisterValue;

/* Start from {image, wants_data}. */
typedef struct {
    const Image *image;
    bool wants_data; /* without it, places outside the code may be missed, which is much faster */
    uint32_t live;   /* the registers that are known */
    RegisterValue registers[GENERAL_CELLS];
    Spot offset_table; /* the global one, once its address has been formed */
} AddressTracker;

CrossReference tracker_step(AddressTracker *tracker, const Instruction *instruction);
/* Likewise for a plain word of AArch64's with no relocation, which need not be decoded. */
CrossReference tracker_step_plain(AddressTracker *tracker, uint32_t bits);

/* The general registers whose values a word of AArch64's computes with or stores, roughly. The
 * base of an access is not among them if `is_followed`. */
uint32_t registers_handed_on(uint32_t bits, bool is_followed);

Spot place_of_symbol(const ImageSymbol *symbol, int64_t addend);
/* The one that changes the bytes at the address, or NULL. */
const Relocation *relocation_changing(const ImageSection *section, uint64_t address);
/* What a word of data points to, once it is relocated. `relocation` may be NULL. */
Spot place_stored(const Image *image, const ImageSection *section, uint64_t address,
                  const Relocation *relocation);
/* Whether the relocation stores a distance from its own address. */
bool relocation_is_distance(const Image *image, const Relocation *relocation);
/* The linker's stubs that lead to functions by name. */
bool section_is_stubs(const ImageSection *section);
/* Where such a stub leads, or nowhere. `known` keeps the answers. */
Spot place_behind_stub(Arena *arena, Map *known, const Image *image, Decoder *decoder, Spot stub);

#endif
