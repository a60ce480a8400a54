#include "sema/lift/convention.h"

#include "sema/lift/clobbers.h"
#include "sema/lift/helpers.h"
#include "sema/lift/widths.h"

#include <inttypes.h>
#include <string.h>

enum { STACK_ALIGNMENT = 16, GUARD_PAGE = 4096, APPLE_SCRATCH_CELL = 9, IP_CELL = 12 };

struct Conventions {
    const MachineCode *code;
    ProcedureGraph *graph;
    FateFinder finder;
    const Abi *abi;
    Platform platform;
    int64_t red_zone;
    /* Of the function that is being checked. */
    Procedure *procedure;
    FunctionSummary *summary;
};

static const char *const unfollowed_phrases[] = {
    [UNFOLLOWED_MEMORY] =
        "a register is restored on some paths only, or from a place that is not known",
    [UNFOLLOWED_JUMP] = "a jump, call or return could not be followed"};

int64_t red_zone_of(Platform platform, InstructionSet set) {
    return platform == PLATFORM_APPLE     ? (set == SET_A64 ? 128 : 0)
           : platform == PLATFORM_WINDOWS ? (set == SET_A64 ? 16 : 8)
                                          : 0;
}

Conventions *conventions_open(Arena *arena, const MachineCode *code, ProcedureGraph *graph) {
    const Image *image = code->images.items[0];
    Conventions *conventions = NEW(arena, Conventions);
    *conventions = (Conventions){code,
                                 graph,
                                 {graph},
                                 abi_of(image),
                                 code->triple ? platform_of_triple(code->triple) : image->platform};
    conventions->red_zone = red_zone_of(conventions->platform, conventions->abi->set);
    return conventions;
}

/* Whether it stores on its stack each callee-saved register that it writes, and either has an
 * unwinding entry or leaves the stack alone. Lifting is dear, and nearly all that a library exports
 * was compiled. A function that jumps into the middle of another shares its frame with that. */
static bool saves_as_compiled(Conventions *conventions, Procedure *procedure) {
    EACH (callee, procedure->callees) {
        if (*callee != (*callee)->whole) {
            return false;
        }
    }
    const Abi *abi = conventions->abi;
    uint32_t stack = 1U << stack_cell(abi->set);
    Listing *listing = &conventions->graph->listing;
    instructions_skim(listing->arena, listing->decoder, procedure->image, procedure->function,
                      &listing->instructions);
    RegisterSaves saves = register_saves_in(listing->decoder, abi, listing->instructions);
    bool uses_stack = saves.stores_on_stack || saves.written.general & stack;
    return !(saves.written.general & abi->kept_general & ~stack & ~saves.stored.general) &&
           !(saves.written.vector & abi->kept_vectors & ~saves.stored.vector) &&
           (!uses_stack || image_start_at(procedure->image, procedure->entry));
}

/* A linked file does not say what was written by hand. A function that makes calls and has no
 * vector instruction is taken to be compiled. */
bool convention_applies(Conventions *conventions, Procedure *procedure) {
    if (procedure != procedure->whole || !procedure->size) {
        return false;
    }
    if (procedure->image->is_object || !procedure->is_exported || procedure->is_resolver) {
        return procedure_is_hand_written(conventions->graph, procedure);
    }
    return procedure->function->symbols.count && !procedure->is_toolchain &&
           !procedure->never_returns &&
           (procedure->features & FEATURE_BIT(NEON) || !procedure->saves_link) &&
           (procedure->features & (FEATURE_BIT(SVE) | FEATURE_BIT(SVE2) | FEATURE_BIT(SME)) ||
            !saves_as_compiled(conventions, procedure));
}

static Breach *add_breach(Conventions *conventions, BreachKind kind, const Instruction *cause,
                          const char *detail) {
    const MachineCode *code = conventions->code;
    const Image *image = conventions->procedure->image;
    EACH (other, conventions->summary->breaches) {
        if (other->kind == kind) {
            return other;
        }
    }
    const char *text = cause->decoded->text ? cause->decoded->text : "";
    PUSH(code->arena, conventions->summary->breaches,
         (Breach){kind, code->locate(code->context, image, cause->section, cause->address),
                  copy_bytes(code->arena, text, strcspn(text, " ")),
                  code->describe
                      ? code->describe(code->context, image, cause->section, cause->address)
                      : NULL,
                  .detail = detail});
    return &LAST(conventions->summary->breaches);
}

static bool calls_stack_probe(const Listing *listing) {
    EACH (instruction, listing->instructions) {
        const char *name = place_name(listing->image, listing_mention(listing, instruction)->place);
        if (name && strstr(name, "chkstk")) {
            return true;
        }
    }
    return false;
}

/* A function of this file's assembly may expect any stack. */
static bool calls_out(Conventions *conventions, const Listing *listing, const Instruction *call) {
    if (call->decoded->flow.kind != FLOW_CALL ||
        !listing_holds(listing, (Spot){call->section, call->address})) {
        return false;
    }
    const Procedure *callee =
        procedure_at(conventions->graph, listing->image, listing_mention(listing, call)->place);
    return !callee || !procedure_is_hand_written(conventions->graph, callee);
}

