/* Each function that a row names returns false, having written nothing, for a form that it does not
 * model, such as the vector form of `add`. */
#include "sema/lift/semantics.h"

#include "sema/disassembly/toolchain.h"
#include "sema/lift/memory.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

enum { A64 = 1 << SET_A64, ARM32 = 1 << SET_A32 | 1 << SET_T32, ANY = A64 | ARM32 };
enum { SIGNED = 1, INVERTED = 2, PLUS_ONE = 4, SWAPPED = 8, ONLY_FLAGS = 16 };
enum { SYSTEM_CALL_ARGUMENTS = 6, LEAST_VECTOR_LENGTH = 16 };

typedef struct Semantics Semantics;
struct Semantics {
    unsigned sets;
    const char *mnemonics;
    bool (*lift)(RegisterFile *file, const Semantics *row);
    SsaOpcode opcode;
    unsigned modifiers;
};

static const Operand *item(const RegisterFile *file, size_t index) {
    return &file->operands->items[index];
}

static const Operand *last_item(const RegisterFile *file) {
    return item(file, file->operands->count ? file->operands->count - 1 : 0);
}

static unsigned width(const RegisterFile *file) {
    return item(file, 0)->size * 8U;
}

static bool is_scalar(const RegisterFile *file, size_t fewest) {
    const Operands *operands = file->operands;
    return operands->count >= fewest && item(file, 0)->size && !operands->read_vector &&
           !operands->written_vector && !operands->written_predicates;
}

/* In an IT block, only a comparison or a wide instruction sets them. */
static bool sets_flags(const RegisterFile *file) {
    const Instruction *instruction = file->instruction;
    return file->operands->sets_flags &&
           !(instruction->is_in_it_block && file->operands->written_general &&
             word_size(instruction->decoded->word) == 2);
}

static OpId flags_of_result(RegisterFile *file, OpId result, bool is_logical) {
    return op_add(file->ops, LIFT_TEST, file->ops->word_bits, result, 0,
                  is_logical && file->operands->set == SET_A64);
}

static OpId flags_of(RegisterFile *file, SsaOpcode opcode, OpId a, OpId b) {
    Ops *ops = file->ops;
    const Op *right = op_at(ops, b);
    if (opcode == SSA_ADD && right->opcode == SSA_CONSTANT && right->offset) {
        b = op_number(ops, right->bits, -(uint64_t)right->offset);
        opcode = SSA_SUBTRACT;
    }
    return opcode == SSA_SUBTRACT
               ? op_add(ops, LIFT_COMPARE, ops->word_bits, a, b, 0)
               : flags_of_result(file, op_binary(ops, opcode, a, b, false), false);
}

static bool give(RegisterFile *file, OpId result) {
    if (sets_flags(file)) {
        register_write(file, VARIABLE_FLAGS, flags_of_result(file, result, false));
    }
    operand_write(file, item(file, 0), result);
    return true;
}

static OpId modified(RegisterFile *file, const Semantics *row, OpId value) {
    Ops *ops = file->ops;
    if (row->modifiers & INVERTED && row->modifiers & PLUS_ONE) {
        return op_binary(ops, SSA_SUBTRACT, op_number(ops, op_at(ops, value)->bits, 0), value,
                         false);
    }
    return row->modifiers & INVERTED   ? op_with_number(ops, SSA_XOR, value, UINT64_MAX)
           : row->modifiers & PLUS_ONE ? op_with_number(ops, SSA_ADD, value, 1)
                                       : value;
}

static OpId last_shifted(RegisterFile *file) {
    OpId value = operand_read(file, last_item(file), width(file));
    return file->operands->is_shifted ? shifted(file, value) : value;
}

