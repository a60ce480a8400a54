/* Asks Clang what a set of flags enables, by parsing a tiny file that defines one macro for each
 * feature that is on. */
#include "sema/target/prober.h"

#include "build_info.h"
#include "sema/libclang/strings.h"
#include "support/map.h"
#include "support/text.h"
#include "support/words.h"

#include <clang-c/Index.h>
#include <stdlib.h>
#include <string.h>

#define PROBE_FILE "/neoncheck/probe.c"

typedef struct {
    Target target;
    const char *error;
} Answer;

typedef struct {
    Prober prober; /* first, so that a Prober is also its ClangProber */
    CXIndex index;
    Map answers; /* by flags */
} ClangProber;

static const char *probe_source(Arena *arena, const Arch *arch) {
    Text source = {.arena = arena};
    EACH_FEATURE (feature, arch->features, ~(FeatureSet)0) {
        const char *condition = feature->condition ? feature->condition : feature->macro;
        text_printf(&source, "#if %s\n#define RUNS_%u\n#endif\n", condition, feature->row);
        if (feature->builtin) {
            condition = format(arena, "__has_builtin(%s)", feature->builtin);
        }
        text_printf(&source, "#if %s\n#define ACCEPTS_%u\n#endif\n", condition, feature->row);
    }
    return text_string(&source);
}

static FeatureSet numbered_feature(const char *macro, const char *prefix) {
    const char *number = after_prefix(macro, prefix);
    return number ? (FeatureSet)1 << strtoul(number, NULL, 10) : 0;
}

/* The triple comes first. */
static StringList choose_flags(Arena *arena, StringList flags) {
    StringList chosen = {0};
    const char *triple = arches[0]->triple;
    EACH (flag, flags) {
        triple = starts_with(*flag, "--target=") ? *flag + strlen("--target=") : triple;
    }
    const Arch *arch = arch_of_triple(triple);
    PUSH(arena, chosen, format(arena, "--target=%s", triple));
    for (size_t index = 0; index < flags.count; index++) {
        const char **flag = &flags.items[index];
        if (index + 3 < flags.count && equal(flag[0], "-Xclang") && equal(flag[2], "-Xclang") &&
            (equal(flag[1], "-target-feature") || equal(flag[1], "-target-cpu"))) {
            strings_append(arena, &chosen, (StringList){flag, 4, 4});
            index += 3;

        } else if (arch && is_among(*flag, arch->target_flags)) {
            PUSH(arena, chosen, *flag);
        }
    }
    return chosen;
}

typedef struct {
    Arena *arena;
    Answer *answer;
} MacroReader;

static const char *body_of(Arena *arena, CXCursor definition) {
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(definition);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(unit, clang_getCursorExtent(definition), &tokens, &count);
    const char *body = "";
    for (unsigned index = 1; index < count; index++) {
        const char *token = take_string(arena, clang_getTokenSpelling(unit, tokens[index]));
        body = *body ? format(arena, "%s %s", body, token) : token;
    }
    clang_disposeTokens(unit, tokens, count);
    return body;
}

static enum CXChildVisitResult read_macro(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    MacroReader *reader = data;
    if (cursor.kind == CXCursor_MacroDefinition) {
        Target *target = &reader->answer->target;
        const char *name = cursor_name(reader->arena, cursor);
        target->features |= numbered_feature(name, "ACCEPTS_");
        target->hardware |= numbered_feature(name, "RUNS_");
        if (!clang_Location_isFromMainFile(clang_getCursorLocation(cursor))) {
            map_put(reader->arena, &target->macros, name, body_of(reader->arena, cursor));
            PUSH(reader->arena, target->macro_names, name);
        }
    }
    return CXChildVisit_Continue;
}

static const char *first_error(Arena *arena, CXTranslationUnit unit) {
    const char *error = NULL;
    for (unsigned index = 0; !error && index < clang_getNumDiagnostics(unit); index++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, index);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            CXString message = clang_getDiagnosticSpelling(diagnostic);
            error = copy_string(arena, clang_getCString(message));
            clang_disposeString(message);
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return error;
}

