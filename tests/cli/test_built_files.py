"""Objects, archives, libraries and programs as inputs. Real compilers make them, and QEMU says
which of the programs die."""

import json
import re
import unittest

from harness import A32, A64, CLANG, ProjectTest

GCC = "aarch64-linux-gnu-gcc"
GCC32 = "arm-linux-gnueabihf-gcc"
STRIP = "aarch64-linux-gnu-strip"
PI = "--baseline=raspberry-pi-4"
DOT = "-march=armv8.2-a+dotprod"
KERNEL = """\
#include <arm_neon.h>
namespace dsp {
template <int N> __attribute__((noinline)) int sum(const unsigned char *p, unsigned n) {
    uint32x4_t total = vdupq_n_u32(N);
    for (unsigned i = 0; i < n; i++)
        total = vdotq_u32(total, vld1q_u8(p + 16 * i), vld1q_u8(p));
    return vaddvq_u32(total);
}
template int sum<8>(const unsigned char *, unsigned);
}
"""
FAST = """\
#include <sys/auxv.h>
__attribute__((noinline)) static int fast(int n) {
    __asm__ volatile(".inst 0x6e829420" ::: "v0");
    return n;
}
"""
# What would be udot and an SVE instruction lies in a function and between two.
DATA_IN_CODE = """\
    .text
    .globl pick
    .type pick, %function
pick:
    ldr w0, 1f
    b 2f
1:  .word 0x6e829420
2:  adr x1, table
    ret
    .size pick, . - pick
table:
    .word 0x04bf5020, 0x6e829420, 0xffffffff, 0x04bf5020
    .globl check
    .type check, %function
check:
    .inst 0x1ac14000
    ret
"""
# Read as more of the table, the default case would lead to udiv. So would abort, if it returned.
THUMB_AMONG_DATA = """\
    .syntax unified
    .thumb
    .globl pick
    .type pick, %function
pick:
    cmp r0, #1
    bhi 1f
    tbb [pc, r0]
0:  .byte (2f - 0b) / 2, (3f - 0b) / 2
1:  movs r0, #(5f - 0b) / 2
    bx lr
2:  bl abort
    .short 0x4608
5:  .short 0xfbb0, 0xf0f1, 0xffff, 0xffff
3:  bx lr
"""


