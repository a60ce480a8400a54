#include "sema/judge/report.h"
#include "sema/rules/rule.h"

static void report_label(Judge *judge, const CopiedLabel *label) {
    Finding *finding = report(judge, &rule_assembly_error, label->site,
                              "the label %s is defined twice once %s is inlined", label->name,
                              label->site.function->name);
    /* The compiler may also choose not to. */
    finding->severity = label->is_certain ? SEVERITY_ERROR : SEVERITY_WARNING;
    add_note(judge, finding, label->call, "this call makes another copy");
    finding->help =
        format(judge->arena, "use a number as the label, or name it %s%%=", label->name);
}

static void check(Judge *judge) {
    EACH (label, judge->assembly.copied_labels) {
        report_label(judge, label);
    }
    EACH (refused, judge->assembly.refused) {
        if (refused->need) {
            continue;
        }
        /* In C, the text has registers that the user never wrote. */
        bool shows_text = refused->text[0] && (!refused->is_inline || refused->in_macro.source);
        Finding *finding = report(
            judge, &rule_assembly_error, refused->site, "the assembler refuses %s: %s",
            shows_text ? format(judge->arena, "'%s'", refused->text) : "this", refused->message);
        if (refused->text[0] && !shows_text) {
            finding->help = format(judge->arena, "with its operands filled in, it reads like '%s'",
                                   refused->text);
        }
        add_note(judge, finding, refused->in_macro, "in this line of an assembler macro");
    }
}

const Rule rule_assembly_error = {
    .name = "assembly-error",
    .severity = SEVERITY_ERROR,
    .summary = "The assembler refuses a statement, for another reason than a feature",
    .explanation =
        "Assembly is read only when code is generated, so editors show nothing, and each target "
        "has its own faults. Clang's assembler also refuses some spellings that GNU as takes, such "
        "as a lane written with its element count. Where GCC builds the file, such text is no "
        "fault: it is unverified, and a note says so. "
        "A named label is refused once its function is inlined twice.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "uint32_t third(uint32x4_t lanes) {\n"
           "    uint32_t lane;\n"
           "    __asm__(\"umov %w0, %1.4s[2]\" : \"=r\"(lane) : \"w\"(lanes));\n"
           "    return lane;\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "uint32_t third(uint32x4_t lanes) {\n"
            "    uint32_t lane;\n"
            "    __asm__(\"umov %w0, %1.s[2]\" : \"=r\"(lane) : \"w\"(lanes));\n"
            "    return lane;\n"
            "}\n",
    .check = check,
    .compilers = AS_CLANG | AS_ASSEMBLER,
};
