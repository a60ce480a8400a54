/* The generated tables of SVE and SME. Clang 16 has no SME, and that catalog is then empty. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_SVE_TABLES_H
#define NEONCHECK_BUILTINS_FAMILIES_SVE_TABLES_H

#include "builtins/families/catalog.h"
#include "builtins/records/registry.h"

/* Blank until sve_unpack is called. */
extern const Catalog sve_catalog, sme_catalog;
extern const Registry sve_registry, sme_registry;
void sve_unpack(void);

#endif
