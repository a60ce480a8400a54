/* What a function leaves to its callers: its result and, of an activation, the words that keep
 * answers. A caller would else read all that a word ever holds, also the first value that the call
 * has just replaced. */
#include "sema/solver/frame.h"
#include "sema/solver/levels.h"
#include "sema/solver/regions.h"

enum { MOST_EFFECTS = 8 };

static bool take_for_wish(Atom *atom, const void *cause) {
    if (atom->origin == ORIGIN_OUTSIDE) {
        atom_cap_grade(atom, GRADE_ASSUMED, *(const CauseId *)cause);
    }
    return true;
}

/* The user gave it, but not as an argument of this call. */
static bool is_setting(const Frame *frame, const Atom *atom) {
    for (size_t index = 0; index < frame->arguments.count; index++) {
        EACH_ATOM(part, given, frame->arguments.items[index]) {
            if (given->cause == atom->cause) {
                return false;
            }
        }
    }
    return atom->origin == ORIGIN_OUTSIDE;
}

/* A setting that a test may return on any CPU, in place of its answer, forces that answer. */
static const Value *with_wishes(Frame *frame, const Value *result) {
    if (result->origin != ORIGIN_OUTSIDE || !value_tells_of_cpu(result)) {
        return result;
    }
    EACH (part, *result) {
        size_t given = 0;
        for (size_t index = 0; index < part->set->count; index++) {
            given += is_setting(frame, &part->set->items[index]);
        }
        if (!given || given == part->set->count) {
            return result;
        }
    }
    CauseId cause = symbol_cause(frame->solver, CAUSE_FORCED, frame->symbol);
    return value_change(frame->values, result, take_for_wish, &cause);
}

/* Whether its result, or that it returns at all, may tell of the CPU. */
static bool may_answer(const Frame *frame) {
    if (!is_reached(&frame->returned)) {
        return false;
    }
    const Value *result = frame->returned.values[0];
    return cond_worlds(&frame->returned.path) != frame->entered || value_tells_of_cpu(result) ||
           result->origin == ORIGIN_COLD || result->origin == ORIGIN_DOUBT;
}

/* As a status does that says whether the CPU is fit, or an object that is null if it is not. */
static bool is_verdict(const Frame *frame, const Value *result) {
    /* Machine code that returns nothing may leave a word of flags in the register. */
    EACH_ATOM(part, atom, result) {
        if (frame->symbol->function->summary->is_machine_code && !atom_is_number(atom)) {
            return false;
        }
    }
    return value_is_flags(result) || (result->has_pointer && value_tells_of_cpu(result));
}

/* An exported function leaves in other callers' structs what it left in this one's. */
static void share_answers(Frame *frame, const Value *argument) {
    const Atom *only = value_atom(argument);
    if (!only || !is_private(only->object) || !object_at(frame, only->object)->holds_flags) {
        return;
    }
    Cond when = cond_and(&frame->outer, &frame->returned.path);
    TrieEntryList cells = cells_within(frame, &frame->returned.state, only->object, 0, NO_END);
    EACH (cell, cells) {
        const Slot *slot = cell->slot;
        if (slot->is_pattern || !value_is_flags(slot->value)) {
            continue;
        }
        if (slot->member) {
            region_write(frame->solver, member_at(&frame->solver->slice, slot->member),
                         access_at(slot->inner, slot->size), &when, slot->value, WRITE_USUAL);
        } else {
            levels_note(frame->solver, LEVEL_LOOSE, slot->value, cond_worlds(&when));
        }
    }
}

static bool has_unseen_pointer(const Value *value) {
    EACH_ATOM(part, atom, value) {
        if (!atom->object && atom->origin) {
            return true;
        }
    }
    return false;
}

