#include "sema/analysis.h"

#include "sema/assembly/inline.h"
#include "sema/ast/suspects.h"
#include "sema/ast/walk.h"
#include "sema/built/built.h"
#include "sema/judge/msvc_view.h"
#include "sema/judge/report.h"
#include "sema/lower/lower.h"
#include "sema/lower/outline.h"
#include "sema/parse/gcc_branches.h"
#include "sema/parse/parse.h"
#include "sema/parse/precompile/prefix_pool.h"
#include "sema/rules/hidden_calls.h"
#include "sema/rules/rule.h"

#include <string.h>

/* How many more of the hopes for a prefix may fail than come true. */
enum { MOST_LATE_DEBT = 2 };

struct Analyzer {
    Arena arena;
    Parser parser;
    Prober *prober;
    Decoder *decoder;
    PrefixPool openings;
    Frontend *frontend;
    unsigned gcc_streak; /* the latest units in a row that were read again as GCC would */
};

/* One unit on its way through the passes. */
typedef struct {
    Analyzer *analyzer;
    Arena *arena;
    Dependencies *dependencies;
    Result result;
    Map reported;
    bool is_only_for_summaries;
    bool awaits_gcc_branches; /* the summaries are to come from those */
    bool has_errors;          /* in Clang's eyes */
    const char *ir_failure;
    LoweredUnit lowered; /* by a trial of the pass in hand, whose findings were thrown away */
} Analysis;

Analyzer *analyzer_open(void) {
    Arena arena = {0};
    Analyzer *analyzer = NEW(&arena, Analyzer);
    /* With local declarations only, a visit of the unit also yields every instantiation. */
    *analyzer = (Analyzer){arena,
                           {clang_createIndex(1, 0)},
                           prober_open(),
                           decoder_open(),
                           .frontend = frontend_open()};
    return analyzer;
}

void analyzer_close(Analyzer *analyzer) {
    frontend_close(analyzer->frontend);
    prefix_pool_close(&analyzer->openings);
    prober_close(analyzer->prober);
    decoder_close(analyzer->decoder);
    parser_close(&analyzer->parser);
    Arena arena = analyzer->arena;
    arena_close(&arena);
}

void analyzer_expect(Analyzer *analyzer, Outlook outlook) {
    parser_expect(&analyzer->parser, outlook);
}

/* One pass over it. */
typedef struct {
    Parsed parsed;
    Reading reading;
    AssemblyReading assembly;
    LoweredUnit lowered;
    bool is_walked;
    bool is_summarized;  /* if it stands */
    bool rereads_prefix; /* as the parse found; a rule may add to that */
} PassResult;

static bool has_fatal_error(const Parsed *parsed) {
    EACH (diagnostic, parsed->diagnostics) {
        if (diagnostic->is_fatal && parsed->pass->compiler == AS_CLANG) {
            return true;
        }
    }
    return false;
}

static void run_rules(Judge *judge) {
    for (size_t index = 0; index < rule_count && !judge->is_settled; index++) {
        unsigned compilers = rules[index]->compilers ? rules[index]->compilers : AS_CLANG | AS_GCC;
        if (rules[index]->check && (compilers & judge->pass->compiler)) {
            rules[index]->check(judge);
        }
    }
}

static AssemblyReading assembly_reading(Analysis *analysis, const Pass *pass) {
    return (AssemblyReading){analysis->arena, pass, analysis->analyzer->decoder,
                             analysis->dependencies, &analysis->result};
}