/* From the operands after the results, up to `end`. False unless all are whole cells. */
static bool copy_cells(RegisterFile *file, size_t end) {
    enum { MOST_CELLS = 8 };
    unsigned cells[2][MOST_CELLS] = {{0}};
    size_t counts[2] = {0};
    for (size_t index = 0; index < end; index++) {
        const Operand *operand = item(file, index);
        size_t *count = &counts[operand->is_written];
        if (operand->kind != OPERAND_REGISTER || *count + operand->cell_count > MOST_CELLS ||
            operand->size != operand->cell_count * file->ops->abi->word_size) {
            return false;
        }
        for (unsigned cell = 0; cell < operand->cell_count; cell++) {
            cells[operand->is_written][(*count)++] = operand->cell + cell;
        }
    }
    if (counts[0] != counts[1] || counts[0] < 2 || file->operands->written_predicates) {
        return false;
    }
    OpId values[MOST_CELLS] = {0};
    for (size_t index = 0; index < counts[0]; index++) {
        values[index] = register_read(file, cells[0][index]);
    }
    for (size_t index = 0; index < counts[0]; index++) {
        register_write(file, cells[1][index], values[index]);
    }
    return true;
}

static bool splat(RegisterFile *file, const Semantics *row) {
    Ops *ops = file->ops;
    const Operand *to = item(file, 0);
    const char *text = file->operands->text;
    bool is_zero = item(file, 1)->kind == OPERAND_NUMBER && !item(file, 1)->number &&
                   !row->modifiers && !file->operands->is_shifted;
    if (file->operands->count != 2 || to->kind != OPERAND_REGISTER || file->operands->is_shifted ||
        item(file, 1)->kind == OPERAND_OTHER || strstr(text, " z") ||
        (file->operands->set != SET_A64 && !is_zero)) {
        return false;
    }
    operand_splat(file, to,
                  is_zero ? op_number(ops, ops->word_bits, 0)
                          : modified(file, row,
                                     operand_read(file, item(file, 1), lane_bits(file->operands))));
    return true;
}

static bool copy(RegisterFile *file, const Semantics *row) {
    const Operands *operands = file->operands;
    const Operand *from = last_item(file);
    if (file->instruction->relocation && file->ops->image->is_object) {
        return give(file, relocated_value(file));
    }
    if (!is_scalar(file, 2)) {
        bool is_plain = !(row->modifiers & INVERTED) && operands->count >= 2;
        if (is_plain && from->kind == OPERAND_NUMBER && !from->size) {
            return splat(file, row);
        }
        if (!is_plain || operands->count != 2 || item(file, 0)->cell_count != 1 ||
            from->cell_count > 1 || from->kind == OPERAND_OTHER ||
            item(file, 0)->kind != OPERAND_REGISTER) {
            return is_plain && copy_cells(file, operands->count);
        }
        OpId value = operand_read(file, from, from->size * 8U);
        bool is_signed = row->modifiers & SIGNED || starts_with(operands->text, "vmov.s");
        return give(file, op_convert(file->ops, value, width(file), is_signed));
    }
    if (operands->count != 2) {
        return false;
    }
    /* A copy of a whole register is a value of its own, which nothing has read yet. */
    OpId value = modified(file, row, last_shifted(file));
    bool is_whole = from->kind == OPERAND_REGISTER && width(file) == file->ops->word_bits;
    return give(file, is_whole ? op_add(file->ops, LIFT_MOVE, width(file), value, 0, 0) : value);
}

static bool copy_float(RegisterFile *file, const Semantics *row) {
    const char *text = strchr(file->operands->text, '#');
    if (!text) {
        return copy(file, row);
    }
    union {
        double number;
        uint64_t bits;
    } wide = {strtod(text + 1, NULL)};
    union {
        float number;
        uint32_t bits;
    } narrow = {(float)wide.number};
    unsigned bits = width(file);
    return !strstr(file->operands->text, " v") && (bits == 32 || bits == 64) &&
           give(file, op_number(file->ops, bits, bits == 64 ? wide.bits : narrow.bits));
}

/* Its result is unknown, but an answer that was kept as a float must not turn into data. */
static bool depend_on_floats(RegisterFile *file, const Semantics *row) {
    (void)row;
    file->scalar_cells |= file->traces_writes ? 0 : file->operands->read_vector;
    return false;
}

