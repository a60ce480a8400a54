#include "sema/solver/atoms.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_DOUBTED = 3, MOST_INTEGERS = 12, MOST_OFFSETS = 48 };

uint32_t common_divisor(uint32_t left, uint32_t right) {
    while (right) {
        uint32_t rest = left % right;
        left = right;
        right = rest;
    }
    return left;
}

static bool have_one_target(const Atom *left, const Atom *right) {
    return left->object == right->object && left->mention == right->mention &&
           left->is_vague == right->is_vague;
}

static uint32_t distance(const Atom *left, const Atom *right) {
    return (uint32_t)llabs((long long)left->offset - right->offset);
}

static bool covers(const Atom *wide, const Atom *narrow) {
    if (wide->is_pointer != narrow->is_pointer || wide->grade < narrow->grade) {
        return false;
    }
    if (wide->is_pointer) {
        uint32_t step = common_divisor(narrow->stride, distance(wide, narrow));
        return have_one_target(wide, narrow) && wide->member == narrow->member &&
               (wide->start == narrow->start ? wide->is_spread >= narrow->is_spread
                                             : wide->is_spread) &&
               (wide->stride ? step % wide->stride == 0 : !step);
    }
    /* What is surely there stays apart from what a branch would doubt. */
    bool is_apart = (wide->origin >= ORIGIN_OUTSIDE || narrow->origin >= ORIGIN_OUTSIDE) &&
                    wide->origin != narrow->origin && wide->grade != GRADE_ASSUMED;
    /* So does each of a few doubted atoms, since it may be the only true one. */
    is_apart |= wide->grade != GRADE_SURE && wide->grade != GRADE_ASSUMED && !wide->is_loose &&
                (wide->unknown != narrow->unknown || narrow->is_loose);
    return !is_apart && !(narrow->unknown & ~wide->unknown) &&
           (narrow->ones & ~wide->unknown) == wide->ones;
}

/* Together they are just the integers with one more unknown bit. */
static bool are_halves(const Atom *left, const Atom *right) {
    uint64_t differ = left->ones ^ right->ones;
    return !left->is_pointer && !right->is_pointer && left->grade == right->grade &&
           (left->grade == GRADE_SURE || left->is_loose || right->is_loose) &&
           left->unknown == right->unknown && !left->origin && !right->origin &&
           !(differ & (differ - 1));
}

static void remove_at(Values *values, size_t index) {
    values->bag.items[index] = values->bag.items[--values->bag.count];
}

static Atom tidied(Atom atom) {
    atom.why = atom.grade == GRADE_SURE ? 0 : atom.why;
    atom.is_loose &= atom.grade != GRADE_SURE;
    atom.origin = atom_is_number(&atom) ? ORIGIN_DATA : atom.origin;
    atom.cause = atom.origin == ORIGIN_DATA ? 0 : atom.cause;
    if (!atom.member) {
        atom.start = 0;
        atom.is_spread = false;
        atom.offset = atom.object ? atom.offset : 0;
        atom.stride = atom.object ? atom.stride : 0;
    }
    return atom;
}

void bag_add(Values *values, Atom atom) {
    atom = tidied(atom);
    values->work += values->bag.count / 4;
    for (size_t index = 0; index < values->bag.count;) {
        Atom *known = &values->bag.items[index];
        if (covers(known, &atom)) {
            if (known->grade == atom.grade) {
                atom_taint(known, atom.origin, atom.cause);
            }
            return;
        }
        if (covers(&atom, known)) {
            if (known->grade == atom.grade) {
                atom_taint(&atom, known->origin, known->cause);
            }
            remove_at(values, index);
        } else if (are_halves(known, &atom)) {
            atom.is_loose |= known->is_loose;
            atom.unknown |= known->ones ^ atom.ones;
            atom.ones &= ~atom.unknown;
            remove_at(values, index);
            index = 0;
        } else {
            index++;
        }
    }
    PUSH(values->arena, values->bag, atom);
}

static Atom merged(const Values *values, const Atom *left, const Atom *right, Origin lost) {
    Atom both = *left;
    atom_taint(&both, right->origin, right->cause);
    bool is_exact = covers(left, right) || covers(right, left);
    if (both.is_pointer) {
        both.stride =
            common_divisor(common_divisor(left->stride, right->stride), distance(left, right));
        both.offset = left->offset;
        both.start = left->start;
        both.is_spread = left->is_spread || right->is_spread || left->start != right->start;
        both.stride =
            common_divisor(both.stride, (uint32_t)llabs((long long)left->start - right->start));
        both.member = left->member == right->member ? left->member : 0;
        is_exact |= !both.stride;
    } else {
        both.unknown = left->unknown | right->unknown | (left->ones ^ right->ones);
        both.ones = left->ones & ~both.unknown;
        both.is_loose = left->is_loose | right->is_loose;
    }
    if (!is_exact && both.grade != GRADE_SURE && both.grade != GRADE_ASSUMED) {
        atom_taint(&both, both.grade == GRADE_COLD ? ORIGIN_COLD : ORIGIN_DOUBT, both.why);
    }
    if (!is_exact) {
        atom_taint(&both, lost, values->blur);
    }
    return tidied(both);
}

