#include "sema/assembly/whole.h"

#include "builtins/arch/arch.h"
#include "sema/lift/summarize.h"

#include <string.h>

bool is_assembly_unit(const Unit *unit) {
    return strings_contain(unit->flags, "-xassembler") ||
           strings_contain(unit->flags, "-xassembler-with-cpp");
}

Refused refused_at(const ScriptReader *reader, const Rejection *refusal, bool is_inline) {
    return (Refused){{statement_place(reader, refusal->origin.statement)},
                     statement_place(reader, refusal->origin.in_macro),
                     refusal->message,
                     refusal->text,
                     refusal->need,
                     refusal->available,
                     is_inline};
}

const char *doubt_cause(Arena *arena, const Rejection *doubt) {
    return doubt->text[0] ? format(arena, "LLVM's assembler does not take '%s' (%s)", doubt->text,
                                   doubt->message)
                          : format(arena, "LLVM's assembler says: %s", doubt->message);
}

const char *note_doubt(AssemblyReading *reading, Place place, const char *cause) {
    if (reading->pass->compiler != AS_GCC) {
        PUSH(reading->arena, reading->result->unread,
             (Unread){place.source ? token_span(place) : (Span){reading->pass->unit->file}, cause,
                      .may_hide_feature = true});
    }
    return cause;
}

/* Its value is the function that the statement's first code lies in. */
static Map functions_by_statement(Arena *arena, const Assembly *assembly) {
    Map functions = {0};
    EACH (mark, assembly->marks) {
        const ImageFunction *around =
            image_function_at(&assembly->image, mark->section, mark->address);
        const Mark *first = map_get_bytes(&functions, &mark->origin, sizeof mark->origin);
        if (around && around->symbols.count && !first) {
            Function *function = NEW(arena, Function);
            function->name = copy_string(arena, around->symbols.items[0]->name);
            map_put_bytes(arena, &functions, &mark->origin, sizeof mark->origin, function);
        }
    }
    return functions;
}

static void add_refusals(AssemblyReading *reading, const ScriptReader *reader,
                         const Assembly *assembly, bool is_inline) {
    Map functions =
        assembly->refusals.count ? functions_by_statement(reading->arena, assembly) : (Map){0};
    EACH (refusal, assembly->refusals) {
        Refused refused = refused_at(reader, refusal, is_inline);
        refused.site.function = map_get_bytes(&functions, &refusal->origin, sizeof refusal->origin);
        PUSH(reading->arena, reading->facts.refused, refused);
    }
}

/* A line that was never assembled counts as skipped, be it by #if, by .if or in an unused macro.
 * A comment does not, for it may hold a suppression of the next line. */
static void add_files(AssemblyReading *reading, const ScriptReader *reader,
                      const Assembly *assembly) {
    Arena *arena = reading->arena;
    Map live = {0};
    EACH (source, reader->sources) {
        map_put(arena, &live, (*source)->path,
                NEW_ARRAY(arena, bool, (*source)->line_starts.count + 1));
    }
    EACH (mark, assembly->marks) {
        const Statement *statement =
            mark->origin.in_macro ? mark->origin.in_macro : mark->origin.statement;
        const LineOrigin *line = statement ? &reader->lines.items[statement->line] : NULL;
        if (line && line->source) {
            bool *is_live = map_get(&live, line->source->path);
            is_live[place_line((Place){line->source, line->start})] = true;
        }
    }
    EACH (source, reader->sources) {
        SourceFile file = {(*source)->path};
        bool *is_live = map_get(&live, file.path);
        for (unsigned line = 1; line <= (*source)->line_starts.count; line++) {
            const char *text = (*source)->bytes + (*source)->line_starts.items[line - 1];
            text += strspn(text, " \t");
            is_live[line] |= (*text && strchr("/@;", *text)) || starts_with(text, "# ");
            if (!is_live[line] && line > 1 && !is_live[line - 1]) {
                LAST(file.skipped).last = line;
            } else if (!is_live[line]) {
                PUSH(arena, file.skipped, (SkippedLines){line, line});
            }
        }
        if (!map_get(&reader->system_files, file.path)) {
            PUSH(arena, reading->result->files, file);
        }
    }
}

static bool lacks_included_file(const Assembly *assembly) {
    bool is_lacking = false;
    EACH (refusal, assembly->refusals) {
        is_lacking |= starts_with(refusal->message, "Could not find inc");
    }
    EACH (doubt, assembly->doubts) {
        is_lacking |= starts_with(doubt->message, "Could not find inc");
    }
    return is_lacking;
}