static void check_stack(Conventions *conventions, const Lifted *lifted) {
    Arena *arena = conventions->code->arena;
    const Ops *ops = &lifted->ops;
    const Listing *listing = procedure_listing(conventions->graph, conventions->procedure);
    bool is_a64 = conventions->abi->set == SET_A64;
    bool must_probe = conventions->platform == PLATFORM_WINDOWS && !calls_stack_probe(listing);
    int64_t touched = 0;
    EACH (step, lifted->steps) {
        const Instruction *at = step->instruction;
        const MemoryOperand *access = &operands_of(at->decoded)->access;
        if (step->frame && is_a64 && conventions->platform == PLATFORM_APPLE &&
            !op_is_in_frame(ops, step->frame) && !op_is_entry_value(ops, step->frame, FRAME_CELL) &&
            access->base != stack_cell(SET_A64) && op_is_in_frame(ops, step->before)) {
            add_breach(conventions, BREACH_FRAME_POINTER, at, NULL);
        }
        if (!op_is_in_frame(ops, step->before) || !op_is_in_frame(ops, step->after)) {
            continue;
        }
        int64_t before = (int32_t)op_at(ops, step->before)->offset;
        int64_t after = (int32_t)op_at(ops, step->after)->offset;
        bool uses_pointer = step->address && access->base == stack_cell(conventions->abi->set);
        if (is_a64 && before % STACK_ALIGNMENT &&
            (uses_pointer || calls_out(conventions, listing, at))) {
            add_breach(conventions, BREACH_MISALIGNED, at,
                       format(arena, "%" PRId64, before & (STACK_ALIGNMENT - 1)));
        }
        if (!step->address || !op_is_in_frame(ops, step->address)) {
            continue;
        }
        int64_t address = (int32_t)op_at(ops, step->address)->offset;
        int64_t depth = (before < after ? before : after) - address;
        /* A store of zero there only probes the stack, and so does GCC's through ip. */
        if (access->stores && depth > conventions->red_zone &&
            (is_a64 || access->base != IP_CELL) &&
            operands_of(at->decoded)->items[access->first].kind == OPERAND_REGISTER) {
            add_breach(conventions, BREACH_BELOW_STACK, at, format(arena, "%" PRId64, depth));
        }
        if (must_probe && touched - address > (int64_t)2 * GUARD_PAGE) {
            add_breach(conventions, BREACH_UNPROBED, at,
                       format(arena, "%" PRId64, touched - address));
        }
        touched = address < touched ? address : touched;
    }
}

static void find_wide_uses(Conventions *conventions, const Lifted *lifted) {
    const MachineCode *code = conventions->code;
    const Image *image = conventions->procedure->image;
    conventions->summary->wide_uses.count = 0;
    for (unsigned cell = 0; cell < ARGUMENT_CELLS; cell++) {
        const Instruction *use = wide_use_of(lifted, cell);
        if (use) {
            PUSH(code->arena, conventions->summary->wide_uses,
                 (WideUse){cell, code->locate(code->context, image, use->section, use->address),
                           code->describe
                               ? code->describe(code->context, image, use->section, use->address)
                               : NULL});
        }
    }
}

static void inspect(void *context, const Lifted *lifted) {
    Conventions *conventions = context;
    check_stack(conventions, lifted);
    if (conventions->abi->set == SET_A64 && conventions->summary->is_hand_written) {
        find_wide_uses(conventions, lifted);
    }
}

static void check_platform_register(Conventions *conventions, const Listing *listing) {
    EACH (instruction, listing->instructions) {
        instruction_unskim(listing->decoder, instruction);
        if (operands_of(instruction->decoded)->written_general >> PLATFORM_CELL & 1) {
            add_breach(conventions, BREACH_RESERVED, instruction, NULL);
        }
    }
}

/* One that starts by leaving streaming mode, or that asks for the mode, was entered in it. */
static void check_streaming(Conventions *conventions, const Listing *listing) {
    const Instruction *first = NULL;
    EACH (instruction, listing->instructions) {
        const char *text = instruction->decoded->text ? instruction->decoded->text : "";
        const char *callee =
            place_name(listing->image, listing_mention(listing, instruction)->place);
        if (ends_with(text, "SVCR") || equal(callee, "__arm_sme_state")) {
            return;
        }
        first = !first && starts_with(text, "smst") && !ends_with(text, "za") ? instruction : first;
    }
    if (first && starts_with(first->decoded->text, "smstart")) {
        add_breach(conventions, BREACH_STREAMING, first, NULL);
    }
}

