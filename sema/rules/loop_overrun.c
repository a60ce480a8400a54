#include "sema/judge/vector_code.h"
#include "sema/loops/evolution.h"
#include "sema/rules/rule.h"

enum { MOST_OBJECT_TURNS = 8192, DEEPEST_MOVE = 4 };

typedef enum {
    BY_BOUND,
    BY_WRAPPING,
    BY_COUNTDOWN,
    BY_REMAINDER,
    BY_LACK_OF_PREDICATE,
    BY_STALE_PREDICATE,
    BY_OBJECT
} OverrunCause;

typedef struct {
    OverrunCause cause;
    MemoryAccess access;
    int64_t n;
    int64_t limit;    /* the first offset from the buffer's symbol that is not the buffer's */
    bool descends;    /* then it is the last that is */
    SsaValue witness; /* the access that shows where the end is, or 0 */
} Overrun;

static const Overrun *kept(const LoopSurvey *survey, Overrun overrun) {
    return arena_copy(survey->code->arena, &overrun, sizeof overrun);
}

/* Whether the vector was loaded lane by lane, and since then only moved. */
static bool is_padded(const LoopCode *code, SsaValue vector, int depth) {
    const SsaInstruction *own = code_at(code, vector);
    Action action = action_at(code, vector);
    bool moves = own->opcode == SSA_RESULT || own->opcode == SSA_PHI ||
                 (action >= DOES_REINTERPRET && action <= DOES_SHUFFLE);
    for (size_t index = 0; depth < DEEPEST_MOVE && index < ssa_operand_count(own); index++) {
        SsaValue operand = ssa_operand(code->body, own, index);
        if (action == DOES_LOAD ? is_data_vector(code_at(code, operand)->type)
                                : moves && is_padded(code, operand, depth + 1)) {
            return true;
        }
    }
    return false;
}

/* Its author knows of the end if a store puts back, under a mask, what was there. So does one who
 * packs the last elements into a layout of whole vectors. */
static bool stores_new_lanes(const LoopCode *code, SsaValue store) {
    SsaValue vector = is_access(code, store) ? data_operand(code, store, 1) : 0;
    return vector && action_at(code, vector) != DOES_SELECT && !is_padded(code, vector, 0);
}

/* A load may be wider than its stride on purpose, and so may that of a remainder. */
static const Overrun *past(const LoopSurvey *survey, const Stream *stream, const Footprint *print,
                           const Footprint *right, OverrunCause cause) {
    int64_t end = expected_end(survey, stream, right, print->n);
    int64_t strides = print->turns * stream->stride;
    int64_t unit = stream->stride / survey->period;
    bool is_store = stream->first.is_store;
    /* A tail that leaves gaps, as for an alpha channel, may stop inside the last record. */
    int64_t slack =
        unit && (!is_store || (stream->pace.grain && !stream->pace.is_dense)) ? unit - 1 : 0;
    bool in_loop = print->loop_end > end + slack && (is_store || strides > end + slack);
    bool in_tail = is_store && print->tail_end > end + slack &&
                   stores_new_lanes(survey->code, print->last_in_tail.value);
    if (!print->is_valid || print->is_forced || (!in_loop && !in_tail)) {
        return NULL;
    }
    /* A loop that runs away is shown by its first turn too many. */
    MemoryAccess access = in_loop ? print->last_in_loop : print->last_in_tail;
    int64_t excess = in_loop ? (print->loop_end - end - 1) / stream->stride * stream->stride : 0;
    access.address.constant += stream->descends ? excess : -excess;
    SsaValue witness = right->tail_end ? right->last_in_tail.value : 0;
    return kept(survey, (Overrun){in_loop ? cause : BY_REMAINDER, access, print->n,
                                  print->origin.constant + (stream->descends ? -end : end),
                                  stream->descends, in_loop ? witness : 0});
}

/* With `block <= n / 4`, a tail that goes on from the same pointer is pushed past the end too. */
static bool takes_extra_block(const LoopSurvey *survey, const Stream *stream) {
    const LoopCode *code = survey->code;
    const SsaInstruction *test = code_at(code, loop_test(code, survey->head));
    const SsaInstruction *bound =
        code_at(code, test->opcode == SSA_AT_MOST ? value_unconverted(code, test->b) : 0);
    return (bound->opcode == SSA_DIVIDE || bound->opcode == SSA_SHIFT_RIGHT) &&
           value_unconverted(code, bound->a) == survey->count.value &&
           stream->pace.takes_each_once &&
           expected_end(survey, stream, &stream->pace.proof, 0) == stream->stride;
}

