#include "sema/assembler/other_formats.h"

#include "support/words.h"

#include <string.h>

static size_t name_size(const char *at) {
    size_t size = 0;
    while (is_word_byte(at[size]) || at[size] == '.' || at[size] == '$') {
        size++;
    }
    return size;
}

/* Drops the underscore before each symbol, and turns `name@PAGEOFF` into `:lo12:name`. */
static void add_apple_operands(Text *out, const char *at) {
    while (*at) {
        size_t size = name_size(at);
        if (!size) {
            text_add_bytes(out, at++, 1);
            continue;
        }
        size_t suffix = at[size] == '@' ? 1 + name_size(at + size + 1) : 0;
        const char *kind = copy_bytes(out->arena, at + size, suffix);
        text_add(out, equal(kind, "@PAGEOFF")                ? ":lo12:"
                      : ends_with(kind, "PAGEOFF")           ? ":got_lo12:"
                      : is_among(kind, "@GOTPAGE @TLVPPAGE") ? ":got:"
                                                             : "");
        size_t skipped = at[0] == '_' && size > 1 && (at[1] < '0' || at[1] > '9');
        text_add_bytes(out, at + skipped, size - skipped);
        at += size + suffix;
    }
}

static void add_line(Text *out, ObjectFormat format, const char *head, const char *rest,
                     const char *tail) {
    text_add(out, head);
    if (format == FORMAT_MACH_O) {
        add_apple_operands(out, rest);
    } else {
        text_add(out, rest);
    }
    text_printf(out, "%s\n", tail);
}

/* LLVM keeps comments, each after its target's own mark. */
static const char *without_comment(Arena *arena, const char *line) {
    const char *end = line;
    while (*end && *end != ';' && !starts_with(end, "//") &&
           !(*end == '@' && (end == line || end[-1] == '\t' || end[-1] == ' '))) {
        end++;
    }
    return copy_bytes(arena, line, (size_t)(end - line));
}

void respell_for_elf(Text *out, ObjectFormat format, const char *line) {
    static const char shared[] = ".text .data .bss .p2align .byte .short .hword .long .word .quad "
                                 ".xword .ascii .asciz .space "
                                 ".zero .fill .inst .inst.n .inst.w .code .syntax .set .weak";
    line += strspn(line, " \t");
    line = starts_with(line, ".asci") ? line : without_comment(out->arena, line);
    size_t size = name_size(line);
    const char *head = copy_bytes(out->arena, line, size);
    const char *rest = line + size;
    if (line[0] != '.' || *rest == ':' || is_among(head, shared)) {
        add_line(out, format, "", line, "");
    } else if (equal(head, ".section")) {
        bool is_code =
            strstr(rest, "__text") || strstr(rest, "pure_instructions") || strstr(rest, ".text");
        text_add(out, is_code ? ".text\n" : ".data\n");
    } else if (is_among(head, ".globl .private_extern") && !strchr(rest, '@')) {
        /* A comment may follow the name. */
        size_t blanks = strspn(rest, " \t");
        rest = copy_bytes(out->arena, rest, blanks + name_size(rest + blanks));
        add_line(out, format, ".globl", rest, "");
        add_line(out, format, ".type", rest, ", %function");
        if (!equal(head, ".globl")) {
            add_line(out, format, ".hidden", rest, "");
        }
    } else if (equal(head, ".thumb_func")) {
        text_add(out, ".thumb_func\n");
    }
}
