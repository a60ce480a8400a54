/* Chooses what people are shown of the inventory. */
#include "driver/commands/inventory/tables.h"

#include "builtins/arch/arm/devices.h"
#include "builtins/families/family.h"
#include "driver/text/output.h"

enum { MOST_CALLS_NAMED = 4 };

#define CELLS(...) ((const char *[]){__VA_ARGS__, NULL})

static StringList row_of(Arena *arena, const char **cells) {
    StringList row = {0};
    for (; *cells; cells++) {
        PUSH(arena, row, printable(arena, *cells));
    }
    return row;
}

static void add_row(Arena *arena, Table *table, const char **cells) {
    PUSH(arena, table->rows, row_of(arena, cells));
}

static const char *listed(Arena *arena, StringList words) {
    return words.count ? strings_join(arena, words, ", ") : "none";
}

static const char *features_text(Arena *arena, const Inventory *inventory, FeatureSet features) {
    return listed(arena, feature_names(arena, inventory->arch->features, features));
}

static const char *cpus_text(Arena *arena, const Inventory *inventory,
                             const Requirement *requirement) {
    if (!requirement->other_cpus.count &&
        (inventory->unanalysed.count || inventory->unchecked.count)) {
        return "not known; the code that was read rules out no CPU";
    }
    return requirement->other_cpus.count ? listed(arena, requirement->cpus)
                                         : "every well-known CPU and device";
}

const char *inventory_caveat(const Inventory *inventory) {
    if (inventory->unchecked.count) {
        return "Some input was not checked, so the project may need more.";
    }
    return inventory->unanalysed.count
               ? "Some code was not analysed, so the project may need more: see below."
               : NULL;
}

static void add_grounds(Arena *arena, const Inventory *inventory, Table *table) {
    StringList grounds = {0};
    if (inventory->trusted) {
        PUSH(arena, grounds,
             format(arena, "allowances alone, for %s that nothing here calls",
                    counted(arena, inventory->trusted, "function")));
    }
    if (inventory->unverified) {
        PUSH(arena, grounds,
             format(arena, "%s that could not be read",
                    counted(arena, inventory->unverified, "guard")));
    }
    if (grounds.count) {
        add_row(arena, table, CELLS("Rests on", strings_join(arena, grounds, "; ")));
    }
    EACH (cpu, inventory->always.cpus) {
        if (core_caveat(*cpu) && inventory->always.other_cpus.count) {
            add_row(arena, table, CELLS("But", core_caveat(*cpu)));
            return;
        }
    }
}

static Table summary_table(Arena *arena, const Inventory *inventory) {
    Table table = {format(arena, "Project, on %s", inventory->arch->title),
                   .footnote = inventory_caveat(inventory)};
    const Requirement *always = &inventory->always;
    const Requirement *as_compiled = &inventory->as_compiled;
    add_row(arena, &table,
            CELLS("Features used", features_text(arena, inventory, inventory->all.features)));
    add_row(arena, &table, CELLS("Smallest flags", inventory->all.flags));
    FeatureSet dispatched = inventory->all.features & ~always->features;
    if (dispatched) {
        add_row(arena, &table,
                CELLS("Always needed",
                      format(arena, "%s (%s)", features_text(arena, inventory, always->features),
                             always->flags)));
        add_row(arena, &table,
                CELLS("Only dispatched", features_text(arena, inventory, dispatched)));
    }
    if (inventory->unused) {
        add_row(arena, &table,
                CELLS("Enabled, unused", features_text(arena, inventory, inventory->unused)));
    }
    add_row(arena, &table, CELLS("Can run on", cpus_text(arena, inventory, always)));
    add_grounds(arena, inventory, &table);
    if (always->other_cpus.count) {
        add_row(arena, &table, CELLS("Not safe on", listed(arena, always->other_cpus)));
    }
    StringList lost = {0};
    EACH (cpu, always->cpus) {
        if (!strings_contain(as_compiled->cpus, *cpu)) {
            PUSH(arena, lost, *cpu);
        }
    }
    if (lost.count) {
        add_row(arena, &table, CELLS("Flags rule out", listed(arena, lost)));
    }
    return table;
}

