#include "sema/lift/ops.h"

#define SSA_ROW(name, values, has_list) {((values) + 1) / 2 - ((values) == 7), has_list},

static const struct {
    uint8_t count; /* of a, b and c, how many are values */
    bool has_list;
} shapes[LIFT_DOUBT + 1] = {SSA_OPCODES(SSA_ROW)[LIFT_MOVE] = {1}, [LIFT_COMPARE] = {2},
                            [LIFT_TEST] = {1}, [LIFT_CONDITION] = {1}};

/* It lies in no block. */
static OpId add_loose(Ops *ops, unsigned opcode, unsigned bits, uint32_t a) {
    OpId id = (OpId)ops->all.count;
    PUSH(ops->arena, ops->all,
         (Op){(uint8_t)opcode, (uint8_t)bits, .a = a, .base = id, .at = ops->at});
    return id;
}

Ops ops_open(Arena *arena, const Image *image, CodeRegion region) {
    enum { OPS_FOR_AN_INSTRUCTION = 4 };
    Ops ops = {arena, image, abi_of(image), image->word_size * 8, region};
    ops.all.capacity = OPS_FOR_AN_INSTRUCTION * (region.instruction_count + region.blocks.count);
    ops.all.items = NEW_ARRAY(arena, Op, ops.all.capacity);
    add_loose(&ops, SSA_UNKNOWN, ops.word_bits, 0);
    add_loose(&ops, SSA_CONSTANT, ops.word_bits, 0);
    add_loose(&ops, SSA_UNDEFINED, ops.word_bits, 0);
    op_at(&ops, OP_ID_UNSET)->may_be_unset = true;
    EACH (number, region.order) {
        OpId head = add_loose(&ops, SSA_UNDEFINED, 0, 0);
        op_at(&ops, head)->block = *number;
        region.blocks.items[*number].head = head;
    }
    return ops;
}

void ops_place_after(Ops *ops, OpId id) {
    ops->after = id;
    ops->block = op_at(ops, id)->block;
    ops->at = op_at(ops, id)->at;
}

static void link_after(Ops *ops, OpId before, OpId id) {
    op_at(ops, id)->block = op_at(ops, before)->block;
    op_at(ops, id)->next = op_at(ops, before)->next;
    op_at(ops, before)->next = id;
}

OpId op_add(Ops *ops, unsigned opcode, unsigned bits, uint32_t a, uint32_t b, uint32_t c) {
    OpId id = add_loose(ops, opcode, bits, a);
    op_at(ops, id)->b = b;
    op_at(ops, id)->c = c;
    link_after(ops, ops->after, id);
    ops->after = id;
    return id;
}

OpId op_add_list(Ops *ops, unsigned opcode, unsigned bits, uint32_t a, OpList list) {
    uint32_t first = (uint32_t)ops->lists.count;
    EACH (item, list) {
        PUSH(ops->arena, ops->lists, *item);
    }
    return op_add(ops, opcode, bits, a, first, (uint32_t)list.count);
}

OpId op_add_phi(Ops *ops, uint32_t block, unsigned bits) {
    const RegionBlock *in = &ops->region.blocks.items[block];
    OpId id = add_loose(ops, SSA_PHI, bits, 0);
    op_at(ops, id)->b = (uint32_t)ops->lists.count;
    op_at(ops, id)->c = (uint32_t)in->predecessors.count;
    op_at(ops, id)->at = in->count ? in->first : in->cause;
    for (size_t index = 0; index < in->predecessors.count; index++) {
        PUSH(ops->arena, ops->lists, OP_ID_UNSET);
    }
    link_after(ops, in->head, id);
    ops->after = ops->after == in->head ? id : ops->after;
    return id;
}

OpId op_number(Ops *ops, unsigned bits, uint64_t number) {
    OpId id = add_loose(ops, SSA_CONSTANT, bits, 0);
    op_at(ops, id)->base = OP_ID_NUMBER;
    op_at(ops, id)->offset = (int64_t)(number & low_bits(bits));
    return id;
}

OpId op_parameter(Ops *ops, unsigned variable, unsigned bits) {
    if (variable >= VARIABLE_COUNT) {
        return add_loose(ops, SSA_PARAMETER, bits, variable);
    }
    if (!ops->parameters[variable]) {
        ops->parameters[variable] = add_loose(ops, SSA_PARAMETER, bits, variable);
    }
    return ops->parameters[variable];
}

