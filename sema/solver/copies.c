/* Accesses to runs of bytes: memset, memcpy, and what a library does to its arguments. */
#include "sema/solver/places.h"

enum { LONGEST_EXACT_COPY = 4096, WIDEST_FLAG = 4 };

/* The bytes from an atom on, as a run. `size` is NO_END if it is not known. */
static MemoryPlace run_from(Frame *frame, const Atom *atom, int64_t size) {
    MemoryPlace place = place_of(frame, atom, 1);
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
        MemoryPlace place = run_from(frame, atom, size);
        frame->flow.path = when_atom(frame, part, atom);
        if (place.symbol && symbol_is_relevant(place.symbol) && is_reached(&frame->flow)) {
            flush_variables(frame, 0);
            place.symbol->region.is_exposed = true;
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
static void fill_private(Frame *frame, const MemoryPlace *place, bool is_strong, bool is_open,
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

/* So may a variable of a built file. */
static void fill_shared(Frame *frame, MemoryPlace place, const Cond *when, const Value *byte) {
    const ProjectFunction *variable = place.symbol ? place.symbol->function : NULL;
    release_cells(frame, &place);
    if (variable && variable->summary->is_built && place.access.end == NO_END) {
        write_shared(frame, &place, when,
                     value_cap_grade(frame->values, byte, GRADE_DOUBTED, frame->values->blur));
        place.access.end = place.access.offset + WIDEST_FLAG;
    }
    write_shared(frame, &place, when, byte);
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
        MemoryPlace place = run_from(frame, atom, size);
        Cond when = when_atom(frame, part, atom);
        if (!cond_worlds(&when) || is_skipped_null(part, atom) || place_is_constant(&place) ||
            place.access.end <= place.access.offset) {
            continue;
        }
        notice_thread(frame, &place);
        if (place.symbol || place_is_escaped(frame, &place)) {
            fill_shared(frame, place, &when, byte);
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
} CopiedPiece;

/* The longest run from there that one cell, member or pointer holds in every source. */
static CopiedPiece next_piece(Frame *frame, const Value *from, int64_t offset, int64_t size) {
    uint32_t word = frame->solver->pointer_size;
    CopiedPiece piece = {offset, word - (uint32_t)offset % word};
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
                return (CopiedPiece){offset, (uint32_t)length, slot->value, .is_pattern = true};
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
    LIST(CopiedPiece) pieces = {0};
    for (int64_t offset = 0; offset < size; offset += LAST(pieces).size) {
        PUSH(scratch_of(frame), pieces, next_piece(frame, from, offset, size));
    }
    bool has_flags = false;
    EACH (piece, pieces) {
        has_flags |= piece->value->has_pointer ? may_guard_others(frame, piece->value)
                                               : value_tells_of_cpu(piece->value);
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
