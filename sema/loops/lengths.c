/* A forward data flow. Each value has a set of marks, and each block a set of lengths and doubts.
 * Memory has one mark for each variable, and for each member of a struct type. Marks are only ever
 * added, so the rounds end. */
#include "sema/loops/lengths.h"

#include "builtins/arch/arm/features.h"
#include "sema/loops/state.h"
#include "support/text.h"

enum { DEEPEST_TEST = 8, MOST_CALLERS_DEEP = 8 };

enum {
    MARK_LENGTH = 1,
    MARK_STEPS = 2, /* a counter or a pointer that moves by the length, and so does not tell it */
    MARK_TURN = 4   /* it changes from one turn of a loop to the next */
};

/* These share a word with the lengths. */
enum {
    DOUBT_TEST = 1,   /* under a test that could not be worked out */
    DOUBT_CALL = 2,   /* after a call under a test, which may not return */
    DOUBT_REFUSAL = 4 /* after something that may have stopped some lengths */
};

typedef struct {
    LoopCode code;
    const ProjectFunction *function;
    uint8_t *marks;                  /* by value */
    Lengths *true_at, *undecided_at; /* likewise; NULL until a test needs them */
    Lengths *ends;                   /* by block */
    bool returns_length, stores_length, refuses, has_test;
} LengthFlow;

struct LengthFinder {
    Arena *arena;
    Meanings *meanings;
    bool is_whole, has_test, is_changed;
    Map flows;   /* by function; only of those in which the length may play a part */
    Map places;  /* the variables and members that may hold it: by name, a Map of offsets */
    Map entries; /* the Lengths with which each function is called */
};

static const FunctionList no_targets = {0};

static LengthFlow *flow_of(const LengthFinder *finder, const ProjectFunction *function) {
    return map_get_bytes(&finder->flows, (const void *)&function, sizeof function);
}

static void raise_flag(LengthFinder *finder, bool *flag, bool is_raised) {
    finder->is_changed |= is_raised && !*flag;
    *flag |= is_raised;
}

static void add_marks(LengthFinder *finder, LengthFlow *flow, SsaValue value, unsigned marks) {
    finder->is_changed |= (marks & ~flow->marks[value]) != 0;
    flow->marks[value] |= (uint8_t)marks;
}

/* Each of these two tells whether the place may hold the length. With `is_stored`, it now may. */
static bool touch_key(LengthFinder *finder, const char *name, uint32_t offset, bool is_stored) {
    Map *offsets = map_get(&finder->places, name);
    bool was_held = offsets && map_get_bytes(offsets, &offset, sizeof offset);
    if (is_stored && !offsets) {
        offsets = NEW(finder->arena, Map);
        map_put(finder->arena, &finder->places, name, offsets);
    }
    if (is_stored && !was_held) {
        map_put_bytes(finder->arena, offsets, &offset, sizeof offset, finder);
        finder->is_changed = true;
    }
    return was_held;
}

/* The address of a variable's member does not name that member. */
static bool touch_variable(LengthFinder *finder, const ProjectFunction *variable, bool is_stored) {
    const FunctionSummary *summary = variable->summary;
    bool holds = touch_key(finder, summary->symbol,
                           summary->is_shared ? UINT32_MAX : (uint32_t)variable->number, is_stored);
    EACH (member, summary->body.members) {
        holds |= touch_key(finder, member->owner, member->offset, is_stored);
    }
    return holds || (!finder->is_whole && summary->is_shared && summary->kind == SUMMARY_VARIABLE);
}

static const FunctionList *targets_at(const LengthFlow *flow, SsaValue address) {
    const SsaInstruction *instruction = code_at(&flow->code, address);
    return instruction->opcode == SSA_ADDRESS ? flow->function->targets[instruction->a]
                                              : &no_targets;
}

static const Reference *reference_at(const LengthFlow *flow, SsaValue address) {
    const SsaInstruction *instruction = code_at(&flow->code, address);
    return instruction->opcode == SSA_ADDRESS
               ? &flow->function->summary->references.items[instruction->a]
               : NULL;
}

static bool is_unseen(const LengthFinder *finder, const LengthFlow *flow, SsaValue address) {
    const Reference *reference = reference_at(flow, address);
    return !finder->is_whole && reference && reference->kind != REFERENCE_LIBRARY &&
           !targets_at(flow, address)->count;
}