static bool insert_half(RegisterFile *file, const Semantics *row) {
    (void)row;
    Ops *ops = file->ops;
    if (!is_scalar(file, 2) || (file->instruction->relocation && ops->image->is_object)) {
        return is_scalar(file, 2);
    }
    bool is_a64 = file->operands->set == SET_A64;
    unsigned first = is_a64 ? file->operands->shift.amount % 64 : 16;
    OpId field =
        op_number(ops, width(file), (uint64_t)item(file, 1)->number >> (is_a64 ? first : 0));
    OpId value = inserted(ops, operand_read(file, item(file, 0), width(file)), field, first, 16);
    /* The large code model spells an address from either end. */
    bool may_end_address = !is_a64 || (width(file) == 64 && (first == 0 || first == 48));
    return give(file, !may_end_address ? value
                                       : op_add(ops, SSA_CONVERT, ops->word_bits, value, true, 0));
}

static bool address(RegisterFile *file, const Semantics *row) {
    (void)row;
    Ops *ops = file->ops;
    const Instruction *instruction = file->instruction;
    bool is_page = equal(file->operands->mnemonic, "adrp");
    if (!instruction->decoded->flow.is_relative) {
        return false;
    }
    if (instruction->relocation && ops->image->is_object) {
        return give(file, is_page ? OP_ID_UNSET : relocated_value(file));
    }
    OpId value = op_place(ops, (Spot){instruction->section, instruction_target(instruction)});
    op_at(ops, value)->b = is_page;
    return give(file, value);
}

static OpId lane_result(RegisterFile *file, const Semantics *row, OpId a, OpId b) {
    Ops *ops = file->ops;
    unsigned bits = op_at(ops, a)->bits;
    if (row->modifiers & SIGNED) { /* a negative count shifts right */
        OpId count = op_convert(ops, op_convert(ops, b, 8, false), bits, true);
        OpId zero = op_number(ops, bits, 0);
        OpId back = op_binary(ops, SSA_SUBTRACT, zero, count, false);
        OpId right = op_binary(ops, SSA_SHIFT_RIGHT, a, back, false);
        OpId left = op_binary(ops, SSA_SHIFT_LEFT, a, count, false);
        return op_select(ops, op_binary(ops, SSA_LESS, count, zero, true), right, left);
    }
    OpId result = op_binary(ops, row->opcode, a, modified(file, row, b), false);
    return row->modifiers & ONLY_FLAGS
               ? op_select(ops, op_with_number(ops, SSA_EQUAL, result, 0), op_number(ops, bits, 0),
                           op_number(ops, bits, UINT64_MAX))
               : result;
}

static OpId lane_of(RegisterFile *file, const Operand *operand, unsigned index) {
    Operand lane = *operand;
    if (lane.kind == OPERAND_REGISTER) {
        lane.cell = (uint8_t)(lane.cell + index / 2);
        lane.is_lane = true;
        lane.number = (int64_t)(index % 2) * 4;
    }
    return operand_read(file, &lane, 32);
}

/* On lanes of 32 bits, which bitwise instructions have too. */
static bool lanewise(RegisterFile *file, const Semantics *row) {
    Ops *ops = file->ops;
    const Operands *operands = file->operands;
    const char *shape = operands->text + strcspn(operands->text, ".");
    bool is_bitwise = row->opcode >= SSA_AND && row->opcode <= SSA_XOR && row->lift != lanewise;
    if (!scalar_cells_read(file) || operands->set != SET_A64 || operands->count != 3 ||
        strstr(operands->text, " z") || item(file, 2)->kind == OPERAND_OTHER ||
        !(is_bitwise ||
          (row->lift == lanewise && (starts_with(shape, ".4s") || starts_with(shape, ".2s"))))) {
        return false;
    }
    OpId cells[] = {op_number(ops, 64, 0), op_number(ops, 64, 0)};
    for (unsigned index = 0; index < (item(file, 0)->cell_count > 1 ? 4U : 2U); index++) {
        OpId a = lane_of(file, item(file, 1), index);
        OpId b = lane_of(file, item(file, 2), index);
        OpId lane = op_convert(ops, lane_result(file, row, a, b), 64, false);
        cells[index / 2] = op_binary(
            ops, SSA_OR, op_with_number(ops, SSA_SHIFT_LEFT, lane, (uint64_t)(index % 2) * 32),
            cells[index / 2], false);
    }
    register_write(file, item(file, 0)->cell, cells[0]);
    register_write(file, item(file, 0)->cell + 1U, cells[1]);
    return true;
}

