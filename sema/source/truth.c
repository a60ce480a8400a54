#include "sema/source/truth.h"

#include "support/list.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Truth truth;
    bool is_number;
    long long number;
} ConditionOperand;

enum { DEEPEST_CONDITION = 100 };

typedef struct {
    const Glossary *glossary;
    Lexer lexer;
    Token token;
    int depth;
} Evaluator;

static Token advance(Evaluator *evaluator) {
    Token token = evaluator->token;
    evaluator->token = lexer_next(&evaluator->lexer);
    return token;
}

static bool accept(Evaluator *evaluator, const char *text) {
    return token_is(evaluator->token, text) && advance(evaluator).kind;
}

static ConditionOperand of_truth(Truth truth) {
    return (ConditionOperand){truth, truth != TRUTH_MAYBE, truth == TRUTH_YES};
}

static ConditionOperand of_number(long long number) {
    return (ConditionOperand){number ? TRUTH_YES : TRUTH_NO, true, number};
}

static ConditionOperand of_text(const char *text) {
    char *end = NULL;
    long long number = strtoll(text, &end, 0);
    return end != text && !end[strspn(end, "uUlL")] ? of_number(number) : of_truth(TRUTH_MAYBE);
}

static MacroValue read_name(Evaluator *evaluator, bool is_expanded) {
    const Glossary *glossary = evaluator->glossary;
    Token token = advance(evaluator);
    return glossary->meaning_of(glossary->context,
                                copy_bytes(glossary->arena, token.start, token.size), is_expanded);
}

static ConditionOperand read_or(Evaluator *evaluator);

static ConditionOperand read_primary(Evaluator *evaluator) {
    if (accept(evaluator, "(")) {
        ConditionOperand inner =
            ++evaluator->depth < DEEPEST_CONDITION ? read_or(evaluator) : of_truth(TRUTH_MAYBE);
        accept(evaluator, ")");
        return inner;
    }
    if (accept(evaluator, "defined")) {
        bool has_parentheses = accept(evaluator, "(");
        Truth is_defined = read_name(evaluator, false).is_defined;
        (void)(has_parentheses && accept(evaluator, ")"));
        return of_truth(is_defined);
    }
    if (evaluator->token.kind == TOKEN_WORD) {
        MacroValue meaning = read_name(evaluator, true);
        return meaning.is_true ? (ConditionOperand){TRUTH_YES}
                               : of_text(meaning.is_defined == TRUTH_NO ? "0" : meaning.number);
    }
    if (evaluator->token.kind == TOKEN_NUMBER) {
        Token token = advance(evaluator);
        return of_text(copy_bytes(evaluator->glossary->arena, token.start, token.size));
    }
    return of_truth(TRUTH_MAYBE);
}

static ConditionOperand read_operand(Evaluator *evaluator) {
    size_t negations = 0;
    while (accept(evaluator, "!")) {
        negations++;
    }
    ConditionOperand operand = read_primary(evaluator);
    return negations ? of_truth(negations % 2 ? TRUTH_YES - operand.truth : operand.truth)
                     : operand;
}

static ConditionOperand apply(Token mark, long long left, long long right) {
    const struct {
        const char *mark;
        long long result;
    } results[] = {{"==", left == right}, {"!=", left != right}, {"<", left < right},
                   {"<=", left <= right}, {">", left > right},   {">=", left >= right},
                   {"&", left & right},   {"|", left | right}};
    for (size_t index = 0; index < COUNT_OF(results); index++) {
        if (token_is(mark, results[index].mark)) {
            return of_number(results[index].result);
        }
    }
    return of_truth(TRUTH_MAYBE);
}

static bool is_term_over(const Evaluator *evaluator) {
    Token token = evaluator->token;
    return !token.kind || token_is(token, "&&") || token_is(token, "||") || token_is(token, ")");
}

/* One comparison or mask is worked out. Anything longer is passed over, and is unknown. */
static ConditionOperand read_term(Evaluator *evaluator) {
    ConditionOperand term = read_operand(evaluator);
    if (!is_term_over(evaluator) && !token_is(evaluator->token, "(")) {
        Token mark = advance(evaluator);
        ConditionOperand right = read_operand(evaluator);
        term = term.is_number && right.is_number ? apply(mark, term.number, right.number)
                                                 : of_truth(TRUTH_MAYBE);
    }
    while (!is_term_over(evaluator)) {
        if (token_is(evaluator->token, "(")) {
            lexer_skip_group(&evaluator->lexer);
        }
        advance(evaluator);
        term = of_truth(TRUTH_MAYBE);
    }
    return term;
}

static ConditionOperand read_and(Evaluator *evaluator) {
    ConditionOperand all = read_term(evaluator);
    while (accept(evaluator, "&&")) {
        Truth next = read_term(evaluator).truth;
        all = of_truth(next < all.truth ? next : all.truth);
    }
    return all;
}

static ConditionOperand read_or(Evaluator *evaluator) {
    ConditionOperand any = read_and(evaluator);
    while (accept(evaluator, "||")) {
        Truth next = read_and(evaluator).truth;
        any = of_truth(next > any.truth ? next : any.truth);
    }
    return any;
}

Truth condition_truth(const Glossary *glossary, Lexer condition) {
    Evaluator evaluator = {glossary, condition};
    /* ?: binds more loosely than all that the reader knows. */
    for (Token token; (token = lexer_next(&condition)).kind;) {
        if (token_is(token, "?")) {
            return TRUTH_MAYBE;
        }
    }
    advance(&evaluator);
    return read_or(&evaluator).truth;
}
