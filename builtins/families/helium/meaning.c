#include "builtins/families/helium/meaning.h"

#include "support/list.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { VECTOR_BYTES = 16 };

static const StemRow by_stem[] = {
    {"ctp*", DOES_SET_FIRST},
    {"cmpeqq cmpneq cmpgeq cmpgtq cmpleq cmpltq cmpcsq cmphiq", DOES_COMPARE},
    {"pnot", DOES_INVERT},
    {"ld1q ld2q ld4q ldrbq ldrhq ldrwq ldrdq", DOES_LOAD},
    {"st1q st2q st4q strbq strhq strwq strdq", DOES_STORE},
    {"dupq", DOES_SPLAT},
    {"reinterpretq", DOES_REINTERPRET},
    {"rev* getq setq createq uninitializedq", DOES_SHUFFLE},
    {"pselq", DOES_SELECT},
    {"movlbq movltq", DOES_RESIZE},
    {"addq", DOES_ADD},
    {"subq", DOES_SUBTRACT},
    {"mulq", DOES_MULTIPLY},
    {"abdq", DOES_DIFFERENCE},
    {"addvq addlvq", DOES_SUM},
    {"mlaq fmaq", DOES_ADD_PRODUCT},
    {"fmsq", DOES_SUBTRACT_PRODUCT},
    {"addvaq addlvaq", DOES_ADD_SUM},
    {"shlq shllbq shlltq", DOES_SHIFT_LEFT},
    {"shrq rshrq", DOES_SHIFT_RIGHT},
    {"andq", DOES_MASK},
    {"minq maxq minnmq maxnmq haddq rhaddq", DOES_BLEND},
    {"eorq qaddq qsubq", DOES_MIX},
    {"maxvq minvq maxavq minavq maxnmvq minnmvq mladav* mlaldav* abavq", DOES_REDUCE},
};

Meaning helium_meaning(const char *full_name) {
    const char *name = full_name + strlen("v");
    char stem[LONGEST_STEM + 1];
    Meaning meaning = meaning_of_words(name, stem);
    meaning.action = action_of_stem(by_stem, COUNT_OF(by_stem), stem);
    meaning.ends_with_predicate =
        meaning.form || meaning.action == DOES_SELECT || meaning.action == DOES_INVERT;
    meaning.takes_half = ends_with(stem, "lbq") || ends_with(stem, "ltq");
    if (strstr(name, "_gather_") || strstr(name, "_scatter_")) {
        meaning.action = meaning.action == DOES_STORE ? DOES_SCATTER : DOES_OTHER;
    } else if (meaning.action == DOES_SET_FIRST) {
        meaning.lane_bits = (unsigned)strtoul(stem + strlen("ctp"), NULL, 10);
    } else if ((meaning.action == DOES_LOAD || meaning.action == DOES_STORE) && meaning.lane_bits) {
        /* vld2q moves two vectors, and vldrbq only a byte for each lane. */
        bool is_sized = stem[2] == 'r';
        unsigned vectors = is_sized ? 1 : (unsigned)(stem[2] - '0');
        meaning.element_bytes = (is_sized ? bits_of_letter(stem[3]) : meaning.lane_bits) / 8;
        meaning.bytes = vectors * VECTOR_BYTES * 8 * meaning.element_bytes / meaning.lane_bits;
    }
    return meaning;
}