OpId anchor_id(Ops *ops, AddressBase anchor) {
    uintptr_t key[] = {(uintptr_t)anchor.section, (uintptr_t)anchor.symbol,
                       anchor.is_slot * 2U + anchor.is_distance};
    const OpId *known = map_get_bytes(&ops->anchor_ids, key, sizeof key);
    if (known) {
        return *known;
    }
    OpId id = add_loose(ops, LIFT_ANCHOR, ops->word_bits, (uint32_t)ops->anchors.count);
    PUSH(ops->arena, ops->anchors, anchor);
    map_put_bytes(ops->arena, &ops->anchor_ids, key, sizeof key,
                  arena_copy(ops->arena, &id, sizeof id));
    return id;
}

AddressBase anchor_of(const Ops *ops, Spot place) {
    return !place.section ? (AddressBase){NULL, place.symbol}
                          : (AddressBase){ops->image->is_object ? place.section : NULL};
}

OpId op_address(Ops *ops, AddressBase anchor, uint64_t offset) {
    OpId base = anchor_id(ops, anchor);
    OpId id = op_add(ops, SSA_ADDRESS, ops->word_bits, base, 0, 0);
    op_at(ops, id)->base = base;
    op_at(ops, id)->offset = ops->word_bits == 32 ? (int32_t)offset : (int64_t)offset;
    return id;
}

OpId op_place(Ops *ops, Spot place) {
    return place.section || place.symbol ? op_address(ops, anchor_of(ops, place), place.address)
                                         : op_add(ops, LIFT_DOUBT, ops->word_bits, 0, 0, 0);
}

OpId op_unknown(Ops *ops, unsigned bits, OpId a, OpId b) {
    OpId both[] = {a ? a : b, b};
    return op_add_list(ops, SSA_UNKNOWN, bits, 0, (OpList){both, (size_t)(a != 0) + (b != 0)});
}

static int64_t sign_extended(uint64_t number, unsigned bits) {
    uint64_t sign = UINT64_C(1) << (bits - 1) % 64;
    return (int64_t)(((number & low_bits(bits)) ^ sign) - sign);
}

bool op_fold(const Op *op, unsigned bits, uint64_t a, uint64_t b, uint64_t *result) {
    bool is_signed = op->flags & SSA_SIGNED;
    switch (op->opcode) {
    case SSA_ADD:
        *result = a + b;
        break;
    case SSA_SUBTRACT:
        *result = a - b;
        break;
    case SSA_MULTIPLY:
        *result = a * b;
        break;
    case SSA_AND:
        *result = a & b;
        break;
    case SSA_OR:
        *result = a | b;
        break;
    case SSA_XOR:
        *result = a ^ b;
        break;
    case SSA_SHIFT_LEFT:
        *result = b < bits ? a << b : 0;
        break;
    case SSA_SHIFT_RIGHT:
        *result = is_signed  ? (uint64_t)(sign_extended(a, bits) >> (b < bits ? b : bits - 1))
                  : b < bits ? a >> b
                             : 0;
        break;
    case SSA_CONVERT:
        *result = is_signed ? (uint64_t)sign_extended(a, bits) : a;
        break;
    default:
        return false;
    }
    *result &= low_bits(op->bits);
    return true;
}

static OpId add_folded(Ops *ops, Op op) {
    const Op *a = op_at(ops, op.a);
    const Op *b = op.opcode == SSA_CONVERT ? a : op_at(ops, op.b);
    uint64_t result = 0;
    if (a->opcode == SSA_CONSTANT && b->opcode == SSA_CONSTANT &&
        op_fold(&op, a->bits, (uint64_t)a->offset, (uint64_t)b->offset, &result)) {
        return op_number(ops, op.bits, result);
    }
    OpId id = op_add(ops, op.opcode, op.bits, op.a, op.b, 0);
    op_at(ops, id)->flags = op.flags;
    return id;
}

/* A page becomes an address when its low bits are added, even if those are zero. */
static bool may_be_page(const Ops *ops, OpId id) {
    const Op *op = op_at(ops, op_source(ops, id));
    return op->bits == 64 && (op->opcode == SSA_PHI || (op->opcode == SSA_ADDRESS && op->b));
}

OpId op_binary(Ops *ops, SsaOpcode opcode, OpId a, OpId b, bool is_signed) {
    bool is_comparison = opcode >= SSA_EQUAL && opcode <= SSA_AT_MOST;
    bool ignores_zero = (opcode == SSA_ADD && !may_be_page(ops, a)) || opcode == SSA_SUBTRACT ||
                        (opcode >= SSA_OR && opcode <= SSA_SHIFT_RIGHT);
    if (ignores_zero && op_at(ops, b)->opcode == SSA_CONSTANT && !op_at(ops, b)->offset) {
        return a;
    }
    return add_folded(ops, (Op){(uint8_t)opcode, is_comparison ? 1 : op_at(ops, a)->bits,
                                is_signed ? SSA_SIGNED : 0, .a = a, .b = b});
}

