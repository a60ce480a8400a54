/* What an intrinsic does, as far as the rules on loops and lanes ask. ACLE's full names say it, and
 * each family has a table of their stems. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_MEANING_H
#define NEONCHECK_BUILTINS_FAMILIES_MEANING_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    DOES_OTHER,
    DOES_COUNT_LANES, /* the vector's length in lanes */
    DOES_TELL_LENGTH, /* some other number that follows from a length */

    DOES_SET_ALL, /* svptrue */
    DOES_SET_PATTERN,
    DOES_SET_IF,      /* all lanes or none */
    DOES_SET_WHILE,   /* a lane for each number from the first argument to below the second */
    DOES_SET_THROUGH, /* likewise, with the second */
    DOES_SET_FIRST,   /* as many lanes as its argument says */
    DOES_COMPARE,
    DOES_INVERT,
    DOES_TEST_ANY, /* or the first lane, which is the same for the predicate of a loop */
    DOES_TEST_LAST,
    DOES_COUNT_ACTIVE,

    DOES_LOAD, /* consecutive elements, as does the next */
    DOES_STORE,
    DOES_SCATTER,
    DOES_PREFETCH,

    /* These compute nothing. */
    DOES_SPLAT,
    DOES_REINTERPRET,
    DOES_TAKE_LOW_BITS, /* svget_neonq */
    DOES_TAKE_LOW_HALF,
    DOES_TAKE_HIGH_HALF,
    DOES_COMBINE,
    DOES_SHUFFLE,
    DOES_SELECT,

    /* These widen their operands first, if the result has wider lanes, and wrap. */
    DOES_RESIZE,
    DOES_ADD,
    DOES_SUBTRACT,
    DOES_MULTIPLY,
    DOES_DIFFERENCE,
    DOES_SUM, /* of as many lanes as there are for each of the result */
    DOES_ADD_PRODUCT,
    DOES_SUBTRACT_PRODUCT,
    DOES_ADD_DIFFERENCE,
    DOES_ADD_SUM,
    DOES_ADD_SHIFTED,
    DOES_SHIFT_LEFT,
    DOES_SHIFT_RIGHT,
    DOES_MASK,
    DOES_COUNT_BITS,
    DOES_BLEND, /* gives one of two lanes, or a value between them */
    DOES_MIX,   /* some other operation on which each operand's lane always bears */
    DOES_MAKE_FLOAT,
    DOES_REDUCE, /* otherwise than to a sum */
} Action;

typedef struct Meaning {
    Action action;
    unsigned lane_bits; /* the widest in its name, or 0 */
    /* A load or store moves this many bytes, for each 128 bits if the length varies. */
    unsigned bytes, element_bytes;
    bool has_vnum; /* its third argument counts whole vectors from the address */
    bool is_signed;
    bool takes_half; /* of the lanes of its narrower operands */
    /* 'x', 'z' or 'm' for what becomes of inactive lanes, 'p' if they are only left out, or 0. */
    char form;
    bool ends_with_predicate; /* as a number, with a bit for each byte */
} Meaning;

typedef struct {
    const char *stems; /* as is_among takes them */
    Action action;
} StemRow;

enum { LONGEST_STEM = 31 };

/* What any family's name says: the stem, which is its first word, and the lanes and the form in
 * the others. `name` lacks the family's prefix. */
Meaning meaning_of_words(const char *name, char stem[LONGEST_STEM + 1]);
Action action_of_stem(const StemRow *rows, size_t count, const char *stem);
/* 8 for b, up to 64 for d; or 0. */
unsigned bits_of_letter(char letter);

#endif
