/* Works out the condition of an #if, where some of the macros may be unknown. */
#ifndef NEONCHECK_SEMA_SOURCE_TRUTH_H
#define NEONCHECK_SEMA_SOURCE_TRUTH_H

#include "sema/source/lexer.h"
#include "support/arena.h"

/* Ordered so that "and" is the least and "or" the greatest. */
typedef enum { TRUTH_NO, TRUTH_MAYBE, TRUTH_YES } Truth;

typedef struct {
    Truth is_defined;
    const char *number; /* as written; "" if it stands for something else */
    bool is_true;       /* whatever it stands for */
} MacroValue;

typedef struct {
    Arena *arena;
    /* `is_expanded` is false for the operand of `defined`. */
    MacroValue (*meaning_of)(void *context, const char *name, bool is_expanded);
    void *context;
} Glossary;

Truth condition_truth(const Glossary *glossary, Lexer condition);

#endif