void finish_return(Frame *frame) {
    Symbol *symbol = frame->symbol;
    symbol->was_interpreted = true;
    symbol->returns_answer |= may_answer(frame);
    frame->is_leaving_choices = !frame->caller && (frame->is_dispatcher || frame->reads_answers) &&
                                frame->run->activation->context.kind != ACTIVATION_CALLED;
    const Value *result =
        is_reached(&frame->returned) ? frame->returned.values[0] : frame->values->data;
    symbol->gave_answer |= value_tells_of_cpu(result) || is_raw_answer(frame, result);
    frame->is_returning_answer = !frame->caller && is_verdict(frame, result);
    ActivationKind kind = frame->caller ? ACTIVATION_CALLED : frame->run->activation->context.kind;
    if (kind == ACTIVATION_HANDED && value_is_flags(result)) {
        levels_note(frame->solver, LEVEL_BY_POINTER, result, ALL_WORLDS);
    }
    if (value_is_flags(result) && is_open_to_outside(&frame->solver->slice, symbol->function) &&
        !symbol_leads(symbol)) {
        levels_note(frame->solver, LEVEL_LOOSE, result, ALL_WORLDS);
    }
    if (symbol->mixes_answers && symbol->returns_pointer && has_unseen_pointer(result)) {
        frame->solver->round->picks_unseen_objects = true;
    }
    if (frame->caller && is_reached(&frame->returned) &&
        is_open_to_outside(&frame->solver->slice, symbol->function)) {
        EACH (argument, frame->arguments) {
            share_answers(frame, *argument);
        }
    }
    if (frame->landings.count && frame->returned.state.may_block_signal) {
        frame->solver->round->signal_blocker = symbol;
    }
    if (symbol->is_prober && is_reached(&frame->returned)) {
        frame->returned.values[0] = with_wishes(frame, frame->returned.values[0]);
    }
    if (symbol->function->summary->is_chooser && is_reached(&frame->returned)) {
        frame->flow = frame->returned; /* it answers for its stores, and not its caller */
        flush_variables(frame, 0);
        frame->returned = frame->flow;
    }
}

static bool is_word_of_answers(const Frame *frame, TrieEntry cell) {
    const Symbol *variable = symbol_at(&frame->solver->slice, (uint32_t)(cell.key >> 32));
    return variable->region.answers.count && !cell.slot->is_pattern &&
           !cell.slot->value->has_pointer && cell.slot->size <= sizeof(uint64_t);
}

static void list_effects(Frame *frame, Activation *activation) {
    TrieEntryList cells = trie_range(&frame->run->heap, frame->flow.state.cells, 0,
                                     cell_key(FIRST_PRIVATE - 1, INT32_MAX));
    EACH (cell, cells) {
        if (is_word_of_answers(frame, *cell) && activation->effects.count < MOST_EFFECTS) {
            PUSH(&frame->solver->round->arena, activation->effects,
                 (FinalValue){cell->key, cell->slot->size, cell->slot->value});
        }
    }
}

bool keep_effects(Frame *frame, Activation *activation, bool is_first, unsigned changes) {
    if (is_first) {
        list_effects(frame, activation);
        return false;
    }
    bool is_changed = false;
    EACH (effect, activation->effects) {
        const Slot *slot = trie_get(frame->flow.state.cells, effect->key);
        const Value *old = effect->value;
        bool is_kept = old && slot && slot->size == effect->size &&
                       is_word_of_answers(frame, (TrieEntry){effect->key, slot});
        effect->value =
            is_kept ? value_widen(frame->values, old, value_join(frame->values, old, slot->value),
                                  8 * effect->size, changes)
                    : NULL;
        is_changed |= effect->value != old;
    }
    return is_changed;
}

void apply_effects(Frame *frame, const Activation *activation) {
    EACH (effect, activation->effects) {
        if (effect->value && !(cond_worlds(&frame->flow.path) & ~value_worlds(effect->value))) {
            cells_write(frame, &frame->flow.state, (uint32_t)(effect->key >> 32),
                        key_offset(effect->key), (Slot){effect->value, effect->size});
        }
    }
}
