#include "sema/gate/project.h"
#include "sema/judge/report.h"
#include "sema/rules/rule.h"
#include "support/text.h"

static const char platform_help[] = "use another register; saving and restoring x18 is not enough, "
                                    "as the system may use it at any time";

static const char below_stack_help[] = "a signal may overwrite it at any time; lower sp first";

/* A function that only assembly calls may have a convention of its own. Its callers are checked. */
static bool keeps_private_convention(const ProjectFunction *function, const Breach *breach) {
    bool has_caller = breach->is_of_helper;
    EACH (user, function->users) {
        if (!(*user)->summary->is_hand_written) {
            return false;
        }
        has_caller = true;
    }
    return has_caller;
}

static const char *registers_phrase(Arena *arena, StringList names) {
    const char *last = names.items[--names.count];
    return names.count ? format(arena, "%s and %s", strings_join(arena, names, ", "), last) : last;
}

static void report_breach(Project *project, const ProjectFunction *function, const Breach *breach) {
    Arena *arena = project->arena;
    const char *name = function->summary->name;
    const char *where = breach->where ? format(arena, " %s", breach->where) : "";
    Finding finding = {&rule_calling_convention, SEVERITY_WARNING, breach->span,
                       .intrinsic = breach->mnemonic};
    if (breach->kind == BREACH_RESERVED) {
        finding.message =
            format(arena, "%s writes x18%s, which is reserved on this platform", name, where);
        finding.help = platform_help;
    } else if (breach->kind == BREACH_FRAME_POINTER) {
        finding.message =
            format(arena, "%s puts something else than a frame in x29%s", name, where);
        finding.help =
            "use another register; Apple's systems need x29 to hold a frame at all times";
    } else if (breach->kind == BREACH_MISALIGNED) {
        finding.message = format(arena, "%s uses sp%s while it is %s bytes past a multiple of 16",
                                 name, where, breach->detail);
        finding.help =
            "CPUs fault on that; move sp by multiples of 16, and push registers in pairs";
    } else if (breach->kind == BREACH_BELOW_STACK) {
        finding.message =
            format(arena, "%s stores %s bytes below sp%s", name, breach->detail, where);
        finding.help = below_stack_help;
    } else if (breach->kind == BREACH_UNPROBED) {
        finding.message = format(arena, "%s skips %s bytes of the stack%s without probing them",
                                 name, breach->detail, where);
        finding.help = "Windows grows a stack by one page at a time; call __chkstk first";
    } else if (breach->kind == BREACH_STREAMING) {
        finding.message =
            format(arena, "%s starts streaming mode%s and may return in it", name, where);
        finding.help = "its caller's NEON instructions then fault; run smstop on every path";
    } else if (breach->registers.count) {
        const char *registers = registers_phrase(arena, breach->registers);
        finding.message = format(arena, "%s changes %s%s and returns without restoring %s", name,
                                 registers, where, breach->registers.count > 1 ? "them" : "it");
        finding.help = format(
            arena, "its callers rely on %s: save and restore on every path, or use %s", registers,
            function->unit->arch->id == ARCH_AARCH64 ? "x9 to x17, v0 to v7 and v16 to v31"
                                                     : "r0 to r3, r12, q0 to q3 and q8 to q15");
    } else {
        return;
    }
    project_report(project, function->unit, function, finding);
}

static void check(Judge *judge) {
    EACH (site, judge->assembly.platform_writes) {
        report(judge, &rule_calling_convention, *site,
               "the assembly writes x18, which is reserved on this platform")
            ->help = platform_help;
    }
    EACH (site, judge->assembly.stores_below_stack) {
        report(judge, &rule_calling_convention, *site, "the assembly stores below sp")->help =
            below_stack_help;
    }
}

/* A place where C names the function with a prototype that passes 32 bits or fewer there. */
static const Reference *narrow_mention(const ProjectFunction *function, unsigned number) {
    EACH (user, function->users) {
        EACH (reference, (*user)->summary->references) {
            if (reference->narrow_arguments >> number & 1 &&
                (equal(reference->symbol, function->summary->symbol) ||
                 strings_contain(function->summary->aliases, reference->symbol))) {
                return reference;
            }
        }
    }
    return NULL;
}

static void check_arguments(Project *project, const ProjectFunction *function) {
    Arena *arena = project->arena;
    EACH (use, function->summary->wide_uses) {
        const Reference *mention = narrow_mention(function, use->number);
        if (!mention) {
            continue;
        }
        Finding finding = {
            &rule_calling_convention, SEVERITY_WARNING, use->span,
            format(arena, "%s uses all 64 bits of x%u%s%s, but its prototype passes only 32",
                   function->summary->name, use->number, use->where ? " " : "",
                   use->where ? use->where : ""),
            format(arena,
                   "a caller may leave anything in the upper half; start with sxtw x%u, w%u (or "
                   "mov w%u, w%u if it is unsigned), or pass a 64-bit type",
                   use->number, use->number, use->number, use->number)};
        if (mention->span.file) {
            PUSH(arena, finding.notes,
                 (Note){mention->span, "it is used with that prototype here"});
        }
        project_report(project, function->unit, function, finding);
    }
}

static void check_project(Project *project) {
    EACH (function, project->functions) {
        check_arguments(project, *function);
        EACH (breach, (*function)->summary->breaches) {
            bool binds_helpers =
                breach->kind == BREACH_RESERVED || breach->kind == BREACH_FRAME_POINTER;
            if (binds_helpers || !keeps_private_convention(*function, breach)) {
                report_breach(project, *function, breach);
            }
        }
    }
}

#define STIR(vector)                                                                               \
    "__asm__(\".text; .globl stir; .type stir, %function\\n\"\n"                                   \
    "        \"stir: ld1 {" vector ".16b}, [x0]\\n\"\n"                                            \
    "        \"      rev32 " vector ".16b, " vector ".16b\\n\"\n"                                  \
    "        \"      st1 {" vector ".16b}, [x0]\\n\"\n"                                            \
    "        \"      ret\");\n"

const Rule rule_calling_convention = {
    .name = "calling-convention",
    .severity = SEVERITY_WARNING,
    .summary = "An assembly function loses a callee-saved register, or uses one that the platform "
               "reserves",
    .explanation =
        "Callers keep values in x19 to x29 and d8 to d15 (on 32-bit Arm, r4 to r11 and d8 to d15) "
        "across a call. A global function that returns with one changed, or with the stack pointer "
        "moved, corrupts them, often only in optimised builds. Saves and restores are followed, "
        "also "
        "through the helpers in the same file. A local function, or one that only assembly calls, "
        "may have a convention of its own and is left alone. On Apple's systems, Windows, Android "
        "and Fuchsia, and with -ffixed-x18, no assembly, inline or not, may write x18. On AArch64, "
        "an argument that C declares as 32 bits wide must be extended before it is used in an "
        "address or a 64-bit comparison.",
    .bad = STIR("v8"),
    .good = STIR("v16"),
    .check = check,
    .check_project = check_project,
};