static const char *mark(const InventoryFile *file, FeatureSet feature) {
    if (file->always & feature) {
        return "x";
    }
    if (file->features & feature) {
        return "d";
    }
    return file->unused & feature ? "o" : ".";
}

static Table matrix_table(Arena *arena, const Inventory *inventory) {
    Table table = {"Files"};
    FeatureSet columns = 0;
    EACH (file, inventory->files) {
        columns |= file->features | file->always | file->unused;
    }
    PUSH(arena, table.headings, "File");
    EACH_FEATURE (feature, inventory->arch->features, columns) {
        PUSH(arena, table.headings, feature->name);
    }
    EACH (file, inventory->files) {
        if (file->features | file->always | file->unused) {
            StringList row = row_of(arena, CELLS(shown_path(arena, file->path)));
            EACH_FEATURE (feature, inventory->arch->features, columns) {
                PUSH(arena, row, mark(file, feature_bit(feature)));
            }
            PUSH(arena, table.rows, row);
        }
    }
    size_t left_out = inventory->files.count - table.rows.count;
    table.footnote = format(
        arena, "x: always needed. d: only in dispatched code. o: enabled but unused.%s",
        left_out ? format(arena, " Not shown: %s with none.", counted(arena, left_out, "file"))
                 : "");
    return table;
}

static const char *place_text(Arena *arena, Span span) {
    return format(arena, "%s:%u", shown_path(arena, span.file), span.line);
}

static const char *calls_text(Arena *arena, const InventoryFunction *function, FeatureSet plain) {
    StringList names = {0};
    EACH (use, function->uses) {
        if (use->features & ~plain) {
            PUSH(arena, names, format(arena, "%s:%u", use->intrinsic, use->span.line));
        }
    }
    if (names.count > MOST_CALLS_NAMED) {
        names.items[MOST_CALLS_NAMED - 1] =
            format(arena, "%zu more", names.count - MOST_CALLS_NAMED + 1);
        names.count = MOST_CALLS_NAMED;
    }
    return names.count ? listed(arena, names) : "through other functions";
}

static Table function_table(Arena *arena, const Inventory *inventory) {
    static const char *const dispatches[] = {"always", "target attribute", "allowance",
                                             "run-time test", "unread condition"};
    const Family *family = family_after(NULL, inventory->arch);
    FeatureSet plain = family->base | inventory->arch->universal;
    Table table = {format(arena, "Functions that need more than plain %s", family->title),
                   row_of(arena, CELLS("Function", "Place", "Needs", "Runs", "Calls"))};
    EACH (file, inventory->files) {
        EACH (function, file->functions) {
            FeatureSet needs = (function->features | function->always) & ~plain;
            bool runs_always = function->always & ~plain;
            if (needs) {
                add_row(arena, &table,
                        CELLS(function->name, place_text(arena, function->span),
                              features_text(arena, inventory, needs),
                              dispatches[runs_always ? DISPATCH_NONE : function->dispatch],
                              calls_text(arena, function, plain)));
            }
        }
    }
    return table;
}

static Table unanalysed_table(Arena *arena, const Inventory *inventory) {
    Table table = {"Not analysed", row_of(arena, CELLS("Function", "Place", "Holds"))};
    EACH (entry, inventory->unanalysed) {
        const InventoryFunction *function = *entry;

        add_row(arena, &table,
                CELLS(function->name, place_text(arena, function->span),
                      function->unreadable ? function->unreadable : "inline assembly"));
    }
    return table;
}

static Table unchecked_table(Arena *arena, const Inventory *inventory) {
    Table table = {"Not checked", row_of(arena, CELLS("File", "Reason"))};
    EACH (entry, inventory->unchecked) {
        add_row(arena, &table, CELLS(shown_path(arena, entry->file), entry->reason));
    }
    return table;
}

TableList inventory_tables(Arena *arena, const Inventory *inventory) {
    Table all[] = {summary_table(arena, inventory), matrix_table(arena, inventory),
                   function_table(arena, inventory), unanalysed_table(arena, inventory),
                   unchecked_table(arena, inventory)};
    TableList tables = {0};
    for (size_t index = 0; index < COUNT_OF(all); index++) {
        if (all[index].rows.count) {
            PUSH(arena, tables, all[index]);
        }
    }
    return tables;
}
