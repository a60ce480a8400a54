/* Writes a patch as a unified diff. Its anchors already pair the lines, so nothing is searched. */
#include "driver/fixes/patch.h"

#include "driver/text/ci_commands.h"
#include "support/text.h"

#include <string.h>

enum { CONTEXT_LINES = 3 };

typedef struct {
    Text body;
    size_t old_lines, new_lines;
} Hunk;

/* The text from the anchor of index `first` up to that of index `end`. */
static TextSlice stretch(const Patch *patch, size_t first, size_t end, bool is_present) {
    const Buffer *text = is_present ? &patch->present.text : &patch->original;
    size_t offsets[2] = {text->size, text->size};
    size_t indexes[2] = {first, end};
    for (size_t side = 0; side < 2; side++) {
        if (indexes[side] < patch->anchors.count) {
            Anchor anchor = patch->anchors.items[indexes[side]];
            offsets[side] = is_present ? anchor.present : anchor.original;
        }
    }
    return (TextSlice){text->bytes + offsets[0], offsets[1] - offsets[0]};
}

static bool is_changed(const Patch *patch, size_t index) {
    TextSlice old = stretch(patch, index, index + 1, false);
    TextSlice new = stretch(patch, index, index + 1, true);
    return old.size != new.size || memcmp(old.bytes, new.bytes, old.size) != 0;
}

/* Returns the number of lines. With no `body` it only counts. */
static size_t add_lines(Text *body, const char *sign, TextSlice lines) {
    size_t count = 0;
    for (const char *at = lines.bytes, *end = at + lines.size; at < end; count++) {
        const char *feed = memchr(at, '\n', (size_t)(end - at));
        const char *next = feed ? feed + 1 : end;
        if (body) {
            text_add(body, sign);
            text_add_bytes(body, at, (size_t)(next - at));
            text_add(body, feed ? "" : "\n\\ No newline at end of file\n");
        }
        at = next;
    }
    return count;
}

static Hunk hunk_of(Arena *arena, const Patch *patch, size_t first, size_t end) {
    Hunk hunk = {.body.arena = arena};
    while (first < end) {
        bool differs = is_changed(patch, first);
        size_t next = first + 1;
        while (next < end && is_changed(patch, next) == differs) {
            next++;
        }
        size_t old_lines =
            add_lines(&hunk.body, differs ? "-" : " ", stretch(patch, first, next, false));
        hunk.old_lines += old_lines;
        hunk.new_lines +=
            differs ? add_lines(&hunk.body, "+", stretch(patch, first, next, true)) : old_lines;
        first = next;
    }
    return hunk;
}

/* Changes whose contexts would meet share a hunk. */
static size_t hunk_end(const Patch *patch, size_t changed, size_t context) {
    size_t count = patch->anchors.count;
    for (size_t index = changed; index < count && index <= changed + 2 * context + 1; index++) {
        changed = is_changed(patch, index) ? index : changed;
    }
    return changed + context + 1 < count ? changed + context + 1 : count;
}

/* As Git writes names: quoted if they hold odd bytes, and ended by a tab if they hold a blank. */
static void add_name(Text *diff, const char *sign, const char *side, const char *name) {
    Text quoted = {.arena = diff->arena};
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        bool is_odd = *at < ' ' || *at > '~' || *at == '"' || *at == '\\';
        text_printf(&quoted, is_odd ? "\\%03o" : "%c", *at);
    }
    const char *quote = quoted.size > strlen(name) ? "\"" : "";
    text_printf(diff, "%s %s%s/%s%s%s\n", sign, quote, side, text_string(&quoted), quote,
                strchr(name, ' ') ? "\t" : "");
}

static TextSlice diff_with_context(Arena *arena, const Patch *patch, const char *name,
                                   size_t context) {
    Text diff = {.arena = arena};
    add_name(&diff, "---", "a", name);
    add_name(&diff, "+++", "b", name);
    size_t done = 0;
    size_t old_line = 1;
    size_t new_line = 1;
    for (size_t index = 0; index < patch->anchors.count; index++) {
        if (index < done || !is_changed(patch, index)) {
            continue;
        }
        size_t first = index > context ? index - context : 0;
        size_t passed = add_lines(NULL, "", stretch(patch, done, first, false));
        done = hunk_end(patch, index, context);
        Hunk hunk = hunk_of(arena, patch, first, done);
        text_printf(&diff, "@@ -%zu,%zu +%zu,%zu @@\n", old_line + passed, hunk.old_lines,
                    new_line + passed, hunk.new_lines);
        text_add_bytes(&diff, hunk.body.bytes, hunk.body.size);
        old_line += passed + hunk.old_lines;
        new_line += passed + hunk.new_lines;
    }
    return (TextSlice){text_string(&diff), diff.size};
}

/* With no context at all, git would not apply it. */
TextSlice patch_diff(Arena *arena, const Patch *patch, const char *name) {
    for (size_t context = CONTEXT_LINES; context > 0; context--) {
        TextSlice diff = diff_with_context(arena, patch, name, context);
        if (!holds_ci_command(diff.bytes, diff.size)) {
            return diff;
        }
    }
    return (TextSlice){0};
}
