#include "sema/solver/explore.h"

#include "sema/solver/frame.h"
#include "sema/solver/roots.h"

static void drain(Solver *solver) {
    Round *round = solver->round;
    for (size_t next = 0; next < round->queue.count && !solver->is_exhausted; next++) {
        Activation *activation = round->queue.items[next];
        activation->is_queued = false;
        run_activation(solver, activation);
        solver->is_exhausted |= !round->is_blind && solver->values.work > solver->budget;
    }
    round->queue.count = 0;
}

void round_run(Solver *solver, Round *round, bool is_blind) {
    Slice *slice = &solver->slice;
    *round = (Round){.is_blind = is_blind};
    const uint64_t start = solver->values.work;
    solver->round = round;
    solver->round_bytes = 0;
    slice_update(slice);
    EACH (symbol, slice->symbols) {
        (*symbol)->context_count = 0;
        (*symbol)->work_in_place = 0;
        (*symbol)->is_activated = (*symbol)->region.is_lost = (*symbol)->region.is_exposed = false;
    }
    solver->values.work += slice->mentions.count / 8;
    round->is_mentioned = NEW_ARRAY(&round->arena, bool, slice->mentions.count + 1);
    round->is_looked_up = NEW_ARRAY(&round->arena, bool, slice->mentions.count + 1);
    round_trips_renew(solver);
    Rooting rooting = roots_find(solver);
    round->start = NEW(&round->arena, Activation);
    round->start->reach = cond_sure(ALL_WORLDS);
    do {
        solver_enqueue(solver, round->start);
        drain(solver);
    } while (!solver->is_exhausted && roots_add_assumed(&rooting));
    round->work = solver->values.work - start;
}

void round_close(Solver *solver) {
    EACH (region, solver->round->regions) {
        (*region)->contents = NULL;
    }
    arena_close(&solver->round->arena);
    solver->round = NULL;
}
