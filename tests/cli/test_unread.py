"""Code that is not judged is counted, named in every format, and fails a gate that it may fool."""

import json
import os
import shlex
import time

from harness import A32, A64, CLANG, ProjectTest

HEAD = "#include <arm_neon.h>\n"
LANE = HEAD + "int f(int32x4_t v) { return vgetq_lane_s32(v, 4); }\n"
AVX = "#include <immintrin.h>\n__m128 f(__m128 a) { return a; }\n"
UNDECODED = ".globl g\n.type g,%function\ng: .inst 0xffffffff\n ret\n"
X86 = "x86_64-linux-gnu-gcc -msse2"


class UnreadTest(ProjectTest):
    def database(self, *entries, name="compile_commands.json"):
        self.write(name, [{"directory": str(self.folder), "file": file,
                           "command": f"{compiler} -c {file}"} for compiler, file in entries])

    def unread(self, *arguments, **options):
        report = self.report(*arguments, **options)
        self.assertEqual(report["summary"]["unread"], len(report["unread"]))
        return [each["file"] for each in report["unread"]]


class Formats(UnreadTest):
    def test_every_format_names_it(self):
        self.write("a.S", UNDECODED)
        self.assertEqual(self.unread("a.S", status=0), ["a.S"])
        lines = self.neoncheck("a.S", status=0).stdout.splitlines()
        self.assertRegex(lines[0], r"^a\.S:3:\d+: note: g: .*decoded.* \[unread\]$")
        self.assertIn("1 unread", lines[-1])
        self.assertRegex(self.neoncheck("a.S", "--format=github").stdout,
                         r"::notice file=a\.S,line=3,title=neoncheck unread::.*decoded")
        [run] = json.loads(self.neoncheck("a.S", "--format=sarif").stdout)["runs"]
        [notification] = run["invocations"][0]["toolExecutionNotifications"]
        self.assertIn("decoded", notification["message"]["text"])

    def test_assembly_of_another_family(self):
        self.write("a.c", 'void f(void) {\n    asm("" ::: "memory");\n    asm("nop");\n}\n')
        [unread] = self.report("a.c", "--for=hexagonv66", status=0)["unread"]
        self.assertEqual(unread["line"], 3)

    def test_loops_of_a_file_that_clang_parses_and_does_not_compile(self):
        loop = (HEAD + "void f(int *p, int n) {\n"
                "    for (int i = 0; i < n; i += 8) vst1q_s32(p + i, vdupq_n_s32(0));\n"
                "}\nvoid g(int *p) { int32x4_t v = vld1q_s32(p); v = vaddq_s32(v, v); }\n")
        self.write("a.c", loop)
        self.assertIn(("unused-vector", 5), self.found("a.c"))
        self.write("a.c", loop + 'void h(void) __attribute__((alias("absent")));\n')
        for policy, status in ([], 0), (["--deny=dotprod"], 1), (["--baseline=armv8-a"], 1):
            [unread] = self.report("a.c", *policy, status=status)["unread"]
            self.assertIn("alias must point", unread["reason"])

    def test_targets_do_not_multiply_it_and_excluding_drops_it(self):
        self.write("a.S", UNDECODED)
        self.write("b.c", "int b;\n")
        self.assertEqual(self.unread("a.S", "--for=armv8-a,armv9-a"), ["a.S"])
        self.assertEqual(self.unread(".", "--exclude=a.S"), [])


