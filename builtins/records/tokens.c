/* Splits a record file into tokens. Conditions are not evaluated: they only mark its sections. */
#include "builtins/records/tokens.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_STRING = 2048 };

void tokens_fail(Tokens *tokens, unsigned line, const char *pattern, ...) {
    if (!tokens->error) {
        va_list arguments;
        va_start(arguments, pattern);
        const char *message = format_list(tokens->arena, pattern, arguments);
        va_end(arguments);
        tokens->error = format(tokens->arena, "%s:%u: %s", tokens->path, line, message);
    }
    tokens->token = (RecordToken){TOKEN_END, "", NULL, line};
}

static bool is_at(const Tokens *tokens, const char *text) {
    return tokens->at < tokens->end && starts_with(tokens->at, text);
}

static void pass(Tokens *tokens, size_t size) {
    for (; size; size--) {
        tokens->line += *tokens->at++ == '\n';
    }
}

/* Passes the rest of a line and of its continuations. */
static void pass_line(Tokens *tokens) {
    while (tokens->at < tokens->end && *tokens->at != '\n' && *tokens->at != '\r') {
        pass(tokens, is_at(tokens, "\\\r\n") ? 3 : is_at(tokens, "\\\n") ? 2 : 1);
    }
}

static const char *read_comment(Tokens *tokens) {
    const char *start = tokens->at + 2;
    const char *close = memmem(start, (size_t)(tokens->end - start), "*/", 2);
    if (!close) {
        tokens_fail(tokens, tokens->line, "this comment is never closed");
        return NULL;
    }
    pass(tokens, (size_t)(close + 2 - tokens->at));
    return copy_bytes(tokens->arena, start, (size_t)(close - start));
}

static void define_macro(Tokens *tokens, Tokens *directive) {
    const char *name = tokens_word(directive);
    const char *value = tokens_string(directive);
    if (!directive->error && directive->token.kind == TOKEN_END) {
        map_put(tokens->arena, tokens->macros, name, value);
    }
}

static void close_condition(Tokens *tokens, unsigned line) {
    if (!tokens->open_conditions.count) {
        tokens_fail(tokens, line, "#endif has no #if");
    } else if (tokens->open_conditions.count-- == tokens->section_depth) {
        tokens->section = "";
        tokens->section_depth = 0;
    }
}

static void read_directive(Tokens *tokens) {
    unsigned line = tokens->line;
    const char *start = ++tokens->at;
    pass_line(tokens);
    /* Cut at any further '#', so that directives do not nest. */
    const char *hash = memchr(start, '#', (size_t)(tokens->at - start));
    size_t size = (size_t)((hash ? hash : tokens->at) - start);
    Buffer text = {tokens->path, copy_bytes(tokens->arena, start, size), size};
    Tokens directive = tokens_open(tokens->arena, &text, tokens->macros);
    const char *name = tokens_word(&directive);
    if (equal(name, "if") || equal(name, "ifdef") || equal(name, "ifndef")) {
        PUSH(tokens->arena, tokens->open_conditions, line);
        if (equal(name, "ifdef") && starts_with(directive.token.text, "GET_")) {
            tokens->section = directive.token.text;
            tokens->section_depth = (unsigned)tokens->open_conditions.count;
        }
        if (equal(name, "if") && equal(directive.token.text, "0")) {
            tokens_fail(tokens, line, "#if 0 is not supported; put the records in a comment");
        }
    } else if (equal(name, "endif")) {
        close_condition(tokens, line);
    } else if (equal(name, "define")) {
        define_macro(tokens, &directive);
    } else if (!equal(name, "undef") && !equal(name, "include") && !equal(name, "pragma") &&
               !equal(name, "else") && !equal(name, "elif")) {
        tokens_fail(tokens, line, "unknown directive #%.40s", name);
    }
}

/* Passes all that is not a token, and returns the last block comment. */
static const char *pass_layout(Tokens *tokens) {
    const char *comment = NULL;
    while (tokens->at < tokens->end && !tokens->error) {
        if (isspace((unsigned char)*tokens->at) || is_at(tokens, "\\\n") || is_at(tokens, "\\\r")) {
            pass(tokens, 1);
        } else if (is_at(tokens, "//")) {
            pass_line(tokens);
        } else if (is_at(tokens, "/*")) {
            comment = read_comment(tokens);
        } else if (is_at(tokens, "#")) {
            read_directive(tokens);
        } else {
            break;
        }
    }
    return comment;
}

