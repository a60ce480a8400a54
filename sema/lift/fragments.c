#include "sema/lift/fragments.h"

enum { LONGEST_FRAGMENT = 48 };

static bool ends_run(const Instruction *instruction) {
    FlowKind kind = instruction->decoded->flow.kind;
    return kind != FLOW_NEXT && kind != FLOW_CALL && kind != FLOW_CALL_INDIRECT;
}

size_t fragment_length(const Listing *fragment) {
    InstructionList list = fragment->instructions;
    size_t count = 0;
    while (count < list.count && !ends_run(&list.items[count])) {
        count++;
    }
    return count + 1;
}

bool fragment_calls(const Listing *fragment) {
    for (size_t index = fragment_length(fragment); index-- > 0;) {
        FlowKind kind = fragment->instructions.items[index].decoded->flow.kind;
        if (kind != FLOW_NEXT && kind != FLOW_RETURN) {
            return true;
        }
    }
    return false;
}

static bool is_straight(const Listing *listing) {
    InstructionList list = listing->instructions;
    size_t count = fragment_length(listing);
    if (count > list.count || list.items[0].address != listing->function->start) {
        return false;
    }
    for (size_t index = 0; index < list.count; index++) {
        const Instruction *at = &list.items[index];
        bool is_next = !index || at->address == instruction_end(at - 1);
        if (index < count
                ? !is_next || (at->is_conditional && at->decoded->flow.kind != FLOW_NEXT) ||
                      (at->is_conditional && operands_of(at->decoded)->access.size)
                : !is_filler(at->decoded)) {
            return false;
        }
    }
    const Instruction *last = &list.items[count - 1];
    FlowKind kind = last->decoded->flow.kind;
    return kind == FLOW_RETURN || kind == FLOW_JUMP_INDIRECT ||
           (kind == FLOW_JUMP && !listing_holds(listing, listing_mention(listing, last)->place));
}

/* The registers, as masks, that a run of instructions has used so far. */
typedef struct {
    uint32_t needed, saved, written, unread;
    bool has_flags, has_unread_flags;
} RegisterUsage;

/* Returns false if only a fragment would have that instruction there. */
static bool note_usage(RegisterUsage *usage, const Operands *operands, FlowKind kind) {
    const uint32_t stack = 1U << stack_cell(operands->set), results = 3;
    uint32_t reads = operands->read_general, writes = operands->written_general;
    bool has_frame = (usage->written | writes) & stack;
    bool is_on_stack = operands->access.size && operands->access.base == stack_cell(operands->set);
    if ((reads & stack && !has_frame) || (*operands->condition && !usage->has_flags)) {
        return false;
    }
    usage->saved |= is_on_stack && operands->access.stores ? reads & ~usage->written : 0;
    usage->needed |= reads & ~usage->written & ~usage->saved;
    writes &= is_on_stack ? ~usage->saved | stack : UINT32_MAX;
    usage->unread =
        kind == FLOW_NEXT || kind == FLOW_RETURN ? (usage->unread & ~reads) | writes : 0;
    usage->written |= writes | (kind == FLOW_NEXT ? 0 : results);
    usage->has_flags |= operands->sets_flags;
    usage->has_unread_flags =
        operands->set == SET_A64 &&
        (operands->sets_flags || (usage->has_unread_flags && !*operands->condition));
    return true;
}

/* Clang's own scratch registers start at x8, and a fragment's caller may still read them. */
static bool keeps_convention(const Listing *listing) {
    enum { RESULTS = 0x3, CLANGS_SCRATCH = 0xFF00, A64_ARGUMENTS = 0x1FF, A32_ARGUMENTS = 0xF };
    const Abi *abi = abi_of(listing->image);
    RegisterUsage usage = {0};
    for (size_t index = 0, count = fragment_length(listing); index < count; index++) {
        Instruction instruction = listing->instructions.items[index];
        instruction_unskim(listing->decoder, &instruction);
        if (!note_usage(&usage, operands_of(instruction.decoded), instruction.decoded->flow.kind)) {
            return false;
        }
    }
    bool is_a64 = abi->set == SET_A64;
    uint32_t own =
        1U << stack_cell(abi->set) | 1U << link_cell(abi->set) | (is_a64 ? 0 : 1U << ARM32_PC);
    uint32_t left = usage.unread & ~(uint32_t)RESULTS & ~usage.saved;
    left |= usage.written & ((abi->kept_general & ~usage.saved) | (is_a64 ? CLANGS_SCRATCH : 0));
    return !((usage.needed & ~(uint32_t)(is_a64 ? A64_ARGUMENTS : A32_ARGUMENTS) & ~own) |
             (left & ~own)) &&
           !usage.has_unread_flags;
}

const Listing *fragment_called(ProcedureGraph *graph, const Listing *caller, Spot callee) {
    const Image *image = caller->image;
    Procedure *called =
        graph->is_source || !callee.section ? NULL : procedure_at(graph, image, callee);
    if (!called || called != called->whole || !called->size || called->size > LONGEST_FRAGMENT ||
        called->is_exported || called->is_taken || called->slots.count || called->parts.count ||
        called->is_toolchain || called->has_unknown_words || called->never_returns ||
        called->is_resolver || called->function == caller->function) {
        return NULL;
    }
    /* A kernel stays a function of its own. */
    const Procedure *own =
        procedure_around(graph, image, (Spot){caller->function->section, caller->function->start});
    if (!own || called->features & ~(own->features | image->arch->universal)) {
        return NULL;
    }
    const Listing *listing = procedure_listing(graph, called);
    return is_straight(listing) && !keeps_convention(listing) ? listing : NULL;
}
