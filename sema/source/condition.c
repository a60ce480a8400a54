#include "sema/source/condition.h"

#include "support/text.h"

#include <string.h>

/* Ordered so that "and" is the least and "or" the greatest. */
typedef enum { NO, MAYBE, YES } Truth;

enum { DEEPEST_CONDITION = 100 };

typedef struct {
    Facts *facts;
    const char *assumed;
    Lexer lexer;
    Token token;
    int depth;
} Evaluator;

bool macro_holds(Facts *facts, const char *name) {
    const Pass *pass = facts->pass;
    if (pass->gcc && starts_with(name, "__ARM_")) {
        StringList definitions = gcc_macros(facts->arena, pass->gcc, pass->gcc_isa);
        EACH (definition, definitions) {
            if (starts_with(*definition, name) && (*definition)[strlen(name)] == '=') {
                return true;
            }
        }
        return false;
    }
    return !(pass->gcc && starts_with(name, "__clang")) && macro_is_defined(facts->macros, name);
}

bool text_names(Lexer text, const char *name) {
    for (Token token; (token = lexer_next(&text)).kind;) {
        if (token_is(token, name)) {
            return true;
        }
    }
    return false;
}

static Token advance(Evaluator *evaluator) {
    Token token = evaluator->token;
    evaluator->token = lexer_next(&evaluator->lexer);
    return token;
}

static bool accept(Evaluator *evaluator, const char *text) {
    return token_is(evaluator->token, text) && advance(evaluator).kind;
}

/* A macro's value is unknown, but the compilers' own are all true. */
static Truth macro_truth(Evaluator *evaluator, Token token, bool needs_value) {
    const char *name = copy_bytes(evaluator->facts->arena, token.start, token.size);
    if (!equal(name, evaluator->assumed) && !macro_holds(evaluator->facts, name)) {
        return NO;
    }
    return needs_value && !starts_with(name, "__") ? MAYBE : YES;
}

static Truth read_or(Evaluator *evaluator);

static Truth read_operand(Evaluator *evaluator) {
    bool is_negated = false;
    while (accept(evaluator, "!")) {
        is_negated = !is_negated;
    }
    Truth truth = MAYBE;
    if (accept(evaluator, "(")) {
        truth = ++evaluator->depth < DEEPEST_CONDITION ? read_or(evaluator) : MAYBE;
        accept(evaluator, ")");
    } else if (accept(evaluator, "defined")) {
        bool has_parentheses = accept(evaluator, "(");
        truth = macro_truth(evaluator, advance(evaluator), false);
        (void)(has_parentheses && accept(evaluator, ")"));
    } else if (evaluator->token.kind == TOKEN_WORD) {
        truth = macro_truth(evaluator, advance(evaluator), true);
    } else if (evaluator->token.kind == TOKEN_NUMBER) {
        truth = token_is(advance(evaluator), "0") ? NO : YES;
    }
    return is_negated ? YES - truth : truth;
}

/* Arithmetic, comparisons and calls are passed over, and make the answer unknown. */
static Truth read_term(Evaluator *evaluator) {
    Truth truth = read_operand(evaluator);
    while (evaluator->token.kind && !token_is(evaluator->token, "&&") &&
           !token_is(evaluator->token, "||") && !token_is(evaluator->token, ")")) {
        if (token_is(evaluator->token, "(")) {
            lexer_skip_group(&evaluator->lexer);
        }
        advance(evaluator);
        truth = MAYBE;
    }
    return truth;
}

static Truth read_and(Evaluator *evaluator) {
    Truth truth = read_term(evaluator);
    while (accept(evaluator, "&&")) {
        Truth next = read_term(evaluator);
        truth = next < truth ? next : truth;
    }
    return truth;
}

static Truth read_or(Evaluator *evaluator) {
    Truth truth = read_and(evaluator);
    while (accept(evaluator, "||")) {
        Truth next = read_and(evaluator);
        truth = next > truth ? next : truth;
    }
    return truth;
}

static Truth branch_truth(Facts *facts, const Branch *branch, const char *assumed) {
    Evaluator evaluator = {facts, assumed, branch->condition};
    advance(&evaluator);
    const char *keyword = copy_bytes(facts->arena, branch->keyword.start, branch->keyword.size);
    if (ends_with(keyword, "def")) {
        Truth truth = macro_truth(&evaluator, evaluator.token, false);
        return ends_with(keyword, "ndef") ? YES - truth : truth;
    }
    return equal(keyword, "else") ? YES : read_or(&evaluator);
}

static const Branch *first_of_chain(const Branch *branch) {
    while (branch->previous) {
        branch = branch->previous;
    }
    return branch;
}

const Branch *branch_taken(const Branch *branch) {
    for (branch = first_of_chain(branch); branch && branch->is_skipped;) {
        branch = branch->next;
    }
    return branch;
}

const Branch *branch_taken_if_defined(Facts *facts, const Branch *branch, const char *macro) {
    bool is_past_taken = false;
    for (branch = first_of_chain(branch); branch; branch = branch->next) {
        /* Clang has already evaluated the conditions up to the branch that it took. */
        Truth truth = branch->is_skipped ? NO : YES;
        if (is_past_taken || text_names(branch->condition, macro)) {
            truth = branch_truth(facts, branch, macro);
        }
        if (truth != NO) {
            return truth == YES ? branch : NULL;
        }
        is_past_taken |= !branch->is_skipped;
    }
    return NULL;
}
