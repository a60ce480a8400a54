#include "sema/lift/lift.h"

#include "sema/disassembly/toolchain.h"
#include "sema/lift/fragments.h"
#include "sema/lift/frame.h"
#include "sema/lift/helpers.h"
#include "sema/lift/jump_tables.h"
#include "sema/lift/memory.h"
#include "sema/lift/propagate.h"
#include "sema/lift/semantics.h"
#include "support/words.h"

enum { MOST_ROUNDS = 12, MOST_ARGUMENTS = 10 };

typedef struct {
    RegionPlan *plan;
    const RegisterTracer *tracer;
    Lifted *lifted;
    Ops *ops;
    RegisterFile *file;
    OpId last_call;
    const Need *last_need; /* that was marked in this block */
    bool calls_setjmp;
} Lifter;

/* AArch64 passes where to put a large result in x8, which C's summaries do not count. */
unsigned argument_register_count(const ProcedureGraph *graph, const Abi *abi) {
    return abi->set != SET_A64 ? 4 : graph->is_source ? 8 : 9;
}

/* Only what a callee is seen to write is lost, for compilers and people rely on the rest. */
static void give_results(Lifter *lifter, OpId call, Procedure *callee) {
    Ops *ops = lifter->ops;
    ProcedureGraph *graph = lifter->plan->graph;
    uint32_t written = callee ? registers_written(graph, callee) : UINT32_MAX;
    bool is_private = callee && written != UINT32_MAX && procedure_is_hand_written(graph, callee);
    bool may_keep_more = !callee && (graph->is_source || ops->image->is_hand_written);
    written &= may_keep_more ? ~ops->abi->no_arguments : UINT32_MAX;
    written &= ~(ops->abi->kept_general | ops->abi->untouched);
    for (; written; written &= written - 1) {
        unsigned cell = (unsigned)__builtin_ctz(written);
        register_write(lifter->file, cell,
                       cell == 0    ? call
                       : cell == 1  ? op_add(ops, SSA_RESULT, ops->word_bits, call, 1, 0)
                       : is_private ? op_unknown(ops, ops->word_bits, call, 0)
                                    : OP_ID_UNSET);
    }
    for (uint64_t rest = ~ops->abi->kept_vectors; rest; rest &= rest - 1) {
        register_write(lifter->file, GENERAL_CELLS + (unsigned)__builtin_ctzll(rest), OP_ID_DATA);
    }
    register_write(lifter->file, VARIABLE_FLAGS, call);
}

/* What a helper leaves in its caller's frame or callee-saved registers is not followed. */
static void doubt_helper(Lifter *lifter, Procedure *callee) {
    Ops *ops = lifter->ops;
    ProcedureGraph *graph = lifter->plan->graph;
    const ImageFunction *own = lifter->plan->listing->function;
    ops->shares_frame |= helper_shares_frame(
        graph, callee, procedure_around(graph, ops->image, (Spot){own->section, own->start}));
    for (uint32_t rest = helper_changes(graph, callee); rest; rest &= rest - 1) {
        register_write(lifter->file, (unsigned)__builtin_ctz(rest),
                       op_add(ops, LIFT_DOUBT, ops->word_bits, true, 0, 0));
    }
}

/* `address` is 0 for a direct call. */
static void call(Lifter *lifter, Spot callee, OpId address, bool is_jump) {
    Ops *ops = lifter->ops;
    if (lifter->tracer) {
        lifter->tracer->call(lifter->tracer->context, lifter->file, callee, is_jump);
        return;
    }
    Procedure *procedure = procedure_at(lifter->plan->graph, ops->image, callee);
    if (procedure && procedure->atomic &&
        outline_atomic_lift(lifter->file, operands_of(procedure->atomic))) {
        return;
    }
    const char *name = place_name(ops->image, callee);
    lifter->calls_setjmp |= name && is_among(name, "setjmp _setjmp sigsetjmp __sigsetjmp");
    OpId arguments[MOST_ARGUMENTS];
    size_t count = argument_register_count(lifter->plan->graph, ops->abi);
    for (unsigned cell = 0; cell < count; cell++) {
        arguments[cell] = register_peek(lifter->file, cell);
    }
    arguments[count++] = register_read(lifter->file, stack_cell(ops->abi->set));
    address = address ? address : op_place(ops, callee);
    lifter->last_call =
        op_add_list(ops, SSA_CALL, ops->word_bits, address, (OpList){arguments, count});
    give_results(lifter, lifter->last_call, procedure);
    if (procedure && !is_jump && lifter->plan->is_for_solver) {
        doubt_helper(lifter, procedure);
    }
}

