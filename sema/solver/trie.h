/* Persistent maps from 64-bit keys: big-endian Patricia tries. A copy is one pointer, and two
 * versions are compared in the time of what differs. NULL is the empty trie. */
#ifndef NEONCHECK_SEMA_SOLVER_TRIE_H
#define NEONCHECK_SEMA_SOLVER_TRIE_H

#include "sema/solver/value.h"

/* Some bytes of memory, or a value that is known better on one path. */
typedef struct {
    const Value *value;
    uint32_t size;
    uint32_t member; /* that it was stored as, or 0 */
    uint32_t inner;  /* its offset in that member */
    bool is_pattern; /* the value is that of each byte */
    bool is_fresh;   /* all of a block from malloc, to which nothing was stored */
    bool is_dirty;   /* other activations have not been told of it */
} Slot;

typedef struct Trie Trie;

typedef struct {
    uint64_t key;
    const Slot *slot;
} TrieEntry;

typedef LIST(TrieEntry) TrieEntryList;

typedef struct {
    Arena arena;
    size_t bytes;
} TrieHeap;

const Slot *trie_get(const Trie *trie, uint64_t key);
/* The entry with the greatest key up to that one. Its slot is NULL if there is none. */
TrieEntry trie_floor(const Trie *trie, uint64_t key);
/* Each returns the same trie if nothing changes. */
const Trie *trie_put(TrieHeap *heap, const Trie *trie, uint64_t key, Slot slot);
const Trie *trie_remove(TrieHeap *heap, const Trie *trie, uint64_t first, uint64_t last);

/* Each gives its entries by rising key. */
TrieEntryList trie_range(TrieHeap *heap, const Trie *trie, uint64_t first, uint64_t last);
/* Those of `left` that `right` lacks or has otherwise. */
TrieEntryList trie_difference(TrieHeap *heap, const Trie *left, const Trie *right);

#endif
