/* A worklist over the places that branches lead to. A helper is followed anew for each chain of
 * calls that reaches it. */
#include "sema/machine/preservation.h"

#include "sema/machine/toolchain.h"

enum { DEEPEST_CALL = 6, MOST_STEPS = 2 * 1000 * 1000, MOST_POINTS = 20 * 1000 };

typedef struct Caller Caller;
struct Caller {
    Caller *outer;
    const ImageSection *section;
    uint64_t return_address, callee, depth;
    /* The fields above are its key. */
    Held stack;
    bool has_balanced_return;
};

typedef struct {
    Caller *caller;
    Spot place;
    Holdings holdings;
    bool is_guessed; /* only a jump whose targets were guessed leads here */
    bool is_queued;
} Point;

typedef struct {
    Listings *listings;
    Arena arena;
    const Abi *abi;
    InstructionSet set; /* SET_A32 stands for T32 too */
    const ImageSection *section;
    uint64_t start, end; /* of a stretch; equal for a function */
    Map points_by_key, callers;
    LIST(Point *) points, queue;
    LIST(Point) unbalanced_returns; /* of helpers */
    size_t steps;
    bool trusts_compiler; /* not in a file of assembly that a compiler wrote */
    bool is_settled;      /* the last round, in which the exits are judged */
    CellSet excused;      /* on any path, for a save and its restore may lie behind the same test */
    Changes changes;
    /* A return that leaves the stack moved counts only if all do: it may be that of a helper that
     * shares the function's code. */
    Changes unbalanced;
    bool has_balanced_exit;
    bool has_guessed; /* if that led to no exit, the guess was wrong */
    Doubt doubt;
} Walk;

CellSet callee_saved_cells(const Abi *abi) {
    return abi->kept_general | (CellSet)abi->kept_vectors << GENERAL_CELLS;
}

static bool is_stretch(const Walk *walk) {
    return walk->start != walk->end;
}

/* It keeps the convention, and need not be followed. */
static bool is_compiled(const Walk *walk, Spot place) {
    const Image *image = walk->listings->image;
    const ImageFunction *function = image_function_at(image, place.section, place.address);
    return walk->trusts_compiler && function && !image_function_is_assembly(image, function);
}

static bool is_followed(const Walk *walk, Spot place) {
    if (is_stretch(walk)) {
        return place.section == walk->section && place.address >= walk->start &&
               place.address < walk->end;
    }
    return section_is_code(place.section) && !is_compiled(walk, place);
}

static void add_doubt(Walk *walk, Doubt doubt) {
    walk->doubt = doubt > walk->doubt ? doubt : walk->doubt;
}

/* Execution goes on where it cannot be followed, and what is changed may or may not be restored. */
static void lose_track(Walk *walk, const Point *point) {
    CellSet kept = callee_saved_cells(walk->abi);
    for (unsigned cell = 0; cell < CELL_COUNT && walk->is_settled && !point->is_guessed; cell++) {
        if (kept & CELL_BIT(cell) && point->holdings.causes[cell]) {
            add_doubt(walk, DOUBT_JUMP);
        }
    }
}

static void leave(Walk *walk, const Point *point, bool returns) {
    const Holdings *holdings = &point->holdings;
    unsigned stack = stack_cell(walk->set);
    bool is_unbalanced =
        holdings->cells[stack].kind == HELD_ORIGINAL && holdings->cells[stack].number;
    /* A jump that leaves a frame behind goes to a helper that ends the function. */
    if (!walk->is_settled || (is_unbalanced && (!returns || point->is_guessed))) {
        lose_track(walk, point);
        return;
    }
    Changes *changes = is_unbalanced && !is_stretch(walk) ? &walk->unbalanced : &walk->changes;
    walk->has_balanced_exit |= changes == &walk->changes;
    CellSet kept = callee_saved_cells(walk->abi);
    for (unsigned cell = 0; cell < HELD_CELLS; cell++) {
        bool may_be_restored =
            holdings->cells[cell].kind == HELD_MAYBE && holdings->saved & CELL_BIT(cell);
        may_be_restored |= (walk->excused & holdings->unsure & CELL_BIT(cell)) != 0;
        if (may_be_restored && holdings->causes[cell] && kept & CELL_BIT(cell) && !is_unbalanced) {
            add_doubt(walk, DOUBT_MEMORY);
        }
        if (!changes->causes[cell] && !may_be_restored && (cell != stack || is_unbalanced)) {
            changes->causes[cell] = holdings->causes[cell];
        }
    }
}

