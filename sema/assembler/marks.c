/* A mark is a pair of words in a section of our own: a statement's number and the address where it
 * begins. They come out in the order of assembly, so the last mark from outside a macro tells which
 * call the later ones belong to. */
#include "sema/assembler/marks.h"

#include "build_info.h"
#include "sema/assembler/divided.h"
#include "sema/assembler/other_formats.h"
#include "support/map.h"
#include "support/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MARK_SECTION ".neoncheck.marks"
#define MARK_LABEL "2147480000"
/* Other formats get this line, which outlives macro expansion and then becomes a mark. */
#define MARK_SYMBOL "neoncheck.mark."
/* Without .previous, older LLVMs forget whether code or data came last, and mark no data. */
#if NEONCHECK_CLANG_MAJOR < 19
#define LEAVE_SECTION ".previous\n.popsection"
#else
#define LEAVE_SECTION ".popsection"
#endif
#define TAG " //#"

enum { MARK_SIZE = 8 };

static void add_mark(Text *text, size_t number) {
    text_printf(text,
                ".pushsection " MARK_SECTION "\n.long %zu," MARK_LABEL "f\n" LEAVE_SECTION
                "\n" MARK_LABEL ":\n",
                number);
}

/* Directives that only GNU as has, and that do nothing to the code. */
static bool is_gnu_remark(const Statement *statement) {
    return statement->head[0] == '.' &&
           is_among(statement->head,
                    ".func .endfunc .list .nolist .title .sbttl .psize .eject .version .stab*");
}

/* GNU as takes `movk x0, name, lsl 16`, where LLVM wants a # before the name. */
static const char *with_immediate_marked(Arena *arena, const Statement *statement) {
    const char *text = statement->text, *comma = strchr(text, ',');
    const char *operand = comma ? comma + 1 + strspn(comma + 1, " \t") : "";
    return is_among(statement->head, "movk movn movz movi mvni") &&
                   (isalpha((unsigned char)*operand) || *operand == '_')
               ? format(arena, "%.*s#%s", (int)(operand - text), text, operand)
               : text;
}

/* LLVM takes these names, and then stops dead when it writes the object's attributes. */
static const char *text_for_llvm(Arena *arena, const AssemblerTarget *target, const Map *macros,
                                 const Statement *statement) {
    const char *name = equal(statement->head, ".arch") ? statement_operands(statement) : "";
    if (name[0] && is_among(name, "armv7ve armv7s armv7k")) {
        return ".arch armv7-a; .arch_extension virt; .arch_extension idiv; .arch_extension mp";
    }
    if (target->set == SET_A64) {
        return target->is_for_gnu ? with_immediate_marked(arena, statement) : statement->text;
    }
    if (equal(name, "armv8-r")) {
        return ".arch armv8-a";
    }
    return target->is_for_gnu && !map_get(macros, statement->head)
               ? in_unified_syntax(arena, statement)
               : statement->text;
}

/* By name, in lower case. One may hide an instruction. */
static Map macros_of(Arena *arena, const Script *script) {
    Map macros = {0};
    EACH (statement, script->statements) {
        if (equal(statement->head, ".macro")) {
            char *name = copy_string(arena, statement_operands(statement));
            name[strcspn(name, " \t,")] = '\0';
            for (char *at = name; *at; at++) {
                *at = (char)tolower((unsigned char)*at);
            }
            map_put(arena, &macros, name, statement);
        }
    }
    return macros;
}

static const char *text_of(Arena *arena, const Script *script, bool is_marked, bool is_widened) {
    Text text = {.arena = arena};
    Map macros = macros_of(arena, script);
    EACH (statement, script->statements) {
        size_t number = (size_t)(statement - script->statements.items);
        if (is_marked && statement_may_emit(statement)) {
            if (script->target->format == FORMAT_ELF) {
                add_mark(&text, number);
            } else {
                text_printf(&text, ".globl " MARK_SYMBOL "%zu\n", number);
            }
        }
        if (((is_widened || script->target->is_for_gnu) && statement_chooses_features(statement)) ||
            (script->target->is_for_gnu && is_gnu_remark(statement))) {
            continue;
        }
        text_printf(&text, "%s" TAG "%zu\n",
                    text_for_llvm(arena, script->target, &macros, statement), number);
    }
    return text_string(&text);
}

AssemblerOutput run_unmarked(Arena *arena, const Script *script) {
    return assembler_run(arena, script->target, text_of(arena, script, false, false),
                         OUTPUT_OBJECT);
}

