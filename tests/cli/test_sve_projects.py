"""SVE and SME across a project: the gate, `features`, other compilers, and what is left out."""

import json
import unittest

import jsonschema

from harness import CLANG_MAJOR, ROOT, ProjectTest

SVE = ["--", "--target=aarch64-linux-gnu", "-march=armv8.2-a+sve"]
DISPATCH = """\
#include <arm_sme.h>
#include <sys/auxv.h>
#define WITH(features) __attribute__((target(features), noinline)) static
#define HAS(word, bit) (getauxval(word) & 1UL << (bit))
#define SVE_AND(bit) (HAS(AT_HWCAP, 22) && HAS(AT_HWCAP2, bit))
#define BYTES svld1(svptrue_b8(), p)
WITH("sve") long sve(void) { return svcntb(); }
WITH("sve2") void sve2(uint8_t *p) { svst1(svptrue_b8(), p, svaba(BYTES, BYTES, BYTES)); }
WITH("sve2-aes") void aes(uint8_t *p) { svst1(svptrue_b8(), p, svaese(BYTES, BYTES)); }
WITH("sve2-bitperm") void bits(uint8_t *p) { svst1(svptrue_b8(), p, svbdep(BYTES, BYTES)); }
__arm_locally_streaming WITH("sme") long sme(void) { return svcntb(); }
__arm_new("zt0") WITH("sme2") void sme2(void) { svzero_zt(0); }
WITH("sme,sve2") long streaming(void) __arm_streaming { return svcntb(); }
WITH("sme") long enters(void) { return streaming(); }
WITH("sme,sve") long outside(void) { return svcntb(); }
void run(uint8_t *p) {
    if (HAS(AT_HWCAP, 22)) sve();
    if (HAS(AT_HWCAP, 22)) sve2(p); // lacks sve2
    if (HAS(AT_HWCAP2, 1)) sve(); // lacks sve
    if (SVE_AND(1)) sve2(p), sve();
    if (SVE_AND(1)) aes(p); // lacks sve2-aes
    if (SVE_AND(2)) aes(p);
    if (SVE_AND(2)) bits(p); // lacks sve2-bitperm
    if (HAS(AT_HWCAP2, 23)) sme(), enters();
    if (HAS(AT_HWCAP2, 23)) sme2(); // lacks sme2
    if (HAS(AT_HWCAP2, 37)) sme2();
    if (HAS(AT_HWCAP2, 37)) outside(); // lacks sve
    if (HAS(AT_HWCAP2, 1)) sme(); // lacks sme
}
"""
KERNEL = """\
#include <arm_sve.h>
void clear(float *p, int n) {
    for (int i = 0; i < n; i += 8) svst1(svptrue_b32(), p + i, svdup_f32(0));
}
"""
CALLER = "#include <arm_sve.h>\nvoid clear(float *, int);\nint bits(void);\n" \
         "void run(float *p, int n) {{ {} clear(p, n); }}\n"
LENGTH = "#include <arm_sve.h>\nstatic int kept;\nvoid detect(void) { kept = svcntb() * 8; }\n" \
         "int bits(void) { return kept; }\n"


class Projects(ProjectTest):
    @unittest.skipIf(CLANG_MAJOR < 19, "this Clang has no SME")
    def test_the_gate_tells_the_features_apart(self):
        self.write("run.c", DISPATCH)
        report = self.report("run.c", "--baseline=armv8-a")
        self.assertEqual([(each["rule"], each["line"], each["features"])
                          for each in report["diagnostics"]],
                         [("unguarded-call", number, [line.split()[-1]]) for number, line
                          in enumerate(DISPATCH.splitlines(), 1) if "// lacks" in line])

    def test_features_rules_out_the_cpus_without_sve2(self):
        self.write("a.c", "#include <arm_sve.h>\n"
                          "svint8_t f(svint8_t a) { return svaba(a, a, a); }\n")
        text = self.neoncheck("features", "a.c", "--", "-march=armv8.2-a+sve2", status=0).stdout
        runs_on = text.split("Can run on")[1].split("Not safe on")[0]
        self.assertIn("graviton4", runs_on)
        self.assertNotIn("graviton3", runs_on)

    def test_a_test_of_the_length_in_another_file_counts(self):
        self.write("kernel.c", KERNEL)
        self.write("length.c", LENGTH)
        for test, findings in {"if (n > 8)": [("vector-length", 3)], "if (svcntw() == 8)": [],
                               "if (bits() == 256)": []}.items():
            with self.subTest(test=test):
                self.write("caller.c", CALLER.format(test))
                self.assertEqual(self.found("kernel.c", "length.c", "caller.c", *SVE), findings)

    def test_a_length_from_assembly_or_from_a_member_counts(self):
        self.write("kernel.c", KERNEL)
        sources = {"length.S": ".globl bits\nbits: cntb x0, all, mul #8\nret\n",
                   "member.c": "#include <arm_sve.h>\nstruct Cpu { int cores, bits; } *cpu;\n"
                               "void detect(void) { cpu->bits = svcntb() * 8; }\n"
                               "int bits(void) { return cpu->bits; }\n"}
        sources["other.c"] = sources["member.c"].replace("return cpu->bits", "return cpu->cores")
        self.write("caller.c", CALLER.format("if (bits() == 256)"))
        for name, text in sources.items():
            with self.subTest(name=name):
                self.write(name, text)
                self.assertEqual(self.found("kernel.c", name, "caller.c", *SVE),
                                 [("vector-length", 3)] * (name == "other.c"))

    def test_other_compilers_are_said_not_to_judge_it(self):
        self.write("a.c", "#include <arm_sve.h>\nlong f(void) { return svcntb(); }\n")
        result = self.neoncheck("a.c", "--compilers=gcc-12", *SVE, status=0)
        self.assertIn("SVE calls are judged only as Clang takes them, not as GCC", result.stdout)
        self.assertEqual(self.neoncheck("a.c", *SVE, status=0).stdout.count("unread"), 0)

    def test_explain_gives_each_form_and_mode(self):
        pages = json.loads(self.neoncheck("explain", "--format=json", "svext", "svcadd_f32_x",
                                          "svcompact_s32", "sve2-bitperm", status=0).stdout)
        jsonschema.validate(pages,
                            json.loads((ROOT / "data/schemas/explain.schema.json").read_text()))
        extract, add, compact, feature = pages["topics"]
        lanes = {form["name"]: form["immediates"][0]["high"] for form in extract["forms"]}
        self.assertEqual((lanes["svext_s8"], lanes["svext_f64"]), (255, 31))
        self.assertEqual([add["overloaded_name"], add["immediates"][0]["step"]], ["svcadd_x", 180])
        streaming = "sme+sme2p2" if CLANG_MAJOR >= 22 else None
        self.assertEqual(compact["modes"], {"normal": "sve", "streaming": streaming})
        self.assertEqual(feature["intrinsics"], ["svbdep", "svbext", "svbgrp"])

    def test_feature_macros_are_spelt_right(self):
        self.write("a.c", "#ifdef __ARM_FEATURE_SVE_BITPERM\n#elif __ARM_FEATURE_SVE2P1\n"
                          "#elif __ARM_FEATURE_SVE2_BITPERM || __ARM_FEATURE_SME2\n#endif\n")
        self.assertEqual([each["help"] for each in self.report("a.c", *SVE)["diagnostics"]],
                         ["test __ARM_FEATURE_SVE2_BITPERM", "test __ARM_FEATURE_SVE2p1"])
