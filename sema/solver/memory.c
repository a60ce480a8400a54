/* Loads and stores through pointers. */
#include "sema/solver/neighbours.h"
#include "sema/solver/places.h"

static Access strided(int64_t offset, int64_t start, int64_t end, uint32_t stride, uint32_t size) {
    int64_t into = ((offset - start) % stride + stride) % stride;
    return (Access){start + into, end, stride, size};
}

MemoryPlace place_of(Frame *frame, const Atom *atom, uint32_t size) {
    MemoryPlace place = {atom->object, atom_symbol(frame, atom), access_at(atom->offset, size)};
    const Region *member = atom->member ? member_at(&frame->solver->slice, atom->member) : NULL;
    int64_t inner = (int64_t)atom->offset - atom->start;
    int64_t extent = member && member->size ? member->size : NO_END;
    bool is_within = member && atom->stride && atom->stride < extent && size < extent;
    if (member && (is_within || (inner >= 0 && inner + size <= extent))) {
        place.member = atom->member;
        place.in_member =
            is_within ? strided(inner, 0, extent, atom->stride, size) : access_at(inner, size);
    } else if (place.symbol && !atom->stride) {
        uint32_t into = 0;
        place.member = initial_member(frame->solver, place.symbol, atom->offset, &into);
        place.in_member = access_at(into, size);
    }
    const Access *buffer = atom->stride ? buffer_around(frame, atom) : NULL;
    if (buffer) {
        place.access = strided(atom->offset, buffer->offset, buffer->end, atom->stride, size);
    } else if (atom->stride) {
        bool is_bounded = is_within && !atom->is_spread && extent != NO_END;
        place.access = strided(atom->offset, is_bounded ? atom->start : 0,
                               is_bounded ? atom->start + extent : NO_END, atom->stride, size);
    }
    if (place.symbol && symbol_is(place.symbol, SUMMARY_FUNCTION)) {
        place = (MemoryPlace){.access = place.access};
    }
    return place;
}

static Tag tag_of(const MemoryPlace *place) {
    return place->member && !place->in_member.stride
               ? (Tag){place->member, (uint32_t)place->in_member.offset}
               : (Tag){0};
}

bool place_is_constant(const MemoryPlace *place) {
    return place->symbol && symbol_is(place->symbol, SUMMARY_CONSTANT);
}

bool place_is_escaped(const Frame *frame, const MemoryPlace *place) {
    return !place->object ||
           (is_private(place->object) && object_at(frame, place->object)->is_escaped);
}

static bool is_hot_member(const Frame *frame, const MemoryPlace *place) {
    return place->member && member_at(&frame->solver->slice, place->member)->is_hot;
}

/* The offsets of a strided access that fall on a cell. */
static int64_t first_step(Access access, TrieEntry entry) {
    int64_t behind = key_offset(entry.key) - access.size + 1 - access.offset;
    return access.offset +
           (behind > 0 ? (behind + access.stride - 1) / access.stride * access.stride : 0);
}

static const Value *load_strided(Frame *frame, const MemoryPlace *place) {
    const State *state = &frame->flow.state;
    Access access = place->access;
    TrieEntryList cells = cells_within(frame, state, place->object, access.offset, access.end);
    Mix mix;
    mix_open(&mix, frame->values);
    EACH (entry, cells) {
        int64_t end = key_offset(entry->key) + entry->slot->size;
        for (int64_t at = first_step(access, *entry); at < end; at += access.stride) {
            mix_add_value(&mix, ALL_WORLDS,
                          entry->slot->is_pattern
                              ? value_repeat(frame->values, entry->slot->value, access.size)
                              : cells_read(frame, state, place->object, at, access.size, (Tag){0}));
            at = entry->slot->is_pattern ? end : at;
        }
    }
    if (place->symbol) {
        mix_add_value(&mix, ALL_WORLDS, read_variable(frame, state, place->symbol, access));
    } else if (place_is_escaped(frame, place) || !mix.count) {
        const HeapObject *own = object_at(frame, place->object);
        mix_add_value(&mix, ALL_WORLDS,
                      read_unknown(frame, own->is_escaped ? place->member : 0,
                                   place->member ? place->in_member : access, own->origin,
                                   own->cause));
    }
    return mix_finish(&mix);
}