AssemblerOutput run_marked(Arena *arena, const Script *script, bool is_widened) {
    AssemblerTarget wide = assembler_target_widened(arena, *script->target);
    const AssemblerTarget *target = is_widened ? &wide : script->target;
    const char *text = text_of(arena, script, true, is_widened);
    if (target->format == FORMAT_ELF) {
        return assembler_run(arena, target, text, OUTPUT_OBJECT);
    }
    AssemblerOutput plain = assembler_run(arena, target, text, OUTPUT_TEXT);
    StringList lines = strings_split(arena, plain.bytes, "\n");
    Text respelt = {.arena = arena};
    EACH (line, lines) {
        const char *mark = strstr(*line, MARK_SYMBOL);
        if (mark) {
            add_mark(&respelt, strtoul(mark + strlen(MARK_SYMBOL), NULL, 10));
        } else {
            respell_for_elf(&respelt, target->format, *line);
        }
    }
    wide.format = FORMAT_ELF;
    wide.system = "-none-elf";
    AssemblerOutput object = assembler_run(arena, &wide, text_string(&respelt), OUTPUT_OBJECT);
    EACH (complaint, object.complaints) {
        PUSH(arena, plain.complaints, *complaint);
    }
    object.complaints = plain.complaints;
    return object;
}

static const char *tag_of(const char *line) {
    const char *last = NULL;
    for (const char *at = line; (at = strstr(at, TAG)); at++) {
        last = at;
    }
    return last;
}

static const Statement *numbered(const Script *script, size_t number) {
    return number < script->statements.count ? &script->statements.items[number] : NULL;
}

StatementOrigin complaint_origin(const Script *script, const Complaint *complaint) {
    const Statement *innermost = NULL;
    EACH (line, complaint->lines) {
        const char *tag = tag_of(*line);
        const Statement *statement =
            tag ? numbered(script, strtoul(tag + strlen(TAG), NULL, 10)) : NULL;
        if (statement && !statement->is_in_macro) {
            return (StatementOrigin){statement, innermost};
        }
        innermost = innermost ? innermost : statement;
    }
    /* A fault that shows only once all addresses are known has no trail of calls. */
    return (StatementOrigin){innermost};
}

const char *complaint_text(Arena *arena, const Complaint *complaint) {
    const char *line = complaint->lines.count ? complaint->lines.items[0] : "";
    const char *tag = tag_of(line);
    const char *text = copy_bytes(arena, line, tag ? (size_t)(tag - line) : strlen(line));
    return strings_join(arena, strings_split(arena, text, " \t"), " ");
}

static uint32_t word_at(const Image *image, const ImageSection *section, uint64_t offset) {
    uint32_t value = 0;
    for (unsigned index = 0; index < 4; index++) {
        value = value << 8 | section->bytes[offset + (image->is_big_endian ? index : 3 - index)];
    }
    return value;
}

static int compare_marks(const void *left, const void *right) {
    const Mark *first = left;
    const Mark *second = right;
    if (first->section != second->section) {
        return first->section < second->section ? -1 : 1;
    }
    if (first->address != second->address) {
        return first->address < second->address ? -1 : 1;
    }
    return (first->order > second->order) - (first->order < second->order);
}

static void read_marks(Arena *arena, const Script *script, const Image *image,
                       const ImageSection *section, MarkList *marks) {
    StatementOrigin origin = {0};
    EACH (relocation, section->relocations) {
        uint64_t offset = relocation->address;
        if (offset % MARK_SIZE != 4 || offset + 4 > section->size || !relocation->symbol) {
            continue;
        }
        const Statement *statement = numbered(script, word_at(image, section, offset - 4));
        origin = statement && statement->is_in_macro
                     ? (StatementOrigin){origin.statement, statement}
                     : (StatementOrigin){statement};
        uint64_t addend = abi_of(image)->has_addends ? (uint64_t)relocation->addend
                                                     : word_at(image, section, offset);
        PUSH(arena, *marks,
             (Mark){relocation->symbol->section, relocation->symbol->address + addend, marks->count,
                    origin});
    }
}

MarkList marks_take(Arena *arena, const Script *script, Image *image) {
    MarkList marks = {0};
    EACH (section, image->sections) {
        if (equal(section->name, MARK_SECTION) && section->bytes) {
            read_marks(arena, script, image, section, &marks);
            *section = (ImageSection){section->name};
        }
    }
    SORT(marks, compare_marks);
    return marks;
}

StatementOrigin origin_at(MarkList marks, const ImageSection *section, uint64_t address) {
    Mark key = {section, address, SIZE_MAX};
    size_t low = 0;
    for (size_t high = marks.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_marks(&marks.items[middle], &key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low && marks.items[low - 1].section == section) {
        return marks.items[low - 1].origin;
    }
    return low < marks.count && marks.items[low].section == section ? marks.items[low].origin
                                                                    : (StatementOrigin){0};
}
