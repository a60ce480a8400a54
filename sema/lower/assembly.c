#include "sema/lower/assembly.h"

#include "builtins/arch/arm/features.h"
#include "builtins/arch/arm/runtime_tests.h"
#include "sema/lower/statements.h"
#include "support/text.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

enum { FLAGS = GENERAL_CELLS, ALWAYS_FOLLOWED = 16 };

/* What each general register holds, and the value that last set the flags. 0 is data. */
typedef struct {
    SsaValue cells[GENERAL_CELLS + 1];
} Registers;

typedef struct {
    uint32_t block; /* 0 if nothing jumps there */
    Registers phis;
} Label;

typedef struct {
    Lowering *lowering;
    const IrStatement *statement;
    const AsmOutline *code;
    SsaType word;
    FeatureSet certain; /* what it has no choice about, with what its function has */
    Registers held;
    Label *labels; /* for each instruction, and for the end */
    bool follows_values;
    bool are_flags_exact; /* the zero flag says that its value is 0 */
} OperandTracker;

/* Clang's builtins also take "3:0:0:6:0". */
static const char *assembler_spelling(Arena *arena, const char *name) {
    StringList numbers = strings_split(arena, name, ":");
    const char **part = numbers.items;
    return numbers.count == 5
               ? format(arena, "S%s_%s_C%s_C%s_%s", equal(part[0], "1") ? "3" : part[0], part[1],
                        part[2], part[3], part[4])
               : name;
}

SsaValue lower_system_register(Lowering *lowering, const char *name, SsaType type) {
    name = assembler_spelling(lowering->arena, name);
    const char *usual = id_register_named(name);
    return ir_emit(lowering, SSA_REGISTER, type,
                   ssa_add_name(&lowering->builder, usual ? usual : name), 0);
}

void use_system_register(Lowering *lowering, const char *name, bool is_written) {
    name = assembler_spelling(lowering->arena, name);
    const char *end = name;
    while (is_word_byte(*end)) {
        end++;
    }
    if (lowering->module->arch->id != ARCH_AARCH64 || *end) {
        return;
    }
    const char *text = is_written ? format(lowering->arena, "msr %s, x0", name)
                                  : format(lowering->arena, "mrs x0, %s", name);
    const Decoded *decoded = instruction_of_text(lowering->module, text, lowering->target);
    FeatureSet features =
        decoded && decoded->need ? need_nearest(decoded->need, lowering->target.features) : 0;
    if (features) {
        ir_use(lowering,
               (FeatureUse){format(lowering->arena, "%s %s", is_written ? "msr" : "mrs", name),
                            features, .span = location_span(lowering->location),
                            .is_instruction = true,
                            .is_requested = features & ~lowering->summary.enabled},
               false);
    }
}

static Span span_of_step(const OperandTracker *tracker, const AsmStep *step) {
    Span span = step->span;
    const char *own = tracker->lowering->location.path;
    span.file =
        equal(span.file, own) ? own : copy_string(tracker->lowering->module->arena, span.file);
    return span;
}

static void lower_use(OperandTracker *tracker, const AsmStep *step) {
    Lowering *lowering = tracker->lowering;
    const Decoded *decoded = step->decoded;
    FeatureSet features = need_nearest(&step->need, tracker->certain);
    if (!features) {
        return;
    }
    size_t first = lowering->builder.drafts.count;
    bool is_requested = features & ~lowering->summary.enabled && !tracker->code->is_rejected;
    ir_use(lowering,
           (FeatureUse){copy_bytes(lowering->arena, decoded->text, strcspn(decoded->text, " ")),
                        features, .span = span_of_step(tracker, step), .is_instruction = true,
                        .is_requested = is_requested},
           !(features & ~(AARCH64_FEATURES | ARM32_STEPS)));
    if (lowering->builder.drafts.count > first && !tracker->statement->is_volatile) {
        ir_flagged(lowering, (SsaValue)first, SSA_MOVABLE);
    }
}

