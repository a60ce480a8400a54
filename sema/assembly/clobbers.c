#include "sema/assembly/clobbers.h"

#include "sema/assembly/written.h"
#include "sema/lift/convention.h"

#include <string.h>

typedef struct {
    RegisterSet used, written;
    bool stores;  /* elsewhere than on the stack */
    bool is_copy; /* one register gets another's value */
    bool widens;  /* a register is extended in place, so its lower half stays */
    bool is_exclusive_store;
} Effect;

typedef struct {
    Arena *arena;
    const InlineCode *code;
    const AsmStatement *statement;
    InstructionSet set;
    RegisterSet reserved; /* by the platform, so that no clobber can give it up */
    Effect *effects;      /* of the instructions in line */
    LIST(Undeclared) found;
} Comparison;

static Effect effect_of(const Decoded *decoded) {
    const Operands *operands = operands_of(decoded);
    const Operand *items = operands->items;
    Effect effect = {.written = operands->written_general |
                                (RegisterSet)operands->written_vector << GENERAL_CELLS |
                                (RegisterSet)operands->written_predicates << CELL_COUNT};
    effect.used = registers_mentioned(operands->set, decoded->text + strcspn(decoded->text, " "));
    effect.stores = operands->access.stores && operands->access.base != stack_cell(operands->set);
    bool is_pair = operands->count == 2 && items[0].kind == OPERAND_REGISTER &&
                   items[1].kind == OPERAND_REGISTER && !items[0].is_lane && !items[1].is_lane &&
                   !operands->is_shifted;
    effect.is_copy = is_pair && operands_mnemonic_is(operands, "mov vmov fmov");
    effect.widens =
        is_pair && items[0].cell == items[1].cell && operands_mnemonic_is(operands, "sxtw mov");
    effect.is_exclusive_store =
        operands_mnemonic_is(operands, "stxr* stlxr* stxp stlxp strex* stlex*");
    return effect;
}

static Undeclared *add(Comparison *comparison, UndeclaredKind kind, size_t index) {
    const InlineCode *code = comparison->code;
    Undeclared undeclared = {kind, comparison->statement->site, ""};
    if (index < code->in_line) {
        const InlineInstruction *instruction = &code->instructions.items[index];
        const char *text = instruction->decoded->text;
        undeclared.site.place = instruction->place;
        undeclared.mnemonic = copy_bytes(comparison->arena, text, strcspn(text, " "));
    }
    PUSH(comparison->arena, comparison->found, undeclared);
    return &LAST(comparison->found);
}

static const char *operand_name(const Comparison *comparison, const AsmOperand *operand) {
    return operand->name ? format(comparison->arena, "%%[%s]", operand->name)
                         : format(comparison->arena, "%%%td",
                                  operand - comparison->statement->operands.items);
}

/* A compiler that has no such registers keeps nothing in them. */
static RegisterSet registers_in_use(const Comparison *comparison) {
    FeatureSet features = comparison->code->target.available;
    RegisterSet set = GENERAL_REGISTERS & ~registers_from(stack_cell(comparison->set), 1);
    if (comparison->set == SET_A64) {
        return (set & ~comparison->reserved) |
               (features & FEATURE_BIT(FP_ARMV8) ? VECTOR_REGISTERS : 0) |
               (features & FEATURE_BIT(SVE) ? PREDICATE_REGISTERS : 0);
    }
    unsigned cells = features & FEATURE_BIT(D32) ? 64 : features & FEATURE_BIT(VFP2) ? 32 : 0;
    return (set & ~registers_from(ARM32_PC, 1)) | registers_from(GENERAL_CELLS, cells);
}

/* Those that are left changed. `first` gets the index of the first instruction that changes one. */
static RegisterSet changed_among(const Comparison *comparison, const StretchChanges *changes,
                                 RegisterSet registers, size_t *first) {
    const InlineCode *code = comparison->code;
    RegisterSet changed = 0;
    *first = code->in_line;
    for (unsigned cell = 0; cell < CELL_COUNT; cell++) {
        const Instruction *cause = registers >> cell & 1 ? changes->causes[cell] : NULL;
        if (cause) {
            size_t index = inline_index_of(code, cause->address);
            *first = index < *first ? index : *first;
            changed |= registers_from(cell, 1);
        }
    }
    for (size_t index = 0; index < code->in_line; index++) {
        RegisterSet predicates =
            comparison->effects[index].written & registers & PREDICATE_REGISTERS;
        *first = predicates && index < *first ? index : *first;
        changed |= predicates;
    }
    return changed;
}

static RegisterSet frame_pointer(const AssemblerTarget *target) {
    bool is_r7 =
        target->set == SET_T32 ? target->format != FORMAT_COFF : target->format == FORMAT_MACH_O;
    return registers_from(target->set == SET_A64 ? 29 : is_r7 ? 7 : 11, 1);
}

