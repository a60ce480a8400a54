#include "sema/assembler/divided.h"

#include "support/words.h"

#include <stdlib.h>
#include <string.h>

#define CONDITIONS "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al"

/* No mnemonic of the unified syntax is also one of these with a condition before its suffix. */
static const struct {
    const char *stems, *suffixes;
} infixed[] = {
    {"and eor sub rsb add adc sbc rsc orr mov bic mvn mul mla smull umull smlal umlal "
     "lsl lsr asr ror",
     "s"},
    {"ldr", "b h sb sh d t bt"},
    {"str", "b h d t bt"},
    {"ldm stm", "ia ib da db fd ed fa ea"},
    {"swp", "b"},
};

static const char *with_condition_last(Arena *arena, const char *mnemonic) {
    for (size_t size = strlen("ldr"); size <= strlen("smull"); size += 2) {
        if (strlen(mnemonic) <= size + 2 ||
            !is_among(copy_bytes(arena, mnemonic + size, 2), CONDITIONS)) {
            continue;
        }
        const char *stem = copy_bytes(arena, mnemonic, size), *suffix = mnemonic + size + 2;
        for (size_t row = 0; row < COUNT_OF(infixed); row++) {
            if (is_among(stem, infixed[row].stems) && is_among(suffix, infixed[row].suffixes)) {
                return format(arena, "%s%s%.2s", stem, suffix, mnemonic + size);
            }
        }
    }
    return mnemonic;
}

/* Whether it is that instruction, with or without a condition. */
static bool is_form_of(const char *mnemonic, const char *instruction) {
    const char *condition = after_prefix(mnemonic, instruction);
    return condition && (!*condition || is_among(condition, CONDITIONS));
}

/* LLVM has the names for the other two kinds of stack. */
static const char *with_stack_spelt_out(Arena *arena, const char *mnemonic) {
    static const char *const names[][2] = {
        {"ldmed", "ldmib"}, {"ldmfa", "ldmda"}, {"stmed", "stmda"}, {"stmfa", "stmib"}};
    for (size_t row = 0; row < COUNT_OF(names); row++) {
        if (is_form_of(mnemonic, names[row][0])) {
            return format(arena, "%s%s", names[row][1], mnemonic + strlen(names[row][0]));
        }
    }
    return mnemonic;
}

static const char *with_second_register(Arena *arena, const char *operands) {
    char *end = NULL;
    unsigned long first =
        operands[0] == 'r' || operands[0] == 'R' ? strtoul(operands + 1, &end, 10) : 0;
    const char *comma = end && end > operands + 1 ? end + strspn(end, " \t") : "";
    const char *next = *comma == ',' ? comma + 1 + strspn(comma + 1, " \t") : NULL;
    /* A macro's argument may stand for several operands. */
    bool is_address = next && (*next == '[' || !strpbrk(next, ",\\"));
    return is_address ? format(arena, "r%lu, r%lu, %s", first, first + 1, next) : operands;
}

const char *in_unified_syntax(Arena *arena, const Statement *statement) {
    const char *rest = statement->text + strlen(statement->head);
    /* `name = value` sets a symbol, and a macro's argument may go on with the mnemonic. */
    const char *operands = statement_operands(statement);
    if (operands == rest || *operands == '=') {
        return statement->text;
    }
    const char *mnemonic = with_stack_spelt_out(arena, with_condition_last(arena, statement->head));
    if (is_form_of(mnemonic, "ldrd") || is_form_of(mnemonic, "strd")) {
        return format(arena, "%s %s", mnemonic, with_second_register(arena, operands));
    }
    return mnemonic == statement->head ? statement->text
                                       : format(arena, "%s %s", mnemonic, operands);
}
