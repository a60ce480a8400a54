#include "sema/decode/operands.h"

#include "sema/decode/effects.h"
#include "support/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SCALABLE_SIZE = 16 };

static const char conditions[] = "eq ne hs lo mi pl vs vc hi ls ge lt gt le";

typedef struct {
    Operands *operands;
    const char *at;
    bool is_in_list, is_in_address;
    size_t list_start;
    Punctuation punctuation;
} OperandParser;

static void read_mnemonic(Operands *operands, const Decoded *decoded) {
    char *name = operands->mnemonic;
    size_t length = 0;
    for (; is_word_byte(decoded->text[length]) && length + 1 < sizeof operands->mnemonic;
         length++) {
        name[length] = decoded->text[length];
    }
    if (operands->set == SET_A64) {
        if (decoded->text[length] == '.') {
            strncpy(operands->condition, decoded->text + length + 1, 2);
        }
        return;
    }
    if (decoded->flow.is_conditional && length > 2 && is_among(name + length - 2, conditions)) {
        length -= 2;
        memcpy(operands->condition, name + length, 2);
        name[length] = name[length + 1] = '\0';
    }
    if (name[length - 1] == 's' &&
        is_among(name, "adds subs rsbs adcs sbcs rscs ands orrs orns eors bics movs mvns lsls lsrs "
                       "asrs rors rrxs muls mlas umulls umlals smulls smlals negs")) {
        name[length - 1] = '\0';
        operands->sets_flags = true;
    }
}

static Operand cells(unsigned cell, unsigned count, unsigned size) {
    return (Operand){OPERAND_REGISTER, (uint8_t)cell, (uint8_t)count, (uint8_t)size};
}

static unsigned size_of_letter(char letter) {
    static const char letters[] = "bhsdq";
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? 1U << (found - letters) : 0;
}

/* `rest` follows the number, as ".16b" does. */
static Operand a64_register(char letter, unsigned number, const char *rest) {
    if (letter == 'x' || letter == 'w') {
        return cells(number, 1, letter == 'x' ? 8 : 4);
    }
    if (letter == 'p') {
        return (Operand){OPERAND_PREDICATE, number % 16};
    }
    unsigned size = letter == 'z' ? SCALABLE_SIZE : size_of_letter(letter);
    if (letter == 'v' && *rest == '.') {
        char *end = NULL;
        unsigned lanes = (unsigned)strtoul(rest + 1, &end, 10);
        size = (lanes ? lanes : 1) * size_of_letter(*end);
    }
    size = letter == 'v' && !size ? 16 : size;
    return size ? cells(VECTOR_CELL(number), size > 8 ? 2 : 1, size) : (Operand){0};
}

static Operand arm32_register(char letter, unsigned number) {
    switch (letter) {
    case 'r':
        return cells(number, 1, 4);
    case 's':
        return cells(GENERAL_CELLS + number, 1, 4);
    case 'd':
        return cells(VECTOR_CELL(number), 2, 8);
    case 'q':
        return cells(VECTOR_CELL(2 * (number % 16)), 4, 16);
    default:
        return (Operand){0};
    }
}

static bool is_word(const char *start, size_t length, const char *word) {
    return length == strlen(word) && !memcmp(start, word, length);
}

static Operand named_operand(InstructionSet set, const char *start, size_t length) {
    if (starts_with(start, "pn")) {
        return (Operand){OPERAND_PREDICATE, (uint8_t)(strtoul(start + 2, NULL, 10) % 16)};
    }
    if (length > 1 && isdigit((unsigned char)start[1])) {
        unsigned number = (unsigned)start[1] - '0';
        bool has_two = isdigit((unsigned char)start[2]);
        number = has_two ? number * 10 + (unsigned)start[2] - '0' : number;
        if (length != 2U + has_two || number >= 32) {
            return (Operand){0};
        }
        return set == SET_A64 ? a64_register(start[0], number, start + length)
                              : arm32_register(start[0], number);
    }
    if (is_word(start, length, "sp") || is_word(start, length, "wsp")) {
        return cells(stack_cell(set), 1, length == 2 ? cell_size(set) : 4);
    }
    if (is_word(start, length, "xzr") || is_word(start, length, "wzr")) {
        return (Operand){OPERAND_NUMBER, .size = *start == 'x' ? 8 : 4};
    }
    if (set != SET_A64 && (is_word(start, length, "lr") || is_word(start, length, "pc"))) {
        return cells(*start == 'l' ? link_cell(set) : ARM32_PC, 1, 4);
    }
    return (Operand){0};
}

