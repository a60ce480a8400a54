"""Tests of the CPU that run an instruction and catch SIGILL. QEMU says which programs die."""

import signal

from gate_project import KERNELS, GateTest
from harness import A64, CLANG

PRELUDE = KERNELS + r"""
#include <setjmp.h>
#include <signal.h>
/* No directive gives dotprod to the assembler of Clang 16. */
#define UDOT __asm__ volatile(".inst 0x6e809400" ::: "v0")
#define BCAX __asm__ volatile(".arch armv8.2-a+sha3; bcax v0.16b, v0.16b, v0.16b, v0.16b" ::: "v0")
#define CRC __asm__ volatile(".arch armv8-a+crc; crc32b w9, w9, w9" ::: "x9")
#define TRY if (!sigsetjmp(back, 1))
static sigjmp_buf back;
static jmp_buf plain;
static void leave(int number) { siglongjmp(back, number); }
static void leave_plainly(int number) { longjmp(plain, number); }
static void give_up(int number) { signal(number, SIG_DFL); abort(); }
static void run_udot(void) { UDOT; }
static void run_bcax(void) { BCAX; }
static int works(void (*probe)(void)) { TRY { probe(); return 1; } return 0; }
static void install(int number, void (*handler)(int)) {
    sigaction(number, &(struct sigaction){.sa_handler = handler}, 0);
}
static void arm(void) { signal(SIGILL, leave); }
__attribute__((target("arch=armv8.2-a+sha3"))) static inline int blend_constants(void) {
    return vgetq_lane_u8(veor3q_u8(vdupq_n_u8(1), vdupq_n_u8(2), vdupq_n_u8(4)), 0);
}
volatile int has, other, kept;
#define dot() (kept = dot())
#define blend() (kept = blend())
"""
SOUND = {
    "signal": "signal(SIGILL, leave); TRY { UDOT; has = 1; } signal(SIGILL, SIG_DFL);"
              "if (has) dot();",
    "sigaction": "struct sigaction new = {.sa_handler = leave}, old; sigaction(SIGILL, &new, &old);"
                 "TRY { UDOT; has = 1; } sigaction(SIGILL, &old, 0); if (has) dot();",
    "set after setjmp": "TRY { signal(SIGILL, leave); UDOT; has = 1; } signal(SIGILL, SIG_DFL);"
                        "if (has) dot();",
    "two that start as true": "has = other = 1; arm(); TRY UDOT; else has = 0;"
                              "TRY BCAX; else other = 0; signal(SIGILL, SIG_DFL);"
                              "if (has) dot(); if (other) blend();",
    "through a pointer": "arm(); int flags = works(run_udot) | works(run_bcax) << 1;"
                         "signal(SIGILL, SIG_DFL); if (flags & 1) dot(); if (flags & 2) blend();",
    "by a wrapper": "install(SIGILL, leave); TRY { UDOT; has = 1; } install(SIGILL, SIG_DFL);"
                    "if (has) dot();",
    "one plain jump": "signal(SIGILL, leave_plainly); if (!setjmp(plain)) { UDOT; has = 1; }"
                      "signal(SIGILL, SIG_DFL); if (has) dot();",
    "a kernel on volatile data": "arm(); TRY { dot(); has = 1; } signal(SIGILL, SIG_DFL);"
                                 "if (has) dot();",
}
BROKEN = {
    "another instruction": "arm(); TRY { CRC; has = 1; } signal(SIGILL, SIG_DFL); if (has) dot();",
    "inverted": "arm(); TRY UDOT; else has = 1; signal(SIGILL, SIG_DFL); if (has) dot();",
    "set too early": "arm(); TRY { has = 1; UDOT; } signal(SIGILL, SIG_DFL); if (has) dot();",
    "another signal": "signal(SIGSEGV, leave); TRY { dot(); }",
    "handler put back": "void (*old)(int) = signal(SIGILL, leave); TRY CRC; signal(SIGILL, old);"
                        "dot();",
    "flags swapped": "arm(); int flags = works(run_udot) | works(run_bcax) << 1;"
                     "signal(SIGILL, SIG_DFL); if (!(flags & 1)) blend();",
}
DOUBTFUL = {
    "blocked": "signal(SIGILL, leave_plainly); if (!setjmp(plain)) UDOT;"
               "if (!setjmp(plain)) { BCAX; has = 1; } signal(SIGILL, SIG_DFL); if (has) blend();",
    "may be blocked": "sigset_t all; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, 0); arm();"
                      "TRY UDOT;",
    "handler of SIGILL": "struct sigaction once = {.sa_handler = leave, .sa_flags = SA_RESETHAND};"
                         "sigaction(SIGILL, &once, 0); TRY UDOT; TRY BCAX;",
    "fold or drop": "arm(); TRY { blend_constants(); has = 1; } signal(SIGILL, SIG_DFL);"
                    "if (has) blend();",
}


class SignalProbes(GateTest):
    def entries(self, body, status):
        self.write("a.c", f"{PRELUDE}int main(void) {{ {body} return 0; }}\n")
        self.execute(CLANG, A64, "-O2", "-w", "-c", "a.c")
        self.execute("aarch64-linux-gnu-gcc", "-static", "a.o", "-o", "program")
        self.execute("qemu-aarch64", "-cpu", "cortex-a53", "program", status=status)
        return self.report("--baseline=armv8-a+crc", "a.c")["entries"]

    def test_a_sound_probe_proves(self):
        for name, body in SOUND.items():
            with self.subTest(name):
                self.assertEqual({each["verdict"] for each in self.entries(body, 0)}, {"proved"})

    def test_a_broken_one_is_found(self):
        for name, body in BROKEN.items():
            with self.subTest(name):
                self.assertIn("unguarded", [each["verdict"]
                                            for each in self.entries(body, -signal.SIGILL)])

    def test_one_that_may_not_work_is_unverified(self):
        for reason, body in DOUBTFUL.items():
            with self.subTest(reason):
                doubts = [each for each in self.entries(body, -signal.SIGILL)
                          if each["verdict"] != "proved"]
                self.assertEqual({each["verdict"] for each in doubts}, {"unverified"})
                self.assertIn(reason, doubts[0]["reason"])

    def test_a_handler_that_ends_the_program_is_no_test(self):
        entries = self.entries("signal(SIGILL, give_up); TRY dot();", -signal.SIGABRT)
        self.assertIn("unguarded", [each["verdict"] for each in entries])

    def test_an_instruction_that_changes_nothing_needs_no_clobber(self):
        for text, rules in (("and v0.16b, v0.16b, v0.16b", []),
                            ("and v0.8b, v0.8b, v0.8b", ["assembly-clobber"]),
                            ("and v0.16b, v0.16b, v1.16b", ["assembly-clobber"]),
                            ("eor v0.16b, v0.16b, v0.16b", ["assembly-clobber"])):
            self.write("a.c", f'void probe(void) {{ __asm__ volatile("{text}"); }}')
            self.assertEqual([rule for rule, *_ in self.located("a.c")], rules, text)

    def test_a_probe_in_intrinsics_names_its_assumption(self):
        for name, is_assumed in ("a kernel on volatile data", True), ("signal", False):
            assumed = {text for each in self.entries(SOUND[name], 0) for text in each["assumes"]}
            self.assertEqual(any("compiler keeps" in text for text in assumed), is_assumed)
