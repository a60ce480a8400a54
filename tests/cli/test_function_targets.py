"""Flags and target attributes give a function the features that real Clang gives it."""

import re

from harness import A32, A64, CLANG, CLANG_MAJOR, ProjectTest

# Builtins, because a file that includes no header compiles at once.
VECTOR = "typedef signed char V __attribute__((vector_size(16)));"
CALLS = {
    "aes": "__builtin_neon_vaeseq_u8(v, v, 48)",
    "dotprod": "__builtin_neon_vdotq_s32(v, v, v, 34)",
    "fullfp16": "__builtin_neon_vabsq_f16(v, 40)",
    "i8mm": "__builtin_neon_vmmlaq_s32(v, v, v, 34)",
    "v8.1a": "__builtin_neon_vqrdmlahq_s16(v, v, v, 33)",
}
A64_CALLS = {**CALLS, "sha3": "__builtin_neon_veor3q_u8(v, v, v, 48)",
             "fp16fml": "__builtin_neon_vfmlalq_low_f16(v, v, v, 41)"}

A64_FLAGS = ["-march=armv8-a+rdm", "-march=armv8.4-a+fp16+crypto", "-march=armv8.6-a+noi8mm",
             "-mcpu=cortex-a76+nocrypto", "-mcpu=neoverse-v1", "-march=armv9-a -mbig-endian",
             "--target=arm64-apple-macos", "--target=aarch64-linux-android",
             "-Xclang -target-feature -Xclang +dotprod"]
A32_FLAGS = ["-march=armv7-a -mfpu=neon -mthumb", "-march=armv8-a", "-mcpu=cortex-a55",
             "-march=armv8.2-a+dotprod+fp16 -mfpu=neon-fp-armv8"]
A64_ATTRIBUTES = ["+dotprod", "dotprod,aes", "+crypto+fp16fml", "sha3", "+sve2", "+rdm", "v8.1a",
                  "arch=armv8.2-a+fp16", "arch=armv8-a", "arch=armv8.6-a+nodotprod",
                  "+nodotprod", "no-dotprod", "tune=neoverse-v1", "+nothing+i8mm"]
A32_ATTRIBUTES = ["dotprod", "aes", "fullfp16,i8mm", "v8.1a", "thumb"]

PLACES = """
#define TARGET(text) __attribute__((target(text)))
#define SCOPED [[gnu::target("+dot" "prod")]]
#define DOT { return __builtin_neon_vdotq_s32(v, v, v, 34); }
TARGET("+dotprod") V by_macro(V v) DOT
SCOPED V scoped(V v) DOT
__attribute__((noinline, __target__("dotprod"))) V underscores(V v) DOT
TARGET("+aes") TARGET("+dotprod") V second_of_two(V v) DOT
V declared(V v); TARGET("+dotprod") V declared(V v); V declared(V v) DOT
struct S { TARGET("+dotprod") V member(V v); }; V S::member(V v) DOT
template <int> TARGET("+dotprod") V generic(V v) DOT template V generic<1>(V);
template <int> V plain(V v) DOT V use_plain(V v) { return plain<1>(v); }
TARGET("+dotprod") V outer(V w) { return [](V v) DOT(w); }
V inner(V w) { return [](V v) TARGET("+dotprod") DOT(w); }
V target(V v) DOT
#pragma clang attribute push(TARGET("+dotprod"), apply_to = function)
V by_pragma(V v) DOT
template <class T> V pragma_template(V v) DOT V use_it(V v) { return pragma_template<int>(v); }
V pragma_lambda(V w) { return [](V v) DOT(w); }
#pragma clang attribute pop
V after_pragma(V v) DOT
"""

VERSIONS = """
#define DOT { return __builtin_neon_vdotq_s32(v, v, v, 34); }
__attribute__((target_version("dotprod+sha3"))) V f(V v) DOT
__attribute__((target_version("sha3"))) V f(V v) DOT
__attribute__((target_version("default"))) V f(V v) DOT
V use(V v) { return f(v); }
"""


