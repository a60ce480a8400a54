/* What the assembler made of a unit's assembly, in plain data. */
#ifndef NEONCHECK_SEMA_FACTS_ASSEMBLY_H
#define NEONCHECK_SEMA_FACTS_ASSEMBLY_H

#include "sema/decode/need.h"
#include "sema/facts/facts.h"

/* A statement that the assembler refuses. */
typedef struct {
    Site site;
    Place in_macro; /* the line of an assembler macro that the site leads to, if it has a source */
    const char *message;
    const char *text; /* with operands and arguments filled in; may be empty */
    const Need *need; /* set if a feature is all that it lacks */
    FeatureSet available;
    bool is_inline;
} Refused;

typedef enum {
    UNDECLARED_REGISTERS,
    UNDECLARED_FLAGS,
    UNDECLARED_MEMORY,
    UNDECLARED_INPUT, /* an input is written */
    UNDECLARED_EARLY  /* an output is written while an input is still to be read */
} UndeclaredKind;

/* Something that an asm statement does and does not tell the compiler. */
typedef struct {
    UndeclaredKind kind;
    Site site; /* the first instruction that does it */
    const char *mnemonic;
    StringList names;    /* the registers; or the operand, and then the input that is read later */
    Place other;         /* that later reading, or the input's constraint */
    StringList clobbers; /* all that the statement lacks */
    const char *frame_pointer; /* set if it is among them, for no clobber can give that up */
    /* What mends it. The place has no source if the text cannot be edited. */
    Place insertion_place;
    const char *insertion;
    bool is_insertion_safe; /* it suits every build of the statement */
} Undeclared;

/* An asm statement with outputs, whose effect the compiler does not know of. */
typedef struct {
    Site site;
    Place instruction;
    const char *mnemonic;
    bool is_moved;     /* it reads something that changes; else nothing reads its outputs */
    Place keyword_end; /* without a source if the text cannot be edited */
} NotVolatile;

/* A named label in a function that is compiled into several places. */
typedef struct {
    Site site;
    const char *name;
    Place call;
    bool is_certain; /* the function is always inlined */
} CopiedLabel;

typedef struct {
    LIST(NotVolatile) not_volatile;
    LIST(CopiedLabel) copied_labels;
    LIST(Refused) refused;
    LIST(Undeclared) undeclared;
    LIST(Site) platform_writes;    /* asm statements that write x18 where it is reserved */
    LIST(Site) stores_below_stack; /* those that store where a signal may write */
} AssemblyFacts;

#endif
