"""What the language server shows: diagnostics, code actions and hovers."""

import re

from lsp_client import DOT, HEADER, ServerTest, codes, lane, place

FAULT = [("immediate-range", 2)]
MISSING = [("missing-feature", 2)]
DOTPROD = "-march=armv8.2-a+dotprod"
MISSPELT = HEADER + "int32x4_t f(int32x4_t a) { /* é𝄞 */ return vadddq_s32(a, a); }\n"
DISPATCHED = '__attribute__((target("arch=armv8.2-a+dotprod")))\n'


def offset_of(text, position):
    """Counts in UTF-16 by way of Python's codec."""
    lines = text.splitlines(keepends=True) + [""]
    start = lines[position["line"]].encode("utf-16-le")[:2 * position["character"]]
    return len("".join(lines[:position["line"]])) + len(start.decode("utf-16-le"))


def text_of(text, span):
    return text[offset_of(text, span["start"]):offset_of(text, span["end"])]


class DiagnosticTest(ServerTest):
    def test_unsaved_buffer_is_checked_and_mended(self):
        self.write("a.c", lane(0))
        self.start()
        self.assertEqual(codes(self.open("a.c", lane(2))), FAULT)
        self.assertEqual(self.edit("a.c", lane(1)), [])
        self.assertEqual(codes(self.edit("a.c", lane(3))), FAULT)
        self.close("a.c")
        self.assertEqual(self.published("a.c"), [])
        self.assertFalse(self.cache.exists())

    def test_same_findings_as_the_command_line(self):
        text = DOT + lane(2).replace(" f(", " g(") + (
            "#define LANE(v) vget_lane_u8(v, 8)\nint h(uint8x8_t v) { return LANE(v); }\n"
            "uint8x8_t i(int8x8_t v) { return v; }\n")
        self.write("a.c", text)
        self.write(".neoncheck.json", {"rules": {"missing-feature": "warning"}})
        self.start()
        shown = self.open("a.c", text)
        reported = self.report("a.c")["diagnostics"]
        self.assertEqual((len(shown), len(reported)), (4, 4))
        for ours, theirs in zip(shown, reported):
            self.assertEqual(ours["code"], theirs["rule"])
            self.assertEqual(ours["severity"], {"error": 1, "warning": 2}[theirs["severity"]])
            self.assertEqual(ours["range"]["start"],
                             {"line": theirs["line"] - 1, "character": theirs["column"] - 1})
            self.assertIn(theirs["message"], ours["message"])
            self.assertEqual([note["message"] for note in ours.get("relatedInformation", [])],
                             [note["message"] for note in theirs["notes"]])

    def test_syntax_errors_are_left_to_clangd(self):
        self.start()
        self.assertEqual(self.open("a.c", lane(0) + "int broken( {\n"), [])
        self.assertEqual(codes(self.edit("a.c", lane(2) + "int broken( {\n")), FAULT)
        self.assertEqual(codes(self.edit("a.c", lane(2).replace("return", "int x = ; return"))),
                         FAULT)
        self.assertNotIn("window/showMessage", [message["method"] for message in self.unread])

    def test_utf16_with_any_line_end_and_a_byte_order_mark(self):
        self.start()
        self.open("a.c", "")
        first_line = "\ufeffvoid f(void) { /* 𝄞 */ __builtin_neon_vget_lane_i32(); }\n"
        for text in MISSPELT, MISSPELT.replace("\n", "\r\n"), "\ufeff" + MISSPELT, first_line:
            [diagnostic] = self.edit("a.c", text)
            self.assertRegex(text_of(text, diagnostic["range"]), r"^(vadddq_s32|__builtin\w+)$")

    def test_negotiated_utf8(self):
        result = self.start(general={"positionEncodings": ["utf-16", "utf-8"]})
        self.assertEqual(result["capabilities"]["positionEncoding"], "utf-8")
        [diagnostic] = self.open("a.c", MISSPELT)
        self.assertEqual(diagnostic["range"]["start"]["character"],
                         MISSPELT.split("\n")[1].encode().index(b"vadddq"))

    def test_edit_of_a_range(self):
        self.start()
        [diagnostic] = self.open("a.c", MISSPELT)
        self.assertEqual(self.edit("a.c", "vaddq_s32", range=diagnostic["range"]), [])

    def test_odd_names_and_symlinks(self):
        header = "odd é %41#/lane.h"
        self.write(header, lane(2))
        (self.folder / "link").symlink_to("odd é %41#")
        self.start()
        self.assertEqual(codes(self.open("link/b c.c", lane(2))), FAULT)
        self.assertEqual(self.open("odd é %41#/a.c", '#include "lane.h"\n'), [])
        self.assertEqual(codes(self.published(header)), FAULT)


