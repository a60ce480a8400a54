"""Helium beside NEON, on Cortex-M targets, and in the gate, the reports and the editor."""

import json
import re
from pathlib import Path

import jsonschema

from harness import CLANG, ROOT, ProjectTest
from lsp_client import ServerTest, place

M55 = ["--target=arm-none-eabi", "-mcpu=cortex-m55", "-mfloat-abi=hard", "-ffreestanding"]
FLOATS = "#include <arm_mve.h>\nfloat32x4_t twice(float32x4_t a) { return vaddq(a, a); }\n"
VALUES = (-512, -4, 0, 1, 6, 8, 17, 32, 0x1ff, 0x1200, 0xff0000)


class Helium(ProjectTest):
    def test_immediates_are_clangs(self):
        resources = Path(self.execute(CLANG, "-print-resource-dir").stdout.strip())
        prototypes = re.findall(r"^\w+ (\w+)\((.*\bint\b.*|.*\bunsigned\b.*)\);",
                                (resources / "include/arm_mve.h").read_text(), re.M)
        lines = []
        for name, listed in prototypes[::13]:
            types = listed.split(", ")
            for value in VALUES:
                arguments = [str(value) if each in ("int", "unsigned") else f"*({each} *)p"
                             for each in types]
                lines.append(f"void f{len(lines)}(void *p) {{ {name}({', '.join(arguments)}); }}\n")
        self.write("a.c", "#include <arm_mve.h>\n" + "".join(lines))
        errors = self.execute(CLANG, *M55, "-fsyntax-only", "-ferror-limit=0", "a.c", status=1)
        refused = sorted(set(map(int, re.findall(r"^a\.c:(\d+):\d+: error", errors.stderr, re.M))))
        self.assertEqual(self.found("a.c", "--", *M55),
                         [("immediate-range", line) for line in refused])

    def test_each_set_names_its_counterpart_of_the_others_intrinsic(self):
        for header, target, call, advice in (
                ("arm_mve.h", "cortex-m85", "vadd_s8(a, a)", "use vaddq_s8"),
                ("arm_mve.h", "cortex-m55", "vqmovn_s16(a)", "use vqmovnbq_s16 or vqmovntq_s16"),
                ("arm_mve.h", "cortex-m55", "vcgtq_u8(a, a)", "use vcmphiq_u8"),
                ("arm_neon.h", "cortex-a53", "vaddq_x_s8(a, a, 1)", "use vaddq_s8, with vbslq"),
                ("arm_neon.h", "cortex-a7", "__arm_vldrbq_s8(0)", "use vld1q_s8"),
                ("arm_neon.h", "cortex-a53", "vctp8q(1)", "#ifdef __ARM_FEATURE_MVE")):
            with self.subTest(call=call):
                self.write("a.c", f"#include <{header}>\nvoid f(int8x16_t a) {{ {call}; }}\n")
                [finding] = self.report("a.c", f"--for={target}")["diagnostics"]
                self.assertEqual(finding["rule"], "unavailable-intrinsic")
                self.assertIn(advice, finding["help"])

    def test_one_file_serves_both_sets_in_one_run(self):
        self.write("a.c", "#ifdef __ARM_FEATURE_MVE\n#include <arm_mve.h>\n#else\n"
                          "#include <arm_neon.h>\n#endif\n"
                          "int32x4_t f(int32x4_t a) { return vshrq_n_s32(a, 33); }\n")
        [finding] = self.report("a.c", "-j1", "--for=cortex-a7,cortex-m55,armv8-a")["diagnostics"]
        self.assertEqual((finding["rule"], len(finding["targets"])), ("immediate-range", 3))

    def test_the_users_namespace_can_be_kept_free(self):
        self.write("a.c", "#define __ARM_MVE_PRESERVE_USER_NAMESPACE\n#include <arm_mve.h>\n"
                          "static int vaddq(int a) { return a; }\n"
                          "int f(int32x4_t a) { return vaddq(__arm_vaddvq(a)); }\n"
                          "int g(int32x4_t a) { return vaddvq_s32(a); }\n")
        [finding] = self.report("a.c", "--", *M55)["diagnostics"]
        self.assertEqual(finding["line"], 5)
        self.assertIn("__ARM_MVE_PRESERVE_USER_NAMESPACE", finding["help"])

    def test_a_fix_compiles_without_lax_conversions(self):
        self.write("a.c", "#include <arm_mve.h>\n"
                          "int32x4_t f(int32x4_t a, uint32x4_t u) { return vaddq_s32(a, u); }\n")
        self.neoncheck("check", "--fix", "a.c", "--", *M55, status=0)
        self.execute(CLANG, *M55, "-fsyntax-only", "-flax-vector-conversions=none", "a.c")

    def test_baselines(self):
        self.write("a.c", FLOATS)
        for baseline, lacks in (("cortex-m85", []), ("armv8.1-m.main+mve", ["mve.fp"]),
                                ("cortex-m33", ["mve", "mve.fp"])):
            findings = self.report("a.c", f"--baseline={baseline}", "--", *M55)["diagnostics"]
            self.assertEqual(sorted(name for each in findings for name in each["features"]
                                    if each["rule"] == "above-baseline"), lacks)

    def test_an_instruction_that_neon_shares_is_heliums(self):
        self.write("a.c", 'void f(void) { __asm__("vadd.i32 q0, q1, q2" ::: "q0"); }\n')
        self.assertEqual(self.found("a.c", "--baseline=cortex-m55", "--", *M55), [])
        self.assertRegex(self.neoncheck("features", "a.c", "--", *M55).stdout,
                         r"Features used +mve\n")

    def test_a_built_file_says_that_it_is_for_cortex_m(self):
        self.write("a.c", "#include <arm_mve.h>\nvoid f(int32x4_t *p) { *p = vaddq(*p, *p); }\n")
        self.execute(CLANG, "--target=arm-none-eabi", "-mcpu=cortex-m55", "-mfloat-abi=hard",
                     "-ffreestanding", "-O1", "-c", "a.c")
        self.neoncheck("a.o", "--baseline=cortex-m85", status=0)
        for policy in "--baseline=cortex-m7", "--deny=mve":
            self.assertIn("needs mve,", self.neoncheck("a.o", policy, status=1).stdout)
        self.assertRegex(self.neoncheck("features", "a.o").stdout, "Can run on +cortex-m55")

    def test_thumb_2_is_not_passed_on_a_core_without_it(self):
        self.write("a.s", ".syntax unified\n.thumb\n.globl f\n.type f,%function\nf: bx lr\n")
        for core, rules in ("cortex-m0", []), ("cortex-m23", ["unverified-code"]):
            flags = "--target=arm-none-eabi", f"-mcpu={core}"
            self.execute(CLANG, *flags, "-c", "a.s")
            for inputs in ["a.o"], ["a.s", "--", *flags]:
                self.assertEqual([rule for rule, _ in self.found("--baseline=cortex-m0", *inputs)],
                                 rules)
                self.assertEqual(self.found("--baseline=cortex-m33", *inputs), [])

    def test_a_tail_predicated_loop_in_assembly_is_read(self):
        source = ('int sum(const signed char *bytes, int count) {\n  int total = 0;\n'
                  '  __asm__("wlstp.8 lr, %2, 1f; 2: vldrb.8 q0, [%1], #16; vaddva.s8 %0, q0;"\n'
                  '          "letp lr, 2b; 1: vctp.8 %2; vpst; vaddt.i8 q0, q0, q0"\n'
                  '          : "+Te"(total), "+r"(bytes) : "r"(count) : "lr", "q0", "memory");\n'
                  '  return total;\n}\n')
        self.write("a.c", source)
        report = self.report("a.c", "--baseline=cortex-m55", "--", *M55)
        self.assertEqual((report["diagnostics"], report["unread"]), ([], []))
        self.write("a.c", source.replace('"lr", ', ""))
        self.assertEqual(self.found("a.c", "--", *M55), [("assembly-clobber", 3)])

    def test_features_names_cortex_m_cpus(self):
        self.write("a.c", FLOATS)
        text = self.neoncheck("features", "a.c", "--", *M55, status=0).stdout
        self.assertRegex(text, r"Smallest flags +-march=armv8.1-m.main\+mve.fp\n")
        self.assertRegex(text, r"Can run on +cortex-m55, cortex-m85\n")

    def test_records_decide_the_range(self):
        name = "__builtin_arm_mve_vshrq_n_s8"
        self.write("own.inc", f'BUILTIN({name}, "", "n")\ncase ARM::BI{name}:\n'
                              "  return SemaRef.BuiltinConstantArgRange(TheCall, 1, 0x1, 0x4);\n")
        self.write("a.c", "#include <arm_mve.h>\nvoid f(int8x16_t a) { vshrq(a, 5); }\n")
        self.assertEqual(self.found("a.c", "--", *M55), [])
        self.assertEqual(self.found("a.c", "--records=own.inc", "--", *M55),
                         [("immediate-range", 2)])

    def test_cde_is_named_as_unread(self):
        self.write("a.c", "#include <arm_cde.h>\nint f(void) { return __arm_cx1(0, 1); }\n")
        report = self.report("a.c", "--", *M55[:1], "-march=armv8.1-m.main+mve+cdecp0", *M55[2:])
        self.assertEqual(report["diagnostics"], [])
        self.assertIn("CDE", report["unread"][0]["reason"])

    def test_explain(self):
        pages = json.loads(self.neoncheck("explain", "--format=json", "vidupq_n_u8", "vaddq_s8",
                                          "mve.fp", "__builtin_arm_mve_vbicq_n_s16",
                                          status=0).stdout)
        schema = json.loads((ROOT / "data/schemas/explain.schema.json").read_text())
        jsonschema.validate(pages, schema)
        own, shared, feature, builtin = pages["topics"]
        self.assertEqual(own["operands"], ["argument 2: a power of two from 1 to 8"])
        self.assertEqual(shared["helium"], "int8x16_t vaddq_s8(int8x16_t, int8x16_t)")
        self.assertEqual(feature["cpus"], ["cortex-m55", "cortex-m85"])
        self.assertIn("vbicq", builtin["intrinsics"])


class Hover(ServerTest):
    def test_a_shared_name_is_heliums_on_helium(self):
        text = "#include <arm_mve.h>\nint8x16_t f(int8x16_t a) { return vaddq_s8(a, a); }\n"
        self.start("--for=cortex-m55")
        self.open("a.c", text)
        hover = self.request("textDocument/hover", textDocument=self.named("a.c"),
                             position=place(text, "vaddq_s8"))["result"]["contents"]["value"]
        self.assertRegex(hover, r"(?s)^Available with cortex-m55.*arm_mve.h")
