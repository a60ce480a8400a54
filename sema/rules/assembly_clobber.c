#include "sema/judge/report.h"
#include "sema/rules/rule.h"

enum { MOST_NAMED = 4 };

static const char *registers_phrase(Arena *arena, StringList names) {
    size_t shown = names.count > MOST_NAMED ? MOST_NAMED - 1 : names.count - 1;
    const char *last = names.count > MOST_NAMED
                           ? format(arena, "%zu more registers", names.count - shown)
                           : LAST(names);
    return shown ? format(arena, "%s and %s",
                          strings_join(arena, (StringList){names.items, shown}, ", "), last)
                 : last;
}

static void offer_insertion(Judge *judge, Finding *finding, const Undeclared *undeclared,
                            const char *title) {
    Place place = undeclared->insertion_place;
    offer_replacement(judge, finding, (Excerpt){place.source, place.offset, place.offset},
                      undeclared->insertion, title, undeclared->is_insertion_safe);
}

static void report_clobber(Judge *judge, const Undeclared *undeclared) {
    Arena *arena = judge->arena;
    const char *changed = undeclared->kind == UNDECLARED_FLAGS ? "the flags"
                          : undeclared->kind == UNDECLARED_MEMORY
                              ? "memory"
                              : registers_phrase(arena, undeclared->names);
    Finding *finding = report(judge, &rule_assembly_clobber, undeclared->site,
                              "the assembly changes %s without saying so", changed);
    if (undeclared->frame_pointer) {
        finding->help = format(arena,
                               "save and restore %s inside the statement, for compilers may "
                               "refuse or ignore the frame pointer as a clobber; declare the rest",
                               undeclared->frame_pointer);
        return;
    }
    const char *list = format(arena, "\"%s\"", strings_join(arena, undeclared->clobbers, "\", \""));
    finding->help = format(arena, "add %s to its clobbers%s", list,
                           undeclared->kind == UNDECLARED_MEMORY
                               ? ", or make what it stores to an \"=m\" operand"
                               : "");
    offer_insertion(judge, finding, undeclared, format(arena, "declare %s", list));
}

static void report_not_volatile(Judge *judge, const NotVolatile *statement) {
    Finding *finding = report(judge, &rule_assembly_clobber, statement->site,
                              "the assembly is not volatile, so the compiler may %s",
                              statement->is_moved ? "move it, or reuse an earlier result"
                                                  : "delete it, as nothing reads its outputs");
    add_note(judge, finding, statement->instruction,
             format(judge->arena, "%s %s", statement->mnemonic,
                    statement->is_moved ? "gives another value each time"
                                        : "has an effect that no output shows"));
    finding->help = "make it volatile; a \"memory\" clobber does not keep it";
    Place place = statement->keyword_end;
    offer_replacement(judge, finding, (Excerpt){place.source, place.offset, place.offset},
                      " __volatile__", "insert __volatile__", true);
}

static void check(Judge *judge) {
    EACH (statement, judge->assembly.not_volatile) {
        report_not_volatile(judge, statement);
    }
    EACH (undeclared, judge->assembly.undeclared) {
        const char *const *names = undeclared->names.items;
        if (undeclared->kind == UNDECLARED_INPUT) {
            Finding *finding =
                report(judge, &rule_assembly_clobber, undeclared->site,
                       "%s writes %s, which is only an input", undeclared->mnemonic, names[0]);
            finding->help = "the compiler takes it to be unchanged; make it an output with \"+\", "
                            "on a copy if the value is still needed";
            add_note(judge, finding, undeclared->other, "it is declared here");
        } else if (undeclared->kind == UNDECLARED_EARLY) {
            Finding *finding = report(judge, &rule_assembly_clobber, undeclared->site,
                                      "%s writes the output %s while the input %s is still needed",
                                      undeclared->mnemonic, names[0], names[1]);
            finding->help = "the compiler may give both one register; mark the output with \"=&\"";
            add_note(judge, finding, undeclared->other,
                     format(judge->arena, "%s is read here", names[1]));
            offer_insertion(judge, finding, undeclared, "insert &");
        } else {
            report_clobber(judge, undeclared);
        }
    }
}

const Rule rule_assembly_clobber = {
    .name = "assembly-clobber",
    .severity = SEVERITY_WARNING,
    .summary = "Inline assembly changes a register, the flags or memory without saying so",
    .explanation =
        "The compiler does not read the instructions, and keeps its own values in whatever the "
        "statement does not declare. Such code works until the function is inlined elsewhere or "
        "the compiler is upgraded. The rule also reports an input that is written, and an output "
        "without & that is written before the last input is read. A register that is saved and "
        "restored is not changed. A statement with outputs must be volatile if it stores and "
        "nothing reads them, or if it reads a counter.",
    .bad = "unsigned ones(unsigned long bits) {\n"
           "    unsigned count;\n"
           "    __asm__(\"fmov d0, %1; cnt v0.8b, v0.8b; addv b0, v0.8b; fmov %w0, s0\"\n"
           "            : \"=r\"(count) : \"r\"(bits));\n"
           "    return count;\n"
           "}\n",
    .good = "unsigned ones(unsigned long bits) {\n"
            "    unsigned count;\n"
            "    __asm__(\"fmov d0, %1; cnt v0.8b, v0.8b; addv b0, v0.8b; fmov %w0, s0\"\n"
            "            : \"=r\"(count) : \"r\"(bits) : \"v0\");\n"
            "    return count;\n"
            "}\n",
    .check = check,
};
