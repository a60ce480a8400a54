#include "sema/loops/lanes.h"

enum { MOST_TURNS = 300, DEEPEST_CHAIN = 6, LONGEST_TRIED = 64 };

typedef enum {
    LANES_FILLED, /* all hold data */
    LANES_BLANK,  /* those that the predicate has off are 0 */
    LANES_SPOILT, /* they are undefined, or have lost their sums */
} LanesKind;

/* A vector's mark. Nothing is known of one that has none. */
typedef struct {
    LanesKind kind;
    Predicate predicate;
    SsaValue origin, accumulator;
    bool has_sums; /* an accumulator that has been updated */
} Lanes;

typedef struct {
    const bool *is_update; /* by value: it gives an accumulator's next value */
    InactiveRead witness;
    InactiveReadList found;
} LaneFollower;

static const Lanes filled = {LANES_FILLED};

/* Whether `to` is reached from the value through phis and the operands of intrinsics. */
static bool comes_from(const LoopCode *code, SsaValue value, SsaValue to, int depth) {
    const SsaInstruction *instruction = code_at(code, value);
    if (value == to) {
        return true;
    }
    if (depth == DEEPEST_CHAIN || !is_data_vector(instruction->type) || is_loop_phi(code, value) ||
        (instruction->opcode != SSA_PHI && instruction->opcode != SSA_INTRINSIC)) {
        return false;
    }
    SsaList operands = operands_at(code, value);
    EACH (operand, operands) {
        if (comes_from(code, *operand, to, depth + 1)) {
            return true;
        }
    }
    return false;
}

static bool is_carried(const LoopCode *code, SsaValue phi) {
    SsaList operands = operands_at(code, phi);
    EACH (operand, operands) {
        if (*operand != phi && comes_from(code, *operand, phi, 0)) {
            return true;
        }
    }
    return false;
}

bool is_accumulator(const LoopCode *code, SsaValue value) {
    return is_loop_phi(code, value) && is_data_vector(code_at(code, value)->type) &&
           is_carried(code, value);
}

static const bool *find_updates(const LoopCode *code) {
    bool *is_update = NEW_ARRAY(code->arena, bool, code->body->instructions.count);
    for (SsaValue phi = 1; phi < code->body->instructions.count; phi++) {
        SsaList operands = is_accumulator(code, phi) ? operands_at(code, phi) : (SsaList){0};
        EACH (operand, operands) {
            is_update[*operand] |= comes_from(code, *operand, phi, 0);
        }
    }
    return is_update;
}

static bool is_partial(const LoopState *state, Predicate predicate) {
    return predicate.kind == PREDICATE_DATA ||
           (predicate.kind == PREDICATE_PREFIX && !predicate.is_inverse && predicate.active &&
            predicate.active < state->vector_bytes);
}

/* Whether `wide` is sure to have a lane on that `narrow` has off. */
static bool exceeds(const LoopState *state, Predicate wide, Predicate narrow) {
    if (is_full(state, wide)) {
        return true;
    }
    if (!wide.kind || wide.kind != narrow.kind) {
        return false;
    }
    if (wide.is_inverse != narrow.is_inverse) {
        return wide.active == narrow.active;
    }
    return wide.kind == PREDICATE_PREFIX && !wide.is_inverse && wide.active > narrow.active;
}

static const Lanes *lanes_of(const LoopState *state, SsaValue value) {
    return state->cells[value].mark;
}

static const Lanes *spoilt_under(const LoopState *state, SsaValue value, Predicate predicate) {
    const Lanes *lanes = lanes_of(state, value);
    return lanes && lanes->kind == LANES_SPOILT && exceeds(state, predicate, lanes->predicate)
               ? lanes
               : NULL;
}

/* A product, a minimum or a mask hides a lane if its other operand is blank there. */
static bool always_bears(Action action, unsigned index) {
    switch (action) {
    case DOES_ADD_PRODUCT:
    case DOES_SUBTRACT_PRODUCT:
        return index == 0;
    case DOES_REINTERPRET:
    case DOES_ADD:
    case DOES_SUBTRACT:
    case DOES_DIFFERENCE:
    case DOES_ADD_DIFFERENCE:
    case DOES_ADD_SUM:
    case DOES_ADD_SHIFTED:
    case DOES_MIX:
        return true;
    default:
        return false;
    }
}

