/* The first values of variables, and the pieces of values. */
#include "sema/solver/arithmetic.h"
#include "sema/solver/regions.h"
#include "support/text.h"

#include <string.h>

enum { MOST_NUMBERS = 64, MOST_LISTED_ROWS = 128, MOST_ITEMS = 4096 };

static bool blur_pointer(Atom *atom, const void *values) {
    if (atom->is_pointer) {
        Atom blurred = atom_unknown(64, atom->origin, atom->cause);
        atom_taint(&blurred, ORIGIN_BLURRED, ((const Values *)values)->blur);
        atom_cap_grade(&blurred, atom->grade, atom->why);
        *atom = blurred;
    }
    return true;
}

static const Value *as_integer(Values *values, const Value *value) {
    return value->has_pointer ? value_change(values, value, blur_pointer, values) : value;
}

const Value *value_extract(Values *values, const Value *value, uint32_t whole, uint32_t skipped,
                           uint32_t size) {
    if (!skipped && size == whole) {
        return value;
    }
    value = as_integer(values, value);
    if (skipped) {
        value = value_apply(values, SSA_SHIFT_RIGHT, 64, value,
                            value_number(values, (uint64_t)8 * skipped));
    }
    return value_truncate(values, value, 8 * size);
}

const Value *value_append(Values *values, const Value *low, uint32_t low_size, const Value *high,
                          uint32_t size) {
    high = value_apply(values, SSA_SHIFT_LEFT, 8 * size, as_integer(values, high),
                       value_number(values, (uint64_t)8 * low_size));
    return value_apply(values, SSA_OR, 8 * size, as_integer(values, low), high);
}

static bool repeat_byte(Atom *atom, const void *size) {
    uint64_t each = UINT64_MAX / UINT8_MAX & mask_of(8 * *(const uint32_t *)size);
    atom->ones = (atom->ones & UINT8_MAX) * each;
    atom->unknown = (atom->unknown & UINT8_MAX) * each;
    return true;
}

const Value *value_repeat(Values *values, const Value *byte, uint32_t size) {
    return byte == values->zero
               ? byte
               : value_change(values, as_integer(values, byte), repeat_byte, &size);
}

