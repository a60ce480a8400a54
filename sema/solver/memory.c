#include "sema/solver/frame.h"

enum { MOST_WEAK_CELLS = 64, LONGEST_EXACT_COPY = 4096, WIDEST_FLAG = 4 };

/* Where an access through one atom goes. */
typedef struct {
    uint32_t object; /* 0 if it is not known */
    Symbol *symbol;  /* NULL unless it is a variable */
    Access access;   /* within the object */
    uint32_t member;
    Access in_member;
} Place;

static Access strided(int64_t offset, int64_t start, int64_t end, uint32_t stride, uint32_t size) {
    int64_t into = ((offset - start) % stride + stride) % stride;
    return (Access){start + into, end, stride, size};
}

static Place place_of(Frame *frame, const Atom *atom, uint32_t size) {
    Place place = {atom->object, atom_symbol(frame, atom), access_at(atom->offset, size)};
    const Region *member = atom->member ? member_at(&frame->solver->slice, atom->member) : NULL;
    int64_t inner = (int64_t)atom->offset - atom->start;
    int64_t extent = member && member->size ? member->size : NO_END;
    bool is_within = member && atom->stride && atom->stride < extent;
    if (member && (is_within || (inner >= 0 && inner + size <= extent))) {
        place.member = atom->member;
        place.in_member =
            is_within ? strided(inner, 0, extent, atom->stride, size) : access_at(inner, size);
    } else if (place.symbol && !atom->stride) {
        uint32_t into = 0;
        place.member = initial_member(frame->solver, place.symbol, atom->offset, &into);
        place.in_member = access_at(into, size);
    }
    if (atom->stride) {
        bool is_bounded = is_within && !atom->is_spread && extent != NO_END;
        place.access = strided(atom->offset, is_bounded ? atom->start : 0,
                               is_bounded ? atom->start + extent : NO_END, atom->stride, size);
    }
    if (place.symbol && symbol_is(place.symbol, SUMMARY_FUNCTION)) {
        place = (Place){.access = place.access};
    }
    return place;
}

static Tag tag_of(const Place *place) {
    return place->member && !place->in_member.stride
               ? (Tag){place->member, (uint32_t)place->in_member.offset}
               : (Tag){0};
}

static bool is_constant(const Place *place) {
    return place->symbol && symbol_is(place->symbol, SUMMARY_CONSTANT);
}

static bool is_escaped(const Frame *frame, const Place *place) {
    return !place->object ||
           (is_private(place->object) && object_at(frame, place->object)->is_escaped);
}

static bool is_hot_member(const Frame *frame, const Place *place) {
    return place->member && member_at(&frame->solver->slice, place->member)->is_hot;
}

/* The offsets of a strided access that fall on a cell. */
static int64_t first_step(Access access, TrieEntry entry) {
    int64_t behind = key_offset(entry.key) - access.size + 1 - access.offset;
    return access.offset +
           (behind > 0 ? (behind + access.stride - 1) / access.stride * access.stride : 0);
}

static const Value *load_strided(Frame *frame, const Place *place) {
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
    } else if (is_escaped(frame, place) || !mix.count) {
        const Object *own = object_at(frame, place->object);
        mix_add_value(&mix, ALL_WORLDS,
                      read_unknown(frame, own->is_escaped ? place->member : 0,
                                   place->member ? place->in_member : access, own->origin,
                                   own->cause));
    }
    return mix_finish(&mix);
}

/* What stores through unknown pointers may have left in a variable whose address is lost. */
static const Value *add_blind_stores(Frame *frame, const Place *place, const Value *value) {
    Solver *solver = frame->solver;
    Region *region = &place->symbol->region;
    if (!region_is_lost(solver, frame->run->activation, region)) {
        return value;
    }
    return value_join(frame->values, value,
                      place->member ? region_read(solver, frame->run->activation,
                                                  member_at(&solver->slice, place->member),
                                                  place->in_member, READ_STORES)
                                    : doubted(frame, 8 * place->access.size,
                                              symbol_cause(solver, CAUSE_ESCAPED, place->symbol)));
}

