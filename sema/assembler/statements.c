#include "sema/assembler/statements.h"

#include "support/words.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Script *script;
    char *bytes; /* a terminated copy of the line, in which block comments become blanks */
    size_t line;
} ScriptLine;

static bool is_apple_aarch64(const AssemblerTarget *target) {
    return target->set == SET_A64 && target->format == FORMAT_MACH_O;
}

static bool opens_comment(const AssemblerTarget *target, const char *start, const char *at) {
    if (*at == '@') {
        return target->set != SET_A64 && (at == start || at[-1] != '\\');
    }
    return starts_with(at, "//") || (*at == ';' && is_apple_aarch64(target)) ||
           (*at == '#' && at == start + strspn(start, " \t"));
}

static size_t separator_size(const AssemblerTarget *target, const char *at) {
    return is_apple_aarch64(target) ? (starts_with(at, "%%") ? 2 : 0) : *at == ';';
}

/* Past a string or a character constant, or else past one byte. */
static char *skip_token(char *at) {
    if (*at == '"') {
        for (at++; *at && *at != '"'; at++) {
            at += *at == '\\' && at[1];
        }
        return at + (*at == '"');
    }
    size_t escape = at[0] == '\'' && at[1] == '\\';
    return at[0] == '\'' && at[1 + escape] && at[2 + escape] == '\'' ? at + 3 + escape : at + 1;
}

static void add(ScriptLine *line, const char *start, const char *end, bool is_label) {
    Script *script = line->script;
    size_t size = 0;
    while (!is_label && start + size < end && (is_word_byte(start[size]) || start[size] == '.')) {
        size++;
    }
    /* A macro's argument may be the mnemonic. */
    char *head = copy_bytes(script->arena, start, size || is_label ? size : 1);
    for (char *at = head; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    PUSH(script->arena, script->statements,
         (Statement){copy_bytes(script->arena, start, (size_t)(end - start)), head, line->line,
                     (size_t)(start - line->bytes), script->macro_depth > 0});
    if (head[0] == '.') {
        script->macro_depth += equal(head, ".macro");
        script->macro_depth -= script->macro_depth && is_among(head, ".endm .endmacro");
    }
}

/* In a macro's body, a label may be made of arguments: `\name\()_\@:`. */
static size_t label_size(const char *start, const char *end) {
    const char *at = start;
    while (at < end && (is_word_byte(*at) || strchr(".$\\()@&", *at))) {
        at++;
    }
    return at > start && at < end && *at == ':' ? (size_t)(at + 1 - start) : 0;
}

static void add_with_labels(ScriptLine *line, const char *start, const char *end) {
    while (end > start && isspace((unsigned char)end[-1])) {
        end--;
    }
    while (start < end) {
        if (isspace((unsigned char)*start)) {
            start++;
            continue;
        }
        size_t label = label_size(start, end);
        add(line, start, label ? start + label : end, label > 0);
        start = label ? start + label : end;
    }
}

static char *blank_comment(Script *script, char *at) {
    char *close = strstr(at, "*/");
    size_t size = close ? (size_t)(close + 2 - at) : strlen(at);
    memset(at, ' ', size);
    script->is_in_comment = !close;
    return at + size;
}

void script_add_line(Script *script, const char *bytes, size_t size, size_t number) {
    ScriptLine line = {script, copy_bytes(script->arena, bytes, size), number};
    char *start = line.bytes;
    char *at = script->is_in_comment ? blank_comment(script, start) : start;
    while (*at) {
        size_t separator = separator_size(script->target, at);
        if (starts_with(at, "/*")) {
            script->comment_line = number;
            script->comment_offset = (size_t)(at - line.bytes);
            memset(at, ' ', 2);
            at = blank_comment(script, at);
        } else if (separator) {
            add_with_labels(&line, start, at);
            start = at += separator;
        } else if (!opens_comment(script->target, start, at)) {
            at = skip_token(at);
        } else if (*at == '@' && starts_with(start + strspn(start, " \t"), ".symver")) {
            at++;
        } else {
            break;
        }
    }
    add_with_labels(&line, start, at);
}

void script_finish(Script *script) {
    if (script->is_in_comment) {
        PUSH(script->arena, script->statements,
             (Statement){"/*", "", script->comment_line, script->comment_offset});
    }
}

const char *statement_operands(const Statement *statement) {
    const char *rest = statement->text + strlen(statement->head);
    return rest + strspn(rest, " \t");
}

bool statement_chooses_features(const Statement *statement) {
    return statement->head[0] == '.' &&
           is_among(statement->head, ".arch .arch_extension .cpu .fpu");
}

bool statement_may_emit(const Statement *statement) {
    static const char silent[] =
        ".if* .else* .endif .macro .endm .endmacro .exitm .purgem .rep .rept .irp .irpc .endr .set "
        ".equ .unreq .cfi_* .seh_* .type .size .globl .global .hidden .weak .thumb_func .loc .file "
        ".align .p2align .balign .ascii .asciz .string .text .data .bss .section .pushsection "
        ".popsection .previous .altmacro .noaltmacro .arch .arch_extension .cpu .fpu .float "
        ".double "
        ".def .scl .endef";
    return statement->head[0] && (statement->head[0] != '.' || !is_among(statement->head, silent));
}
