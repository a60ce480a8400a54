#include "sema/decode/decoder.h"

#include "builtins/arch/arch.h"
#include "support/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 1024, RECENT_BITS = 12, FIRST_UPPER_REGISTER = 16 };

/* What nearly all of AArch64's code needs, in the order in which it is tried. */
static const Need usual_needs[] = {
    {{0}, 1}, {{FEATURE_BIT(FP_ARMV8)}, 1}, {{FEATURE_BIT(NEON)}, 1}};
#define NOTHING (&usual_needs[0])

typedef struct {
    Word word;
    const Decoded *decoded;
} DecodedWord;

struct Decoder {
    Arena arena;
    Disassemblers disassemblers;
    Disassembler *usual[COUNT_OF(usual_needs)];
    /* Open addressing: a built file asks millions of times, and Map's entries are large. */
    DecodedWord *slots;
    size_t count, capacity;
    /* The last word of each hash. They are few enough to stay in the processor's cache. */
    DecodedWord recent[1 << RECENT_BITS];
    Mnemonics mnemonics;
    Map needs_by_shape, distinct_needs;
    bool is_for_m_profile;
    Decoder *for_m_profile;
};

Decoder *decoder_open(void) {
    Arena arena = {0};
    Decoder *decoder = NEW(&arena, Decoder);
    decoder->arena = arena;
    decoder->disassemblers.arena = decoder->mnemonics.arena = &decoder->arena;
    return decoder;
}

Decoder *decoder_for_m_profile(Decoder *decoder) {
    if (decoder->is_for_m_profile) {
        return decoder;
    }
    if (!decoder->for_m_profile) {
        decoder->for_m_profile = decoder_open();
        decoder->for_m_profile->is_for_m_profile = true;
    }
    return decoder->for_m_profile;
}

Decoder *decoder_for(Decoder *decoder, const Target *target) {
    return target->arch->id == ARCH_ARM32 && target->features & FEATURE_BIT(M_PROFILE)
               ? decoder_for_m_profile(decoder)
               : decoder;
}

void decoder_close(Decoder *decoder) {
    if (decoder->for_m_profile) {
        decoder_close(decoder->for_m_profile);
    }
    disassemblers_close(&decoder->disassemblers);
    free(decoder->slots);
    Arena arena = decoder->arena;
    arena_close(&arena);
}

/* The text without the numbers that no feature depends on. Those in the mnemonic, in types, in
 * system registers and in lists of several registers stay, as does whether 32-bit Arm's upper
 * registers are used. */
static size_t shape_of(Word word, const char *text, char shape[LONGEST_INSTRUCTION + 2]) {
    size_t size = 0;
    shape[size++] = (char)word.set;
    shape[size++] = (char)word_size(word);
    bool has_lists = word.set == SET_A64 && strchr(text, '{') && strchr(text, 'z');
    const char *operands = text + strcspn(text, " ");
    for (const char *at = text; *at; at++) {
        bool is_register = at > operands + 1 && islower((unsigned char)at[-1]) &&
                           !is_word_byte(at[-2]) && at[-2] != '.' && at[-1] != 'c' &&
                           (word.set == SET_A64 || at[-1] != 'p');
        bool is_in_list = has_lists && at > operands + 2 && at[-1] == 'z' && at[-3] == ',' &&
                          strchr(at, '}') && strchr(text, '{') < at;
        bool is_number = at > operands && (at[-1] == '#' || at[-1] == '[' || at[-1] == '-');
        if (isdigit((unsigned char)*at) && (is_number || (is_register && !is_in_list))) {
            char *end = NULL;
            long number = strtol(at, &end, 0) * (at[-1] == 'q' ? 2 : 1);
            shape[size++] =
                word.set != SET_A64 && is_register && number >= FIRST_UPPER_REGISTER ? '1' : '0';
            at = end - 1;
        } else {
            shape[size++] = *at;
        }
    }
    return size;
}

static const Need *intern(Decoder *decoder, const Need *need) {
    for (size_t index = 0; index < COUNT_OF(usual_needs); index++) {
        if (need->count == 1 && need->alternatives[0] == usual_needs[index].alternatives[0]) {
            return &usual_needs[index];
        }
    }
    size_t size = sizeof need->alternatives;
    const Need *found = map_get_bytes(&decoder->distinct_needs, need->alternatives, size);
    if (!found) {
        found = arena_copy(&decoder->arena, need, sizeof *need);
        map_put_bytes(&decoder->arena, &decoder->distinct_needs, need->alternatives, size, found);
    }
    return found;
}