/* What stores through unknown pointers may have left in a variable whose address is lost. */
static const Value *add_blind_stores(Frame *frame, const MemoryPlace *place, const Value *value) {
    Solver *solver = frame->solver;
    Region *region = &place->symbol->region;
    const Atom *only = place->access.stride ? NULL : value_atom(value);
    if (only && is_way_to_answers(place->symbol, atom_symbol(frame, only))
            ? !region_is_lost_at(solver, frame->run->activation, region, place->access.offset)
            : !region_is_lost(solver, frame->run->activation, region, place->access)) {
        return value;
    }
    return value_join(frame->values, value,
                      place->member ? region_read(solver, frame->run->activation,
                                                  member_at(&solver->slice, place->member),
                                                  place->in_member, READ_STORES)
                                    : doubted(frame, 8 * place->access.size,
                                              symbol_cause(solver, CAUSE_ESCAPED, place->symbol)));
}

/* An index into such a table is not followed to each item. Machine code does not even say which
 * words an index chooses among. */
static bool is_long_table(const MemoryPlace *place) {
    enum { MOST_POINTERS_CHOSEN = 512, MOST_IN_BUILT_FILE = 48 };
    const FunctionSummary *table = place->symbol->function->summary;
    size_t pointers = table->body.relocations.count;
    if (!place->access.stride || table->is_built) {
        return place->access.stride && pointers > MOST_IN_BUILT_FILE;
    }
    int64_t end = place->access.end < table->body.size ? place->access.end : table->body.size;
    return pointers > MOST_POINTERS_CHOSEN &&
           (end - place->access.offset) / place->access.stride > MOST_POINTERS_CHOSEN;
}

/* The end of a table is taken for the start of the next, so a walk back from there strays. */
static void lose_neighbour(Frame *frame, const Atom *pointer) {
    int32_t offset = pointer->offset;
    const Slice *slice = &frame->solver->slice;
    const Symbol *table = atom_symbol(frame, pointer);
    const Symbol *neighbour = neighbour_at(slice, table, &offset);
    if (pointer->stride && table && table->function) {
        lose_rows_behind(frame, table);
    }
    if (neighbour) {
        frame->values->work += slice->symbols.count / 16;
        lose_track(frame, value_of_atom(frame->values, atom_pointer(neighbour->object, offset)));
    }
}

static const Value *load_atom(Frame *frame, const Atom *atom, uint32_t size) {
    lose_neighbour(frame, atom);
    MemoryPlace place = place_of(frame, atom, size);
    if (place_is_constant(&place) && is_long_table(&place)) {
        lose_track(frame, value_of_atom(frame->values, *atom));
        return doubted(frame, 8 * size,
                       symbol_cause(frame->solver, CAUSE_UNFOLLOWED, place.symbol));
    }
    if (place_is_constant(&place)) {
        return initial_read(frame->solver, place.symbol, place.access, atom->mention);
    }
    if (place_is_escaped(frame, &place) && is_hot_member(frame, &place)) {
        flush_escaped(frame, place.access.stride ? 0 : place.object);
    }
    if (!place.object) {
        if (is_hot_member(frame, &place)) {
            flush_variables(frame, 0);
        }
        return read_unknown(frame, place.member,
                            place.member ? place.in_member : access_at(0, size), atom->origin,
                            atom->cause);
    }
    const Value *value = place.access.stride ? load_strided(frame, &place)
                                             : cells_read(frame, &frame->flow.state, place.object,
                                                          atom->offset, size, tag_of(&place));
    return place.symbol && place.symbol->region.is_hot ? add_blind_stores(frame, &place, value)
                                                       : value;
}

bool is_skipped_null(const Part *part, const Atom *atom) {
    enum { FIRST_PAGE = 4096 };
    return atom_is_number(atom) && part->set->count > 1 &&
           (!atom->ones || (atom->ones < FIRST_PAGE && part->set->has_pointer));
}

static bool doubt_choice(Atom *atom, const void *pointer) {
    const Atom *index = pointer;
    if (!atom->unknown) {
        Grade grade = index->origin == ORIGIN_BLURRED ? GRADE_DOUBTED : grade_of_guess(index);
        atom_cap_grade(atom, grade, index->cause);
    }
    return true;
}

static bool is_got_without_answers(const Value *item, uint32_t object) {
    EACH_ATOM(part, atom, item) {
        if (part->worlds & WORLD_MUTE && atom->is_pointer && atom->object == object) {
            return true;
        }
    }
    return false;
}

/* The item was read from a place that the CPU's answers select. */
static void pick_missing(Frame *frame, const Value *item) {
    EACH_ATOM(part, atom, item) {
        Symbol *symbol = atom_symbol(frame, atom);
        if (symbol && !symbol->function && symbol->names_missing &&
            !is_got_without_answers(item, atom->object)) {
            symbol->is_picked = true;
        }
    }
}

