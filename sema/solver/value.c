#include "sema/solver/atoms.h"

#include <string.h>
#include <xxhash.h>

enum {
    FIRST_CAPACITY = 1024,
    MEMO_BITS = 12,
    GENTLE_CHANGES = 2,
    FEW_CHANGES = 8,
    BITWISE_CHANGES = 20
};

/* The slot of that hash, or the free one where it belongs. `skip` counts collisions. */
static size_t slot_for(const InternTable *table, uint64_t hash, size_t skip) {
    size_t slot = hash & (table->capacity - 1);
    while (table->slots[slot].item && (table->slots[slot].hash != hash || skip--)) {
        slot = (slot + 1) & (table->capacity - 1);
    }
    return slot;
}

static void enter(InternTable *table, uint64_t hash, const void *item) {
    size_t slot = slot_for(table, hash, SIZE_MAX);
    table->slots[slot].hash = hash;
    table->slots[slot].item = item;
    table->count++;
}

static void make_room(Values *values, InternTable *table) {
    if (2 * table->count < table->capacity) {
        return;
    }
    InternTable grown = {.capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY};
    grown.slots = arena_alloc(values->arena, grown.capacity * sizeof *grown.slots);
    values->bytes += grown.capacity * sizeof *grown.slots;
    for (size_t slot = 0; slot < table->capacity; slot++) {
        if (table->slots[slot].item) {
            enter(&grown, table->slots[slot].hash, table->slots[slot].item);
        }
    }
    *table = grown;
}

static const Value *new_value(Values *values, const Part *parts, size_t count) {
    Value *value = NEW(values->arena, Value);
    value->count = count;
    value->items = arena_copy(values->arena, parts, (count ? count : 1) * sizeof *parts);
    EACH (part, *value) {
        value->has_pointer |= part->set->has_pointer;
        value->origin = part->set->origin > value->origin ? part->set->origin : value->origin;
    }
    values->bytes += sizeof *value + count * sizeof *parts;
    return value;
}

const Set *bag_finish(Values *values) {
    bag_settle(values);
    size_t count = values->bag.count, size = count * sizeof(Atom);
    values->bag.count = 0;
    if (!count) {
        return NULL;
    }
    values->work += count;
    make_room(values, &values->sets);
    uint64_t hash = XXH3_64bits(values->bag.items, size);
    const Set *known = NULL;
    for (size_t skip = 0; (known = values->sets.slots[slot_for(&values->sets, hash, skip)].item);
         skip++) {
        if (known->count == count && !memcmp(known->items, values->bag.items, size)) {
            return known;
        }
    }
    Set *set = arena_alloc(values->arena, sizeof *set + size);
    values->bytes += sizeof *set + size;
    set->count = count;
    memcpy(set->items, values->bag.items, size);
    for (const Atom *atom = set->items; atom < set->items + count; atom++) {
        set->has_pointer |= atom->is_pointer;
        set->origin = atom->origin > set->origin ? atom->origin : set->origin;
    }
    set->everywhere = new_value(values, &(Part){ALL_WORLDS, set}, 1);
    enter(&values->sets, hash, set);
    return set;
}

const Value *value_of_atom(Values *values, Atom atom) {
    bag_add(values, atom);
    return bag_finish(values)->everywhere;
}

void values_open(Values *values, Arena *arena) {
    *values = (Values){arena};
    values->memos = NEW_ARRAY(arena, Memo, 1 << MEMO_BITS);
    values->nothing = new_value(values, &(Part){0}, 0);
    values->zero = value_number(values, 0);
    values->one = value_number(values, 1);
    values->data = value_unknown(values, 64, ORIGIN_DATA, 0);
}

const void *values_recall(Values *values, ValueQuery question, Answerer *answer) {
    const uint64_t odd = 0x9E3779B97F4A7C15;
    uint64_t hash = ((uintptr_t)question.left * odd + (uintptr_t)question.right) * odd;
    Memo *memo = &values->memos[(hash + question.operation) * odd >> (64 - MEMO_BITS)];
    if (memo->answer == answer && memo->blur == values->blur &&
        !memcmp(&memo->question, &question, sizeof question)) {
        values->work += memo->work;
        return memo->result;
    }
    uint64_t work = values->work;
    const void *result = answer(values, &question);
    *memo = (Memo){question, answer, values->blur, (uint32_t)(values->work - work), result};
    return result;
}

