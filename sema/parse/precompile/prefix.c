#include "sema/parse/precompile/prefix.h"

#include "build_info.h"
#include "builtins/families/family.h"
#include "sema/libclang/internals.h"
#include "sema/parse/precompile/pragmas.h"
#include "sema/parse/stand_ins/stand_ins.h"
#include "support/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

bool may_precompile(const Pass *pass) {
    /* Before 19, libclang would save to a file named "-". Adapted flags may force an include. */
    return NEONCHECK_CLANG_MAJOR >= 19 && !pass->checks->takes_no_shortcuts &&
           !pass->target->arch->adapt_flags;
}

void prefix_close(Prefix *prefix) {
    if (prefix->precompiled) {
        (void)fclose(prefix->precompiled);
    }
    arena_close(&prefix->arena);
    *prefix = (Prefix){0};
}

void prefix_start(Prefix *prefix, StringList lines, const char *folder, uint64_t run) {
    prefix_close(prefix);
    Arena *arena = &prefix->arena;
    prefix->lines = strings_copy(arena, lines);
    const char *text = format(arena, "%s\n", strings_join(arena, lines, "\n"));
    prefix->source = (Buffer){path_join(arena, folder, PREFIX_NAME), text, strlen(text)};
    prefix->checked_run = run;
}

const Pass *prefix_pass(Arena *arena, const Prefix *prefix, const Pass *pass) {
    Unit *unit = arena_copy(arena, pass->unit, sizeof *unit);
    Checks *checks = arena_copy(arena, pass->checks, sizeof *checks);
    Pass *own = arena_copy(arena, pass, sizeof *own);
    unit->file = prefix->source.path;
    checks->buffers.capacity = 0; /* makes PUSH copy */
    PUSH(arena, checks->buffers, prefix->source);
    own->unit = unit;
    own->checks = checks;
    own->is_prefix = true;
    own->library = prefix->base;
    return own;
}

static bool heeds(Arena *arena, const Prefix *prefix, const char *macro) {
    if (prefix->library) {
        const LibraryWord *word = map_get(&prefix->library->words, macro);
        return word && word->mentions.count;
    }
    return !prefix->destination || may_spell(arena, &prefix->destination->words, macro);
}

bool prefix_serves(Arena *arena, const Prefix *prefix, Variant wanted) {
    if (!prefix->precompiled || prefix->variant.key != wanted.key ||
        (!prefix->library && !prefix->is_portable &&
         prefix->variant.features_key != wanted.features_key)) {
        return false;
    }
    StringList changes = variant_changes(arena, prefix->variant, wanted);
    EACH (macro, changes) {
        if (!is_plain_change(prefix->variant, wanted, *macro) || heeds(arena, prefix, *macro)) {
            return false;
        }
    }
    return true;
}

StringList prefix_macro_flags(Arena *arena, const Pass *pass) {
    const Prefix *top = pass->prefix ? pass->prefix : pass->library;
    return variant_flags(arena, top->variant, variant_of(arena, pass));
}

static uint64_t hash_buffers(const Prefix *prefix, BufferList buffers) {
    uint64_t hash = 0;
    EACH (buffer, buffers) {
        if (map_get(&prefix->paths, buffer->path)) {
            hash += contents_hash(buffer->bytes, buffer->size) *
                    (contents_hash(buffer->path, strlen(buffer->path)) | 1);
        }
    }
    return hash;
}

bool prefix_is_current(Prefix *prefix, BufferList buffers, uint64_t run) {
    if (prefix->precompiled && prefix->checked_run != run &&
        (hash_buffers(prefix, buffers) != prefix->buffers_hash ||
         !dependencies_hold(&prefix->dependencies))) {
        return false;
    }
    prefix->checked_run = run;
    return true;
}

/* A precompiled header keeps macros, #pragma once and the settings of warnings. It loses
 * __COUNTER__ and the stacks of most pragmas, and __BASE_FILE__ would name the prefix's own source.
 * False for those two; the pragmas are the caller's to judge. */
