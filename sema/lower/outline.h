/* What the AST knows and the IR does not, in plain data that outlives the parse. The two are joined
 * by the places that the IR's line tables give. */
#ifndef NEONCHECK_SEMA_LOWER_OUTLINE_H
#define NEONCHECK_SEMA_LOWER_OUTLINE_H

#include "builtins/families/family.h"
#include "sema/decode/operands.h"
#include "sema/gate/unit.h"
#include "support/map.h"

typedef LIST(FeatureUse) UseList;

/* A function, a lambda or a variable at file scope, in a file of the user's. */
typedef struct {
    const char *name; /* qualified */
    Span span;
    FunctionTarget target;
    const char *unread;
    bool has_unit_target; /* which for a prefix is that of each unit that uses it */
    bool is_variable, is_lambda, is_virtual, is_templated;
    bool is_exported; /* whatever else its unit holds */
    bool is_never_inlined, has_assembly;
    UseList uses; /* for when it is not compiled */
} Definition;

typedef LIST(const Definition *) DefinitionList;

typedef struct {
    const Decoded *decoded;
    Span span;
    const char *symbol; /* that it names, or NULL */
    bool is_conditional;
    size_t target; /* the index of the instruction that it may jump to, or SIZE_MAX */
    Need need;     /* in the mode that it runs in; without alternatives if it is not known */
} AsmStep;

/* Where an operand of an asm statement is held. */
typedef struct {
    uint8_t cell; /* NO_CELL unless it is a general register */
    bool is_output, is_in_flags, is_constant;
    long long value;
} AsmHolder;

/* An asm statement, assembled. */
typedef struct {
    uint64_t fingerprint;
    LIST(AsmStep) steps; /* those in other sections come last */
    size_t in_line;
    LIST(AsmHolder) operands;
    FeatureSet enabled, available; /* in its function, and to the assembler there */
    bool is_rejected, is_guessed;
    const char *unreadable;
} AsmOutline;

/* What stands at one line and column. A macro puts all that it expands to there. */
typedef struct {
    UseList builtins;
    StringList tests; /* the features of each member of a library's struct that is read */
    LIST(const AsmOutline *) statements;
} Marks;

typedef struct Outline {
    const struct Outline *prefix; /* that of the precompiled lines before it, or NULL */
    DefinitionList definitions;
    Map by_line, by_name, marks;
    Map shapes;   /* see shapes.h */
    Map declared; /* the unqualified names of the functions that the user's files declare */
    bool has_builtins, has_tests;
    bool may_emit; /* else it only declares, and defines what is compiled only if it is used */
} Outline;

typedef struct Reading Reading;
typedef struct InlineCode InlineCode;

/* Follows the walk and the reading of assembly. All of it is in `arena`. */
const Outline *outline_read(Arena *arena, const Reading *reading);
const AsmOutline *outline_statement(Arena *arena, const InlineCode *code, Span fallback);

/* These look in the prefix's too. */
DefinitionList outline_definitions_at(Arena *arena, const Outline *outline, const char *path,
                                      unsigned line);
const Definition *outline_variable(const Outline *outline, const char *name);
const Marks *outline_marks(const Outline *outline, const char *path, unsigned line,
                           unsigned column);
bool outline_declares(const Outline *outline, const char *name);

/* The same for a template in C's spelling and in LLVM's, whose escapes start with `mark`. */
uint64_t template_fingerprint(const char *text, char mark);
/* What a call needs of the CPU, given what Clang's records ask for. */
FeatureSet features_of_call(const Family *family, FeatureSet needs);

#endif