static void reach(Walk *walk, const Point *from, Spot place) {
    uint64_t key[] = {(uintptr_t)from->caller, (uintptr_t)place.section, place.address};
    Point *point = map_get_bytes(&walk->points_by_key, key, sizeof key);
    if (walk->is_settled) {
        return;
    }
    bool is_changed = !point;
    if (point) {
        is_changed = holdings_join(&point->holdings, &from->holdings, walk->set) ||
                     (point->is_guessed && !from->is_guessed);
        point->is_guessed &= from->is_guessed;
    } else {
        point = arena_copy(&walk->arena, from, sizeof *from);
        point->place = place;
        point->is_queued = false;
        map_put_bytes(&walk->arena, &walk->points_by_key, key, sizeof key, point);
        PUSH(&walk->arena, walk->points, point);
    }
    if (is_changed && !point->is_queued) {
        point->is_queued = true;
        PUSH(&walk->arena, walk->queue, point);
    }
}

static bool may_be_return_address(const Walk *walk, const Holdings *holdings, Held held) {
    unsigned link = link_cell(walk->set);
    return held_is_original(held, link) ||
           (held.kind == HELD_MAYBE && holdings->saved & CELL_BIT(link));
}

static void resume(Walk *walk, Point point) {
    const Caller *caller = point.caller;
    point.caller = caller->outer;
    reach(walk, &point, (Spot){caller->section, caller->return_address});
}

/* A helper that shares its caller's code seems able to run the caller's epilogue. So a return that
 * moves the stack is put off, and counts only if the helper has no other. */
static void return_to(Walk *walk, Point point, Caller *caller) {
    Held stack = point.holdings.cells[stack_cell(walk->set)];
    point.caller = caller;
    if (stack.kind != HELD_ORIGINAL || caller->stack.kind != HELD_ORIGINAL ||
        stack.number == caller->stack.number) {
        caller->has_balanced_return = true;
        resume(walk, point);
    } else if (!caller->has_balanced_return && !walk->is_settled) {
        PUSH(&walk->arena, walk->unbalanced_returns, point);
    }
}

static void jump(Walk *walk, const Point *point, Spot place) {
    for (Caller *caller = point->caller; caller; caller = caller->outer) {
        if (caller->section == place.section && caller->return_address == place.address) {
            return_to(walk, *point, caller);
            return;
        }
    }
    const Holdings *holdings = &point->holdings;
    if (is_followed(walk, place)) {
        reach(walk, point, place);
    } else if (is_stretch(walk) ||
               may_be_return_address(walk, holdings, holdings->cells[link_cell(walk->set)])) {
        leave(walk, point, is_stretch(walk));
    } else if (point->caller) {
        return_to(walk, *point, point->caller);
    } else {
        lose_track(walk, point);
    }
}

static Spot place_of(const Walk *walk, Held held) {
    const ImageSection *sections = walk->listings->image->sections.items;
    return held.kind == HELD_CODE || held.kind == HELD_TABLE
               ? (Spot){&sections[held.cell], (uint32_t)held.number & ~1U}
               : (Spot){0};
}

/* A function of another file may be a helper that keeps more than it must. */
static void call_unseen(Walk *walk, Holdings *holdings, const Instruction *call) {
    CellSet kept = callee_saved_cells(walk->abi) | walk->abi->untouched;
    for (unsigned cell = 0; cell < HELD_CELLS; cell++) {
        bool holds_original = held_is_original(holdings->cells[cell], cell);
        if (!(kept & CELL_BIT(cell)) &&
            (is_stretch(walk) || holds_original || cell == link_cell(walk->set))) {
            holdings_write(holdings, cell, (Held){0}, call);
        }
    }
}

static bool is_recursive(const Caller *caller, Spot callee) {
    while (caller && caller->callee != callee.address) {
        caller = caller->outer;
    }
    return caller != NULL;
}