static void add(OperandParser *parser, Operand operand) {
    Operands *operands = parser->operands;
    MemoryOperand *access = &operands->access;
    bool is_general = operand_is_general(&operand);
    if (parser->is_in_address) {
        if (is_general) {
            *(access->base == NO_CELL ? &access->base : &access->index) = operand.cell;
            access->subtracts_index = operand.is_negated;
        }
        access->offset += operand.kind == OPERAND_NUMBER ? operand.number : 0;
    } else if (parser->punctuation.has_address && *parser->at != '!' &&
               operand.kind != OPERAND_OTHER && !starts_with(operands->mnemonic, "cpy") &&
               !starts_with(operands->mnemonic, "set")) {
        access->moves_base = true;
        access->moves_by_register |= is_general;
        access->mover = is_general && !operand.is_negated ? operand.cell : NO_CELL;
        operands->read_general |= is_general ? 1U << operand.cell : 0;
        access->move = is_general ? 0 : operand.number;
    } else if (operands->count < MOST_OPERANDS) {
        operand.is_listed = parser->is_in_list;
        operands->items[operands->count++] = operand;
    }
    parser->punctuation.marked |= is_general && *parser->at == '!' ? 1U << operand.cell : 0;
}

/* Takes the "[1]" that follows a register or a list. */
static void read_lane(OperandParser *parser, size_t first) {
    Operands *operands = parser->operands;
    bool is_every_lane = parser->at[1] == ']';
    unsigned lane = (unsigned)strtoul(parser->at + 1, NULL, 10);
    parser->at += strcspn(parser->at, "]");
    parser->at += *parser->at != '\0';
    const char *dot = strchr(operands->text, '.');
    for (size_t index = first; index < operands->count; index++) {
        Operand *operand = &operands->items[index];
        if (operand->kind != OPERAND_REGISTER || is_every_lane) {
            continue;
        }
        if (operands->set != SET_A64) {
            unsigned bits = dot ? (unsigned)strtoul(dot + 1 + !!isalpha(dot[1]), NULL, 10) : 0;
            operand->size = bits >= 8 && bits <= 32 ? (uint8_t)(bits / 8) : 4;
        }
        if (operand->cell >= GENERAL_CELLS && lane * operand->size >= cell_size(operands->set)) {
            operand->cell |= 1;
        }
        operand->number = lane * operand->size % cell_size(operands->set);
        operand->cell_count = 1;
        operand->is_lane = true;
    }
}

static Shift shift_named(const char *word, bool has_number, unsigned amount) {
    if (word[1] == 'x') {
        unsigned size = word[3] == 'w' ? 4 : word[3] == 'x' ? 8 : size_of_letter(word[3]);
        return (Shift){word[0] == 's' ? SHIFT_SIGN_EXTENDED : SHIFT_ZERO_EXTENDED, (uint8_t)amount,
                       (uint8_t)(size * 8)};
    }
    ShiftKind kind = equal(word, "lsl")   ? SHIFT_LEFT
                     : equal(word, "lsr") ? SHIFT_RIGHT
                     : equal(word, "asr") ? SHIFT_ARITHMETIC
                                          : SHIFT_OTHER;
    return (Shift){(uint8_t)(has_number ? kind : SHIFT_OTHER), (uint8_t)amount};
}

/* "lsl #12", "uxtw" or "mul vl" changes what comes before it. */
static bool read_modifier(OperandParser *parser, const char *start, size_t length) {
    Operands *operands = parser->operands;
    char word[5] = "";
    memcpy(word, start, length < sizeof word ? length : 0);
    if (length < 3 || !is_among(word, "lsl lsr asr ror rrx msl mul uxt* sxt*")) {
        return false;
    }
    bool has_number = starts_with(parser->at, " #");
    unsigned amount = has_number ? (unsigned)strtoul(parser->at + 2, NULL, 0) : 0;
    Operand *last = operands->count ? &operands->items[operands->count - 1] : NULL;
    operands->shift = shift_named(word, has_number, amount);
    if (parser->is_in_address && starts_with(start, "mul vl")) {
        operands->access.offset *= operands->items[0].kind == OPERAND_REGISTER ? SCALABLE_SIZE : 2;
    } else if (!parser->is_in_address && last && last->kind == OPERAND_NUMBER &&
               equal(word, "lsl")) {
        last->number = (int64_t)((uint64_t)last->number << amount % 64);
    } else {
        operands->is_shifted = true;
    }
    /* 32-bit Arm may shift by a register. */
    Operand by = has_number || *parser->at != ' '
                     ? (Operand){0}
                     : named_operand(operands->set, parser->at + 1, strcspn(parser->at + 1, ",]"));
    operands->read_general |= operand_is_general(&by) ? 1U << by.cell : 0;
    parser->at += strcspn(parser->at, ",]");
    return true;
}

