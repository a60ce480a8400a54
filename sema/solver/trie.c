#include "sema/solver/trie.h"

/* A leaf has no bit. A branch's keys agree above its bit, and `key` has only those bits. */
struct Trie {
    uint64_t key, bit;
    union {
        const Trie *children[2];
        Slot slot;
    };
};

static uint64_t last_key(const Trie *trie) {
    return trie->bit ? trie->key | trie->bit | (trie->bit - 1) : trie->key;
}

static bool holds(const Trie *trie, uint64_t key) {
    return key >= trie->key && key <= last_key(trie);
}

static const Trie *new_node(TrieHeap *heap, Trie node) {
    heap->bytes += sizeof node;
    return arena_copy(&heap->arena, &node, sizeof node);
}

const Slot *trie_get(const Trie *trie, uint64_t key) {
    while (trie && trie->bit) {
        trie = trie->children[(key & trie->bit) != 0];
    }
    return trie && trie->key == key ? &trie->slot : NULL;
}

TrieEntry trie_floor(const Trie *trie, uint64_t key) {
    if (!trie || trie->key > key) {
        return (TrieEntry){0};
    }
    if (!trie->bit) {
        return (TrieEntry){trie->key, &trie->slot};
    }
    TrieEntry found = trie_floor(trie->children[1], key);
    return found.slot ? found : trie_floor(trie->children[0], key);
}

static bool are_equal(const Slot *left, const Slot *right) {
    return left->value == right->value && left->size == right->size &&
           left->member == right->member && left->inner == right->inner &&
           left->is_pattern == right->is_pattern && left->is_dirty == right->is_dirty;
}

static const Trie *with_children(TrieHeap *heap, const Trie *trie, const Trie *low,
                                 const Trie *high) {
    if (!low || !high) {
        return low ? low : high;
    }
    return low == trie->children[0] && high == trie->children[1]
               ? trie
               : new_node(heap, (Trie){trie->key, trie->bit, .children = {low, high}});
}

const Trie *trie_put(TrieHeap *heap, const Trie *trie, uint64_t key, Slot slot) {
    if (trie && trie->bit && holds(trie, key)) {
        const Trie *children[2] = {trie->children[0], trie->children[1]};
        size_t side = (key & trie->bit) != 0;
        children[side] = trie_put(heap, children[side], key, slot);
        return with_children(heap, trie, children[0], children[1]);
    }
    if (trie && holds(trie, key) && are_equal(&trie->slot, &slot)) {
        return trie;
    }
    const Trie *leaf = new_node(heap, (Trie){key, .slot = slot});
    if (!trie || holds(trie, key)) {
        return leaf;
    }
    uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(key ^ trie->key));
    bool is_high = key & bit;
    return new_node(heap, (Trie){key & ~(bit | (bit - 1)), bit,
                                 .children = {is_high ? trie : leaf, is_high ? leaf : trie}});
}

const Trie *trie_remove(TrieHeap *heap, const Trie *trie, uint64_t first, uint64_t last) {
    if (!trie || trie->key > last || last_key(trie) < first) {
        return trie;
    }
    if (trie->key >= first && last_key(trie) <= last) {
        return NULL;
    }
    return with_children(heap, trie, trie_remove(heap, trie->children[0], first, last),
                         trie_remove(heap, trie->children[1], first, last));
}

static void collect(TrieHeap *heap, const Trie *trie, uint64_t first, uint64_t last,
                    TrieEntryList *found) {
    if (!trie || trie->key > last || last_key(trie) < first) {
        return;
    }
    if (trie->bit) {
        collect(heap, trie->children[0], first, last, found);
        collect(heap, trie->children[1], first, last, found);
    } else {
        heap->bytes += 2 * sizeof(TrieEntry);
        PUSH(&heap->arena, *found, (TrieEntry){trie->key, &trie->slot});
    }
}

TrieEntryList trie_range(TrieHeap *heap, const Trie *trie, uint64_t first, uint64_t last) {
    TrieEntryList found = {0};
    collect(heap, trie, first, last, &found);
    return found;
}

static void collect_difference(TrieHeap *heap, const Trie *left, const Trie *right,
                               TrieEntryList *found) {
    if (!left) {
        return;
    }
    while (right && right->bit > left->bit && holds(right, left->key)) {
        right = right->children[(left->key & right->bit) != 0];
    }
    if (left == right) {
        return;
    }
    if (left->bit) {
        collect_difference(heap, left->children[0], right, found);
        collect_difference(heap, left->children[1], right, found);
    } else if (!right || right->bit || right->key != left->key ||
               !are_equal(&left->slot, &right->slot)) {
        collect(heap, left, left->key, left->key, found);
    }
}

TrieEntryList trie_difference(TrieHeap *heap, const Trie *left, const Trie *right) {
    TrieEntryList found = {0};
    collect_difference(heap, left, right, &found);
    return found;
}
