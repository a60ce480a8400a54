#include "sema/ast/builds.h"

#include "build_info.h"
#include "support/text.h"
#include "support/words.h"

typedef struct {
    UserFile file;     /* only for its branches */
    Place included_at; /* the first time; without a source for the main file */
    bool is_entered, is_read;
    Map after_directives; /* by offset */
    Map calling_branches; /* the branches, or NULL for the top level, that call an intrinsic */
} FileBranches;

struct Builds {
    Map outlines; /* by path */
    bool are_skips_read, skips_include;
    Map skipped_names; /* those that skipped code seems to declare */
};

typedef LIST(const Branch *) BranchList;

static FileBranches *outline_entry(Reading *reading, Source *source) {
    FileBranches *outline = map_get(&reading->builds->outlines, source->path);
    if (!outline) {
        outline = NEW(reading->arena, FileBranches);
        outline->file.source = source;
        map_put(reading->arena, &reading->builds->outlines, source->path, outline);
    }
    return outline;
}

static void note_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth,
                           CXClientData data) {
    Reading *reading = data;
    Source *source = places_source(reading->places, file);
    FileBranches *outline = source ? outline_entry(reading, source) : NULL;
    if (outline && !outline->is_entered) {
        outline->is_entered = true;
        outline->included_at = depth ? place_at(reading->places, stack[0]) : (Place){0};
    }
}

static bool is_compilers(const Source *source) {
    return is_made_up(source) || starts_with(source->path, NEONCHECK_RESOURCE_DIR);
}

static const Branch *innermost_branch(const FileBranches *outline, const char *at) {
    size_t low = 0;
    for (size_t high = outline->file.branches.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (outline->file.branches.items[middle]->body <= at) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const Branch *branch = low ? outline->file.branches.items[low - 1] : NULL;
    while (branch && branch->body_end <= at) {
        branch = branch->parent;
    }
    return branch;
}

static void read_outline(Reading *reading, FileBranches *outline) {
    Source *source = outline->file.source;
    const UserFile *known = user_file_at(reading->parsed->files, (Place){source});
    outline->file.lines = known ? known->lines : outline->file.lines;
    directives_read_all(reading->arena, &outline->file);
    Lexer lexer = {source->bytes + byte_order_mark_size(source->bytes, source->size),
                   source->bytes + source->size};
    bool is_after_directive = false;
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        unsigned offset = (unsigned)(token.start - source->bytes);
        if (is_after_directive) {
            map_put_bytes(reading->arena, &outline->after_directives, &offset, sizeof offset,
                          source);
        }
        is_after_directive = token.opens_line && token_is(token, "#");
        while (is_after_directive && lexer_next_in_line(&lexer).kind) {
        }
        if (token.kind == TOKEN_WORD &&
            intrinsic_for(reading->pass->target, token.start, token.size)) {
            const Branch *branch = innermost_branch(outline, token.start);
            map_put_bytes(reading->arena, &outline->calling_branches, (const void *)&branch,
                          sizeof(void *), source);
        }
    }
}

static const FileBranches *outline_of(Reading *reading, Source *source) {
    if (!reading->builds) {
        reading->builds = NEW(reading->arena, struct Builds);
        clang_getInclusions(reading->places->unit, note_inclusion, reading);
    }
    FileBranches *outline = outline_entry(reading, source);
    if (!outline->is_read && !is_compilers(source)) {
        outline->is_read = true;
        read_outline(reading, outline);
    }
    return outline;
}

bool follows_directive(Reading *reading, Place place) {
    return map_get_bytes(&outline_of(reading, place.source)->after_directives, &place.offset,
                         sizeof place.offset);
}

/* The condition without its parentheses, and the same for #ifdef as for #if defined. */
static const char *condition_words(Arena *arena, const Branch *branch) {
    Text text = {.arena = arena};
    const char *keyword = copy_bytes(arena, branch->keyword.start, branch->keyword.size);
    if (ends_with(keyword, "def")) {
        text_add(&text, ends_with(keyword, "ndef") ? "! defined " : "defined ");
    }
    Lexer lexer = branch->condition;
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (!token_is(token, "(") && !token_is(token, ")")) {
            text_printf(&text, "%.*s ", (int)token.size, token.start);
        }
    }
    return text_string(&text);
}

static bool is_include_guard(Arena *arena, const Branch *branch) {
    Lexer body = {branch->body, branch->body_end};
    if (branch->previous || branch->next || !token_is(lexer_next(&body), "#") ||
        !token_is(lexer_next(&body), "define")) {
        return false;
    }
    Token name = lexer_next(&body);
    return equal(condition_words(arena, branch),
                 format(arena, "! defined %.*s ", (int)name.size, name.start));
}

/* Those around the place, and around each #include on the way to it. */
static BranchList branches_around(Reading *reading, Place place) {
    BranchList branches = {0};
    while (place.source) {
        const FileBranches *outline = outline_of(reading, place.source);
        const Branch *branch = innermost_branch(outline, place.source->bytes + place.offset);
        for (; branch; branch = branch->parent) {
            PUSH(reading->arena, branches, branch);
        }
        place = outline->included_at;
    }
    return branches;
}

static bool is_taken_alike(Arena *arena, const Branch *left, const Branch *right) {
    while (left != right && left && right &&
           equal(condition_words(arena, left), condition_words(arena, right))) {
        left = left->previous;
        right = right->previous;
    }
    return left == right;
}