static void find_missing_clobbers(Comparison *comparison, const StretchChanges *changes) {
    Arena *arena = comparison->arena;
    const AsmStatement *statement = comparison->statement;
    RegisterSet known = registers_clobbered(comparison->set, statement->clobbers);
    bool has_flags = strings_contain(statement->clobbers, "cc");
    bool has_memory = strings_contain(statement->clobbers, "memory") || !statement->is_extended;
    EACH (operand, statement->operands) {
        known |= operand->registers;
        has_flags |= operand->location == HELD_IN_FLAGS;
        has_memory |= operand->location == HELD_IN_MEMORY && operand->is_output;
    }
    StringList clobbers = {0};
    size_t index = 0;
    RegisterSet changed =
        changed_among(comparison, changes, registers_in_use(comparison) & ~known, &index);
    if (changed) {
        Undeclared *undeclared = add(comparison, UNDECLARED_REGISTERS, index);
        undeclared->names = register_names(arena, comparison->set, changed);
        strings_append(arena, &clobbers, undeclared->names);
    }
    if (changes->flags && !has_flags) {
        add(comparison, UNDECLARED_FLAGS,
            inline_index_of(comparison->code, changes->flags->address));
        PUSH(arena, clobbers, "cc");
    }
    for (index = 0; index < comparison->code->in_line && !has_memory; index++) {
        if (comparison->effects[index].stores) {
            add(comparison, UNDECLARED_MEMORY, index);
            PUSH(arena, clobbers, "memory");
            has_memory = true;
        }
    }
    RegisterSet frame = changed & frame_pointer(&comparison->code->target);
    /* Colons make a basic statement an extended one, in which % means something else. */
    bool can_edit = !frame && (statement->is_extended || !strchr(statement->template, '%'));
    const char *lead = statement->colons < ASM_CLOBBERS ? " : : : " + (size_t)2 * statement->colons
                       : statement->needs_comma         ? ", "
                                                        : " ";
    EACH (undeclared, comparison->found) {
        undeclared->clobbers = clobbers;
        undeclared->frame_pointer =
            frame ? register_names(arena, comparison->set, frame).items[0] : NULL;
        undeclared->insertion_place = can_edit ? statement->clobbers_end : (Place){0};
        undeclared->insertion =
            format(arena, "%s\"%s\"", lead, strings_join(arena, clobbers, "\", \""));
    }
}

static bool is_only_widened(const Comparison *comparison, const AsmOperand *input) {
    for (size_t index = 0; index < comparison->code->in_line; index++) {
        const Effect *effect = &comparison->effects[index];
        if (effect->written & input->registers && !effect->widens) {
            return false;
        }
    }
    return input->size <= 4;
}

static void find_written_inputs(Comparison *comparison, const StretchChanges *changes) {
    const AsmStatement *statement = comparison->statement;
    RegisterSet outputs = 0;
    EACH (operand, statement->operands) {
        outputs |=
            operand->is_output && operand->location == HELD_IN_REGISTER ? operand->registers : 0;
    }
    EACH (input, statement->operands) {
        size_t index = 0;
        if (input->location == HELD_IN_REGISTER &&
            changed_among(comparison, changes, input->registers & ~outputs, &index) &&
            !is_only_widened(comparison, input)) {
            Undeclared *undeclared = add(comparison, UNDECLARED_INPUT, index);
            PUSH(comparison->arena, undeclared->names, operand_name(comparison, input));
            undeclared->other = input->written_at;
        }
    }
}

/* The first instruction that names the input after the one at `index` has run, or `in_line`. */
static size_t later_use(const Comparison *comparison, size_t index, const AsmOperand *input,
                        bool *is_seen) {
    const InlineCode *code = comparison->code;
    bool is_conditional = code->instructions.items[index].is_conditional;
    LIST(size_t) pending = {0};
    PUSH(comparison->arena, pending, index);
    while (pending.count) {
        size_t at = pending.items[--pending.count];
        const InlineInstruction *instruction = &code->instructions.items[at];
        size_t next[] = {inline_index_of(code, instruction->target),
                         instruction->falls_through ? at + 1 : code->in_line};
        for (size_t way = 0; way < COUNT_OF(next); way++) {
            if (next[way] >= code->in_line || is_seen[next[way]]) {
                continue;
            }
            /* moveq and movne exclude each other. */
            if (comparison->effects[next[way]].used & input->registers &&
                !(is_conditional && code->instructions.items[next[way]].is_conditional)) {
                return next[way];
            }
            is_seen[next[way]] = true;
            PUSH(comparison->arena, pending, next[way]);
        }
    }
    return code->in_line;
}

static bool may_share_register(const AsmOperand *output, const AsmOperand *input) {
    static const unsigned bounds[] = {GENERAL_CELLS, CELL_COUNT};
    if (!input->registers || input->tied ||
        (input->is_output && input->location != HELD_IN_MEMORY) ||
        (input->fixed && output->fixed)) {
        return false;
    }
    for (size_t index = 0; index < COUNT_OF(bounds); index++) {
        if ((first_cell(output->registers) < bounds[index]) !=
            (first_cell(input->registers) < bounds[index])) {
            return false;
        }
    }
    return true;
}

