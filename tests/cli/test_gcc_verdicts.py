"""Over every intrinsic, --compilers=gcc-12 must reject just what the real GCC 12 rejects."""

import re

from calls import CallsTest, call, intrinsics
from harness import A32, A64

GCC = {A64: "aarch64-linux-gnu-gcc-12", A32: "arm-linux-gnueabihf-gcc-12"}
HEADERS = "#include <arm_neon.h>\n#include <arm_fp16.h>\n"


def sample_call(intrinsic):
    """32-bit GCC has a bug in the low lanes of these two, which we do not model."""
    is_bugged = re.fullmatch(r"vbfmlal[bt]q_laneq_f32", intrinsic["name"])
    return call(intrinsic, {-1: 7} if is_bugged else None)


class GccVerdictsTest(CallsTest):
    def gcc(self, flags, *options):
        return self.execute(GCC[flags[0]], *flags[1:], "-ffreestanding", "-Werror", *options,
                            "-fno-diagnostics-show-caret", "calls.c", status=None,
                            env={**self.environment, "LC_ALL": "C"})

    def declared_by_gcc(self, flags):
        """A clash is far quicker to report than an unknown name, for which GCC seeks a spelling."""
        self.write("calls.c", HEADERS + "".join(
            f"#ifdef {name}\n#error '{name}'\n#else\nchar {name};\n#endif\n"
            for name in (each["name"] for each in intrinsics())))
        errors = self.gcc(flags, "-fsyntax-only").stderr
        return set(re.findall(r"error: (?:#error )?'(\w+)'", errors))

    def gcc_verdicts(self, flags, attribute):
        """Takes out the calls that GCC rejects, until it compiles the rest."""
        declared = self.declared_by_gcc(flags)
        verdicts = {sample_call(each): "gcc-unavailable" for each in intrinsics()
                    if each["name"] not in declared}
        while True:
            calls = [text for text in map(sample_call, intrinsics()) if text not in verdicts]
            self.write_calls(calls, attribute)
            result = self.gcc(flags, "-S", "-Wno-incompatible-pointer-types")
            if result.returncode == 0:
                self.assertGreater(len(calls), 1500)
                return verdicts
            lines = re.findall(r"calls\.c:(\d+):\d+:(?: note: called from here"
                               r"|\n.*builtin is not supported)", result.stderr)
            self.assertTrue(lines, result.stderr[:3000])
            verdicts |= {calls[int(line) - self.FIRST_LINE]: "gcc-target" for line in lines}

    def compare(self, *flags, attribute=""):
        attribute = attribute and f'__attribute__((target("{attribute}")))'
        verdicts = self.gcc_verdicts(flags, attribute)
        calls = [sample_call(each) for each in intrinsics()]

        # Where Clang has a finding of its own, that one stands.
        by_clang = self.our_findings(calls, flags, attribute=attribute)
        shared = [text for text in calls if text not in by_clang]
        ours = self.our_findings(shared, flags, "--compilers=gcc-12", attribute=attribute)
        self.assert_same({text: set(rules) for text, rules in ours.items()},
                         {text: {verdicts[text]} for text in shared if text in verdicts})

        # So the others are judged in code that only GCC sees.
        others = list(by_clang)
        self.write_calls(others, attribute)
        self.write("only_gcc.c", '#ifndef __clang__\n#include "calls.c"\n#endif\n')
        found = self.found("--compilers=gcc-12", "only_gcc.c", "--", "-ffreestanding", *flags)
        self.assert_same({others[line - self.FIRST_LINE]: "rejected" for _, line in found},
                         {text: "rejected" for text in others if text in verdicts})

    def test_plain_gcc_is_the_newest_of_each_architecture(self):
        self.write_calls(["vld1q_u8_x2(any)"])
        report = self.report("--compilers=gcc", "--for=armv7-a,armv8-a", "calls.c", status=1)
        self.assertEqual([(each["rule"], each["targets"]) for each in report["diagnostics"]],
                         [("gcc-unavailable", ["armv7-a"])])

    def test_aarch64_extensions_on_the_oldest_base(self):
        self.compare(A64, "-march=armv8-a+dotprod+aes+fp16")

    def test_aarch64_with_every_feature(self):
        self.compare(A64, "-march=armv8.6-a+fp16+crypto+sha3+sm4")

    def test_aarch64_attribute_below_the_command_line(self):
        self.compare(A64, "-march=armv8.4-a", attribute="arch=armv8.2-a+bf16")

    def test_arm_armv7(self):
        self.compare(A32, "-march=armv7-a", "-mfpu=neon-vfpv4")

    def test_arm_new_architecture_with_an_old_fpu(self):
        self.compare(A32, "-march=armv8.2-a+dotprod", "-mfpu=neon")

    def test_arm_with_every_feature(self):
        self.compare(A32, "-march=armv8.6-a+fp16+bf16+i8mm", "-mfpu=crypto-neon-fp-armv8",
                     "-mfp16-format=ieee")
