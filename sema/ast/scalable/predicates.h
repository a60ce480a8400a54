/* What is certain of a predicate's lanes. */
#ifndef NEONCHECK_SEMA_AST_SCALABLE_PREDICATES_H
#define NEONCHECK_SEMA_AST_SCALABLE_PREDICATES_H

#include "sema/ast/scalable/survey.h"

/* Whether it is true for every lane of that width. */
bool is_all_true(Survey *survey, Node *predicate, unsigned lane_bits);

#endif
