/* The C library's functions on text and files. */
#include "sema/solver/models.h"
#include "support/text.h"
#include "support/words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MOST_BYTES_COMPARED = 64 };

/* The origin of what a pointer points to, or of a file's handle. */
Atom source_of(Frame *frame, const Value *value) {
    Atom source = atom_unknown(64, ORIGIN_DATA, 0);
    bool has_own_text = false;
    EACH_ATOM(part, atom, value) {
        if (!atom->object) {
            atom_taint(&source, atom->origin, atom->cause);
        } else if (is_private(atom->object) ||
                   symbol_is(atom_symbol(frame, atom), SUMMARY_VARIABLE)) {
            const Value *text =
                cells_read(frame, &frame->flow.state, atom->object, atom->offset, 1, (Tag){0});
            EACH_ATOM(piece, byte, text) {
                atom_taint(&source, byte->origin, byte->cause);
                has_own_text |= atom_is_number(byte) && isalnum((unsigned char)byte->ones);
            }
        } else {
            const char *text = initial_string(frame->solver, scratch_of(frame), atom);
            has_own_text |= !text || *text;
        }
    }
    CauseKind kind = cause_at(&frame->solver->causes, source.cause)->kind;
    kind = kind == CAUSE_AUXV_HANDLE                               ? CAUSE_AUXV
           : kind != CAUSE_CPUINFO && kind != CAUSE_CPUINFO_HANDLE ? CAUSE_NONE
           : has_own_text                                          ? CAUSE_CPUINFO_MIXED
                                                                   : CAUSE_CPUINFO;
    source.cause = kind ? solver_cause(frame->solver, kind, "", (Span){0}) : source.cause;
    return source;
}

static CauseKind kind_of(const Frame *frame, const Atom *atom) {
    return cause_at(&frame->solver->causes, atom->cause)->kind;
}

/* Text that no code of the run made is the user's. */
bool is_given(const Atom *source) {
    return source->origin == ORIGIN_OUTSIDE || source->origin == ORIGIN_CALLBACK;
}

bool is_cpu_file(const Frame *frame, const Atom *source) {
    CauseKind kind = kind_of(frame, source);
    return kind == CAUSE_CPUINFO || kind == CAUSE_CPUINFO_MIXED || kind == CAUSE_AUXV;
}

/* A number, or a piece of text, that comes from wherever its text does. */
void model_parse(Frame *frame, const Symbol *symbol, Invocation call) {
    const Value *text = argument_of(frame, call, 0);
    Atom source = source_of(frame, text);
    if (starts_with(symbol->reference->symbol, "strto") ||
        starts_with(symbol->reference->symbol, "__isoc")) {
        memory_fill(frame, argument_of(frame, call, 1),
                    value_truncate(frame->values, value_of_atom(frame->values, source), 8), NULL);
    }
    if (kind_of(frame, &source) == CAUSE_CPUINFO) {
        uint64_t sought = 0;
        const char *name = symbol->reference->symbol;
        bool is_letter =
            ends_with(name, "chr") && (!value_is_number(argument_of(frame, call, 1), &sought) ||
                                       isalnum((unsigned char)sought));
        give_results(frame, is_letter ? value_of_atom(frame->values, source)
                            : is_among(name, "strchr strrchr strdup") ? cpuinfo_pointer(frame)
                                                                      : cpuinfo_number(frame));
        return;
    }
    if (value_tells_of_cpu(text)) {
        atom_taint(&source, ORIGIN_DOUBT, library_cause(frame, symbol));
    }
    give_results(frame, value_of_atom(frame->values, source));
}

/* With null, it goes on in the text that it was last given. */
void model_strtok(Frame *frame, const Symbol *symbol, Invocation call) {
    const Value *text = argument_of(frame, call, 0);
    if (text != frame->values->zero || !frame->run->last_token) {
        call_library(frame, symbol, call);
        frame->run->last_token = frame->results[0];
    }
    give_results(frame, frame->run->last_token);
}

