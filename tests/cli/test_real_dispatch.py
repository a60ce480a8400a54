"""Ways of dispatch that real projects showed, each cut down and written anew."""

from gate_project import KERNELS, GateTest
from harness import A32

AUXV_IN_PIECES = KERNELS + """
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
static void scan(unsigned long *word) {
    unsigned long pairs[16];
    int file = open("/proc/self/auxv", O_RDONLY), held = 0;
    if (file < 0) return;
    for (long got; (got = read(file, (char *)pairs + held, sizeof pairs - held)) > 0;) {
        int at = 0;
        for (held += got; held >= 16; at += 2, held -= 16) {
            unsigned long key = pairs[at], value = pairs[at + 1];
            if (key == AT_HWCAP) *word = value;
        }
        memmove(pairs, pairs + at, held);
    }
    close(file);
}
int run(void) {
    unsigned long word = 0;
    scan(&word);
    return word & BIT ? dot() : 0;
}
"""
CPUINFO = """
#include <stdio.h>
#include <string.h>
int kernel(void);
int run(void) {
    char line[512];
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (fgets(line, sizeof line, file)) if (strstr(line, NAME)) return kernel();
    return 0;
}
__asm__(".fpu neon; .text; .globl kernel; .type kernel, %function\\n"
        "kernel: vadd.i8 q0, q0, q0; bx lr");
"""
BELOW_A_KERNEL = KERNELS + """
int vendor_says(void), seen;
__attribute__((noinline)) void measure(int (*work)(void)) {
    if (getauxval(AT_HWCAP) & HWCAP_CPUID) seen++;
    work();
}
static int step(void) { return dot(); }
__attribute__((noinline)) void time_step(void) { measure(step); }
__attribute__((target("arch=armv8.2-a+dotprod"))) static void trial(void) {
    time_step();
}
void run(void) { if (vendor_says()) trial(); }
"""


class RealDispatch(GateTest):
    def verdicts(self, source, *flags, baseline="armv8-a"):
        self.write("a.c", source)
        report = self.report("a.c", f"--baseline={baseline}", "--", *flags)
        return {entry["verdict"] for entry in report["entries"]}

    def test_the_auxiliary_vector_is_read_in_pieces(self):
        self.assertEqual(self.verdicts(AUXV_IN_PIECES, "-DBIT=HWCAP_ASIMDDP"), {"proved"})
        self.assertEqual(self.verdicts(AUXV_IN_PIECES, "-DBIT=HWCAP_AES"), {"unguarded"})

    def test_a_32_bit_program_may_read_the_names_of_aarch64(self):
        flags = A32, "-march=armv7-a", "-mfpu=vfpv3"
        for name, verdict in (" asimd", "proved"), (" edsp", "unverified"):
            self.assertEqual(self.verdicts(CPUINFO, *flags, f'-DNAME="{name}"',
                                           baseline="armv7-a+fp"), {verdict})

    def test_what_a_doubted_kernel_calls_is_not_accused(self):
        self.assertEqual(self.verdicts(BELOW_A_KERNEL), {"unverified"})
