/* Where paths meet. */
#include "sema/solver/frame.h"

typedef struct {
    Frame *frame;
    const Flow *sides[2];
    Cond when[2];
    unsigned changes;
} Meeting;

/* A loop that asks the system may set some bits of a word before it meets an answer. A counter's
 * upper bits are therefore given up later there. */
static bool may_gather_flags(const Meeting *meeting) {
    enum { GATHERING_CHANGES = 6 };
    const Symbol *symbol = meeting->frame->symbol;
    return symbol && (symbol->is_prober || symbol->reads_cpu_file) &&
           meeting->changes < GATHERING_CHANGES;
}

static const Value *meet(const Meeting *meeting, const Value *old, const Value *more,
                         unsigned bits) {
    Values *values = meeting->frame->values;
    const Value *joined = value_choose(values, &meeting->when[0], old, &meeting->when[1], more);
    /* A value may be extended to worlds that the path has lost, which is no change. */
    if (meeting->changes && joined != old) {
        joined = value_widen(values, old, value_join(values, old, joined), bits, meeting->changes);
    }
    return joined;
}

static int compare_keys(const void *left, const void *right) {
    uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

static const Slot *slot_over(const State *state, uint64_t key, Tag *tag) {
    TrieEntry entry = trie_floor(state->cells, key);
    if (!entry.slot || entry.key + entry.slot->size <= key) {
        return NULL;
    }
    if (entry.slot->member) {
        *tag = (Tag){entry.slot->member, entry.slot->inner + (uint32_t)(key - entry.key)};
    }
    return entry.slot;
}

static const Value *side_value(const Meeting *meeting, size_t side, const Slot *slot, uint64_t key,
                               Slot met) {
    Frame *frame = meeting->frame;
    uint32_t object = (uint32_t)(key >> 32);
    if (met.is_pattern && slot) {
        return slot->value;
    }
    /* The object was made on the other path only. */
    if (!slot && is_private(object) && !object_at(frame, object)->is_escaped) {
        return NULL;
    }
    return cells_read(frame, &meeting->sides[side]->state, object, key_offset(key),
                      met.is_pattern ? 1 : met.size,
                      met.is_pattern ? (Tag){0} : (Tag){met.member, met.inner});
}

static void meet_piece(const Meeting *meeting, State *into, uint64_t key, uint32_t size) {
    Frame *frame = meeting->frame;
    Tag tag = {0};
    const Slot *slots[2] = {slot_over(&meeting->sides[0]->state, key, &tag),
                            slot_over(&meeting->sides[1]->state, key, &tag)};
    if (!slots[0] && !slots[1]) {
        return;
    }
    Slot met = {NULL, size, tag.member, tag.inner, true};
    for (size_t side = 0; side < 2; side++) {
        met.is_pattern &= !slots[side] || slots[side]->is_pattern;
        met.is_dirty |= slots[side] && slots[side]->is_dirty;
    }
    const Value *old = side_value(meeting, 0, slots[0], key, met);
    const Value *more = side_value(meeting, 1, slots[1], key, met);
    met.value = meet(meeting, old ? old : more, more ? more : old,
                     met.is_pattern                                     ? 8
                     : may_gather_flags(meeting) && size >= sizeof(int) ? 0
                                                                        : 8 * size);
    cells_write(frame, into, (uint32_t)(key >> 32), key_offset(key), met);
}

static void meet_states(const Meeting *meeting, State *into) {
    Frame *frame = meeting->frame;
    const State *old = &meeting->sides[0]->state, *more = &meeting->sides[1]->state;
    LIST(uint64_t) bounds = {0};
    LIST(TrieEntry) changed = {0};
    for (size_t side = 0; side < 2 && old->cells != more->cells; side++) {
        TrieEntryList own = trie_difference(&frame->run->heap, side ? more->cells : old->cells,
                                            side ? old->cells : more->cells);
        EACH (entry, own) {
            PUSH(scratch_of(frame), changed, *entry);
            PUSH(scratch_of(frame), bounds, entry->key);
            PUSH(scratch_of(frame), bounds, entry->key + entry->slot->size);
        }
    }
    frame->values->work += bounds.count;
    frame->run->heap.bytes += 4 * bounds.count * sizeof(TrieEntry);
    SORT(bounds, compare_keys);
    SORT(changed, compare_keys);
    uint64_t covered = 0;
    for (size_t index = 0, next = 0; index + 1 < bounds.count; index++) {
        uint64_t key = bounds.items[index], end = bounds.items[index + 1];
        for (; next < changed.count && changed.items[next].key <= key; next++) {
            uint64_t reach = changed.items[next].key + changed.items[next].slot->size;
            covered = reach > covered ? reach : covered;
        }
        if (key < end && key < covered) {
            meet_piece(meeting, into, key, (uint32_t)(end - key));
        }
    }
    into->stale |= more->stale;
    into->has_dirty_variables |= more->has_dirty_variables;
    into->escape_count =
        more->escape_count < old->escape_count ? more->escape_count : old->escape_count;
    if (more->escaped_in_use && more->escaped_in_use != into->escaped_in_use) {
        into->escaped_in_use = into->escaped_in_use ? MANY_OBJECTS : more->escaped_in_use;
    }
    into->is_handler_single |= more->is_handler_single;
    into->may_block_signal |= more->may_block_signal;
    if (old->handler != more->handler) {
        into->handler = meet(meeting, old->handler ? old->handler : unknown_handler(frame),
                             more->handler ? more->handler : unknown_handler(frame), 64);
    }
    into->auxv_key = old->auxv_key == more->auxv_key ? old->auxv_key : 0;
    into->succeeded = old->succeeded == more->succeeded ? old->succeeded : 0;
}

/* A fact that one path lacks is kept only if it tells worlds apart. */
static const Trie *meet_fact(const Meeting *meeting, const Trie *facts, uint64_t key) {
    Frame *frame = meeting->frame;
    const Slot *old = trie_get(meeting->sides[0]->facts, key);
    const Slot *more = trie_get(meeting->sides[1]->facts, key);
    SsaValue value = (SsaValue)(key / 2);
    bool is_twin = key % 2, is_pinned = !is_twin && frame->code->roles[value] & ROLE_LIVE_OUT;
    const Value *usual =
        is_twin ? value_unknown(frame->values, 1, ORIGIN_DATA, 0) : frame->defined[value];
    bool are_alike = cond_worlds(&meeting->when[0]) == cond_worlds(&meeting->when[1]);
    if (!is_pinned && (meeting->changes || !usual || (are_alike && (!old || !more)))) {
        return trie_remove(&frame->run->heap, facts, key, key);
    }
    usual = usual ? usual : (old ? old : more)->value;
    const Value *met = meet(meeting, old ? old->value : usual, more ? more->value : usual,
                            is_twin ? 1 : width_of(frame, value));
    return is_pinned || (met != usual && met->origin <= usual->origin)
               ? trie_put(&frame->run->heap, facts, key, (Slot){met})
               : trie_remove(&frame->run->heap, facts, key, key);
}

static const Trie *meet_facts(const Meeting *meeting) {
    const Trie *old = meeting->sides[0]->facts, *more = meeting->sides[1]->facts, *facts = old;
    for (size_t side = 0; side < 2 && old != more; side++) {
        TrieEntryList own =
            trie_difference(&meeting->frame->run->heap, side ? more : old, side ? old : more);
        EACH (entry, own) {
            if (!side || !trie_get(old, entry->key)) {
                facts = meet_fact(meeting, facts, entry->key);
            }
        }
    }
    return facts;
}

bool flow_join(Frame *frame, Flow *into, const Flow *more, const Cond *base, size_t count,
               const SsaInstruction *phis, unsigned changes) {
    if (!is_reached(more)) {
        return false;
    }
    if (!is_reached(into)) {
        *into = *more;
        return true;
    }
    const Flow old = *into, current = frame->flow;
    Meeting meeting = {
        frame, {&old, more}, {cond_given(&old.path, base), cond_given(&more->path, base)}, changes};
    Flow met = old;
    met.path = cond_or(&old.path, &more->path);
    /* What is lost while cells are cut to size is lost on both paths. */
    frame->flow.path = met.path;
    meet_states(&meeting, &met.state);
    frame->flow.path = current.path;
    met.facts = meet_facts(&meeting);
    for (size_t index = 0; index < count; index++) {
        unsigned bits = phis && phis[index].type.kind == SSA_INTEGER ? phis[index].type.bits : 64;
        if (phis && may_gather_flags(&meeting) &&
            !(frame->code->roles[&phis[index] - frame->code->body->instructions.items] &
              ROLE_COUNTER)) {
            bits = 0;
        }
        const Value *value = meet(&meeting, old.values[index], more->values[index], bits);
        if (value != old.values[index] && met.values == old.values) {
            met.values = (const Value **)arena_copy(scratch_of(frame), (const void *)old.values,
                                                    count * sizeof(Value *));
        }
        if (value != old.values[index]) {
            met.values[index] = value;
        }
    }
    *into = met;
    return !cond_equal(&met.path, &old.path) || met.values != old.values ||
           met.facts != old.facts || met.state.cells != old.state.cells ||
           met.state.stale != old.state.stale || met.state.auxv_key != old.state.auxv_key ||
           met.state.succeeded != old.state.succeeded || met.state.handler != old.state.handler ||
           met.state.is_handler_single != old.state.is_handler_single ||
           met.state.may_block_signal != old.state.may_block_signal;
}
