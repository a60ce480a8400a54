#include "sema/decode/disassembler.h"

#include <llvm-c/Disassembler.h>
#include <string.h>

enum { THUMB_NOP = 0x46C0, LONGEST_IT_BLOCK = 4 };

static Disassembler *open_once(Disassemblers *all, InstructionSet set, const char *features) {
    static const char *const triples[SET_COUNT] = {"aarch64", "armv5te-none-eabi",
                                                   "thumbv5te-none-eabi"};
    if (!all->contexts.count) {
        llvm_start();
    }
    void *context = LLVMCreateDisasmCPUFeatures(triples[set], "", features, NULL, 0, NULL, NULL);
    PUSH(all->arena, all->contexts, context);
    return context;
}

Disassembler *disassembler_for(Disassemblers *all, InstructionSet set, FeatureSet with,
                               FeatureSet without) {
    FeatureSet key[] = {set, with, without};
    Disassembler *found = map_get_bytes(&all->by_features, key, sizeof key);
    if (!found) {
        Arena scratch = {0};
        Text features = {.arena = &scratch};
        text_add(&features, llvm_base_features(set));
        llvm_add_features(&features, set, '-', FEATURE_BIT(FP_ARMV8));
        /* Helium shares many encodings with NEON, so it has disassemblers of its own. */
        llvm_add_features(&features, set, '+', with & ~M_PROFILE_FEATURES);
        llvm_add_features(&features, set, '-', without);
        found = open_once(all, set, text_string(&features));
        map_put_bytes(all->arena, &all->by_features, key, sizeof key, found);
        arena_close(&scratch);
    }
    return found;
}

Disassembler *disassembler_for_everything(Disassemblers *all, InstructionSet set) {
    if (!all->for_everything[set]) {
        all->for_everything[set] = set == SET_A64 ? open_once(all, set, "+all")
                                                  : disassembler_for(all, set, ~(FeatureSet)0, 0);
    }
    return all->for_everything[set];
}

Disassembler *disassembler_for_m_profile(Disassemblers *all, FeatureSet helium) {
    const char *features = !helium                        ? "+armv8.1-m.main,+dsp,+fullfp16,+fp64"
                           : helium & FEATURE_BIT(MVE_FP) ? "+armv8.1-m.main,+mve.fp,+fp64"
                                                          : "+armv8.1-m.main,+mve";
    Disassembler *found = map_get(&all->by_features, features);
    if (!found) {
        found = open_once(all, SET_T32, features);
        map_put(all->arena, &all->by_features, features, found);
    }
    return found;
}

void disassemblers_close(Disassemblers *all) {
    EACH (context, all->contexts) {
        LLVMDisasmDispose(*context);
    }
}

static size_t print(Disassembler *disassembler, Word word, char text[LONGEST_INSTRUCTION]) {
    unsigned size = word_size(word);
    uint32_t bits =
        word.set == SET_T32 && size == 4 ? word.bits >> 16 | word.bits << 16 : word.bits;
    uint8_t bytes[] = {(uint8_t)bits, (uint8_t)(bits >> 8), (uint8_t)(bits >> 16),
                       (uint8_t)(bits >> 24)};
    return LLVMDisasmInstruction(disassembler, bytes, size, 0, text, LONGEST_INSTRUCTION);
}

bool disassemble(Disassembler *disassembler, Word word, char text[LONGEST_INSTRUCTION]) {
    char printed[LONGEST_INSTRUCTION];
    size_t size = print(disassembler, word, printed);
    const char *start = size ? printed + strspn(printed, "\t ") : "";
    /* After `it` or `vpt`, LLVM would give its conditions to whichever words it is shown next. */
    bool is_vpt = starts_with(start, "vpt") || starts_with(start, "vpst");
    if (word.set == SET_T32 && ((word.bits >> 8 == 0xBF && word.bits & 0xF) || is_vpt)) {
        for (int count = 0; count < LONGEST_IT_BLOCK; count++) {
            print(disassembler, (Word){SET_T32, THUMB_NOP}, text);
        }
    }
    if (size != word_size(word)) {
        return false;
    }
    size_t length = strcspn(start, "\n");
    memcpy(text, start, length);
    text[length] = '\0';
    char *tab = memchr(text, '\t', length);
    if (tab) {
        *tab = ' ';
    }
    return true;
}