static bool touch(LengthFinder *finder, LengthFlow *flow, SsaValue pointer, bool is_stored) {
    const LoopCode *code = &flow->code;
    while (code_at(code, pointer)->opcode == SSA_ADD) {
        pointer = code_at(code, pointer)->a;
    }
    const SsaInstruction *place = code_at(code, pointer);
    if (place->opcode == SSA_MEMBER) {
        const SsaMember *member = &code->body->members.items[place->b];
        return touch_key(finder, member->owner, member->offset, is_stored);
    }
    raise_flag(finder, &flow->stores_length, is_stored && place->opcode == SSA_PARAMETER);
    if (place->opcode == SSA_STACK) {
        return touch_key(finder, flow->function->summary->symbol, pointer, is_stored);
    }
    bool holds = is_unseen(finder, flow, pointer);
    EACH (variable, *targets_at(flow, pointer)) {
        holds |= touch_variable(finder, *variable, is_stored);
    }
    return holds;
}

static bool has_scalable_assembly(const FunctionSummary *summary) {
    bool has = summary->has_assembly;
    EACH (use, summary->uses) {
        has |= use->is_instruction && use->features & (FEATURE_BIT(SVE) | FEATURE_BIT(SME));
    }
    return has;
}

static bool tells_length(const Meaning *meaning) {
    return meaning && (meaning->action == DOES_COUNT_LANES || meaning->action == DOES_TELL_LENGTH ||
                       meaning->action == DOES_SET_PATTERN || meaning->action == DOES_COUNT_ACTIVE);
}

static bool is_truth(const LoopCode *code, SsaValue value) {
    const SsaInstruction *instruction = code_at(code, value);
    return instruction->type.bits == 1 ||
           (instruction->opcode == SSA_CONVERT && is_truth(code, instruction->a));
}

/* Gives whether the result may be the length, as that of an unseen function of no data may. */
static bool follow_call(LengthFinder *finder, LengthFlow *flow, SsaValue value, Lengths *state) {
    const LoopCode *code = &flow->code;
    const SsaInstruction *call = code_at(code, value);
    const Reference *reference = reference_at(flow, call->a);
    bool returns = reference && equal(reference->symbol, "prctl");
    bool refuses = returns;
    bool stores = is_unseen(finder, flow, call->a);
    bool takes_data = false;
    EACH (target, *targets_at(flow, call->a)) {
        const LengthFlow *callee = flow_of(finder, *target);
        const FunctionSummary *summary = (*target)->summary;
        returns |= callee ? callee->returns_length
                          : summary->is_machine_code && has_scalable_assembly(summary);
        refuses |= callee && callee->refuses;
        stores |= callee && callee->stores_length;
    }
    SsaList arguments = operands_at(code, value);
    EACH (argument, arguments) {
        const SsaInstruction *own = code_at(code, *argument);
        takes_data |= own->opcode != SSA_CONSTANT;
        refuses |= flow->marks[*argument] & MARK_LENGTH && is_truth(code, *argument);
        if (stores && own->type.kind == SSA_POINTER) {
            touch(finder, flow, *argument, true);
        }
    }
    *state |= (*state != ALL_LENGTHS ? DOUBT_CALL : 0) | (refuses ? DOUBT_REFUSAL : 0);
    return returns ||
           (is_unseen(finder, flow, call->a) && !takes_data && call->type.kind == SSA_INTEGER);
}

/* Phis and memory are left unknown, so that what is decided holds on every path. */
static void decide_values(LengthFlow *flow) {
    const LoopCode *code = &flow->code;
    size_t count = code->body->instructions.count;
    flow->true_at = NEW_ARRAY(code->arena, Lengths, count);
    flow->undecided_at = NEW_ARRAY(code->arena, Lengths, count);
    LoopState state = state_open(code->arena, code);
    for (Lengths bits = SHORTEST_LENGTH; bits <= LONGEST_LENGTH; bits *= 2) {
        state_reset(&state, (BindingList){0}, bits / 8);
        for (uint32_t position = 0; position < code->graph.count; position++) {
            const SsaBlock *block = &code->body->blocks.items[code->graph.order[position]];
            for (SsaValue value = block->first; value < block->last; value++) {
                state.memory.count = 0;
                state_evaluate(&state, value);
                Linear form = state.cells[value].form;
                flow->true_at[value] |= form.constant ? bits : 0;
                flow->undecided_at[value] |= form.terms ? bits : 0;
            }
        }
    }
}

static Lengths along_edge(LengthFlow *flow, uint32_t from, uint32_t to, int depth);

