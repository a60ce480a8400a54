/* A value is a constant away from a base: nothing, an anchor of addresses, what a register held at
 * the start, or any other op. The blocks are visited in order until nothing changes. A phi ignores
 * operands that have not been visited, and becomes its own base for good once two differ, so this
 * ends. */
#include "sema/lift/propagate.h"

#include "sema/disassembly/relocations.h"

enum { WIDEST_ALIGNMENT = 4096 };

static const Sum unknown = {NO_OP};

static const AddressBase *anchor_in(const Ops *ops, Sum sum) {
    const Op *base = op_at(ops, sum.base);
    return base->opcode == LIFT_ANCHOR ? &ops->anchors.items[base->a] : NULL;
}

static Sum moved(const Ops *ops, Sum sum, uint64_t distance) {
    uint64_t offset = (uint64_t)sum.offset + distance;
    return (Sum){sum.base, ops->word_bits == 32 ? (int32_t)offset : (int64_t)offset};
}

static Sum anchored(Ops *ops, AddressBase anchor, uint64_t offset) {
    return moved(ops, (Sum){anchor_id(ops, anchor)}, offset);
}

static Sum place_sum(Ops *ops, Spot place) {
    return place.section || place.symbol ? anchored(ops, anchor_of(ops, place), place.address)
                                         : unknown;
}

/* A program at a fixed address has its pointers as plain numbers. */
static Sum number_or_place(Ops *ops, uint64_t number) {
    const ImageSection *section =
        ops->image->is_at_fixed_address ? image_section_at(ops->image, number) : NULL;
    return section ? place_sum(ops, (Spot){section, number}) : (Sum){OP_ID_NUMBER, (int64_t)number};
}

Sum sum_stored(Ops *ops, Spot place, unsigned bits) {
    const Image *image = ops->image;
    if (!place.section || !place.section->bytes || !section_holds(place.section, place.address)) {
        return unknown;
    }
    const Relocation *relocation = relocation_changing(place.section, place.address);
    if (!relocation) {
        uint64_t number = image_number(image, place.section, place.address, bits / 8);
        return bits == ops->word_bits ? number_or_place(ops, number)
                                      : (Sum){OP_ID_NUMBER, (int64_t)number};
    }
    RelocationUse use = relocation_use(image, relocation);
    if (bits != ops->word_bits || use.is_thread_local) {
        return unknown;
    }
    if (use.is_slot && relocation->symbol) {
        return anchored(ops, (AddressBase){.symbol = relocation->symbol, .is_slot = true}, 0);
    }
    Spot target = place_stored(image, place.section, place.address, relocation);
    if (!use.is_distance || (!target.section && !target.symbol)) {
        return place_sum(ops, target);
    }
    AddressBase anchor = anchor_of(ops, target);
    anchor.is_distance = true;
    return anchored(ops, anchor, target.address - place.address);
}

/* Only literals and the slots of imports are read here. The solver reads other constants. */
static Sum loaded(Ops *ops, Sum address, unsigned bits) {
    const AddressBase *anchor = anchor_in(ops, address);
    if (anchor && anchor->is_slot) {
        return place_sum(ops, place_of_symbol(anchor->symbol, 0));
    }
    Spot place = spot_from(ops, anchor, address.offset);
    /* The canary tells nothing, and its check is skipped. */
    if (place.symbol && equal(place.symbol->name, "__stack_chk_guard")) {
        return (Sum){OP_ID_NUMBER};
    }
    return section_is_code(place.section) || (place.section && place.section->role == SECTION_SLOTS)
               ? sum_stored(ops, place, bits)
               : unknown;
}

static Sum added(Ops *ops, Sum a, Sum b) {
    const AddressBase *left = anchor_in(ops, a);
    const AddressBase *right = anchor_in(ops, b);
    if ((left && left->is_slot) || (right && right->is_slot)) {
        return left && left->is_slot ? a : b;
    }
    if (a.base == OP_ID_NUMBER || b.base == OP_ID_NUMBER) {
        return b.base == OP_ID_NUMBER ? moved(ops, a, (uint64_t)b.offset)
                                      : moved(ops, b, (uint64_t)a.offset);
    }
    /* There, a distance may look like an address. */
    if (left && right && ops->image->is_at_fixed_address) {
        Spot first = spot_from(ops, left, a.offset), second = spot_from(ops, right, b.offset);
        return first.section && second.section
                   ? number_or_place(ops, (first.address + second.address) & ops->abi->address_mask)
                   : unknown;
    }
    if (!left || !right || left->is_distance == right->is_distance) {
        return unknown;
    }
    AddressBase anchor = left->is_distance ? *left : *right;
    anchor.is_distance = false;
    return anchored(ops, anchor, (uint64_t)a.offset + (uint64_t)b.offset);
}

/* Code that aligns its frame is followed for one stack pointer, with the least alignment that the
 * calling convention allows. A mask either rounds an address down or takes its remainder. */
