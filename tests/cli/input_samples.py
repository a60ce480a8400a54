"""Small sources and database entries for the tests of inputs."""

import shlex

from harness import ProjectTest

# Clean with dotprod, and without it a missing-feature on line 2.
DOT = ("#include <arm_neon.h>\n"
       "int32x4_t f(int32x4_t a, int8x16_t b) { return vdotq_s32(a, b, b); }\n")
# An immediate-range on line 2 for every target with NEON.
LANE = "#include <arm_neon.h>\nint f(int32x4_t v) { return vgetq_lane_s32(v, 4); }\n"
DOTPROD = "-march=armv8.2-a+dotprod"


def requiring(condition):
    """A source that parses only if the preprocessor finds the condition true."""
    return f"#if !({condition})\n#error wanted {condition}\n#endif\n"


class InputsTest(ProjectTest):
    def entry(self, file, flags="", compiler="aarch64-linux-gnu-gcc", **more):
        return {"directory": str(self.folder), "file": file,
                "command": f"{compiler} {flags} -c {shlex.quote(file)}", **more}

    def database(self, *entries, folder="build"):
        return self.write(f"{folder}/compile_commands.json", list(entries))

    def faulty_files(self, *arguments, **options):
        """The files with findings, relative to the project. All must have been checked."""
        findings = self.report(*arguments, status=1, **options)["diagnostics"]
        return [str((self.folder / d["file"]).relative_to(self.folder)) for d in findings]

    def assert_clean(self, *arguments, files=1, **options):
        self.assertEqual(self.report(*arguments, status=0, **options)["summary"]["files"], files)

    def assert_refused(self, *arguments, saying, **options):
        result = self.neoncheck(*arguments, status=2, **options)
        self.assertRegex(result.stderr, saying)
        for line in result.stderr.splitlines():
            self.assertRegex(line, "^neoncheck: ")
        return result