static void read_word(OperandParser *parser) {
    Operands *operands = parser->operands;
    const char *start = parser->at;
    while (is_word_byte(*parser->at)) {
        parser->at++;
    }
    size_t length = (size_t)(parser->at - start);
    Operand operand = named_operand(operands->set, start, length);
    if (operand.kind == OPERAND_OTHER && read_modifier(parser, start, length)) {
        return;
    }
    if (operand.kind == OPERAND_OTHER && length == 2 && !*parser->at &&
        is_among(start, conditions)) {
        memcpy(operands->condition, start, 2);
    }
    while (is_word_byte(*parser->at) || *parser->at == '.' || *parser->at == '/') {
        parser->at++;
    }
    operand.is_negated = start[-1] == '-';
    bool ends_range = parser->is_in_list && operands->count > parser->list_start &&
                      (start[-1] == '-' || start[-2] == '-');
    while (ends_range && operand.kind == OPERAND_REGISTER && operands->count < MOST_OPERANDS) {
        Operand between = operands->items[operands->count - 1];
        between.cell = between.cell + 2 < CELL_COUNT ? between.cell + 2 : GENERAL_CELLS;
        if (between.cell == operand.cell) {
            break;
        }
        add(parser, between);
    }
    add(parser, operand);
    if (*parser->at == '[' && operands->count) {
        read_lane(parser, operands->count - 1);
    }
}

static void read_number(OperandParser *parser) {
    char *end = NULL;
    const char *digits = parser->at + 1;
    uint64_t number = strtoull(digits, &end, 0);
    parser->at = end + strcspn(end, ",]");
    add(parser, (Operand){*end == '.' ? OPERAND_OTHER : OPERAND_NUMBER, .number = (int64_t)number});
}

static void read_punctuation(OperandParser *parser) {
    Operands *operands = parser->operands;
    char sign = *parser->at++;
    if (sign == '{') {
        parser->is_in_list = true;
        parser->list_start = operands->count;
    } else if (sign == '}') {
        parser->is_in_list = false;
        parser->punctuation.first_list_end =
            parser->list_start ? parser->punctuation.first_list_end : operands->count;
        if (*parser->at == '[') {
            read_lane(parser, parser->list_start);
        }
    } else if (sign == '[') {
        parser->is_in_address = parser->punctuation.has_address = true;
    } else if (sign == ':') {
        parser->at += strcspn(parser->at, ",]");
    } else if (sign == ']') {
        parser->is_in_address = false;
        MemoryOperand *access = &operands->access;
        if (*parser->at == '!') {
            access->moves_base = true;
            access->moves_by_register = access->index != NO_CELL;
            access->move = access->offset;
            parser->punctuation.marked |=
                access->index != NO_CELL && operands->set == SET_A64 ? 1U << access->index : 0;
        }
    }
}

static void parse(const Decoded *decoded, Operands *operands) {
    OperandParser parser = {operands, operands->text + strcspn(operands->text, " ")};
    while (*parser.at) {
        if (*parser.at == '#') {
            read_number(&parser);
        } else if (is_word_byte(*parser.at)) {
            read_word(&parser);
        } else {
            read_punctuation(&parser);
        }
    }
    /* A32 may give an immediate as a byte and a rotation. */
    Operand *last = &operands->items[operands->count > 1 ? operands->count - 1 : 1];
    if (operands->set == SET_A32 && last->kind == OPERAND_NUMBER &&
        last[-1].kind == OPERAND_NUMBER &&
        operands_mnemonic_is(operands, "add sub rsb mov mvn and orr eor bic tst teq cmp cmn")) {
        uint64_t twice = (uint64_t)last[-1].number * ((UINT64_C(1) << 32) + 1);
        last[-1].number = (uint32_t)(twice >> (last->number & 31));
        operands->count--;
    }
    effects_add(operands, decoded->flow, parser.punctuation);
}

static const Operands *read_anew(const Decoded *decoded) {
    Arena *arena = decoded->mnemonics->arena;
    Operand items[MOST_OPERANDS] = {0};
    Operands *operands = NEW(arena, Operands);
    *operands = (Operands){decoded->word.set, decoded->text ? decoded->text : "", .items = items,
                           .access = {.base = NO_CELL, .index = NO_CELL, .mover = NO_CELL}};
    bool has_mnemonic = is_word_byte(operands->text[0]);
    if (has_mnemonic) {
        read_mnemonic(operands, decoded);
    }
    operands->answers = mnemonic_named(decoded->mnemonics, operands->mnemonic);
    if (has_mnemonic) {
        parse(decoded, operands);
    }
    size_t kept = operands->count > FEWEST_ITEMS ? operands->count : FEWEST_ITEMS;
    operands->items = arena_copy(arena, items, kept * sizeof *items);
    return operands;
}

const Operands *operands_of(const Decoded *decoded) {
    if (!decoded->operands) {
        ((Decoded *)decoded)->operands = read_anew(decoded);
    }
    return decoded->operands;
}