class FunctionTargets(ProjectTest):
    def assert_reported(self, lines, name, flags):
        self.assertEqual(self.found(name, "--", *flags),
                         [("missing-feature", line) for line in sorted(lines)])

    def compare_features(self, attributes, calls, flags):
        """Clang stops at the first faulty function, so this reads each one's features from IR."""
        heads = [f'__attribute__((target("{text}")))' if text else "" for text in attributes]
        self.write("empty.c", "".join(f"{head} void f{n}(void) {{}}\n"
                                      for n, head in enumerate(heads)))
        code = self.execute(CLANG, *flags, "-S", "-emit-llvm", "empty.c", "-o", "-").stdout
        groups = dict(re.findall(r'attributes (#\d+) .*"target-features"="([^"]*)"', code))
        enabled = [groups[group].split(",") for group in re.findall(r"@f\d+\(\) (#\d+)", code)]
        lines, rejected = [VECTOR], []
        for head, features in zip(heads, enabled, strict=True):
            for feature, call in calls.items():
                lines.append(f"{head} V f{len(lines)}(V v) {{ return {call}; }}")
                rejected += [] if f"+{feature}" in features else [len(lines)]
        self.write("a.c", "\n".join(lines))
        self.assert_reported(rejected, "a.c", flags)

    def compare_errors(self, source, name, flags):
        """Empties each function that Clang rejects, until it rejects none."""
        lines, rejected = (VECTOR + source).splitlines(), []
        while True:
            self.write(name, "\n".join(lines))
            result = self.execute(CLANG, *flags, "-c", name, status=None)
            if result.returncode == 0:
                break
            line = int(re.search(r":(\d+):\d+: error: .*needs target", result.stderr)[1])
            self.assertNotIn(line, rejected)
            rejected.append(line)
            lines[line - 1] = lines[line - 1].replace("DOT", "{ return v; }")
        self.write(name, VECTOR + source)
        self.assert_reported(rejected, name, flags)
        return len(rejected)

    def test_flags(self):
        for triple, choices, calls in ((A64, A64_FLAGS, A64_CALLS), (A32, A32_FLAGS, CALLS)):
            for flags in choices:
                with self.subTest(flags):
                    self.compare_features([""], calls, [triple, *flags.split()])

    def test_attributes(self):
        later = ["cpu=cortex-a76", "+sve2-aes", "arch=armv8.4-a+fp16"] if CLANG_MAJOR > 16 else []
        for flags in ("-march=armv8-a", "-march=armv8.2-a+dotprod"):
            self.compare_features(A64_ATTRIBUTES + later, A64_CALLS, [A64, flags])
        self.compare_features(A32_ATTRIBUTES, CALLS, [A32, "-march=armv8-a", "-mfpu=neon-fp-armv8"])

    def test_places_of_an_attribute(self):
        self.assertEqual(self.compare_errors(PLACES, "a.cpp", [A64, "-std=c++17"]), 5)

    def test_versions(self):
        self.assertEqual(self.compare_errors(VERSIONS, "a.c", [A64, "--rtlib=compiler-rt"]), 2)

    def test_a_clone_has_only_what_the_default_has(self):
        self.write("a.c", f'{VECTOR}\n__attribute__((target_clones("dotprod", "default")))\n'
                          f'V f(V v) {{ return {CALLS["dotprod"]}; }}\nV g(V v) {{ return f(v); }}')
        flags = [A64, "--rtlib=compiler-rt"]
        clang = self.execute(CLANG, *flags, "-fno-crash-diagnostics", "-c", "a.c", status=None)
        self.assertRegex(clang.stderr, "Cannot select|needs target")
        self.assert_reported([3], "a.c", flags)

    def test_no_architecture_is_advised_against_general_registers_only(self):
        self.write("a.c", "#include <arm_neon.h>\nvoid f(void) { (void)vdup_n_u8(0); }\n")
        finding = self.report("a.c", "--", "-mgeneral-regs-only")["diagnostics"][0]
        self.assertRegex(finding["help"], "^compile without -mgeneral-regs-only")
