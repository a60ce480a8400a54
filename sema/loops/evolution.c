#include "sema/loops/evolution.h"

#include <string.h>
#include <xxhash.h>

enum { MOST_VISITS = 512, MOST_ARGUMENTS = 4 };

typedef struct {
    const LoopCode *code;
    uint32_t head;
    unsigned visits;
    bool is_one_turn; /* the loop's phis stand for themselves */
} Evolver;

/* The function of the loop has no `arguments`. */
typedef struct {
    const FunctionSummary *function;
    const Evolution *arguments;
} EvolutionFrame;

static Evolution evolve(Evolver *evolver, EvolutionFrame frame, SsaValue value);

static Evolution invariant(uint64_t tag, Linear left, Linear right) {
    return (Evolution){true, linear_symbol(tag, left, right)};
}

static Evolution leaf(SsaValue value) {
    return invariant(SSA_PARAMETER, linear_number(value), (Linear){0});
}

static Evolution of_phi(Evolver *evolver, EvolutionFrame frame, SsaValue phi) {
    const LoopCode *code = evolver->code;
    if (evolver->is_one_turn) {
        return leaf(phi);
    }
    SsaList predecessors = ssa_predecessors(code->body, evolver->head);
    Evolution result = {true};
    for (size_t edge = 0; edge < predecessors.count; edge++) {
        SsaValue input = operands_at(code, phi).items[edge];
        if (!graph_loop_holds(&code->graph, evolver->head, predecessors.items[edge])) {
            result.start = evolve(evolver, frame, input).start;
            continue;
        }
        Evolution next = evolve(&(Evolver){code, evolver->head, .is_one_turn = true}, frame, input);
        result.is_known &= next.is_known && next.start.terms == leaf(phi).start.terms &&
                           (!result.increment || next.start.constant == result.step);
        result.step = next.start.constant;
        result.increment = input;
    }
    return result;
}

static bool is_number(Evolution evolution) {
    return !evolution.step && !evolution.start.terms;
}

static Evolution of_operation(Evolver *evolver, EvolutionFrame frame, const SsaInstruction *own) {
    Evolution left = evolve(evolver, frame, own->a);
    Evolution right = own->opcode == SSA_CONVERT ? left : evolve(evolver, frame, own->b);
    unsigned bits = ssa_at(&frame.function->body, own->a)->type.bits;
    Evolution result = {left.is_known && right.is_known,
                        linear_apply(own, bits, left.start, right.start),
                        .increment = left.step ? left.increment : right.increment};
    bool scales =
        (own->opcode == SSA_MULTIPLY || own->opcode == SSA_SHIFT_LEFT) && is_number(right);
    bool is_scaled = own->opcode == SSA_MULTIPLY && is_number(left);
    if (own->opcode == SSA_CONVERT) {
        result.step = left.step;
    } else if (scales || is_scaled || own->opcode == SSA_ADD || own->opcode == SSA_SUBTRACT) {
        result.step = linear_apply(own, bits, is_scaled ? left.start : linear_number(left.step),
                                   scales ? right.start : linear_number(right.step))
                          .constant;
    } else {
        result.is_known &= !left.step && !right.step;
    }
    return result;
}

static Evolution of_call(Evolver *evolver, EvolutionFrame frame, const SsaInstruction *call) {
    const SsaBody *body = &frame.function->body;
    SsaList operands = ssa_list(body, call);
    Evolution arguments[MOST_ARGUMENTS] = {0};
    Evolution result = evolve(evolver, frame, call->a);
    for (size_t index = 0; index < operands.count; index++) {
        Evolution argument = evolve(evolver, frame, operands.items[index]);
        arguments[index % MOST_ARGUMENTS] = argument;
        result.is_known &= argument.is_known && !argument.step;
        result.start = linear_symbol(SSA_CALL, result.start, argument.start);
    }
    const FunctionSummary *callee =
        definition_at(evolver->code, frame.function, ssa_at(body, call->a));
    if (!callee || callee->body.blocks.count != 1 || operands.count > MOST_ARGUMENTS) {
        return result;
    }
    const SsaInstruction *last = ssa_at(&callee->body, callee->body.blocks.items->last);
    SsaList returned = ssa_list(&callee->body, last);
    return last->opcode == SSA_RETURN && returned.count
               ? evolve(evolver, (EvolutionFrame){callee, arguments}, *returned.items)
               : result;
}

static Evolution evolve(Evolver *evolver, EvolutionFrame frame, SsaValue value) {
    const LoopCode *code = evolver->code;
    const SsaBody *body = &frame.function->body;
    const SsaInstruction *own = ssa_at(body, value);
    if (++evolver->visits > MOST_VISITS) {
        return (Evolution){0};
    }
    Evolution result = {0};
    if (own->opcode == SSA_CONSTANT) {
        return (Evolution){
            true, linear_wrapped(linear_number((int64_t)ssa_constant(own)), own->type.bits)};
    }
    if (own->opcode == SSA_ADDRESS) {
        const char *symbol = frame.function->references.items[own->a].symbol;
        return (Evolution){true, {(int32_t)own->b, XXH3_64bits(symbol, strlen(symbol))}};
    }
    if (own->opcode == SSA_PARAMETER && frame.arguments) {
        return own->a < MOST_ARGUMENTS ? frame.arguments[own->a] : result;
    }
    if (own->opcode >= SSA_ADD && own->opcode <= SSA_CONVERT) {
        result = of_operation(evolver, frame, own);
    } else if (own->opcode == SSA_MEMBER) {
        result = evolve(evolver, frame, own->a);
        result.start = linear_sum(result.start, linear_number(body->members.items[own->b].offset));
    } else if (own->opcode == SSA_LOAD) {
        Evolution address = evolve(evolver, frame, own->a);
        result = invariant(SSA_LOAD, address.start, (Linear){0});
        result.is_known = address.is_known && !address.step;
    } else if (own->opcode == SSA_CALL) {
        result = of_call(evolver, frame, own);
    } else if (own->opcode == SSA_PHI && !frame.arguments &&
               code->graph.block_of[value] == evolver->head) {
        result = of_phi(evolver, frame, value);
    }
    return result.is_known || frame.arguments || loop_holds_value(code, evolver->head, value)
               ? result
               : leaf(value);
}

Evolution evolution_of(const LoopCode *code, uint32_t head, SsaValue value) {
    return evolve(&(Evolver){code, head}, (EvolutionFrame){code->function}, value);
}
