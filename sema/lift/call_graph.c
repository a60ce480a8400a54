#include "sema/lift/call_graph.h"

#include "sema/disassembly/toolchain.h"
#include "support/words.h"

#include <string.h>

enum { DEEPEST_CALL = 16 };

typedef struct {
    ProcedureGraph *graph;
    ImageProcedures *own;
    uint8_t *cpu_askers; /* by symbol: 0 until it is looked up, and then one more than the truth */
    bool is_shared_glibc;
    Procedure spare; /* its lists serve each function's scan in turn */
} ProcedureScanner;

const ImageProcedures *procedures_of(const ProcedureGraph *graph, const Image *image) {
    uintptr_t key = (uintptr_t)image;
    return map_get_bytes(&graph->images, &key, sizeof key);
}

Procedure *procedure_around(const ProcedureGraph *graph, const Image *image, Spot place) {
    const ImageFunction *function = section_is_code(place.section)
                                        ? image_function_at(image, place.section, place.address)
                                        : NULL;
    Procedure *found =
        function ? &procedures_of(graph, image)->procedures[function - image->functions.items]
                 : NULL;
    return found && found->whole ? found : NULL;
}

Procedure *procedure_at(const ProcedureGraph *graph, const Image *image, Spot place) {
    if (!place.section) {
        return place.symbol ? map_get(&graph->globals, place.symbol->name) : NULL;
    }
    place.address &= ~(uint64_t)1;
    Procedure *whole = procedure_around(graph, image, place);
    if (!whole || whole->entry == place.address) {
        return whole;
    }
    uint64_t key[] = {whole->number, place.address};
    return map_get_bytes(&graph->parts, key, sizeof key);
}

bool procedure_is_hand_written(const ProcedureGraph *graph, const Procedure *procedure) {
    return graph->is_source || image_function_is_assembly(procedure->image, procedure->function);
}

bool procedure_lacks_unwinding(const Procedure *procedure) {
    const Image *image = procedure->image;
    return image->starts.count * 4 > image->functions.count && image->starts.items->augmentation &&
           !image_start_at(image, procedure->function->start);
}

const Listing *procedure_listing(ProcedureGraph *graph, Procedure *procedure) {
    procedure = procedure->whole;
    if (!procedure->listing) {
        Listing *listing = NEW(graph->arena, Listing);
        *listing = (Listing){graph->arena, graph->listing.decoder};
        listing_read(listing, procedure->image, procedure->function, LISTING_SKIMMED);
        procedure->listing = listing;
    }
    return procedure->listing;
}

const Listing *procedure_listing_for_now(ProcedureGraph *graph, Procedure *procedure) {
    if (procedure->whole->listing || procedure->whole->parts.count) {
        return procedure_listing(graph, procedure);
    }
    listing_read(&graph->listing, procedure->image, procedure->function, LISTING_SKIMMED);
    return &graph->listing;
}

static uint32_t written_by(ProcedureGraph *graph, Procedure *procedure, unsigned depth) {
    procedure = procedure->whole;
    if (procedure->is_written_known) {
        return procedure->written;
    }
    procedure->is_written_known = true;
    procedure->written = UINT32_MAX;
    if (procedure->calls_unseen || procedure->is_resolver || depth > DEEPEST_CALL) {
        return UINT32_MAX;
    }
    uint32_t written = 0;
    EACH (callee, procedure->callees) {
        written |= written_by(graph, *callee, depth + 1);
    }
    Arena scratch = {0};
    InstructionList list = {0};
    if (written != UINT32_MAX) {
        instructions_skim(&scratch, graph->listing.decoder, procedure->image, procedure->function,
                          &list);
    }
    EACH (instruction, list) {
        written |= instruction_writes(graph->listing.decoder, instruction).general |
                   equal(operands_of(instruction->decoded)->mnemonic, "svc");
    }
    arena_close(&scratch);
    procedure->written = written;
    return written;
}

uint32_t registers_written(ProcedureGraph *graph, Procedure *procedure) {
    return written_by(graph, procedure, 0);
}

bool is_filler(const Decoded *decoded) {
    return is_padding(decoded) ||
           (decoded->text && mnemonic_is(decoded->word.set, decoded->text, "dsb isb sb"));
}