static bool binary(RegisterFile *file, const Semantics *row) {
    Ops *ops = file->ops;
    const Operands *operands = file->operands;
    if (!is_scalar(file, 2)) {
        return (row->opcode == SSA_OR && !row->modifiers && operands->count == 3 &&
                item(file, 1)->cell == item(file, 2)->cell && copy_cells(file, 2)) ||
               lanewise(file, row);
    }
    if (file->instruction->decoded->flow.is_relative) {
        return address(file, row);
    }
    if (file->instruction->relocation && ops->image->is_object) {
        return give(file, relocated_value(file));
    }
    OpId a = operand_read(file, last_item(file) - 1, width(file));
    OpId b = modified(file, row, last_shifted(file));
    bool is_shift = row->opcode == SSA_SHIFT_LEFT || row->opcode == SSA_SHIFT_RIGHT;
    if (is_shift) {
        b = op_with_number(ops, SSA_AND, b, operands->set == SET_A64 ? width(file) - 1 : 255);
    }
    OpId left = row->modifiers & SWAPPED ? b : a;
    OpId right = row->modifiers & SWAPPED ? a : b;
    bool is_sum = row->opcode == SSA_ADD || row->opcode == SSA_SUBTRACT;
    OpId result = row->modifiers & ONLY_FLAGS && is_sum ? 0
                  : a == b && row->opcode == SSA_OR
                      ? a
                      : op_binary(ops, row->opcode, left, right, row->modifiers & SIGNED);
    if (sets_flags(file)) {
        OpId flags =
            is_sum ? flags_of(file, row->opcode, left, right) : flags_of_result(file, result, true);
        register_write(file, VARIABLE_FLAGS, flags);
    }
    if (!(row->modifiers & ONLY_FLAGS)) {
        operand_write(file, item(file, 0), result);
    }
    return true;
}

static bool conditional_compare(RegisterFile *file, const Semantics *row) {
    Ops *ops = file->ops;
    if (!is_scalar(file, 3)) {
        return false;
    }
    Predication predicate = condition_read(file, false);
    OpId a = operand_read(file, item(file, 0), width(file));
    OpId flags = flags_of(file, row->opcode, a, operand_read(file, item(file, 1), width(file)));
    OpId otherwise = op_number(ops, ops->word_bits, (uint64_t)item(file, 2)->number);
    register_write(file, VARIABLE_FLAGS, predicate_select(ops, predicate, flags, otherwise));
    return true;
}

static bool multiply(RegisterFile *file, const Semantics *row) {
    Ops *ops = file->ops;
    if (!is_scalar(file, 3) || !item(file, 1)->size) {
        return false;
    }
    OpId factors[2];
    for (size_t index = 0; index < 2; index++) {
        OpId factor = operand_read(file, item(file, index + 1), item(file, 1)->size * 8U);
        factors[index] = op_convert(ops, factor, width(file), row->modifiers & SIGNED);
    }
    OpId product = op_binary(ops, SSA_MULTIPLY, factors[0], factors[1], false);
    return give(file,
                file->operands->count == 3
                    ? product
                    : op_binary(ops, row->opcode, operand_read(file, item(file, 3), width(file)),
                                product, false));
}