class UnderAPolicy(UnreadTest):
    def test_a_word_that_cannot_be_decoded_is_reported_once(self):
        self.write("a.S", UNDECODED)
        for policy in "--deny=dotprod", "--baseline=armv8-a":
            rules = [rule for rule, _ in self.found("a.S", policy, status=1)]
            self.assertEqual(rules, ["unverified-code"])

    def test_assembly_that_cannot_be_preprocessed(self):
        self.write("a.c", "int a;\n")
        self.write("k.S", '#include "generated.h"\n')
        self.database((f"clang {A64}", "a.c"), (f"clang {A64}", "k.S"))
        self.assertEqual(self.unread(status=0), ["k.S"])
        self.assertEqual(self.found("--baseline=armv8-a", status=1), [("unverified-code", 1)])

    def test_a_kernel_that_is_not_in_the_run(self):
        self.write("a.c", "#include <sys/auxv.h>\nvoid dot(void), plain(void);\n"
                          "void f(void) {\n"
                          "    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) dot(); else plain();\n}\n")
        self.write("dot.c", "void dot(void) {}\n")
        [unread] = self.report("a.c", "--baseline=armv8-a", status=1)["unread"]
        self.assertEqual((unread["line"], unread["reason"][:4]), (4, "dot:"))
        self.assertEqual(self.unread("a.c", "dot.c", "--baseline=armv8-a", status=0), [])
        # A test that the baseline passes may be the wrong one too.
        self.assertEqual(self.unread("a.c", "--baseline=armv8.4-a", status=1), ["a.c"])

    def test_a_kernel_in_a_row_that_a_test_selects(self):
        start = ("#include <sys/auxv.h>\nvoid dot(void), plain(void);\n"
                 "const struct { int n; void (*run)(void); } ops[] = {{1, plain}, {2, dot}};\n"
                 "void f(int mode) {\n    int level = !!(getauxval(AT_HWCAP) & HWCAP_CRC32);\n")
        for index, missing in ("level", ["dot"]), ("mode", []):
            self.write("a.c", f"{start}    ops[{index}].run();\n}}\n")
            report = self.report("a.c", "--baseline=armv8-a", status=len(missing))
            self.assertEqual([each["reason"].split(":")[0] for each in report["unread"]], missing)

    def test_a_named_file_is_judged_with_the_kernels_of_its_database(self):
        chooser = ("#include <sys/auxv.h>\nvoid dot(void *), plain(void *);\nvoid f(void *p) {\n"
                   "    if (getauxval(AT_HWCAP) & %s) dot(p); else plain(p);\n}\n")
        self.write("dot.c", HEAD + '__attribute__((target("dotprod"))) void dot(uint32x4_t *p) {\n'
                   "    *p = vdotq_u32(*p, vdupq_n_u8(1), vdupq_n_u8(2));\n}\n")
        self.write("other.c", LANE + "void dot(void *);\nvoid g(void *p) { dot(p); }\n")
        self.write("a.c", chooser % "HWCAP_ASIMDDP")
        self.database(*((f"clang {A64}", file) for file in ("a.c", "dot.c", "other.c")))
        report = self.report("a.c", "--baseline=armv8-a", status=0)
        self.assertEqual([(each["file"], each["verdict"]) for each in report["entries"]],
                         [("a.c", "proved")])
        self.assertEqual((report["unread"], report["summary"]["files"]), ([], 1))
        self.write("a.c", chooser % "HWCAP_CRC32")
        self.assertEqual(self.found("a.c", "--baseline=armv8-a"), [("unguarded-call", 4)])
        self.database((f"clang {A64}", "a.c"), (f"clang {A64}", "other.c"))
        self.assertEqual(self.found("a.c", "--baseline=armv8-a"), [("unverified-code", 4)])

    def test_a_built_file_without_one(self):
        self.write("a.S", ".globl g\n.type g,%function\ng: ret\n")
        self.execute(CLANG, A64, "-c", "a.S")
        self.assertEqual(self.unread("a.o", status=0), ["a.o"])
        self.assertEqual(self.unread("a.o", "--baseline=armv8-a", status=0), [])

    def test_a_baseline_of_another_architecture(self):
        self.write("a.c", "int a;\n")
        self.write("b.c", "int b;\n")
        self.assertIn("does not apply to any file",
                      self.neoncheck("a.c", "--baseline=cortex-a7", status=2).stderr)
        self.database((f"clang {A64}", "a.c"), (f"clang {A32} -march=armv7-a", "b.c"))
        self.write(".neoncheck.json", {"baseline": "cortex-a7"})
        self.assertEqual(self.unread(status=0), ["a.c"])
        self.assertEqual(self.unread("a.c", status=0), ["a.c"])


