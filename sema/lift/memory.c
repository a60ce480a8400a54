#include "sema/lift/memory.h"

#include "sema/disassembly/relocations.h"

#include <string.h>

OpId relocated_value(RegisterFile *file) {
    Ops *ops = file->ops;
    const Instruction *instruction = file->instruction;
    const Relocation *relocation = instruction->relocation;
    const ImageSymbol *symbol = relocation->symbol;
    RelocationUse use = relocation_use(ops->image, relocation);
    if (!symbol || symbol->type == STT_TLS) {
        return op_unknown(ops, ops->word_bits, 0, 0);
    }
    if (use.is_slot) {
        return op_address(ops, (AddressBase){.symbol = symbol, .is_slot = true}, 0);
    }
    const Operands *operands = file->operands;
    int64_t addend = ops->abi->has_addends ? relocation->addend
                     : operands->count     ? (int16_t)operands->items[operands->count - 1].number
                                           : 0;
    Spot place = place_of_symbol(symbol, addend);
    AddressBase anchor = anchor_of(ops, place);
    anchor.is_distance = use.is_distance;
    return op_address(ops, anchor, place.address - (use.is_distance ? instruction->address : 0));
}

static OpId address_of(RegisterFile *file) {
    Ops *ops = file->ops;
    const Instruction *instruction = file->instruction;
    const MemoryOperand *access = &file->operands->access;
    if (instruction->relocation && ops->image->is_object) {
        return relocated_value(file);
    }
    if (instruction->decoded->flow.is_relative) {
        return op_place(ops, (Spot){instruction->section, instruction_target(instruction)});
    }
    if (access->base == NO_CELL) {
        return unknown_result(file, SSA_UNKNOWN, 0);
    }
    OpId address = register_read(file, access->base);
    if (access->index != NO_CELL) {
        OpId index = shifted(file, register_read(file, access->index));
        address =
            op_binary(ops, access->subtracts_index ? SSA_SUBTRACT : SSA_ADD, address, index, false);
    }
    return op_with_number(ops, SSA_ADD, address, (uint64_t)access->offset);
}

static OpId load(Ops *ops, OpId address, uint64_t offset, unsigned bits) {
    return op_add(ops, SSA_LOAD, bits, op_with_number(ops, SSA_ADD, address, offset), 0, 0);
}

static void store(Ops *ops, OpId address, uint64_t offset, OpId value) {
    op_add(ops, SSA_STORE, op_at(ops, value)->bits, op_with_number(ops, SSA_ADD, address, offset),
           value, 0);
}

static unsigned first_variable(const Operand *operand) {
    return operand->kind == OPERAND_PREDICATE ? VARIABLE_PREDICATES + operand->cell : operand->cell;
}

/* In memory, in bytes. A predicate is that of the shortest vectors. */
static unsigned size_of(const MemoryOperand *access, const Operand *operand) {
    return operand->kind == OPERAND_PREDICATE ? 2 : access->is_plain ? operand->size : access->size;
}

static void load_operands(RegisterFile *file, OpId address) {
    Ops *ops = file->ops;
    const Operands *operands = file->operands;
    const MemoryOperand *access = &operands->access;
    bool is_signed = operands_mnemonic_is(operands, "ldrs* ldurs* ldpsw ldtrs* ldapurs*");
    uint64_t offset = 0;
    for (size_t index = access->first; index < operands->count; index++) {
        const Operand *operand = &operands->items[index];
        unsigned size = size_of(access, operand);
        if (operand->kind == OPERAND_PREDICATE) {
            register_write(
                file, first_variable(operand),
                op_add(ops, SSA_CONVERT, ops->word_bits, load(ops, address, 0, 16), true, 0));
        } else if (operand->cell_count > 1) {
            for (unsigned cell = 0; cell < operand->cell_count; cell++) {
                register_write(file, operand->cell + cell,
                               load(ops, address, offset + (uint64_t)cell * ops->abi->word_size,
                                    ops->word_bits));
            }
        } else if (operand->kind == OPERAND_REGISTER && size) {
            OpId value = load(ops, address, offset, size * 8);
            operand_write(file, operand, op_convert(ops, value, operand->size * 8U, is_signed));
        }
        offset += size;
    }
}

static bool holds_only_data(RegisterFile *file) {
    for (uint64_t rest = file->operands->read_vector; rest; rest &= rest - 1) {
        if (register_read(file, GENERAL_CELLS + (unsigned)__builtin_ctzll(rest)) != OP_ID_DATA) {
            return false;
        }
    }
    return file->operands->read_vector && !file->traces_writes &&
           file->operands->access.base != stack_cell(file->operands->set);
}

static void fill(RegisterFile *file, OpId address, OpId value) {
    uint64_t size = 0;
    for (size_t index = file->operands->access.first; index < file->operands->count; index++) {
        size += file->operands->items[index].size;
    }
    op_add(file->ops, SSA_FILL, 0, address, value,
           op_number(file->ops, file->ops->word_bits, size));
}

static void store_operands(RegisterFile *file, OpId address) {
    Ops *ops = file->ops;
    const Operands *operands = file->operands;
    const MemoryOperand *access = &operands->access;
    uint64_t offset = 0;
    for (size_t index = access->first; index < operands->count; index++) {
        const Operand *operand = &operands->items[index];
        unsigned size = size_of(access, operand);
        if (operand->is_written) {
            operand_write(file, operand, op_unknown(ops, 32, 0, 0));
            continue;
        }
        if (operand->kind == OPERAND_PREDICATE) {
            /* It is not cut to size, so that what is restored is seen to be the same value. */
            op_add(ops, SSA_STORE, 16, address, register_read(file, first_variable(operand)), 0);
        } else if (operand->cell_count > 1) {
            for (unsigned cell = 0; cell < operand->cell_count; cell++) {
                store(ops, address, offset + (uint64_t)cell * ops->abi->word_size,
                      register_read(file, operand->cell + cell));
            }
        } else if (size) {
            store(ops, address, offset, operand_read(file, operand, size * 8));
        }
        offset += size;
    }
}

