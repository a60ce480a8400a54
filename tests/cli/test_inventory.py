"""`neoncheck features`."""

import json

import jsonschema

from gate_project import KERNELS, GateTest, allowance, dot_source
from harness import A32, A64, CLANG, ROOT

# For each feature: a function's parameters, and a call that needs it.
USES = {
    "aes": ("uint8x16_t v", "vaeseq_u8(v, v)"),
    "bf16": ("float32x4_t a, bfloat16x8_t v", "vbfdotq_f32(a, v, v)"),
    "crc": ("uint32_t v", "__crc32w(v, v)"),
    "dotprod": ("uint32x4_t a, uint8x16_t v", "vdotq_u32(a, v, v)"),
    "fp16fml": ("float32x4_t a, float16x8_t v", "vfmlalq_low_f16(a, v, v)"),
    "fullfp16": ("float16x8_t v", "vaddq_f16(v, v)"),
    "i8mm": ("uint32x4_t a, uint8x16_t v", "vmmlaq_u32(a, v, v)"),
    "sha2": ("uint32x4_t v", "vsha256su0q_u32(v, v)"),
    "sha3": ("uint8x16_t v", "veor3q_u8(v, v, v)"),
    "sm4": ("uint32x4_t v", "vsm4eq_u32(v, v)"),
    "v8.1a": ("int16x8_t v", "vqrdmlahq_s16(v, v, v)"),
    "v8.3a": ("float32x4_t v", "vcaddq_rot90_f32(v, v)"),
    "v8.5a": ("float32x4_t v", "vrnd32xq_f32(v)"),
}


def source_using(*features):
    functions = [f"void f{n}({USES[feature][0]}) {{ (void){USES[feature][1]}; }}\n"
                 for n, feature in enumerate(features)]
    return "#include <arm_acle.h>\n#include <arm_neon.h>\n" + "".join(functions)


class Inventory(GateTest):
    def test_clang_and_gcc_accept_the_smallest_march(self):
        for features in [(feature,) for feature in USES] + [tuple(USES), ("aes", "v8.5a")]:
            with self.subTest(features):
                self.write("a.c", source_using(*features))
                inventory = self.inventory("a.c")
                self.assertEqual(set(inventory["features"]) - {"neon"}, set(features))
                march = f"-march={inventory['march']}"
                self.execute(CLANG, A64, march, "-c", "a.c")
                self.execute("aarch64-linux-gnu-gcc", march, "-c", "a.c")

    def test_32_bit_arm(self):
        self.write("a.c", "#include <arm_neon.h>\n"
                          "float32x2_t f(float32x2_t v) { return vfma_f32(v, v, v); }\n")
        for flags in (["-mfpu=neon-vfpv4"], ["-mfpu=neon"]):
            inventory = self.inventory("a.c", "--", A32, "-march=armv7-a", *flags)
            self.assertEqual(inventory["flags"], "-march=armv7-a -mfpu=neon-vfpv4")
        self.assertIn("cortex-a7", inventory["cpus"])
        self.assertNotIn("cortex-a9", inventory["cpus"])
        self.execute(CLANG, A32, *inventory["flags"].split(), "-c", "a.c")
        self.execute("arm-linux-gnueabihf-gcc", *inventory["flags"].split(), "-c", "a.c")

    def test_dispatched_code_is_kept_apart(self):
        main = KERNELS + "int main(void) { return getauxval(AT_HWCAP) & HWCAP_SHA3 && blend(); }\n"
        self.database({"main.c": (main, "armv8-a"), "aes.c": (source_using("aes"), "armv8-a+aes"),
                       "bf16.c": (source_using("bf16"), "armv8.2-a+bf16+i8mm")})
        self.configure(allowance("bf16", "i8mm", paths=["bf16.c"]))
        inventory = self.inventory("-p", ".")
        jsonschema.validate(
            inventory, json.loads((ROOT / "data/schemas/features.schema.json").read_text()))
        self.assertEqual(inventory["always"]["features"], ["aes", "neon"])
        self.assertEqual(inventory["dispatched"], ["bf16", "dotprod", "sha3"])
        self.assertEqual(inventory["unused"], ["i8mm"])
        self.assertIn("raspberry-pi-5", inventory["always"]["cpus"])
        self.assertNotIn("raspberry-pi-4", inventory["always"]["cpus"])
        self.assertEqual({f["name"]: f["dispatch"] for file in inventory["files"][1:]
                          for f in file["functions"]},
                         {"f0": "allowance", "dot": "attribute", "blend": "attribute"})

    def test_a_function_needs_what_its_helpers_use(self):
        self.write("dot.h", dot_source().replace("int dot", "static inline int dot"))
        self.write("a.c", '#include "dot.h"\nint f(const uint8_t *p) { return dot(p); }\n')
        outer, helper = self.inventory("a.c")["files"][0]["functions"]
        self.assertEqual((outer["name"], outer["features"]), ("f", ["dotprod", "neon"]))
        self.assertIn(("vdotq_u32", "dot.h", 3),
                      [(call["intrinsic"], call["file"], call["line"]) for call in helper["calls"]])

    def test_flags_can_rule_out_more_cpus(self):
        self.write("a.c", "int one(void) { return 1; }\n")
        inventory = self.inventory("a.c", "--", "-march=armv8.2-a")
        self.assertIn("cortex-a53", inventory["always"]["cpus"])
        self.assertNotIn("cortex-a53", inventory["as_compiled"]["cpus"])

    def test_unread_assembly_is_named(self):
        self.write("a.c", """#include <arm_sve.h>
void by_hand(void) { __asm__ volatile(".inst 0xffffffff"); }
void barrier(void) { __asm__ volatile("" ::: "memory"); }
svint8_t scalable(svint8_t v) { return svadd_x(svptrue_b8(), v, v); }
""")
        flags = ("--", "-march=armv9-a")
        self.assertEqual([(f["function"], f["assembly"], f["sve"])
                          for f in self.inventory("a.c", *flags)["unanalysed"]],
                         [("by_hand", True, False)])
        text = self.neoncheck("features", "a.c", *flags, status=0).stdout
        self.assertRegex(text, r"may need more(.|\n)*by_hand +a\.c:2 +the word 0xffffffff")

    def test_unchecked_input_gives_status_2(self):
        self.write("a.c", source_using("aes"))
        self.write("broken.c", '#include "absent.h"\n')
        inventory = self.inventory("a.c", "broken.c", status=2)
        self.assertEqual([entry["file"] for entry in inventory["unchecked"]], ["broken.c"])
        self.assertIn("aes", inventory["features"])

    def test_the_matrix_in_text_and_markdown(self):
        name = "a|<b>*\x1b.c"
        self.write(name, source_using("bf16"))
        arguments = ("features", name, "--", "-march=armv8.2-a+bf16+i8mm")
        text = self.neoncheck(*arguments, status=0).stdout
        self.assertRegex(text, r"File +neon +bf16 +i8mm\n.*\.c +x +x +o\n")
        self.assertNotIn("\x1b", text)
        markdown = self.neoncheck("--format=markdown", *arguments, status=0).stdout
        self.assertIn("| File | neon | bf16 | i8mm |\n|---|---|---|---|\n| a\\|\\<b\\>\\*",
                      markdown)
