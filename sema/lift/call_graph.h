/* The functions of one file of machine code, and which leads to which, from a quick scan. */
#ifndef NEONCHECK_SEMA_LIFT_CALL_GRAPH_H
#define NEONCHECK_SEMA_LIFT_CALL_GRAPH_H

#include "sema/disassembly/listing.h"
#include "sema/disassembly/tables.h"
#include "sema/lift/machine_code.h"

typedef struct Procedure Procedure;
typedef LIST(Procedure *) ProcedureList;

/* helpers.c fills this in. */
typedef struct {
    uint32_t changed;
    bool is_known, has_frame, may_write_stack;
} HelperEffects;

/* A function, or the part of one that is entered at a label. */
struct Procedure {
    const Image *image;
    const ImageFunction *function;
    uint64_t entry;
    size_t number;
    Procedure *whole;      /* itself, unless it is such a part */
    ProcedureList callers; /* whole ones that call it, jump to it or take its address */
    LIST(Spot) slots;      /* the words of data that point to it */
    const Listing *listing;

    /* These are of whole ones. */
    ProcedureList parts, callees;
    LIST(CrossReference) data; /* the variables and the tables of pointers that it names */
    LIST(const ImageSymbol *) imports;
    InstructionList firsts; /* each instruction that adds to its features */
    const Decoded *atomic;  /* all that it does, if it is an outline atomic */
    FeatureSet features;
    uint64_t straight_end; /* the address of its first branch or call */
    uint64_t open_end;     /* likewise, but past branches that compare the sizes of its arguments */
    uint64_t filler_start; /* from there to its end, it has nothing else */
    Procedure *first_callee; /* if that leads to another function */
    uint32_t size;           /* in instructions */
    uint32_t written;        /* for registers_written */
    uint32_t ignored;        /* the registers of arguments that lifting showed it not to read */
    unsigned start_order;    /* from 1, if it runs at the start */
    HelperEffects as_helper;
    bool is_written_known;
    bool never_returns, has_unknown_words, is_toolchain, is_resolver;
    bool calls_unseen; /* through a pointer, or in another file */
    bool asks_cpu;
    bool has_sled;              /* its last nops are entered, and so lead into the next function */
    bool saves_link;            /* it makes a call, and so must have a frame */
    bool is_dead, is_near_jump; /* dead_code.c sets these */
    bool is_taken, is_exported, runs_at_exit;
};

typedef struct {
    const Image *image;
    Procedure *procedures; /* by function */
    Pointers pointers;
} ImageProcedures;

typedef struct {
    const Image *image;
    const ImageSymbol *symbol;
} DefinedSymbol;

typedef struct {
    Arena *arena;
    Listing listing; /* serves each function in turn */
    bool is_source;  /* it was assembled from the user's text */
    ImageList image_list;
    ProcedureList procedures;
    Map images;    /* each one's ImageProcedures */
    Map globals;   /* the procedures by the symbols that other objects link to */
    Map variables; /* likewise the DefinedSymbol of each variable */
    Map parts;
    size_t instructions;
    unsigned initialisers;
} ProcedureGraph;

/* The images are an archive's members, or just one. */
ProcedureGraph call_graph_make(Arena *arena, Decoder *decoder, ImageList images, bool is_source);

const ImageProcedures *procedures_of(const ProcedureGraph *graph, const Image *image);
/* The one that starts at a place of the image, or that defines the symbol; or NULL. */
Procedure *procedure_at(const ProcedureGraph *graph, const Image *image, Spot place);
/* The whole one that covers a place of the image, or NULL. */
Procedure *procedure_around(const ProcedureGraph *graph, const Image *image, Spot place);
/* Whether it is data that may change, or that may hold pointers. The section may be NULL. */
bool may_lead_on(const Image *image, const ImageSection *section);

static inline bool section_is_variable(const ImageSection *section) {
    return section->flags & SHF_WRITE && !section->is_constant;
}

/* Whether every run of a whole procedure gets to the instruction. */
static inline bool surely_runs(const Procedure *procedure, uint64_t address) {
    return address <= procedure->straight_end && !procedure->parts.count;
}

/* Whether some run does on every CPU, unless an argument tells of the CPU. */
static inline bool openly_runs(const Procedure *procedure, uint64_t address) {
    return address <= procedure->open_end && !procedure->parts.count;
}

bool procedure_is_hand_written(const ProcedureGraph *graph, const Procedure *procedure);
/* In a linked ELF file, the compiler has given each of its functions an entry. */
bool procedure_lacks_unwinding(const Procedure *procedure);

/* It lives as long as the graph. */
const Listing *procedure_listing(ProcedureGraph *graph, Procedure *procedure);
/* It may last only until this is next called. */
const Listing *procedure_listing_for_now(ProcedureGraph *graph, Procedure *procedure);
/* The general registers that it or its callees may write. GCC keeps values in the others. */
uint32_t registers_written(ProcedureGraph *graph, Procedure *procedure);

/* Whether execution may run past the last instruction, into the function that follows. */
bool runs_into_next(const ProcedureGraph *graph, const Listing *listing);
/* Padding, or a barrier that follows a return to stop speculation. */
bool is_filler(const Decoded *decoded);

static inline uint64_t instruction_end(const Instruction *instruction) {
    return instruction->address + word_size(instruction->decoded->word);
}

#endif
