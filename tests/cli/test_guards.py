"""Which conditions unguarded-call understands. A line marked as a fault must be reported, and no
other line may be."""

import signal

from gate_project import KERNELS, GateTest, marked_lines
from harness import A32, A64, CLANG, CLANG_MAJOR

# Each of these is a whole program, so that QEMU can confirm its verdict on a Cortex-A53.
PROGRAMS = """
if (HAS(HWCAP_ASIMDDP)) dot();
dot(); // fault
if (HAS(HWCAP_AES)) dot(); // fault
if (!HAS(HWCAP_ASIMDDP)) dot(); // fault
if (!HAS(HWCAP_ASIMDDP)) return 0; dot();
if (!HAS(HWCAP_CRC32)) return 0; dot(); // fault
if (HAS(HWCAP_ASIMDDP)) return 0; dot(); // fault
if (HAS(HWCAP_ASIMDDP)) puts("fast"); dot(); // fault
if (!HAS(HWCAP_ASIMDDP)) exit(0); dot();
if (!HAS(HWCAP_ASIMDDP)) puts("slow"); else dot();
if (HAS(HWCAP_ASIMDDP)) puts("fast"); else dot(); // fault
seed = HAS(HWCAP_SHA3) ? blend() : 0;
seed = HAS(HWCAP_SHA3) ? 0 : blend(); // fault
seed = HAS(HWCAP_SHA3) && blend();
seed = !HAS(HWCAP_SHA3) || blend();
seed = HAS(HWCAP_SHA3) || blend(); // fault
if (HAS(HWCAP_AES) && HAS(HWCAP_SHA3)) blend();
if (HAS(HWCAP_AES) || HAS(HWCAP_SHA3)) blend(); // fault
if (HAS(HWCAP_AES | HWCAP_SHA3)) blend(); // fault
if (HAS(HWCAP_AES | HWCAP_SHA3) == (HWCAP_AES | HWCAP_SHA3)) blend();
if (HAS(HWCAP_SHA3) == 0) return 0; blend();
if (0 != HAS(HWCAP_AES)) blend(); // fault
if ((getauxval(AT_HWCAP) >> 20) & 1) dot();
if ((getauxval(AT_HWCAP) >> 3) & 1) dot(); // fault
if (getauxval(AT_HWCAP) & HWCAP2_SVE2) dot(); // fault
unsigned long caps = getauxval(AT_HWCAP); if (caps & HWCAP_ASIMDDP) dot();
unsigned long caps = getauxval(AT_HWCAP); if (caps & HWCAP_SHA2) dot(); // fault
_Bool ok = HAS(HWCAP_ASIMDDP); if (ok == 1) dot();
if (getauxval(AT_HWCAP2) & HWCAP2_I8MM) dot();
int n = atoi("1"); if (n) dot(); // fault
int ok = 0; if (HAS(HWCAP_ASIMDDP)) ok = 1; if (ok) dot();
int ok = 0; if (HAS(HWCAP_AES)) ok = 1; if (ok) dot(); // fault
int ok = 1; if (!HAS(HWCAP_ASIMDDP)) ok = 0; if (ok) dot();
int bad = 0; if (!HAS(HWCAP_ASIMDDP)) bad = 1; if (!bad) dot();
int ok = HAS(HWCAP_AES) != 0; ok = HAS(HWCAP_SHA3) != 0; if (ok) blend();
for (int turn = 0; turn < seed; turn++) dot(); // fault
for (int i = 0; i < 2; i++) { if (!HAS(HWCAP_ASIMDDP)) continue; dot(); }
for (int i = 0; i < 2; i++) { if (!HAS(HWCAP_ASIMDDP)) break; } dot(); // fault
for (int i = 0; i < 2; i++) { if (!HAS(HWCAP_ASIMDDP)) return 0; } dot();
for (int i = 0; HAS(HWCAP_ASIMDDP) && i < 2; i++) dot();
do { if (!HAS(HWCAP_ASIMDDP)) return 0; } while (0); dot();
if (HAS(HWCAP_ASIMDDP)) goto fast; return 0; fast: dot();
if (!HAS(HWCAP_ASIMDDP)) goto out; dot(); out: ;
size_t n = seed; if (n == 0) return 0; dot(); // fault
if (__builtin_expect(!HAS(HWCAP_ASIMDDP), 0)) return 0; dot();
switch (HAS(HWCAP_ASIMDDP)) { case 0: break; default: dot(); }
if (0) dot();
seed = sizeof(dot());
int (*volatile kernel)(void) = dot; (void)kernel;
if (!getenv("SLOW")) dot(); // fault
if (getenv("FAST") && HAS(HWCAP_ASIMDDP)) dot();
if (seed == 3 || HAS(HWCAP_ASIMDDP)) dot(); // fault
""".strip().splitlines()


