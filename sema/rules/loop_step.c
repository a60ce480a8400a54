#include "sema/judge/vector_code.h"
#include "sema/loops/use.h"
#include "sema/rules/rule.h"

enum { FEWEST_LANES = 4 };

typedef enum { STEP_DIFFERS, STEP_SKIPS, STEP_REPEATS, STEP_STANDS, TAIL_IS_SHORT } Mistake;

typedef struct {
    Mistake mistake;
    const Stream *stream;
    const Footprint *print; /* in which the tail is short */
} Misstep;

/* Tables and scratch arrays are walked in ways of their own. */
static bool is_callers(const LoopCode *code, const Stream *stream) {
    SsaOpcode object = code_at(code, stream->first.object)->opcode;
    return object != SSA_STACK && (object != SSA_ADDRESS || stream->stride);
}

/* Whether one operation takes, lane by lane, what was loaded from each of the two. */
static bool are_paired(const LoopCode *code, const Stream *stream, const Stream *other) {
    EACH (user, code->values[stream->first.value].users) {
        Action action = action_at(code, *user);
        if ((action == DOES_ADD || action == DOES_SUBTRACT || action == DOES_DIFFERENCE) &&
            data_operand(code, *user, data_operand(code, *user, 0) == stream->first.value) ==
                other->first.value) {
            return true;
        }
    }
    return false;
}

/* A window that slides by less than its width reads, or adds to, elements again on purpose. */
static bool repeats(const LoopSurvey *survey, const Stream *stream) {
    const Footprint *proof = &stream->pace.proof;
    int64_t excess = stream->solid - stream->stride;
    if (stream->stride <= stream->first.element ||
        (excess < stream->stride && excess < stream->first.size)) {
        return false;
    }
    bool takes_each_once =
        keeps_pace(survey, stream) &&
        (proof->tail_end ? stream->pace.takes_each_once : stream->first.size > stream->stride);
    if (!stream->pace.grain) {
        takes_each_once = stream->first.is_store ||
                          (stream->first.size > stream->stride && stream->work == stream->solid);
    }
    return takes_each_once && (stream->first.is_store ||
                               uses_all_lanes(survey->code, survey->head, stream->first.value));
}

static SsaValue root_of_stream(const LoopCode *code, const Stream *stream) {
    return pointer_root(code, pointer_operand(code, stream->first.value));
}

/* Whether the index of several arrays moves by twice, or by half, what a turn covers. One array
 * alone may hold records, or be read through a window. */
static bool all_stray_alike(const LoopSurvey *survey, const Stream *model) {
    bool has_several = false;
    EACH (stream, survey->streams) {
        if (stream->solid != stream->work ||
            stream->stride * model->work != stream->work * model->stride ||
            stream->stride != survey->period * stream->first.element) {
            return false;
        }
        has_several |= root_of_stream(survey->code, stream) != root_of_stream(survey->code, model);
    }
    return has_several &&
           (model->stride == 2 * model->work ||
            (2 * model->stride == model->work && model->stride >= model->first.size));
}

/* With no tail to tell, something else shows how far the stream should move: the count falls by as
 * many elements as a turn takes, or another stream takes as much and moves by just that. A loop
 * over records counts those, and so falls by less than a vector's lanes. */
