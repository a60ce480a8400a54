/* Statements with the same target are assembled together, since each run of LLVM has a fixed cost.
 * One with directives that may bear on its neighbours is assembled alone. */
#include "sema/assembly/inline.h"

#include "sema/assembly/callers.h"
#include "sema/assembly/clobbers.h"
#include "sema/assembly/copies.h"
#include "sema/assembly/printed.h"
#include "sema/assembly/written.h"
#include "sema/ast/constants.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    InlineCode code;
    const char *batch; /* the same for those that are assembled together; NULL once it is done */
    bool is_alone;
    bool is_definition; /* it leaves macros, symbols or a choice of features to later statements */
    const ImageSection *section;
    uint64_t start, end;
} AssemblyPiece;

typedef struct {
    AssemblyReading *reading;
    Reading *walked;
    AssemblerTarget target;
    LIST(AssemblyPiece) pieces;
} Inliner;

static void add_text(ScriptReader *reader, const InlineCode *code) {
    const ExpandedTemplate *expansion = &code->expansion;
    for (const char *line = expansion->text; *line; line += *line != '\0') {
        size_t size = strcspn(line, "\r\n");
        script_reader_add(reader, line, size,
                          (LineOrigin){code->statement->site.place.source, 0,
                                       expansion->offsets + (line - expansion->text)});
        line += size;
    }
}

static void classify(Inliner *inliner, AssemblyPiece *piece) {
    Arena *arena = inliner->reading->arena;
    const AssemblerTarget *target = &piece->code.target;
    ScriptReader reader = {
        arena, inliner->reading->pass, inliner->reading->dependencies, {arena, target}};
    add_text(&reader, &piece->code);
    bool is_plain = !reader.script.is_in_comment;
    int macros = 0;
    EACH (statement, reader.script.statements) {
        const char *head = statement->head;
        is_plain &=
            (head[0] != '.' ||
             is_among(head,
                      ".inst* .word .long .int .byte .short .hword .p2align .align .balign")) &&
            !strstr(statement->text, ".req");
        macros += equal(head, ".macro") - equal(head, ".purgem");
        piece->is_definition |=
            is_among(head, ".set .equ .equiv .irp") && !piece->code.statement->site.function;
        piece->is_definition |= target->is_for_gnu && (statement_chooses_features(statement) ||
                                                       strstr(statement->text, ".req"));
    }
    piece->is_definition |= macros != 0;
    if (reader.script.statements.count && piece->code.statement->site.function) {
        piece->is_alone = !is_plain;
        piece->batch = is_plain
                           ? format(arena, "%d %s %s", target->set, target->cpu, target->features)
                           : format(arena, "%p", (void *)piece);
    }
}

/* Clang keeps macros and symbols from one statement to the next, but not a choice of features. */
static void add_definitions(ScriptReader *reader, const InlineCode *code) {
    Script *script = &reader->script;
    size_t kept = script->statements.count;
    size_t first = kept;
    add_text(reader, code);
    for (size_t index = first; index < script->statements.count; index++) {
        Statement statement = script->statements.items[index];
        if (script->target->is_for_gnu || statement.is_in_macro ||
            !statement_chooses_features(&statement)) {
            script->statements.items[kept++] = statement;
        }
    }
    script->statements.count = kept;
}

static void add_function_label(ScriptReader *reader, const char *name) {
    const AssemblerTarget *target = reader->script.target;
    script_reader_add_own(reader, format(reader->arena, ".globl %s", name));
    if (target->format == FORMAT_ELF) {
        script_reader_add_own(reader, format(reader->arena, ".type %s, %%function", name));
    }
    script_reader_add_own(reader, format(reader->arena, "%s:", name));
}

static void add_piece(Inliner *inliner, ScriptReader *reader, AssemblyPiece *piece) {
    size_t number = (size_t)(piece - inliner->pieces.items);
    InstructionSet set = piece->code.target.set;
    script_reader_add_own(reader, ".text");
    script_reader_add_own(reader, set == SET_A64 ? "" : set == SET_A32 ? ".arm" : ".thumb");
    script_reader_add_own(reader, ".p2align 2");
    add_function_label(reader, format(reader->arena, "neoncheck.start.%zu", number));
    reader->owner = piece;
    add_text(reader, &piece->code);
    reader->owner = NULL;
    add_function_label(reader, format(reader->arena, "neoncheck.end.%zu", number));
    script_reader_add_own(reader, ".ltorg");
}