static void take(Tokens *tokens, RecordTokenKind kind, size_t size) {
    tokens->token.kind = kind;
    tokens->token.text = copy_bytes(tokens->arena, tokens->at, size);
    tokens->at += size;
}

static void read_token(Tokens *tokens) {
    unsigned char first = (unsigned char)*tokens->at;
    size_t size = 0;
    if (is_word_byte(*tokens->at)) {
        while (is_word_byte(tokens->at[size])) {
            size++;
        }
        take(tokens, TOKEN_WORD, size);
    } else if (first == '"') {
        size = strcspn(++tokens->at, "\"\r\n");
        take(tokens, TOKEN_STRING, size);
        if (*tokens->at == '"') {
            tokens->at++;
        } else {
            tokens_fail(tokens, tokens->line, "this string is never closed");
        }
    } else if (first > ' ' && first < 0x7f) {
        take(tokens, TOKEN_MARK, is_at(tokens, "::") ? 2 : 1);
    } else {
        tokens_fail(tokens, tokens->line,
                    "stray byte 0x%02x: outside comments, records are plain ASCII", first);
    }
}

void tokens_advance(Tokens *tokens) {
    tokens->previous_line = tokens->token.line;
    const char *comment = pass_layout(tokens);
    tokens->token = (RecordToken){TOKEN_END, "", comment, tokens->line};
    if (tokens->at < tokens->end && !tokens->error) {
        read_token(tokens);
    }
}

Tokens tokens_open(Arena *arena, const Buffer *file, Map *macros) {
    Tokens tokens = {
        .arena = arena,
        .path = file->path,
        .at = file->bytes + byte_order_mark_size(file->bytes, file->size),
        .end = file->bytes + file->size,
        .line = 1,
        .section = "",
        .macros = macros,
    };
    tokens_advance(&tokens);
    return tokens;
}

/* What is missing at the end of a line is that line's fault, not the next one's. */
void tokens_fail_expecting(Tokens *tokens, const char *expected) {
    const RecordToken *token = &tokens->token;
    const char *found = token->kind == TOKEN_END ? "the end of the file"
                                                 : format(tokens->arena, "'%.60s'", token->text);
    tokens_fail(tokens, tokens->previous_line ? tokens->previous_line : token->line,
                "expected %s, found %s", expected, found);
}

bool tokens_accept(Tokens *tokens, const char *text) {
    if (tokens->token.kind == TOKEN_STRING || !equal(tokens->token.text, text)) {
        return false;
    }
    tokens_advance(tokens);
    return true;
}

void tokens_expect(Tokens *tokens, const char *texts) {
    StringList wanted = strings_split(tokens->arena, texts, " ");
    EACH (text, wanted) {
        if (!tokens_accept(tokens, *text)) {
            tokens_fail_expecting(tokens, format(tokens->arena, "'%s'", *text));
        }
    }
}

const char *tokens_word(Tokens *tokens) {
    if (tokens->token.kind != TOKEN_WORD || isdigit((unsigned char)*tokens->token.text)) {
        tokens_fail_expecting(tokens, "a name");
    }
    const char *word = tokens->token.text;
    tokens_advance(tokens);
    return word;
}

uint64_t tokens_number(Tokens *tokens, uint64_t largest) {
    const char *text = tokens->token.text;
    char *suffix = NULL;
    errno = 0;
    uint64_t number = strtoull(text, &suffix, 0);
    bool overflows = errno == ERANGE;
    if (tokens->token.kind != TOKEN_WORD || suffix == text || suffix[strspn(suffix, "uUlL")]) {
        tokens_fail_expecting(tokens, "a number");
    } else if (overflows || number > largest) {
        tokens_fail(tokens, tokens->token.line, "%.40s is too large", text);
    }
    tokens_advance(tokens);
    return tokens->error ? 0 : number;
}

const char *tokens_string(Tokens *tokens) {
    Text joined = {.arena = tokens->arena};
    do {
        const RecordToken *token = &tokens->token;
        const char *piece =
            token->kind == TOKEN_STRING ? token->text : map_get(tokens->macros, token->text);
        if (!piece) {
            tokens_fail_expecting(tokens, "a string, or a macro that is defined as one");
        } else if (joined.size + strlen(piece) > LONGEST_STRING) {
            tokens_fail(tokens, token->line, "this string is too long");
        } else {
            text_add(&joined, piece);
            tokens_advance(tokens);
        }
    } while (tokens->token.kind == TOKEN_STRING || map_get(tokens->macros, tokens->token.text));
    return text_string(&joined);
}
