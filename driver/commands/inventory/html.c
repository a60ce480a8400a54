/* The inventory as one page, which loads nothing and has no script. */
#include "driver/commands/inventory/html.h"

#include "driver/commands/inventory/drawing.h"
#include "driver/commands/inventory/markup.h"
#include "driver/commands/inventory/tables.h"
#include "driver/text/output.h"

enum { MOST_ROWS_UNFOLDED = 12 };

static const char style[] =
    ":root{color-scheme:light dark;--page:#fff;--ink:#1f2328;--faint:#59636e;--line:#c8d0d8;"
    "--proved:#17753a;--unverified:#8a5c00;--unguarded:#c4202c}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#11151b;--ink:#e6edf3;--faint:#9aa4af;"
    "--line:#3d444d;--proved:#4ac26b;--unverified:#e0ab2c;--unguarded:#ff7b72}}\n"
    "body{font:14px/1.45 system-ui,sans-serif;max-width:1120px;margin:20px auto;padding:0 20px;"
    "background:var(--page);color:var(--ink);overflow-wrap:break-word}\n"
    "h1{font-size:22px;margin:24px 0 8px}h2{font-size:16px;margin:22px 0 4px}\n"
    "td:first-child{min-width:9em}p{margin:6px "
    "0}.note{color:var(--faint)}summary,label{cursor:pointer}\n"
    ".proved{--tone:var(--proved)}.unverified{--tone:var(--unverified)}"
    ".unguarded{--tone:var(--unguarded)}.diverted{--tone:var(--faint)}\n"
    ".chip{color:var(--tone);background:color-mix(in srgb,var(--tone) 12%,var(--page));"
    "border-radius:5px;padding:1px 7px;margin:1px;font-weight:600;display:inline-block}\n"
    ".scroll{overflow-x:auto}table{border-collapse:collapse;width:100%}\n"
    "th,td{text-align:left;vertical-align:top;padding:4px 8px;"
    "border-bottom:1px solid var(--line)}\n"
    ".cpus tbody th{font-weight:400;min-width:20em}.cpus td,.cpus thead th+th{text-align:center}\n"
    ".cpus .chip,.cpu{white-space:nowrap}.cpus small{display:block;font-weight:400}\n"
    ".cpus details{color:var(--faint);margin-left:22px}.cpus label{display:flex;gap:4px;"
    "align-items:baseline}\n"
    ".cpus ul{margin:0;padding-left:16px;max-height:20em;overflow:auto;overflow-wrap:anywhere}\n"
    "figure{margin:0 0 12px}figcaption{margin-bottom:2px}figcaption b{color:var(--tone)}\n"
    "figure summary{margin-left:27.7%;color:var(--faint)}\n"
    "svg{display:block;width:100%;min-width:800px;"
    "font:12px 'DejaVu Sans Mono',Menlo,Consolas,monospace}\n"
    "text{fill:var(--ink)}.place,.headings text{fill:var(--faint)}\n"
    ".label{text-anchor:end;font-weight:700}.entry .label{fill:var(--tone)}\n"
    "rect{fill:var(--page);stroke:var(--faint)}.absent rect,.unreached rect{stroke-dasharray:4 3}\n"
    ".entry rect{stroke:var(--tone);fill:color-mix(in srgb,var(--tone) 10%,var(--page))}\n"
    ".link{fill:none;stroke:var(--tone);stroke-width:1.5}\n";

static void print_row(Arena *arena, StringList row, const char *tag) {
    fputs("<tr>", stdout);
    EACH (cell, row) {
        printf("<%s>%s</%s>", tag, escaped(arena, *cell), tag);
    }
    puts("</tr>");
}

static void print_table(Arena *arena, const Table *table, const char *name) {
    bool is_folded = table->rows.count > MOST_ROWS_UNFOLDED;
    printf("<div class=\"%s\"><h2>%s</h2>\n", name, escaped(arena, table->title));
    if (is_folded) {
        printf("<details><summary>%s</summary>\n", counted(arena, table->rows.count, "row"));
    }
    puts("<div class=\"scroll\"><table>");
    if (table->headings.count) {
        print_row(arena, table->headings, "th");
    }
    EACH (row, table->rows) {
        print_row(arena, *row, "td");
    }
    printf("</table></div>%s\n", is_folded ? "</details>" : "");
    if (table->footnote) {
        printf("<p class=\"note\">%s</p>\n", escaped(arena, table->footnote));
    }
    puts("</div>");
}

