"""The set-ups under docs/examples/editors work with the built program."""

import json
import os
import re
import shutil
import subprocess
import unittest

from harness import NEONCHECK, ROOT, ProjectTest
from lsp_client import DOT, HEADER, lane

EXAMPLES = ROOT / "docs/examples/editors"


class EditorTest(ProjectTest):
    @unittest.skipUnless(shutil.which("nvim"), "Neovim is not installed")
    def test_neovim(self):
        line = "int32x4_t f(int32x4_t a) { /* é𝄞 */ return vadddq_s32(a, a); }"
        self.write("a b.c", f"{HEADER}{line}\n".replace("\n", "\r\n"))
        self.environment.update(
            PATH=os.path.dirname(NEONCHECK) + os.pathsep + os.environ["PATH"],
            XDG_STATE_HOME=str(self.cache), XDG_DATA_HOME=str(self.cache))
        self.execute("nvim", "--headless", "-n", "-i", "NONE", "-u", EXAMPLES / "neovim.lua",
                     "a b.c", "-S", ROOT / "tests/cli/neovim_session.lua",
                     stdin=subprocess.DEVNULL, timeout=300)
        seen = json.loads((self.folder / "seen.json").read_text())
        self.assertRegex(seen.pop("hover", str(seen)), r"(?s)Available.*int32x4_t vaddq_s32\(")
        self.assertEqual(seen, {"code": "unknown-intrinsic", "marked": "vadddq_s32",
                                "mended": line.replace("vadddq", "vaddq"),
                                "typed": "immediate-range"})

    def test_vs_code_problem_matcher(self):
        [task] = json.loads((EXAMPLES / "tasks.json").read_text())["tasks"]
        pattern = task["problemMatcher"]["pattern"]
        self.write(".neoncheck.json", {"rules": {"missing-feature": "warning"}})
        self.write("a b/dot.c", DOT)
        self.write("lane.c", "#define GET(v) vget_lane_s32(v, 2) // x.c:1:2: error: decoy [rule]\n"
                   + lane(0).replace("vget_lane_s32(v, 0)", "GET(v)"))
        output = self.neoncheck(*task["args"], status=1).stdout
        fields = "file", "line", "column", "severity", "message"
        matched = [[match[pattern[field]] for field in (*fields, "code")]
                   for line in output.splitlines() if (match := re.search(pattern["regexp"], line))]
        expected = [[str(finding[field]) for field in (*fields, "rule")]
                    for finding in self.report()["diagnostics"]]
        self.assertEqual(len(expected), 2)
        self.assertEqual(matched, expected)