/* cset and cinc name the condition under which the value is changed, and csinc the opposite. */
static bool choose(RegisterFile *file, const Semantics *row) {
    Ops *ops = file->ops;
    size_t count = file->operands->count - 1;
    if (!is_scalar(file, 1) || !file->operands->condition[0] || !count) {
        return false;
    }
    Predication predicate = condition_read(file, false);
    predicate.is_negated ^= count < 3;
    OpId first =
        count > 1 ? operand_read(file, item(file, 1), width(file)) : op_number(ops, width(file), 0);
    OpId second = count > 2 ? operand_read(file, item(file, 2), width(file)) : first;
    return give(file, predicate_select(ops, predicate, first, modified(file, row, second)));
}

static bool extend(RegisterFile *file, const Semantics *row) {
    char letter = file->operands->mnemonic[3];
    unsigned bits = letter == 'b' ? 8 : letter == 'h' ? 16 : 32;
    return is_scalar(file, 2) && !file->operands->is_shifted &&
           give(file, op_convert(file->ops, operand_read(file, item(file, 1), bits), width(file),
                                 row->modifiers & SIGNED));
}

static bool bit_field(RegisterFile *file, const Semantics *row) {
    Ops *ops = file->ops;
    if (!is_scalar(file, 4)) {
        return false;
    }
    unsigned bits = width(file);
    uint64_t first = (uint64_t)item(file, 2)->number;
    uint64_t size = (uint64_t)item(file, 3)->number;
    OpId value = operand_read(file, item(file, 1), bits);
    if (row->opcode == SSA_SHIFT_RIGHT) {
        value = op_with_number(ops, SSA_SHIFT_RIGHT, value, first);
    }
    if (row->modifiers & SIGNED && size == 32) {
        value = op_convert(ops, op_convert(ops, value, 32, false), bits, true);
    } else if (row->modifiers & SIGNED) {
        value = op_with_number(ops, SSA_SHIFT_LEFT, value, bits - size);
        value = op_binary(ops, SSA_SHIFT_RIGHT, value, op_number(ops, bits, bits - size), true);
    } else {
        value = op_with_number(ops, SSA_AND, value, low_bits((unsigned)size));
    }
    return give(file, op_with_number(ops, SSA_SHIFT_LEFT, value,
                                     row->opcode == SSA_SHIFT_LEFT ? first : 0));
}

static bool insert_field(RegisterFile *file, const Semantics *row) {
    Ops *ops = file->ops;
    if (!is_scalar(file, 3)) {
        return false;
    }
    unsigned first = (unsigned)last_item(file)[-1].number;
    OpId field = file->operands->count == 3 ? op_number(ops, width(file), 0)
                                            : operand_read(file, item(file, 1), width(file));
    bool is_extracted = row->opcode == SSA_SHIFT_RIGHT;
    field = op_with_number(ops, SSA_SHIFT_RIGHT, field, is_extracted ? first : 0);
    return give(file, inserted(ops, operand_read(file, item(file, 0), width(file)), field,
                               is_extracted ? 0 : first, (unsigned)last_item(file)->number));
}

/* The result is unknown, but count_zeros sees through it. */
static bool reverse_bits(RegisterFile *file, const Semantics *row) {
    (void)row;
    if (!is_scalar(file, 2)) {
        return false;
    }
    OpId value = operand_read(file, item(file, 1), width(file));
    OpId result = op_add_list(file->ops, SSA_UNKNOWN, width(file), 0, (OpList){&value, 1});
    op_at(file->ops, result)->is_reversal = true;
    return give(file, result);
}

/* Rotations that come full circle change nothing, which is how Valgrind's requests are marked. */
static bool rotate(RegisterFile *file, const Semantics *row) {
    (void)row;
    if (!is_scalar(file, 3) || last_item(file)->kind != OPERAND_NUMBER) {
        return false;
    }
    OpId value = operand_read(file, item(file, 1), width(file));
    const Op *earlier = op_at(file->ops, op_source(file->ops, value));
    uint32_t amount = (uint32_t)last_item(file)->number;
    if (earlier->is_rotation && earlier->bits == width(file)) {
        amount = (amount + earlier->a) % width(file);
        value = op_operand(file->ops, op_source(file->ops, value), 0);
    }
    if (amount) {
        value = op_add_list(file->ops, SSA_UNKNOWN, width(file), amount, (OpList){&value, 1});
        op_at(file->ops, value)->is_rotation = true;
    }
    return give(file, value);
}