/* The operands from `first` on, in the lanes that the predicate has on. */
static const Lanes *combined(const LoopState *state, SsaValue value, unsigned first,
                             Predicate predicate) {
    const LoopCode *code = state->code;
    Action action = action_at(code, value);
    const Lanes *spoilt = NULL;
    bool may_hide = false;
    bool is_filled = true;
    for (unsigned index = first; data_operand(code, value, index); index++) {
        SsaValue operand = data_operand(code, value, index);
        const Lanes *lanes = lanes_of(state, operand);
        const Lanes *own = spoilt_under(state, operand, predicate);
        if (own && always_bears(action, index - first)) {
            return own;
        }
        spoilt = spoilt ? spoilt : own;
        bool is_open =
            code_at(code, operand)->type.lanes && !own && (!lanes || lanes->kind != LANES_FILLED);
        may_hide |= is_open && !always_bears(action, index - first);
        is_filled &= !is_open;
    }
    return spoilt ? (may_hide ? NULL : spoilt) : is_filled ? &filled : NULL;
}

static const Lanes *new_lanes(const LoopState *state, Lanes lanes) {
    return arena_copy(state->code->arena, &lanes, sizeof lanes);
}

/* Whether the result takes the operand's place: nothing else reads that operand afterwards. */
static bool replaces(const LoopCode *code, SsaValue result, SsaValue operand) {
    uint32_t block = code->graph.block_of[result];
    uint32_t position = code->graph.nodes[block].position;
    EACH (user, code->values[operand].users) {
        uint32_t own = code->graph.block_of[*user];
        bool is_later = own == block ? *user > result : code->graph.nodes[own].position > position;
        /* After its loop, a phi holds the result. */
        uint32_t head = is_loop_phi(code, operand) ? code->graph.block_of[operand] : NO_BLOCK;
        is_later &= head == NO_BLOCK || !loop_holds_value(code, head, result) ||
                    loop_holds_value(code, head, *user);
        if (is_later && code_at(code, *user)->opcode != SSA_PHI) {
            return false;
        }
    }
    return true;
}

static SsaValue lost_accumulator(const LoopState *state, SsaValue value, char form) {
    const LoopCode *code = state->code;
    for (unsigned index = form == 'm'; data_operand(code, value, index); index++) {
        SsaValue operand = data_operand(code, value, index);
        const Lanes *lanes = lanes_of(state, operand);
        if (lanes && lanes->has_sums && replaces(code, value, operand) &&
            (form == 'z' || operand != data_operand(code, value, 0))) {
            return operand;
        }
    }
    return 0;
}

static const Lanes *of_predicated(const LoopState *state, SsaValue value, Predicate predicate) {
    const LoopCode *code = state->code;
    char form = code->values[value].meaning->form;
    bool takes_inactive_first =
        form == 'm' && operands_at(code, value).items[0] != predicate_operand(code, value) &&
        (action_at(code, value) != DOES_ADD_PRODUCT);
    const Lanes *active = combined(state, value, takes_inactive_first, predicate);
    if (is_full(state, predicate) || (active && active->kind == LANES_SPOILT)) {
        return active;
    }
    const Lanes *kept = form == 'm' ? lanes_of(state, data_operand(code, value, 0)) : NULL;
    if (!is_partial(state, predicate)) {
        return predicate.kind == PREDICATE_PREFIX && !predicate.is_inverse ? kept : NULL;
    }
    if (form == 'x') {
        return new_lanes(state, (Lanes){LANES_SPOILT, predicate, value});
    }
    SsaValue lost = is_counting(code, predicate) && !(kept && kept->has_sums)
                        ? lost_accumulator(state, value, form)
                        : 0;
    if (lost) {
        return new_lanes(state, (Lanes){LANES_SPOILT, predicate, value, lost});
    }
    if (form == 'z') {
        return new_lanes(state, (Lanes){LANES_BLANK, predicate});
    }
    Predicate others = predicate;
    others.is_inverse ^= true;
    return kept && kept->kind == LANES_SPOILT
               ? spoilt_under(state, data_operand(code, value, 0), others)
               : kept;
}

