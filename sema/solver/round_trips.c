/* Machine code names no members. But a library may put the CPU's answers into a struct that is not
 * followed, and get that back later. A word of the same offset and width is then taken for that
 * one. Its flags are the bits that no store in the file sets, unless a test said yes. That is a
 * guess, so it never accuses. Any other use of such a word is in doubt.
 *
 * All kinds of data are stored at offset 0. There, only constants count against a flag, and only
 * the flags that an exported function leaves in its argument, and that are masked, count at all. */
#include "sema/solver/inlining.h"
#include "sema/ssa/struct_words.h"

enum { DEEPEST_USE = 6 };

typedef struct {
    const SsaInstruction *instruction;
    const Value *bits; /* that it may set, by world */
    bool is_stale;     /* those are of an earlier round, which knew less */
} TestedStore;

struct RoundTrip {
    StructWord word;
    LIST(TestedStore) stores;
    uint64_t untested;      /* the bits that all other stores may set */
    ActivationList readers; /* in this round */
};

typedef struct {
    bool is_masked;
    bool is_tested; /* in some other way */
    bool is_computed_with;
    bool may_be_computed_with; /* past a phi or a call, where its register may just be left over */
} Treatment;

static RoundTrip *trip_through(const Solver *solver, StructWord word) {
    EACH (trip, solver->round_trips) {
        if (struct_words_equal((*trip)->word, word)) {
            return *trip;
        }
    }
    return NULL;
}

static TestedStore *tested_store(const RoundTrip *trip, const SsaInstruction *instruction) {
    EACH (store, trip->stores) {
        if (store->instruction == instruction) {
            return store;
        }
    }
    return NULL;
}

static void note_untested_stores(const Solver *solver, const SsaBody *body) {
    EACH (store, body->instructions) {
        RoundTrip *trip = store->opcode == SSA_STORE
                              ? trip_through(solver, struct_word_accessed(body, store))
                              : NULL;
        if (trip && !tested_store(trip, store)) {
            trip->untested |= struct_bits_set(body, store, trip->word.offset ? UINT64_MAX : 0);
        }
    }
}

void round_trips_renew(Solver *solver) {
    bool has_flags = false;
    EACH (trip, solver->round_trips) {
        (*trip)->untested = (*trip)->stores.count ? 0 : UINT64_MAX;
        (*trip)->readers = (ActivationList){0};
        EACH (store, (*trip)->stores) {
            has_flags = store->is_stale = true;
        }
    }
    EACH (function, has_flags ? solver->slice.program->functions : (FunctionList){0}) {
        note_untested_stores(solver, &(*function)->summary->body);
    }
}

/* As a size that suits a kernel does, a flag that a test sets, or a buffer that only a
 * kernel needs. */
static bool is_chosen_by_cpu(Frame *frame, const SsaInstruction *store, const Value *value) {
    if (value_tells_of_cpu(value) || !is_under_test(frame)) {
        return value_tells_of_cpu(value);
    }
    bool has_buffer = false;
    EACH_ATOM(part, atom, value) {
        has_buffer |= is_private(atom->object) || atom->unknown == UINT64_MAX;
    }
    bool is_flag = struct_bits_set(frame->code->body, store, 0);
    EACH_ATOM(part, atom, value_of(frame, store->a)) {
        is_flag &= !atom_symbol(frame, atom);
    }
    return has_buffer || is_flag;
}

static bool may_be_flags(const Frame *frame, const SsaInstruction *store, StructWord word,
                         const Value *value) {
    return word.offset ? !value->has_pointer
                       : value_is_flags(value) && frame->symbol->function->summary->is_exported &&
                             struct_accessed(frame->code->body, store)->opcode == SSA_PARAMETER;
}

/* What a user forces is no flag, and does not count against one. */
static bool keep_possible_bits(Atom *atom, const void *mask) {
    uint64_t bits = atom->is_pointer ? UINT64_MAX : atom->ones | atom->unknown;
    *atom = (Atom){.grade = GRADE_SURE,
                   .unknown = atom->grade == GRADE_ASSUMED ? 0 : bits & *(const uint64_t *)mask};
    return true;
}

