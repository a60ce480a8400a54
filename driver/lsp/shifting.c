#include "driver/lsp/shifting.h"

#include <string.h>

/* The lines from `first` up to `old_end` became those up to `new_end`. */
typedef struct {
    const char *path;
    unsigned first, old_end, new_end;
} Change;

static bool are_same(TextSlice left, TextSlice right) {
    return left.size == right.size && (!left.size || !memcmp(left.bytes, right.bytes, left.size));
}

static Change change_between(const SourceText *before, const SourceText *after) {
    Change change = {after->text.path, 1, (unsigned)before->line_starts.count + 1,
                     (unsigned)after->line_starts.count + 1};
    while (change.first < change.old_end && change.first < change.new_end &&
           are_same(source_line(before, change.first), source_line(after, change.first))) {
        change.first++;
    }
    while (
        change.first < change.old_end && change.first < change.new_end &&
        are_same(source_line(before, change.old_end - 1), source_line(after, change.new_end - 1))) {
        change.old_end--;
        change.new_end--;
    }
    return change;
}

/* False if the span's own text may have changed. */
static bool shift(const Change *change, Span *span) {
    unsigned last = span->end_line > span->line ? span->end_line : span->line;
    if (!equal(span->file, change->path) || last < change->first) {
        return true;
    }
    if (span->line < change->old_end) {
        return false;
    }
    span->line += change->new_end - change->old_end;
    span->end_line = last + change->new_end - change->old_end;
    return true;
}

static bool shift_finding(const Change *change, Finding *finding) {
    bool is_intact = shift(change, &finding->span);
    EACH (note, finding->notes) {
        shift(change, &note->span);
    }
    EACH (fix, finding->fixes) {
        EACH (edit, fix->edits) {
            is_intact &= shift(change, &edit->span);
        }
    }
    return is_intact;
}

void review_shift(Review *review, const SourceText *before, const SourceText *after) {
    Change change = change_between(before, after);
    size_t kept = 0;
    EACH (finding, review->findings) {
        if (shift_finding(&change, finding)) {
            review->findings.items[kept++] = *finding;
        }
    }
    review->findings.count = kept;
    EACH (lens, review->lenses) {
        shift(&change, &lens->span);
        EACH (entry, lens->entries) {
            shift(&change, entry);
        }
    }
}