static AssemblyPiece *piece_at(const ScriptReader *reader, StatementOrigin origin) {
    return origin.statement ? reader->lines.items[origin.statement->line].owner : NULL;
}

/* The registers that we chose, or a made-up value, may be what is wrong. */
static bool may_be_our_fault(const InlineCode *code, const Rejection *refusal) {
    static const char *const about_choice[] = {
        "sequential",          "contiguous", "consecutive", "even",  "restricted", "stride",
        "Invalid vector list", ", d7]",      ", d15]",      ", q3]", ", q7]",      ", r7]"};
    bool is_about_choice = false;
    for (size_t index = 0; index < COUNT_OF(about_choice); index++) {
        is_about_choice |= strstr(refusal->message, about_choice[index]) != NULL;
    }
    return code->expansion.is_guessed || code->expansion.is_crowded ||
           (is_about_choice && code->statement->operands.count);
}

/* Labels may be shared between statements, and one statement may be in the script twice. */
static bool is_about_other_statements(const Rejection *refusal) {
    return strstr(refusal->message, "already defined") ||
           strstr(refusal->message, "redefinition") || !refusal->text[0];
}

static void give_doubt(Inliner *inliner, const ScriptReader *reader, InlineCode *code,
                       const Rejection *doubt) {
    const char *cause = doubt_cause(reader->arena, doubt);
    code->unreadable = code->unreadable ? code->unreadable : cause;
    if (!code->statement->site.function->is_template) {
        note_doubt(inliner->reading, statement_place(reader, doubt->origin.statement), cause);
    }
}

static void share_out_faults(Inliner *inliner, const ScriptReader *reader,
                             const Assembly *assembly) {
    EACH (doubt, assembly->doubts) {
        AssemblyPiece *piece = piece_at(reader, doubt->origin);
        if (piece && !is_about_other_statements(doubt)) {
            give_doubt(inliner, reader, &piece->code, doubt);
        }
    }
    EACH (refusal, assembly->refusals) {
        AssemblyPiece *piece = piece_at(reader, refusal->origin);
        if (!piece || is_about_other_statements(refusal)) {
            continue;
        }
        InlineCode *code = &piece->code;
        bool is_foreign = reader->pass->unit->is_target_assumed &&
                          (starts_with(refusal->message, "unrecognized instruction") ||
                           starts_with(refusal->message, "invalid instruction"));
        if (!refusal->need && (is_foreign || may_be_our_fault(code, refusal))) {
            give_doubt(inliner, reader, code, refusal);
        } else {
            Refused refused = refused_at(reader, refusal, true);
            refused.site.function = code->statement->site.function;
            PUSH(reader->arena, code->refused, refused);
        }
    }
}

static void find_extents(Inliner *inliner, const Image *image) {
    EACH (symbol, image->symbols) {
        const char *start = after_prefix(symbol->name, "neoncheck.start.");
        const char *number = start ? start : after_prefix(symbol->name, "neoncheck.end.");
        size_t index = number ? strtoul(number, NULL, 10) : SIZE_MAX;
        if (index < inliner->pieces.count && start) {
            inliner->pieces.items[index].section = symbol->section;
            inliner->pieces.items[index].start = symbol->address;
        } else if (index < inliner->pieces.count) {
            inliner->pieces.items[index].end = symbol->address;
        }
    }
}

static InlineInstruction inline_instruction(const ScriptReader *reader,
                                            const Instruction *instruction,
                                            StatementOrigin origin) {
    const ImageSymbol *symbol = instruction->relocation ? instruction->relocation->symbol : NULL;
    bool is_named = symbol && symbol->name[0] && symbol->name[0] != '.' &&
                    !starts_with(symbol->name, "neoncheck.");
    ControlTransfer flow = instruction->decoded->flow;
    bool is_branch = flow.kind == FLOW_JUMP && !instruction->relocation;
    return (InlineInstruction){instruction->decoded,
                               statement_place(reader, origin.statement),
                               is_named ? copy_string(reader->arena, symbol->name) : NULL,
                               instruction->is_conditional,
                               instruction_falls_through(instruction),
                               instruction->is_in_it_block,
                               instruction->address,
                               is_branch ? instruction_target(instruction) : NO_TARGET};
}

