/* The C library's functions on text, files and the environment. */
#include "sema/solver/models.h"
#include "support/text.h"

#include <string.h>
#include <strings.h>

/* The origin of what a pointer points to, or of a file's handle. */
Atom source_of(Frame *frame, const Value *value) {
    Atom source = atom_unknown(64, ORIGIN_DATA, 0);
    EACH_ATOM(part, atom, value) {
        if (!atom->object) {
            atom_taint(&source, atom->origin, atom->cause);
        } else if (is_private(atom->object) ||
                   symbol_is(atom_symbol(frame, atom), SUMMARY_VARIABLE)) {
            const Value *text =
                cells_read(frame, &frame->flow.state, atom->object, atom->offset, 1, (Tag){0});
            EACH_ATOM(piece, byte, text) {
                atom_taint(&source, byte->origin, byte->cause);
            }
        }
    }
    CauseKind kind = cause_at(&frame->solver->causes, source.cause)->kind;
    if (kind == CAUSE_AUXV_HANDLE || kind == CAUSE_CPUINFO_HANDLE) {
        source.cause = solver_cause(
            frame->solver, kind == CAUSE_AUXV_HANDLE ? CAUSE_AUXV : CAUSE_CPUINFO, "", (Span){0});
    }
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
    return kind_of(frame, source) == CAUSE_CPUINFO || kind_of(frame, source) == CAUSE_AUXV;
}

void model_getenv(Frame *frame, const Symbol *symbol, Invocation call) {
    (void)symbol, (void)call;
    CauseId cause = solver_cause(frame->solver, CAUSE_ENVIRONMENT, "", (Span){0});
    Atom text = atom_pointer(0, 0);
    atom_taint(&text, ORIGIN_OUTSIDE, cause);
    atom_cap_grade(&text, GRADE_ASSUMED, cause);
    give_results(
        frame, value_join(frame->values, frame->values->zero, value_of_atom(frame->values, text)));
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
    if (value_tells_of_cpu(text)) {
        atom_taint(&source, ORIGIN_DOUBT, library_cause(frame, symbol));
    }
    give_results(frame, value_of_atom(frame->values, source));
}

static const Value *compare_atoms(Frame *frame, const char *name, const Atom *left,
                                  const Atom *right, const Value *count) {
    Values *values = frame->values;
    const char *texts[] = {initial_string(frame->solver, scratch_of(frame), left),
                           initial_string(frame->solver, scratch_of(frame), right)};
    uint64_t length = SIZE_MAX;
    bool is_bounded = strchr(name, 'n') || starts_with(name, "mem") || starts_with(name, "bcmp");
    if (texts[0] && texts[1] && (!is_bounded || value_is_number(count, &length))) {
        int order = strstr(name, "case") ? strncasecmp(texts[0], texts[1], length)
                                         : strncmp(texts[0], texts[1], length);
        bool is_beyond = !starts_with(name, "str") && !order && length > strlen(texts[0]) + 1;
        if (!is_beyond) {
            return value_number(values, order < 0 ? UINT32_MAX : order > 0);
        }
    }
    Atom source = source_of(frame, value_of_atom(values, texts[0] ? *right : *left));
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

/* Whether the search finds a name that the CPU has is unread: the text may be any part of the file.
 */
void model_strstr(Frame *frame, const Symbol *symbol, Invocation call) {
    Atom source = source_of(frame, argument_of(frame, call, 0));
    if (kind_of(frame, &source) != CAUSE_CPUINFO) {
        give_results(frame, unknown_from(frame, call.arguments, 64, library_cause(frame, symbol)));
        return;
    }
    Mix mix;
    mix_open(&mix, frame->values);
    mix_add_value(&mix, ALL_WORLDS,
                  value_cap_grade(frame->values, frame->values->zero, GRADE_DOUBTED, source.cause));
    EACH_ATOM(part, atom, argument_of(frame, call, 1)) {
        const char *name = initial_string(frame->solver, scratch_of(frame), atom);
        mix_add_value(
            &mix, part->worlds & (name ? worlds_listing(&frame->solver->system, name) : ALL_WORLDS),
            value_of_atom(frame->values, source));
    }
    give_results(frame, mix_finish(&mix));
}

void model_open(Frame *frame, const Symbol *symbol, Invocation call) {
    Atom handle = atom_unknown(64, ORIGIN_DATA, 0);
    const Value *path = argument_of(frame, call, starts_with(symbol->reference->symbol, "openat"));
    EACH_ATOM(part, atom, path) {
        const char *name = initial_string(frame->solver, scratch_of(frame), atom);
        /* Under /sys, that a file exists may itself be the answer. */
        CauseKind kind = equal(name, AUXV_FILE)      ? CAUSE_AUXV_HANDLE
                         : equal(name, CPUINFO_FILE) ? CAUSE_CPUINFO_HANDLE
                         : name && starts_with(name, "/sys/devices/system/cpu/") ? CAUSE_CPUINFO
                                                                                 : CAUSE_NONE;
        if (kind) {
            atom_taint(&handle, ORIGIN_DOUBT, solver_cause(frame->solver, kind, "", (Span){0}));
        }
    }
    give_results(frame, value_of_atom(frame->values, handle));
}

static bool to_start(Atom *atom, const void *context) {
    (void)context;
    /* A read that goes on where the last one stopped fills the same buffer. */
    if (atom->stride || atom->offset % 4) {
        atom->offset = atom->member && !atom->is_spread ? atom->start : 0;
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

void model_read(Frame *frame, const Symbol *symbol, Invocation call) {
    const char *name = symbol->reference->symbol;
    bool is_stream = strstr(name, "fread") || strstr(name, "fgets");
    size_t handle = !is_stream ? 0 : (strstr(name, "fread") ? 3U : 2U) + ends_with(name, "_chk");
    const Value *buffer = argument_of(frame, call, !is_stream);
    Atom source = source_of(frame, argument_of(frame, call, handle));
    if (!is_cpu_file(frame, &source)) {
        source = atom_unknown(64, ORIGIN_DATA, 0);
    } else {
        buffer = value_change(frame->values, buffer, to_start, NULL);
    }
    const Value *result = value_of_atom(frame->values, source);
    const Atom *place = value_atom(buffer);
    const Value *count = NULL;
    if (place && is_private(place->object) && object_at(frame, place->object)->is_frame) {
        count = strstr(name, "fread")
                    ? value_apply(frame->values, SSA_MULTIPLY, 64, argument_of(frame, call, 1),
                                  argument_of(frame, call, 2))
                    : argument_of(frame, call, is_stream ? 1 : 2);
    }
    if (place && is_private(place->object) && kind_of(frame, &source) == CAUSE_AUXV) {
        object_at(frame, place->object)->auxv_start = place->offset;
        frame->flow.state.auxv_key = 0;
    }
    /* It is still that text to a function that does not run in place. */
    if (!count && kind_of(frame, &source) == CAUSE_CPUINFO) {
        taint_objects(frame, buffer, &source);
        taint_pointer(frame, !is_stream, &source);
    }
    memory_fill(frame, buffer, value_truncate(frame->values, result, 8), count);
    /* How much is read says nothing of the CPU. */
    give_results(frame, kind_of(frame, &source) == CAUSE_AUXV ? frame->values->data : result);
}
