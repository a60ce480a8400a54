#include "sema/solver/regions.h"

#include "sema/solver/atoms.h"

#include <string.h>

enum { CHANGES_BEFORE_WIDENING = 8 };

typedef enum {
    HELD_TESTED,  /* what depends on the CPU */
    HELD_PLAIN,   /* what does not */
    HELD_FINAL,   /* nor does this, but it is a choice all the same */
    HELD_STARTED, /* what the initialisers leave */
    HELD_COUNT
} HeldKind;

typedef struct {
    Access access;
    const Value *held[HELD_COUNT];
    unsigned changes;
} RegionCell;

struct RegionContents {
    LIST(RegionCell) cells;
    ActivationList readers;
    LIST(int64_t) lost; /* the offsets whose addresses were lost */
};

static RegionContents *contents_of(Solver *solver, Region *region) {
    if (!region->contents) {
        region->contents = NEW(&solver->round->arena, RegionContents);
        PUSH(&solver->round->arena, solver->round->regions, region);
    }
    return region->contents;
}

static void wake_readers(Solver *solver, const Region *region) {
    for (size_t index = 0; region->contents && index < region->contents->readers.count; index++) {
        solver_enqueue(solver, region->contents->readers.items[index]);
    }
}

/* How far into a cell's item the access can start, or -1 if the two never meet. */
static int64_t meeting_point(Access cell, Access access) {
    if (cell.offset >= access.end || access.offset >= cell.end) {
        return -1;
    }
    int64_t step = common_divisor(cell.stride, access.stride), into = access.offset - cell.offset;
    if (!step) {
        return into < 0 ? cell.size : into;
    }
    into = (into % step + step) % step;
    bool is_apart = into >= cell.size && into + access.size <= step;
    return is_apart ? -1 : step < cell.size ? cell.size : into;
}

static bool is_run_of_bytes(Access access) {
    return access.stride == 1 && access.size == 1;
}

/* Whether the access reads one piece of the cell, or nothing of it. */
static bool is_simple(const RegionCell *cell, Access access) {
    int64_t into = meeting_point(cell->access, access);
    return into < 0 || into + access.size <= cell->access.size ||
           (is_run_of_bytes(cell->access) && access.offset >= cell->access.offset &&
            access.end <= cell->access.end);
}

static const Value *piece_of(Values *values, const RegionCell *cell, const Value *held,
                             Access access) {
    int64_t into = meeting_point(cell->access, access);
    if (is_run_of_bytes(cell->access)) {
        return value_repeat(values, held, access.size);
    }
    if (into + access.size <= cell->access.size) {
        return value_extract(values, held, cell->access.size, (uint32_t)into, access.size);
    }
    return value_unknown(values, 8 * access.size, ORIGIN_DOUBT, values->blur);
}

static bool holds_answer(const Region *region, Access access) {
    EACH (answer, region->answers) {
        if (meeting_point(*answer, access) >= 0) {
            return true;
        }
    }
    return false;
}

static bool is_built(const Region *region) {
    return region->symbol && region->symbol->function &&
           region->symbol->function->summary->is_built;
}

static bool has_own_place(const Access *places, size_t count, Access access) {
    for (size_t index = 0; !access.stride && index < count; index++) {
        if (!places[index].stride && places[index].offset <= access.offset &&
            access.end <= places[index].end) {
            return true;
        }
    }
    return false;
}

/* A variable of machine code may be several that lie side by side. An answer or a setting that has
 * a place of its own in it is taken not to be overwritten through the address of another place. */
static bool is_answer_apart(const Region *region, Access access) {
    return is_built(region) &&
           (has_own_place(region->answers.items, region->answers.count, access) ||
            has_own_place(region->settings.items, region->settings.count, access));
}

void region_keep_apart(Solver *solver, Region *region, Access access) {
    if (!access.stride && is_built(region) && !is_answer_apart(region, access)) {
        PUSH(solver->arena, region->settings, access);
        solver->round->is_unsure |= region->is_lost;
    }
}

static bool misses(const RegionCell *cell, Access access, bool is_apart) {
    return meeting_point(cell->access, access) < 0 ||
           (is_apart && cell->access.end == NO_END && cell->access.offset < access.offset &&
            is_run_of_bytes(cell->access));
}

