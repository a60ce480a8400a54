/* Entries with the same needs, verdict and reason form a figure, in which no two lines cross: tests
 * at the left fan out to their entries, and those lead to their kernels. A long figure is folded.
 */
#include "driver/commands/inventory/drawing.h"

#include "driver/commands/inventory/markup.h"
#include "driver/text/output.h"

#include <string.h>

enum {
    WIDTH = 1120,
    ROW = 46,
    BOX_HEIGHT = 40,
    PADDING = 8,
    LETTER_TENTHS = 73, /* the width of a letter, in tenths of a pixel */
    ROWS_UNFOLDED = 5,
    MOST_ROWS_WHOLE = 8,
};

typedef struct {
    int x, width;
    const char *kind;
} DrawingColumn;

static const DrawingColumn test_column = {1, 250, "test"};
static const DrawingColumn entry_column = {310, 400, "entry"};
static const DrawingColumn kernel_column = {750, WIDTH - 751, "kernel"};

typedef struct {
    size_t entry;
    const char *tests; /* equal for the same tests, and sorts by place */
} DrawnRoute;

typedef LIST(DrawnRoute) RouteList;

typedef struct {
    const GateEntry *first;
    const char *key, *caption;
    RouteList routes;
} Figure;

typedef LIST(Figure *) FigureList;

typedef struct {
    const char *title, *place;
    const char *label; /* at the right of the place, or NULL */
    const char *classes;
} Box;

/* Cuts the middle, since names and paths differ at either end. */
static const char *fitted(Arena *arena, const char *text, size_t most) {
    text = printable(arena, text);
    LIST(const char *) starts = {0};
    for (const char *at = text; *at; at += utf8_length(at)) {
        PUSH(arena, starts, at);
    }
    if (starts.count <= most) {
        return escaped(arena, text);
    }
    size_t head = most / 3;
    return escaped(arena, format(arena, "%.*s\u2026%s", (int)(starts.items[head] - text), text,
                                 starts.items[starts.count - (most - head - 1)]));
}

static int top_of(size_t row) {
    return (int)row * ROW + 2;
}

static void print_box(Arena *arena, DrawingColumn column, size_t row, Box box) {
    size_t letters = (size_t)(column.width - 2 * PADDING) * 10 / LETTER_TENTHS;
    size_t label_letters = box.label ? strlen(box.label) + 1 : 0;
    label_letters = label_letters < letters / 2 ? label_letters : letters / 2;
    printf("<g class=\"%s %s\" transform=\"translate(%d %d)\"><title>%s&#10;%s</title>"
           "<rect width=\"%d\" height=\"%d\" rx=\"5\"/>"
           "<text class=\"name\" x=\"%d\" y=\"17\">%s</text>"
           "<text class=\"place\" x=\"%d\" y=\"33\">%s</text>",
           column.kind, box.classes, column.x, top_of(row), escaped(arena, box.title),
           escaped(arena, box.place), column.width, BOX_HEIGHT, PADDING,
           fitted(arena, box.title, letters), PADDING,
           fitted(arena, box.place, letters - label_letters));
    if (box.label && *box.label) {
        printf("<text class=\"label\" x=\"%d\" y=\"33\">%s</text>", column.width - PADDING,
               fitted(arena, box.label, label_letters));
    }
    puts("</g>");
}

static void print_link(DrawingColumn from, size_t from_row, DrawingColumn to, size_t to_row,
                       const char *classes) {
    int start = from.x + from.width;
    printf("<path class=\"link %s\" d=\"M%d %dH%dV%dH%d\"/>\n", classes, start,
           top_of(from_row) + BOX_HEIGHT / 2, (start + to.x) / 2, top_of(to_row) + BOX_HEIGHT / 2,
           to.x);
}

static void print_tests(Arena *arena, const GateEntry *entry, size_t top) {
    EACH (test, entry->tests) {
        size_t row = top + (size_t)(test - entry->tests.items);
        const char *title = test->gives ? format(arena, "test gives %s",
                                                 needs_label(arena, entry->arch, test->gives))
                                        : "asks the CPU";
        print_link(test_column, row, entry_column, top, "");
        print_box(arena, test_column, row,
                  (Box){title, place_label(arena, test->span, NULL), .classes = ""});
    }
    if (!entry->tests.count) {
        static const char *const titles[] = {[ENTRY_PROVED] = "no test to show",
                                             [ENTRY_UNVERIFIED] = "no test was read",
                                             [ENTRY_UNGUARDED] = "no test"};
        const char *title = titles[entry->verdict];
        print_box(arena, test_column, top, (Box){title, "", .classes = "absent"});
    }
}

