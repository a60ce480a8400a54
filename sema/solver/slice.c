#include "sema/solver/slice.h"

#include "builtins/arch/arm/features.h"
#include "builtins/arch/arm/runtime_tests.h"
#include "sema/solver/neighbours.h"
#include "sema/solver/system.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

/* Instructions in the relevant functions. */
enum { SMALL_PROGRAM = 40000 };
/* Each instruction of a built file is dearer, as all its frames and arguments are followed. */
enum { BUILT_WEIGHT = 8 };
enum { FEW_MEMBER_USERS = 16, FEW_VARIABLE_USERS = 64 };

FeatureSet use_needs(const Project *project, const ProjectFunction *function,
                     const FeatureUse *use) {
    /* Under --for, an allowance stands in for the flags. */
    FeatureSet given =
        function->summary->enabled | (function->unit->target ? function->allowed : 0);
    bool is_accepted =
        use->is_requested || function->summary->is_machine_code || !use_lacks(use, given);
    return is_accepted || project->counts_rejected_calls ? use_lacks(use, function->unit->baseline)
                                                         : 0;
}

/* What flags-above-baseline reports is left to it. */
FeatureSet compiler_may_use(const ProjectFunction *function) {
    const FunctionSummary *summary = function->summary;
    FeatureSet meant = function->allowed | (summary->enabled & ~function->unit->enabled);
    return function->is_dispatched
               ? summary->emittable & meant & ~function->unit->arch->features->only_on_request &
                     ~function->unit->baseline
               : 0;
}

bool is_missing(const Reference *reference) {
    return (reference->kind == REFERENCE_CALL || reference->kind == REFERENCE_ADDRESS) &&
           !reference->is_test && !asks_the_system(reference->symbol);
}

static Symbol *add_symbol(Slice *slice, const char *name) {
    Symbol *symbol = NEW(slice->arena, Symbol);
    PUSH(slice->arena, slice->symbols, symbol);
    symbol->object = (uint32_t)slice->symbols.count;
    symbol->kernel_distance = symbol->test_distance = symbol->system_distance = FAR;
    symbol->region = (Region){name, symbol};
    return symbol;
}

Symbol *symbol_external(Slice *slice, const Reference *reference) {
    Symbol *symbol = map_get(&slice->externals, reference->symbol);
    if (!symbol) {
        symbol = add_symbol(slice, reference_name(reference));
        symbol->reference = reference;
        symbol->region.is_hot = true;
        symbol->names_missing = is_missing(reference);
        map_put(slice->arena, &slice->externals, reference->symbol, symbol);
    }
    return symbol;
}

uint32_t member_number(Slice *slice, const SsaMember *member) {
    struct {
        uint32_t owner_size, offset;
        char owner[240];
    } key = {member->owner_size, member->offset};
    /* A longer name shares its members with those that start alike, which only adds stores. */
    size_t length = strnlen(member->owner, sizeof key.owner);
    memcpy(key.owner, member->owner, length);
    length += 2 * sizeof(uint32_t);
    const uint32_t *known = map_get_bytes(&slice->member_numbers, &key, length);
    if (known) {
        return *known;
    }
    const char *dot = strchr(member->owner, '.');
    const char *owner = dot ? dot + 1 : member->owner;
    Region *region = NEW(slice->arena, Region);
    *region = (Region){
        member->name ? format(slice->arena, "the member %s of %s", member->name, owner)
                     : format(slice->arena, "the member at offset %u of %s", member->offset, owner),
        .size = member->size,
        .is_of_library = is_among(
            owner,
            "__va_list std::__va_list std::_Rb_tree_node_base std::_Rb_tree_header "
            "std::__detail::_List_node_* "
            "std::__cxx11::basic_string* std::basic_* std::__1::basic_* std::__ndk1::basic_*")};
    PUSH(slice->arena, slice->members, region);
    uint32_t number = (uint32_t)slice->members.count;
    map_put_bytes(slice->arena, &slice->member_numbers, &key, length,
                  arena_copy(slice->arena, &number, sizeof number));
    if (*member->owner) {
        SsaMember untyped = {"", member->owner_size, member->offset, member->size};
        region->untyped = member_at(slice, member_number(slice, &untyped));
    }
    return number;
}

/* Of a direct call whose first argument is a constant: that, and the index of its reference. */
static bool is_call_with_number(const SsaBody *body, const SsaInstruction *call,
                                uint32_t *reference, uint32_t *number) {
    if (call->opcode != SSA_CALL || !call->c) {
        return false;
    }
    const SsaInstruction *target = ssa_at(body, call->a);
    const SsaInstruction *first = ssa_at(body, ssa_list(body, call).items[0]);
    *reference = target->a;
    *number = first->a;
    return target->opcode == SSA_ADDRESS && first->opcode == SSA_CONSTANT;
}

