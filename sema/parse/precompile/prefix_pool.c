#include "sema/parse/precompile/prefix_pool.h"

#include "sema/parse/precompile/cost.h"
#include "sema/parse/precompile/opening.h"
#include "support/text.h"

#include <string.h>

/* Precompiling waits for a pattern that would have repaid it. */
enum { EDITS_NEEDED = PARSES_TO_BUILD };

static void cohort_close(Cohort *cohort) {
    prefix_close(&cohort->prefix);
    arena_close(&cohort->arena);
    *cohort = (Cohort){0};
}

void prefix_pool_close(PrefixPool *openings) {
    for (size_t index = 0; index < COUNT_OF(openings->cohorts); index++) {
        cohort_close(&openings->cohorts[index]);
    }
}

static Cohort *cohort_of(PrefixPool *openings, Arena *arena, const Pass *pass, const char *name) {
    uint64_t key = variant_hash(arena, variant_of(arena, pass)) ^ contents_hash(name, strlen(name));
    /* The idlest makes room: a unit's result points into the prefixes of all its passes. */
    Cohort *cohort = openings->cohorts;
    for (size_t index = 1; index < COUNT_OF(openings->cohorts) && cohort->key != key; index++) {
        Cohort *other = &openings->cohorts[index];
        cohort = other->key == key || other->last_use < cohort->last_use ? other : cohort;
    }
    if (cohort->key != key) {
        cohort_close(cohort);
        cohort->key = key;
    }
    cohort->last_use = ++openings->uses;
    return cohort;
}

static void note_opening(Cohort *cohort, StringList lines) {
    size_t length = shared_length(cohort->shared, lines, cohort->longest);
    cohort->shared.count = length;
    cohort->sightings++;
    if (!length) {
        arena_close(&cohort->arena);
        cohort->shared = strings_copy(&cohort->arena, lines);
        cohort->sightings = 1;
    }
}

/* The library of standard headers serves those better, as it has the unit's other ones too. */
static bool includes_own_header(Arena *arena, StringList lines) {
    EACH (line, lines) {
        const char *include = included_by(arena, *line);
        if (include && !is_standard_include(include) && !is_assert_include(include)) {
            return true;
        }
    }
    return false;
}

static Opening opening_of_unit(Arena *arena, const Pass *pass) {
    const Unit *unit = pass->unit;
    const Buffer *unsaved = buffer_find(pass->checks->buffers, unit->file);
    Buffer text = unsaved ? *unsaved : (Buffer){0};
    return unsaved || file_read(arena, unit->file, &text) ? opening_of(arena, text, unit->flags)
                                                          : (Opening){0};
}

static bool opens_with(Opening opening, StringList lines) {
    return lines.count && opening.ends.items &&
           shared_length(lines, opening.lines, 0) == lines.count;
}

/* A header may include the unit itself, whose opening would then be read twice. */
static Prefix *unless_it_reads(Prefix *prefix, const Unit *unit) {
    return map_get(&prefix->paths, unit->file) ? NULL : prefix;
}

/* The key of its recipe, if it is one that units are led to and is ready for this one. */
static const char *ready_recipe(Arena *arena, const Prefix *prefix, Variant variant) {
    bool is_ready = prefix->base && prefix->base->serial == prefix->base_serial &&
                    prefix_serves(arena, prefix, variant) &&
                    prefix_serves(arena, prefix->base, variant);
    return is_ready ? strings_join(arena, prefix->lines, "\n") : NULL;
}

StringList ready_recipes(const PrefixPool *openings, Arena *arena, const Pass *pass) {
    Variant variant = variant_of(arena, pass);
    StringList keys = {0};
    for (size_t index = 0; index < COUNT_OF(openings->cohorts); index++) {
        const char *key = ready_recipe(arena, &openings->cohorts[index].prefix, variant);
        if (key) {
            PUSH(arena, keys, key);
        }
    }
    return keys;
}

static Cohort *cohort_for_recipe(PrefixPool *openings, Arena *arena, const Pass *pass,
                                 const Recipe *recipe, const Prefix *library) {
    Variant variant = variant_of(arena, pass);
    for (size_t index = 0; library && index < COUNT_OF(openings->cohorts); index++) {
        Cohort *cohort = &openings->cohorts[index];
        if (cohort->prefix.base == library &&
            equal(ready_recipe(arena, &cohort->prefix, variant), recipe->key)) {
            cohort->last_use = ++openings->uses;
            return cohort;
        }
    }
    return cohort_of(openings, arena, pass, recipe->key);
}

Prefix *planned_opening(PrefixPool *openings, Arena *arena, const Pass *pass, const Recipe *recipe,
                        const Prefix *library, size_t *size) {
    Opening opening = recipe->is_led_to ? (Opening){0} : opening_of_unit(arena, pass);
    if (recipe->is_led_to ? !library : !opens_with(opening, recipe->lines)) {
        return NULL;
    }
    Prefix *prefix = &cohort_for_recipe(openings, arena, pass, recipe, library)->prefix;
    if (!prefix->lines.count || prefix->base_serial != (library ? library->serial : 0)) {
        prefix_start(prefix, recipe->lines, recipe->folder, FIRST_RUN);
        prefix->base = library;
        prefix->base_serial = library ? library->serial : 0;
    }
    *size = opening.ends.items ? opening.ends.items[recipe->lines.count - 1] : 0;
    return unless_it_reads(prefix, pass->unit);
}

Prefix *learnt_opening(PrefixPool *openings, Arena *arena, const Pass *pass, uint64_t run,
                       size_t *size) {
    const Unit *unit = pass->unit;
    Opening opening = takes_prefix(unit) ? opening_of_unit(arena, pass) : (Opening){0};
    if (!opening.ends.items) {
        return NULL;
    }
    const char *folder = path_directory(arena, unit->file);
    /* The lint alone serves keystrokes, so a file's opening is precompiled when it is opened. */
    bool is_typed = pass->checks->skips_ir;
    Cohort *cohort = cohort_of(openings, arena, pass, is_typed ? unit->file : folder);
    unsigned needed = is_typed && !cohort->last_file ? 1 : EDITS_NEEDED;
    Prefix *prefix = &cohort->prefix;
    size_t length = prefix->lines.count;
    /* An editor asks about one file again and again, which repays trying a shorter prefix. */
    uint64_t file = contents_hash(unit->file, strlen(unit->file));
    bool is_too_long = file == cohort->last_file && length > 1 && !prefix->precompiled;
    cohort->last_file = file;
    if (!opens_with(opening, prefix->lines)) {
        note_opening(cohort, opening.lines);
        if (cohort->sightings < needed || !includes_own_header(arena, cohort->shared)) {
            return NULL;
        }
        prefix_start(prefix, cohort->shared, folder, run);
        cohort->sightings = 0;
    } else if (is_too_long || !prefix_is_current(prefix, pass->checks->buffers, run)) {
        /* A header that is being edited would be precompiled again and again. */
        cohort->longest = length > 1 ? length - 1 : 0;
        prefix_close(prefix);
        return NULL;
    }
    *size = opening.ends.items[prefix->lines.count - 1];
    return unless_it_reads(prefix, unit);
}