void model_strlen(Frame *frame, const Symbol *symbol, Invocation call) {
    Mix mix;
    mix_open(&mix, frame->values);
    EACH_ATOM(part, atom, argument_of(frame, call, 0)) {
        const char *text = initial_string(frame->solver, scratch_of(frame), atom);
        if (!text) {
            only_read(frame, symbol, call);
            return;
        }
        Cond when = cond_graded(part->worlds, atom->grade, atom->why);
        mix_add_when(&mix, &when, value_number(frame->values, strlen(text)));
    }
    give_results(frame, mix_finish(&mix));
}

static bool holds_answers(const Frame *frame, const Atom *pointer) {
    const Symbol *variable = atom_symbol(frame, pointer);
    return variable ? variable->region.answers.count != 0
                    : is_private(pointer->object) && object_at(frame, pointer->object)->is_notable;
}

/* Bytes that hold answers are compared one by one. The order of two that differ is left open. */
static const Value *compare_bytes(Frame *frame, const Atom *left, const Atom *right,
                                  uint64_t count) {
    Values *values = frame->values;
    const Value *differs = values->zero;
    for (uint64_t index = 0; index < count; index++) {
        const Value *bytes[2];
        for (size_t side = 0; side < 2; side++) {
            Atom place = side ? *right : *left;
            place.offset += (int32_t)index;
            bytes[side] = memory_load(frame, value_of_atom(values, place), 1);
        }
        differs = value_apply(values, SSA_OR, 1, differs,
                              value_apply(values, SSA_UNEQUAL, 8, bytes[0], bytes[1]));
    }
    Cond same = value_truth(values, differs, 1, false),
         other = value_truth(values, differs, 1, true);
    return value_choose(values, &same, values->zero, &other,
                        value_join(values, values->one, value_number(values, UINT32_MAX)));
}

static const Value *compare_atoms(Frame *frame, const char *name, const Atom *left,
                                  const Atom *right, const Value *count) {
    Values *values = frame->values;
    const char *texts[] = {initial_string(frame->solver, scratch_of(frame), left),
                           initial_string(frame->solver, scratch_of(frame), right)};
    uint64_t length = SIZE_MAX;
    bool is_bounded = strchr(name, 'n') || starts_with(name, "mem") || starts_with(name, "bcmp");
    bool has_length = !is_bounded || value_is_number(count, &length);
    if (texts[0] && texts[1] && has_length) {
        int order = strstr(name, "case") ? strncasecmp(texts[0], texts[1], length)
                                         : strncmp(texts[0], texts[1], length);
        bool is_beyond = !starts_with(name, "str") && !order && length > strlen(texts[0]) + 1;
        if (!is_beyond) {
            return value_number(values, order < 0 ? UINT32_MAX : order > 0);
        }
    }
    Atom source = source_of(frame, value_of_atom(values, texts[0] ? *right : *left));
    const char *known = texts[0] ? texts[0] : texts[1];
    bool is_exact = has_length && !strstr(name, "case");
    if (known && is_exact && kind_of(frame, &source) == CAUSE_CPUINFO) {
        return cpuinfo_compare(frame, copy_bytes(scratch_of(frame), known, strnlen(known, length)));
    }
    if (holds_answers(frame, left) || holds_answers(frame, right)) {
        bool is_text = starts_with(name, "str");
        length = is_text && known && length > strlen(known) ? strlen(known) + 1 : length;
        return is_exact && (known || !is_text) && length <= MOST_BYTES_COMPARED && left->object &&
                       right->object
                   ? compare_bytes(frame, left, right, length)
                   : doubted(frame, 32, frame->values->blur);
    }
    if (!is_given(&source)) {
        source.unknown = UINT32_MAX;
        return value_of_atom(values, source);
    }
    /* The user's text names a feature only if the user wants it. */
    const Value *differs = value_join(values, values->one, value_number(values, UINT32_MAX));
    return value_join(
        values, differs,
        value_cap_grade(values, values->zero, GRADE_ASSUMED,
                        solver_cause(frame->solver, CAUSE_ENVIRONMENT, "", (Span){0})));
}