static Lengths both(Lengths left, Lengths right) {
    Lengths lengths = left & right & ALL_LENGTHS;
    return lengths ? lengths | ((left | right) & ~(Lengths)ALL_LENGTHS) : 0;
}

/* The lengths at which the value may have that truth. */
static Lengths passing(LengthFlow *flow, SsaValue value, bool truth, int depth) {
    const LoopCode *code = &flow->code;
    const SsaInstruction *own = code_at(code, value);
    if (!(flow->marks[value] & MARK_LENGTH)) {
        return own->opcode == SSA_CONSTANT && (own->a != 0) != truth ? 0 : ALL_LENGTHS;
    }
    if (!flow->true_at) {
        decide_values(flow);
    }
    if (!flow->undecided_at[value]) {
        return truth ? flow->true_at[value] : ALL_LENGTHS & ~flow->true_at[value];
    }
    bool is_unary = own->opcode == SSA_CONVERT;
    bool has_number =
        (own->opcode == SSA_XOR || own->opcode == SSA_EQUAL || own->opcode == SSA_UNEQUAL) &&
        is_truth(code, own->a) && code_at(code, own->b)->opcode == SSA_CONSTANT;
    if (depth < DEEPEST_TEST && (is_unary || has_number)) {
        bool inverts = has_number && (code_at(code, own->b)->a == 0) == (own->opcode == SSA_EQUAL);
        return passing(flow, own->a, truth != inverts, depth + 1);
    }
    if (depth >= DEEPEST_TEST || own->opcode != SSA_PHI || is_loop_phi(code, value)) {
        return ALL_LENGTHS | DOUBT_TEST;
    }
    uint32_t block = code->graph.block_of[value];
    SsaList predecessors = ssa_predecessors(code->body, block);
    Lengths lengths = 0;
    for (size_t edge = 0; edge < predecessors.count; edge++) {
        lengths |= both(along_edge(flow, predecessors.items[edge], block, depth + 1),
                        passing(flow, operands_at(code, value).items[edge], truth, depth + 1));
    }
    return lengths;
}

/* A loop's bound, as in `left >= svcntw()`, is no test of the length. One with && may hold one. */
static bool is_test(const LengthFlow *flow, uint32_t block) {
    const LoopCode *code = &flow->code;
    const SsaInstruction *last = code_at(code, code->body->blocks.items[block].last);
    unsigned marks =
        last->opcode == SSA_BRANCH || last->opcode == SSA_SWITCH ? flow->marks[last->a] : 0;
    bool is_compound = marks && code_at(code, last->a)->opcode == SSA_PHI;
    uint32_t loop = is_compound ? NO_BLOCK : code->graph.nodes[block].loop;
    SsaList successors = ssa_successors(code->body, block);
    EACH (successor, successors) {
        if (marks & MARK_TURN && loop != NO_BLOCK &&
            !graph_loop_holds(&code->graph, loop, *successor)) {
            return false;
        }
    }
    return marks & MARK_LENGTH;
}

static Lengths along_edge(LengthFlow *flow, uint32_t from, uint32_t to, int depth) {
    const SsaBody *body = flow->code.body;
    const SsaInstruction *last = ssa_at(body, body->blocks.items[from].last);
    if (!is_test(flow, from)) {
        return flow->ends[from];
    }
    return both(flow->ends[from],
                last->opcode == SSA_SWITCH
                    ? ALL_LENGTHS | DOUBT_TEST
                    : passing(flow, last->a, ssa_successors(body, from).items[0] == to, depth));
}

/* Sets `is_chosen` if the length decides by which edge the block is entered. */
static Lengths lengths_into(LengthFlow *flow, uint32_t block, bool *is_chosen) {
    const Graph *graph = &flow->code.graph;
    Lengths lengths = block ? 0 : ALL_LENGTHS;
    Lengths common = ALL_LENGTHS;
    Lengths without_call = ALL_LENGTHS;
    Lengths call_doubts = 0;
    SsaList predecessors = ssa_predecessors(flow->code.body, block);
    EACH (from, predecessors) {
        if (graph->nodes[*from].position < graph->nodes[block].position) {
            Lengths edge = along_edge(flow, *from, block, 0);
            lengths |= edge;
            common &= edge;
            without_call &= edge & DOUBT_CALL ? edge : ALL_LENGTHS;
            call_doubts |= edge & DOUBT_CALL ? edge & DOUBT_TEST : 0;
        }
    }
    uint32_t above = graph->nodes[block].dominator;
    bool ends_doubt = block && graph->nodes[above].post_dominator == block &&
                      lengths & ~flow->ends[above] & DOUBT_TEST;
    *is_chosen = ends_doubt || lengths & ALL_LENGTHS & ~common;
    bool may_have_left = (ends_doubt && call_doubts) || lengths & ALL_LENGTHS & ~without_call;
    return (lengths & ~(ends_doubt ? DOUBT_TEST : 0U)) | (may_have_left ? DOUBT_REFUSAL : 0);
}

