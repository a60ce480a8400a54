#include "sema/disassembly/recovery.h"

#include "sema/disassembly/descent.h"
#include "sema/disassembly/tables.h"

#include <string.h>

enum { FARTHEST_LABEL = 256 }; /* from the code before it */

typedef LIST(ImageFunction) RecoveredFunctions;

static uint64_t section_end(const Descent *descent) {
    return descent->section->address + descent->section->size;
}

static void add_function(Descent *descent, uint64_t address, uint64_t size, bool is_thumb) {
    if (!section_holds(descent->section, address)) {
        return;
    }
    *mark_at(descent, address) |= MARK_START;
    uint8_t *marks = mark_at(descent, address);
    size = *marks & MARK_SIZED                     ? 0
           : size < section_end(descent) - address ? size
                                                   : section_end(descent) - address;
    for (size_t index = 0; index < (size + 1) / 2; index++) {
        marks[index] |= MARK_SIZED;
    }
    descent_add(descent, (CodeCandidate){address | is_thumb, false, true});
}

static void add_leads(Descent *descent, RecoveredFunctions named, Pointers pointers) {
    const Image *image = descent->image;
    EACH (function, named) {
        const ImageSymbol *symbol = function->symbols.count ? function->symbols.items[0] : NULL;
        if (symbol && symbol->type == STT_NOTYPE) {
            descent_add(descent, (CodeCandidate){function->start, true, true});
        } else if (symbol) {
            add_function(descent, function->start,
                         function->has_size ? function->end - function->start : 0,
                         symbol->is_thumb);
        }
    }
    EACH (start, image->starts) {
        if (start->size) {
            add_function(descent, start->address, start->size, start->is_thumb);
        } else {
            descent_add(descent, (CodeCandidate){start->address | start->is_thumb, true, true});
        }
    }
    if (!image->is_object && image->entry) {
        descent_add(descent, (CodeCandidate){image->entry, false, true});
    }
    EACH (pointer, pointers) {
        if (pointer->to.section == descent->section) {
            descent_add(descent,
                        (CodeCandidate){pointer->to.address, pointer->kind == POINTER_PLAIN, true});
        }
    }
}

/* A handler is in the instruction set of its calls. Returns whether one was new. */
static bool follow_pads(Descent *descent) {
    bool is_new = false;
    EACH (site, descent->image->pads) {
        if (section_holds(descent->section, site->start) &&
            section_holds(descent->section, site->pad) &&
            *mark_at(descent, site->start) & MARK_CODE &&
            !(*mark_at(descent, site->pad) & MARK_CODE)) {
            bool is_thumb = *mark_at(descent, site->start) & MARK_THUMB;
            descent_add(descent, (CodeCandidate){site->pad | is_thumb});
            descent_run(descent);
            is_new = true;
        }
    }
    return is_new;
}

/* The address of a label, as for a computed goto, lacks Thumb's bit. */
static void follow_labels(Descent *descent, Pointers pointers) {
    EACH (pointer, pointers) {
        uint64_t label = pointer->to.address;
        if (pointer->to.section != descent->section || label % 2 ||
            !section_holds(descent->section, label - 2) ||
            !section_holds(descent->section, label) ||
            *mark_at(descent, label) & (MARK_CODE | MARK_LITERAL)) {
            continue;
        }
        uint64_t before = label - 2;
        while (before > descent->section->address && label - before < FARTHEST_LABEL &&
               !(*mark_at(descent, before) & MARK_CODE)) {
            before -= 2;
        }
        if (*mark_at(descent, before) & MARK_THUMB) {
            descent_retry(descent, (CodeCandidate){label | 1, true, true});
        }
    }
}

static const Decoded *decoded_at(const Descent *descent, uint64_t address, InstructionSet set) {
    Word word = {set};
    bool is_aligned = set == SET_T32 || address % 4 == 0;
    return is_aligned &&
                   word_read(descent->image, descent->section, address, section_end(descent), &word)
               ? decode(descent->decoder, word)
               : NULL;
}