class HeaderTest(ServerTest):
    def test_unsaved_header_is_seen_by_its_includer(self):
        self.write("lane.h", "#define LANE 0\n")
        self.start()
        self.assertEqual(self.open("a.c", '#include "lane.h"\n' + lane("LANE")), [])
        self.open("lane.h", "#define LANE 2\n")
        self.await_codes("a.c", [("immediate-range", 3)])
        self.close("lane.h")
        self.await_codes("a.c", [])

    def test_header_changed_on_disk(self):
        self.write("lane.h", "#define LANE 0\n")
        self.start()
        self.assertEqual(self.open("a.c", '#include "lane.h"\n' + lane("LANE")), [])
        self.write("lane.h", "#define LANE 22\n")
        self.await_codes("a.c", [("immediate-range", 3)])

    def test_header_changed_after_many_edits(self):
        """By then the worker has precompiled the lines that the file opens with."""
        self.write("system/lane.h", "#define LANE 0\n")
        self.write("own.h", "#define MORE 0\n")
        self.start("--", f"-isystem{self.folder}/system")
        text = '#include <lane.h>\n#include <math.h>\n#include "own.h"\n' + lane("LANE + MORE")
        self.open("a.c", text)
        for change, expected in [
            (lambda: self.write("system/lane.h", "#define LANE 2\n"), [("immediate-range", 5)]),
            (lambda: self.open("own.h", "#define MORE -1\n"), []),
            (lambda: self.close("own.h"), [("immediate-range", 5)]),
            (lambda: self.open("system/lane.h", "#define LANE 1\n"), []),
        ]:
            for count in range(5):
                self.edit("a.c", text + "\n" * count)
            change()
            self.assertEqual(codes(self.edit("a.c", text)), expected)

    def test_new_header_shadows_an_old_one(self):
        self.write("second/lane.h", "#define LANE 0\n")
        self.start("--", f"-I{self.folder}/second")
        text = '#include "lane.h"\n' + lane("LANE")
        self.open("a.c", text)
        for count in range(5):
            self.edit("a.c", text + "\n" * count)
        self.write("lane.h", "#define LANE 2\n")
        self.notify("workspace/didChangeWatchedFiles",
                    changes=[{"uri": self.uri("lane.h"), "type": 1}])
        self.assertEqual(codes(self.published("a.c")), [("immediate-range", 3)])

    def test_finding_in_a_closed_header_comes_and_goes(self):
        self.write("lane.h", lane(2))
        self.start()
        self.open("a.c", '#include "lane.h"\n')
        self.assertEqual(codes(self.published("lane.h")), FAULT)
        self.edit("a.c", "int nothing;\n")
        self.assertEqual(self.published("lane.h"), [])

    def test_header_gets_the_flags_and_context_of_its_includer(self):
        """The nearer files are decoys: one does not include it, and one only seems to."""
        body = DOT.replace(HEADER, "") + lane("LANE").replace(HEADER, "").replace(" f(", " g(")
        self.write("include/kernel.h", "")
        self.write("include/all.h", '#include "kernel.h"\n')
        self.write("include/kernel.c", "int unrelated;\n")
        self.write("include/decoy.c", '#if 0\n#include "kernel.h"\n#endif\n')
        self.write("z.c", HEADER + "#define LANE 2\n#include <all.h>\n")
        self.write_database("build/compile_commands.json", z=[DOTPROD, "-Iinclude"],
                            **{"include/kernel": [], "include/decoy": []})
        self.start()
        self.assertEqual(codes(self.open("include/kernel.h", body)), FAULT)
        self.assertEqual(self.edit("include/kernel.h", body.replace("LANE", "1")), [])

    def test_header_beside_its_includer_without_a_database(self):
        self.write("lane.h", "")
        self.write("a.c", '#define LANE 2\n#include "lane.h"\n')
        self.start()
        self.assertEqual(codes(self.open("lane.h", lane("LANE"))), FAULT)

    def test_header_stands_alone_until_something_includes_it(self):
        self.write("lane.h", "")
        self.start()
        self.assertEqual(codes(self.open("lane.h", lane(2).replace("int f", "#ifndef A\nint f")
                                         + "#endif\n")), [("immediate-range", 3)])
        self.open("a.c", '#define A\n#include "lane.h"\n')
        self.await_codes("lane.h", [])

    def test_installed_header_is_left_alone(self):
        self.start()
        self.open("lane.h", lane(2))
        self.assertEqual(self.open("/usr/include/lane.h", lane(2)), [])