/* Its tail shows that any count is meant, and where the data ends. */
static const Overrun *past_tail(const LoopSurvey *survey, const Stream *stream) {
    const Overrun *overrun = NULL;
    Footprint right = stream->pace.proof;
    right.n += takes_extra_block(survey, stream) ? survey->period : 0;
    EACH (print, stream->footprints) {
        if (!overrun && print->n % stream->pace.grain == 0) {
            overrun = past(survey, stream, print, &right, BY_BOUND);
        }
    }
    return overrun;
}

/* No contract can make a remainder right that passes the end whenever it runs. */
static const Overrun *past_in_remainder(const LoopSurvey *survey, const Stream *stream) {
    /* What differs between two counts with one remainder has a bound of its own. */
    if (stream->footprints.items->tail_bytes != LAST(stream->footprints).tail_bytes) {
        return NULL;
    }
    const Footprint *right = NULL;
    EACH (print, stream->footprints) {
        if (print->is_valid && !print->tail_end &&
            (!right ||
             footprint_reach(stream, print) > expected_end(survey, stream, right, print->n))) {
            right = print;
        }
    }
    const Overrun *first = NULL;
    EACH (print, stream->footprints) {
        if (right && print->tail_end && !print->is_forced) {
            const Overrun *overrun = past(survey, stream, print, right, BY_REMAINDER);
            if (!overrun || overrun->cause != BY_REMAINDER || print->loop_end > right->loop_end) {
                return NULL;
            }
            /* A count of bytes rises by whole elements. */
            bool is_whole =
                print->n * stream->stride % (survey->period * stream->first.element) == 0;
            first = first || !is_whole ? first : overrun;
        }
    }
    return first;
}

static const Overrun *past_in_partial_turn(const LoopSurvey *survey, const Stream *stream) {
    const Footprint *right = NULL;
    EACH (print, stream->footprints) {
        right = print->is_valid && !print->has_partial_turn && !right ? print : right;
    }
    const Overrun *overrun = NULL;
    EACH (print, stream->footprints) {
        if (right && !overrun && print->has_partial_turn && !print->last_in_loop.counter &&
            right->loop_end == footprint_reach(stream, right)) {
            overrun = past(survey, stream, print, right, BY_LACK_OF_PREDICATE);
        }
    }
    return overrun;
}

/* A predicate that is made from the whole count shows that any count is meant. */
static const Overrun *past_stale_predicate(const LoopSurvey *survey, const Stream *stream) {
    const LoopCode *code = survey->code;
    SsaValue maker = stream->first.counter;
    const Footprint *prints = stream->footprints.items;
    bool is_stale =
        maker && !code->values[maker].varies && prints->is_valid &&
        value_unconverted(code, LAST(operands_at(code, maker))) == survey->count.value &&
        stream->stride == stream->span;
    return is_stale ? past(survey, stream, &prints[1], prints, BY_STALE_PREDICATE) : NULL;
}

static void watch_objects(LoopRun *run, SsaValue value) {
    LoopState *state = &run->state;
    Overrun *overrun = run->plan.observer;
    const MemoryAccess *access = state->accesses.count ? &LAST(state->accesses) : NULL;
    state->accesses.count = 0;
    if (!access || access->value != value || !access->turn || !access->size || !access->object ||
        overrun->access.value || run->has_guessed[IN_GOAL] || run->has_guessed[AFTER_GOAL] ||
        !state->code->values[pointer_operand(state->code, value)].varies) {
        return;
    }
    const SsaInstruction *object = code_at(state->code, access->object);
    Linear start = state->cells[access->object].form;
    start.constant -= object->opcode == SSA_ADDRESS ? (int32_t)object->b : 0;
    int64_t size = (int64_t)object_size(state->code, access->object);
    int64_t offset = access->address.constant - start.constant;
    if (size >= access->size && start.terms == access->address.terms &&
        (offset + access->size > size || offset < 0)) {
        *overrun = (Overrun){BY_OBJECT, *access, 0, offset < 0 ? 0 : size, offset < 0};
        overrun->access.address.constant = offset;
        overrun->access.root = access->object;
    }
}

static const Overrun *past_object(const LoopSurvey *survey) {
    bool has_object = false;
    EACH (stream, survey->streams) {
        has_object |= stream->first.object && object_size(survey->code, stream->first.object);
    }
    if (!has_object || survey->period) {
        return NULL;
    }
    Overrun overrun = {0};
    LoopRun run = run_open(survey->code->arena, survey->code, survey->head);
    run_with(&run, (LoopPlan){.vector_bytes = survey->vector_bytes,
                              .most_turns = MOST_OBJECT_TURNS,
                              .observe = watch_objects,
                              .observer = &overrun});
    return overrun.access.value ? kept(survey, overrun) : NULL;
}