static void call(Walk *walk, Point *point, const Instruction *instruction, Spot callee) {
    Spot next = {instruction->section,
                 instruction->address + word_size(instruction->decoded->word)};
    Caller caller = {point->caller, next.section, next.address, callee.address,
                     point->caller ? point->caller->depth + 1 : 1};
    bool is_entered = is_followed(walk, callee);
    if (!is_entered || caller.depth > DEEPEST_CALL || is_recursive(point->caller, callee)) {
        call_unseen(walk, &point->holdings, instruction);
        add_doubt(walk, is_entered && caller.depth > DEEPEST_CALL ? DOUBT_JUMP : DOUBT_NONE);
        /* A call that ends a function does not return. */
        const Image *image = walk->listings->image;
        if (is_stretch(walk) || image_function_at(image, next.section, next.address) ==
                                    image_function_at(image, next.section, instruction->address)) {
            jump(walk, point, next);
        }
        return;
    }
    point->caller = map_get_bytes(&walk->callers, &caller, offsetof(Caller, stack));
    if (!point->caller) {
        point->caller = arena_copy(&walk->arena, &caller, sizeof caller);
        map_put_bytes(&walk->arena, &walk->callers, &caller, offsetof(Caller, stack),
                      point->caller);
    }
    point->caller->stack = point->holdings.cells[stack_cell(walk->set)];
    holdings_write(&point->holdings, link_cell(walk->set), held_code(walk->listings->image, next),
                   instruction);
    reach(walk, point, callee);
}

/* Through a table, which may lead to any code of the function that nothing else leads to. */
static void jump_by_guess(Walk *walk, Point *point, const Listing *listing) {
    const Blocks *blocks = listings_blocks(walk->listings, listing);
    if (!blocks->orphans.count) {
        jump(walk, point, (Spot){0});
    }
    walk->has_guessed |= blocks->orphans.count > 0;
    point->is_guessed = true;
    EACH (address, blocks->orphans) {
        walk->steps++;
        jump(walk, point, (Spot){listing->function->section, *address});
    }
}

/* To each entry in turn. */
static void go_through_table(Walk *walk, const Point *point, const Instruction *instruction,
                             Held table) {
    Pointers entries = listings_table(walk->listings, place_of(walk, table));
    EACH (entry, entries) {
        Point copy = *point;
        Spot target = {entry->to.section, entry->to.address & ~(uint64_t)1};
        walk->steps++;
        if (instruction->decoded->flow.kind == FLOW_CALL_INDIRECT) {
            call(walk, &copy, instruction, target);
        } else {
            jump(walk, &copy, target);
        }
    }
}

static void note_table(Walk *walk, Holdings *holdings, const Operands *operands, Spot place) {
    if (place.section && !section_is_code(place.section) && operand_is_general(operands->items) &&
        listings_table(walk->listings, place).count) {
        Held table = held_code(walk->listings->image, place);
        table.kind = HELD_TABLE;
        holdings->cells[operands->items[0].cell] = table;
    }
}

static Held destination(const Walk *walk, const Holdings *holdings, const Operands *operands) {
    if (walk->set != SET_A64 && operands->written_general >> ARM32_PC & 1) {
        return holdings->cells[ARM32_PC];
    }
    bool is_named = operands->count && operand_is_general(&operands->items[0]);
    return operands->access.loads
               ? (Held){0}
               : holdings->cells[is_named ? operands->items[0].cell : link_cell(walk->set)];
}

/* Returns whether the next instruction follows at once. */
static bool execute(Walk *walk, Point *point, const Listing *listing,
                    const Instruction *instruction) {
    Holdings *holdings = &point->holdings;
    const Mention *mention = listing_mention(listing, instruction);
    FlowKind kind = instruction->decoded->flow.kind;
    const Operands *operands = operands_of(instruction->decoded);
    Held called = destination(walk, holdings, operands);
    holdings_step(holdings, listing->image, instruction, operands, mention);
    walk->excused |= holdings->excused;
    if (mention->kind == MENTION_ADDRESS) {
        note_table(walk, holdings, operands, mention->place);
    }
    if (kind == FLOW_NEXT || kind == FLOW_TRAP ||
        (!mention->place.section &&
         library_never_returns(place_name(listing->image, mention->place)))) {
        return kind == FLOW_NEXT;
    }
    Held target = destination(walk, holdings, operands);
    Held chosen = kind == FLOW_CALL_INDIRECT ? called : target;
    if (chosen.kind == HELD_TABLE && (kind == FLOW_CALL_INDIRECT || kind == FLOW_JUMP_INDIRECT)) {
        go_through_table(walk, point, instruction, chosen);
    } else if (kind == FLOW_CALL || kind == FLOW_CALL_INDIRECT) {
        call(walk, point, instruction, kind == FLOW_CALL ? mention->place : place_of(walk, called));
    } else if (kind == FLOW_JUMP || target.kind == HELD_CODE) {
        jump(walk, point, kind == FLOW_JUMP ? mention->place : place_of(walk, target));
    } else if (point->caller && kind == FLOW_RETURN &&
               !held_is_original(target, link_cell(walk->set))) {
        return_to(walk, *point, point->caller);
    } else if (kind == FLOW_RETURN || held_is_original(target, link_cell(walk->set))) {
        /* With another return address, it is a longjmp or a switch of contexts. */
        if (!is_stretch(walk) && may_be_return_address(walk, holdings, target)) {
            leave(walk, point, true);
        } else if (walk->is_settled && !point->is_guessed) {
            add_doubt(walk, DOUBT_JUMP);
        }
    } else {
        jump_by_guess(walk, point, listing);
    }
    return false;
}

