"""Baselines, allowances and bans."""

import signal

from gate_project import GateTest, allowance, dot_source
from harness import A32, A64, CLANG

DOTPROD = "armv8.2-a+dotprod"
CALLER = """\
#include <sys/auxv.h>
int dot(const unsigned char *p);
int run(const unsigned char *p) {{
    return {};
}}
"""
UNGUARDED = CALLER.format("dot(p)")
GUARDED = CALLER.format("getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? dot(p) : 0")


class Baseline(GateTest):
    def run_on(self, cpu, march):
        self.execute(CLANG, A64, f"-march={march}", "-O2", "-c", "a.c")
        self.execute("aarch64-linux-gnu-gcc", "-static", "a.o", "-o", "a")
        return self.execute("qemu-aarch64", "-cpu", cpu, "a", status=None).returncode

    def test_an_intrinsic_is_reported_on_the_cpus_where_it_dies(self):
        self.write("a.c", dot_source() + "uint8_t in[16];\nint main(void) { return dot(in); }\n")
        for cpu in ("cortex-a53", "cortex-a72", "cortex-a76", "neoverse-n1"):
            with self.subTest(cpu):
                found = self.found("a.c", f"--baseline={cpu}", "--", f"-march={DOTPROD}")
                dies = self.run_on(cpu, DOTPROD) == -signal.SIGILL
                faults = [("flags-above-baseline", 1), ("above-baseline", 3)]
                self.assertEqual(found, faults if dies else [])
                self.assertEqual(dies, cpu in ("cortex-a53", "cortex-a72"))

    def test_flags_alone_can_kill(self):
        self.write("a.c", """#include <arm_neon.h>
uint32_t a[4], b[4], c[4];
int main(void) {
    return (int)vaddvq_u32(veorq_u32(veorq_u32(vld1q_u32(a), vld1q_u32(b)), vld1q_u32(c)));
}
""")
        for march, found, status in (
                ("armv8.2-a+sha3", [("flags-above-baseline", 1)], -signal.SIGILL),
                ("armv8.2-a", [], 0)):
            self.assertEqual(self.found("a.c", "--baseline=cortex-a76", "--", f"-march={march}"),
                             found)
            self.assertEqual(self.run_on("cortex-a76", march), status)

    def test_flags_that_cannot_bite_are_quiet(self):
        self.write("plain.c", "int one(void) { return 1; }\n")
        self.write("empty.c", "const int table[] = {1, 2};\n")
        self.assertEqual(self.found("plain.c", "--baseline=raspberry-pi-4", "--",
                                    "-mcpu=cortex-a72+crypto"), [])
        self.assertEqual(self.found("empty.c", "--baseline=armv8-a", "--", "-march=armv9-a"), [])

    def test_one_finding_for_each_function_and_feature(self):
        self.write("a.c", """#include <arm_neon.h>
uint8x16_t f(uint8x16_t v, uint32x4_t *w) {
    v = vaeseq_u8(v, v);
    v = vaesmcq_u8(v);
    *w = vsha256su0q_u32(*w, *w);
    return v;
}
uint8x16_t g(uint8x16_t v) { return vaesmcq_u8(v); }
""")
        flags = ("--", "-march=armv8-a+crypto")
        found = self.report("a.c", "--baseline=raspberry-pi-3", *flags)["diagnostics"]
        self.assertEqual([(d["line"], d["function"], d["features"]) for d in found],
                         [(3, "f", ["aes"]), (5, "f", ["sha2"]), (8, "g", ["aes"])])
        self.assertEqual(self.found("a.c", "--baseline=raspberry-pi-5", *flags), [])

    def test_missing_feature_is_not_repeated(self):
        self.write("a.c", dot_source())
        self.assertEqual(self.found("a.c", "--baseline=armv8-a"), [("missing-feature", 3)])

    def test_only_the_inline_functions_that_are_used_count(self):
        self.write("dot.h", dot_source().replace("int dot", "static inline int dot"))
        self.write("unused.c", '#include "dot.h"\nint one(void) { return 1; }\n')
        self.write("only.c", '#include "dot.h"\n')
        self.write("used.c", '#include "dot.h"\nint f(const uint8_t *p) { return dot(p); }\n')
        options = ("--baseline=armv8.2-a", "--", f"-march={DOTPROD}")
        self.assertEqual(self.located("unused.c", *options),
                         [("flags-above-baseline", "unused.c", 1)])
        for name in ("used.c", "only.c"):
            self.assertIn(("above-baseline", "dot.h", 3), self.located(name, *options))

    def test_an_unknown_baseline_gets_a_suggestion(self):
        self.write("a.c", "int x;\n")
        result = self.neoncheck("a.c", "--baseline=gravitn2", status=2)
        self.assertIn("did you mean 'graviton2'", result.stderr)

    def test_the_other_architecture(self):
        self.write("a.c", dot_source())
        self.write("b.c", dot_source("b"))
        result = self.neoncheck("a.c", "b.c", "--baseline=armv7-a", "--", f"-march={DOTPROD}",
                                status=2)
        self.assertEqual(result.stderr.count("does not apply"), 1)
        self.write("a.c", dot_source().replace("vaddvq_u32(", "sizeof(").replace(
            "    return", "    vdotq_u32(vdupq_n_u32(0), vld1q_u8(p), vld1q_u8(p)); return"))
        self.assertIn(("above-baseline", 3),
                      self.found("a.c", "--baseline=cortex-a53", "--", A32, f"-march={DOTPROD}",
                                 "-mfpu=neon-fp-armv8"))

    def test_targets_above_the_baseline_are_other_builds(self):
        self.write("a.c", f"#ifdef __ARM_FEATURE_DOTPROD\n{dot_source()}#endif\n")
        self.assertEqual(self.found("a.c", "--baseline=armv8-a", "--for=armv8-a,graviton2"), [])
        self.assertEqual(self.found("a.c", "--baseline=armv8-a", "--for=graviton2"),
                         [("above-baseline", 4)])