/* A buffer that a later loop loads back is a scratch area, which is padded as a rule. */
static bool is_loaded_back(const LoopSurvey *survey, const Stream *stream) {
    const LoopCode *code = survey->code;
    const GraphNode *own = &code->graph.nodes[survey->head];
    SsaValue root = pointer_root(code, pointer_operand(code, stream->first.value));
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        if (action_at(code, value) != DOES_LOAD) {
            continue;
        }
        const GraphNode *node = &code->graph.nodes[code->graph.block_of[value]];
        if (node->position >= own->loop_end && node->loop != own->outer_loop &&
            pointer_root(code, pointer_operand(code, value)) == root) {
            return true;
        }
    }
    return false;
}

static bool is_rounded(const LoopCode *code, SsaValue count, int64_t step) {
    const SsaInstruction *own = code_at(code, value_unconverted(code, count));
    bool is_product = own->opcode == SSA_AND || own->opcode == SSA_MULTIPLY;
    return own->opcode == SSA_SHIFT_LEFT || own->opcode == SSA_CONSTANT ||
           (is_product && code_at(code, own->b)->opcode == SSA_CONSTANT &&
            ssa_constant(code_at(code, own->b)) % (uint64_t)step == 0);
}

static bool is_used_after(const LoopCode *code, uint32_t head, SsaValue value) {
    EACH (user, code->values[value].users) {
        if (!loop_holds_value(code, head, *user)) {
            return true;
        }
    }
    return false;
}

/* As in `for (; n > 0; n -= 4)` with an unsigned n. What follows the loop tests n, and so shows
 * that it need not be a multiple. Gives a count with which it wraps, or 0. */
static int64_t wrapping_count(const LoopSurvey *survey, int64_t *step) {
    const LoopCode *code = survey->code;
    const SsaInstruction *test = code_at(code, loop_test(code, survey->head));
    if ((test->opcode != SSA_LESS && test->opcode != SSA_AT_MOST) || test->flags & SSA_SIGNED ||
        code_at(code, test->a)->opcode != SSA_CONSTANT ||
        code->graph.block_of[test->b] != survey->head || !is_loop_phi(code, test->b) ||
        loop_exits(code, survey->head).count != 1) {
        return 0;
    }
    Evolution motion = evolution_of(code, survey->head, test->b);
    uint64_t least = ssa_constant(code_at(code, test->a)) + (test->opcode == SSA_LESS);
    *step = motion.is_known && motion.step > -MOST_OBJECT_TURNS ? -motion.step : 0;
    return is_used_after(code, survey->head, test->b) && *step > 0 && least < (uint64_t)*step &&
                   !is_rounded(code, *operands_at(code, test->b).items, *step)
               ? (int64_t)least
               : 0;
}

/* A loop that takes single elements leaves no room for a vector. And a last turn that follows the
 * loop whatever the count shows that there is a least count. */
static bool admits_short_counts(const LoopSurvey *survey) {
    bool takes_vectors = false;
    EACH (stream, survey->streams) {
        bool is_peeled = stream->footprints.items->tail_bytes >= stream->stride && stream->stride;
        EACH (print, stream->footprints) {
            is_peeled &= print->tail_bytes == stream->footprints.items->tail_bytes;
        }
        if (is_peeled) {
            return false;
        }
        takes_vectors |= stream->first.size > stream->first.element;
    }
    return takes_vectors;
}

static const void *test(const LoopSurvey *survey) {
    if (survey->wrapped_bound && admits_short_counts(survey)) {
        return kept(survey,
                    (Overrun){BY_WRAPPING, survey->streams.items->first, survey->wrapped_n});
    }
    const Overrun *found = NULL;
    EACH (stream, survey->streams) {
        bool is_scratch = code_at(survey->code, stream->first.object)->opcode == SSA_STACK;
        if (!survey->period || !stream->stride || is_scratch || (found && found->access.is_store)) {
            continue;
        }
        const Overrun *overrun = keeps_pace(survey, stream) ? past_tail(survey, stream) : NULL;
        if (!stream->pace.grain && stream->first.is_store && !is_loaded_back(survey, stream)) {
            overrun = past_in_remainder(survey, stream);
            overrun = overrun ? overrun : past_in_partial_turn(survey, stream);
        }
        if (!stream->pace.grain && !overrun) {
            overrun = past_stale_predicate(survey, stream);
        }
        found = overrun && (!found || overrun->access.is_store) ? overrun : found;
    }
    int64_t step = 0;
    int64_t count = found ? 0 : wrapping_count(survey, &step);
    if (count) {
        return kept(survey, (Overrun){BY_COUNTDOWN, .n = count, .limit = step});
    }
    return found ? found : past_object(survey);
}

