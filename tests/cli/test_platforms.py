"""Sources for other systems than Linux, and what each system's tests and each device give."""

import unittest

from harness import CLANG, CLANG_MAJOR, ProjectTest

APPLE = "--target=arm64-apple-macos"
WINDOWS = "--target=aarch64-pc-windows-msvc"
MINGW = "--target=aarch64-w64-mingw32"
LINUX = "--target=aarch64-linux-gnu"
FREEBSD = "--target=aarch64-unknown-freebsd14"
SVE = "getauxval(AT_HWCAP) & HWCAP_SVE"
SVE2 = "getauxval(AT_HWCAP2) & HWCAP2_SVE2"
KERNELS = {"sve2": "histcnt z0.s, p0/z, z1.s, z2.s", "lse": "stadd w0, [x1]",
           "i8mm": "ummla v0.4s, v1.16b, v2.16b", "ls64": "st64b x0, [x8]"}
READ = 'unsigned long long word; __asm__("mrs %0, ID_AA64ISAR1_EL1" : "=r"(word));'


class Platforms(ProjectTest):
    def rules(self, *arguments):
        return [found["rule"] for found in self.report(*arguments)["diagnostics"]]

    def test_what_a_test_proves(self):
        ask = "unsigned long word = 0; elf_aux_info(AT_HWCAP, &word, sizeof word);"
        present = "IsProcessorFeaturePresent(PF_ARM_{}_INSTRUCTIONS_AVAILABLE)".format
        for target, feature, before, right, wrong in (
                (LINUX, "sve2", "", f"{SVE} && {SVE2}", SVE2),
                (LINUX, "lse", "", "getauxval(AT_HWCAP) & HWCAP_ATOMICS",
                 "getauxval(AT_HWCAP) & HWCAP_SHA3"),
                (LINUX, "ls64", "", "getauxval(29) & 8", "getauxval(29) & 4"),
                (FREEBSD, "lse", ask, "word & HWCAP_ATOMICS", "word & HWCAP_AES"),
                (WINDOWS, "i8mm", "", present("V82_I8MM"), present("V82_DP")),
                (MINGW, "lse", "", present("V81_ATOMIC"), present("SHA3"))):
            header = "windows.h" if target in (WINDOWS, MINGW) else "sys/auxv.h"
            for test, rules in ((right, []), (wrong, ["unguarded-call"])):
                with self.subTest(target=target, test=test):
                    self.write("a.c", f'#include <{header}>\n__attribute__((target("{feature}")))\n'
                               f'static void kernel(void) {{ __asm__ volatile("{KERNELS[feature]}"'
                               ' ::: "v0", "memory"); }\n'
                               f"void run(void) {{ {before} if ({test}) kernel(); }}\n")
                    self.assertEqual(self.rules("a.c", "--baseline=armv8-a", "--", target), rules)

    def test_a_test_that_the_system_lacks(self):
        self.write("read.c", f"int has(void) {{ {READ} return word >> 52 & 15; }}\n")
        self.write("pick.c", "static int one(void) { return 1; }\n"
                   "static int two(void) { return 2; }\n"
                   "static void *pick(unsigned long word) { return WORD & 8 ? one : two; }\n"
                   'int best(void) __attribute__((ifunc("pick")));\n')
        for count, name, *flags in ((1, "read.c", APPLE), (1, "read.c", WINDOWS),
                                    (0, "read.c", LINUX), (0, "read.c", FREEBSD),
                                    (0, "pick.c", LINUX, "-DWORD=word")):
            self.assertEqual(self.rules(name, "--baseline=apple-m1", "--", *flags),
                             ["unguarded-call"] * count, flags)
        if CLANG_MAJOR > 16:  # Clang 16 has no ifunc for Mach-O
            for count, word in ((1, "word"), (0, "0")):
                self.assertEqual(
                    self.rules("pick.c", "--baseline=apple-m1", "--", APPLE, f"-DWORD={word}"),
                    ["unguarded-call"] * count)

    def test_apples_short_branches_agree_with_clang(self):
        for body in ("b.ne _g", "tbz x0, 1, .Lend", "ldr q0, _g", "b.ne _elsewhere",
                     "b.ne _g\n.subsections_via_symbols"):
            self.write("k.S", f".globl _f, _g\n_f: {body}\n.Lend: ret\n_g: ret\n")
            is_refused = "else" in body or "subsections" in body
            self.execute(CLANG, APPLE, "-c", "k.S", status=int(is_refused))
            self.assertEqual(self.rules("k.S", "--", APPLE), ["assembly-error"] * is_refused, body)

    def test_coff_directives(self):
        self.write("k.S", ".globl f\n.def f; .scl 2; .type 32; .endef\nf: ret\n")
        self.assertEqual(self.rules("k.S", "--", MINGW), [])
        self.assertIn("assembly-error", self.rules("k.S", "--", LINUX))

    def test_devices(self):
        for device, has, lacks in (
                ("graviton4", "aese z0.b, z0.b, z1.b", "sm4e z0.s, z0.s, z1.s"),
                ("apple-m4", "ldapur x0, [x1, 8]", "msr ssbs, #0"),
                ("ios-arm64", "aese v0.16b, v1.16b", "crc32b w0, w0, w1"),
                ("windows-arm64", "add v0.4s, v0.4s, v1.4s", "aese v0.16b, v1.16b"),
                ("snapdragon-x", KERNELS["i8mm"], "cntb x0")):
            for instruction, rules in ((has, []), (lacks, ["above-baseline"])):
                self.write("k.S", f".globl f\nf: {instruction}\nret\n")
                self.assertEqual(self.rules("k.S", f"--baseline={device}", "--",
                                            "-march=armv9-a+sve2-aes+sve2-sm4+i8mm+aes"),
                                 rules, (device, instruction))

    def test_an_armv6_baseline_refuses_armv7_and_names_flags_that_pass(self):
        self.write("a.c", "unsigned mix(unsigned word) { return word * 0x9e3779b1u; }\n")
        start = ("a.c", "--baseline=arm1176jzf-s", "--", "--target=arm-linux-gnueabihf")
        [found] = self.report(*start, "-march=armv7-a", "-mfpu=vfp")["diagnostics"]
        self.assertEqual((found["rule"], found["features"]), ("flags-above-baseline", ["v7"]))
        flags = found["help"].removeprefix("compile it with ").split(";")[0].split()
        self.assertEqual(self.rules(*start, *flags), [])
        self.assertNotIn("movw", self.execute(CLANG, start[-1], *flags, "-O2", "-S", "a.c",
                                              "-o-").stdout)


if __name__ == "__main__":
    unittest.main()
