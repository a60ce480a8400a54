/* Which files a unit read, and which of their lines the preprocessor skipped. */
#ifndef NEONCHECK_SEMA_USER_FILES_H
#define NEONCHECK_SEMA_USER_FILES_H

#include "sema/facts.h"

/* Whether code there is checked: it is not in a system header, unless those were asked for. */
bool is_user_location(Facts *facts, CXSourceLocation location);
/* Fills `files` and `includes`. */
void user_files_read(Facts *facts);

#endif