static const char *entry_title(Arena *arena, const GateEntry *entry) {
    static const char *const actions[] = {[ENTRY_CALL] = "call",
                                          [ENTRY_ADDRESS] = "address",
                                          [ENTRY_START] = "start",
                                          [ENTRY_USE] = "use"};
    return format(arena, "%s in %s", actions[entry->kind], entry->function);
}

static void print_kernel(Arena *arena, const ReachTable *table, size_t index, size_t row) {
    const Kernel *kernel = &table->map.kernels.items[index];
    Text classes = {.arena = arena};
    text_add(&classes, why_unreached(arena, table, index) ? "unreached" : "");
    EACH (cpus, table->classes) {
        if (cpus->of_kernel[index] > REACH_DIVERTED) {
            text_printf(&classes, " c%td", cpus - table->classes.items);
        }
    }
    print_box(arena, kernel_column, row,
              (Box){kernel->name, place_label(arena, kernel->span, kernel->member),
                    needs_label(arena, kernel->arch, kernel->needs), text_string(&classes)});
}

/* How many routes share the tests of the first. */
static size_t fan_size(RouteList routes, size_t first) {
    size_t end = first + 1;
    while (end < routes.count && equal(routes.items[end].tests, routes.items[first].tests)) {
        end++;
    }
    return end - first;
}

static size_t fan_height(const ReachTable *table, RouteList routes, size_t first) {
    size_t tests = table->map.entries.items[routes.items[first].entry].tests.count;
    size_t size = fan_size(routes, first);
    return size > tests ? size : tests;
}

static void print_fan(Arena *arena, const ReachTable *table, RouteList fan, size_t top) {
    print_tests(arena, &table->map.entries.items[fan.items[0].entry], top);
    size_t kernel_row = top;
    EACH (route, fan) {
        size_t row = top + (size_t)(route - fan.items);
        const GateEntry *entry = &table->map.entries.items[route->entry];
        Text classes = {.arena = arena};
        text_add(&classes, "route");
        EACH (cpus, table->classes) {
            if (cpus->takes_entry[route->entry]) {
                text_printf(&classes, " c%td", cpus - table->classes.items);
            }
        }
        size_t kernel = table->kernel_of_entry[route->entry];
        if (route == fan.items || kernel != table->kernel_of_entry[route[-1].entry]) {
            kernel_row = row;
            print_kernel(arena, table, kernel, row);
        }
        print_link(test_column, top, entry_column, row, classes.bytes);
        print_link(entry_column, row, kernel_column, kernel_row, classes.bytes);
        print_box(arena, entry_column, row,
                  (Box){entry_title(arena, entry), place_label(arena, entry->span, entry->member),
                        verdict_name(entry->verdict), classes.bytes});
    }
}

static void print_rows(Arena *arena, const ReachTable *table, RouteList routes) {
    size_t height = 0;
    for (size_t first = 0; first < routes.count; first += fan_size(routes, first)) {
        height += fan_height(table, routes, first);
    }
    printf("<svg viewBox=\"0 0 %d %d\">\n", WIDTH, top_of(height));
    size_t top = 0;
    for (size_t first = 0; first < routes.count; first += fan_size(routes, first)) {
        print_fan(arena, table, (RouteList){routes.items + first, fan_size(routes, first)}, top);
        top += fan_height(table, routes, first);
    }
    puts("</svg>");
}

static const char *entries_counted(Arena *arena, size_t count, const char *adjective) {
    return format(arena, "%zu %s %s", count, adjective, count == 1 ? "entry" : "entries");
}

/* Its number, from 1, among those met so far. */
static size_t assumption_number(Arena *arena, StringList *assumptions, const char *assumption) {
    strings_add_once(arena, assumptions, assumption);
    size_t number = 1;
    while (!equal(assumptions->items[number - 1], assumption)) {
        number++;
    }
    return number;
}

