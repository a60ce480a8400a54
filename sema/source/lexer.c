#include "sema/source/lexer.h"

#include "support/list.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

static bool looks_at(const Lexer *lexer, const char *text) {
    size_t size = strlen(text);
    return (size_t)(lexer->end - lexer->at) >= size && memcmp(lexer->at, text, size) == 0;
}

static bool skip_splice(Lexer *lexer) {
    if (*lexer->at != '\\') {
        return false;
    }
    Lexer rest = {lexer->at + 1, lexer->end};
    while (rest.at < rest.end && (*rest.at == ' ' || *rest.at == '\t')) {
        rest.at++;
    }
    size_t size = looks_at(&rest, "\r\n") ? 2 : looks_at(&rest, "\n") || looks_at(&rest, "\r");
    lexer->at = size ? rest.at + size : lexer->at;
    return size != 0;
}

static void skip_past(Lexer *lexer, size_t opening, const char *closing, size_t closing_size) {
    const char *from = lexer->at + opening;
    const char *found = memmem(from, (size_t)(lexer->end - from), closing, closing_size);
    lexer->at = found ? found + closing_size : lexer->end;
}

static void skip_space(Lexer *lexer) {
    while (lexer->at < lexer->end) {
        char byte = *lexer->at;
        if (byte == '\n' || byte == '\r') {
            lexer->is_mid_line = false;
            lexer->at++;
        } else if ((unsigned char)byte <= ' ') {
            lexer->at++;
        } else if (byte == '/' && looks_at(lexer, "/*")) {
            skip_past(lexer, 2, "*/", 2);
        } else if (byte == '/' && looks_at(lexer, "//")) {
            while (lexer->at < lexer->end && *lexer->at != '\n' && *lexer->at != '\r') {
                lexer->at += *lexer->at == '\\' && skip_splice(lexer) ? 0 : 1;
            }
        } else if (byte != '\\' || !skip_splice(lexer)) {
            return;
        }
    }
}

/* An unclosed quote ends with its line, as in the prose of an #error. */
static void skip_quoted(Lexer *lexer) {
    char quote = *lexer->at++;
    while (lexer->at < lexer->end && *lexer->at != '\n') {
        if (skip_splice(lexer)) {
            continue;
        }
        char byte = *lexer->at++;
        if (byte == quote) {
            return;
        }
        lexer->at += byte == '\\' && lexer->at < lexer->end;
    }
}

static void skip_raw_string(Lexer *lexer) {
    char closing[20] = ")";
    size_t size = 1;
    for (; size < 17 && lexer->at + size < lexer->end && lexer->at[size] != '('; size++) {
        closing[size] = lexer->at[size];
    }
    closing[size] = '"';
    skip_past(lexer, 1, closing, size + 1);
}

static TokenKind skip_word(Lexer *lexer) {
    const char *start = lexer->at;
    bool is_number = *start >= '0' && *start <= '9';
    while (lexer->at < lexer->end &&
           (is_word_byte(*lexer->at) || (is_number && (*lexer->at == '.' || *lexer->at == '\'')))) {
        lexer->at++;
    }
    if (!is_number && lexer->at[-1] == 'R' && lexer->at - start <= 3 && looks_at(lexer, "\"")) {
        skip_raw_string(lexer);
        return TOKEN_LITERAL;
    }
    return is_number ? TOKEN_NUMBER : TOKEN_WORD;
}

static void skip_mark(Lexer *lexer) {
    char first = *lexer->at++;
    if (lexer->at < lexer->end && *lexer->at == first && strchr("&|<>+-#:", first)) {
        lexer->at++;
        if (first != '<' && first != '>') {
            return;
        }
    }
    if (lexer->at < lexer->end && *lexer->at == '=' && strchr("&|<>+-*/%^!=", first)) {
        lexer->at++;
    }
}

Token lexer_next(Lexer *lexer) {
    skip_space(lexer);
    Token token = {.start = lexer->at, .opens_line = !lexer->is_mid_line};
    if (lexer->at == lexer->end) {
        return token;
    }
    lexer->is_mid_line = true;
    if (is_word_byte(*lexer->at)) {
        token.kind = skip_word(lexer);
    } else if (*lexer->at == '"' || *lexer->at == '\'') {
        token.kind = TOKEN_LITERAL;
        skip_quoted(lexer);
    } else {
        token.kind = TOKEN_MARK;
        skip_mark(lexer);
    }
    token.size = (size_t)(lexer->at - token.start);
    return token;
}

Token lexer_next_in_line(Lexer *lexer) {
    Lexer ahead = *lexer;
    Token token = lexer_next(&ahead);
    if (token.opens_line || token.kind == TOKEN_END) {
        return (Token){.start = lexer->at};
    }
    *lexer = ahead;
    return token;
}

bool lexer_skip_group(Lexer *lexer) {
    for (int depth = 1; depth > 0;) {
        Token token = lexer_next(lexer);
        if (token.kind == TOKEN_END) {
            return false;
        }
        depth += (int)token_is(token, "(") - (int)token_is(token, ")");
    }
    return true;
}

bool token_is_among(Token token, const char *names) {
    char word[64] = "";
    memcpy(word, token.start, token.size < sizeof word ? token.size : sizeof word - 1);
    return token.kind == TOKEN_WORD && is_among(word, names);
}

static bool splits_token(char before, char after) {
    return (is_word_byte(before) && is_word_byte(after)) || (before == '#' && after == '#') ||
           (before == '/' && (after == '*' || after == '/')) || (before == '*' && after == '/') ||
           (before == '%' && after == ':');
}

bool lexer_may_err(Lexer text) {
    static const char *const rare[] = {"%:", "?\?=", "?\?/"};
    const char *start = text.at;
    for (size_t index = 0; index < COUNT_OF(rare); index++) {
        if (memmem(start, (size_t)(text.end - start), rare[index], strlen(rare[index]))) {
            return true;
        }
    }
    for (const char *slash; (slash = memchr(text.at, '\\', (size_t)(text.end - text.at)));) {
        for (text.at = slash; text.at < text.end && skip_splice(&text);) {
        }
        if (text.at == slash) {
            text.at++;
        } else if (slash > start && text.at < text.end && splits_token(slash[-1], *text.at)) {
            return true;
        }
    }
    return false;
}
