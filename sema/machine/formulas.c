#include "sema/machine/formulas.h"

#include "sema/machine/toolchain.h"
#include "support/words.h"

#include <string.h>

enum { DEEPEST_FORMULA = 6 };

static const Formula *intern(Formulas *formulas, Formula formula) {
    const Formula *known = map_get_bytes(&formulas->known, &formula, sizeof formula);
    if (!known) {
        known = arena_copy(formulas->arena, &formula, sizeof formula);
        map_put_bytes(formulas->arena, &formulas->known, &formula, sizeof formula, known);
    }
    return known;
}

const Formula *formula_number(Formulas *formulas, uint64_t number) {
    return intern(formulas, (Formula){OP_NUMBER, .is_readable = true, .number = number});
}

const Formula *formula_unread(Provenance origin) {
    static const Formula unread[] = {
        {0}, {OP_UNREAD, ORIGIN_CHOSEN}, {OP_UNREAD, ORIGIN_PASSED}, {OP_UNREAD, ORIGIN_GLOBAL}};
    return origin ? &unread[origin] : NULL;
}

static const Formula stack_address = {OP_LOCAL};
static const Formula variable_address = {OP_SYMBOL};
static const Formula member = {OP_UNREAD, ORIGIN_PASSED, .is_loaded = true};

const Formula *formula_of(Formulas *formulas, Operation operation, const Formula *a,
                          const Formula *b, unsigned size, bool is_signed) {
    Provenance origin = origin_of_both(a, b);
    bool is_masked = operation == OP_AND || (a && a->is_masked) || (b && b->is_masked);
    unsigned depth = 1U + (a && b ? (a->depth > b->depth ? a->depth : b->depth) : 0);
    if (!origin || depth > DEEPEST_FORMULA) {
        return formula_unread(origin == ORIGIN_GLOBAL ? origin : ORIGIN_NONE);
    }
    return intern(formulas, (Formula){(uint8_t)operation, (uint8_t)origin, (uint8_t)size,
                                      (uint8_t)depth, a && a->is_readable && b && b->is_readable,
                                      is_signed, .is_masked = is_masked, .a = a, .b = b});
}

static const Formula *global(Formulas *formulas, Operation operation, const char *name,
                             const Formula *argument, unsigned size) {
    return intern(formulas, (Formula){(uint8_t)operation, ORIGIN_GLOBAL, (uint8_t)size,
                                      .is_readable = true, .name = name, .a = argument});
}

Registers registers_at_entry(Formulas *formulas) {
    bool is_aarch64 = formulas->listing->image->is_aarch64;
    Registers registers = {true};
    for (unsigned cell = 0; cell < (is_aarch64 ? 8U : 4U); cell++) {
        registers.cells[cell] = formula_unread(ORIGIN_PASSED);
    }
    registers.cells[stack_cell(is_aarch64 ? SET_A64 : SET_A32)] = &stack_address;
    return registers;
}

const Formula *registers_value(Formulas *formulas, const Registers *registers,
                               const Operand *operand) {
    if (operand->kind == OPERAND_NUMBER) {
        return formula_number(formulas, (uint64_t)operand->number);
    }
    return operand_is_general(operand) ? registers->cells[operand->cell] : NULL;
}

static const Formula *join(const Formula *a, const Formula *b) {
    if (a == b) {
        return a;
    }
    Provenance origin = origin_of_both(a, b);
    bool are_numbers = (formula_is(a, OP_NUMBER) || origin_of(a) == ORIGIN_CHOSEN) &&
                       (formula_is(b, OP_NUMBER) || origin_of(b) == ORIGIN_CHOSEN);
    /* An argument that a loop counts down is data. */
    if (origin != ORIGIN_GLOBAL && (!a || !b)) {
        return NULL;
    }
    return formula_unread(are_numbers ? ORIGIN_CHOSEN : origin);
}

static bool join_into(const Formula **into, const Formula *other) {
    const Formula *before = *into;
    *into = join(before, other);
    return *into != before;
}

static Spill *spill_at(Registers *registers, int64_t key) {
    for (size_t index = 0; index < MOST_SPILLS; index++) {
        if (registers->spills[index].key == key) {
            return &registers->spills[index];
        }
    }
    return NULL;
}

bool registers_join(Registers *into, const Registers *other) {
    if (!into->is_reached) {
        *into = *other;
        return true;
    }
    bool is_changed = join_into(&into->left, other->left);
    is_changed |= join_into(&into->right, other->right);
    for (unsigned cell = 0; cell < GENERAL_CELLS; cell++) {
        is_changed |= join_into(&into->cells[cell], other->cells[cell]);
    }
    for (size_t index = 0; index < MOST_SPILLS; index++) {
        const Spill *theirs = &other->spills[index];
        Spill *own = theirs->key ? spill_at(into, theirs->key) : NULL;
        Spill *unused = theirs->key && !own ? spill_at(into, 0) : NULL;
        is_changed |= unused || (own && join_into(&own->value, theirs->value));
        if (unused) {
            *unused = *theirs;
        }
    }
    return is_changed;
}

