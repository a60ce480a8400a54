/* What each function of a file has to do with tests of the CPU, from the quick scan. It may guess:
 * this orders the lifting, and tells which functions may rely on another's test. */
#ifndef NEONCHECK_SEMA_LIFT_ROLES_H
#define NEONCHECK_SEMA_LIFT_ROLES_H

#include "sema/lift/linkage.h"

enum { SMALL_FUNCTION = 48 }; /* in instructions */

/* Sets each link's `role`, `is_chooser` and `is_offered`, and the linkage's `outside_tests`. The
 * functions lead to kernels, and the first few are near them. Returns whether any is offered. */
bool roles_find(Linkage *linkage, ProcedureList leading, size_t near_count);

bool names_outside_test(const Linkage *linkage, const Procedure *procedure);
/* It only returns the address of a variable, so its callers may write that. */
bool is_accessor(const Procedure *procedure);

static inline TestRole role_of(const Linkage *linkage, const Procedure *procedure) {
    return link_of(linkage, procedure)->role;
}

static inline bool is_first_visit(const Linkage *linkage, Map *seen, const void *place) {
    uintptr_t key = (uintptr_t)place;
    if (map_get_bytes(seen, &key, sizeof key)) {
        return false;
    }
    map_put_bytes(linkage->arena, seen, &key, sizeof key, place);
    return true;
}

#endif
