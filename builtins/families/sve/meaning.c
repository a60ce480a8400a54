#include "builtins/families/sve/meaning.h"

#include "support/list.h"
#include "support/text.h"

#include <fnmatch.h>
#include <string.h>

enum { SEGMENT_BYTES = 16 };

/* Where the stem does not tell. */
static const struct {
    const char *pattern;
    Action action;
} by_pattern[] = {
    {"cnt[bhwd]", DOES_COUNT_LANES},
    {"cnt[bhwd]_pat", DOES_TELL_LENGTH},
    {"cnts[bhwd]", DOES_TELL_LENGTH},
    {"cntp_b*", DOES_COUNT_ACTIVE},
    {"cvt_f*_[su]*", DOES_MAKE_FLOAT},
    {"ptrue_b*", DOES_SET_ALL},
    {"ptrue_pat_b*", DOES_SET_PATTERN},
    {"ptest_last", DOES_TEST_LAST},
    {"ptest_*", DOES_TEST_ANY},
    {"dup_n_b+([0-9])", DOES_SET_IF},
    {"dup_n_*", DOES_SPLAT},
    {"whilelt_b+([0-9])_[su]+([0-9])", DOES_SET_WHILE},
    {"whilele_b+([0-9])_[su]+([0-9])", DOES_SET_THROUGH},
    {"not_b_z", DOES_INVERT},
    {"ld?(nt)[1-4]?([su][bhw])?(_vnum)_?(b|m)[suf]+([0-9])", DOES_LOAD},
    {"st?(nt)[1-4]?([bhw])?(_vnum)_?(b|m)[suf]+([0-9])", DOES_STORE},
    {"st*_scatter_*", DOES_SCATTER},
    {"sel_?(b|m)[suf]+([0-9])", DOES_SELECT},
    {"reinterpret_*[0-9]", DOES_REINTERPRET},
    {"get_neonq_*", DOES_TAKE_LOW_BITS},
};

static const StemRow by_stem[] = {
    {"len", DOES_COUNT_LANES},
    {"cmp* acge acgt acle aclt", DOES_COMPARE},
    {"prf*", DOES_PREFETCH},
    {"zip* uzp* trn* rev tbl* tbx ext splice compact insr dup dupq get* set* create* undef*",
     DOES_SHUFFLE},
    {"unpklo unpkhi movlb movlt", DOES_RESIZE},
    {"add addlb addlt addwb addwt", DOES_ADD},
    {"sub sublb sublt subwb subwt", DOES_SUBTRACT},
    {"mul mullb mullt", DOES_MULTIPLY},
    {"abd abdlb abdlt", DOES_DIFFERENCE},
    {"addv adda", DOES_SUM},
    {"mla mlalb mlalt dot", DOES_ADD_PRODUCT},
    {"mls mlslb mlslt", DOES_SUBTRACT_PRODUCT},
    {"aba abalb abalt", DOES_ADD_DIFFERENCE},
    {"adalp", DOES_ADD_SUM},
    {"sra", DOES_ADD_SHIFTED},
    {"lsl shllb shllt", DOES_SHIFT_LEFT},
    {"lsr asr rshr", DOES_SHIFT_RIGHT},
    {"and", DOES_MASK},
    {"cnt", DOES_COUNT_BITS},
    {"min max minnm maxnm hadd rhadd", DOES_BLEND},
    {"subr eor qadd qsub", DOES_MIX},
    {"andv eorv orv maxv minv maxnmv minnmv lastb", DOES_REDUCE},
};

Meaning sve_meaning(const char *full_name) {
    const char *name = full_name + strlen("sv");
    char stem[LONGEST_STEM + 1];
    Meaning meaning = meaning_of_words(name, stem);
    for (size_t index = 0; index < COUNT_OF(by_pattern) && !meaning.action; index++) {
        const char *pattern = by_pattern[index].pattern;
        if (*pattern == *name && fnmatch(pattern, name, FNM_EXTMATCH) == 0) {
            meaning.action = by_pattern[index].action;
        }
    }
    if (!meaning.action) {
        meaning.action = action_of_stem(by_stem, COUNT_OF(by_stem), stem);
    }
    if (meaning.action == DOES_COUNT_LANES && *name == 'c') {
        meaning.lane_bits = bits_of_letter(name[strlen("cnt")]);
    }
    if (meaning.action == DOES_SET_WHILE || meaning.action == DOES_SET_THROUGH) {
        char rest[LONGEST_STEM + 1] = {0}; /* without the type of its numbers */
        memcpy(rest, name, (size_t)(strrchr(name, '_') - name) & LONGEST_STEM);
        meaning.lane_bits = meaning_of_words(rest, stem).lane_bits;
    }
    if ((meaning.action == DOES_LOAD || meaning.action == DOES_STORE) && meaning.lane_bits) {
        /* ld2 moves two vectors, and ld1ub only a byte for each lane. */
        unsigned narrower = bits_of_letter(stem[strlen(stem) - 1]);
        unsigned vectors = (unsigned)(*strpbrk(stem, "1234") - '0');
        meaning.element_bytes = (narrower ? narrower : meaning.lane_bits) / 8;
        meaning.bytes = vectors * SEGMENT_BYTES * 8 * meaning.element_bytes / meaning.lane_bits;
        meaning.has_vnum = strstr(name, "_vnum") != NULL;
    }
    meaning.takes_half = starts_with(stem, "unpk") || ends_with(stem, "lb") ||
                         ends_with(stem, "lt") || ends_with(stem, "wb") || ends_with(stem, "wt");
    return meaning;
}
