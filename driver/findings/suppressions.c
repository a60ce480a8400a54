#include "driver/findings/suppressions.h"

#include "driver/findings/suppression_comments.h"
#include "driver/inputs/source_files.h"
#include "sema/rules/rule.h"
#include "support/text.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Settings *settings;
    bool sees_whole_project;
    DirectiveList directives; /* of all files */
    Map is_used;              /* a bool for each place_key that a directive covers */
} Suppressor;

static const char *place_key(Arena *arena, const Rule *rule, const char *file, unsigned line) {
    return format(arena, "%s %u %s", rule->name, line, file);
}

static bool *used_flag(const Suppressor *suppressor, const Rule *rule, const char *file,
                       unsigned line) {
    Arena scratch = {0};
    bool *flag = map_get(&suppressor->is_used, place_key(&scratch, rule, file, line));
    arena_close(&scratch);
    return flag;
}

static void read_directives(Suppressor *suppressor, Sources *sources, const char *path) {
    /* Most files have none, and are not kept in memory. */
    Arena scratch = {0};
    Buffer text;
    bool has_mark = sources_read(sources, &scratch, path, &text) &&
                    memmem(text.bytes, text.size, DIRECTIVE_MARK, strlen(DIRECTIVE_MARK));
    arena_close(&scratch);
    if (!has_mark || !sources_get(sources, path)->text.bytes) {
        return;
    }
    Arena *arena = suppressor->arena;
    DirectiveList directives = directives_parse(arena, sources_get(sources, path));
    EACH (directive, directives) {
        PUSH(arena, suppressor->directives, *directive);
        if (directive->rule) {
            map_put(arena, &suppressor->is_used,
                    place_key(arena, directive->rule, path, directive->line), NEW(arena, bool));
        }
    }
}

static bool use(const Suppressor *suppressor, const Rule *rule, const char *file, unsigned line) {
    bool *flag = used_flag(suppressor, rule, file, line);
    if (flag) {
        *flag = true;
    }
    return flag != NULL;
}

/* Every directive that covers the finding counts as used. */
static bool suppresses(const Suppressor *suppressor, const Finding *finding) {
    Span span = finding->span;
    bool is_hidden = use(suppressor, finding->rule, span.file, WHOLE_FILE);
    is_hidden |= use(suppressor, finding->rule, span.file, span.line);
    is_hidden |= use(suppressor, finding->rule, span.file, span.end_line);
    EACH (note, finding->notes) {
        if (note->span.file && note->span.line) {
            is_hidden |= use(suppressor, finding->rule, note->span.file, note->span.line);
        }
    }
    return is_hidden;
}

/* Whether this run would have shown a finding of the rule, had there been one. */
static bool is_active(const Suppressor *suppressor, const Rule *rule) {
    const Settings *settings = suppressor->settings;
    if (settings_rule_level(settings, rule) == LEVEL_OFF || rule == &rule_unused_suppression) {
        return false;
    }
    if (rule == &rule_gcc_unavailable || rule == &rule_gcc_target) {
        return settings->checks.gcc_majors.count > 0;
    }
    if (rule == &rule_vector_extension || rule == &rule_msvc_unavailable) {
        return settings->checks.for_msvc;
    }
    if (rule == &rule_denied_feature) {
        return !named_features_are_empty(&settings->policy.denied);
    }
    if (rule == &rule_unguarded_call && !suppressor->sees_whole_project) {
        return false;
    }
    return !rule->check_project || settings->policy.baseline;
}

static bool is_certainly_unused(const Suppressor *suppressor, const CoveredFile *covered,
                                const SuppressionComment *directive) {
    /* A header's macros and templates may be at fault only in units that were left out. */
    bool is_seen_whole =
        suppressor->sees_whole_project || (covered->is_main_file && !is_header(covered->file.path));
    return is_seen_whole && !covered->is_in_doubt && is_active(suppressor, directive->rule) &&
           !coverage_skips(covered, directive->line) &&
           !*used_flag(suppressor, directive->rule, covered->file.path, directive->line);
}