static void begin(Lifter *lifter, const Instruction *instruction) {
    instruction_unskim(lifter->plan->listing->decoder, (Instruction *)instruction);
    lifter->ops->at = lifter->file->instruction = instruction;
    lifter->file->operands = operands_of(instruction->decoded);
    lifter->file->predicate = (Predication){0};
}

/* The register that it names, or else the link register. */
static OpId named_destination(Lifter *lifter) {
    const Operands *operands = lifter->file->operands;
    bool is_named = operands->count && operand_is_general(operands->items);
    return register_read(lifter->file,
                         is_named ? operands->items[0].cell : link_cell(operands->set));
}

static void run(Lifter *lifter, RegionBlock *block, const Instruction *instruction) {
    Ops *ops = lifter->ops;
    RegisterFile *file = lifter->file;
    FlowKind kind = instruction->decoded->flow.kind;
    const Operands *operands = file->operands;
    if (kind == FLOW_CALL) {
        call(lifter, listing_mention(block->listing, instruction)->place, 0, false);
    } else if (kind == FLOW_CALL_INDIRECT) {
        call(lifter, (Spot){0}, named_destination(lifter), false);
    } else if (kind == FLOW_NEXT) {
        if (instruction->is_conditional && !block->is_guarded) {
            file->predicate = instruction_predicate(file);
        }
        instruction_lift(file);
    } else if (kind == FLOW_JUMP && operands->written_general) {
        instruction_lift(file); /* a low-overhead loop counts in lr */
    } else if (kind != FLOW_JUMP && kind != FLOW_TRAP) {
        bool writes_counter = operands->set != SET_A64 &&
                              (operands->written_general >> ARM32_PC & 1 || operands->access.loads);
        if (writes_counter) {
            instruction_lift(file);
        }
        block->destination = writes_counter ? variable_read(&file->variables, ops->block, ARM32_PC)
                                            : named_destination(lifter);
    }
    file->predicate = (Predication){0};
}

static void run_traced(Lifter *lifter, RegionBlock *block, const Instruction *instruction) {
    RegisterFile *file = lifter->file;
    unsigned stack = stack_cell(lifter->ops->abi->set);
    StackStep step = {instruction, register_read(file, stack)};
    file->address = 0;
    run(lifter, block, instruction);
    step.after = register_read(file, stack);
    step.address = file->address;
    if (file->operands->written_general >> FRAME_CELL & 1) {
        step.frame = register_read(file, FRAME_CELL);
    }
    if (step.address || step.frame || instruction->decoded->flow.kind != FLOW_NEXT) {
        PUSH(lifter->ops->arena, lifter->lifted->steps, step);
    }
}

static OpId leave(Lifter *lifter) {
    Ops *ops = lifter->ops;
    OpId results[] = {register_peek(lifter->file, 0), register_peek(lifter->file, 1)};
    OpId id = op_add_list(ops, SSA_RETURN, 0, 0, (OpList){results, lifter->tracer ? 0 : 2});
    PUSH(ops->arena, lifter->lifted->exits, id);
    return id;
}

static OpId end(Lifter *lifter, RegionBlock *block) {
    Ops *ops = lifter->ops;
    block->stack = register_read(lifter->file, stack_cell(ops->abi->set));
    switch (block->end) {
    case END_TEST: {
        begin(lifter, block->cause);
        Predication predicate = instruction_predicate(lifter->file);
        return op_add(ops, SSA_BRANCH, 0, predicate.value, predicate.is_negated, 0);
    }
    case END_DOUBT:
        return op_add(ops, SSA_BRANCH, 0, op_add(ops, LIFT_DOUBT, ops->word_bits, 0, 0, 0), 0, 0);
    case END_INVOKE:
        return op_add(ops, SSA_INVOKED, 0, lifter->last_call, 0, 0);
    case END_LEAVE:
        if (!lifter->plan->end) {
            block->destination = register_read(lifter->file, link_cell(ops->abi->set));
            call(lifter, block->target, 0, true);
        }
        return leave(lifter);
    case END_COMPUTED:
        if (block->successors.count) {
            return op_add(ops, SSA_JUMP, 0, 0, 0, 0);
        }
        if (!block->jump->is_return) {
            call(lifter, (Spot){0}, block->destination, true);
        }
        return leave(lifter);
    default:
        return op_add(ops,
                      block->end == END_JUMP     ? SSA_JUMP
                      : block->end == END_UNWIND ? SSA_UNWIND
                                                 : SSA_STOP,
                      0, 0, 0, 0);
    }
}

