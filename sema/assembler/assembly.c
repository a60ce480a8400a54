/* The text is assembled with marks. If anything is refused, it is assembled again as it is, for the
 * assembler's own verdict, and once more with every feature. What passes then lacks only a feature,
 * and its instruction tells which. */
#include "sema/assembler/assembly.h"

#include "build_info.h"
#include "sema/formats/formats.h"

#include <string.h>

enum { FIRST_LLVM_WITH_LAYOUT = 19 };

typedef LIST(const Decoded *) DecodedList;

typedef struct {
    Arena *arena;
    const Script *script;
    Assembly *assembly;
    Map still_refused; /* by key */
    Map instructions;  /* DecodedList by StatementOrigin */
    const Statement *undefined_use;
    size_t understood; /* the statements that gave instructions */
    Map seen;
    Map leaving;       /* by Origin: the statements that name a place outside their section */
    bool is_one_piece; /* Mach-O whose linker may not move its symbols apart */
} Sorter;

static const char *key_of(Arena *arena, const Script *script, const Complaint *complaint) {
    StatementOrigin origin = complaint_origin(script, complaint);
    return format(arena, "%p %p %s", (const void *)origin.statement, (const void *)origin.in_macro,
                  origin.statement ? complaint_text(arena, complaint) : "");
}

static void index_instructions(Sorter *sorter, Decoder *decoder) {
    const Assembly *assembly = sorter->assembly;
    InstructionList list = {0};
    EACH (function, assembly->image.functions) {
        instructions_read(sorter->arena, decoder, &assembly->image, function, &list);
        EACH (instruction, list) {
            StatementOrigin origin =
                origin_at(assembly->marks, function->section, instruction->address);
            DecodedList *found = map_get_bytes(&sorter->instructions, &origin, sizeof origin);
            if (!found) {
                sorter->understood++;
                found = NEW(sorter->arena, DecodedList);
                map_put_bytes(sorter->arena, &sorter->instructions, &origin, sizeof origin, found);
            }
            PUSH(sorter->arena, *found, instruction->decoded);
            const Relocation *relocation = instruction->relocation;
            if (relocation && relocation->symbol &&
                relocation->symbol->section != function->section) {
                map_put_bytes(sorter->arena, &sorter->leaving, &origin, sizeof origin, relocation);
            }
            if (relocation && !sorter->undefined_use &&
                (!relocation->symbol ||
                 (!relocation->symbol->section && starts_with(relocation->symbol->name, ".L")))) {
                sorter->undefined_use = origin.statement;
            }
        }
    }
}

/* Of several instructions from one statement, the best is unmet and has the text's mnemonic. */
static const Need *need_at(const Sorter *sorter, const Rejection *refusal) {
    const DecodedList *list =
        map_get_bytes(&sorter->instructions, &refusal->origin, sizeof(StatementOrigin));
    const Need *best = NULL;
    int best_score = -1;
    EACH (item, list ? *list : (DecodedList){0}) {
        const Decoded *decoded = *item;
        if (decoded->need && !need_is_met(decoded->need, 0)) {
            int score =
                2 * !need_is_met(decoded->need, refusal->available) +
                (strncasecmp(decoded->text, refusal->text, strcspn(decoded->text, " .")) == 0);
            best = score > best_score ? decoded->need : best;
            best_score = score > best_score ? score : best_score;
        }
    }
    return best;
}

/* The assembler wants features even for some hints, which run anywhere. */
static const Need *need_told(Arena *arena, InstructionSet set, const char *message) {
    const char *names = after_prefix(message, "instruction requires: ");
    AssemblerTarget target = {set, .features = ""};
    assembler_target_add(arena, &target,
                         equal(names, "armv8")           ? "v8"
                         : equal(names, "mp-extensions") ? "mp"
                         : names                         ? names
                                                         : "");
    return target.available ? arena_copy(arena, &(Need){{target.available}, 1}, sizeof(Need))
                            : NULL;
}

/* GNU as reads the directives in its own way, so all that any of them names counts as given. What
 * a core has is not known here. */
static AssemblerTarget target_asked(Arena *arena, const Script *script) {
    AssemblerTarget target = *script->target;
    EACH (statement, script->statements) {
        if (statement_chooses_features(statement)) {
            const char *operands = statement_operands(statement);
            assembler_target_add(arena, &target, operands);
            if (strchr(operands, '\\') ||
                (equal(statement->head, ".cpu") && !starts_with(operands, "generic"))) {
                return assembler_target_widened(arena, target);
            }
        }
    }
    return target;
}

/* Before LLVM 19, inline assembly cannot take the distance between labels while it is parsed. */
static bool is_limit_of_llvm(const Rejection *refusal) {
    return NEONCHECK_CLANG_MAJOR < FIRST_LLVM_WITH_LAYOUT &&
           equal(refusal->message, "expected absolute expression") && strchr(refusal->text, '-');
}

