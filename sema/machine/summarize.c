/* A built file is too large to study whole. The study starts at the functions that need more than
 * nearly all of the file does, and climbs to their callers until a test may stand in the way. */
#include "sema/machine/summarize.h"

#include "sema/machine/lapses.h"

#include <inttypes.h>
#include <string.h>

enum { FEWEST_FOR_A_FLOOR = 40, SHARE_FOR_A_FLOOR = 8 };

typedef struct {
    const MachineCode *code;
    Arena scratch;
    CodeMap map;
    FeatureSet floor;
    Standing *standings;
    bool *is_queued;
    LIST(Routine *) queue;
    Listings listings;
    SummaryList *summaries;
} Study;

/* On 32-bit Arm, the steps of the architecture that a large file is evidently compiled for. */
static FeatureSet floor_of(const Study *study) {
    const CodeMap *map = &study->map;
    const Abi *abi = abi_of(study->code->images.items[0]);
    if (abi->universal) {
        return abi->universal;
    }
    FeatureSet floor = 0;
    EACH_FEATURE (feature, &arm_features,
                  map->is_source || map->routines.count < FEWEST_FOR_A_FLOOR ? 0 : ARM32_STEPS) {
        size_t count = 0;
        EACH (routine, map->routines) {
            count += ((*routine)->features & feature_bit(feature)) != 0;
        }
        floor |= count * SHARE_FOR_A_FLOOR > map->routines.count ? feature_bit(feature) : 0;
    }
    return features_required(&arm_features, floor);
}

static void enqueue(Study *study, Routine *routine) {
    if (!study->is_queued[routine->number] && !routine->whole->is_toolchain) {
        study->is_queued[routine->number] = true;
        PUSH(&study->scratch, study->queue, routine);
    }
}

/* What it finds out about one routine, kept so that the routine is read once however many of its
 * callees turn out to matter. */
typedef struct {
    bool is_read, is_demanding;
    FeatureSet features;
    LIST(const Edge *) open_edges; /* those that no unread test may guard */
} Exposure;

static Exposure exposure_of(Study *study, const Routine *routine) {
    Arena arena = {0};
    Deeds deeds = deeds_find(&arena, &study->map, routine, study->floor);
    Exposure exposure = {true, deeds.unknown_words > 0};
    EACH (deed, deeds.all) {
        bool is_open = deed->is_certain || (deeds.has_read_branch && !routine->is_resolver);
        if (!deed->edge) {
            FeatureSet features = deed->instruction->decoded->need->alternatives[0];
            exposure.features |= features;
            exposure.is_demanding |= is_open && features & ~study->floor;
        } else if (is_open && deed == &deeds.all.items[deed->first]) {
            PUSH(&study->scratch, exposure.open_edges, deed->edge);
        }
    }
    arena_close(&arena);
    return exposure;
}

static bool calls_elsewhere(const Study *study, const Routine *routine) {
    EACH (edge, routine->whole->edges) {
        if (!edge->to && !study->code->is_alone) {
            return true;
        }
    }
    return false;
}

static void enqueue_callers(Study *study, const Routine *routine, Routine **first_parts,
                            Routine **next_parts) {
    EACH (caller, routine->callers) {
        enqueue(study, *caller);
        for (Routine *part = first_parts[(*caller)->number]; part;
             part = next_parts[part->number]) {
            enqueue(study, part);
        }
    }
}

static void climb(Study *study) {
    size_t count = study->map.routines.count;
    Exposure *exposures = NEW_ARRAY(&study->scratch, Exposure, count);
    Routine **first_parts = NEW_ARRAY(&study->scratch, Routine *, count);
    Routine **next_parts = NEW_ARRAY(&study->scratch, Routine *, count);
    EACH (each, study->map.routines) {
        Routine *routine = *each;
        const Routine *whole = routine->whole;
        if (routine != whole) {
            next_parts[routine->number] = first_parts[whole->number];
            first_parts[whole->number] = routine;
        }
        if (study->map.is_source || whole->features & ~study->floor || whole->has_unknown_words ||
            calls_elsewhere(study, routine)) {
            enqueue(study, routine);
        }
    }
    for (size_t next = 0; next < study->queue.count; next++) {
        Routine *routine = study->queue.items[next];
        Standing *standing = &study->standings[routine->number];
        Exposure *exposure = &exposures[routine->number];
        study->is_queued[routine->number] = false;
        *exposure = exposure->is_read ? *exposure : exposure_of(study, routine);
        Standing before = *standing;
        standing->is_wanted = true;
        standing->reach |= exposure->features;
        standing->is_demanding |= exposure->is_demanding;
        EACH (edge, exposure->open_edges) {
            standing->is_demanding |= edge_matters(study->code, study->standings, *edge);
            standing->reach |= (*edge)->to ? study->standings[(*edge)->to->number].reach : 0;
        }
        if (standing->is_demanding && (!before.is_demanding || before.reach != standing->reach)) {
            enqueue_callers(study, routine, first_parts, next_parts);
        }
    }
}

static bool owns(const Study *study, const Routine *routine, const ImageSymbol *symbol) {
    return routine == routine->whole && symbol->binding != STB_LOCAL &&
           (!routine->image->is_object || map_get(&study->map.globals, symbol->name) == routine);
}