void model_strcmp(Frame *frame, const Symbol *symbol, Invocation call) {
    const Value *left = argument_of(frame, call, 0), *right = argument_of(frame, call, 1);
    Mix mix;
    mix_open(&mix, frame->values);
    EACH_ATOM(first_part, first, left) {
        EACH_ATOM(second_part, second, right) {
            Atom graded = *first;
            atom_cap_grade(&graded, second->grade, second->why);
            Cond when =
                cond_graded(first_part->worlds & second_part->worlds, graded.grade, graded.why);
            if (cond_worlds(&when) && !atom_is_number(first) && !atom_is_number(second)) {
                mix_add_when(&mix, &when,
                             compare_atoms(frame, symbol->reference->symbol, first, second,
                                           argument_of(frame, call, 2)));
            }
        }
    }
    mix_add_value(&mix, ~value_worlds(mix_finish_partial(&mix)), frame->values->data);
    give_results(frame, mix_finish(&mix));
}

void model_strstr(Frame *frame, const Symbol *symbol, Invocation call) {
    const Value *text = argument_of(frame, call, 0);
    Atom source = source_of(frame, text);
    if (kind_of(frame, &source) == CAUSE_CPUINFO) {
        give_results(frame, cpuinfo_search(frame, argument_of(frame, call, 1)));
        return;
    }
    Atom found = *value_atom(unknown_from(frame, call.arguments, 64, library_cause(frame, symbol)));
    EACH_ATOM(part, atom, text) {
        if (atom->object && holds_answers(frame, atom)) {
            atom_taint(&found, ORIGIN_DOUBT, library_cause(frame, symbol));
        }
    }
    if (source.origin == ORIGIN_COLD || source.origin == ORIGIN_DOUBT) {
        atom_taint(&found, source.origin, source.cause);
    }
    give_results(frame, value_of_atom(frame->values, is_cpu_file(frame, &source) ? source : found));
}

/* Of the handle of a file with that name, which may be a format or a command. Under /sys, that a
 * file exists may itself be the answer. */
static CauseKind kind_of_file(Frame *frame, const Atom *path) {
    const char *name = initial_string(frame->solver, scratch_of(frame), path);
    if (!name) {
        return CAUSE_NONE;
    }
    return ends_with(name, AUXV_FILE)           ? CAUSE_AUXV_HANDLE
           : equal(name, "/proc/" CPUINFO_FILE) ? CAUSE_CPUINFO_HANDLE
           : equal(name, CPUINFO_FILE) || strstr(name, "/proc/" CPUINFO_FILE) ||
                   starts_with(name, "/sys/devices/system/cpu/")
               ? CAUSE_CPUINFO
               : CAUSE_NONE;
}

void taint_by_name(Frame *frame, const Value *value, Atom *result) {
    EACH_ATOM(part, atom, value->has_pointer ? value : frame->values->nothing) {
        CauseKind kind = kind_of_file(frame, atom);
        if (kind) {
            atom_taint(result, ORIGIN_DOUBT,
                       solver_cause(frame->solver,
                                    kind == CAUSE_AUXV_HANDLE ? CAUSE_AUXV : CAUSE_CPUINFO, "",
                                    (Span){0}));
        }
    }
}

void model_open(Frame *frame, const Symbol *symbol, Invocation call) {
    Atom handle = atom_unknown(64, ORIGIN_DATA, 0);
    const Value *path = argument_of(frame, call, starts_with(symbol->reference->symbol, "openat"));
    EACH_ATOM(part, atom, path) {
        Atom spelt = source_of(frame, value_of_atom(frame->values, *atom));
        CauseKind kind = kind_of(frame, &spelt) == CAUSE_AUXV ? CAUSE_AUXV_HANDLE
                         : is_cpu_file(frame, &spelt)         ? CAUSE_CPUINFO
                                                              : kind_of_file(frame, atom);
        if (kind) {
            atom_taint(&handle, ORIGIN_DOUBT, solver_cause(frame->solver, kind, "", (Span){0}));
        }
    }
    give_results(frame, value_of_atom(frame->values, handle));
}

