"""A file that defeats libclang costs only that file, and no worker outlives its run."""

import json
import os
import pty
import signal
import subprocess

from harness import NEONCHECK, ProjectTest
from processes import children_of, is_running, wait_for

FAULTY = "#include <arm_neon.h>\nint f(int32x2_t v) { return vget_lane_s32(v, 2); }\n"


class WorkerTest(ProjectTest):
    def write_hanging(self, name):
        os.mkfifo(self.folder / f"{name}.h")
        self.write(name, f'#include "{name}.h"\n')

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen([NEONCHECK, *arguments], cwd=self.folder, env=self.environment,
                                   start_new_session=True, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def workers_of(self, process, count):
        wait_for(lambda: len(children_of(process.pid)) >= count)
        return children_of(process.pid)

    def assert_costs_only_itself(self, reason, *options):
        """b.c comes between two others, so the one worker has to be replaced."""
        self.write("a.c", FAULTY)
        self.write("c.c", FAULTY)
        result = self.neoncheck("--format=json", "--jobs=1", *options, "a.c", "b.c", "c.c",
                                status=2)
        report = json.loads(result.stdout)
        self.assertEqual([os.path.basename(d["file"]) for d in report["diagnostics"]
                          if d["rule"] == "immediate-range"], ["a.c", "c.c"])
        self.assertEqual(report["summary"]["unchecked"], 1)
        self.assertRegex(result.stderr, rf"b\.c.*({reason})")
        for line in result.stderr.splitlines():
            self.assertRegex(line, "^neoncheck: ")

    def test_crash(self):
        for way in "crash", "parser_crash", "llvm_fatal_error":
            with self.subTest(way):
                self.write("b.c", f"#pragma clang __debug {way}\n")
                self.assert_costs_only_itself("crashed")

    def test_endless_recursion(self):
        """Clang's own optimizer may have turned this recursion into a loop."""
        self.write("b.c", "#pragma clang __debug overflow_stack\n")
        self.assert_costs_only_itself("overflowed the stack|time limit", "--time-limit=4")

    def test_deep_nesting(self):
        self.write("b.c", "int f(int x) { return " + "-~" * 500_000 + "x; }\n")
        self.assert_costs_only_itself("nests")

    def test_included_fifo(self):
        self.write_hanging("b.c")
        self.assert_costs_only_itself("time limit of 4 s", "--time-limit=4")

    def test_endless_header(self):
        self.write("b.c", '#include "/dev/zero"\n')
        self.assert_costs_only_itself("memory limit of 600 MiB", "--memory-limit=600")

    def test_the_memory_limit_holds_for_code_generation(self):
        """The parse keeps one default value, and code generation makes each element."""
        self.write("a.cc", "struct S { int x = 1; };\nS many[1 << 26] = {{2}};\n")
        result = self.neoncheck("--baseline=armv8-a", "--memory-limit=300", "a.cc", status=2)
        self.assertIn("memory limit of 300 MiB", result.stderr)

    def test_what_libclang_prints_is_dropped(self):
        self.write("a.c", "int noisy;\n#pragma clang __debug dump noisy\n")
        result = self.neoncheck("--format=json", "a.c", status=0)
        self.assertNotIn("noisy", result.stdout + result.stderr)

    def test_workers_leave_standard_input_alone(self):
        self.write("a.c", '#include "/dev/stdin"\n')
        with self.write("input", "#error read\n").open() as stream:
            self.assertEqual(self.found("a.c", stdin=stream), [])

    def test_any_number_of_jobs_gives_the_same_report(self):
        for number in range(9):
            self.write(f"f{number}.c", "\n" * number + FAULTY)
        first, *others = (self.neoncheck("--no-cache", f"--jobs={jobs}", ".", status=1).stdout
                          for jobs in (1, 2, 20))
        self.assertEqual(first.count("[immediate-range]"), 9)
        self.assertEqual(others, [first, first])

    def test_no_more_workers_than_units(self):
        self.write_hanging("a.c")
        self.write_hanging("b.c")
        process = self.start("--jobs=8", "a.c", "b.c")
        self.assertEqual(len(self.workers_of(process, 2)), 2)

    def test_worker_killed_from_outside(self):
        self.write_hanging("a.c")
        process = self.start("a.c")
        os.kill(self.workers_of(process, 1)[0], signal.SIGKILL)
        self.assertIn(b"its worker was killed", process.communicate()[1])
        self.assertEqual(process.returncode, 2)

    def test_a_file_whose_worker_crashed_is_checked_without_the_shortcuts(self):
        self.write_hanging("a.c")
        process = self.start("a.c")
        writer = os.open(self.folder / "a.c.h", os.O_WRONLY)  # waits until the worker reads it
        self.addCleanup(os.close, writer)
        self.write("faulty.h", FAULTY).rename(self.folder / "a.c.h")
        os.kill(self.workers_of(process, 1)[0], signal.SIGABRT)
        self.assertIn(b"[immediate-range]", process.communicate()[0])
        self.assertEqual(process.returncode, 1)

    def test_interrupt_and_kill_leave_nothing_behind(self):
        self.write_hanging("a.c")
        self.write_hanging("z.c")
        for number in range(20):
            self.write(f"f{number}.c", FAULTY)
        for send, number in (os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL):
            with self.subTest(number.name):
                process = self.start(
                    "--jobs=2", ".",
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
                workers = self.workers_of(process, 2)
                wait_for(lambda: list(self.cache.glob("neoncheck/*/*")))
                send(process.pid, number)
                self.assertEqual(process.wait(), -number)
                wait_for(lambda: not any(map(is_running, workers)))
                self.assertEqual(list(self.cache.rglob("*.tmp")), [])

    def test_progress_shows_only_on_a_terminal_and_is_erased(self):
        self.write_hanging("a.c")
        self.environment["TERM"] = "xterm"
        self.assertNotIn("0 of 1", self.neoncheck("--time-limit=1", "a.c", status=2).stderr)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.start("--time-limit=1", "a.c", stderr=terminal).wait()
        shown = b""
        while b"time limit" not in shown:
            shown += os.read(screen, 4096)
        self.assertRegex(shown, rb"(?s)\rneoncheck: checked 0 of 1.*\r\x1b\[K.*time limit")
