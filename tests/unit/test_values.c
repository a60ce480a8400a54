/* Properties of abstract values, on seeded random inputs. C's own arithmetic is the oracle. */
#include "sema/solver/arithmetic.h"
#include "sema/solver/trie.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

enum { BITS = 8, TRIES = 20000, KEYS = 64 };

static Arena arena;
static Values values;
static Seeded chance = {1};

/* Any value that holds the number in WORLD_ANY, and other things elsewhere. */
static const Value *value_holding(uint8_t number) {
    Mix mix;
    mix_open(&mix, &values);
    for (uint32_t count = 1 + seeded_below(&chance, 3); count-- > 0;) {
        uint64_t unknown = seeded_below(&chance, 256);
        unknown &= seeded_below(&chance, 2) ? seeded_below(&chance, 256) : 0;
        Atom atom = atom_number((count ? seeded_below(&chance, 256) : number) & ~unknown);
        atom.unknown = unknown;
        atom.origin = (uint8_t)seeded_below(&chance, ORIGIN_DOUBT + 1);
        atom.grade = (uint8_t)seeded_below(&chance, GRADE_COUNT);
        Worlds worlds = count && seeded_below(&chance, 2) ? WORLD_BARE : ALL_WORLDS;
        mix_add_value(&mix, worlds, value_of_atom(&values, atom));
    }
    return mix_finish(&mix);
}

static bool holds(const Value *value, uint64_t number) {
    EACH_ATOM(part, atom, value) {
        if (part->worlds & WORLD_ANY && (number & ~atom->unknown) == atom->ones) {
            return true;
        }
    }
    return false;
}

static int signed_value(uint8_t number) {
    return number < 128 ? number : number - 256;
}

/* Returns -1 where the result is undefined. */
static int concrete(SsaOpcode opcode, bool is_signed, uint8_t left, uint8_t right) {
    int first = is_signed ? signed_value(left) : left,
        second = is_signed ? signed_value(right) : right;
    switch (opcode) {
    case SSA_ADD:
        return (first + second) & UINT8_MAX;
    case SSA_SUBTRACT:
        return (first - second) & UINT8_MAX;
    case SSA_MULTIPLY:
        return first * second & UINT8_MAX;
    case SSA_DIVIDE:
        return second ? first / second & UINT8_MAX : -1;
    case SSA_REMAINDER:
        return second ? first % second & UINT8_MAX : -1;
    case SSA_AND:
        return left & right;
    case SSA_OR:
        return left | right;
    case SSA_XOR:
        return left ^ right;
    case SSA_SHIFT_LEFT:
        return right < BITS ? left << right & UINT8_MAX : -1;
    case SSA_SHIFT_RIGHT:
        return right < BITS ? first >> right & UINT8_MAX : -1;
    case SSA_EQUAL:
        return first == second;
    case SSA_UNEQUAL:
        return first != second;
    case SSA_LESS:
        return first < second;
    case SSA_AT_MOST:
        return first <= second;
    case SSA_CONVERT:
        return first & UINT16_MAX;
    case SSA_TRAILING_ZEROS:
        return left ? __builtin_ctz(left) : BITS;
    default:
        return left ? __builtin_clz(left) - 24 : BITS;
    }
}

TEST(a_result_holds_what_c_computes_and_narrowing_keeps_its_operands) {
    for (unsigned each = 0; each < TRIES; each++) {
        SsaOpcode opcode = SSA_ADD + seeded_below(&chance, SSA_LEADING_ZEROS - SSA_ADD + 1);
        Computation computation = {opcode, BITS,
                                   is_comparison(opcode)   ? 1U
                                   : opcode == SSA_CONVERT ? 2U * BITS
                                                           : BITS,
                                   seeded_below(&chance, 2)};
        uint8_t left = (uint8_t)seeded_below(&chance, each % 3 ? 256 : BITS);
        uint8_t right = (uint8_t)seeded_below(&chance, each % 2 ? 256 : BITS);
        int wanted = concrete(opcode, computation.is_signed, left, right);
        if (wanted < 0) {
            continue;
        }
        const Value *first = value_holding(left);
        const Value *second = opcode < SSA_CONVERT ? value_holding(right) : values.zero;
        assert_true(holds(value_compute(&values, &computation, first, second), (uint64_t)wanted));
        const Value *result = value_number(&values, (uint64_t)wanted);
        assert_true(holds(value_narrow(&values, &computation, first, second, false, result), left));
        assert_true(opcode >= SSA_CONVERT ||
                    holds(value_narrow(&values, &computation, first, second, true, result), right));
        Cond truth = value_truth(&values, first, BITS, left != 0);
        assert_true(cond_worlds(&truth) & WORLD_ANY);
    }
}

TEST(widening_loses_nothing_and_ends) {
    for (unsigned each = 0; each < 100; each++) {
        bool is_held[256] = {false};
        const Value *value = values.nothing;
        unsigned changes = 0;
        for (unsigned step = 0; step < 200; step++) {
            uint8_t number = (uint8_t)seeded_below(&chance, 256);
            const Value *joined = value_join(&values, value, value_holding(number));
            const Value *wide = value_widen(&values, value, joined, BITS, changes);
            changes += wide != value;
            value = wide;
            is_held[number] = true;
        }
        assert_in_range(changes, 1, 40);
        for (unsigned number = 0; number < 256; number++) {
            assert_true(!is_held[number] || holds(value, number));
        }
    }
}

TEST(a_trie_is_a_map_and_keeps_its_old_versions) {
    TrieHeap heap = {0};
    const Trie *trie = NULL;
    uint32_t sizes[KEYS] = {0};
    for (uint32_t step = 1; step < TRIES / 4; step++) {
        const Trie *old = trie;
        uint64_t key = seeded_below(&chance, KEYS), last = key + seeded_below(&chance, 4);
        size_t removed = 0;
        if (step % 3) {
            trie = trie_put(&heap, trie, key << 29, (Slot){.size = step});
            sizes[key] = step;
            assert_int_equal(trie_difference(&heap, trie, old).count, 1);
        } else {
            trie = trie_remove(&heap, trie, key << 29, last << 29);
            for (; key <= last && key < KEYS; key++) {
                removed += sizes[key] != 0;
                sizes[key] = 0;
            }
            assert_int_equal(trie_difference(&heap, old, trie).count, removed);
        }
        uint32_t below = 0;
        for (key = 0; key < KEYS; key++) {
            const Slot *slot = trie_get(trie, key << 29),
                       *floor = trie_floor(trie, key << 29 | 1).slot;
            below = sizes[key] ? sizes[key] : below;
            assert_int_equal(slot ? slot->size : 0, sizes[key]);
            assert_int_equal(floor ? floor->size : 0, below);
        }
    }
    arena_close(&heap.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_holds_what_c_computes_and_narrowing_keeps_its_operands),
        cmocka_unit_test(widening_loses_nothing_and_ends),
        cmocka_unit_test(a_trie_is_a_map_and_keeps_its_old_versions),
    };
    values_open(&values, &arena);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_close(&arena);
    return failures;
}
