/* The one form of all code: basic blocks of instructions in static single assignment form. LLVM IR
 * is lowered to it, and machine code is lifted to it. Both are total: what is not modelled becomes
 * SSA_UNKNOWN or SSA_CLOBBER, never nothing.
 *
 * A value is the index of the instruction that gives it. Instruction 0 is an SSA_UNKNOWN in no
 * block, and stands for "no value". Constants, parameters and SSA_UNDEFINED may lie in no block
 * too. There are no aggregates: a struct in registers is one value for each scalar in it. */
#ifndef NEONCHECK_SEMA_SSA_SSA_H
#define NEONCHECK_SEMA_SSA_SSA_H

#include "support/stored.h"

typedef uint32_t SsaValue;

typedef enum { SSA_VOID, SSA_INTEGER, SSA_POINTER, SSA_FLOAT } SsaKind;

/* Machine code has no SSA_POINTER: any integer of a pointer's width may hold an address. */
#define SSA_TYPE_FIELDS(FIELD)                                                                     \
    FIELD(ONE, uint8_t, kind)  /* an SsaKind; of each lane, in a vector */                         \
    FIELD(ONE, uint8_t, bits)  /* likewise; at most 128 */                                         \
    FIELD(ONE, uint8_t, lanes) /* 0 for a scalar; for each 128 bits if it is scalable */           \
    FIELD(ONE, bool, is_scalable)
STORED_STRUCT(SsaType, SSA_TYPE_FIELDS)

/* Each row is OPCODE(name, which of a, b and c are values, whether it has a list of values). A list
 * is `c` items of the body's `lists`, from `b` on. `a` indexes the table that a comment names. */
#define SSA_OPCODES(OPCODE)                                                                        \
    OPCODE(UNKNOWN, 0, true)    /* depends on its list, and has no effect */                       \
    OPCODE(UNDEFINED, 0, false) /* a variable that was never set */                                \
    OPCODE(CONSTANT, 0, false)  /* a is the low half and b the high; in each lane of a vector */   \
    OPCODE(PARAMETER, 0, false) /* number a; in machine code, that of the register */              \
    OPCODE(ADDRESS, 0, false)   /* of references[a], plus b bytes. It stands where it is named */  \
    OPCODE(STACK, 0, false)     /* a new object of a bytes, or of a size that varies if 0 */       \
    OPCODE(MEMBER, 1, false)    /* the address of members[b] of the struct at a */                 \
    OPCODE(ADD, 3, false)       /* also moves a pointer by bytes */                                \
    OPCODE(SUBTRACT, 3, false)                                                                     \
    OPCODE(MULTIPLY, 3, false)                                                                     \
    OPCODE(DIVIDE, 3, false) /* these two heed SSA_SIGNED */                                       \
    OPCODE(REMAINDER, 3, false)                                                                    \
    OPCODE(AND, 3, false)                                                                          \
    OPCODE(OR, 3, false)                                                                           \
    OPCODE(XOR, 3, false)                                                                          \
    OPCODE(SHIFT_LEFT, 3, false)                                                                   \
    OPCODE(SHIFT_RIGHT, 3, false) /* arithmetic with SSA_SIGNED */                                 \
    OPCODE(EQUAL, 3, false)       /* the four comparisons give one bit */                          \
    OPCODE(UNEQUAL, 3, false)                                                                      \
    OPCODE(LESS, 3, false) /* these two heed SSA_SIGNED */                                         \
    OPCODE(AT_MOST, 3, false)                                                                      \
    OPCODE(CONVERT, 1, false) /* truncates, extends as SSA_SIGNED says, or keeps the bits */       \
    OPCODE(TRAILING_ZEROS, 1, false)                                                               \
    OPCODE(LEADING_ZEROS, 1, false)                                                                \
    OPCODE(SELECT, 7, false) /* a ? b : c */                                                       \
    OPCODE(PHI, 0, true)     /* one value for each predecessor, in order. Phis open a block */     \
    OPCODE(LOAD, 1, false)                                                                         \
    OPCODE(STORE, 3, false)    /* b at a; the type is b's */                                       \
    OPCODE(COPY, 7, false)     /* c bytes from b to a, which may overlap */                        \
    OPCODE(FILL, 7, false)     /* c bytes at a with the byte b */                                  \
    OPCODE(CLOBBER, 0, true)   /* unknown, and may write through or keep the pointers listed */    \
    OPCODE(CALL, 1, true)      /* of the address a; gives the first result */                      \
    OPCODE(RESULT, 1, false)   /* result number b of the call or clobber a, from 1 */              \
    OPCODE(USE, 0, false)      /* marks where uses[a] runs; what it computes is a further one */   \
    OPCODE(INTRINSIC, 0, true) /* names[a], of a family or of LLVM; SSA_WRITES if it stores */     \
    OPCODE(REGISTER, 0, false) /* the system register names[a] */                                  \
    OPCODE(TEST, 0, false)     /* 1 only on CPUs with the features that names[a] lists, else 0 */  \
    /* One of the rest ends each block. */                                                         \
    OPCODE(JUMP, 0, false)    /* to any one of the successors */                                   \
    OPCODE(BRANCH, 1, false)  /* to successor 0 if a is not 0, and else to successor 1 */          \
    OPCODE(SWITCH, 1, true)   /* to successor n + 1 if a is the list's constant n, and else 0 */   \
    OPCODE(INVOKED, 1, false) /* to successor 0 if the call a returned, and to 1 if it threw */    \
    OPCODE(RETURN, 0, true)                                                                        \
    OPCODE(UNWIND, 0, false) /* an exception leaves the function */                                \
    OPCODE(STOP, 0, false)   /* a trap, or the end of a call that does not return */

