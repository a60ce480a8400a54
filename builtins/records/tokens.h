/* The tokens of a record file, with as much preprocessing as such files need. */
#ifndef NEONCHECK_BUILTINS_RECORDS_TOKENS_H
#define NEONCHECK_BUILTINS_RECORDS_TOKENS_H

#include "support/files.h"
#include "support/map.h"
#include "support/text.h"

#include <stdint.h>

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_MARK } RecordTokenKind;

typedef struct {
    RecordTokenKind kind;
    const char *text;    /* a string's is without its quotes; a number is a word */
    const char *comment; /* the block comment just before it, or NULL */
    unsigned line;
} RecordToken;

/* After the first error, which is kept, every token is TOKEN_END. */
typedef struct {
    Arena *arena;
    const char *path, *at, *end;
    unsigned line, previous_line; /* of `at`, and of the token before `token` */
    RecordToken token;
    const char *section; /* the GET_... macro of the enclosing #ifdef, or "" */
    unsigned section_depth;
    LIST(unsigned) open_conditions; /* the line of each #if */
    Map *macros;                    /* those that stand for strings */
    const char *error;
} Tokens;

Tokens tokens_open(Arena *arena, const Buffer *file, Map *macros);
void tokens_advance(Tokens *tokens);
void tokens_fail(Tokens *tokens, unsigned line, const char *pattern, ...) PRINTF_LIKE(3, 4);
void tokens_fail_expecting(Tokens *tokens, const char *expected);

/* Passes the token if it is that word or mark. */
bool tokens_accept(Tokens *tokens, const char *text);
/* Each of these passes what it names, or fails. `texts` are words and marks between spaces. */
void tokens_expect(Tokens *tokens, const char *texts);
const char *tokens_word(Tokens *tokens);
uint64_t tokens_number(Tokens *tokens, uint64_t largest);
/* Adjacent literals and macros, joined. */
const char *tokens_string(Tokens *tokens);

#endif
