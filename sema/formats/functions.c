#include "sema/formats/functions.h"

#include <string.h>

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

static bool is_mapping_symbol(const char *name) {
    return name[0] == '$' && name[1] && strchr("adtx", name[1]) && (!name[2] || name[2] == '.');
}

static int compare_labels(const void *left, const void *right) {
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int compare_mappings(const void *left, const void *right) {
    const Mapping *first = left;
    const Mapping *second = right;
    return first->address != second->address ? ORDER(first->address, second->address)
                                             : ORDER(first->order, second->order);
}

static bool is_typed(const ImageSymbol *symbol) {
    return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
}

/* Lower for the better name of an address. */
static int rank(const ImageSymbol *symbol) {
    int binding = symbol->binding == STB_GLOBAL ? 0 : symbol->binding == STB_LOCAL ? 2 : 1;
    return (symbol->type == STT_OBJECT ? 8 : 0) + binding * 2 + !is_typed(symbol);
}

static int compare_symbols(const void *left, const void *right) {
    const ImageSymbol *first = *(const ImageSymbol *const *)left;
    const ImageSymbol *second = *(const ImageSymbol *const *)right;
    if (first->section != second->section) {
        return ORDER(first->section, second->section);
    }
    if (first->address != second->address) {
        return ORDER(first->address, second->address);
    }
    return rank(first) != rank(second) ? ORDER(rank(first), rank(second)) : ORDER(first, second);
}

typedef LIST(const ImageSymbol *) FunctionSymbols;

/* Assembly that forgets .text after its constants still runs, since linkers put .rodata in the
 * segment of the code. */
static void mark_stray_code(Image *image) {
    EACH (symbol, image->symbols) {
        if (image->is_object && is_typed(symbol) && symbol->section &&
            symbol->section->mappings.count) {
            image->sections.items[symbol->section - image->sections.items].flags |= SHF_EXECINSTR;
        }
    }
}

static FunctionSymbols symbols_in_code(Arena *arena, const Image *image) {
    FunctionSymbols list = {0};
    EACH (symbol, image->symbols) {
        if (section_is_code(symbol->section) && section_holds(symbol->section, symbol->address) &&
            (is_typed(symbol) || symbol->type == STT_NOTYPE || symbol->type == STT_OBJECT) &&
            symbol->name[0] && !is_mapping_symbol(symbol->name) &&
            !starts_with(symbol->name, ".L")) {
            PUSH(arena, list, symbol);
        }
    }
    SORT(list, compare_symbols);
    return list;
}

static void add_alias(Arena *arena, ImageFunction *function, const ImageSymbol *symbol) {
    EACH (other, function->symbols) {
        if (equal((*other)->name, symbol->name)) {
            return;
        }
    }
    PUSH(arena, function->symbols, symbol);
}

/* Cuts a section at its symbols. A local label inside a function is no cut, and a data object is
 * left out. Returns the first symbol of the next section. */
static size_t cut_section(Arena *arena, Image *image, const ImageSection *section,
                          FunctionSymbols symbols, size_t next) {
    uint64_t end = section->address + section->size;
    uint64_t covered = section->address;
    ImageFunction *open = NULL;
    for (; next < symbols.count && symbols.items[next]->section == section; next++) {
        const ImageSymbol *symbol = symbols.items[next];
        bool is_label = symbol->type == STT_NOTYPE && symbol->binding == STB_LOCAL;
        if (open && open->start == symbol->address) {
            add_alias(arena, open, symbol);
            continue;
        }
        if (is_label && symbol->address < covered) {
            continue;
        }
        if (covered < symbol->address) {
            PUSH(arena, image->functions, (ImageFunction){section, covered, symbol->address});
        } else if (open) {
            open->end = symbol->address;
        }
        /* One with no size reaches as far as the function around it, or else to the next cut. */
        bool is_inside = symbol->address < covered && covered < end;
        uint64_t limit =
            symbol->size < end - symbol->address ? symbol->address + symbol->size : end;
        covered = is_inside && covered > limit ? covered : limit;
        open = NULL;
        if (symbol->type == STT_OBJECT) {
            covered = limit;
            continue;
        }
        covered = symbol->size || is_inside ? covered : end;
        PUSH(arena, image->functions,
             (ImageFunction){section, symbol->address, covered, .has_size = symbol->size > 0});
        open = &LAST(image->functions);
        add_alias(arena, open, symbol);
    }
    if (covered < end) {
        PUSH(arena, image->functions, (ImageFunction){section, covered, end});
    }
    return next;
}

void functions_measure(Arena *arena, Image *image) {
    FunctionSymbols symbols = symbols_in_code(arena, image);
    const ImageSymbol *next = NULL;
    for (size_t index = symbols.count; index-- > 0;) {
        ImageSymbol *symbol = &image->symbols.items[symbols.items[index] - image->symbols.items];
        if (!is_typed(symbol)) {
            continue;
        }
        if (next && next->section == symbol->section) {
            symbol->size =
                next->address == symbol->address ? next->size : next->address - symbol->address;
        } else {
            symbol->size = symbol->section->address + symbol->section->size - symbol->address;
        }
        next = symbol;
    }
}

static void add_mappings_and_labels(Arena *arena, Image *image) {
    EACH (symbol, image->symbols) {
        if (!symbol->section) {
            continue;
        }
        ImageSection *section = &image->sections.items[symbol->section - image->sections.items];
        const char *name = symbol->name;
        if (is_mapping_symbol(name)) {
            PUSH(arena, section->mappings,
                 (Mapping){symbol->address, name[1] == 'd', name[1] == 't',
                           section->mappings.count});
        } else if (image->is_object && name[0] != '$') {
            PUSH(arena, section->labels, symbol->address);
        }
    }
}

void functions_cut(Arena *arena, Image *image) {
    add_mappings_and_labels(arena, image);
    mark_stray_code(image);
    FunctionSymbols symbols = symbols_in_code(arena, image);
    size_t next = 0;
    EACH (section, image->sections) {
        SORT(section->mappings, compare_mappings);
        SORT(section->labels, compare_labels);
        if (section_is_code(section)) {
            next = cut_section(arena, image, section, symbols, next);
        }
    }
}
