#include "sema/solver/solver.h"

void solver_depend(Solver *solver, ActivationList *readers, Activation *reader) {
    Round *round = solver->round;
    const uintptr_t key[] = {(uintptr_t)readers, (uintptr_t)reader};
    if ((readers->count && LAST(*readers) == reader) ||
        map_get_bytes(&round->dependencies, key, sizeof key)) {
        return;
    }
    map_put_bytes(&round->arena, &round->dependencies, key, sizeof key, reader);
    PUSH(&round->arena, *readers, reader);
}

void solver_enqueue(Solver *solver, Activation *activation) {
    if (!activation->is_queued) {
        activation->is_queued = true;
        PUSH(&solver->round->arena, solver->round->queue, activation);
    }
}

const Value *solver_address(Solver *solver, const Symbol *owner, uint32_t index, uint32_t addend) {
    const Reference *reference = &owner->function->summary->references.items[index];
    const FunctionList *targets = owner->function->targets[index];
    if (reference->kind == REFERENCE_UNREAD) {
        return value_unknown(
            &solver->values, 64, ORIGIN_DOUBT,
            solver_cause(solver, CAUSE_UNREAD, reference->symbol, reference->span));
    }
    if (!targets->count) {
        /* It may be weak, and so null. */
        Atom atom =
            atom_pointer(symbol_external(&solver->slice, reference)->object, (int32_t)addend);
        atom.is_vague = true;
        return value_of_atom(&solver->values, atom);
    }
    const Symbol *first = symbol_of(&solver->slice, targets->items[0]);
    bool is_code = symbol_is(first, SUMMARY_FUNCTION);
    size_t count = is_code ? targets->count : 1;
    CauseId rivals = count > 1 ? symbol_cause(solver, CAUSE_RIVALS, first) : 0;
    for (size_t each = 0; each < count; each++) {
        const Symbol *target = symbol_of(&solver->slice, targets->items[each]);
        Atom atom = atom_pointer(target->object, is_code ? 0 : (int32_t)addend);
        /* Pointers to a variable are all equal, so that a store through one replaces its value. */
        if (symbol_leads(target) && !symbol_is(target, SUMMARY_VARIABLE)) {
            atom.mention = owner->first_mention + index;
        }
        atom_cap_grade(&atom, rivals ? GRADE_DOUBTED : GRADE_SURE, rivals);
        bag_add(&solver->values, atom);
    }
    return bag_finish(&solver->values)->everywhere;
}
