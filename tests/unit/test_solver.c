/* The gate's invariants, on seeded random programs. The oracle runs each on every CPU and input. */
#include "builtins/arch/arm/features.h"
#include "sema/solver/solve.h"
#include "sema/ssa/builder.h"
#include "support/text.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

enum { FUNCTIONS = 4, VARIABLES = 3, INPUTS = 8, PROGRAMS = 300, MOST_SITES = 256, TURNS = 3 };
enum {
    KERNEL = FUNCTIONS + VARIABLES
}; /* the summaries are the functions, the variables, and it */

typedef enum { NUMBER, HAS_DOT, HAS_SVE, INPUT, VARIABLE, BINARY } ExpressionKind;

typedef struct Expression {
    ExpressionKind kind;
    uint32_t number;
    const struct Expression *left, *right;
} Expression;

typedef enum { ASSIGN, CALL, CALL_KERNEL, CHOOSE, REPEAT } StatementKind;

typedef struct Statement {
    StatementKind kind;
    uint32_t number; /* of the variable, the function or the site */
    const Expression *value;
    const struct Statement *inner, *otherwise, *next;
} Statement;

static const SsaOpcode opcodes[] = {SSA_AND,   SSA_OR,   SSA_XOR, SSA_ADD,
                                    SSA_EQUAL, SSA_LESS, SSA_AND};
static const char *const names[] = {"main", "f1", "f2", "f3", "v0", "v1", "v2", "kernel"};

static Arena arena;
static Seeded chance;
static uint32_t site_count, first_values[VARIABLES];
static const Statement *bodies[FUNCTIONS];

static const Expression *new_expression(unsigned depth) {
    Expression *made = NEW(&arena, Expression);
    made->kind = seeded_below(&chance, depth ? BINARY + 2 : BINARY);
    made->kind = made->kind > BINARY ? BINARY : made->kind;
    made->number = seeded_below(&chance, made->kind == BINARY ? COUNT_OF(opcodes) : VARIABLES);
    if (made->kind == BINARY) {
        made->left = new_expression(depth - 1);
        made->right = new_expression(depth - 1);
    }
    return made;
}

static const Statement *new_statements(uint32_t function, unsigned depth, unsigned count) {
    if (!count) {
        return NULL;
    }
    Statement *made = NEW(&arena, Statement);
    made->kind = seeded_below(&chance, depth ? REPEAT + 3 : CHOOSE);
    made->kind = made->kind > REPEAT ? CHOOSE : made->kind;
    made->kind = made->kind == CALL && function + 1 == FUNCTIONS ? ASSIGN : made->kind;
    made->value = new_expression(2);
    made->number = made->kind == CALL_KERNEL ? site_count++
                   : made->kind == CALL
                       ? function + 1 + seeded_below(&chance, FUNCTIONS - function - 1)
                       : seeded_below(&chance, VARIABLES);
    if (made->kind >= CHOOSE) {
        made->inner = new_statements(function, depth - 1, 2);
        made->otherwise = made->kind == CHOOSE ? new_statements(function, depth - 1, 1) : NULL;
    }
    made->next = new_statements(function, depth, count - 1);
    return made;
}

/* A CPU without dotprod. */
typedef struct {
    uint32_t has_sve, variables[VARIABLES];
    bool *is_reached;
} Machine;

static uint32_t evaluate(const Machine *machine, const Expression *expression, uint32_t input) {
    uint32_t left = expression->left ? evaluate(machine, expression->left, input) : 0;
    uint32_t right = expression->right ? evaluate(machine, expression->right, input) : 0;
    const uint32_t results[] = {left & right,  left | right, left ^ right, left + right,
                                left == right, left < right, left & right};
    const uint32_t leaves[] = {expression->number, 0, machine->has_sve,
                               input >> expression->number & 1,
                               machine->variables[expression->number % VARIABLES]};
    return expression->kind == BINARY ? results[expression->number] : leaves[expression->kind];
}

static void run(Machine *machine, const Statement *statement, uint32_t input) {
    for (; statement; statement = statement->next) {
        uint32_t value = evaluate(machine, statement->value, input);
        if (statement->kind == ASSIGN) {
            machine->variables[statement->number] = value;
        } else if (statement->kind == CALL) {
            run(machine, bodies[statement->number], value);
        } else if (statement->kind == CALL_KERNEL) {
            machine->is_reached[statement->number] = true;
        }
        for (unsigned turn = 0; statement->kind == REPEAT && turn < TURNS; turn++) {
            run(machine, statement->inner, input);
        }
        if (statement->kind == CHOOSE) {
            run(machine, value ? statement->inner : statement->otherwise, input);
        }
    }
}

typedef struct {
    SsaBuilder builder;
    FunctionSummary *summary;
} Lowering;

static SsaValue constant(Lowering *lowering, uint32_t number) {
    return ssa_add_constant(&lowering->builder, ssa_integer_type(32), number);
}

