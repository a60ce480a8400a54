"""Code that C++ instantiates outside function templates: what is found, and what cannot be seen."""

import re

from harness import A64, CLANG, ROOT, ProjectTest

FIXTURE = ROOT / "tests/fixtures/instantiations.cpp"
START = "#include <arm_neon.h>\nextern int32x4_t v;\n"


class Instantiations(ProjectTest):
    def test_findings_are_on_the_lines_that_clang_refuses(self):
        text = FIXTURE.read_text()
        expected = [(match[1], number) for number, line in enumerate(text.splitlines(), 1)
                    if (match := re.search(r"expect: ([\w-]+)", line))]
        self.assertEqual(self.found(FIXTURE, "--", "-std=c++20"), expected)
        # Missing features show only in generated code, so they are left to the labels.
        clang = self.execute(CLANG, A64, "-std=c++20", "-fsyntax-only", "-ferror-limit=0",
                             "-flax-vector-conversions=none", FIXTURE, status=1)
        refused = {int(line) for line in re.findall(r"cpp:(\d+):\d+: error", clang.stderr)}
        self.assertEqual(refused, {line for rule, line in expected if rule != "missing-feature"})

    def test_a_note_leads_to_the_use(self):
        self.write("a.cc", START +
                   "template <int L> auto lane = [] { return vgetq_lane_s32(v, L); };\n"
                   "int f() { return lane<4>(); }\n")
        [finding] = self.report("a.cc", "--", "-std=c++17")["diagnostics"]
        self.assertEqual([(note["line"], note["message"]) for note in finding["notes"]],
                         [(4, "in the instantiation of lane, used here")])

    def test_what_libclang_hides_is_named(self):
        hidden = [
            "template <class T> T x = vaddq_s32(T(), v); template int32x4_t x<int32x4_t>;",
            "template <class T> struct S { static inline T m = vaddq_s32(T(), v); }; "
            "template struct S<int32x4_t>;",
            "template <class T> struct B { T m = vaddq_s32(T(), v); }; "
            "template <class T> struct D : B<T> {};",
            "template <class T> T w = vaddq_s32(v, v); template int8x16_t w<int8x16_t>;",
            "template <class T> using Sum = decltype(vaddq_s32(T(), v));",
            "template <class T> void f(T a) noexcept(noexcept(vaddq_s32(a, a))) {}",
            "template <class T> concept Adds = requires(T a) { vaddq_s32(a, a); };",
        ]
        shown = [
            "template <class T> T y = vaddq_s32(T(), v); extern template int32x4_t y<int32x4_t>;",
            "template <class T> int32x4_t z = vaddq_s32(v, v); template int32x4_t z<int>;",
            "template <class T> using Plain = decltype(vaddq_s32(v, v));",
            "template <class T> void g(T a) noexcept(sizeof(T) > 1) { vaddq_s32(a, a); }",
            "template <class T> concept Small = requires(T a) { a + a; };",
        ]
        self.write("a.cc", START + "\n".join(hidden + shown) + "\n")
        for _ in "fresh", "cached":
            unread = self.report("a.cc", "--", "-std=c++20", status=0)["unread"]
            self.assertEqual(sorted(each["line"] for each in unread),
                             list(range(3, 3 + len(hidden))))

    def test_units_that_share_a_header_each_get_their_own_verdict(self):
        self.write("h.h", "#pragma once\n" + START +
                   "template <int L> auto lane = [] { return vgetq_lane_s32(v, L); };\n")
        for index in range(5):
            self.write(f"{index}.cc", f'#include "h.h"\nint f() {{ return lane<{index}>(); }}\n')
        self.assertEqual(self.found("-j1", ".", "--", "-std=c++17"), [("immediate-range", 4)])
