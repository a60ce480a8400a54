/* The sections and symbols that COFF objects and PE files share, from Microsoft's "PE Format". */
#ifndef NEONCHECK_SEMA_FORMATS_COFF_TABLES_H
#define NEONCHECK_SEMA_FORMATS_COFF_TABLES_H

#include "sema/formats/builder.h"

enum { COFF_HEADER_SIZE = 20, COFF_SECTION_SIZE = 40, COFF_SYMBOL_SIZE = 18 };

typedef struct {
    uint64_t base; /* of a linked file's addresses */
    Bytes headers; /* of the sections */
    Bytes symbols, names;
    unsigned symbol_size;
    LIST(uint64_t) addresses; /* of the sections, as they were before any was carved */
} CoffTables;

/* NULL for a number that is no known machine's. */
const char *coff_machine_title(uint64_t machine);
/* None for ARM64. */
Defect coff_machine_defect(Arena *arena, uint64_t machine);

/* Finds the symbols, and the names that follow them. */
void coff_find_symbols(ImageBuilder *builder, CoffTables *tables, uint64_t offset, uint64_t count);
void coff_read_sections(ImageBuilder *builder, CoffTables *tables);
/* Adds one symbol for each record, so that they keep their numbers. */
void coff_read_symbols(ImageBuilder *builder, const CoffTables *tables);
/* By a name such as .CRT$XCU. */
SectionRole coff_section_role(const char *name);

#endif
