/* Asks Clang what a set of flags enables, by parsing a tiny file that defines one macro for each
 * feature that is on. */
#include "sema/target/target.h"

#include "build_info.h"
#include "sema/target/target_names.h"
#include "support/map.h"
#include "support/text.h"

#include <clang-c/Index.h>
#include <stdlib.h>
#include <string.h>

#define PROBE_FILE "/neoncheck/probe.c"

typedef struct {
    Target target; /* first, so that a probed Target is also its Answer */
    Map macros;
    const char *error;
} Answer;

struct Prober {
    Arena arena;
    CXIndex index;
    const char *source;
    Map answers; /* by flags */
};

static void add_probe(Text *source, const Feature *feature) {
    const char *condition = feature->condition ? feature->condition : feature->macro;
    int index = (int)(feature - feature_table);
    text_printf(source, "#if %s\n#define RUNS_%d\n#endif\n", condition, index);
    /* Before Clang 19, records do not ask for "neon". */
    if (feature->builtin && (NEONCHECK_CLANG_MAJOR >= 19 || index != FEATURE_INDEX_NEON)) {
        condition = format(source->arena, "__has_builtin(%s)", feature->builtin);
    }
    text_printf(source, "#if %s\n#define ACCEPTS_%d\n#endif\n", condition, index);
}

Prober *prober_open(void) {
    Arena arena = {0};
    Prober *prober = NEW(&arena, Prober);
    prober->arena = arena;
    Text source = {.arena = &prober->arena};
    EACH_FEATURE (feature, ~(FeatureSet)0) {
        add_probe(&source, feature);
    }
    prober->source = text_string(&source);
    return prober;
}

void prober_close(Prober *prober) {
    if (prober) {
        if (prober->index) {
            clang_disposeIndex(prober->index);
        }
        Arena arena = prober->arena;
        arena_close(&arena);
    }
}

Arena *prober_arena(Prober *prober) {
    return &prober->arena;
}

bool is_target_flag(const char *flag) {
    static const char *const prefixes[] = {
        "--target=", "-march=", "-mcpu=", "-mfpu=", "-mfloat-abi="};
    static const char *const switches[] = {"-mgeneral-regs-only",
                                           "-mbig-endian",
                                           "-mlittle-endian",
                                           "-EB",
                                           "-EL",
                                           "-mthumb",
                                           "-mno-thumb",
                                           "-marm",
                                           "-msoft-float",
                                           "-mhard-float",
                                           "-mcrc",
                                           "-mnocrc"};
    for (size_t index = 0; index < COUNT_OF(prefixes); index++) {
        if (starts_with(flag, prefixes[index])) {
            return true;
        }
    }
    for (size_t index = 0; index < COUNT_OF(switches); index++) {
        if (equal(flag, switches[index])) {
            return true;
        }
    }
    return false;
}

/* The triple comes first. */
static StringList choose_flags(Arena *arena, StringList flags) {
    StringList chosen = {0};
    PUSH(arena, chosen, "--target=" AARCH64_TRIPLE);
    for (size_t index = 0; index < flags.count; index++) {
        const char **flag = &flags.items[index];
        if (index + 3 < flags.count && equal(flag[0], "-Xclang") && equal(flag[2], "-Xclang") &&
            (equal(flag[1], "-target-feature") || equal(flag[1], "-target-cpu"))) {
            strings_append(arena, &chosen, (StringList){flag, 4, 4});
            index += 3;
        } else if (starts_with(*flag, "--target=")) {
            chosen.items[0] = *flag;
        } else if (is_target_flag(*flag)) {
            PUSH(arena, chosen, *flag);
        }
    }
    return chosen;
}

const char *target_option(const Target *target, const char *prefix) {
    const char *value = NULL;
    EACH (flag, target->flags) {
        value = starts_with(*flag, prefix) ? *flag + strlen(prefix) : value;
    }
    return value;
}

static FeatureSet numbered_feature(const char *macro, const char *prefix) {
    const char *number = after_prefix(macro, prefix);
    return number ? feature_bit(&feature_table[strtoul(number, NULL, 10)]) : 0;
}