class SettingsTest(ServerTest):
    def test_database_appears_and_changes(self):
        self.write("a.c", DOT)
        self.start()
        self.assertEqual(codes(self.open("a.c", DOT)), MISSING)
        self.write_database(a=[DOTPROD])
        self.await_codes("a.c", [])
        self.write_database(a=[])
        self.await_codes("a.c", MISSING)

    def test_watched_configuration(self):
        self.start(workspace={"didChangeWatchedFiles": {"dynamicRegistration": True}})
        self.assertIn(".neoncheck.json", str(self.notification("client/registerCapability")))
        self.assertEqual(codes(self.open("sub/a.c", DOT)), MISSING)
        self.write(".neoncheck.json", {"flags": [DOTPROD]})
        self.notify("workspace/didChangeWatchedFiles",
                    changes=[{"uri": self.uri(".neoncheck.json"), "type": 1}])
        self.assertEqual(self.published("sub/a.c"), [])

    def test_broken_configuration_is_shown_until_mended(self):
        self.write(".neoncheck.json", "{")
        self.start()
        self.assertEqual(self.open("a.c", DOT), [])
        self.assertIn(".neoncheck.json", self.notification("window/showMessage")["message"])
        self.write(".neoncheck.json", {})
        self.await_codes("a.c", MISSING)

    def test_each_folder_has_its_own_configuration(self):
        self.write("new/.neoncheck.json", {"flags": [DOTPROD]})
        self.write(".neoncheck.json", {"exclude": ["vendor"]})
        self.start()
        self.assertEqual([codes(self.open(name, DOT)) for name in ("a.c", "new/a.c", "vendor/a.c")],
                         [MISSING, [], []])

    def test_options_of_the_command_line(self):
        self.start("--for=cortex-a53,cortex-a76")
        [diagnostic] = self.open("a.c", DOT)
        self.assertIn("cortex-a53", diagnostic["message"])
        self.assertNotIn("cortex-a76", diagnostic["message"].split("\n")[0])

    def test_gate_follows_a_call_into_another_file(self):
        caller = HEADER + ("int32x2_t f(int32x2_t a, int8x8_t b);\n"
                           "int32x2_t g(int32x2_t a, int8x8_t b) { return f(a, b); }\n"
                           "int main(void) { g(vdup_n_s32(0), vdup_n_s8(0)); }\n")
        self.write("a.c", caller)
        self.write("b.c", DOT.replace(HEADER, HEADER + DISPATCHED))
        self.write_database(a=[], b=[])
        self.write(".neoncheck.json", {"baseline": "armv8-a"})
        expected = self.found()
        self.assertEqual([rule for rule, _ in expected], ["unguarded-call"])
        self.start()
        self.send_open("a.c", caller)
        self.await_codes("a.c", expected)
        self.assertEqual(self.edit("a.c", caller.replace("f(a, b)", "a")), [])


