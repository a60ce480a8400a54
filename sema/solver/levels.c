#include "sema/solver/levels.h"

enum { FEW_UNKNOWN_BITS = 2 };

static bool may_be(const Value *value, Worlds worlds, uint64_t number, bool is_exact) {
    EACH_ATOM(part, atom, value) {
        if (part->worlds & worlds && !atom->is_pointer && (number & ~atom->unknown) == atom->ones &&
            (!is_exact || __builtin_popcountll(atom->unknown) <= FEW_UNKNOWN_BITS)) {
            return true;
        }
    }
    return false;
}

void levels_note(Solver *solver, LevelKind kind, const Value *value, Worlds worlds) {
    bool is_loose = kind == LEVEL_LOOSE;
    for (uint64_t number = 0; number < MOST_LEVELS; number++) {
        LevelUse *level = &solver->levels[kind][number];
        if (!level->is_given && may_be(value, worlds, number, is_loose) &&
            !(is_loose && may_be(value, worlds & WORLD_MUTE, number, false))) {
            level->is_given = true;
            solver->round->is_unsure |= level->was_asked;
        }
    }
}

bool is_level(Solver *solver, LevelKind kind, uint64_t number) {
    if (number >= MOST_LEVELS) {
        return false;
    }
    solver->levels[kind][number].was_asked = true;
    return solver->levels[kind][number].is_given;
}