static const Need *find_need(Decoder *decoder, Word word, const char *text) {
    char shape[LONGEST_INSTRUCTION + 2];
    size_t size = shape_of(word, text, shape);
    const Need *known = map_get_bytes(&decoder->needs_by_shape, shape, size);
    if (known && need_suffices(&decoder->disassemblers, word, text, known)) {
        return known;
    }
    Need need;
    if (!need_search(&decoder->disassemblers, word, text, &need)) {
        return NULL;
    }
    const Need *found = intern(decoder, &need);
    if (!known) {
        map_put_bytes(&decoder->arena, &decoder->needs_by_shape, shape, size, found);
    }
    return found;
}

/* Older CPUs take these as no-ops, or read the register as zero. */
static bool runs_anywhere(Word word, const char *text) {
    if (word.set == SET_A64) {
        return strcasestr(text, ", ID_") != NULL;
    }
    /* In A32, pldw has an encoding that older CPUs refuse. */
    return (word.set == SET_T32 && starts_with(text, "pldw")) ||
           mnemonic_is(word.set, text,
                       "nop hint yield wfe wfi sev sevl esb csdb dbg clrbhb "
                       "pld pli");
}

/* Without their feature, these words still decode, in the general form of their class. */
static bool may_hide_feature(const char *text) {
    return starts_with(text, "msr ") || starts_with(text, "mrs ") || starts_with(text, "sys");
}

static bool decode_usual(Decoder *decoder, Decoded *decoded, char text[LONGEST_INSTRUCTION]) {
    for (size_t index = 0; index < COUNT_OF(usual_needs); index++) {
        if (!decoder->usual[index]) {
            decoder->usual[index] = disassembler_for(&decoder->disassemblers, SET_A64,
                                                     usual_needs[index].alternatives[0], 0);
        }
        if (disassemble(decoder->usual[index], decoded->word, text)) {
            /* LLVM lets these two pass everywhere, for code that tests for SME first. */
            static const Need sme = {{FEATURE_BIT(SME)}, 1};
            decoded->need = starts_with(text, "smst") ? intern(decoder, &sme) : &usual_needs[index];
            return !may_hide_feature(text);
        }
    }
    return false;
}

/* Most of Thumb's narrow instructions are as old as Thumb, and those read alike on every CPU. */
static bool decode_oldest(Decoder *decoder, Decoded *decoded, char text[LONGEST_INSTRUCTION]) {
    decoded->need = NOTHING;
    return disassemble(disassembler_for(&decoder->disassemblers, SET_T32, 0, 0), decoded->word,
                       text);
}

static bool decode_unusual(Decoder *decoder, Decoded *decoded, char text[LONGEST_INSTRUCTION]) {
    Disassemblers *all = &decoder->disassemblers;
    Word word = decoded->word;
    FeatureSet before_armv8 = FEATURE_BIT(V8) - 1;
    decoded->need = NULL;
    if (!disassemble(disassembler_for_everything(all, word.set), word, text) &&
        (word.set == SET_A64 ||
         !disassemble(disassembler_for(all, word.set, before_armv8, 0), word, text))) {
        return false;
    }
    /* Armv7 takes a barrier with one of Armv8's options as a full one. And LLVM 22 aborts if it is
     * shown one of Thumb's under features that lack it. */
    if (word.set != SET_A64 && mnemonic_is(word.set, text, "dmb dsb isb ssbb pssbb dfb")) {
        decoded->need = intern(decoder, &(Need){{FEATURE_BIT(V7)}, 1});
    } else {
        decoded->need = runs_anywhere(word, text) ? NOTHING : find_need(decoder, word, text);
    }
    /* Before Armv8, LLVM refuses sp in some T32 operands where Armv7 has it, as in strd's base. */
    if (word.set == SET_T32 && decoded->need && decoded->need->alternatives[0] == FEATURE_BIT(V8) &&
        !is_among(text, "lda* stl* hlt* dcps*")) {
        decoded->need = intern(decoder, &(Need){{FEATURE_BIT(V6T2)}, 1});
    }
    return true;
}

/* Exclusive and ordered accesses have spare register fields, which should be all ones. CPUs ignore
 * them, but LLVM's C interface gives no text otherwise. */
static bool decode_without_spare_fields(Decoder *decoder, Decoded *decoded,
                                        char text[LONGEST_INSTRUCTION]) {
    enum {
        CLASS_MASK = 0x3F000000,
        CLASS = 0x08000000,
        SECOND_REGISTER = 0x7C00,
        STATUS_REGISTER = 0x1F0000
    };
    static const uint32_t fields[] = {SECOND_REGISTER, SECOND_REGISTER | STATUS_REGISTER};
    Word word = decoded->word;
    for (size_t index = 0;
         word.set == SET_A64 && (word.bits & CLASS_MASK) == CLASS && index < COUNT_OF(fields);
         index++) {
        Decoded mended = {{SET_A64, word.bits | fields[index]}};
        if (decode_unusual(decoder, &mended, text) && is_among(text, "lda* ldl* ldx* stl* stx*")) {
            decoded->need = mended.need;
            return true;
        }
    }
    return false;
}

