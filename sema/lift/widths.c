#include "sema/lift/widths.h"

enum { HALF_BITS = 32, WORD_BITS = 64 };

/* What an op has of the register's upper half. */
typedef struct {
    unsigned lowest; /* bit that depends on it */
    bool is_dirty;
    const Instruction *taker; /* NULL while it is only copied */
} Dirt;

static Dirt worse(Dirt left, Dirt right) {
    return !left.is_dirty || (right.is_dirty && right.lowest < left.lowest) ? right : left;
}

static Dirt dirt_of(const Ops *ops, const Dirt *dirts, OpId id) {
    const Op *op = op_at(ops, id);
    Dirt dirt = {0};
    bool has_number =
        op->opcode >= SSA_ADD && op->opcode <= SSA_SHIFT_RIGHT && op_is_number(ops, op->b);
    uint64_t number = has_number ? (uint64_t)op_at(ops, op->b)->offset : 0;
    switch (op->opcode) {
    case LIFT_MOVE:
        return dirts[op->a];
    case SSA_PHI:
        for (size_t index = 0; index < op_operand_count(ops, id); index++) {
            dirt = worse(dirt, dirts[op_operand(ops, id, index)]);
        }
        return dirt;
    case SSA_SELECT:
        return worse(dirts[op->b], dirts[op->c]);
    case SSA_CONVERT:
        dirt = dirts[op->a];
        break;
    case SSA_AND:
        dirt = dirts[op->a];
        dirt.is_dirty &= has_number && number >> dirt.lowest;
        break;
    case SSA_SHIFT_LEFT:
        dirt = has_number ? dirts[op->a] : dirt;
        dirt.lowest += (unsigned)number % WORD_BITS;
        break;
    case SSA_SHIFT_RIGHT:
        dirt = has_number ? dirts[op->a] : dirt;
        dirt.lowest -= number < dirt.lowest ? (unsigned)number : dirt.lowest;
        break;
    case SSA_ADD:
    case SSA_SUBTRACT:
    case SSA_MULTIPLY:
    case SSA_DIVIDE:
    case SSA_OR:
        dirt = worse(dirts[op->a], dirts[op->b]);
        break;
    default:
        break;
    }
    dirt.taker = dirt.taker ? dirt.taker : op->at;
    return dirt.is_dirty && dirt.lowest < op->bits ? dirt : (Dirt){0};
}

static const Instruction *taker_of(Dirt dirt, const Instruction *reader) {
    return !dirt.is_dirty ? NULL : dirt.taker ? dirt.taker : reader;
}

static const Instruction *first_test(const Ops *ops, const Dirt *dirts) {
    EACH (block, ops->region.order) {
        EACH_OP (id, ops, *block) {
            const Op *op = op_at(ops, id);
            bool compares =
                op->opcode == LIFT_COMPARE || op->opcode == SSA_EQUAL || op->opcode == SSA_UNEQUAL;
            Dirt dirt = compares                  ? worse(dirts[op->a], dirts[op->b])
                        : op->opcode == LIFT_TEST ? dirts[op->a]
                                                  : (Dirt){0};
            if (dirt.is_dirty) {
                return taker_of(dirt, op->at);
            }
        }
    }
    return NULL;
}

const Instruction *wide_use_of(const Lifted *lifted, unsigned cell) {
    const Ops *ops = &lifted->ops;
    if (!ops->parameters[cell]) {
        return NULL;
    }
    Arena scratch = {0};
    Dirt *dirts = NEW_ARRAY(&scratch, Dirt, ops->all.count);
    dirts[ops->parameters[cell]] = (Dirt){HALF_BITS, true};
    /* An op gets dirty once. A shift is thus not repeated round a loop, whose turns may be few. */
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        EACH (block, ops->region.order) {
            EACH_OP (id, ops, *block) {
                Dirt dirt = dirt_of(ops, dirts, id);
                if (dirt.is_dirty && !dirts[id].is_dirty) {
                    dirts[id] = dirt;
                    has_changed = true;
                }
            }
        }
    }
    const Instruction *found = NULL;
    EACH (step, lifted->steps) {
        found = found ? found : taker_of(dirts[step->address], step->instruction);
    }
    found = found ? found : first_test(ops, dirts);
    arena_close(&scratch);
    return found;
}
