"""The gate's verdicts on whole ways of dispatch, each confirmed on an emulated Cortex-A53."""

import re
import signal

from dispatch_cases import C, CPP
from gate_project import KERNELS, GateTest, allowance, dot_source
from harness import A64, CLANG

HEADERS = {".c": "pthread.h stdatomic.h stdlib.h string.h sys/ifunc.h",
           ".cpp": "algorithm array atomic functional memory mutex"}
COMMON = """#include <sys/auxv.h>
#define HAS(name) (getauxval(AT_HWCAP) & HWCAP_##name)
#define DOT (getauxval(AT_HWCAP) & BIT)
#define SVE HAS(SVE)
typedef int kernel(void);
kernel dot, plain;
"""
KERNEL = """#include <arm_neon.h>
volatile uint8_t seed = 3;
int plain(void) { return 0; }
__attribute__((target("arch=armv8.2-a+dotprod"))) int dot(void) {
    return (int)vaddvq_u32(vdotq_u32(vdupq_n_u32(0), vdupq_n_u8(seed), vdupq_n_u8(seed)));
}
"""
STRICT = {"rules": {"unverified-code": "error"}}


class Ways(GateTest):
    maxDiff = None

    def write_cases(self, cases, suffix):
        """Each case twice: with the right bit, and with one that a Cortex-A53 has."""
        top = "".join(f"#include <{name}>\n" for name in HEADERS[suffix].split()) + COMMON
        texts, owners, variants = {"a": top, "b": top}, {}, []
        for name, text in cases.items():
            for bit in ("ASIMDDP", "CRC32"):
                both, _, rest = text.replace("@", f"_{len(variants)}").rpartition("===")
                other, _, own = rest.rpartition("---")
                for file, part in (("a", both + other), ("b", both + own)):
                    first = texts[file].count("\n") + 1
                    texts[file] += f"#undef BIT\n#define BIT HWCAP_{bit}\n{part}\n"
                    for line in range(first, texts[file].count("\n") + 1):
                        owners[file + suffix, line] = name, bit
                variants.append((name, bit))
        runs = [f"run_{number}" for number in range(len(variants))]
        texts["main"] = (f"#include <stdlib.h>\nint {'(int), '.join(runs)}(int);\n"
                         f"static int (*const runs[])(int) = {{{', '.join(runs)}}};\n"
                         "int main(int n, char **words) { runs[atoi(words[1])](n - 1); }\n")
        texts["kernel"] = KERNEL
        self.database({name + suffix: (text, "armv8-a") for name, text in texts.items()})
        return [name + suffix for name in texts], owners, variants

    def check(self, cases, suffix):
        files, owners, variants = self.write_cases(cases, suffix)
        self.configure(**STRICT)
        flags = ["-std=c++17"] if suffix == ".cpp" else []
        report = self.report(*files, "--", A64, *flags)
        found = {(*owners[d["file"], d["line"]], d["rule"]) for d in report["diagnostics"]}
        self.assertEqual(found, {(name, "CRC32", "unguarded-call") for name in cases})
        self.assertGreaterEqual(report["summary"]["dispatch"]["proved"], len(cases))

        self.execute(CLANG, A64, *flags, "-w", "-c", *files)
        objects = [name.replace(suffix, ".o") for name in files]
        self.execute("aarch64-linux-gnu-g++", "-static", *objects, "-o", "program")
        for number, (name, bit) in enumerate(variants):
            with self.subTest(name, bit=bit):
                self.execute("qemu-aarch64", "-cpu", "cortex-a53", "program", number,
                             status=-signal.SIGILL if bit == "CRC32" else 0)

    def test_c(self):
        self.check(C, ".c")

    def test_cpp(self):
        self.check(CPP, ".cpp")


