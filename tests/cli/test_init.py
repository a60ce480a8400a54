"""`neoncheck init`, and a project's way from there."""

import json
import signal

from gate_project import GateTest, dot_source
from harness import A32

PROJECT = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
project(kernels C)
add_executable(kernels main.c kernels/bf16.c kernels/half.c)
target_link_options(kernels PRIVATE -static)
set_source_files_properties(kernels/bf16.c PROPERTIES COMPILE_OPTIONS -march=armv8.2-a+bf16)
set_source_files_properties(kernels/half.c PROPERTIES COMPILE_OPTIONS -march=armv8.2-a+fp16)
""",
    "kernels/bf16.c": """#include <arm_neon.h>
float norm_bf16(const void *p) {
    bfloat16x8_t v = vld1q_bf16(p);
    return vaddvq_f32(vbfdotq_f32(vdupq_n_f32(0), v, v));
}
""",
    "kernels/half.c": """#include <arm_neon.h>
float twice_half(const void *p) {
    return vgetq_lane_f16(vaddq_f16(vld1q_f16(p), vld1q_f16(p)), 0);
}
""",
    "main.c": """#include <sys/auxv.h>
float norm_bf16(const void *p), twice_half(const void *p);
int main(void) {
    static short data[8];
    float sum = 0;
    if (getauxval(AT_HWCAP2) & HWCAP2_BF16) sum += norm_bf16(data);
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDHP) sum += twice_half(data);
    return sum != 0;
}
""",
}


class Init(GateTest):
    def config(self):
        return json.loads((self.folder / ".neoncheck.json").read_text())

    def run_on_cortex_a53(self):
        self.execute("cmake", "--build", "build")
        return self.execute("qemu-aarch64", "-cpu", "cortex-a53", "build/kernels",
                            status=None).returncode

    def test_from_init_to_green_to_red(self):
        for name, contents in PROJECT.items():
            self.write(name, contents)
        self.execute("cmake", "-S", ".", "-B", "build", "-DCMAKE_SYSTEM_NAME=Linux",
                     "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc",
                     "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        self.neoncheck("-p", "build", "--baseline=armv8-a", status=1)

        self.neoncheck("init", "-p", "build", status=0)
        config = self.config()
        self.assertEqual((config["baseline"], config["build-directory"]), ("armv8-a", "build"))
        self.assertEqual([(a["paths"], a["features"]) for a in config["allowances"]],
                         [(["kernels/bf16.c"], ["bf16"]), (["kernels/half.c"], ["fullfp16"])])
        self.neoncheck(status=0)
        self.assertEqual(self.run_on_cortex_a53(), 0)

        self.write("main.c", PROJECT["main.c"].replace("sum != 0", "sum != norm_bf16(data)"))
        self.assertEqual(self.located(status=1), [("unguarded-call", "main.c", 8)])
        self.assertEqual(self.run_on_cortex_a53(), -signal.SIGILL)

    def test_a_test_for_crc_is_watched_in_either_file(self):
        kernel = "#include <arm_acle.h>\nint crc(int x) { return __crc32w(0, x); }\n"
        caller = ("#include <sys/auxv.h>\nint crc(int);\n"
                  "int sum(int x) { return getauxval(AT_HWCAP) & HWCAP_CRC32 ? crc(x) : x; }\n")
        for caller_file in "sum.c", "crc.c":
            def lay_out(text):
                units = {"sum.c": ("int one(void) { return 1; }\n", "armv8-a"),
                         "crc.c": (kernel, "armv8-a+crc")}
                units[caller_file] = (units[caller_file][0] + text, units[caller_file][1])
                self.database(units)

            with self.subTest(caller_file):
                (self.folder / ".neoncheck.json").unlink(missing_ok=True)
                lay_out(caller)
                self.neoncheck("init", "-p", ".", status=0)
                self.neoncheck(status=0)
                lay_out(caller.replace("HWCAP_CRC32", "HWCAP_ASIMD"))
                self.assertEqual([each[:2] for each in self.located(status=1)],
                                 [("unguarded-call", caller_file)])

    def test_crc_in_all_flags_is_the_baseline_unless_it_is_tested_for(self):
        kernel = "#include <arm_acle.h>\nint crc(int x) { return __crc32w(0, x); }\n"
        caller = "#include <sys/auxv.h>\nint crc(int);\nint sum(int x) { return %s && crc(x); }"
        for test, baseline in (("getauxval(AT_HWCAP) & HWCAP_CRC32", "armv8-a"),
                               ("x", "armv8-a+crc")):
            (self.folder / ".neoncheck.json").unlink(missing_ok=True)
            self.database({"crc.c": (kernel, "armv8-a+crc"),
                           "sum.c": (caller % test, "armv8-a+crc")})
            self.neoncheck("init", "-p", ".", status=0)
            self.assertEqual(self.config()["baseline"], baseline)
            self.neoncheck(status=0)

    def test_a_tool_for_the_host_does_not_choose_the_architecture(self):
        compilers = {"a.c": "arm-linux-gnueabihf-gcc", "b.c": "arm-linux-gnueabihf-gcc",
                     "tool.c": "cc"}
        for name in compilers:
            self.write(name, "int one(void) { return 1; }\n")
        self.write("compile_commands.json", [
            {"directory": str(self.folder), "file": name, "command": f"{compiler} -c {name}"}
            for name, compiler in compilers.items()])
        self.neoncheck("init", "-p", ".", status=0)
        self.assertEqual(self.config()["baseline"], "armv7-a+fp")

    def test_assembly_that_only_wraps_a_kernel_is_allowed(self):
        self.database({"sum.c": ('''#include <sys/auxv.h>
int kernel(void);
int sum(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? kernel() : 0; }
''', "armv8-a"), "dot.S": ('''.arch armv8.2-a+dotprod
.globl kernel, wrapper
.type kernel, %function
kernel: udot v0.4s, v1.16b, v2.16b
    ret
.type wrapper, %function
wrapper: stp x29, x30, [sp, -16]!
    bl kernel
    ldp x29, x30, [sp], 16
    ret
''', "armv8-a")})
        self.assertEqual(self.located("-p", ".", "--baseline=armv8-a"),
                         [("unguarded-call", "dot.S", 8)])
        self.neoncheck("init", "-p", ".", status=0)
        self.assertEqual([each["functions"] for each in self.config()["allowances"]], [["wrapper"]])
        self.neoncheck(status=0)

    def test_it_does_not_excuse_flags_that_every_file_has(self):
        self.database({"dot.c": (dot_source(), "armv8.2-a+dotprod"),
                       "rest.c": ("int twice(int n) { return 2 * n; }", "armv8.2-a+dotprod")})
        self.neoncheck("init", "--baseline=armv8-a", status=0)
        self.assertFalse(self.config().get("allowances"))
        self.assertIn(("flags-above-baseline", "rest.c", 1), self.located())

    def test_it_never_overwrites(self):
        self.write("a.c", "int a;\n")
        self.write(".neoncheck.json", "{}")
        self.assertIn("exists already", self.neoncheck("init", "a.c", status=2).stderr)
        self.assertEqual(self.config(), {})

    def test_it_writes_nothing_from_half_the_picture(self):
        self.write("a.c", '#include "absent.h"\n')
        self.neoncheck("init", "a.c", status=2)
        self.assertFalse((self.folder / ".neoncheck.json").exists())

    def test_it_keeps_the_options_and_escapes_names(self):
        self.write("dot[1].c", dot_source())
        self.neoncheck("init", ".", "--baseline=cortex-a53", "--deny=sm4", "--",
                       "-march=armv8.2-a+dotprod", status=0)
        config = self.config()
        self.assertEqual((config["baseline"], config["deny"]), ("cortex-a53", ["sm4"]))
        self.assertEqual(self.report(".", status=0)["summary"]["files"], 1)

    def test_the_configuration_survives_a_renamed_checkout(self):
        self.write("a.c", "int one(void) { return 1; }\n")
        self.write("compile_commands.json",
                   [{"directory": str(self.folder), "file": "a.c", "command": "cc -c a.c"}])
        self.neoncheck("init", status=0)
        self.assertEqual(self.config()["build-directory"], ".")

    def test_the_baseline_of_32_bit_projects(self):
        self.write("a.c", "int one(void) { return 1; }\n")
        for flags, baseline in (("-march=armv7-a -mfpu=neon", "armv7-a"),
                                ("-march=armv7-a -mfpu=vfpv3", "armv7-a+fp"),
                                ("-march=armv7-a -mfpu=neon-vfpv4", "armv7-a+neon-vfpv4"),
                                ("-march=armv8.1-a -mfpu=neon-fp-armv8",
                                 "arm-linux-gnueabihf:armv8.1-a")):
            with self.subTest(flags):
                self.neoncheck("init", "a.c", "--", A32, *flags.split(), status=0)
                self.assertEqual(self.config()["baseline"], baseline)
                self.neoncheck("a.c", status=0)
                (self.folder / ".neoncheck.json").unlink()
