#include "sema/solver/inlining.h"
#include "sema/solver/levels.h"

enum { MOST_CELLS_SEARCHED = 64, MOST_POINTERS_FOLLOWED = 512 };

/* As a program's options are, with callbacks of which a few come to a test or a kernel. */
static bool is_long_and_far(const Symbol *table) {
    const FunctionSummary *summary = table->function->summary;
    return summary->body.relocations.count > MOST_POINTERS_FOLLOWED && !summary->is_built &&
           table->kernel_distance > 1 && table->system_distance > 1 && !table->region.answers.count;
}

static bool points_to_notable(Frame *frame, const Atom *atom, unsigned depth) {
    if (atom->member && member_at(&frame->solver->slice, atom->member)->is_hot) {
        return true;
    }
    if (!is_private(atom->object)) {
        const Symbol *symbol = atom_symbol(frame, atom);
        return symbol && symbol_is_relevant(symbol) && !is_long_and_far(symbol);
    }
    if (object_at(frame, atom->object)->is_notable || !depth) {
        return object_at(frame, atom->object)->is_notable;
    }
    TrieEntryList cells = cells_within(frame, &frame->flow.state, atom->object, INT32_MIN, NO_END);
    for (size_t index = 0; index < cells.count && index < MOST_CELLS_SEARCHED; index++) {
        const Value *value = cells.items[index].slot->value;
        if (value->has_pointer && is_notable(frame, value, depth - 1)) {
            return true;
        }
    }
    return false;
}

bool is_raw_answer(const Frame *frame, const Value *value) {
    bool may_be = value->origin == ORIGIN_DOUBT || value->has_pointer;
    EACH_ATOM(part, atom, may_be ? value : frame->values->nothing) {
        CauseId cause =
            is_private(atom->object) ? object_at(frame, atom->object)->cause : atom->cause;
        CauseKind kind = cause_at(&frame->solver->causes, cause)->kind;
        if (kind >= FIRST_RAW_CAUSE && kind <= LAST_RAW_CAUSE) {
            return true;
        }
    }
    return false;
}

bool is_notable(Frame *frame, const Value *value, unsigned depth) {
    if (is_raw_answer(frame, value)) {
        return true;
    }
    if (!value->has_pointer) {
        return value_tells_of_cpu(value) && value_is_flags(value);
    }
    EACH_ATOM(part, atom, value) {
        if (atom->is_pointer &&
            (points_to_notable(frame, atom, depth) ||
             (value_tells_of_cpu(value) && atom->object && !is_private(atom->object)))) {
            return true;
        }
    }
    return false;
}

static void escape(Frame *frame, uint32_t object) {
    if (!object_at(frame, object)->is_escaped) {
        object_at(frame, object)->is_escaped = true;
        frame->run->escape_count++;
    }
}

void hand_on(Frame *frame, const Value *value, Handing handing) {
    if (!value->has_pointer) {
        return;
    }
    Cond cap = cond_graded(ALL_WORLDS, handing.grade, handing.why);
    bool is_followed = handing.region && handing.region->is_hot;
    /* What gets a struct under a test may be there to note the answer, in any of its words. */
    bool is_to_record = frame->entered & ~cond_worlds(&frame->flow.path) & WORLD_MUTE;
    EACH_ATOM(part, atom, value) {
        Symbol *symbol = atom_symbol(frame, atom);
        if (!atom->is_pointer || !(part->worlds & cond_worlds(&frame->flow.path))) {
            continue;
        }
        if (is_private(atom->object)) {
            escape(frame, atom->object);
        }
        if (!symbol || !symbol->function || !symbol_is_relevant(symbol)) {
            continue;
        }
        if (symbol_is(symbol, SUMMARY_VARIABLE)) {
            /* Not every reader of a followed place is followed, so a table is judged here. */
            if (is_followed && !symbol_leads(symbol)) {
                continue;
            }
            /* What the root returns goes to code that writes none of our variables. */
            if (!is_followed && handing.kind != LINK_ROOT) {
                region_lose(frame->solver, &symbol->region, is_to_record ? NO_END : atom->offset);
            }
        }
        Cond when = when_atom(frame, part, atom);
        if (hand_on_row(frame, value, atom, &when, handing)) {
            continue;
        }
        if (symbol->is_being_handed) {
            /* One of its rows points to another, which may be a variable of its own. */
            Cond doubt = cond_graded(ALL_WORLDS, GRADE_DOUBTED,
                                     symbol_cause(frame->solver, CAUSE_OTHER_ROW, symbol));
            when = cond_and(&when, &doubt);
        }
        activate_open(frame, symbol, ACTIVATION_HANDED,
                      (Link){cond_and(&when, &cap),
                             .kind = handing.kind == LINK_ROOT ? LINK_HANDED : handing.kind,
                             .mention = atom->mention, .region = handing.region});
    }
}

