/* Words and their features. The encodings and needs are those of Arm's reference manual. */
#include "tests/unit/unit.h"

#include "sema/decode/operands.h"
#include "sema/disassembly/instructions.h"

#include <string.h>

typedef struct {
    Word word;
    const char *mnemonic, *needs;
} Case;

static void assert_cases(const Case *cases, size_t count) {
    Arena arena = {0};
    Decoder *decoder = decoder_open();
    for (const Case *at = cases; at < cases + count; at++) {
        const Decoded *decoded = decode(decoder, at->word);
        const char *needs = decoded->need ? need_phrase(&arena, decoded->need, 0) : "unverified";
        const char *text = decoded->text ? decoded->text : "?";
        if (!starts_with(text, at->mnemonic) || !equal(needs, at->needs)) {
            fail_msg("%08x is '%s' and needs '%s'", at->word.bits, text, needs);
        }
    }
    decoder_close(decoder);
    arena_close(&arena);
}

TEST(aarch64_words_have_their_features) {
    static const Case cases[] = {
        {{SET_A64, 0x8B020020}, "add x0, x1, x2", ""},
        {{SET_A64, 0x1E222820}, "fadd s0", "fp-armv8"},
        {{SET_A64, 0x4EA28420}, "add v0.4s", "neon"},
        {{SET_A64, 0x4E829420}, "sdot", "dotprod"},
        {{SET_A64, 0x4E82A420}, "smmla", "i8mm"},
        {{SET_A64, 0x0E22E020}, "pmull v0.8h", "neon"},
        {{SET_A64, 0x0EE2E020}, "pmull v0.1q", "aes"},
        {{SET_A64, 0x6E828420}, "sqrdmlah", "v8.1a"},
        {{SET_A64, 0xB8200041}, "ldadd", "lse"},
        {{SET_A64, 0xB8BFC04A}, "ldapr", "rcpc"},
        {{SET_A64, 0x88C8684A}, "ldlar w10, [x2]", "lor"},
        {{SET_A64, 0xDAC10020}, "pacia", "pauth"},
        {{SET_A64, 0x9ADF1020}, "irg", "mte"},
        {{SET_A64, 0x04A20020}, "add z0.s", "sve or sme"},
        {{SET_A64, 0x04226020}, "mul z0.b", "sve2 or sme"},
        {{SET_A64, 0x45029820}, "smmla z0.s", "i8mm and sve"},
        {{SET_A64, 0x80822020}, "fmopa", "sme"},
        {{SET_A64, 0xC0480001}, "zero { zt0 }", "sme2"},
        /* These decode on any CPU as moves to or from a numbered register. */
        {{SET_A64, 0xD503477F}, "smstart", "sme"},
        {{SET_A64, 0xD53B2400}, "mrs x0, RNDR", "rand"},
        {{SET_A64, 0xD500401F}, "cfinv", "flagm"},
        {{SET_A64, 0xD53BD040}, "mrs x0, TPIDR_EL0", ""},
        {{SET_A64, 0xD5380480}, "mrs x0, ID_AA64ZFR0_EL1", ""},
        /* paciasp and bti c */
        {{SET_A64, 0xD503233F}, "hint", ""},
        {{SET_A64, 0xD503245F}, "hint", ""},
        {{SET_A64, 0xFFFFFFFF}, "?", "unverified"},
    };
    assert_cases(cases, COUNT_OF(cases));
}

TEST(arm32_words_have_their_features) {
    static const Case cases[] = {
        {{SET_A32, 0xE0810002}, "add r0, r1, r2", ""},
        {{SET_A32, 0xE6BF0F31}, "rev", "v6"},
        {{SET_A32, 0xE3000001}, "movw", "v6t2"},
        {{SET_A32, 0xE710F211}, "sdiv", "hwdiv-arm"},
        {{SET_T32, 0xFB91F0F2}, "sdiv", "hwdiv"},
        {{SET_A32, 0xEE310B02}, "vadd.f64 d0", "vfp2"},
        {{SET_A32, 0xEE710B02}, "vadd.f64 d16", "d32"},
        {{SET_A32, 0xF2220844}, "vadd.i32", "neon"},
        {{SET_A32, 0xEEA00A81}, "vfma.f32", "vfp4"},
        {{SET_A32, 0xE1910C9F}, "lda", "v8"},
        {{SET_A32, 0xE1010042}, "crc32b", "crc"},
        {{SET_A32, 0xF57FF059}, "dmb ishld", "v7"},
        {{SET_T32, 0xF3BF8F5B}, "dmb ish", "v7"},
        {{SET_T32, 0xF3BF8F6F}, "isb", "v7"},
        {{SET_A32, 0xE1020091}, "swp", ""},
        {{SET_A32, 0xE320F001}, "yield", ""},
        /* An IT block leaves no trace on the next word. */
        {{SET_T32, 0xBF04}, "itt eq", "v6t2"},
        {{SET_T32, 0x1888}, "adds r0", ""},
    };
    assert_cases(cases, COUNT_OF(cases));
}

