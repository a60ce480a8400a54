#include "sema/solver/frame.h"

uint32_t object_new(Frame *frame, HeapObject object) {
    PUSH(scratch_of(frame), frame->run->objects, object);
    return FIRST_PRIVATE + (uint32_t)frame->run->objects.count - 1;
}

bool object_of_place(Frame *frame, SsaValue at, uint32_t turn, uint32_t *object) {
    const uintptr_t key[] = {(uintptr_t)frame->scope, at, turn};
    const uint32_t *known = map_get_bytes(&frame->run->places, key, sizeof key);
    *object = known ? *known
                    : object_new(frame, (HeapObject){.origin = ORIGIN_BLURRED,
                                                     .cause = frame->values->blur});
    if (!known) {
        map_put_bytes(scratch_of(frame), &frame->run->places, key, sizeof key,
                      arena_copy(scratch_of(frame), object, sizeof *object));
    }
    return !known;
}

static const Value *read_region(Frame *frame, Region *region, Access access) {
    Execution *run = frame->run;
    bool is_early = run->is_starting || run->activation->context.is_early;
    const Value *value = region_read(frame->solver, run->activation, region, access,
                                     is_early ? READ_EARLY : READ_ALL);
    frame->reads_answers |= value_tells_of_cpu(value);
    return value;
}

const Value *read_unknown(Frame *frame, uint32_t member, Access access, Origin origin,
                          CauseId cause) {
    Solver *solver = frame->solver;
    Region *region = member ? member_at(&solver->slice, member) : NULL;
    if (region && (origin != ORIGIN_DOUBT || region->answers.count)) {
        return read_region(frame, region, access);
    }
    if (!region && solver->has_loose_answers && frame->is_close && origin < ORIGIN_COLD) {
        return doubted(frame, 8 * access.size, frame->values->blur);
    }
    const Value *unknown =
        origin > ORIGIN_MERGED
            ? value_unknown(frame->values, 8 * access.size, origin, cause)
            : value_unknown(frame->values, 8 * access.size, ORIGIN_BLURRED, frame->values->blur);
    return region && region->is_hot
               ? value_join(frame->values, unknown, read_region(frame, region, access))
               : unknown;
}

const Value *read_variable(Frame *frame, const State *state, Symbol *variable, Access access) {
    bool is_fresh =
        variable->function && variable->region.is_hot && !(state->stale & variable->own);
    return is_fresh ? initial_read(frame->solver, variable, access, 0)
                    : read_region(frame, &variable->region, access);
}

static const Value *read_background(Frame *frame, const State *state, uint32_t object,
                                    Access access, Tag tag) {
    if (!is_private(object)) {
        return read_variable(frame, state, symbol_at(&frame->solver->slice, object), access);
    }
    const HeapObject *own = object_at(frame, object);
    if (own->is_escaped) {
        return read_unknown(frame, tag.member, access_at(tag.inner, access.size), own->origin,
                            own->cause);
    }
    return value_unknown(frame->values, 8 * access.size, ORIGIN_BLURRED, frame->values->blur);
}

/* Machine code spills a variable's address to its frame, and later puts something smaller there. */
static bool is_reused_slot(const Frame *frame, TrieEntry entry) {
    uint32_t object = (uint32_t)(entry.key >> 32);
    EACH_ATOM(part, atom, entry.slot->value) {
        const Symbol *symbol = atom_symbol(frame, atom);
        if (atom->object &&
            (!symbol || !symbol_is(symbol, SUMMARY_VARIABLE) || symbol_leads(symbol))) {
            return false;
        }
    }
    return is_private(object) && object_at(frame, object)->is_frame;
}

static const Value *piece_of(Frame *frame, TrieEntry entry, int64_t offset, uint32_t size) {
    const Slot *slot = entry.slot;
    if (slot->is_pattern) {
        return value_repeat(frame->values, slot->value, size);
    }
    if (slot->value->has_pointer && size != slot->size) {
        if (is_reused_slot(frame, entry)) {
            return doubted(frame, 8 * size, frame->values->blur);
        }
        lose_track(frame, slot->value);
    }
    return value_extract(frame->values, slot->value, slot->size,
                         (uint32_t)(offset - key_offset(entry.key)), size);
}

