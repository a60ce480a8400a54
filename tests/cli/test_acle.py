"""arm_acle.h: its ranges beside Clang's, and its features in the gate and the reports."""

import json
import re

from harness import A32, A64, CLANG, CLANG_MAJOR, ProjectTest
from lsp_client import ServerTest, codes, place

RANDOM = """\
#include <arm_acle.h>
#include <sys/auxv.h>
__attribute__((target("rand"))) static int draw(uint64_t *word) { return __rndr(word); }
int main(void) {
    uint64_t word = 0;
    return getauxval(AT_HWCAP2) & BIT ? draw(&word) : 0;
}
"""
HWCAP2_I8MM, HWCAP2_RNG = 1 << 13, 1 << 16
VALUES = (-1, 0, 1, 2, 3, 4, 15, 16, 17, 31, 32, 33, 65535, 65536)
CALLS = {
    (A64, "-march=armv8.5-a+memtag" + "+tme" * (CLANG_MAJOR < 22)): [
        "__dmb(N)", "__dsb(N)", "__isb(N)", "__arm_mte_increment_tag(p, N)", "__pldx(N, 0, 0, p)",
        "__pldx(0, N, 0, p)", "__plix(0, N, p)", *["__tcancel(N)"] * (CLANG_MAJOR < 22)],
    (A32, "-mcpu=cortex-a7"): [
        "__dmb(N)", "__dbg(N)", "__ssat(*p, N)", "__usat(*p, N)", "__ssat16(*p, N)",
        "__usat16(*p, N)", "__pldx(N, 0, 0, p)", "__builtin_arm_vcvtr_f(*p, N)",
        "__builtin_arm_mrc(N, 0, 0, 0, 0)"],
}