const Value *memory_load(Frame *frame, const Value *pointer, uint32_t size) {
    Mix mix;
    mix_open(&mix, frame->values);
    Worlds reached = cond_worlds(&frame->flow.path);
    EACH_ATOM(part, atom, pointer) {
        if (!(part->worlds & reached) || is_skipped_null(part, atom)) {
            continue;
        }
        const Value *value = load_atom(frame, atom, size);
        if (value->origin == ORIGIN_DOUBT) {
            value = file_field(frame, value, atom, size);
        }
        /* Which item an index that was not followed chooses is not known. */
        const Atom *only = value_atom(value);
        if (atom->stride && atom->object && atom->origin && !only &&
            cause_at(&frame->solver->causes, atom->cause)->kind != CAUSE_ENVIRONMENT) {
            value = value_change(frame->values, value, doubt_choice, atom);
        }
        if (value_atom(pointer) && value->count == 1) {
            return value->items->set->everywhere;
        }
        Cond when =
            cond_graded(part->worlds, part->set->count > 1 ? atom->grade : GRADE_SURE, atom->why);
        mix_add_when(&mix, &when, value);
    }
    const Value *item = mix_finish(&mix);
    if (pointer->count > 1 && item->has_pointer &&
        !frame->symbol->function->summary->is_machine_code) {
        pick_missing(frame, item);
    }
    return item;
}

void write_shared(Frame *frame, const MemoryPlace *place, const Cond *when, const Value *value) {
    if (place->symbol) {
        publish(frame, &place->symbol->region, place->access, when, value);
    }
    if (place->member && (!place->symbol || is_hot_member(frame, place))) {
        publish(frame, member_at(&frame->solver->slice, place->member), place->in_member, when,
                value);
    } else if (!place->symbol) {
        Cond path = frame->flow.path;
        frame->flow.path = *when;
        publish_unnamed(frame, value);
        frame->flow.path = path;
    }
}

void release_cells(Frame *frame, const MemoryPlace *place) {
    if (place->symbol && place->symbol->region.is_hot) {
        flush_variables(frame, place->symbol->own);
        State *state = &frame->flow.state;
        state->cells =
            trie_remove(&frame->run->heap, state->cells, cell_key(place->object, INT32_MIN),
                        cell_key(place->object, INT32_MAX));
    } else if (!place->symbol) {
        flush_escaped(frame, 0);
    }
}

static bool is_kept_in_cells(Frame *frame, const MemoryPlace *place, const Value *value) {
    if (place->symbol || !place->object) {
        return place->symbol && place->symbol->region.is_hot;
    }
    const HeapObject *own = object_at(frame, place->object);
    bool has_cells = frame->flow.state.escaped_in_use == place->object;
    return !own->is_escaped || own->is_notable || has_cells || is_hot_member(frame, place) ||
           is_notable(frame, value, 0);
}

static void write_cell(Frame *frame, const MemoryPlace *place, int64_t offset, const Cond *when,
                       bool is_strong, const Value *value) {
    Worlds reached = cond_worlds(&frame->flow.path);
    Tag tag = tag_of(place);
    uint32_t size = place->access.size;
    if (!is_strong || reached & ~cond_worlds(when)) {
        Cond kept = cond_sure(is_strong ? reached & ~cond_worlds(when) : reached);
        Cond given = cond_given(when, &frame->flow.path);
        value =
            value_choose(frame->values, &given, value, &kept,
                         cells_read(frame, &frame->flow.state, place->object, offset, size, tag));
    }
    cells_write(frame, &frame->flow.state, place->object, offset,
                (Slot){value, size, tag.member, tag.inner, .is_dirty = true});
}

void blur_range(Frame *frame, uint32_t object, int64_t offset, int64_t end, const Value *byte) {
    State *state = &frame->flow.state;
    TrieEntryList cells = cells_within(frame, state, object, offset, end);
    const Value *all = byte;
    LIST(TrieEntry) kept = {0};
    EACH (entry, cells) {
        if (entry->slot->is_pattern) {
            all = value_join(frame->values, all, entry->slot->value);
        } else if (entry->slot->value->has_pointer || is_notable(frame, entry->slot->value, 0) ||
                   cells.count <= MOST_WEAK_CELLS) {
            PUSH(scratch_of(frame), kept, *entry);
        } else {
            all = value_join(frame->values, all,
                             value_unknown(frame->values, 8, ORIGIN_BLURRED, frame->values->blur));
        }
    }
    cells_write(frame, state, object, offset,
                (Slot){all, (uint32_t)(end - offset), .is_pattern = true, .is_dirty = true});
    EACH (entry, kept) {
        Slot slot = *entry->slot;
        slot.value =
            value_join(frame->values, slot.value, value_repeat(frame->values, byte, slot.size));
        cells_write(frame, state, object, key_offset(entry->key), slot);
    }
}