static void print_unreached(Arena *arena, const ReachTable *reach) {
    const char *headings[] = {"Kernel", "Place", "Needs", "Why"};
    Table table = {.headings = {headings, COUNT_OF(headings)},
                   .footnote = "Their speed is lost, unless code outside this run calls them."};
    for (size_t index = 0; index < reach->map.kernels.count; index++) {
        const Kernel *kernel = &reach->map.kernels.items[index];
        const char *cells[] = {kernel->name, place_label(arena, kernel->span, kernel->member),
                               needs_label(arena, kernel->arch, kernel->needs),
                               why_unreached(arena, reach, index)};
        if (cells[COUNT_OF(cells) - 1]) {
            PUSH(arena, table.rows, strings_copy(arena, (StringList){cells, COUNT_OF(cells)}));
        }
    }
    table.title = format(arena, "%s that no well-known CPU reaches",
                         counted(arena, table.rows.count, "kernel"));
    if (table.rows.count) {
        print_table(arena, &table, "lost");
    }
}

/* The kernels with the same needs. */
typedef struct {
    const char *label;
    FeatureSet needs;
    LIST(size_t) kernels;
} TableColumn;

typedef LIST(TableColumn) ColumnList;

/* The table of features is roughly by age. */
static int compare_columns(const void *left_item, const void *right_item) {
    const TableColumn *left = left_item;
    const TableColumn *right = right_item;
    return (left->needs > right->needs) - (left->needs < right->needs);
}

static ColumnList columns_of(Arena *arena, const ReachTable *reach) {
    ColumnList columns = {0};
    EACH (kernel, reach->map.kernels) {
        const char *label = needs_label(arena, kernel->arch, kernel->needs);
        size_t index = 0;
        while (index < columns.count && !equal(columns.items[index].label, label)) {
            index++;
        }
        if (index == columns.count) {
            PUSH(arena, columns, (TableColumn){label, kernel->needs});
        }
        PUSH(arena, columns.items[index].kernels, (size_t)(kernel - reach->map.kernels.items));
    }
    SORT(columns, compare_columns);
    return columns;
}

static const struct {
    const char *tone, *word;
} outcomes[REACH_COUNT] = {[REACH_DIVERTED] = {"diverted", "bypassed"},
                           [REACH_POSSIBLE] = {"diverted", "possible"},
                           [REACH_RUNS] = {"proved", "reached"},
                           [REACH_UNVERIFIED] = {"unverified", "unverified"},
                           [REACH_UNGUARDED] = {"unguarded", "unguarded"}};

static void print_cell(const CpuClass *cpus, const TableColumn *column) {
    size_t counts[REACH_COUNT] = {0};
    EACH (kernel, column->kernels) {
        counts[cpus->of_kernel[*kernel]]++;
    }
    fputs(counts[REACH_LACKS] == column->kernels.count ? "<td>&ndash;" : "<td>", stdout);
    for (Reach reach = REACH_UNGUARDED; reach > REACH_LACKS; reach--) {
        if (counts[reach]) {
            printf("<span class=\"chip %s\">%zu %s</span> ", outcomes[reach].tone, counts[reach],
                   outcomes[reach].word);
        }
    }
    fputs("</td>", stdout);
}

static void print_kernels_of(Arena *arena, const ReachTable *reach, const CpuClass *cpus) {
    Text items = {.arena = arena};
    size_t count = 0;
    EACH (kernel, reach->map.kernels) {
        Reach outcome = cpus->of_kernel[kernel - reach->map.kernels.items];
        if (outcome > REACH_DIVERTED) {
            count++;
            text_printf(&items, "<li>%s%s</li>\n", escaped(arena, kernel->name),
                        outcome == REACH_RUNS ? ""
                                              : format(arena, " (%s)", outcomes[outcome].word));
        }
    }
    if (count) {
        printf("<details><summary>%s</summary><ul>\n%s</ul></details>",
               counted(arena, count, "kernel"), items.bytes);
    }
}

static void print_cpus(Arena *arena, const ReachTable *reach) {
    const char *group = reach->arch->name;
    ColumnList columns = columns_of(arena, reach);
    printf("<h2>Which kernels each CPU can reach</h2>\n<div class=\"scroll\"><table class=\"cpus\">"
           "<thead><tr><th><label><input type=\"radio\" name=\"%s\" checked>All CPUs</label></th>",
           group);
    EACH (column, columns) {
        printf("<th>%s<small>%s</small></th>", escaped(arena, column->label),
               counted(arena, column->kernels.count, "kernel"));
    }
    puts("</tr></thead><tbody>");
    EACH (cpus, reach->classes) {
        printf("<tr><th><label><input type=\"radio\" name=\"%s\" value=\"%td\"><span>", group,
               cpus - reach->classes.items);
        EACH (name, cpus->names) {
            printf("<span class=\"cpu\">%s</span>%s", *name,
                   name == &LAST(cpus->names) ? "" : ", ");
        }
        fputs("</span></label>", stdout);
        print_kernels_of(arena, reach, cpus);
        fputs("</th>", stdout);
        EACH (column, columns) {
            print_cell(cpus, column);
        }
        puts("</tr>");
    }
    puts("</tbody></table></div>\n<p class=\"note\">Choose a row to see its routes below. "
         "<i>Reached:</i> the CPU passes the tests, though a later choice may still prefer another "
         "kernel. <i>Bypassed:</i> it could run the kernel, but the tests lead elsewhere. "
         "<i>Possible:</i> it could, and the tests were not read. "
         "<i>Unguarded, unverified:</i> it lacks the features, and gets there or may.</p>");
    if (reach->ruled_out.count) {
        printf(
            "<p class=\"ruled-out\"><span class=\"chip unguarded\">Not safe</span> Unguarded code "
            "needs more than these have: %s.</p>\n",
            strings_join(arena, reach->ruled_out, ", "));
    }
    if (reach->below_baseline.count) {
        printf("<p class=\"note\">Below the baseline: %s.</p>\n",
               strings_join(arena, reach->below_baseline, ", "));
    }
}