static bool find_early_write(Comparison *comparison, const AsmOperand *output,
                             const AsmOperand *input) {
    Arena *arena = comparison->arena;
    const InlineCode *code = comparison->code;
    bool *is_seen = NEW_ARRAY(arena, bool, code->in_line);
    for (size_t index = 0; index < code->in_line; index++) {
        const Effect *effect = &comparison->effects[index];
        bool reads_input = (effect->used & input->registers) != 0;
        if (!(effect->written & output->registers) || (effect->is_copy && reads_input)) {
            continue;
        }
        size_t later = effect->is_exclusive_store && reads_input
                           ? index
                           : later_use(comparison, index, input, is_seen);
        if (later < code->in_line) {
            Undeclared *undeclared = add(comparison, UNDECLARED_EARLY, index);
            PUSH(arena, undeclared->names, operand_name(comparison, output));
            PUSH(arena, undeclared->names, operand_name(comparison, input));
            undeclared->other = code->instructions.items[later].place;
            undeclared->insertion_place = (Place){
                output->written_at.source, output->written_at.offset + (unsigned)strlen("\"=")};
            undeclared->insertion = "&";
            return true;
        }
    }
    return false;
}

static void find_early_outputs(Comparison *comparison) {
    const AsmStatement *statement = comparison->statement;
    EACH (output, statement->operands) {
        bool is_safe = output->constraint[0] != '=' || strchr(output->constraint, '&') ||
                       output->location != HELD_IN_REGISTER || !output->registers;
        EACH (input, statement->operands) {
            is_safe |= input != output && (input->registers & output->registers) != 0;
        }
        EACH (input, statement->operands) {
            is_safe = is_safe || (may_share_register(output, input) &&
                                  find_early_write(comparison, output, input));
        }
    }
}

/* The compiler keeps nothing around a naked function's body, or for after a jump away. */
static bool is_exempt(Arena *arena, const InlineCode *code) {
    const InlineInstruction *last = &code->instructions.items[code->in_line - 1];
    bool reaches_end = last->falls_through;
    for (size_t index = 0; index < code->in_line; index++) {
        uint64_t target = code->instructions.items[index].target;
        reaches_end |= target != NO_TARGET && target > last->address;
    }
    CXCursor function = function_cursor(code->statement->site.function);
    return !reaches_end || code->expansion.is_crowded ||
           (clang_isDeclaration(function.kind) && clang_Cursor_hasAttrs(function) &&
            strstr(cursor_declaration(arena, function), "naked))"));
}

/* An operand that lies there was put there by us, or on purpose by a register variable. */
static void find_platform_write(const Comparison *comparison, AssemblyFacts *facts) {
    RegisterSet reserved = comparison->reserved;
    EACH (operand, comparison->statement->operands) {
        reserved &= ~operand->registers;
    }
    for (size_t index = 0; index < comparison->code->in_line; index++) {
        if (comparison->effects[index].written & reserved) {
            Site site = comparison->statement->site;
            site.place = comparison->code->instructions.items[index].place;
            PUSH(comparison->arena, facts->platform_writes, site);
            return;
        }
    }
}

/* An instruction that moves the stack pointer makes its own room. */
static void find_store_below_stack(const Comparison *comparison, int64_t red_zone,
                                   AssemblyFacts *facts) {
    for (size_t index = 0; index < comparison->code->in_line; index++) {
        const InlineInstruction *instruction = &comparison->code->instructions.items[index];
        const Operands *operands = operands_of(instruction->decoded);
        const MemoryOperand *access = &operands->access;
        if (access->stores && access->base == stack_cell(comparison->set) && !access->moves_base &&
            access->index == NO_CELL && access->offset < -red_zone &&
            operands->items[access->first].kind == OPERAND_REGISTER) {
            Site site = comparison->statement->site;
            site.place = instruction->place;
            PUSH(comparison->arena, facts->stores_below_stack, site);
            return;
        }
    }
}

void clobbers_find(Arena *arena, const InlineCode *code, const StretchChanges *changes,
                   const Pass *pass, AssemblyFacts *facts) {
    const char *triple = pass->target->triple;
    bool reserves_x18 = machine_reserves_x18(triple, pass->unit->assembler_flags);
    Comparison comparison = {
        arena,
        code,
        code->statement,
        code->target.set,
        reserves_x18 && code->target.set == SET_A64 ? registers_from(PLATFORM_CELL, 1) : 0,
        NEW_ARRAY(arena, Effect, code->in_line)};
    for (size_t index = 0; index < code->in_line; index++) {
        comparison.effects[index] = effect_of(code->instructions.items[index].decoded);
    }
    find_platform_write(&comparison, facts);
    find_store_below_stack(&comparison, red_zone_of(platform_of_triple(triple), comparison.set),
                           facts);
    if (is_exempt(arena, code)) {
        return;
    }
    find_missing_clobbers(&comparison, changes);
    find_written_inputs(&comparison, changes);
    find_early_outputs(&comparison);
    EACH (undeclared, comparison.found) {
        PUSH(arena, facts->undeclared, *undeclared);
    }
}
