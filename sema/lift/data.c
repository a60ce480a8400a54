/* A symbol with a size is an object. Elsewhere, one starts wherever code or data takes an address.
 * That may be a member's, and cutting there would hide a write through the whole, so a variable is
 * not cut close to its start. */
#include "sema/lift/data.h"

#include "sema/lift/table_rows.h"

#include "sema/disassembly/relocations.h"

#include <inttypes.h>

enum { SMALLEST_GUESSED_VARIABLE = 64, MOST_BYTES_KEPT = 2048 };

typedef struct {
    uint64_t address;
    const ImageSymbol *symbol; /* that starts there, or NULL */
    bool is_sure;
    bool is_indexed;  /* by lifted code */
    bool is_searched; /* for a table that it may be a row of */
    const char *name; /* of its summary, once it is wanted */
    StringList rows;  /* the objects behind it that may be rows of it, and that lead to a kernel */
} DataObject;

typedef struct {
    const Image *image;
    const ImageSection *section;
    size_t number;
    LIST(DataObject) objects; /* by address; each ends where the next starts */
} DataSection;

typedef struct {
    DataSection *section;
    DataObject *object;
} WantedObject;

typedef struct {
    Linkage *linkage;
    bool is_static_program;
    Map by_section;
    LIST(DataSection *) sections;
    LIST(WantedObject) wanted;
} DataCutter;

static DataSection *section_for(DataCutter *cutter, const Image *image,
                                const ImageSection *section) {
    Arena *arena = cutter->linkage->arena;
    uintptr_t key = (uintptr_t)section;
    DataSection *found = map_get_bytes(&cutter->by_section, &key, sizeof key);
    if (!found) {
        found = NEW(arena, DataSection);
        *found = (DataSection){image, section, cutter->sections.count};
        PUSH(arena, found->objects, (DataObject){section->address, .is_sure = true});
        PUSH(arena, cutter->sections, found);
        map_put_bytes(arena, &cutter->by_section, &key, sizeof key, found);
    }
    return found;
}

static void add_cut(DataCutter *cutter, const Image *image, const ImageSection *section,
                    DataObject cut) {
    DataSection *own = section ? section_for(cutter, image, section) : NULL;
    if (own && section_holds(section, cut.address)) {
        PUSH(cutter->linkage->arena, own->objects, cut);
    }
}

static bool is_data(const ImageSection *section) {
    return section && section->flags & SHF_ALLOC && !section_is_code(section) &&
           (section->role == SECTION_PLAIN || section->role == SECTION_SLOTS);
}

static void add_cuts_of_image(DataCutter *cutter, const Image *image) {
    EACH (symbol, image->symbols) {
        bool is_named = symbol->type == STT_OBJECT ||
                        (symbol->type == STT_NOTYPE && symbol->name[0] && symbol->name[0] != '$' &&
                         (symbol->binding != STB_LOCAL || image->is_hand_written));
        if (is_named && is_data(symbol->section)) {
            add_cut(cutter, image, symbol->section, (DataObject){symbol->address, symbol, true});
            add_cut(cutter, image, symbol->section,
                    (DataObject){symbol->address + symbol->size, NULL, true});
        }
    }
    EACH (section, image->sections) {
        for (size_t index = 0; is_data(section) && index < section->relocations.count; index++) {
            const Relocation *relocation = &section->relocations.items[index];
            Spot target = place_stored(image, section, relocation->address, relocation);
            if (is_data(target.section) && section->role == SECTION_PLAIN) {
                add_cut(cutter, image, target.section, (DataObject){target.address});
            }
        }
    }
}

/* Of cuts at one address, the one with the most to tell comes first. */
static int compare_cuts(const void *left, const void *right) {
    const DataObject *both[] = {left, right};
    if (both[0]->address != both[1]->address) {
        return both[0]->address < both[1]->address ? -1 : 1;
    }
    int ranks[2];
    for (size_t index = 0; index < 2; index++) {
        const ImageSymbol *symbol = both[index]->symbol;
        ranks[index] = both[index]->is_sure + (symbol != NULL) + (symbol && symbol->size) * 2 +
                       (symbol && symbol->binding != STB_LOCAL);
    }
    return ranks[0] != ranks[1]
               ? ranks[1] - ranks[0]
               : (both[0]->symbol > both[1]->symbol) - (both[0]->symbol < both[1]->symbol);
}