/* A loop's whole test, if it is written as `i < n` or `i <= n - 4`. Else it has no source. */
typedef struct {
    Excerpt whole;
    const char *index, *comparison, *count, *margin; /* the last is NULL if there is none */
} WrittenBound;

static const char *token_text(Arena *arena, Token token) {
    return copy_bytes(arena, token.start, token.size);
}

static WrittenBound written_bound(Judge *judge, const LoopCode *code, SsaValue test) {
    Arena *arena = judge->arena;
    Place place = operation_place(judge, code, test);
    if (!place.source || !is_loop_phi(code, value_unconverted(code, code_at(code, test)->a))) {
        return (WrittenBound){0};
    }
    Lexer lexer = place_lexer(place);
    Token tokens[6];
    for (size_t index = 0; index < COUNT_OF(tokens); index++) {
        tokens[index] = lexer_next(&lexer);
    }
    bool has_margin = token_is(tokens[3], "-") && tokens[4].kind == TOKEN_NUMBER;
    const Token *last = &tokens[has_margin ? 4 : 2];
    if (tokens[0].kind != TOKEN_WORD || (!token_is(tokens[1], "<") && !token_is(tokens[1], "<=")) ||
        tokens[2].kind != TOKEN_WORD || (!token_is(last[1], ";") && !token_is(last[1], ")"))) {
        return (WrittenBound){0};
    }
    unsigned end = (unsigned)(last->start + last->size - place.source->bytes);
    return (WrittenBound){{place.source, place.offset, end},
                          token_text(arena, tokens[0]),
                          token_text(arena, tokens[1]),
                          token_text(arena, tokens[2]),
                          has_margin ? token_text(arena, *last) : NULL};
}

static void offer_bound(Judge *judge, Finding *finding, WrittenBound bound, const char *margin,
                        const char *comparison) {
    const char *text =
        format(judge->arena, "%s + %s %s %s", bound.index, margin, comparison, bound.count);
    offer_replacement(judge, finding, bound.whole, text, format(judge->arena, "test %s", text),
                      false);
}

/* Only where the tail goes on from the same index, and so takes what the loop then leaves. */
static void offer_room(Judge *judge, Finding *finding, const LoopSurvey *survey) {
    const LoopCode *code = survey->code;
    SsaValue test = loop_test(code, survey->head);
    WrittenBound bound = written_bound(judge, code, test);
    if (!bound.whole.source || bound.margin || loop_is_scalable(code, survey->head) ||
        value_unconverted(code, code_at(code, test)->b) != survey->count.value) {
        return;
    }
    SsaValue index = value_unconverted(code, code_at(code, test)->a);
    Evolution motion = evolution_of(code, survey->head, index);
    if (is_used_after(code, survey->head, index) && motion.is_known && motion.step > 1) {
        offer_bound(judge, finding, bound, format(judge->arena, "%lld", (long long)motion.step),
                    "<=");
    }
}

static void report_wrapping(Judge *judge, const LoopSurvey *survey, const Overrun *overrun) {
    const LoopCode *code = survey->code;
    WrittenBound bound = written_bound(judge, code, survey->wrapped_bound);
    const char *name = bound.margin
                           ? format(judge->arena, "the unsigned %s - %s", bound.count, bound.margin)
                           : "this unsigned bound";
    Finding *finding =
        report_value(judge, &rule_loop_overrun, code, survey->wrapped_bound,
                     "%s%s wraps to a huge number, and the loop runs past the end of %s",
                     survey_witness(judge, survey, overrun->n), name,
                     buffer_name(judge, code, &overrun->access));
    note_value(judge, finding, code, overrun->access.value,
               format(judge->arena, "%s %s %s in each turn",
                      shown_name(judge, code, overrun->access.value),
                      overrun->access.is_store ? "writes" : "reads",
                      amount_phrase(judge->arena, overrun->access.size, overrun->access.element)));
    finding->help = "add to the index in place of subtracting from the count";
    if (bound.margin) {
        offer_bound(judge, finding, bound, bound.margin, bound.comparison);
    }
}

