#include "sema/solver/inlining.h"

/* In instructions. */
enum { TINY = 80, SMALL = 400, BULK = 600, MEDIUM = 3000, LARGE = 20000 };
enum { DEEPEST_IN_PLACE = 24, DEEPEST_HELPER = 6, NOTABLE_DEPTH = 2 };
enum { FARTHEST_QUERY = 8, FARTHEST_DETECTION = 4, SHARE_IN_PLACE = 128, LARGEST_SHARE = 16 };

static size_t size_of(const Symbol *symbol) {
    return symbol->function->summary->body.instructions.count;
}

bool is_bulk(const Symbol *symbol) {
    const FunctionSummary *summary = symbol->function->summary;
    return summary->is_built && summary->has_loop &&
           size_of(symbol) > (symbol->is_prober ? MEDIUM : BULK);
}

bool is_close(const Solver *solver, const Symbol *symbol) {
    /* Most of what is next to a kernel in a built file is long, and has no test. */
    bool is_built = symbol->function && symbol->function->summary->is_built;
    return solver->slice.effort == EFFORT_CLOSE || (symbol->kernel_distance <= 1 && !is_built) ||
           symbol->test_distance <= 1;
}

bool is_query(const Symbol *symbol) {
    return !symbol_leads(symbol) &&
           (symbol->test_distance <= 2 ||
            (symbol->test_distance <= FARTHEST_QUERY && size_of(symbol) <= TINY));
}

/* A probe for SIGILL is the only kernel that such code leads to. */
bool is_detection(const Solver *solver, const Symbol *symbol) {
    return symbol->system_distance <= FARTHEST_DETECTION && size_of(symbol) <= SMALL &&
           !symbol->function->summary->is_built &&
           (!symbol_leads(symbol) || solver->slice.catches_illegal);
}

bool is_under_test(const Frame *frame) {
    return frame->is_under_test || frame->entered & ~cond_worlds(&frame->flow.path) & WORLD_MUTE;
}

Given weigh_arguments(Frame *frame, const Symbol *callee, Arguments arguments) {
    Given given = {0};
    bool has_object = false;
    for (size_t index = 0; index < arguments.count; index++) {
        const Value *value = arguments.items[index];
        if (!symbol_reads(callee, index)) {
            continue;
        }
        bool is_worth = is_notable(frame, value, NOTABLE_DEPTH);
        given.is_notable |= is_worth;
        given.has_notable_pointer |= is_worth && value->has_pointer;
        EACH_ATOM(part, atom, value->has_pointer ? value : frame->values->nothing) {
            given.has_private |=
                is_private(atom->object) && !object_at(frame, atom->object)->is_escaped;
            has_object |= is_private(atom->object) && !atom->is_vague;
        }
    }
    /* What it does to the object is an answer, as when it adds a feature to a set. */
    given.is_tested = has_object && !symbol_leads(callee) &&
                      !callee->function->summary->is_machine_code && is_under_test(frame);
    return given;
}

static bool can_run_in_place(const Frame *frame, const Symbol *callee) {
    for (const Frame *outer = frame; outer; outer = outer->caller) {
        if (outer->symbol == callee) {
            return false;
        }
    }
    return frame->depth < DEEPEST_IN_PLACE;
}

/* Its answers may pass through any number of small wrappers, as those of std::optional. One that
 * makes an object is none. */
static bool is_part_of_detection(const Frame *frame, const Symbol *callee, Given given) {
    return frame->is_detecting && (given.has_private || !callee->returns_pointer) &&
           (is_detection(frame->solver, callee) ||
            (!symbol_leads(callee) && size_of(callee) <= TINY));
}

