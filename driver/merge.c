#include "driver/merge.h"

#include "sema/rules/rule.h"
#include "support/map.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

/* The distinct faults that share a rule, a span, an intrinsic and features. */
typedef LIST(Finding *) Site;

typedef struct {
    Arena *arena;
    Arena scratch;
    Map sites;      /* by site_key */
    Map by_message; /* by site_key and each message that the fault has had */
    Map fix_texts;  /* by the places that a fix edits: what it puts there, or `disputed` */
    LIST(Finding *) faults;
} Merger;

static const char disputed[] = "";

static void add_span(Text *key, Span span) {
    text_printf(key, "%s\n%u:%u-%u:%u\n", span.file, span.line, span.column, span.end_line,
                span.end_column);
}

static const char *site_key(Arena *arena, const Finding *finding) {
    Text key = {.arena = arena};
    add_span(&key, finding->span);
    text_printf(&key, "%s %s %" PRIx64 "\n", finding->rule->name,
                finding->intrinsic ? finding->intrinsic : "", finding->features);
    return text_string(&key);
}

static const char *fix_places(Arena *arena, const Fix *fix) {
    Text key = {.arena = arena};
    EACH (edit, fix->edits) {
        add_span(&key, edit->span);
    }
    return text_string(&key);
}

/* A fix keeps behaviour only if every target and instantiation wants the same text there, and if
 * the unit that proposes it was understood. */
static void record_fixes(Merger *merger, const Finding *finding, bool is_understood) {
    EACH (fix, finding->fixes) {
        if (!fix->is_safe) {
            continue;
        }
        Text texts = {.arena = &merger->scratch};
        EACH (edit, fix->edits) {
            text_printf(&texts, "%s\n", edit->text);
        }
        const char *places = fix_places(&merger->scratch, fix);
        const char *earlier = map_get(&merger->fix_texts, places);
        bool agrees = is_understood && (!earlier || equal(earlier, text_string(&texts)));
        map_put(&merger->scratch, &merger->fix_texts, places,
                agrees ? text_string(&texts) : disputed);
        return;
    }
}

static void demote_disputed_fixes(Merger *merger, Finding *finding) {
    finding->fixes.capacity = finding->fixes.count;
    finding->fixes.items =
        arena_copy(merger->arena, finding->fixes.items, finding->fixes.count * sizeof(Fix));
    EACH (fix, finding->fixes) {
        fix->is_safe &= map_get(&merger->fix_texts, fix_places(&merger->scratch, fix)) != disputed;
    }
}

/* Messages name the target, so another target's fault at this site is taken to be this one. Under
 * one target, another message means another fault. */
static Finding *same_or_new_fault(Merger *merger, const char *key, const Finding *finding,
                                  const char *target) {
    Site *site = map_get(&merger->sites, key);
    if (!site) {
        site = NEW(&merger->scratch, Site);
        map_put(&merger->scratch, &merger->sites, key, site);
    }
    EACH (fault, *site) {
        if (target && !strings_contain((*fault)->targets, target)) {
            return *fault;
        }
    }
    Finding *fault = arena_copy(&merger->scratch, finding, sizeof *finding);
    fault->targets = (StringList){0};
    PUSH(&merger->scratch, *site, fault);
    PUSH(&merger->scratch, merger->faults, fault);
    return fault;
}

static void join(Merger *merger, Finding *fault, const Finding *finding, const char *target) {
    if (target) {
        strings_add_once(merger->arena, &fault->targets, target);
    }
    if (finding->severity > fault->severity) {
        fault->severity = finding->severity;
    }
}

/* A project builds an allowance's code with flags of its own, which --for has replaced. */
static bool is_allowed(const Policy *policy, const Unit *unit, const Finding *finding) {
    return unit->target && finding->rule == &rule_missing_feature &&
           policy_allows(policy, finding->span.file, finding->function, finding->features);
}

static void merge_unit(Merger *merger, const Policy *policy, const Unit *unit,
                       const Result *result) {
    const char *target = unit->target ? unit->target : result->target_name;
    Arena keys = {0};
    /* Messages that were seen before claim their faults first. */
    for (int pass = 0; pass < 2; pass++) {
        EACH (finding, result->findings) {
            if (is_allowed(policy, unit, finding)) {
                continue;
            }
            const char *site = site_key(&keys, finding);
            const char *key = format(&keys, "%s%s", site, finding->message);
            Finding *fault = map_get(&merger->by_message, key);
            if (pass == 0) {
                record_fixes(merger, finding, !result->failure);
            } else if (!fault) {
                fault = same_or_new_fault(merger, site, finding, target);
                map_put(&merger->scratch, &merger->by_message, key, fault);
            }
            if (fault) {
                join(merger, fault, finding, target);
            }
        }
    }
    arena_close(&keys);
}

FindingList findings_merge(Arena *arena, const Policy *policy, UnitList units, ResultList results) {
    Merger merger = {.arena = arena};
    for (size_t index = 0; index < results.count; index++) {
        merge_unit(&merger, policy, &units.items[index], &results.items[index]);
    }
    FindingList findings = {0};
    EACH (fault, merger.faults) {
        strings_sort(&(*fault)->targets);
        demote_disputed_fixes(&merger, *fault);
        PUSH(arena, findings, **fault);
    }
    arena_close(&merger.scratch);
    return findings;
}

static int compare_numbers(unsigned left, unsigned right) {
    return (left > right) - (left < right);
}

static int compare_findings(const void *left_item, const void *right_item) {
    const Finding *left = left_item;
    const Finding *right = right_item;
    int order = strcmp(left->span.file, right->span.file);
    order = order ? order : compare_numbers(left->span.line, right->span.line);
    order = order ? order : compare_numbers(left->span.column, right->span.column);
    order = order ? order : strcmp(left->rule->name, right->rule->name);
    order = order ? order : strcmp(left->message, right->message);
    order = order ? order : compare_numbers(left->span.end_line, right->span.end_line);
    return order ? order : compare_numbers(left->span.end_column, right->span.end_column);
}

void findings_sort(FindingList *findings) {
    SORT(*findings, compare_findings);
}
