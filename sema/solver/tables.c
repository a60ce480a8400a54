/* Whoever gets a row of a table is meant to use that row, but could step to another. Outside code
 * is taken not to, if the row was picked for it. */
#include "sema/solver/atoms.h"
#include "sema/solver/frame.h"
#include "sema/solver/neighbours.h"

#include <stdlib.h>

enum { MOST_POINTERS_HANDED = 512 };

bool table_has_tests(const Solver *solver, const Symbol *table) {
    const ProjectFunction *function = table->function;
    for (size_t index = 0; index < function->summary->references.count; index++) {
        EACH (target, *function->targets[index]) {
            const Symbol *symbol = symbol_of(&solver->slice, *target);
            if (symbol_may_test(symbol) && symbol != table) {
                return true;
            }
        }
    }
    return symbol_is(table, SUMMARY_VARIABLE) && table->region.answers.count;
}

/* Machine code has no types, but the places that a pointer chooses among are rows. */
static Access row_at(const SsaBody *table, const Value *value, const Atom *row) {
    uint32_t size = table->row_size;
    if (size) {
        return access_at(row->offset - row->offset % (int64_t)size, size);
    }
    EACH_ATOM(part, other, value) {
        if (other->is_pointer && other->object == row->object) {
            size = common_divisor(size, (uint32_t)llabs((long long)other->offset - row->offset));
        }
    }
    return access_at(row->offset, size);
}

static Cond when_in_own_row(const Atom *row) {
    Grade grade = !row->stride                    ? GRADE_SURE
                  : row->origin == ORIGIN_BLURRED ? GRADE_DOUBTED
                                                  : grade_of_guess(row);
    return cond_graded(ALL_WORLDS, grade, row->cause);
}

void lose_rows_behind(Frame *frame, const Symbol *table) {
    const ProjectFunction *function = table->function;
    for (size_t end = function->summary->references.count; end && is_row_behind(table, end - 1);
         end--) {
        EACH (rows, *function->targets[end - 1]) {
            Atom start = atom_pointer(symbol_of(&frame->solver->slice, *rows)->object, 0);
            hand_on(frame, value_of_atom(frame->values, start),
                    (Handing){LINK_HANDED, .grade = GRADE_DOUBTED,
                              .why = symbol_cause(frame->solver, CAUSE_RUN_ON, table)});
        }
    }
}

bool hand_on_row(Frame *frame, const Value *value, const Atom *row, const Cond *when,
                 Handing handing) {
    Solver *solver = frame->solver;
    Symbol *table = atom_symbol(frame, row);
    const SsaBody *body = &table->function->summary->body;
    if (symbol_is(table, SUMMARY_FUNCTION) || !symbol_leads(table) || table->is_being_handed ||
        body->relocations.count > MOST_POINTERS_HANDED) {
        return false;
    }
    Access own = row_at(body, value, row);
    if (!own.size || own.size >= body->size) {
        return false;
    }
    if (table_has_tests(solver, table) && handing.grade > GRADE_DOUBTED) {
        handing.grade = GRADE_DOUBTED;
        handing.why = symbol_cause(solver, CAUSE_UNFOLLOWED_POINTER, table);
    }
    bool is_followed = handing.kind == LINK_ROOT || (handing.region && handing.region->is_hot);
    bool is_picked = is_followed && (value_tells_of_cpu(value) || row->offset);
    const Cond path = frame->flow.path, in_own = when_in_own_row(row);
    const Cond in_other = cond_graded(ALL_WORLDS, is_picked ? GRADE_ASSUMED : GRADE_DOUBTED,
                                      symbol_cause(solver, CAUSE_OTHER_ROW, table));
    if (row->stride) {
        frame->flow.path = *when;
        lose_rows_behind(frame, table);
    }
    table->is_being_handed = true;
    EACH (item, body->relocations) {
        bool is_own = row->stride || (own.offset <= item->offset && item->offset < own.end);
        frame->flow.path = cond_and(when, is_own ? &in_own : &in_other);
        hand_on(frame,
                initial_read(solver, table, access_at(item->offset, solver->pointer_size), 0),
                handing);
    }
    table->is_being_handed = false;
    frame->flow.path = path;
    return true;
}
