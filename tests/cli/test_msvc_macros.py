"""A pass as MSVC takes the branches that Microsoft's page of predefined macros implies."""

from harness import ProjectTest

HEAD = "#include <arm_neon.h>\n"
FAULT = "int f{}(int32x4_t v) {{ return v[0]; }}\n"
C_HEADERS = ("assert.h complex.h ctype.h errno.h fcntl.h fenv.h float.h inttypes.h limits.h math.h "
             "pthread.h setjmp.h signal.h stdarg.h stddef.h stdint.h stdio.h stdlib.h string.h "
             "sys/stat.h time.h unistd.h wchar.h arm_acle.h").split()


class MacroTest(ProjectTest):
    def holding(self, conditions, *arguments, name="a.c"):
        self.write(name, HEAD + "".join(f"#if {condition}\n{FAULT.format(number)}#endif\n"
                                        for number, condition in enumerate(conditions)))
        lines = [line for _, line in self.found("--compilers=msvc", name, *arguments)]
        return [conditions[line // 3 - 1] for line in lines]

    def test_each_architecture(self):
        common = ["_WIN32", "_MSC_VER >= 1930", "_MSC_FULL_VER / 100000 == _MSC_VER", "_MT"]
        wide, narrow = ["_WIN64", "_M_ARM64"], ["_M_ARM == 7", "_M_ARM_FP >= 30"]
        never = [f"defined {name}" for name in (
            "__aarch64__ __arm__ __linux__ __unix__ __ELF__ __LP64__ __GNUC__ __clang__ __ARM_NEON "
            "__ARM_NEON__ __ARM_FEATURE_FMA __ARM_FEATURE_DOTPROD __SIZEOF_INT128__ __APPLE__ "
            "_MSVC_LANG _M_X64").split()]
        every = common + wide + narrow + never
        for target, own in ("armv8.4-a", wide), ("apple-m1", wide), ("armv7-a", narrow):
            with self.subTest(target):
                self.assertEqual(self.holding(every, f"--for={target}"), common + own)

    def test_cxx_and_the_users_own_macros(self):
        conditions = ["_MSVC_LANG == 201703", "__ARM_NEON", "_MSC_VER == 1929", "_WIN32"]
        self.assertEqual(self.holding(conditions, "--", "-std=c++17", "-D__ARM_NEON",
                                      "-D_MSC_VER=1929", "-U_WIN32", name="a.cpp"), conditions[:3])

    def test_a_macro_that_the_file_defines_outlasts_the_headers(self):
        self.write("a.c", f"#ifdef _M_ARM64\n#define __aarch64__ 1\n#endif\n{HEAD}"
                          f"#if __aarch64__ && _WIN32\n{FAULT.format(0)}#endif\n")
        self.assertEqual(self.found("--compilers=msvc", "a.c"), [("vector-extension", 6)])

    def test_system_headers_still_parse(self):
        includes = "".join(f"#include <{name}>\n" for name in C_HEADERS)
        body = ("#ifdef _WIN32\n#include <windows.h>\n#include <intrin.h>\n"
                "typedef char wide[sizeof(int64_t) == 8 && sizeof(uintptr_t) == sizeof(void *) ? "
                "1 : -1];\nDWORD f(int32x4_t v, wide w, FILE *s, struct stat *t) { return "
                "_CountLeadingZeros(vmaxq_s32(v, v)[0] + t->st_size + FIRST); }\n#endif\n")
        self.write("a.c", includes + HEAD + body.replace("FIRST", "w[0]"))
        self.write("b.cpp", includes + HEAD + "#include <algorithm>\n#include <memory>\n"
                   "#include <vector>\n" + body.replace("FIRST", "std::vector<int>(1)[0]"))
        for options in [], ["--host-headers"]:
            with self.subTest(options):
                arguments = ["--compilers=msvc", "--for=armv7-a,armv8-a", "a.c", "b.cpp", *options]
                found = self.report(*arguments, status=1)["diagnostics"]
                self.assertEqual([(each["rule"], len(each["targets"])) for each in found],
                                 [("vector-extension", 2)] * 2)
                self.assertEqual(self.neoncheck(*arguments).stderr, "")

    def test_code_that_was_not_judged_is_mentioned(self):
        self.write("a.c", f"#ifdef __ARM_NEON\n{HEAD}"
                          "int f(int32x4_t v) { return vaddvq_s32(v); }\n#endif\n")
        self.assertIn("leaves out all the NEON code",
                      self.neoncheck("--compilers=msvc", "a.c", status=0).stdout)
        self.write("a.c", HEAD + "#ifdef _MSC_VER\n"
                   "int f(int32x4_t v) { return vaddq_s32(v, v).n128_i32[0]; }\n#endif\n")
        self.assertRegex(self.neoncheck("--compilers=msvc", "a.c", status=0).stdout,
                         "a.c:3:.*beyond our model.*unread")

    def test_a_project_may_supply_the_missing_types(self):
        self.write("a.c", HEAD + "#ifdef _MSC_VER\ntypedef uint16_t float16_t;\n"
                   "typedef uint16_t __fp16;\n#endif\nfloat16_t a;\n__fp16 b;\n")
        self.assertEqual(self.found("--compilers=msvc", "a.c", status=0), [])

    def test_faults_in_a_branch_that_only_msvc_takes(self):
        self.write("a.c", HEAD + "#ifdef _M_ARM64\nint32_t few[2];\n"
                   "int f(int32x4_t v) { return vgetq_lane_s32(v, 4); }\n"
                   "void g(int32x4_t v) { vst1q_s32(few, v); }\n"
                   "void h(int32x4_t v) { vaddq_s32(v); }\n#endif\n")
        self.assertEqual(self.found("--compilers=msvc", "a.c"),
                         [("immediate-range", 4), ("buffer-overrun", 5), ("argument-count", 6)])
