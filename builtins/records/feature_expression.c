/* Multiplies a feature expression out into alternatives. As in Clang, "," binds before "|". */
#include "builtins/records/feature_expression.h"

#include "support/text.h"

#include <string.h>

enum { DEEPEST_NESTING = 16, MOST_ALTERNATIVES = 256, LONGEST_EXPRESSION = 2048 };

typedef struct {
    Arena *arena;
    const char *at;
    const char *error;
    unsigned depth;
} ExpressionParser;

static Alternatives parse_any(ExpressionParser *parser);

static Alternatives fail(ExpressionParser *parser, const char *error) {
    if (!parser->error) {
        parser->error = error;
    }
    return (Alternatives){0};
}

static bool accept(ExpressionParser *parser, char byte) {
    if (parser->error || *parser->at != byte) {
        return false;
    }
    parser->at++;
    return true;
}

static Alternatives parse_name(ExpressionParser *parser) {
    const char *start = parser->at;
    while (is_word_byte(*parser->at) || *parser->at == '.' || *parser->at == '-') {
        parser->at++;
    }
    if (parser->at == start) {
        return fail(parser, "a feature's name is missing");
    }
    StringList names = {0};
    PUSH(parser->arena, names, copy_bytes(parser->arena, start, (size_t)(parser->at - start)));
    Alternatives alternatives = {0};
    PUSH(parser->arena, alternatives, names);
    return alternatives;
}

static Alternatives parse_operand(ExpressionParser *parser) {
    if (!accept(parser, '(')) {
        return parse_name(parser);
    }
    if (++parser->depth > DEEPEST_NESTING) {
        return fail(parser, "parentheses are nested too deeply");
    }
    Alternatives inside = parse_any(parser);
    parser->depth--;
    return accept(parser, ')') ? inside : fail(parser, "a ')' is missing");
}

static Alternatives multiply(ExpressionParser *parser, Alternatives left, Alternatives right) {
    if (left.count * right.count > MOST_ALTERNATIVES) {
        return fail(parser, "it has too many alternatives");
    }
    Alternatives product = {0};
    EACH (first, left) {
        EACH (second, right) {
            StringList names = {0};
            strings_append(parser->arena, &names, *first);
            EACH (name, *second) {
                strings_add_once(parser->arena, &names, *name);
            }
            PUSH(parser->arena, product, names);
        }
    }
    return product;
}

static Alternatives parse_all(ExpressionParser *parser) {
    Alternatives alternatives = parse_operand(parser);
    while (accept(parser, ',')) {
        alternatives = multiply(parser, alternatives, parse_operand(parser));
    }
    return alternatives;
}

static Alternatives parse_any(ExpressionParser *parser) {
    Alternatives alternatives = parse_all(parser);
    while (accept(parser, '|')) {
        Alternatives more = parse_all(parser);
        EACH (names, more) {
            PUSH(parser->arena, alternatives, *names);
        }
    }
    return alternatives;
}

bool feature_expression_parse(Arena *arena, const char *expression, Alternatives *alternatives,
                              const char **error) {
    ExpressionParser parser = {.arena = arena, .at = expression};
    *alternatives = (Alternatives){0};
    if (!*expression) {
        PUSH(arena, *alternatives, (StringList){0});
    } else if (strlen(expression) > LONGEST_EXPRESSION) {
        fail(&parser, "it is too long");
    } else {
        *alternatives = parse_any(&parser);
    }
    if (*parser.at) {
        fail(&parser, format(arena, "'%c' is out of place", *parser.at));
    }
    if (parser.error) {
        *error = format(arena, "bad feature expression \"%.80s\": %s", expression, parser.error);
    }
    return !parser.error;
}
