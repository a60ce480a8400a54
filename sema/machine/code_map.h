/* All the functions of one file of machine code, and which of them leads to which. */
#ifndef NEONCHECK_SEMA_MACHINE_CODE_MAP_H
#define NEONCHECK_SEMA_MACHINE_CODE_MAP_H

#include "sema/machine/blocks.h"
#include "sema/machine/machine_code.h"

typedef struct Routine Routine;

/* A call, a jump, running off the end, or taking an address. */
typedef struct {
    Routine *to;      /* NULL for a function of another file */
    const char *name; /* of such a one */
    uint64_t address; /* of the instruction */
    bool is_address, runs_off;
} Edge;

/* A function, or the part of a hand-written one that others enter at a label. */
struct Routine {
    const Image *image;
    const ImageFunction *function;
    uint64_t entry;
    Routine *whole;     /* itself, unless it is such a part */
    AddressList labels; /* where its parts start */
    LIST(Edge) edges;   /* of a whole one, by address */
    LIST(Routine *) callers;
    size_t number;
    InstructionList firsts; /* of a whole one: each instruction that adds to its features */
    FeatureSet features;    /* of a whole one: of all its instructions */
    bool never_returns, has_unknown_words, is_toolchain, is_resolver;
    bool is_in_table, runs_at_start, is_exported;
};

typedef struct {
    Arena *arena;
    Listing listing; /* serves each function in turn */
    bool is_source;
    LIST(Routine *) routines;
    Map globals; /* the routines by the symbols that other objects link to */
    size_t instructions;
    bool is_closed; /* nothing in it can find out what CPU it runs on */
} CodeMap;

/* The images are an archive's members, or just one. */
CodeMap code_map_make(Arena *arena, Decoder *decoder, ImageList images, bool is_source);

#endif
