/* Tests that run an instruction, and catch SIGILL. A CPU that lacks it runs the handler instead,
 * and is safe if that jumps back to a setjmp. */
#include "builtins/arch/arm/features.h"
#include "sema/solver/models.h"
#include "support/text.h"
#include "support/words.h"

/* Linux's numbers. */
#define ACTION_RESETS_HANDLER ((uint64_t)1 << 31)
enum { ILLEGAL_IN_SET = 1 << (SIGNAL_ILLEGAL - 1) };

static bool is_for_illegal(Frame *frame, Invocation call) {
    uint64_t number = 0;
    return value_is_number(value_truncate(frame->values, argument_of(frame, call, 0), 32),
                           &number) &&
           number == SIGNAL_ILLEGAL;
}

static const Value *former_handler(const Frame *frame) {
    return frame->flow.state.handler ? frame->flow.state.handler : frame->values->data;
}

void model_signal(Frame *frame, const Symbol *symbol, Invocation call) {
    const Value *former = former_handler(frame);
    call_library(frame, symbol, call);
    if (is_for_illegal(frame, call)) {
        frame->flow.state.handler = argument_of(frame, call, 1);
        frame->flow.state.is_handler_single = equal(symbol->reference->symbol, "__sysv_signal");
        give_results(frame, former);
    }
}

static const Value *field_of(Frame *frame, const Value *record, uint32_t offset, uint32_t size) {
    Values *values = frame->values;
    return memory_load(
        frame, value_apply(values, SSA_ADD, 64, record, value_number(values, offset)), size);
}

static bool may_have(Frame *frame, const Value *word, uint64_t bit) {
    return value_apply(frame->values, SSA_AND, 32, word, value_number(frame->values, bit)) !=
           frame->values->zero;
}

/* glibc and musl have the handler, a mask and the flags. 64-bit Android starts with the flags. */
static void set_action(Frame *frame, const Value *action) {
    enum { MASK_SIZE = 128 };
    uint32_t size = frame->solver->pointer_size;
    const Value *first = field_of(frame, action, 0, size),
                *second = field_of(frame, action, size, size);
    bool has_flags_first = !first->has_pointer && second->has_pointer;
    uint64_t flags = 0;
    value_is_number(field_of(frame, action, has_flags_first ? 0 : size + MASK_SIZE, 4), &flags);
    frame->flow.state.handler = has_flags_first ? second : first;
    frame->flow.state.is_handler_single = flags & ACTION_RESETS_HANDLER;
    lose_track(frame, frame->flow.state.handler);
}

void model_sigaction(Frame *frame, const Symbol *symbol, Invocation call) {
    const Value *action = argument_of(frame, call, 1), *former = former_handler(frame);
    if (!is_for_illegal(frame, call)) {
        keep_callbacks(frame, action->has_pointer
                                  ? field_of(frame, action, 0, frame->solver->pointer_size)
                                  : action);
        call_library(frame, symbol, call);
        return;
    }
    if (action != frame->values->zero) {
        set_action(frame, action);
    }
    const Value *kept = argument_of(frame, call, 2);
    if (kept->has_pointer) {
        memory_store(frame, kept, former, frame->solver->pointer_size);
    }
    give_results(frame, frame->values->data);
}

/* Of a set of signals, only the first byte is followed. */
void model_sigset(Frame *frame, const Symbol *symbol, Invocation call) {
    Values *values = frame->values;
    const char *name = symbol->reference->symbol;
    const Value *set = argument_of(frame, call, 0);
    uint64_t number = 0;
    bool is_change = is_among(name, "sigaddset sigdelset");
    bool is_known =
        value_is_number(value_truncate(values, argument_of(frame, call, 1), 32), &number);
    bool adds = is_among(name, "sigaddset sigfillset");
    if (!is_change || number == SIGNAL_ILLEGAL || (!is_known && adds)) {
        memory_store(frame, set, value_number(values, adds ? ILLEGAL_IN_SET : 0), 1);
    }
    give_results(frame, values->data);
}