/* The first turn takes the instructions that lie in line, and the second those elsewhere. */
static void share_out_instructions(Inliner *inliner, const ScriptReader *reader,
                                   const Assembly *assembly, bool is_first_turn) {
    InstructionList list = {0};
    EACH (function, assembly->image.functions) {
        instructions_read(reader->arena, inliner->reading->decoder, &assembly->image, function,
                          &list);
        EACH (instruction, list) {
            StatementOrigin origin =
                origin_at(assembly->marks, function->section, instruction->address);
            AssemblyPiece *piece = piece_at(reader, origin);
            bool is_in_line = piece && piece->section == function->section &&
                              piece->start <= instruction->address &&
                              instruction->address < piece->end;
            if (piece && is_in_line == is_first_turn) {
                PUSH(reader->arena, piece->code.instructions,
                     inline_instruction(reader, instruction, origin));
                piece->code.in_line += is_in_line;
            }
        }
    }
}

/* Every architecture has "cc" and "memory", but a register's name is of one alone. */
static void judge_insertions(Inliner *inliner, const AsmStatement *statement, size_t first) {
    const AssemblyFacts *facts = &inliner->reading->facts;
    for (size_t index = first; index < facts->undeclared.count; index++) {
        Undeclared *undeclared = &facts->undeclared.items[index];
        bool names_register = false;
        EACH (clobber, undeclared->clobbers) {
            names_register |= !equal(*clobber, "cc") && !equal(*clobber, "memory");
        }
        undeclared->is_insertion_safe =
            undeclared->kind == UNDECLARED_EARLY ||
            !written_parts_vary(inliner->walked, statement, names_register);
    }
}

static void finish_piece(Inliner *inliner, AssemblyPiece *piece, Stretches *stretches) {
    InlineCode *code = &piece->code;
    piece->batch = NULL;
    inliner->reading->instructions += code->instructions.count;
    EACH (instruction, code->instructions) {
        if (!instruction->decoded->need && !code->unreadable) {
            code->unreadable =
                format(inliner->reading->arena, "the word 0x%08x is no known instruction",
                       instruction->decoded->word.bits);
        }
    }
    if (!piece->section && !code->unreadable) {
        code->unreadable = "the assembler gave no code for it";
    }
    bool has_errors = false;
    EACH (refused, code->refused) {
        has_errors |= !refused->need;
    }
    if (inliner->walked && piece->section && !code->unreadable && !has_errors && code->in_line) {
        StretchChanges changes =
            stretch_changes(stretches, piece->section, piece->start, piece->end);
        const Pass *pass = inliner->reading->pass;
        size_t first = inliner->reading->facts.undeclared.count;
        clobbers_find(inliner->reading->arena, code, &changes, pass, &inliner->reading->facts);
        judge_insertions(inliner, code->statement, first);
    }
}

static void assemble_batch(Inliner *inliner, AssemblyPiece *first) {
    AssemblyReading *reading = inliner->reading;
    const char *batch = first->batch;
    AssemblyPiece *last = first;
    for (AssemblyPiece *piece = first; piece <= &LAST(inliner->pieces) && !first->is_alone;
         piece++) {
        last = equal(piece->batch, batch) ? piece : last;
    }
    ScriptReader reader = {reading->arena,
                           reading->pass,
                           reading->dependencies,
                           {reading->arena, &first->code.target}};
    script_reader_add_definitions(&reader);
    /* Compilers put all that is at file scope before the functions. */
    EACH (piece, inliner->pieces) {
        if (piece->is_definition && !piece->code.statement->site.function) {
            add_definitions(&reader, &piece->code);
        }
    }
    for (AssemblyPiece *piece = inliner->pieces.items; piece <= last; piece++) {
        if (equal(piece->batch, batch)) {
            add_piece(inliner, &reader, piece);
        } else if (piece->is_definition && piece->code.statement->site.function) {
            add_definitions(&reader, &piece->code);
        }
    }
    Assembly assembly = assemble(reading->arena, reading->decoder, &reader.script);
    find_extents(inliner, &assembly.image);
    share_out_instructions(inliner, &reader, &assembly, true);
    share_out_instructions(inliner, &reader, &assembly, false);
    share_out_faults(inliner, &reader, &assembly);
    Stretches stretches = {reading->arena, reading->decoder, &assembly.image};
    for (AssemblyPiece *piece = first; piece <= last; piece++) {
        if (equal(piece->batch, batch)) {
            finish_piece(inliner, piece, &stretches);
        }
    }
}

