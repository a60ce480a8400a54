#include "sema/assembly/registers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { VECTOR_COUNT = 32, ARM32_GENERAL_COUNT = 16, AARCH64_GENERAL_COUNT = 31 };

unsigned first_cell(RegisterSet set) {
    unsigned cell = 0;
    while (!(set >> cell & 1)) {
        cell++;
    }
    return cell;
}

static RegisterSet aarch64_register(char letter, unsigned number) {
    if (strchr("xwr", letter)) {
        return number < AARCH64_GENERAL_COUNT ? registers_from(number, 1) : 0;
    }
    if (letter == 'p') {
        return number < PREDICATE_COUNT ? registers_from(CELL_COUNT + number, 1) : 0;
    }
    return strchr("vqdshbz", letter) && number < VECTOR_COUNT
               ? registers_from(VECTOR_CELL(number), 2)
               : 0;
}

static RegisterSet arm32_register(char letter, unsigned number) {
    static const struct {
        char letter;
        unsigned lowest, count, first_cell, size;
    } kinds[] = {{'r', 0, ARM32_GENERAL_COUNT, 0, 1},
                 {'a', 1, 4, 0, 1},
                 {'v', 1, 8, 4, 1},
                 {'s', 0, VECTOR_COUNT, GENERAL_CELLS, 1},
                 {'d', 0, VECTOR_COUNT, GENERAL_CELLS, 2},
                 {'q', 0, VECTOR_COUNT / 2, GENERAL_CELLS, 4}};
    for (size_t index = 0; index < COUNT_OF(kinds); index++) {
        unsigned nth = number - kinds[index].lowest;
        if (kinds[index].letter == letter && nth < kinds[index].count) {
            return registers_from(kinds[index].first_cell + nth * kinds[index].size,
                                  kinds[index].size);
        }
    }
    return 0;
}

RegisterSet register_named(InstructionSet set, const char *word, size_t size) {
    static const struct {
        const char *name;
        unsigned on_aarch64, on_arm32;
    } aliases[] = {{"sb", NO_CELL, 9},       {"sl", NO_CELL, 10}, {"fp", 29, 11},
                   {"ip", NO_CELL, 12},      {"sp", 31, 13},      {"lr", 30, 14},
                   {"pc", NO_CELL, ARM32_PC}};
    for (size_t index = 0; size == 2 && index < COUNT_OF(aliases); index++) {
        unsigned cell = set == SET_A64 ? aliases[index].on_aarch64 : aliases[index].on_arm32;
        if (cell != NO_CELL && strncasecmp(word, aliases[index].name, size) == 0) {
            return registers_from(cell, 1);
        }
    }
    size_t at = size > 2 && strncasecmp(word, "pn", 2) == 0 ? 2 : 1;
    if (size <= at || size > at + 2) {
        return 0;
    }
    unsigned number = 0;
    for (; at < size; at++) {
        if (!isdigit((unsigned char)word[at])) {
            return 0;
        }
        number = number * 10 + (unsigned)(word[at] - '0');
    }
    char letter = (char)tolower((unsigned char)word[0]);
    return set == SET_A64 ? aarch64_register(letter, number) : arm32_register(letter, number);
}

RegisterSet registers_mentioned(InstructionSet set, const char *text) {
    RegisterSet all = 0;
    RegisterSet previous = 0;
    bool is_range = false;
    for (const char *at = text; *at;) {
        size_t size = 0;
        while (is_word_byte(at[size])) {
            size++;
        }
        /* %d0 is an operand, and .s32 a type. */
        bool is_bare = at == text || (at[-1] != '.' && at[-1] != '%') ||
                       (at > text + 1 && at[-1] == '%' && at[-2] == '%');
        RegisterSet named = size && is_bare ? register_named(set, at, size) : 0;
        if (named) {
            bool spans = is_range && previous && previous < named;
            all |= spans ? named | (((RegisterSet)1 << first_cell(named)) -
                                    ((RegisterSet)1 << first_cell(previous)))
                         : named;
            previous = named;
        }
        is_range = *at == '-' || (is_range && (*at == ' ' || *at == '%'));
        at += size ? size : 1;
    }
    return all;
}

/* Compilers drop a leading % or #, and take a general register's number for its name. */
RegisterSet registers_clobbered(InstructionSet set, StringList clobbers) {
    RegisterSet all = 0;
    EACH (clobber, clobbers) {
        const char *name = *clobber + (**clobber == '%' || **clobber == '#');
        char *end = NULL;
        unsigned long number = strtoul(name, &end, 10);
        unsigned count = set == SET_A64 ? AARCH64_GENERAL_COUNT : ARM32_GENERAL_COUNT;
        if (end != name && !*end) {
            all |= number < count ? registers_from((unsigned)number, 1) : 0;
        } else {
            name = set != SET_A64 && equal(name, "rfp") ? "r9" : name;
            all |= register_named(set, name, strlen(name));
        }
    }
    return all;
}

StringList register_names(Arena *arena, InstructionSet set, RegisterSet registers) {
    StringList names = {0};
    while (registers) {
        unsigned cell = first_cell(registers);
        unsigned vector = cell - GENERAL_CELLS;
        bool is_whole_q = vector % 4 == 0 && (registers >> cell & 0xF) == 0xF;
        bool is_whole_d = vector % 2 == 0 && (registers >> cell & 3) == 3;
        const char *name = NULL;
        if (cell >= CELL_COUNT) {
            name = format(arena, "p%u", cell - CELL_COUNT);
        } else if (cell < GENERAL_CELLS) {
            name = set != SET_A64 && cell == link_cell(set)
                       ? "lr"
                       : format(arena, "%c%u", set == SET_A64 ? 'x' : 'r', cell);
        } else if (set == SET_A64) {
            name = format(arena, "v%u", vector / 2);
        } else if (is_whole_q) {
            name = format(arena, "q%u", vector / 4);
        } else {
            name = is_whole_d || vector >= VECTOR_COUNT ? format(arena, "d%u", vector / 2)
                                                        : format(arena, "s%u", vector);
        }
        PUSH(arena, names, name);
        registers &= ~(register_named(set, name, strlen(name)) | registers_from(cell, 1));
    }
    return names;
}
