"""Files that open with the same lines share a precompiled prefix, which must change no result."""

import resource

from harness import ProjectTest

COMMON = """\
#ifndef COMMON_H
#define COMMON_H
#include <stdlib.h>
#include <arm_neon.h>
#define HALVE(v, n) vshrq_n_u8(v, n)
#define HAVE_KERNELS 1
#if 0
#define __ARM_FEATURE_OURS 1
#endif
static inline uint8x16_t twice(uint8x16_t v) { return vaddq_u8(v, v); }
__attribute__((target("dotprod"))) static inline uint32x4_t dot(uint32x4_t s, uint8x16_t v) {
    return vdotq_u32(s, v, v);
}
static inline uint32x4_t wrapped(uint32x4_t s, uint8x16_t v) { return dot(s, v); }
#ifdef __cplusplus
template <int N> uint8x16_t shifted(uint8x16_t v) { return vshlq_n_u8(v, N); }
#endif
#endif
"""
BODIES = [
    "uint8x16_t NAME(uint8x16_t v) { return twice(v); }",
    "uint8x16_t NAME(uint8x16_t v) { return HALVE(v, 1); }",
    "uint8x16_t NAME(uint8x16_t v) { return vshlq_n_u8(twice(v), 2); }",
    "uint8x16_t NAME(uint8x16_t v) { return vshlq_n_u8(v, 8); }",
    "uint8x16_t NAME(uint8x16_t v) { return HALVE(v, 9); }",
    "uint8x16_t NAME(int8x16_t v) { return twice(v); }",
    "uint8x16_t NAME(uint8x16_t v) { return vadq_u8(v, v); }",
    "uint32x4_t NAME(uint32x4_t s, uint8x16_t v) { return wrapped(s, v); }",
    "float vaddv_f32(float32x2_t v) { return v[0]; }",
    "#if defined(HAVE_KERNELS) && defined(__ARM_NEON__)\n#define USE_NEON 1\n#endif",
    "#ifdef __ARM_FEATURE_OURS\n#endif",
    "#ifdef __cplusplus\nuint8x16_t NAME(uint8x16_t v) { return shifted<7>(v); }\n#endif",
    "#ifdef __cplusplus\nuint8x16_t NAME(uint8x16_t v) { return shifted<8>(v); }\n#endif",
    "#if HAVE_KERNELS == 1 && __ARM_ARCH >= 7 && __ARM_NEON__\n#define USE_NEON 1\n#endif",
]
DISPATCH = """\
#pragma once
#include <arm_neon.h>
#include <sys/auxv.h>
void kernel();
static bool has_dot();
static bool checked;
struct Always { Always() { kernel(); } };
inline void when_detected() { if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) kernel(); }
inline void by_helper() { if (has_dot()) kernel(); }
inline void unused() { kernel(); }
"""
# Those named "bad" reach the kernel on a CPU that lacks its feature.
CALLERS = {
    "idle": "void NAME() {}",
    "guarded": "void NAME() { when_detected(); }",
    "bad_constructor": "void NAME() { Always object; }",
    "helper": "static bool has_dot() { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }\n"
              "void NAME() { by_helper(); }",
    "bad_helper": "static bool has_dot() { return getauxval(AT_HWCAP) & HWCAP_AES; }\n"
                  "void NAME() { by_helper(); }",
    "bad_variable": "void NAME() { checked = getauxval(AT_HWCAP) & HWCAP_AES;\n"
                    "    if (checked) kernel(); }",
}
BY_COMPILER = """\
#include <arm_neon.h>
#include <string.h>
#if defined(_MSC_VER)
#define LOAD(p) ((uint8x8_t)vld1_u16((uint16_t *)p))
#elif defined(__clang__)
#define LOAD(p) vld1_u8(p)
#else
#define LOAD(p) vld1_u8_x2(p).val[0]
#endif
"""