static const Lanes *of_result(const LoopState *state, SsaValue value) {
    const LoopCode *code = state->code;
    SsaValue governing = predicate_operand(code, value);
    Predicate all = {PREDICATE_PREFIX, 0, state->vector_bytes};
    Predicate predicate = governing ? state->cells[governing].predicate : all;
    switch (action_at(code, value)) {
    case DOES_LOAD:
        return is_full(state, predicate) ? &filled
                                         : new_lanes(state, (Lanes){LANES_BLANK, predicate});
    case DOES_SPLAT:
        return governing ? NULL : &filled;
    case DOES_SELECT: {
        const Lanes *chosen = spoilt_under(state, data_operand(code, value, 0), predicate);
        predicate.is_inverse ^= true;
        return chosen ? chosen : spoilt_under(state, data_operand(code, value, 1), predicate);
    }
    case DOES_SHUFFLE:
    case DOES_TAKE_LOW_BITS:
        return NULL;
    default:
        break;
    }
    const Meaning *meaning = code->values[value].meaning;
    if (meaning->takes_half) {
        return NULL;
    }
    if (!governing) {
        return meaning->action ? combined(state, value, 0, all) : NULL;
    }
    return meaning->form ? of_predicated(state, value, predicate) : NULL;
}

/* A reduction after a loop, under the predicate with which that loop ended. */
static bool skips_sums(const LoopState *state, SsaValue reader, const Lanes *lanes,
                       Predicate predicate) {
    const LoopCode *code = state->code;
    uint32_t head = lanes && lanes->has_sums && lanes->origin
                        ? code->graph.nodes[code->graph.block_of[lanes->origin]].loop
                        : NO_BLOCK;
    return head != NO_BLOCK && !pointer_operand(code, reader) && is_counting(code, predicate) &&
           predicate.kind == PREDICATE_PREFIX && !predicate.is_inverse &&
           !is_full(state, predicate) && loop_holds_value(code, head, predicate.maker) &&
           code->values[predicate.maker].varies && !loop_holds_value(code, head, reader);
}

/* The mark of an accumulator's new value. It has an origin once a turn has filled all lanes. */
static const Lanes *with_sums(const LoopState *state, SsaValue update, const Lanes *lanes) {
    Predicate predicate = state->cells[predicate_operand(state->code, update)].predicate;
    bool fills = is_counting(state->code, predicate) && is_full(state, predicate);
    return lanes && lanes->has_sums && !fills
               ? lanes
               : new_lanes(state,
                           (Lanes){LANES_FILLED, .origin = fills ? update : 0, .has_sums = true});
}

static void note_read(LoopRun *run, SsaValue reader) {
    LaneFollower *follower = run->plan.observer;
    const LoopState *state = &run->state;
    const LoopCode *code = state->code;
    SsaValue governing = predicate_operand(code, reader);
    Predicate predicate = governing ? state->cells[governing].predicate
                                    : (Predicate){PREDICATE_PREFIX, 0, state->vector_bytes};
    /* A scratch array is read only as far as the code cares to. */
    SsaValue object = state->cells[pointer_operand(code, reader)].object;
    /* Two tests that we cannot decide may exclude each other. */
    if ((object && object_size(code, object)) || code_at(code, object)->opcode == SSA_STACK ||
        (run->has_guessed[BEFORE_GOAL] && run->has_guessed[AFTER_GOAL] &&
         !graph_dominates(&code->graph, run->goal, code->graph.block_of[reader]) &&
         code->graph.nodes[run->goal].post_dominator != code->graph.block_of[reader])) {
        return;
    }
    EACH (read, follower->found) {
        if (read->reader == reader) {
            return;
        }
    }
    for (unsigned index = 0; data_operand(code, reader, index); index++) {
        SsaValue operand = data_operand(code, reader, index);
        bool is_skipped = skips_sums(state, reader, lanes_of(state, operand), predicate);
        const Lanes *lanes = is_skipped
                                 ? new_lanes(state, (Lanes){LANES_FILLED, predicate,
                                                            lanes_of(state, operand)->origin})
                                 : spoilt_under(state, operand, predicate);
        if (lanes && code->graph.block_of[lanes->origin] == run->goal) {
            InactiveRead read = follower->witness;
            read.reader = reader;
            read.is_skipped = is_skipped;
            read.origin = lanes->origin;
            read.accumulator = lanes->accumulator;
            read.maker = lanes->predicate.maker;
            read.active = lanes->predicate.kind == PREDICATE_DATA ? -1 : lanes->predicate.active;
            PUSH(code->arena, follower->found, read);
            return;
        }
    }
}