class Allowances(GateTest):
    def test_calls_are_judged_across_files_and_from_the_cache(self):
        middle = "int dot(const unsigned char *p);\nint via(const unsigned char *p) {\n" \
                 "    return dot(p);\n}\n"
        units = {"k/dot.c": (dot_source(), DOTPROD), "via.c": (middle, "armv8-a"),
                 "good.c": (GUARDED.replace("dot", "via"), "armv8-a")}
        self.configure(allowance("dotprod", paths=["k"]))
        self.database(units)
        self.assertEqual(self.located("-p", "."), [])
        self.database({**units, "bad.c": (UNGUARDED.replace("dot", "via").replace("run", "go"),
                                          "armv8-a")})
        [finding] = self.report("-p", ".")["diagnostics"]
        self.assertEqual((finding["rule"], finding["file"], finding["line"]),
                         ("unguarded-call", "bad.c", 4))
        self.assertEqual([(note["file"], note["line"]) for note in finding["notes"]],
                         [("via.c", 3), ("k/dot.c", 3)])
        self.assertEqual(self.report("-p", ".")["diagnostics"], [finding])

    def test_static_functions_of_one_name_stay_apart(self):
        fast = dot_source().replace("int dot", "static int dot")
        slow = "static int dot(void) { return 0; }\nint run(void) { return dot(); }\n"
        self.database({"dot.c": (fast, DOTPROD), "run.c": (slow, "armv8-a")})
        self.configure(allowance("dotprod", paths=["dot.c"]))
        self.assertEqual(self.located("-p", "."), [])

    def test_rival_definitions_are_unverified(self):
        plain = "int dot(const unsigned char *p) { return *p; }\n"
        self.database({"dot.c": (dot_source(), DOTPROD), "plain.c": (plain, "armv8-a"),
                       "run.c": (UNGUARDED, "armv8-a")})
        self.configure(allowance("dotprod", paths=["dot.c"]))
        self.assertEqual(self.located("-p", "."), [("unverified-code", "run.c", 4)])

    def test_going_past_the_ceiling(self):
        self.database({"dot.c": (dot_source(), DOTPROD), "run.c": (GUARDED, "armv8-a")})
        self.configure(allowance("fp16", paths=["dot.c"]))
        found = self.report("-p", ".")["diagnostics"]
        self.assertEqual([(d["rule"], d["features"], d["notes"][0]["file"]) for d in found],
                         [("flags-above-baseline", ["dotprod"], ".neoncheck.json"),
                          ("above-baseline", ["dotprod"], ".neoncheck.json")])

    def test_a_function_covers_its_helpers(self):
        source = dot_source("step").replace("int step", "static int step")
        source += "int sum_dotprod(const uint8_t *p) { return step(p); }\n"
        self.configure(allowance("dotprod", functions=["*_dotprod"]))
        self.database({"dot.c": (source, DOTPROD)})
        self.assertEqual(self.located("-p", "."), [])
        self.database({"dot.c": (source + "int other(void) { return 1; }\n", DOTPROD)})
        self.assertEqual(self.located("-p", "."), [("flags-above-baseline", "dot.c", 1)])

    def test_allowances_keep_their_features_under_for(self):
        self.database({"dot.c": (dot_source(), DOTPROD), "run.c": (UNGUARDED, "armv8-a")})
        for patterns in ({"paths": ["dot.c"]}, {"functions": ["dot"]}):
            with self.subTest(patterns):
                self.configure(allowance("dotprod", **patterns))
                self.assertEqual(self.located("-p", ".", "--for=armv8-a"),
                                 [("unguarded-call", "run.c", 4)])

    def test_an_allowance_that_matches_nothing(self):
        self.database({"dot.c": (dot_source(), DOTPROD), "run.c": (GUARDED, "armv8-a")})
        self.write("arm32/old.c", "int old;\n")
        kept = [allowance("dotprod", paths=["dot.c"]), allowance("vfp4", paths=["arm32"])]
        self.configure(*kept, allowance("bf16", paths=["gone/*.c"]),
                       allowance("i8mm", functions=["*_i8mm"]))
        self.assertEqual([d["features"] for d in self.report("-p", ".")["diagnostics"]],
                         [["bf16"], ["i8mm"]])
        self.assertEqual([d["features"] for d in self.report("-p", ".", "run.c")["diagnostics"]],
                         [["bf16"]])


class Bans(GateTest):
    def test_a_ban_needs_no_baseline_and_yields_to_nothing(self):
        self.write("a.c", dot_source().replace("int dot", '__attribute__((target("+dotprod"))) '
                                                          "int dot"))
        self.assertEqual(self.found("a.c", "--deny=bf16,dotprod"), [("denied-feature", 3)])
        self.assertEqual(self.found("a.c", "--deny=bf16,fp16", "--", "-march=armv8.6-a"), [])
        self.configure(allowance("dotprod", paths=["a.c"]), deny=["dotprod"])
        self.assertEqual(self.found("a.c"), [("denied-feature", 3)])