/* Returns the address that it names, or the result of calling that, or 0. */
static SsaValue lower_symbol(OperandTracker *tracker, const AsmStep *step) {
    Lowering *lowering = tracker->lowering;
    FlowKind kind = step->decoded->flow.kind;
    bool is_call = kind == FLOW_CALL || kind == FLOW_JUMP;
    if (!step->symbol) {
        return 0;
    }
    SsaValue address =
        ir_address(lowering, (Reference){is_call ? REFERENCE_CALL : REFERENCE_ADDRESS,
                                         copy_string(lowering->module->arena, step->symbol),
                                         .span = span_of_step(tracker, step)});
    enum { ARGUMENT_REGISTERS = 8 };
    return ir_emit_list(
        lowering, is_call ? SSA_CALL : SSA_CLOBBER, tracker->word, is_call ? address : 0,
        is_call ? (SsaList){tracker->held.cells, ARGUMENT_REGISTERS} : (SsaList){&address, 1});
}

static SsaValue number(OperandTracker *tracker, uint64_t bits) {
    return ssa_add_constant(&tracker->lowering->builder, tracker->word, bits);
}

static SsaValue compute(OperandTracker *tracker, SsaOpcode opcode, SsaValue left, SsaValue right) {
    return ir_emit(tracker->lowering, opcode, tracker->word, left, right);
}

static SsaValue operand_held(OperandTracker *tracker, const Operand *operand) {
    if (operand->kind == OPERAND_NUMBER) {
        return number(tracker, (uint64_t)operand->number);
    }
    SsaValue value = operand_is_general(operand) ? tracker->held.cells[operand->cell] : 0;
    return value && operand->size * 8 < tracker->word.bits
               ? compute(tracker, SSA_AND, value, number(tracker, UINT32_MAX))
               : value;
}

/* An unknown value that depends on the registers of a set. */
static SsaValue blend(OperandTracker *tracker, uint64_t cells) {
    SsaValue values[COUNT_OF(tracker->held.cells)];
    size_t count = 0;
    for (unsigned cell = 0; cell <= FLAGS; cell++) {
        values[count] = tracker->held.cells[cell];
        count += cells >> cell & 1 && values[count];
    }
    return count ? ir_emit_list(tracker->lowering, SSA_UNKNOWN, tracker->word, 0,
                                (SsaList){values, count})
                 : 0;
}

static SsaValue result_of(OperandTracker *tracker, const AsmStep *step, const Operands *operands) {
    const Operand *items = operands->items;
    size_t first = operands->count && items[0].is_written ? 1 : 0;
    bool is_plain = !operands->is_shifted && !step->is_conditional && !operands->access.loads;
    if (operands_mnemonic_is(operands, "mrs vmrs")) {
        return lower_system_register(tracker->lowering, strrchr(operands->text, ' ') + 1,
                                     tracker->word);
    }
    if (is_plain && operands->count == 2 && operands_mnemonic_is(operands, "mov")) {
        return operand_held(tracker, &items[1]);
    }
    if (is_plain && operands->count == first + 2 && operands_mnemonic_is(operands, "and tst lsr")) {
        SsaValue left = operand_held(tracker, &items[first]);
        return compute(tracker, operands->mnemonic[0] == 'l' ? SSA_SHIFT_RIGHT : SSA_AND, left,
                       operand_held(tracker, &items[first + 1]));
    }
    if (is_plain && operands->count == 4 && operands_mnemonic_is(operands, "ubfx") &&
        items[3].number < 64) {
        SsaValue shifted = compute(tracker, SSA_SHIFT_RIGHT, operand_held(tracker, &items[1]),
                                   number(tracker, (uint64_t)items[2].number));
        return compute(tracker, SSA_AND, shifted,
                       number(tracker, ((uint64_t)1 << items[3].number) - 1));
    }
    uint64_t sources = operands->read_general;
    if (operands->condition[0] || step->is_conditional) {
        sources |= (uint64_t)1 << FLAGS | operands->written_general;
    }
    return blend(tracker, sources);
}

