"""The gate on calls, tables and branches in files of assembly. QEMU says which programs die."""

import unittest

from harness import ProjectTest

PRELUDE = """\
.macro function name
    .globl \\name
    .type \\name, %function
\\name:
.endm
#define DOT .inst 0x6e829420
    .text
"""
HAS = "getauxval(AT_HWCAP) & HWCAP_ASIMDDP"
WORD = f"word = {HAS} ? 4 : 1; run(0);"
ON_WORD = ("function run; adrp x1, word; ldr w1, [x1, :lo12:word]; tst w1, #%d; b.ne 1f; ret;"
           "1: DOT; ret")
POINTER = "int (*volatile chosen)(int) = %s ? run : 0; if (chosen) chosen(1);"
# The verdict, the assembly, and the body of main.
CASES = [
    ("proved", "function run; DOT; ret", f"if ({HAS}) run(0);"),
    ("fault", "function run; mov x1, #0; function next; DOT; ret", "run(0);"),
    ("fault", "helper: DOT; ret; function run; mov x9, x30; bl helper; ret x9", "run(0);"),
    ("proved", "function run; ret; dsb sy; isb; function next; DOT; ret",
     f"run(0); if ({HAS}) next(0);"),
    ("proved", "function next; DOT; .Ltail: ret; function run; b .Ltail",
     f"run(0); if ({HAS}) next(0);"),
    ("fault", "function run; adrp x1, table; add x1, x1, :lo12:table; ldr x1, [x1, w0, uxtw #3];"
     "br x1; .type one, %function; one: DOT; ret; .section .data.rel.ro; .balign 8;"
     "table: .quad one", "run(0);"),
    ("proved", ON_WORD % 4, WORD),
    ("fault", ON_WORD % 1, WORD),
    ("proved", "function run; mrs x1, id_aa64isar0_el1; ubfx x1, x1, #44, #4; cbz x1, 1f; DOT;"
     "1: ret", "run(0);"),
    ("proved", "function run; tbz w0, #2, 1f; DOT; 1: ret", f"run({HAS} ? 4 : 0);"),
    ("fault", "function run; cbz w0, 2f; 1: DOT; subs w0, w0, #1; b.gt 1b; 2: ret", "run(2);"),
    ("fault", "function run; tbz w0, #0, 1f; DOT; 1: ret", POINTER % "getauxval(AT_HWCAP)"),
    ("proved", "function run; DOT; ret; function next; mrs x0, id_aa64isar0_el1;"
     "ubfx x0, x0, #44, #4; ret", "if (next(0)) run(0);"),
    ("fault", "function run; b fast_in_c", "run(0);"),
]
MAIN = """\
#include <arm_neon.h>
#include <sys/auxv.h>
unsigned word;
int run(int), next(int);
uint32x4_t sum;
__attribute__((target("arch=armv8.2-a+dotprod"))) void fast_in_c(void) {
    sum = vdotq_u32(sum, vreinterpretq_u8_u32(sum), vreinterpretq_u8_u32(sum));
}
int main(void) { %s return 0; }
"""


class AssemblyDispatch(ProjectTest):
    def test_verdicts_agree_with_qemu(self):
        for verdict, assembly, body in CASES:
            with self.subTest(assembly):
                self.write("code.S", PRELUDE + assembly.replace(";", "\n") + "\n")
                self.write("main.c", MAIN % body)
                self.execute("aarch64-linux-gnu-gcc", "main.c", "code.S", "-o", "program")
                self.execute("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", "cortex-a53",
                             "program", status=-4 if verdict == "fault" else 0)
                report = self.report("main.c", "code.S", "--baseline=cortex-a53")
                counts = report["summary"]["dispatch"]
                self.assertEqual({d["rule"] for d in report["diagnostics"]},
                                 {"fault": {"unguarded-call"}, "proved": set(),
                                  "unverified": {"unverified-code"}}[verdict])
                self.assertEqual("fault" if counts["unguarded"] else
                                 "unverified" if counts["unverified"] else "proved", verdict)

    def test_without_callers_it_is_reported_at_its_instruction(self):
        self.write("code.S", PRELUDE + "helper:\n DOT\n ret\nfunction run\n b helper\n")
        self.assertEqual(self.found("code.S", "--baseline=cortex-a53"), [("above-baseline", 9)])

    def test_a_helper_is_private_only_if_no_c_calls_it(self):
        self.write("helper.S", PRELUDE + "function helper\n mov x19, x0\n ret\n")
        self.write("user.S", PRELUDE + "function run\n stp x19, x30, [sp, #-16]!\n bl helper\n"
                   " ldp x19, x30, [sp], #16\n ret\n")
        self.write("main.c", "void helper(void);\nint main(void) { helper(); }\n")
        self.assertEqual(self.found("helper.S", "user.S"), [])
        self.assertEqual(self.found("helper.S", "user.S", "main.c"), [("calling-convention", 9)])
        self.execute("aarch64-linux-gnu-gcc", "-c", "helper.S")
        self.assertEqual(self.found("helper.o"), [("calling-convention", 1)])

    def test_x18_is_reserved_only_on_some_platforms(self):
        self.write("code.S", ".text\n.globl run\nrun:\n mov x18, x0\n ret\n")
        for system, count in (("linux-gnu", 0), ("linux-android", 1), ("apple-macos", 1),
                              ("pc-windows-msvc", 1)):
            self.assertEqual(self.found("code.S", "--", f"--target=aarch64-{system}"),
                             [("calling-convention", 4)] * count, system)
            self.write("a.c", 'void f(void) { __asm__("mov x9, x18" ::: "x9");\n'
                              '    __asm__("mov x18, x0"); }\n')
            self.assertEqual(self.found("a.c", "--", f"--target=aarch64-{system}"),
                             [("calling-convention" if count else "assembly-clobber", 2)], system)


if __name__ == "__main__":
    unittest.main()