void model_sigprocmask(Frame *frame, const Symbol *symbol, Invocation call) {
    enum { BLOCK, UNBLOCK };
    Values *values = frame->values;
    const Value *set = argument_of(frame, call, 1), *former = argument_of(frame, call, 2);
    bool was_blocked = frame->flow.state.may_block_signal;
    uint64_t how = BLOCK;
    value_is_number(value_truncate(values, argument_of(frame, call, 0), 32), &how);
    if (set != values->zero) {
        bool is_in_set = may_have(frame, memory_load(frame, set, 1), ILLEGAL_IN_SET);
        frame->flow.state.may_block_signal = how == BLOCK     ? was_blocked || is_in_set
                                             : how == UNBLOCK ? was_blocked && !is_in_set
                                                              : is_in_set;
    }
    if (former->has_pointer) {
        memory_store(frame, former, value_number(values, was_blocked ? ILLEGAL_IN_SET : 0), 1);
    }
    (void)symbol;
    give_results(frame, values->data);
}

const Value *unknown_handler(Frame *frame) {
    return doubted(frame, 64, solver_cause(frame->solver, CAUSE_HANDLER, "", (Span){0}));
}

static bool may_catch(const Frame *frame) {
    return frame->solver->slice.catches_illegal && !frame->run->is_in_handler && has_landing(frame);
}

void doubt_unseen_probe(Frame *frame, const Symbol *callee) {
    const Value *handler = frame->flow.state.handler;
    if (may_catch(frame) && (!handler || handler->has_pointer)) {
        Cond cap =
            cond_graded(ALL_WORLDS, GRADE_DOUBTED, value_atom(unknown_handler(frame))->cause);
        Cond spared = cond_sure(~callee->wants);
        cap = cond_or(&cap, &spared);
        frame->flow.path = cond_and(&frame->flow.path, &cap);
    }
}

/* Whether a branch, a volatile store or a caller's needs depend on the values up to `last`. */
static bool is_needed(const Frame *frame, SsaValue first, SsaValue last) {
    const SsaBody *body = frame->code->body;
    bool *depends = NEW_ARRAY(scratch_of(frame), bool, body->instructions.count);
    for (SsaValue at = first; at < body->instructions.count; at++) {
        const SsaInstruction *instruction = ssa_at(body, at);
        depends[at] = at <= last;
        for (size_t index = ssa_operand_count(instruction); index-- > 0;) {
            depends[at] |= depends[ssa_operand(body, instruction, index)];
        }
        bool is_passed_back = instruction->opcode == SSA_RETURN;
        if (depends[at] && at > last &&
            (is_passed_back
                 ? frame->landings.count ||
                       is_needed(frame->caller, frame->caller->at, frame->caller->at)
                 : instruction->opcode == SSA_BRANCH || instruction->flags & SSA_VOLATILE)) {
            return true;
        }
    }
    return false;
}

static bool reads_volatile(const SsaBody *body, SsaValue value, unsigned depth) {
    const SsaInstruction *instruction = ssa_at(body, value);
    bool reads = instruction->opcode == SSA_LOAD && instruction->flags & SSA_VOLATILE;
    for (size_t index = ssa_operand_count(instruction); depth && !reads && index-- > 0;) {
        reads = reads_volatile(body, ssa_operand(body, instruction, index), depth - 1);
    }
    return reads;
}

static bool have_one_place(const SsaInstruction *left, const SsaInstruction *right) {
    return left->line == right->line && left->column == right->column;
}

/* A compiler drops what nothing needs. From constants it works out what it understands, which is
 * not the instructions that it emits only on request. */
static bool is_kept_by_compiler(const Frame *frame, const FeatureUse *use) {
    enum { DEEPEST_INPUT = 4 };
    const SsaBody *body = frame->code->body;
    /* An asm statement starts with a clobber, and all the rest of it has the same place. */
    const SsaBlock *block = &body->blocks.items[frame->code->graph.block_of[frame->at]];
    SsaValue first = frame->at, last = frame->at;
    while (use->is_instruction && first > block->first &&
           ssa_at(body, first)->opcode != SSA_CLOBBER) {
        first--;
    }
    while (last + 1 < block->last &&
           (use->is_instruction ? have_one_place(ssa_at(body, last + 1), ssa_at(body, first))
                                : ssa_at(body, last)->opcode != SSA_INTRINSIC)) {
        last++;
    }
    bool is_opaque = use->is_instruction ||
                     use->features & frame->solver->slice.worlds.features->only_on_request;
    return is_needed(frame, first, last) &&
           (is_opaque || reads_volatile(body, last, DEEPEST_INPUT));
}