static bool reads_as(Disassembler *disassembler, Word word, const char *text) {
    char other[LONGEST_INSTRUCTION];
    return disassemble(disassembler, word, other) && equal(text, other);
}

/* False for a word that older cores have too, or none. */
static bool decode_armv8_1m(Decoder *decoder, Decoded *decoded, char text[LONGEST_INSTRUCTION]) {
    Disassemblers *all = &decoder->disassemblers;
    Word word = decoded->word;
    if (!disassemble(disassembler_for_m_profile(all, FEATURE_BIT(MVE_FP)), word, text)) {
        return false;
    }
    FeatureSet need = FEATURE_BIT(MVE_FP);
    if (reads_as(disassembler_for_m_profile(all, 0), word, text)) {
        bool has_new_register = strcasestr(text, "_nzcvqc") || strcasestr(text, "fpcxt");
        if (!has_new_register &&
            !mnemonic_is(
                word.set, text,
                "wls dls le csel csinc csinv csneg cset csetm cinc cinv cneg clrm vscclrm")) {
            return false;
        }
        need = FEATURE_BIT(V8_1M);
    } else if (reads_as(disassembler_for_m_profile(all, FEATURE_BIT(MVE)), word, text)) {
        need = FEATURE_BIT(MVE);
    }
    decoded->need = intern(decoder, &(Need){{need}, 1});
    return true;
}

/* Finding what a wide word of 32-bit Arm's needs costs twice as much as its text. */
static bool has_text_of_kind(Decoder *decoder, Word word, char text[LONGEST_INSTRUCTION]) {
    return word.set != SET_A64 && word_size(word) == 4 && !decoder->is_for_m_profile &&
           disassemble(disassembler_for_everything(&decoder->disassemblers, word.set), word, text);
}

static const Decoded *decode_anew(Decoder *decoder, Word word, const Decoded *kind) {
    char text[LONGEST_INSTRUCTION];
    Decoded *decoded = NEW(&decoder->arena, Decoded);
    decoded->word = word;
    decoded->mnemonics = &decoder->mnemonics;
    if (kind && kind->need && has_text_of_kind(decoder, word, text)) {
        decoded->text = copy_string(&decoder->arena, text);
        decoded->need = kind->need;
        decoded->flow = kind->flow;
    } else if ((decoder->is_for_m_profile && word.set == SET_T32 &&
                decode_armv8_1m(decoder, decoded, text)) ||
               (word.set == SET_A64 && decode_usual(decoder, decoded, text)) ||
               (word_size(word) == 2 && decode_oldest(decoder, decoded, text)) ||
               decode_unusual(decoder, decoded, text) ||
               decode_without_spare_fields(decoder, decoded, text)) {
        decoded->text = copy_string(&decoder->arena, text);
        decoded->flow = flow_of(word, text);
    }
    return decoded;
}

static size_t hash_of(Word word) {
    return (size_t)((word.bits * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
}

static bool holds(const DecodedWord *slot, Word word) {
    return slot->word.bits == word.bits && slot->word.set == word.set;
}

static DecodedWord *slot_of(const Decoder *decoder, Word word) {
    for (size_t index = hash_of(word);; index++) {
        DecodedWord *slot = &decoder->slots[index & (decoder->capacity - 1)];
        if (!slot->decoded || holds(slot, word)) {
            return slot;
        }
    }
}

static void grow(Decoder *decoder) {
    DecodedWord *old = decoder->slots;
    size_t old_capacity = decoder->capacity;
    decoder->capacity = old ? old_capacity * 2 : FIRST_CAPACITY;
    decoder->slots = calloc(decoder->capacity, sizeof(DecodedWord));
    if (!decoder->slots) {
        abort();
    }
    for (size_t index = 0; old && index < old_capacity; index++) {
        if (old[index].decoded) {
            *slot_of(decoder, old[index].word) = old[index];
        }
    }
    free(old);
}

__attribute__((noinline)) static DecodedWord look_up(Decoder *decoder, Word word,
                                                     const Decoded *kind) {
    if (decoder->count * 2 >= decoder->capacity) {
        grow(decoder);
    }
    DecodedWord *slot = slot_of(decoder, word);
    if (!slot->decoded) {
        *slot = (DecodedWord){word, decode_anew(decoder, word, kind)};
        decoder->count++;
    }
    return *slot;
}

const Decoded *decode_of_kind(Decoder *decoder, Word word, const Decoded *kind) {
    DecodedWord *recent = &decoder->recent[hash_of(word) >> (32 - RECENT_BITS)];
    if (!holds(recent, word) || !recent->decoded) {
        *recent = look_up(decoder, word, kind);
    }
    return recent->decoded;
}