static const char *caption_of(Arena *arena, const GateEntry *entry, StringList *assumptions) {
    Text caption = {.arena = arena};
    text_printf(&caption, "to code that needs %s", needs_label(arena, entry->arch, entry->needs));
    if (entry->reason) {
        text_printf(&caption, ": %s", entry->reason);
    }
    EACH (assumption, entry->assumptions) {
        text_printf(&caption, "%s%zu",
                    assumption == entry->assumptions.items ? ", assuming " : ", ",
                    assumption_number(arena, assumptions, *assumption));
    }
    return caption.bytes;
}

/* The entries of one kernel have neighbouring indices. */
static int compare_routes(const void *left_item, const void *right_item) {
    const DrawnRoute *left = left_item;
    const DrawnRoute *right = right_item;
    int order = strcmp(left->tests, right->tests);
    return order ? order : (left->entry > right->entry) - (left->entry < right->entry);
}

static void print_figure(Arena *arena, const ReachTable *table, const Figure *figure) {
    const char *verdict = verdict_name(figure->first->verdict);
    RouteList rows = figure->routes;
    SORT(rows, compare_routes);
    printf("<figure class=\"%s\"><figcaption><b>%s</b> %s</figcaption>\n", verdict,
           entries_counted(arena, rows.count, verdict), escaped(arena, figure->caption));
    if (rows.count > MOST_ROWS_WHOLE) {
        RouteList rest = {rows.items + ROWS_UNFOLDED, rows.count - ROWS_UNFOLDED};
        print_rows(arena, table, (RouteList){rows.items, ROWS_UNFOLDED});
        printf("<details><summary>%s</summary>\n", entries_counted(arena, rest.count, "more"));
        print_rows(arena, table, rest);
        puts("</details>");
    } else {
        print_rows(arena, table, rows);
    }
    puts("</figure>");
}

/* The worst verdict comes first, and then the largest figure. */
static int compare_figures(const void *left_item, const void *right_item) {
    const Figure *left = *(Figure *const *)left_item;
    const Figure *right = *(Figure *const *)right_item;
    if (left->first->verdict != right->first->verdict) {
        return left->first->verdict > right->first->verdict ? -1 : 1;
    }
    if (left->routes.count != right->routes.count) {
        return left->routes.count > right->routes.count ? -1 : 1;
    }
    return strcmp(left->key, right->key);
}

static FigureList figures_of(Arena *arena, const ReachTable *table, StringList *assumptions) {
    FigureList figures = {0};
    Map by_key = {0};
    EACH (entry, table->map.entries) {
        const char *caption = caption_of(arena, entry, assumptions);
        const char *key = format(arena, "%s %s", verdict_name(entry->verdict), caption);
        Text tests = {.arena = arena};
        EACH (test, entry->tests) {
            text_printf(&tests, "%s %010u %s\n", test->span.file ? test->span.file : "",
                        test->span.line, needs_label(arena, entry->arch, test->gives));
        }
        Figure *figure = map_get(&by_key, key);
        if (!figure) {
            figure = arena_copy(arena, &(Figure){entry, key, caption}, sizeof *figure);
            map_put(arena, &by_key, key, figure);
            PUSH(arena, figures, figure);
        }
        PUSH(arena, figure->routes,
             (DrawnRoute){(size_t)(entry - table->map.entries.items), text_string(&tests)});
    }
    SORT(figures, compare_figures);
    return figures;
}

void drawing_print(Arena *arena, const ReachTable *table) {
    printf("<svg class=\"headings\" viewBox=\"0 0 %d 22\"><text x=\"%d\" y=\"15\">Tests</text>"
           "<text x=\"%d\" y=\"15\">Entries</text><text x=\"%d\" y=\"15\">Kernels</text></svg>\n",
           WIDTH, test_column.x, entry_column.x, kernel_column.x);
    StringList assumptions = {0};
    FigureList figures = figures_of(arena, table, &assumptions);
    EACH (figure, figures) {
        print_figure(arena, table, *figure);
    }
    EACH (assumption, assumptions) {
        printf("<p class=\"note\">Assumption %td: %s.</p>\n", assumption - assumptions.items + 1,
               escaped(arena, *assumption));
    }
}