static const Value *load_atom(Frame *frame, const Atom *atom, uint32_t size) {
    Place place = place_of(frame, atom, size);
    if (is_constant(&place)) {
        return initial_read(frame->solver, place.symbol, place.access, atom->mention);
    }
    if (is_escaped(frame, &place) && is_hot_member(frame, &place)) {
        flush_escaped(frame, place.object);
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

/* A null pointer is not followed, unless it is all that there is. */
static bool is_skipped(const Part *part, const Atom *atom) {
    return atom_is_number(atom) && !atom->ones && part->set->count > 1;
}

static bool doubt_choice(Atom *atom, const void *pointer) {
    const Atom *index = pointer;
    if (!atom->unknown) {
        Grade grade = index->origin == ORIGIN_BLURRED ? GRADE_DOUBTED : grade_of_guess(index);
        atom_cap_grade(atom, grade, index->cause);
    }
    return true;
}

const Value *memory_load(Frame *frame, const Value *pointer, uint32_t size) {
    Mix mix;
    mix_open(&mix, frame->values);
    Worlds reached = cond_worlds(&frame->flow.path);
    EACH_ATOM(part, atom, pointer) {
        if (!(part->worlds & reached) || is_skipped(part, atom)) {
            continue;
        }
        const Value *value = load_atom(frame, atom, size);
        if (value->origin == ORIGIN_DOUBT) {
            value = auxv_field(frame, value, atom, size);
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
    return mix_finish(&mix);
}

/* Writes what the path's cells do not keep. */
static void write_shared(Frame *frame, const Place *place, const Cond *when, const Value *value) {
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

/* Makes the regions the only truth about an object that others can reach. */
static void release(Frame *frame, const Place *place) {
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

static bool is_kept_in_cells(Frame *frame, const Place *place, const Value *value) {
    if (place->symbol || !place->object) {
        return place->symbol && place->symbol->region.is_hot;
    }
    const Object *own = object_at(frame, place->object);
    return !own->is_escaped || own->is_notable || is_hot_member(frame, place) ||
           is_notable(frame, value, 0);
}

static void write_cell(Frame *frame, const Place *place, int64_t offset, const Cond *when,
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

/* Any of the bytes may now be as the pattern says. */
static void blur_range(Frame *frame, uint32_t object, int64_t offset, int64_t end,
                       const Value *byte) {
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

static void store_strided(Frame *frame, const Place *place, const Cond *when, const Value *value) {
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

static void notice_thread(Frame *frame, const Place *place) {
    const Value *thread =
        is_private(place->object) ? object_at(frame, place->object)->thread : NULL;
    if (thread) {
        lose_track(frame, thread);
    }
}

static void store_atom(Frame *frame, const Place *place, const Cond *when, bool is_only,
                       const Value *value) {
    notice_thread(frame, place);
    bool is_shared = place->symbol || is_escaped(frame, place);
    if (!is_kept_in_cells(frame, place, value) || (is_shared && place->access.stride)) {
        release(frame, place);
        write_shared(frame, place, when, value);
        return;
    }
    if (!place->symbol && is_shared) {
        flush_escaped(frame, place->object);
    }
    if (place->access.stride) {
        store_strided(frame, place, when, value);
    } else {
        write_cell(frame, place, place->access.offset, when, is_only, value);
    }
}

static bool is_only_target(const Part *part) {
    size_t count = 0;
    for (const Atom *atom = part->set->items; atom < part->set->items + part->set->count; atom++) {
        count += !is_skipped(part, atom);
    }
    return count == 1;
}

void memory_store(Frame *frame, const Value *pointer, const Value *value, uint32_t size) {
    EACH_ATOM(part, atom, pointer) {
        Place place = place_of(frame, atom, size);
        bool is_only = is_only_target(part);
        Cond when =
            is_only ? cond_within(&frame->flow.path, part->worlds) : when_atom(frame, part, atom);
        if (cond_worlds(&when) && !is_skipped(part, atom) && !is_constant(&place)) {
            store_atom(frame, &place, &when, is_only, value);
        }
    }
}

/* The bytes from an atom on, as a run. `size` is NO_END if it is not known. */
static Place run_from(Frame *frame, const Atom *atom, int64_t size) {
    Place place = place_of(frame, atom, 1);
    const Region *member = place.member ? member_at(&frame->solver->slice, place.member) : NULL;
    bool is_named = member && atom->member && member->size;
    bool stays =
        member && (size == NO_END ? is_named : place.in_member.offset + size <= member->size);
    if (!atom->stride) {
        int64_t length = size == NO_END && stays ? member->size - place.in_member.offset : size;
        place.access.end = atom->offset + length < NO_END ? atom->offset + length : NO_END;
        place.in_member.end = place.in_member.offset + length;
    } else if (!stays) {
        place.access = (Access){0, NO_END};
    }
    if (atom->stride) {
        place.access.offset -= place.access.offset % atom->stride;
        place.in_member = (Access){0, member && member->size ? member->size : NO_END};
    }
    place.member = stays ? place.member : 0;
    place.access.stride = place.access.size = place.in_member.stride = place.in_member.size = 1;
    return place;
}

void memory_expose(Frame *frame, const Value *pointer, int64_t size, Grade grade) {
    Handing handing = {LINK_HANDED, .grade = grade};
    if (grade != GRADE_SURE) {
        handing.why = symbol_cause(frame->solver, CAUSE_UNFOLLOWED_POINTER, frame->symbol);
    }
    Cond path = frame->flow.path;
    EACH_ATOM(part, atom, pointer) {
        Place place = run_from(frame, atom, size);
        frame->flow.path = when_atom(frame, part, atom);
        if (place.symbol && symbol_is_relevant(place.symbol) && is_reached(&frame->flow)) {
            flush_variables(frame, 0);
            Link link = {cond_graded(ALL_WORLDS, grade, handing.why), .kind = LINK_HANDED,
                         .mention = atom->mention};
            link.when = cond_and(&frame->flow.path, &link.when);
            activate_open(frame, place.symbol, ACTIVATION_HANDED, link);
        } else if (is_private(place.object) && is_reached(&frame->flow)) {
            TrieEntryList cells = cells_within(frame, &frame->flow.state, place.object,
                                               place.access.offset, place.access.end);
            EACH (entry, cells) {
                hand_on(frame, entry->slot->value, handing);
            }
        }
        frame->flow.path = path;
    }
}

static int64_t count_of(const Value *count) {
    uint64_t number = 0;
    return count && value_is_number(count, &number) && number < NO_END / 2 ? (int64_t)number
                                                                           : NO_END;
}

static const Value *moved_by(Frame *frame, const Value *pointer, int64_t bytes) {
    return bytes ? value_apply(frame->values, SSA_ADD, 64, pointer,
                               value_number(frame->values, (uint64_t)bytes))
                 : pointer;
}

/* A frame of machine code holds other variables after the one that a call is given. */
static void fill_private(Frame *frame, const Place *place, bool is_strong, bool is_open,
                         const Value *byte) {
    Access access = place->access;
    if (is_open && object_at(frame, place->object)->is_frame) {
        blur_range(frame, place->object, access.offset + WIDEST_FLAG, access.end,
                   value_cap_grade(frame->values, byte, GRADE_DOUBTED, frame->values->blur));
        access.end = access.offset + WIDEST_FLAG;
    }
    if (is_strong) {
        cells_write(frame, &frame->flow.state, place->object, access.offset,
                    (Slot){byte, (uint32_t)(access.end - access.offset), place->member,
                           place->member ? (uint32_t)place->in_member.offset : 0, true, true});
    } else {
        blur_range(frame, place->object, access.offset, access.end, byte);
    }
}

void memory_fill(Frame *frame, const Value *pointer, const Value *byte, const Value *count) {
    int64_t size = count_of(count);
    Worlds reached = cond_worlds(&frame->flow.path);
    const Atom *only = value_atom(pointer);
    const Symbol *variable = only ? atom_symbol(frame, only) : NULL;
    if (variable && variable->region.is_hot && size <= LONGEST_EXACT_COPY) {
        for (int64_t at = 0; at < size; at += WIDEST_FLAG) {
            uint32_t piece = size - at < WIDEST_FLAG ? (uint32_t)(size - at) : WIDEST_FLAG;
            memory_store(frame, moved_by(frame, pointer, at),
                         value_repeat(frame->values, byte, piece), piece);
        }
        return;
    }
    EACH_ATOM(part, atom, pointer) {
        Place place = run_from(frame, atom, size);
        Cond when = when_atom(frame, part, atom);
        if (!cond_worlds(&when) || is_skipped(part, atom) || is_constant(&place) ||
            place.access.end <= place.access.offset) {
            continue;
        }
        notice_thread(frame, &place);
        if (place.symbol || is_escaped(frame, &place)) {
            release(frame, &place);
            write_shared(frame, &place, &when, byte);
        } else {
            /* With no count, it is a call that fills its whole argument. */
            bool is_strong = is_only_target(part) && !(reached & ~part->worlds) && !atom->stride &&
                             (size != NO_END || !count);
            fill_private(frame, &place, is_strong, size == NO_END, byte);
        }
    }
}

typedef struct {
    int64_t offset;
    uint32_t size;
    const Value *value; /* of each byte, if `is_pattern` */
    Tag tag;
    bool is_pattern;
} Piece;

/* The longest run from there that one cell, member or pointer holds in every source. */
static Piece next_piece(Frame *frame, const Value *from, int64_t offset, int64_t size) {
    uint32_t word = frame->solver->pointer_size;
    Piece piece = {offset, word - (uint32_t)offset % word};
    const Atom *only = value_atom(from);
    EACH_ATOM(part, atom, from) {
        int64_t at = atom->offset + offset;
        const Symbol *symbol = atom_symbol(frame, atom);
        TrieEntryList cells =
            atom->object && !atom->stride
                ? cells_within(frame, &frame->flow.state, atom->object, at, at + piece.size)
                : (TrieEntryList){0};
        if (cells.count) {
            const Slot *slot = cells.items->slot;
            int64_t start = key_offset(cells.items->key);
            int64_t length = (start > at ? start : start + slot->size) - at;
            if (only && slot->is_pattern && start <= at) {
                length = length < size - offset ? length : size - offset;
                return (Piece){offset, (uint32_t)length, slot->value, .is_pattern = true};
            }
            piece.size =
                length < piece.size || (only && start == at) ? (uint32_t)length : piece.size;
            piece.tag = start == at ? (Tag){slot->member, slot->inner} : piece.tag;
        } else if (symbol && !atom->stride) {
            piece.tag.member = initial_member(frame->solver, symbol, at, &piece.tag.inner);
            uint32_t left =
                piece.tag.member
                    ? member_at(&frame->solver->slice, piece.tag.member)->size - piece.tag.inner
                    : piece.size;
            piece.size = left && left < piece.size ? left : piece.size;
        }
    }
    piece.size = piece.size < size - offset ? piece.size : (uint32_t)(size - offset);
    piece.value = memory_load(frame, moved_by(frame, from, offset), piece.size);
    return piece;
}

static bool set_tag(Atom *atom, const void *context) {
    const Tag *tag = context;
    if (!atom->is_pointer && atom->unknown) {
        Atom pointer = atom_pointer(0, 0);
        atom_cap_grade(&pointer, atom->grade, atom->why);
        pointer.is_vague = true;
        *atom = pointer;
    }
    if (atom->is_pointer) {
        atom->offset = atom->object ? atom->offset : (int32_t)tag->inner;
        atom->member = tag->member;
        atom->start = atom->offset - (int32_t)tag->inner;
        atom->is_spread = atom->stride != 0;
    }
    return true;
}

/* Whether it matters what the bytes are, and they can be read one by one. */
static bool is_worth_copying(Frame *frame, const Value *to, const Value *from, int64_t size) {
    bool is_known = false;
    EACH_ATOM(part, atom, from) {
        is_known |= atom->object != 0;
    }
    return is_known && size <= LONGEST_EXACT_COPY &&
           (size <= MOST_WEAK_CELLS || frame->is_close || is_notable(frame, from, 1) ||
            is_notable(frame, to, 1));
}

void memory_copy(Frame *frame, const Value *to, const Value *from, const Value *count) {
    int64_t size = count_of(count);
    if (!is_worth_copying(frame, to, from, size)) {
        memory_expose(frame, from, size, GRADE_DOUBTED);
        const Value *byte = unknown_from(frame, (Arguments){&from, 1}, 8, frame->values->blur);
        /* A struct that is copied from one that is not known has the members that all have. */
        const Atom *target = value_atom(to);
        if (target && is_private(target->object) && !target->stride && size != NO_END &&
            !from->items->set->items->object) {
            cells_clear(frame, &frame->flow.state, target->object, target->offset,
                        target->offset + size);
            make_shareable(frame, to);
            return;
        }
        memory_fill(frame, to,
                    byte->origin
                        ? byte
                        : value_unknown(frame->values, 8, ORIGIN_BLURRED, frame->values->blur),
                    count);
        return;
    }
    LIST(Piece) pieces = {0};
    for (int64_t offset = 0; offset < size; offset += LAST(pieces).size) {
        PUSH(scratch_of(frame), pieces, next_piece(frame, from, offset, size));
    }
    bool has_flags = false;
    EACH (piece, pieces) {
        has_flags |= value_tells_of_cpu(piece->value) && !piece->value->has_pointer;
    }
    const Atom *only = value_atom(to);
    has_flags &= !only || !only->object ||
                 (is_private(only->object) && object_at(frame, only->object)->is_escaped);
    EACH (piece, pieces) {
        piece->value = has_flags ? beside_flags(frame, piece->value) : piece->value;
        const Value *target = moved_by(frame, to, piece->offset);
        if (piece->is_pattern) {
            memory_fill(frame, target, piece->value, value_number(frame->values, piece->size));
        } else {
            memory_store(frame,
                         piece->tag.member
                             ? value_change(frame->values, target, set_tag, &piece->tag)
                             : target,
                         piece->value, piece->size);
        }
    }
}
