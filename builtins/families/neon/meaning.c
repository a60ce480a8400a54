#include "builtins/families/neon/meaning.h"

#include "support/list.h"
#include "support/text.h"

#include <string.h>

/* Without the q of the 128-bit forms. */
static const StemRow by_stem[] = {
    {"ld1 ld2 ld3 ld4 ldr ldap1", DOES_LOAD},
    {"st1 st2 st3 st4 str stl1", DOES_STORE},
    {"ceq ceqz cge cgez cgt cgtz cle clez clt cltz cage cagt cale calt tst", DOES_COMPARE},
    {"dup mov", DOES_SPLAT},
    {"reinterpret", DOES_REINTERPRET},
    {"combine", DOES_COMBINE},
    {"zip* uzp* trn* rev* tbl* tbx* qtbl* qtbx* ext get set copy create", DOES_SHUFFLE},
    {"bsl", DOES_SELECT},
    {"movl movn", DOES_RESIZE},
    {"add addl addw", DOES_ADD},
    {"sub subl subw", DOES_SUBTRACT},
    {"mul mull", DOES_MULTIPLY},
    {"abd abdl", DOES_DIFFERENCE},
    {"addv addlv paddl padd", DOES_SUM},
    {"mla mlal dot fma", DOES_ADD_PRODUCT},
    {"mls mlsl fms", DOES_SUBTRACT_PRODUCT},
    {"aba abal", DOES_ADD_DIFFERENCE},
    {"padal", DOES_ADD_SUM},
    {"sra", DOES_ADD_SHIFTED},
    {"shl shll", DOES_SHIFT_LEFT},
    {"shr rshr shrn rshrn", DOES_SHIFT_RIGHT},
    {"and", DOES_MASK},
    {"cnt", DOES_COUNT_BITS},
    {"min max hadd rhadd", DOES_BLEND},
    {"eor qadd qsub", DOES_MIX},
    {"maxv minv maxnmv minnmv", DOES_REDUCE},
};

static unsigned bytes_moved(const char *name, const char *stem, bool is_quad, unsigned lane_bits) {
    const char *digit = strpbrk(stem, "1234");
    const char *repeat = strstr(name, "_x");
    unsigned vectors = (unsigned)((repeat ? repeat[2] : digit ? *digit : '1') - '0');
    bool is_one_lane = strstr(name, "_lane_") || strstr(name, "_dup_");
    return vectors * (is_one_lane ? lane_bits / 8 : is_quad ? 16 : 8);
}

Meaning neon_meaning(const char *full_name) {
    const char *name = full_name + strlen("v");
    char stem[LONGEST_STEM + 1];
    Meaning meaning = meaning_of_words(name, stem);
    meaning.action = action_of_stem(by_stem, COUNT_OF(by_stem), stem);
    bool is_quad = !meaning.action && ends_with(stem, "q");
    if (is_quad) {
        stem[strlen(stem) - 1] = '\0';
        meaning.action = action_of_stem(by_stem, COUNT_OF(by_stem), stem);
    }
    meaning.takes_half = strstr(name, "_high_") != NULL;
    if (meaning.action == DOES_LOAD || meaning.action == DOES_STORE) {
        meaning.bytes = bytes_moved(name, stem, is_quad, meaning.lane_bits);
        meaning.element_bytes = meaning.lane_bits / 8;
    } else if (starts_with(name, "get_low_") || starts_with(name, "get_high_")) {
        meaning.action = meaning.takes_half ? DOES_TAKE_HIGH_HALF : DOES_TAKE_LOW_HALF;
    } else if (meaning.action == DOES_SPLAT && strstr(name, "_lane")) {
        meaning.action = DOES_SHUFFLE;
    } else if (starts_with(name, "cvt_f") || starts_with(name, "cvtq_f")) {
        meaning.action = DOES_MAKE_FLOAT;
    } else if (strstr(name, "_p8") && meaning.action >= DOES_ADD) {
        meaning.action = DOES_OTHER; /* polynomials have no carries */
    }
    return meaning;
}
