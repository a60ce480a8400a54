/* Where a constraint leaves a choice, a register is taken, as GCC would. Registers are handed out
 * in rising order, which suits the instructions that want low or neighbouring ones. */
#include "sema/assembly/constraints.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* `count` cells that start at a multiple of `count`, among `allowed`. */
typedef struct {
    OperandLocation location;
    RegisterSet allowed;
    unsigned count;
} Wish;

static RegisterSet usable_general(InstructionSet set) {
    return set == SET_A64 ? registers_from(0, 29) : registers_from(0, 13) | registers_from(14, 1);
}

static Wish general_wish(InstructionSet set, const AsmOperand *operand, RegisterSet allowed) {
    enum { LS64_REGISTERS = 8 }; /* that hold a data512_t */
    long long cells = operand->is_pointer ? 1 : operand->size / (long long)cell_size(set);
    bool is_several = cells == 2 || (set == SET_A64 && cells == LS64_REGISTERS);
    unsigned count = is_several ? (unsigned)cells : 1;
    return (Wish){HELD_IN_REGISTER, allowed & usable_general(set), count};
}

static Wish vector_wish(InstructionSet set, const AsmOperand *operand, unsigned cells) {
    unsigned count = set == SET_A64                           ? 2
                     : operand->size > 8 || operand->size < 0 ? 4
                     : operand->size > 4                      ? 2
                                                              : 1;
    /* Only the lower half of 32-bit Arm's registers can be named as singles. */
    cells = count == 1 && cells > 32 ? 32 : cells;
    return (Wish){HELD_IN_REGISTER, registers_from(GENERAL_CELLS, cells), count};
}

/* The letters without modifiers, and with each constraint of several letters as its first. */
static bool has_letter(const char *constraint, const char *letters) {
    for (const char *at = constraint; *at; at++) {
        if (strchr(letters, *at)) {
            return true;
        }
        if (*at == 'U' || *at == 'T' || *at == 'D') {
            break;
        }
    }
    return false;
}

static Wish wish_of(InstructionSet set, const AsmOperand *operand) {
    static const struct {
        const char *name;
        unsigned first, count;
    } aarch64_classes[] = {{"Upa", CELL_COUNT, 16},
                           {"Upl", CELL_COUNT, 8},
                           {"Uph", CELL_COUNT + 8, 8},
                           {"Uci", 8, 4},
                           {"Ucj", 12, 4}};
    const char *constraint = operand->constraint;
    for (size_t index = 0; set == SET_A64 && index < COUNT_OF(aarch64_classes); index++) {
        if (strstr(constraint, aarch64_classes[index].name)) {
            return (Wish){
                HELD_IN_REGISTER,
                registers_from(aarch64_classes[index].first, aarch64_classes[index].count), 1};
        }
    }
    if (strstr(constraint, "@cc")) {
        return (Wish){HELD_IN_FLAGS};
    }
    if (operand->has_value && has_letter(constraint, "inX")) {
        return (Wish){HELD_AS_CONSTANT};
    }
    if (has_letter(constraint, "rgk") || (!operand->is_pointer && has_letter(constraint, "X"))) {
        return general_wish(set, operand, GENERAL_REGISTERS);
    }
    if (set != SET_A64 && has_letter(constraint, "lhT")) {
        RegisterSet parity = strstr(constraint, "Te")   ? 0x5555
                             : strstr(constraint, "To") ? 0xAAAA
                                                        : 0xFF;
        return general_wish(set, operand,
                            has_letter(constraint, "h") ? registers_from(8, 7) : parity);
    }
    if (has_letter(constraint, "wxyt")) {
        unsigned x_cells = set == SET_A64 ? 32 : 16;
        return vector_wish(set, operand,
                           has_letter(constraint, "w")   ? 64
                           : has_letter(constraint, "t") ? 32
                           : has_letter(constraint, "x") ? x_cells
                                                         : 16);
    }
    if (has_letter(constraint, "mQoVpU<>") && !strstr(constraint, "Us")) {
        return (Wish){HELD_IN_MEMORY, usable_general(set), 1};
    }
    return (Wish){HELD_AS_CONSTANT};
}

static RegisterSet first_free(Wish wish, RegisterSet taken) {
    for (unsigned cell = 0; cell < CELL_COUNT + PREDICATE_COUNT; cell += wish.count) {
        RegisterSet candidate = registers_from(cell, wish.count);
        if (!(candidate & (taken | ~wish.allowed))) {
            return candidate;
        }
    }
    return 0;
}

const AsmOperand *operand_referred_to(const AsmStatement *statement, const char **at) {
    if (**at == '[') {
        const char *name = *at + 1;
        size_t size = strcspn(name, "]");
        *at = name + size + (name[size] == ']');
        EACH (operand, statement->operands) {
            if (operand->name && strncmp(operand->name, name, size) == 0 && !operand->name[size]) {
                return operand;
            }
        }
        return NULL;
    }
    if (!isdigit((unsigned char)**at)) {
        return NULL;
    }
    size_t index = strtoul(*at, (char **)at, 10);
    /* Each "+" makes a hidden input, which is counted before the labels. */
    bool is_beyond = index >= statement->operands.count && statement->operands.count;
    if (is_beyond && LAST(statement->operands).location == HELD_AS_LABEL) {
        return &LAST(statement->operands);
    }
    return index < statement->operands.count ? &statement->operands.items[index] : NULL;
}

static RegisterSet fixed_registers(InstructionSet set, const AsmOperand *operand, Wish wish) {
    const char *name = operand->fixed ? operand->fixed + strspn(operand->fixed, "%#") : "";
    RegisterSet named =
        wish.location == HELD_IN_REGISTER ? register_named(set, name, strlen(name)) : 0;
    return named ? named | registers_from(first_cell(named), wish.count) : 0;
}

bool operands_place(InstructionSet set, AsmStatement *statement, RegisterSet taken) {
    EACH (operand, statement->operands) {
        const char *reference = operand->constraint + strspn(operand->constraint, "%");
        operand->tied = operand->is_output ? NULL : operand_referred_to(statement, &reference);
        if (operand->location != HELD_AS_LABEL && !operand->tied) {
            Wish wish = wish_of(set, operand);
            operand->location = wish.location;
            taken |= operand->registers = fixed_registers(set, operand, wish);
        }
    }
    bool is_enough = true;
    /* Those with a narrow choice go first. */
    for (int turn = 0; turn < 2; turn++) {
        EACH (operand, statement->operands) {
            Wish wish = operand->tied || operand->registers ? (Wish){0} : wish_of(set, operand);
            if (wish.count && (turn || (wish.allowed != usable_general(set) &&
                                        wish.allowed != VECTOR_REGISTERS))) {
                RegisterSet found = first_free(wish, taken);
                is_enough &= found != 0;
                taken |= operand->registers = found ? found : first_free(wish, 0);
            }
        }
    }
    EACH (operand, statement->operands) {
        if (operand->tied) {
            operand->location = operand->tied->location;
            operand->registers = operand->tied->registers;
        }
    }
    return is_enough;
}