bool runs_into_next(const ProcedureGraph *graph, const Listing *listing) {
    InstructionList list = listing->instructions;
    const ImageFunction *function = listing->function;
    if (!list.count || instruction_end(&LAST(list)) != function->end ||
        (function->has_size && !graph->is_source && !listing->image->is_hand_written)) {
        return false;
    }
    size_t count = list.count;
    while (count > 1 && is_filler(list.items[count - 1].decoded) &&
           instruction_end(&list.items[count - 2]) == list.items[count - 1].address) {
        count--;
    }
    /* A call or a system call that ends a function does not return. */
    const Instruction *last = &list.items[count - 1];
    const Decoded *decoded = last->decoded;
    return (decoded->flow.kind == FLOW_NEXT || last->is_conditional) &&
           !(decoded->text && starts_with(decoded->text, "svc")) &&
           (!is_padding(decoded) || (count == 1 && function->symbols.count));
}

/* It has no labels to take the address of. What it takes within itself is glibc's way to main. */
static bool is_program_entry(const Procedure *procedure) {
    uint64_t entry = procedure->image->entry;
    return entry && (entry & ~(uint64_t)1) == procedure->entry;
}

static void enter(ProcedureGraph *graph, Procedure *procedure) {
    procedure->number = graph->procedures.count;
    PUSH(graph->arena, graph->procedures, procedure);
}

static ImageProcedures *add_image(ProcedureGraph *graph, const Image *image) {
    ImageProcedures *own = NEW(graph->arena, ImageProcedures);
    *own = (ImageProcedures){image, NEW_ARRAY(graph->arena, Procedure, image->functions.count),
                             pointers_find(graph->arena, image)};
    uintptr_t key = (uintptr_t)image;
    map_put_bytes(graph->arena, &graph->images, &key, sizeof key, own);
    EACH (symbol, image->symbols) {
        if (image->is_object && symbol->binding != STB_LOCAL && symbol->section &&
            !section_is_code(symbol->section) && !map_get(&graph->variables, symbol->name)) {
            map_put(
                graph->arena, &graph->variables, symbol->name,
                arena_copy(graph->arena, &(DefinedSymbol){image, symbol}, sizeof(DefinedSymbol)));
        }
    }
    EACH (function, image->functions) {
        if (!image->is_object && section_is_stubs(function->section)) {
            continue;
        }
        Procedure *procedure = &own->procedures[function - image->functions.items];
        *procedure = (Procedure){image, function, function->start, .whole = procedure};
        enter(graph, procedure);
        procedure->is_exported = is_program_entry(procedure);
        EACH (each, function->symbols) {
            const ImageSymbol *symbol = *each;
            bool is_hidden = symbol->visibility == STV_HIDDEN || symbol->visibility == STV_INTERNAL;
            procedure->is_resolver |= symbol->type == STT_GNU_IFUNC;
            procedure->is_exported |=
                symbol->binding != STB_LOCAL && (image->is_object || !is_hidden);
            if (symbol->binding != STB_LOCAL && image->is_object &&
                !map_get(&graph->globals, symbol->name)) {
                map_put(graph->arena, &graph->globals, symbol->name, procedure);
            }
        }
    }
    return own;
}

/* Makes a part where a place inside a function is entered. */
static Procedure *procedure_entered(ProcedureScanner *scanner, Spot place, bool may_be_part) {
    ProcedureGraph *graph = scanner->graph;
    const Image *image = scanner->own->image;
    Procedure *found = procedure_at(graph, image, place);
    Procedure *whole = found || !may_be_part ? NULL : procedure_around(graph, image, place);
    if (!whole) {
        return found;
    }
    Procedure *part = NEW(graph->arena, Procedure);
    *part = (Procedure){image, whole->function, place.address & ~(uint64_t)1, .whole = whole};
    enter(graph, part);
    PUSH(graph->arena, whole->parts, part);
    uint64_t key[] = {whole->number, part->entry};
    map_put_bytes(graph->arena, &graph->parts, key, sizeof key, part);
    return part;
}

