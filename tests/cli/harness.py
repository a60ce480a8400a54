"""What the tests of the built program share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NEONCHECK = os.environ.get("NEONCHECK", str(ROOT / "build/neoncheck"))
CLANG_MAJOR = int(os.environ.get("NEONCHECK_CLANG", "19"))
CLANG = f"clang-{CLANG_MAJOR}"
A64 = "--target=aarch64-linux-gnu"
A32 = "--target=arm-linux-gnueabihf"


class ProjectTest(unittest.TestCase):
    """Each test works in an empty folder, with a cache of its own."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve() / "project"
        self.folder.mkdir()
        self.cache = self.folder.parent / "cache"
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(self.cache)}

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, (dict, list)):
            contents = json.dumps(contents, indent=2)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def execute(self, *command, status=0, **options):
        """Runs any program. A `status` of None accepts every exit status."""
        options = {"cwd": self.folder, "env": self.environment, **options}
        result = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                                errors="surrogateescape", check=False, **options)
        if status is not None:
            self.assertEqual(result.returncode, status,
                             f"{command}\n{result.stdout[-2000:]}\n{result.stderr[-2000:]}")
        return result

    def neoncheck(self, *arguments, status=None, **options):
        result = self.execute(NEONCHECK, *arguments, status=status, **options)
        self.assertNotRegex(result.stderr, "Sanitizer|runtime error:")
        self.assertIn(result.returncode, (0, 1, 2), result.stderr)
        return result

    def report(self, *arguments, **options):
        """The JSON report of `neoncheck check`."""
        return json.loads(self.neoncheck("check", "--format=json", *arguments, **options).stdout)

    def found(self, *arguments, **options):
        """Each finding as (rule, line)."""
        return [(d["rule"], d["line"]) for d in self.report(*arguments, **options)["diagnostics"]]