/* The last cell that starts before `end`, if it reaches past `offset`. */
static TrieEntry last_within(const State *state, uint32_t object, int64_t offset, int64_t end) {
    TrieEntry entry = trie_floor(state->cells, cell_key(object, end - 1));
    bool overlaps = entry.slot && entry.key >> 32 == object &&
                    key_offset(entry.key) + entry.slot->size > offset;
    return overlaps ? entry : (TrieEntry){0};
}

const Value *cells_read(Frame *frame, const State *state, uint32_t object, int64_t offset,
                        uint32_t size, Tag tag) {
    TrieEntry entry = last_within(state, object, offset, offset + size);
    if (!entry.slot) {
        return read_background(frame, state, object, access_at(offset, size), tag);
    }
    int64_t start = key_offset(entry.key), end = start + entry.slot->size;
    if (start <= offset && end >= offset + size) {
        return piece_of(frame, entry, offset, size);
    }
    uint32_t low_size = (uint32_t)((end < offset + size ? end : start) - offset);
    const Value *low = cells_read(frame, state, object, offset, low_size, tag);
    const Value *high = cells_read(frame, state, object, offset + low_size, size - low_size,
                                   (Tag){tag.member, tag.inner + low_size});
    lose_track(frame, low);
    lose_track(frame, high);
    return value_append(frame->values, low, low_size, high, size);
}

TrieEntryList cells_within(Frame *frame, const State *state, uint32_t object, int64_t offset,
                           int64_t end) {
    TrieEntry first = last_within(state, object, offset, offset + 1);
    TrieEntryList found =
        trie_range(&frame->run->heap, state->cells,
                   first.slot ? first.key : cell_key(object, offset), cell_key(object, end - 1));
    frame->values->work += found.count;
    return found;
}

static void keep_piece(Frame *frame, State *state, TrieEntry entry, int64_t offset, int64_t end) {
    Slot piece = *entry.slot;
    piece.size = (uint32_t)(end - offset);
    piece.is_fresh = false;
    piece.inner += piece.member ? (uint32_t)(offset - key_offset(entry.key)) : 0;
    if (!piece.is_pattern) {
        piece.value = piece_of(frame, entry, offset, piece.size);
    }
    state->cells = trie_put(&frame->run->heap, state->cells,
                            cell_key((uint32_t)(entry.key >> 32), offset), piece);
}

void cells_clear(Frame *frame, State *state, uint32_t object, int64_t offset, int64_t end) {
    TrieEntry last = last_within(state, object, offset, end);
    if (!last.slot) {
        return;
    }
    TrieEntry first = last_within(state, object, offset, offset + 1);
    state->cells = trie_remove(&frame->run->heap, state->cells, cell_key(object, offset),
                               cell_key(object, end - 1));
    if (first.slot && key_offset(first.key) < offset) {
        keep_piece(frame, state, first, key_offset(first.key), offset);
    }
    if (key_offset(last.key) + last.slot->size > end) {
        keep_piece(frame, state, last, end, key_offset(last.key) + last.slot->size);
    }
}

void cells_write(Frame *frame, State *state, uint32_t object, int64_t offset, Slot slot) {
    uint64_t key = cell_key(object, offset);
    const Slot *old = trie_get(state->cells, key);
    if (!old || old->size != slot.size) {
        cells_clear(frame, state, object, offset, offset + slot.size);
    }
    state->cells = trie_put(&frame->run->heap, state->cells, key, slot);
    if (!is_private(object)) {
        state->has_dirty_variables |= slot.is_dirty;
        return;
    }
    bool is_worth_noting = is_notable(frame, slot.value, 0);
    HeapObject *own = object_at(frame, object);
    own->is_notable |= is_worth_noting;
    own->holds_flags |= may_guard_others(frame, slot.value);
    if (own->is_escaped) {
        bool is_alone = !state->escaped_in_use || state->escaped_in_use == object;
        state->escaped_in_use = is_alone ? object : MANY_OBJECTS;
    }
}
