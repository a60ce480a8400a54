#include "sema/analysis.h"

#include "sema/calls.h"
#include "sema/dependencies.h"
#include "sema/parse.h"
#include "sema/phantoms.h"
#include "sema/report.h"
#include "sema/walk.h"

#include <string.h>

struct Analyzer {
    Arena arena;
    Parser parser;
    Prober *prober;
};

/* One unit on its way through the passes. */
typedef struct {
    Analyzer *analyzer;
    Arena *arena;
    Dependencies *dependencies;
    Result result;
    Map reported;
} Analysis;

Analyzer *analyzer_open(void) {
    Arena arena = {0};
    Analyzer *analyzer = NEW(&arena, Analyzer);
    /* With local declarations only, a visit of the unit also yields every instantiation. */
    *analyzer = (Analyzer){arena, {clang_createIndex(1, 0)}, prober_open()};
    return analyzer;
}

void analyzer_close(Analyzer *analyzer) {
    prober_close(analyzer->prober);
    clang_disposeIndex(analyzer->parser.index);
    arena_close(&analyzer->parser.scanner.arena);
    Arena arena = analyzer->arena;
    arena_close(&arena);
}

Prober *analyzer_prober(Analyzer *analyzer) {
    return analyzer->prober;
}

/* Clang complains of each call of a phantom. One in code that it threw away is known only so. */
static void claim_phantom_errors(Facts *facts) {
    Map called = {0};
    EACH (call, facts->calls) {
        if (!(*call)->is_declared) {
            map_put(facts->arena, &called, (*call)->name, *call);
        }
    }
    EACH (diagnostic, facts->diagnostics) {
        const char *name = strstr(diagnostic->message, PHANTOM_PREFIX);
        diagnostic->is_claimed |= name != NULL;
        if (name) {
            name += strlen(PHANTOM_PREFIX);
            name = copy_bytes(facts->arena, name, strcspn(name, "' "));
            if (!map_get(&called, name)) {
                map_put(facts->arena, &called, name, name);
                call_add_lost(facts, diagnostic->place, name);
            }
        }
    }
}

static bool has_fatal_error(const Facts *facts) {
    EACH (diagnostic, facts->diagnostics) {
        if (diagnostic->is_fatal && facts->pass->compiler == AS_CLANG) {
            return true;
        }
    }
    return false;
}

static void run_rules(Facts *facts) {
    for (size_t index = 0; index < rule_count && !facts->is_settled; index++) {
        unsigned compilers = rules[index]->compilers ? rules[index]->compilers : AS_CLANG | AS_GCC;
        if (rules[index]->check && (compilers & facts->pass->compiler)) {
            rules[index]->check(facts);
        }
    }
}

static void keep_overview(Analysis *analysis, const Facts *facts) {
    analysis->result.calls = facts->calls.count;
    analysis->result.accepted = facts->pass->target->features;
    analysis->result.retargeted = facts->retargeted;
    EACH (file, facts->files) {
        PUSH(analysis->arena, analysis->result.files, file->lines);
    }
}

static void run_pass(Analysis *analysis, const Pass *pass) {
    Result *result = &analysis->result;
    Facts facts = {analysis->arena, pass, .findings = &result->findings,
                   .reported = &analysis->reported};
    if (!parse_unit(&analysis->analyzer->parser, &facts)) {
        result->failure = "libclang could not parse it with these flags";
        return;
    }
    bool is_main_pass = pass->compiler == AS_CLANG;
    if (has_fatal_error(&facts)) {
        /* What follows a missing header is not the code that the user compiles. */
        rule_compile_error.check(&facts);
    } else if (walk_unit(&facts, analysis->analyzer->prober,
                         is_main_pass ? &result->functions : NULL)) {
        claim_phantom_errors(&facts);
        run_rules(&facts);
    } else {
        facts.failure = format(analysis->arena, "its code nests more than %d deep", DEEPEST_TREE);
    }
    result->failure = facts.failure;
    if (is_main_pass) {
        keep_overview(analysis, &facts);
    }
    if (analysis->dependencies) {
        dependencies_collect(analysis->arena, facts.places->unit, pass->unit->flags,
                             analysis->dependencies);
    }
    parse_close(&facts);
}

static void run_gcc_pass(Analysis *analysis, Pass pass, int major) {
    Arena *arena = analysis->arena;
    const char *refused = NULL;
    pass.compiler = AS_GCC;
    pass.gcc = gcc_release_find(major, pass.target->is_aarch64);
    major = pass.gcc ? gcc_release_major(pass.gcc) : major;
    if (!pass.gcc) {
        analysis->result.failure = format(arena, "there are no facts on GCC %d for %s", major,
                                          pass.target->is_aarch64 ? "AArch64" : "32-bit Arm");
    } else if (strstr(pass.target->triple, "apple") || strstr(pass.target->triple, "android")) {
        PUSH(arena, analysis->result.notices,
             format(arena, "GCC does not build for %s, so gcc-%d is left out there",
                    pass.target->triple, major));
    } else if (!gcc_isa_from_flags(pass.gcc, pass.unit->gcc_flags, &pass.gcc_isa, &refused)) {
        analysis->result.failure = format(arena, "GCC %d does not accept %s", major, refused);
    } else {
        run_pass(analysis, &pass);
    }
}

Result analyze(Analyzer *analyzer, Arena *arena, const Unit *unit, const Checks *checks,
               Dependencies *dependencies) {
    Analysis analysis = {analyzer, arena, dependencies};
    Result *result = &analysis.result;
    const char *error = NULL;
    Pass pass = {unit, checks, target_from_flags(analyzer->prober, unit->flags, &error), AS_CLANG};
    if (!pass.target) {
        return (Result){.failure = error};
    }
    result->triple = pass.target->triple;
    result->target_name = pass.target->name;
    result->enabled = pass.target->hardware;
    run_pass(&analysis, &pass);
    EACH (major, checks->gcc_majors) {
        if (!result->failure) {
            run_gcc_pass(&analysis, pass, *major);
        }
    }
    if (checks->for_msvc && !result->failure) {
        pass.compiler = AS_MSVC;
        run_pass(&analysis, &pass);
    }
    return *result;
}