static size_t largest_in_place(const Frame *frame, const Symbol *callee, Given given) {
    Effort effort = frame->solver->slice.effort;
    /* A lazy detection is named at each test. An activation runs it once for them all. */
    if (callee->work_in_place > frame->solver->budget / SHARE_IN_PLACE && !given.has_private &&
        !given.is_notable && symbol_is_relevant(callee)) {
        return 0;
    }
    if (callee->work_in_place > frame->solver->budget / LARGEST_SHARE && !is_query(callee) &&
        callee->function->summary->has_loop) {
        return 0;
    }
    if (!has_fuel(frame)) {
        return is_query(callee) && callee->test_distance <= 1 ? TINY : 0;
    }
    if (effort != EFFORT_CLOSE && !given.is_notable && is_part_of_detection(frame, callee, given)) {
        return SMALL;
    }
    if (effort == EFFORT_CLOSE) {
        return symbol_is_relevant(callee) || given.is_notable ? LARGE : SMALL;
    }
    /* Work that only passes a level on to its kernels is the same for all its callers. */
    if (symbol_leads(callee) && callee->function->summary->has_loop && !given.has_notable_pointer &&
        callee->test_distance > 1) {
        return 0;
    }
    if (given.is_notable) {
        return given.has_private || given.has_notable_pointer ? MEDIUM : SMALL;
    }
    if (given.is_tested && !callee->is_prober) {
        return SMALL;
    }
    if (is_query(callee) && (frame->is_close || given.has_private)) {
        return callee->is_prober ? MEDIUM : SMALL;
    }
    if (callee->region.is_hot ||
        (effort == EFFORT_ALL && given.has_private && callee->kernel_distance <= 1)) {
        return SMALL;
    }
    bool is_helper = frame->is_close && frame->depth < DEEPEST_HELPER && effort == EFFORT_ALL &&
                     !symbol_leads(callee);
    return is_helper || (callee->test_distance <= 4 && given.has_private && !symbol_leads(callee))
               ? TINY
               : 0;
}

/* Its SIGILL is seen only if it runs in place. */
static bool is_part_of_probe(const Frame *frame, const Symbol *callee) {
    const Value *handler = frame->flow.state.handler;
    bool may_trap = handler && handler->has_pointer && symbol_leads(callee) &&
                    (has_landing(frame) || callee->sets_jump);
    bool may_set_handler = callee->catches_signals && frame->symbol && frame->symbol->is_prober;
    return frame->solver->slice.catches_illegal && has_fuel(frame) && size_of(callee) <= MEDIUM &&
           (may_trap || may_set_handler || frame->run->is_in_handler);
}

CallMode call_mode(Frame *frame, const Symbol *callee, Invocation call, Given given) {
    bool is_safe = symbol_leads(callee) && is_safe_unread(frame, callee, &frame->flow.path);
    bool is_probe = is_part_of_probe(frame, callee);
    bool matters = given.is_notable || given.is_tested || is_probe ||
                   is_part_of_detection(frame, callee, given) ||
                   (frame->is_close && is_query(callee));
    if (!callee->function->summary->body.blocks.count ||
        (is_safe && callee->function->is_dispatched) ||
        (!matters && symbol_is_relevant(callee) && symbol_is_far(&frame->solver->slice, callee))) {
        return CALL_UNREAD;
    }
    if (can_run_in_place(frame, callee) &&
        (call.is_forced_in || is_probe ||
         size_of(callee) <= largest_in_place(frame, callee, given))) {
        return CALL_IN_PLACE;
    }
    return given.is_notable || (symbol_is_relevant(callee) && !is_safe) ? CALL_BY_ACTIVATION
                                                                        : CALL_UNREAD;
}

bool wants_constants(const Frame *frame, const Symbol *callee, Arguments arguments) {
    const Slice *slice = &frame->solver->slice;
    bool has_raw_answer = false;
    EACH (argument, arguments) {
        has_raw_answer |= is_raw_answer(frame, *argument);
    }
    bool may_probe = slice->catches_illegal && callee->system_distance != FAR;
    return has_raw_answer || callee->region.is_hot || slice->effort == EFFORT_CLOSE ||
           (callee->test_distance <= 2 && !symbol_leads(callee)) ||
           (may_probe && size_of(callee) <= TINY) ||
           (slice->effort == EFFORT_ALL && callee->kernel_distance <= 1);
}
