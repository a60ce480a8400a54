#include "sema/loops/survey.h"

/* Counts that the usual steps divide, and the turns that a sample may take beyond its due. */
static const int64_t large_counts[] = {384, 1280};
enum { SPARE_TURNS = 4, LONGEST_PERIOD = 512 };

typedef struct {
    LoopSurvey *survey;
    LoopRun run;
    LoopPlan plan;
    int64_t large; /* a count that the period divides, and that gives at least two whole turns */
} Surveyor;

static bool run_for(Surveyor *surveyor, LoopPlan plan, int64_t n) {
    const LoopSurvey *survey = surveyor->survey;
    return run_with(&surveyor->run, plan_for_count(survey->code, plan, &survey->count, n));
}

/* -1 unless the count decides them. */
static int64_t turns_for(Surveyor *surveyor, int64_t n) {
    LoopPlan plan = surveyor->plan;
    plan.stops_after_loop = true;
    plan.most_turns = 1;
    const LoopRun *run = &surveyor->run;
    if (!run_for(surveyor, plan, n) || !run->is_counted[run->goal]) {
        return -1;
    }
    plan.most_turns = (unsigned)n + SPARE_TURNS;
    return run_for(surveyor, plan, n) && !run->is_cut ? (int64_t)run->turns : -1;
}

static bool find_period(Surveyor *surveyor) {
    for (size_t index = 0; index < COUNT_OF(large_counts); index++) {
        int64_t n = large_counts[index];
        int64_t turns = turns_for(surveyor, n);
        int64_t more = turns < 0 ? -1 : turns_for(surveyor, 2 * n) - turns;
        if (more <= 0) {
            return false;
        }
        int64_t period = n / more;
        if (n % more == 0 && period <= LONGEST_PERIOD &&
            turns_for(surveyor, n + 3 * period) == turns + 3) {
            surveyor->survey->period = period;
            surveyor->large = n + 3 * period;
            return true;
        }
    }
    return false;
}

static int64_t first_element(const LoopCode *code, uint32_t head) {
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        if (is_access(code, value) && loop_holds_value(code, head, value)) {
            unsigned bytes = code->values[value].meaning->element_bytes;
            return bytes ? bytes : 1;
        }
    }
    return 1;
}

/* A loop that follows a wider one takes several turns only if that one is left early. */
static bool find_count(Surveyor *surveyor) {
    LoopSurvey *survey = surveyor->survey;
    CountList counts = counts_behind(&surveyor->run, loop_exits(survey->code, survey->head),
                                     first_element(survey->code, survey->head));
    for (int attempt = 0; attempt < 2; attempt++) {
        surveyor->plan.leaves_earlier = attempt;
        EACH (count, counts) {
            survey->count = *count;
            if (find_period(surveyor)) {
                return true;
            }
        }
    }
    surveyor->plan.leaves_earlier = false;
    survey->count = (Count){0};
    return false;
}

/* By block: its visits in the last run, and the bytes that it accessed. */
static const int64_t *work_by_block(const LoopRun *run) {
    const LoopCode *code = run->state.code;
    int64_t *work = NEW_ARRAY(run->state.arena, int64_t, code->body->blocks.count);
    for (size_t block = 0; block < code->body->blocks.count; block++) {
        work[block] = run->visits[block];
    }
    EACH (access, run->state.accesses) {
        work[code->graph.block_of[access->value]] += access->size;
    }
    return work;
}

/* A tail does as much for one count as for another with that remainder. What does more is a further
 * pass over the data, and the runs end there. */
static void find_end_of_tail(Surveyor *surveyor) {
    const LoopCode *code = surveyor->survey->code;
    int64_t period = surveyor->survey->period;
    LoopPlan plan = surveyor->plan;
    plan.most_turns = (unsigned)(2 * surveyor->large / period) + SPARE_TURNS;
    run_for(surveyor, plan, surveyor->large);
    const int64_t *work = work_by_block(&surveyor->run);
    run_for(surveyor, plan, surveyor->large + (large_counts[0] / 2 / period + 1) * period);
    const int64_t *more_work = work_by_block(&surveyor->run);
    uint32_t position = code->graph.nodes[surveyor->survey->head].loop_end;
    for (; position < code->graph.count; position++) {
        uint32_t block = code->graph.order[position];
        if (work[block] != more_work[block] ||
            (is_loop_head(code, block) && surveyor->run.visits[block] > period + SPARE_TURNS)) {
            break;
        }
    }
    surveyor->plan.stop = position;
}

static void take_footprints(Surveyor *surveyor) {
    LoopSurvey *survey = surveyor->survey;
    LoopPlan plan = surveyor->plan;
    int64_t least = 0;
    bool has_turn = false;
    while (!has_turn && least < surveyor->large) {
        least += survey->period;
        plan.most_turns = (unsigned)(least / survey->period) + 1 + SPARE_TURNS;
        has_turn = run_for(surveyor, plan, least) && !surveyor->run.is_cut &&
                   footprint_of(&surveyor->run, &survey->streams.items[0], NULL).is_valid;
    }
    for (int64_t n = least; n <= least + survey->period; n++) {
        bool arrives = run_for(surveyor, plan, n) && !surveyor->run.wrapped_bound;
        EACH (stream, survey->streams) {
            Footprint print = arrives ? footprint_of(&surveyor->run, stream, NULL) : (Footprint){0};
            print.n = n;
            PUSH(survey->code->arena, stream->footprints, print);
        }
    }
    /* A bound that leaves room for a vector; a smaller margin may be for a border. */
    for (int64_t n = survey->period - 1; n >= survey->period - 2 && n > 0; n--) {
        if (!survey->wrapped_bound && run_for(surveyor, plan, n) && surveyor->run.is_cut &&
            !surveyor->run.is_forced) {
            survey->wrapped_bound = surveyor->run.wrapped_bound;
            survey->wrapped_n = n;
        }
    }
}