static bool is_one_piece(const Script *script) {
    EACH (statement, script->statements) {
        if (equal(statement->head, ".subsections_via_symbols")) {
            return false;
        }
    }
    return script->target->format == FORMAT_MACH_O && !script->target->is_inline;
}

/* LLVM ends each module of ours with .subsections_via_symbols, which the file itself may lack.
 * Without that, a short reference to a symbol of the same section needs no relocation. */
static bool is_due_to_subsections(const Sorter *sorter, const Rejection *refusal) {
    return sorter->is_one_piece &&
           (starts_with(refusal->message, "conditional branch requires assembler-local label") ||
            starts_with(refusal->message, "Invalid relocation on conditional branch") ||
            starts_with(refusal->message, "unknown AArch64 fixup kind")) &&
           !map_get_bytes(&sorter->leaving, &refusal->origin, sizeof(StatementOrigin));
}

static void sort_complaint(Sorter *sorter, const Complaint *complaint) {
    Arena *arena = sorter->arena;
    const AssemblerTarget *target = sorter->script->target;
    const char *key = key_of(arena, sorter->script, complaint);
    if (map_get(&sorter->seen, key)) {
        return;
    }
    map_put(arena, &sorter->seen, key, key);
    Rejection refusal = {complaint_origin(sorter->script, complaint), complaint->message,
                         complaint_text(arena, complaint), .available = target->available};
    const Complaint *anyway = map_get(&sorter->still_refused, key);
    if (!anyway && is_due_to_subsections(sorter, &refusal)) {
        return;
    }
    if (starts_with(refusal.message, "Undefined temporary symbol")) {
        refusal.origin.statement = sorter->undefined_use;
        refusal.message =
            strstr(refusal.message, "Ltmp") ? "a numbered label is not defined" : refusal.message;
    } else if (anyway) {
        refusal.message = anyway->message;
    } else {
        refusal.need = need_at(sorter, &refusal);
        refusal.need = refusal.need ? refusal.need : need_told(arena, target->set, refusal.message);
    }
    if (anyway && (target->is_for_gnu || is_limit_of_llvm(&refusal))) {
        PUSH(arena, sorter->assembly->doubts, refusal);
    } else if (!target->is_for_gnu ||
               (refusal.need && !need_is_met(refusal.need, target->available))) {
        PUSH(arena, sorter->assembly->refusals, refusal);
    }
}

static void sort_complaints(Sorter *sorter, Decoder *decoder, const AssemblerOutput *strict,
                            const AssemblerOutput *marked) {
    Arena *arena = sorter->arena;
    size_t unknown = 0;
    EACH (complaint, marked->complaints) {
        const char *key = key_of(arena, sorter->script, complaint);
        if (!map_get(&sorter->still_refused, key)) {
            map_put(arena, &sorter->still_refused, key, complaint);
            unknown++;
        }
    }
    index_instructions(sorter, decoder);
    EACH (complaint, strict->complaints) {
        sort_complaint(sorter, complaint);
    }
    /* What only the marked run refuses is no fault, but is missing from the image. */
    EACH (complaint, marked->complaints) {
        const char *key = key_of(arena, sorter->script, complaint);
        if (!map_get(&sorter->seen, key)) {
            map_put(arena, &sorter->seen, key, key);
            PUSH(arena, sorter->assembly->doubts,
                 (Rejection){complaint_origin(sorter->script, complaint), complaint->message,
                             complaint_text(arena, complaint)});
        }
    }
    sorter->assembly->is_foreign = unknown > sorter->understood;
}

Assembly assemble(Arena *arena, Decoder *decoder, const Script *written) {
    Assembly assembly = {0};
    AssemblerTarget target =
        written->target->is_for_gnu ? target_asked(arena, written) : *written->target;
    Script *script = arena_copy(arena, written, sizeof *written);
    script->target = &target;
    AssemblerOutput marked = run_marked(arena, script, false);
    AssemblerOutput strict = {0};
    if (marked.complaints.count || script->target->format != FORMAT_ELF) {
        strict = run_unmarked(arena, script);
    }
    if (strict.complaints.count) {
        marked = run_marked(arena, script, true);
    }
    ImageFile object = {{(const unsigned char *)marked.bytes, marked.size}};
    bool is_unread = image_read(arena, object, &assembly.image).kind != DEFECT_NONE;
    assembly.marks = marks_take(arena, script, &assembly.image);
    if (strict.complaints.count || marked.complaints.count) {
        sort_complaints(&(Sorter){arena, script, &assembly, .is_one_piece = is_one_piece(script)},
                        decoder, &strict, &marked);
    }
    if (is_unread) {
        PUSH(arena, assembly.doubts,
             (Rejection){.message = "the assembler gave no object", .text = ""});
    }
    return assembly;
}
