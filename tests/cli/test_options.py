"""The command line, exit statuses and failed output."""

import os
import re
import subprocess
from pathlib import Path

from harness import CLANG_MAJOR, NEONCHECK, ProjectTest
from samples import CLEAN, DOT, FAULTY, HEAD


class OptionsTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("clean.c", CLEAN)
        self.write("faulty.c", FAULTY)

    def test_version_names_the_clang(self):
        self.assertRegex(self.neoncheck("--version", status=0).stdout,
                         rf"^neoncheck \d+\.\d+\.\d+\n.*clang version {CLANG_MAJOR}\.")

    def test_a_libclang_of_another_version_is_refused(self):
        others = [path for path in Path("/usr/lib").glob("llvm-*/lib/libclang.so")
                  if int(path.parts[3][len("llvm-"):]) > CLANG_MAJOR]
        if not others:
            self.skipTest("no newer libclang is installed, and the loader refuses older ones")
        needed = re.search(r"libclang-\S+", self.execute("ldd", NEONCHECK).stdout)[0]
        (self.folder / needed).symlink_to(min(others))
        result = self.neoncheck("clean.c", status=2,
                                env={**self.environment, "LD_LIBRARY_PATH": str(self.folder)})
        self.assertIn(f"built for libclang {CLANG_MAJOR}, but loaded", result.stderr)

    def test_help_fits_a_terminal(self):
        text = self.neoncheck("--help", status=0).stdout
        self.assertIn("--baseline=TARGET", text)
        self.assertLessEqual(max(len(line) for line in text.splitlines()), 80)

    def test_values_are_joined_or_separate_and_options_go_anywhere(self):
        joined = self.neoncheck("check", "--format=json", "--jobs=2", "faulty.c", status=1)
        separate = self.neoncheck("faulty.c", "--format", "json", "-j", "1", status=1)
        self.assertEqual(joined.stdout, separate.stdout)

    def test_flags_follow_two_dashes(self):
        self.write("dot.c", HEAD + DOT)
        self.neoncheck("dot.c", status=1)
        self.neoncheck("dot.c", "--", "-march=armv8.2-a+dotprod", status=0)

    def test_bad_usage_is_explained(self):
        for arguments, message in [
            ("--basline=armv8-a", "did you mean '--baseline'"),
            ("--form=json", "did you mean '--format'"),
            ("-format=json", "did you mean '--format'"),
            ("--format=jsno", "did you mean 'json'"),
            ("--format=xml", "text, json, sarif, github"),
            ("chekc", "did you mean 'check'"),
            ("-march=armv8-a", "-- -march=armv8-a"),
            ("--jobs=0", "whole number"),
            ("--time-limit=1s", "whole number"),
            ("--baseline=", "needs a value"),
            ("--for --fix", "needs a value"),
            ("--fix=yes", "takes no value"),
            ("--fail-on=errors", "did you mean 'error'"),
            ("--deny=bf16,dotprd", "did you mean 'dotprod'"),
            ("--compilers=msvc,gcc-3", "gcc-11, gcc-12"),
            ("--fix --diff", "one of them"),
            ("--unsafe-fixes", "needs --fix or --diff"),
            ("--fix -", "standard input"),
            ("registry --fix", "an option of check"),
            ("registry", "takes only options"),
            ("--records=none.inc", "cannot read none.inc"),
        ]:
            with self.subTest(arguments):
                result = self.neoncheck(*arguments.split(), "clean.c", status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_fail_on_sets_the_status_and_not_the_report(self):
        self.write("warn.json", {"rules": {"immediate-range": "warning"}})
        for options, status in [("--fail-on=error", 1), ("--fail-on=never", 0),
                                ("--config=warn.json", 1),
                                ("--config=warn.json --fail-on=error", 0)]:
            with self.subTest(options):
                result = self.neoncheck("faulty.c", *options.split(), status=status)
                self.assertIn("[immediate-range]", result.stdout)

    def test_an_unchecked_file_gives_status_2_and_the_rest_is_reported(self):
        result = self.neoncheck("--fail-on=never", "faulty.c", "gone.c", status=2)
        self.assertIn("gone.c was not checked", result.stderr)
        self.assertIn("[immediate-range]", result.stdout)
        self.assertNotIn("no findings", self.neoncheck("clean.c", "gone.c", status=2).stdout)

    def test_output_that_cannot_be_written_gives_status_2(self):
        reader, closed_pipe = os.pipe()
        os.close(reader)
        for output in (closed_pipe, os.open("/dev/full", os.O_WRONLY)):
            self.addCleanup(os.close, output)
            for form in ("text", "json", "sarif", "github"):
                result = subprocess.run([NEONCHECK, "faulty.c", f"--format={form}"], stdout=output,
                                        stderr=subprocess.PIPE, cwd=self.folder,
                                        env=self.environment, check=False)
                self.assertEqual(result.returncode, 2)
                self.assertIn(b"cannot write to standard output", result.stderr)