class Acle(ProjectTest):
    def test_ranges_are_clangs(self):
        for flags, calls in CALLS.items():
            with self.subTest(flags=flags):
                lines = [call.replace("N", str(value)) for call in calls for value in VALUES]
                self.write("a.c", "#include <arm_acle.h>\n" + "".join(
                    f"void f{at}(int *p) {{ {line}; }}\n" for at, line in enumerate(lines)))
                errors = self.execute(CLANG, *flags, "-fsyntax-only", "-ferror-limit=0", "a.c",
                                      status=1).stderr
                refused = sorted(set(map(int, re.findall(r"^a\.c:(\d+):\d+: error", errors, re.M))))
                self.assertEqual(self.found("a.c", "--", *flags),
                                 [("immediate-range", line) for line in refused])

    def test_thumb_1_lacks_what_its_macros_promise(self):
        self.write("a.c", "#include <arm_acle.h>\nint f(int a) { return __qadd(a, a); }\n")
        for mode, findings in ("-marm", []), ("-mthumb", [("unavailable-intrinsic", 2)]):
            flags = ["--target=arm-none-eabi", "-mcpu=arm1176jzf-s", "-ffreestanding", mode]
            self.assertEqual(self.found("a.c", "--", *flags), findings)
            compiled = self.execute(CLANG, *flags, "-fno-crash-diagnostics", "-c", "a.c",
                                    status=None)
            self.assertEqual(compiled.returncode != 0, bool(findings))

    def test_random_numbers_need_their_own_bit(self):
        self.write("a.c", RANDOM)
        for bit, verdict, rules in (HWCAP2_RNG, "proved", []), \
                                   (HWCAP2_I8MM, "unguarded", ["unguarded-call"]):
            report = self.report("a.c", "--baseline=cortex-a53", "--", f"-DBIT={bit}")
            self.assertEqual([(each["needs"], each["verdict"]) for each in report["entries"]],
                             [(["rand"], verdict)])
            self.assertEqual([each["rule"] for each in report["diagnostics"]], rules)

    def test_a_system_register_needs_its_feature(self):
        for access in '__arm_rsr64("s3_3_c2_c4_0")', '__arm_rsr64("rndrrs")':
            text = RANDOM.replace("__rndr(word)", access)
            for bit, status in (HWCAP2_RNG, 0), (HWCAP2_I8MM, 1):
                self.write("a.c", text)
                self.neoncheck("a.c", "--baseline=cortex-a53", "--", f"-DBIT={bit}", status=status)
        self.write("a.c", '#include <arm_acle.h>\nvoid f(void) {\n'
                          '    __arm_wsr64("fpcr", __arm_rsr64("cntvct_el0"));\n'
                          '    __arm_wsr64("s3_3_c4_c2_5", 0);\n}\n')
        self.assertEqual(self.found("a.c", "--baseline=cortex-a53"), [("above-baseline", 4)])
        self.assertEqual(self.found("a.c", "--baseline=armv8.4-a"), [])

    def test_jcvt_needs_only_its_own_bit_of_armv8_3(self):
        self.write("a.c", "#include <arm_acle.h>\n#include <sys/auxv.h>\n"
                          '__attribute__((target("arch=armv8.3-a")))\n'
                          "static int convert(double d) { return __jcvt(d); }\n"
                          "int f(double d) {\n"
                          "    return getauxval(AT_HWCAP) & 1 << 13 ? convert(d) : 0;\n}\n")
        self.assertEqual(self.found("a.c", "--baseline=cortex-a53"), [])

    def test_features_rules_out_the_cpus_that_lack_an_intrinsic(self):
        self.write("a.c", "#include <arm_acle.h>\nint f(double d) { return __jcvt(d); }\n")
        text = self.neoncheck("features", "a.c", "--", "-march=armv8.3-a", status=0).stdout
        self.assertRegex(text, r"Features used +jsconv\n")
        self.assertRegex(text, r"Not safe on +cortex-a53")

    def test_a_cortex_m3_lacks_the_dsp_of_a_cortex_m4(self):
        self.write("a.c", "#include <arm_acle.h>\nint f(int a) { return __smlad(a, a, a); }\n")
        self.assertEqual(self.found("a.c", "--for=cortex-m4", "--baseline=cortex-m4"), [])
        self.assertIn(("above-baseline", 2), self.found(
            "a.c", "--baseline=cortex-m3", "--", "--target=arm-none-eabi", "-mcpu=cortex-m4"))

    def test_records_decide_the_feature(self):
        self.write("own.def", 'TARGET_BUILTIN(__builtin_arm_rbit, "UiUi", "nc", "cssc")\n')
        self.write("a.c", "#include <arm_acle.h>\nint f(int a) { return __rbit(a); }\n")
        self.assertEqual(self.found("a.c"), [])
        self.assertEqual(self.found("a.c", "--records=own.def"), [("missing-feature", 2)])

    def test_gcc_is_not_spoken_for(self):
        self.write("a.c", "#include <arm_acle.h>\nint f(int a) { return __rbit(a); }\n")
        [unread] = self.report("a.c", "--compilers=gcc-12")["unread"]
        self.assertIn("ACLE calls are judged only as Clang takes them", unread["reason"])

    def test_explain(self):
        ssat, rand = json.loads(self.neoncheck("explain", "--format=json", "__ssat", "rand",
                                               status=0).stdout)["topics"]
        self.assertEqual((ssat["features"], ssat["operands"]), ("sat", ["width: 1 to 32"]))
        self.assertEqual(rand["intrinsics"], ["__rndr", "__rndrrs"])


class Editor(ServerTest):
    def test_hover_and_fix(self):
        text = ("#include <arm_acle.h>\nint f(double x) { return __jcvt(x); }\n"
                "unsigned g(unsigned x) { return __crc32cW(x, x) + __crc32b(x, 1); }\n")
        self.start("--for=cortex-a53")
        self.assertEqual(codes(self.open("a.c", text)),
                         [("missing-feature", 2), ("unknown-intrinsic", 3)])
        for name, page in (("__jcvt", "^Not available here.*jsconv.*int32_t __jcvt"),
                           ("__crc32b", "^Available with cortex-a53.*arm_acle.h")):
            hover = self.request("textDocument/hover", textDocument=self.named("a.c"),
                                 position=place(text, name))["result"]["contents"]["value"]
            self.assertRegex(hover, "(?s)" + page)
        at = place(text, "__crc32cW")
        action = self.request("textDocument/codeAction", textDocument=self.named("a.c"),
                              range={"start": at, "end": at}, context={})["result"][0]
        [edit] = action["edit"]["changes"][self.uri("a.c")]
        self.assertEqual((edit["range"]["start"], edit["newText"]), (at, "__crc32cw"))
