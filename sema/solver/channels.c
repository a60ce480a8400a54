/* What a program hands to the system may come back to it: through its environment, or a pipe. */
#include "sema/solver/models.h"
#include "support/words.h"

#include <string.h>

static void add_name(Solver *solver, const ProjectFunction *function, size_t reference) {
    EACH (target, *function->targets[reference]) {
        Atom start = atom_pointer(symbol_of(&solver->slice, *target)->object, 0);
        const char *text = initial_string(solver, solver->arena, &start);
        if (text) {
            const char *name = copy_bytes(solver->arena, text, strcspn(text, "="));
            map_put(solver->arena, &solver->own_environment, name, name);
        }
    }
}

static void add_all_names(Solver *solver, const ProjectFunction *function) {
    for (size_t index = 0; index < function->summary->references.count; index++) {
        add_name(solver, function, index);
    }
}

/* A name that is computed may be any text of the function or of its callers. */
static void add_names_set_in(Solver *solver, const ProjectFunction *function) {
    const SsaBody *body = &function->summary->body;
    bool is_computed = false;
    EACH (call, body->instructions) {
        const SsaInstruction *callee =
            ssa_at(body, call->opcode == SSA_CALL && call->c ? call->a : 0);
        if (callee->opcode != SSA_ADDRESS ||
            !is_among(function->summary->references.items[callee->a].symbol, "setenv putenv")) {
            continue;
        }
        const SsaInstruction *name = ssa_at(body, ssa_list(body, call).items[0]);
        if (name->opcode == SSA_ADDRESS && function->targets[name->a]->count &&
            function->targets[name->a]->items[0]->summary->kind == SUMMARY_CONSTANT) {
            add_name(solver, function, name->a);
        } else {
            is_computed = true;
        }
    }
    if (is_computed) {
        add_all_names(solver, function);
        EACH (user, function->users) {
            add_all_names(solver, *user);
        }
    }
}

static bool is_set_by_program(Solver *solver, const char *name) {
    EACH (function,
          solver->knows_own_environment ? (FunctionList){0} : solver->slice.program->functions) {
        add_names_set_in(solver, *function);
    }
    solver->knows_own_environment = true;
    return map_get(&solver->own_environment, name);
}

void model_getenv(Frame *frame, const Symbol *symbol, Invocation call) {
    EACH_ATOM(part, atom, argument_of(frame, call, 0)) {
        const char *name = initial_string(frame->solver, scratch_of(frame), atom);
        if (name && is_set_by_program(frame->solver, name)) {
            give_results(frame, doubted(frame, 64, library_cause(frame, symbol)));
            return;
        }
    }
    CauseId cause = solver_cause(frame->solver, CAUSE_ENVIRONMENT, "", (Span){0});
    Atom text = atom_pointer(0, 0);
    atom_taint(&text, ORIGIN_OUTSIDE, cause);
    atom_cap_grade(&text, GRADE_ASSUMED, cause);
    give_results(
        frame, value_join(frame->values, frame->values->zero, value_of_atom(frame->values, text)));
}

static bool holds_flags(Frame *frame, const Atom *buffer, int64_t size) {
    const Symbol *variable = atom_symbol(frame, buffer);
    TrieEntryList cells = buffer->object ? cells_within(frame, &frame->flow.state, buffer->object,
                                                        buffer->offset, buffer->offset + size)
                                         : (TrieEntryList){0};
    EACH (cell, cells) {
        if (value_is_flags(cell->slot->value)) {
            return true;
        }
    }
    return variable && variable->region.holds_flags && variable->region.size <= size;
}

/* Machine code does not say where a buffer ends, so there only a short record is looked into. */
void model_write(Frame *frame, const Symbol *symbol, Invocation call) {
    enum { LONGEST_RECORD = 256 };
    Solver *solver = frame->solver;
    bool is_stream = equal(symbol->reference->symbol, "fwrite");
    const Value *buffer = argument_of(frame, call, !is_stream),
                *count = argument_of(frame, call, 2);
    count = is_stream
                ? value_apply(frame->values, SSA_MULTIPLY, 64, count, argument_of(frame, call, 1))
                : count;
    uint64_t size = 0;
    size = value_is_number(count, &size) && size <= LONGEST_RECORD ? size : NO_END;
    if (size != NO_END || (frame->symbol && !frame->symbol->function->summary->is_machine_code)) {
        memory_expose(frame, buffer, (int64_t)size, GRADE_DOUBTED);
        EACH_ATOM(part, atom, buffer) {
            if (!solver->has_sent_answers && holds_flags(frame, atom, (int64_t)size)) {
                solver->has_sent_answers = solver->round->is_unsure = true;
            }
        }
    }
    give_results(frame, frame->values->data);
}