class ActionTest(ServerTest):
    def actions(self, line, **context):
        position = {"line": line, "character": 0}
        return self.request("textDocument/codeAction", textDocument=self.named("a.c"),
                            range={"start": position, "end": position}, context=context)["result"]

    def applied(self, text, action):
        [(uri, edits)] = action["edit"]["changes"].items()
        self.assertEqual(uri, self.uri("a.c"))
        spans = [(offset_of(text, edit["range"]["start"]), offset_of(text, edit["range"]["end"]),
                  edit["newText"]) for edit in edits]
        for start, end, new in sorted(spans, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def test_first_fix_and_suppression_each_clear_the_finding(self):
        self.start()
        self.open("a.c", "")
        mismatch = HEADER + "uint8x8_t f(int8x8_t é) { /* 𝄞 */ return é; }\n"
        for text in MISSPELT, mismatch.replace("\n", "\r\n"):
            self.write("a.c", text)
            [reported] = self.report("a.c")["diagnostics"]
            self.send_edit("a.c", text)
            *fixes, suppression = self.actions(1)
            self.assertEqual([fix["title"] for fix in fixes],
                             [fix["title"] for fix in reported["fixes"]])
            for action in fixes[0], suppression:
                mended = self.applied(text, action)
                self.assertEqual(len(set(re.findall(r"\r?\n", mended))), 1)
                self.assertEqual(self.edit("a.c", mended), [])
                self.write("a.c", mended)
                self.neoncheck("a.c", status=0)

    def test_unused_suppression_cannot_be_suppressed(self):
        text = lane(0).replace("}", "} // neoncheck: ignore(immediate-range) once needed")
        self.start()
        self.send_open("a.c", text)
        self.await_codes("a.c", [("unused-suppression", 2)])
        self.assertEqual(self.actions(1), [])

    def test_none_for_other_lines_or_kinds(self):
        self.start()
        self.open("a.c", MISSPELT)
        self.assertEqual(self.actions(0), [])
        self.assertEqual(self.actions(1, only=["refactor"]), [])
        self.assertTrue(self.actions(1, only=["quickfix"]))


class HoverTest(ServerTest):
    def hover(self, text, word):
        self.open("a.c", text)
        return self.request("textDocument/hover", textDocument=self.named("a.c"),
                            position=place(text, word))["result"]

    def test_shows_what_explain_shows(self):
        self.start(textDocument={"hover": {"contentFormat": ["markdown"]}})
        hover = self.hover(DOT, "dot_s32")
        self.assertEqual(text_of(DOT, hover["range"]), "vdot_s32")
        self.assertEqual(hover["contents"]["kind"], "markdown")
        self.assertIn(self.neoncheck("explain", "vdot_s32").stdout, hover["contents"]["value"])
        self.assertTrue(hover["contents"]["value"].endswith("\n```"))
        self.assertIsNone(self.hover(DOT, "return"))

    def test_says_whether_the_function_has_it(self):
        self.start()
        for text, word, verdict in [
            (DOT, "vdot", "Not available here.*dotprod"),
            (DOT.replace(HEADER, HEADER + DISPATCHED), "vdot", "Available with the target of f"),
            (HEADER + DISPATCHED + "static void g(void) { /* vdotq_u32 */ }\n", "vdot",
             "Available with the target of g"),
            (HEADER + DISPATCHED + "void g(void) {}\n/* vdotq_u32 */\n", "vdot",
             "Not available with armv8-a"),
            (f"#if 0\n{DOT}#endif\n", "vdot", "Not available with armv8-a.*dotprod.*compiled out"),
            (lane(0), "vget", "Available with armv8-a"),
        ]:
            self.assertRegex(self.hover(text, word)["contents"]["value"], "^" + verdict)

    def test_says_it_for_each_target(self):
        self.start("--for=armv7-a,armv8-a")
        text = HEADER + "int f(int32x4_t v) { return vaddvq_s32(v); }\n"
        self.assertRegex(self.hover(text, "vaddvq")["contents"]["value"],
                         "^Not available.*\nAvailable with armv8-a")