TEST(branches_are_told_apart) {
    static const struct {
        Word word;
        ControlTransfer flow;
    } cases[] = {
        {{SET_A64, 0x17FFFFFF}, {FLOW_JUMP, false, true, -4}},
        {{SET_A64, 0x54000041}, {FLOW_JUMP, true, true, 8}},
        {{SET_A64, 0x36180040}, {FLOW_JUMP, true, true, 8}},
        {{SET_A64, 0x94000004}, {FLOW_CALL, false, true, 16}},
        {{SET_A64, 0xD65F03C0}, {FLOW_RETURN}},
        {{SET_A64, 0xD61F0200}, {FLOW_JUMP_INDIRECT}},
        {{SET_A32, 0x9A000001}, {FLOW_JUMP, true, true, 4}},
        {{SET_A32, 0x0B000001}, {FLOW_CALL, true, true, 4}},
        {{SET_A32, 0x18BD8010}, {FLOW_RETURN, true}},
        {{SET_T32, 0x4770}, {FLOW_RETURN}},
        {{SET_T32, 0xD001}, {FLOW_JUMP, true, true, 2}},
    };
    Decoder *decoder = decoder_open();
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        ControlTransfer flow = decode(decoder, cases[index].word)->flow;
        assert_int_equal(flow.kind, cases[index].flow.kind);
        assert_int_equal(flow.is_conditional, cases[index].flow.is_conditional);
        assert_int_equal(flow.is_relative, cases[index].flow.is_relative);
        assert_int_equal(flow.offset, cases[index].flow.offset);
    }
    decoder_close(decoder);
}

TEST(skimming_hides_no_feature) {
    enum { TRIES = 100 * 1000 };
    Decoder *decoder = decoder_open();
    for (uint32_t count = 0; count < TRIES; count++) {
        Word word = {SET_A64, count * 0x9E3779B1};
        const Need *need = word_is_plain(word) ? decode(decoder, word_skimmed(word))->need : NULL;
        const Decoded *decoded =
            need && need_is_met(need, AARCH64_FEATURES) ? decode(decoder, word) : NULL;
        if (decoded && decoded->text && decoded->need != need) {
            fail_msg("%08x is '%s'", word.bits, decoded->text);
        }
    }
    decoder_close(decoder);
}

/* The scan does not follow the stack pointer, nor what is added to a base after an access. */
static bool hides_register(const Decoded *decoded) {
    const Operands *operands = operands_of(decoded);
    uint32_t read = operands->access.mover == NO_CELL ? operands->read_general : 0;
    return (read | operands->written_general) & ~arm32_registers_named(decoded->word) &
           ~(1U << stack_cell(operands->set));
}

TEST(skimming_32_bit_code_keeps_its_features_and_hides_no_branch) {
    enum { TRIES = 60 * 1000, FIRST_WIDE = 0xE800 };
    Decoder *decoder = decoder_open();
    size_t skimmed = 0;
    for (uint32_t count = 0; count < TRIES; count++) {
        uint32_t bits = count * 0x9E3779B1;
        const Word words[] = {{SET_A32, 0xE0000000 | bits >> 5},
                              {SET_T32, bits | 0xE8000000},
                              {SET_T32, count % FIRST_WIDE}};
        for (size_t index = 0; index < COUNT_OF(words); index++) {
            Word word = words[index];
            const Need *need =
                word_is_plain(word) ? decode(decoder, word_skimmed(word))->need : NULL;
            const Decoded *decoded = need ? decode(decoder, word) : NULL;
            /* Before Armv8, LLVM refuses sp in some operands that every CPU takes. */
            if (decoded && decoded->text && !strstr(decoded->text, "sp, ") &&
                (decoded->need != need || decoded->flow.kind != FLOW_NEXT ||
                 decoded->flow.is_relative ||
                 is_padding(decoded) != is_padding(decode(decoder, word_skimmed(word))))) {
                fail_msg("%08x is '%s'", word.bits, decoded->text);
            }
            if (decoded && hides_register(decoded)) {
                fail_msg("%08x is '%s', with more registers", word.bits, decoded->text);
            }
            skimmed += need != NULL;
        }
    }
    assert_true(skimmed > TRIES);
    decoder_close(decoder);
}