static const void *unite(Values *values, const ValueQuery *question) {
    const Set *left = question->left, *right = question->right;
    for (size_t index = 0; index < left->count; index++) {
        PUSH(values->arena, values->bag, left->items[index]);
    }
    for (size_t index = 0; index < right->count; index++) {
        bag_add(values, right->items[index]);
    }
    return bag_finish(values);
}

static const Set *set_union(Values *values, const Set *left, const Set *right) {
    return left == right ? left : values_recall(values, (ValueQuery){left, right}, unite);
}

void mix_add_set(Mix *mix, Worlds worlds, const Set *set) {
    for (size_t index = 0, count = mix->count; index < count && worlds && set; index++) {
        Part *part = &mix->items[index];
        Worlds common = part->worlds & worlds;
        const Set *both = common ? set_union(mix->values, part->set, set) : part->set;
        if (both != part->set && common != part->worlds) {
            part->worlds &= ~common;
            mix->items[mix->count++] = (Part){common, both};
        } else {
            part->set = both;
        }
        worlds &= ~common;
    }
    if (worlds && set) {
        mix->items[mix->count++] = (Part){worlds, set};
    }
}

void mix_add_value(Mix *mix, Worlds worlds, const Value *value) {
    EACH (part, *value) {
        mix_add_set(mix, part->worlds & worlds, part->set);
    }
}

static const void *cap(Values *values, const ValueQuery *question) {
    const Set *set = question->left;
    for (size_t index = 0; index < set->count; index++) {
        Atom atom = set->items[index];
        atom_cap_grade(&atom, (Grade)(question->operation >> 32), (CauseId)question->operation);
        bag_add(values, atom);
    }
    return bag_finish(values);
}

static const Set *set_capped(Values *values, const Set *set, Grade grade, CauseId why) {
    return values_recall(values, (ValueQuery){set, NULL, (uint64_t)grade << 32 | why}, cap);
}

void mix_add_when(Mix *mix, const Cond *when, const Value *value) {
    mix_add_value(mix, when->at[GRADE_SURE], value);
    for (Grade grade = 0; grade < GRADE_SURE; grade++) {
        Worlds worlds = when->at[grade] & ~when->at[grade + 1];
        for (size_t index = 0; worlds && index < value->count; index++) {
            const Part *part = &value->items[index];
            if (part->worlds & worlds) {
                mix_add_set(mix, part->worlds & worlds,
                            set_capped(mix->values, part->set, grade, when->why[grade]));
            }
        }
    }
}

static int compare_parts(const void *left, const void *right) {
    Worlds first = ((const Part *)left)->worlds, second = ((const Part *)right)->worlds;
    return (first > second) - (first < second);
}

static void gather_parts(Mix *mix) {
    size_t kept = 0;
    for (size_t index = 0; index < mix->count; index++) {
        size_t same = 0;
        while (same < kept && mix->items[same].set != mix->items[index].set) {
            same++;
        }
        if (same < kept) {
            mix->items[same].worlds |= mix->items[index].worlds;
        } else {
            mix->items[kept++] = mix->items[index];
        }
    }
    mix->values->work += mix->count;
    mix->count = kept;
}

static const Value *intern_parts(Mix *mix) {
    Values *values = mix->values;
    if (!mix->count) {
        return values->nothing;
    }
    if (mix->items->worlds == ALL_WORLDS) {
        return mix->items->set->everywhere;
    }
    list_sort(mix->items, mix->count, sizeof(Part), compare_parts);
    make_room(values, &values->values);
    size_t size = mix->count * sizeof(Part);
    uint64_t hash = XXH3_64bits(mix->items, size);
    const Value *value = NULL;
    for (size_t skip = 0;
         (value = values->values.slots[slot_for(&values->values, hash, skip)].item); skip++) {
        if (value->count == mix->count && !memcmp(value->items, mix->items, size)) {
            return value;
        }
    }
    value = new_value(values, mix->items, mix->count);
    enter(&values->values, hash, value);
    return value;
}

