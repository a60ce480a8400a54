#include "sema/gate/project.h"
#include "sema/rules/rule.h"
#include "support/text.h"

static const char *message_for(Arena *arena, const DispatchEntry *entry) {
    if (!entry->missing) {
        return format(arena, "%s is unverified: %s", entry->callee, entry->reason);
    }
    const FeatureTable *table = entry->function->unit->arch->features;
    return format(arena, "%s needs %s, and its guard is unverified: %s", entry->callee,
                  features_phrase(arena, table, features_essential(table, entry->missing)),
                  entry->reason);
}

static NoteList notes_for(Arena *arena, const DispatchEntry *entry) {
    NoteList notes = entry->chain;
    bool has_cause = !entry->cause.file;
    EACH (note, notes) {
        has_cause |=
            equal(note->span.file, entry->cause.file) && note->span.line == entry->cause.line;
    }
    if (!has_cause) {
        notes.capacity = 0; /* makes PUSH copy */
        PUSH(arena, notes, (Note){entry->cause, "this could not be read"});
    }
    return notes;
}

/* The driver joins the findings of one cause. */
static void check(Project *project) {
    EACH (entry, project->entries) {
        if (entry->verdict == ENTRY_UNVERIFIED) {
            project_report(project, entry->function->unit, entry->function,
                           (Finding){&rule_unverified_code, rule_unverified_code.severity,
                                     entry->span, message_for(project->arena, entry), entry->remedy,
                                     .features = entry->missing,
                                     .notes = notes_for(project->arena, entry),
                                     .cause = entry->reason});
        }
    }
}

#define KERNEL                                                                                     \
    "\n"                                                                                           \
    "__attribute__((target(\"arch=armv8.2-a+dotprod\")))\n"                                        \
    "static uint32_t sum_dotprod(uint8x16_t v) {\n"                                                \
    "    return vaddvq_u32(vdotq_u32(vdupq_n_u32(0), v, vdupq_n_u8(1)));\n"                        \
    "}\n"                                                                                          \
    "\n"
#define CALLER                                                                                     \
    "\n"                                                                                           \
    "uint32_t sum(uint8x16_t v) {\n"                                                               \
    "    return has_dotprod() ? sum_dotprod(v) : vaddlvq_u8(v);\n"                                 \
    "}\n"

const Rule rule_unverified_code = {
    .name = "unverified-code",
    .severity = SEVERITY_WARNING,
    .summary = "The gate could not read a condition or some code on the way to a kernel",
    .explanation =
        "The code may be right, but the gate has not proved it, and so does not pass. "
        "There is one finding for each cause: it says what could not be read and what "
        "would make it readable, and its notes are the entries. `neoncheck init` records "
        "today's causes as known findings, so that only a new one fails.",
    .bad = "#include <arm_neon.h>\n" KERNEL "int has_dotprod(void);\n" CALLER,
    .good = "#include <arm_neon.h>\n"
            "#include <sys/auxv.h>\n" KERNEL "static int has_dotprod(void) {\n"
            "    return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;\n"
            "}\n" CALLER,
    .example_options = "--baseline=cortex-a53",
    .check_project = check,
};