static bool is_variable(Spot place) {
    return place.section ? !place.section->is_constant
                         : place.symbol && !library_ignores_cpu(place.symbol->name);
}

/* 0 unless the access is to the stack. */
static int64_t spill_key(const Registers *registers, const Access *access, size_t index) {
    bool is_on_stack = access->base < GENERAL_CELLS &&
                       registers->cells[access->base] == &stack_address && access->index == NO_CELL;
    int64_t offset = (int32_t)access->offset + (int64_t)((index - access->first) * access->size);
    return is_on_stack ? offset * 64 + access->base + 1 : 0;
}

static const Formula *loaded(Formulas *formulas, Registers *registers, const Mention *mention,
                             const Operands *operands, size_t index) {
    const Access *access = &operands->access;
    Spot place = mention->place;
    if (mention->kind == MENTION_LOAD) {
        bool is_named = formulas->surroundings.is_source && !place.section && !place.address &&
                        operands->count == 1;
        return !is_variable(place) ? NULL
               : is_named ? global(formulas, OP_LOAD, place.symbol->name, NULL, access->size)
                          : formula_unread(ORIGIN_GLOBAL);
    }
    int64_t key = spill_key(registers, access, index);
    const Spill *spill = key ? spill_at(registers, key) : NULL;
    if (spill || access->base >= GENERAL_CELLS) {
        return spill ? spill->value : NULL;
    }
    const Formula *base = registers->cells[access->base];
    bool is_chosen =
        origin_of_both(base, access->index < GENERAL_CELLS ? registers->cells[access->index]
                                                           : NULL) == ORIGIN_GLOBAL;
    formulas->has_look_up |= is_chosen;
    if (is_chosen || base == &variable_address) {
        return formula_unread(ORIGIN_GLOBAL);
    }
    /* What is read while stepping through an array is data. */
    return base && access->index == NO_CELL && !access->moves_base ? &member : NULL;
}

static void store(Formulas *formulas, Registers *registers, const Operands *operands) {
    for (size_t index = operands->access.first; index < operands->count; index++) {
        int64_t key = spill_key(registers, &operands->access, index);
        const Formula *value = registers_value(formulas, registers, &operands->items[index]);
        Spill *spill = key ? spill_at(registers, key) : NULL;
        spill =
            key && !spill && (value && value != &stack_address) ? spill_at(registers, 0) : spill;
        if (spill) {
            *spill = (Spill){key, value};
        }
    }
}

static const Formula *called(Formulas *formulas, const Registers *registers,
                             const Mention *mention) {
    const Image *image = formulas->listing->image;
    const char *name = place_name(image, mention->place);
    const Formula *argument =
        formula_is(registers->cells[0], OP_NUMBER) ? registers->cells[0] : NULL;
    if (library_ignores_cpu(name) || formulas->surroundings.is_closed) {
        return NULL;
    }
    bool is_readable = name && (is_among(name, "getauxval __getauxval")
                                    ? argument != NULL
                                    : formulas->surroundings.is_source && !mention->place.section);
    return is_readable ? global(formulas, OP_CALL, name, argument, image->is_aarch64 ? 8 : 4)
                       : formula_unread(ORIGIN_GLOBAL);
}

static const Formula *system_register(Formulas *formulas, const Operands *operands) {
    const char *name = strrchr(operands->text, ' ') + 1;
    if (starts_with(name, "ID_")) {
        return global(formulas, OP_REGISTER, name, NULL, 8);
    }
    return is_among(name, "NZCV FPCR FPSR CNT* apsr fpscr") ? NULL : formula_unread(ORIGIN_GLOBAL);
}

static Operation operation_of(const Operands *operands) {
    static const struct {
        const char *names;
        Operation operation;
    } table[] = {{"and ands tst", OP_AND},
                 {"orr", OP_OR},
                 {"eor teq", OP_XOR},
                 {"lsl", OP_SHIFT_LEFT},
                 {"lsr", OP_SHIFT_RIGHT}};
    for (size_t index = 0; index < COUNT_OF(table); index++) {
        if (operands_mnemonic_is(operands, table[index].names)) {
            return table[index].operation;
        }
    }
    return OP_DATA;
}

static Provenance origin_of_sources(const Registers *registers, const Operands *operands) {
    Provenance origin = ORIGIN_NONE;
    for (uint32_t rest = operands->read_general; rest; rest &= rest - 1) {
        Provenance own = origin_of(registers->cells[__builtin_ctz(rest)]);
        origin = own > origin ? own : origin;
    }
    return origin;
}

