/* What dyld reads of a linked Mach-O file: fixups of both kinds, exports and unwinding tables. */
#ifndef NEONCHECK_SEMA_FORMATS_MACH_O_LOADER_H
#define NEONCHECK_SEMA_FORMATS_MACH_O_LOADER_H

#include "sema/formats/builder.h"

typedef struct {
    uint64_t base;                                /* the address of the header */
    LIST(uint64_t) segments;                      /* their addresses */
    Bytes rebases, binds, lazy_binds, weak_binds; /* opcodes */
    Bytes chained_fixups, exports, function_starts, unwinding;
} LoaderTables;

void mach_o_read_fixups(ImageBuilder *builder, const LoaderTables *tables);
void mach_o_read_exports(ImageBuilder *builder, const LoaderTables *tables);
void mach_o_read_starts(ImageBuilder *builder, const LoaderTables *tables);

static inline const char *without_underscore(const char *symbol) {
    return symbol + (symbol[0] == '_');
}

#endif
