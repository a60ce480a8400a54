#include "driver/commands/init_symbols.h"

#include "sema/ssa/graph.h"
#include "support/pattern.h"
#include "support/text.h"

static FeatureSet *needs_of(Arena *arena, Map *needs, const ProjectFunction *function) {
    const char *key = format(arena, "%s %s", function->unit->arch->name, function->summary->name);
    FeatureSet *found = map_get(needs, key);
    if (!found) {
        found = NEW(arena, FeatureSet);
        map_put(arena, needs, key, found);
    }
    return found;
}

static bool calls(const ProjectFunction *caller, const SsaInstruction *instruction,
                  const ProjectFunction *callee) {
    const SsaInstruction *address =
        instruction->opcode == SSA_CALL ? ssa_at(&caller->summary->body, instruction->a) : NULL;
    if (!address || address->opcode != SSA_ADDRESS) {
        return false;
    }
    EACH (target, *caller->targets[address->a]) {
        if (*target == callee) {
            return true;
        }
    }
    return false;
}

/* No test can guard a call in a block that post-dominates the entry. */
static bool calls_on_every_path(const ProjectFunction *caller, const ProjectFunction *callee) {
    const SsaBody *body = &caller->summary->body;
    Arena arena = {0};
    Graph graph = graph_of(&arena, body);
    bool does_call = false;
    for (uint32_t block = 0; block != NO_BLOCK; block = graph.nodes[block].post_dominator) {
        const SsaBlock *range = &body->blocks.items[block];
        for (SsaValue value = range->first; value <= range->last; value++) {
            does_call |= calls(caller, ssa_at(body, value), callee);
        }
    }
    arena_close(&arena);
    return does_call;
}

static void pass_to_callers(Arena *arena, Map *needs, FunctionList pending) {
    while (pending.count) {
        const ProjectFunction *function = pending.items[--pending.count];
        FeatureSet features = *needs_of(arena, needs, function);
        EACH (user, function->users) {
            FeatureSet *theirs = needs_of(arena, needs, *user);
            if (features & ~*theirs && (*user)->summary->is_built &&
                (*user)->summary->body.blocks.count && calls_on_every_path(*user, function)) {
                *theirs |= features;
                PUSH(arena, pending, *user);
            }
        }
    }
}

static void allow(Arena *arena, Policy *policy, const ProjectFunction *function,
                  FeatureSet features) {
    const Arch *arch = function->unit->arch;
    const char *pattern = pattern_quote(arena, function->summary->name);
    EACH (allowance, policy->allowances) {
        if (!allowance->paths.count && allowance->features.on[arch->id] == features) {
            PUSH(arena, allowance->functions, pattern);
            return;
        }
    }
    Allowance allowance = {.features = named_features_of(arch, features),
                           .reason =
                               "Found in machine code; to be called only after a run-time test"};
    PUSH(arena, allowance.functions, pattern);
    PUSH(arena, policy->allowances, allowance);
}

/* Assembly that leads to a kernel with no test is one too, if only outside code can call it. */
static void pass_to_wrappers(Arena *arena, Map *needs, const DispatchEntry *entry) {
    FunctionList users = {0};
    Map listed = {0};
    PUSH(arena, users, (ProjectFunction *)entry->function);
    for (size_t next = 0; next < users.count; next++) {
        const FunctionSummary *summary = users.items[next]->summary;
        if (!summary->is_machine_code || summary->is_built || summary->runs_at_start) {
            return;
        }
        EACH (user, users.items[next]->users) {
            if (!map_get(&listed, (*user)->summary->symbol)) {
                map_put(arena, &listed, (*user)->summary->symbol, *user);
                PUSH(arena, users, *user);
            }
        }
    }
    EACH (user, users) {
        *needs_of(arena, needs, *user) |= (*user)->users.count ? 0 : entry->needs;
    }
}

void allow_symbols(const Project *project, Policy *policy) {
    Arena *arena = project->arena;
    Map needs = {0};
    FunctionList pending = {0};
    EACH (each, project->functions) {
        ProjectFunction *function = *each;
        for (size_t index = 0; function->summary->is_built && index < function->summary->uses.count;
             index++) {
            if (function->excess[index]) {
                *needs_of(arena, &needs, function) |= function->excess[index];
                PUSH(arena, pending, function);
            }
        }
    }
    pass_to_callers(arena, &needs, pending);
    EACH (entry, project->entries) {
        if (entry->verdict == ENTRY_UNGUARDED && entry->kind == ENTRY_CALL && !entry->tests.count) {
            pass_to_wrappers(arena, &needs, entry);
        }
    }
    EACH (function, project->functions) {
        FeatureSet *features =
            (*function)->summary->is_machine_code ? needs_of(arena, &needs, *function) : NULL;
        if (features && *features) {
            allow(arena, policy, *function,
                  features_essential((*function)->unit->arch->features, *features));
            *features = 0;
        }
    }
}
