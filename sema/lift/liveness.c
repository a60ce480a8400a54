#include "sema/lift/liveness.h"

typedef struct {
    Ops *ops;
    uint8_t *marks;
    LIST(OpId) pending;
} Marker;

bool op_is_folded(const Ops *ops, OpId id) {
    return op_is_number(ops, id) || op_anchor(ops, id) || op_is_in_frame(ops, id);
}

/* With section anchors, it is the last addition that tells which variable is indexed. */
static void reassociate(Ops *ops, OpId id) {
    Op op = *op_at(ops, id);
    Op sum = *op_at(ops, op.base);
    if (op.offset <= 0 || sum.opcode != SSA_ADD || op_is_folded(ops, id)) {
        return;
    }
    OpId start = op_anchor(ops, sum.a) ? sum.a : sum.b;
    const AddressBase *anchor = op_anchor(ops, start);
    if (anchor) {
        ops_place_after(ops, op.base);
        OpId moved =
            op_address(ops, *anchor, (uint64_t)op_at(ops, start)->offset + (uint64_t)op.offset);
        op_at(ops, id)->a = moved;
        op_at(ops, id)->b = start == sum.a ? sum.b : sum.a;
    }
}

static void mark(Marker *marker, OpId id, uint8_t marks) {
    id = op_source(marker->ops, id);
    if (!marker->marks[id] && !op_is_folded(marker->ops, id)) {
        PUSH(marker->ops->arena, marker->pending, id);
    }
    marker->marks[id] |= marks;
}

static bool has_effect(const Op *op) {
    return op->opcode == SSA_STORE || op->opcode == SSA_FILL || op->opcode == SSA_CLOBBER ||
           op->opcode == SSA_CALL || op->opcode == SSA_USE ||
           (op->opcode >= SSA_JUMP && op->opcode < SSA_OPCODE_COUNT);
}

uint8_t *liveness_find(Ops *ops) {
    for (OpId id = 0; id < ops->all.count; id++) {
        if (op_at(ops, id)->opcode == SSA_ADD) {
            reassociate(ops, id);
        }
    }
    Marker marker = {ops, NEW_ARRAY(ops->arena, uint8_t, ops->all.count)};
    for (OpId id = 0; id < ops->all.count; id++) {
        if (has_effect(op_at(ops, id))) {
            mark(&marker, id, IS_LIVE);
        }
    }
    while (marker.pending.count) {
        OpId id = marker.pending.items[--marker.pending.count];
        const Op *op = op_at(ops, id);
        bool accesses = op->opcode == SSA_LOAD || op->opcode == SSA_STORE;
        size_t first = op->opcode == SSA_CALL && op_anchor(ops, op->a);
        for (size_t index = first, count = op_operand_count(ops, id); index < count; index++) {
            mark(&marker, op_operand(ops, id, index),
                 accesses && !index ? IS_LIVE : IS_LIVE | IS_TAKEN);
        }
    }
    return marker.marks;
}