static bool are_alike(const Decoded *left, const Decoded *right) {
    if (!left->text || !right->text) {
        return left->text == right->text && !left->need && !right->need;
    }
    return equal(left->text, right->text) && left->flow.kind == right->flow.kind &&
           left->flow.opens_address == right->flow.opens_address &&
           left->flow.is_conditional == right->flow.is_conditional &&
           (strstr(left->text, "sp, ") || needs_are_equal(left->need, right->need));
}

TEST(a_word_decoded_by_its_kind_reads_as_it_does_alone) {
    enum { TRIES = 60 * 1000 };
    Decoder *alone = decoder_open(), *by_kind = decoder_open();
    size_t compared = 0;
    for (uint32_t count = 0; count < TRIES; count++) {
        uint32_t bits = count * 0x9E3779B1;
        const Word words[] = {{SET_A32, 0xE0000000 | bits >> 5}, {SET_T32, bits | 0xE8000000}};
        for (size_t index = 0; index < COUNT_OF(words); index++) {
            Word word = words[index];
            const Decoded *kind = word_is_plain(word) ? decode(by_kind, word_skimmed(word)) : NULL;
            if (kind && kind->need &&
                !are_alike(decode(alone, word), decode_of_kind(by_kind, word, kind))) {
                fail_msg("%08x is '%s'", word.bits, decode(alone, word)->text);
            }
            compared += kind && kind->need;
        }
    }
    assert_true(compared > TRIES / 4);
    decoder_close(alone);
    decoder_close(by_kind);
}

TEST(a_distance_that_is_taken_out_is_the_one_that_llvm_reads) {
    enum { TRIES = 40 * 1000, FIRST_WIDE = 0xE800 };
    Decoder *decoder = decoder_open();
    for (uint32_t count = 0; count < TRIES; count++) {
        uint32_t bits = count * 0x9E3779B1;
        const Word words[] = {{SET_A64, bits},
                              {SET_A32, bits},
                              {SET_A32, 0xE59F0000 | bits >> 16},
                              {SET_T32, 0xF0008000 | bits >> 5},
                              {SET_T32, 0xF8DF0000 | bits >> 16},
                              {SET_T32, bits % FIRST_WIDE}};
        for (size_t index = 0; index < COUNT_OF(words); index++) {
            int64_t distance = 0;
            Word bare = word_without_distance(words[index], &distance);
            const Decoded *whole = distance ? decode(decoder, words[index]) : NULL;
            const Decoded *part = distance ? decode(decoder, bare) : NULL;
            if (whole && (whole->need != part->need || whole->flow.kind != part->flow.kind ||
                          (whole->text && whole->flow.offset != part->flow.offset + distance))) {
                fail_msg("%08x is '%s'", words[index].bits, whole->text);
            }
        }
    }
    decoder_close(decoder);
}

TEST(a_skimmed_instruction_writes_what_the_whole_one_does) {
    enum { TRIES = 100 * 1000 };
    Decoder *decoder = decoder_open();
    for (uint32_t count = 0; count < TRIES; count++) {
        Word word = {SET_A64, count * 0x9E3779B1};
        const Decoded *like = word_is_plain(word) ? decode(decoder, word_skimmed(word)) : NULL;
        if (like && like->need && need_is_met(like->need, AARCH64_FEATURES) &&
            decode(decoder, word)->text) {
            const Operands *whole = operands_of(decode(decoder, word));
            WrittenCells cells = instruction_writes(
                decoder, &(Instruction){0, like, .is_skimmed = true, .bits = word.bits});
            if (cells.general != whole->written_general || cells.vector != whole->written_vector) {
                fail_msg("%08x is '%s'", word.bits, whole->text);
            }
        }
    }
    decoder_close(decoder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aarch64_words_have_their_features),
        cmocka_unit_test(arm32_words_have_their_features),
        cmocka_unit_test(branches_are_told_apart),
        cmocka_unit_test(skimming_hides_no_feature),
        cmocka_unit_test(a_distance_that_is_taken_out_is_the_one_that_llvm_reads),
        cmocka_unit_test(skimming_32_bit_code_keeps_its_features_and_hides_no_branch),
        cmocka_unit_test(a_word_decoded_by_its_kind_reads_as_it_does_alone),
        cmocka_unit_test(a_skimmed_instruction_writes_what_the_whole_one_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
