#include "sema/assembly/template.h"

#include "sema/assembly/constraints.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    InstructionSet set;
    ExpandedTemplate *expansion;
    bool is_in_address; /* between square brackets */
} TemplateWriter;

static const char *constant_text(TemplateWriter *writer, const AsmOperand *operand, char modifier) {
    const char *mark = writer->set == SET_A64 || (modifier && strchr("cLn", modifier)) ? "" : "#";
    if (operand->is_pointer && !operand->has_value) {
        return "neoncheck.symbol";
    }
    writer->expansion->is_guessed |= !operand->has_value;
    /* Any offset may be 0, and any shift or lane 1. */
    unsigned long long value =
        operand->has_value ? (unsigned long long)operand->value : !writer->is_in_address;
    if (writer->set == SET_A64 && !value && (modifier == 'w' || modifier == 'x')) {
        return modifier == 'w' ? "wzr" : "xzr";
    }
    if (writer->set == SET_A64 && !value && strchr(operand->constraint, 'z')) {
        return "xzr";
    }
    value = modifier == 'n'   ? -value
            : modifier == 'B' ? ~value
            : modifier == 'L' ? value & UINT16_MAX
                              : value;
    /* Compilers print a constant as a signed one of its size. */
    return format(writer->arena, "%s%lld", modifier == 'B' ? "" : mark,
                  operand->size == 4 ? (int32_t)value : (long long)value);
}

static const char *aarch64_register_text(Arena *arena, const AsmOperand *operand, char modifier) {
    unsigned cell = first_cell(operand->registers);
    if (cell >= CELL_COUNT) {
        return modifier ? NULL : format(arena, "p%u", cell - CELL_COUNT);
    }
    if (cell == stack_cell(SET_A64)) {
        return "sp";
    }
    if (cell < GENERAL_CELLS) {
        bool is_narrow = modifier == 'w' || (!modifier && strstr(operand->constraint, "Uc"));
        bool is_known = !modifier || strchr("wxH", modifier);
        return is_known ? format(arena, "%c%u", is_narrow ? 'w' : 'x', cell + (modifier == 'H'))
                        : NULL;
    }
    int letter = modifier ? tolower(modifier) : operand->is_scalable ? 'z' : 'v';
    return !modifier || strchr("bhsdqzZ", modifier)
               ? format(arena, "%c%u", letter, (cell - GENERAL_CELLS) / 2)
               : NULL;
}

static const char *arm32_register_text(Arena *arena, const AsmOperand *operand, char modifier) {
    unsigned cell = first_cell(operand->registers);
    bool is_wide = operand->registers >> cell > 1;
    if (cell < GENERAL_CELLS) {
        if (modifier == 'M') {
            return is_wide ? format(arena, "{r%u, r%u}", cell, cell + 1)
                           : format(arena, "{r%u}", cell);
        }
        return !modifier || strchr("HQR", modifier)
                   ? format(arena, "r%u", cell + (modifier == 'H' || modifier == 'R'))
                   : NULL;
    }
    unsigned single = cell - GENERAL_CELLS;
    bool is_quad = operand->registers >> cell > 3;
    switch (modifier) {
    case 'e':
    case 'f':
        return format(arena, "d%u", single / 2 + (modifier == 'f'));
    case 'y':
        return format(arena, "d%u[%u]", single / 2, single % 2);
    case 'h':
        return format(arena, "{d%u-d%u}", single / 2, single / 2 + is_quad);
    case '\0':
    case 'P':
    case 'q':
        return format(arena, "%c%u",
                      is_quad   ? 'q'
                      : is_wide ? 'd'
                                : 's',
                      single / (is_quad   ? 4
                                : is_wide ? 2
                                          : 1));
    default:
        return NULL;
    }
}

/* NULL for a modifier that is not known. */
static const char *operand_text(TemplateWriter *writer, const AsmOperand *operand, char modifier) {
    Arena *arena = writer->arena;
    if (operand->location == HELD_AS_LABEL) {
        return "neoncheck.label";
    }
    if (operand->location == HELD_AS_CONSTANT) {
        return constant_text(writer, operand, modifier);
    }
    if (!operand->registers) {
        return NULL;
    }
    const AsmOperand *held = operand->tied ? operand->tied : operand;
    writer->expansion->is_guessed |= held->size < 0 && held->location == HELD_IN_REGISTER;
    const char *(*register_text)(Arena *, const AsmOperand *, char) =
        writer->set == SET_A64 ? aarch64_register_text : arm32_register_text;
    if (held->location == HELD_IN_MEMORY || modifier == 'a') {
        const char *base = register_text(arena, held, '\0');
        return modifier == 'm' ? base : format(arena, "[%s]", base);
    }
    return register_text(arena, held, modifier);
}

/* The registers of the instructions that are written as numbers. */
static RegisterSet registers_encoded(Decoder *decoder, InstructionSet set, const char *text) {
    RegisterSet all = 0;
    for (const char *at = text; (at = strstr(at, "0x")); at += 2) {
        unsigned long long bits = strtoull(at, NULL, 16);
        if (bits > UINT16_MAX && bits <= UINT32_MAX &&
            (strstr(text, ".inst") || strstr(text, ".word") || strstr(text, ".long"))) {
            const Decoded *decoded = decode(decoder, (Word){set, (uint32_t)bits});
            all |= decoded->text ? registers_mentioned(set, decoded->text) : 0;
        }
    }
    return all;
}

/* Reads what follows a percent sign. */
static const char *escape_text(TemplateWriter *writer, const AsmStatement *statement,
                               const char **at, size_t number) {
    if (**at && strchr("%{|}=", **at)) {
        char mark = *(*at)++;
        return mark == '=' ? format(writer->arena, "%zu", number)
                           : format(writer->arena, "%c", mark);
    }
    char modifier = '\0';
    if (isalpha((unsigned char)**at)) {
        modifier = *(*at)++;
    }
    const AsmOperand *operand = operand_referred_to(statement, at);
    return operand ? operand_text(writer, operand, modifier) : NULL;
}

ExpandedTemplate template_expand(Arena *arena, Decoder *decoder, InstructionSet set,
                                 AsmStatement *statement, size_t number) {
    const char *template = statement->template;
    ExpandedTemplate expansion = {template, statement->offsets, statement->unreadable};
    if (!statement->is_extended) {
        return expansion;
    }
    RegisterSet taken = registers_mentioned(set, template) |
                        registers_encoded(decoder, set, template) |
                        registers_clobbered(set, statement->clobbers);
    expansion.is_crowded = !operands_place(set, statement, taken);
    TemplateWriter writer = {arena, set, &expansion};
    Text text = {.arena = arena};
    LIST(unsigned) offsets = {0};
    for (const char *at = template; *at;) {
        const char *start = at++;
        const char *part =
            *start == '%' ? escape_text(&writer, statement, &at, number) : (char[]){*start, '\0'};
        if (!part) {
            return (ExpandedTemplate){
                "", NULL,
                format(arena, "the operand %.*s is not understood", (int)(at - start), start)};
        }
        writer.is_in_address = *start == '[' || (writer.is_in_address && !strchr("]\n", *start));
        text_add(&text, part);
        while (offsets.count < text.size) {
            PUSH(arena, offsets, statement->offsets[start - template]);
        }
    }
    expansion.text = text_string(&text);
    expansion.offsets = offsets.items;
    return expansion;
}
