/* An address that has already served, as the base of a load or as one of a selection's choices, is
 * a leftover unless a later register is set just for the call. */
#include "sema/lift/arguments.h"

#include "sema/disassembly/toolchain.h"
#include "sema/lift/lift.h"

enum { DEEPEST_MERGE = 4 };

/* A bit for each depth, with data spared and without. Wide phis that feed each other would
 * otherwise be walked once for each path through them. */
typedef struct {
    uint16_t is_known, is_leftover;
} PhiAnswers;

typedef struct {
    Ops *ops;
    const ProcedureGraph *graph;
    bool spares_data; /* the solver sees whether the other side uses it */
    PhiAnswers *phis; /* by op */
} Trimmer;

static void spread_reads(Ops *ops) {
    LIST(OpId) pending = {0};
    for (OpId id = 0; id < ops->all.count; id++) {
        if (op_at(ops, id)->opcode == SSA_PHI && op_at(ops, id)->is_read) {
            PUSH(ops->arena, pending, id);
        }
    }
    while (pending.count) {
        OpList operands = op_list(ops, pending.items[--pending.count]);
        EACH (id, operands) {
            Op *op = op_at(ops, *id);
            if (!op->is_read && op->opcode == SSA_PHI) {
                PUSH(ops->arena, pending, *id);
            }
            op->is_read = true;
        }
    }
}

static bool is_leftover(const Trimmer *trimmer, OpId id, unsigned depth) {
    const Ops *ops = trimmer->ops;
    const Op *op = op_at(ops, id);
    if (op_anchor(ops, id) && (op->is_read || op->opcode != SSA_PHI)) {
        return op->is_read && (!trimmer->spares_data ||
                               procedure_at(trimmer->graph, ops->image, op_spot(ops, id)));
    }
    PhiAnswers *answers = &trimmer->phis[id];
    uint16_t question = (uint16_t)(1U << (2 * depth + trimmer->spares_data));
    if (op->opcode == SSA_PHI && depth && !(answers->is_known & question)) {
        answers->is_known |= question;
        OpList operands = op_list(ops, id);
        EACH (operand, operands) {
            if (is_leftover(trimmer, *operand, depth - 1)) {
                answers->is_leftover |= question;
                break;
            }
        }
    }
    return answers->is_leftover & question;
}

static bool is_fresh(const Ops *ops, OpId id) {
    const Op *op = op_at(ops, id);
    return id != OP_ID_DATA && !op->is_read && !op->may_be_unset && op->opcode != SSA_PARAMETER &&
           op->opcode != SSA_PHI && op->opcode != SSA_RESULT;
}

static void trim_call(Trimmer trimmer, Op *call) {
    Ops *ops = trimmer.ops;
    const ProcedureGraph *graph = trimmer.graph;
    OpId *arguments = ops->lists.items + call->b;
    Spot callee = op_spot(ops, call->a);
    uint32_t registers = argument_register_count(graph, ops->abi);
    uint32_t usual = registers & ~1U;
    size_t known =
        callee.section ? SIZE_MAX : library_argument_count(place_name(ops->image, callee));
    if (call->c > registers && op_at(ops, arguments[usual - 1])->may_be_unset) {
        call->c = registers;
    }
    if (call->c == registers && !callee.section && !op_is_in_frame(ops, arguments[registers - 1])) {
        call->c = usual;
    }
    call->c = known < call->c ? (uint32_t)known : call->c;
    while (call->c && call->c <= registers && op_at(ops, arguments[call->c - 1])->may_be_unset) {
        call->c--;
    }
    const Procedure *procedure = procedure_at(graph, ops->image, callee);
    for (uint32_t index = 0; procedure && index < registers && index < call->c; index++) {
        arguments[index] = procedure->ignored >> index & 1 ? OP_ID_DATA : arguments[index];
    }
    trimmer.spares_data = procedure && (procedure->ignored || graph->is_source);
    for (uint32_t index = known == SIZE_MAX ? call->c : 0; index-- > 0;) {
        if (is_fresh(ops, arguments[index])) {
            break;
        }
        trimmer.spares_data |= !index;
        if (index < registers && (op_source(ops, arguments[index]) == op_source(ops, call->a) ||
                                  is_leftover(&trimmer, arguments[index], DEEPEST_MERGE))) {
            arguments[index] = OP_ID_DATA;
        }
    }
}

static void trim_return(Trimmer trimmer, const Op *op) {
    Ops *ops = trimmer.ops;
    for (uint32_t index = 0; index < op->c; index++) {
        OpId *result = &ops->lists.items[op->b + index];
        trimmer.spares_data = !index;
        if (op_is_in_frame(ops, *result) || (index && op_at(ops, *result)->may_be_unset) ||
            is_leftover(&trimmer, *result, DEEPEST_MERGE)) {
            *result = OP_ID_DATA;
        }
    }
}

/* The address of the global offset table serves only to load from it. */
static void drop_offset_table(Ops *ops) {
    bool *is_base = NEW_ARRAY(ops->arena, bool, ops->all.count);
    for (OpId id = 0; id < ops->all.count; id++) {
        const Op *op = op_at(ops, id);
        if (op->base == id && (op->opcode == SSA_ADD || op->opcode == SSA_LOAD)) {
            is_base[op_source(ops, op->a)] = true;
            is_base[op_source(ops, op->opcode == SSA_ADD ? op->b : op->a)] = true;
        }
    }
    for (OpId id = 0; id < ops->all.count; id++) {
        if (!is_base[id] && op_at(ops, id)->opcode != LIFT_ANCHOR && op_is_at_slots(ops, id)) {
            op_replace(ops, id, OP_ID_DATA);
        }
    }
}

void arguments_trim(Ops *ops, const ProcedureGraph *graph) {
    Trimmer trimmer = {ops, graph, .phis = NEW_ARRAY(ops->arena, PhiAnswers, ops->all.count)};
    if (ops->abi->set != SET_A64) {
        drop_offset_table(ops);
    }
    spread_reads(ops);
    EACH (op, ops->all) {
        if (op->opcode == SSA_CALL) {
            trim_call(trimmer, op);
        } else if (op->opcode == SSA_RETURN) {
            trim_return(trimmer, op);
        }
    }
}
