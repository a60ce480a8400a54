/* What the code that is not lifted may store in the structs that lifted code uses. */
#ifndef NEONCHECK_SEMA_LIFT_STRUCT_STORES_H
#define NEONCHECK_SEMA_LIFT_STRUCT_STORES_H

#include "sema/lift/linkage.h"
#include "sema/ssa/struct_words.h"

typedef LIST(StructWord) StructWords;

/* Of the words that the summaries from `first` on load or store. */
StructWords struct_stores_unlifted(Linkage *linkage, size_t first);

#endif
