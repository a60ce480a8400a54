#include "sema/parse/parse.h"

#include "sema/parse/complaints.h"
#include "sema/parse/input.h"
#include "sema/parse/precompile/borrowing.h"
#include "sema/parse/stand_ins/placeholders.h"
#include "sema/parse/stand_ins/selection.h"
#include "sema/parse/stand_ins/stand_ins.h"
#include "sema/parse/user_files.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

typedef struct {
    Selection selection;
    StringList placeholders;
    int placeholder_rounds;
    BufferList forwarders;
    bool generates, has_failed_to_generate;
} Declarations;

static CXTranslationUnit run_frontend(Parser *parser, Parsed *parsed, ParserInput input) {
    PUSH(parsed->arena, input.flags, "-Xclang");
    PUSH(parsed->arena, input.flags, "-detailed-preprocessing-record");
    parsed->generation = generation_run(parsed->arena, parsed->pass, input);
    FrontendRun *run = parsed->generation.run;
    CXTranslationUnit unit = run ? frontend_show(run, parser->index) : NULL;
    if (!unit) {
        generation_close(&parsed->generation);
    }
    return unit;
}

static CXTranslationUnit run_libclang(Parser *parser, const Parsed *parsed, ParserInput input) {
    const Pass *pass = parsed->pass;
    unsigned options = CXTranslationUnit_DetailedPreprocessingRecord;
    if (pass->compiler != AS_CLANG) {
        options |= CXTranslationUnit_KeepGoing; /* past that compiler's own headers */
    }
    if (pass->is_prefix) {
        options |= CXTranslationUnit_Incomplete | CXTranslationUnit_ForSerialization;
    }
    BufferList buffers = input.buffers;
    struct CXUnsavedFile *unsaved = NEW_ARRAY(parsed->arena, struct CXUnsavedFile, buffers.count);
    EACH (buffer, buffers) {
        unsaved[buffer - buffers.items] =
            (struct CXUnsavedFile){buffer->path, buffer->bytes, buffer->size};
    }
    CXTranslationUnit unit = NULL;
    clang_parseTranslationUnit2(parser->index, pass->unit->file, input.flags.items,
                                (int)input.flags.count, unsaved, (unsigned)buffers.count, options,
                                &unit);
    return unit;
}

static CXTranslationUnit run_clang(Parser *parser, Parsed *parsed, const Declarations *declarations,
                                   StandInList stand_ins) {
    Arena *arena = parsed->arena;
    const Pass *pass = parsed->pass;
    EACH (forwarder, declarations->forwarders) {
        PUSH(arena, parsed->headers, *forwarder);
    }
    EACH (stand_in, stand_ins) {
        PUSH(arena, parsed->headers, stand_in->text);
    }
    Buffer forced[] = {selection_poison(arena, &declarations->selection, pass->target->arch),
                       placeholders_header(arena, declarations->placeholders)};
    ParserInput input =
        parser_input(arena, pass, parsed->headers, (BufferList){forced, COUNT_OF(forced)});
    Watch outer = dependencies_watch(arena, parsed->dependencies);
    CXTranslationUnit unit = declarations->generates ? run_frontend(parser, parsed, input) : NULL;
    unit = unit ? unit : run_libclang(parser, parsed, input);
    dependencies_unwatch(outer);
    return unit;
}

/* Writing out every intrinsic takes longer than a small unit does to parse after a prefix. */
static StandInList stand_ins_of(Parser *parser, Arena *arena, const Pass *pass,
                                const Selection *selection) {
    if (!selection->is_everything || pass->compiler != AS_CLANG || pass->is_strict) {
        return stand_ins_for(arena, pass, selection);
    }
    unsigned char key[1 + sizeof selection->is_used] = {(unsigned char)pass->target->arch->id};
    memcpy(key + 1, selection->is_used, sizeof selection->is_used);
    StandInList *stand_ins = map_get_bytes(&parser->whole_stand_ins, key, sizeof key);
    if (!stand_ins) {
        stand_ins = NEW(&parser->arena, StandInList);
        *stand_ins = stand_ins_for(&parser->arena, pass, selection);
        map_put_bytes(&parser->arena, &parser->whole_stand_ins, key, sizeof key, stand_ins);
    }
    return *stand_ins;
}

