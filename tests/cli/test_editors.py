"""The set-ups under docs/examples/editors work with the built program."""

import json
import os
import shutil
import subprocess
import unittest

from harness import NEONCHECK, ROOT, ProjectTest
from lsp_client import HEADER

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

    def test_vs_code_extension_has_the_programs_version(self):
        manifest = json.loads((ROOT / "editors/vscode/package.json").read_text())
        self.assertEqual(self.neoncheck("--version").stdout.split()[1], manifest["version"])