static void observe(LoopRun *run, SsaValue value) {
    const LaneFollower *follower = run->plan.observer;
    LoopState *state = &run->state;
    Action action = action_at(state->code, value);
    SsaType type = code_at(state->code, value)->type;
    state->accesses.count = 0;
    if (action == DOES_STORE || action == DOES_SCATTER ||
        (!type.lanes && (action == DOES_SUM || action == DOES_ADD_SUM || action == DOES_REDUCE))) {
        note_read(run, value);
    } else if (is_data_vector(type)) {
        const Lanes *lanes = of_result(state, value);
        if (follower->is_update[value] && (!lanes || lanes->kind == LANES_FILLED)) {
            lanes = with_sums(state, value, lanes);
        }
        state->cells[value].mark = lanes;
    }
}

/* The predicates under which the block may spoil lanes, unless they are plainly all true. */
static ValueList risky_predicates(const LoopCode *code, uint32_t block) {
    ValueList predicates = {0};
    const SsaBlock *extent = &code->body->blocks.items[block];
    for (SsaValue value = extent->first; value < extent->last; value++) {
        const Meaning *meaning = code->values[value].meaning;
        SsaValue predicate = meaning && meaning->form && meaning->action != DOES_LOAD &&
                                     is_data_vector(code_at(code, value)->type)
                                 ? predicate_operand(code, value)
                                 : 0;
        if (predicate && action_at(code, predicate) != DOES_SET_ALL) {
            PUSH(code->arena, predicates, predicate);
        }
    }
    return predicates;
}

/* Counts that leave a remainder, in the first vector and after loops that take several a turn. */
static void try_count(LoopRun *run, LaneFollower *follower, const Count *count) {
    static const int64_t counts[] = {1, 3, 5, 17, 35, 67, 131, 260};
    for (int64_t bytes = SEGMENT_BYTES; bytes <= LONGEST_TRIED; bytes *= 2) {
        for (size_t index = 0; index < (count->symbol ? COUNT_OF(counts) : 1); index++) {
            LoopPlan plan = {.vector_bytes = bytes,
                             .most_turns = MOST_TURNS,
                             .observe = observe,
                             .observer = follower};
            follower->witness =
                (InactiveRead){.count = *count, .n = counts[index], .vector_bytes = bytes};
            run_with(run, plan_for_count(run->state.code, plan, count, counts[index]));
        }
        if (!run->state.code->is_scalable) {
            break;
        }
    }
}

InactiveReadList inactive_reads(const LoopCode *code) {
    LaneFollower follower = {0};
    for (uint32_t position = 0; position < code->graph.count; position++) {
        uint32_t block = code->graph.order[position];
        ValueList predicates = risky_predicates(code, block);
        if (!predicates.count) {
            continue;
        }
        follower.is_update = follower.is_update ? follower.is_update : find_updates(code);
        LoopRun run = run_open(code->arena, code, block);
        CountList counts = counts_behind(&run, predicates, 1);
        try_count(&run, &follower, &(Count){0});
        EACH (count, counts) {
            try_count(&run, &follower, count);
        }
    }
    return follower.found;
}
