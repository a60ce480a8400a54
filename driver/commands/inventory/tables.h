/* The inventory as tables of plain strings, which the text and Markdown reports lay out. */
#ifndef NEONCHECK_DRIVER_COMMANDS_INVENTORY_TABLES_H
#define NEONCHECK_DRIVER_COMMANDS_INVENTORY_TABLES_H

#include "driver/commands/inventory/inventory.h"

typedef struct {
    const char *title;
    StringList headings; /* empty for a table of labels and values */
    LIST(StringList) rows;
    const char *footnote; /* or NULL */
} Table;

typedef LIST(Table) TableList;

/* No table is empty, and every cell is printable. */
TableList inventory_tables(Arena *arena, const Inventory *inventory);
/* A sentence that warns of code that was not read, or NULL. */
const char *inventory_caveat(const Inventory *inventory);

#endif