static void judge_round(Analysis *analysis, PassResult *round) {
    Result *result = &analysis->result;
    const Pass *pass = round->parsed.pass;
    Reading *reading = &round->reading;
    Judge judge = {analysis->arena,      pass,    &reading->facts,
                   round->parsed.macros, reading, &result->findings,
                   &analysis->reported};
    if (has_fatal_error(&round->parsed)) {
        /* What follows a missing header is not the code that the user compiles. */
        rule_compile_error.check(&judge);
    } else if (round->is_walked) {
        round->assembly = assembly_reading(analysis, pass);
        assembly_read_inline(&round->assembly, reading);
        judge.assembly = round->assembly.facts;
        round->lowered = analysis->lowered;
        round->lowered.reading = reading;
        round->lowered.decoder = analysis->analyzer->decoder;
        bool has_ir = pass->compiler == AS_CLANG && !pass->is_prefix && !pass->checks->skips_ir;
        judge.lowered = has_ir ? &round->lowered : NULL;
        if (!analysis->is_only_for_summaries) {
            run_rules(&judge);
        }
        round->is_summarized = has_ir && !pass->checks->skips_summaries;
    } else {
        judge.failure = format(analysis->arena, "its code nests more than %d deep", DEEPEST_TREE);
    }
    result->failure = judge.failure;
    EACH (unread, reading->unread) {
        PUSH(analysis->arena, result->unread, *unread);
    }
    if (pass->compiler == AS_CLANG) {
        result->instructions =
            round->assembly.instructions + (pass->prefix ? pass->prefix->instructions : 0);
        result->accepted = pass->target->features;
        result->retargeted = reading->retargeted;
    }
    /* The passes mostly see the same calls, so the largest count stands for them all. */
    size_t calls = reading->facts.calls.count + (pass->prefix ? pass->prefix->calls : 0);
    if (pass->compiler == AS_MSVC) {
        msvc_add_unread(&judge, result->calls && !calls, &result->unread);
    }
    result->calls = calls > result->calls ? calls : result->calls;
    EACH (file, round->parsed.files) {
        PUSH(analysis->arena, result->files, file->lines);
    }
}

static bool parse_and_walk(const Analysis *analysis, const Pass *pass, PassResult *round) {
    *round = (PassResult){{analysis->arena, pass, analysis->dependencies}};
    if (!parse_unit(&analysis->analyzer->parser, &round->parsed)) {
        return false;
    }
    round->rereads_prefix = round->parsed.rereads_prefix;
    round->reading = reading_of(&round->parsed);
    round->is_walked =
        !has_fatal_error(&round->parsed) && walk_unit(&round->reading, analysis->analyzer->prober);
    if (!round->reading.has_hidden_implicit_call) {
        return true;
    }
    parse_close(&round->parsed);
    Pass *careful = arena_copy(analysis->arena, pass, sizeof *pass);
    careful->seeks_implicit_calls = true;
    return parse_and_walk(analysis, careful, round);
}

/* On success the caller closes the parse. */
static bool start_round(Analysis *analysis, const Pass *pass, PassResult *round) {
    if (!parse_and_walk(analysis, pass, round)) {
        analysis->result.failure = "libclang could not parse it with these flags";
        return false;
    }
    EACH (notice, round->parsed.notices) {
        strings_add_once(analysis->arena, &analysis->result.notices, *notice);
    }
    EACH (diagnostic, round->parsed.diagnostics) {
        analysis->has_errors |= !diagnostic->is_warning;
    }
    judge_round(analysis, round);
    return true;
}

/* Where summaries are kept, one of them tells of the failure. */
static void count_unjudged_loops(Analysis *analysis, const PassResult *round) {
    if (round->lowered.failure) {
        PUSH(analysis->arena, analysis->result.unread,
             (Unread){{round->parsed.pass->unit->file},
                      format(analysis->arena, "its vector loops and values are not judged: %s",
                             round->lowered.failure)});
    }
}

static void add_summaries(Analysis *analysis, PassResult *round) {
    if (!round->is_summarized || analysis->result.failure) {
        count_unjudged_loops(analysis, round);
        return;
    }
    if (!analysis->is_only_for_summaries && may_take_other_branches(&round->parsed)) {
        count_unjudged_loops(analysis, round);
        analysis->awaits_gcc_branches = true;
        return;
    }
    SummaryList summaries = lowered_summaries(&round->lowered);
    analysis->ir_failure = round->lowered.failure;
    EACH (summary, summaries) {
        PUSH(analysis->arena, analysis->result.functions, *summary);
    }
}

