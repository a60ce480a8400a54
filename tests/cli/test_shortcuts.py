"""No shortcut changes a report: it is the same as that of --no-shortcuts, however the run goes.

NEONCHECK_SEEDS=100 tries more random projects.
"""

import ctypes
import glob
import os
import random
import re
import shutil
from pathlib import Path

import shortcut_projects as projects
from harness import A32, CLANG_MAJOR, ProjectTest

SEEDS = range(int(os.environ.get("NEONCHECK_SEEDS", "1")))
GATE = "--baseline=armv8-a"


def findings(report):
    return sorted((d["file"], d["line"], d["rule"], d["message"]) for d in report["diagnostics"])


class Differential(ProjectTest):
    maxDiff = None

    def write_all(self, files):
        for name, text in files.items():
            self.write(name, text)
        return sorted(name for name in files if not name.endswith(".h"))

    def check(self, *arguments):
        return self.report(*arguments, "--", *projects.FLAGS)

    def assert_same(self, units, *options):
        """Returns the report. In name order and with one job, the idle units come first."""
        plain = self.check("--no-shortcuts", *options, *units)
        quick = self.check("--no-cache", "--jobs=1", *options, *units)
        self.assertEqual(findings(quick), findings(plain))
        self.assertEqual(quick, plain)
        return plain

    def assert_same_verdicts(self, files, *options):
        """Only the units that use a piece are worth parsing without the shortcuts."""
        units = self.write_all(files)
        users = [unit for unit in units if Path(unit).stem == "z"]
        plain = self.check("--no-shortcuts", *options, *users)
        quick = self.check("--no-cache", "--jobs=1", *options, *units)
        self.assertEqual(*([d for d in report["diagnostics"] if d["file"] in users]
                           for report in (quick, plain)))
        return plain

    def assert_pieces(self, names, suffix, *options):
        files = {}
        for name in names:
            files |= projects.piece_files(name, suffix)
        return self.assert_same_verdicts(files, GATE, *options)

    def test_state_in_c(self):
        report = self.assert_pieces(projects.STATE, ".c")
        faulty = {int(Path(file).parent.name[1:]) for file, *_ in findings(report)}
        names = list(projects.PIECES)
        self.assertLessEqual(set(names[:names.index("poison") + 1]), {names[at] for at in faulty})

    def test_state_in_cpp(self):
        self.assert_pieces(["push_macro", "attribute", "open namespace", "template"], ".cc")

    def test_dispatch(self):
        pieces = list(projects.DISPATCH)
        for suffix, names in (".c", pieces[:5]), (".cc", pieces[5:]):
            files = {}
            for name in names:
                files |= projects.piece_files(name, suffix)
            report = self.assert_same(self.write_all(files), GATE)
            self.assertGreater(report["summary"]["dispatch"]["unguarded"], 0)

    def test_hidden_names(self):
        report = self.assert_pieces(projects.NAMES, ".c")
        self.assertEqual([rule for _, _, rule, _ in findings(report)],
                         ["immediate-range"] * 3 + ["intrinsic-redefined", "unknown-intrinsic"])
        report = self.assert_pieces(["pasted beside an overload"], ".cc")
        self.assertEqual([rule for _, _, rule, _ in findings(report)], ["missing-feature"])

    def assert_library(self, names, suffix):
        """A library that keeps failing is dropped, so each piece follows a unit that it serves."""
        files = projects.library_files(suffix)
        for name in names:
            piece = projects.piece_files(name, suffix)
            files |= piece | {f"{Path(min(piece)).parent}/a{suffix}": "int idle;\n"}
        return self.assert_same_verdicts(files)

    def test_standard_headers_in_c(self):
        report = self.assert_library(projects.LIBRARY, ".c")
        self.assertGreaterEqual(len({file for file, *_ in findings(report)}), 12)

    def test_standard_headers_in_cpp(self):
        report = self.assert_library(["not in std", "only declared", "tested macro"], ".cc")
        self.assertEqual(len({file for file, *_ in findings(report)}), 3)

    def assert_led(self, names, suffix):
        files = projects.library_files(suffix)
        for name in names:
            files |= projects.led_files(name, suffix)
        units = self.write_all(files)
        plain = self.check("--no-shortcuts", GATE, *(u for u in units if Path(u).stem == "z"))
        quick = self.check("--no-cache", "--jobs=1", GATE, *units)
        self.assertEqual(findings(quick), findings(plain))
        return {Path(file).parent for file, *_ in findings(plain)}

    def test_led_to_a_prefix_in_c(self):
        self.assertEqual(len(self.assert_led(projects.LEAD, ".c")), len(projects.LEAD))

    def test_led_to_a_prefix_in_cpp(self):
        names = ["tested guard", "push_macro", "template", "not in std", "later override"]
        self.assertEqual(len(self.assert_led(names, ".cc")), len(names))

    def assert_late(self, pieces, suffix):
        files = projects.library_files(suffix)
        for number, piece in enumerate(pieces.values()):
            files |= projects.late_files(number, piece, suffix)
        units = self.write_all(files)
        plain = self.check("--no-shortcuts", GATE, *(u for u in units if Path(u).stem == "z"))
        quick = self.check("--no-cache", "--jobs=1", GATE, *units)
        self.assertEqual(findings(quick), findings(plain))
        faulty = {int(Path(file).parent.name[1:]) for file, *_ in findings(plain)}
        self.assertEqual([name for at, name in enumerate(pieces) if at not in faulty], [])

    def test_a_header_that_comes_late_in_c(self):
        self.assert_late(projects.LATE_IN_C, ".c")

    def test_a_header_that_comes_late_in_cpp(self):
        self.assert_late(projects.LATE_IN_CPP, ".cc")

    def test_a_unit_that_opens_with_the_last_header_of_a_prefix(self):
        """It would get first.h from inside shared.h, whose guard is then defined."""
        files = projects.library_files(".c") | projects.late_files(0, ("", "", ""), ".c")
        files["q00/shared.h"] = files["q00/shared.h"].replace(
            "#pragma once\n", '#ifndef SHARED\n#define SHARED\n#include "first.h"\n') + "#endif\n"
        files["q00/first.h"] += (projects.BAD_IF % "defined SHARED").replace("@", "")
        files["q00/z.c"] = '#include "shared.h"\n'
        self.assertEqual(len(findings(self.assert_same(self.write_all(files)))), 1)

    def test_a_condition_on_the_way_to_a_prefix(self):
        """It would come out otherwise if shared.h came first."""
        files = projects.library_files(".c")
        for number, flag in enumerate(["FROM_FLAG", "OUTER"]):
            header = "#undef FROM_FLAG\n#define INNER 1\n"
            files |= projects.late_files(number, (header, "", ""), ".c")
            files[f"q{number:02}/z.h"] = (
                f'#include "first.h"\n#if {flag}\n#include "shared.h"\n'
                + projects.LANE.replace("@", flag.lower()) % "4" + '#endif\n#include "shared.h"\n')
        plain, quick = (
            self.report(option, "--jobs=1", *self.write_all(files), "--", "-DFROM_FLAG",
                        "-DOUTER=!INNER") for option in ("--no-shortcuts", "--no-cache"))
        self.assertEqual(len(findings(plain)), 2)
        self.assertEqual(quick, plain)

    def test_a_prefix_for_another_architecture(self):
        """Its functions have the features of the unit that compiles them."""
        loop = ("static inline int sum(const signed char *p, int n) {\n    int s = 0;\n"
                "    for (int i = 0; i < n; i++) s += p[i] * p[i];\n    return s;\n}\n")
        use = "int use(const signed char *p, int n) { return sum(p, n); }\n"
        files = projects.library_files(".c") | projects.late_files(0, (loop, "", use), ".c")
        files["q00/first.h"] = "#pragma once\n"
        self.write("compile_commands.json", [
            {"directory": str(self.folder), "file": unit,
             "command": f"clang --target=aarch64-linux-gnu -O2 -c {unit} "
                        + ("-march=armv8.2-a+dotprod" if unit.endswith("z.c") else "")}
            for unit in self.write_all(files)])
        self.assertTrue(findings(self.assert_same(["-p", "."], GATE)))

    def test_a_unit_that_is_not_led_where_it_seems(self):
        files = projects.library_files(".c") | projects.led_files("number of the header", ".c")
        own = max(files)
        files[own] = re.sub(r"\w+Z_H", "FROM_FLAG", files[own])  # the flag shuts its guard
        report = self.assert_same(self.write_all(files))
        self.assertIn("compile-error", [rule for _, _, rule, _ in findings(report)])

    def test_units_with_flags_of_their_own(self):
        """Each z.c follows units that have precompiled its headers with other macros."""
        bad_if, lane = projects.BAD_IF, projects.LANE
        cases = {
            "-DON": (bad_if % "ON", ""),
            "-UOFF": (bad_if % "!OFF", ""),
            "-DINNER=4": (bad_if % "OUTER", ""),
            "-DUP_TO=4": (projects.CAT + bad_if % "@CAT(UP_, TO)", ""),
            "-DNDEBUG": ("", "int @a(void) { assert(@none); }\n" + lane % "4"),
            "-D_GNU_SOURCE": ("", "#include <stdlib.h>\n" + lane % "sizeof(comparison_fn_t)"),
            "-DLANE=4": ("", lane % "LANE"),
            "-ULANE": ("", "#if !defined(LANE) && __ARM_NEON__\n#define USE_NEON 1\n#endif\n"),
            "-DHIDDEN=EOF": ("", bad_if % "HIDDEN == 0"),
            "-march=armv8-a": ("", projects.DOT),
            "-march=armv8.1-a": ("", bad_if % "__ARM_FEATURE_ATOMICS && !__ARM_FEATURE_DOTPROD"),
            "-march=armv8.2-a+dotprod": (bad_if % "__ARM_FEATURE_DOTPROD", projects.DOT)}
        common = ["-DOFF", "-DOUTER=INNER", "-DINNER=0", "-DUP_TO=0", "-DLANE=1"]
        for flag, piece in cases.items():
            with self.subTest(flag):
                files = projects.library_files(".c") | projects.led_files(projects.ANY, ".c", piece)
                name = flag[2:].partition("=")[0]
                own = [each for each in common if each[2:].partition("=")[0] != name] + [flag]
                self.write("compile_commands.json", [
                    {"directory": str(self.folder), "file": unit, "arguments": [
                        "clang", "--target=aarch64-linux-gnu", "-c", unit,
                        *(own if unit.endswith("z.c") else common)]}
                    for unit in self.write_all(files)])
                self.assertTrue(findings(self.assert_same(["-p", "."])))

    def test_a_condition_in_the_opening(self):
        text = '#if FROM_FLAG - 1\n#define ADD vaddq_u8\n#endif\n#include "shared.h"\n'
        files = {f"{unit}.c": text for unit in "abcdefghij"} | {"shared.h": "int shared;\n"}
        listings = [self.neoncheck(option, "--list-uncompiled", "--jobs=1", *self.write_all(files),
                                   "--", *projects.FLAGS, status=0)
                    for option in ("--no-shortcuts", "--no-cache")]
        plain, quick = (run.stdout + run.stderr for run in listings)
        self.assertIn("j.c:1", plain)
        self.assertEqual(quick, plain)

    def test_errors_of_code_generation_are_not_the_lints(self):
        kernel = ('#include <arm_neon.h>\n__attribute__((target("arch=armv8.2-a+dotprod")%s))\n'
                  "static inline int32x4_t dot(int32x4_t s, int8x16_t b) {\n"
                  "    s = vdotq_s32(s, b, b);\n    return s;\n}\n"
                  "int32x4_t %s(int32x4_t s, int8x16_t b) { return dot(s, b); }\n")
        units = self.write_all({
            "alias.c": kernel % ("", "f") + 'void lost(void) __attribute__((alias("none")));\n',
            "inlined.c": kernel % (", always_inline", "g"),
            "semi;colon/a.c": kernel % ("", "h")})
        for options in [], [GATE]:
            rules = {rule for _, _, rule, _ in findings(self.assert_same(units, *options))}
            self.assertNotIn("compile-error", rules)
        self.assertLessEqual({"unverified-code", "unguarded-call"}, rules)

    def test_a_call_of_which_clang_was_told_to_keep_quiet(self):
        self.write("system/quiet.h", projects.IGNORE)
        self.write("a.c", "#include <arm_neon.h>\n#include <quiet.h>\n"
                   "int f(int n) { return undeclared(n) + vaddq_u9(n, n); }\n")
        self.write("b.c", "#include <quiet.h>\nint g(int n) { return undeclared(n); }\n")
        plain, quick = (self.found(option, "a.c", "b.c", "--", "-isystem", "system")
                        for option in ("--no-shortcuts", "--no-cache"))
        self.assertEqual(quick, [("unknown-intrinsic", 3)])
        self.assertEqual(quick, plain)

    def test_wasted_vectors_in_and_after_a_prefix(self):
        waste = ("void %s(uint8_t *p) {\n    uint8x16_t a = vld1q_u8(p), b = vld1q_u8(p + 16);\n"
                 "    b = vaddq_u8(b, b);\n    vst1q_u8(p, vaddq_u8(a, a));\n}\n")
        files = {f"{unit}.c": '#include "shared.h"\n' for unit in "abcdefgh"}
        files["shared.h"] = "#include <arm_neon.h>\nstatic inline " + waste % "shared"
        files["y.c"] = '#include "shared.h"\nvoid y(uint8_t *p) { shared(p); }\n'
        files["z.c"] = '#include "shared.h"\n' + waste % "z"
        report = self.assert_same(self.write_all(files))
        self.assertEqual({(file, rule) for file, _, rule, _ in findings(report)},
                         {("shared.h", "unused-vector"), ("z.c", "unused-vector")})

    def test_other_compilers(self):
        self.assert_pieces(["GCC target", "FP_CONTRACT", "undefined flag", "tested macro"], ".c",
                           "--compilers=gcc-12,msvc")

    def test_the_branches_of_gcc(self):
        """GCC itself tells where the kernel is called without its test."""
        conditions = [
            "defined(__GNUC__)", "!defined __GNUC__", "defined(__clang__)", "__GNUC__ >= 3",
            "__GNUC__ > 4", "defined(__clang__) || __GNUC__ >= 3", "!__llvm__", "NEW_GCC",
            "defined(__GNUC__) && !defined(__clang__)", "__GNUC__ > 4 && !defined(OTHER)",
            "__GNUC__ - 4", "AT_LEAST(__GNUC__, 5)", "__clang_major__ < 1", "__GNUC__ > FOUR",
            "!defined(OTHER) && defined(__GNUC__)", "0\n#elif !defined(__clang__)"]
        self.write("shared.h", "#include <arm_neon.h>\n#define FOUR 4\n"
                   "#define AT_LEAST(a, b) (a >= b)\nstatic int32x4_t s; static int8x16_t b;\n")
        entries = []
        for number, condition in enumerate(conditions):
            self.write(f"u{number}.c", '#include "shared.h"\n'
                       + ("#define NEW_GCC (__GNUC__ > 4)\n" if "NEW_GCC" in condition else "") +
                       '__attribute__((target("arch=armv8.2-a+dotprod")))\n'
                       "static void kernel(void) { s = vdotq_s32(s, b, b); }\n"
                       f"void f{number}(void) {{\n#if {condition}\n"
                       "    kernel(/*call*/);\n#endif\n}\n")
            entries.append({"directory": str(self.folder), "file": f"u{number}.c",
                            "command": f"aarch64-linux-gnu-gcc -c u{number}.c"})
        self.write("compile_commands.json", entries)
        calling = {entry["file"] for entry in entries if "/*call*/" in self.execute(
            "aarch64-linux-gnu-gcc", "-E", "-C", "-D_AARCH64_NEON_H_", entry["file"]).stdout}
        report = self.assert_same(["-p", "."], GATE)
        accused = {file for file, _, rule, _ in findings(report) if rule == "unguarded-call"}
        self.assertEqual(accused, calling)
        self.assertEqual(len(calling), len(conditions) - 2)

    def test_random_projects(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                shutil.rmtree(self.folder)
                suffix = ".cc" if seed % 4 == 3 else ".c"
                units = self.write_all(projects.random_project(seed, suffix))
                plain = self.assert_same(units, GATE)
                shuffled = random.Random(seed).sample(units, len(units))
                self.write("compile_commands.json", [
                    {"directory": str(self.folder), "file": unit,
                     "arguments": ["clang", "--target=aarch64-linux-gnu", "-c", unit]}
                    for unit in shuffled])
                expected = self.check("--no-shortcuts", GATE, "-p", ".")
                for jobs in 1, 3:  # the first fills the cache
                    self.assertEqual(self.check(GATE, f"--jobs={jobs}", "-p", "."), expected)
                self.assertEqual(self.check("--no-cache", GATE, "--jobs=2", *shuffled), plain)
                alone = {finding for unit in units
                         for finding in findings(self.check(GATE, unit))}
                self.assertEqual(alone, set(findings(plain)))


class ShortcutsAreTaken(ProjectTest):
    """Without these, the tests above could pass by comparing two plain runs."""
    UNITS = 30

    def count_readings(self, header, *arguments):
        read, closed, event_size = 0x1, 0x10, 16  # of inotify, which joins equal neighbours
        libc = ctypes.CDLL(None)
        with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
            libc.inotify_add_watch(events.fileno(), bytes(header), read | closed)
            self.neoncheck("--no-cache", "--jobs=1", *arguments, status=0)
            log = events.read(1 << 20)
            return sum(log[at + 4] == read for at in range(0, len(log), event_size))

    def assert_read_seldom(self, header, *flags):
        plain = self.count_readings(header, "--no-shortcuts", ".", *flags)
        self.assertGreaterEqual(plain, self.UNITS)
        if CLANG_MAJOR >= 19:
            self.assertLess(self.count_readings(header, ".", *flags), self.UNITS // 3)

    def test_one_parse_gives_the_ir_too(self):
        header = self.write("system/inner.h", "typedef int inner;\n")
        self.write("a.c", "#include <arm_neon.h>\n#include <inner.h>\nvoid f(uint8_t *p, int n) {\n"
                   "    for (; n >= 16; n -= 16, p += 16) vst1q_u8(p, vdupq_n_u8(0));\n}\n")
        arguments = "a.c", "--", "-isystem", "system"
        for options in [], [GATE]:
            plain = self.count_readings(header, "--no-shortcuts", *options, *arguments)
            self.assertEqual(self.count_readings(header, *options, *arguments), plain - 1)

    def test_a_shared_opening(self):
        self.write("shared.h", '#include <stdio.h>\n#include "inner.h"\n')
        for number in range(self.UNITS):
            self.write(f"u{number}.c", '#include "shared.h"\nint f(void) { return EOF; }\n')
        self.assert_read_seldom(self.write("inner.h", "typedef int inner;\n"))

    def test_standard_headers_after_a_setting_that_is_left_out(self):
        self.write("system/stdio.h", "#pragma once\n#include_next <stdio.h>\n#include <inner.h>\n")
        for number in range(self.UNITS):
            self.write(f"u{number}.c", f"int i{number};\n#ifdef _WIN32\n#define _GNU_SOURCE\n"
                       "#endif\n#include <stdio.h>\nint f(void) { return EOF; }\n")
        self.assert_read_seldom(self.write("system/inner.h", "typedef int inner;\n"),
                                "--", "-isystem", "system")

    def test_an_opening_under_a_flag(self):
        self.write("config.h", '#include <stdio.h>\n#include "inner.h"\n')
        for number in range(self.UNITS):
            self.write(f"u{number}.c", '#ifdef HAVE_CONFIG_H\n#include "config.h"\n#endif\n')
        self.assert_read_seldom(self.write("inner.h", "typedef int inner;\n"),
                                "--", "-DHAVE_CONFIG_H")

    def test_a_header_that_different_openings_lead_to(self):
        for number in range(self.UNITS):
            self.write(f"u{number}.c", f'#include <stdio.h>\n#include "u{number}.h"\n')
            self.write(f"u{number}.h", f"#ifndef U{number}_H\n#define U{number}_H\n"
                       '#include "first.h"\n#include "core.h"\nextern FILE *file;\n#endif\n')
        self.write("first.h", "#pragma once\n")
        self.write("core.h", '#pragma once\n#include "first.h"\n#include <arm_neon.h>\n'
                   '#include "inner.h"\n')
        self.assert_read_seldom(self.write("inner.h", "typedef int inner;\n"))

    def write_led_units(self, before=""):
        """The first units lead straight to core.h, and the others have that text before it."""
        self.write("core.h", '#pragma once\ntypedef int core;\n#include "inner.h"\n'
                   "#define FEW(n) int n##0(void), n##1(void), n##2(void), n##3(void);\n"
                   "#define MANY(n) FEW(n##0) FEW(n##1) FEW(n##2) FEW(n##3)\n"
                   + "".join(f"MANY(f{number})\n" for number in range(200)))
        for number in range(self.UNITS):
            self.write(f"u{number:02}.c", f'#include "u{number}.h"\n')
            self.write(f"u{number}.h", "#pragma once\n#include <stdio.h>\n"
                       + (before if number >= 8 else "") + '#include "core.h"\n')
        return self.write("inner.h", "typedef int inner;\n")

    def test_a_header_that_comes_after_other_declarations(self):
        self.assert_read_seldom(self.write_led_units("struct own { FILE *file; };\n"))

    def test_a_header_under_a_condition_on_a_flag(self):
        header = self.write_led_units()
        for number in range(self.UNITS):
            self.write(f"u{number:02}.c", "#if _MSC_VER\n#pragma warning(disable: 1)\n#endif\n"
                       f'#if defined(ON)\n#include "u{number}.h"\n#endif\n')
        self.assert_read_seldom(header, "--", "-DON")

    def test_standard_headers_for_another_architecture(self):
        self.write("system/stdio.h", "#pragma once\n#include_next <stdio.h>\n#include <inner.h>\n")
        self.write("compile_commands.json", [
            {"directory": str(self.folder),
             "file": self.write(f"u{number}.c", f"int i{number};\n#include <stdio.h>\n").name,
             "command": f"clang --target=aarch64-linux-gnu -isystem system -c u{number}.c "
                        + (f"-march=armv8.{number % 7 + 1}-a+{['crc', 'fp16'][number % 2]}"
                           if number < 14 else "")}
            for number in range(self.UNITS)])
        self.assert_read_seldom(self.write("system/inner.h", "typedef int inner;\n"), "-p", ".")

    def test_units_with_a_macro_that_the_header_does_not_name(self):
        header = self.write_led_units()
        self.write("compile_commands.json", [
            {"directory": str(self.folder), "file": f"u{number:02}.c",
             "command": f"clang --target=aarch64-linux-gnu -c u{number:02}.c "
                        + (f"-march=armv8.{number % 3 + 1}-a -DONLY_{number}"
                           if number >= 8 else "")}
            for number in range(self.UNITS)])
        self.assert_read_seldom(header, "-p", ".")

    def test_the_gate_in_the_branches_of_gcc(self):
        self.write("shared.h",
                   '#include <stdio.h>\n#ifndef __clang__\n#include "inner.h"\n#endif\n')
        units = [self.write(f"u{number}.c", f'#include "shared.h"\nint i{number};\n')
                 for number in range(self.UNITS)]
        self.write("compile_commands.json", [
            {"directory": str(self.folder), "file": unit.name,
             "command": f"aarch64-linux-gnu-gcc -c {unit.name}"} for unit in units])
        self.assert_read_seldom(self.write("inner.h", "typedef int inner;\n"), GATE, "-p", ".")

    def test_standard_headers_after_different_openings(self):
        self.write("system/stdio.h", "#pragma once\n#include_next <stdio.h>\n#include <inner.h>\n")
        for number in range(self.UNITS):
            self.write(f"u{number}.c",
                       f"int i{number};\n#include <stdio.h>\nint f(void) {{ return EOF; }}\n")
        self.assert_read_seldom(self.write("system/inner.h", "typedef int inner;\n"),
                                "--", "-isystem", "system")


class VendoredHeaders(ProjectTest):
    SOURCE = ('#include "%s"\n'
              "int32x4_t f(int32x4_t a, int8x16_t b) { return vdotq_s32(a, b, b); }\n"
              "int g(int32x4_t v) { return vgetq_lane_s32(v, 4); }\n")
    FAULTS = [("missing-feature", 2), ("immediate-range", 3)]
    OWN = f"/usr/lib/llvm-{CLANG_MAJOR}/lib/clang/{CLANG_MAJOR}/include/arm_neon.h"

    def test_each_compilers_headers(self):
        self.write("a.c", self.SOURCE % "arm_neon.h")
        folders = (glob.glob("/usr/lib/llvm-*/lib/clang/[0-9][0-9]/include")
                   + glob.glob("/usr/lib/gcc-cross/*/12/include"))
        for folder in (folder for folder in folders if Path(folder, "arm_neon.h").exists()):
            with self.subTest(folder):
                shutil.rmtree(self.folder / "vendor", ignore_errors=True)
                for header in Path(folder).glob("arm_*.h"):
                    self.write(f"vendor/{header.name}", header.read_bytes())
                target = [A32, "-mfpu=neon", "-march=armv8-a"] if "gnueabihf" in folder else []
                self.assertEqual(self.found("a.c", "--", "-Ivendor", *target), self.FAULTS)

    def test_a_copy_under_another_name_is_named_and_cached(self):
        self.write("a.c", self.SOURCE % "simd.h")
        self.write("simd.h", Path(self.OWN).read_bytes())
        for _ in range(2):
            self.assertIn("simd.h is a copy", self.neoncheck("a.c", status=1).stderr)
        self.write("simd.h", "#error no copy\n")
        self.neoncheck("a.c", status=2)

    def test_a_link_and_a_wrapper_are_read_as_they_are(self):
        self.write("a.c", self.SOURCE % "arm_neon.h")
        (self.folder / "link").mkdir()
        (self.folder / "link/arm_neon.h").symlink_to(self.OWN)
        self.assertEqual(self.found("a.c", "--", "-Ilink"), self.FAULTS)
        self.write("wrap/arm_neon.h", "#ifndef _AARCH64_NEON_H_\n#define _AARCH64_NEON_H_\n"
                   "#include_next <arm_neon.h>\n\n"
                   "static int h(int32x2_t v) { return __builtin_neon_vget_lane_i32(v, 2); }\n"
                   "#endif\n")
        self.assertEqual(self.found("a.c", "--", "-Iwrap"), [*self.FAULTS, ("immediate-range", 5)])
