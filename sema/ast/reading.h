/* What the files of this folder share while they turn a parse into facts. */
#ifndef NEONCHECK_SEMA_AST_READING_H
#define NEONCHECK_SEMA_AST_READING_H

#include "sema/ast/value_type.h"
#include "sema/facts/facts.h"
#include "sema/libclang/internals.h"
#include "sema/parse/parsed.h"

/* Each Function and Call of the facts is the start of one of these. */
typedef struct {
    Function function;
    CXCursor cursor;
    bool is_walked;
} ReadFunction;

typedef struct {
    Call call;
    Node *node; /* NULL for a name that is not called, or that the AST has lost */
} ReadCall;

static inline CXCursor function_cursor(const Function *function) {
    return ((const ReadFunction *)function)->cursor;
}

static inline Node *argument_node(const Call *call, size_t index) {
    return node_child(((const ReadCall *)call)->node, (unsigned)index + 1);
}

/* A function's definition, a lambda, or a global variable with an initialiser. */
typedef struct {
    Node *node;
    FunctionTarget target;
    const char *unread; /* why it may need more than its calls do, or NULL */
} Body;

/* An asm statement, or with no function an asm at file scope. */
typedef struct {
    Node *node;
    const Function *function;
} MetAssembly;

typedef struct Reading {
    Arena *arena;
    const Pass *pass;
    Parsed *parsed;
    Places *places;

    Facts facts;
    LIST(Body) bodies; /* each after those inside it */
    LIST(MetAssembly) assembly;
    LIST(CXCursor) declarations; /* of functions, without a body */
    RetargetedList retargeted;
    bool has_namesakes;            /* the user defines a global function with an intrinsic's name */
    bool has_hidden_implicit_call; /* so the unit must be parsed again: see Parsed */
    /* A call is in a template's variable, field or alias, which only their users lead to. */
    bool has_template_initializers;
    UnreadList unread;

    TypeReader types;
    struct Builds *builds;
    LIST(const Function *) by_place; /* of the first `placed` functions, without instantiations */
    size_t placed;
    Map first_uses;     /* of each instantiation, as a Site */
    Map local_pointers; /* the Object of each, in the trees up to this root */
    const Node *local_pointers_root;
    Map exposed; /* the locals that a pointer or a lambda may reach, likewise */
    const Node *exposed_root;
} Reading;

#endif