static void note_bits(Frame *frame, const RoundTrip *trip, TestedStore *store, const Value *value) {
    Values *values = frame->values;
    uint64_t mask = struct_bits_set(frame->code->body, store->instruction, UINT64_MAX);
    Mix mix;
    mix_open(&mix, values);
    mix_add_value(&mix, ALL_WORLDS, store->is_stale ? values->zero : store->bits);
    mix_add_value(&mix, frame->outer.at[GRADE_DOUBTED] & frame->flow.path.at[GRADE_DOUBTED],
                  value_change(values, value, keep_possible_bits, &mask));
    const Value *bits = mix_finish_partial(&mix);
    EACH (reader, bits == store->bits ? (ActivationList){0} : trip->readers) {
        solver_enqueue(frame->solver, *reader);
    }
    *store = (TestedStore){store->instruction, bits};
}

void round_trip_store(Frame *frame, const SsaInstruction *store, const Value *value) {
    Solver *solver = frame->solver;
    StructWord word = frame->symbol->function->summary->is_built
                          ? struct_word_accessed(frame->code->body, store)
                          : (StructWord){0};
    RoundTrip *trip = word.bits ? trip_through(solver, word) : NULL;
    TestedStore *known = trip ? tested_store(trip, store) : NULL;
    if (known) {
        note_bits(frame, trip, known, value);
    }
    if (known || !word.bits || !is_chosen_by_cpu(frame, store, value)) {
        return;
    }
    if (!trip) {
        trip = NEW(solver->arena, RoundTrip);
        *trip = (RoundTrip){word, .untested = UINT64_MAX};
        PUSH(solver->arena, solver->round_trips, trip);
        solver->round->is_unsure = true;
    }
    /* This round may have passed it before, in another context, and so counts it as untested. */
    if (may_be_flags(frame, store, word, value)) {
        PUSH(solver->arena, trip->stores, (TestedStore){store, frame->values->zero});
        note_bits(frame, trip, &LAST(trip->stores), value);
        solver->round->is_unsure = true;
        solver->round->has_new_flags |= value_tells_of_cpu(LAST(trip->stores).bits);
    }
}

static void find_treatment(const ProjectFunction *function, SsaValue value, unsigned depth,
                           Treatment *found);

static void find_treatment_by(const ProjectFunction *caller, const SsaInstruction *call,
                              size_t argument, unsigned depth, Treatment *found) {
    const SsaInstruction *target = ssa_at(&caller->summary->body, call->a);
    if (target->opcode != SSA_ADDRESS || caller->targets[target->a]->count != 1) {
        return;
    }
    const ProjectFunction *callee = caller->targets[target->a]->items[0];
    const SsaBody *body = &callee->summary->body;
    for (SsaValue at = 0; at < body->instructions.count; at++) {
        if (ssa_at(body, at)->opcode == SSA_PARAMETER && ssa_at(body, at)->a == argument) {
            find_treatment(callee, at, depth, found);
        }
    }
}

static void note_user(const ProjectFunction *function, SsaValue at, size_t operand, unsigned depth,
                      Treatment *found) {
    const SsaBody *body = &function->summary->body;
    const SsaInstruction *user = ssa_at(body, at);
    SsaOpcode opcode = user->opcode;
    bool has_constant = opcode >= SSA_ADD && opcode <= SSA_AT_MOST &&
                        ssa_at(body, operand ? user->a : user->b)->opcode == SSA_CONSTANT;
    if (opcode == SSA_CONVERT || (opcode == SSA_SHIFT_RIGHT && has_constant)) {
        find_treatment(function, at, depth - 1, found);
    } else if (opcode == SSA_PHI || (opcode == SSA_CALL && operand)) {
        bool was_computed_with = found->is_computed_with;
        if (opcode == SSA_PHI) {
            find_treatment(function, at, depth - 1, found);
        } else {
            find_treatment_by(function, user, operand - 1, depth - 1, found);
        }
        found->may_be_computed_with |= found->is_computed_with;
        found->is_computed_with = was_computed_with;
    } else if (opcode == SSA_AND && has_constant) {
        found->is_masked = true;
    } else if ((is_comparison(opcode) && has_constant) || opcode == SSA_SWITCH ||
               opcode == SSA_AND) {
        found->is_tested = true;
    } else {
        found->is_computed_with |= opcode != SSA_STORE && opcode != SSA_RETURN;
    }
}

