"""The rules on loops agree with QEMU on random loops, whose arrays end at a guard page.

NEONCHECK_SEED chooses other loops.
"""

import os
import random

from harness import A64, ProjectTest
from loop_cases import HEADER, kernels

MARCH = "-march=armv8.2-a+sve"
MAIN = """\
#include "kernels.c"
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
static sigjmp_buf escape;
static void on_fault(int number) { siglongjmp(escape, number); }
static char *guarded_end(void) {
    char *pages = mmap(0, 3 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + (1 << 16), 1 << 16, PROT_READ | PROT_WRITE);
    return pages + (2 << 16);
}
static char *out_end, *in_end;
#define TRY(kernel, Type, is_sum)                                                           \\
    static int try_##kernel(void) {                                                         \\
        if (sigsetjmp(escape, 1)) return 1;                                                 \\
        for (size_t n = 0; n < 200; n++) {                                                  \\
            Type *out = (Type *)out_end - n, *in = (Type *)in_end - n, sum = 0;             \\
            for (size_t i = 0; i < n; i++) out[i] = i, sum += in[i] = i * i % 97 + 1;       \\
            if (kernel(out, in, n) != (is_sum ? sum : 0)) return 1;                         \\
            for (size_t i = 0; i < n && !is_sum; i++)                                       \\
                if (out[i] != (Type)(i + in[i])) return 1;                                  \\
        }                                                                                   \\
        return 0;                                                                           \\
    }
%s
int main(void) {
    signal(SIGSEGV, on_fault);
    out_end = guarded_end(), in_end = guarded_end();
    %s
}
""".replace("% 97", "%% 97")
SUM = """\
#include <arm_sve.h>
float sum(const float *cells, int n) {
    svfloat32_t sums = svdup_f32(0);
    for (int i = 0; i < n; i += (int)svcntw()) {
        svbool_t pg = svwhilelt_b32(i, n);
        sums = svadd_FORM(pg, sums, svld1(pg, cells + i));
    }
    return svaddv(svptrue_b32(), sums);
}
"""


class Runs(ProjectTest):
    def faulty(self, cases):
        self.write("main.c", MAIN % (
            "\n".join(f"TRY({case.name}, {case.element}, {case.is_sum:d})" for case in cases),
            "\n".join(f'if (try_{case.name}()) puts("{case.name}");' for case in cases)))
        self.execute("aarch64-linux-gnu-gcc", MARCH, "-static", "main.c")
        return {name for length in (16, 32) for name in self.execute(
            "qemu-aarch64", "-cpu", f"max,sve-default-vector-length={length}",
            "./a.out").stdout.split()}

    def test_each_finding_is_a_fault_and_most_faults_are_found(self):
        cases = list(kernels(random.Random(int(os.environ.get("NEONCHECK_SEED", "1"))), 90))
        self.write("kernels.c", HEADER + "".join(case.text for case in cases))
        faulty = self.faulty(cases)
        found = {each["function"]
                 for each in self.report("kernels.c", "--", A64, MARCH)["diagnostics"]}
        texts = {case.name: case.text for case in cases}
        self.assertGreater(min(len(faulty), len(cases) - len(faulty)), 20)
        self.assertFalse("".join(texts[name] for name in found - faulty))
        self.assertLessEqual(len(faulty - found), len(faulty) // 10,
                             "".join(texts[name] for name in faulty - found))

    def test_a_fix_keeps_what_an_accumulator_held(self):
        for form in "xz":
            path = self.write("sum.c", SUM.replace("FORM", form))
            self.neoncheck("sum.c", "--fix", "--unsafe-fixes", "--", A64, MARCH, status=0)
            self.assertEqual(path.read_text(), SUM.replace("FORM", "m"))

    def test_each_fix_mends_its_loop(self):
        cases = list(kernels(random.Random(int(os.environ.get("NEONCHECK_SEED", "1"))), 90))
        path = self.write("kernels.c", HEADER + "".join(case.text for case in cases))
        self.neoncheck("kernels.c", "--fix", "--unsafe-fixes", "--", A64, MARCH)
        fixed = [case for case in cases if case.text not in path.read_text()]
        self.assertGreater(len(fixed), 2)
        self.assertEqual(self.faulty(fixed), set(), path.read_text())