typedef enum {
#define SSA_ENUMERATOR(name, values, has_list) SSA_##name,
    SSA_OPCODES(SSA_ENUMERATOR)
#undef SSA_ENUMERATOR
        SSA_OPCODE_COUNT
} SsaOpcode;

enum {
    SSA_SIGNED = 1,
    SSA_NO_WRAP = 2,  /* arithmetic whose signed overflow is undefined */
    SSA_VOLATILE = 4, /* or atomic */
    SSA_WRITES = 8,
    SSA_MOVABLE = 16 /* a use that the compiler may run ahead of its test: asm without volatile */
};

/* The line and column are in the function's own file, and 0 if they are not known. */
#define SSA_INSTRUCTION_FIELDS(FIELD)                                                              \
    FIELD(ONE, uint8_t, opcode)                                                                    \
    FIELD(ONE, uint8_t, flags)                                                                     \
    FIELD(ONE, uint16_t, column)                                                                   \
    FIELD(ONE, SsaType, type)                                                                      \
    FIELD(ONE, uint32_t, a)                                                                        \
    FIELD(ONE, uint32_t, b)                                                                        \
    FIELD(ONE, uint32_t, c)                                                                        \
    FIELD(ONE, uint32_t, line)
STORED_STRUCT(SsaInstruction, SSA_INSTRUCTION_FIELDS)

/* Instructions `first` to `last`, which is the terminator. Its successors and predecessors are
 * block numbers in the body's `lists`, one for each edge. Block 0 is the entry, with no
 * predecessor. */
#define SSA_BLOCK_FIELDS(FIELD)                                                                    \
    FIELD(ONE, uint32_t, first)                                                                    \
    FIELD(ONE, uint32_t, last)                                                                     \
    FIELD(ONE, uint32_t, successors)                                                               \
    FIELD(ONE, uint32_t, successor_count)                                                          \
    FIELD(ONE, uint32_t, predecessors)                                                             \
    FIELD(ONE, uint32_t, predecessor_count)
STORED_STRUCT(SsaBlock, SSA_BLOCK_FIELDS)

/* A member of a struct. Its type's name and its offset identify it in all units. In a first value,
 * an empty name stands for any struct of that size. */
#define SSA_MEMBER_FIELDS(FIELD)                                                                   \
    FIELD(ONE, String, owner) /* without the number that LLVM adds to tell namesakes apart */      \
    FIELD(ONE, uint32_t, owner_size)                                                               \
    FIELD(ONE, uint32_t, offset)                                                                   \
    FIELD(ONE, uint32_t, size) /* 0 if it is a flexible array */                                   \
    FIELD(ONE, MaybeString, name)
STORED_STRUCT(SsaMember, SSA_MEMBER_FIELDS)

/* In a variable's first value, the pointer at `offset` is the address of references[reference]. */
#define SSA_RELOCATION_FIELDS(FIELD)                                                               \
    FIELD(ONE, uint32_t, offset)                                                                   \
    FIELD(ONE, uint32_t, reference)                                                                \
    FIELD(ONE, uint32_t, addend)
