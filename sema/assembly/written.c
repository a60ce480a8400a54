#include "sema/assembly/written.h"

#include "sema/ast/meaning.h"
#include "sema/source/macros.h"
#include "support/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_MACRO = 4 };

/* Reads what follows a backslash. Returns -1 for a line splice. */
static int read_escape(const char **at) {
    static const char letters[] = "abefnrtv";
    static const char values[] = "\a\b\033\f\n\r\t\v";
    char digits[4] = {0};
    const char *start = *at;
    if (*start == '\r' || *start == '\n') {
        *at += 1 + (start[0] == '\r' && start[1] == '\n');
        return -1;
    }
    bool is_hex = *start == 'x';
    size_t size = strspn(start + is_hex, is_hex ? "0123456789abcdefABCDEF" : "01234567");
    size = size < 3 ? size : 3;
    if (size) {
        memcpy(digits, start + is_hex, size);
        *at += is_hex + size;
        return (unsigned char)strtoul(digits, NULL, is_hex ? 16 : 8);
    }
    const char *letter = strchr(letters, *(*at)++);
    return (unsigned char)(letter && *letter ? values[letter - letters] : *start);
}

const char *literal_value(Arena *arena, Token literal, BytePlaces *places) {
    const char *at = memchr(literal.start, '"', literal.size);
    const char *end = literal.start + literal.size - 1;
    bool is_raw = at && at > literal.start && at[-1] == 'R';
    size_t delimiter = is_raw ? strcspn(at, "(") : 0;
    Text value = {.arena = arena};
    for (at = at ? at + delimiter + 1 : end, end -= delimiter; at < end;) {
        const char *place = at++;
        int byte = *place == '\\' && !is_raw ? read_escape(&at) : (unsigned char)*place;
        if (byte > 0 && !(is_raw && byte == '\r')) {
            text_add_bytes(&value, &(char){(char)byte}, 1);
            if (places) {
                PUSH(arena, *places, place);
            }
        }
    }
    return text_string(&value);
}

typedef struct {
    Arena *arena;
    Source *source;
    const SourceFile *lines; /* or NULL */
    Lexer lexer;
    Macros *macros;
} TextWalk;

static Place place_of(const TextWalk *walk, const char *byte) {
    return (Place){walk->source, (unsigned)(byte - walk->source->bytes)};
}

static bool is_skipped(const TextWalk *walk, Token token) {
    unsigned line =
        walk->lines && walk->lines->skipped.count ? place_line(place_of(walk, token.start)) : 0;
    for (size_t index = 0; line && index < walk->lines->skipped.count; index++) {
        SkippedLines lines = walk->lines->skipped.items[index];
        if (lines.first <= line && line <= lines.last) {
            return true;
        }
    }
    return false;
}

/* Passes over directives and what they leave out. `has_directives` is set if there are any. */
static Token next_token(TextWalk *walk, bool *has_directives) {
    for (;;) {
        Token token = lexer_next(&walk->lexer);
        if (token.opens_line && token_is(token, "#")) {
            *has_directives = true;
            while (lexer_next_in_line(&walk->lexer).kind) {
            }
        } else if (!token.kind || !*has_directives || !is_skipped(walk, token)) {
            return token;
        }
    }
}

/* How far the template has been traced to the text. */
typedef struct {
    const char *template;
    unsigned *offsets;
    size_t done;
} Alignment;

static void attribute(const TextWalk *walk, Alignment *alignment, const char *end,
                      const char *written) {
    for (; alignment->template + alignment->done < end; alignment->done++) {
        alignment->offsets[alignment->done] = place_of(walk, written).offset;
    }
}

/* Past the last literal of the macro's definition, if the template has those from `at` on. */
static const char *past_macro(const TextWalk *walk, Token name, const char *at, unsigned depth) {
    Place definition =
        macro_own_definition(walk->macros, copy_bytes(walk->arena, name.start, name.size));
    Lexer lexer = place_lexer(definition);
    lexer_next(&lexer);
    for (Token token; (token = lexer_next_in_line(&lexer)).kind;) {
        if (token.kind == TOKEN_LITERAL) {
            const char *value = literal_value(walk->arena, token, NULL);
            const char *found = strstr(at, value);
            at = found ? found + strlen(value) : at;
        } else if (token.kind == TOKEN_WORD && depth < DEEPEST_MACRO) {
            at = past_macro(walk, token, at, depth + 1);
        }
    }
    return at;
}

/* The literals are found in the template in their order. What lies between them comes from the
 * macros that are used there. Returns the token after the template. */