typedef struct {
    Arena *arena;
    Answer *answer;
} MacroReader;

static enum CXChildVisitResult read_macro(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    MacroReader *reader = data;
    if (cursor.kind == CXCursor_MacroDefinition) {
        CXString spelling = clang_getCursorSpelling(cursor);
        const char *name = clang_getCString(spelling);
        reader->answer->target.features |= numbered_feature(name, "ACCEPTS_");
        reader->answer->target.hardware |= numbered_feature(name, "RUNS_");
        map_put(reader->arena, &reader->answer->macros, name, reader->answer);
        clang_disposeString(spelling);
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
static const char *parse_probe(Prober *prober, Answer *answer) {
    /* The empty roots spare the driver its search for a GCC installation. */
    static const char *const fixed[] = {"-xc",
                                        "-w",
                                        "-nostdinc",
                                        "-ffreestanding",
                                        "--sysroot=/neoncheck",
                                        "--gcc-toolchain=/neoncheck",
                                        "-resource-dir",
                                        NEONCHECK_RESOURCE_DIR};
    Arena *arena = &prober->arena;
    StringList arguments = {0};
    strings_append(arena, &arguments, answer->target.flags);
    strings_append(arena, &arguments, (StringList){(const char **)fixed, COUNT_OF(fixed)});
    if (!prober->index) {
        prober->index = clang_createIndex(0, 0);
    }
    struct CXUnsavedFile file = {PROBE_FILE, prober->source, strlen(prober->source)};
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

static bool defines(const Answer *answer, const char *macro) {
    return map_get(&answer->macros, macro) != NULL;
}

/* For -mcpu=help, Clang prints a list and then reads standard input. */
static bool asks_for_help(const Target *target) {
    return strings_contain(target->flags, "-mcpu=help");
}

static void ask(Prober *prober, Answer *answer) {
    Target *target = &answer->target;
    target->triple = target_option(target, "--target=");
    const char *complaint = asks_for_help(target) ? "" : parse_probe(prober, answer);
    target->is_aarch64 = defines(answer, "__aarch64__");
    target->is_big_endian = defines(answer, "__ARM_BIG_ENDIAN");
    if (complaint) {
        answer->error = explain_refusal(prober, target, complaint);
    } else if (!target->is_aarch64 && !defines(answer, "__arm__")) {
        answer->error = format(&prober->arena, "'%s' is not an Arm target", target->triple);
    }
    target->hardware |= target->features;
    /* Clang selects these instructions, yet defines no macro for them. */
    const char *architecture = target_option(target, "-march=");
    target->hardware |= architecture && strstr(architecture, "+rdm") ? FEATURE_BIT(V8_1A) : 0;
    target->name = target_description(&prober->arena, target);
}

const Target *target_from_flags(Prober *prober, StringList flags, const char **error) {
    Arena scratch = {0};
    StringList chosen = choose_flags(&scratch, flags);
    const char *key = strings_join(&scratch, chosen, "\n");
    Answer *answer = map_get(&prober->answers, key);
    if (!answer) {
        answer = NEW(&prober->arena, Answer);
        EACH (flag, chosen) {
            PUSH(&prober->arena, answer->target.flags, copy_string(&prober->arena, *flag));
        }
        ask(prober, answer);
        map_put(&prober->arena, &prober->answers, key, answer);
    }
    arena_close(&scratch);
    if (answer->error) {
        *error = answer->error;
        return NULL;
    }
    return &answer->target;
}

const Target *target_with_flags(Prober *prober, const Target *target, StringList flags) {
    Arena scratch = {0};
    StringList all = {0};
    strings_append(&scratch, &all, target->flags);
    strings_append(&scratch, &all, flags);
    const char *error = NULL;
    const Target *result = target_from_flags(prober, all, &error);
    arena_close(&scratch);
    return result;
}

bool target_defines(Prober *prober, const Target *target, const char *macro) {
    const Answer *answer = (const Answer *)target_with_flags(prober, target, (StringList){0});
    return answer && defines(answer, macro);
}