/* Not 0 if the instruction's condition holds. */
static SsaValue condition_of(OperandTracker *tracker, const Operands *operands) {
    SsaValue value = tracker->held.cells[FLAGS];
    bool is_on_zero = equal(operands->condition, "eq");
    if (operands_mnemonic_is(operands, "cbz cbnz tbz tbnz")) {
        value = operand_held(tracker, &operands->items[0]);
        if (operands->mnemonic[0] == 't') {
            value = compute(tracker, SSA_AND, value,
                            number(tracker, (uint64_t)1 << (operands->items[1].number & 63)));
        }
        is_on_zero = operands->mnemonic[2] == 'z';
    } else if (!tracker->are_flags_exact || !is_among(operands->condition, "eq ne")) {
        return blend(tracker, (uint64_t)1 << FLAGS);
    }
    return ir_emit(tracker->lowering, is_on_zero ? SSA_EQUAL : SSA_UNEQUAL, ssa_integer_type(1),
                   value, number(tracker, 0));
}

static void open_label(OperandTracker *tracker, Label *label) {
    SsaBuilder *builder = &tracker->lowering->builder;
    if (!label->block) {
        label->block = ssa_add_block(builder);
        for (unsigned cell = 0; cell <= FLAGS; cell++) {
            label->phis.cells[cell] = ssa_add_phi(builder, label->block, tracker->word);
        }
    }
}

static void jump_to(OperandTracker *tracker, const Label *label) {
    SsaBuilder *builder = &tracker->lowering->builder;
    ssa_add_edge(builder, builder->block, label->block);
    for (unsigned cell = 0; cell <= FLAGS; cell++) {
        ssa_add_input(builder, label->phis.cells[cell], builder->block, tracker->held.cells[cell]);
    }
}

static void enter(OperandTracker *tracker, const Label *label) {
    jump_to(tracker, label);
    tracker->lowering->builder.block = label->block;
    tracker->held = label->phis;
    tracker->are_flags_exact = false;
}

/* Goes to the label if the condition is not 0, and on in a new block. */
static void branch(OperandTracker *tracker, SsaValue condition, const Label *label) {
    SsaBuilder *builder = &tracker->lowering->builder;
    ir_emit(tracker->lowering, SSA_BRANCH, SSA_NO_TYPE, condition, 0);
    jump_to(tracker, label);
    uint32_t next = ssa_add_block(builder);
    ssa_add_edge(builder, builder->block, next);
    builder->block = next;
}

static void follow_step(OperandTracker *tracker, const AsmStep *step) {
    const Operands *operands = operands_of(step->decoded);
    if (step->target != SIZE_MAX) {
        branch(tracker, step->is_conditional ? condition_of(tracker, operands) : number(tracker, 1),
               &tracker->labels[step->target]);
        return;
    }
    FlowKind kind = step->decoded->flow.kind;
    if (kind == FLOW_JUMP && !step->symbol) {
        /* To a label of `asm goto`, whose first successor is the next statement. */
        SsaValue *jump = &tracker->lowering->jump_condition;
        *jump =
            *jump || !step->is_conditional
                ? blend(tracker, UINT64_MAX)
                : ir_emit(tracker->lowering, SSA_EQUAL, ssa_integer_type(1),
                          condition_of(tracker, operands),
                          ssa_add_constant(&tracker->lowering->builder, ssa_integer_type(1), 0));
        return;
    }
    Label skip = {0};
    if (step->is_conditional && step->symbol) {
        open_label(tracker, &skip);
        SsaValue holds = condition_of(tracker, operands);
        SsaValue zero = ssa_add_constant(&tracker->lowering->builder, ssa_integer_type(1), 0);
        branch(tracker, ir_emit(tracker->lowering, SSA_EQUAL, ssa_integer_type(1), holds, zero),
               &skip);
    }
    SsaValue result = lower_symbol(tracker, step);
    uint32_t written = operands->written_general | (kind == FLOW_CALL);
    if (!result && step->decoded->text && (written || operands->sets_flags)) {
        result = result_of(tracker, step, operands);
    }
    if (operands->sets_flags) {
        bool is_equality = operands_mnemonic_is(operands, "cmp") && operands->count == 2 &&
                           !operands->is_shifted && !step->is_conditional;
        SsaValue left = is_equality ? operand_held(tracker, &operands->items[0]) : 0;
        tracker->held.cells[FLAGS] =
            is_equality
                ? compute(tracker, SSA_XOR, left, operand_held(tracker, &operands->items[1]))
                : result;
        tracker->are_flags_exact = is_equality || operands_mnemonic_is(operands, "tst and");
    }
    for (unsigned cell = 0; cell < GENERAL_CELLS; cell++) {
        tracker->held.cells[cell] = written >> cell & 1 ? result : tracker->held.cells[cell];
    }
    if (skip.block) {
        enter(tracker, &skip);
    }
}