static Procedure *add_edge(ProcedureScanner *scanner, Procedure *from, Spot place, bool is_branch) {
    ProcedureGraph *graph = scanner->graph;
    Procedure *to =
        procedure_entered(scanner, place, is_branch || graph->is_source || is_program_entry(from));
    if (to && (!to->callers.count || LAST(to->callers) != from)) {
        PUSH(graph->arena, to->callers, from);
        PUSH(graph->arena, from->callees, to);
    }
    from->calls_unseen |= !to && is_branch;
    if (to) {
        to->is_taken |= !is_branch;
    } else if (!place.section && place.symbol) {
        uint8_t *known = &scanner->cpu_askers[place.symbol - scanner->own->image->symbols.items];
        *known = (uint8_t)(*known ? *known : 1 + library_asks_cpu(place.symbol->name));
        from->asks_cpu |= *known > 1;
        if (!from->imports.count || LAST(from->imports) != place.symbol) {
            PUSH(graph->arena, from->imports, place.symbol);
        }
    }
    return to;
}

/* Hand-written code that names a table may go to any of its entries. */
static void add_table(ProcedureScanner *scanner, Procedure *from, Spot table) {
    Pointers found = pointers_of_table(scanner->own->pointers, table);
    EACH (pointer, found) {
        if (!listing_holds(&scanner->graph->listing, pointer->to)) {
            add_edge(scanner, from, pointer->to, false);
        }
    }
}

bool may_lead_on(const Image *image, const ImageSection *section) {
    return section && section->flags & SHF_ALLOC && !section_is_code(section) &&
           (section->flags & SHF_WRITE || section->relocations.count || image->is_at_fixed_address);
}

static bool is_cpu_file(Spot place) {
    const ImageSection *section = place.section;
    if (!section || !section->bytes || !section_holds(section, place.address)) {
        return false;
    }
    uint64_t offset = place.address - section->address;
    const char *text = (const char *)section->bytes + offset;
    return *text == '/' && memchr(text, 0, section->size - offset) &&
           is_among(text, "/proc/cpuinfo /proc/self/auxv");
}

static void add_data(ProcedureGraph *graph, Procedure *procedure, CrossReference mention) {
    const ImageSymbol *import = mention.place.section ? NULL : mention.place.symbol;
    const DefinedSymbol *defined = import ? map_get(&graph->variables, import->name) : NULL;
    if (defined) {
        mention.place = place_of_symbol(defined->symbol, (int64_t)mention.place.address);
    }
    procedure->asks_cpu |= mention.kind == MENTION_ADDRESS && is_cpu_file(mention.place);
    if (may_lead_on(procedure->image, mention.place.section) &&
        (mention.kind != MENTION_ADDRESS || mention.place.section->role != SECTION_SLOTS)) {
        PUSH(graph->arena, procedure->data, mention);
    }
}

/* Flags are tested for equality. A level is not, but that would come from a variable or a call. */
static bool compares_sizes(const Procedure *procedure, const Instruction *branch) {
    bool has_source = procedure->asks_cpu || procedure->data.count;
    EACH (import, procedure->imports) {
        has_source |= !equal((*import)->name, "__stack_chk_guard");
    }
    return !has_source && branch->decoded->flow.kind == FLOW_JUMP && !branch->is_in_it_block &&
           is_among(operands_of(branch->decoded)->condition, "hs lo hi ls ge lt gt le");
}