static Token align_template(TextWalk *walk, Alignment alignment) {
    Token macro = {0};
    bool has_directives = false;
    Token token;
    while ((token = next_token(walk, &has_directives)).kind && !strchr(":)", token.start[0])) {
        const char *rest = alignment.template + alignment.done;
        if (token_is(token, "(")) {
            lexer_skip_group(&walk->lexer);
            continue;
        }
        if (macro.kind) {
            rest = past_macro(walk, macro, rest, 0);
            attribute(walk, &alignment, rest, macro.start);
        }
        if (token.kind != TOKEN_LITERAL) {
            macro = token;
            continue;
        }
        BytePlaces places = {0};
        const char *found = strstr(rest, literal_value(walk->arena, token, &places));
        if (found) {
            attribute(walk, &alignment, found, macro.kind ? macro.start : token.start);
            EACH (byte, places) {
                alignment.offsets[alignment.done++] = place_of(walk, *byte).offset;
            }
        }
        macro = (Token){0};
    }
    if (macro.kind) {
        attribute(walk, &alignment, strchr(alignment.template, '\0'), macro.start);
    }
    return token;
}

/* A macro among the parts may hide colons, which shows in the number of operands. */
static void find_operands(TextWalk *walk, AsmStatement *statement, Token token,
                          const char *last_end) {
    size_t seen = 0;
    unsigned part = ASM_TEMPLATE;
    bool has_macro = false;
    bool has_directives = false;
    bool is_part_empty = true;
    for (; token.kind && !token_is(token, ")"); token = next_token(walk, &has_directives)) {
        unsigned colons = token.start[0] == ':' ? (unsigned)token.size : 0;
        if (part + colons > ASM_CLOBBERS) {
            /* The clobbers of `asm goto` may lie between the halves of one "::". */
            last_end = part < ASM_CLOBBERS ? token.start + 1 : last_end;
            part = ASM_CLOBBERS;
            break;
        }
        part += colons;
        is_part_empty = colons > 0;
        has_macro |= token.kind == TOKEN_WORD && part < ASM_CLOBBERS;
        if (token_is(token, "[")) {
            lexer_next(&walk->lexer);
        } else if (token_is(token, "(")) {
            lexer_skip_group(&walk->lexer);
        } else if (token.kind == TOKEN_LITERAL && part < ASM_CLOBBERS && !has_macro &&
                   seen < statement->operands.count &&
                   equal(literal_value(walk->arena, token, NULL),
                         statement->operands.items[seen].constraint)) {
            statement->operands.items[seen++].written_at = place_of(walk, token.start);
        }
        last_end = walk->lexer.at;
    }
    bool is_whole = part == ASM_CLOBBERS ||
                    (!has_macro && !statement->clobbers.count && seen == statement->operands.count);
    if (token.kind && is_whole && !has_directives) {
        statement->clobbers_end = place_of(walk, last_end);
        statement->colons = part;
        statement->needs_comma =
            part == ASM_CLOBBERS && !is_part_empty && statement->clobbers.count;
    }
}

bool written_parts_vary(Reading *reading, const AsmStatement *statement, bool counts_template) {
    Place site = statement->site.place;
    Lexer lexer = place_lexer(site);
    while (lexer_next(&lexer).kind == TOKEN_WORD) {
    }
    bool is_counted = counts_template;
    bool is_in_template = true;
    unsigned depth = 1;
    for (Token token; depth && (token = lexer_next(&lexer)).kind;) {
        is_in_template &= !(depth == 1 && token.start[0] == ':');
        is_counted |= !is_in_template;
        depth += token_is(token, "(") - token_is(token, ")");
        bool is_operand = !is_in_template && depth > 1;
        if (is_counted &&
            (token_is(token, "#") || (!is_operand && !has_fixed_meaning(reading, site, token)))) {
            return true;
        }
    }
    /* Without a colon, a % in another build's template would come to mean something else. */
    return is_in_template && !counts_template && written_parts_vary(reading, statement, true);
}

void find_written_parts(Reading *reading, AsmStatement *statement) {
    Place place = statement->site.place;
    size_t size = strlen(statement->template);
    unsigned *offsets = NEW_ARRAY(reading->arena, unsigned, size + 1);
    for (size_t index = 0; index <= size; index++) {
        offsets[index] = place.offset;
    }
    statement->offsets = offsets;
    TextWalk walk = {reading->arena, place.source, NULL, place_lexer(place),
                     reading->parsed->macros};
    EACH (file, reading->facts.files) {
        walk.lines = file->source == place.source ? &file->lines : walk.lines;
    }
    Token keyword = lexer_next(&walk.lexer);
    Token token = keyword;
    while (token.kind == TOKEN_WORD) {
        token = lexer_next(&walk.lexer);
    }
    if (!token_is(token, "(")) {
        return;
    }
    /* A macro may stand for the keyword, or take the template as its argument. */
    token = align_template(&walk, (Alignment){statement->template, offsets});
    if (is_among(copy_bytes(reading->arena, keyword.start, keyword.size), "asm __asm __asm__")) {
        find_operands(&walk, statement, token, token.start);
    }
}