/* Whether values are worth following. A long kernel that only loops runs all its instructions. */
static bool may_test(const AsmOutline *code) {
    bool skips = false;
    EACH (step, code->steps) {
        const Decoded *decoded = step->decoded;
        bool is_at_stake =
            step->symbol || (decoded->need && !need_is_met(decoded->need, AARCH64_FEATURES));
        if ((decoded->text && starts_with(decoded->text, "mrs ")) || (skips && is_at_stake)) {
            return true;
        }
        skips |= step->target != SIZE_MAX && step->target > (size_t)(step - code->steps.items);
    }
    return code->in_line <= ALWAYS_FOLLOWED;
}

static unsigned cell_of(const OperandTracker *tracker, const Constraint *constraint) {
    size_t index = (size_t)(constraint - tracker->statement->constraints.items);
    if (constraint->text[0] >= '0' && constraint->text[0] <= '9') {
        index = strtoul(constraint->text, NULL, 10);
    }
    const AsmHolder *holder =
        index < tracker->code->operands.count ? &tracker->code->operands.items[index] : NULL;
    return !holder ? NO_CELL : holder->is_in_flags ? FLAGS : holder->cell;
}

static bool is_in_word(const OperandTracker *tracker, SsaType type) {
    return type.kind && type.kind != SSA_FLOAT && !type.lanes && type.bits <= tracker->word.bits;
}

static void load_inputs(OperandTracker *tracker, SsaList arguments) {
    Lowering *lowering = tracker->lowering;
    size_t position = 0;
    EACH (constraint, tracker->statement->constraints) {
        if (!constraint->argument) {
            continue;
        }
        LLVMTypeRef type = LLVMTypeOf(constraint->argument);
        unsigned cell = cell_of(tracker, constraint);
        if (cell < FLAGS && !constraint->is_output && !is_aggregate(type)) {
            SsaValue value = arguments.items[position];
            tracker->held.cells[cell] =
                is_in_word(tracker, ir_type(lowering->module, type))
                    ? ir_converted(lowering, value, tracker->word, 0)
                    : ir_emit_list(lowering, SSA_UNKNOWN, tracker->word, 0, (SsaList){&value, 1});
        }
        position += leaves_of(lowering->module, type)->count;
    }
}

