"""What the tests of an installed neoncheck share."""

import json
import zipfile
from pathlib import Path

from harness import A64, CLANG, NEONCHECK, ROOT, ProjectTest

BUILD = Path(NEONCHECK).parent
# vdotq_s32 needs dotprod, which armv8-a lacks.
FAULTY = """#include <arm_neon.h>
int32x4_t sum(int32x4_t total, int8x16_t row) {
    return vdotq_s32(total, row, row);
}
"""
CLEAN = FAULTY.replace("vdotq_s32(total, row, row)", "vpadalq_s16(total, vpaddlq_s8(row))")


class InstalledTest(ProjectTest):
    def install(self, build=BUILD):
        """Installs, then moves the prefix, so that nothing can depend on where it was."""
        first = self.folder.parent / "first"
        self.execute("cmake", "--install", build, "--prefix", first)
        prefix = first.rename(self.folder.parent / "some prefix")
        self.environment["PATH"] = f"{prefix}/bin:{self.environment['PATH']}"
        return prefix

    def assert_checks(self, program):
        self.write("main job/faulty.c", FAULTY)
        self.write("main job/clean.c", CLEAN)
        report = self.execute(program, "--format=json", "--no-cache", "main job", status=1).stdout
        self.assertEqual([(Path(d["file"]).name, d["line"], d["rule"])
                          for d in json.loads(report)["diagnostics"]],
                         [("faulty.c", 3, "missing-feature")])

    def assert_gates(self, program):
        """In a source, which needs Clang's program, and in a package, which needs libarchive."""
        source = self.write("gate/dispatch.c", (ROOT / "docs/examples/dispatch.c").read_bytes())
        self.execute(CLANG, A64, "-march=armv8.2-a+dotprod", "-c", self.write("gate/dot.c", FAULTY))
        with zipfile.ZipFile(self.folder / "kernels.zip", "w", zipfile.ZIP_DEFLATED) as package:
            package.write(self.folder / "dot.o", "lib/dot.o")
        for checked, rule in (source, "unguarded-call"), ("kernels.zip", "above-baseline"):
            report = self.execute(program, "--format=json", "--no-cache", "--baseline=cortex-a53",
                                  checked, status=1).stdout
            self.assertEqual([d["rule"] for d in json.loads(report)["diagnostics"]], [rule])

    def commit(self, folder):
        """Makes the folder a git repository, and returns its commit."""
        git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid",
               "-c", "commit.gpgsign=false"]
        self.execute(*git, "init", "--quiet")
        self.execute(*git, "add", "--all")
        self.execute(*git, "commit", "--quiet", "--no-verify", "--message", "Add everything")
        return self.execute(*git, "rev-parse", "HEAD").stdout.strip()

    def use_hook(self, repository, commit, hook):
        self.environment["PRE_COMMIT_HOME"] = str(self.folder.parent / "hooks")
        self.write(".pre-commit-config.yaml", {
            "repos": [{"repo": f"file://{repository}", "rev": commit, "hooks": [hook]}]})
        self.commit(self.folder)
