"""A safe fix compiles wherever the old text did, also in the builds that a run does not check."""

from harness import A32, A64, CLANG, ProjectTest

HEAD = "#include <arm_neon.h>\n"
DIVIDE = "static inline float32x4_t f(float32x4_t a, float32x4_t b) { return a / b; }\n"
ADD = "static inline int32x4_t g(int32x4_t a, int32x4_t b) { return a + b; }\n"
ARMV7 = f"{CLANG} {A32} -march=armv7-a -mfpu=neon -ffreestanding"
ARMV8 = f"{CLANG} {A64}"
ZERO_A64 = r'"movi v0.4s, #0\n st1 {v0.4s}, [%0]"'
ZERO_A32 = r'"vmov.i32 q0, #0\n vst1.32 {q0}, [%0]"'


class OtherBuilds(ProjectTest):
    def database(self, *entries):
        self.write("compile_commands.json",
                   [{"directory": str(self.folder), "file": file,
                     "command": f"{compiler} -c {file}"} for compiler, file in entries])

    def check(self, arguments, safe, *builds):
        """The report has those fixes as safe, and the builds still compile after --fix."""
        self.assertEqual([d["fixes"][0]["safe"] for d in self.report(*arguments)["diagnostics"]],
                         safe)
        self.neoncheck("--fix", *arguments)
        self.assertEqual(len(self.report(*arguments)["diagnostics"]), safe.count(False))
        for build in builds:
            self.execute(*build.split(), "-c", "-o", "/dev/null")

    def test_a_clobber_where_another_branch_has_other_registers(self):
        branches = "\n#ifdef __aarch64__\n%s\n#else\n%s\n#endif\n"
        statement = 'void f(float *p) { asm volatile(%s : : "r"(p) : "memory"); }\n'
        macros = branches % (f"#define ZERO {ZERO_A64}", f"#define ZERO {ZERO_A32}")
        for text, is_safe in (
                (statement % (branches % (ZERO_A64, ZERO_A32)), False),
                (macros + statement % "ZERO", False),
                (macros + "#define BODY ZERO\n" + statement % "BODY", False),
                (branches % (f"#define ZERO {ZERO_A64}\n" + statement % "ZERO", ""), True),
                (statement.replace(' : "memory"', "") %
                 (branches % ('"str wzr, [%0]"', '"str %0, [%0]"')), True)):
            with self.subTest(text):
                self.write("a.c", text)
                self.check(["a.c"], [is_safe], f"{ARMV7} a.c", f"{ARMV8} a.c")

    def test_a_unit_of_the_database_that_is_not_in_the_run(self):
        self.write("a64.c", '#include "h.h"\n')
        self.write("a32.c", '#include "h.h"\n')
        self.database((ARMV8, "a64.c"), (ARMV7, "a32.c"))
        for arguments in ["a64.c"], ["--exclude=a32.c"], ["--for=armv8-a"]:
            with self.subTest(arguments):
                self.write("h.h", HEAD + DIVIDE + ADD)
                self.check(["--compilers=msvc", *arguments], [False, True], f"{ARMV7} a32.c")

    def test_the_targets_and_the_baseline_of_the_configuration(self):
        for config in {"for": ["armv7-a", "armv8-a"]}, {"baseline": "armv7-a"}:
            self.write(".neoncheck.json", {**config, "compilers": ["msvc"]})
            self.write("a.c", HEAD + DIVIDE + ADD)
            self.check(["a.c", "--for=armv8-a"], [False, True], f"{ARMV7} a.c")
            self.write("a.c", f"{HEAD}#if __aarch64__ || _M_ARM64\n{DIVIDE}#endif\n")
            self.check(["a.c", "--for=armv8-a"], [True], f"{ARMV7} a.c")

    def test_the_flags_of_the_database_that_the_command_line_replaces(self):
        self.write("a.c", HEAD + DIVIDE + ADD)
        self.database((ARMV7, "a.c"))
        self.check(["a.c", "--compilers=msvc", "--", A64], [False, True], f"{ARMV7} a.c")

    def test_gcc_asks_more_for_the_intrinsic_than_for_the_operator(self):
        text = HEAD + "float16x8_t f(float16x8_t a) { return a + a; }\n"
        gcc = "aarch64-linux-gnu-g++"
        for march, is_safe in ("armv8-a+fp16", False), ("armv8.2-a+fp16", True):
            build = f"{gcc} -march={march}"
            self.write("a.cc", text)
            self.database((build, "a.cc"))
            self.check(["--compilers=msvc"], [is_safe], f"{build} a.cc")
        self.write("a.cc", text)
        self.database((f"{ARMV8} -march=armv8-a+fp16", "a.cc"))
        self.write(".neoncheck.json", {"compilers": ["gcc-12"]})
        self.check(["--compilers=msvc"], [False], f"{gcc} -march=armv8-a+fp16 a.cc")
