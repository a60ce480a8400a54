#include "sema/gate/absent_tests.h"

#include "builtins/arch/arm/runtime_tests.h"
#include "builtins/arch/platform.h"
#include "support/text.h"
#include "support/words.h"

static const char *help_for(Platform platform) {
    return platform == PLATFORM_APPLE ? "ask sysctlbyname(\"hw.optional.arm.FEAT_...\") there"
                                      : "ask IsProcessorFeaturePresent there";
}

static Span span_of(const FunctionSummary *summary, const SsaInstruction *instruction) {
    unsigned column = instruction->column ? instruction->column : 1;
    return instruction->line
               ? (Span){summary->span.file, instruction->line, column, instruction->line, column}
               : summary->span;
}

/* Some code reads a register just to see whether that traps. */
static bool catches_traps(const ProjectUnit *unit) {
    EACH (summary, unit->summaries) {
        EACH (reference, summary->references) {
            if (is_among(reference->symbol,
                         "sigsetjmp __sigsetjmp AddVectoredExceptionHandler "
                         "__C_specific_handler llvm.seh.* llvm.eh.exceptioncode")) {
                return true;
            }
        }
    }
    return false;
}

/* Assembly often has a routine for every system, of which each calls its own. */
static bool may_run(const ProjectFunction *function) {
    const FunctionSummary *summary = function->summary;
    return function->users.count || summary->runs_at_start ||
           (summary->is_exported && !summary->is_machine_code);
}

static void find_register_reads(Arena *arena, const ProjectFunction *function, Platform platform,
                                AbsentTests *found) {
    const SsaBody *body = &function->summary->body;
    EACH (instruction, body->instructions) {
        const char *name = instruction->opcode == SSA_REGISTER
                               ? id_register_named(body->names.items[instruction->a])
                               : NULL;
        if (name && may_run(function) && !catches_traps(function->unit)) {
            PUSH(arena, *found,
                 (AbsentTest){function, span_of(function->summary, instruction),
                              format(arena, "%s reads %s, which traps in a program on %s",
                                     function->summary->name, name, platform_title(platform)),
                              help_for(platform)});
        }
    }
}

/* A resolver for several systems may have the parameter, and leave it alone here. */
static bool uses_parameter(const SsaBody *body) {
    EACH (instruction, body->instructions) {
        for (size_t index = 0; index < ssa_operand_count(instruction); index++) {
            SsaValue operand = ssa_operand(body, instruction, index);
            if (operand && ssa_at(body, operand)->opcode == SSA_PARAMETER) {
                return true;
            }
        }
    }
    return false;
}

static void find_resolver_arguments(Arena *arena, const ProjectFunction *ifunc,
                                    AbsentTests *found) {
    EACH (resolver, *ifunc->targets[0]) {
        const FunctionSummary *summary = (*resolver)->summary;
        if (uses_parameter(&summary->body)) {
            PUSH(arena, *found,
                 (AbsentTest){*resolver, summary->span,
                              format(arena,
                                     "the resolver %s reads its argument, but on %s that is not "
                                     "HWCAP: it is whatever the first caller of %s passes",
                                     summary->name, platform_title(PLATFORM_APPLE),
                                     ifunc->summary->name),
                              help_for(PLATFORM_APPLE)});
        }
    }
}

AbsentTests absent_tests_find(const Project *project) {
    AbsentTests found = {0};
    EACH (unit, project->units) {
        Platform platform = platform_of_triple(unit->triple);
        if (unit->baseline == ALL_FEATURES ||
            (platform != PLATFORM_APPLE && platform != PLATFORM_WINDOWS)) {
            continue;
        }
        EACH (function, unit->functions) {
            /* Microsoft's run-time library has such reads for when it runs in the kernel. */
            if (platform == PLATFORM_APPLE || !function->summary->is_built) {
                find_register_reads(project->arena, function, platform, &found);
            }
            if (platform == PLATFORM_APPLE && function->summary->is_ifunc && function->targets &&
                function->summary->references.count) {
                find_resolver_arguments(project->arena, function, &found);
            }
        }
    }
    return found;
}
