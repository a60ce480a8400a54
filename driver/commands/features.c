/* The `features` command. */
#include "driver/commands/commands.h"
#include "driver/commands/inventory/html.h"
#include "driver/findings/unread.h"
#include "support/text.h"

ExitStatus command_features(Arena *arena, const Settings *settings) {
    Run run;
    InventoryList inventories;
    if (!run_units(arena, settings, &run) ||
        !inventories_take(arena, settings, &run, &inventories)) {
        return EXIT_TROUBLE;
    }
    if (equal(settings->format, "json")) {
        inventory_print_json(arena, inventories);
    } else if (equal(settings->format, "html")) {
        inventory_print_html(arena, inventories, settings->policy.baseline);
    } else if (equal(settings->format, "markdown")) {
        inventory_print_markdown(arena, inventories);
    } else {
        inventory_print_text(arena, inventories);
    }
    unread_print_notices(arena, run.plan.unread);
    return run.unchecked.count ? EXIT_TROUBLE : EXIT_CLEAN;
}