void lose_track(Frame *frame, const Value *value) {
    if (value->has_pointer) {
        hand_on(
            frame, value,
            (Handing){LINK_HANDED, .grade = GRADE_DOUBTED,
                      .why = symbol_cause(frame->solver, CAUSE_UNFOLLOWED_POINTER, frame->symbol)});
    }
}

static bool forget_object(Atom *atom, const void *frame) {
    if (atom->is_pointer && is_private(atom->object)) {
        const HeapObject *object = object_at(frame, atom->object);
        /* Its members are found by their names, and the rest is not found. */
        atom->origin = ORIGIN_DATA;
        atom_taint(atom, object->origin == ORIGIN_BLURRED ? ORIGIN_DATA : object->origin,
                   object->cause);
        atom->object = 0;
        atom->offset -= atom->start;
        atom->start = 0;
        atom->is_vague = true;
    }
    return true;
}

const Value *make_shareable(Frame *frame, const Value *value) {
    bool has_private = false;
    EACH_ATOM(part, atom, value->has_pointer ? value : frame->values->nothing) {
        if (atom->is_pointer && is_private(atom->object)) {
            escape(frame, atom->object);
            has_private = true;
        }
    }
    return has_private ? value_change(frame->values, value, forget_object, frame) : value;
}

void publish(Frame *frame, Region *region, Access access, const Cond *when, const Value *value) {
    Cond path = frame->flow.path, absolute = cond_and(&frame->outer, when);
    value = frame->is_returning_answer ? beside_flags(frame, value) : value;
    frame->flow.path = *when;
    hand_on(frame, value, (Handing){LINK_STORE, region, GRADE_SURE});
    frame->flow.path = path;
    /* Only capable CPUs run a kernel and its callees, but the constants that they store are work.
     */
    bool is_work = !value_tells_of_cpu(value) &&
                   cond_worlds(&absolute) == cond_worlds(&frame->run->activation->reach);
    WriteKind kind = !is_work ? WRITE_USUAL : frame->is_leaving_choices ? WRITE_FINAL : WRITE_WORK;
    region_write(frame->solver, region, access, &absolute,
                 region->is_hot ? make_shareable(frame, value) : value, kind);
}

bool may_guard_others(const Frame *frame, const Value *value) {
    const Atom *atom = value->has_pointer ? value_atom(value) : NULL;
    const Symbol *symbol = atom ? atom_symbol(frame, atom) : NULL;
    if (symbol && symbol->function && symbol_is(symbol, SUMMARY_FUNCTION)) {
        /* In machine code, most functions near a test are no part of it. */
        return symbol_may_test(symbol) && (!symbol->function->summary->is_machine_code ||
                                           symbol->is_prober || symbol->gave_answer);
    }
    return value_tells_of_cpu(value) && value_is_flags(value);
}

typedef struct {
    const Value *whole;
    CauseId cause;
} Companions;

/* A pointer that only some CPUs get was chosen by a test already. */
static bool doubt_if_common(Atom *atom, const void *context) {
    const Companions *companions = context;
    Worlds having = 0;
    EACH_ATOM(part, other, companions->whole) {
        having |= other->object == atom->object ? part->worlds : 0;
    }
    if (having == value_worlds(companions->whole)) {
        atom_cap_grade(atom, GRADE_DOUBTED, companions->cause);
    }
    return true;
}

const Value *beside_flags(Frame *frame, const Value *value) {
    if (!value->has_pointer) {
        return value;
    }
    Companions companions = {value,
                             symbol_cause(frame->solver, CAUSE_UNFOLLOWED_POINTER, frame->symbol)};
    return value_change(frame->values, value, doubt_if_common, &companions);
}