static void run(Walk *walk, Point point) {
    Spot place = point.place;
    const ImageFunction *function =
        image_function_at(walk->listings->image, place.section, place.address);
    if (!function) {
        return;
    }
    const Listing *listing = listings_get(walk->listings, function);
    InstructionList list = listing->instructions;
    for (size_t index = instruction_index(list, place.address);
         index < list.count && list.items[index].address == place.address; index++) {
        const Instruction *instruction = &list.items[index];
        place.address += word_size(instruction->decoded->word);
        walk->steps++;
        if (instruction->is_conditional) {
            jump(walk, &point, place);
        }
        if (!execute(walk, &point, listing, instruction)) {
            return;
        }
        /* A system call that ends a function, as sigreturn does, does not return. */
        if (place.address == function->end && !is_stretch(walk) &&
            operands_mnemonic_is(operands_of(instruction->decoded), "svc")) {
            return;
        }
        if (instruction->is_conditional || place.address == function->end ||
            place.address == walk->end) {
            jump(walk, &point, place);
            return;
        }
    }
}

/* False if it was given up. */
static bool settle(Walk *walk) {
    size_t next = 0;
    size_t next_return = 0;
    while (walk->steps <= MOST_STEPS &&
           walk->points.count + walk->unbalanced_returns.count <= MOST_POINTS) {
        if (next < walk->queue.count) {
            Point *point = walk->queue.items[next++];
            point->is_queued = false;
            run(walk, *point);
        } else if (next_return < walk->unbalanced_returns.count) {
            const Point *point = &walk->unbalanced_returns.items[next_return++];
            if (!point->caller->has_balanced_return) {
                resume(walk, *point);
            }
        } else {
            return true;
        }
    }
    return false;
}

static Changes judge_exits(Walk *walk) {
    walk->is_settled = true;
    EACH (point, walk->points) {
        run(walk, **point);
    }
    Changes changes = walk->has_balanced_exit ? walk->changes : walk->unbalanced;
    if (walk->set != SET_A64) {
        changes.causes[ARM32_PC] = NULL;
    }
    add_doubt(walk, walk->has_guessed && !walk->has_balanced_exit ? DOUBT_JUMP : DOUBT_NONE);
    changes.doubt = walk->doubt;
    return changes;
}

static Changes follow(Walk *walk, Spot start) {
    walk->abi = abi_of(walk->listings->image);
    walk->set = walk->abi->set;
    Point first = {0};
    holdings_start(&first.holdings);
    reach(walk, &first, start);
    Changes changes = settle(walk) ? judge_exits(walk) : (Changes){.doubt = DOUBT_LENGTH};
    arena_close(&walk->arena);
    return changes;
}

Changes changes_of_function(Listings *listings, const ImageFunction *function) {
    bool trusts_compiler = image_function_is_assembly(listings->image, function);
    return follow(&(Walk){listings, .trusts_compiler = trusts_compiler},
                  (Spot){function->section, function->start});
}

Changes changes_of_stretch(Listings *listings, const ImageSection *section, uint64_t start,
                           uint64_t end) {
    Walk walk = {listings, .section = section, .start = start, .end = end};
    return start < end ? follow(&walk, (Spot){section, start}) : (Changes){0};
}