static bool follow_state(const Trace *trace, const Pass *pass, PragmaState *pragmas) {
    Arena *arena = pragmas->arena;
    MacroBodies macros = {arena, pass->library ? &pass->library->library->macros : NULL};
    MacroReach reach = {0};
    bool is_carried = !trace->is_doubtful && macro_bodies_add_flags(&macros, pass->unit->flags);
    EACH (event, trace->events) {
        if (event->kind == EVENT_PRAGMA) {
            pragmas_add_directive(pragmas, event->text);
        } else if (event->kind == EVENT_DEFINE && event->visit) {
            macro_bodies_add(&macros, event->text);
        } else if (event->kind == EVENT_EXPAND && event->visit) {
            macro_reach(&macros, event->text, &reach);
            pragmas_add_expansion(pragmas, &reach);
            EACH (token, reach.tokens) {
                is_carried &=
                    !token_is(*token, "__BASE_FILE__") && !token_is(*token, "__COUNTER__");
            }
        }
    }
    return is_carried;
}

/* libclang saves to a named file or to standard output, and aborts if a write fails. So a child
 * process saves to its standard output, which is a file in memory. Nothing can be left behind. */
static FILE *precompile(CXTranslationUnit unit) {
    int memory = memfd_create("prefix", MFD_CLOEXEC);
    (void)fflush(NULL);
    pid_t child = memory < 0 ? -1 : fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* Only exit makes libclang flush. */
        exit(dup2(memory, STDOUT_FILENO) < 0 || clang_saveTranslationUnit(unit, "-", 0));
    }
    int status = 1;
    FILE *stream = child > 0 && waitpid(child, &status, 0) == child && status == 0
                       ? fdopen(memory, "rb")
                       : NULL;
    if (!stream && memory >= 0) {
        close(memory);
    }
    return stream;
}

static void keep_contents(Prefix *prefix, const char *path, const Visit *visit) {
    Arena *arena = &prefix->arena;
    if (!header_at(visit->name)) {
        PUSH(arena, prefix->contents,
             (Buffer){copy_string(arena, path), copy_bytes(arena, visit->bytes, visit->size),
                      visit->size});
    }
}

static void keep(Prefix *prefix, const Trace *trace, Parsed *parsed) {
    Arena *arena = &prefix->arena;
    dependencies_append(arena, &prefix->dependencies, parsed->dependencies);
    EACH (visit, trace->visits) {
        const char *path = places_path(parsed->places, (*visit)->name);
        if (visit != trace->visits.items && !map_get(&prefix->paths, path)) {
            map_put(arena, &prefix->paths, path, prefix);
            keep_contents(prefix, path, *visit);
        }
    }
    prefix->buffers_hash = hash_buffers(prefix, parsed->pass->checks->buffers);
    EACH (event, trace->events) {
        if (event->kind == EVENT_DEFINE) {
            macro_remember(arena, &prefix->macros, event->cursor);
        }
    }
    prefix->variant = variant_of(arena, parsed->pass);
    prefix->precompiled = precompile(parsed->places->unit);
}

/* Poisoning a name does not reach the macros that are already defined. */
static void keep_intrinsics(Prefix *prefix, const Target *target, const Visit *visit) {
    FamilySet serving = families_serving(target);
    Lexer lexer = {visit->bytes, visit->bytes + visit->size};
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        const Intrinsic *intrinsic = intrinsic_among(serving, token.start, token.size);
        if (intrinsic) {
            PUSH(&prefix->arena, prefix->intrinsics, intrinsic);
        }
    }
}

/* A unit would not know of the lines that an #ifdef left out of its own opening. */
static bool skips_own_lines(CXTranslationUnit unit, const Trace *trace) {
    CXSourceRangeList *ranges = clang_getSkippedRanges(unit, trace->visits.items[0]->file);
    bool skips = ranges->count > 0;
    clang_disposeSourceRangeList(ranges);
    return skips;
}