typedef struct {
    const ScriptReader *reader;
    const Assembly *assembly;
} StatementLocator;

static Span locate(void *context, const Image *image, const ImageSection *section,
                   uint64_t address) {
    (void)image;
    const StatementLocator *locator = context;
    Place place = statement_place(locator->reader,
                                  origin_at(locator->assembly->marks, section, address).statement);
    return place.source ? token_span(place) : (Span){locator->reader->pass->unit->file, 1, 1, 1, 1};
}

static void add_summaries(AssemblyReading *reading, const ScriptReader *reader,
                          const Assembly *assembly, const char *unreadable) {
    const Pass *pass = reading->pass;
    const Image *image = &assembly->image;
    SummaryList *summaries = &reading->result->functions;
    const char *triple = pass->target->triple;
    MachineCode code = {reading->arena,
                        reading->decoder,
                        {&image, 1},
                        .is_source = true,
                        .reserves_x18 = machine_reserves_x18(triple, pass->unit->assembler_flags),
                        .triple = triple,
                        .enabled = pass->target->hardware,
                        .context = &(StatementLocator){reader, assembly},
                        .locate = locate};
    size_t first = summaries->count;
    reading->instructions += machine_summarize(&code, summaries);
    if (unreadable && summaries->count == first) {
        const char *file = pass->unit->file;
        PUSH(reading->arena, *summaries,
             (FunctionSummary){SUMMARY_FUNCTION, file, .name = path_base_name(file),
                               .span = {file, 1, 1, 1, 1}, .is_machine_code = true,
                               .is_hand_written = true, .is_exported = true});
    }
    /* What the assembler left out may belong to any of them, and may be what restores a register.
     */
    for (size_t index = first; unreadable && index < summaries->count; index++) {
        summaries->items[index].unreadable = unreadable;
        summaries->items[index].breaches.count = summaries->items[index].wide_uses.count = 0;
    }
}

void assembly_read_whole(AssemblyReading *reading, const ScriptReader *reader, bool is_inline) {
    Arena *arena = reading->arena;
    Result *result = reading->result;
    Assembly assembly = assemble(arena, reading->decoder, &reader->script);
    bool is_foreign = assembly.is_foreign && reading->pass->unit->is_target_assumed;
    if (!is_inline && lacks_included_file(&assembly)) {
        result->failure = format(arena, "the file '%s' that it includes was not found",
                                 reader->missing ? reader->missing : "");
    } else if (!is_inline && is_foreign) {
        result->failure =
            format(arena, "it is not assembly for %s", reading->pass->target->arch->title);
        result->is_foreign = true;
    } else {
        const Rejection *doubt = assembly.doubts.count ? assembly.doubts.items
                                 : is_foreign          ? assembly.refusals.items
                                                       : NULL;
        const char *unreadable =
            doubt ? note_doubt(reading, statement_place(reader, doubt->origin.statement),
                               doubt_cause(arena, doubt))
                  : NULL;
        if (!is_foreign) {
            add_refusals(reading, reader, &assembly, is_inline);
        }
        if (!is_inline) {
            add_files(reading, reader, &assembly);
        }
        if (reading->pass->compiler != AS_GCC) {
            add_summaries(reading, reader, &assembly, unreadable);
        }
    }
}

void assembly_read_file(AssemblyReading *reading) {
    reading->decoder = decoder_for(reading->decoder, reading->pass->target);
    Arena *arena = reading->arena;
    const Unit *unit = reading->pass->unit;
    if (reading->pass->target->arch->features != &arm_features) {
        reading->result->failure =
            format(arena, "assembly for %s is not read", reading->pass->target->arch->title);
        return;
    }
    AssemblerTarget target = assembler_target(arena, reading->pass->target, unit->assembler_flags,
                                              unit->is_built_by_gcc, false);
    ScriptReader reader = {arena, reading->pass, reading->dependencies, {arena, &target}};
    script_reader_add_definitions(&reader);
    reading->result->failure = strings_contain(unit->flags, "-xassembler")
                                   ? script_reader_add_file(&reader, unit->file)
                                   : script_reader_add_preprocessed(&reader);
    if (!reading->result->failure) {
        script_finish(&reader.script);
        assembly_read_whole(reading, &reader, false);
    } else if (reading->dependencies) {
        reading->dependencies->is_incomplete = true;
    }
}
