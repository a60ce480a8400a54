#include "sema/lift/region.h"

#include "sema/disassembly/toolchain.h"
#include "sema/formats/exceptions.h"
#include "sema/lift/fragments.h"

/* A label that so many functions jump to is lifted once, as a function, and not with each. */
enum { MANY_JUMPS = 16 };
enum { ENTRY, ORPHANS }; /* the first two blocks */

typedef struct {
    Arena *arena;
    RegionPlan *plan;
    CodeRegion region;
    Map by_instruction;
    size_t finished;  /* blocks */
    bool *is_covered; /* by instruction of the plan's own listing */
    uint32_t handler; /* where exceptions go if no table tells, or 0 */
    bool is_handler_used;
    const Listing *tabled;
    LandingPads pads; /* of that listing's function */
} RegionFinder;

static RegionBlock *block_at(const RegionFinder *finder, uint32_t number) {
    return &finder->region.blocks.items[number];
}

static uint32_t add_block(RegionFinder *finder, RegionBlock block) {
    PUSH(finder->arena, finder->region.blocks, block);
    return (uint32_t)finder->region.blocks.count - 1;
}

static void add_edge(RegionFinder *finder, uint32_t from, uint32_t to) {
    PUSH(finder->arena, block_at(finder, from)->successors, to);
}

static Instruction *instruction_of(const Listing *listing, uint64_t address) {
    size_t index = instruction_index(listing->instructions, address);
    return index < listing->instructions.count ? &listing->instructions.items[index] : NULL;
}

/* Other files call it, so it needs nothing of its caller's frame. */
static bool is_public_function(const RegionPlan *plan, Spot place) {
    const Procedure *procedure = procedure_at(plan->graph, plan->listing->image, place);
    return procedure && procedure->is_exported && image_start_at(procedure->image, place.address);
}

bool region_join(RegionPlan *plan, Spot place) {
    uint64_t key[] = {(uintptr_t)place.section, place.address};
    if (plan->end || map_get_bytes(&plan->joined, key, sizeof key) ||
        (plan->is_for_solver && is_public_function(plan, place)) ||
        !procedure_around(plan->graph, plan->listing->image, place)) {
        return false;
    }
    map_put_bytes(plan->arena, &plan->joined, key, sizeof key, plan);
    return true;
}

/* NULL if the place is outside the region. */
static const Listing *listing_for(const RegionFinder *finder, const Listing *from, Spot place) {
    const RegionPlan *plan = finder->plan;
    if (plan->end && (place.section != plan->listing->function->section ||
                      place.address < plan->entry || place.address >= plan->end)) {
        return NULL;
    }
    if (listing_holds(from, place) || listing_holds(plan->listing, place)) {
        return listing_holds(from, place) ? from : plan->listing;
    }
    Procedure *around = procedure_around(plan->graph, from->image, place);
    const Procedure *entered = around ? procedure_at(plan->graph, from->image, place) : NULL;
    uint64_t key[] = {(uintptr_t)place.section, place.address};
    bool is_called = entered && (entered == around || entered->callers.count >= MANY_JUMPS);
    return around && (plan->end || !is_called || map_get_bytes(&plan->joined, key, sizeof key))
               ? procedure_listing(plan->graph, around)
               : NULL;
}

static uint32_t block_for(RegionFinder *finder, const Listing *from, const Instruction *cause,
                          Spot place) {
    const Listing *listing = listing_for(finder, from, place);
    if (!listing) {
        return add_block(finder,
                         (RegionBlock){from, .end = END_LEAVE, .cause = cause, .target = place});
    }
    Instruction *first = instruction_of(listing, place.address);
    if (!first) {
        /* After a call, data shows that it does not return. A jump there goes to unread code. */
        bool is_jump = cause && instruction_end(cause) != place.address && !finder->plan->end &&
                       finder->plan->is_for_solver && cause->decoded->flow.kind != FLOW_CALL &&
                       cause->decoded->flow.kind != FLOW_CALL_INDIRECT;
        return add_block(
            finder, (RegionBlock){from, .end = is_jump ? END_LEAVE : END_STOP, .cause = cause});
    }
    uintptr_t key = (uintptr_t)first;
    const uint32_t *known = map_get_bytes(&finder->by_instruction, &key, sizeof key);
    if (known) {
        return *known;
    }
    uint32_t number = add_block(finder, (RegionBlock){listing, first, .cause = first});
    first->is_label = true;
    map_put_bytes(finder->arena, &finder->by_instruction, &key, sizeof key,
                  arena_copy(finder->arena, &number, sizeof number));
    return number;
}