/* How far the end moves from one run to the other, if the tail or a predicate moves it. A single
 * element that is set apart, such as a border or a terminator, is no tail. */
static int64_t advance_between(const LoopCode *code, const Stream *stream, const Footprint *from,
                               const Footprint *to) {
    bool follows =
        to->tail_end ? to->tail_bytes > from->tail_bytes || is_access(code, to->last_in_tail.value)
                     : to->last_in_loop.counter;
    return from->is_valid && to->is_valid && from->turns == to->turns && follows
               ? footprint_reach(stream, to) - footprint_reach(stream, from)
               : 0;
}

static Pace pace_between(int64_t advance, const Footprint *from, const Footprint *to) {
    return (Pace){to->n - from->n, advance, to->solid >= advance,
                  to->tail_work - from->tail_work == advance, *to};
}

/* One advance shows that the tail keeps the loop's pace. It takes two to show another pace,
 * and a tail of narrower vectors shows none, as it may round up. But one that takes just as much
 * as the loop does for each element, and leaves no gaps where the loop does, is believed. */
static Pace pace_with_grain(const LoopSurvey *survey, const Stream *stream, int64_t grain) {
    const Footprint *prints = stream->footprints.items;
    Pace kept = {0};
    int64_t previous = 0;
    for (int64_t index = grain; index <= survey->period; index += grain) {
        const Footprint *print = &prints[index];
        int64_t advance = advance_between(survey->code, stream, print - grain, print);
        bool is_kept = advance * survey->period == stream->stride * grain;
        bool is_exact = print->tail_end ? !is_access(survey->code, print->last_in_tail.value) ||
                                              print->last_in_tail.counter
                                        : print->last_in_loop.counter;
        /* A single turn of a tail may read only a part of a record that the loop loads whole. */
        bool is_last_one = survey->period == 2 && print->tail_bytes == advance &&
                           (stream->first.is_store || stream->work != stream->stride);
        bool closes_gaps = stream->work < stream->stride && print->tail_bytes == advance &&
                           advance * survey->period == stream->work * grain;
        if (advance > 0 && !is_kept && !kept.grain &&
            (closes_gaps || (is_exact && (advance == previous || is_last_one)))) {
            return pace_between(advance, print - grain, print);
        }
        if (advance > 0 && is_kept && !kept.grain) {
            kept = pace_between(advance, print - grain, print);
        }
        previous = advance;
    }
    return kept;
}

/* A tail that the loop leaves nothing for shows its pace once the loop is left early. */
static Pace pace_of_dead_tail(Surveyor *surveyor, const Stream *stream, int64_t grain) {
    const LoopSurvey *survey = surveyor->survey;
    LoopPlan plan = surveyor->plan;
    plan.leaves_loop = true;
    plan.most_turns = SPARE_TURNS;
    Footprint prints[2];
    for (int64_t index = 0; index < 2; index++) {
        const Footprint *like = &stream->footprints.items[index * grain];
        prints[index] = run_for(surveyor, plan, like->n)
                            ? footprint_of(&surveyor->run, stream, like)
                            : (Footprint){0};
        prints[index].n = like->n;
    }
    int64_t advance = advance_between(survey->code, stream, &prints[0], &prints[1]);
    return advance > 0 && advance * survey->period == stream->stride * grain
               ? pace_between(advance, &prints[0], &prints[1])
               : (Pace){0};
}

static void find_pace(Surveyor *surveyor, Stream *stream) {
    const LoopSurvey *survey = surveyor->survey;
    bool has_tail = false;
    EACH (print, stream->footprints) {
        has_tail |= print->tail_end != 0;
    }
    /* With a second exit, as in a search, what follows the loop may be meant for that. */
    bool may_be_dead = !has_tail && loop_exits(survey->code, survey->head).count == 1;
    for (int64_t grain = 1; grain < survey->period && !stream->pace.grain; grain++) {
        if (survey->period % grain == 0) {
            stream->pace = pace_with_grain(survey, stream, grain);
        }
        if (survey->period % grain == 0 && !stream->pace.grain && may_be_dead) {
            stream->pace = pace_of_dead_tail(surveyor, stream, grain);
        }
    }
}

LoopSurvey survey_loop(const LoopCode *code, uint32_t head, int64_t vector_bytes) {
    LoopSurvey survey = {code, head, vector_bytes};
    Arena scratch = {0}; /* a long run records megabytes of accesses */
    Surveyor surveyor = {&survey, run_open(&scratch, code, head), {.vector_bytes = vector_bytes}};
    bool is_counted = find_count(&surveyor);
    LoopPlan plan = surveyor.plan;
    plan.most_turns = 2;
    plan.stops_after_loop = true;
    if (run_for(&surveyor, plan, surveyor.large)) {
        survey.streams = streams_of(&surveyor.run);
    }
    if (is_counted && survey.streams.count) {
        find_end_of_tail(&surveyor);
        take_footprints(&surveyor);
        EACH (stream, survey.streams) {
            find_pace(&surveyor, stream);
        }
    }
    arena_close(&scratch);
    return survey;
}

bool keeps_pace(const LoopSurvey *survey, const Stream *stream) {
    return stream->pace.grain &&
           stream->pace.advance * survey->period == stream->stride * stream->pace.grain;
}

int64_t expected_end(const LoopSurvey *survey, const Stream *stream, const Footprint *right,
                     int64_t n) {
    return footprint_reach(stream, right) + (n - right->n) * stream->stride / survey->period;
}