static void run_whole(Analysis *analysis, const Pass *pass) {
    PassResult round;
    if (start_round(analysis, pass, &round)) {
        add_summaries(analysis, &round);
        parse_close(&round.parsed);
    }
}

static bool has_nothing_to_say(const PassResult *round, const Result *result) {
    /* An editor asks about the functions of the files that it has open. */
    EACH (function, result->retargeted) {
        if (buffer_find(round->parsed.pass->checks->buffers, function->extent.file)) {
            return false;
        }
    }
    return !result->failure && !result->findings.count && !round->reading.has_namesakes &&
           !round->parsed.has_target_pragmas && !round->reading.has_template_initializers &&
           !result->notices.count && !result->unread.count && !round->assembly.needs_whole_unit;
}

static bool is_portable(const Reading *reading) {
    EACH (body, reading->bodies) {
        if (body->target.attribute || body->target.is_multiversioned) {
            return false;
        }
    }
    return !reading->facts.calls.count && !reading->assembly.count &&
           !reading->parsed->inclusions.count;
}

static void parse_prefix(const Analysis *analysis, Pass pass, Prefix *prefix) {
    Dependencies dependencies = {0};
    Analysis trial = {analysis->analyzer, analysis->arena, &dependencies};
    prefix->is_parsed = true;
    PassResult round;
    if (start_round(&trial, prefix_pass(trial.arena, prefix, &pass), &round)) {
        if (has_nothing_to_say(&round, &trial.result)) {
            prefix->outline = outline_read(&prefix->arena, &round.reading);
            prefix->instructions = round.assembly.instructions;
            prefix->calls = round.reading.facts.calls.count;
            prefix->has_suspect_calls = has_suspect_calls(&round.reading);
            prefix->is_portable = is_portable(&round.reading);
            prefix_keep_opening(prefix, &analysis->analyzer->parser.tracer, &round.parsed);
        }
        parse_close(&round.parsed);
    }
}

/* Clang's complaints, clashing names, the trail of a note and the types that a fix relies on may
 * all lead into the prefix. */
static bool is_independent_of_prefix(const PassResult *round, const Result *result) {
    EACH (finding, result->findings) {
        if (finding->notes.count || finding->fixes.count) {
            return false;
        }
    }
    return !result->failure && !round->reading.has_namesakes && !round->parsed.rereads_prefix;
}

/* NULL if it is of no use. */
static Prefix *precompiled(const Analysis *analysis, const Pass *pass, Prefix *prefix) {
    if (prefix && !prefix->is_parsed) {
        parse_prefix(analysis, *pass, prefix);
    }
    return prefix && prefix->precompiled ? prefix : NULL;
}

static Prefix *prefix_by(const Analysis *analysis, Pass *pass, const Recipe *recipe) {
    if (!recipe) {
        return NULL;
    }
    Analyzer *analyzer = analysis->analyzer;
    const Prefix *library =
        recipe->is_led_to ? parser_library(&analyzer->parser, analysis->arena, pass) : NULL;
    return precompiled(analysis, pass,
                       planned_opening(&analyzer->openings, analysis->arena, pass, recipe, library,
                                       &pass->prefix_size));
}

/* NULL if the pass can have none. `is_hoped` is set if the plan is not sure of it. */
static Prefix *find_prefix(const Analysis *analysis, Pass *pass, bool *is_hoped) {
    Arena *arena = analysis->arena;
    Parser *parser = &analysis->analyzer->parser;
    PrefixPool *openings = &analysis->analyzer->openings;
    Outlook outlook = parser->outlook;
    if (outlook.run > FIRST_RUN || pass->checks->skips_ir) {
        return precompiled(analysis, pass,
                           learnt_opening(openings, arena, pass, outlook.run, &pass->prefix_size));
    }
    RecipeChoice choice = plan_for(&parser->plan, &parser->scanner, pass, outlook.next_files,
                                   ready_recipes(openings, arena, pass));
    Prefix *hoped = prefix_by(analysis, pass, choice.hoped);
    *is_hoped = hoped && hoped->destination->last && hoped->late_credit > -MOST_LATE_DEBT;
    return *is_hoped ? hoped : prefix_by(analysis, pass, choice.sure);
}