static bool count_zeros(RegisterFile *file, const Semantics *row) {
    Ops *ops = file->ops;
    if (!is_scalar(file, 2)) {
        return false;
    }
    OpId value = operand_read(file, item(file, 1), width(file));
    bool is_reversed = row->opcode == SSA_LEADING_ZEROS && op_at(ops, value)->is_reversal;
    return give(file, op_add(ops, is_reversed ? SSA_TRAILING_ZEROS : row->opcode, width(file),
                             is_reversed ? op_operand(ops, value, 0) : value, 0, 0));
}

/* A frame is followed for the shortest vectors. */
static bool add_vector_length(RegisterFile *file, const Semantics *row) {
    (void)row;
    unsigned stack = stack_cell(SET_A64);
    return is_scalar(file, 3) && (item(file, 0)->cell == stack || item(file, 1)->cell == stack) &&
           give(file, op_with_number(file->ops, SSA_ADD, operand_read(file, item(file, 1), 64),
                                     (uint64_t)item(file, 2)->number * LEAST_VECTOR_LENGTH));
}

/* A signature changes nothing that a pointer points to. */
static bool keep(RegisterFile *file, const Semantics *row) {
    (void)row;
    return !file->operands->count || operand_is_general(item(file, 0));
}

static bool swap(RegisterFile *file, const Semantics *row) {
    (void)row;
    for (unsigned cell = 0; cell < item(file, 0)->cell_count; cell++) {
        OpId first = register_read(file, item(file, 0)->cell + cell);
        OpId second = register_read(file, item(file, 1)->cell + cell);
        register_write(file, item(file, 0)->cell + cell, second);
        register_write(file, item(file, 1)->cell + cell, first);
    }
    return true;
}

static bool read_system_register(RegisterFile *file, const Semantics *row) {
    (void)row;
    const char *text = file->operands->text;
    if (identification_register(file->instruction->decoded)) {
        OpId value = op_add(file->ops, SSA_REGISTER, file->ops->word_bits, 0, 0, 0);
        operand_write(file, item(file, starts_with(text, "mrc") ? 2 : 0), value);
        return true;
    }
    return (ends_with(text, "NZCV") || ends_with(text, "apsr")) &&
           give(file, register_read(file, VARIABLE_FLAGS));
}

static bool write_system_register(RegisterFile *file, const Semantics *row) {
    (void)row;
    if (!file->operands->sets_flags || !operand_is_general(last_item(file))) {
        return false;
    }
    register_write(file, VARIABLE_FLAGS, register_read(file, last_item(file)->cell));
    return true;
}

/* It also clears the vectors, as the general case has it. */
static bool change_mode(RegisterFile *file, const Semantics *row) {
    (void)row;
    if (file->operands->written_vector) {
        bool is_start = equal(file->operands->mnemonic, "smstart");
        register_write(file, VARIABLE_STREAMING, op_number(file->ops, 64, is_start));
    }
    return false;
}

static bool system_call(RegisterFile *file, const Semantics *row) {
    (void)row;
    OpId arguments[SYSTEM_CALL_ARGUMENTS];
    for (unsigned cell = 0; cell < SYSTEM_CALL_ARGUMENTS; cell++) {
        arguments[cell] = register_read(file, cell);
    }
    register_write(file, 0,
                   op_add_list(file->ops, SSA_CLOBBER, file->ops->word_bits, 0,
                               (OpList){arguments, SYSTEM_CALL_ARGUMENTS}));
    return true;
}