static void print_counts(Arena *arena, const ReachTable *reach, const char *baseline) {
    EntryCounts counts = dispatch_count(reach->map.entries);
    size_t total = reach->map.entries.count;
    printf("<p class=\"counts\">%s%s beyond %s%s, with %zu %s%s",
           counted(arena, reach->map.kernels.count, "kernel"),
           reach->helpers ? format(arena, " and %s", counted(arena, reach->helpers, "helper")) : "",
           baseline ? "the baseline " : "the barest CPU", baseline ? escaped(arena, baseline) : "",
           total, total == 1 ? "entry" : "entries", total ? ":" : ".");
    for (EntryVerdict verdict = 0; verdict < ENTRY_VERDICT_COUNT; verdict++) {
        if (counts.of[verdict]) {
            printf(" <span class=\"chip %s\">%zu %s</span>", verdict_name(verdict),
                   counts.of[verdict], verdict_name(verdict));
        }
    }
    puts("</p>");
}

static void print_dispatch(Arena *arena, const ReachTable *reach, const char *baseline) {
    printf("<section><h1>Dispatch on %s</h1>\n", reach->arch->title);
    print_counts(arena, reach, baseline);
    print_cpus(arena, reach);
    print_unreached(arena, reach);
    if (reach->map.entries.count) {
        puts("<h2>From tests to kernels</h2>\n<div class=\"scroll\">");
        drawing_print(arena, reach);
        puts("</div>");
    }
    puts("</section>");
}

typedef LIST(ReachTable) ReachTableList;

static void print_head(ReachTableList reaches) {
    printf("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" "
           "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
           "<meta name=\"viewport\" content=\"width=device-width\">\n"
           "<title>neoncheck: dispatch and features</title>\n<style>\n%s",
           style);
    size_t written = 0;
    EACH (reach, reaches) {
        for (; written < reach->classes.count; written++) {
            printf("section:has([value=\"%zu\"]:checked) :is(.route,.kernel):not(.c%zu)"
                   "{opacity:.25}\n",
                   written, written);
        }
    }
    puts("</style></head><body>");
}

static void print_no_dispatch(const Inventory *inventory) {
    puts("<h1>Dispatch</h1>\n<p>No kernel that is chosen at run time was found.</p>");
    if (inventory->always.other_cpus.count) {
        puts("<p>Yet some code needs more than some CPUs have. A file that is compiled with higher "
             "flags holds kernels only once it has an allowance: run <code>neoncheck init</code>, "
             "and then this command again.</p>");
    }
}

/* A drawing that is all green must not pass for the whole truth. */
static void print_caveats(const Inventory *inventory) {
    const char *caveat = inventory_caveat(inventory);
    if (caveat) {
        printf("<p class=\"chip unverified caveat\">%s</p>\n", caveat);
    }
}

void inventory_print_html(Arena *arena, InventoryList inventories, const char *baseline) {
    ReachTableList reaches = {0};
    EACH (inventory, inventories) {
        for (ArchId id = 0; id < ARCH_COUNT; id++) {
            ReachTable reach = reach_table(arena, inventory, arches[id], baseline);
            if (reach.map.kernels.count) {
                PUSH(arena, reaches, reach);
            }
        }
    }
    print_head(reaches);
    EACH (inventory, inventories) {
        print_caveats(inventory);
    }
    EACH (reach, reaches) {
        print_dispatch(arena, reach, baseline);
    }
    if (!reaches.count) {
        print_no_dispatch(&inventories.items[0]);
    }
    puts("<h1>Features</h1>");
    EACH (inventory, inventories) {
        TableList tables = inventory_tables(arena, inventory);
        EACH (table, tables) {
            print_table(arena, table, "inventory");
        }
    }
    puts("</body></html>");
}