static void store_strided(Frame *frame, const MemoryPlace *place, const Cond *when,
                          const Value *value) {
    Access access = place->access;
    TrieEntryList cells =
        cells_within(frame, &frame->flow.state, place->object, access.offset, access.end);
    bool is_precious = object_at(frame, place->object)->is_notable || is_notable(frame, value, 0);
    int64_t end = access.end;
    if (end == NO_END && cells.count) {
        end = access.end = key_offset(LAST(cells).key) + LAST(cells).slot->size;
    }
    if (is_precious && (end - access.offset) / access.stride <= MOST_WEAK_CELLS) {
        for (int64_t at = access.offset; at + access.size <= end; at += access.stride) {
            write_cell(frame, place, at, when, false, value);
        }
        return;
    }
    hand_on(frame, value,
            (Handing){LINK_HANDED, .grade = GRADE_DOUBTED,
                      .why = symbol_cause(frame->solver, CAUSE_UNFOLLOWED_POINTER, frame->symbol)});
    const Value *byte =
        value == frame->values->zero
            ? value
            : value_unknown(frame->values, 8, is_precious ? ORIGIN_DOUBT : ORIGIN_BLURRED,
                            frame->values->blur);
    blur_range(frame, place->object, access.offset, access.end, byte);
}

void notice_thread(Frame *frame, const MemoryPlace *place) {
    const Value *thread =
        is_private(place->object) ? object_at(frame, place->object)->thread : NULL;
    if (thread) {
        lose_track(frame, thread);
    }
}

/* A struct at an unknown offset could be anywhere in its object, whose members had then better go
 * by their names. */
static bool may_lie_over_others(Frame *frame, const MemoryPlace *place) {
    Access access = place->access;
    if (!place->member || !access.stride || access.end != NO_END || place->symbol ||
        place_is_escaped(frame, place)) {
        return false;
    }
    TrieEntryList cells =
        cells_within(frame, &frame->flow.state, place->object, access.offset, access.end);
    EACH (entry, cells) {
        if (entry->slot->member && entry->slot->member != place->member &&
            first_step(access, *entry) < key_offset(entry->key) + entry->slot->size) {
            return true;
        }
    }
    return false;
}

static void store_atom(Frame *frame, const MemoryPlace *place, const Cond *when, bool is_only,
                       const Value *value) {
    /* What a thread stores there may come later. */
    if (is_private(place->object) && object_at(frame, place->object)->thread) {
        value = value_join(frame->values, value,
                           doubted(frame, 8 * place->access.size, frame->values->blur));
    }
    notice_thread(frame, place);
    if (place->symbol && frame->symbol && frame->symbol->is_prober) {
        region_keep_apart(frame->solver, &place->symbol->region, place->access);
    }
    if (may_lie_over_others(frame, place)) {
        make_shareable(frame, value_of_atom(frame->values, atom_pointer(place->object, 0)));
    }
    bool is_shared = place->symbol || place_is_escaped(frame, place);
    if (!is_kept_in_cells(frame, place, value) || (is_shared && place->access.stride)) {
        release_cells(frame, place);
        write_shared(frame, place, when, value);
        return;
    }
    if (!place->symbol && is_shared) {
        /* By the time that it is published, it may have been joined with what was there. */
        if (!place->member && !value->has_pointer && !object_at(frame, place->object)->is_frame) {
            publish_unnamed(frame, value);
        }
        flush_escaped(frame, place->object);
    }
    if (place->access.stride) {
        store_strided(frame, place, when, value);
    } else {
        write_cell(frame, place, place->access.offset, when, is_only, value);
    }
}

bool is_only_target(const Part *part) {
    size_t count = 0;
    for (const Atom *atom = part->set->items; atom < part->set->items + part->set->count; atom++) {
        count += !is_skipped_null(part, atom);
    }
    return count == 1;
}

void memory_store(Frame *frame, const Value *pointer, const Value *value, uint32_t size) {
    EACH_ATOM(part, atom, pointer) {
        MemoryPlace place = place_of(frame, atom, size);
        bool is_only = is_only_target(part);
        Cond when =
            is_only ? cond_within(&frame->flow.path, part->worlds) : when_atom(frame, part, atom);
        if (cond_worlds(&when) && !is_skipped_null(part, atom) && !place_is_constant(&place)) {
            lose_neighbour(frame, atom);
            store_atom(frame, &place, &when, is_only, value);
        }
    }
}