static Sum masked(const Ops *ops, Sum address, int64_t mask) {
    int64_t start = 2 * (int64_t)ops->abi->word_size;
    if (address.base != ops->parameters[stack_cell(ops->abi->set)] || mask < -WIDEST_ALIGNMENT ||
        mask >= WIDEST_ALIGNMENT) {
        return unknown;
    }
    uint64_t result = (uint64_t)(moved(ops, address, (uint64_t)start).offset & mask);
    return mask < 0 ? moved(ops, (Sum){address.base}, result - (uint64_t)start)
                    : (Sum){OP_ID_NUMBER, (int64_t)result};
}

Sum sum_evaluate(Ops *ops, OpId id, Sum a, Sum b) {
    Op op = *op_at(ops, id);
    uint64_t result = 0;
    if (op.opcode == LIFT_MOVE) {
        return a;
    }
    if (a.base == OP_ID_DATA || a.base == NO_OP || b.base == NO_OP) {
        return unknown;
    }
    if (op.opcode == SSA_LOAD) {
        return loaded(ops, a, op.bits);
    }
    if (a.base == OP_ID_NUMBER && (op.opcode == SSA_CONVERT || b.base == OP_ID_NUMBER)) {
        bool is_folded =
            op_fold(&op, op_at(ops, op.a)->bits, (uint64_t)a.offset, (uint64_t)b.offset, &result);
        /* movt leaves such a conversion, where an address may be complete. */
        return !is_folded                         ? unknown
               : op.opcode == SSA_CONVERT && op.b ? number_or_place(ops, result)
                                                  : (Sum){OP_ID_NUMBER, (int64_t)result};
    }
    if (op.bits != ops->word_bits) {
        return unknown;
    }
    if (op.opcode == SSA_CONVERT) {
        return op.b ? a : unknown;
    }
    if (op.opcode == SSA_ADD && b.base != OP_ID_DATA) {
        return added(ops, a, b);
    }
    if (b.base != OP_ID_NUMBER) {
        return unknown;
    }
    return op.opcode == SSA_SUBTRACT ? moved(ops, a, -(uint64_t)b.offset)
           : op.opcode == SSA_AND    ? masked(ops, a, moved(ops, b, 0).offset)
                                     : unknown;
}

static Sum met(Ops *ops, OpId id) {
    Op *op = op_at(ops, id);
    bool is_select = op->opcode == SSA_SELECT;
    Sum sum = {NO_OP};
    bool is_varied = op->base == id;
    OpList operands = is_select ? (OpList){(OpId[]){op->b, op->c}, 2} : op_list(ops, id);
    for (size_t index = 0; index < operands.count; index++) {
        OpId operand = operands.items[index];
        const Op *other = op_at(ops, operand);
        op->may_be_unset |= other->may_be_unset;
        if (other->base != NO_OP && operand != id) {
            is_varied |=
                sum.base != NO_OP && (sum.base != other->base || sum.offset != other->offset);
            sum = sum_of(ops, operand);
        }
    }
    return is_varied ? unknown : sum;
}

static bool is_followed(unsigned opcode) {
    return (opcode >= SSA_ADD && opcode <= SSA_SHIFT_RIGHT) || opcode == SSA_CONVERT ||
           opcode == SSA_LOAD || opcode == LIFT_MOVE || opcode == SSA_PHI || opcode == SSA_SELECT;
}

static bool visit(Ops *ops, OpId id) {
    const Op *now = op_at(ops, id);
    if (!is_followed(now->opcode)) {
        return false;
    }
    Op before = *now;
    Sum sum = unknown;
    if (before.opcode == SSA_PHI || before.opcode == SSA_SELECT) {
        sum = met(ops, id);
    } else {
        bool has_two = before.opcode <= SSA_SHIFT_RIGHT;
        sum = sum_evaluate(ops, id, sum_of(ops, before.a), sum_of(ops, has_two ? before.b : 0));
        op_at(ops, id)->may_be_unset =
            before.opcode == LIFT_MOVE && op_at(ops, before.a)->may_be_unset;
    }
    Op *op = op_at(ops, id);
    op->base = sum.base == NO_OP ? id : sum.base;
    op->offset = sum.base == NO_OP ? 0 : sum.offset;
    return op->base != before.base || op->offset != before.offset ||
           op->may_be_unset != before.may_be_unset;
}

typedef LIST(OpId) OpIds;

/* Only a phi can read what is visited after it. */
static bool revisit(Ops *ops, OpIds phis) {
    bool is_changed = false;
    EACH (id, phis) {
        is_changed |= visit(ops, *id);
    }
    return is_changed;
}

void propagate(Ops *ops) {
    OpIds phis = {0};
    EACH (op, ops->all) {
        op->base = is_followed(op->opcode) ? NO_OP : op->base;
    }
    do {
        phis.count = 0;
        EACH (number, ops->region.order) {
            EACH_OP (id, ops, *number) {
                visit(ops, id);
                if (op_at(ops, id)->opcode == SSA_PHI && ops->region.has_loop) {
                    PUSH(ops->arena, phis, id);
                }
            }
        }
    } while (revisit(ops, phis));
}