/* Only what holds an address is put where the loader writes before it protects. */
static bool is_whole_constant(const ImageSection *section, uint64_t start, uint64_t end) {
    size_t first = image_first_relocation(section, start);
    return section->is_constant &&
           (!(section->flags & SHF_WRITE) || (first < section->relocations.count &&
                                              section->relocations.items[first].address < end));
}

static void settle_cuts(DataSection *section) {
    SORT(section->objects, compare_cuts);
    size_t count = 1;
    EACH (cut, section->objects) {
        const DataObject *last = &section->objects.items[count - 1];
        uint64_t least =
            last->symbol && last->symbol->size ? last->symbol->size
            : cut->is_sure || is_whole_constant(section->section, last->address, cut->address)
                ? 1
                : SMALLEST_GUESSED_VARIABLE;
        if (cut->address > last->address && cut->address - last->address >= least) {
            section->objects.items[count++] = *cut;
        }
    }
    section->objects.count = count;
}

static DataObject *object_in(const DataSection *section, uint64_t address) {
    size_t low = 1;
    for (size_t high = address < INT64_MAX ? section->objects.count : 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (section->objects.items[middle].address <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return &section->objects.items[low - 1];
}

static DataObject *object_at(DataCutter *cutter, const Image *image, Spot place) {
    Linkage *linkage = cutter->linkage;
    DataSection *section = section_for(cutter, image, place.section);
    DataObject *object = object_in(section, place.address);
    if (!object->name) {
        const ImageSymbol *symbol = object->symbol;
        object->name = symbol && symbol->binding != STB_LOCAL
                           ? copy_string(linkage->code->arena, symbol->name)
                           : format(linkage->code->arena, "0x%" PRIx64 " in %zu", object->address,
                                    section->number);
        PUSH(linkage->arena, cutter->wanted, (WantedObject){section, object});
    }
    return object;
}

static void add_pointer(DataCutter *cutter, const Image *image, FunctionSummary *summary,
                        uint64_t offset, Spot target) {
    Linkage *linkage = cutter->linkage;
    Procedure *procedure = procedure_at(&linkage->graph, image, target);
    Reference reference = {REFERENCE_VARIABLE, .span = summary->span};
    uint64_t addend = 0;
    bool is_label = procedure && procedure != procedure->whole && !procedure->slots.count;
    if (procedure && procedure->whole->size && !is_label) {
        reference = procedure_reference(linkage, procedure, REFERENCE_ADDRESS, summary->span);
    } else if (is_data(target.section)) {
        const DataObject *object = object_at(cutter, image, target);
        reference.symbol = object->name;
        addend = target.address - object->address;
    } else if (!target.section && target.symbol) {
        reference = import_reference(linkage, target.symbol, false, summary->span);
        addend = target.address;
    } else {
        reference =
            (Reference){REFERENCE_LIBRARY, "a label or the loader's code", NULL, summary->span};
    }
    PUSH(linkage->code->arena, summary->body.relocations,
         (SsaRelocation){(uint32_t)offset, (uint32_t)summary->references.count, (uint32_t)addend});
    PUSH(linkage->code->arena, summary->references, reference);
}

static void add_pointers(DataCutter *cutter, const DataSection *own, uint64_t start, uint64_t end,
                         FunctionSummary *summary) {
    const Image *image = own->image;
    const ImageSection *section = own->section;
    if (image->is_at_fixed_address) {
        for (uint64_t at = start + -start % image->word_size;
             section->bytes && at + image->word_size <= end; at += image->word_size) {
            Spot target = place_stored(image, section, at, relocation_changing(section, at));
            if (target.symbol || is_data(target.section) ||
                procedure_at(&cutter->linkage->graph, image, target)) {
                add_pointer(cutter, image, summary, at - start, target);
            }
        }
        return;
    }
    for (size_t index = image_first_relocation(section, start);
         index < section->relocations.count && section->relocations.items[index].address < end;
         index++) {
        const Relocation *relocation = &section->relocations.items[index];
        Spot target = place_stored(image, section, relocation->address, relocation);
        bool is_pointer =
            !section_is_code(section) || relocation->type == abi_of(image)->absolute_relocation;
        RelocationUse use = relocation_use(image, relocation);
        if (relocation->type && is_pointer && (!use.is_thread_local || use.is_thread_resolver)) {
            add_pointer(cutter, image, summary, relocation->address - start,
                        use.is_thread_resolver ? (Spot){0} : target);
        }
    }
}

static bool is_static_program(const Image *image) {
    EACH (symbol, image->symbols) {
        if (!symbol->section && symbol->binding == STB_GLOBAL && symbol->type != STT_TLS &&
            !symbol->address) {
            return false;
        }
    }
    return image->entry != 0;
}

static void add_summary(DataCutter *cutter, WantedObject wanted) {
    const MachineCode *code = cutter->linkage->code;
    const ImageSection *section = wanted.section->section;
    const ImageSymbol *symbol = wanted.object->symbol;
    uint64_t start = wanted.object->address;
    uint64_t end = wanted.object == &LAST(wanted.section->objects)
                       ? section->address + section->size
                       : wanted.object[1].address;
    /* A program may hold a library's variable, which that library defines and sets. */
    const Relocation *relocation = relocation_changing(section, start);
    if (relocation && relocation->type == abi_of(wanted.section->image)->copy_relocation) {
        return;
    }
    bool is_global = symbol && symbol->binding != STB_LOCAL;
    FunctionSummary summary = {
        section_is_variable(section) ? SUMMARY_VARIABLE : SUMMARY_CONSTANT,
        wanted.object->name,
        .name = symbol ? copy_string(code->arena, symbol->name)
                       : format(code->arena, "the data at 0x%" PRIx64, start),
        .span = code->locate(code->context, wanted.section->image, section, start),
        .address = wanted.section->image->is_object ? 0 : start,
        .is_machine_code = true,
        .is_built = !code->is_source,
        .is_of_static_program = cutter->is_static_program,
        .is_shared = is_global,
        .is_weak = is_global && symbol->binding == STB_WEAK,
        .is_exported = is_global && symbol->visibility != STV_HIDDEN};
    summary.body.size = end - start < UINT32_MAX ? (uint32_t)(end - start) : UINT32_MAX;
    if (section->bytes) {
        size_t count = wanted.section->image->is_big_endian ? 0
                       : end - start < MOST_BYTES_KEPT      ? end - start
                                                            : MOST_BYTES_KEPT;
        /* The first values of variables decide what a test finds before it is set. */
        count = summary.kind == SUMMARY_VARIABLE && count ? end - start : count;
        summary.body.bytes = (SsaBytes){
            arena_copy(code->arena, section->bytes + (start - section->address), count), count};
        summary.body.lacks_bytes = count < end - start;
    }
    add_pointers(cutter, wanted.section, start, end, &summary);
    EACH (row, wanted.object->rows) {
        PUSH(code->arena, summary.references,
             (Reference){REFERENCE_VARIABLE, *row, NULL, summary.span});
    }
    PUSH(code->arena, *cutter->linkage->summaries, summary);
}

/* Each reference to data has one instruction, and they are listed summary by summary. */
static void complete_references(DataCutter *cutter) {
    Linkage *linkage = cutter->linkage;
    const DataReference *all = linkage->data_references.items;
    for (size_t next = 0; next < linkage->data_references.count;) {
        size_t number = all[next].summary;
        FunctionSummary *summary = &linkage->summaries->items[number];
        uint32_t *addends = NEW_ARRAY(linkage->arena, uint32_t, summary->references.count);
        const bool *is_indexed =
            addresses_indexed(linkage->arena, &summary->body, summary->references.count);
        for (; next < linkage->data_references.count && all[next].summary == number; next++) {
            DataObject *object = object_at(cutter, all[next].image, all[next].place);
            object->is_indexed |= is_indexed[all[next].reference];
            summary->references.items[all[next].reference].symbol = object->name;
            addends[all[next].reference] = (uint32_t)(all[next].place.address - object->address);
        }
        EACH (instruction, summary->body.instructions) {
            instruction->b += instruction->opcode == SSA_ADDRESS ? addends[instruction->a] : 0;
        }
    }
}

/* NULL unless the object there has a summary. */
static const DataObject *wanted_at(const DataCutter *cutter, const ImageSection *section,
                                   uint64_t address) {
    uintptr_t key = (uintptr_t)section;
    const DataSection *own = map_get_bytes(&cutter->by_section, &key, sizeof key);
    const DataObject *object = own ? object_in(own, address) : NULL;
    return object && object->name ? object : NULL;
}

/* A table of an outlined function may hold the table that holds a kernel. */
static void want_holders(DataCutter *cutter, const Image *image, Spot table, unsigned depth) {
    DataUsers users = data_users_of_table(cutter->linkage->data_users, table);
    EACH (user, users) {
        if (!user->procedure && !wanted_at(cutter, user->holder, user->held_at)) {
            Spot slot = {user->holder, user->held_at};
            object_at(cutter, image, slot);
            if (depth) {
                want_holders(cutter, image, slot, depth - 1);
            }
        }
    }
}

/* The object with a kernel in that slot may be rows of a table that starts before it. A run of
 * mere pointers is as likely a struct of operations, unless code indexes it. */
static void want_whole_table(DataCutter *cutter, const Image *image, Spot slot) {
    enum { MOST_NAMED_ROWS = 16 };
    DataObject *rows = object_at(cutter, image, slot);
    bool is_new = !rows->is_searched && !rows->is_indexed;
    rows->is_searched = true;
    for (DataObject *cut = rows; is_new && !cut->is_sure && rows - cut < MOST_NAMED_ROWS; cut--) {
        DataObject *table = cut - 1;
        uint64_t size = size_of_rows(image, slot.section, table->address, cut->address,
                                     slot.address + image->word_size);
        if (size > (table->is_indexed ? 0 : image->word_size)) {
            object_at(cutter, image, (Spot){slot.section, table->address});
            PUSH(cutter->linkage->arena, table->rows, rows->name);
        }
        is_new = !table->is_indexed;
    }
}

/* Code that we do not see may read these. */
static void want_entrances(DataCutter *cutter, const Image *image) {
    Linkage *linkage = cutter->linkage;
    EACH (pointer, procedures_of(&linkage->graph, image)->pointers) {
        const Procedure *procedure = procedure_at(&linkage->graph, image, pointer->to);
        bool matters = procedure ? procedure == procedure->whole &&
                                       linkage->links[procedure->number].leads_to_extension &&
                                       detail_of(linkage, procedure) != DETAIL_NONE &&
                                       !linkage->links[procedure->number].is_joined
                                 : !pointer->to.section;
        if (matters && pointer->kind == POINTER_PLAIN && is_data(pointer->from.section) &&
            pointer->from.section->role == SECTION_PLAIN) {
            object_at(cutter, image, pointer->from);
            want_holders(cutter, image, pointer->from, 1);
            if (procedure) {
                want_whole_table(cutter, image, pointer->from);
            }
        }
    }
    EACH (symbol, image->symbols) {
        if (!linkage->code->is_alone && symbol->binding != STB_LOCAL && is_data(symbol->section)) {
            object_at(cutter, image, (Spot){symbol->section, symbol->address});
        }
    }
}

/* In an archive, one member's variable is another's import. */
static void want_imports(DataCutter *cutter, const FunctionSummary *summary) {
    EACH (reference, summary->references) {
        const DefinedSymbol *defined =
            map_get(&cutter->linkage->graph.variables, reference->symbol);
        if (defined && is_data(defined->symbol->section)) {
            object_at(cutter, defined->image, place_of_symbol(defined->symbol, 0));
        }
    }
}

static void add_cuts_of_unlifted(DataCutter *cutter, const Procedure *procedure) {
    EACH (mention, procedure->data) {
        if (mention->kind == MENTION_ADDRESS && !mention->place.symbol) {
            add_cut(cutter, procedure->image, mention->place.section,
                    (DataObject){mention->place.address});
        }
    }
}

static void add_unlifted_access(Linkage *linkage, UnliftedAccess access, Map *seen) {
    if (!map_get_bytes(seen, &access, sizeof access)) {
        map_put_bytes(linkage->arena, seen, &access, sizeof access, linkage);
        PUSH(linkage->arena, linkage->unlifted_accesses, access);
    }
}

/* The scan does not say how much a load reads, and a vector holds two pointers. */
static void add_unlifted_mention(DataCutter *cutter, const Image *image, CrossReference mention,
                                 Map *seen) {
    for (unsigned word = 0; word < (mention.kind == MENTION_LOAD ? 2 : 1); word++) {
        uint64_t address = mention.place.address + (uint64_t)word * image->word_size;
        const DataObject *object = wanted_at(cutter, mention.place.section, address);
        if (object && (mention.kind != MENTION_LOAD || address % image->word_size == 0)) {
            uint32_t offset = (uint32_t)(address - object->address);
            add_unlifted_access(cutter->linkage,
                                (UnliftedAccess){object->name, offset, mention.size, mention.kind},
                                seen);
        }
    }
}

/* An outline names its constants itself. Its variables are left to the summary of all unlifted
 * code, which tells a load from a store. */
static void add_unlifted_mentions(DataCutter *cutter, const Procedure *procedure, Map *seen) {
    Linkage *linkage = cutter->linkage;
    const ProcedureLink *link = &linkage->links[procedure->number];
    const DataObject *last = NULL;
    EACH (mention, procedure->data) {
        const DataObject *object =
            wanted_at(cutter, mention->place.section, mention->place.address);
        if (link->detail == DETAIL_NONE || !link->is_summarised ||
            section_is_variable(mention->place.section)) {
            add_unlifted_mention(cutter, procedure->image, *mention, seen);
        } else if (object && object != last) {
            FunctionSummary *summary = &linkage->summaries->items[link->summary];
            PUSH(linkage->code->arena, summary->references,
                 (Reference){REFERENCE_VARIABLE, object->name, NULL, summary->span});
            last = object;
        }
    }
}

static void list_unlifted_accesses(DataCutter *cutter) {
    Linkage *linkage = cutter->linkage;
    Map seen = {0};
    bool omits_code = false;
    EACH (procedure, linkage->graph.procedures) {
        if (detail_of(linkage, *procedure) != DETAIL_LIFTED) {
            add_unlifted_mentions(cutter, *procedure, &seen);
            omits_code |= !(*procedure)->whole->is_dead;
        }
    }
    EACH (user, omits_code ? linkage->data_users : (DataUsers){0}) {
        const DataObject *object = user->procedure || wanted_at(cutter, user->holder, user->held_at)
                                       ? NULL
                                       : wanted_at(cutter, user->section, user->address);
        if (object) {
            add_unlifted_access(linkage,
                                (UnliftedAccess){object->name,
                                                 (uint32_t)(user->address - object->address),
                                                 .kind = MENTION_ADDRESS},
                                &seen);
        }
    }
}

void data_summarize(Linkage *linkage, size_t first) {
    DataCutter cutter = {linkage, is_static_program(linkage->code->images.items[0])};
    EACH (image, linkage->code->images) {
        add_cuts_of_image(&cutter, *image);
    }
    EACH (reference, linkage->data_references) {
        if (reference->is_taken || section_is_code(reference->place.section)) {
            add_cut(&cutter, reference->image, reference->place.section,
                    (DataObject){reference->place.address});
        }
    }
    EACH (procedure, linkage->graph.procedures) {
        if (detail_of(linkage, *procedure) != DETAIL_LIFTED) {
            add_cuts_of_unlifted(&cutter, *procedure);
        }
    }
    EACH (section, cutter.sections) {
        settle_cuts(*section);
    }
    complete_references(&cutter);
    EACH (image, linkage->code->images) {
        want_entrances(&cutter, *image);
    }
    for (size_t next = 0; next < cutter.wanted.count || first < linkage->summaries->count;) {
        if (first < linkage->summaries->count) {
            want_imports(&cutter, &linkage->summaries->items[first++]);
        } else {
            add_summary(&cutter, cutter.wanted.items[next++]);
        }
    }
    list_unlifted_accesses(&cutter);
}