static SsaValue binary(Lowering *lowering, SsaOpcode opcode, SsaValue left, SsaValue right) {
    bool is_test = opcode == SSA_EQUAL || opcode == SSA_LESS;
    SsaValue result =
        ssa_append(&lowering->builder, opcode, ssa_integer_type(is_test ? 1 : 32), left, right, 0);
    return is_test ? ssa_append(&lowering->builder, SSA_CONVERT, ssa_integer_type(32), result, 0, 0)
                   : result;
}

/* A site's number is its line. */
static SsaValue address(Lowering *lowering, ReferenceKind kind, uint32_t named, uint32_t site) {
    PUSH(&arena, lowering->summary->references,
         (Reference){kind, names[named], NULL, {"a.c", site + 1, 1}});
    return ssa_append(&lowering->builder, SSA_ADDRESS, ssa_pointer_type(64),
                      (uint32_t)lowering->summary->references.count - 1, 0, 0);
}

static SsaValue lower_expression(Lowering *lowering, const Expression *expression) {
    SsaBuilder *builder = &lowering->builder;
    SsaType word = ssa_integer_type(32);
    if (expression->kind == BINARY) {
        SsaValue left = lower_expression(lowering, expression->left);
        return binary(lowering, opcodes[expression->number], left,
                      lower_expression(lowering, expression->right));
    }
    SsaValue number = constant(lowering, expression->number);
    switch (expression->kind) {
    case NUMBER:
        return number;
    case INPUT:
        number = binary(lowering, SSA_SHIFT_RIGHT, ssa_add_parameter(builder, word, 0), number);
        return binary(lowering, SSA_AND, number, constant(lowering, 1));
    case VARIABLE:
        return ssa_append(
            builder, SSA_LOAD, word,
            address(lowering, REFERENCE_VARIABLE, FUNCTIONS + expression->number, MOST_SITES), 0,
            0);
    default:
        return ssa_append(builder, SSA_TEST, word,
                          ssa_add_name(builder, expression->kind == HAS_DOT ? "dotprod" : "sve"), 0,
                          0);
    }
}

static void lower_statements(Lowering *lowering, const Statement *statement);

static void lower_choice(Lowering *lowering, const Statement *statement, SsaValue value) {
    SsaBuilder *builder = &lowering->builder;
    uint32_t test = builder->block, after = ssa_add_block(builder);
    ssa_append(builder, SSA_BRANCH, SSA_NO_TYPE, value, 0, 0);
    for (unsigned way = 0; way < 2; way++) {
        builder->block = ssa_add_block(builder);
        ssa_add_edge(builder, test, builder->block);
        lower_statements(lowering, way ? statement->otherwise : statement->inner);
        ssa_add_edge(builder, builder->block, after);
    }
    builder->block = after;
}

static void lower_loop(Lowering *lowering, const Statement *statement) {
    SsaBuilder *builder = &lowering->builder;
    uint32_t head = ssa_add_block(builder), after = ssa_add_block(builder);
    SsaValue turn = ssa_add_phi(builder, head, ssa_integer_type(32));
    ssa_add_edge(builder, builder->block, head);
    ssa_add_input(builder, turn, builder->block, constant(lowering, 0));
    builder->block = head;
    lower_statements(lowering, statement->inner);
    SsaValue next = binary(lowering, SSA_ADD, turn, constant(lowering, 1));
    ssa_append(builder, SSA_BRANCH, SSA_NO_TYPE,
               binary(lowering, SSA_LESS, next, constant(lowering, TURNS)), 0, 0);
    ssa_add_edge(builder, builder->block, head);
    ssa_add_edge(builder, builder->block, after);
    ssa_add_input(builder, turn, builder->block, next);
    builder->block = after;
}

static void lower_statements(Lowering *lowering, const Statement *statement) {
    SsaBuilder *builder = &lowering->builder;
    for (; statement; statement = statement->next) {
        SsaValue value = lower_expression(lowering, statement->value);
        bool is_site = statement->kind == CALL_KERNEL;
        if (statement->kind == ASSIGN) {
            ssa_append(
                builder, SSA_STORE, ssa_integer_type(32),
                address(lowering, REFERENCE_VARIABLE, FUNCTIONS + statement->number, MOST_SITES),
                value, 0);
        } else if (statement->kind == CHOOSE) {
            lower_choice(lowering, statement, value);
        } else if (statement->kind == REPEAT) {
            lower_loop(lowering, statement);
        } else {
            SsaValue callee =
                address(lowering, REFERENCE_CALL, is_site ? KERNEL : statement->number,
                        is_site ? statement->number : MOST_SITES);
            ssa_append_list(builder, SSA_CALL, SSA_NO_TYPE, callee, (SsaList){&value, 1});
        }
    }
}

