#include "sema/judge/condition.h"

#include "sema/source/truth.h"
#include "support/text.h"

#include <string.h>

/* What the macro stands for, or "" if that is not one number. NULL if it is not defined. */
static const char *definition_in_pass(Judge *judge, const char *name) {
    const Pass *pass = judge->pass;
    if (pass->gcc && starts_with(name, "__ARM_")) {
        StringList definitions = gcc_macros(judge->arena, pass->gcc, pass->gcc_isa);
        EACH (definition, definitions) {
            if (starts_with(*definition, name) && (*definition)[strlen(name)] == '=') {
                return *definition + strlen(name) + 1;
            }
        }
        return NULL;
    }
    bool is_hidden = pass->gcc && starts_with(name, "__clang");
    return !is_hidden && macro_is_defined(judge->macros, name) ? macro_number(judge->macros, name)
                                                               : NULL;
}

bool macro_holds(Judge *judge, const char *name) {
    return definition_in_pass(judge, name) != NULL;
}

bool text_names(Lexer text, const char *name) {
    for (Token token; (token = lexer_next(&text)).kind;) {
        if (token_is(token, name)) {
            return true;
        }
    }
    return false;
}

typedef struct {
    Judge *judge;
    const char *assumed;
} Supposition;

static MacroValue meaning_of(void *context, const char *name, bool is_expanded) {
    (void)is_expanded;
    const Supposition *supposition = context;
    const char *number =
        equal(name, supposition->assumed) ? "1" : definition_in_pass(supposition->judge, name);
    /* The compilers' own macros are all true. */
    return number ? (MacroValue){TRUTH_YES, number, !*number && starts_with(name, "__")}
                  : (MacroValue){TRUTH_NO};
}

static Truth branch_truth(Judge *judge, const Branch *branch, const char *assumed) {
    Supposition supposition = {judge, assumed};
    const char *keyword = copy_bytes(judge->arena, branch->keyword.start, branch->keyword.size);
    if (ends_with(keyword, "def")) {
        Lexer operand = branch->condition;
        Token name = lexer_next(&operand);
        Truth is_defined =
            meaning_of(&supposition, copy_bytes(judge->arena, name.start, name.size), false)
                .is_defined;
        return ends_with(keyword, "ndef") ? TRUTH_YES - is_defined : is_defined;
    }
    return equal(keyword, "else")
               ? TRUTH_YES
               : condition_truth(&(Glossary){judge->arena, meaning_of, &supposition},
                                 branch->condition);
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

bool branch_taken_if_defined(Judge *judge, const Branch *branch, const char *macro,
                             const Branch **taken) {
    bool is_past_taken = false;
    for (branch = first_of_chain(branch); branch; branch = branch->next) {
        /* Clang has already evaluated the conditions up to the branch that it took. */
        Truth truth = branch->is_skipped ? TRUTH_NO : TRUTH_YES;
        if (is_past_taken || text_names(branch->condition, macro)) {
            truth = branch_truth(judge, branch, macro);
        }
        if (truth != TRUTH_NO) {
            *taken = branch;
            return truth == TRUTH_YES;
        }
        is_past_taken |= !branch->is_skipped;
    }
    *taken = NULL;
    return true;
}