static void read_file_scope(Inliner *inliner) {
    AssemblyReading *reading = inliner->reading;
    ScriptReader reader = {
        reading->arena, reading->pass, reading->dependencies, {reading->arena, &inliner->target}};
    script_reader_add_definitions(&reader);
    size_t own = reader.script.statements.count;
    EACH (piece, inliner->pieces) {
        if (!piece->code.statement->site.function) {
            add_text(&reader, &piece->code);
        }
    }
    if (reader.script.statements.count > own) {
        reading->needs_whole_unit = true;
        assembly_read_whole(reading, &reader, true);
    }
}

/* A template as it is written stands back where it has instantiations. */
static void add_refusals(Inliner *inliner) {
    AssemblyReading *reading = inliner->reading;
    Callers callers = {inliner->walked};
    Map instantiated = {0};
    EACH (piece, inliner->pieces) {
        Site site = piece->code.statement->site;
        if (site.function && site.function->instantiation) {
            map_put(reading->arena, &instantiated,
                    format(reading->arena, "%p %u", (void *)site.place.source, site.place.offset),
                    piece);
        }
    }
    EACH (piece, inliner->pieces) {
        Site site = piece->code.statement->site;
        if (site.function && !site.function->is_template) {
            find_lack_of_volatile(inliner->walked, &piece->code, &reading->facts);
            reading->needs_whole_unit |=
                find_copied_labels(&callers, &piece->code, &reading->facts);
        }
        EACH (refused, piece->code.refused) {
            reading->needs_whole_unit = true;
            bool stands_back =
                site.function && site.function->is_template &&
                map_get(&instantiated, format(reading->arena, "%p %u", (void *)site.place.source,
                                              site.place.offset));
            if (!stands_back && reaches_assembler(&callers, site.function, refused->need)) {
                PUSH(reading->arena, reading->facts.refused, *refused);
                piece->code.is_rejected |= refused->need != NULL;
            }
        }
    }
}

static void add_statement(Inliner *inliner, AsmStatement *statement) {
    AssemblyReading *reading = inliner->reading;
    const Function *function = statement->site.function;
    InlineCode code = {statement, inliner->target};
    if (function) {
        code.target = assembler_target_in(
            reading->arena, inliner->target, reading->pass->target, function->target,
            inliner->target.is_for_gnu ? function->gcc_pragmas : (StringList){0});
    }
    code.expansion = template_expand(reading->arena, reading->decoder, code.target.set, statement,
                                     inliner->pieces.count);
    if (code.expansion.unreadable) {
        code.unreadable = note_doubt(reading, statement->site.place, code.expansion.unreadable);
    }
    PUSH(reading->arena, inliner->pieces, (AssemblyPiece){code});
}

void assembly_read_inline(AssemblyReading *reading, Reading *walked) {
    reading->decoder = decoder_for(reading->decoder, reading->pass->target);
    const Pass *pass = reading->pass;
    bool is_arm = pass->target->arch->features == &arm_features;
    if (!walked->assembly.count || !is_arm || pass->compiler == AS_MSVC) {
        return;
    }
    bool is_for_gnu = pass->unit->is_built_by_gcc || pass->compiler == AS_GCC;
    Inliner inliner = {reading, walked,
                       assembler_target(reading->arena, pass->target, pass->unit->assembler_flags,
                                        is_for_gnu, true)};
    AsmStatementList statements = asm_statements_read(walked);
    EACH (statement, statements) {
        const Function *function = statement->site.function;
        if (!function || is_emitted(walked, function, statement->node)) {
            add_statement(&inliner, statement);
        }
    }
    EACH (piece, inliner.pieces) {
        classify(&inliner, piece);
        reading->needs_whole_unit |= piece->is_definition;
        piece->code.statement->node->assembly = &piece->code;
    }
    read_file_scope(&inliner);
    EACH (piece, inliner.pieces) {
        if (piece->batch) {
            assemble_batch(&inliner, piece);
        }
    }
    add_refusals(&inliner);
}

const InlineCode *assembly_read_statement(Arena *arena, const Pass *pass, Decoder *decoder,
                                          AsmStatement *statement) {
    AssemblyReading reading = {arena, pass, decoder, .result = NEW(arena, Result)};
    Inliner inliner = {&reading, NULL,
                       assembler_target(arena, pass->target, pass->unit->assembler_flags,
                                        pass->unit->is_built_by_gcc, true)};
    add_statement(&inliner, statement);
    AssemblyPiece *piece = inliner.pieces.items;
    classify(&inliner, piece);
    if (piece->batch) {
        assemble_batch(&inliner, piece);
    }
    EACH (refused, piece->code.refused) {
        piece->code.unreadable = refused->need ? piece->code.unreadable : refused->message;
    }
    return &piece->code;
}