/* True if any starts so. Those in a file may be spared. */
static bool take_diagnostics(DiagnosticList *diagnostics, const char *start, bool spares_files) {
    size_t count = diagnostics->count;
    size_t kept = 0;
    EACH (diagnostic, *diagnostics) {
        if (!starts_with(diagnostic->message, start) ||
            (spares_files && diagnostic->place.source)) {
            diagnostics->items[kept++] = *diagnostic;
        }
    }
    diagnostics->count = kept;
    return kept < count;
}

static bool any_file_has(UserFileList files, const char *text) {
    EACH (file, files) {
        if (file->source && memmem(file->source->bytes, file->source->size, text, strlen(text))) {
            return true;
        }
    }
    return false;
}

/* A pragma may turn those warnings off. */
static bool may_hide_clock(UserFileList files) {
    return any_file_has(files, "-Wdate-time") ||
           (any_file_has(files, "-Weverything") &&
            (any_file_has(files, "__DATE__") || any_file_has(files, "__TIME")));
}

static PrecompiledMacros macros_of(Arena *arena, const Pass *pass, const Prefix *precompiled) {
    if (!precompiled) {
        return (PrecompiledMacros){0};
    }
    return (PrecompiledMacros){
        precompiled->macros, variant_changes(arena, precompiled->variant, variant_of(arena, pass))};
}

/* After a precompiled header, Clang leaves out the -U that comes before a -D. */
static void take_warnings_of_flags(Parsed *parsed, PrecompiledMacros macros) {
    EACH (name, macros.changed) {
        take_diagnostics(&parsed->diagnostics, format(parsed->arena, "'%s' macro redefined", *name),
                         true);
    }
}

static bool parse_once(Parser *parser, Parsed *parsed, const Declarations *declarations) {
    Arena *arena = parsed->arena;
    const Pass *pass = parsed->pass;
    StandInList stand_ins = stand_ins_of(parser, arena, pass, &declarations->selection);
    CXTranslationUnit unit = run_clang(parser, parsed, declarations, stand_ins);
    if (!unit) {
        return false;
    }
    const Prefix *precompiled = pass->prefix ? pass->prefix : pass->library;
    parsed->places = NEW(arena, Places);
    *parsed->places = (Places){arena, unit, pass->unit->directory, stand_ins,
                               precompiled ? precompiled->contents : (BufferList){0}};
    parsed->macros = NEW(arena, Macros);
    *parsed->macros = (Macros){parsed->places, macros_of(arena, pass, pass->prefix),
                               macros_of(arena, pass, pass->library)};
    parsed->is_cpp = is_cpp_unit(pass->unit);
    parsed->has_failed_to_generate = declarations->has_failed_to_generate;
    parsed->has_placeholders = declarations->placeholders.count > 0;
    parsed->diagnostics = diagnostics_read(parsed->places);
    take_warnings_of_flags(parsed,
                           pass->prefix ? parsed->macros->of_prefix : parsed->macros->of_library);
    user_files_read(parsed);
    bool has_read_clock =
        take_diagnostics(&parsed->diagnostics, "expansion of date or time macro", false);
    if (parsed->dependencies && (has_read_clock || may_hide_clock(parsed->files))) {
        parsed->dependencies->is_incomplete = true;
    }
    return true;
}

/* Declares what the parse should have seen of the compiler's headers. False if it saw it all. */
static bool mend_headers(Parser *parser, Parsed *parsed, Declarations *declarations) {
    if (copies_find(&parser->copies, parsed, declarations->forwarders)) {
        declarations->forwarders = copies_forwarders(&parser->copies, parsed->arena);
        return true;
    }
    return selection_widen(&declarations->selection, parsed);
}

