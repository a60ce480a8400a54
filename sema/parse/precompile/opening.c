#include "sema/parse/precompile/opening.h"

#include "sema/parse/precompile/library.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

typedef struct {
    Token keyword, operand;
    const char *text; /* NULL if the next line is no directive, or one that we may misread */
    const char *start, *end;
} OpeningDirective;

static Lexer lexer_of(Buffer text) {
    return (Lexer){text.bytes + byte_order_mark_size(text.bytes, text.size),
                   text.bytes + text.size};
}

static OpeningDirective next_directive(Arena *arena, Lexer *lexer) {
    const char *before = lexer->at;
    Token hash = lexer_next(lexer);
    if (!token_is(hash, "#")) {
        return (OpeningDirective){0};
    }
    OpeningDirective directive = {.keyword = lexer_next_in_line(lexer), .start = hash.start};
    directive.operand = lexer_next_in_line(lexer);
    while (lexer_next_in_line(lexer).kind) {
    }
    Lexer ahead = *lexer;
    directive.end = lexer_next(&ahead).start;
    if (!lexer_may_err((Lexer){before, directive.end})) {
        directive.text = copy_bytes(arena, hash.start, (size_t)(lexer->at - hash.start));
    }
    return directive;
}

/* Not a computed one, nor one with a slash that our lexer took for a comment. */
static bool is_plain_include(OpeningDirective directive) {
    return token_is(directive.keyword, "include") &&
           (token_is(directive.operand, "<") || directive.operand.kind == TOKEN_LITERAL) &&
           (ends_with(directive.text, ">") || ends_with(directive.text, "\""));
}

static bool tests_a_flag(OpeningDirective directive, StringList flags) {
    Token name = directive.operand;
    EACH (flag, flags) {
        const char *defined = after_prefix(*flag, "-D");
        if (defined && strcspn(defined, "=") == name.size &&
            memcmp(defined, name.start, name.size) == 0) {
            return token_is(directive.keyword, "ifdef") ||
                   (token_is(directive.keyword, "if") && !ends_with(defined, "=0"));
        }
    }
    return false;
}

bool takes_prefix(const Unit *unit) {
    return !strings_contain(unit->flags, "-include") && !strings_contain(unit->flags, "-imacros");
}

Opening opening_of(Arena *arena, Buffer text, StringList flags) {
    Opening opening = {0};
    Lexer lexer = lexer_of(text);
    bool is_in_condition = false;
    for (OpeningDirective directive; (directive = next_directive(arena, &lexer)).text;) {
        if (is_in_condition ? token_is(directive.keyword, "endif")
                            : tests_a_flag(directive, flags)) {
            is_in_condition = !is_in_condition;
        } else if (!token_is(directive.keyword, "define") && !is_plain_include(directive)) {
            break;
        }
        PUSH(arena, opening.lines, directive.text);
        PUSH(arena, opening.ends, (size_t)(directive.end - text.bytes));
    }
    return opening;
}

static Token keyword_of(const char *line) {
    Lexer lexer = {line + 1, line + strlen(line)};
    return lexer_next(&lexer);
}

bool may_end_prefix(StringList lines, size_t length) {
    bool is_in_condition = false;
    bool may_end = false;
    for (size_t index = 0; index < length; index++) {
        Token keyword = keyword_of(lines.items[index]);
        may_end = token_is(keyword, "include") || token_is(keyword, "endif");
        is_in_condition ^= !token_is(keyword, "include") && !token_is(keyword, "define");
    }
    return may_end && !is_in_condition;
}

size_t shared_length(StringList left, StringList right, size_t limit) {
    size_t length = 0;
    while (length < left.count && length < right.count && (!limit || length < limit) &&
           equal(left.items[length], right.items[length])) {
        length++;
    }
    while (length && !may_end_prefix(left, length)) {
        length--;
    }
    return length;
}

const char *included_by(Arena *arena, const char *line) {
    Lexer lexer = {line + 1, line + strlen(line)};
    if (!token_is(lexer_next(&lexer), "include")) {
        return NULL;
    }
    const char *open = lexer_next(&lexer).start;
    return copy_bytes(arena, open, 1 + strcspn(open + 1, "\">"));
}

bool is_assert_include(const char *include) {
    return is_among(include, "<assert.h <cassert");
}

bool is_standard_include(const char *include) {
    return include[0] == '<' && is_standard_header(include + 1);
}

static bool opens_guard(OpeningDirective test, OpeningDirective definition) {
    return test.text && definition.text && token_is(test.keyword, "ifndef") &&
           token_is(definition.keyword, "define") && test.operand.kind == TOKEN_WORD &&
           test.operand.size == definition.operand.size &&
           memcmp(test.operand.start, definition.operand.start, test.operand.size) == 0;
}

Lead lead_of(Arena *arena, Buffer text) {
    Lead lead = {0};
    Lexer lexer = lexer_of(text);
    Lexer ahead = lexer;
    OpeningDirective first = next_directive(arena, &ahead);
    if (first.text && token_is(first.keyword, "pragma") && token_is(first.operand, "once")) {
        lead.guard = "";
        lexer = ahead;
    } else if (opens_guard(first, next_directive(arena, &ahead))) {
        lead.guard = copy_bytes(arena, first.operand.start, first.operand.size);
        lexer = ahead;
    }
    lead.start = (unsigned)(lexer.at - text.bytes);
    LeadInclude next = {0};
    size_t depth = 0;
    for (OpeningDirective directive; (directive = next_directive(arena, &lexer)).text;) {
        if (is_plain_include(directive)) {
            next.include = included_by(arena, directive.text);
            next.offset = (unsigned)(directive.start - text.bytes);
            PUSH(arena, lead.includes, next);
            next.tests = (StringList){0};
        } else if (token_is_among(directive.keyword, "if ifdef ifndef")) {
            PUSH(arena, next.tests, directive.text);
            next.condition = depth++ ? "" : directive.text;
        } else if (depth && token_is(directive.keyword, "endif")) {
            next.condition = --depth ? "" : NULL;
        } else if (!depth || !token_is(directive.keyword, "pragma") ||
                   !token_is(directive.operand, "warning")) {
            break;
        }
    }
    return lead;
}

bool is_flag_test(const char *line, StringList flags) {
    Lexer lexer = {line, line + strlen(line)};
    lexer_next(&lexer);
    OpeningDirective directive = {.keyword = lexer_next(&lexer)};
    do {
        directive.operand = lexer_next(&lexer);
    } while (token_is(directive.operand, "defined") || token_is(directive.operand, "("));
    Token rest = lexer_next(&lexer);
    rest = token_is(rest, ")") ? lexer_next(&lexer) : rest;
    return !rest.kind && tests_a_flag(directive, flags);
}
