#include "sema/gate/linker.h"

#include "sema/gate/groups.h"
#include "support/text.h"

/* The names that one unit, or a whole program, defines. Each maps to a FunctionList. */
typedef struct {
    Map symbols;
} LinkScope;

typedef struct {
    Program *program;
    LinkScope scope;
} Linked;

typedef struct {
    Project *project;
    Arena scratch;
    const size_t *groups; /* by unit */
    Map programs;         /* a Linked for each architecture, target and group */
} Linker;

static const FunctionList nothing = {0};

static Linked *program_of(Linker *linker, const ProjectUnit *unit) {
    const char *key =
        format(&linker->scratch, "%s %s %zu", unit->arch->name, unit->target ? unit->target : "",
               linker->groups[unit - linker->project->units.items]);
    Linked *linked = map_get(&linker->programs, key);
    if (!linked) {
        linked = NEW(&linker->scratch, Linked);
        linked->program = NEW(linker->project->arena, Program);
        linked->program->arch = unit->arch;
        PUSH(linker->project->arena, linker->project->programs, linked->program);
        map_put(&linker->scratch, &linker->programs, key, linked);
    }
    return linked;
}

static FunctionList *list_for(Linker *linker, Map *map, const char *key) {
    FunctionList *list = map_get(map, key);
    if (!list) {
        list = NEW(linker->project->arena, FunctionList);
        map_put(&linker->scratch, map, key, list);
    }
    return list;
}

/* One source may be built twice, as for a static and a shared library. */
static bool are_equal(const FunctionSummary *left, const FunctionSummary *right) {
    return equal(left->span.file, right->span.file) && left->span.line == right->span.line &&
           left->enabled == right->enabled &&
           left->body.instructions.count == right->body.instructions.count &&
           left->uses.count == right->uses.count;
}

static void define(Linker *linker, LinkScope *scope, ProjectFunction *function) {
    Arena *arena = linker->project->arena;
    FunctionList *rivals = list_for(linker, &scope->symbols, function->summary->symbol);
    EACH (rival, *rivals) {
        function->is_duplicate |= are_equal((*rival)->summary, function->summary) &&
                                  (*rival)->allowed == function->allowed &&
                                  equal((*rival)->unit->member, function->unit->member);
    }
    if (function->is_duplicate) {
        return;
    }
    PUSH(arena, *rivals, function);
    EACH (alias, function->summary->aliases) {
        FunctionList *others = list_for(linker, &scope->symbols, *alias);
        PUSH(arena, *others, function);
    }
}

static void enter(Arena *arena, Program *program, ProjectFunction *function) {
    function->number = program->functions.count;
    PUSH(arena, program->functions, function);
}

static void note_users(Arena *arena, ProjectFunction *function) {
    for (size_t index = 0; index < function->summary->references.count; index++) {
        EACH (target, *function->targets[index]) {
            FunctionList *users = &(*target)->users;
            if (*target != function && (!users->count || LAST(*users) != function)) {
                PUSH(arena, *users, function);
            }
        }
    }
}

/* A definition in the unit's own library comes first, and then a strong one. */
static unsigned rank_of(const ProjectFunction *rival, const ProjectUnit *unit) {
    const char *library = rival->unit->library;
    unsigned nearness = equal(library, unit->library) ? 2 : !library || !unit->library ? 1 : 0;
    bool may_be_joined = nearness > 0;
    return 8U * may_be_joined + 4U * !rival->summary->is_weak + nearness;
}

/* `own` is the unit's weak definition, or NULL. Weak copies of a variable are one object. */
static const FunctionList *choose(Linker *linker, const FunctionList *rivals,
                                  const ProjectUnit *unit, const FunctionList *own) {
    unsigned best = 0;
    EACH (rival, *rivals) {
        unsigned rank = rank_of(*rival, unit);
        best = rank > best ? rank : best;
    }
    if (rivals->count == 1) {
        return rivals;
    }
    FunctionList *chosen = NEW(linker->project->arena, FunctionList);
    EACH (rival, *rivals) {
        const FunctionSummary *summary = (*rival)->summary;
        if (rank_of(*rival, unit) != best) {
            continue;
        }
        if (own && summary->is_weak && summary->kind != SUMMARY_VARIABLE &&
            summary->is_discardable) {
            return own;
        }
        PUSH(linker->project->arena, *chosen, *rival);
        if (summary->kind != SUMMARY_FUNCTION || (summary->is_weak && summary->is_discardable)) {
            break;
        }
    }
    return chosen;
}

static const FunctionList *resolve(Linker *linker, Linked *linked, LinkScope *own,
                                   const ProjectUnit *unit, const Reference *reference) {
    if (reference->kind == REFERENCE_UNREAD) {
        return &nothing;
    }
    const FunctionList *found = map_get(&own->symbols, reference->symbol);
    const FunctionList *shared = map_get(&linked->scope.symbols, reference->symbol);
    if (found && !(found->items[0]->summary->is_weak && shared)) {
        return found;
    }
    return shared ? choose(linker, shared, unit, found) : &nothing;
}

static void link_unit(Linker *linker, ProjectUnit *unit) {
    Arena *arena = linker->project->arena;
    Linked *linked = program_of(linker, unit);
    LinkScope own = {0};
    EACH (function, unit->functions) {
        if (!function->is_duplicate) {
            define(linker, &own, function);
        }
    }
    EACH (function, unit->functions) {
        size_t count = function->summary->references.count;
        function->targets = NEW_ARRAY(arena, const FunctionList *, count);
        for (size_t index = 0; index < count; index++) {
            function->targets[index] =
                resolve(linker, linked, &own, unit, &function->summary->references.items[index]);
        }
        if (!function->is_duplicate) {
            note_users(arena, function);
        }
    }
}

void project_link(Project *project) {
    Linker linker = {project};
    linker.groups = units_group(&linker.scratch, project);
    EACH (unit, project->units) {
        Linked *linked = program_of(&linker, unit);
        EACH (function, unit->functions) {
            enter(project->arena, linked->program, function);
            if (function->summary->is_shared) {
                define(&linker, &linked->scope, function);
            }
        }
    }
    EACH (unit, project->units) {
        link_unit(&linker, unit);
    }
    arena_close(&linker.scratch);
}
