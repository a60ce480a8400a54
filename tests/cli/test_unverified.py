"""The gate fails closed: one finding for each cause, which `init` records as known."""

import json

from gate_project import KERNELS, GateTest

TOP = KERNELS + "int vendor_says(void), board_says(void);\n"
FIRST = TOP.count("\n") + 1


def caller(name, test="vendor_says", comment=""):
    return f"int {name}(void) {{ return {test}() ? dot() : 0; }} {comment}\n"


class Causes(GateTest):
    def source(self, *callers):
        self.database({"a.c": (TOP + "".join(callers), "armv8-a")})

    def test_entries_of_one_cause_are_its_notes(self):
        self.source(caller("a"), caller("b", "board_says"), caller("c"))
        first, second = self.report("--baseline=armv8-a", status=1)["diagnostics"]
        self.assertEqual([(each["rule"], each["severity"], each["line"] - FIRST)
                          for each in (first, second)],
                         [("unverified-code", "warning", 0), ("unverified-code", "warning", 1)])
        self.assertRegex(first["message"], "^2 places .*vendor_says")
        self.assertIn("guard-functions", first["help"])
        self.assertEqual([note["line"] - FIRST for note in first["notes"]
                          if "dot needs dotprod" in note["message"]], [0, 2])

    def test_the_text_cuts_a_long_list_short(self):
        self.source(*(caller(f"f{number}") for number in range(30)))
        text = self.neoncheck("--baseline=armv8-a", status=1).stdout
        self.assertRegex(text, r"note: and \d+ more")
        self.assertLess(text.count("note:"), 12)

    def test_a_comment_hides_only_its_own_entry(self):
        self.source(caller("a"), caller("b", comment="// neoncheck: ignore(unverified-code)"))
        self.assertEqual(self.found("--baseline=armv8-a"), [("unverified-code", FIRST)])

    def test_init_records_the_causes_and_a_new_one_fails(self):
        self.source(caller("a"), caller("b"))
        self.assertIn("recorded 1 cause", self.neoncheck("init", status=0).stderr)
        self.assertEqual(self.report(status=0)["summary"]["known"], 1)
        self.source(caller("renamed"), caller("more"), caller("still_more"))
        self.assertNotIn("did not occur", self.neoncheck(status=0).stderr)
        self.source(caller("a"), caller("b", "board_says"))
        self.assertEqual(self.found(status=1), [("unverified-code", FIRST + 1)])

    def test_init_records_no_real_fault(self):
        self.source(caller("a"), "int b(void) { return blend(); }\n")
        self.assertIn("still has 1 finding", self.neoncheck("init", status=0).stderr)
        self.assertEqual(self.found(), [("unguarded-call", FIRST + 1)])

    def test_init_keeps_what_the_file_held(self):
        self.source(caller("a"))
        held = {"file": "a.c", "rule": "buffer-overrun", "count": 1}
        path = self.write("neoncheck-known.json", {"version": 1, "findings": [held]})
        self.neoncheck("init", status=0)
        self.assertIn(held, json.loads(path.read_text())["findings"])

    def test_an_entry_may_be_known_by_its_place(self):
        self.source(caller("a"), caller("b"))
        self.write("known.json", {"version": 1, "findings": [
            {"file": "a.c", "rule": "unverified-code", "function": "a", "features": "dotprod",
             "code": caller("a").strip()}]})
        self.assertEqual(self.found("--baseline=armv8-a", "--known-findings=known.json"),
                         [("unverified-code", FIRST + 1)])
