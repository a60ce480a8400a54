#include "sema/lift/uses.h"

#include "sema/decode/operands.h"

#include <string.h>

/* Of Advanced SIMD, only moves from the first lane and scalar forms run in streaming mode. */
static bool is_advanced_simd(const Decoded *decoded) {
    const Operands *operands = operands_of(decoded);
    bool takes_first_lane = operands->written_general && ends_with(decoded->text, "[0]");
    return (strstr(decoded->text, " v") || strstr(decoded->text, "{v")) && !takes_first_lane &&
           !operands_mnemonic_is(operands, "fmov");
}

static bool has(FeatureSet features, FeatureSet feature) {
    return (features_required(&arm_features, features) & feature) != 0;
}

Need need_in_mode(const Decoded *decoded, StreamingMode mode) {
    const Need *need = decoded->need;
    Need fitting = {0};
    for (size_t index = 0; mode && index < need->count; index++) {
        if (has(need->alternatives[index], FEATURE_BIT(SME)) == (mode == STREAMING_ON)) {
            fitting.alternatives[fitting.count++] = need->alternatives[index];
        }
    }
    if (fitting.count) {
        return fitting;
    }
    fitting = *need;
    if (mode == STREAMING_ON &&
        (has(need->alternatives[0], FEATURE_BIT(SVE)) || is_advanced_simd(decoded))) {
        for (size_t index = 0; index < need->count; index++) {
            fitting.alternatives[index] |= FEATURE_BIT(SME_FA64);
        }
    }
    return fitting;
}

FeatureUse instruction_use(const MachineCode *code, const Image *image,
                           const Instruction *instruction, const Need *need, FeatureSet given) {
    const Decoded *decoded = instruction->decoded;
    size_t length = strcspn(decoded->text, decoded->word.set == SET_A64 ? " " : " .");
    FeatureUse use = {
        copy_bytes(code->arena, decoded->text, length),
        need_nearest(need, given | code->enabled),
        .span = code->locate(code->context, image, instruction->section, instruction->address),
        .is_instruction = true,
        .is_requested = true,
        .where = code->describe ? code->describe(code->context, image, instruction->section,
                                                 instruction->address)
                                : NULL};
    for (size_t index = 0; index < need->count; index++) {
        if (need->alternatives[index] != use.features) {
            PUSH(code->arena, use.alternatives, need->alternatives[index]);
        }
    }
    return use;
}
