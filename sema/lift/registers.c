#include "sema/lift/registers.h"

#include <string.h>

/* What an earlier instruction wrote under the same condition is known under it. */
static OpId under_condition(const Ops *ops, Predication predicate, OpId value) {
    const Op *now = op_at(ops, predicate.value);
    while (now->opcode == LIFT_CONDITION && op_at(ops, value)->opcode == SSA_SELECT) {
        const Op *choice = op_at(ops, value), *then = op_at(ops, choice->a);
        if (then->opcode != LIFT_CONDITION || then->a != now->a || then->b != now->b) {
            break;
        }
        value = predicate.is_negated ? choice->c : choice->b;
    }
    return value;
}

OpId register_read(RegisterFile *file, unsigned variable) {
    Ops *ops = file->ops;
    if (variable == ARM32_PC && ops->abi->set != SET_A64) {
        const Instruction *at = file->instruction;
        unsigned ahead = at->decoded->word.set == SET_A32 ? 8 : 4;
        return op_place(ops, (Spot){at->section, at->address + ahead});
    }
    OpId value = register_peek(file, variable);
    op_at(ops, value)->is_read = true;
    return value;
}

OpId register_peek(RegisterFile *file, unsigned variable) {
    OpId value = variable_read(&file->variables, file->ops->block, variable);
    return under_condition(file->ops, file->predicate, value);
}

void registers_assume(RegisterFile *file, Predication known) {
    for (unsigned cell = 0; cell < ARM32_PC; cell++) {
        OpId value = variable_read(&file->variables, file->ops->block, cell);
        variable_write(&file->variables, file->ops->block, cell,
                       under_condition(file->ops, known, value));
    }
}

void register_write(RegisterFile *file, unsigned variable, OpId value) {
    Ops *ops = file->ops;
    if (file->predicate.value || file->traces_writes) {
        OpId before = variable_read(&file->variables, ops->block, variable);
        value =
            file->traces_writes ? op_add(ops, LIFT_MOVE, ops->word_bits, value, before, 0) : value;
        value = predicate_select(ops, file->predicate, value, before);
    }
    file->is_written[variable] = true;
    variable_write(&file->variables, ops->block, variable, value);
}

OpId operand_read(RegisterFile *file, const Operand *operand, unsigned bits) {
    Ops *ops = file->ops;
    if (operand->kind == OPERAND_NUMBER) {
        return op_number(ops, bits, (uint64_t)operand->number);
    }
    OpId value = operand->kind == OPERAND_REGISTER ? register_read(file, operand->cell) : 0;
    if (!value) {
        return op_unknown(ops, bits, 0, 0);
    }
    if (operand->is_lane) {
        value = op_with_number(ops, SSA_SHIFT_RIGHT, value, (uint64_t)operand->number * 8);
    }
    if (operand->size * 8U < bits) {
        value = op_convert(ops, value, operand->size * 8U, false);
    }
    return op_convert(ops, value, bits, false);
}

OpId inserted(Ops *ops, OpId into, OpId field, unsigned first, unsigned width) {
    field = op_with_number(ops, SSA_AND, field, low_bits(width));
    field = op_with_number(ops, SSA_SHIFT_LEFT, field, first);
    into = op_with_number(ops, SSA_AND, into, ~(low_bits(width) << first % 64));
    return op_binary(ops, SSA_OR, into, field, false);
}

void operand_write(RegisterFile *file, const Operand *operand, OpId value) {
    Ops *ops = file->ops;
    if (operand->kind != OPERAND_REGISTER) {
        return;
    }
    if (operand->size * 8U < op_at(ops, value)->bits) {
        value = op_convert(ops, value, operand->size * 8U, false);
    }
    value = op_convert(ops, value, ops->word_bits, false);
    if (operand->is_lane && operand->size * 8U < ops->word_bits) {
        value = inserted(ops, register_read(file, operand->cell), value,
                         (unsigned)operand->number * 8, operand->size * 8U);
    }
    register_write(file, operand->cell, value);
    if (ops->abi->set == SET_A64 && !operand_is_general(operand) && !operand->is_lane) {
        register_write(file, operand->cell + 1U, op_number(ops, ops->word_bits, 0));
    }
}