/* The first that ends after the offset, or the end of the list. */
static const SsaRelocation *relocation_from(const Solver *solver, const SsaBody *body,
                                            int64_t offset) {
    size_t low = 0, high = body->relocations.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((int64_t)body->relocations.items[middle].offset + solver->pointer_size <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < body->relocations.count ? &body->relocations.items[low] : NULL;
}

static bool set_mention(Atom *atom, const void *mention) {
    atom->mention = atom->mention ? *(const uint32_t *)mention : 0;
    return true;
}

static const Value *read_item(Solver *solver, const Symbol *variable, int64_t offset, uint32_t size,
                              uint32_t mention) {
    Values *values = &solver->values;
    const SsaBody *body = &variable->function->summary->body;
    const SsaRelocation *relocation = relocation_from(solver, body, offset);
    if (relocation && relocation->offset == offset && size == solver->pointer_size) {
        const Value *address =
            solver_address(solver, variable, relocation->reference, relocation->addend);
        uint32_t own = variable->first_mention + relocation->reference;
        solver->round->is_mentioned[own] = true;
        solver->round->is_looked_up[own] |= mention != 0;
        return mention ? value_change(values, address, set_mention, &mention) : address;
    }
    if ((relocation && relocation->offset < offset + size) || offset < 0 ||
        offset + size > body->size) {
        return value_unknown(values, 8 * size, ORIGIN_DOUBT,
                             symbol_cause(solver, CAUSE_UNFOLLOWED, variable));
    }
    if (body->lacks_bytes && (size_t)offset + size > body->bytes.count) {
        return value_unknown(values, 8 * size, ORIGIN_DATA, 0);
    }
    uint64_t number = 0;
    for (size_t at = (size_t)offset + size; at-- > (size_t)offset;) {
        number = number << 8 | (at < body->bytes.count ? (uint8_t)body->bytes.items[at] : 0);
    }
    return value_number(values, number);
}

static bool points_to_plain_data(const Solver *solver, const Value *item) {
    const Atom *atom = value_atom(item);
    const Symbol *symbol = atom && atom->object ? symbol_at(&solver->slice, atom->object) : NULL;
    return symbol && symbol_is(symbol, SUMMARY_CONSTANT) && !symbol_is_relevant(symbol) &&
           !symbol->function->summary->body.relocations.count;
}

/* Only pointers that matter are worth listing for each row of a long table. */
static const Value *read_rows(Solver *solver, const Symbol *variable, Access access,
                              int64_t count) {
    Values *values = &solver->values;
    const SsaBody *body = &variable->function->summary->body;
    const Value *blurred = value_unknown(values, 8 * access.size, ORIGIN_BLURRED, values->blur);
    Mix mix;
    mix_open(&mix, values);
    for (int64_t at = access.offset; at + access.size <= access.end && !solver->is_exhausted;
         at += access.stride) {
        solver->is_exhausted |= values->work > solver->budget;
        const SsaRelocation *next = relocation_from(solver, body, at);
        bool is_pointer = next && next->offset == at;
        if (count <= MOST_ITEMS || is_pointer) {
            const Value *item = read_item(solver, variable, at, access.size, 0);
            bool is_dull =
                count > MOST_LISTED_ROWS && is_pointer && points_to_plain_data(solver, item);
            mix_add_value(&mix, ALL_WORLDS, is_dull ? blurred : item);
        }
    }
    if (count > MOST_ITEMS) {
        mix_add_value(&mix, ALL_WORLDS, blurred);
    }
    return solver->is_exhausted ? values->data : mix_finish(&mix);
}

const Value *initial_read(Solver *solver, const Symbol *variable, Access access, uint32_t mention) {
    Values *values = &solver->values;
    const SsaBody *body = &variable->function->summary->body;
    if (!access.stride) {
        return read_item(solver, variable, access.offset, access.size, mention);
    }
    int64_t end = access.end < body->size ? access.end : body->size;
    int64_t count = (end - access.offset) / access.stride;
    bool is_empty = !body->bytes.count && !body->lacks_bytes && !body->relocations.count;
    if (is_empty || end < access.offset + access.size) {
        return is_empty ? values->zero : values->data;
    }
    /* Pointers that matter are never dropped. */
    bool has_pointers = body->relocations.count && symbol_is_relevant(variable);
    if (!has_pointers && count > MOST_NUMBERS) {
        return value_unknown(values, 8 * access.size, ORIGIN_BLURRED, values->blur);
    }
    access.end = end;
    const int64_t key[] = {variable->object, access.offset, end, access.stride, access.size};
    const Value *rows = map_get_bytes(&solver->round->table_reads, key, sizeof key);
    if (!rows) {
        rows = read_rows(solver, variable, access, count);
        map_put_bytes(&solver->round->arena, &solver->round->table_reads, key, sizeof key, rows);
    }
    return rows;
}

uint32_t initial_member(Solver *solver, const Symbol *variable, int64_t offset, uint32_t *inner) {
    static const SsaBody empty = {0};
    const SsaBody *body = variable->function ? &variable->function->summary->body : &empty;
    size_t low = 0, high = body->slots.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (body->slots.items[middle].offset <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (!low) {
        return 0;
    }
    const SsaSlot *slot = &body->slots.items[low - 1];
    const SsaMember *member = &body->members.items[slot->member];
    *inner = (uint32_t)(offset - slot->offset);
    return *member->owner && *inner < member->size ? member_number(&solver->slice, member) : 0;
}

const char *initial_string(Solver *solver, Arena *arena, const Atom *pointer) {
    if (!pointer->is_pointer || !pointer->object || pointer->object > solver->slice.symbols.count ||
        pointer->stride || pointer->offset < 0) {
        return NULL;
    }
    const Symbol *symbol = symbol_at(&solver->slice, pointer->object);
    if (!symbol_is(symbol, SUMMARY_CONSTANT)) {
        return NULL;
    }
    const SsaBody *body = &symbol->function->summary->body;
    size_t offset = (size_t)pointer->offset;
    size_t left = offset < body->bytes.count ? body->bytes.count - offset : 0;
    size_t length = left ? strnlen(body->bytes.items + offset, left) : 0;
    if (length == left && (body->lacks_bytes || offset + length >= body->size)) {
        return NULL;
    }
    return length ? copy_bytes(arena, body->bytes.items + offset, length) : "";
}