static void begin_with_use(Lifter *lifter, const Instruction *instruction) {
    begin(lifter, instruction);
    const Need *need = instruction->decoded->need;
    bool is_in_mode = lifter->file->is_written[VARIABLE_STREAMING];
    if (!lifter->tracer && need && need->alternatives[0] &&
        (need != lifter->last_need || is_in_mode)) {
        op_add(lifter->ops, SSA_USE, 0, register_read(lifter->file, VARIABLE_STREAMING), 0, 0);
        lifter->last_need = need;
    }
}

static void run_fragment(Lifter *lifter, const Listing *fragment) {
    RegionBlock own = {fragment};
    size_t count = fragment_length(fragment);
    register_write(lifter->file, link_cell(lifter->ops->abi->set), OP_ID_DATA);
    for (size_t index = 0; index < count; index++) {
        begin_with_use(lifter, &fragment->instructions.items[index]);
        run(lifter, &own, &fragment->instructions.items[index]);
    }
    const Instruction *last = &fragment->instructions.items[count - 1];
    if (last->decoded->flow.kind != FLOW_RETURN) {
        call(lifter, listing_mention(fragment, last)->place, own.destination, false);
    }
    PUSH(lifter->ops->arena, lifter->lifted->fragments, fragment->function);
}

static void assume_way_in(Lifter *lifter, const RegionBlock *block) {
    const RegionBlock *blocks = lifter->ops->region.blocks.items;
    const RegionBlock *from =
        block->predecessors.count == 1 ? &blocks[block->predecessors.items[0]] : NULL;
    if (from && from->end == END_TEST && from->has_selection) {
        const Op *branch = op_at(lifter->ops, from->last);
        bool is_taken = &blocks[from->successors.items[0]] == block;
        registers_assume(lifter->file, (Predication){branch->a, (branch->b != 0) == is_taken});
    }
}

static void fill(Lifter *lifter, RegionBlock *block) {
    Ops *ops = lifter->ops;
    ops_place_after(ops, block->head);
    lifter->file->scalar_cells = 0;
    ops->at = lifter->file->instruction = block->cause;
    for (unsigned cell = 0; block->is_landing && cell < 2; cell++) {
        register_write(lifter->file, cell, op_unknown(ops, ops->word_bits, 0, 0));
    }
    assume_way_in(lifter, block);
    lifter->last_need = NULL;
    for (uint32_t index = 0; index < block->count; index++) {
        const Instruction *instruction = &block->first[index];
        begin_with_use(lifter, instruction);
        const Listing *fragment =
            lifter->plan->is_for_solver && instruction->decoded->flow.kind == FLOW_CALL
                ? fragment_called(lifter->plan->graph, block->listing,
                                  listing_mention(block->listing, instruction)->place)
                : NULL;
        if (fragment) {
            run_fragment(lifter, fragment);
        } else {
            (lifter->tracer ? run_traced : run)(lifter, block, instruction);
        }
    }
    block->last = end(lifter, block);
}

static void list_variables(Lifter *lifter, OpId exit) {
    Ops *ops = lifter->ops;
    OpId values[VARIABLE_COUNT] = {0};
    for (unsigned variable = 0; variable < VARIABLE_COUNT; variable++) {
        if (lifter->file->is_written[variable]) {
            values[variable] =
                variable_read(&lifter->file->variables, op_at(ops, exit)->block, variable);
        }
    }
    op_at(ops, exit)->b = (uint32_t)ops->lists.count;
    op_at(ops, exit)->c = VARIABLE_COUNT;
    for (unsigned variable = 0; variable < VARIABLE_COUNT; variable++) {
        PUSH(ops->arena, ops->lists, values[variable]);
    }
}