static void find_treatment(const ProjectFunction *function, SsaValue value, unsigned depth,
                           Treatment *found) {
    const SsaBody *body = &function->summary->body;
    for (SsaValue at = 1; depth && at < body->instructions.count; at++) {
        for (size_t index = 0; index < ssa_operand_count(ssa_at(body, at)); index++) {
            if (ssa_operand(body, ssa_at(body, at), index) == value) {
                note_user(function, at, index, depth, found);
            }
        }
    }
}

static bool is_used_as_flags(Frame *frame, StructWord word) {
    Treatment treatment = {0};
    find_treatment(frame->symbol->function, frame->at, DEEPEST_USE, &treatment);
    frame->values->work += frame->code->body->instructions.count / 8;
    return !treatment.is_computed_with &&
           (word.offset
                ? treatment.is_masked || treatment.is_tested
                : treatment.is_masked && !treatment.is_tested && !treatment.may_be_computed_with);
}

static uint64_t bits_in(const Value *value, Worlds worlds) {
    uint64_t bits = 0;
    EACH_ATOM(part, atom, value) {
        bits |= part->worlds & worlds ? atom->ones | atom->unknown : 0;
    }
    return bits;
}

/* Its flags by world, and any other bit anywhere. NULL if it has no flags. */
static const Value *word_come_back(Frame *frame, const RoundTrip *trip) {
    const Value *set = frame->values->zero;
    EACH (store, trip->stores) {
        set = value_join(frame->values, set, store->bits);
    }
    uint64_t flags = bits_in(set, ALL_WORLDS) & ~bits_in(set, WORLD_MUTE) & ~trip->untested;
    Mix mix;
    mix_open(&mix, frame->values);
    EACH (part, flags ? *set : *frame->values->nothing) {
        Atom word = {.grade = GRADE_DOUBTED,
                     .why = symbol_cause(frame->solver, CAUSE_UNFOLLOWED, frame->symbol),
                     .unknown = (~flags | bits_in(set, part->worlds)) & mask_of(trip->word.bits),
                     .is_loose = true};
        mix_add_value(&mix, part->worlds, value_of_atom(frame->values, word));
    }
    return flags ? mix_finish_partial(&mix) : NULL;
}

static bool is_followed(Atom *atom, const void *mask) {
    return atom->is_pointer || atom->unknown != *(const uint64_t *)mask || !atom->origin;
}

const Value *round_trip_load(Frame *frame, const SsaInstruction *load, const Value *value) {
    Solver *solver = frame->solver;
    RoundTrip *trip = value->origin && frame->symbol->function->summary->is_built
                          ? trip_through(solver, struct_word_accessed(frame->code->body, load))
                          : NULL;
    if (!trip) {
        return value;
    }
    uint64_t mask = mask_of(trip->word.bits);
    const Value *followed = value_change(frame->values, value, is_followed, &mask);
    const Value *guess = NULL;
    if (followed != value && mask & ~trip->untested) {
        solver_depend(solver, &trip->readers, frame->run->activation);
        guess = word_come_back(frame, trip);
    }
    if (!guess || !is_used_as_flags(frame, trip->word)) {
        return value_doubt(frame->values, value, ORIGIN_BLURRED, ORIGIN_CALLBACK,
                           frame->values->blur);
    }
    solver->has_used_round_trip = true;
    return value_join(frame->values, followed, guess);
}