static bool asks_prctl(const FunctionSummary *summary, const SsaInstruction *call) {
    uint32_t index = 0, option = 0;
    return is_call_with_number(&summary->body, call, &index, &option) &&
           (option == GET_AUXV || feature_of_option(option)) &&
           equal(summary->references.items[index].symbol, "prctl");
}

static void scan_body(Symbol *symbol) {
    const SsaBody *body = &symbol->function->summary->body;
    EACH (instruction, body->instructions) {
        SsaOpcode opcode = instruction->opcode;
        symbol->is_prober |=
            opcode == SSA_TEST || asks_prctl(symbol->function->summary, instruction) ||
            (opcode == SSA_REGISTER && (id_register_named(body->names.items[instruction->a]) ||
                                        tells_the_model(body->names.items[instruction->a])));
        symbol->calls_pointer |=
            opcode == SSA_CALL && ssa_at(body, instruction->a)->opcode != SSA_ADDRESS;
        symbol->can_return |= opcode == SSA_RETURN;
        symbol->returns_pointer |=
            opcode == SSA_RETURN && instruction->c &&
            ssa_at(body, ssa_list(body, instruction).items[0])->type.kind == SSA_POINTER;
        if (opcode == SSA_PARAMETER && instruction->a < 32) {
            symbol->parameters |= 1U << instruction->a;
        }
    }
    symbol->can_return |= !body->blocks.count;
    symbol->calls_pointer |= is_outlined(symbol->function->summary);
    if (symbol->function->summary->is_variadic || !body->blocks.count) {
        symbol->parameters = UINT32_MAX;
    }
}

static bool holds_cpu_file(const ProjectFunction *function) {
    const SsaBytes *bytes = &function->summary->body.bytes;
    return bytes->count && function->summary->kind == SUMMARY_CONSTANT &&
           (memmem(bytes->items, bytes->count, "/" CPUINFO_FILE, strlen("/" CPUINFO_FILE)) ||
            memmem(bytes->items, bytes->count, AUXV_FILE, strlen(AUXV_FILE)));
}

/* Whether the reference is only called for what tells of no feature, as the size of a page. */
static bool asks_idly(const FunctionSummary *summary, size_t reference) {
    const SsaBody *body = &summary->body;
    bool is_called = false;
    EACH (call, body->instructions) {
        uint32_t index = 0, number = 0;
        const SsaInstruction *target = ssa_at(body, call->opcode == SSA_CALL ? call->a : 0);
        if (target->opcode != SSA_ADDRESS || target->a != reference) {
            continue;
        }
        if (!is_call_with_number(body, call, &index, &number) ||
            !is_idle_question(summary->references.items[index].symbol, number)) {
            return false;
        }
        is_called = true;
    }
    return is_called && summary->references.items[reference].kind != REFERENCE_ADDRESS;
}

static void scan_references(Slice *slice, Symbol *symbol) {
    const ProjectFunction *function = symbol->function;
    const FunctionSummary *summary = function->summary;
    symbol->first_mention = (uint32_t)slice->mentions.count + 1;
    for (size_t index = 0; index < summary->references.count; index++) {
        const Reference *reference = &summary->references.items[index];
        PUSH(slice->arena, slice->mentions, (Mention){symbol, reference});
        if (!function->targets[index]->count) {
            symbol->is_prober |= asks_the_system(reference->symbol) && !asks_idly(summary, index);
            symbol->calls_pointer |= reference->kind == REFERENCE_UNLIFTED;
            symbol->sets_jump |=
                ends_with(reference->symbol, "setjmp") || equal(reference->symbol, "getcontext");
            symbol->may_jump |= strstr(reference->symbol, "longjmp") ||
                                is_among(reference->symbol, "setcontext swapcontext") ||
                                is_missing(reference);
            symbol->catches_signals |= sets_a_handler(reference->symbol);
            symbol->names_missing |= is_missing(reference) && !summary->is_machine_code;
        }
    }
}

