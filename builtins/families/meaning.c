#include "builtins/families/meaning.h"

#include "support/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Meaning meaning_of_words(const char *name, char stem[LONGEST_STEM + 1]) {
    Meaning meaning = {0};
    snprintf(stem, LONGEST_STEM + 1, "%.*s", (int)strcspn(name, "_"), name);
    for (const char *word = strchr(name, '_'); word; word = strchr(word, '_')) {
        size_t size = strcspn(++word, "_");
        size_t letters = strspn(word, "bsufmp");
        unsigned bits = letters ? (unsigned)strtoul(word + letters, NULL, 10) : 0;
        if (bits) {
            meaning.lane_bits = bits > meaning.lane_bits ? bits : meaning.lane_bits;
            meaning.is_signed = *word == 's';
        } else if (size == 1 && strchr("xzmp", *word)) {
            meaning.form = *word;
        }
    }
    return meaning;
}

Action action_of_stem(const StemRow *rows, size_t count, const char *stem) {
    for (size_t index = 0; index < count; index++) {
        if (is_among(stem, rows[index].stems)) {
            return rows[index].action;
        }
    }
    return DOES_OTHER;
}

unsigned bits_of_letter(char letter) {
    static const char letters[] = "bhwd";
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? 8U << (found - letters) : 0;
}