static Lifted *lift_once(RegionPlan *plan, const RegisterTracer *tracer) {
    Lifted *lifted = NEW(plan->arena, Lifted);
    Ops *ops = &lifted->ops;
    *ops = ops_open(plan->arena, plan->listing->image, region_find(plan->arena, plan));
    lifted->file = (RegisterFile){ops, variables_open(ops, VARIABLE_COUNT, NULL), tracer != NULL};
    Lifter lifter = {plan, tracer, lifted, ops, &lifted->file};
    EACH (number, ops->region.order) {
        fill(&lifter, &ops->region.blocks.items[*number]);
    }
    for (size_t index = 0; tracer && index < lifted->exits.count; index++) {
        list_variables(&lifter, lifted->exits.items[index]);
    }
    variables_close(&lifted->file.variables);
    propagate(ops);
    frame_promote(ops, tracer                ? PROMOTE_ALL
                       : lifter.calls_setjmp ? PROMOTE_SAVES
                                             : PROMOTE_UNESCAPED);
    propagate(ops);
    return lifted;
}

/* A jump that leaves a frame behind, or that returns elsewhere, is no call. */
static bool stays_in_frame(const Ops *ops, const RegionBlock *block) {
    return !op_is_entry_value(ops, block->stack, stack_cell(ops->abi->set)) ||
           !op_is_entry_value(ops, block->destination, link_cell(ops->abi->set));
}

static bool learn_jump(RegionPlan *plan, Ops *ops, uint32_t number) {
    const RegionBlock *block = &ops->region.blocks.items[number];
    ComputedJump *jump = block->jump;
    if (jump->targets.count) {
        return false;
    }
    if (op_is_entry_value(ops, block->destination, link_cell(ops->abi->set))) {
        bool was_return = jump->is_return;
        jump->is_return = true;
        return !was_return;
    }
    JumpTable table = jump_table_find(ops, plan->graph, number);
    EACH (target, table.targets) {
        PUSH(plan->arena, jump->targets, *target);
    }
    return table.targets.count;
}

/* Returns whether another round would do better. */
static bool learn(RegionPlan *plan, Lifted *lifted) {
    Ops *ops = &lifted->ops;
    bool has_learnt = false;
    EACH (number, ops->region.order) {
        const RegionBlock *block = &ops->region.blocks.items[*number];
        if (block->end == END_COMPUTED) {
            has_learnt |= learn_jump(plan, ops, *number);
        } else if (block->end == END_LEAVE && !plan->end && !plan->enters_parts &&
                   stays_in_frame(ops, block)) {
            has_learnt |= region_join(plan, block->target);
        }
        lifted->has_guessed |= block->jump && block->jump->is_guessed;
    }
    if (plan->enters_parts) {
        plan->enters_parts = has_learnt;
        return true;
    }
    /* The orphans may be the cases of a function that has no symbol, and lies behind this one. */
    if (!has_learnt && ops->region.orphans.count && ops->region.has_unread_jump &&
        !plan->has_entered_parts) {
        return plan->enters_parts = plan->has_entered_parts = true;
    }
    if (has_learnt || !ops->region.orphans.count || lifted->has_guessed || plan->adopts_orphans) {
        return has_learnt;
    }
    EACH (number, ops->region.order) {
        ComputedJump *jump = ops->region.blocks.items[*number].jump;
        if (jump && !jump->is_return && !jump->targets.count) {
            has_learnt = jump->is_guessed = true;
        }
    }
    plan->adopts_orphans = plan->is_for_solver;
    return has_learnt || plan->is_for_solver;
}

Lifted *lift(RegionPlan *plan, const RegisterTracer *tracer) {
    for (unsigned round = 1;; round++) {
        plan->adopts_orphans |= round == MOST_ROUNDS && !tracer;
        plan->enters_parts &= round < MOST_ROUNDS;
        Lifted *lifted = lift_once(plan, tracer);
        if (!learn(plan, lifted) || round == MOST_ROUNDS) {
            return lifted;
        }
    }
}