static bool is_out_of_step(const LoopSurvey *survey, const Stream *stream) {
    int64_t element = stream->first.element;
    if (stream->pace.grain || stream->stride == stream->work || stream->stride > 2 * stream->work ||
        2 * stream->stride < stream->work) {
        return false;
    }
    bool has_twin = false;
    bool is_paired = false;
    EACH (other, survey->streams) {
        bool is_even = other->work == other->stride && other->covered == other->stride;
        bool is_alike = other->work == stream->work ||
                        other->work * element == stream->work * other->first.element;
        has_twin |= is_even && is_alike;
        is_paired |= is_even && is_alike && are_paired(survey->code, stream, other);
    }
    bool counts_elements = survey->period >= FEWEST_LANES;
    bool is_counted = stream->solid == stream->work &&
                      (survey->period * element == stream->work || survey->period == stream->work);
    if (stream->stride > stream->work) {
        return counts_elements && stream->covered == stream->work &&
               (has_twin || is_counted || all_stray_alike(survey, stream));
    }
    if (stream->first.is_store) {
        return counts_elements && (has_twin || is_counted) && stream->span <= stream->work;
    }
    /* Any loop may slide a window by one element. */
    bool is_shown = counts_elements ? has_twin || is_counted || all_stray_alike(survey, stream)
                                    : has_twin && stream->stride > element;
    return is_shown && stream->span == stream->work &&
           ((counts_elements && is_paired) ||
            uses_all_lanes(survey->code, survey->head, stream->first.value));
}

/* Each turn overwrites what the last one stored, and nothing reads it. */
static bool stands(const LoopSurvey *survey, const Stream *stream) {
    const LoopCode *code = survey->code;
    bool other_moves = false;
    EACH (other, survey->streams) {
        other_moves |= other->stride != 0;
    }
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        SsaOpcode opcode = code_at(code, value)->opcode;
        bool may_read = opcode == SSA_CALL || opcode == SSA_CLOBBER || opcode == SSA_COPY ||
                        (opcode == SSA_LOAD && code_at(code, value)->type.kind != SSA_POINTER);
        other_moves &= !(may_read && loop_holds_value(code, survey->head, value));
    }
    EACH (other, survey->streams) {
        other_moves &= other == stream || other->first.address.terms != stream->first.address.terms;
    }
    uint32_t block = code->graph.block_of[stream->first.value];
    return other_moves && stream->first.is_store && !stream->stride &&
           code_at(code, stream->first.root)->opcode == SSA_PARAMETER &&
           runs_in_each_turn(code, survey->head, block);
}

static const Footprint *short_tail(const LoopSurvey *survey, const Stream *stream) {
    const Pace *pace = &stream->pace;
    bool has_stores = false;
    EACH (other, survey->streams) {
        has_stores |= other->first.is_store && other->stride;
    }
    /* A tail of narrower vectors may assume a multiple of those. */
    if ((pace->grain > 1 && pace->advance > stream->first.element) ||
        has_stores != stream->first.is_store) {
        return NULL;
    }
    const Footprint *found = NULL;
    EACH (print, stream->footprints) {
        int64_t end = print->tail_end > print->loop_end ? print->tail_end : print->loop_end;
        if (print->is_valid && print->is_incomplete) {
            return NULL;
        }
        if (!found && print->is_valid && !print->is_forced && print->n % pace->grain == 0 &&
            end + pace->advance <= expected_end(survey, stream, &pace->proof, print->n)) {
            found = print;
        }
    }
    return found;
}

/* A tail may walk a pattern that the loop loads whole in each turn, as with mask[i & 3]. */
static bool is_pattern(const LoopCode *code, const Stream *stream) {
    const Footprint *proof = &stream->pace.proof;
    if (stream->stride || stream->first.is_store || !proof->tail_end ||
        proof->tail_end > stream->span) {
        return false;
    }
    SsaValue tail = proof->last_in_tail.value;
    SsaValue pointer = is_access(code, tail) ? pointer_operand(code, tail) : code_at(code, tail)->a;
    return !is_loop_phi(code, pointer);
}

/* A scalable predicate for wider lanes has gaps, which runs do not model; inactive-lanes tells. */
static bool has_gaps(const LoopCode *code, const MemoryAccess *access) {
    return access->counter && code_at(code, access->counter)->type.is_scalable &&
           code->values[access->counter].meaning->lane_bits >
               code->values[access->value].meaning->lane_bits;
}