class StrippedFiles(UnreadTest):
    """A table comes after the one exported function, and nothing leads to what follows it."""

    def library(self, target, start, hidden, *flags):
        self.write("a.s", f"{start}\n.size g,.-g\n.balign 4\n{hidden}\n")
        self.execute(CLANG, target, *flags, "-c", "a.s")
        self.execute("ld.lld-19", "-shared", "-s", "a.o", "-o", "a.so")

    def aarch64(self, hidden):
        self.library(A64, ".globl g\n.type g,%function\ng: ret", hidden, "-march=armv8.2-a+dotprod")

    def judged(self, policy):
        report = self.report("a.so", policy)
        self.assertTrue(report["unread"])
        return [each["rule"] for each in report["diagnostics"]]

    def test_code_fails_the_policies_that_it_breaks(self):
        self.aarch64(".word -1, -1\nudot v0.4s, v1.16b, v2.16b\nadd x0, x0, 1\nret")
        for policy in "--baseline=armv8-a", "--deny=dotprod":
            self.assertEqual(self.judged(policy), ["unverified-code"])
        for policy in "--baseline=armv8.4-a", "--deny=sve":
            self.assertEqual(self.judged(policy), [])

    def test_a_function_with_an_unknown_word(self):
        self.aarch64("add x0, x0, 1\n.inst 0xffffffff\nret")
        self.assertEqual(self.judged("--baseline=armv9-a"), ["unverified-code"])

    def test_a_table_whose_words_decode_and_code_of_the_baseline(self):
        self.aarch64(".word -1, -1\nudot v0.4s, v1.16b, v2.16b\n.word -1\nadd x0, x0, 1\nret")
        self.assertEqual(self.judged("--baseline=armv8-a"), [])

    def test_both_sets_of_32_bit_arm(self):
        start = (".syntax unified\n.arch armv7-a\n.fpu neon\n.thumb\n.globl g\n"
                 ".type g,%function\ng: bx lr")
        for hidden, rules in ((".thumb\nvadd.i32 q0, q0, q1\nbx lr", ["unverified-code"]),
                              (".arm\nvadd.i32 q0, q0, q1\nbx lr", ["unverified-code"]),
                              (".word -0x6dff00\nadds r0, r1\nadds r0, r1\nbx lr", [])):
            with self.subTest(hidden):
                self.library(A32, start, f".word 0\n{hidden}")
                self.assertEqual(self.judged("--baseline=armv7-a+fp"), rules)
                self.assertEqual(self.judged("--baseline=armv7-a"), [])


class DatabaseForX86(UnreadTest):
    def setUp(self):
        super().setUp()
        self.write("CMakeLists.txt", "")
        self.write("src/main.c", '#ifdef __ARM_NEON\n#include "part.c"\n#endif\n')
        self.write("src/part.c", HEAD)
        self.write("src/unused.c", "int unused;\n")
        self.write("src/avx.c", AVX)
        self.write("src/avx.S", "f: movq %rdi, %rax\n")
        self.write("arm/common.h", HEAD)
        self.write("arm/it's.c", LANE.replace("<arm_neon.h>", '"common.h"'))
        self.write("arm/add.S", ".globl g\n.type g,%function\ng: add v0.4s, v0.4s, v0.4s\n ret\n")

    def test_the_files_are_named_and_the_command_checks_them(self):
        self.database((X86, "src/main.c"), name="build/compile_commands.json")
        for arguments in [], ["."]:
            self.assertEqual(self.unread(*arguments, status=0), ["arm/add.S", "arm/it's.c"])
        self.assertEqual(self.unread("src", status=0), [])
        self.assertEqual(self.found("--baseline=armv8-a", status=1), [("unverified-code", 1)])
        command = self.report("-p", "build")["unread"][0]["help"].split("`")[1]
        report = self.report(*shlex.split(command)[1:], status=1)
        self.assertEqual([d["rule"] for d in report["diagnostics"]], ["immediate-range"])
        self.assertEqual((report["unread"], report["summary"]["instructions"]), ([], 2))

    def test_a_file_whose_vector_code_is_all_inline_assembly(self):
        self.write("src/row.c", 'void f(char *p) { asm("ld1 {v0.16b}, [%0]" : : "r"(p) : "v0"); }')
        self.write("src/old.c", 'void f(char *p) { asm("vld1.8 {d0}, [%0]" : : "r"(p) : "d0"); }')
        self.write("src/x86.c", 'struct { int s; } z0;\nvoid f(void) { asm("" : : "r"(z0.s)); }')
        self.database((X86, "src/main.c"))
        self.assertEqual(self.unread("src", status=0), ["src/old.c", "src/row.c"])

    def test_a_database_for_arm_has_chosen_its_files(self):
        self.database((f"clang {A64}", "src/main.c"))
        self.assertEqual(self.unread(status=0), [])

    def test_only_x86_code_is_a_failure_unless_a_hook_names_it(self):
        self.database((X86, "src/avx.c"))
        self.assertRegex(self.neoncheck(status=2).stderr,
                         r"(?s)no file was checked.*x86.*arm/add\.S and \d more.*--unlisted")
        self.assertEqual(self.unread("src/avx.c", status=0), ["src/avx.c"])

    def test_neon_code_that_its_macros_leave_out(self):
        self.write("arm/a.c", f"#if HAVE_NEON\n{LANE}#endif\n")
        self.write("arm/b.c", HEAD + "int32x4_t b(void) { return vdupq_n_s32(0); }\n")
        self.database((X86, "arm/a.c"), (X86, "arm/b.c"))
        self.assertEqual(self.unread("arm/a.c", "arm/b.c", status=0), ["arm/a.c"])
        self.assertEqual(self.found("arm/a.c", "--baseline=armv8-a"), [("unverified-code", 1)])
        self.database((f"clang {A64}", "arm/a.c"), (f"clang {A64}", "arm/b.c"))
        self.assertEqual(self.unread(status=0), [])
        self.assertEqual(self.unread("arm/a.c", "--baseline=armv8-a", status=0), ["arm/a.c"])

    def test_a_language_that_is_not_read_counts_if_it_may_hold_neon(self):
        self.write("a.cu", LANE)
        self.write("b.cu", "int b;\n")
        self.database((f"clang {A64}", "src/main.c"), ("nvcc", "a.cu"), ("nvcc", "b.cu"))
        self.assertEqual(self.unread(status=0), ["a.cu"])