static void give_name(Study *study, const Routine *routine) {
    const MachineCode *code = study->code;
    Standing *standing = &study->standings[routine->number];
    const ImageSymbol *symbol =
        routine->function->symbols.count ? routine->function->symbols.items[0] : NULL;
    const char *name = symbol ? copy_string(code->arena, symbol->name)
                       : code->is_source
                           ? "(unnamed code)"
                           : format(code->arena, "0x%" PRIx64, routine->function->start);
    standing->symbol = symbol && owns(study, routine, symbol)
                           ? name
                           : format(code->arena, "%s %zu", name, routine->number);
    standing->name = symbol && code->demangle ? code->demangle(code->context, name) : name;
}

static FunctionSummary summary_head(const Study *study, const Routine *routine) {
    const MachineCode *code = study->code;
    const Standing *standing = &study->standings[routine->number];
    FunctionSummary summary = {
        SUMMARY_FUNCTION,
        standing->symbol,
        .name = standing->name,
        .span =
            code->locate(code->context, routine->image, routine->function->section, routine->entry),
        .is_machine_code = true,
        .is_built = !code->is_source,
        .is_hand_written = is_hand_written(code, routine),
        .runs_at_start = routine->runs_at_start,
        .is_exported = routine->is_exported || !routine->callers.count || !standing->is_demanding};
    EACH (symbol, routine->function->symbols) {
        if (owns(study, routine, *symbol)) {
            summary.is_shared = true;
            if (!equal((*symbol)->name, summary.symbol)) {
                PUSH(code->arena, summary.aliases, copy_string(code->arena, (*symbol)->name));
            }
        }
    }
    return summary;
}

/* Why it cannot be told when the routine runs, or NULL. */
static const char *unseen_way_in(const Study *study, const Routine *routine) {
    if (routine->is_in_table && !study->map.is_closed) {
        return "which entry of a table of functions is chosen";
    }
    bool is_entered = routine->callers.count || routine->is_exported || routine->runs_at_start ||
                      routine->is_in_table || routine->is_resolver;
    return is_entered || (routine->image->is_object && routine->function->symbols.count) ||
                   study->map.is_source
               ? NULL
               : "what leads to this code, which was not found";
}

static void add_way_in(Study *study, const Routine *routine, FunctionSummary *callee) {
    const char *doubt = unseen_way_in(study, routine);
    if (doubt && study->standings[routine->number].is_demanding) {
        Arena *arena = study->code->arena;
        FunctionSummary summary = {SUMMARY_FUNCTION,
                                   format(arena, "(way to %s)", callee->symbol),
                                   .name = routine->is_in_table ? "a table" : "unseen code",
                                   .span = callee->span,
                                   .is_machine_code = true,
                                   .is_built = callee->is_built,
                                   .is_hand_written = callee->is_hand_written,
                                   .is_exported = true};
        body_write_doubted_call(&(Body){study->code, study->standings, &summary}, routine, doubt);
        callee->is_exported = routine->is_exported;
        PUSH(arena, *study->summaries, summary);
    }
}

static void add_summary(Study *study, const Routine *routine) {
    const MachineCode *code = study->code;
    Standing *standing = &study->standings[routine->number];
    bool may_lapse = routine == routine->whole && is_hand_written(code, routine);
    if (!standing->symbol || !(standing->is_wanted || routine->features || may_lapse)) {
        return;
    }
    FunctionSummary summary = summary_head(study, routine);
    Body body = {code, study->standings, &summary};
    Arena arena = {0};
    if (standing->is_wanted) {
        Deeds deeds = deeds_find(&arena, &study->map, routine, study->floor);
        body_write(&body, &arena, routine, &deeds);
        add_way_in(study, routine, &summary);
    } else {
        body_write_uses(&body, routine);
    }
    arena_close(&arena);
    if (may_lapse) {
        if (study->listings.image != routine->image) {
            study->listings = (Listings){&study->scratch, code->decoder, routine->image};
        }
        lapses_find(code, &study->listings, routine, &summary);
    }
    if (routine->function->symbols.count || routine->callers.count || summary.references.count ||
        summary.uses.count || summary.unreadable || summary.lapses.count) {
        PUSH(code->arena, *study->summaries, summary);
    }
}

size_t machine_summarize_steps(const MachineCode *code, SummaryList *summaries) {
    if (!code->images.count || !code->images.items[0]->arch) {
        return 0;
    }
    Study study = {code, .summaries = summaries};
    study.map = code_map_make(&study.scratch, code->decoder, code->images, code->is_source);
    study.standings = NEW_ARRAY(&study.scratch, Standing, study.map.routines.count);
    study.is_queued = NEW_ARRAY(&study.scratch, bool, study.map.routines.count);
    study.floor = floor_of(&study);
    climb(&study);
    EACH (routine, study.map.routines) {
        if (study.standings[(*routine)->number].is_wanted || (*routine)->features ||
            is_hand_written(code, *routine)) {
            give_name(&study, *routine);
        }
    }
    EACH (routine, study.map.routines) {
        add_summary(&study, *routine);
    }
    arena_close(&study.scratch);
    return study.map.instructions;
}