/* Runs the handler in those worlds. Returns when that does not lead back to a setjmp. */
static Cond run_handler(Frame *frame, Worlds trapped) {
    Execution *run = frame->run;
    const Flow before = frame->flow;
    const Value *handler = before.state.handler ? before.state.handler : unknown_handler(frame);
    const Value *number = value_number(frame->values, SIGNAL_ILLEGAL);
    Worlds stopped = frame->stopped, absent = 0, unknown = 0;
    EACH_ATOM(part, atom, handler) {
        unknown |= atom->origin == ORIGIN_DOUBT ? part->worlds : 0;
        absent |= atom_symbol(frame, atom) ? 0 : part->worlds;
    }
    frame->flow.path = cond_within(&before.path, trapped);
    frame->flow.state.may_block_signal = run->is_in_handler = true;
    frame->flow.state.handler = before.state.is_handler_single ? frame->values->zero : handler;
    frame->stopped = run->landed = 0;
    if (handler->has_pointer && is_reached(&frame->flow)) {
        call_value(frame, handler,
                   (Invocation){{&number, 1}, LINK_POINTER_CALL, .is_forced_in = true});
        unknown |= cond_worlds(&frame->flow.path);
    }
    Worlds ended = absent | frame->stopped | ~run->landed;
    run->is_in_handler = false;
    frame->stopped = stopped | trapped;
    frame->flow = before;
    Cond dies = cond_sure(ended & ~unknown & ~run->landed);
    Cond may_die =
        cond_graded(ended | unknown, GRADE_DOUBTED, value_atom(unknown_handler(frame))->cause);
    return cond_or(&dies, &may_die);
}

static const Symbol *owner_of_landing(const Frame *frame) {
    while (!frame->landings.count) {
        frame = frame->caller;
    }
    return frame->symbol;
}

/* A jump out of a handler may leave the signal blocked, and the next one then kills. */
static Cond doubt_of_mask(Frame *frame) {
    const Symbol *blocker = frame->solver->round->signal_blocker, *owner = owner_of_landing(frame);
    bool may_block = frame->flow.state.may_block_signal || (blocker && blocker != owner);
    return cond_graded(may_block ? ALL_WORLDS : 0, GRADE_DOUBTED,
                       symbol_cause(frame->solver, CAUSE_BLOCKED, owner));
}

bool catch_illegal(Frame *frame, const FeatureUse *use, bool is_movable, Cond *uncaught) {
    Solver *solver = frame->solver;
    WorldTable *table = &solver->slice.worlds;
    const ProjectFunction *function = frame->symbol->function;
    FeatureSet needs = use_needs(solver->slice.project, function, use);
    if (!needs || !may_catch(frame)) {
        return false;
    }
    Worlds lacking = worlds_failing(table, use, function->unit->baseline) | WORLD_BARE | WORLD_MUTE;
    if (!use->alternatives.count && table->features == &arm_features) {
        lacking |= worlds_without(table, features_proved(needs));
    }
    Cond dies = run_handler(frame, ~worlds_with(table, needs)), blocked = doubt_of_mask(frame);
    dies = cond_or(&dies, &blocked);
    /* Where nothing catches it, it is no test, and the code after it is judged all the same. */
    Worlds caught = lacking & ~dies.at[GRADE_SURE];
    Cond goes_on = cond_sure(~caught);
    dies = cond_or(&dies, &goes_on);
    *uncaught = cond_and(&frame->flow.path, &dies);
    bool is_compiled = !use->is_instruction || is_movable;
    CauseId doubt = dies.at[GRADE_DOUBTED] & caught ? dies.why[GRADE_DOUBTED]
                    : is_compiled && !is_kept_by_compiler(frame, use)
                        ? symbol_cause(solver, CAUSE_FOLDED, frame->symbol)
                        : 0;
    Cond skips = cond_graded(doubt ? caught : 0, GRADE_DOUBTED, doubt);
    goes_on = cond_or(&goes_on, &skips);
    node_of(frame)->is_under_handler |= caught && !frame->landings.count;
    solver->round->probed_by_compiler |= is_compiled ? caught : 0;
    note_guard(frame, &goes_on, NO_BLOCK);
    frame->flow.path = cond_and(&frame->flow.path, &goes_on);
    return caught != 0;
}