/* The first values of the variables that have such a member. */
static const Value *initial_members(Solver *solver, const Region *region, Access access) {
    const Value *all = solver->values.nothing;
    EACH (user, region->users) {
        const SsaBody *body = &(*user)->function->summary->body;
        for (size_t index = 0; index < body->slots.count; index++) {
            const SsaSlot *slot = &body->slots.items[index];
            uint32_t member = member_number(&solver->slice, &body->members.items[slot->member]);
            Access moved = {access.offset + slot->offset, access.end + slot->offset, access.stride,
                            access.size};
            solver->values.work++;
            if (member_at(&solver->slice, member) == region) {
                /* It may be another struct that is read. This one is judged where it escapes. */
                const Value *first = initial_read(solver, *user, moved, 0);
                if (first->has_pointer && symbol_leads(*user)) {
                    first = value_cap_grade(&solver->values, first, GRADE_DOUBTED,
                                            symbol_cause(solver, CAUSE_UNFOLLOWED_POINTER, *user));
                }
                all = value_join(&solver->values, all, first);
            }
        }
    }
    return all;
}

static const Value *first_value(Solver *solver, Region *region, Access access) {
    Values *values = &solver->values;
    const Symbol *symbol = region->symbol;
    if (symbol && symbol->function) {
        return initial_read(solver, symbol, access, 0);
    }
    if (symbol) {
        return value_unknown(values, 8 * access.size, ORIGIN_DOUBT,
                             symbol_cause(solver, CAUSE_EXTERNAL_VARIABLE, symbol));
    }
    if (region->is_of_library) {
        return value_unknown(values, 8 * access.size,
                             holds_answer(region, access) ? ORIGIN_DOUBT : ORIGIN_BLURRED,
                             solver_cause(solver, CAUSE_LIBRARY_MEMBER, region->name, (Span){0}));
    }
    /* The user fills a struct of options, but one that keeps answers starts as zeros. */
    const Value *usual =
        holds_answer(region, access)
            ? values->zero
            : value_unknown(values, 8 * access.size, ORIGIN_OUTSIDE,
                            solver_cause(solver, CAUSE_MEMBER, region->name, (Span){0}));
    const Value *untyped =
        region->untyped ? initial_members(solver, region->untyped, access) : values->nothing;
    if (untyped->count && untyped != values->zero && holds_answer(region, access)) {
        CauseId cause = solver_cause(solver, CAUSE_EARLY, region->name, (Span){0});
        usual = value_join(values, usual, value_cap_grade(values, untyped, GRADE_DOUBTED, cause));
    }
    return value_join(values, usual, initial_members(solver, region, access));
}

static bool assume_given(Atom *atom, const void *cause) {
    if (atom->origin == ORIGIN_OUTSIDE) {
        atom_cap_grade(atom, GRADE_ASSUMED, *(const CauseId *)cause);
    } else if (atom->origin == ORIGIN_BLURRED) {
        atom->origin = ORIGIN_DOUBT;
    }
    return true;
}

static CauseId region_cause(Solver *solver, CauseKind kind, const Region *region) {
    return region->symbol ? symbol_cause(solver, kind, region->symbol)
                          : solver_cause(solver, kind, region->name, (Span){0});
}

/* Where an answer is stored, it may well come after the other values. */
static const Value *weigh(Solver *solver, const Region *region, bool is_answered,
                          const Value *held[HELD_COUNT]) {
    Values *values = &solver->values;
    if (!is_answered) {
        held[HELD_PLAIN] = value_join(values, held[HELD_PLAIN], held[HELD_FINAL]);
    }
    if (!is_answered && !region->meets_answers) {
        return value_join(values, held[HELD_STARTED], held[HELD_PLAIN]);
    }
    CauseId forced = region_cause(solver, CAUSE_FORCED, region);
    if (!is_answered) {
        return value_join(values, held[HELD_STARTED],
                          value_change(values, held[HELD_PLAIN], assume_given, &forced));
    }
    Cond early =
        cond_graded(ALL_WORLDS, value_tells_of_cpu(held[HELD_STARTED]) ? GRADE_SURE : GRADE_EARLY,
                    region_cause(solver, CAUSE_EARLY, region));
    Cond unordered =
        cond_graded(ALL_WORLDS, GRADE_DOUBTED, region_cause(solver, CAUSE_OVERWRITTEN, region));
    Mix mix;
    mix_open(&mix, values);
    mix_add_value(&mix, ALL_WORLDS, value_change(values, held[HELD_TESTED], assume_given, &forced));
    mix_add_value(&mix, ALL_WORLDS, held[HELD_FINAL]);
    mix_add_when(&mix, &early, held[HELD_STARTED]);
    mix_add_when(&mix, &unordered, value_change(values, held[HELD_PLAIN], assume_given, &forced));
    return mix_finish_partial(&mix);
}