static unsigned marks_of(LengthFinder *finder, LengthFlow *flow, SsaValue value, Lengths *state) {
    const LoopCode *code = &flow->code;
    const SsaInstruction *own = code_at(code, value);
    unsigned marks = is_loop_phi(code, value) ? MARK_TURN : 0;
    for (size_t index = 0; index < ssa_operand_count(own); index++) {
        marks |= flow->marks[ssa_operand(code->body, own, index)];
    }
    bool is_tested = (*state & (ALL_LENGTHS | DOUBT_TEST)) != ALL_LENGTHS;
    bool tells = false;
    switch (own->opcode) {
    case SSA_ADD:
    case SSA_SUBTRACT:
        return flow->marks[own->a] & MARK_TURN && marks & MARK_LENGTH ? MARK_TURN | MARK_STEPS
                                                                      : marks;
    case SSA_INTRINSIC:
        tells = tells_length(code->values[value].meaning);
        break;
    case SSA_UNKNOWN:
    case SSA_CLOBBER:
        tells = own->type.kind == SSA_INTEGER && has_scalable_assembly(code->function);
        break;
    case SSA_LOAD:
        tells = own->type.kind != SSA_POINTER && touch(finder, flow, own->a, false);
        break;
    case SSA_STORE:
        touch(finder, flow, own->a, is_tested || flow->marks[own->b] & MARK_LENGTH);
        break;
    case SSA_CALL:
        tells = follow_call(finder, flow, value, state);
        raise_flag(finder, &flow->has_test,
                   *state & DOUBT_REFUSAL || flow->marks[own->a] & MARK_LENGTH);
        break;
    case SSA_SELECT:
        raise_flag(finder, &flow->has_test, flow->marks[own->a] == MARK_LENGTH);
        break;
    case SSA_RETURN:
        raise_flag(finder, &flow->returns_length, marks & MARK_LENGTH);
        raise_flag(finder, &flow->refuses, is_tested || *state & DOUBT_REFUSAL);
        break;
    default:
        break;
    }
    return marks | (tells ? MARK_LENGTH : 0);
}

static void follow_function(LengthFinder *finder, LengthFlow *flow) {
    const LoopCode *code = &flow->code;
    for (uint32_t position = 0; position < code->graph.count; position++) {
        uint32_t block = code->graph.order[position];
        const SsaBlock *extent = &code->body->blocks.items[block];
        bool is_chosen = false;
        Lengths state = lengths_into(flow, block, &is_chosen);
        for (SsaValue value = extent->first; value <= extent->last; value++) {
            bool is_choice = is_chosen && code_at(code, value)->opcode == SSA_PHI;
            add_marks(finder, flow, value,
                      marks_of(finder, flow, value, &state) | (is_choice ? MARK_LENGTH : 0));
        }
        flow->ends[block] = state;
        raise_flag(finder, &flow->has_test, is_test(flow, block));
    }
    finder->has_test |= flow->has_test;
}

/* Most functions of a project have nothing to do with the length, and get no graph. */
static bool may_meet_length(LengthFinder *finder, const ProjectFunction *function) {
    const FunctionSummary *summary = function->summary;
    bool may = !finder->is_whole || has_scalable_assembly(summary);
    EACH (name, summary->body.names) {
        may = may || tells_length(meaning_named(finder->meanings, *name));
    }
    EACH (member, summary->body.members) {
        may = may || touch_key(finder, member->owner, member->offset, false);
    }
    for (size_t index = 0; index < summary->references.count && !may; index++) {
        may = equal(summary->references.items[index].symbol, "prctl");
        EACH (target, *function->targets[index]) {
            const FunctionSummary *other = (*target)->summary;
            const LengthFlow *flow = flow_of(finder, *target);
            may |= flow ? flow->returns_length || flow->stores_length || flow->refuses
                   : other->kind == SUMMARY_FUNCTION ? has_scalable_assembly(other)
                                                     : touch_variable(finder, *target, false);
        }
    }
    return may;
}

