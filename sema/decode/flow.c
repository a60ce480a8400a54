#include "sema/decode/flow.h"

#include <stdlib.h>
#include <string.h>

static bool is_condition(const char *text) {
    static const char names[] = "eqnehslomiplvsvchilsgeltgtle";
    for (const char *name = names; *name; name += 2) {
        if (name[0] == text[0] && name[1] == text[1]) {
            return true;
        }
    }
    return false;
}

bool mnemonic_is(InstructionSet set, const char *text, const char *words) {
    size_t length = 0;
    while (is_word_byte(text[length])) {
        length++;
    }
    while (*words) {
        size_t size = 0;
        bool is_same = true;
        for (; words[size] && words[size] != ' '; size++) {
            is_same = is_same && words[size] == text[size];
        }
        if (is_same && (size == length ||
                        (set != SET_A64 && size + 2 == length && is_condition(text + size)))) {
            return true;
        }
        words += size + (words[size] == ' ');
    }
    return false;
}

static ControlTransfer relative(FlowKind kind, bool is_conditional, const char *text) {
    const char *number = strrchr(text, '#');
    return (ControlTransfer){kind, is_conditional, true, number ? strtoll(number + 1, NULL, 0) : 0};
}

static ControlTransfer a64_branch(const char *text) {
    if (mnemonic_is(SET_A64, text, "b bc")) {
        bool is_always = text[1] == ' ' || strstr(text, ".al ") || strstr(text, ".nv ");
        return relative(FLOW_JUMP, !is_always, text);
    }
    if (starts_with(text, "bl ")) {
        return relative(FLOW_CALL, false, text);
    }
    if (starts_with(text, "blr")) {
        return (ControlTransfer){FLOW_CALL_INDIRECT};
    }
    if (mnemonic_is(SET_A64, text, "br braa brab braaz brabz")) {
        return (ControlTransfer){equal(text, "br x30") ? FLOW_RETURN : FLOW_JUMP_INDIRECT};
    }
    return (ControlTransfer){starts_with(text, "brk ") ? FLOW_TRAP : FLOW_NEXT};
}

static ControlTransfer a64_flow(const char *text) {
    if (text[0] == 'b') {
        return a64_branch(text);
    }
    if (starts_with(text, "cb") || starts_with(text, "tbz ") || starts_with(text, "tbnz ")) {
        return relative(FLOW_JUMP, true, text);
    }
    if (starts_with(text, "ret") || starts_with(text, "eret")) {
        return (ControlTransfer){FLOW_RETURN};
    }
    if (starts_with(text, "udf ")) {
        return (ControlTransfer){FLOW_TRAP};
    }
    if ((starts_with(text, "adr") || starts_with(text, "ldr")) && !strchr(text, '[')) {
        return relative(FLOW_NEXT, false, text);
    }
    return (ControlTransfer){FLOW_NEXT};
}

static FlowKind arm32_kind(InstructionSet set, const char *text, const char *operands) {
    if (mnemonic_is(set, text, "b cbz cbnz wls wlstp le letp")) {
        return FLOW_JUMP;
    }
    if (mnemonic_is(set, text, "bl blx")) {
        return operands[0] == '#' ? FLOW_CALL : FLOW_CALL_INDIRECT;
    }
    if (mnemonic_is(set, text, "bx bxj tbb tbh")) {
        return equal(operands, "lr") ? FLOW_RETURN : FLOW_JUMP_INDIRECT;
    }
    if (mnemonic_is(set, text, "udf trap bkpt")) {
        return FLOW_TRAP;
    }
    if (strstr(operands, "pc}") && (starts_with(text, "pop") || starts_with(text, "ldm"))) {
        return FLOW_RETURN;
    }
    if (starts_with(operands, "pc,") && !mnemonic_is(set, text, "str cmp cmn tst teq")) {
        bool is_return = starts_with(operands, "pc, lr") || starts_with(operands, "pc, [sp");
        return is_return ? FLOW_RETURN : FLOW_JUMP_INDIRECT;
    }
    return FLOW_NEXT;
}

static ControlTransfer arm32_flow(Word word, const char *text) {
    const char *operands = text + strcspn(text, " ");
    operands += *operands == ' ';
    FlowKind kind = arm32_kind(word.set, text, operands);
    bool is_conditional = word.set == SET_A32 ? a32_is_conditional(word.bits)
                                              : kind == FLOW_JUMP && is_word_byte(text[1]);
    if (kind == FLOW_JUMP || kind == FLOW_CALL || mnemonic_is(word.set, text, "adr") ||
        strstr(operands, "[pc, #") || strstr(operands, "[pc]")) {
        return relative(kind, is_conditional, text);
    }
    if (strstr(operands, ", pc, #") && mnemonic_is(word.set, text, "add sub addw subw")) {
        ControlTransfer flow = relative(kind, is_conditional, text);
        flow.offset = text[0] == 's' ? -flow.offset : flow.offset;
        /* An immediate with a rotation is printed as two numbers. */
        flow.is_relative = strchr(text, '#') == strrchr(text, '#');
        return flow;
    }
    return (ControlTransfer){kind, is_conditional};
}

ControlTransfer flow_of(Word word, const char *text) {
    ControlTransfer flow = word.set == SET_A64 ? a64_flow(text) : arm32_flow(word, text);
    flow.opens_address = flow.is_relative || (word.set != SET_A64 &&
                                              (starts_with(text, "movw") || strstr(text, ", pc")));
    return flow;
}