static const Semantics rows[] = {
#define SEMANTICS(sets, mnemonics, lift, opcode, modifiers)                                        \
    {sets, mnemonics, lift, opcode, modifiers},
#include "sema/lift/semantics.def"
#undef SEMANTICS
    {ANY, "*"}};

static const Semantics *row_of(const Operands *operands) {
    const Semantics *row = operands->semantics;
    if (!row) {
        row = rows;
        while (row->lift && !(row->sets >> operands->set & 1 &&
                              operands_mnemonic_is(operands, row->mnemonics))) {
            row++;
        }
        ((Operands *)operands)->semantics = row;
    }
    return row;
}

static void lift_unknown(RegisterFile *file) {
    const Operands *operands = file->operands;
    bool uses_flags =
        operands->condition[0] || operands_mnemonic_is(operands, "adc* sbc* ngc* rsc");
    bool is_data = !operands->written_general && !operands->sets_flags && !operands->read_general &&
                   !scalar_cells_read(file);
    OpId value = is_data ? OP_ID_DATA
                         : unknown_result(file, SSA_UNKNOWN,
                                          uses_flags ? register_read(file, VARIABLE_FLAGS) : 0);
    for (uint32_t rest = operands->written_general; rest; rest &= rest - 1) {
        register_write(file, (unsigned)__builtin_ctz(rest), value);
        value = rest & (rest - 1) ? op_unknown(file->ops, file->ops->word_bits, value, 0) : value;
    }
    for (uint64_t rest = operands->written_vector; rest; rest &= rest - 1) {
        register_write(file, GENERAL_CELLS + (unsigned)__builtin_ctzll(rest), value);
    }
    for (unsigned rest = operands->written_predicates; rest; rest &= rest - 1) {
        register_write(file, VARIABLE_PREDICATES + (unsigned)__builtin_ctz(rest), OP_ID_DATA);
    }
    if (sets_flags(file)) {
        register_write(file, VARIABLE_FLAGS, value);
    }
}

static void track_scalar_cells(RegisterFile *file) {
    const Operands *operands = file->operands;
    bool is_scalar_made =
        operands_mnemonic_is(operands, "dup ld1r") ||
        (!operands->access.loads && (operands->read_general || scalar_cells_read(file)));
    file->scalar_cells &= ~operands->written_vector;
    for (uint64_t rest = is_scalar_made && !file->traces_writes ? operands->written_vector : 0;
         rest; rest &= rest - 1) {
        unsigned cell = (unsigned)__builtin_ctzll(rest);
        OpId value = register_peek(file, GENERAL_CELLS + cell);
        if (value != OP_ID_DATA && op_at(file->ops, value)->opcode != SSA_CONSTANT) {
            file->scalar_cells |= UINT64_C(1) << cell;
        }
    }
}

void instruction_lift(RegisterFile *file) {
    const Operands *operands = file->operands;
    const Semantics *row = row_of(operands);
    if (operands->access.loads || operands->access.stores) {
        access_lift(file);
    } else if (!row->lift || !row->lift(file, row)) {
        lift_unknown(file);
    }
    if (operands->written_vector) {
        track_scalar_cells(file);
    }
}

Predication instruction_predicate(RegisterFile *file) {
    const Operands *operands = file->operands;
    if (file->instruction->is_in_it_block || operands->condition[0] || !is_scalar(file, 2)) {
        return condition_read(file, file->instruction->is_in_it_block);
    }
    OpId value = operand_read(file, item(file, 0), width(file));
    if (!operands_mnemonic_is(operands, "cbz cbnz tbz tbnz")) {
        return (Predication){op_convert(file->ops, unknown_result(file, SSA_UNKNOWN, 0), 1, false)};
    }
    if (operands->mnemonic[0] == 't') {
        value =
            op_with_number(file->ops, SSA_AND, value, UINT64_C(1) << item(file, 1)->number % 64);
    }
    return (Predication){op_with_number(file->ops, SSA_EQUAL, value, 0),
                         operands->mnemonic[2] == 'n'};
}