const Value *mix_finish_partial(Mix *mix) {
    gather_parts(mix);
    return intern_parts(mix);
}

/* All its bits are unknown, up to the width of some type. */
static bool is_blank(const Set *set) {
    const Atom *atom = set->items;
    return set->count == 1 && !atom->is_pointer && !atom->ones && atom->unknown >= UINT8_MAX &&
           !(atom->unknown & (atom->unknown + 1)) && atom->grade == GRADE_SURE;
}

const Value *mix_finish(Mix *mix) {
    gather_parts(mix);
    if (mix->count == 1) {
        return mix->items->set->everywhere;
    }
    /* Data from two sources is data, whichever of them a CPU takes. */
    size_t blank = 0;
    Atom worst = {.grade = GRADE_SURE};
    for (; blank < mix->count && is_blank(mix->items[blank].set); blank++) {
        const Atom *atom = mix->items[blank].set->items;
        if (blank && atom->unknown != worst.unknown) {
            break;
        }
        worst.unknown = atom->unknown;
        atom_taint(&worst, atom->origin, atom->cause);
    }
    return blank && blank == mix->count ? value_of_atom(mix->values, worst) : intern_parts(mix);
}

bool value_is_flags(const Value *value) {
    EACH_ATOM(part, atom, value) {
        if (atom->origin && atom->grade != GRADE_ASSUMED && !atom->ones &&
            __builtin_popcountll(atom->unknown) > 24) {
            return false;
        }
    }
    return value_tells_of_cpu(value) && !value->has_pointer;
}

bool value_is_number(const Value *value, uint64_t *number) {
    const Atom *atom = value_atom(value);
    *number = atom ? atom->ones : 0;
    return atom && atom_is_number(atom);
}

Worlds value_worlds(const Value *value) {
    Worlds worlds = 0;
    EACH (part, *value) {
        worlds |= part->worlds;
    }
    return worlds;
}

const Value *value_change(Values *values, const Value *value, AtomChange *change,
                          const void *context) {
    Mix mix;
    mix_open(&mix, values);
    EACH (part, *value) {
        for (size_t index = 0; index < part->set->count; index++) {
            Atom atom = part->set->items[index];
            if (change(&atom, context)) {
                bag_add(values, atom);
            }
        }
        mix_add_set(&mix, part->worlds, bag_finish(values));
    }
    return mix_finish_partial(&mix);
}

const Value *value_cap_grade(Values *values, const Value *value, Grade grade, CauseId why) {
    if (grade == GRADE_SURE) {
        return value;
    }
    Mix mix;
    mix_open(&mix, values);
    Cond when = cond_graded(ALL_WORLDS, grade, why);
    mix_add_when(&mix, &when, value);
    return mix_finish_partial(&mix);
}

typedef struct {
    Origin least, most;
    CauseId cause;
} Doubt;

static bool doubt_atom(Atom *atom, const void *context) {
    const Doubt *doubt = context;
    if (atom->unknown && atom->origin >= doubt->least && atom->origin <= doubt->most &&
        atom->origin != ORIGIN_COLD) {
        atom_taint(atom, ORIGIN_DOUBT, doubt->cause);
    }
    return true;
}

const Value *value_doubt(Values *values, const Value *value, Origin least, Origin most,
                         CauseId cause) {
    return value_change(values, value, doubt_atom, &(Doubt){least, most, cause});
}

static bool is_not_null(Atom *atom, const void *context) {
    (void)context;
    return !atom_is_number(atom) || atom->ones;
}

const Value *value_without_null(Values *values, const Value *value) {
    return value_change(values, value, is_not_null, NULL);
}

const Value *value_join(Values *values, const Value *left, const Value *right) {
    if (left == right || !right->count || !left->count) {
        return left->count ? left : right;
    }
    Mix mix;
    mix_open(&mix, values);
    mix_add_value(&mix, ALL_WORLDS, left);
    mix_add_value(&mix, ALL_WORLDS, right);
    return mix_finish_partial(&mix);
}

