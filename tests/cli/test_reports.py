"""The four formats of `check`, on plain and on odd input."""

import json
import os
import pty
import subprocess
from urllib.parse import unquote_to_bytes

import jsonschema

from harness import NEONCHECK, ROOT, ProjectTest
from samples import CLEAN, DOT, FAULTY, HEAD, MISMATCH, lane

SCHEMA = json.loads((ROOT / "data/schemas/check.schema.json").read_text())
MACRO = "#define LAST(v) vgetq_lane_s32(v, 4)\nint last(int32x4_t v) { return LAST(v); }\n"
ODD_NAME = '::error a,b%0A"\n::stop-commands::\x1b[2J\udcff#.c'


class TextTest(ProjectTest):
    def excerpt(self, before, after=""):
        """The code and the marks that are shown for a call between two pieces of text."""
        self.write("a.c", HEAD + "int32x4_t f(int32x4_t s, int8x16_t a) { return\n"
                   + f"{before}vdotq_s32(s, a, a);{after}\n}}\n")
        return self.neoncheck("a.c", status=1).stdout.splitlines()[1:3]

    def test_layout(self):
        self.write("a.c", HEAD + DOT)
        lines = self.neoncheck("a.c", status=1).stdout.splitlines()
        self.assertRegex(lines[0], r"^a\.c:2:50: error: vdotq_s32 .* \[missing-feature\]$")
        self.assertEqual(lines[1:3],
                         ["    2 | " + DOT.strip(), "      | " + " " * 49 + "^~~~~~~~~"])
        self.assertRegex(lines[3], "^   help: .*dotprod")
        self.assertEqual(lines[-1], "Checked 1 call in 1 file: 1 error.")

    def test_the_caret_counts_tabs_and_wide_characters(self):
        code, marks = self.excerpt(" \t/*é漢e\u0301*/\t")
        self.assertEqual(code, "    3 |         /*é漢e\u0301*/        vdotq_s32(s, a, a);")
        self.assertEqual(marks, "      | " + " " * 24 + "^~~~~~~~~")

    def test_a_very_long_line_is_clipped(self):
        code, marks = self.excerpt("/*" + "é" * 5000 + "*/ ", " //" + "é" * 5000)
        self.assertLess(len(code), 180)
        self.assertEqual(marks.index("^"), code.index("vdotq_s32"))
        self.assertNotIn("\ufffd", code)

    def test_notes_fixes_and_targets(self):
        self.write("a.c", HEAD + MACRO + MISMATCH)
        text = self.neoncheck("a.c", "--for=armv8-a,armv7-a", status=1).stdout
        self.assertRegex(text, r"(?m)^a\.c:2:\d+: note: .*LAST")
        self.assertRegex(text, r"(?m)^   fix: .*vreinterpretq_u8_s8")
        self.assertEqual(text.count("   targets: armv7-a, armv8-a\n"), 2)

    def on_terminal(self, **variables):
        leader, follower = pty.openpty()
        self.addCleanup(os.close, leader)
        self.addCleanup(os.close, follower)
        subprocess.run([NEONCHECK, "a.c"], stdout=follower, cwd=self.folder, check=False,
                       env={**self.environment, "TERM": "xterm", "NO_COLOR": "", **variables})
        return os.read(leader, 4096)

    def test_colour(self):
        self.write("a.c", FAULTY)
        self.assertIn(b"\x1b[", self.on_terminal())
        self.assertNotIn(b"\x1b[", self.on_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b[", self.neoncheck("a.c").stdout)
        self.assertIn("\x1b[", self.neoncheck("a.c", "--color=always").stdout)

    def test_a_run_that_checked_no_call_says_so(self):
        self.write("a.c", "#ifdef HAVE_NEON\n" + CLEAN + "#endif\n")
        self.assertIn("No NEON call was checked", self.neoncheck("a.c", status=0).stdout)
        self.assertIn("No NEON call", self.neoncheck("a.c", "--format=json", status=0).stderr)
        self.assertNotIn("No NEON call", self.neoncheck("a.c", "--", "-DHAVE_NEON").stdout)


class JsonTest(ProjectTest):
    def test_it_follows_the_schema(self):
        self.write("a.c", HEAD + MACRO + MISMATCH + DOT + "#if 0\n" + lane() + "#endif\n")
        self.write("broken.c", "int x = ;\n")
        report = self.report("a.c", "broken.c", "gone.c", "--list-uncompiled", status=2)
        jsonschema.validate(report, SCHEMA)
        self.assertEqual([entry["file"] for entry in report["unchecked"]], ["broken.c", "gone.c"])
        self.assertEqual({key: report["summary"][key] for key in ("files", "calls", "unchecked")},
                         {"files": 2, "calls": 3, "unchecked": 2})

    def test_a_finding_in_a_header_is_reported_once_with_its_targets(self):
        self.write("dot.h", HEAD + "static inline " + DOT)
        for name in ("a.c", "b.c"):
            self.write(name, '#include "dot.h"\n')
        report = self.report("a.c", "b.c", "--for=cortex-a53,apple-m1", "--for=armv8-a")
        self.assertEqual([(d["file"], d["targets"]) for d in report["diagnostics"]],
                         [("dot.h", ["armv8-a", "cortex-a53"])])
        self.assertEqual(report["summary"]["files"], 6)

    def test_a_target_on_which_the_fault_differs_gets_a_note(self):
        # Clang 19 reports the value 4 on 32-bit Arm and 8 on AArch64.
        self.write("a.c", HEAD + "int f(int32x4_t v) { return vgetq_lane_s32(v, sizeof(long)); }\n")
        [found] = self.report("a.c", "--for=armv7-a,armv8-a,cortex-a7")["diagnostics"]
        self.assertEqual(found["targets"], ["armv7-a", "armv8-a", "cortex-a7"])
        self.assertIn(" is 4, ", found["message"])
        self.assertEqual([note["message"] for note in found["notes"]], [
            "on armv8-a, the lane of vgetq_lane_s32 is 8, but must be from 0 to 3"])

    def test_a_message_that_differs_only_in_the_target_gets_no_note(self):
        self.write("a.c", HEAD + DOT)
        [found] = self.report("a.c", "--for=armv7-a,armv8-a,cortex-a53")["diagnostics"]
        self.assertEqual((len(found["targets"]), found["notes"]), (3, []))

    def test_instantiations_with_different_faults_stay_apart(self):
        self.write("a.cpp", HEAD
                   + "template <int N> int f(int32x4_t v) { return vgetq_lane_s32(v, N); }\n"
                   + "int g(int32x4_t v) { return f<3>(v) + f<4>(v) + f<5>(v); }\n")
        self.assertEqual(self.found("a.cpp", "--for=armv7-a,armv8-a"), [("immediate-range", 2)] * 2)

    def test_the_order_of_inputs_does_not_matter(self):
        for name in ("a.c", "b.c"):
            self.write(name, FAULTY + DOT)
        self.assertEqual(self.report("a.c", "b.c", "--jobs=1"), self.report("b.c", "a.c"))

    def test_uncompiled_code(self):
        self.write("a.c", HEAD + "#ifdef __aarch64__\n" + lane(index=0) + "#else\n" + lane(index=1)
                   + "#endif\n\n#ifdef __SSE2__\nint plain;\n#endif\n\n"
                   + "#ifdef __ARM_FEATURE_DOTPROD\n" + DOT + "#endif\n")

        def listed(targets):
            blocks = self.report("a.c", "--list-uncompiled", targets, status=0)["uncompiled"]
            return [line for block in blocks for line in (3, 5, 9, 13)
                    if block["line"] <= line <= block["end_line"]]

        self.assertEqual(listed("--for=armv8-a"), [5, 13])
        self.assertEqual(listed("--for=armv7-a,armv8-a"), [13])
        self.assertEqual(listed("--for=armv7-a,apple-m1"), [])
        self.assertIn("no target compiled", self.neoncheck("a.c", "--list-uncompiled").stdout)


class CiFormatsTest(ProjectTest):
    def sarif(self, *arguments, **options):
        return json.loads(self.neoncheck("--format=sarif", *arguments, **options).stdout)["runs"][0]

    def test_sarif_paths_columns_and_rules(self):
        (self.folder / ".git").mkdir()
        line = "/* é😀 */ " + DOT
        self.write("src/my file.c", HEAD + line + "// neoncheck: ignore-file(immediate-range)\n"
                   + lane())
        run = self.sarif("my file.c", cwd=self.folder / "src", status=1)
        [result] = run["results"]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "src/my%20file.c")
        self.assertEqual(place["region"]["startColumn"],
                         len(line[:line.index("vdotq")].encode("utf-16-le")) // 2 + 1)
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        self.assertEqual(rule["id"], "missing-feature")
        self.assertIn(rule["fullDescription"]["text"], rule["help"]["text"])
        self.assertIn("```c\n#include", rule["help"]["markdown"])

    def test_sarif_fingerprints_are_distinct_and_survive_moved_lines(self):
        def fingerprints(text):
            self.write("a.c", text)
            return [r["partialFingerprints"]["neoncheck/v1"] for r in self.sarif("a.c")["results"]]

        text = HEAD + "void f(int32x4_t v) {\n" + "vgetq_lane_s32(v, 4);\n" * 2 + "}\n"
        self.assertEqual(len(set(fingerprints(text))), 2)
        self.assertEqual(fingerprints(text), fingerprints("\n\n" + text))

    def test_sarif_carries_fixes_and_unchecked_files(self):
        self.write("a.c", HEAD + MISMATCH)
        run = self.sarif("a.c", "gone.c", status=2)
        self.assertIn("vreinterpretq_u8_s8", str(run["results"][0]["fixes"][0]["artifactChanges"]))
        self.assertFalse(run["invocations"][0]["executionSuccessful"])
        self.assertIn("gone.c", str(run["invocations"][0]["toolExecutionNotifications"]))

    def test_annotations(self):
        (self.folder / ".git").mkdir()
        self.write("src/a.c", HEAD + DOT)
        lines = self.neoncheck("--format=github", "a.c", "gone.c", cwd=self.folder / "src",
                               status=2).stdout.splitlines()
        self.assertRegex(lines[0], "^::error file=src/a.c,line=2,col=50,endColumn=59,"
                                   "title=neoncheck missing-feature::vdotq_s32 .*%0Ahelp: ")
        self.assertRegex(lines[1], "^::error file=src/gone.c,.*not checked")


class OddTextTest(ProjectTest):
    """Invalid UTF-8, control characters and quotes, in a path, a source line and a message."""

    def output(self, form):
        self.write(ODD_NAME, FAULTY.encode().replace(b"}", b'} /* \xe9"\x1b]0;x\x07\xc2\x9b */')
                   + b'#error \x1b[31m "100%0A::warning::\n')
        result = self.neoncheck(f"--format={form}", ODD_NAME, status=2)
        for stream in (result.stdout, result.stderr):
            self.assertNotRegex(stream, "[\0-\x08\x0b-\x1f\x7f-\x9f\udc80-\udcff]")
        self.assertNotRegex(result.stderr, r"(?m)^\s*::")
        return result.stdout

    def test_text(self):
        text = self.output("text")
        self.assertIn("[immediate-range]", text)
        self.assertNotRegex(text, r"(?m)^\s*::")

    def test_json(self):
        report = json.loads(self.output("json"))
        jsonschema.validate(report, SCHEMA)
        self.assertEqual(report["diagnostics"][0]["file"], ODD_NAME.replace("\udcff", "\ufffd"))

    def test_sarif(self):
        result = json.loads(self.output("sarif"))["runs"][0]["results"][0]
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertRegex(uri, r"^[\w.%-]+$")
        self.assertEqual(unquote_to_bytes(uri), os.fsencode(ODD_NAME))

    def test_annotations(self):
        lines = self.output("github").splitlines()
        self.assertEqual(len(lines), 3)
        for line in lines:
            self.assertRegex(line, r"^::error file=%3A%3Aerror a%2Cb%250A[^:,]*(,\w+=[\w -]+)+::")
        self.assertIn("100%250A", lines[1])