static bool is_in_sled(const RegionFinder *finder, const Listing *listing,
                       const Instruction *last) {
    const Procedure *whole =
        procedure_around(finder->plan->graph, listing->image, (Spot){last->section, last->address});
    return whole && whole->has_sled;
}

static void go_on(RegionFinder *finder, uint32_t number, const Instruction *last) {
    const Listing *listing = block_at(finder, number)->listing;
    Spot next = {last->section, instruction_end(last)};
    bool is_lost = next.address == listing->function->end && !finder->plan->end &&
                   !runs_into_next(finder->plan->graph, listing) &&
                   !is_in_sled(finder, listing, last);
    add_edge(finder, number,
             is_lost ? add_block(finder, (RegionBlock){listing, .end = END_STOP, .cause = last})
                     : block_for(finder, listing, last, next));
}

static bool never_returns(const RegionFinder *finder, const Listing *listing,
                          const Instruction *call) {
    Spot callee = listing_mention(listing, call)->place;
    const Procedure *known = procedure_at(finder->plan->graph, listing->image, callee);
    return known ? known->never_returns && !known->is_resolver
                 : !callee.section && library_never_returns(place_name(listing->image, callee));
}

static void read_pads(RegionFinder *finder, const Listing *listing) {
    finder->tabled = listing;
    finder->pads.count = 0;
    if (finder->plan->is_for_solver &&
        !landing_pads_read(finder->arena, listing->image, listing->function, &finder->pads)) {
        finder->pads.count = 0;
    }
}

/* The block that goes on if the call throws, or 0. */
static uint32_t handler_for(RegionFinder *finder, const Listing *listing, const Instruction *call) {
    const Procedure *known =
        procedure_at(finder->plan->graph, listing->image, listing_mention(listing, call)->place);
    const Listing *fragment =
        finder->plan->is_for_solver
            ? fragment_called(finder->plan->graph, listing, listing_mention(listing, call)->place)
            : NULL;
    if ((known && known->atomic) || (fragment && !fragment_calls(fragment))) {
        return 0;
    }
    if (finder->tabled != listing) {
        read_pads(finder, listing);
    }
    EACH (site, finder->pads) {
        if (call->address >= site->start && call->address < site->end) {
            uint32_t landing =
                add_block(finder, (RegionBlock){listing, .cause = call, .is_landing = true});
            add_edge(finder, landing,
                     block_for(finder, listing, call, (Spot){call->section, site->pad}));
            return landing;
        }
    }
    finder->is_handler_used = finder->handler != 0;
    return finder->handler;
}

static void end_with_call(RegionFinder *finder, uint32_t number, const Instruction *call,
                          bool is_final, uint32_t handler) {
    if (is_final) {
        add_edge(finder, number, add_block(finder, (RegionBlock){.end = END_STOP, .cause = call}));
    } else {
        go_on(finder, number, call);
    }
    if (handler) {
        block_at(finder, number)->end = END_INVOKE;
        add_edge(finder, number, handler);
    }
}

static void end_with_computed_jump(RegionFinder *finder, uint32_t number, const Instruction *last) {
    RegionPlan *plan = finder->plan;
    uintptr_t key = (uintptr_t)last;
    ComputedJump *jump = map_get_bytes(&plan->jumps, &key, sizeof key);
    if (!jump) {
        jump = NEW(plan->arena, ComputedJump);
        jump->is_return = last->decoded->flow.kind == FLOW_RETURN;
        map_put_bytes(plan->arena, &plan->jumps, &key, sizeof key, jump);
    }
    block_at(finder, number)->end = END_COMPUTED;
    block_at(finder, number)->jump = jump;
    EACH (target, jump->targets) {
        add_edge(finder, number,
                 block_for(finder, block_at(finder, number)->listing, last, *target));
    }
}

