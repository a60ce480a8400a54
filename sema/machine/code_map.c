#include "sema/machine/code_map.h"

#include "sema/machine/tables.h"
#include "sema/machine/toolchain.h"
#include "support/words.h"

#include <string.h>

typedef struct {
    CodeMap *map;
    const Image *image;
    Routine *routines; /* the image's, by function */
    Pointers pointers;
    Map parts;
    uint8_t *cpu_askers; /* by symbol: 0 until it is looked up, and then one more than the truth */
} Mapper;

static void add_routine(CodeMap *map, Routine *routine) {
    routine->number = map->routines.count;
    PUSH(map->arena, map->routines, routine);
}

static Routine *add_routines(CodeMap *map, const Image *image) {
    Routine *routines = NEW_ARRAY(map->arena, Routine, image->functions.count);
    for (size_t index = 0; index < image->functions.count; index++) {
        const ImageFunction *function = &image->functions.items[index];
        Routine *routine = &routines[index];
        *routine = (Routine){image, function, function->start, routine};
        if (!image->is_object && section_is_stubs(function->section)) {
            continue;
        }
        add_routine(map, routine);
        routine->runs_at_start =
            !image->is_object && image->entry && (image->entry & ~(uint64_t)1) == function->start;
        EACH (each, function->symbols) {
            const ImageSymbol *symbol = *each;
            bool is_hidden = symbol->visibility == STV_HIDDEN || symbol->visibility == STV_INTERNAL;
            routine->is_resolver |= symbol->type == STT_GNU_IFUNC;
            routine->is_exported |=
                symbol->binding != STB_LOCAL && (image->is_object || !is_hidden);
            if (symbol->binding != STB_LOCAL && image->is_object &&
                !map_get(&map->globals, symbol->name)) {
                map_put(map->arena, &map->globals, symbol->name, routine);
            }
        }
    }
    return routines;
}

/* NULL if it is no place that another function enters. */
static Routine *routine_at(Mapper *mapper, Spot place, bool may_be_part) {
    CodeMap *map = mapper->map;
    if (!place.section) {
        return place.symbol ? map_get(&map->globals, place.symbol->name) : NULL;
    }
    uint64_t address = place.address & ~(uint64_t)1;
    const ImageFunction *function = image_function_at(mapper->image, place.section, address);
    Routine *whole = function ? &mapper->routines[function - mapper->image->functions.items] : NULL;
    if (!whole || address == function->start) {
        return whole;
    }
    /* A compiler jumps into the middle of a function only from that function's cold part. */
    if (!may_be_part ||
        (function->has_size && !map->is_source && !mapper->image->is_hand_written)) {
        return NULL;
    }
    uint64_t key[] = {whole->number, address};
    Routine *part = map_get_bytes(&mapper->parts, key, sizeof key);
    if (!part) {
        part = NEW(map->arena, Routine);
        *part = (Routine){mapper->image, function, address, whole};
        add_routine(map, part);
        PUSH(map->arena, whole->labels, address);
        map_put_bytes(map->arena, &mapper->parts, key, sizeof key, part);
    }
    return part;
}

static bool may_ask_cpu(Mapper *mapper, const ImageSymbol *symbol) {
    uint8_t *known = &mapper->cpu_askers[symbol - mapper->image->symbols.items];
    *known = *known ? *known : 1 + !library_ignores_cpu(symbol->name);
    return *known > 1;
}

static void add_edge(Mapper *mapper, Routine *from, Spot place, Edge edge) {
    CodeMap *map = mapper->map;
    edge.to = routine_at(mapper, place, !edge.is_address || map->is_source);
    edge.name = !edge.to && !place.section && place.symbol ? place.symbol->name : NULL;
    if (edge.name && !may_ask_cpu(mapper, place.symbol)) {
        return;
    }
    if (edge.to || edge.name) {
        PUSH(map->arena, from->edges, edge);
    }
    if (edge.to && (!edge.to->callers.count || LAST(edge.to->callers) != from)) {
        PUSH(map->arena, edge.to->callers, from);
    }
}

/* Hand-written code that names a table may go to any of its functions. */
static void follow_table(Mapper *mapper, Routine *from, Spot table, uint64_t address) {
    Pointers found = pointers_of_table(mapper->pointers, table);
    EACH (pointer, found) {
        if (!listing_holds(&mapper->map->listing, pointer->to)) {
            add_edge(mapper, from, pointer->to, (Edge){.address = address, .is_address = true});
            pointer->is_followed = true;
        }
    }
}

