/* Marks the instructions of one section that execution can reach from given places. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_DESCENT_H
#define NEONCHECK_SEMA_DISASSEMBLY_DESCENT_H

#include "sema/disassembly/addresses.h"

/* What is known of each two bytes. */
enum {
    MARK_CODE = 1, /* part of an instruction */
    MARK_REST = 2, /* the second half of one */
    MARK_THUMB = 4,
    MARK_LITERAL = 8, /* an instruction loads it */
    MARK_START = 16,  /* of a function */
    MARK_SIZED = 32,  /* it lies in a function whose end is known */
    MARK_TRIED = 64   /* a guess that was wrong passed here */
};

/* The address has Thumb's bit. A guess is dropped whole if it meets anything that is no code. */
typedef struct {
    uint64_t address;
    bool is_guess, starts_function, follows_call;
} CodeCandidate;

typedef LIST(CodeCandidate) CodeCandidates;

/* Start from {arena, decoder, image, section, marks}. */
typedef struct {
    Arena *arena;
    Decoder *decoder;
    const Image *image;
    const ImageSection *section;
    uint8_t *marks;
    CodeCandidates sure, guessed;
    Map stubs;
    /* Of the lead that is being followed. */
    CodeCandidates branches, found;
    CodeCandidates doubted; /* what follows a call, and looks like a literal */
    LIST(uint64_t) marked, literals;
    uint64_t run_start;
} Descent;

/* The address must lie in the section. */
static inline uint8_t *mark_at(const Descent *descent, uint64_t address) {
    return &descent->marks[(address - descent->section->address) / 2];
}

/* The next address whose marks differ under the mask, or that starts a function if that counts. */
uint64_t next_change(const Descent *descent, uint64_t address, unsigned mask);
/* Literal pools are full of addresses and offsets, which are small numbers of either sign. */
bool is_in_offset(const Descent *descent, uint64_t address);

/* A lead outside the section is ignored. */
void descent_add(Descent *descent, CodeCandidate lead);
/* Follows the leads, and all that they lead to. */
void descent_run(Descent *descent);
/* Follows a guess at a place where one in the other instruction set may have failed. */
void descent_retry(Descent *descent, CodeCandidate lead);

#endif
