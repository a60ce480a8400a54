"""Inline assembly beyond the fixtures: C++, 32-bit Arm, inlining, fixes and the gate."""

from harness import A32, A64, CLANG, ProjectTest

DOT = '__asm__("udot v0.4s, v1.16b, v2.16b" ::: "v0");'
RICH = '__attribute__((target("arch=armv8.2-a+dotprod")))'


class Refusals(ProjectTest):
    def assert_as_clang(self, name, text, *flags):
        """The findings are on the lines marked FAULT, and Clang refuses a file with any."""
        self.write(name, text)
        marked = [number for number, line in enumerate(text.splitlines(), 1) if "FAULT" in line]
        self.assertEqual([line for _, line in self.found(name, "--", *flags)], marked, text)
        self.execute(CLANG, *flags, "-c", name, status=int(bool(marked)))

    def test_templates_lambdas_and_raw_strings(self):
        self.assert_as_clang("a.cpp", """
            template <int N> long shift(long a) {
                asm("lsl %0, %0, %1" : "+r"(a) : "i"(N)); // FAULT
                asm("lsl %0, %0, %1" : "+r"(a) : "i"(N % 64));
                return a;
            }
            template <class T> T unused(T a, int n) {
                asm("ldp x9, x10, [%0, %1]" : : "r"(a), "i"(sizeof(T)) : "x9", "x10");
                return a;
            }
            struct S { long f(long a) { return [=]() mutable {
                asm(R"(nop
                       add %0, %0 // FAULT
                       nop)" : "+r"(a));
                return a; }(); } };
            long g(long a) { return shift<3>(a) + shift<64>(a) + S().f(a); }
            namespace n { asm("nop\\n"
                              "nope"); } // FAULT
            """, A64)

    def test_a_headers_template_counts_only_once_it_is_instantiated(self):
        self.write("h.h", f"template <int N> inline void dot() {{ {DOT} }}\n")
        self.assert_as_clang("a.cpp", '#include "h.h"\n', A64)
        self.write("b.cpp", '#include "h.h"\nvoid f() { dot<1>(); }\n')
        self.execute(CLANG, A64, "-c", "b.cpp", status=1)
        self.assertEqual([d["rule"] for d in self.report("b.cpp", "--", A64)["diagnostics"]],
                         ["missing-feature"])

    def test_features_follow_inlining_and_directives(self):
        self.write("h.h", f"static inline void unused(void) {{ {DOT} }}\n")
        inlined = ('#include "h.h"\n'
                   f'static inline __attribute__((always_inline)) void dot(void) {{ {DOT} }}')
        self.assert_as_clang("a.c", f"{inlined}\n{RICH} void f(void) {{ dot(); }}\n", A64)
        self.assert_as_clang("a.c", f"{inlined} // FAULT\nvoid f(void) {{ dot(); }}\n", A64)
        self.assert_as_clang(
            "a.c", """
            __asm__(".arch armv8.2-a+sha3");
            void f(void) { __asm__(".arch armv8.2-a+sha3\\n"
                                    "rax1 v0.2d, v0.2d, v0.2d" ::: "v0"); }
            void g(void) { __asm__("rax1 v0.2d, v0.2d, v0.2d" ::: "v0"); } // FAULT
            __attribute__((target("arch=armv8.3-a")))
            void h(void) { __asm__("pacga xzr, x0, x1"); }
            """, A64)

    def test_gcc_keeps_a_directive_and_takes_its_own_syntax(self):
        self.write("a.c", f'__asm__(".arch armv8.4-a");\nvoid f(void) {{ {DOT} }}\n'
                          'void g(void) { __asm__("umov w9, v3.4s[2]" ::: "x9"); }\n')
        command = ["aarch64-linux-gnu-gcc", "-c", "a.c"]
        self.execute(*command)
        self.write("compile_commands.json", [{
            "directory": ".",
            "file": "a.c",
            "arguments": command}])
        self.assertRegex(self.neoncheck("-p", ".", status=0).stdout, r"a\.c:3:.*unread")

    def test_operands_of_32_bit_arm(self):
        for mode in ("-marm", "-mthumb"):
            self.assert_as_clang(
                "a.c", """#include <arm_neon.h>
                void f(long long wide, int n, float s, int32x2_t d, int32x4_t q, int *p) {
                    __asm__("umull %Q0, %R0, %1, %1; ldrd %0, %H0, [%2]"
                            : "=&r"(wide) : "r"(n), "r"(p));
                    __asm__("vadd.f32 %0, %0, %0; vdup.32 %P1, %y0" : "+t"(s), "=w"(d));
                    __asm__("vadd.i32 %q0, %q0, %q0; vadd.i32 %e0, %f0, %P1" : "+w"(q) : "w"(d));
                    __asm__("add %0, %0, %1; add %0, %0, #%c1; ldr %0, %2"
                            : "+r"(n) : "I"(4), "m"(*p));
                    __asm__("cmp %0, #0; it eq; moveq %0, #1 @ a comment; more" : "+r"(n) : : "cc");
                    __asm__("vmov.i32 q8, #0; vmov.i32 d0, #0" ::: "d16", "d17", "q0");
                    __asm__("sdiv %0, %0, %0" : "+r"(n)); // FAULT
                    __asm__("vadd.i32 %q0, %P1, %P1" : "+w"(q) : "w"(d)); // FAULT
                }""", A32, "-march=armv7-a", "-mfpu=neon", mode)