void publish_unnamed(Frame *frame, const Value *value) {
    Solver *solver = frame->solver;
    bool is_answer =
        (value_tells_of_cpu(value) && value_is_flags(value)) || is_raw_answer(frame, value);
    if (value_is_flags(value) || (!value->has_pointer && !value->origin && is_under_test(frame))) {
        levels_note(solver, LEVEL_LOOSE, value, cond_worlds(&frame->flow.path));
    }
    if (is_answer && !solver->has_loose_answers) {
        solver->has_loose_answers = true;
        solver->round->is_unsure = true;
    }
    hand_on(frame, frame->is_returning_answer ? beside_flags(frame, value) : value,
            (Handing){LINK_HANDED, .grade = GRADE_SURE});
}

static Access access_of(const Slot *slot, int64_t offset) {
    return slot->is_pattern ? (Access){offset, offset + slot->size, 1, 1}
                            : access_at(offset, slot->size);
}

/* A frame of machine code escapes whole, with the addresses that were only spilled to it. They lose
 * their variables, but not the answers in them. */
static bool point_at_no_answer(Atom *atom, const void *frame) {
    const Symbol *symbol = atom_symbol(frame, atom);
    atom->offset = symbol && symbol_is(symbol, SUMMARY_VARIABLE) ? -1 : atom->offset;
    return true;
}

static void publish_escaped(Frame *frame, uint32_t object, const Slot *slot) {
    Cond path = frame->flow.path;
    const Value *value =
        object_at(frame, object)->holds_flags ? beside_flags(frame, slot->value) : slot->value;
    if (slot->member) {
        publish(frame, member_at(&frame->solver->slice, slot->member), access_of(slot, slot->inner),
                &path, value);
        return;
    }
    if (object_at(frame, object)->is_frame && value->has_pointer) {
        value = value_change(frame->values, value, point_at_no_answer, frame);
    }
    publish_unnamed(frame, value);
    if (value_tells_of_cpu(slot->value) && !slot->value->has_pointer) {
        object_at(frame, object)->origin = ORIGIN_DOUBT;
        object_at(frame, object)->cause = frame->values->blur;
    }
}

/* Where two branches meet, the state has the objects of both. */
static void publish_where_made(Frame *frame, uint32_t object, const Slot *slot) {
    const Cond path = frame->flow.path;
    if (object_at(frame, object)->made_in) {
        frame->flow.path = cond_within(&path, object_at(frame, object)->made_in);
    }
    publish_escaped(frame, object, slot);
    frame->flow.path = path;
}

void flush_escaped(Frame *frame, uint32_t kept) {
    State *state = &frame->flow.state;
    Execution *run = frame->run;
    while (state->escape_count != run->escape_count ||
           (state->escaped_in_use && state->escaped_in_use != kept)) {
        bool is_one =
            state->escape_count == run->escape_count && state->escaped_in_use != MANY_OBJECTS;
        TrieEntryList cells =
            trie_range(&run->heap, state->cells,
                       cell_key(is_one ? state->escaped_in_use : FIRST_PRIVATE, INT32_MIN),
                       is_one ? cell_key(state->escaped_in_use, INT32_MAX) : UINT64_MAX);
        frame->values->work += cells.count / 4;
        state->escape_count = run->escape_count;
        state->escaped_in_use = 0;
        EACH (entry, cells) {
            uint32_t object = (uint32_t)(entry->key >> 32);
            if (object == kept && object_at(frame, object)->is_escaped) {
                state->escaped_in_use = kept;
            } else if (object_at(frame, object)->is_escaped) {
                state->cells = trie_remove(&run->heap, state->cells, entry->key, entry->key);
                if (entry->slot->is_dirty) {
                    publish_where_made(frame, object, entry->slot);
                }
            }
        }
    }
}

static void publish_variable(Frame *frame, TrieEntry entry) {
    Symbol *variable = symbol_at(&frame->solver->slice, (uint32_t)(entry.key >> 32));
    int64_t offset = key_offset(entry.key);
    Cond path = frame->flow.path;
    publish(frame, &variable->region, access_of(entry.slot, offset), &path, entry.slot->value);
    Region *member =
        entry.slot->member ? member_at(&frame->solver->slice, entry.slot->member) : NULL;
    if (member) {
        Cond absolute = cond_and(&frame->outer, &path);
        region_write(frame->solver, member, access_of(entry.slot, entry.slot->inner), &absolute,
                     make_shareable(frame, entry.slot->value), WRITE_USUAL);
    }
}

