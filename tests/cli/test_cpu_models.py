"""Dispatch on MIDR_EL1, which names the core."""

import re
import signal
from pathlib import Path

from gate_project import KERNELS, GateTest
from harness import A64, CLANG

MODELS = (Path(__file__).resolve().parents[2] / "data/models.def").read_text()
PRELUDE = KERNELS + """
static unsigned saved;
static unsigned long midr(void) {
    unsigned long value;
    __asm__ volatile("mrs %0, midr_el1" : "=r"(value));
    return value;
}
__attribute__((constructor)) static void save(void) { saved = midr(); }
static int is(unsigned model) { return (saved & 0xff0ffff0) == model; }
"""
FORMS = {
    "masked": "if (is(0x410f0000 | PART << 4)) seed = dot();",
    "fields": "unsigned long id = midr();"
              "if ((id >> 24 & 0xff) == 'A' && (id >> 4 & 0xfff) == PART) seed = dot();",
    "switch": "unsigned long id = midr(); if ((id >> 24 & 0xff) == 'A')"
              "switch (id >> 4 & 0xfff) { case 0xd0c: case PART: seed = dot(); }",
}


class CpuModels(GateTest):
    def verdicts(self, body, part, cpu, status):
        self.write("a.c", f"#define PART {part}\n{PRELUDE}int main(void) {{ {body} return 0; }}\n")
        self.execute(CLANG, A64, "-w", "-c", "a.c")
        self.execute("aarch64-linux-gnu-gcc", "-static", "a.o", "-o", "program")
        self.execute("qemu-aarch64", "-cpu", cpu, "program", status=status)
        return {each["verdict"] for each in self.report("--baseline=armv8-a", "a.c")["entries"]}

    def test_a_core_proves_what_it_has(self):
        for name, body in FORMS.items():
            with self.subTest(name):
                self.assertEqual(self.verdicts(body, "0xd0b", "cortex-a76", 0), {"proved"})

    def test_it_proves_no_more(self):
        for name, body in FORMS.items():
            with self.subTest(name):
                self.assertEqual(self.verdicts(body, "0xd08", "cortex-a72", -signal.SIGILL),
                                 {"unguarded"})

    def test_a_core_that_may_have_the_feature_is_not_accused(self):
        body = "if (is(0x410fd400)) seed = blend();"
        self.assertEqual(self.verdicts(body, "0", "cortex-a72", 0), {"unverified"})

    def test_bits_out_of_their_place_name_no_core(self):
        body = "saved += 0x30; if (is(0x410fd0b0)) seed = dot();"
        self.assertEqual(self.verdicts(body, "0", "cortex-a72", -signal.SIGILL), {"unverified"})

    def test_to_rule_one_core_out_is_no_test(self):
        body = "if (!is(0x410fd030)) seed = dot();"
        self.assertEqual(self.verdicts(body, "0", "cortex-a72", -signal.SIGILL), {"unguarded"})

    def test_clang_gives_each_core_its_features(self):
        self.write("models.c", "#define MODEL(implementer, part, name, features, lacks) "
                   "name features : lacks\n"
                   + MODELS)
        rows = self.execute(CLANG, "-E", "-P", "models.c").stdout.strip().splitlines()
        macros = {"crc": "CRC32", "lse": "ATOMICS", "v8.1a": "QRDMX", "v8.3a": "COMPLEX",
                  "fullfp16": "FP16_VECTOR_ARITHMETIC", "fp16fml": "FP16_FML",
                  "i8mm": "MATMUL_INT8", "bf16": "BF16_VECTOR_ARITHMETIC"}
        known = self.execute(CLANG, A64, "--print-supported-cpus").stderr.split()
        for row in rows:
            (name, *has), lacks = (re.findall(r'"([^"]*)"', half) for half in row.split(":"))
            if name not in known:
                continue
            defined = self.execute(CLANG, A64, f"-mcpu={name}", "-E", "-dM", "-xc",
                                   "/dev/null").stdout
            for feature in set("".join(lacks).split(",")) - {"", "aes", "sha2"}:
                self.assertNotIn(f"__ARM_FEATURE_{macros.get(feature, feature.upper())} ", defined,
                                 f"{name}: {feature}")
            for feature in "".join(has).split(","):
                self.assertIn(f"__ARM_FEATURE_{macros.get(feature, feature.upper())} ", defined,
                              f"{name}: {feature}")