class Guards(GateTest):
    maxDiff = None

    def assert_marked(self, source, *flags, name="a.c", baseline="armv8-a"):
        self.write(name, source)
        found = self.found(f"--baseline={baseline}", name, "--", *(flags or [A64]))
        lines = ["", *source.splitlines()]
        self.assertEqual([(rule, lines[number]) for rule, number in found
                          if rule != "unverified-code"],
                         [("unguarded-call", lines[number]) for number in marked_lines(source)])

    def test_verdicts_agree_with_a_cortex_a53(self):
        cases = "".join(f"int case{n}(void) {{ {body}\n return 0; }}\n"
                        for n, body in enumerate(PROGRAMS))
        cases = "#define HAS(bits) (getauxval(AT_HWCAP) & (bits))\n" + cases
        self.assert_marked(KERNELS + cases)
        table = ", ".join(f"case{n}" for n in range(len(PROGRAMS)))
        self.write("run.c", f"{KERNELS}{cases}int (*cases[])(void) = {{{table}}};\n"
                            "int main(int c, char **v) { return cases[atoi(v[1])](); }\n")
        self.execute(CLANG, A64, "-w", "-c", "run.c")
        self.execute("aarch64-linux-gnu-gcc", "-static", "run.o", "-o", "run")
        for number, body in enumerate(PROGRAMS):
            with self.subTest(body):
                status = -signal.SIGILL if "// fault" in body else 0
                self.execute("qemu-aarch64", "-cpu", "cortex-a53", "run", number, status=status)

    def test_helpers_and_flags(self):
        self.assert_marked(KERNELS + """
static int has_dot(void) { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
static int has(unsigned long bit) { if (getauxval(AT_HWCAP) & bit) return 1; return 0; }
static unsigned long caps(void) { return getauxval(AT_HWCAP); }
static int cached(void) { static int known = -1; if (known < 0) known = has_dot(); return known; }
static int level(void) { return has(HWCAP_SHA3) ? 2 : has_dot(); }
static int endless(int n) { return n > 0 ? endless(n - 1) + endless(n - 2) : 1; }
static int stub(void) { return 1; }
static int aes_flag, dot_flag, set_twice;
int defined_elsewhere(void), shared_flag;
_Noreturn void stop(void);
void report_fatal(const char *);
void a(void) { if (has_dot()) dot(); }
void b(void) { if (has_dot()) blend(); } // fault
void c(void) { if (has(HWCAP_SHA3)) blend(); }
void d(void) { if (has(HWCAP_SHA2)) blend(); } // fault
void e(void) { if (caps() & HWCAP_SHA3) blend(); }
void f(void) { if (caps() & HWCAP_AES) blend(); } // fault
void g(void) { if (cached()) dot(); if (level() == 2) blend(); if (level() > 1) blend(); }
void h(void) { if (dot_flag) dot(); if (set_twice) blend(); if (shared_flag) dot(); }
void i(void) { if (aes_flag) dot(); } // fault
void j(void) { if (defined_elsewhere()) dot(); }
void j2(void) { if (endless(3) > 1) dot(); } // fault
void j3(void) { if (stub()) dot(); } // fault
void k(void) { if (!has_dot()) stop(); dot(); }
void l(void) { if (!has_dot()) report_fatal("old"); dot(); } // fault
void m(void) { assert(has_dot()); dot(); }
void n(int fast) { if (!fast) return; dot(); }
void n2(int mode) { if (mode == 2) dot(); } // fault
void o(const char *text, int width) { if (!text || width <= 0) return; dot(); } // fault
void p(void) { if (!has_dot()) puts("slow"); dot(); } // fault
void start(void) {
    aes_flag = has(HWCAP_AES), dot_flag = has_dot(), set_twice = has(HWCAP_AES);
    set_twice = defined_elsewhere();
}
""")

    def test_other_systems(self):
        self.assert_marked(KERNELS + """
int sysctlbyname(const char *, void *, size_t *, void *, size_t);
int IsProcessorFeaturePresent(unsigned), cpuinfo_has_arm_neon_dot(void), cpuinfo_initialize(void);
static int apple_has(const char *name) {
    int value = 0;
    size_t size = sizeof value;
    if (sysctlbyname(name, &value, &size, NULL, 0) != 0) return 0;
    return value;
}
void a(void) { if (apple_has("hw.optional.arm.FEAT_DotProd")) dot(); }
void b(void) { if (apple_has("hw.optional.arm.FEAT_DotProd")) blend(); } // fault
void c(void) { if (apple_has("hw.optional.arm.FEAT_TOMORROW")) blend(); }
void d(void) {
    int on;
    size_t size = sizeof on;
    if (sysctlbyname("hw.optional.armv8_2_sha3", &on, &size, 0, 0) || !on) return;
    blend();
    dot(); // fault
}
void e(void) { if (IsProcessorFeaturePresent(43)) dot(); }
void f(void) { if (IsProcessorFeaturePresent(30)) dot(); } // fault
void g(void) { if (cpuinfo_initialize() && cpuinfo_has_arm_neon_dot()) dot(); }
void h(void) { if (cpuinfo_initialize() && cpuinfo_has_arm_neon_dot()) blend(); } // fault
""")

    def test_builtin_cpu_supports(self):
        if CLANG_MAJOR == 16:
            self.skipTest("Clang 16 has no __builtin_cpu_supports for AArch64")
        self.assert_marked(KERNELS + """
void a(void) { if (__builtin_cpu_supports("sha3+dotprod")) dot(), blend(); }
void b(void) { if (__builtin_cpu_supports("sha2")) blend(); } // fault
""")

    def test_configured_functions(self):
        self.configure(**{"guard-functions": {"*_has_dot": ["dotprod"]}})
        self.assert_marked(KERNELS + """
int cpu_has_dot(void);
void a(void) { if (cpu_has_dot()) dot(); }
void b(void) { if (cpu_has_dot()) blend(); } // fault
void c(void) { if (cpu_has_dot()) return; dot(); } // fault
""")

    def test_the_call_to_blame(self):
        self.assert_marked(KERNELS + """
static int never_tested(void) { return dot(); } // fault
int a(void) { return never_tested(); }
static int once_tested(void) { return dot(); }
int b(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? once_tested() : 0; }
int c(void) { return once_tested(); } // fault
int in_a_table(void) { return dot(); } // fault
int (*const table[])(void) = {in_a_table};
static int unused(void) { return dot(); }
__attribute__((constructor)) static void at_start(void) { dot(); } // fault
__attribute__((target("+dotprod"))) int outer(void) { return dot() + blend(); }
int d(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? outer() : 0; } // fault
int odd(int n);
int even(int n) { return n > 1 ? odd(n - 1) : dot(); } // fault
int odd(int n) { return even(n - 1); }
""")

    def test_cpp(self):
        self.assert_marked(KERNELS + """
static const bool has_dot = getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
template <int N> int times() { return N * dot(); }
template <bool fast> int pick() { if constexpr (fast) return dot(); else return 0; }
struct Engine { virtual int run() { return 0; } };
struct Fast : Engine { int run() override { return dot(); } };
int a() { return has_dot ? times<2>() : 0; }
int b() { return has_dot ? blend() : 0; } // fault
int c() { return pick<false>(); }
int d(Engine &engine) { return engine.run(); }
int e() { auto fast = [] { return dot(); }; return has_dot ? fast() : 0; }
int f() { auto fast = [] { return dot(); }; return fast(); } // fault
int g() { if (!has_dot) throw 1; return dot(); }
int h() { if (bool ok = getauxval(AT_HWCAP) & HWCAP_ASIMDDP) return dot(); return 0; }
namespace codec { struct Filter { int run(); }; int Filter::run() { return dot(); } } // fault
""", A64, "-std=c++17", name="a.cpp")

    def test_virtual_functions_behind_a_dependent_base(self):
        self.write("engines.h", """
#define RUN virtual void run() { asm volatile(".inst 0x6e829420" ::: "v0"); } // udot
struct Fast { RUN };
struct Plain { virtual void run() {} };
struct Traits { using Base = Fast; };
template <class T> struct Generic { RUN };
template <class... T> struct All : T... {};
template <class T> struct Inner : All<T> {};
template <class T> struct From : Generic<T> {};
template <class T> struct Via : T::Base {};
template <class T> struct Holds { T *engine; };
void use(void *);
""")
        for made, unguarded, is_unverified in [
                ("All<Plain, Fast>", 1, False), ("Inner<Fast>", 1, False), ("From<int>", 1, False),
                ("Via<Traits>", 1, False), ("All<Plain>", 0, False), ("Holds<Fast>", 0, False)]:
            with self.subTest(made):
                self.write("a.cpp", f'#include "engines.h"\nvoid f() {{ {made} e; use(&e); }}\n')
                counts = self.report("a.cpp", "--baseline=armv8-a")["summary"]["dispatch"]
                self.assertEqual((counts["unguarded"], counts["unverified"] > 0),
                                 (unguarded, is_unverified))

    def test_hwcap_bits_of_32_bit_arm(self):
        self.assert_marked("""
#include <arm_neon.h>
#include <sys/auxv.h>
__attribute__((target("vfp4"))) static float32x2_t fuse(float32x2_t v) { return vfma_f32(v, v, v); }
void a(float32x2_t *v) { if (getauxval(AT_HWCAP) & (1 << 16)) *v = fuse(*v); }
void b(float32x2_t *v) { if (getauxval(AT_HWCAP) & (1 << 12)) *v = fuse(*v); } // fault
""", A32, "-march=armv7-a", "-mfpu=neon", "-D__ARM_FEATURE_FMA", baseline="armv7-a")

    def test_versions_are_dispatched_by_the_loader(self):
        self.assert_marked(KERNELS + """
__attribute__((target_version("dotprod"))) int sum(void) { return dot(); }
__attribute__((target_version("default"))) int sum(void) { return 0; }
int a(void) { return sum(); }
""")
