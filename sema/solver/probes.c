/* Calls that ask the system about the CPU. */
#include "sema/solver/models.h"
#include "support/text.h"
#include "support/words.h"

const Value *argument_of(const Frame *frame, Invocation call, size_t index) {
    return index < call.arguments.count ? call.arguments.items[index] : frame->values->data;
}

static const Value *answer_of_row(System *system, const RuntimeTest *test) {
    return test ? answer_for_features(system, test->features) : NULL;
}

/* NULL if the question is not understood. */
static const Value *answer_to(Frame *frame, const char *function, const Atom *question) {
    System *system = &frame->solver->system;
    if (equal(function, "sysctlbyname")) {
        const char *name = initial_string(frame->solver, scratch_of(frame), question);
        return name && !starts_with(name, "hw.optional.") && !starts_with(name, "hw.cpu")
                   ? frame->values->data
               : name ? answer_of_row(system, runtime_test_named(TEST_SYSCTL, name))
                      : NULL;
    }
    if (!atom_is_number(question)) {
        return NULL;
    }
    if (equal(function, "IsProcessorFeaturePresent")) {
        return answer_of_row(system,
                             runtime_test_numbered(TEST_WINDOWS, 0, (unsigned)question->ones));
    }
    const Value *word =
        answer_in_auxv(system, question->ones & UINT32_MAX, equal(function, "elf_aux_info"));
    return word ? word : frame->values->data;
}

static const Value *ask(Frame *frame, const Symbol *symbol, const Value *question) {
    Mix mix;
    mix_open(&mix, frame->values);
    EACH_ATOM(part, atom, question) {
        const Value *answer = answer_to(frame, symbol->reference->symbol, atom);
        if (!answer) {
            answer =
                atom->origin == ORIGIN_COLD
                    ? value_unknown(frame->values, 64, ORIGIN_COLD, atom->cause)
                    : doubted(frame, 64, symbol_cause(frame->solver, CAUSE_LIBRARY_RESULT, symbol));
        }
        mix_add_value(&mix, part->worlds, answer);
    }
    return mix_finish(&mix);
}

/* A failure stores nothing. What it leaves is dropped on a path that sees the call succeed. */
static void store_answer(Frame *frame, const Symbol *symbol, Invocation call) {
    Values *values = frame->values;
    const Value *answer = ask(frame, symbol, argument_of(frame, call, 0));
    const Value *place = argument_of(frame, call, 1);
    bool is_sysctl = equal(symbol->reference->symbol, "sysctlbyname");
    uint64_t size = 0, key = 0;
    const Value *length = argument_of(frame, call, 2);
    if (!value_is_number(
            is_sysctl ? memory_load(frame, length, frame->solver->pointer_size) : length, &size) ||
        !size || size > 8) {
        size = is_sysctl ? 4 : frame->solver->pointer_size;
    }
    if (answer == values->data) {
        memory_fill(frame, place, value_truncate(values, answer, 8), NULL);
        give_results(frame, answer);
        return;
    }
    answer = value_truncate(values, answer, 8 * (unsigned)size);
    if (!is_sysctl && value_is_number(argument_of(frame, call, 0), &key) &&
        key == FREEBSD_AT_HWCAP) {
        memory_store(frame, place, answer, (uint32_t)size);
        give_results(frame, values->zero);
        return;
    }
    /* Each call has a cause of its own, by which its failure is told from others'. */
    const SsaInstruction *instruction = ssa_at(frame->code->body, frame->at);
    Span span = {frame->symbol->function->summary->span.file, instruction->line,
                 instruction->column};
    CauseId failure = cause_add(&frame->solver->causes, (Cause){CAUSE_FAILURE, symbol->region.name,
                                                                span, .place = instruction});
    frame->flow.state.succeeded = 0;
    const Value *left =
        value_cap_grade(values, memory_load(frame, place, (uint32_t)size), GRADE_DOUBTED, failure);
    memory_store(frame, place, value_join(values, answer, left), (uint32_t)size);
    give_results(frame, value_join(values, values->zero,
                                   value_cap_grade(values, value_number(values, UINT32_MAX),
                                                   GRADE_DOUBTED, failure)));
}