static bool is_all_zero(const Value *value) {
    EACH_ATOM(part, atom, value) {
        if (!atom_is_number(atom) || atom->ones) {
            return false;
        }
    }
    return true;
}

/* A member that the run only clears, or an exported variable that it never changes. */
static bool is_left_to_users(const Solver *solver, const Region *region, bool is_tested,
                             const Value *value) {
    if (!region->symbol) {
        return is_tested && is_all_zero(value);
    }
    uint64_t number = 0;
    return !is_tested && value_is_number(value, &number) && region->symbol->function &&
           is_open_to_outside(&solver->slice, region->symbol->function);
}

static const Value *with_users_setting(Solver *solver, const Region *region, Access access,
                                       const Value *stored) {
    CauseId forced = region_cause(solver, CAUSE_FORCED, region);
    Atom given = atom_unknown(8 * access.size, ORIGIN_OUTSIDE, forced);
    atom_cap_grade(&given, GRADE_ASSUMED, forced);
    return value_join(&solver->values, stored, value_of_atom(&solver->values, given));
}

static const Value *read_cells(Solver *solver, Region *region, Access access, ReadKind kind) {
    Values *values = &solver->values;
    const Value *held[HELD_COUNT] = {values->nothing, values->nothing, values->nothing,
                                     values->nothing};
    bool is_started = false, is_split = false, is_apart = is_answer_apart(region, access);
    values->work += region->contents->cells.count / 16;
    EACH (cell, region->contents->cells) {
        is_split |= !access.stride && access.size > 1 && !misses(cell, access, is_apart) &&
                    !is_simple(cell, access);
    }
    if (is_split) {
        uint32_t half = access.size / 2;
        const Value *low = read_cells(solver, region, access_at(access.offset, half), kind);
        const Value *high =
            read_cells(solver, region, access_at(access.offset + half, access.size - half), kind);
        return value_append(values, low, half, high, access.size);
    }
    EACH (cell, region->contents->cells) {
        if (misses(cell, access, is_apart)) {
            continue;
        }
        for (HeldKind each = 0; each < (kind == READ_ALL ? HELD_COUNT : HELD_STARTED); each++) {
            if (cell->held[each]->count) {
                held[each] = value_join(values, held[each],
                                        piece_of(values, cell, cell->held[each], access));
                is_started |= each == HELD_STARTED && !access.stride;
            }
        }
    }
    if (kind != READ_STORES && !is_started) {
        held[HELD_STARTED] =
            value_join(values, held[HELD_STARTED], first_value(solver, region, access));
    }
    bool is_answered = holds_answer(region, access);
    const Value *value = weigh(solver, region, is_answered, held);
    bool is_tested = is_answered && (region->symbol || held[HELD_TESTED]->count);
    return kind == READ_ALL && is_left_to_users(solver, region, is_tested, value)
               ? with_users_setting(solver, region, access, value)
               : value;
}

const Value *region_read(Solver *solver, Activation *reader, Region *region, Access access,
                         ReadKind kind) {
    if (!region->is_hot) {
        return value_unknown(&solver->values, 8 * access.size, ORIGIN_COLD,
                             cold_cause(solver, region));
    }
    solver_depend(solver, &contents_of(solver, region)->readers, reader);
    const Value *value = read_cells(solver, region, access, kind);
    const ProjectFunction *variable = region->symbol ? region->symbol->function : NULL;
    if (!variable || !variable->summary->is_of_static_program || value_tells_of_cpu(value)) {
        return value;
    }
    CauseId cause = region_cause(solver, CAUSE_STATIC, region);
    return value_doubt(&solver->values, value, ORIGIN_DATA, ORIGIN_MERGED, cause);
}

