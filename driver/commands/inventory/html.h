/* The page of `features --format=html`. */
#ifndef NEONCHECK_DRIVER_COMMANDS_INVENTORY_HTML_H
#define NEONCHECK_DRIVER_COMMANDS_INVENTORY_HTML_H

#include "driver/commands/inventory/inventory.h"

/* `baseline` is the one that the entries were judged against, or NULL. */
void inventory_print_html(Arena *arena, InventoryList inventories, const char *baseline);

#endif