static const Formula *computed(Formulas *formulas, const Registers *registers,
                               const Operands *operands) {
    const Operand *last = &operands->items[operands->count - 1];
    const Formula *a = registers_value(formulas, registers, last - 1);
    const Formula *b = registers_value(formulas, registers, last);
    unsigned size = operands->items[0].size;
    Operation operation = operation_of(operands);
    Provenance origin = origin_of_sources(registers, operands);
    if (operands_mnemonic_is(operands, "mov movw") && !operands->is_shifted) {
        return b;
    }
    if (equal(operands->mnemonic, "adrp")) {
        return &variable_address;
    }
    if (operands_mnemonic_is(operands, "mrs vmrs mrc")) {
        return system_register(formulas, operands);
    }
    if (operation != OP_DATA && !operands->is_shifted) {
        return formula_of(formulas, operation, a, b, size, false);
    }
    if (equal(operands->mnemonic, "ubfx") && operands->count == 4) {
        const Formula *moved =
            formula_of(formulas, OP_SHIFT_RIGHT, registers_value(formulas, registers, last - 2), a,
                       size, false);
        return formula_of(formulas, OP_AND, moved,
                          formula_number(formulas, (UINT64_C(1) << (last->number & 63)) - 1), size,
                          false);
    }
    if (origin != ORIGIN_GLOBAL && operands_mnemonic_is(operands, "add sub addw subw") &&
        (a == &stack_address || a == &variable_address)) {
        return a;
    }
    bool keeps_flag =
        operands_mnemonic_is(operands, "uxtb uxth sxtb mvn bic bics") || operation != OP_DATA;
    return formula_unread(origin == ORIGIN_GLOBAL || keeps_flag ? origin : ORIGIN_NONE);
}

static void compare(Formulas *formulas, Registers *registers, const Operands *operands,
                    const Formula *result) {
    const Operand *last = &operands->items[operands->count ? operands->count - 1 : 0];
    Provenance before = origin_of_both(registers->left, registers->right);
    registers->compared_size = operands->items[0].size;
    if (operands_mnemonic_is(operands, "cmp subs sub") && !operands->is_shifted &&
        operands->count >= 2) {
        registers->left = registers_value(formulas, registers, last - 1);
        registers->right = registers_value(formulas, registers, last);
        /* What is counted down is no flag. */
        registers->left = operands->written_general && origin_of(registers->left) != ORIGIN_GLOBAL
                              ? NULL
                              : registers->left;
        return;
    }
    bool is_chained = starts_with(operands->mnemonic, "ccm");
    Provenance origin = origin_of_sources(registers, operands);
    bool tests_flag = is_chained && operands->items[0].size == 4 &&
                      operands->items[1].kind == OPERAND_NUMBER && !operands->items[1].number;
    origin = is_chained && before == ORIGIN_GLOBAL ? before : origin;
    registers->left =
        is_chained ? formula_unread(tests_flag || origin == ORIGIN_GLOBAL ? origin : ORIGIN_NONE)
                   : result;
    registers->right = registers->left ? formula_number(formulas, 0) : NULL;
}

static void call(Formulas *formulas, Registers *registers, const Mention *mention) {
    const Formula *result = called(formulas, registers, mention);
    bool is_aarch64 = formulas->listing->image->is_aarch64;
    /* A helper in assembly leaves most registers alone. */
    unsigned scratch = formulas->surroundings.is_source && mention->place.section ? 0
                       : is_aarch64                                               ? 18
                                                                                  : 4;
    for (unsigned cell = 0; cell < scratch; cell++) {
        registers->cells[cell] = NULL;
    }
    registers->cells[0] = result;
    registers->left = registers->right = NULL;
}

void registers_step(Formulas *formulas, Registers *registers, const Instruction *instruction,
                    const Operands *operands, Provenance chooser) {
    const Mention *mention = listing_mention(formulas->listing, instruction);
    const Access *access = &operands->access;
    FlowKind kind = instruction->decoded->flow.kind;
    if (kind == FLOW_CALL || kind == FLOW_CALL_INDIRECT || equal(operands->mnemonic, "svc")) {
        call(formulas, registers, mention);
        return;
    }
    if (access->stores && access->is_plain) {
        store(formulas, registers, operands);
    }
    bool is_computed = !access->loads && !access->stores && operands->count >= 2 &&
                       (operands->written_general || operands->sets_flags);
    const Formula *result = is_computed ? computed(formulas, registers, operands) : NULL;
    const Formula *results[MOST_OPERANDS];
    for (size_t index = 0; index < operands->count; index++) {
        const Operand *operand = &operands->items[index];
        bool is_loaded = access->loads && operand->is_written && operand_is_general(operand);
        results[index] = mention->kind == MENTION_ADDRESS
                             ? (is_variable(mention->place) ? &variable_address : NULL)
                         : is_loaded ? loaded(formulas, registers, mention, operands, index)
                                     : result;
    }
    if (operands->sets_flags) {
        compare(formulas, registers, operands, result);
    }
    for (size_t index = 0; index < operands->count; index++) {
        const Operand *operand = &operands->items[index];
        if (operand->is_written && operand_is_general(operand) &&
            operand->cell != stack_cell(operands->set)) {
            const Formula **cell = &registers->cells[operand->cell];
            *cell = instruction->is_conditional ? join(*cell, results[index]) : results[index];
            *cell = chooser > origin_of(*cell) ? formula_unread(chooser) : *cell;
        }
    }
    if (access->moves_base && access->base < GENERAL_CELLS &&
        origin_of(registers->cells[access->base]) == ORIGIN_PASSED) {
        registers->cells[access->base] = NULL;
    }
}