unsigned lane_bits(const Operands *operands) {
    const char *shape = operands->text + strcspn(operands->text, ".,");
    char letter = shape[strspn(shape, ".0123456789")];
    return letter == 'b' ? 8 : letter == 'h' ? 16 : letter == 's' ? 32 : 64;
}

void operand_splat(RegisterFile *file, const Operand *to, OpId lane) {
    Ops *ops = file->ops;
    unsigned bits = op_at(ops, lane)->bits;
    OpId value = op_convert(ops, lane, ops->word_bits, false);
    for (; bits < ops->word_bits; bits *= 2) {
        value =
            op_binary(ops, SSA_OR, value, op_with_number(ops, SSA_SHIFT_LEFT, value, bits), false);
    }
    unsigned count = file->operands->set == SET_A64 ? 2 : to->cell_count;
    for (unsigned cell = 0; cell < count; cell++) {
        register_write(file, to->cell + cell,
                       cell < to->cell_count ? value : op_number(ops, ops->word_bits, 0));
    }
}

OpId shifted(RegisterFile *file, OpId value) {
    Ops *ops = file->ops;
    Shift shift = file->operands->shift;
    unsigned bits = op_at(ops, value)->bits;
    if (shift.kind == SHIFT_OTHER) {
        return op_convert(ops, unknown_result(file, SSA_UNKNOWN, value), bits, false);
    }
    if (shift.bits && shift.bits < bits) {
        value = op_convert(ops, op_convert(ops, value, shift.bits, false), bits,
                           shift.kind == SHIFT_SIGN_EXTENDED);
    }
    bool is_right = shift.kind == SHIFT_RIGHT || shift.kind == SHIFT_ARITHMETIC;
    return !shift.amount
               ? value
               : op_binary(ops, is_right ? SSA_SHIFT_RIGHT : SSA_SHIFT_LEFT, value,
                           op_number(ops, bits, shift.amount), shift.kind == SHIFT_ARITHMETIC);
}

OpId unknown_result(RegisterFile *file, SsaOpcode opcode, OpId also) {
    OpId sources[CELL_COUNT + 1];
    sources[0] = also;
    size_t count = also != 0;
    for (uint32_t rest = file->operands->read_general; rest; rest &= rest - 1) {
        sources[count++] = register_read(file, (unsigned)__builtin_ctz(rest));
    }
    for (uint64_t rest = scalar_cells_read(file); rest; rest &= rest - 1) {
        sources[count++] = register_read(file, GENERAL_CELLS + (unsigned)__builtin_ctzll(rest));
    }
    return op_add_list(file->ops, opcode, file->ops->word_bits, 0, (OpList){sources, count});
}

Predication condition_read(RegisterFile *file, bool is_of_it_block) {
    static const char names[] = "eqnehslomiplvsvchilsgeltgtle";
    unsigned code = is_of_it_block ? file->instruction->it_condition : 0;
    while (!is_of_it_block && code < CONDITION_ALWAYS &&
           memcmp(names + (size_t)2 * code, file->operands->condition, 2) != 0) {
        code++;
    }
    if (code >= CONDITION_ALWAYS) {
        return (Predication){op_number(file->ops, 1, 1)};
    }
    OpId flags = register_read(file, VARIABLE_FLAGS);
    return (Predication){op_add(file->ops, LIFT_CONDITION, 1, flags, code & ~1U, 0), code & 1};
}

OpId predicate_select(Ops *ops, Predication predicate, OpId chosen, OpId other) {
    return !predicate.value       ? chosen
           : predicate.is_negated ? op_select(ops, predicate.value, other, chosen)
                                  : op_select(ops, predicate.value, chosen, other);
}
