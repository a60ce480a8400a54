#include "sema/parse/stand_ins/selection.h"

#include "sema/parse/precompile/prefix.h"
#include "support/text.h"

#include <string.h>

static bool is_enabled(const Pass *pass, const Family *family) {
    return family->catalog && family->catalog->unpack && (family->base & pass->target->features);
}

static void add_names(Selection *selection, const char *text) {
    Lexer lexer = {text, text + strlen(text)};
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        const Intrinsic *intrinsic = intrinsic_among(selection->serving, token.start, token.size);
        if (intrinsic) {
            selection_add(selection, intrinsic);
        }
    }
}

/* A header's own macros may name some of its intrinsics. */
static void add_headers_names(Selection *selection) {
    EACH_FAMILY(family, NULL) {
        bool is_poisoned = !selection->is_everything && selection->is_used[family->id];
        const Catalog *catalog =
            is_poisoned && family->catalog ? catalog_unpacked(family->catalog) : NULL;
        for (size_t index = 0; catalog && index < catalog->header_count; index++) {
            add_names(selection, catalog->headers[index].prologue);
            add_names(selection, catalog->headers[index].epilogue);
        }
    }
}

Selection selection_for(Scanner *scanner, Arena *arena, const Pass *pass, bool is_cpp) {
    const Prefix *prefix = pass->prefix;
    /* What a prefix declares costs nothing until it is used, and cannot be added to later. */
    bool is_everything =
        pass->is_prefix || (prefix && prefix->headers.count) || pass->checks->takes_no_shortcuts;
    bool needs_scan = !is_everything || pass->is_prefix || !expects_summaries(pass);
    EACH_FAMILY(family, pass->target->arch) {
        needs_scan |= is_enabled(pass, family);
    }
    Selection selection = {.serving = families_serving(pass->target)};
    if (needs_scan) {
        selection = scan_unit(scanner, arena, pass->unit, selection.serving, pass->checks->buffers);
    }
    /* Where the scan gave up, a second parse of C++ would cost far more than the text. */
    EACH_FAMILY(family, pass->target->arch) {
        selection.is_used[family->id] |=
            selection.is_everything &&
            (is_enabled(pass, family) || (is_cpp && (selection.serving >> family->id & 1)));
    }
    selection.is_everything |= is_everything;
    for (size_t index = 0; prefix && index < prefix->headers.count; index++) {
        selection.is_used[prefix->headers.items[index]->family->id] = true;
    }
    for (size_t index = 0; prefix && !is_everything && index < prefix->intrinsics.count; index++) {
        selection_add(&selection, prefix->intrinsics.items[index]);
    }
    add_headers_names(&selection);
    return selection;
}

Buffer selection_poison(Arena *arena, const Selection *selection, const Arch *arch) {
    Text text = {.arena = arena};
    EACH_FAMILY(family, arch) {
        if (selection->is_everything || !selection->is_used[family->id] || !family->catalog) {
            continue;
        }
        const Catalog *catalog = catalog_unpacked(family->catalog);
        text_add(&text, "#pragma GCC poison");
        EACH (row, *catalog) {
            if ((row == catalog->items || !equal(row[-1].name, row->name)) &&
                !selection_has(selection, row)) {
                text_add(&text, " ");
                text_add(&text, row->name);
            }
        }
        text_add(&text, "\n");
    }
    return (Buffer){POISON_PATH, text_string(&text), text.size};
}

bool selection_widen(Selection *selection, const Parsed *parsed) {
    bool is_new = false;
    /* The names of a family that the unit seemed not to use were not poisoned. */
    EACH (inclusion, parsed->inclusions) {
        const Family *family = inclusion->header->family;
        is_new |= !selection->is_used[family->id] &&
                  (family->catalog->unpack || !selection->is_everything);
        selection->is_used[family->id] = true;
    }
    bool is_missing = false;
    EACH (diagnostic, parsed->diagnostics) {
        is_missing |=
            !selection->is_everything && strstr(diagnostic->message, "poisoned identifier");
    }
    selection->is_everything |= is_missing;
    if (is_new) {
        add_headers_names(selection);
    }
    return is_new || is_missing;
}
