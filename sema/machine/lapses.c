#include "sema/machine/lapses.h"

#include <string.h>

static const char *const doubt_phrases[] = {
    [DOUBT_MEMORY] = "a register is restored on some paths only, or from a place that is not known",
    [DOUBT_JUMP] = "a jump, call or return could not be followed",
    [DOUBT_LENGTH] = "there are too many paths"};

static const char *register_name(Arena *arena, const Abi *abi, unsigned cell) {
    if (cell >= GENERAL_CELLS) {
        return format(arena, "d%u", (cell - GENERAL_CELLS) / 2);
    }
    return cell == stack_cell(abi->set) ? "sp" : format(arena, "%c%u", abi->register_letter, cell);
}

static Lapse lapse_at(const MachineCode *code, const Image *image, LapseKind kind,
                      const Instruction *cause) {
    const char *text = cause->decoded->text ? cause->decoded->text : "";
    return (Lapse){kind, code->locate(code->context, image, cause->section, cause->address),
                   copy_bytes(code->arena, text, strcspn(text, " ")),
                   code->describe
                       ? code->describe(code->context, image, cause->section, cause->address)
                       : NULL};
}

static void find_platform_register(const MachineCode *code, const Listing *listing,
                                   FunctionSummary *summary) {
    EACH (instruction, listing->instructions) {
        const Operands *operands = operands_of(instruction->decoded);
        if (operands->written_general >> PLATFORM_CELL & 1) {
            PUSH(code->arena, summary->lapses,
                 lapse_at(code, listing->image, LAPSE_RESERVED, instruction));
            return;
        }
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

bool is_hand_written(const MachineCode *code, const Routine *routine) {
    return code->is_source || image_function_is_assembly(routine->image, routine->function);
}

/* Code that has no name and that nothing leads to is data, as far as it is known. */
static bool only_assembly_calls(const MachineCode *code, const Routine *routine) {
    bool has_caller = false;
    EACH (each, routine->callers) {
        const Routine *caller = *each;
        if (!is_hand_written(code, caller)) {
            return false;
        }
        has_caller |=
            caller != routine && (caller->function->symbols.count || caller->callers.count);
    }
    return has_caller;
}

void lapses_find(const MachineCode *code, Listings *listings, const Routine *routine,
                 FunctionSummary *summary) {
    const Image *image = routine->image;
    const Listing *listing = listings_get(listings, routine->function);
    if (code->reserves_x18 && image->is_aarch64) {
        find_platform_register(code, listing, summary);
    }
    if (!routine->is_exported) {
        return;
    }
    Changes changes = changes_of_function(listings, routine->function);
    CellSet kept = callee_saved_cells(abi_of(image));
    const Instruction *first = NULL;
    StringList names = {0};
    for (unsigned cell = 0; cell < CELL_COUNT; cell++) {
        const Instruction *cause = kept & CELL_BIT(cell) ? changes.causes[cell] : NULL;
        if (cause) {
            bool is_own = listing_holds(listing, (Spot){cause->section, cause->address});
            bool is_first_own =
                first && listing_holds(listing, (Spot){first->section, first->address});
            first = !first || (is_own == is_first_own ? cause->address < first->address : is_own)
                        ? cause
                        : first;
            strings_add_once(code->arena, &names, register_name(code->arena, abi_of(image), cell));
        }
    }
    if (first) {
        bool is_hidden = routine->function->symbols.items[0]->visibility != STV_DEFAULT;
        bool is_helper =
            only_assembly_calls(code, routine) || (is_hidden && takes_private_arguments(listing));
        Lapse lapse = lapse_at(code, image, is_helper ? LAPSE_LOST_BY_HELPER : LAPSE_LOST, first);
        lapse.registers = names;
        PUSH(code->arena, summary->lapses, lapse);
    } else if (changes.doubt) {
        PUSH(code->arena, summary->lapses,
             (Lapse){LAPSE_UNREAD, summary->span, "", doubt_phrases[changes.doubt]});
    }
}