static bool judge(const Suppressor *suppressor, const Coverage *coverage,
                  const SuppressionComment *directive, Finding *finding) {
    const CoveredFile *covered = map_get(&coverage->by_path, directive->span.file);
    *finding = (Finding){.rule = &rule_unused_suppression,
                         .severity = rule_unused_suppression.severity,
                         .span = directive->span};
    if (coverage_skips(covered, directive->span.line)) {
        return false;
    }
    if (!directive->rule) {
        finding->message =
            format(suppressor->arena, "this suppression has no effect: %s", directive->problem);
        return true;
    }
    finding->message =
        format(suppressor->arena, "there is no %s finding to suppress %s", directive->rule->name,
               directive->line == WHOLE_FILE             ? "in this file"
               : directive->line == directive->span.line ? "on this line"
                                                         : "on the next line");
    finding->help = "remove the suppression";
    return is_certainly_unused(suppressor, covered, directive);
}

/* A plan that `neoncheck .` made holds everything too. */
static bool is_whole_project(Arena *arena, const Settings *settings, const Plan *plan) {
    bool is_whole = plan->is_whole_project;
    EACH (path, settings->inputs.paths) {
        is_whole |= is_directory(*path) && equal(path_canonical(arena, ".", *path), settings->root);
    }
    return is_whole;
}

size_t suppressions_apply(Arena *arena, const Settings *settings, const Plan *plan,
                          const Coverage *coverage, Sources *sources, FindingList *findings) {
    Suppressor suppressor = {.arena = arena,
                             .settings = settings,
                             .sees_whole_project = is_whole_project(arena, settings, plan)};
    EACH (covered, coverage->files) {
        read_directives(&suppressor, sources, (*covered)->file.path);
    }
    if (suppressor.directives.count == 0) {
        return 0;
    }
    size_t kept = 0;
    EACH (finding, *findings) {
        if (!suppresses(&suppressor, finding)) {
            findings->items[kept++] = *finding;
        }
    }
    size_t removed = findings->count - kept;
    findings->count = kept;
    EACH (directive, suppressor.directives) {
        Finding finding;
        if (judge(&suppressor, coverage, directive, &finding) &&
            !suppresses(&suppressor, &finding)) {
            PUSH(arena, *findings, finding);
        }
    }
    return removed;
}

bool suppression_edit(Sources *sources, const bool *continues, const Finding *finding, Edit *edit) {
    const SourceText *source = sources_get(sources, finding->span.file);
    unsigned line = finding->span.line;
    size_t start = 0;
    if (finding->rule == &rule_compile_error || finding->rule == &rule_unused_suppression ||
        ends_with(finding->span.file, ".json") || !source_offset(source, line, 1, &start)) {
        return false;
    }
    const char *name = finding->rule->name;
    /* A comment cannot go above a line that starts inside a comment or a literal. */
    if (continues[line]) {
        Span span = finding->span;
        *edit = (Edit){{span.file, line, span.column, line, span.column},
                       format(sources->arena, "/* " DIRECTIVE_MARK ": ignore(%s) */ ", name)};
        return true;
    }
    TextSlice text = source_line(source, line);
    int indent = 0;
    while ((size_t)indent < text.size &&
           (text.bytes[indent] == ' ' || text.bytes[indent] == '\t')) {
        indent++;
    }
    TextSlice above = source_line(source, line - 1);
    bool is_continued = above.size > 0 && above.bytes[above.size - 1] == '\\';
    *edit = (Edit){{finding->span.file, line, 1, line, 1},
                   format(sources->arena, "%.*s/* " DIRECTIVE_MARK ": ignore-next-line(%s) */%s%s",
                          indent, text.bytes, name, is_continued ? " \\" : "",
                          source_line_end(source))};
    return true;
}
