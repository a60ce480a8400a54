#include "sema/lift/conditions.h"

#include "sema/lift/registers.h"

enum { DEEPEST_FLAGS = 64 };

typedef struct {
    Ops *ops;
    Map known; /* by flags and condition */
} ConditionFolder;

static bool flags_meet(uint64_t flags, unsigned condition) {
    bool negative = flags & 8;
    bool zero = flags & 4;
    bool carry = flags & 2;
    bool overflow = flags & 1;
    bool answers[] = {zero,
                      carry,
                      negative,
                      overflow,
                      carry && !zero,
                      negative == overflow,
                      negative == overflow && !zero};
    return answers[condition / 2];
}

static OpId of_comparison(Ops *ops, OpId a, OpId b, unsigned condition) {
    switch (condition) {
    case CONDITION_EQUAL:
        return op_binary(ops, SSA_EQUAL, a, b, false);
    case CONDITION_CARRY:
    case CONDITION_AT_LEAST:
        return op_binary(ops, SSA_AT_MOST, b, a, condition == CONDITION_AT_LEAST);
    case CONDITION_HIGHER:
    case CONDITION_GREATER:
        return op_binary(ops, SSA_LESS, b, a, condition == CONDITION_GREATER);
    case CONDITION_NEGATIVE:
        a = op_binary(ops, SSA_SUBTRACT, a, b, false);
        return op_binary(ops, SSA_LESS, a, op_number(ops, op_at(ops, a)->bits, 0), true);
    default:
        return op_unknown(ops, 1, a, b);
    }
}

static OpId of_result(Ops *ops, Op flags, unsigned condition) {
    bool is_by_sign = condition == CONDITION_EQUAL || condition == CONDITION_NEGATIVE ||
                      (flags.c && condition >= CONDITION_AT_LEAST);
    if (is_by_sign) {
        return of_comparison(ops, flags.a, op_number(ops, op_at(ops, flags.a)->bits, 0), condition);
    }
    return flags.c ? op_number(ops, 1, 0) : op_unknown(ops, 1, flags.a, 0);
}

static OpId fold(ConditionFolder *folder, OpId id, unsigned condition, unsigned depth);

static OpId fold_anew(ConditionFolder *folder, OpId id, unsigned condition, unsigned depth,
                      OpId *result) {
    Ops *ops = folder->ops;
    Op flags = *op_at(ops, id);
    if (flags.opcode == SSA_PHI && depth < DEEPEST_FLAGS) {
        *result = op_add_phi(ops, flags.block, 1);
        for (uint32_t index = 0; index < flags.c; index++) {
            OpId value = fold(folder, ops->lists.items[flags.b + index], condition, depth + 1);
            ops->lists.items[op_at(ops, *result)->b + index] = value;
        }
        return *result;
    }
    if (flags.opcode == SSA_SELECT && depth < DEEPEST_FLAGS) {
        OpId chosen = fold(folder, flags.b, condition, depth + 1);
        OpId other = fold(folder, flags.c, condition, depth + 1);
        ops_place_after(ops, id);
        return op_add(ops, SSA_SELECT, 1, flags.a, chosen, other);
    }
    ops_place_after(ops, flags.block ? id : ops->region.blocks.items[0].head);
    return flags.opcode == LIFT_COMPARE ? of_comparison(ops, flags.a, flags.b, condition)
           : flags.opcode == LIFT_TEST  ? of_result(ops, flags, condition)
                                        : op_unknown(ops, 1, id, 0);
}

static OpId fold(ConditionFolder *folder, OpId id, unsigned condition, unsigned depth) {
    Ops *ops = folder->ops;
    id = op_source(ops, id);
    if (op_is_number(ops, id)) {
        return op_number(ops, 1, flags_meet((uint64_t)op_at(ops, id)->offset, condition));
    }
    uint32_t key[] = {id, condition};
    OpId *result = map_get_bytes(&folder->known, key, sizeof key);
    if (!result) {
        result = NEW(ops->arena, OpId);
        map_put_bytes(ops->arena, &folder->known, key, sizeof key, result);
        *result = fold_anew(folder, id, condition, depth, result);
    }
    return *result;
}

void conditions_fold(Ops *ops) {
    ConditionFolder folder = {ops};
    for (OpId id = 0; id < ops->all.count; id++) {
        Op op = *op_at(ops, id);
        if (op.opcode == LIFT_CONDITION) {
            op_replace(ops, id, fold(&folder, op.a, op.b, 0));
        }
    }
}
