#include "driver/fixes/fixes.h"

#include "driver/fixes/overwrite.h"
#include "driver/fixes/rounds.h"
#include "driver/text/output.h"

#include <string.h>
#include <unistd.h>

/* Leaves the fixer with the results of the texts that the files now have. */
static bool write_files(Fixer *fixer) {
    Arena *arena = fixer->arena;
    Map unwritten = {0};
    EACH (patch, fixer->patches) {
        Buffer original = (*patch)->original;
        const char *cause = file_overwrite(arena, &original, &(*patch)->present.text);
        if (cause) {
            print_failure("%s was not fixed: %s", display_path(arena, original.path), cause);
            patch_list_paths(arena, *patch, &unwritten);
        }
    }
    if (unwritten.entries) {
        fixer_take_back(fixer, &unwritten);
    }
    return !unwritten.entries;
}

static void print_for_terminal(Arena *arena, TextSlice diff) {
    StringList lines = strings_split(arena, copy_bytes(arena, diff.bytes, diff.size), "\r\n");
    EACH (line, lines) {
        puts(printable(arena, *line));
    }
}

static bool print_diff(Fixer *fixer) {
    bool is_whole = true;
    Arena *arena = fixer->arena;
    const char *here = path_canonical(arena, ".", ".");
    /* Neither git nor patch takes a name with "..". */
    const char *folder = here;
    EACH (patch, fixer->patches) {
        while (!path_below(folder, (*patch)->original.path)) {
            folder = path_directory(arena, folder);
        }
    }
    EACH (patch, fixer->patches) {
        TextSlice diff = patch_diff(arena, *patch, path_below(folder, (*patch)->original.path));
        if (!diff.bytes) {
            print_failure("the patch leaves out %s, because a CI runner would take one of its "
                          "lines for a command; use --fix",
                          display_path(arena, (*patch)->original.path));
            is_whole = false;
        } else if (isatty(STDOUT_FILENO)) {
            print_for_terminal(arena, diff);
        } else {
            (void)fwrite(diff.bytes, 1, diff.size, stdout);
        }
    }
    if (!equal(folder, here)) {
        print_notice("apply this patch in %s", folder);
    }
    return is_whole;
}

static int compare_patches(const void *left, const void *right) {
    return strcmp((*(Patch *const *)left)->original.path, (*(Patch *const *)right)->original.path);
}

static void keep_changed_patches(Fixer *fixer) {
    size_t kept = 0;
    EACH (patch, fixer->patches) {
        if (patch_changes_text(*patch)) {
            fixer->patches.items[kept++] = *patch;
        }
    }
    fixer->patches.count = kept;
    SORT(fixer->patches, compare_patches);
}

static bool hand_over(Fixer *fixer, Run *run) {
    EACH (refusal, fixer->refusals) {
        print_notice("%s", *refusal);
    }
    keep_changed_patches(fixer);
    if (fixer->settings->prints_diff) {
        return print_diff(fixer);
    }
    bool are_all_written = write_files(fixer);
    keep_changed_patches(fixer);
    run->results = fixer->run.results;
    return are_all_written;
}

bool fixes_apply(Arena *arena, const Settings *settings, const Verdict *verdict, Run *run) {
    Fixer fixer = {
        .arena = arena, .settings = settings, .run = *run, .engine = engine_open(settings)};
    fixer.run.results.items =
        arena_copy(arena, run->results.items, run->results.count * sizeof(Result));
    const char *error = NULL;
    bool is_settled = fixer_settle(&fixer, verdict->findings, &error);
    if (!is_settled) {
        print_failure("nothing was fixed: %s", error);
    }
    bool is_done = is_settled && hand_over(&fixer, run);
    engine_close(fixer.engine);
    size_t applied = 0;
    EACH (patch, fixer.patches) {
        applied += (*patch)->fix_count;
    }
    if (applied > 0 && is_settled) {
        print_notice("%s %s in %s", settings->prints_diff ? "the patch fixes" : "fixed",
                     counted(arena, applied, "finding"),
                     counted(arena, fixer.patches.count, "file"));
    } else if (is_done && verdict->findings.count > 0 && !fixer.refusals.count) {
        print_notice("no finding has a %sfix", settings->allows_unsafe_fixes ? "" : "safe ");
    }
    return is_done;
}