static bool doubt_blurred(Atom *atom, const void *context) {
    (void)context;
    atom->origin = atom->origin == ORIGIN_BLURRED ? ORIGIN_DOUBT : atom->origin;
    return true;
}

static bool is_all_blank(const Value *value) {
    return value->count == 1 && is_blank(value->items->set);
}

const Value *value_choose(Values *values, const Cond *left_when, const Value *left,
                          const Cond *right_when, const Value *right) {
    if (left == right) {
        return left;
    }
    /* What was not followed may be the very thing that the test left alone. */
    if (cond_worlds(left_when) != cond_worlds(right_when) &&
        !(is_all_blank(left) && is_all_blank(right))) {
        left = left->origin ? value_change(values, left, doubt_blurred, NULL) : left;
        right = right->origin ? value_change(values, right, doubt_blurred, NULL) : right;
    }
    Mix mix;
    mix_open(&mix, values);
    mix_add_when(&mix, left_when, left);
    mix_add_when(&mix, right_when, right);
    return mix_finish(&mix);
}

/* Only the grades that grew lose anything, so that a user's wishes do not blur the answers. */
static const Set *set_widened(Values *values, const Set *old, const Set *joined, Origin lost,
                              uint64_t smeared) {
    values->work += old->count * joined->count / 4;
    unsigned grown = grades_beyond(old, joined);
    if (!grown) {
        return old;
    }
    for (size_t index = 0; index < old->count + joined->count; index++) {
        Atom atom = index < old->count ? old->items[index] : joined->items[index - old->count];
        if (grown >> atom.grade & 1) {
            bag_add_widened(values, atom, lost);
        } else if (index < old->count) {
            PUSH(values->arena, values->bag, atom);
        }
    }
    const Set *wide = bag_finish(values);
    if (wide == old || !smeared) {
        return wide;
    }
    for (size_t index = 0; index < wide->count; index++) {
        Atom atom = wide->items[index];
        if (!(grown >> atom.grade & 1)) {
            PUSH(values->arena, values->bag, atom);
            continue;
        }
        uint64_t from_lowest = ~((atom.unknown & -atom.unknown) - 1) & smeared;
        if (from_lowest & ~atom.unknown) {
            atom.unknown |= from_lowest;
            atom.ones &= ~from_lowest;
            atom_taint(&atom, lost, values->blur);
        }
        atom.stride =
            atom.stride && lost == ORIGIN_DOUBT ? atom.stride & -atom.stride : atom.stride;
        bag_add_widened(values, atom, lost);
    }
    return bag_finish(values);
}

/* Such as the states of a cache, which a loop does not add to. */
static bool has_few_numbers(const Set *set) {
    size_t count = 0;
    for (size_t index = 0; index < set->count; index++) {
        count += set->items[index].is_pointer || set->items[index].unknown > 1 ? 4 : 1;
    }
    return count < 4;
}

const Value *value_widen(Values *values, const Value *old, const Value *joined, unsigned bits,
                         unsigned changes) {
    if (joined == old || changes < GENTLE_CHANGES) {
        return joined;
    }
    bool is_answer = value_tells_of_cpu(joined);
    uint64_t smeared = is_answer && changes < BITWISE_CHANGES ? 0 : mask_of(bits);
    Mix mix;
    mix_open(&mix, values);
    EACH (part, *joined) {
        Worlds left = part->worlds;
        EACH (former, *old) {
            Worlds common = former->worlds & left;
            left &= ~common;
            if (common) {
                mix_add_set(&mix, common,
                            former->set == part->set ||
                                    (changes < FEW_CHANGES && has_few_numbers(part->set))
                                ? part->set
                                : set_widened(values, former->set, part->set,
                                              is_answer ? ORIGIN_DOUBT : ORIGIN_BLURRED, smeared));
            }
        }
        mix_add_set(&mix, left, part->set);
    }
    /* A world is never lost, or it could come and go for ever. */
    mix_add_value(&mix, ~value_worlds(joined), old);
    return mix_finish_partial(&mix);
}