static bool may_merge(const Atom *left, const Atom *right) {
    return left->is_pointer == right->is_pointer && left->grade == right->grade &&
           (!left->is_pointer ||
            (have_one_target(left, right) && (left->object || left->member == right->member)));
}

static bool is_zero(const Atom *atom) {
    return atom_is_number(atom) && !atom->ones;
}

static bool set_holds(const Set *set, const Atom *atom) {
    for (const Atom *own = set->items; own < set->items + set->count; own++) {
        if (own->is_pointer || atom->is_pointer
                ? covers(own, atom)
                : own->grade >= atom->grade && own->origin >= atom->origin &&
                      !(atom->unknown & ~own->unknown) &&
                      (atom->ones & ~own->unknown) == own->ones) {
            return true;
        }
    }
    return false;
}

unsigned grades_beyond(const Set *wide, const Set *other) {
    unsigned grades = 0;
    for (const Atom *atom = other->items; atom < other->items + other->count; atom++) {
        grades |= set_holds(wide, atom) ? 0 : 1U << atom->grade;
    }
    return grades;
}

void bag_add_widened(Values *values, Atom atom, Origin lost) {
    EACH (known, values->bag) {
        /* A word that is 0 until a loop finds the answer stays as believed as that answer. */
        bool is_apart = lost == ORIGIN_DOUBT && is_zero(known) != is_zero(&atom);
        if (!is_apart && may_merge(known, &atom)) {
            *known = merged(values, known, &atom, lost);
            return;
        }
    }
    PUSH(values->arena, values->bag, atom);
}

static int merging_cost(const Atom *left, const Atom *right) {
    uint64_t forgotten = (left->ones ^ right->ones) | (left->unknown ^ right->unknown);
    bool spreads_doubt = (left->origin == ORIGIN_DOUBT) != (right->origin == ORIGIN_DOUBT);
    return __builtin_popcountll(forgotten) + (left->origin != right->origin) * 4 +
           spreads_doubt * 64;
}

static size_t count_integers(const Values *values) {
    size_t count = 0;
    EACH (atom, values->bag) {
        count += !atom->is_pointer;
    }
    return count;
}

/* Merges the last integer of at most that grade with the one that is nearest to it. */
static bool merge_integer(Values *values, Grade most) {
    Atom *items = values->bag.items;
    for (size_t last = values->bag.count; last-- > 0;) {
        size_t nearest = last;
        bool is_meant = !items[last].is_pointer && items[last].grade <= most;
        for (size_t index = 0; index < last && is_meant; index++) {
            if (may_merge(&items[index], &items[last]) &&
                (nearest == last || merging_cost(&items[index], &items[last]) <
                                        merging_cost(&items[nearest], &items[last]))) {
                nearest = index;
            }
        }
        if (nearest != last) {
            Atom both = merged(values, &items[nearest], &items[last], ORIGIN_MERGED);
            remove_at(values, last);
            remove_at(values, nearest);
            bag_add(values, both);
            return true;
        }
    }
    return false;
}

static int compare_atoms(const void *left, const void *right) {
    return memcmp(left, right, sizeof(Atom));
}

/* A quick look, which may say yes in error. */
static bool has_crowded_object(const Values *values) {
    enum { BUCKETS = 1024 };
    uint16_t counts[BUCKETS] = {0};
    EACH (atom, values->bag) {
        if (atom->is_pointer && ++counts[atom->object % BUCKETS] > MOST_OFFSETS) {
            return true;
        }
    }
    return false;
}

/* Many pointers into one object become one with a stride. */
static void merge_offsets(Values *values) {
    Atom *items = values->bag.items;
    for (size_t first = 0; first + MOST_OFFSETS < values->bag.count; first++) {
        size_t alike = 0;
        for (size_t index = first; index < values->bag.count; index++) {
            alike += items[first].is_pointer && may_merge(&items[first], &items[index]);
        }
        values->work += values->bag.count / 4;
        for (size_t index = values->bag.count; alike > MOST_OFFSETS && --index > first;) {
            if (may_merge(&items[first], &items[index])) {
                items[first] = merged(values, &items[first], &items[index], ORIGIN_DOUBT);
                remove_at(values, index);
            }
        }
    }
}

/* Lets doubted integers merge as sure ones do. */
static void loosen(Values *values) {
    size_t doubted = 0, count = values->bag.count;
    EACH (atom, values->bag) {
        doubted += !atom->is_pointer && atom->grade != GRADE_SURE;
    }
    if (doubted <= FEW_DOUBTED) {
        return;
    }
    /* The bag never grows past the atom that is being added. */
    values->bag.count = 0;
    for (size_t index = 0; index < count; index++) {
        Atom atom = values->bag.items[index];
        atom.is_loose = !atom.is_pointer && atom.grade != GRADE_SURE;
        bag_add(values, atom);
    }
}

void bag_settle(Values *values) {
    loosen(values);
    if (values->bag.count > MOST_INTEGERS) {
        while (count_integers(values) > MOST_INTEGERS) {
            /* What a user may force is the least worth keeping exact. */
            if (!merge_integer(values, GRADE_ASSUMED)) {
                merge_integer(values, GRADE_SURE);
            }
        }
        if (values->bag.count > MOST_OFFSETS && has_crowded_object(values)) {
            merge_offsets(values);
        }
    }
    if (values->bag.count > 1) {
        SORT(values->bag, compare_atoms);
    }
}
