#include "driver/findings/merge.h"

#include "driver/findings/agreement.h"
#include "sema/rules/rule.h"
#include "support/map.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

/* A help, and the targets that gave it. */
typedef struct {
    const char *help;
    StringList targets;
} Advice;

typedef struct {
    Finding finding;
    const char *wording; /* of its message */
    LIST(Advice) advice;
} Fault;

/* The distinct faults that share a rule, a span, an intrinsic and features. */
typedef LIST(Fault *) FindingSite;

typedef struct {
    Arena *arena;
    Arena scratch;
    Map sites;      /* by site_key */
    Map by_wording; /* by site_key and each wording that the fault has had */
    LIST(Fault *) faults;
} Merger;

static void add_span(Text *key, Span span) {
    text_printf(key, "%s\n%u:%u-%u:%u\n", span.file, span.line, span.column, span.end_line,
                span.end_column);
}

static const char *site_key(Arena *arena, const Finding *finding) {
    Text key = {.arena = arena};
    add_span(&key, finding->span);
    text_printf(&key, "%s %s %" PRIx64 " %" PRIx64 "\n", finding->rule->name,
                finding->intrinsic ? finding->intrinsic : "", (uint64_t)(finding->features >> 64),
                (uint64_t)finding->features);
    return text_string(&key);
}

/* The message without the target's name. */
static const char *wording_of(Arena *arena, const char *message, const char *target_name) {
    const char *name = target_name ? strstr(message, target_name) : NULL;
    return name
               ? format(arena, "%.*s%s", (int)(name - message), message, name + strlen(target_name))
               : message;
}

/* Another target's fault at this site is taken to be this one. Under one target, another wording
 * means another fault. */
static Fault *same_or_new_fault(Merger *merger, const char *key, const Finding *finding,
                                const char *wording, const char *target) {
    FindingSite *site = map_get(&merger->sites, key);
    if (!site) {
        site = NEW(&merger->scratch, FindingSite);
        map_put(&merger->scratch, &merger->sites, key, site);
    }
    EACH (fault, *site) {
        if (target && !strings_contain((*fault)->finding.targets, target)) {
            return *fault;
        }
    }
    Fault *fault = NEW(&merger->scratch, Fault);
    *fault = (Fault){*finding, copy_string(&merger->scratch, wording)};
    fault->finding.targets = (StringList){0};
    /* A new note must not land in the result's own list. */
    fault->finding.notes.capacity = finding->notes.count;
    PUSH(&merger->scratch, *site, fault);
    PUSH(&merger->scratch, merger->faults, fault);
    return fault;
}

static void add_advice(Merger *merger, Fault *fault, const char *help, const char *target) {
    EACH (advice, fault->advice) {
        if (equal(advice->help, help)) {
            PUSH(&merger->scratch, advice->targets, target);
            return;
        }
    }
    PUSH(&merger->scratch, fault->advice, (Advice){help});
    PUSH(&merger->scratch, LAST(fault->advice).targets, target);
}

static const char *merged_help(Arena *arena, const Fault *fault) {
    StringList parts = {0};
    EACH (advice, fault->advice) {
        strings_sort(&advice->targets);
        if (advice->help) {
            PUSH(arena, parts,
                 format(arena, "for %s: %s", strings_join(arena, advice->targets, ", "),
                        advice->help));
        }
    }
    strings_sort(&parts);
    return fault->advice.count > 1 ? strings_join(arena, parts, "; ") : fault->finding.help;
}

static void join(Merger *merger, Fault *fault, const Finding *finding, const char *wording,
                 const char *target) {
    Finding *merged = &fault->finding;
    if (target && !strings_contain(merged->targets, target)) {
        PUSH(merger->arena, merged->targets, target);
        add_advice(merger, fault, finding->help, target);
        if (!equal(wording, fault->wording)) {
            PUSH(merger->arena, merged->notes,
                 (Note){finding->span,
                        format(merger->arena, "on %s, %s", target, finding->message)});
        }
    }
    if (finding->severity > merged->severity) {
        merged->severity = finding->severity;
    }
}

/* A project builds an allowance's code with flags of its own, which --for has replaced. */
static bool is_allowed(const Policy *policy, const Unit *unit, const Finding *finding) {
    return unit->target && finding->rule == &rule_missing_feature &&
           policy_allows(policy, unit->flags, finding->span.file, finding->function, finding->arch,
                         finding->features);
}

static void merge_unit(Merger *merger, const Policy *policy, const Unit *unit,
                       const Result *result) {
    const char *target = unit->target ? unit->target : result->target_name;
    Arena keys = {0};
    /* Wordings that were seen before claim their faults first. */
    for (int pass = 0; pass < 2; pass++) {
        EACH (finding, result->findings) {
            if (is_allowed(policy, unit, finding)) {
                continue;
            }
            const char *site = site_key(&keys, finding);
            const char *wording = wording_of(&keys, finding->message, result->target_name);
            const char *key = format(&keys, "%s%s", site, wording);
            Fault *fault = map_get(&merger->by_wording, key);
            if (pass == 1 && !fault) {
                fault = same_or_new_fault(merger, site, finding, wording, target);
                map_put(&merger->scratch, &merger->by_wording, key, fault);
            }
            if (fault) {
                join(merger, fault, finding, wording, target);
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
        Finding *finding = &(*fault)->finding;
        strings_sort(&finding->targets);
        finding->help = merged_help(arena, *fault);
        PUSH(arena, findings, *finding);
    }
    fixes_reconcile(arena, results, findings);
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
