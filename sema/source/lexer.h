/* Just enough of C's tokens to read directives and to match brackets in a file's text. */
#ifndef NEONCHECK_SEMA_SOURCE_LEXER_H
#define NEONCHECK_SEMA_SOURCE_LEXER_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_LITERAL, TOKEN_MARK } TokenKind;

typedef struct {
    TokenKind kind;
    const char *start;
    size_t size;
    bool opens_line;
} Token;

typedef struct {
    const char *at, *end;
    bool is_mid_line;
} Lexer;

/* Skips comments and line splices. An operator such as "&&" or "<<=" is one mark. */
Token lexer_next(Lexer *lexer);
/* Gives TOKEN_END, and stays put, at the end of the logical line. */
Token lexer_next_in_line(Lexer *lexer);
/* Reads past the parenthesis that closes the one just read. False if there is none. */
bool lexer_skip_group(Lexer *lexer);
/* Whether the text has what this lexer misreads: a splice inside a token, a digraph, a trigraph. */
bool lexer_may_err(Lexer text);
/* `names` are as for is_among. */
bool token_is_among(Token token, const char *names);

/* Inline, so that the length of a literal is a constant. */
static inline bool token_is(Token token, const char *text) {
    return token.size == strlen(text) && memcmp(token.start, text, token.size) == 0;
}

#endif