/* Returns Clang's complaint, which may be empty, or NULL. */
static const char *parse_probe(ClangProber *prober, Answer *answer) {
    /* The empty roots spare the driver its search for a GCC installation. */
    static const char *const fixed[] = {"-xc",
                                        "-w",
                                        "-nostdinc",
                                        "-ffreestanding",
                                        "--sysroot=/neoncheck",
                                        "--gcc-toolchain=/neoncheck",
                                        "-resource-dir",
                                        NEONCHECK_RESOURCE_DIR};
    Arena *arena = &prober->prober.arena;
    StringList arguments = {0};
    strings_append(arena, &arguments, answer->target.flags);
    strings_append(arena, &arguments, (StringList){(const char **)fixed, COUNT_OF(fixed)});
    const Arch *arch = answer->target.arch;
    strings_append(arena, &arguments, strings_split(arena, arch ? arch->parser_flags : "", " "));
    if (!prober->index) {
        prober->index = clang_createIndex(0, 0);
    }
    const char *source = arch ? probe_source(arena, arch) : "";
    struct CXUnsavedFile file = {PROBE_FILE, source, strlen(source)};
    CXTranslationUnit unit =
        clang_parseTranslationUnit(prober->index, PROBE_FILE, arguments.items, (int)arguments.count,
                                   &file, 1, CXTranslationUnit_DetailedPreprocessingRecord);
    if (!unit) {
        return "";
    }
    const char *complaint = first_error(arena, unit);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), read_macro,
                        &(MacroReader){arena, answer});
    clang_disposeTranslationUnit(unit);
    return complaint;
}

/* For -mcpu=help, Clang prints a list and then reads standard input. */
static bool asks_for_help(const Target *target) {
    return strings_contain(target->flags, "-mcpu=help");
}

/* Finds the flag that Clang refuses. `complaint` is Clang's own message, or empty. */
static const char *explain_refusal(Prober *prober, const Target *target, const char *complaint) {
    Arena *arena = &prober->arena;
    StringList flags = target->flags;
    if (flags.count == 1) {
        return format(arena, "Clang does not know the target '%s'", target->triple);
    }
    /* Blame the first flag that Clang does not take after those before it. */
    const char *error = NULL;
    if (!target_from_flags(prober, (StringList){flags.items, flags.count - 1}, &error)) {
        return error;
    }
    const char *flag = LAST(flags);
    const char *value = after_prefix(flag, "-march=");
    value = value ? value : after_prefix(flag, "-mcpu=");
    if (value && target->arch) {
        return format(arena, "Clang does not know '%s' for %s%s", flag, target->triple,
                      target->arch->suggest_target(arena, value));
    }
    return format(arena, "Clang refuses '%s' for %s%s%s", flag, target->triple,
                  *complaint ? ": " : "", complaint);
}

static void probe(ClangProber *clang, Answer *answer) {
    Prober *prober = &clang->prober;
    Target *target = &answer->target;
    target->triple = target_option(target, "--target=");
    target->arch = arch_of_triple(target->triple);
    const char *complaint = asks_for_help(target) ? "" : parse_probe(clang, answer);
    if (complaint) {
        answer->error = explain_refusal(prober, target, complaint);
    } else if (!target->arch || !target_defines(target, target->arch->macro)) {
        answer->error = format(&prober->arena, "'%s' is not an Arm target", target->triple);
    } else {
        target->is_big_endian = target_defines(target, "__BIG_ENDIAN__");
        target->hardware |= target->features;
        target->arch->complete_target(&prober->arena, target);
        answer->error = target->unknown;
    }
}

static const Target *ask(Prober *prober, StringList flags, const char **error) {
    ClangProber *clang = (ClangProber *)prober;
    Arena scratch = {0};
    StringList chosen = choose_flags(&scratch, flags);
    const char *key = strings_join(&scratch, chosen, "\n");
    Answer *answer = map_get(&clang->answers, key);
    if (!answer) {
        answer = NEW(&prober->arena, Answer);
        EACH (flag, chosen) {
            PUSH(&prober->arena, answer->target.flags, copy_string(&prober->arena, *flag));
        }
        probe(clang, answer);
        map_put(&prober->arena, &clang->answers, key, answer);
    }
    arena_close(&scratch);
    if (answer->error) {
        *error = answer->error;
        return NULL;
    }
    return &answer->target;
}

Prober *prober_open(void) {
    Arena arena = {0};
    ClangProber *clang = NEW(&arena, ClangProber);
    clang->prober = (Prober){arena, ask};
    return &clang->prober;
}

void prober_close(Prober *prober) {
    if (prober) {
        if (((ClangProber *)prober)->index) {
            clang_disposeIndex(((ClangProber *)prober)->index);
        }
        Arena arena = prober->arena;
        arena_close(&arena);
    }
}