class NowJudged(UnreadTest):
    def test_the_host_code_of_a_hip_file(self):
        self.write("a.hip", f"#ifndef __HIP_DEVICE_COMPILE__\n{LANE}"
                            "uint32x4_t g(uint32x4_t a, uint8x16_t b) {return vdotq_u32(a, b, b);}"
                            "\n#endif\n__attribute__((global)) void k(int *p) {\n"
                            "    *p = __builtin_amdgcn_workitem_id_x();\n}\n")
        hip = f"clang++ {A64} --offload-arch=gfx90a -nogpuinc"
        self.database((hip, "a.hip"))
        self.assertEqual(self.found(), [("immediate-range", 3), ("missing-feature", 4)])
        self.database((f"{hip} -march=armv8.2-a+dotprod", "a.hip"))
        self.assertEqual(self.found(), [("immediate-range", 3)])

    def test_an_intrinsic_whose_address_is_taken(self):
        start = (HEAD + "#include <sys/auxv.h>\n"
                 "typedef uint32x4_t (*Dot)(uint32x4_t, uint8x16_t, uint8x16_t);\n")
        call = "uint32x4_t f(uint32x4_t a, uint8x16_t b) { return %s dot(a, b, b); }\n"
        test = "!(getauxval(AT_HWCAP) & HWCAP_ASIMDDP) ? a :"
        for text, status in (("static Dot dot = vdotq_u32;\n" + call % "", 1),
                             ("static Dot dot = vdotq_u32;\n" + call % test, 0),
                             ("Dot f(void) { return vdotq_u32; }\n", 1)):
            self.write("a.c", start + text)
            self.neoncheck("a.c", "--baseline=armv8-a", status=status)
            self.neoncheck("a.c", "--baseline=armv8.4-a", status=0)

    def test_an_intrinsic_that_is_called_through_a_constant(self):
        start = (HEAD + "#include <sys/auxv.h>\nconstexpr auto dot = vdotq_u32;\n"
                 "template <auto F> auto apply(uint32x4_t a, uint8x16_t b) {return F(a, b, b);}\n"
                 "uint32x4_t f(uint32x4_t a, uint8x16_t b) {\n")
        for body, status in (("return dot(a, b, b);", 1),
                             ("return apply<vdotq_u32>(a, b);", 1),
                             ("return (&vdotq_u32)(a, b, b);", 1),
                             ("auto &named = vdotq_u32; return named(a, b, b);", 1),
                             ("return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? dot(a, b, b) : a;", 0)):
            with self.subTest(body):
                self.write("a.cc", start + body + "}\n")
                self.neoncheck("a.cc", "--baseline=armv8-a", "--", "-std=c++17", status=status)
                self.neoncheck("a.cc", "--baseline=armv8.4-a", "--", "-std=c++17", status=0)

    def test_a_result_that_depends_on_the_clock_is_not_stored(self):
        silence = '#pragma clang diagnostic ignored "-Wdate-time"\n'
        for start in "", silence:
            path = self.write("a.c", start + LANE.replace("v, 4", "v, __TIMESTAMP__[23] - '0'"))
            for year, status in (2021, 0), (2025, 1):
                seconds = time.mktime((year, 6, 1, 0, 0, 0, 0, 0, 0))
                os.utime(path, (seconds, seconds))
                time.sleep(0.05)  # a file that has just changed is never stored
                self.neoncheck("a.c", status=status)

    def test_features_tells_what_kind_of_code_was_not_analysed(self):
        self.write("a.S", UNDECODED)
        self.write("b.S", ".arch armv8.2-a+sve\n" + UNDECODED.replace("g:", "g: ptrue p0.b\n"))
        for name, has_sve in ("a.S", False), ("b.S", True):
            [entry] = json.loads(
                self.neoncheck("features", "--format=json", name).stdout)["unanalysed"]
            self.assertEqual((entry["assembly"], entry["sve"]), (True, has_sve))