static void hold(Solver *solver, Region *region, Access access, HeldKind kind, const Value *value) {
    Values *values = &solver->values;
    RegionContents *contents = contents_of(solver, region);
    RegionCell *found = NULL;
    values->work += contents->cells.count / 16;
    EACH (cell, contents->cells) {
        if (cell->access.offset == access.offset && cell->access.end == access.end &&
            cell->access.stride == access.stride && cell->access.size == access.size) {
            found = cell;
        }
    }
    if (!found) {
        PUSH(&solver->round->arena, contents->cells,
             (RegionCell){access,
                          {values->nothing, values->nothing, values->nothing, values->nothing}});
        found = &LAST(contents->cells);
    }
    const Value *old = found->held[kind];
    unsigned changes =
        found->changes > CHANGES_BEFORE_WIDENING ? found->changes - CHANGES_BEFORE_WIDENING : 0;
    found->held[kind] =
        value_widen(values, old, value_join(values, old, value), 8 * access.size, changes);
    if (found->held[kind] != old) {
        found->changes++;
        wake_readers(solver, region);
    }
}

/* Data that is stored under a test, as a kernel's result is, is no answer. */
static bool is_answer(const Value *value, Worlds worlds) {
    const Atom *atom = value_atom(value);
    return value_tells_of_cpu(value) ||
           (worlds != ALL_WORLDS && (!atom || !atom->unknown || atom->ones));
}

static void note_answer(Solver *solver, Region *region, Access access, const Value *value,
                        bool is_work) {
    region->holds_flags |= value_tells_of_cpu(value)
                               ? value_is_flags(value)
                               : !is_work && !value->has_pointer && !value->origin;
    solver->values.work += region->answers.count / 16;
    EACH (known, region->answers) {
        if (!memcmp(known, &access, sizeof access)) {
            return;
        }
    }
    PUSH(solver->arena, region->answers, access);
    solver->round->is_unsure |= region->is_hot;
    wake_readers(solver, region);
}

void region_write(Solver *solver, Region *region, Access access, const Cond *when,
                  const Value *value, WriteKind kind) {
    Worlds worlds = cond_worlds(when), all = solver->round->start->returns.at[GRADE_ASSUMED];
    bool is_tested = is_answer(value, all ? worlds | ~all : worlds);
    if (is_tested && worlds) {
        note_answer(solver, region, access, value, kind != WRITE_USUAL);
    }
    if (!region->is_hot || !worlds) {
        return;
    }
    const Atom *only = value_atom(value);
    if (only && only->origin == ORIGIN_OUTSIDE) {
        region_keep_apart(solver, region, access);
    }
    /* An answer is worth the same however its function came to be called. */
    Cond trusted = cond_trusted(when, value_tells_of_cpu(value) ? GRADE_DOUBTED : GRADE_EARLY);
    if (!value_tells_of_cpu(value)) {
        trusted.at[GRADE_SURE] &= when->at[GRADE_SURE] | ~when->at[GRADE_COLD];
    }
    Mix mix;
    mix_open(&mix, &solver->values);
    mix_add_when(&mix, &trusted, value);
    bool is_final = kind == WRITE_FINAL && !value->origin && !value->has_pointer;
    hold(solver, region, access,
         is_tested  ? HELD_TESTED
         : is_final ? HELD_FINAL
                    : HELD_PLAIN,
         mix_finish_partial(&mix));
}

void region_start(Solver *solver, Region *region, Access access, const Value *value) {
    if (value_tells_of_cpu(value)) {
        note_answer(solver, region, access, value, false);
    }
    hold(solver, region, access, HELD_STARTED, value);
}

static bool is_lost_at(const Region *region, int64_t offset) {
    EACH (lost, region->contents->lost) {
        if (*lost == offset || *lost == NO_END) {
            return true;
        }
    }
    return false;
}

void region_lose(Solver *solver, Region *region, int64_t offset) {
    if (!region->is_hot) {
        return;
    }
    RegionContents *contents = contents_of(solver, region);
    if (!is_lost_at(region, offset)) {
        PUSH(&solver->round->arena, contents->lost, offset);
        if (!region->is_lost || is_built(region)) {
            wake_readers(solver, region);
        }
        region->is_lost = true;
    }
}

bool region_is_lost(Solver *solver, Activation *reader, Region *region, Access access) {
    solver_depend(solver, &contents_of(solver, region)->readers, reader);
    return region->is_lost &&
           (!is_answer_apart(region, access) || is_lost_at(region, access.offset));
}

bool region_is_lost_at(Solver *solver, Activation *reader, Region *region, int64_t offset) {
    solver_depend(solver, &contents_of(solver, region)->readers, reader);
    return is_lost_at(region, offset);
}