class Verdicts(GateTest):
    maxDiff = None

    def assert_verdicts(self, source, name="a.c"):
        """A line ends in the rule that it must get, and words of the finding."""
        self.write(name, source)
        self.configure(**STRICT)
        report = self.report(name, "--", A64)
        found = {place["line"]: f"{d['rule']} {d['severity']}: {d['message']}; {d['help']}"
                 for d in report["diagnostics"]
                 for place in [d, *(n for n in d["notes"] if "unverified" in n["message"])]}
        for number, line in enumerate(source.splitlines(), 1):
            for word in re.findall(r"// (.*)", line)[0].split(", ") if "// " in line else []:
                self.assertIn(word, found.get(number, ""), line)
            if "// " not in line:
                self.assertNotIn(number, found, line)
        return report["summary"]["dispatch"]

    def test_what_is_not_read_is_counted_and_named(self):
        counts = self.assert_verdicts(KERNELS + """
#include <string.h>
int elsewhere(void);
extern int armcap;
struct options { int fast, width; };
void a(void) { if (elsewhere()) dot(); } // unverified-code, result of elsewhere, guard-functions
void b(void) { if (armcap & 4) dot(); } // unverified-code, armcap
void c(int flags) { if (flags & 4) dot(); } // unverified-code, an argument of c
void d(struct options *o) { if (o->fast) dot(); } // unverified-code, options
void e(struct options *o) { if (o->width == 8) dot(); } // unguarded-call
void f(const char *s) { if (strlen(s) & 4) dot(); } // unguarded-call
void g(void) { if (elsewhere()) puts(""); dot(); } // unguarded-call
void h(void) { if (elsewhere() && getauxval(AT_HWCAP) & HWCAP_ASIMDDP) dot(); }
static int in_cpuinfo(void) {
    char line[99];
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (fgets(line, sizeof line, file)) if (strstr(line, "0xd0c")) return 1;
    return 0;
}
void i(void) { if (in_cpuinfo()) dot(); } // unverified-code, /proc/cpuinfo
static int kept;
void start(void) { kept = elsewhere(); }
void j(void) { if (kept) dot(); } // unverified-code, elsewhere
int (*const exported[])(void) = {dot}; // unverified-code, not in this run
""")
        self.assertEqual(counts, {"proved": 1, "unguarded": 3, "unverified": 7})
        self.assertRegex(self.neoncheck("a.c", "--", A64, status=1).stdout,
                         r"Dispatch: 1 proved, 3 unguarded, 7 unverified\.\n$")

    def test_cpuinfo_may_not_open_on_any_cpu(self):
        self.assert_verdicts(KERNELS + """
int a(void) { return fopen("/proc/cpuinfo", "r") ? 0 : dot(); } // unguarded-call
int b(void) { return fopen("/sys/devices/system/cpu/x", "r") ? dot() : 0; } // unverified-code
""")

    def test_a_first_value_counts_though_its_struct_has_no_name_in_the_ir(self):
        source = KERNELS + """
struct Options { union { char a; long b; } mode; int fast; };
Options defaults = {{1}, FIRST};
Options *get() { return &defaults; }
void detect(Options *o) { o->fast = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
int use(Options *o) { return o->fast ? dot() : 0; }"""
        self.assert_verdicts(source.replace("FIRST", "0"), "a.cpp")
        self.assert_verdicts(source.replace("FIRST", "1") + " // unverified-code, fast", "a.cpp")

    def test_a_callers_size_is_no_flag(self):
        self.assert_verdicts(KERNELS + """
int a(int rows, int stride) { return rows ? rows * stride + dot() : 0; } // unguarded-call
int b(unsigned length) { assert(length % 16 == 0); return dot(); } // unguarded-call
int c(int level) { return level ? 2 * level + dot() : 0; } // unverified-code, an argument of c
""")

    def test_an_unread_condition_may_change_between_turns(self):
        self.assert_verdicts(KERNELS + """
int more(void), good(void);
void a(void) { int has = 0; while (more()) has = 1; if (has) dot(); } // unverified-code, more
void b(void) {
    int seen = 0;
    while (more()) if (good()) seen |= 1; else seen |= 2;
    if (seen == 3) dot(); // unverified-code
}
void c(void) { while (more()) if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) dot(); }
""")

    def test_a_name_in_cpuinfo_is_a_test(self):
        counts = self.assert_verdicts(KERNELS + """
#include <string.h>
static int listed(const char *name) {
    char line[99];
    int is_found = 0;
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (fgets(line, sizeof line, file)) if (strstr(line, name)) is_found = 1;
    return is_found;
}
void a(void) { if (listed("asimddp")) dot(); }
void b(void) { if (listed(" sha3 ")) blend(); }
void c(void) { if (listed(" asimd")) dot(); } // unguarded-call
void d(void) { if (listed("ddp")) dot(); } // unverified-code, /proc/cpuinfo
void e(void) { if (!listed("asimddp")) dot(); } // unguarded-call
void f(const char *s) { if (strstr(s, "asimddp")) dot(); } // unguarded-call
""")
        self.assertEqual(counts["proved"], 2)

    def test_a_fallback_is_not_taken_once_getauxval_has_answered(self):
        probe = """
static unsigned {name}(void) {{
    static int is_known;
    static unsigned word;
    errno = 0;
    unsigned long answer = getauxval(AT_HWCAP);
    {between}
    if (errno == 0) {{ word = answer; is_known = 1; }}
    return is_known && word ? word : elsewhere();
}}
"""
        counts = self.assert_verdicts(
            KERNELS + "#include <errno.h>\nunsigned elsewhere(void);\n"
            + probe.format(name="sure", between="")
            + probe.format(name="spoilt", between='puts("");')
            + probe.format(name="second", between="getauxval(AT_HWCAP2);") + """
void a(void) { if (sure() & HWCAP_ASIMDDP) dot(); }
void b(void) { if (sure() & HWCAP_CRC32) dot(); } // unguarded-call
void c(void) { if (spoilt() & HWCAP_ASIMDDP) dot(); } // unverified-code, elsewhere
void d(void) { if (second() & HWCAP_ASIMDDP) dot(); } // unverified-code, elsewhere
void e(void) { errno = 0; strtol("1", 0, 0); if (errno) dot(); } // unguarded-call
void f(void) { if (!getauxval(AT_HWCAP2)) dot(); } // unguarded-call
""")
        self.assertEqual(counts["proved"], 1)

    def test_a_chosen_function_that_is_not_in_the_run_is_named(self):
        self.write("a.c", """#include <stdio.h>
#include <sys/auxv.h>
typedef int kernel(void);
kernel called, stored, listed, plain, baseline, always, has_sve, defined;
kernel *chosen;
void install(void);
int defined(void) { return 0; }
void a(void) {
    always();
    if (getauxval(AT_HWCAP) & HWCAP_ASIMD) baseline();
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP && has_sve()) { puts(""); called(); defined(); }
    chosen = getauxval(AT_HWCAP) & HWCAP_SHA3 ? stored : plain;
    if (getauxval(AT_HWCAP) & HWCAP_SVE) install();
}
""")
        self.write("b.c", """extern int (*chosen)(void);
int listed(void);
static int (*const table[])(void) = {listed};
void install(void) { chosen = table[0]; }
""")
        self.configure(**STRICT, **{"guard-functions": {"has_sve": ["sve"]}})
        finding, = self.report("a.c", "b.c", "--", A64, status=1)["diagnostics"]
        self.assertEqual([note["message"].split()[0] for note in finding["notes"]],
                         ["baseline", "called", "stored", "listed"])
        self.write("c.c", "".join(f"int {name}(void) {{ return 0; }}\n"
                                  for name in ("baseline", "called", "stored", "listed")))
        self.assertEqual(self.neoncheck("a.c", "b.c", "c.c", "--", A64, status=0).stderr, "")

    def test_a_container_of_rows_is_unverified(self):
        self.assert_verdicts(KERNELS + """
#include <vector>
struct Row { bool usable; int (*sum)(); };
std::vector<Row> rows;
void a() { rows.push_back({(getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0, dot}); } // unverified-code
void b() { rows.push_back({true, dot}); } // unguarded-call
""", "a.cpp")

    def test_a_callers_mask_does_not_excuse_a_wrong_test(self):
        self.assert_verdicts(KERNELS + """
static int detect(unsigned long bit) { return getauxval(AT_HWCAP) & bit ? 4 : 0; }
void a(int mask) { if (mask & detect(HWCAP_ASIMDDP) & 4) dot(); }
void b(int mask) { if (mask & detect(HWCAP_CRC32) & 4) dot(); } // unguarded-call
""")

    def test_a_cache_with_three_states_is_read_in_a_loop(self):
        self.assert_verdicts(KERNELS + """
static signed char known = -1;
static int ask(void) {
    if (known == -1) known = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
    return known;
}
void a(int n) { while (n-- > 0) if (known == -1 ? ask() : known) dot(); }
void b(void) { if (known) dot(); } // unverified-code, known may be read before
""")

    def test_a_wish_forces_a_feature_but_is_no_test(self):
        self.assert_verdicts(KERNELS + """
#include <stdlib.h>
void a(void) { if (getenv("FORCE") || getauxval(AT_HWCAP) & HWCAP_ASIMDDP) dot(); }
void b(void) { if (getenv("FORCE")) dot(); } // unverified-code, environment
void c(void) { if (!getenv("PLAIN")) dot(); } // unguarded-call
""")

    def test_names_decide_nothing(self):
        self.assert_verdicts(KERNELS + """
static int cpu_has_dotprod(void) { return 1; }
static int length(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }
static void fatal_error(void) { seed = 0; }
void a(void) { if (cpu_has_dotprod()) dot(); } // unguarded-call
void b(void) { int width = length(); if (width) dot(); }
void c(void) { if (!length()) fatal_error(); dot(); } // unguarded-call
""")

    def test_flags_alone_give_a_warning(self):
        self.assert_verdicts(KERNELS + """
#define HAS(word, bit) (getauxval(AT_##word) & word##_##bit)
#define HWCAP2_SME (1 << 23)
__attribute__((target("arch=armv8.2-a+sve")))
static void fill(int *p) { while (*p) *p++ = 1; }
void a(int *p) { fill(p); } // unguarded-call warning, compiled with sve
void b(int *p) { if (HAS(HWCAP, SVE)) fill(p); }
void c(int *p) { if (HAS(HWCAP2, SME)) fill(p); } // unguarded-call warning, proves only sme
void d(int *p) { if (HAS(HWCAP2, SVE2)) fill(p); } // unguarded-call warning, tests only sve2, SME
""")

    def test_a_cycle_is_entered_by_what_it_exports(self):
        self.write("kernel.s", ".arch armv8.2-a+dotprod\n.globl fast\n.type fast, %function\n"
                               "fast: udot v0.4s, v1.16b, v2.16b\nret\n")
        self.write("a.c", """#include <sys/auxv.h>
void fast(void), entry(void);
static void choose(void);
static void (*slot)(void) = choose;
static void plain(void) {}
static void choose(void) { slot = getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? fast : plain; entry(); }
void entry(void) { slot(); }
""")
        for files in (["kernel.s", "a.c"], ["a.c", "kernel.s"]):
            report = self.report("--baseline=armv8-a", *files, "--", A64)
            self.assertEqual([(e["callee"], e["verdict"]) for e in report["entries"]],
                             [("fast", "proved")])

    def test_what_a_test_implies(self):
        self.assert_verdicts(KERNELS + """
#define HAS(word, bit) (getauxval(AT_##word) & word##_##bit)
#define HWCAP2_SME (1 << 23)
#define FOR(name) __attribute__((target("arch=armv8" name))) static
float32x4_t v; float16x8_t h; poly128_t p;
FOR(".3-a") void turn(void) { v = vcaddq_rot90_f32(v, v); }
FOR(".2-a+fp16fml") void widen(void) { v = vfmlalq_low_f16(v, h, h); }
FOR("-a+aes") void fold(void) { p = vmull_p64(seed, seed); }
void a(void) { if (HAS(HWCAP, SVE)) turn(); }
void b(void) { if (HAS(HWCAP2, SME)) widen(); if (HAS(HWCAP2, SVE2)) widen(); }
void c(void) { if (HAS(HWCAP, SVE)) widen(); } // error, needs fp16fml
void d(void) { if (HAS(HWCAP, SVE)) dot(); } // error, needs dotprod, proves only sve
void e(void) { if (HAS(HWCAP, CRC32)) fold(); } // error, HWCAP_PMULL
""")

    def test_libraries_of_tests(self):
        self.assert_verdicts(KERNELS + """
typedef struct { int sha3 : 1, asimddp : 1; } Aarch64Features;
typedef struct { Aarch64Features features; } Aarch64Info;
Aarch64Info GetAarch64Info(void);
uint64_t android_getCpuFeatures(void);
int android_getCpuFamily(void);
__attribute__((target("+aes"))) static int round(void) { return vaesmcq_u8(vdupq_n_u8(seed))[0]; }
void a(void) { if (GetAarch64Info().features.asimddp) dot(); }
void b(void) { Aarch64Features f = GetAarch64Info().features; if (f.sha3) dot(); } // unguarded-call
void c(void) { if (android_getCpuFamily() == 4 && android_getCpuFeatures() & 4) round(); }
void d(void) { if (android_getCpuFamily() == 4 && android_getCpuFeatures() & 64) round(); } // ungu
""")

    def test_many_pairs_of_bits_are_decided(self):
        # As a decision diagram, this condition would be of exponential size.
        pairs = " || ".join(f"(a >> {bit} & b >> {bit} & 1)" for bit in range(40))
        self.assert_verdicts(KERNELS + f"""
void a(void) {{
    unsigned long a = getauxval(AT_HWCAP), b = getauxval(AT_HWCAP2);
    if ({pairs})
        dot(); // unguarded-call
}}
""")


