"""The known-findings file: only new findings fail."""

import json
import resource

from harness import ROOT, ProjectTest
from samples import CLEAN, DOT, FAULTY, HEAD, lane

WRITE = "--write-known-findings=known.json"
READ = "--known-findings=known.json"


def repeated(count):
    return HEAD + "void f(int32x4_t v, int *p) {\n" + "*p += vgetq_lane_s32(v, 4);\n" * count + "}"


class KnownFindingsTest(ProjectTest):
    def record(self, text):
        self.write("a.c", text)
        self.neoncheck("a.c", WRITE, status=0)
        return (self.folder / "known.json").read_bytes()

    def test_moved_and_reformatted_lines_stay_known(self):
        self.record(FAULTY + DOT)
        self.write("a.c", (HEAD + "\n\t" + DOT + lane().replace(", ", ",")).replace("\n", "\r\n"))
        self.assertEqual(self.report("a.c", READ, status=0)["summary"]["known"], 2)

    def test_new_and_changed_findings_fail(self):
        self.record(FAULTY)
        self.write("a.c", HEAD + lane("g") + lane())
        self.assertEqual(self.found("a.c", READ, status=1), [("immediate-range", 2)])
        self.write("a.c", HEAD + lane(index=5))
        self.neoncheck("a.c", READ, status=1)

    def test_repeats_are_counted(self):
        self.record(repeated(2))
        self.write("a.c", repeated(3))
        self.assertEqual(self.found("a.c", READ), [("immediate-range", 5)])
        self.write("a.c", repeated(1))
        self.assertIn("1 known finding did not occur", self.neoncheck("a.c", READ, status=0).stderr)

    def test_a_file_of_version_1_is_read_from_any_folder(self):
        self.write("known.json", (ROOT / "tests/cli/data/known-findings-v1.json").read_bytes())
        self.write(".neoncheck.json", {"known-findings": "known.json"})
        self.write("src/a.c", FAULTY + DOT)
        report = self.report("a.c", cwd=self.folder / "src", status=0)
        self.assertEqual(report["summary"]["known"], 2)

    def test_writing_keeps_the_entries_of_files_that_were_not_read(self):
        for name in ("a.c", "b.c", "c.c"):
            self.write(name, FAULTY)
        self.neoncheck(".", WRITE, status=0)
        (self.folder / "c.c").unlink()
        self.assertEqual([entry["file"] for entry in json.loads(self.record(CLEAN))["findings"]],
                         ["b.c"])

    def test_odd_bytes_in_names_and_lines(self):
        name = 'caf\udce9 "1".c'
        self.write(name, FAULTY.encode().replace(b"}", b"} /* \xe9\x1b */"))
        self.neoncheck(name, WRITE, status=0)
        self.neoncheck(name, READ, status=0)

    def test_other_files_are_refused_and_left_alone(self):
        self.write("a.c", FAULTY)
        self.assertIn("--write-known-findings creates it",
                      self.neoncheck("a.c", READ, status=2).stderr)
        for text, message in [('{"version": 2}', "needs a newer neoncheck"),
                              ('{"baseline": "armv8-a"}', "not a known-findings file"),
                              ('{"version": 1, "findings": [{"file": 1}]}', "needs the strings"),
                              (CLEAN, "not valid JSON")]:
            path = self.write("known.json", text)
            for option in (READ, WRITE):
                self.assertIn(message, self.neoncheck("a.c", option, status=2).stderr)
            self.assertEqual(path.read_text(), text)

    def test_nothing_is_written_after_an_incomplete_check(self):
        before = self.record(FAULTY)
        self.write("a.c", '#include "gone.h"\n')
        self.neoncheck("a.c", WRITE, status=2)
        self.assertEqual((self.folder / "known.json").read_bytes(), before)

    def test_a_failed_write_damages_nothing(self):
        before = self.record(FAULTY)
        self.write("a.c", FAULTY + DOT)
        result = self.neoncheck(
            "a.c", WRITE, "--no-cache", status=2,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)))
        self.assertIn("cannot write known.json", result.stderr)
        self.assertEqual((self.folder / "known.json").read_bytes(), before)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["a.c", "known.json"])
