#include "driver/findings/suppression_comments.h"

#include "driver/inputs/languages.h"
#include "driver/settings/choices.h"
#include "sema/source/lexer.h"
#include "support/text.h"

#include <limits.h>
#include <string.h>

enum { NEXT_CODE_LINE = INT_MAX };

/* The text from `at` up to `end`, which need not be terminated. */
typedef struct {
    const char *at, *end;
} Cursor;

typedef struct {
    Arena *arena;
    const SourceText *source;
    DirectiveList found;
} CommentParser;

static bool take(Cursor *cursor, const char *word) {
    size_t size = strlen(word);
    if ((size_t)(cursor->end - cursor->at) < size || memcmp(cursor->at, word, size) != 0) {
        return false;
    }
    cursor->at += size;
    return true;
}

static bool is_at(const Cursor *cursor, const char *bytes) {
    return cursor->at < cursor->end && *cursor->at && strchr(bytes, *cursor->at);
}

static void skip_any(Cursor *cursor, const char *bytes) {
    while (is_at(cursor, bytes)) {
        cursor->at++;
    }
}

static Span span_of(const CommentParser *parser, const char *start, const char *end) {
    const char *bytes = parser->source->text.bytes;
    return source_span(parser->source, (size_t)(start - bytes), (size_t)(end - bytes));
}

static const char *take_name(CommentParser *parser, Cursor *cursor) {
    const char *start = cursor->at;
    while (cursor->at < cursor->end && (is_word_byte(*cursor->at) || *cursor->at == '-')) {
        cursor->at++;
    }
    return copy_bytes(parser->arena, start, (size_t)(cursor->at - start));
}

/* Reads "(rule, rule)". */
static bool parse_rules(CommentParser *parser, Cursor cursor, unsigned line) {
    static const char blanks[] = " \t\r\n/*\\"; /* a formatter may have wrapped the comment */
    size_t count_before = parser->found.count;
    bool expects_name = take(&cursor, "(");
    while (expects_name) {
        skip_any(&cursor, blanks);
        const char *start = cursor.at;
        const char *name = take_name(parser, &cursor);
        if (!*name) {
            break;
        }
        SuppressionComment directive = {.span = span_of(parser, start, cursor.at), .line = line};
        if (!choose_rule(parser->arena, name, &directive.rule, &directive.problem)) {
            directive.rule = NULL;
        }
        PUSH(parser->arena, parser->found, directive);
        skip_any(&cursor, blanks);
        if (take(&cursor, ")")) {
            return true;
        }
        expects_name = take(&cursor, ",");
    }
    parser->found.count = count_before;
    return false;
}

/* The cursor is just past the mark. Prose that merely starts with our name is left alone. */
static void parse_directive(CommentParser *parser, Cursor cursor) {
    const char *start = cursor.at - strlen(DIRECTIVE_MARK);
    bool has_colon = take(&cursor, ":");
    skip_any(&cursor, " \t-");
    const char *verb = take_name(parser, &cursor);
    SuppressionComment malformed = {.span = span_of(parser, start, cursor.at)};
    skip_any(&cursor, " \t");
    StringList verbs = strings_split(parser->arena, "ignore ignore-next-line ignore-file", " ");
    bool is_known = strings_contain(verbs, verb);
    if (has_colon && is_known) {
        unsigned line = equal(verb, "ignore") ? malformed.span.line : NEXT_CODE_LINE;
        if (parse_rules(parser, cursor, equal(verb, "ignore-file") ? WHOLE_FILE : line)) {
            return;
        }
    }
    if (is_known) {
        malformed.problem =
            format(parser->arena, "write it as '" DIRECTIVE_MARK ": %s(RULE)'", verb);
    } else if (has_colon && *verb && (is_at(&cursor, "(") || starts_with(verb, "ignore-"))) {
        malformed.problem = unknown_choice(parser->arena, "directive", verb, verbs);
    } else {
        return;
    }
    PUSH(parser->arena, parser->found, malformed);
}

/* Reads what lies between two tokens. A directive opens a comment, one of its lines, or a further
 * "//" within it. */
static void parse_comments(CommentParser *parser, Cursor comment) {
    while (comment.at < comment.end) {
        if (!take(&comment, "//") && !take(&comment, "/*") && !is_at(&comment, "\r\n")) {
            comment.at++;
            continue;
        }
        skip_any(&comment, " \t\r\n/*!<");
        if (take(&comment, DIRECTIVE_MARK)) {
            parse_directive(parser, comment);
        }
    }
}

static Lexer lexer_from(const SourceText *source, size_t offset) {
    return (Lexer){.at = source->text.bytes + offset,
                   .end = source->text.bytes + source->text.size};
}

/* Gives the line to the "next line" directives from `*first` on that lie above it. */
static void resolve_waiting(CommentParser *parser, size_t *first, unsigned line) {
    for (; *first < parser->found.count; ++*first) {
        SuppressionComment *directive = &parser->found.items[*first];
        if (directive->line == NEXT_CODE_LINE) {
            if (directive->span.line >= line) {
                return;
            }
            directive->line = line;
        }
    }
}

/* Assemblers also start comments with @, # and a semicolon. Moves the lexer past such a one. */
static bool parse_assembly_comment(CommentParser *parser, Token token, Lexer *lexer) {
    Cursor comment = {token.start, lexer->end};
    if (token.kind != TOKEN_MARK || !is_at(&comment, "@#;")) {
        return false;
    }
    const char *line_end = memchr(token.start, '\n', (size_t)(lexer->end - token.start));
    comment.end = line_end ? line_end : lexer->end;
    skip_any(&comment, "@#; \t");
    bool is_directive = take(&comment, DIRECTIVE_MARK);
    if (is_directive) {
        parse_directive(parser, comment);
    }
    /* Inside a line, these marks have other uses too. */
    bool is_comment = is_directive || (token.opens_line && token.start[0] != '#');
    lexer->at = is_comment ? comment.end : lexer->at;
    return is_comment;
}

DirectiveList directives_parse(Arena *arena, const SourceText *source) {
    CommentParser parser = {.arena = arena, .source = source};
    const Language *language = source->text.path ? language_of_file(source->text.path) : NULL;
    size_t first_waiting = 0;
    for (Lexer lexer = lexer_from(source, source->line_starts.items[0]); lexer.at < lexer.end;) {
        const char *gap = lexer.at;
        Token token = lexer_next(&lexer);
        parse_comments(&parser, (Cursor){gap, token.start});
        if (language && language->is_assembly && parse_assembly_comment(&parser, token, &lexer)) {
            continue;
        }
        if (token.kind != TOKEN_END && first_waiting < parser.found.count) {
            resolve_waiting(&parser, &first_waiting,
                            span_of(&parser, token.start, token.start).line);
        }
    }
    return parser.found;
}

const bool *lines_continuing(Arena *arena, const SourceText *source) {
    bool *continues = NEW_ARRAY(arena, bool, source->line_starts.count + 1);
    Lexer lexer = lexer_from(source, source->line_starts.items[0]);
    Token token = lexer_next(&lexer);
    for (size_t line = 1; line <= source->line_starts.count; line++) {
        Lexer resumed = lexer_from(source, source->line_starts.items[line - 1]);
        while (token.kind != TOKEN_END && lexer.at <= resumed.at) {
            token = lexer_next(&lexer);
        }
        continues[line] = token.start != lexer_next(&resumed).start;
    }
    return continues;
}