/* Returns the features that its uses need. */
static FeatureSet find_own_needs(Slice *slice, Symbol *symbol) {
    FeatureSet used = 0;
    const ProjectFunction *function = symbol->function;
    EACH (use, function->summary->uses) {
        FeatureSet needs = use_needs(slice->project, function, use);
        used |= needs;
        if (needs) {
            symbol->wants |= worlds_failing(&slice->worlds, use, function->unit->baseline);
        }
    }
    symbol->wants |= worlds_lacking(&slice->worlds, compiler_may_use(function));
    if (function->summary->unreadable && function->unit->baseline != ALL_FEATURES) {
        symbol->wants = ALL_WORLDS;
    }
    symbol->has_own_needs = symbol->wants && !function->is_duplicate;
    return used;
}

/* The loader chooses these, so their users know nothing of kernels or tests. */
static bool is_chosen_by_loader(const Symbol *symbol) {
    return symbol->function->summary->is_ifunc || symbol->function->summary->is_multiversioned;
}

/* Returns whether it changed the user. */
typedef bool Spread(const Slice *slice, const Symbol *symbol, Symbol *user);

static void spread_to_users(const Slice *slice, Spread *spread) {
    Arena arena = {0};
    size_t count = slice->program->functions.count;
    bool *is_queued = memset(NEW_ARRAY(&arena, bool, count + 1), true, count);
    size_t *queue = NEW_ARRAY(&arena, size_t, count + 1), head = 0, queued = count;
    for (size_t index = 0; index < count; index++) {
        queue[index] = index;
    }
    for (; queued; head = (head + 1) % count) {
        const Symbol *symbol = slice->symbols.items[queue[head]];
        is_queued[queue[head]] = false;
        queued--;
        EACH (user, is_chosen_by_loader(symbol) ? (FunctionList){0} : symbol->function->users) {
            size_t number = (*user)->number;
            if (spread(slice, symbol, slice->symbols.items[number]) && !is_queued[number]) {
                is_queued[number] = true;
                queue[(head + 1 + queued++) % count] = number;
            }
        }
    }
    arena_close(&arena);
}

static bool approach(const Symbol *symbol, uint8_t distance, uint8_t *known) {
    /* A table is no step. Past a few, the count does not matter. */
    unsigned next =
        symbol_is(symbol, SUMMARY_FUNCTION) && distance < FAR - 1 ? distance + 1U : distance;
    bool is_nearer = next < *known;
    *known = is_nearer ? (uint8_t)next : *known;
    return is_nearer;
}

static bool spread_needs(const Slice *slice, const Symbol *symbol, Symbol *user) {
    (void)slice;
    bool is_changed = symbol->wants & ~user->wants;
    user->wants |= symbol->wants;
    return approach(symbol, symbol->kernel_distance, &user->kernel_distance) || is_changed;
}

static bool spread_missing(const Slice *slice, const Symbol *symbol, Symbol *user) {
    (void)slice;
    bool is_new = symbol->names_missing && !user->names_missing &&
                  symbol->function->unit == user->function->unit;
    user->names_missing |= is_new;
    return is_new;
}

static bool spread_jumps(const Slice *slice, const Symbol *symbol, Symbol *user) {
    (void)slice;
    bool is_new = symbol->may_jump && !user->may_jump;
    user->may_jump |= is_new;
    return is_new;
}

static bool spread_answers(const Slice *slice, const Symbol *symbol, Symbol *user) {
    (void)slice;
    bool is_new = symbol->may_see_answers && !user->may_see_answers;
    user->may_see_answers |= is_new;
    return is_new;
}

void slice_spread_answers(Slice *slice) {
    EACH (symbol, slice->symbols) {
        (*symbol)->may_see_answers |= (*symbol)->is_prober || (*symbol)->region.holds_flags;
    }
    spread_to_users(slice, spread_answers);
}

static bool spread_tests(const Slice *slice, const Symbol *symbol, Symbol *user) {
    enum { NOT_CLOSE = 2 };
    uint8_t distance = symbol->test_distance;
    Concern concern =
        distance < user->test_distance ? concern_of(slice, user, symbol) : CONCERN_NONE;
    distance = concern == CONCERN_NEIGHBOURS && distance < NOT_CLOSE ? NOT_CLOSE : distance;
    return concern && approach(symbol, distance, &user->test_distance);
}

/* A function's result matters only to those of its callers that are interpreted anyway. */
static bool spread_results(const Slice *slice, const Symbol *symbol, Symbol *user) {
    return symbol_is_relevant(user) && spread_tests(slice, symbol, user);
}

static bool spread_system(const Slice *slice, const Symbol *symbol, Symbol *user) {
    (void)slice;
    return approach(symbol, symbol->system_distance, &user->system_distance);
}