static bool is_atomic_word(const Operands *operands) {
    const MemoryOperand *access = &operands->access;
    return operands->set == SET_A64 && access->loads && access->stores && access->size &&
           !access->moves_base && !operands->read_vector &&
           !operands_mnemonic_is(operands, "cpy* casp* swpp* ldclrp* ldsetp* rcw*");
}

/* What it leaves depends on its operands and on what was there, which it returns. */
static OpId exchange(RegisterFile *file, const Operands *operands, OpId address) {
    Ops *ops = file->ops;
    unsigned bits = operands->access.size * 8;
    OpId sources[] = {load(ops, address, 0, bits), operand_read(file, &operands->items[0], bits),
                      operands->mnemonic[0] == 'c' ? operand_read(file, &operands->items[1], bits)
                                                   : 0};
    store(ops, address, 0,
          op_add_list(ops, SSA_UNKNOWN, bits, 0, (OpList){sources, 2U + (sources[2] != 0)}));
    return op_convert(ops, sources[0], ops->word_bits, false);
}

bool outline_atomic_lift(RegisterFile *file, const Operands *atomic) {
    if (!is_atomic_word(atomic)) {
        return false;
    }
    register_write(file, 0, exchange(file, atomic, register_read(file, atomic->access.base)));
    register_write(file, VARIABLE_FLAGS, OP_ID_DATA);
    return true;
}

/* An atomic operation, a copy, or an access of vectors that are not laid out as they are held. */
static void access_otherwise(RegisterFile *file, OpId address) {
    Ops *ops = file->ops;
    const Operands *operands = file->operands;
    const MemoryOperand *access = &operands->access;
    bool is_vector = operands->written_vector || operands->read_vector;
    OpId value = OP_ID_DATA;
    if (is_vector && access->stores) {
        uint64_t cells = scalar_cells_read(file);
        OpId held = OP_ID_DATA;
        for (; cells; cells &= cells - 1) {
            held =
                op_unknown(ops, ops->word_bits, held,
                           register_read(file, GENERAL_CELLS + (unsigned)__builtin_ctzll(cells)));
        }
        fill(file, address, held);
    } else if (is_atomic_word(operands)) {
        value = exchange(file, operands, address);
    } else if (access->stores) {
        value = unknown_result(file, SSA_CLOBBER, 0);
    } else if (access->size && access->size <= ops->abi->word_size) {
        value = op_unknown(ops, ops->word_bits, load(ops, address, 0, access->size * 8), 0);
    }
    uint32_t base = access->moves_base && access->base < GENERAL_CELLS ? 1U << access->base : 0;
    for (uint32_t rest = operands->written_general & ~base; rest; rest &= rest - 1) {
        register_write(file, (unsigned)__builtin_ctz(rest),
                       op_unknown(ops, ops->word_bits, value, 0));
    }
    for (uint64_t rest = operands->written_vector; rest; rest &= rest - 1) {
        register_write(file, GENERAL_CELLS + (unsigned)__builtin_ctzll(rest), value);
    }
    if (operands->sets_flags) {
        register_write(file, VARIABLE_FLAGS, value);
    }
}

/* tbb and tbh add twice an entry of their table to the program counter. */
static void branch_by_table(RegisterFile *file, OpId address) {
    Ops *ops = file->ops;
    OpId entry = load(ops, address, 0, file->operands->mnemonic[2] == 'h' ? 16 : 8);
    OpId distance = op_with_number(ops, SSA_SHIFT_LEFT, op_convert(ops, entry, 32, false), 1);
    register_write(file, ARM32_PC,
                   op_binary(ops, SSA_ADD, register_read(file, ARM32_PC), distance, false));
}

void access_lift(RegisterFile *file) {
    Ops *ops = file->ops;
    const Operands *operands = file->operands;
    const MemoryOperand *access = &operands->access;
    OpId address = address_of(file);
    OpId moved = 0;
    file->address = address;
    if (access->moves_base && access->base != NO_CELL) {
        OpId base = register_read(file, access->base);
        moved = !access->moves_by_register
                    ? op_with_number(ops, SSA_ADD, base, (uint64_t)access->move)
                : access->index != NO_CELL ? address
                : access->mover != NO_CELL && !operands->is_shifted
                    ? op_binary(ops, SSA_ADD, base, register_read(file, access->mover), false)
                    : op_binary(ops, SSA_ADD, base, op_unknown(ops, ops->word_bits, 0, 0), false);
    }
    bool is_simple =
        access->loads != access->stores && operands->count &&
        (access->is_plain ||
         (operands->items[0].size && !operands->read_vector && !operands->written_vector &&
          !operands_mnemonic_is(operands, "set* dc stadd* stclr* "
                                          "steor* stset* st64* ld64b")));
    if (operands->set == SET_T32 && operands_mnemonic_is(operands, "tbb tbh")) {
        branch_by_table(file, address);
    } else if (operands_mnemonic_is(operands, "ld1r")) {
        operand_splat(file, &operands->items[0], load(ops, address, 0, lane_bits(operands)));
    } else if (!is_simple || (access->is_plain && strstr(operands->text, "/z"))) {
        access_otherwise(file, address);
    } else if (access->loads) {
        load_operands(file, address);
    } else if (holds_only_data(file)) {
        fill(file, address, OP_ID_DATA);
    } else {
        store_operands(file, address);
    }
    if (moved) {
        register_write(file, access->base, moved);
    }
}
