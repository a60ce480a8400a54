#include "sema/parse/precompile/hoisting.h"

#include "sema/parse/precompile/cost.h"
#include "support/text.h"

enum {
    FAILURE_COST = 1, /* a parse in vain loses about what one that is served gains */
    MOST_DEBT = 6,
};

static void hoist_close(Hoist *hoist) {
    prefix_close(&hoist->prefix);
    arena_close(&hoist->arena);
    *hoist = (Hoist){0};
}

void hoists_close(Hoists *hoists) {
    for (size_t index = 0; index < COUNT_OF(hoists->hoists); index++) {
        hoist_close(&hoists->hoists[index]);
    }
}

/* Whether units with other flags would do as well with it as with a library of their own. */
static bool is_worth_borrowing(const Hoist *hoist, StringList planned) {
    EACH (line, planned) {
        if (!strings_contain(hoist->prefix.lines, *line)) {
            return false;
        }
    }
    return hoist->credit >= 0;
}

Hoist *hoist_for(Hoists *hoists, Arena *arena, const Pass *pass, StringList planned) {
    if (!may_precompile(pass) || pass->prefix || pass->is_prefix ||
        pass->checks->in_system_headers) {
        return NULL;
    }
    Variant variant = variant_of(arena, pass);
    uint64_t key = variant_hash(arena, variant);
    Hoist *hoist = hoists->hoists;
    for (size_t index = 1; index < COUNT_OF(hoists->hoists) && hoist->key != key; index++) {
        Hoist *other = &hoists->hoists[index];
        hoist = other->key == key || other->last_use < hoist->last_use ? other : hoist;
    }
    for (size_t index = 0; index < COUNT_OF(hoists->hoists) && hoist->key != key; index++) {
        Hoist *other = &hoists->hoists[index];
        if (is_worth_borrowing(other, planned) && prefix_serves(arena, &other->prefix, variant)) {
            other->last_use = ++hoists->uses;
            return other;
        }
    }
    /* A borrower may have built it anew, with headers that heed its macros. */
    if (hoist->key != key ||
        (hoist->prefix.precompiled && !prefix_serves(arena, &hoist->prefix, variant))) {
        hoist_close(hoist);
        hoist->key = key;
    }
    hoist->last_use = ++hoists->uses;
    return hoist;
}

/* The units to come are taken to be like those before. An editor tells of none, but asks again. */
static bool would_pay(const Hoist *hoist, Outlook outlook) {
    size_t cost = cost_of_building(hoist->size);
    size_t to_come = outlook.run > FIRST_RUN ? hoist->units : outlook.next_files.count + 1;
    return hoist->size >= AUDIT_COST && hoist->units >= 2 && hoist->missed >= hoist->size &&
           hoist->missed * to_come > cost * hoist->units;
}

static void start_library(Hoist *hoist, StringList lines, uint64_t run) {
    prefix_start(&hoist->prefix, lines, MADE_UP_HOME, run);
    hoist->prefix.serial = hoist->last_use;
    hoist->missed = hoist->units = 0;
    hoist->was_started = true;
}

Prefix *hoist_library(Hoist *hoist, const Pass *pass, Outlook outlook, StringList planned) {
    Prefix *prefix = &hoist->prefix;
    bool is_useless = hoist->credit <= -MOST_DEBT || (prefix->is_parsed && !prefix->precompiled);
    if (is_useless && !hoist->is_planned) {
        return NULL;
    }
    if (is_useless || !prefix_is_current(prefix, pass->checks->buffers, outlook.run)) {
        prefix_close(prefix);
        hoist->credit = is_useless ? 0 : hoist->credit;
        hoist->is_planned = false;
    }
    if (planned.count && !hoist->was_started) {
        start_library(hoist, planned, outlook.run);
        hoist->is_planned = true;
    } else if (would_pay(hoist, outlook)) {
        EACH (line, prefix->lines) {
            strings_add_once(&hoist->arena, &hoist->lines, copy_string(&hoist->arena, *line));
        }
        start_library(hoist, hoist->lines, outlook.run);
        hoist->is_planned = false;
    }
    return prefix->lines.count ? prefix : NULL;
}

void hoist_note_failure(Hoist *hoist) {
    hoist->credit -= FAILURE_COST;
}

void hoist_learn(Hoist *hoist, const Parsed *parsed) {
    EACH (name, parsed->standard_headers) {
        const char *line = format(parsed->arena, "#include <%s>", *name);
        if (!strings_contain(hoist->lines, line)) {
            PUSH(&hoist->arena, hoist->lines, copy_string(&hoist->arena, line));
        }
    }
    const Prefix *library = parsed->pass->library;
    size_t work = cost_of_inclusions(parsed->system_inclusions);
    size_t size = work + cost_of_inclusions(library ? library->library->files.count : 0);
    hoist->size = size > hoist->size ? size : hoist->size;
    hoist->missed +=
        parsed->standard_headers.count && (library || !hoist->prefix.precompiled) ? work : 0;
    hoist->units++;
    hoist->credit += library != NULL;
}
