/* The SSA form while it is being made from machine code. It has the opcodes of ssa.h, and some that
 * are gone when it is finished. */
#ifndef NEONCHECK_SEMA_LIFT_OPS_H
#define NEONCHECK_SEMA_LIFT_OPS_H

#include "sema/lift/region.h"
#include "sema/ssa/ssa.h"

typedef uint32_t OpId;

/* The first three of each function. */
enum {
    OP_ID_DATA,   /* what vector arithmetic gives: some number, and each time another */
    OP_ID_NUMBER, /* the base of constants */
    OP_ID_UNSET
};
#define NO_OP UINT32_MAX

enum {
    LIFT_MOVE = SSA_OPCODE_COUNT, /* a; if it writes a register, b is what that held before */
    LIFT_COMPARE,                 /* the flags of a - b */
    LIFT_TEST,                    /* the flags of the result a; c if carry and overflow are clear */
    LIFT_CONDITION,               /* whether the flags a meet the even condition b */
    LIFT_ANCHOR,                  /* anchors[a], as a base of addresses */
    LIFT_DOUBT                    /* it may depend on the CPU in any way; a if a helper left it */
};

/* The variables, after the cells of operands.h. */
enum { VARIABLE_PREDICATES = CELL_COUNT };
enum { VARIABLE_FLAGS = VARIABLE_PREDICATES + 16, VARIABLE_STREAMING, VARIABLE_COUNT };

/* A parameter is what variable `a` held at the start; stack arguments follow the variables. An
 * address is of anchor `a`, and `b` is set if it is only a page. A use has the streaming mode. */
typedef struct {
    uint8_t opcode, bits, flags;
    bool may_be_unset : 1;
    bool is_reversal : 1; /* an unknown that is its operand's bits in the opposite order */
    bool is_rotation : 1; /* an unknown that is its operand rotated right by `a` bits */
    bool is_read : 1;     /* from its register, by an instruction other than a call or a return */
    uint32_t a, b, c;
    OpId next; /* in its block, or 0 */
    uint32_t block;
    /* Constant propagation shows it to be base + offset. At worst it is its own base. */
    OpId base;
    int64_t offset;
    const Instruction *at;
} Op;

/* In a linked file, all its own addresses have one, with neither section nor symbol. */
typedef struct {
    const ImageSection *section;
    const ImageSymbol *symbol; /* of another file, or whose slot this is */
    bool is_slot;              /* where the global offset table keeps the symbol's address */
    bool is_distance;          /* it becomes an address when the program counter is added */
} AddressBase;

typedef struct {
    Arena *arena;
    const Image *image;
    const Abi *abi;
    unsigned word_bits;
    CodeRegion region;
    LIST(Op) all;
    LIST(OpId) lists;
    LIST(AddressBase) anchors;
    Map anchor_ids;
    OpId parameters[VARIABLE_COUNT];
    bool shares_frame; /* with a helper that it calls */
    /* Where the next op goes, and the instruction that it comes from. */
    uint32_t block;
    OpId after;
    const Instruction *at;
} Ops;

typedef struct {
    const OpId *items;
    size_t count;
} OpList;

/* The pointer holds until the next op is made. */
static inline Op *op_at(const Ops *ops, OpId id) {
    return &ops->all.items[id];
}

static inline bool op_is_number(const Ops *ops, OpId id) {
    return op_at(ops, id)->base == OP_ID_NUMBER;
}

static inline uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

#define EACH_OP(id, ops, number)                                                                   \
    for (OpId id = op_at((ops), (ops)->region.blocks.items[number].head)->next; id;                \
         (id) = op_at((ops), id)->next)

Ops ops_open(Arena *arena, const Image *image, CodeRegion region);
void ops_place_after(Ops *ops, OpId id);

OpId op_add(Ops *ops, unsigned opcode, unsigned bits, uint32_t a, uint32_t b, uint32_t c);
OpId op_add_list(Ops *ops, unsigned opcode, unsigned bits, uint32_t a, OpList list);
/* It opens the block, and has room for an operand from each predecessor. */
OpId op_add_phi(Ops *ops, uint32_t block, unsigned bits);
OpId op_number(Ops *ops, unsigned bits, uint64_t number);
OpId op_parameter(Ops *ops, unsigned variable, unsigned bits);
OpId op_address(Ops *ops, AddressBase anchor, uint64_t offset);
OpId op_place(Ops *ops, Spot place);
OpId op_unknown(Ops *ops, unsigned bits, OpId a, OpId b);
/* The result has the width of `a`, or one bit for a comparison. */
OpId op_binary(Ops *ops, SsaOpcode opcode, OpId a, OpId b, bool is_signed);
OpId op_with_number(Ops *ops, SsaOpcode opcode, OpId a, uint64_t number);
OpId op_convert(Ops *ops, OpId value, unsigned bits, bool is_signed);
OpId op_select(Ops *ops, OpId condition, OpId chosen, OpId other);
void op_replace(Ops *ops, OpId id, OpId value);

OpList op_list(const Ops *ops, OpId id);
size_t op_operand_count(const Ops *ops, OpId id);
OpId op_operand(const Ops *ops, OpId id, size_t index);

/* These go by what constant propagation found. */
OpId op_source(const Ops *ops, OpId id); /* through copies */
bool op_is_entry_value(const Ops *ops, OpId id, unsigned variable);
bool op_is_in_frame(const Ops *ops, OpId id);
const AddressBase *op_anchor(const Ops *ops, OpId id); /* or NULL */
/* Nowhere unless it is a known address. */
Spot op_spot(const Ops *ops, OpId id);
/* Whether it is an address in the global offset table. */
bool op_is_at_slots(const Ops *ops, OpId id);
OpId anchor_id(Ops *ops, AddressBase anchor);
AddressBase anchor_of(const Ops *ops, Spot place);
Spot spot_from(const Ops *ops, const AddressBase *anchor, int64_t offset);

/* False if the op is not one that constants can be put through. `bits` is the width of `a`. */
bool op_fold(const Op *op, unsigned bits, uint64_t a, uint64_t b, uint64_t *result);

#endif
