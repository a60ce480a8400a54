/* Recognises calls of intrinsics and NEON builtins by what their names are declared as. */
#ifndef NEONCHECK_SEMA_AST_CALLS_H
#define NEONCHECK_SEMA_AST_CALLS_H

#include "sema/facts.h"

/* Start from {facts}. */
typedef struct {
    Facts *facts;
    Map callees;
} CallReader;

/* The node of the call whose callee is that reference, or NULL. It may be a rejected call. */
Node *call_around(Node *reference);
/* The declaration that a reference names. Of several candidates in a template, none. */
CXCursor referenced_declaration(const Node *reference);
bool is_neon_callee(CallReader *reader, CXCursor declaration);
/* Adds the call to the facts and to its node. */
void call_read(CallReader *reader, const Function *function, Node *reference, CXCursor declaration);
/* Adds a call of an undeclared name that is missing from the AST. */
void call_add_lost(Facts *facts, Place place, const char *name);

#endif