/* False, with the analysis untouched, if the unit must be parsed whole. */
static bool run_after_prefix(Analysis *analysis, Pass pass) {
    bool is_hoped = false;
    Prefix *prefix = may_precompile(&pass) ? find_prefix(analysis, &pass, &is_hoped) : NULL;
    if (!prefix) {
        return false;
    }
    pass.prefix = prefix;
    pass.library = prefix->base;
    Analysis trial = *analysis;
    PassResult round;
    bool is_parsed = start_round(&trial, &pass, &round);
    prefix->late_credit += !is_hoped ? 0 : is_parsed ? 1 : -1;
    if (!is_parsed) {
        return false;
    }
    bool is_independent = is_independent_of_prefix(&round, &trial.result);
    if (is_independent) {
        *analysis = trial;
        add_summaries(analysis, &round);
        if (analysis->dependencies) {
            dependencies_append(analysis->arena, analysis->dependencies, &prefix->dependencies);
        }
    } else if (!round.rereads_prefix && !round.reading.has_namesakes && !round.lowered.failure) {
        analysis->lowered = round.lowered;
    }
    parse_close(&round.parsed);
    return is_independent;
}

static void run_pass(Analysis *analysis, Pass pass) {
    /* A trial that is thrown away could not take its findings out from among earlier ones. */
    if (analysis->result.findings.count || !run_after_prefix(analysis, pass)) {
        run_whole(analysis, &pass);
    }
    analysis->lowered = (LoweredUnit){0};
}

/* The lint's findings stay those of Clang's branches, for Clang's rules hold there. */
static void summarize_gcc_branches(Analysis *analysis, Pass pass) {
    Arena *arena = analysis->arena;
    const Analysis blank = {analysis->analyzer, arena, analysis->dependencies,
                            .is_only_for_summaries = true};
    Analysis trial = blank;
    run_pass(&trial, pass_through_gcc_branches(arena, pass, false));
    if (trial.has_errors || trial.ir_failure) {
        trial = blank;
        run_pass(&trial, pass_through_gcc_branches(arena, pass, true));
    }
    const char *failure = trial.result.failure ? trial.result.failure : trial.ir_failure;
    if (failure) {
        trial = blank;
        run_pass(&trial, pass);
    }
    if (failure && !trial.ir_failure) {
        PUSH(arena, analysis->result.unread,
             (Unread){{pass.unit->file},
                      format(arena, "its branches for GCC were not read, only those for Clang (%s)",
                             failure),
                      "check the objects that GCC built",
                      .may_hide_feature = true});
    }
    analysis->result.functions = trial.result.functions;
}

static void run_gcc_pass(Analysis *analysis, Pass pass, int major) {
    Arena *arena = analysis->arena;
    const char *refused = NULL;
    pass.compiler = AS_GCC;
    pass.gcc = gcc_release_find(major, pass.target->arch->id);
    major = pass.gcc ? gcc_release_major(pass.gcc) : major;
    if (!pass.gcc) {
        analysis->result.failure =
            format(arena, "there are no facts on GCC %d for %s", major, pass.target->arch->title);
    } else if (strstr(pass.target->triple, "apple") || strstr(pass.target->triple, "android")) {
        PUSH(arena, analysis->result.notices,
             format(arena, "GCC does not build for %s, so gcc-%d is left out there",
                    pass.target->triple, major));
    } else if (!gcc_isa_from_flags(pass.gcc, pass.unit->gcc_flags, &pass.gcc_isa, &refused)) {
        analysis->result.failure = format(arena, "GCC %d does not accept %s", major, refused);
    } else {
        run_pass(analysis, pass);
    }
}