static SummaryList lower_program(void) {
    FeatureSet dotprod = feature_named(&arm_features, "dotprod");
    SummaryList summaries = {0};
    for (uint32_t index = 0; index <= KERNEL; index++) {
        FunctionSummary summary = {
            .symbol = names[index], .name = names[index], .span = {"a.c", 1000 + index, 1}};
        Lowering lowering = {ssa_builder(&arena), &summary};
        summary.is_shared = summary.is_exported = !index;
        if (index >= FUNCTIONS && index < KERNEL) {
            summary.kind = SUMMARY_VARIABLE;
            summary.body =
                (SsaBody){.size = 4, .bytes = {(const char *)&first_values[index - FUNCTIONS], 4}};
            PUSH(&arena, summaries, summary);
            continue;
        }
        lowering.builder.block = ssa_add_block(&lowering.builder);
        lowering.builder.body.parameter_count = 1;
        if (index == KERNEL) {
            summary.enabled = dotprod;
            summary.has_target_attribute = true;
            PUSH(&arena, summary.uses, (FeatureUse){"vdotq_u32", dotprod, .span = summary.span});
            ssa_append(&lowering.builder, SSA_USE, SSA_NO_TYPE, 0, 0, 0);
        } else {
            lower_statements(&lowering, bodies[index]);
        }
        ssa_append_list(&lowering.builder, SSA_RETURN, SSA_NO_TYPE, 0, (SsaList){0});
        summary.body = ssa_finish(&lowering.builder, &arena);
        assert_null(ssa_fault(&summary.body, summary.references.count, summary.uses.count));
        PUSH(&arena, summaries, summary);
    }
    return summaries;
}

/* Where the callers answer for a function, its sites have the worst verdict on those. */
static void solve(SummaryList summaries, size_t budget, int verdicts[MOST_SITES + 1]) {
    static const Policy policy = {.baseline = "armv8-a"};
    ProjectUnitList units = {0};
    PUSH(&arena, units,
         (ProjectUnit){"a.c", .triple = "aarch64-linux-gnu", .arch = arches[ARCH_AARCH64],
                       .summaries = summaries});
    Project *project = project_open(&arena, &policy, units);
    project->budget = budget;
    project_solve(project);
    for (uint32_t site = 0; site <= MOST_SITES; site++) {
        verdicts[site] = -1;
    }
    EACH (entry, project->entries) {
        int *known = &verdicts[entry->span.line - 1];
        *known = (int)entry->verdict > *known ? (int)entry->verdict : *known;
    }
    for (uint32_t site = 0; site < site_count; site++) {
        verdicts[site] = verdicts[site] < 0 ? verdicts[MOST_SITES] : verdicts[site];
    }
}

static void make_program(unsigned seed, bool is_reached[MOST_SITES]) {
    chance = (Seeded){seed};
    site_count = 0;
    for (uint32_t index = 0; index < FUNCTIONS; index++) {
        bodies[index] = new_statements(index, 2, 3);
        first_values[index % VARIABLES] = seeded_below(&chance, 2);
    }
    for (uint32_t input = 0; input < 2 * INPUTS; input++) {
        Machine machine = {
            input / INPUTS, {first_values[0], first_values[1], first_values[2]}, is_reached};
        run(&machine, bodies[0], input % INPUTS);
    }
}

TEST(every_site_has_a_verdict_and_none_that_runs_is_proved_at_any_budget) {
    static const size_t budgets[] = {0, 20000, 3000, 500, 1};
    size_t safe = 0, proved = 0, unsafe = 0, found = 0, weakened = 0, accused = 0;
    for (unsigned seed = 1; seed <= PROGRAMS; seed++) {
        bool is_reached[MOST_SITES] = {false};
        int verdicts[COUNT_OF(budgets)][MOST_SITES + 1];
        make_program(seed, is_reached);
        SummaryList summaries = lower_program();
        for (size_t step = 0; step < COUNT_OF(budgets); step++) {
            solve(summaries, budgets[step], verdicts[step]);
            for (uint32_t site = 0; site < site_count; site++) {
                int verdict = verdicts[step][site], before = verdicts[step ? step - 1 : 0][site];
                if (verdict < 0 || (is_reached[site] && verdict == ENTRY_PROVED) ||
                    (verdict == ENTRY_PROVED && before != ENTRY_PROVED)) {
                    fail_msg("seed %u, site %u, budget %zu: %d after %d", seed, site, budgets[step],
                             verdict, before);
                }
                weakened += verdict != before;
                accused += verdict == ENTRY_UNGUARDED && verdicts[0][site] == ENTRY_PROVED;
            }
        }
        for (uint32_t site = 0; site < site_count; site++) {
            safe += !is_reached[site];
            proved += verdicts[0][site] == ENTRY_PROVED;
            unsafe += is_reached[site];
            found += is_reached[site] && verdicts[0][site] == ENTRY_UNGUARDED;
        }
        arena_close(&arena);
    }
    /* A solver that doubts everything would keep the invariants too. */
    assert_in_range(100 * proved / safe, 80, 100);
    assert_in_range(100 * found / unsafe, 95, 100);
    assert_in_range(weakened, PROGRAMS, SIZE_MAX);
    /* A round that follows less takes more for data, which goes both ways. */
    assert_in_range(accused, 0, proved / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_site_has_a_verdict_and_none_that_runs_is_proved_at_any_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
