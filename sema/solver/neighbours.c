#include "sema/solver/neighbours.h"

#include "sema/solver/regions.h"

typedef struct {
    int64_t offset, end; /* an address that is taken may lead to all that lies above it */
    bool is_load, is_passed;
} Touch;

/* Each operand that is the address of a place in the variable. */
typedef struct {
    const ProjectFunction *user, *variable;
    SsaValue at;
    size_t operand;
} TouchFinder;

static bool is_address_in(const TouchFinder *finder, const SsaInstruction *address) {
    const FunctionList *targets =
        address->opcode == SSA_ADDRESS ? finder->user->targets[address->a] : NULL;
    return targets && targets->count && targets->items[0] == finder->variable;
}

static bool next_touch(TouchFinder *finder, Touch *touch) {
    const SsaBody *body = &finder->user->summary->body;
    for (; finder->at < body->instructions.count; finder->at++, finder->operand = 0) {
        const SsaInstruction *reader = ssa_at(body, finder->at);
        while (finder->operand < ssa_operand_count(reader)) {
            bool is_access =
                !finder->operand && (reader->opcode == SSA_LOAD || reader->opcode == SSA_STORE);
            const SsaInstruction *address =
                ssa_at(body, ssa_operand(body, reader, finder->operand++));
            if (is_address_in(finder, address)) {
                int64_t offset = (int32_t)address->b;
                *touch =
                    (Touch){offset, is_access ? offset + reader->type.bits / 8 : NO_END,
                            is_access && reader->opcode == SSA_LOAD, reader->opcode == SSA_CALL};
                return true;
            }
        }
    }
    return false;
}

static bool meets(Touch touch, int64_t offset, int64_t end) {
    return touch.offset < end && offset < touch.end;
}

static bool is_set_by_test(const Slice *slice, const Symbol *variable, Touch touch) {
    EACH (user, variable->function->users) {
        TouchFinder finder = {*user, variable->function};
        for (Touch own; symbol_of(slice, *user)->is_prober && next_touch(&finder, &own);) {
            if (!own.is_load && meets(touch, own.offset, own.end)) {
                return true;
            }
        }
    }
    return false;
}

static bool may_meet_answers(const Slice *slice, const Symbol *variable, Touch touch) {
    const Region *region = &variable->region;
    const ProjectFunction *function = variable->function;
    EACH (answer, region->answers) {
        if (meets(touch, answer->offset, answer->end)) {
            return true;
        }
    }
    EACH (pointer, function->summary->body.relocations) {
        const FunctionList *targets = function->targets[pointer->reference];
        if (meets(touch, pointer->offset, pointer->offset + 1) && targets->count &&
            symbol_is_relevant(symbol_of(slice, targets->items[0]))) {
            return true;
        }
    }
    /* Before a round has shown where they go, they may be in whatever a test stores. */
    return !region->answers.count && is_set_by_test(slice, variable, touch);
}

static bool is_narrow_load(const Slice *slice, Touch touch) {
    return touch.is_load &&
           touch.end - touch.offset < (slice->program->arch->id == ARCH_ARM32 ? 4 : 8);
}

bool has_known_touches(const Symbol *user, const Symbol *variable) {
    const FunctionSummary *summary = variable->function->summary;
    return summary->is_built && summary->kind == SUMMARY_VARIABLE &&
           user->function->summary->body.blocks.count;
}

OffsetList places_exposed(Arena *arena, const Slice *slice, const Symbol *user,
                          const Symbol *variable) {
    OffsetList places = {0};
    TouchFinder finder = {user->function, variable->function};
    for (Touch touch; variable->region.is_hot && next_touch(&finder, &touch);) {
        Touch reach = {touch.offset, touch.is_passed ? touch.offset + 1 : touch.end};
        if (!is_narrow_load(slice, touch)) {
            bool may_hit = !touch.is_load && may_meet_answers(slice, variable, reach);
            PUSH(arena, places, may_hit ? NO_END : touch.offset);
        }
    }
    return places;
}

Concern concern_of(const Slice *slice, const Symbol *user, const Symbol *variable) {
    if (!has_known_touches(user, variable) || variable->region.is_in_doubt) {
        return CONCERN_ANSWERS;
    }
    Concern concern = CONCERN_NONE;
    TouchFinder finder = {user->function, variable->function};
    for (Touch touch; next_touch(&finder, &touch);) {
        if (may_meet_answers(slice, variable, touch)) {
            return CONCERN_ANSWERS;
        }
        concern = is_narrow_load(slice, touch) ? concern : CONCERN_NEIGHBOURS;
    }
    return concern;
}

Symbol *neighbour_at(const Slice *slice, const Symbol *from, int32_t *offset) {
    const FunctionSummary *own = from && from->function ? from->function->summary : NULL;
    if (!own || !own->address || (*offset >= 0 && (uint32_t)*offset < own->body.size)) {
        return NULL;
    }
    uint64_t address = own->address + (uint64_t)(int64_t)*offset;
    EACH (symbol, slice->symbols) {
        const FunctionSummary *other = (*symbol)->function ? (*symbol)->function->summary : NULL;
        if (other && other->address && address - other->address < other->body.size &&
            equal(other->span.file, own->span.file)) {
            *offset = (int32_t)(address - other->address);
            return *symbol;
        }
    }
    return NULL;
}

bool is_row_behind(const Symbol *table, size_t reference) {
    const FunctionSummary *summary = table->function->summary;
    return summary->is_built && summary->kind != SUMMARY_FUNCTION &&
           reference >= summary->body.relocations.count;
}

bool is_way_to_answers(const Symbol *holder, const Symbol *target) {
    return target && target->region.holds_flags && holder->function &&
           holder->function->summary->is_built && holder->region.is_hot &&
           symbol_is(holder, SUMMARY_VARIABLE);
}
