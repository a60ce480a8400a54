/* The scan follows an address from one instruction to the next, and may lose it. That a function is
 * dead needs more, so here each word counts that could help to name it, whether it is code or not.
 */
#include "sema/lift/dead_code.h"

enum { PAGE_SIZE = 4096, BASE_ALIGNMENT = 65536 };

typedef struct {
    ProcedureGraph *graph;
    const Image *image;
    uint64_t code_start, code_end;
    uint8_t *entries; /* a bit for each word of the code, set where a function starts */
    ProcedureList pending;
    LIST(uint64_t) pages; /* of code, that the function which is being read names */
} LiveSearch;

static void keep(LiveSearch *search, Procedure *procedure) {
    if (procedure && procedure->whole->is_dead) {
        procedure->whole->is_dead = false;
        PUSH(search->graph->arena, search->pending, procedure->whole);
    }
}

static void keep_entry(LiveSearch *search, uint64_t address) {
    uint64_t word = (address - search->code_start) / 4;
    if (address >= search->code_start && address < search->code_end && address % 4 == 0 &&
        search->entries[word / 8] >> word % 8 & 1) {
        keep(search, procedure_around(search->graph, search->image,
                                      (Spot){image_section_at(search->image, address), address}));
    }
}

static uint32_t word_at(const LiveSearch *search, const ImageSection *section, uint64_t address) {
    Word word = {SET_A64};
    word_read(search->image, section, address, address + 4, &word);
    return word.bits;
}

/* A table of distances may lead anywhere in its file of assembly, which has no unwinding entries.
 */
static void keep_neighbours(LiveSearch *search, const Procedure *procedure) {
    const Image *image = search->image;
    Procedure *all = procedures_of(search->graph, image)->procedures;
    size_t own = (size_t)(procedure->function - image->functions.items);
    for (size_t step = 0; step < 2; step++) {
        for (size_t index = step ? own + 1 : own - 1;
             index < image->functions.count && all[index].whole && !all[index].is_near_jump &&
             !image_start_at(image, all[index].entry);
             index = step ? index + 1 : index - 1) {
            all[index].is_near_jump = true;
            keep(search, &all[index]);
        }
    }
}

static void find_pages(LiveSearch *search, const Procedure *procedure) {
    const ImageFunction *function = procedure->function;
    search->pages.count = 0;
    for (uint64_t at = function->start; at + 4 <= function->end; at += 4) {
        uint32_t bits = word_at(search, function->section, at);
        uint64_t page = 0;
        if (bits_name_page(bits, at, &page)) {
            bool is_new = page + PAGE_SIZE > search->code_start && page < search->code_end;
            EACH (known, search->pages) {
                is_new &= *known != page;
            }
            if (is_new) {
                PUSH(search->graph->arena, search->pages, page);
            }
        } else if (bits_are_computed_jump(bits) &&
                   !image_start_at(search->image, procedure->entry)) {
            keep_neighbours(search, procedure);
        }
    }
}

/* Any page that it names may meet any number that it adds. */
static void read_live(LiveSearch *search, const Procedure *procedure) {
    const ImageFunction *function = procedure->function;
    EACH (callee, procedure->callees) {
        keep(search, *callee);
    }
    find_pages(search, procedure);
    EACH (page, search->pages) {
        keep_entry(search, *page);
    }
    for (uint64_t at = function->start; search->pages.count && at + 4 <= function->end; at += 4) {
        uint64_t number = 0;
        bool adds = bits_add_number(word_at(search, function->section, at), &number);
        for (size_t index = 0; adds && index < search->pages.count; index++) {
            keep_entry(search, search->pages.items[index] + number);
        }
    }
}

/* Relative vtables, Swift's, Go's and Microsoft's tables hold distances: from themselves, from the
 * file's base or from its code. */
static void read_distances(LiveSearch *search, const ImageSection *section, uint64_t base) {
    for (uint64_t at = section->address + -section->address % 4;
         at + 4 <= section->address + section->size; at += 4) {
        uint32_t word = word_at(search, section, at);
        if (word && word % 4 == 0) {
            keep_entry(search, at + (uint64_t)(int32_t)word);
            keep_entry(search, base + word);
            keep_entry(search, search->code_start + word);
        }
    }
}

static void drain(LiveSearch *search) {
    while (search->pending.count) {
        read_live(search, search->pending.items[--search->pending.count]);
    }
}

static void keep_roots(LiveSearch *search) {
    const Image *image = search->image;
    EACH (procedure, search->graph->procedures) {
        const Procedure *each = *procedure;
        if (each->is_exported || each->start_order || each->runs_at_exit || each->is_resolver) {
            keep(search, *procedure);
        }
    }
    EACH (pointer, procedures_of(search->graph, image)->pointers) {
        keep(search, procedure_around(search->graph, image, pointer->to));
    }
    uint64_t base = UINT64_MAX;
    EACH (section, image->sections) {
        base = section->flags & SHF_ALLOC && section->address < base ? section->address : base;
    }
    EACH (section, image->sections) {
        if (section->flags & SHF_ALLOC && section->bytes && section->type == SHT_PROGBITS &&
            section->role == SECTION_PLAIN && !section_is_code(section)) {
            read_distances(search, section, base - base % BASE_ALIGNMENT);
        }
    }
}

static void prune(Procedure *procedure) {
    size_t count = 0;
    EACH (caller, procedure->callers) {
        procedure->callers.items[count] = *caller;
        count += !(*caller)->is_dead;
    }
    procedure->callers.count = count;
    if (procedure->is_dead) {
        procedure->callees.count = procedure->data.count = 0;
        procedure->asks_cpu = false;
    }
}

static void presume_dead(LiveSearch *search) {
    const ProcedureGraph *graph = search->graph;
    search->entries =
        NEW_ARRAY(graph->arena, uint8_t, (search->code_end - search->code_start) / 32 + 1);
    EACH (each, graph->procedures) {
        (*each)->is_dead = *each == (*each)->whole;
        uint64_t word = ((*each)->whole->entry - search->code_start) / 4;
        search->entries[word / 8] |= (uint8_t)(1U << word % 8);
    }
}

void dead_code_remove(ProcedureGraph *graph) {
    const Image *image = graph->image_list.items[0];
    if (image->is_object || image->is_at_fixed_address || image->word_size != 8 ||
        image->is_big_endian) {
        return;
    }
    LiveSearch search = {graph, image, UINT64_MAX};
    EACH (each, graph->procedures) {
        const ImageFunction *function = (*each)->function;
        search.code_start = function->section->address < search.code_start
                                ? function->section->address
                                : search.code_start;
        search.code_end = function->end > search.code_end ? function->end : search.code_end;
    }
    if (search.code_end - search.code_start > INT32_MAX) {
        return; /* no call spans that */
    }
    presume_dead(&search);
    keep_roots(&search);
    drain(&search);
    EACH (procedure, graph->procedures) {
        prune(*procedure);
    }
}