static bool opens_frame(const Decoded *decoded) {
    if (decoded && decoded->text && decoded->word.set == SET_A64) {
        return starts_with(decoded->text, "stp x29, x30, [sp") ||
               starts_with(decoded->text, "sub sp, sp") || equal(decoded->text, "hint #25") ||
               equal(decoded->text, "hint #34");
    }
    return decoded && decoded->text && !decoded->flow.is_conditional &&
           starts_with(decoded->text, "push") && ends_with(decoded->text, "lr}");
}

/* Data is slow to decode. This passes AArch64's hints and all that has sp for its second register,
 * and 32-bit Arm's stores that lower sp. */
static bool may_open_frame(const Descent *descent, uint64_t address, InstructionSet set) {
    Word word = {set};
    word_read(descent->image, descent->section, address, section_end(descent), &word);
    uint32_t high = word.bits >> 16;
    return set == SET_A64
               ? word.bits >> 12 == 0xD5032 || (word.bits >> 5 & 31) == stack_cell(SET_A64)
               : word.bits >> 8 == 0xB5 || high == 0xE92D || high == 0xE52D || high == 0xF84D;
}

static bool is_worth_decoding(const Descent *descent, uint64_t address, InstructionSet set) {
    unsigned size = abi_of(descent->image)->code_unit;
    return !image_number(descent->image, descent->section, address, size) ||
           (set == SET_A64 ? may_open_frame(descent, address, set)
                           : may_open_frame(descent, address, SET_T32) ||
                                 may_open_frame(descent, address, SET_A32));
}

static bool is_computed_jump(const Descent *descent, uint64_t address) {
    Word word = {SET_A64};
    word_read(descent->image, descent->section, address, section_end(descent), &word);
    return bits_are_computed_jump(word.bits);
}

/* Tries what nothing leads to: the cases of a switch, handlers of exceptions and unused functions.
 * Nearly any bytes are 32-bit Arm code, so there it takes a prologue or an indirect jump before it.
 * What follows a computed jump of AArch64's, and opens no frame, is one of its cases.
 * Returns how many bytes remain unexplained. */
static uint64_t try_the_rest(Descent *descent) {
    bool has_one_set = !descent->image->arch->objects->has_thumb;
    unsigned step = abi_of(descent->image)->code_unit;
    uint64_t unread = 0;
    InstructionSet set = abi_of(descent->image)->set;
    bool follows_code = true;
    bool has_computed_jump = false; /* in the function so far */
    for (uint64_t address = descent->section->address; address + step <= section_end(descent);
         address += step) {
        const uint8_t *marks = mark_at(descent, address);
        if (*marks & (MARK_CODE | MARK_LITERAL)) {
            has_computed_jump = has_one_set && !(*marks & MARK_SIZED) &&
                                ((has_computed_jump && !(*marks & MARK_START)) ||
                                 is_computed_jump(descent, address));
            set = *marks & MARK_LITERAL ? set : set_at(descent->image, *marks & MARK_THUMB);
            follows_code = true;
            if (!has_one_set || *marks & MARK_SIZED) {
                unsigned kind = MARK_CODE | MARK_LITERAL | MARK_THUMB | MARK_SIZED;
                address += (next_change(descent, address, kind) - address - 1) / step * step;
            }
            continue;
        }
        if (!follows_code && !is_worth_decoding(descent, address, set)) {
            unread += step;
            continue;
        }
        const Decoded *decoded = decoded_at(descent, address, set);
        if (decoded && is_padding(decoded)) {
            address += word_size(decoded->word) - step;
            continue;
        }
        bool is_thumb = !has_one_set && opens_frame(decoded_at(descent, address, SET_T32));
        /* The end of a table may read as instructions that run into the function after it. */
        bool is_start = has_one_set
                            ? follows_code || opens_frame(decoded)
                            : is_thumb || opens_frame(decoded_at(descent, address, SET_A32)) ||
                                  (follows_code && set == SET_A32);
        if (is_start) {
            descent_add(descent, (CodeCandidate){address | is_thumb, true,
                                                 !has_computed_jump || opens_frame(decoded)});
            descent_run(descent);
        }
        follows_code = *marks & MARK_CODE;
        has_computed_jump &= !(*marks & MARK_START);
        unread += follows_code ? 0 : step;
    }
    return unread;
}