/* A read that goes on where the last one stopped fills the same buffer. */
static bool to_start(Atom *atom, const void *frame) {
    const Access *buffer = buffer_around(frame, atom);
    if (atom->stride || atom->offset % 4) {
        bool is_in_frame = is_private(atom->object) && object_at(frame, atom->object)->is_frame;
        atom->offset = buffer                             ? (int32_t)buffer->offset
                       : is_in_frame                      ? atom->offset
                       : atom->member && !atom->is_spread ? atom->start
                                                          : 0;
        atom->stride = 0;
    }
    return true;
}

static bool taint_unknown(Atom *atom, const void *context) {
    const Atom *source = context;
    if (!atom->object) {
        atom_taint(atom, source->origin, source->cause);
    }
    return true;
}

/* Where no object can say what an argument points to, the pointer itself does. */
static void taint_pointer(Frame *frame, size_t argument, const Atom *source) {
    SsaList arguments = frame->code
                            ? ssa_list(frame->code->body, ssa_at(frame->code->body, frame->at))
                            : (SsaList){0};
    if (argument < arguments.count && arguments.items[argument]) {
        SsaValue pointer = arguments.items[argument];
        set_fact(frame, pointer,
                 value_change(frame->values, value_of(frame, pointer), taint_unknown, source));
    }
}

void fill_from_file(Frame *frame, const Value *buffer, const Value *count, Atom source) {
    if (is_cpu_file(frame, &source)) {
        buffer = value_change(frame->values, buffer, to_start, frame);
    }
    const Atom *place = value_atom(buffer);
    HeapObject *object =
        place && is_private(place->object) ? object_at(frame, place->object) : NULL;
    bool is_in_frame = object && object->is_frame;
    if (object && kind_of(frame, &source) == CAUSE_AUXV) {
        uint64_t size = 0;
        if (value_is_number(count, &size) && size < NO_END / 2) {
            object->buffer = access_at(place->offset, (uint32_t)size);
        } else if (object->buffer.offset != place->offset) {
            object->buffer = access_at(place->offset, 0);
        }
        count = object->buffer.size ? value_number(frame->values, object->buffer.size) : count;
        frame->flow.state.auxv_key = 0;
    }
    /* It is still that text to a function that does not run in place. */
    if (!is_in_frame && kind_of(frame, &source) == CAUSE_CPUINFO) {
        taint_objects(frame, buffer, &source);
    }
    memory_fill(frame, buffer,
                value_truncate(frame->values, value_of_atom(frame->values, source), 8),
                is_in_frame ? count : NULL);
}

void model_read(Frame *frame, const Symbol *symbol, Invocation call) {
    const char *name = symbol->reference->symbol;
    bool is_stream = strstr(name, "fread") || strstr(name, "fgets");
    size_t handle = !is_stream ? 0 : (strstr(name, "fread") ? 3U : 2U) + ends_with(name, "_chk");
    Atom source = source_of(frame, argument_of(frame, call, handle));
    source = is_cpu_file(frame, &source) ? source : atom_unknown(64, ORIGIN_DATA, 0);
    const Value *count = strstr(name, "fread")
                             ? value_apply(frame->values, SSA_MULTIPLY, 64,
                                           argument_of(frame, call, 1), argument_of(frame, call, 2))
                             : argument_of(frame, call, is_stream ? 1 : 2);
    bool may_be_answer = frame->solver->has_sent_answers && !source.origin;
    fill_from_file(frame, argument_of(frame, call, !is_stream), count,
                   may_be_answer ? atom_unknown(64, ORIGIN_DOUBT, library_cause(frame, symbol))
                                 : source);
    if (kind_of(frame, &source) == CAUSE_CPUINFO) {
        taint_pointer(frame, !is_stream, &source);
    }
    /* How much is read says nothing of the CPU. */
    give_results(frame, kind_of(frame, &source) == CAUSE_CPUINFO ? cpuinfo_pointer(frame)
                        : kind_of(frame, &source) == CAUSE_AUXV
                            ? frame->values->data
                            : value_of_atom(frame->values, source));
}
