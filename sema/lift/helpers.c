#include "sema/lift/helpers.h"

enum { DEEPEST_HELPER = 16 };

static bool may_use_stack(const Abi *abi, const Instruction *instruction) {
    return !instruction->is_skimmed || abi->set != SET_A64 ||
           word_may_name((Word){abi->set, instruction->bits}, 1U << stack_cell(abi->set));
}

RegisterSaves register_saves_in(Decoder *decoder, const Abi *abi, InstructionList instructions) {
    RegisterSaves saves = {0};
    EACH (instruction, instructions) {
        WrittenCells cells = instruction_writes(decoder, instruction);
        saves.written.general |= cells.general;
        saves.written.vector |= cells.vector;
        if (operands_of(instruction->decoded)->access.stores && may_use_stack(abi, instruction)) {
            instruction_unskim(decoder, instruction);
            const Operands *store = operands_of(instruction->decoded);
            if (store->access.base == stack_cell(abi->set)) {
                saves.stored.general |= store->read_general;
                saves.stored.vector |= store->read_vector;
                saves.stores_on_stack = true;
            }
        }
    }
    return saves;
}

static bool takes_stack_address(Decoder *decoder, const Abi *abi, InstructionList instructions) {
    EACH (instruction, instructions) {
        if (may_use_stack(abi, instruction)) {
            instruction_unskim(decoder, instruction);
            const Operands *operands = operands_of(instruction->decoded);
            if (!operands->access.size && operands->read_general >> stack_cell(abi->set) & 1) {
                return true;
            }
        }
    }
    return false;
}

static bool is_assembly(const ProcedureGraph *graph, const Procedure *procedure) {
    return procedure_is_hand_written(graph, procedure) || procedure_lacks_unwinding(procedure);
}

/* What a linked file exports is held to the convention by a rule of its own. */
static const HelperEffects *effects_of(ProcedureGraph *graph, Procedure *procedure,
                                       unsigned depth) {
    procedure = procedure->whole;
    HelperEffects *effects = &procedure->as_helper;
    if (effects->is_known || procedure->never_returns || procedure->is_toolchain ||
        depth > DEEPEST_HELPER || (procedure->is_exported && !procedure->image->is_object)) {
        return effects;
    }
    effects->is_known = true;
    const Abi *abi = abi_of(procedure->image);
    Decoder *decoder = graph->listing.decoder;
    uint32_t stack = 1U << stack_cell(abi->set);
    Arena scratch = {0};
    InstructionList list = {0};
    instructions_skim(&scratch, decoder, procedure->image, procedure->function, &list);
    RegisterSaves saves = register_saves_in(decoder, abi, list);
    effects->has_frame = saves.written.general & stack;
    effects->may_write_stack =
        saves.stores_on_stack || (!effects->has_frame && takes_stack_address(decoder, abi, list));
    arena_close(&scratch);
    for (size_t index = 0; is_assembly(graph, procedure) && index < procedure->callees.count;
         index++) {
        const HelperEffects *inner = effects_of(graph, procedure->callees.items[index], depth + 1);
        saves.written.general |= inner->changed;
        effects->may_write_stack |= inner->may_write_stack && !inner->has_frame;
    }
    effects->changed = saves.written.general & abi->kept_general & ~saves.stored.general & ~stack;
    return effects;
}

uint32_t helper_changes(ProcedureGraph *graph, Procedure *callee) {
    return effects_of(graph, callee, 0)->changed;
}

/* How far a function reaches beyond a frame of its own is not worked out. */
bool helper_shares_frame(ProcedureGraph *graph, Procedure *callee, const Procedure *caller) {
    const HelperEffects *effects = effects_of(graph, callee, 0);
    return effects->may_write_stack &&
           (!effects->has_frame ||
            (caller && is_assembly(graph, caller) && is_assembly(graph, callee)));
}
