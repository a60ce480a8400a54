/* Names the calls that libclang does not show as they are instantiated, so that none passes in
 * silence. They go to reading->unread. */
#ifndef NEONCHECK_SEMA_AST_UNSEEN_H
#define NEONCHECK_SEMA_AST_UNSEEN_H

#include "sema/ast/calls.h"

/* Start from {calls}. */
typedef struct {
    CallReader *calls;
    /* By name, the intrinsic that an initialiser calls with arguments that are still open. */
    Map variables;        /* also by the name of their class */
    Map classes;          /* whose fields have one, and which have no constructor to show it */
    Excerpt requirements; /* the latest requires expression */
} Unseen;

/* Takes each node of C++ code, after its children. */
void unseen_note(Unseen *unseen, const Function *function, Node *node);
void unseen_finish(Unseen *unseen);

#endif
