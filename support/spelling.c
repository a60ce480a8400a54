#include "support/spelling.h"

#include <string.h>

enum { LONGEST_WORD = 63 };

static size_t smaller(size_t left, size_t right) {
    return left < right ? left : right;
}

size_t edit_distance(const char *left, const char *right, size_t limit) {
    size_t rows = strlen(left);
    size_t columns = strlen(right);
    if (rows > LONGEST_WORD || columns > LONGEST_WORD || rows > columns + limit ||
        columns > rows + limit) {
        return limit + 1;
    }
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t row = 0; row <= rows; row++) {
        size_t best_in_row = limit + 1;
        for (size_t column = 0; column <= columns; column++) {
            size_t best = row + column;
            if (row && column) {
                best = smaller(cost[row - 1][column], cost[row][column - 1]) + 1;
                best = smaller(best, cost[row - 1][column - 1] +
                                         (left[row - 1] == right[column - 1] ? 0 : 1));
            }
            if (row > 1 && column > 1 && left[row - 1] == right[column - 2] &&
                left[row - 2] == right[column - 1]) {
                best = smaller(best, cost[row - 2][column - 2] + 1);
            }
            cost[row][column] = best;
            best_in_row = smaller(best_in_row, best);
        }
        if (best_in_row > limit) {
            return limit + 1;
        }
    }
    return smaller(cost[rows][columns], limit + 1);
}

Speller speller_for(const char *word, size_t limit) {
    return (Speller){.word = word, .distance = limit + 1};
}

void speller_offer(Speller *speller, const char *candidate) {
    if (speller->distance == 0) {
        return;
    }
    size_t distance = edit_distance(speller->word, candidate, speller->distance - 1);
    if (distance < speller->distance) {
        speller->best = candidate;
        speller->distance = distance;
    }
}