static void run_strict_pass(Analysis *analysis, Pass pass) {
    pass.is_strict = true;
    Parsed parsed = {analysis->arena, &pass, analysis->dependencies};
    if (parse_unit(&analysis->analyzer->parser, &parsed)) {
        Reading reading = reading_of(&parsed);
        Judge judge = {analysis->arena,    &pass,    &reading.facts,
                       parsed.macros,      &reading, &analysis->result.findings,
                       &analysis->reported};
        hidden_calls_judge(&judge, parsed.diagnostics, &analysis->result.unread);
        parse_close(&parsed);
    }
}

static void run_assembler_pass(Analysis *analysis, Pass pass) {
    pass.compiler = AS_ASSEMBLER;
    AssemblyReading reading = assembly_reading(analysis, &pass);
    assembly_read_file(&reading);
    analysis->result.instructions = reading.instructions;
    run_rules(&(Judge){analysis->arena, &pass, &(Facts){0}, .findings = &analysis->result.findings,
                       .reported = &analysis->reported, .assembly = reading.facts});
}

/* To prove a stored result current, the cache holds the whole file in memory. */
static Result analyze_built(Prober *prober, Arena *arena, const Unit *unit, const Checks *checks,
                            Dependencies *dependencies) {
    enum { LARGEST_CACHED_PACKAGE = 16 * 1024 * 1024 };
    dependencies_add_file(arena, dependencies, unit->file);
    StringList sought = {0};
    const char *error = NULL;
    const Target *baseline =
        checks->only_baseline ? target_from_name(prober, checks->only_baseline, &error) : NULL;
    Result result = built_read(arena, unit, baseline, &sought);
    for (size_t index = 1; index < sought.count; index++) {
        dependencies_add_file(arena, dependencies, sought.items[index]);
    }
    if (dependencies) {
        dependencies->is_incomplete |=
            result.members.count > 1 && version_at(unit->file).size > LARGEST_CACHED_PACKAGE;
    }
    return result;
}

static Result analyze_source(Analyzer *analyzer, Arena *arena, const Unit *unit,
                             const Checks *checks, Dependencies *dependencies) {
    Analysis analysis = {analyzer, arena, dependencies};
    Result *result = &analysis.result;
    const char *error = NULL;
    Pass pass = {unit, checks, target_from_flags(analyzer->prober, unit->flags, &error), AS_CLANG,
                 checks->takes_no_shortcuts ? NULL : analyzer->frontend};
    if (!pass.target) {
        return (Result){.failure = error};
    }
    result->arch = pass.target->arch;
    result->triple = pass.target->triple;
    result->target_name = pass.target->name;
    result->assembled_for = pass.target->instructions;
    if (is_assembly_unit(unit)) {
        /* The flags add no instruction to what is written, so they enable nothing. */
        result->enabled = pass.target->hardware & pass.target->arch->universal;
        run_assembler_pass(&analysis, pass);
        return *result;
    }
    result->enabled = pass.target->hardware;
    pass.defers_summaries = unit->is_built_by_gcc && analyzer->gcc_streak >= 2;
    run_pass(&analysis, pass);
    pass.defers_summaries = false;
    analyzer->gcc_streak = analysis.awaits_gcc_branches ? analyzer->gcc_streak + 1 : 0;
    if (analysis.awaits_gcc_branches) {
        summarize_gcc_branches(&analysis, pass);
    }
    if (pass.target->arch->has_only_clang) {
        return *result;
    }
    EACH (major, checks->gcc_majors) {
        if (!result->failure) {
            run_gcc_pass(&analysis, pass, *major);
        }
    }
    if (checks->for_msvc && !result->failure) {
        pass.compiler = AS_MSVC;
        run_pass(&analysis, pass);
    }
    if (!result->failure && has_hidden_calls(result->unread)) {
        pass.compiler = AS_CLANG;
        run_strict_pass(&analysis, pass);
    }
    return *result;
}

Result analyze(Analyzer *analyzer, Arena *arena, const Unit *unit, const Checks *checks,
               Dependencies *dependencies) {
    Result result = is_built_unit(unit)
                        ? analyze_built(analyzer->prober, arena, unit, checks, dependencies)
                        : analyze_source(analyzer, arena, unit, checks, dependencies);
    result_sum_up(arena, unit->file, &result);
    return result;
}