/* Replaces the results that were followed. */
static void store_outputs(OperandTracker *tracker, LLVMValueRef call) {
    Lowering *lowering = tracker->lowering;
    const LeafList *leaves = leaves_of(lowering->module, LLVMTypeOf(call));
    SsaValue *results = (SsaValue *)ir_values(lowering, call).items;
    size_t position = 0;
    EACH (constraint, tracker->statement->constraints) {
        if (!constraint->is_output || constraint->argument || position == leaves->count) {
            continue;
        }
        SsaType type = leaves->items[position].type;
        unsigned cell = cell_of(tracker, constraint);
        SsaValue held = cell == FLAGS  ? blend(tracker, (uint64_t)1 << FLAGS)
                        : cell < FLAGS ? tracker->held.cells[cell]
                                       : 0;
        if (held && is_in_word(tracker, type)) {
            results[position] = ir_converted(lowering, held, type, 0);
        }
        position++;
    }
    ir_define(lowering, call, (SsaList){results, leaves->count});
}

static bool touches_memory(const IrStatement *statement) {
    bool touches = !statement->code || statement->code->unreadable;
    EACH (constraint, statement->constraints) {
        touches |= strchr(constraint->text, '*') != NULL;
    }
    for (size_t index = 0; !touches && index < statement->code->steps.count; index++) {
        const Decoded *decoded = statement->code->steps.items[index].decoded;
        const MemoryOperand *access = &operands_of(decoded)->access;
        touches = access->loads || access->stores || decoded->flow.kind > FLOW_JUMP ||
                  (decoded->text && starts_with(decoded->text, "svc"));
    }
    return touches || strings_contain(statement->clobbers, "memory");
}

static void lower_steps(OperandTracker *tracker) {
    const AsmOutline *code = tracker->code;
    FeatureSet certain = 0;
    EACH (step, code->steps) {
        const Need *need = step->decoded->need;
        certain |=
            need && need->count == 1 ? features_required(&arm_features, need->alternatives[0]) : 0;
        if (tracker->follows_values && step->target != SIZE_MAX &&
            step < code->steps.items + code->in_line) {
            open_label(tracker, &tracker->labels[step->target]);
        }
    }
    tracker->certain = certain & FEATURE_BIT(SME) ? certain : certain | code->available;
    for (size_t index = 0; index <= code->steps.count; index++) {
        if (index <= code->in_line && tracker->labels[index].block) {
            enter(tracker, &tracker->labels[index]);
        }
        if (index == code->steps.count) {
            break;
        }
        /* A CPU may refuse an instruction that it lacks even if the condition fails. */
        lower_use(tracker, &code->steps.items[index]);
        if (tracker->follows_values && index < code->in_line) {
            follow_step(tracker, &code->steps.items[index]);
        } else {
            lower_symbol(tracker, &code->steps.items[index]);
        }
    }
}

void lower_asm_statement(Lowering *lowering, LLVMValueRef call) {
    IrStatement statement =
        statement_of(lowering->module, call, lowering->location, lowering->target);
    const AsmOutline *code = statement.code;
    SsaList arguments = ir_operands(lowering, call, LLVMGetNumArgOperands(call));
    lowering->jump_condition = 0;
    bool takes_vector = false; /* which it uses, even if its text is empty */
    EACH (argument, arguments) {
        takes_vector |= ssa_draft(&lowering->builder, *argument)->type.lanes != 0;
    }
    ir_define_results(lowering, call,
                      takes_vector || touches_memory(&statement) ? SSA_CLOBBER : SSA_UNKNOWN, 0,
                      arguments);
    if (!code) {
        lowering->summary.has_assembly = true;
        return;
    }
    if (code->unreadable && !lowering->summary.unreadable) {
        lowering->summary.unreadable = copy_string(lowering->module->arena, code->unreadable);
        lowering->summary.has_assembly = true;
    }
    OperandTracker tracker = {lowering,
                              &statement,
                              code,
                              ssa_integer_type(lowering->module->pointer_bits),
                              .labels = NEW_ARRAY(lowering->arena, Label, code->in_line + 1),
                              .follows_values = !code->unreadable && may_test(code)};
    if (tracker.follows_values) {
        load_inputs(&tracker, arguments);
    }
    lower_steps(&tracker);
    if (tracker.follows_values) {
        store_outputs(&tracker, call);
    }
}