class BuiltFiles(ProjectTest):
    def build(self, name, text, *command):
        self.execute(*command, self.write(name, text).name)

    def faults(self, *arguments, status=None):
        return sorted((d["rule"], d["function"], *d["features"])
                      for d in self.report(*arguments, status=status)["diagnostics"])

    def features(self, *files):
        result = self.neoncheck("features", "--format=json", *files, status=0)
        return set(json.loads(result.stdout)["features"])

    def test_every_kind_of_file_is_reported_by_demangled_symbol(self):
        self.build("sum.cpp", KERNEL, GCC, "-O2", "-fPIC", DOT, "-c")
        self.execute("aarch64-linux-gnu-ar", "rcs", "libsum.a", "sum.o")
        self.execute("aarch64-linux-gnu-ar", "rcsT", "libthin.a", "sum.o")
        self.execute(CLANG.replace("clang", "llvm-ar"), "--format=bsd", "rcS", "libbsd.a", "sum.o")
        self.execute(GCC, "-shared", "sum.o", "-o", "libsum.so.1")
        self.execute(STRIP, "libsum.so.1", "-o", "stripped")
        for name in ("sum.o", "libsum.a", "libthin.a", "libbsd.a", "libsum.so.1", "stripped"):
            with self.subTest(name):
                [found] = self.report(name, PI, status=1)["diagnostics"]
                self.assertEqual(
                    (found["rule"], found["function"], found["file"], found["line"]),
                    ("above-baseline", "dsp::sum<8>", name, 1))
                listing = self.execute("aarch64-linux-gnu-objdump", "-d", name).stdout
                address = re.search(r"(\w+):\s+\w+\s+udot", listing)[1]
                self.assertIn(f"udot at 0x{address} ", found["message"])
        self.assertIn("dotprod", self.features("libsum.a"))
        self.assertEqual(self.faults("sum.o", "--baseline=cortex-a76", status=0), [])
        self.assertEqual(self.faults("sum.o", "--deny=dotprod"),
                         [("denied-feature", "dsp::sum<8>", "dotprod")])
        result = self.neoncheck("stripped", PI)
        self.assertIn("stripped is stripped: only exported functions have names", result.stderr)
        self.assertNotIn("ELF", result.stdout)
        self.assertNotIn("judged only with --baseline", result.stdout)
        self.assertIn("judged only with --baseline",
                      self.neoncheck("sum.o", "--for=cortex-a53", status=0).stdout)

    def test_source_lines_come_from_debugging_information(self):
        self.build("sum.cpp", KERNEL, GCC, "-O2", "-g", "-fPIC", DOT, "-c")
        self.execute(CLANG, A64, "-O2", "-g", "-ffunction-sections", DOT, "-c", "sum.cpp",
                     "-o", "clang.o")
        self.execute("aarch64-linux-gnu-ar", "rcs", "libsum.a", "clang.o")
        self.execute(GCC, "-shared", "-Wl,--build-id", "sum.o", "-o", "libsum.so")
        self.execute("aarch64-linux-gnu-objcopy", "--only-keep-debug", "libsum.so", "sum.debug")
        self.execute("aarch64-linux-gnu-objcopy", "--strip-all", "--add-gnu-debuglink=sum.debug",
                     "libsum.so", "libsplit.so")
        self.execute(GCC, "-O2", "-g", "-gsplit-dwarf", DOT, "-c", "sum.cpp", "-o", "dwo.o")
        self.execute(GCC, "-shared", "dwo.o", "-o", "libdwo.so")
        for name in ("sum.o", "libsum.a", "libsum.so", "libsplit.so", "libdwo.so"):
            [found] = self.report(name, PI)["diagnostics"]
            self.assertEqual((found["file"], found["line"]), ("sum.cpp", 6), name)
        self.assertIn("only debugging information", self.neoncheck("sum.debug", status=2).stderr)

    def test_init_and_allowances_go_by_symbol(self):
        self.build("lib.c", FAST + "int outer(int n) { return fast(n) + 1; }\n",
                   GCC, "-O2", "-shared", "-fPIC", "-o", "lib.so")
        self.neoncheck("init", "lib.so", status=0)
        configuration = json.loads((self.folder / ".neoncheck.json").read_text())
        [allowance] = configuration["allowances"]
        self.assertEqual((sorted(allowance["functions"]), allowance["features"]),
                         (["fast", "outer"], ["dotprod"]))
        self.assertEqual(self.faults("lib.so", status=0), [])
        allowance["functions"] = ["fast"]
        self.write(".neoncheck.json", configuration)
        self.assertEqual(self.faults("lib.so"), [("unguarded-call", "outer", "dotprod")])

    def test_verdicts_on_programs_agree_with_qemu(self):
        word = "static volatile unsigned long word;\n"
        cases = [
            ("proved", "", "return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? fast(0) : 0;"),
            ("fault", "", "return getauxval(AT_HWCAP) & HWCAP_CRC32 ? fast(0) : 0;"),
            ("fault", "", "return n < 5 ? fast(n) - n : 0;"),
            ("proved", word,
             "word = getauxval(AT_HWCAP); return word & HWCAP_ASIMDDP ? fast(0) : 0;"),
            ("fault", word, "if (word) word = 2; return fast(n) - n;"),
            ("proved", "static int slow(int n) { return n; }\n"
             "static int (*const table[])(int) = {slow, fast};\n",
             "return table[getauxval(AT_HWCAP) >> 20 & 1](0);"),
            ("proved", "static int slow(int n) { return n; }\n"
             "static void *choose(unsigned long w) { return w & HWCAP_ASIMDDP ? fast : slow; }\n"
             'int best(int) __attribute__((ifunc("choose")));\n', "return best(0);"),
        ]
        for number, (verdict, top, body) in enumerate(cases):
            text = f"{FAST}{top}int main(int n, char **words) {{ {body} }}\n"
            self.build("main.c", text, GCC, "-O0" if number % 2 else "-O2", "-o", "program")
            self.execute("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", "cortex-a72",
                         "program", status=-4 if verdict == "fault" else 0)
            self.execute(STRIP, "program", "-o", "stripped")
            for name in ("program", "stripped"):
                with self.subTest(body=body, name=name):
                    report = self.report(name, PI)
                    counts = report["summary"]["dispatch"]
                    rules = {each["rule"] for each in report["diagnostics"]}
                    self.assertEqual("fault" if rules - {"unverified-code"} else
                                     "unverified" if counts["unverified"] else
                                     "proved" if counts["proved"] else "silent", verdict)

    def test_callers_in_other_files_are_judged(self):
        self.build("fast.c", FAST.replace("static ", ""), GCC, "-O2", "-c")
        self.execute("aarch64-linux-gnu-ar", "rcs", "libfast.a", "fast.o")
        for bit, faults in (("ASIMDDP", 0), ("CRC32", 1)):
            self.build("use.c", "#include <sys/auxv.h>\nint fast(int);\nint use(int n) {"
                       f" return getauxval(AT_HWCAP) & HWCAP_{bit} ? fast(n) : n; }}\n",
                       GCC, "-O2", "-c")
            self.assertEqual(self.faults("use.c", "libfast.a", PI),
                             [("unguarded-call", "use", "dotprod")] * faults)
            self.assertEqual(len(self.faults("use.o", "fast.o", PI)), faults)

    def test_the_toolchains_own_dispatch_is_no_fault(self):
        text = ("#include <string.h>\n#include <unwind.h>\nint count;\n"
                "int main(int n, char **words) { memmove(words[0], words[1], n);"
                " _Unwind_Backtrace(0, 0); return __atomic_fetch_add(&count, n, 5); }\n")
        self.build("main.c", text, GCC, "-O2", "-static", "-o", "program")
        self.execute(STRIP, "program", "-o", "stripped")
        for name in ("program", "stripped"):
            found = self.found(name, "--baseline=armv8-a")
            self.assertLessEqual({rule for rule, _ in found}, {"unverified-code"}, name)
        self.assertLessEqual({"lse", "sve"}, self.features("stripped"))
        self.execute(GCC, "-O2", "-march=armv8.1-a", "main.c", "-o", "inlined")
        self.assertEqual(self.faults("inlined", PI), [("above-baseline", "main", "lse")])

    def test_data_is_never_decoded(self):
        self.build("data.S", DATA_IN_CODE, GCC, "-shared", "-nostdlib", "-o", "data.so")
        self.execute(STRIP, "data.so", "-o", "stripped.so")
        for name in ("data.so", "stripped.so"):
            self.assertEqual(self.features(name), {"crc"}, name)

    def test_tables_and_literals_of_thumb_are_not_decoded(self):
        self.build("data.S", THUMB_AMONG_DATA, GCC32, "-shared", "-s", "-nostdlib", "-o", "data.so")
        self.assertEqual(self.faults("data.so", "--baseline=cortex-a9"), [])

    def test_both_instruction_sets_of_32_bit_arm(self):
        text = ("__attribute__((noinline)) static int ratio(int a, int b) { return a / b; }\n"
                "int scale(int a, int b) { return ratio(a, b) ^ 0x12345678; }\n"
                # As code, its literal would be vfma.
                'int constant(void) { int r; __asm__("ldr %0, =0xf2010c12" : "=r"(r)); return r; }')
        for mode, feature in (("-marm", "hwdiv-arm"), ("-mthumb", "hwdiv")):
            self.build("lib.c", text, GCC32, "-O2", mode, "-mcpu=cortex-a15", "-mfpu=vfpv3-d16",
                       "-shared", "-fPIC", "-o", "lib.so")
            self.execute(CLANG, A32, "-O2", mode, "-mcpu=cortex-a15", "-c", "lib.c")
            self.execute("arm-linux-gnueabihf-strip", "lib.so", "-o", "stripped.so")
            for name in ("lib.o", "lib.so", "stripped.so"):
                with self.subTest(mode=mode, name=name):
                    found = self.faults(name, "--baseline=cortex-a9")
                    self.assertEqual([fault[2] for fault in found], [feature])
                    self.assertEqual(self.faults(name, "--baseline=cortex-a15"), [])

    def test_assembly_is_told_from_compiled_code(self):
        lose = ".globl lose; .type lose, %function; lose: mov x19, x0; ret; .size lose, . - lose"
        self.build("signed.S", f'.ident "by hand"\n{lose}\n', GCC, "-c")
        # The compiler's own function is not judged, whatever it does.
        self.build("mixed.c", f'__asm__("{lose}");\nvoid lose(void);\n'
                   'int own(void) { __asm__("mov x20, 0"); lose(); return 1; }\n', GCC, "-O2", "-c")
        for number in range(9):
            self.build(f"part{number}.c", f"int part{number}(void) {{ return 1; }}\n", GCC, "-c")
        self.execute("aarch64-linux-gnu-ar", "rcs", "packaged.a", "signed.o",
                     *(f"part{number}.o" for number in range(9)))
        self.execute(STRIP, "--strip-debug", "--remove-section=.comment", "packaged.a")
        for name in ("signed.o", "mixed.o", "packaged.a"):
            self.assertEqual(self.faults(name), [("calling-convention", "lose")], name)

    def test_the_convention_of_exported_functions_is_checked_in_a_library(self):
        text = ".globl {0}; .type {0}, %function; {0}: mov {1}, x0; ret; .size {0}, . - {0}\n"
        self.build("a.S", text.format("loses", "x19") + text.format("keeps", "x9"),
                   GCC, "-shared", "-nostdlib", "-s", "-o", "a.so")
        self.assertEqual(self.faults("a.so"), [("calling-convention", "loses")])

    def test_a_pop_and_a_branch_with_one_condition_run_together(self):
        text = (".globl {0}; {0}: push {{r8}}; subs r8, r2, #64; poplo {{r8}}; b{1} 1f\n"
                "pop {{r8}}; 1: bx lr\n")
        self.build("a.S", ".syntax unified\n" + text.format("keeps", "lo") +
                   text.format("loses", "eq"), GCC32, "-marm", "-c")
        report = self.report("a.o")
        self.assertNotIn("keeps", str(report))
        self.assertIn("loses", str(report))

    def test_glibcs_memcpy_with_its_computed_jumps_is_not_accused(self):
        self.assertEqual(self.faults("/usr/arm-linux-gnueabihf/lib/libc.so.6"), [])

    def test_a_convention_that_cannot_be_followed_is_noted(self):
        bodies = {"moves": "str x19, [sp, #-16]!; mov x19, x0; sub sp, sp, x0; add sp, sp, x0;"
                           "ldr x19, [sp], #16; ret",
                  "leaves": "str x19, [sp, #-16]!; mov x19, x0; br x1",
                  "guesses": "str x19, [sp, #-16]!; br x1; mov x19, x0; b leaves",
                  "plain": "str x19, [sp, #-16]!; mov x19, x0; ldr x19, [sp], #16; br x1"}
        self.build("a.S", "".join(f".globl {name}\n{name}: {body}\n"
                                  for name, body in bodies.items()), GCC, "-c")
        for name in ("a.S", "a.o"):
            notes = "\n".join(each["reason"] for each in self.report(name, status=0)["unread"])
            self.assertRegex(notes, "moves: the calling convention .* a register is restored")
            self.assertRegex(notes, "leaves: the calling convention .* a jump")
            self.assertRegex(notes, "guesses: the calling convention .* a jump")
            self.assertNotIn("plain", notes)

    def test_other_formats_and_damage_are_errors(self):
        self.write("one.c", "int one(void) { return 1; }\n")
        for name, flags in (("x86.o", ["--target=x86_64-linux-gnu"]), ("arm.o", [A64]),
                            ("mac.o", ["--target=armv7-apple-ios"]), ("arm32.o", [A32]),
                            ("one.obj", ["--target=thumbv7-windows"]), ("lto.o", [A64, "-flto"])):
            self.execute(CLANG, *flags, "-c", "one.c", "-o", name)
        self.execute(GCC, "-flto", "-c", "one.c", "-o", "slim.o")
        self.execute(CLANG.replace("clang", "llvm-ar"), "--format=darwin", "rcs", "mac.a", "mac.o")
        for archive, *members in (("rcS", "mixed.a", "arm.o", "x86.o"),
                                  ("rcS", "both.a", "arm.o", "arm32.o"),
                                  ("rcS", "whole.a", "arm.o"), ("rcST", "gone.a", "arm32.o")):
            self.execute("aarch64-linux-gnu-ar", archive, *members)
        (self.folder / "arm32.o").unlink()
        self.write("short.o", (self.folder / "arm.o").read_bytes()[:200])
        self.write("short.a", (self.folder / "whole.a").read_bytes()[:-100])
        self.write("empty.so", b"")
        reasons = {"x86.o": "for x86-64", "mac.o": "Mach-O", "one.obj": "32-bit Arm",
                   "lto.o": "bitcode", "mac.a": "member mac.o .*Mach-O",
                   "slim.o": "-flto", "mixed.a": "member x86.o", "both.a": "another architecture",
                   "gone.a": "member arm32.o", "short.o": "(cut short|damaged)",
                   "short.a": "(cut short|damaged)", "empty.so": "(empty|no ELF)"}
        errors = self.neoncheck(*reasons, "whole.a", status=2).stderr
        for name, reason in reasons.items():
            self.assertRegex(errors, f"{name} was not checked: .*{reason}")
        self.assertNotIn("whole.a", errors)


if __name__ == "__main__":
    unittest.main()
