"""Dispatch in stripped files for 32-bit Arm. QEMU says which of the programs die without NEON."""

import unittest

from harness import A32, CLANG, ProjectTest

PRELUDE = """\
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>
#define APART __attribute__((noinline)) static
#define HAS (getauxval(AT_HWCAP) & BIT)
#define USE if (HAS) seed = fast(seed)
/* A file with this is not lifted whole. */
#define BULK __asm__(".pushsection .text.bulk, \\"ax\\"; .globl bulk; .type bulk, %function;" \\
    "bulk: .rept 20000; nop; .endr; bx lr; .popsection");
/* The right test leads to the kernel too, so that a way which is missed shows as a proof. */
#define MAIN int main(int, char **) { if (getauxval(AT_HWCAP) & HWCAP_ARM_NEON) seed = fast(3);
static volatile int seed = 3;
APART int fast(int n) { __asm__ volatile(".fpu neon; vadd.i32 d0, d0, d0" ::: "d0"); return n; }
APART int slow(int n) { __asm__ volatile(""); return n; }
"""
GCC = ("arm-linux-gnueabihf-g++",)
LLVM = (CLANG, "--driver-mode=g++", A32, "-mfpu=vfpv3-d16")
FIXED = "-fno-pie", "-no-pie"
BUILDS = [(*compiler, mode) for compiler in (GCC, LLVM) for mode in ("-marm", "-mthumb")]
FAULT, NO_PROOF = ("fault",), ("fault", "unverified")
THROWS = "APART void fail() { if (seed) throw 1; }"


class BuiltArm32(ProjectTest):
    def verdict(self):
        report = self.report("built", "--baseline=armv7-a+fp")
        rules = {each["rule"] for each in report["diagnostics"]}
        self.assertEqual(report["summary"]["unchecked"], 0)
        return ("fault" if rules - {"unverified-code"} else "unverified" if rules
                else "proved" if report["summary"]["dispatch"]["proved"] else "silent")

    def check(self, text, broken=FAULT, builds=BUILDS, flags=(), sound=("proved",)):
        self.write("main.cpp", PRELUDE + text)
        for build in builds:
            for bit, status, verdicts in ("NEON", 0, sound), ("VFP", -4, broken):
                with self.subTest(text, build=build, bit=bit):
                    self.execute(*build, "-O2", "-s", "-w", f"-DBIT=HWCAP_ARM_{bit}", "main.cpp",
                                 "-o", "built", *flags)
                    self.execute("qemu-arm", "-L", "/usr/arm-linux-gnueabihf", "-cpu",
                                 "cortex-a15,neon=off", "built", status=status)
                    self.assertIn(self.verdict(), verdicts)

    def test_handlers_of_exceptions(self):
        self.check(THROWS + "MAIN try { fail(); } catch (int) { USE; } }")
        self.check(THROWS + "struct Last { ~Last() { USE; } };"
                   "APART void run() { Last it; fail(); abort(); }"
                   "MAIN try { run(); } catch (...) {} }", flags=["-mlong-calls"])

    def test_a_computed_goto(self):
        self.check("APART void run(int n) { static void *to[] = {&&one, &&two, &&three};"
                   "  goto *to[n]; one: seed = 1; return; two: seed = 2; return; three: USE; }"
                   "MAIN run(seed - 1); }", NO_PROOF)

    def test_a_switch(self):
        self.check("int has; APART int run(int n) { switch (n) { case 1: puts(\"a\");"
                   "  case 2: puts(\"b\"); break; case 3: puts(\"c\"); case 4: puts(\"d\"); break;"
                   "  case 5: puts(\"e\"); case 6: puts(\"f\"); } return has ? fast(0) : 0; }"
                   "MAIN has = HAS; return run(seed); }", flags=["-fPIC"])

    def test_an_address_that_is_formed_under_a_condition(self):
        text = ("static int (*volatile chosen)(int) = slow;"
                "APART void choose() { if (HAS) chosen = fast; }"
                "MAIN choose(); return chosen(0); }")
        self.check(text)
        self.check(text, flags=FIXED)
        self.check(text, builds=[LLVM], flags=[*FIXED, "-fuse-ld=lld"])

    def test_a_buffer_whose_address_is_formed_under_a_condition(self):
        self.check('APART int ask() { int file = open("/proc/self/auxv", O_RDONLY), all = 0;'
                   "  Elf32_auxv_t it; if (file < 0) return 0;"
                   "  while (read(file, &it, sizeof it) == sizeof it)"
                   "    if (it.a_type == AT_HWCAP && it.a_un.a_val & BIT) all |= 8;"
                   "    else if (it.a_type == AT_PAGESZ) all |= 2;"
                   "  close(file); return all; } MAIN return ask() & 8 ? fast(0) : 0; }")

    def test_the_offset_table_hands_on_no_kernel(self):
        start = ("int quick(int n) { return fast(n) - n; } int count;"
                 "static int (*volatile chosen)(int) = slow;"
                 "APART void choose() { if (HAS) chosen = quick; }")
        flags = ["-fPIC", "-fstack-protector-all", "-rdynamic"]
        for bulk in "", "BULK":
            self.check(f'{start} {bulk} APART void work() {{ printf("%d", count); }}'
                       "MAIN work(); choose(); return chosen(0); }", NO_PROOF, flags=flags)

    def test_a_linkers_way_from_thumb_into_the_other_set(self):
        self.check("static void last() { USE; } MAIN atexit(last); }", NO_PROOF, [GCC, LLVM],
                   ["-fuse-ld=gold"])

    def test_a_static_program(self):
        self.check("MAIN USE; }", NO_PROOF, [GCC], ["-static"], ("proved", "unverified"))

    def test_constants_that_adr_names_are_no_code(self):
        self.check('__asm__(".syntax unified; .text; .thumb; .balign 8; .thumb_func;'
                   "  first: push {lr}; adr r2, 1f; ldrd r2, r3, [r2]; cbz r0, 2f; pop {pc};"
                   '  .balign 4; 2: bl fail; 1: .short 0x4611, 0xef20, 0x0840, 0x4770");'
                   'extern "C" { void first(int); void fail() { seed = 0; } } '
                   'MAIN first(seed); USE; }',
                   builds=[(*GCC, "-mthumb")])


if __name__ == "__main__":
    unittest.main()