class Names(UnreadTest):
    def kernel(self, symbol):
        self.write("a.s", b'.arch armv8.2-a+dotprod\n.globl "%s"\n.type "%s",%%function\n"%s":\n'
                          b"udot v0.4s, v1.16b, v2.16b\nret\n" % (symbol, symbol, symbol))
        self.execute(CLANG, A64, "-march=armv8.2-a+dotprod", "-c", "a.s")

    def test_a_bidirectional_control_is_escaped(self):
        self.kernel("a\u202eb".encode())
        for form, escape in ("text", "a<U+202E>b"), ("github", "a<U+202E>b"), ("json", "a\\u202Eb"):
            text = self.neoncheck("a.o", "--baseline=armv8-a", f"--format={form}", status=1).stdout
            self.assertIn(escape, text)
            self.assertNotIn("\u202e", text)

    def test_the_allowance_for_a_symbol_that_is_not_utf8_matches_it(self):
        self.kernel(b"caf\xe9")
        self.neoncheck("init", "a.o", "--baseline=armv8-a", status=0)
        self.assertEqual(self.found("a.o", status=0), [])

    def test_a_target_has_any_letter_case(self):
        self.kernel(b"k")
        self.neoncheck("a.o", "--baseline=Cortex-A53", status=1)
        self.neoncheck("a.o", "--baseline=ARMv8.4-A", status=0)

    def test_a_type_that_doubles_at_each_level_is_not_spelt_out(self):
        sums = "".join(f"auto e{level + 1} = e{level} + e{level};\n" for level in range(8))
        self.write("a.cc", HEAD + "struct Leaf {};\ntemplate <class A, class B> struct Sum {\n"
                   "int get(int32x4_t v) { return vgetq_lane_s32(v, sizeof(A) + 3); } };\n"
                   "template <class A, class B> Sum<A, B> operator+(A, B) { return {}; }\n"
                   f"void f(Leaf e0, int32x4_t v) {{\n{sums}e8.get(v);\n}}\n")
        [finding] = self.report("a.cc")["diagnostics"]
        self.assertIn("instantiation of Sum<...>::get", finding["notes"][0]["message"])

    def test_nor_is_it_in_a_built_file(self):
        sums = "".join(f"typedef Sum<E{level}, E{level}> E{level + 1};\n" for level in range(22))
        self.write("a.cc", f"struct E0;\ntemplate <class A, class B> struct Sum;\n{sums}"
                   'template <class T> void k() { asm(".inst 0x6e829420"); }\n'
                   "template void k<E22>();\ntemplate void k<E2>();\n")
        self.execute(CLANG, A64, "-c", "a.cc")
        short, long = sorted((each["message"] for each in
                              self.report("a.o", "--baseline=armv8-a")["diagnostics"]), key=len)
        self.assertIn("k<Sum<Sum<E0, E0>, Sum<E0, E0> > >", short)
        self.assertIn(", ...>", long)
        self.assertLess(len(long), 300000)