static bool is_arm_macro(const char *word) {
    return starts_with(word, "__ARM_NEON") || starts_with(word, "__ARM_FEATURE_") ||
           is_among(word, "__aarch64__ _M_ARM64");
}

static bool is_only_for_arm(Arena *arena, const Branch *branch) {
    StringList words = strings_split(arena, condition_words(arena, branch), " ");
    bool has_arm = false;
    bool has_other = false;
    EACH (word, words) {
        has_arm |= is_arm_macro(*word);
        has_other |= !is_arm_macro(*word) && !is_among(*word, "defined || &&");
    }
    return has_arm && !strings_contain(words, "!") && !(has_other && strings_contain(words, "||"));
}

static bool is_for_all_neon(Arena *arena, const Branch *branch) {
    StringList words = strings_split(arena, condition_words(arena, branch), " ");
    EACH (word, words) {
        if (!is_arm_macro(*word) && !is_among(*word, "defined ||")) {
            return false;
        }
    }
    return !branch->previous && strings_contain(words, "__ARM_NEON");
}

static bool is_implied(Arena *arena, BranchList taken, const Branch *branch) {
    EACH (each, taken) {
        if (is_taken_alike(arena, *each, branch) ||
            (is_only_for_arm(arena, *each) && is_for_all_neon(arena, branch))) {
            return true;
        }
    }
    return is_include_guard(arena, branch);
}

/* Whether no build without the intrinsics compiles the place. */
static bool needs_intrinsics(Reading *reading, Place place) {
    const FileBranches *outline = outline_of(reading, place.source);
    const Branch *branch = innermost_branch(outline, place.source->bytes + place.offset);
    for (;; branch = branch->parent) {
        if (map_get_bytes(&outline->calling_branches, (const void *)&branch, sizeof(void *)) ||
            (branch && is_only_for_arm(reading->arena, branch))) {
            return true;
        }
        if (!branch) {
            return false;
        }
    }
}

static bool is_one_of(Arena *arena, Token token, const char *words) {
    return is_among(copy_bytes(arena, token.start, token.size), words);
}

/* Skipped code cannot be parsed. A word between a type and the end of a declarator is enough. */
static void read_skipped(Reading *reading, const Branch *branch) {
    Arena *arena = reading->arena;
    Lexer lexer = {branch->body, branch->body_end};
    Token before = {.start = ""};
    Token word = {.start = ""};
    bool is_in_typedef = false;
    for (Token after; word.start != lexer.end; before = word, word = after) {
        after = lexer_next(&lexer);
        reading->builds->skips_include |= token_is(before, "#") && token_is(word, "include");
        is_in_typedef = token_is(word, "typedef") || (is_in_typedef && !token_is(word, ";"));
        bool follows_type = before.kind == TOKEN_WORD
                                ? !is_one_of(arena, before, "return else sizeof const")
                                : token_is(before, "*") ||
                                      is_one_of(arena, before, is_in_typedef ? "} ) > ," : "} )");
        if (word.kind == TOKEN_WORD &&
            (token_is(before, "define") ||
             (follows_type && is_one_of(arena, after, "; , = [ ( ) { : __attribute__")))) {
            map_put(arena, &reading->builds->skipped_names,
                    copy_bytes(arena, word.start, word.size), branch);
        }
    }
}

static const struct Builds *with_skips(Reading *reading) {
    if (!reading->builds->are_skips_read) {
        reading->builds->are_skips_read = true;
        EACH (file, reading->parsed->files) {
            if (!file->source || !file->lines.skipped.count) {
                continue;
            }
            const FileBranches *outline = outline_of(reading, file->source);
            EACH (branch, outline->file.branches) {
                if ((*branch)->is_skipped && branch_is_reached(*branch)) {
                    read_skipped(reading, *branch);
                }
            }
        }
    }
    return reading->builds;
}

static bool is_included_by(Reading *reading, Source *header, const Source *includer) {
    while ((header = outline_of(reading, header)->included_at.source)) {
        if (header == includer) {
            return true;
        }
    }
    return false;
}

/* As in `#ifndef WIDTH`, `#define WIDTH 8`. */
static bool is_a_default(Arena *arena, const Branch *branch, const char *name) {
    StringList words = strings_split(arena, condition_words(arena, branch), " ");
    return strings_contain(words, name);
}

bool is_same_in_every_build(Reading *reading, Place site, Place origin, const char *name) {
    if (!site.source || !origin.source || is_included_by(reading, site.source, origin.source)) {
        return false;
    }
    BranchList taken = branches_around(reading, site);
    BranchList needed = branches_around(reading, origin);
    bool is_conditional = false;
    EACH (branch, needed) {
        bool is_open = !is_implied(reading->arena, taken, *branch);
        /* Beside a compiler's header stands the same header under another name, or a stand-in. */
        bool has_rival = ((*branch)->previous || (*branch)->next) && !is_compilers(origin.source);
        if ((is_open && has_rival) || is_a_default(reading->arena, *branch, name)) {
            return false;
        }
        is_conditional |= is_open;
    }
    if (!is_conditional) {
        return true;
    }
    const struct Builds *builds = with_skips(reading);
    return !map_get(&builds->skipped_names, name) &&
           (!builds->skips_include || needs_intrinsics(reading, site));
}
