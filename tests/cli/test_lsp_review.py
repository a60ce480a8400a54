"""What the language server finds in the background: the gate's findings, and the lenses."""

import os
import signal

from harness import A32, A64, NEONCHECK
from lsp_client import HEADER, ServerTest, codes, frame, place
from processes import children_of, is_running, wait_for

KERNEL = HEADER + """\
__attribute__((target("arch=armv8.2-a+dotprod")))
int32x2_t dot(int32x2_t a, int8x8_t b) { return vdot_s32(a, b, b); }
"""
CALLER = HEADER + """\
#include <sys/auxv.h>
int32x2_t dot(int32x2_t a, int8x8_t b);
int32x2_t run(int32x2_t a, int8x8_t b) {
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        return dot(a, b);
    return a;
}
"""
BROKEN = CALLER.replace("ASIMDDP", "ASIMDHP")
ARMV7 = f"{A32} -march=armv7-a -mfpu=neon -ffreestanding"
UNGUARDED = [("unguarded-call", 6)]


class ReviewTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.write("kernel.c", KERNEL)
        self.write("caller.c", CALLER)
        self.write_database(kernel=[], caller=[])

    def lenses(self, name="kernel.c"):
        return self.request("textDocument/codeLens", textDocument=self.named(name))["result"]

    def titles(self):
        return [(lens["range"]["start"]["line"] + 1, lens["command"]["title"])
                for lens in self.lenses()]

    def test_lens_follows_unsaved_edits_of_another_file(self):
        self.start("--baseline=cortex-a53")
        self.send_open("kernel.c", KERNEL)
        self.assertEqual(self.titles(), [(3, "needs dotprod: 1 entry proved")])
        self.send_open("caller.c", CALLER.replace("return a;", "return dot(a, b);"))
        self.published("caller.c")
        self.assertEqual(self.titles(), [(3, "needs dotprod: 1 entry proved, 1 unguarded")])
        self.assertEqual(self.lenses("caller.c"), [])
        self.close("caller.c")
        self.assertEqual(self.titles(), [(3, "needs dotprod: 1 entry proved")])

    def test_a_fix_is_preferred_only_if_the_other_builds_take_it(self):
        text = (HEADER + "static float32x4_t f(float32x4_t a, float32x4_t b) { return a / b; }\n"
                "static int32x4_t g(int32x4_t a, int32x4_t b) { return a + b; }\n")
        self.write("h.h", text)
        self.write("a.c", '#include "h.h"\n')
        self.write(".neoncheck.json", {"compilers": ["msvc"], "exclude": ["old.c"]})
        self.write("old.c", '#include "h.h"\n')
        for armv7, expected in ([], [True, True]), ([("old.c", ARMV7)], [False, True]):
            self.write("compile_commands.json", [
                {"directory": str(self.folder), "file": file, "command": f"clang {flags} -c {file}"}
                for file, flags in [("a.c", A64), *armv7]])
            if not armv7:
                self.start()
                self.send_open("h.h", text)
            else:
                self.send_edit("h.h", text + "\n")
            self.lenses("h.h")  # waits for the review
            actions = self.request(
                "textDocument/codeAction", textDocument=self.named("h.h"), context={},
                range={"start": place(text, "a / b"), "end": place(text, "a + b")})["result"]
            self.assertEqual([each["isPreferred"] for each in actions
                              if "suppress" not in each["title"]], expected)

    def test_loop_rules_follow_the_lint_without_a_baseline(self):
        faulty = (HEADER + "void f(int *p, int n) {\n    int i = 0;\n"
                  "    for (; i + 8 <= n; i += 8) vst1q_s32(p + i, vdupq_n_s32(0));\n"
                  "    for (; i < n; i++) p[i] = 0;\n}\n")
        self.start()
        self.send_open("loop.c", faulty)
        self.assertEqual([rule for rule, _ in codes(self.published("loop.c", bool))], ["loop-step"])
        self.send_edit("loop.c", faulty.replace("8", "4"))
        self.await_codes("loop.c", [])

    def test_lens_needs_no_baseline(self):
        self.start()
        self.send_open("kernel.c", KERNEL)
        self.assertEqual(self.titles(), [(3, "needs dotprod: 1 entry proved")])

    def test_kernels_on_one_line_share_a_lens(self):
        kernel = KERNEL.removeprefix(HEADER).replace("\n", " ")
        self.start()
        self.send_open("kernel.c", HEADER + kernel + kernel.replace(" dot(", " twin("))
        self.assertEqual(self.titles(), [(2, "2 kernels need dotprod: 1 entry proved")])

    def test_kernel_within_the_baseline_has_no_lens(self):
        self.start("--baseline=cortex-a76")
        self.send_open("kernel.c", KERNEL)
        self.assertEqual(self.titles(), [])

    def test_client_is_told_of_new_lenses_and_given_the_entries(self):
        self.launch("--baseline=cortex-a53")
        self.request("initialize", initializationOptions={"entriesCommand": "show"},
                     capabilities={"workspace": {"codeLens": {"refreshSupport": True}}})
        self.send_open("kernel.c", KERNEL)
        self.assertEqual(self.lenses(), [])
        self.receive(lambda message: message.get("method") == "workspace/codeLens/refresh")
        [lens] = self.lenses()
        [entry] = lens["command"]["arguments"][2]
        self.assertEqual(lens["command"]["command"], "show")
        self.assertEqual((entry["uri"], entry["range"]["start"]["line"]), (self.uri("caller.c"), 5))

    def test_lint_comes_first_and_the_gate_follows(self):
        self.start("--baseline=cortex-a53")
        text = BROKEN + "int g(int32x2_t v) { return vget_lane_s32(v, 2); }\n"
        self.assertEqual(codes(self.open("caller.c", text)), [("immediate-range", 9)])
        self.await_codes("caller.c", [("immediate-range", 9), *UNGUARDED])

    def test_finding_moves_with_its_line_until_the_next_review(self):
        self.start("--baseline=cortex-a53")
        self.send_open("caller.c", BROKEN)
        self.await_codes("caller.c", UNGUARDED)
        self.assertEqual(codes(self.edit("caller.c", "\n\n" + BROKEN)), [("unguarded-call", 8)])
        self.assertEqual(codes(self.edit("caller.c", BROKEN)), UNGUARDED)
        self.send_edit("caller.c", CALLER)
        self.await_codes("caller.c", [])

    def test_edit_of_a_kernel_breaks_a_closed_file(self):
        self.start("--baseline=cortex-a53")
        self.open("kernel.c", KERNEL.replace("+dotprod", "+i8mm").replace(
            "vdot_s32(a, b, b)", "vusdot_s32(a, vreinterpret_u8_s8(b), b)"))
        self.await_codes("caller.c", UNGUARDED)
        self.close("kernel.c")
        self.await_codes("caller.c", [])

    def test_closed_file_that_is_saved_is_read_again(self):
        self.start("--baseline=cortex-a53")
        self.send_open("kernel.c", KERNEL)
        self.titles()
        self.write("caller.c", BROKEN + "\n")
        self.notify("workspace/didChangeWatchedFiles", changes=[])
        self.assertEqual(self.titles(), [(3, "needs dotprod: 1 entry unguarded")])

    def test_suppression_of_a_gate_finding_is_in_use(self):
        text = BROKEN.replace("dot(a, b);", "dot(a, b); // neoncheck: ignore(unguarded-call)")
        self.start("--baseline=cortex-a53")
        self.assertEqual(self.open("caller.c", text), [])
        self.lenses("caller.c")
        self.assertEqual(self.unread, [])
        self.send_edit("caller.c", text + "int n; // neoncheck: ignore(immediate-range)\n")
        self.await_codes("caller.c", [("unused-suppression", 9)])

    def test_hanging_review_holds_up_no_lint_and_no_hover(self):
        os.mkfifo(self.folder / "pipe.h")
        self.write("caller.c", '#include "pipe.h"\n' + CALLER)
        self.start("--baseline=cortex-a53")
        self.open("kernel.c", KERNEL)
        reviewer = wait_for(lambda: [pid for pid in self.children()[1:] if children_of(pid)])
        self.assertEqual(codes(self.edit("kernel.c", KERNEL.replace("vdot_", "vdott_"))),
                         [("unknown-intrinsic", 3)])
        self.edit("kernel.c", KERNEL)
        hover = self.request("textDocument/hover", textDocument=self.named("kernel.c"),
                             position=place(KERNEL, "vdot_s32"))
        self.assertIn("Available with the target of dot", hover["result"]["contents"]["value"])
        self.close("kernel.c")
        wait_for(lambda: not any(map(is_running, reviewer)))

    def test_background_process_that_dies_is_reported_and_replaced(self):
        self.start("--baseline=cortex-a53")
        self.open("kernel.c", KERNEL)
        self.titles()
        os.kill(self.children()[1], signal.SIGKILL)
        self.edit("kernel.c", KERNEL + "\n")
        self.assertIn("the gate did not run", self.notification("window/showMessage")["message"])
        self.edit("kernel.c", KERNEL)
        self.assertEqual(self.titles(), [(3, "needs dotprod: 1 entry proved")])

    def test_bad_baseline_is_shown(self):
        self.start("--baseline=cortex-a35x")
        self.open("kernel.c", KERNEL)
        self.assertIn("cortex-a35x", self.notification("window/showMessage")["message"])

    def test_script_piped_in_at_once_gets_the_gate(self):
        self.write("caller.c", BROKEN)
        self.report()
        document = {**self.named("caller.c"), "version": 1, "text": BROKEN}
        script = [{"id": 1, "method": "initialize", "params": {}},
                  {"method": "textDocument/didOpen", "params": {"textDocument": document}},
                  {"id": "last", "method": "shutdown"}, {"method": "exit"}]
        result = self.execute(NEONCHECK, "lsp", "--baseline=cortex-a53",
                              input=b"".join(map(frame, script)).decode())
        self.assertRegex(result.stdout, '(?s)unguarded-call.*"id":"last"')
