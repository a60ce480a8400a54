/* "Did you mean": the candidate nearest to a misspelt word. */
#ifndef NEONCHECK_SUPPORT_SPELLING_H
#define NEONCHECK_SUPPORT_SPELLING_H

#include <stddef.h>

typedef struct {
    const char *word;
    const char *best; /* NULL while no candidate is near enough */
    size_t distance;
} Speller;

/* Insertions, deletions, changes and swaps of neighbours; more than `limit` is limit + 1. */
size_t edit_distance(const char *left, const char *right, size_t limit);

/* Accepts candidates at most `limit` edits away. Of equally near ones, the first wins. */
Speller speller_for(const char *word, size_t limit);
void speller_offer(Speller *speller, const char *candidate);

#endif