/* Whether its first instructions compute with a register in which C passes nothing. */
static bool takes_private_arguments(const Listing *listing) {
    uint32_t general = abi_of(listing->image)->no_arguments;
    uint64_t vector = ~(uint64_t)UINT32_MAX; /* v16 to v31; d16 to d31 */
    EACH (instruction, listing->instructions) {
        const Operands *operands = operands_of(instruction->decoded);
        if (instruction->decoded->flow.kind != FLOW_NEXT) {
            return false;
        }
        /* Saving a register, clearing it with itself or filling a lane does not use its value. */
        const Operand *last = &operands->items[operands->count ? operands->count - 1 : 0];
        bool is_idle = operands->access.stores || operands_mnemonic_is(operands, "mov vmov vorr") ||
                       (operands->count > 2 && last->cell == last[-1].cell);
        uint32_t read = is_idle ? 0 : operands->read_general & ~operands->written_general;
        if (read & general ||
            (!is_idle && operands->read_vector & ~operands->written_vector & vector)) {
            return true;
        }
        general &= ~operands->written_general;
        vector &= ~operands->written_vector;
    }
    return false;
}

/* Code that has no name and that nothing leads to is data, as far as it is known. */
static bool only_assembly_calls(const ProcedureGraph *graph, const Procedure *procedure) {
    bool has_caller = false;
    EACH (each, procedure->callers) {
        const Procedure *caller = *each;
        if (!procedure_is_hand_written(graph, caller)) {
            return false;
        }
        has_caller |=
            caller != procedure && (caller->function->symbols.count || caller->callers.count);
    }
    return has_caller;
}

/* The name of a register that the function must keep, or NULL. With .variant_pcs, those include
 * all of v8 to v23, and SVE's p4 to p15. */
static const char *kept_register(const Conventions *conventions, unsigned variable) {
    Arena *arena = conventions->code->arena;
    const Abi *abi = conventions->abi;
    bool is_variant = false;
    EACH (symbol, conventions->procedure->function->symbols) {
        is_variant |= (*symbol)->has_variant_convention && !starts_with((*symbol)->name, "__arm_");
    }
    if (is_variant && variable >= VECTOR_CELL(8) && variable < VECTOR_CELL(24)) {
        return format(arena, "v%u", (variable - GENERAL_CELLS) / 2);
    }
    if (is_variant && variable >= VARIABLE_PREDICATES + 4 && variable < VARIABLE_FLAGS) {
        return format(arena, "p%u", variable - VARIABLE_PREDICATES);
    }
    if (!is_callee_saved(abi, variable) ||
        (variable == APPLE_SCRATCH_CELL && conventions->platform == PLATFORM_APPLE)) {
        return NULL;
    }
    return variable >= GENERAL_CELLS ? format(arena, "d%u", (variable - GENERAL_CELLS) / 2)
           : variable == stack_cell(abi->set)
               ? "sp"
               : format(arena, "%c%u", abi->register_letter, variable);
}

static bool is_earlier(const Listing *listing, const Instruction *one, const Instruction *other) {
    bool is_own = listing_holds(listing, (Spot){one->section, one->address});
    return is_own == listing_holds(listing, (Spot){other->section, other->address})
               ? one->address < other->address
               : is_own;
}

static bool check_registers(Conventions *conventions, const Listing *listing,
                            const RegisterFates *fates) {
    const Instruction *first = NULL;
    StringList names = {0};
    for (unsigned variable = 0; variable < VARIABLE_FLAGS; variable++) {
        const Instruction *cause = fate_change(&fates->of[variable]);
        const char *name = cause ? kept_register(conventions, variable) : NULL;
        if (name) {
            first = !first || is_earlier(listing, cause, first) ? cause : first;
            strings_add_once(conventions->code->arena, &names, name);
        }
    }
    if (first) {
        add_breach(conventions, BREACH_LOST, first, NULL)->registers = names;
    }
    return first;
}

void convention_check(Conventions *conventions, Procedure *procedure, FunctionSummary *summary) {
    const MachineCode *code = conventions->code;
    const Listing *listing = procedure_listing(conventions->graph, procedure);
    conventions->procedure = procedure;
    conventions->summary = summary;
    if (code->reserves_x18 && conventions->abi->set == SET_A64 && summary->is_hand_written) {
        check_platform_register(conventions, listing);
    }
    if (!procedure->is_exported || !procedure->function->symbols.count) {
        return;
    }
    const RegisterFates *fates =
        fates_of_procedure(&conventions->finder, procedure, &(LiftInspector){conventions, inspect});
    if (fates->returns_streaming) {
        check_streaming(conventions, listing);
    }
    if (!check_registers(conventions, listing, fates) && fates->unfollowed &&
        summary->is_hand_written) {
        PUSH(code->arena, summary->breaches,
             (Breach){BREACH_UNREAD, summary->span, "", unfollowed_phrases[fates->unfollowed]});
    }
    bool is_hidden = procedure->function->symbols.items[0]->visibility != STV_DEFAULT;
    bool is_helper =
        summary->breaches.count && (only_assembly_calls(conventions->graph, procedure) ||
                                    (is_hidden && takes_private_arguments(listing)));
    EACH (breach, summary->breaches) {
        breach->is_of_helper = is_helper;
    }
}