static bool find_misstep(const LoopSurvey *survey, const Stream *stream, Misstep *misstep) {
    const Pace *pace = &stream->pace;
    *misstep = (Misstep){STEP_DIFFERS, stream};
    if (pace->grain && !keeps_pace(survey, stream)) {
        return !pace->proof.is_incomplete && !is_pattern(survey->code, stream) &&
               !has_gaps(survey->code, &stream->first);
    }
    if (pace->is_dense && stream->covered < stream->stride) {
        misstep->mistake = STEP_SKIPS;
        return true;
    }
    if (is_out_of_step(survey, stream)) {
        misstep->mistake = stream->stride > stream->work ? STEP_SKIPS : STEP_REPEATS;
        return true;
    }
    if (repeats(survey, stream) || stands(survey, stream)) {
        misstep->mistake = stream->stride ? STEP_REPEATS : STEP_STANDS;
        return true;
    }
    *misstep = (Misstep){TAIL_IS_SHORT, stream, pace->grain ? short_tail(survey, stream) : NULL};
    return misstep->print != NULL;
}

static const void *test(const LoopSurvey *survey) {
    Misstep found = {0};
    EACH (stream, survey->streams) {
        Misstep misstep;
        if (!stream->is_incomplete && is_callers(survey->code, stream) &&
            (!found.stream || (stream->first.is_store && !found.stream->first.is_store)) &&
            find_misstep(survey, stream, &misstep)) {
            found = misstep;
        }
    }
    return found.stream ? arena_copy(survey->code->arena, &found, sizeof found) : NULL;
}

static void report_short_tail(Judge *judge, const LoopSurvey *survey, const Misstep *misstep) {
    const Stream *stream = misstep->stream;
    const Footprint *print = misstep->print;
    const Footprint *proof = &stream->pace.proof;
    int64_t end = print->tail_end > print->loop_end ? print->tail_end : print->loop_end;
    int64_t left = expected_end(survey, stream, proof, print->n) - end;
    const MemoryAccess *access = proof->tail_end ? &proof->last_in_tail : &proof->last_in_loop;
    Finding *finding = report_value(judge, &rule_loop_step, survey->code, access->value,
                                    "%sthe loop and this tail stop %s short of the end of %s",
                                    survey_witness(judge, survey, print->n),
                                    amount_phrase(judge->arena, left, stream->first.element),
                                    buffer_name(judge, survey->code, &stream->first));
    note_value(judge, finding, survey->code, loop_test(survey->code, survey->head),
               format(judge->arena, "the loop takes %s in each turn",
                      amount_phrase(judge->arena, stream->stride, stream->first.element)));
    finding->help = "make the tail a loop, or handle each remainder that the main loop can leave";
    if (action_at(survey->code, access->counter) == DOES_SET_THROUGH && !proof->tail_end) {
        note_value(judge, finding, survey->code, access->counter,
                   "this predicate includes its bound, and the loop's test does not");
        finding->help = "use svwhilelt if the bound is the count, or else test with <=";
    }
}

/* Only where the loop's one count of lanes is for another width. */
static void offer_count(Judge *judge, Finding *finding, const LoopSurvey *survey,
                        const Stream *stream) {
    const LoopCode *code = survey->code;
    SsaValue counter = 0;
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        if (action_at(code, value) == DOES_COUNT_LANES && counter) {
            return;
        }
        counter = action_at(code, value) == DOES_COUNT_LANES ? value : counter;
    }
    unsigned bits = counter ? code->values[counter].meaning->lane_bits : 0;
    for (const char *letter = "bhwd"; counter && *letter; letter++) {
        if (bits * stream->stride == bits_of_letter(*letter) * stream->solid &&
            starts_with(code->values[counter].name, "svcnt")) {
            offer_intrinsic(judge, finding, code, counter,
                            format(judge->arena, "svcnt%c", *letter));
        }
    }
}