/* Other conditional instructions become selections. */
static bool needs_own_block(const Instruction *instruction) {
    const Operands *operands = operands_of(instruction->decoded);
    return instruction->decoded->flow.kind != FLOW_NEXT || operands->access.loads ||
           operands->access.stores;
}

static bool have_one_condition(const Instruction *first, const Instruction *second) {
    const char *condition = operands_of(second->decoded)->condition;
    return first->is_in_it_block || second->is_in_it_block
               ? first->is_in_it_block && second->is_in_it_block &&
                     first->it_condition == second->it_condition
               : *condition && equal(condition, operands_of(first->decoded)->condition);
}

/* As with poplo and then blo, both run or neither, so they share a block. */
static bool shares_guard(const Listing *listing, const Instruction *instruction) {
    const Instruction *next = instruction + 1;
    if (instruction == &LAST(listing->instructions) ||
        next->address != instruction_end(instruction) ||
        instruction->decoded->flow.kind != FLOW_NEXT ||
        operands_of(instruction->decoded)->sets_flags) {
        return false;
    }
    FlowKind kind = next->decoded->flow.kind;
    return next->is_conditional && have_one_condition(instruction, next) &&
           (kind == FLOW_NEXT ||
            (kind == FLOW_JUMP && !operands_of(next->decoded)->written_general));
}

/* A way that is a block of its own can know what the selections before the test chose. */
static void part_ways(RegionFinder *finder, uint32_t number) {
    for (size_t way = 0; way < 2; way++) {
        RegionBlock test = *block_at(finder, number);
        uint32_t between = add_block(finder, (RegionBlock){test.listing, .cause = test.cause});
        add_edge(finder, between, test.successors.items[way]);
        test.successors.items[way] = between;
    }
}

static void end_with_test(RegionFinder *finder, uint32_t number, const Instruction *instruction) {
    const Listing *listing = block_at(finder, number)->listing;
    block_at(finder, number)->end = END_TEST;
    add_edge(
        finder, number,
        instruction->decoded->flow.kind == FLOW_JUMP
            ? block_for(finder, listing, instruction, listing_mention(listing, instruction)->place)
            : add_block(finder, (RegionBlock){listing, instruction, .cause = instruction,
                                              .is_guarded = true}));
    while (instruction_end(instruction) != finder->plan->end &&
           shares_guard(listing, instruction)) {
        instruction++;
    }
    go_on(finder, number, instruction);
}

static bool is_last_of_run(const RegionFinder *finder, const Listing *listing,
                           const Instruction *instruction) {
    return instruction == &LAST(listing->instructions) || instruction[1].is_label ||
           instruction[1].address != instruction_end(instruction) ||
           instruction[1].address == finder->plan->end;
}

/* Returns whether the instruction ends the block. */
static bool take(RegionFinder *finder, uint32_t number, const Instruction *instruction) {
    RegionBlock *block = block_at(finder, number);
    const Listing *listing = block->listing;
    FlowKind kind = instruction->decoded->flow.kind;
    block->cause = instruction;
    if (instruction->is_conditional && !block->is_guarded && needs_own_block(instruction)) {
        /* The branch of a low-overhead loop also counts, whichever way it goes. */
        block->count += kind == FLOW_JUMP && instruction->decoded->word.set == SET_T32 &&
                        operands_of(instruction->decoded)->written_general;
        end_with_test(finder, number, instruction);
        return true;
    }
    block->count++;
    block->has_selection |= instruction->is_conditional && !block->is_guarded;
    bool is_final = kind == FLOW_CALL && never_returns(finder, listing, instruction);
    uint32_t handler = kind == FLOW_CALL || kind == FLOW_CALL_INDIRECT
                           ? handler_for(finder, listing, instruction)
                           : 0;
    block = block_at(finder, number);
    if (kind == FLOW_JUMP) {
        add_edge(
            finder, number,
            block_for(finder, listing, instruction, listing_mention(listing, instruction)->place));
    } else if (kind == FLOW_RETURN || kind == FLOW_JUMP_INDIRECT) {
        end_with_computed_jump(finder, number, instruction);
    } else if (kind == FLOW_TRAP) {
        block->end = END_STOP;
    } else if (is_final || handler) {
        end_with_call(finder, number, instruction, is_final, handler);
    } else if (block->is_guarded ? instruction_end(instruction) == finder->plan->end ||
                                       !shares_guard(listing, instruction)
                                 : is_last_of_run(finder, listing, instruction)) {
        go_on(finder, number, instruction);
    } else {
        return false;
    }
    return true;
}