static void write_mappings(Arena *arena, const Descent *descent, ImageSection *section) {
    for (uint64_t address = section->address; address < section_end(descent);
         address = next_change(descent, address, MARK_LITERAL | MARK_THUMB | MARK_CODE)) {
        uint8_t marks = *mark_at(descent, address);
        Mapping mapping = {address, !(marks & MARK_CODE) || marks & MARK_LITERAL,
                           marks & MARK_THUMB, .is_recovered = true};
        if (!section->mappings.count || LAST(section->mappings).is_data != mapping.is_data ||
            LAST(section->mappings).is_thumb != mapping.is_thumb) {
            PUSH(arena, section->mappings, mapping);
        }
    }
}

static void write_functions(Arena *arena, const Descent *descent, RecoveredFunctions named,
                            RecoveredFunctions *all) {
    size_t next = 0;
    size_t first = all->count;
    for (uint64_t address = descent->section->address; address < section_end(descent);
         address = next_change(descent, address, MARK_START | MARK_SIZED)) {
        uint8_t marks = *mark_at(descent, address);
        bool is_sized = marks & MARK_SIZED;
        if (!(marks & MARK_START) && all->count > first && LAST(*all).has_size == is_sized) {
            continue;
        }
        while (next < named.count && named.items[next].start < address) {
            next++;
        }
        if (all->count > first) {
            LAST(*all).end = address;
        }
        ImageFunction function = {descent->section, address, section_end(descent),
                                  .has_size = is_sized};
        if (next < named.count && named.items[next].start == address) {
            function.symbols = named.items[next].symbols;
        }
        PUSH(arena, *all, function);
    }
}

Recovery image_recover(Arena *arena, Decoder *decoder, Image *image) {
    Recovery recovery = {0};
    Arena scratch = {0};
    Pointers pointers = {0};
    RecoveredFunctions all = {0};
    size_t next = 0;
    const ImageFunction *functions = image->functions.items;
    EACH (section, image->sections) {
        RecoveredFunctions named = {image->functions.items ? image->functions.items + next : NULL};
        for (; functions && next < image->functions.count && functions[next].section == section;
             next++) {
            named.count++;
        }
        if (!section_is_code(section) || section->mappings.count || section_is_stubs(section) ||
            section->address % 2) {
            EACH (function, named) {
                PUSH(arena, all, *function);
            }
            continue;
        }
        pointers = recovery.was_needed ? pointers : pointers_find(&scratch, image);
        recovery.was_needed = true;
        Descent descent = {&scratch, decoder, image, section,
                           NEW_ARRAY(&scratch, uint8_t, section->size / 2 + 2)};
        add_leads(&descent, named, pointers);
        descent_run(&descent);
        follow_pads(&descent);
        if (image->arch->objects->has_thumb) {
            follow_labels(&descent, pointers);
        }
        uint64_t unread_bytes = try_the_rest(&descent);
        if (follow_pads(&descent)) {
            unread_bytes = try_the_rest(&descent);
        }
        if (unread_bytes) {
            gaps_read(arena, &descent, &recovery.needs);
        }
        recovery.unread_bytes += unread_bytes;
        write_mappings(arena, &descent, section);
        write_functions(arena, &descent, named, &all);
    }
    image->functions.items = all.items;
    image->functions.count = image->functions.capacity = all.count;
    arena_close(&scratch);
    return recovery;
}