static bool add_placeholders(Parsed *parsed, Declarations *declarations) {
    enum { MOST_ROUNDS = 4 };
    EACH (diagnostic, parsed->diagnostics) {
        if (diagnostic->is_fatal && parsed->pass->compiler == AS_CLANG) {
            return false;
        }
    }
    return declarations->placeholder_rounds++ < MOST_ROUNDS &&
           placeholders_extend(parsed, &declarations->placeholders);
}

/* Any complaint might be owed to the library, and any use of it might have come too early. */
static bool is_unaware_of_library(Parser *parser, Parsed *parsed) {
    EACH (diagnostic, parsed->diagnostics) {
        if (!diagnostic->is_warning || diagnostic->undeclared) {
            return false;
        }
    }
    CXTranslationUnit unit = parsed->places->unit;
    Trace trace = trace_read(&parser->tracer, parsed->arena, unit);
    Visibility *visibility = NEW(parsed->arena, Visibility);
    const Prefix *prefix = parsed->pass->prefix;
    const Library *library = parsed->pass->library->library;
    *visibility = (Visibility){parsed->arena, library, prefix ? prefix->visibility : NULL,
                               prefix_macro_flags(parsed->arena, parsed->pass)};
    parsed->macros->is_hidden = is_hidden_macro;
    parsed->macros->visibility = visibility;
    Stretch whole = {unit, &trace, .visibility = visibility, parsed->is_cpp};
    return visibility_read(visibility, &trace) &&
           (!prefix ||
            is_led_to(parsed->arena, whole, prefix->destination, parsed->pass->unit->flags)) &&
           !borrows_from_library(visibility, unit, parsed->is_cpp, &parsed->trees);
}

typedef enum { PARSE_STANDS, PARSE_AGAIN, PARSE_IN_VAIN } ParseOutcome;

static ParseOutcome review(Parser *parser, Parsed *parsed, Declarations *declarations) {
    const Pass *pass = parsed->pass;
    if (mend_headers(parser, parsed, declarations)) {
        return PARSE_AGAIN;
    }
    bool is_shared = pass->prefix || pass->is_prefix;
    if (is_shared && (parsed->diagnostics.count || add_placeholders(parsed, declarations))) {
        return PARSE_IN_VAIN;
    }
    if (pass->library) {
        return is_unaware_of_library(parser, parsed) ? PARSE_STANDS : PARSE_IN_VAIN;
    }
    if (is_shared) {
        return PARSE_STANDS;
    }
    /* Some errors may be the code generator's, which are not the lint's. */
    bool has_failed = parsed->generation.run && !parsed->generation.module;
    declarations->has_failed_to_generate |= has_failed;
    bool has_more = add_placeholders(parsed, declarations);
    declarations->generates &= !has_failed && !has_more;
    return has_failed || has_more ? PARSE_AGAIN : PARSE_STANDS;
}

/* False if libclang could not run, or if the unit must do without what was precompiled. */
static bool parse_faithfully(Parser *parser, Parsed *parsed, Declarations *declarations) {
    const Parsed blank = *parsed;
    ParseOutcome outcome = PARSE_AGAIN;
    while (outcome == PARSE_AGAIN && parse_once(parser, parsed, declarations)) {
        outcome = review(parser, parsed, declarations);
        if (outcome != PARSE_STANDS) {
            parse_close(parsed);
            *parsed = blank;
        }
    }
    return outcome == PARSE_STANDS;
}

/* The files of -include and -imacros are the user's, so each unit reads them after the library. */
static StringList without_forced_includes(Arena *arena, StringList flags) {
    StringList kept = {0};
    for (size_t index = 0; index < flags.count; index++) {
        size_t wrappers = equal(flags.items[index], "-Xclang") && index + 1 < flags.count;
        if (is_among(flags.items[index + wrappers], "-include -imacros")) {
            index += 1 + 2 * wrappers;
        } else {
            PUSH(arena, kept, flags.items[index]);
        }
    }
    return kept;
}