static const Value *with_later_stores(Frame *frame, Symbol *variable, TrieEntry cell) {
    return value_join(frame->values, cell.slot->value,
                      region_read(frame->solver, frame->run->activation, &variable->region,
                                  access_at(key_offset(cell.key), cell.slot->size), READ_STORES));
}

/* A word that has left its first value gets that back only by a store, which the region has. Where
 * the first value is 0, the distinction seldom pays for the readers that it wakes. */
static bool may_have_left_first_value(Frame *frame, const Symbol *variable, const Slot *slot) {
    return variable->function && slot->size == variable->region.size && !slot->is_pattern &&
           initial_read(frame->solver, variable, access_at(0, slot->size), 0) !=
               frame->values->zero;
}

/* All are published, and those that the set names may hold anything that is stored in them. */
void flush_variables(Frame *frame, VariableSet variables) {
    State *state = &frame->flow.state;
    if (!state->has_dirty_variables && !variables) {
        return;
    }
    TrieHeap *heap = &frame->run->heap;
    TrieEntryList cells = trie_range(heap, state->cells, 0, cell_key(FIRST_PRIVATE - 1, INT32_MAX));
    frame->values->work += cells.count / 4;
    state->has_dirty_variables = false;
    state->stale |= variables;
    EACH (entry, cells) {
        Symbol *variable = symbol_at(&frame->solver->slice, (uint32_t)(entry->key >> 32));
        Slot clean = *entry->slot;
        clean.is_dirty = false;
        bool is_named = variable->own & variables;
        if (is_named && !may_have_left_first_value(frame, variable, &clean)) {
            state->cells = trie_remove(heap, state->cells, entry->key, entry->key);
        } else {
            clean.value = is_named ? with_later_stores(frame, variable, *entry) : clean.value;
            state->cells = trie_put(heap, state->cells, entry->key, clean);
        }
        if (entry->slot->is_dirty) {
            publish_variable(frame, *entry);
        }
    }
}

void forget_shared(Frame *frame, VariableSet variables) {
    if (variables) {
        flush_variables(frame, variables);
    }
    flush_escaped(frame, 0);
}

void keep_callbacks(Frame *frame, const Value *value) {
    Round *round = frame->solver->round;
    EACH_ATOM(part, atom, value->has_pointer ? value : frame->values->nothing) {
        const Symbol *symbol = atom_symbol(frame, atom);
        if (symbol && symbol_is(symbol, SUMMARY_FUNCTION) && symbol->names & ~round->of_callbacks) {
            round->of_callbacks |= symbol->names;
            EACH (waiter, round->waiters) {
                solver_enqueue(frame->solver, *waiter);
            }
        }
    }
}

void await_callbacks(Frame *frame) {
    Round *round = frame->solver->round;
    /* Without cells, it reads all that they store anyway. */
    if (~frame->flow.state.stale ||
        trie_floor(frame->flow.state.cells, cell_key(FIRST_PRIVATE - 1, INT32_MAX)).slot) {
        solver_depend(frame->solver, &round->waiters, frame->run->activation);
        if (round->of_callbacks) {
            flush_variables(frame, round->of_callbacks);
        }
    }
}

void allow_later_stores(Frame *frame, const Trie *before) {
    State *state = &frame->flow.state;
    TrieEntryList changed = trie_difference(&frame->run->heap, state->cells, before);
    EACH (entry, changed) {
        uint32_t object = (uint32_t)(entry->key >> 32);
        Symbol *variable = is_private(object) ? NULL : symbol_at(&frame->solver->slice, object);
        if (variable && state->stale & variable->own) {
            /* Only its own value is stored on this path. */
            if (entry->slot->is_dirty) {
                publish_variable(frame, *entry);
            }
            Slot slot = *entry->slot;
            slot.is_dirty = false;
            slot.value = with_later_stores(frame, variable, *entry);
            state->cells = trie_put(&frame->run->heap, state->cells, entry->key, slot);
        }
    }
}