static bool spread_names(const Slice *slice, const Symbol *symbol, Symbol *user) {
    (void)slice;
    bool is_changed = symbol->names & ~user->names;
    user->names |= symbol->names;
    return is_changed;
}

static void add_test_worlds(Slice *slice) {
    for (size_t index = 0; slice->worlds.features == &arm_features && index < runtime_test_count;
         index++) {
        FeatureSet features = features_listed(&arm_features, runtime_tests[index].features);
        worlds_lacking(&slice->worlds, features & ~slice->worlds.baseline);
    }
}

/* The variables of a function that asks the system are where it keeps the answers. One that many
 * name is more likely a level of logging, and waits until a round sees an answer go into it. */
static void want_variables_of(Slice *slice, const Symbol *symbol) {
    const ProjectFunction *function = symbol->function;
    for (size_t index = 0; index < function->summary->references.count; index++) {
        EACH (target, *function->targets[index]) {
            symbol_of(slice, *target)->region.is_wanted |=
                (*target)->summary->kind == SUMMARY_VARIABLE &&
                (*target)->users.count <= FEW_VARIABLE_USERS;
        }
    }
}

/* The library's function, or a wrapper of it. */
static bool names_handler_setter(const Slice *slice, const ProjectFunction *function,
                                 uint32_t index) {
    const FunctionList *targets = function->targets[index];
    return targets->count ? symbol_of(slice, targets->items[0])->catches_signals
                          : sets_a_handler(function->summary->references.items[index].symbol);
}

static bool sets_illegal_handler(const Slice *slice, const ProjectFunction *function) {
    const SsaBody *body = &function->summary->body;
    EACH (call, body->instructions) {
        uint32_t index = 0, number = 0;
        if (is_call_with_number(body, call, &index, &number) && number == SIGNAL_ILLEGAL &&
            names_handler_setter(slice, function, index)) {
            return true;
        }
    }
    return false;
}

/* A handler for SIGILL is half of a test of the CPU. The other is a setjmp beside it, in what it
 * calls, or next to a kernel. A wrapper of sigaction may keep the handler in a table. */
static void find_probes(Slice *slice) {
    EACH (catcher, slice->program->functions) {
        if (!sets_illegal_handler(slice, *catcher)) {
            continue;
        }
        slice->catches_illegal = true;
        for (size_t index = 0; index < (*catcher)->summary->references.count; index++) {
            EACH (target, *(*catcher)->targets[index]) {
                Symbol *callee = symbol_of(slice, *target);
                if (callee->sets_jump || callee->catches_signals) {
                    callee->is_prober |= callee->sets_jump;
                    want_variables_of(slice, callee);
                }
            }
        }
        symbol_of(slice, *catcher)->is_prober = true;
    }
    EACH (each, slice->symbols) {
        Symbol *symbol = *each;
        if (slice->catches_illegal && symbol->sets_jump &&
            (symbol->is_prober || symbol->kernel_distance <= 1)) {
            symbol->is_prober = true;
            want_variables_of(slice, symbol);
        }
    }
}

bool slice_open(Slice *slice, Arena *arena, const Project *project, const Program *program) {
    *slice = (Slice){arena, project, program};
    FeatureSet baseline = ALL_FEATURES;
    EACH (function, program->functions) {
        Symbol *symbol = add_symbol(slice, (*function)->summary->name);
        symbol->function = *function;
        symbol->region.size = (*function)->summary->body.size;
        baseline &= (*function)->unit->baseline;
    }
    worlds_open(&slice->worlds, program->arch->features, baseline);
    if (baseline == ALL_FEATURES) {
        return false;
    }
    bool has_work = false, has_setjmp = false;
    FeatureSet used = 0;
    EACH (each, slice->symbols) {
        Symbol *symbol = *each;
        const FunctionSummary *summary = symbol->function->summary;
        scan_body(symbol);
        scan_references(slice, symbol);
        symbol->may_jump |=
            symbol->calls_pointer || is_chosen_by_loader(symbol) || summary->unreadable;
        has_setjmp |= symbol->sets_jump;
        slice->catches_signals |= symbol->catches_signals;
        used |= find_own_needs(slice, symbol);
        symbol->is_prober |= holds_cpu_file(symbol->function) || summary->is_ifunc;
        symbol->is_main |= summary->is_shared && equal(summary->symbol, "main");
        symbol->kernel_distance = symbol->has_own_needs ? 0 : FAR;
        has_work |= symbol->has_own_needs || symbol->is_prober;
        if (symbol->is_prober && summary->kind == SUMMARY_FUNCTION) {
            want_variables_of(slice, symbol);
        }
        EACH (user,
              holds_cpu_file(symbol->function) ? symbol->function->users : (FunctionList){0}) {
            symbol_of(slice, *user)->reads_cpu_file = true;
            want_variables_of(slice, symbol_of(slice, *user));
        }
    }
    add_test_worlds(slice);
    worlds_add_having(&slice->worlds, used);
    spread_to_users(slice, spread_needs);
    spread_to_users(slice, spread_missing);
    if (has_setjmp) {
        spread_to_users(slice, spread_jumps);
        find_probes(slice);
    }
    EACH (symbol, slice->symbols) {
        (*symbol)->system_distance = (*symbol)->is_prober ? 0 : FAR;
    }
    spread_to_users(slice, spread_system);
    return has_work;
}