class Builds(GateTest):
    SOURCE = """#include <arm_neon.h>
#include <sys/auxv.h>
int sum_dot(const uint8_t *p);
#ifdef __ARM_FEATURE_DOTPROD
""" + dot_source("sum_dot") + """#else
int sum(const uint8_t *p) { return sum_dot(p); }
#endif
"""

    def write_two_builds(self):
        self.write("sum.c", self.SOURCE)
        self.write("compile_commands.json", [
            {"directory": str(self.folder), "file": "sum.c",
             "arguments": ["aarch64-linux-gnu-gcc", f"-march={march}", "-c", "sum.c"]}
            for march in ("armv8-a", "armv8.2-a+dotprod")])

    def test_an_allowance_can_name_one_build(self):
        self.write_two_builds()
        self.configure({**allowance("dotprod", paths=["sum.c"]), "compiled-with": ["*+dotprod"]})
        self.assertEqual(self.located(), [("unguarded-call", "sum.c", 10)])

    def test_init_names_the_build(self):
        self.write_two_builds()
        self.neoncheck("init", status=0)
        self.assertEqual(self.located(), [("unguarded-call", "sum.c", 10)])

    def test_what_runs_at_the_start_is_not_covered_by_its_allowance(self):
        source = dot_source().replace("int dot", "static int dot") + """uint8_t data[16];
int early = dot(data);
__attribute__((constructor)) static void start() { data[0] = dot(data); }
int late() { static int once = dot(data); return once; }
constexpr int square(int n) { return n * n; }
constexpr int table[] = {square(3)};
"""
        self.database({"a.cpp": (source, "armv8.2-a+dotprod")})
        self.configure(allowance("dotprod", paths=["a.cpp"]))
        self.assertEqual(self.located(), [("unguarded-call", "a.cpp", line) for line in (6, 7)])


class Caveats(GateTest):
    def test_features_says_what_it_has_not_proved(self):
        caller = KERNELS + "int asks(void);\nint run(void) { return asks() && dot(); }\n"
        self.database({"dot.c": (dot_source("kernel"), "armv8.2-a+dotprod"),
                       "a.c": (caller, "armv8-a")})
        self.configure(allowance("dotprod", paths=["dot.c"]))
        text = self.neoncheck("features", status=0).stdout
        self.assertRegex(text, r"Rests on +allowances alone, for 1 function.*; 1 guard that")
        self.assertRegex(text, r"run +a.c:\d+ +dotprod +unread condition")

    def test_a_core_is_not_a_chip(self):
        self.write("a.c", dot_source())
        flags = ("a.c", "--", "-march=armv8.2-a+dotprod")
        for cpu, is_noted in (("cortex-a710", True), ("neoverse-n2", False)):
            result = self.neoncheck(f"--baseline={cpu}", *flags, status=0)
            self.assertEqual("no SVE or BF16" in result.stderr, is_noted)
        self.assertIn("several phones", self.neoncheck("features", *flags, status=0).stdout)