bool call_probe(Frame *frame, const Symbol *symbol, Invocation call) {
    const char *name = symbol->reference->symbol;
    if (is_among(name, "getauxval __getauxval IsProcessorFeaturePresent")) {
        give_results(frame, ask(frame, symbol, argument_of(frame, call, 0)));
    } else if (is_among(name, "elf_aux_info sysctlbyname")) {
        store_answer(frame, symbol, call);
    } else if (equal(name, "android_getCpuFeatures")) {
        give_results(frame, answer_of_android(&frame->solver->system));
    } else {
        const Value *answer =
            answer_of_row(&frame->solver->system, runtime_test_named(TEST_FUNCTION, name));
        give_results(frame, answer ? answer : frame->values->data);
        return answer != NULL;
    }
    return true;
}

void model_prctl(Frame *frame, const Symbol *symbol, Invocation call) {
    Values *values = frame->values;
    uint64_t option = 0;
    value_is_number(value_truncate(values, argument_of(frame, call, 0), 32), &option);
    if (option == GET_AUXV) {
        CauseId cause = solver_cause(frame->solver, CAUSE_AUXV, "", (Span){0});
        fill_from_file(frame, argument_of(frame, call, 1), argument_of(frame, call, 2),
                       atom_unknown(64, ORIGIN_DOUBT, cause));
        give_results(frame, values->data);
        return;
    }
    const char *feature = feature_of_option(option);
    if (!feature || frame->solver->pointer_size != 8) {
        call_library(frame, symbol, call);
        return;
    }
    const Value *has = answer_for_features(&frame->solver->system, feature);
    Cond succeeds = value_truth(values, has, 1, true), fails = value_truth(values, has, 1, false);
    give_results(frame, value_choose(values, &succeeds, value_unknown(values, 31, ORIGIN_DATA, 0),
                                     &fails, value_number(values, UINT32_MAX)));
}

/* Each entry is two words: a key, and its value. */
const Value *file_field(Frame *frame, const Value *value, const Atom *pointer, uint32_t size) {
    uint32_t word = frame->solver->pointer_size;
    if (cause_kind_of(frame, value) == CAUSE_CPUINFO_HANDLE && !pointer->object) {
        return doubted(frame, 8 * size, solver_cause(frame->solver, CAUSE_CPUINFO, "", (Span){0}));
    }
    if (cause_kind_of(frame, value) != CAUSE_AUXV || size > word) {
        return value;
    }
    const HeapObject *buffer =
        is_private(pointer->object) ? object_at(frame, pointer->object) : NULL;
    int64_t offset = (int64_t)pointer->offset - (buffer ? buffer->buffer.offset : 0);
    uint32_t skipped = (uint32_t)(offset % word);
    if (!buffer || pointer->stride % (2 * word) || offset < 0 || skipped + size > word) {
        return value;
    }
    /* A compiler may load only the byte that is tested. */
    if (size < word) {
        const Value *whole =
            offset / word % 2 && frame->flow.state.auxv_key
                ? answer_in_auxv(&frame->solver->system, frame->flow.state.auxv_key, false)
                : NULL;
        return whole ? value_extract(frame->values, whole, word, skipped, size) : value;
    }
    CauseKind kind = offset / word % 2 ? CAUSE_AUXV_VALUE : CAUSE_AUXV_KEY;
    return doubted(frame, 8 * size, solver_cause(frame->solver, kind, "", (Span){0}));
}

const Value *forget_auxv_field(Frame *frame, const Value *value) {
    CauseKind kind = cause_kind_of(frame, value);
    if (kind != CAUSE_AUXV_KEY && kind != CAUSE_AUXV_VALUE) {
        return value;
    }
    Atom atom = *value_atom(value);
    atom.cause = frame->values->blur;
    return value_of_atom(frame->values, atom);
}
