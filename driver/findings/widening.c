#include "driver/findings/widening.h"

#include "driver/engine/run.h"
#include "sema/rules/rule.h"

static bool is_covered(const Coverage *coverage, Span span) {
    return span.file && map_get(&coverage->by_path, span.file);
}

/* A wrong test may be reported at a caller, with the test in a note. */
static FindingList findings_about(Arena *arena, const Coverage *coverage, FindingList all) {
    FindingList kept = {0};
    EACH (finding, all) {
        bool is_kept = is_covered(coverage, finding->span);
        EACH (note, finding->notes) {
            is_kept |= is_covered(coverage, note->span);
        }
        if (is_kept) {
            PUSH(arena, kept, *finding);
        }
    }
    return kept;
}

static DispatchMap dispatch_within(Arena *arena, const Coverage *coverage, DispatchMap all) {
    DispatchMap kept = {0};
    size_t *new_index = NEW_ARRAY(arena, size_t, all.entries.count);
    EACH (entry, all.entries) {
        new_index[entry - all.entries.items] = kept.entries.count;
        if (is_covered(coverage, entry->span)) {
            PUSH(arena, kept.entries, *entry);
        }
    }
    EACH (kernel, all.kernels) {
        Kernel own = *kernel;
        own.entries.count = 0;
        EACH (index, kernel->entries) {
            if (is_covered(coverage, all.entries.items[*index].span)) {
                own.entries.items[own.entries.count++] = new_index[*index];
            }
        }
        if (own.entries.count || is_covered(coverage, own.span)) {
            PUSH(arena, kept.kernels, own);
        }
    }
    return kept;
}

/* The narrow run's places are in the files that were named. */
static UnreadList still_unread(Arena *arena, const GateOutcome *narrow, const GateOutcome *wide) {
    UnreadList kept = {0};
    EACH (unread, narrow->dispatch.unread) {
        if (!unread->subject || !strings_contain(narrow->absent_kernels, unread->subject) ||
            strings_contain(wide->absent_kernels, unread->subject)) {
            PUSH(arena, kept, *unread);
        }
    }
    return kept;
}

GateOutcome gate_widen(Arena *arena, const Settings *settings, const Plan *plan, ResultList results,
                       const Coverage *coverage, GateOutcome narrow) {
    if (!narrow.absent_kernels.count || !plan->database || plan->is_whole_project) {
        return narrow;
    }
    Run whole = run_rest_of_database(arena, settings, plan);
    if (!whole.results.count) {
        return narrow;
    }
    whole.plan.database = plan->database;
    EACH (result, results) {
        PUSH(arena, whole.plan.units, plan->units.items[result - results.items]);
        PUSH(arena, whole.results, *result);
    }
    GateOutcome wide = gate_check(arena, settings, &whole.plan, whole.results);
    if (wide.error || wide.failure) {
        return narrow;
    }
    wide.findings = findings_about(arena, coverage, wide.findings);
    EACH (finding, narrow.findings) {
        if (finding->rule == &rule_unused_allowance) { /* which lies in the configuration */
            PUSH(arena, wide.findings, *finding);
        }
    }
    wide.dispatch = dispatch_within(arena, coverage, wide.dispatch);
    wide.dispatch.unread = still_unread(arena, &narrow, &wide);
    return wide;
}
