#include "driver/findings/allowances.h"

#include "driver/inputs/source_files.h"
#include "sema/built/built.h"
#include "sema/rules/rule.h"
#include "support/text.h"

#include <fts.h>

/* A run on a few files is not worth a walk of a large tree. */
enum { MOST_ENTRIES_WALKED = 2000 };

/* The C and C++ files below the root. False if there are too many to list. */
static bool list_files(Arena *arena, const char *root, bool is_limited, StringList *files) {
    char *roots[] = {copy_string(arena, root), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    if (!walk) {
        return false;
    }
    size_t count = 0;
    FTSENT *entry = NULL;
    while ((entry = fts_read(walk)) && !(is_limited && ++count > MOST_ENTRIES_WALKED)) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (is_source(entry->fts_name) || is_header(entry->fts_name)) {
            PUSH(arena, *files, copy_string(arena, entry->fts_path));
        }
    }
    bool is_complete = !entry;
    fts_close(walk);
    return is_complete;
}

static bool may_match(const Policy *policy, const Plan *plan, const Allowance *allowance,
                      StringList files, const Map *checked) {
    /* A whole database holds all the functions that are built, whatever else lies around. */
    bool has_all_functions = plan->is_whole_project && plan->database && !allowance->paths.count;
    EACH (file, files) {
        bool is_open =
            !allowance->functions.count || !(has_all_functions || map_get(checked, *file) ||
                                             (plan->is_whole_project && is_header(*file)));
        if (is_open && allowance_covers_file(policy, allowance, *file)) {
            return true;
        }
    }
    return false;
}

/* NULL unless the finding is that an allowance is unused. */
static const Allowance *allowance_of(const Policy *policy, const Finding *finding) {
    EACH (allowance, policy->allowances) {
        if (finding->rule == &rule_unused_allowance && allowance->span.line == finding->span.line &&
            allowance->span.column == finding->span.column) {
            return allowance;
        }
    }
    return NULL;
}

void allowances_excuse(const Settings *settings, const Plan *plan, ResultList results,
                       FindingList *findings) {
    const Policy *policy = &settings->policy;
    bool has_unused = false;
    EACH (finding, *findings) {
        has_unused |= finding->rule == &rule_unused_allowance;
    }
    if (!has_unused || settings_rule_level(settings, &rule_unused_allowance) == LEVEL_OFF) {
        return;
    }
    Arena arena = {0};
    StringList files = {0};
    bool is_listed = list_files(&arena, policy->root, !plan->is_whole_project, &files);
    bool has_failed = plan->unchecked.count > 0;
    Map checked = {0};
    EACH (result, results) {
        /* A built file has no summary for most of its functions, and is seldom the whole project.
         */
        has_failed |= result->failure || is_built_unit(&plan->units.items[result - results.items]);
        EACH (file, result->files) {
            map_put(&arena, &checked, file->path, file);
        }
    }
    size_t kept = 0;
    EACH (finding, *findings) {
        const Allowance *allowance = allowance_of(policy, finding);
        bool is_excused = allowance && (!is_listed || (has_failed && allowance->functions.count) ||
                                        may_match(policy, plan, allowance, files, &checked));
        if (!is_excused) {
            findings->items[kept++] = *finding;
        }
    }
    findings->count = kept;
    arena_close(&arena);
}