static void build_library(Parser *parser, Arena *arena, Pass pass, Prefix *library) {
    Unit unit = *pass.unit;
    unit.flags = without_forced_includes(arena, unit.flags);
    pass.unit = &unit;
    Dependencies dependencies = {0};
    Parsed parsed = {arena, prefix_pass(arena, library, &pass), &dependencies};
    Declarations none = {scan_nothing(arena)};
    library->is_parsed = true;
    if (parse_once(parser, &parsed, &none)) {
        prefix_keep_library(library, &parser->tracer, &parsed);
        parse_close(&parsed);
    }
}

static const Prefix *library_of(Parser *parser, Arena *arena, Hoist *hoist, const Pass *pass) {
    Prefix *library = hoist_library(hoist, pass, parser->outlook, parser->plan.library);
    if (library && !library->is_parsed) {
        build_library(parser, arena, *pass, library);
    }
    return library && library->precompiled ? library : NULL;
}

const Prefix *parser_library(Parser *parser, Arena *arena, const Pass *pass) {
    Hoist *hoist = hoist_for(&parser->hoists, arena, pass, parser->plan.library);
    return hoist ? library_of(parser, arena, hoist, pass) : NULL;
}

static bool parse_after_library(Parser *parser, Hoist *hoist, Parsed *parsed,
                                Declarations *declarations) {
    const Pass *pass = parsed->pass;
    const Prefix *library = library_of(parser, parsed->arena, hoist, pass);
    if (!library) {
        return false;
    }
    Pass *hoisted = arena_copy(parsed->arena, pass, sizeof *pass);
    hoisted->library = library;
    parsed->pass = hoisted;
    if (!parse_faithfully(parser, parsed, declarations)) {
        hoist_note_failure(hoist);
        parsed->pass = pass;
        return false;
    }
    if (parsed->dependencies) {
        dependencies_append(parsed->arena, parsed->dependencies, &library->dependencies);
    }
    return true;
}

/* A wrong guess costs code generation, or else a second parse. */
static bool may_need_ir(const Pass *pass, const Selection *selection) {
    if (pass->compiler != AS_CLANG || pass->is_prefix || pass->is_strict ||
        pass->checks->skips_ir) {
        return false;
    }
    return expects_summaries(pass) || selection->has_vector_work ||
           (pass->prefix && pass->prefix->has_suspect_calls);
}

bool parse_unit(Parser *parser, Parsed *parsed) {
    Arena *arena = parsed->arena;
    const Pass *pass = parsed->pass;
    Declarations declarations = {
        selection_for(&parser->scanner, arena, pass, is_cpp_unit(pass->unit)),
        .forwarders = copies_forwarders(&parser->copies, arena)};
    declarations.generates = may_need_ir(pass, &declarations.selection);
    Hoist *hoist = hoist_for(&parser->hoists, arena, pass, parser->plan.library);
    bool is_parsed = (hoist && parse_after_library(parser, hoist, parsed, &declarations)) ||
                     parse_faithfully(parser, parsed, &declarations);
    if (is_parsed && hoist) {
        hoist_learn(hoist, parsed);
    }
    return is_parsed;
}

void parser_expect(Parser *parser, Outlook outlook) {
    parser->outlook = outlook;
    parser->scanner.run = parser->copies.run = outlook.run;
}

void parser_close(Parser *parser) {
    arena_close(&parser->plan.arena);
    hoists_close(&parser->hoists);
    clang_disposeIndex(parser->index);
    arena_close(&parser->scanner.arena);
    arena_close(&parser->tracer.arena);
    arena_close(&parser->copies.arena);
    arena_close(&parser->arena);
}

void parse_close(Parsed *parsed) {
    if (parsed->generation.run) {
        generation_close(&parsed->generation);
    } else {
        clang_disposeTranslationUnit(parsed->places->unit);
    }
}