/* The step and the count agree, and only the predicate counts lanes of another width. */
static void offer_predicate(Judge *judge, Finding *finding, const LoopSurvey *survey,
                            const Stream *stream) {
    const LoopCode *code = survey->code;
    const Footprint *proof = &stream->pace.proof;
    const MemoryAccess *access = proof->tail_end ? &proof->last_in_tail : &proof->last_in_loop;
    unsigned bits = access->counter ? code->values[access->value].meaning->lane_bits : 0;
    unsigned counted = access->counter ? code->values[access->counter].meaning->lane_bits : 0;
    if (bits != counted && stream->stride == survey->period * access->element) {
        note_value(judge, finding, code, access->counter,
                   format(judge->arena, "%s counts %u-bit lanes, and these have %u bits",
                          shown_name(judge, code, access->counter), counted, bits));
        const char *right = maker_for_lanes(judge, code, access->counter, bits);
        finding->help = format(judge->arena, "make the predicate with %s", right);
        offer_intrinsic(judge, finding, code, access->counter, right);
    }
}

static void report_misstep(Judge *judge, const LoopSurvey *survey, const void *fault) {
    const Misstep *misstep = fault;
    if (misstep->mistake == TAIL_IS_SHORT) {
        report_short_tail(judge, survey, misstep);
        return;
    }
    Arena *arena = judge->arena;
    const LoopCode *code = survey->code;
    const Stream *stream = misstep->stream;
    const Pace *pace = &stream->pace;
    int64_t element = stream->first.element;
    const char *step = amount_phrase(arena, stream->stride, element);
    const char *buffer = buffer_name(judge, code, &stream->first);
    const char *verb = stream->first.is_store ? "writes" : "reads";
    const char *message = format(arena, "each turn writes the same elements of %s", buffer);
    if (misstep->mistake == STEP_DIFFERS) {
        message = format(
            arena, "each turn takes %lld of %s, which is %s of %s, but %s",
            (long long)survey->period, count_name(judge, code, &survey->count),
            amount_phrase(arena, pace->advance * survey->period / pace->grain, element), buffer,
            stream->stride ? format(arena, "moves on by %s", step) : "does not move on");
    } else if (misstep->mistake != STEP_STANDS) {
        bool skips = misstep->mistake == STEP_SKIPS;
        message = format(arena, "each turn %s %s of %s but moves on by %s, so it %s", verb,
                         amount_phrase(arena,
                                       skips                            ? stream->covered
                                       : stream->solid > stream->stride ? stream->solid
                                                                        : stream->work,
                                       element),
                         buffer, step, skips ? "skips the rest" : "takes some again");
    }
    Finding *finding = report_value(judge, &rule_loop_step, code, stream->first.value, "%s%s",
                                    survey_witness(judge, survey, -1), message);
    note_value(judge, finding, code, loop_test(code, survey->head), "in this loop");
    if (pace->proof.tail_end) {
        note_value(judge, finding, code, pace->proof.last_in_tail.value,
                   format(arena, "its tail takes %s at a time",
                          amount_phrase(arena, pace->advance, element)));
    }
    finding->help = "advance the index, the count and each pointer by what one turn covers";
    (misstep->mistake == STEP_DIFFERS ? offer_predicate : offer_count)(judge, finding, survey,
                                                                       stream);
}

static void check(Judge *judge) {
    judge_loops(judge, test, report_misstep);
}

const Rule rule_loop_step = {
    .name = "loop-step",
    .severity = SEVERITY_WARNING,
    .summary = "An index or a pointer advances by another amount than the body covers",
    .explanation =
        "A loop's scalar tail, or its predicate, shows how much data belongs to each unit of the "
        "count. The rule reports a vector loop that moves a pointer at another pace, leaves gaps "
        "that the tail does not, or takes elements twice, and a tail that covers less than the "
        "loop can leave. A loop with no tail may step over parts of records, so there the rule "
        "needs other evidence: a count that falls by what a turn covers, another pointer that "
        "keeps step, or several arrays that all skip every other vector.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "void clear(float *cells, int count) {\n"
           "    int i = 0;\n"
           "    for (; i + 8 <= count; i += 8)\n"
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
