#include "driver/findings/agreement.h"

#include "sema/rules/rule.h"
#include "support/map.h"
#include "support/text.h"

typedef struct {
    const Result *last; /* a unit has one vote, whatever the number of its passes */
    size_t count;
    bool is_doubted;
} Votes;

typedef struct {
    const Result *result;
    const SourceFile *file;
} ReadingUnit;

typedef LIST(ReadingUnit) ReaderList;

typedef struct {
    Arena arena;
    Map votes;   /* by fix_key */
    Map readers; /* by the path of each file that has a fix */
} Poll;

static const char *fix_key(Arena *arena, const Fix *fix) {
    Text key = {.arena = arena};
    EACH (edit, fix->edits) {
        Span span = edit->span;
        text_printf(&key, "%s\n%u:%u-%u:%u %s\n", span.file, span.line, span.column, span.end_line,
                    span.end_column, edit->text);
    }
    return text_string(&key);
}

static void vote(Poll *poll, const Result *result, const Fix *fix) {
    const char *key = fix_key(&poll->arena, fix);
    Votes *votes = map_get(&poll->votes, key);
    if (!votes) {
        votes = NEW(&poll->arena, Votes);
        map_put(&poll->arena, &poll->votes, key, votes);
    }
    votes->count += votes->last != result;
    votes->last = result;
    votes->is_doubted |= !fix->is_safe || result->failure;
}

static bool compiles_line(const SourceFile *file, unsigned line) {
    EACH (range, file->skipped) {
        if (range->first < line && line < range->last) {
            return false;
        }
    }
    return true;
}

static size_t count_units_at(const Poll *poll, Span span) {
    const ReaderList *readers = map_get(&poll->readers, span.file);
    const Result *last = NULL;
    size_t count = 0;
    EACH (reader, *readers) {
        if (reader->result != last && compiles_line(reader->file, span.line)) {
            last = reader->result;
            count++;
        }
    }
    return count;
}

static void take_poll(Poll *poll, ResultList results, FindingList findings) {
    EACH (finding, findings) {
        EACH (fix, finding->fixes) {
            const char *path = fix->edits.items[0].span.file;
            if (!map_get(&poll->readers, path)) {
                map_put(&poll->arena, &poll->readers, path, NEW(&poll->arena, ReaderList));
            }
        }
    }
    EACH (result, results) {
        EACH (finding, result->findings) {
            EACH (fix, finding->fixes) {
                vote(poll, result, fix);
            }
        }
    }
    EACH (result, results) {
        EACH (file, result->files) {
            ReaderList *readers = map_get(&poll->readers, file->path);
            if (readers) {
                PUSH(&poll->arena, *readers, (ReadingUnit){result, file});
            }
        }
    }
}

void fixes_reconcile(Arena *arena, ResultList results, FindingList findings) {
    Poll poll = {0};
    take_poll(&poll, results, findings);
    EACH (finding, findings) {
        finding->fixes.capacity = finding->fixes.count;
        finding->fixes.items =
            arena_copy(arena, finding->fixes.items, finding->fixes.count * sizeof(Fix));
        EACH (fix, finding->fixes) {
            const Votes *votes = map_get(&poll.votes, fix_key(&poll.arena, fix));
            /* A guard is meant to turn out differently on each target. */
            fix->is_disputed = finding->rule != &rule_feature_macro &&
                               votes->count < count_units_at(&poll, fix->edits.items[0].span);
            fix->is_safe = !votes->is_doubted && !fix->is_disputed;
        }
    }
    arena_close(&poll.arena);
}

void fixes_confirm(ResultList results, FindingList findings) {
    Poll poll = {0};
    take_poll(&poll, results, findings);
    bool is_any_unknown = false;
    EACH (result, results) {
        is_any_unknown |= result->failure && !result->files.count;
    }
    EACH (finding, findings) {
        EACH (fix, finding->fixes) {
            const Votes *votes = map_get(&poll.votes, fix_key(&poll.arena, fix));
            size_t readers = count_units_at(&poll, fix->edits.items[0].span);
            fix->is_safe &= !is_any_unknown &&
                            (votes ? !votes->is_doubted && votes->count >= readers : readers == 0);
        }
    }
    arena_close(&poll.arena);
}

void fixes_distrust(FindingList findings) {
    EACH (finding, findings) {
        EACH (fix, finding->fixes) {
            fix->is_safe = false;
        }
    }
}
