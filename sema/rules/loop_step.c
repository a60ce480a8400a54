#include "sema/judge/vector_code.h"
#include "sema/rules/rule.h"

#include <string.h>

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

static bool takes_both_halves(const LoopCode *code, SsaValue vector) {
    bool has_low = false;
    bool has_high = false;
    EACH (user, code->values[vector].users) {
        const Meaning *meaning = code->values[*user].meaning;
        has_low |= action_at(code, *user) == DOES_TAKE_LOW_HALF;
        has_high |= meaning && meaning->takes_half;
    }
    return has_low && has_high;
}

/* Else a loop may load more than it needs, and drop the rest. */
static bool uses_all_lanes(const LoopSurvey *survey) {
    const LoopCode *code = survey->code;
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        Action action = action_at(code, value);
        bool is_half = action == DOES_TAKE_LOW_HALF || action == DOES_TAKE_HIGH_HALF;
        const SsaInstruction *instruction = code_at(code, value);
        bool drops = action == DOES_SHUFFLE || action == DOES_SELECT ||
                     action == DOES_TAKE_LOW_BITS ||
                     (is_half && !takes_both_halves(code, data_operand(code, value, 0))) ||
                     instruction->opcode == SSA_CALL || instruction->opcode == SSA_CLOBBER ||
                     instruction->opcode == SSA_UNKNOWN ||
                     (code->values[value].meaning && strstr(code->values[value].name, "_lane"));
        if (drops && loop_holds_value(code, survey->head, value)) {
            return false;
        }
    }
    return true;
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
    return takes_each_once && (stream->first.is_store || uses_all_lanes(survey));
}

/* With no tail to tell: another stream takes as much in each turn and moves by just that, and the
 * count is one of elements. A loop over records has no such stream. */
static bool differs_from_twin(const LoopSurvey *survey, const Stream *stream) {
    bool has_twin = false;
    EACH (other, survey->streams) {
        bool is_even = other->work == other->stride && other->covered == other->stride;
        bool is_alike = other->work == stream->work ||
                        other->work * stream->first.element == stream->work * other->first.element;
        has_twin |= is_even && is_alike;
    }
    if (!has_twin || stream->pace.grain || survey->period < FEWEST_LANES ||
        stream->stride == stream->work || stream->stride > 2 * stream->work ||
        2 * stream->stride < stream->work) {
        return false;
    }
    return stream->stride > stream->work ? stream->covered == stream->work
           : stream->first.is_store      ? stream->span <= stream->work
                                         : stream->span == stream->work && uses_all_lanes(survey);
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

static bool find_misstep(const LoopSurvey *survey, const Stream *stream, Misstep *misstep) {
    const Pace *pace = &stream->pace;
    *misstep = (Misstep){STEP_DIFFERS, stream};
    if (pace->grain && !keeps_pace(survey, stream)) {
        return !pace->proof.is_incomplete;
    }
    if (pace->is_dense && stream->covered < stream->stride) {
        misstep->mistake = STEP_SKIPS;
        return true;
    }
    if (differs_from_twin(survey, stream)) {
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
            const char *name = format(judge->arena, "svcnt%c", *letter);
            offer_replacement(judge, finding, name_excerpt(judge, code, counter), name,
                              format(judge->arena, "step by %s()", name), false);
        }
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
        message =
            format(arena, "each turn takes %lld of %s, which is %s of %s, but moves on by %s",
                   (long long)survey->period, count_name(judge, code, &survey->count),
                   amount_phrase(arena, pace->advance * survey->period / pace->grain, element),
                   buffer, step);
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
    if (misstep->mistake != STEP_DIFFERS) {
        offer_count(judge, finding, survey, stream);
    }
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
        "loop can leave. A loop with no tail may step over parts of records, so there only stores "
        "that overwrite each other are reported, and a pointer that falls out of step with the "
        "others.",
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
