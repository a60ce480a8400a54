/* What an activation leaves in the words that keep answers. Without it, a caller would read all
 * that a word ever holds, also the first value that the call has just replaced. */
#include "sema/solver/frame.h"

enum { MOST_EFFECTS = 8 };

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
                 (Effect){cell->key, cell->slot->size, cell->slot->value});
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