static void report_countdown(Judge *judge, const LoopSurvey *survey, const Overrun *overrun) {
    const LoopCode *code = survey->code;
    SsaValue test = loop_test(code, survey->head);
    const char *name = variable_name(judge, code, code_at(code, test)->b);
    name = name ? name : "count";
    report_value(judge, &rule_loop_overrun, code, test,
                 "with %s = %lld, a turn takes %lld off the unsigned %s, which wraps, and the loop "
                 "runs past the end",
                 name, (long long)overrun->n, (long long)overrun->limit, name)
        ->help = format(judge->arena, "take a turn only while %s is %lld or more", name,
                        (long long)overrun->limit);
}

static const char *help_for(Judge *judge, const LoopSurvey *survey, OverrunCause cause) {
    switch (cause) {
    case BY_BOUND:
        return format(survey->code->arena, "take a turn only while %lld or more of %s are left",
                      (long long)survey->period, count_name(judge, survey->code, &survey->count));
    case BY_REMAINDER:
        return "store only what is left: by lanes, under a predicate, or from a scratch array";
    case BY_LACK_OF_PREDICATE:
        return "store under the loop's predicate";
    case BY_STALE_PREDICATE:
        return "make the predicate anew in each turn, from what is left";
    default:
        return "end the loop earlier, or round the array up to whole vectors";
    }
}

static void report_overrun(Judge *judge, const LoopSurvey *survey, const void *fault) {
    const Overrun *overrun = fault;
    const LoopCode *code = survey->code;
    const MemoryAccess *access = &overrun->access;
    if (overrun->cause == BY_WRAPPING || overrun->cause == BY_COUNTDOWN) {
        (overrun->cause == BY_WRAPPING ? report_wrapping : report_countdown)(judge, survey,
                                                                             overrun);
        return;
    }
    int64_t element = access->element ? access->element : 1;
    int64_t first = access->address.constant / element;
    Finding *finding =
        report_value(judge, &rule_loop_overrun, code, access->value,
                     "%s%s %s elements %lld to %lld of %s, whose %s is %lld",
                     survey_witness(judge, survey, overrun->n),
                     shown_name(judge, code, access->value), access->is_store ? "writes" : "reads",
                     (long long)first, (long long)(first + access->size / element - 1),
                     buffer_name(judge, code, access), overrun->descends ? "first" : "last",
                     (long long)(overrun->limit / element - !overrun->descends));
    if (overrun->cause != BY_REMAINDER) {
        note_value(judge, finding, code, loop_test(code, survey->head),
                   "this test lets that turn begin");
    }
    if (overrun->witness) {
        note_value(judge, finding, code, overrun->witness,
                   "this tail shows that the count need not be a multiple");
    }
    if (overrun->cause == BY_STALE_PREDICATE) {
        note_value(judge, finding, code, access->counter, "its predicate is the same in each turn");
    }
    finding->help = help_for(judge, survey, overrun->cause);
    if (overrun->cause == BY_BOUND) {
        offer_room(judge, finding, survey);
    }
}

static void check(Judge *judge) {
    judge_loops(judge, test, report_overrun);
}

const Rule rule_loop_overrun = {
    .name = "loop-overrun",
    .severity = SEVERITY_WARNING,
    .summary = "A loop's own bound, or its remainder, lets a vector access pass the end",
    .explanation =
        "The end is where the function itself puts it: where its scalar tail or its predicate "
        "stops, or at the end of an array of known size. The rule reports a bound that lets a turn "
        "begin with too few elements left, an unsigned bound such as n - 4 that wraps for short "
        "inputs, a remainder that stores a whole vector, a store without a predicate in a "
        "predicated loop, and a predicate that is not renewed. A loop with no tail may assume a "
        "multiple, and a load in a remainder or a predicated loop may read too much on purpose.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "void clear(float *cells, int count) {\n"
           "    int i = 0;\n"
           "    for (; i < count; i += 4)\n"
           "        vst1q_f32(cells + i, vdupq_n_f32(0));\n"
           "    for (; i < count; i++)\n"
           "        cells[i] = 0;\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "void clear(float *cells, int count) {\n"
            "    int i = 0;\n"
            "    for (; i + 4 <= count; i += 4)\n"
            "        vst1q_f32(cells + i, vdupq_n_f32(0));\n"
            "    for (; i < count; i++)\n"
            "        cells[i] = 0;\n"
            "}\n",
    .check = check,
    .compilers = AS_CLANG,
};