static void scan_instruction(ProcedureScanner *scanner, Procedure *procedure,
                             const Instruction *instruction) {
    const Listing *listing = &scanner->graph->listing;
    const Decoded *decoded = instruction->decoded;
    const CrossReference *mention = listing_mention(listing, instruction);
    FlowKind kind = decoded->flow.kind;
    bool is_inside = mention->kind && listing_holds(listing, mention->place);
    procedure->has_unknown_words |= !decoded->need && !is_padding(decoded);
    procedure->asks_cpu |= identification_register(decoded) != NULL;
    procedure->calls_unseen |= kind == FLOW_CALL_INDIRECT || kind == FLOW_JUMP_INDIRECT;
    procedure->saves_link |= kind == FLOW_CALL || kind == FLOW_CALL_INDIRECT;
    procedure->never_returns &=
        kind != FLOW_RETURN && kind != FLOW_JUMP_INDIRECT && (kind != FLOW_JUMP || is_inside);
    bool ends_open_run = (kind != FLOW_NEXT || instruction->is_conditional) &&
                         instruction->address < procedure->open_end;
    if (ends_open_run) {
        uint64_t end = instruction->address - instruction->is_conditional;
        procedure->straight_end = end < procedure->straight_end ? end : procedure->straight_end;
        procedure->open_end = compares_sizes(procedure, instruction) ? procedure->open_end : end;
    }
    if (mention->kind && (mention->kind < MENTION_LOAD || !mention->place.section) &&
        (!is_inside || kind == FLOW_CALL ||
         (mention->kind == MENTION_ADDRESS && is_program_entry(procedure)))) {
        Procedure *to =
            add_edge(scanner, procedure, mention->place, mention->kind == MENTION_BRANCH);
        if (ends_open_run && !instruction->is_conditional && mention->kind == MENTION_BRANCH) {
            procedure->first_callee = to;
        }
    }
    if (mention->kind > MENTION_BRANCH && (!mention->is_base || mention->is_handed_on) &&
        !section_is_code(mention->place.section)) {
        add_data(scanner->graph, procedure, *mention);
    }
    if (scanner->graph->is_source && mention->kind > MENTION_BRANCH && mention->place.section) {
        add_table(scanner, procedure, mention->place);
    }
}

/* glibc tests for these in its loader, which is another file. Its code for SME also reads the
 * length of SVE's vectors. */
static bool is_glibcs_choice(FeatureSet features) {
    FeatureSet chosen = FEATURE_BIT(MTE) | FEATURE_BIT(GCS) |
                        (features & FEATURE_BIT(SME) ? FEATURE_BIT(SME) | FEATURE_BIT(SVE) : 0);
    return features && !(features & ~chosen);
}

/* A list that grows leaves much room unused, and a large file has several for each function. */
#define KEEP_EXACTLY(arena, list, spare)                                                           \
    do {                                                                                           \
        (spare) = (list);                                                                          \
        (list).items =                                                                             \
            arena_copy(arena, (void *)(list).items, (list).count * sizeof *(list).items);          \
        (list).capacity = (list).count;                                                            \
        (spare).count = 0;                                                                         \
    } while (0)

static bool adds_features(const Procedure *procedure, const Instruction *instruction) {
    const Need *need = instruction->decoded->need;
    return need && need->alternatives[0] & ~procedure->features;
}

/* Data that was taken for code may be no instruction, though others of its kind are. */
static void add_first(ProcedureGraph *graph, Procedure *procedure, Instruction first) {
    FeatureSet features = first.decoded->need->alternatives[0];
    instruction_unskim(graph->listing.decoder, &first);
    if (first.decoded->need) {
        procedure->features |= features;
        PUSH(graph->arena, procedure->firsts, first);
    } else {
        procedure->has_unknown_words = true;
    }
}

static uint64_t start_of_filler(const Listing *listing) {
    InstructionList list = listing->instructions;
    uint64_t start = listing->function->end;
    while (list.count && instruction_end(&LAST(list)) == start && is_filler(LAST(list).decoded)) {
        start = list.items[--list.count].address;
    }
    return start;
}

