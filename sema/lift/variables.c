#include "sema/lift/variables.h"

#include <string.h>

SsaVariables variables_open(Ops *ops, size_t count, OpId *initial) {
    size_t size = count * ops->region.blocks.count * sizeof(OpId);
    return (SsaVariables){ops, count, initial, memset(arena_alloc(ops->arena, size), 0xFF, size)};
}

static OpId *value_in(const SsaVariables *variables, uint32_t block, size_t variable) {
    return &variables->values[block * variables->count + variable];
}

OpId variable_read(SsaVariables *variables, uint32_t block, size_t variable) {
    Ops *ops = variables->ops;
    const RegionBlock *blocks = ops->region.blocks.items;
    uint32_t from = block;
    while (*value_in(variables, from, variable) == NO_OP && blocks[from].predecessors.count == 1) {
        from = blocks[from].predecessors.items[0];
    }
    OpId value = *value_in(variables, from, variable);
    if (value == NO_OP && !from) {
        value = variables->initial ? variables->initial[variable]
                                   : op_parameter(ops, (unsigned)variable, ops->word_bits);
    } else if (value == NO_OP) {
        value = op_add_phi(ops, from,
                           variables->initial ? op_at(ops, variables->initial[variable])->bits
                                              : ops->word_bits);
        op_at(ops, value)->a = (uint32_t)variable;
        PUSH(ops->arena, variables->open_phis, value);
    }
    for (; block != from; block = blocks[block].predecessors.items[0]) {
        *value_in(variables, block, variable) = value;
    }
    *value_in(variables, from, variable) = value;
    return value;
}

void variable_write(SsaVariables *variables, uint32_t block, size_t variable, OpId value) {
    *value_in(variables, block, variable) = value;
}

void variables_close(SsaVariables *variables) {
    Ops *ops = variables->ops;
    while (variables->open_phis.count) {
        Op phi = *op_at(ops, variables->open_phis.items[--variables->open_phis.count]);
        const RegionBlock *block = &ops->region.blocks.items[phi.block];
        for (uint32_t index = 0; index < phi.c; index++) {
            OpId value = variable_read(variables, block->predecessors.items[index], phi.a);
            ops->lists.items[phi.b + index] = value;
        }
    }
}
