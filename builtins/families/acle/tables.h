/* What the generator writes. arm_acle.h is small, and some of its macros take any type, so units
 * are parsed with the header itself and not with a stand-in. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_ACLE_TABLES_H
#define NEONCHECK_BUILTINS_FAMILIES_ACLE_TABLES_H

#include "builtins/families/catalog.h"
#include "builtins/records/registry.h"

#define ACLE_PREFIX "__builtin_arm_"

/* One row for each name. Its one use, if any, is the first builtin that its definition leads to.
 * A macro has no result, and the names of its parameters in place of their types. */
extern const Catalog acle_catalog;
/* The records of each architecture, and those of both with AArch64's first among namesakes. */
extern const Registry acle_aarch64_records, acle_arm32_records, acle_records;

#endif
