/* The text of /proc/cpuinfo. A feature's name is there only on CPUs that have it. The names of the
 * fields and what lies between words are the same on all, so they are data. The rest may be a test
 * in some other form, and stays in doubt. */
#include "sema/solver/models.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static CauseId cause_of_kind(Frame *frame, CauseKind kind) {
    return solver_cause(frame->solver, kind, "", (Span){0});
}

static bool is_field_name(const char *text) {
    static const char *const names[] = {"Features",        "processor", "CPU architecture",
                                        "CPU implementer", "CPU part",  "Hardware"};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        if (starts_with(text, names[index])) {
            const char *rest = text + strlen(names[index]);
            return !rest[strspn(rest, " \t:")];
        }
    }
    return false;
}

/* `text` is NULL if it is not known. */
static const Value *as_found(Frame *frame, const char *text, const Value *found,
                             const Value *missed) {
    Worlds listing = text ? worlds_listing(&frame->solver->system, text) : ALL_WORLDS;
    Mix mix;
    mix_open(&mix, frame->values);
    mix_add_value(&mix, ALL_WORLDS, missed);
    mix_add_value(&mix, listing, found);
    const Value *either = mix_finish(&mix);
    return listing != ALL_WORLDS || (text && is_field_name(text))
               ? either
               : value_cap_grade(frame->values, either, GRADE_DOUBTED,
                                 cause_of_kind(frame, CAUSE_CPUINFO));
}

const Value *cpuinfo_pointer(Frame *frame) {
    return doubted(frame, 64, cause_of_kind(frame, CAUSE_CPUINFO_HANDLE));
}

const Value *cpuinfo_search(Frame *frame, const Value *wanted) {
    Mix mix;
    mix_open(&mix, frame->values);
    EACH_ATOM(part, atom, wanted) {
        mix_add_value(&mix, part->worlds,
                      as_found(frame, initial_string(frame->solver, scratch_of(frame), atom),
                               cpuinfo_pointer(frame), frame->values->zero));
    }
    return mix_finish(&mix);
}

const Value *cpuinfo_compare(Frame *frame, const char *text) {
    Values *values = frame->values;
    return as_found(frame, text, values->zero,
                    value_join(values, values->one, value_number(values, UINT32_MAX)));
}

/* A small number is a version of the architecture, and those before 8 make no extension certain. */
const Value *cpuinfo_number(Frame *frame) {
    Values *values = frame->values;
    Worlds too_old = worlds_denying(&frame->solver->system, "v6,v6k,v6t2,v7");
    Mix mix;
    mix_open(&mix, values);
    mix_add_value(&mix, ALL_WORLDS, doubted(frame, 64, cause_of_kind(frame, CAUSE_CPUINFO)));
    mix_add_value(&mix, frame->solver->pointer_size == 4 ? ~too_old : 0, value_number(values, 7));
    return mix_finish(&mix);
}

typedef struct {
    const Frame *frame;
    bool is_with_separator;
} Comparing;

static bool take_shape_for_data(Atom *atom, const void *context) {
    const Comparing *comparing = context;
    CauseKind kind = cause_at(&comparing->frame->solver->causes, atom->cause)->kind;
    if (kind == CAUSE_AUXV_HANDLE || kind == CAUSE_CPUINFO_HANDLE || kind == CAUSE_AUXV_KEY ||
        (kind == CAUSE_CPUINFO && comparing->is_with_separator && atom->unknown == UINT8_MAX)) {
        atom->origin = ORIGIN_DATA;
    }
    return true;
}

const Value *file_compared(Frame *frame, const Value *value, const Value *other) {
    if (value->origin != ORIGIN_DOUBT || !is_raw_answer(frame, value)) {
        return value;
    }
    uint64_t number = 0;
    Comparing comparing = {frame, value_is_number(other, &number) && number <= ':' &&
                                      !isdigit((int)number)};
    return value_change(frame->values, value, take_shape_for_data, &comparing);
}