/* Clang or a rule judges these by the target's features, and the walk does not list them. */
static bool may_ask_for_features(const Trace *trace) {
    static const char *const marks[] = {"__ARM",           "__arm_",       "__SV",   "neon_vector",
                                        "neon_polyvector", "__bf16",       "__fp16", "__mfp8",
                                        "_Float16",        "__has_builtin"};
    EACH (visit, trace->visits) {
        for (size_t index = 0; index < COUNT_OF(marks); index++) {
            if (memmem((*visit)->bytes, (*visit)->size, marks[index], strlen(marks[index]))) {
                return true;
            }
        }
    }
    return false;
}

void prefix_keep_opening(Prefix *prefix, Tracer *tracer, Parsed *parsed) {
    Arena *arena = &prefix->arena;
    Trace trace = trace_read(tracer, parsed->arena, parsed->places->unit);
    PragmaState pragmas = {parsed->arena};
    if (!follow_state(&trace, parsed->pass, &pragmas) || !pragmas_are_carried(&pragmas) ||
        skips_own_lines(parsed->places->unit, &trace)) {
        return;
    }
    if (prefix->base) {
        Stretch whole = {parsed->places->unit, &trace, .visibility = parsed->macros->visibility,
                         parsed->is_cpp};
        prefix->destination =
            destination_read(arena, whole, prefix->lines, parsed->pass->unit->flags);
        if (!prefix->destination) {
            return;
        }
        prefix->visibility = visibility_keep(arena, parsed->macros->visibility, &trace);
        dependencies_append(arena, &prefix->dependencies, &prefix->base->dependencies);
        EACH (contents, prefix->base->contents) {
            PUSH(arena, prefix->contents, *contents);
        }
    }
    prefix->is_portable = prefix->is_portable && prefix->base && !may_ask_for_features(&trace);
    EACH (inclusion, parsed->inclusions) {
        PUSH(arena, prefix->headers, inclusion->header);
    }
    for (size_t index = 0; !prefix->headers.count && index < trace.visits.count; index++) {
        keep_intrinsics(prefix, parsed->pass->target, trace.visits.items[index]);
    }
    EACH (file, parsed->files) {
        PUSH(arena, prefix->files, user_file_copy(arena, file));
    }
    keep(prefix, &trace, parsed);
}

void prefix_keep_library(Prefix *prefix, Tracer *tracer, Parsed *parsed) {
    /* A project may put a header of its own in the place of a standard one. */
    if (parsed->files.count || parsed->inclusions.count || parsed->diagnostics.count) {
        return;
    }
    StringList flags = parsed->pass->unit->flags;
    Trace trace = trace_read(tracer, parsed->arena, parsed->places->unit);
    PragmaState pragmas = {parsed->arena};
    bool is_carried = follow_state(&trace, parsed->pass, &pragmas) &&
                      !pragmas_are_in_force(&pragmas) && !pragmas.is_unbalanced;
    Library *library =
        is_carried ? library_read(&prefix->arena, &trace, flags, &prefix->macros) : NULL;
    if (library) {
        library->leaves_warnings_pushed = pragmas.warning_depth > 0;
        prefix->library = library;
        keep(prefix, &trace, parsed);
    }
}

void prefix_add_flags(Arena *arena, const Prefix *prefix, size_t size, StringList *flags) {
    const char *options[] = {"-include-pch",
                             format(arena, OWN_DESCRIPTORS "%d", fileno(prefix->precompiled)),
                             "-fno-validate-pch", format(arena, "-preamble-bytes=%zu,1", size)};
    for (size_t index = 0; index < COUNT_OF(options) - !size; index++) {
        PUSH(arena, *flags, "-Xclang");
        PUSH(arena, *flags, options[index]);
    }
}