OpId op_with_number(Ops *ops, SsaOpcode opcode, OpId a, uint64_t number) {
    return op_binary(ops, opcode, a, op_number(ops, op_at(ops, a)->bits, number), false);
}

OpId op_convert(Ops *ops, OpId value, unsigned bits, bool is_signed) {
    const Op *op = op_at(ops, value);
    if (op->bits == bits) {
        return value;
    }
    bool was_extended = op->opcode == SSA_CONVERT && op_at(ops, op->a)->bits < op->bits;
    if (was_extended && (bits < op->bits || !op->flags)) {
        return op_convert(ops, op->a, bits, op->flags & SSA_SIGNED);
    }
    return add_folded(ops, (Op){SSA_CONVERT, (uint8_t)bits,
                                is_signed && bits > op->bits ? SSA_SIGNED : 0, .a = value});
}

/* moveq and then movne leave nothing of what the register held. */
static OpId arm_under(const Ops *ops, OpId condition, OpId value, bool is_met) {
    OpId id = value;
    while (op_at(ops, id)->opcode == LIFT_MOVE) {
        id = op_at(ops, id)->a;
    }
    const Op *inner = op_at(ops, id);
    if (inner->opcode != SSA_SELECT) {
        return value;
    }
    const Op *first = op_at(ops, inner->a);
    const Op *second = op_at(ops, condition);
    bool is_same = first->opcode == LIFT_CONDITION && second->opcode == LIFT_CONDITION &&
                   first->a == second->a && first->b == second->b;
    return !is_same ? value : is_met ? inner->b : inner->c;
}

OpId op_select(Ops *ops, OpId condition, OpId chosen, OpId other) {
    chosen = arm_under(ops, condition, chosen, true);
    other = arm_under(ops, condition, other, false);
    return chosen == other
               ? chosen
               : op_add(ops, SSA_SELECT, op_at(ops, chosen)->bits, condition, chosen, other);
}

void op_replace(Ops *ops, OpId id, OpId value) {
    Op *op = op_at(ops, id);
    op->opcode = LIFT_MOVE;
    op->a = value;
    op->b = op->c = 0;
    op->base = op_at(ops, value)->base;
    op->offset = op_at(ops, value)->offset;
}

OpList op_list(const Ops *ops, OpId id) {
    const Op *op = op_at(ops, id);
    return shapes[op->opcode].has_list && op->c ? (OpList){ops->lists.items + op->b, op->c}
                                                : (OpList){0};
}

size_t op_operand_count(const Ops *ops, OpId id) {
    const Op *op = op_at(ops, id);
    return shapes[op->opcode].count + (shapes[op->opcode].has_list ? op->c : 0);
}

OpId op_operand(const Ops *ops, OpId id, size_t index) {
    const Op *op = op_at(ops, id);
    size_t direct = shapes[op->opcode].count;
    if (index >= direct) {
        return ops->lists.items[op->b + index - direct];
    }
    return index == 0 ? op->a : index == 1 ? op->b : op->c;
}

OpId op_source(const Ops *ops, OpId id) {
    while (op_at(ops, id)->opcode == LIFT_MOVE) {
        id = op_at(ops, id)->a;
    }
    const Op *op = op_at(ops, id);
    bool is_copy =
        !op->offset && op->base != OP_ID_NUMBER && op_at(ops, op->base)->opcode != LIFT_ANCHOR;
    return is_copy ? op->base : id;
}

bool op_is_entry_value(const Ops *ops, OpId id, unsigned variable) {
    const Op *op = op_at(ops, id);
    return op->base && op->base == ops->parameters[variable] && !op->offset;
}

bool op_is_in_frame(const Ops *ops, OpId id) {
    OpId base = op_at(ops, id)->base;
    return base && base == ops->parameters[stack_cell(ops->abi->set)];
}

const AddressBase *op_anchor(const Ops *ops, OpId id) {
    const Op *base = op_at(ops, op_at(ops, id)->base);
    return base->opcode == LIFT_ANCHOR ? &ops->anchors.items[base->a] : NULL;
}

Spot spot_from(const Ops *ops, const AddressBase *anchor, int64_t offset) {
    if (!anchor || anchor->is_slot || anchor->is_distance) {
        return (Spot){0};
    }
    if (anchor->section || anchor->symbol) {
        return (Spot){anchor->section, (uint64_t)offset, anchor->symbol};
    }
    uint64_t address = (uint64_t)offset & ops->abi->address_mask;
    return (Spot){image_section_at(ops->image, address), address};
}

bool op_is_at_slots(const Ops *ops, OpId id) {
    const ImageSection *section = op_spot(ops, id).section;
    return section && section->role == SECTION_SLOTS;
}

Spot op_spot(const Ops *ops, OpId id) {
    return spot_from(ops, op_anchor(ops, id), op_at(ops, id)->offset);
}