static void scan_procedure(ProcedureScanner *scanner, Procedure *procedure) {
    ProcedureGraph *graph = scanner->graph;
    Listing *listing = &graph->listing;
    const Image *image = procedure->image;
    const ImageFunction *function = procedure->function;
    listing_read(listing, image, function, graph->is_source ? LISTING_WHOLE : LISTING_SKIMMED);
    procedure->size = (uint32_t)listing->instructions.count;
    graph->instructions += procedure->size;
    procedure->never_returns = procedure->size > 0;
    procedure->callees = scanner->spare.callees;
    procedure->data = scanner->spare.data;
    procedure->firsts = scanner->spare.firsts;
    procedure->imports = scanner->spare.imports;
    procedure->straight_end = procedure->open_end = function->end;
    EACH (instruction, listing->instructions) {
        if (adds_features(procedure, instruction)) {
            add_first(graph, procedure, *instruction);
        }
        if (!instruction->is_skimmed || instruction->mention) {
            scan_instruction(scanner, procedure, instruction);
        }
    }
    procedure->filler_start = start_of_filler(listing);
    if (runs_into_next(graph, listing)) {
        add_edge(scanner, procedure, (Spot){function->section, function->end}, true);
        procedure->never_returns = false;
    }
    if (procedure->data.count && !procedure->callees.count && !procedure->features &&
        !image->is_object && toolchain_takes_empty_table(listing)) {
        procedure->is_toolchain = true;
        procedure->data.count = 0;
    }
    KEEP_EXACTLY(graph->arena, procedure->callees, scanner->spare.callees);
    KEEP_EXACTLY(graph->arena, procedure->data, scanner->spare.data);
    KEEP_EXACTLY(graph->arena, procedure->firsts, scanner->spare.firsts);
    KEEP_EXACTLY(graph->arena, procedure->imports, scanner->spare.imports);
    procedure->never_returns &= !procedure->has_unknown_words;
    if (!graph->is_source &&
        (procedure->has_unknown_words || procedure->features & ~image->arch->universal)) {
        FeatureSet optional = procedure->features & ~image->arch->universal;
        procedure->atomic = outline_atomic_in(listing);
        procedure->is_toolchain = toolchain_dispatches(listing) ||
                                  (scanner->is_shared_glibc && is_glibcs_choice(optional));
    }
}

static void mark_run_by_loader(ProcedureScanner *scanner, Spot place, bool is_at_exit) {
    Procedure *procedure = procedure_entered(scanner, place, false);
    if (procedure && is_at_exit) {
        procedure->runs_at_exit = true;
    } else if (procedure && !procedure->start_order) {
        procedure->start_order = ++scanner->graph->initialisers;
    }
}

static void scan_pointers(ProcedureScanner *scanner) {
    const Image *image = scanner->own->image;
    EACH (address, image->initialisers) {
        mark_run_by_loader(scanner, (Spot){image_section_at(image, *address), *address}, false);
    }
    EACH (address, image->finalisers) {
        mark_run_by_loader(scanner, (Spot){image_section_at(image, *address), *address}, true);
    }
    EACH (pointer, scanner->own->pointers) {
        Procedure *procedure = procedure_entered(scanner, pointer->to, false);
        if (pointer->kind == POINTER_AT_START) {
            mark_run_by_loader(scanner, pointer->to,
                               pointer->from.section->role == SECTION_FINALISERS);
        } else if (procedure) {
            procedure->is_resolver |= pointer->kind == POINTER_TO_RESOLVER;
            if (pointer->kind == POINTER_PLAIN) {
                PUSH(scanner->graph->arena, procedure->slots, pointer->from);
            }
        }
    }
}

/* -fpatchable-function-entry starts a function with nops that its unwinding entry leaves out. */
static void join_sled(ProcedureScanner *scanner, const Procedure *entered) {
    Procedure *whole = entered->whole;
    bool is_used = entered->callers.count || entered->slots.count || entered->is_exported ||
                   entered->start_order || entered->runs_at_exit || entered->is_resolver;
    if (is_used && whole->image == scanner->own->image && !whole->has_sled &&
        entered->entry >= whole->filler_start && whole->filler_start < whole->function->end) {
        whole->has_sled = true;
        whole->never_returns = false;
        add_edge(scanner, whole, (Spot){whole->function->section, whole->function->end}, true);
    }
}

ProcedureGraph call_graph_make(Arena *arena, Decoder *decoder, ImageList images, bool is_source) {
    ProcedureGraph graph = {arena, {arena, decoder}, is_source, images};
    LIST(ProcedureScanner) scanners = {0};
    EACH (image, images) {
        PUSH(arena, scanners,
             (ProcedureScanner){&graph, add_image(&graph, *image),
                                NEW_ARRAY(arena, uint8_t, (*image)->symbols.count),
                                is_shared_glibc(*image)});
    }
    EACH (scanner, scanners) {
        for (size_t index = 0; index < scanner->own->image->functions.count; index++) {
            if (scanner->own->procedures[index].whole) {
                scan_procedure(scanner, &scanner->own->procedures[index]);
            }
        }
        scan_pointers(scanner);
        for (size_t index = 0; !scanner->own->image->is_object && index < graph.procedures.count;
             index++) {
            join_sled(scanner, graph.procedures.items[index]);
        }
    }
    return graph;
}