static LengthFlow *flow_open(LengthFinder *finder, const ProjectFunction *function) {
    Arena *arena = finder->arena;
    const SsaBody *body = &function->summary->body;
    LengthFlow *flow = NEW(arena, LengthFlow);
    *flow = (LengthFlow){
        code_open(arena, function->summary, &function->unit->summaries, finder->meanings), function,
        NEW_ARRAY(arena, uint8_t, body->instructions.count),
        .ends = NEW_ARRAY(arena, Lengths, body->blocks.count)};
    map_put_bytes(arena, &finder->flows, (const void *)&function, sizeof function, flow);
    return flow;
}

LengthFinder *lengths_open(const Project *project, Meanings *meanings, bool is_whole) {
    LengthFinder *finder = NEW(project->arena, LengthFinder);
    *finder = (LengthFinder){project->arena, meanings, is_whole, .is_changed = true};
    while (finder->is_changed) {
        finder->is_changed = false;
        EACH (each, project->functions) {
            const FunctionSummary *summary = (*each)->summary;
            LengthFlow *flow = flow_of(finder, *each);
            if (!flow && summary->body.blocks.count && !summary->is_machine_code &&
                (*each)->unit->arch == meanings->arch && may_meet_length(finder, *each)) {
                flow = flow_open(finder, *each);
            }
            if (flow) {
                follow_function(finder, flow);
            }
        }
    }
    return finder;
}

bool follows_length(LengthFinder *finder, const ProjectFunction *function, SsaValue value) {
    const LengthFlow *flow = flow_of(finder, function);
    return flow && flow->marks[value] & (MARK_LENGTH | MARK_STEPS);
}

bool tests_length(LengthFinder *finder, const ProjectFunction *function) {
    const LengthFlow *flow = flow_of(finder, function);
    return flow && flow->has_test;
}

static Lengths lengths_within(LengthFinder *finder, const LengthFlow *flow, uint32_t block,
                              int depth);

/* An address that is kept may be chosen by a test somewhere else. */
static Lengths lengths_of_use(LengthFinder *finder, const LengthFlow *user, SsaValue address,
                              int depth) {
    const LoopCode *code = &user->code;
    uint32_t block = code->graph.block_of[address];
    Lengths lengths = lengths_within(finder, user, block == NO_BLOCK ? 0 : block, depth);
    EACH (use, code->values[address].users) {
        const SsaInstruction *call = code_at(code, *use);
        bool is_call = call->opcode == SSA_CALL && call->a == address;
        if (!is_call && lengths == ALL_LENGTHS && finder->has_test) {
            return 0;
        }
        SsaList arguments = is_call ? operands_at(code, *use) : (SsaList){0};
        EACH (argument, arguments) {
            lengths = follows_length(finder, user->function, *argument) ? 0 : lengths;
        }
    }
    return lengths;
}

static Lengths lengths_of_users(LengthFinder *finder, const ProjectFunction *function, int depth) {
    Lengths lengths = function->users.count ? 0 : ALL_LENGTHS;
    EACH (each, function->users) {
        const LengthFlow *user = flow_of(finder, *each);
        lengths |= user || finder->has_test ? 0 : ALL_LENGTHS;
        for (SsaValue value = 1; user && value < user->code.body->instructions.count; value++) {
            EACH (target, *targets_at(user, value)) {
                lengths |= *target == function ? lengths_of_use(finder, user, value, depth) : 0;
            }
        }
    }
    return lengths;
}

static Lengths lengths_within(LengthFinder *finder, const LengthFlow *flow, uint32_t block,
                              int depth) {
    const ProjectFunction *function = flow->function;
    Lengths *entry = map_get_bytes(&finder->entries, (const void *)&function, sizeof function);
    if (!entry && depth < MOST_CALLERS_DEEP) {
        entry = NEW(finder->arena, Lengths); /* none, while a recursion comes back */
        map_put_bytes(finder->arena, &finder->entries, (const void *)&function, sizeof function,
                      entry);
        *entry = lengths_of_users(finder, function, depth + 1);
    }
    return entry && !(flow->ends[block] & (DOUBT_TEST | DOUBT_REFUSAL)) ? flow->ends[block] & *entry
                                                                        : 0;
}

Lengths lengths_at(LengthFinder *finder, const ProjectFunction *function, uint32_t block) {
    const LengthFlow *flow = flow_of(finder, function);
    return flow ? lengths_within(finder, flow, block, 0) : 0;
}