static bool asks_cpu(Mapper *mapper, const Instruction *instruction) {
    const Listing *listing = &mapper->map->listing;
    const char *text = instruction->decoded->text;
    const Mention *mention = listing_mention(listing, instruction);
    if (!mention->kind) {
        return text && (text[0] == 's' ? starts_with(text, "svc")
                                       : text[0] == 'm' && starts_with(text, "mr") &&
                                             !strstr(text, "TPIDR") && !strstr(text, "FPCR"));
    }
    const ImageSymbol *symbol = mention->place.section ? NULL : mention->place.symbol;
    return symbol && may_ask_cpu(mapper, symbol);
}

static void read_routine(Mapper *mapper, Routine *routine) {
    CodeMap *map = mapper->map;
    Listing *listing = &map->listing;
    listing_read(listing, mapper->image, routine->function,
                 map->is_source ? LISTING_WHOLE : LISTING_SKIMMED);
    map->instructions += listing->instructions.count;
    bool asks = routine->is_resolver;
    bool may_return = listing_runs_off(listing) || !listing->instructions.count;
    EACH (instruction, listing->instructions) {
        const Need *need = instruction->decoded->need;
        if (need && need->alternatives[0] & ~routine->features) {
            routine->features |= need->alternatives[0];
            PUSH(map->arena, routine->firsts, *instruction);
            instruction_unskim(listing->decoder, &LAST(routine->firsts));
        }
        routine->has_unknown_words |= !need && !is_padding(instruction->decoded);
        asks =
            asks || (map->is_closed && !instruction->is_skimmed && asks_cpu(mapper, instruction));
        const Mention *mention = listing_mention(listing, instruction);
        FlowKind kind = instruction->decoded->flow.kind;
        may_return = may_return || kind == FLOW_RETURN || kind == FLOW_JUMP_INDIRECT ||
                     (kind == FLOW_JUMP && !listing_holds(listing, mention->place));
        if (!mention->kind ||
            (listing_holds(listing, mention->place) && mention->kind == MENTION_BRANCH)) {
            continue;
        }
        if (mention->kind < MENTION_LOAD && !listing_holds(listing, mention->place)) {
            add_edge(mapper, routine, mention->place,
                     (Edge){.address = instruction->address,
                            .is_address = mention->kind == MENTION_ADDRESS});
        }
        if (map->is_source && mention->kind != MENTION_BRANCH && mention->place.section) {
            follow_table(mapper, routine, mention->place, instruction->address);
        }
    }
    if (listing_runs_off(listing) &&
        (!routine->function->has_size || map->is_source || mapper->image->is_hand_written)) {
        add_edge(mapper, routine, (Spot){routine->function->section, routine->function->end},
                 (Edge){.address = LAST(listing->instructions).address, .runs_off = true});
    }
    routine->never_returns = !may_return && !routine->has_unknown_words;
    map->is_closed &= !asks || toolchain_asks_for_itself(listing);
    bool is_optional =
        routine->has_unknown_words || routine->features & ~abi_of(mapper->image)->universal;
    if (!map->is_source && is_optional) {
        EACH (instruction, listing->instructions) {
            instruction_unskim(listing->decoder, instruction);
        }
        routine->is_toolchain = toolchain_dispatches(listing);
    }
}

static void read_pointers(Mapper *mapper) {
    EACH (pointer, mapper->pointers) {
        Routine *routine = routine_at(mapper, pointer->to, false);
        if (routine && pointer->kind == POINTER_PLAIN) {
            routine->is_in_table |= !pointer->is_followed;
        } else if (routine) {
            routine->runs_at_start |= pointer->kind == POINTER_AT_START;
            routine->is_resolver |= pointer->kind == POINTER_TO_RESOLVER;
            mapper->map->is_closed &= pointer->kind != POINTER_TO_RESOLVER;
        }
    }
}

CodeMap code_map_make(Arena *arena, Decoder *decoder, ImageList images, bool is_source) {
    CodeMap map = {arena, {arena, decoder}, is_source, .is_closed = !is_source};
    LIST(Mapper) mappers = {0};
    EACH (image, images) {
        PUSH(arena, mappers,
             (Mapper){&map, *image, add_routines(&map, *image), pointers_find(arena, *image),
                      .cpu_askers = NEW_ARRAY(arena, uint8_t, (*image)->symbols.count)});
    }
    EACH (mapper, mappers) {
        for (size_t index = 0; index < mapper->image->functions.count; index++) {
            if (mapper->image->is_object ||
                !section_is_stubs(mapper->routines[index].function->section)) {
                read_routine(mapper, &mapper->routines[index]);
            }
        }
        read_pointers(mapper);
    }
    return map;
}