static void finish_blocks(RegionFinder *finder) {
    const Listing *own = finder->plan->listing;
    for (; finder->finished < finder->region.blocks.count; finder->finished++) {
        uint32_t number = (uint32_t)finder->finished;
        bool is_own = block_at(finder, number)->listing == own;
        for (const Instruction *at = block_at(finder, number)->first; at; at++) {
            finder->region.instruction_count++;
            if (is_own && finder->is_covered) {
                finder->is_covered[at - own->instructions.items] = true;
            }
            if (take(finder, number, at)) {
                break;
            }
        }
    }
}

/* A label that this misses costs only a second copy of the code up to the next one. */
static void mark_labels(const Listing *listing) {
    EACH (instruction, listing->instructions) {
        const CrossReference *mention =
            instruction->mention ? listing_mention(listing, instruction) : NULL;
        Instruction *target =
            mention && mention->kind == MENTION_BRANCH && listing_holds(listing, mention->place)
                ? instruction_of(listing, mention->place.address)
                : NULL;
        if (target) {
            target->is_label = true;
        }
    }
}

static void find_orphans(RegionFinder *finder, const Procedure *whole) {
    const Listing *own = finder->plan->listing;
    const ImageSection *section = own->function->section;
    EACH (part, whole->parts) {
        uint32_t number = block_for(finder, own, NULL, (Spot){section, (*part)->entry});
        if (finder->plan->enters_parts) {
            add_edge(finder, ENTRY, number);
        }
    }
    size_t first = finder->finished;
    finish_blocks(finder);
    for (uint32_t number = (uint32_t)first; number < finder->finished; number++) {
        const ComputedJump *jump = block_at(finder, number)->jump;
        finder->region.has_unread_jump |= jump && !jump->is_return && !jump->targets.count;
    }
    EACH (instruction, own->instructions) {
        if (!finder->is_covered[instruction - own->instructions.items] &&
            !is_filler(instruction->decoded) && instruction->decoded->flow.kind != FLOW_TRAP) {
            uint32_t number = block_for(finder, own, NULL, (Spot){section, instruction->address});
            PUSH(finder->arena, finder->region.orphans, number);
            finish_blocks(finder);
        }
    }
}

/* Returns whether some jump is taken to lead to them. */
static bool guess_jumps(RegionFinder *finder, uint32_t orphans) {
    bool has_guess = false;
    for (uint32_t number = 0; number < finder->finished; number++) {
        RegionBlock block = *block_at(finder, number);
        if (block.jump && block.jump->is_guessed && !block.jump->targets.count) {
            block_at(finder, number)->end = END_DOUBT;
            add_edge(finder, number, orphans);
            add_edge(finder, number,
                     add_block(finder, (RegionBlock){block.listing, .end = END_LEAVE,
                                                     .cause = block.cause}));
            has_guess = true;
        }
    }
    return has_guess;
}

/* A stack protector's check passes on every run that goes on. */
static void skip_stack_checks(RegionFinder *finder) {
    EACH (block, finder->region.blocks) {
        for (size_t way = 0; block->end == END_TEST && way < 2; way++) {
            const RegionBlock *next = block_at(finder, block->successors.items[way]);
            const CrossReference *mention = next->count && next->end != END_TEST
                                                ? listing_mention(next->listing, next->cause)
                                                : NULL;
            if (mention && mention->kind == MENTION_BRANCH &&
                equal(place_name(next->listing->image, mention->place), "__stack_chk_fail")) {
                block->end = END_JUMP;
                block->successors.items[0] = block->successors.items[1 - way];
                block->successors.count = 1;
            }
        }
    }
}