static void find_member_users(Slice *slice) {
    EACH (function, slice->program->functions) {
        EACH (member, (*function)->summary->body.members) {
            Region *region = member_at(slice, member_number(slice, member));
            if (!(*function)->is_duplicate) {
                PUSH(slice->arena, region->users, symbol_of(slice, *function));
            }
        }
    }
    slice->has_member_users = true;
}

bool slice_want(Slice *slice, Region *region) {
    const Symbol *symbol = region->symbol;
    if (region->is_hot || region->is_wanted) {
        return false;
    }
    if (!symbol && !slice->has_member_users) {
        find_member_users(slice);
    }
    if (symbol && symbol_is(symbol, SUMMARY_FUNCTION)) {
        bool is_kernel = symbol->has_own_needs &&
                         (symbol->function->is_dispatched || symbol->function->summary->is_built);
        region->is_wanted = !is_kernel || slice->effort == EFFORT_CLOSE;
    } else if (!symbol || symbol->function) {
        region->is_wanted =
            region->holds_flags || (symbol ? symbol->function->users.count <= FEW_VARIABLE_USERS
                                           : region->users.count <= FEW_MEMBER_USERS);
    }
    region->is_in_doubt = region->is_wanted && !region->holds_flags;
    return region->is_wanted;
}

static void heat_members(Slice *slice) {
    for (size_t index = 0; index < slice->members.count; index++) {
        Region *region = slice->members.items[index];
        region->is_hot = region->is_wanted;
        for (size_t each = 0; region->is_hot && each < region->users.count; each++) {
            Symbol *user = region->users.items[each];
            if (symbol_is(user, SUMMARY_FUNCTION) && user->test_distance > 1) {
                user->test_distance = 1;
            }
        }
    }
}

void slice_update(Slice *slice) {
    size_t count = slice->program->functions.count, size = 0, hot_count = 0;
    for (size_t index = 0; index < count; index++) {
        Symbol *symbol = slice->symbols.items[index];
        const FunctionSummary *summary = symbol->function->summary;
        bool is_table = summary->kind == SUMMARY_VARIABLE && symbol_leads(symbol);
        bool is_followed = symbol->region.is_wanted && summary->kind != SUMMARY_FUNCTION;
        symbol->test_distance = symbol->is_prober || is_followed ? 0 : is_table ? 2 : FAR;
    }
    for (size_t index = 0; index < count; index++) {
        const ProjectFunction *function = slice->program->functions.items[index];
        if (function->summary->is_ifunc && function->summary->references.count) {
            EACH (resolver, *function->targets[0]) {
                symbol_of(slice, *resolver)->test_distance = 0;
            }
        }
    }
    heat_members(slice);
    spread_to_users(slice, spread_tests);
    EACH (symbol, slice->symbols) {
        (*symbol)->test_distance = (*symbol)->region.is_wanted ? 0 : (*symbol)->test_distance;
    }
    spread_to_users(slice, spread_results);
    for (size_t index = 0; index < count; index++) {
        Symbol *symbol = slice->symbols.items[index];
        bool is_variable = symbol_is(symbol, SUMMARY_VARIABLE);
        symbol->region.is_hot = is_variable ? symbol_asks(symbol) : symbol->region.is_wanted;
        symbol->own = is_variable && symbol_asks(symbol) ? (VariableSet)1 << hot_count++ % 128 : 0;
        symbol->names = symbol->calls_pointer ? ALL_VARIABLES : symbol->own;
        const FunctionSummary *summary = symbol->function->summary;
        size += symbol_is_relevant(symbol)
                    ? summary->body.instructions.count * (summary->is_built ? BUILT_WEIGHT : 1)
                    : 0;
    }
    spread_to_users(slice, spread_names);
    slice->is_small = size <= SMALL_PROGRAM;
}
