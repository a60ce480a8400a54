"""Suppression comments, and the rule unused-suppression."""

from harness import ProjectTest
from samples import CLEAN, DOT, FAULTY, HEAD, lane

IGNORE = "/* neoncheck: ignore(immediate-range) */"


def ignored(line):
    return line.replace("\n", f" {IGNORE}\n")


class SuppressionsTest(ProjectTest):
    def found_in(self, text, *options):
        self.write("a.c", text)
        return self.found("a.c", *options)

    def test_a_line_and_the_next_line(self):
        self.write("a.c", HEAD + ignored(lane("f"))
                   + "// neoncheck: ignore-next-line(immediate-range) on purpose\n"
                   + lane("g") + lane("h"))
        report = self.report("a.c", status=1)
        self.assertEqual([d["function"] for d in report["diagnostics"]], ["h"])
        self.assertEqual(report["summary"]["suppressed"], 2)

    def test_a_file_but_not_its_headers_or_other_rules(self):
        self.write("a.h", HEAD + lane("inner"))
        self.write("a.c", '#include "a.h"\n' + lane() + DOT
                   + "// neoncheck: ignore-file(immediate-range)\n")
        self.assertEqual([d["function"] for d in self.report("a.c")["diagnostics"]],
                         ["dot", "inner"])

    def test_a_comment_in_a_macro_covers_its_uses(self):
        macro = "#define LAST(v) vgetq_lane_s32(v, 4)\n"
        use = "int f(int32x4_t v) { return LAST(v); }\n"
        self.assertEqual(self.found_in(HEAD + macro + use), [("immediate-range", 3)])
        self.assertEqual(self.found_in(HEAD + ignored(macro) + use), [])

    def test_a_string_is_no_comment(self):
        line = lane().replace("\n", f' const char *s = "{IGNORE}";\n')
        self.assertEqual(self.found_in(HEAD + line), [("immediate-range", 2)])

    def test_each_unused_rule_is_reported(self):
        line = lane().replace("\n", " // neoncheck: ignore(type-code, immediate-range)\n")
        self.write("a.c", HEAD + line)
        [finding] = self.report("a.c", status=1)["diagnostics"]
        self.assertEqual((finding["rule"], finding["column"]),
                         ("unused-suppression", line.index("type-code") + 1))

    def test_a_misspelt_rule_hides_nothing(self):
        self.write("a.c", HEAD + ignored(lane()).replace("immediate", "imediate"))
        text = self.neoncheck("a.c", status=1).stdout
        self.assertIn("[immediate-range]", text)
        self.assertIn("did you mean 'immediate-range'? [unused-suppression]", text)

    def test_skipped_code_is_not_judged(self):
        text = HEAD + "#ifdef __arm__\n" + ignored(lane(index=0)) + "#endif\n"
        self.assertEqual(self.found_in(text), [])
        self.assertEqual(self.found_in(text, "--for=armv7-a,armv8-a"), [("unused-suppression", 3)])

    def test_a_comment_that_one_target_needs_is_used(self):
        text = HEAD + "// neoncheck: ignore-next-line(missing-feature)\n" + DOT
        self.assertEqual(self.found_in(text, "--for=apple-m1,cortex-a53"), [])

    def test_rules_that_did_not_run_are_not_judged(self):
        for rule, option in [("above-baseline", "--baseline=armv8-a"),
                             ("denied-feature", "--deny=bf16"),
                             ("gcc-unavailable", "--compilers=gcc-12"),
                             ("vector-extension", "--compilers=msvc")]:
            with self.subTest(rule):
                text = CLEAN + f"// neoncheck: ignore-file({rule})\n"
                self.assertEqual(self.found_in(text), [])
                self.assertEqual(self.found_in(text, option), [("unused-suppression", 3)])
        self.write(".neoncheck.json", {"rules": {"immediate-range": "off"}})
        self.assertEqual(self.found_in(HEAD + ignored(lane(index=0))), [])

    def test_a_header_is_judged_only_with_the_whole_project(self):
        self.write("last.h", HEAD + ignored("#define LAST(v) vgetq_lane_s32(v, 4)\n"))
        self.write("a.c", '#include "last.h"\n')
        self.assertEqual(self.found("a.c"), [])
        self.assertEqual(self.found("last.h"), [])
        self.assertEqual(self.found("."), [("unused-suppression", 2)])
        self.write("compile_commands.json",
                   [{"directory": str(self.folder), "file": "a.c", "command": "clang -c a.c"}])
        self.assertEqual(self.found("a.c"), [])
        self.assertEqual(self.found(), [("unused-suppression", 2)])

    def test_a_compile_error_cannot_be_hidden(self):
        self.write("a.c", FAULTY + "int x = ; // neoncheck: ignore(compile-error)\n")
        self.assertIn(("compile-error", 3), self.found("a.c", "--fail-on=never", status=2))

    def test_standard_input(self):
        self.neoncheck("-", "--stdin-name=a.c", input=HEAD + ignored(lane()), status=0)