static void put_in_order(RegionFinder *finder) {
    typedef struct {
        uint32_t block, edge;
    } Visit;
    size_t count = finder->region.blocks.count;
    bool *is_seen = NEW_ARRAY(finder->arena, bool, count);
    bool *is_done = NEW_ARRAY(finder->arena, bool, count);
    Visit *path = NEW_ARRAY(finder->arena, Visit, count);
    uint32_t *order = NEW_ARRAY(finder->arena, uint32_t, count);
    size_t first = count;
    for (size_t depth = 1; depth;) {
        Visit *visit = &path[depth - 1];
        BlockNumbers successors = block_at(finder, visit->block)->successors;
        if (visit->edge == successors.count) {
            is_done[visit->block] = true;
            order[--first] = path[--depth].block;
            continue;
        }
        uint32_t next = successors.items[visit->edge++];
        PUSH(finder->arena, block_at(finder, next)->predecessors, visit->block);
        finder->region.has_loop |= is_seen[next] && !is_done[next];
        if (!is_seen[next]) {
            is_seen[next] = true;
            path[depth++] = (Visit){next};
        }
    }
    finder->region.order = (BlockNumbers){order + first, count - first};
}

static bool has_call(const Listing *listing) {
    EACH (instruction, listing->instructions) {
        FlowKind kind = instruction->decoded->flow.kind;
        if (kind == FLOW_CALL || kind == FLOW_CALL_INDIRECT) {
            return true;
        }
    }
    return false;
}

/* Orphans in compiled code are taken to handle exceptions that no table tells of, and others to be
 * entered somehow. */
CodeRegion region_find(Arena *arena, RegionPlan *plan) {
    const Listing *own = plan->listing;
    Spot entry = {own->function->section, plan->entry};
    const Procedure *whole = plan->end ? NULL : procedure_around(plan->graph, own->image, entry);
    bool is_whole = whole && whole->entry == plan->entry;
    RegionFinder finder = {arena, plan};
    finder.is_covered = is_whole ? NEW_ARRAY(arena, bool, own->instructions.count) : NULL;
    add_block(&finder, (RegionBlock){own});
    add_block(&finder, (RegionBlock){own});
    if (is_whole && plan->adopts_orphans && !procedure_is_hand_written(plan->graph, whole) &&
        has_call(own)) {
        finder.handler = add_block(&finder, (RegionBlock){own, .end = END_DOUBT});
        add_edge(&finder, finder.handler, ORPHANS);
        add_edge(&finder, finder.handler, add_block(&finder, (RegionBlock){.end = END_UNWIND}));
    }
    if (is_whole) {
        mark_labels(own);
        entry.address = own->instructions.count ? own->instructions.items[0].address : plan->entry;
    }
    add_edge(&finder, ENTRY, block_for(&finder, own, NULL, entry));
    finish_blocks(&finder);
    bool reaches_handler = finder.is_handler_used;
    if (is_whole) {
        find_orphans(&finder, whole);
    }
    block_at(&finder, ORPHANS)->successors = finder.region.orphans;
    block_at(&finder, ORPHANS)->end = finder.region.orphans.count ? END_JUMP : END_STOP;
    if (!guess_jumps(&finder, ORPHANS) && plan->adopts_orphans && !reaches_handler) {
        uint32_t gate = add_block(&finder, (RegionBlock){own, .end = END_DOUBT});
        add_edge(&finder, ENTRY, gate);
        add_edge(&finder, gate, ORPHANS);
        add_edge(&finder, gate, add_block(&finder, (RegionBlock){.end = END_STOP}));
    }
    skip_stack_checks(&finder);
    for (uint32_t number = 0, count = (uint32_t)finder.region.blocks.count; number < count;
         number++) {
        if (block_at(&finder, number)->end == END_TEST &&
            block_at(&finder, number)->has_selection) {
            part_ways(&finder, number);
        }
    }
    put_in_order(&finder);
    return finder.region;
}