STORED_STRUCT(SsaRelocation, SSA_RELOCATION_FIELDS)

/* In a variable's first value, members[member] starts at `offset`. Only the innermost are listed,
 * and of a constant none. */
#define SSA_SLOT_FIELDS(FIELD)                                                                     \
    FIELD(ONE, uint32_t, offset)                                                                   \
    FIELD(ONE, uint32_t, member)
STORED_STRUCT(SsaSlot, SSA_SLOT_FIELDS)

typedef struct {
    const char *items;
    size_t count;
} SsaBytes;

static inline CODER(SsaBytes) {
    code_bytes(codec, &value->items, &value->count);
}

/* A function has blocks; one with none could not be read. A variable has a size and a first value.
 * `references` and `uses` are those of the summary that holds the body. */
#define SSA_BODY_FIELDS(FIELD)                                                                     \
    FIELD(MANY, SsaInstruction, instructions)                                                      \
    FIELD(MANY, SsaBlock, blocks)                                                                  \
    FIELD(MANY, uint32_t, lists)                                                                   \
    FIELD(MANY, SsaMember, members)                                                                \
    FIELD(ONE, StringList, names)                                                                  \
    FIELD(ONE, uint32_t, parameter_count) /* those of `...` aside */                               \
    FIELD(ONE, uint32_t, size)                                                                     \
    FIELD(ONE, uint32_t, row_size)          /* of an array of structs or of arrays, and else 0 */  \
    FIELD(ONE, SsaBytes, bytes)             /* little-endian; any after these are 0 */             \
    FIELD(ONE, bool, lacks_bytes)           /* too many to keep, so those after these are data */  \
    FIELD(MANY, SsaRelocation, relocations) /* by rising offset */                                 \
    FIELD(MANY, SsaSlot, slots)
STORED_STRUCT(SsaBody, SSA_BODY_FIELDS)

typedef struct {
    const uint32_t *items;
    size_t count;
} SsaList;

static inline const SsaInstruction *ssa_at(const SsaBody *body, SsaValue value) {
    return &body->instructions.items[value];
}

static inline uint64_t ssa_constant(const SsaInstruction *instruction) {
    return (uint64_t)instruction->b << 32 | instruction->a;
}

extern const uint32_t ssa_no_items[];

static inline SsaList ssa_slice(const SsaBody *body, uint32_t first, uint32_t count) {
    return (SsaList){count ? body->lists.items + first : ssa_no_items, count};
}

static inline SsaList ssa_successors(const SsaBody *body, uint32_t block) {
    const SsaBlock *from = &body->blocks.items[block];
    return ssa_slice(body, from->successors, from->successor_count);
}

static inline SsaList ssa_predecessors(const SsaBody *body, uint32_t block) {
    const SsaBlock *to = &body->blocks.items[block];
    return ssa_slice(body, to->predecessors, to->predecessor_count);
}

static inline bool ssa_may_be_named(SsaOpcode opcode) {
    return opcode == SSA_PARAMETER || opcode == SSA_STACK || opcode == SSA_MEMBER ||
           opcode == SSA_PHI;
}

/* The source's name for one of those, or NULL. Its index among the names, plus one, is in a phi's
 * `a` and in the others' `c`. LLVM may have added a number to it. */
static inline const char *ssa_source_name(const SsaBody *body, const SsaInstruction *instruction) {
    uint32_t number = instruction->opcode == SSA_PHI ? instruction->a : instruction->c;
    return ssa_may_be_named(instruction->opcode) && number && number <= body->names.count
               ? body->names.items[number - 1]
               : NULL;
}

/* Empty if the opcode has none. */
SsaList ssa_list(const SsaBody *body, const SsaInstruction *instruction);
/* All the values that an instruction reads: those among a, b and c, and then its list. */
size_t ssa_operand_count(const SsaInstruction *instruction);
SsaValue ssa_operand(const SsaBody *body, const SsaInstruction *instruction, size_t index);

/* What is wrong with a body, or NULL. One that passes can be walked without further checks. */
const char *ssa_fault(const SsaBody *body, size_t reference_count, size_t use_count);
/* For tests and debugging. */
const char *ssa_text(Arena *arena, const SsaBody *body);

#endif