class Clobbers(ProjectTest):
    def test_32_bit_registers_overlap(self):
        self.write(
            "a.c", """void f(int a, int b) {
            __asm__("vmov.i32 q1, #0" ::: "d2");
            __asm__("vmov s5, %0; mov ip, #0; mov lr, #0" : : "r"(a) : "q0", "r12");
            __asm__("push {r4, r5}; vpush {d8}; mov r4, #1; vmov.i32 d8, #0;"
                    "vpop {d8}; pop {r4, r5}" :);
            __asm__("cmp %1, #0; ite eq; moveq %0, %1; movne %0, %2"
                    : "=r"(a) : "r"(a), "r"(b) : "cc");
            __asm__("adds %0, %0, #1" : "+r"(a));
            }""")
        found = self.report("a.c", "--", A32, "-march=armv7-a", "-mfpu=neon",
                            "-mthumb")["diagnostics"]
        self.assertEqual([(d["line"], d["help"].split(" to ")[0]) for d in found],
                         [(2, 'add "d3"'), (3, 'add "lr", "s5"'), (8, 'add "cc"')])

    def test_fixes_fit_each_form_of_statement(self):
        changes = [
            ('("mov x9, #1")', '("mov x9, #1" : : : "x9")'),
            ('("subs %0, %0, #1" : "+r"(a))', '("subs %0, %0, #1" : "+r"(a) : : "cc")'),
            ('("cmp %0, #1; str %0, [x9], #8" :: "r"(a) /* c */)',
             '("cmp %0, #1; str %0, [x9], #8" :: "r"(a) : "x9", "cc", "memory" /* c */)'),
            ('("movi v1.2d, #0" :::)', '("movi v1.2d, #0" ::: "v1")'),
            ('("movi v1.2d, #0" ::: "cc")', '("movi v1.2d, #0" ::: "cc", "v1")'),
            ('goto("tst %0, #1; b.ne %l1" :: "r"(a) :: out)',
             'goto("tst %0, #1; b.ne %l1" :: "r"(a) : "cc": out)'),
            ('("mov %0, #1; add %0, %0, %1" : "=r"(a) : "r"(a))',
             '("mov %0, #1; add %0, %0, %1" : "=&r"(a) : "r"(a))'), ]
        before, after = ("void f(long a) {\n" + "".join(f"    __asm__ {pair[side]};\n"
                                                        for pair in changes) + "out:;\n}\n"
                         for side in (0, 1))
        source = self.write("a.c", before)
        self.neoncheck("a.c", "--fix")
        self.assertEqual(source.read_text(), after)
        self.assertEqual(self.found("a.c"), [])
        self.execute(CLANG, A64, "-c", "a.c")

    def test_the_frame_pointer_is_not_offered_as_a_clobber(self):
        text = 'void f(void) { __asm__ volatile("mov r7, #1" ::: "memory"%s); }\n'
        for mode, added in (("-mthumb", ""), ("-marm", ', "r7"')):
            source = self.write("a.c", text % "")
            self.neoncheck("--fix", "a.c", "--", A32, "-march=armv7-a", mode, status=int(not added))
            self.assertEqual(source.read_text(), text % added)
            self.write("b.c", text % ', "r7"')
            self.execute("arm-linux-gnueabihf-gcc", mode, "-c", "b.c", status=int(not added))

    def test_a_reported_statement_really_breaks_its_program(self):
        source = self.write("a.c", """
            __attribute__((noinline)) double weigh(double gain, long bits) {
                long copy;
                __asm__("fmov d0, %1; fmov %0, d0" : "=r"(copy) : "r"(bits));
                return gain * copy;
            }
            volatile double gain = 2;
            int main(void) { return weigh(gain, 3) != 6; }""")
        for status in (1, 0):
            self.execute("aarch64-linux-gnu-gcc", "-O2", "-static", source)
            self.execute("qemu-aarch64", "a.out", status=status)
            self.assertEqual(len(self.found("a.c")), status)
            self.neoncheck("a.c", "--fix")