def without_room():
    """Keeps the program from saving a prefix."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))


class SharedPrefix(ProjectTest):
    def write_project(self, suffix):
        self.write("common.h", COMMON)
        names = [f"f{number:02}{suffix}" for number in range(len(BODIES))]
        for name, body in zip(names, BODIES):
            self.write(name, f'\ufeff/* {name} */\r\n#define SPEED 1\n#include "common.h" // all\n'
                             f'{body.replace("NAME", name[:3])}\n')
        return names

    def idle(self, suffix, opening):
        """A prefix is made only if several files are still to come."""
        return [self.write(f"z{number}{suffix}", opening).name for number in range(4)]

    def assert_same_together_and_alone(self, suffix):
        names = self.write_project(suffix)
        options = ["--no-cache", "--jobs=1", "--baseline=armv8-a"]
        alone = [self.report(*options, name) for name in names]
        together = self.report(*options, *names)
        self.assertCountEqual(together["diagnostics"], [d for r in alone for d in r["diagnostics"]])
        self.assertEqual(together["summary"]["calls"], sum(r["summary"]["calls"] for r in alone))
        self.assertLessEqual(
            {"immediate-range", "vector-type-mismatch", "unknown-intrinsic", "unguarded-call",
             "intrinsic-redefined", "feature-macro"}, {d["rule"] for d in together["diagnostics"]})

    def test_c(self):
        self.assert_same_together_and_alone(".c")

    def test_cpp(self):
        self.assert_same_together_and_alone(".cpp")

    def test_cached_results_follow_an_edit_to_a_header_of_the_prefix(self):
        names = [f"g{number}.c" for number in range(6)]
        self.write("shift.h", "#include <arm_neon.h>\nenum { SHIFT = 7 };\n")
        for name in names:
            self.write(name, '#include "shift.h"\n'
                             "static uint8x8_t f(uint8x8_t v) { return vshl_n_u8(v, SHIFT); }\n")
        self.assertEqual(self.found("--jobs=1", *names), [])
        self.write("shift.h", "#include <arm_neon.h>\nenum { SHIFT = 8 };\n")
        self.assertEqual(self.found("--jobs=1", *names), [("immediate-range", 2)] * 6)

    def test_a_prefix_that_cannot_be_saved_is_done_without(self):
        names = self.write_project(".c")[:3] + ["f10.c", "f11.c", "f12.c"]
        arguments = ["--no-cache", "--jobs=1", *names]
        cramped = self.report(*arguments, status=0, preexec_fn=without_room)
        self.assertEqual(cramped, self.report(*arguments))

    def test_the_gate_follows_calls_through_the_prefix(self):
        self.write("dispatch.h", DISPATCH)
        self.write("kernel.cpp", '#include <arm_neon.h>\nuint32x4_t sum; uint8x16_t bytes;\n'
                   '__attribute__((target("dotprod"))) void kernel() {\n'
                   "    sum = vdotq_u32(sum, bytes, bytes);\n}\n")
        for name in "ab":
            self.write(f"{name}.cpp", f'#include "dispatch.h"\nvoid {name}() {{}}\n')
        for name, body in CALLERS.items():
            with self.subTest(name):
                self.write("c.cpp", f'#include "dispatch.h"\n{body.replace("NAME", name)}\n')
                arguments = ["--no-cache", "--jobs=1", "--baseline=armv8-a",
                             "a.cpp", "b.cpp", "c.cpp", "kernel.cpp",
                             *self.idle(".cpp", '#include "dispatch.h"\n')]
                report = self.report(*arguments)
                self.assertEqual([d["rule"] for d in report["diagnostics"]],
                                 ["unguarded-call"] * name.startswith("bad"))
                self.assertEqual(report, self.report("--no-shortcuts", *arguments))

    def test_each_compiler_has_a_prefix_of_its_own(self):
        self.write("load.h", BY_COMPILER)
        names = [f"g{number}.c" for number in range(6)]
        for name in names[:-1]:
            self.write(name, '#include "load.h"\nuint8x8_t f(uint8_t *p) { return vld1_u8(p); }\n')
        self.write(names[-1], '#include "load.h"\nuint8x8_t f(uint8_t *p) { return LOAD(p); }\n')
        for compiler, rule in ("gcc-12", "gcc-unavailable"), ("msvc", "vector-extension"):
            with self.subTest(compiler):
                arguments = ["--no-cache", "--jobs=1", "--for=armv7-a", f"--compilers={compiler}"]
                report = self.report(*arguments, *names)
                self.assertEqual([d["rule"] for d in report["diagnostics"]], [rule])
                self.assertEqual(report, self.report(*arguments, *names, preexec_fn=without_room))
