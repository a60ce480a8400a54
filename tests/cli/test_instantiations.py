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

    def test_what_libclang_hides_is_judged(self):
        """Each form is instantiated for a type T and a lane L."""
        call = "[] { return vgetq_lane_s32(T(), L); }()"
        forms = [
            f"template <class T, int L> int x = {call}; template int x<@>;",
            "template <class T, int L> int32x4_t x = vaddq_s32(T(), v); template int32x4_t x<@>;",
            "template <class T, int L> T x = vaddq_s32(v, v); template $ x<@>;",
            "template <class T, int L> struct S { static inline auto m = vaddq_s32(T(), v); };\n"
            "template struct S<@>;",
            f"template <class T, int L> struct B {{ int m = {call}; }};\n"
            "template <class T, int L> struct D : B<T, L> {};\nD<@> d;",
            "template <class T, int L> using Sum = decltype(vaddq_s32(T(), v));\nSum<@> s;",
            "template <class T, int L> void f() noexcept(noexcept(vaddq_s32(T(), v))) {}\n"
            "void g() { f<@>(); }",
        ]
        cases = [("int32x4_t", 3, []), ("uint32x4_t", 3, ["vector-type-mismatch"]),
                 ("int32x4_t", 4, ["immediate-range"])]
        for form in forms:
            for vector, lane, rules in cases if call in form else cases[:2]:
                text = form.replace("@", f"{vector}, {lane}").replace("$", vector)
                with self.subTest(text):
                    self.write("a.cc", START + text + "\n")
                    report = self.report("a.cc", "--", "-std=c++20")
                    self.assertEqual([d["rule"] for d in report["diagnostics"]], rules)
                    self.assertEqual(report["unread"], [])

    def test_a_requirement_is_counted_as_unread(self):
        self.write("a.cc", START + "template <class T> concept Small = requires(T a) { a + a; };\n"
                   "template <class T> concept Adds = requires(T a) { vaddq_s32(a, a); };\n")
        for _ in "fresh", "cached":
            unread = self.report("a.cc", "--", "-std=c++20", status=0)["unread"]
            self.assertEqual([each["line"] for each in unread], [4])

    def test_a_hidden_call_may_convert_where_the_flags_permit_it(self):
        self.write("a.cc", START + "template <class T> using Sum = decltype(vaddq_s32(T(), v));\n"
                   "Sum<uint32x4_t> s;\n")
        self.assertEqual(self.found("a.cc", "--", "-flax-vector-conversions"), [])

    def test_units_that_share_a_header_each_get_their_own_verdict(self):
        self.write("h.h", "#pragma once\n" + START +
                   "template <int L> auto lane = [] { return vgetq_lane_s32(v, L); };\n")
        for index in range(5):
            self.write(f"{index}.cc", f'#include "h.h"\nint f() {{ return lane<{index}>(); }}\n')
        self.assertEqual(self.found("-j1", ".", "--", "-std=c++17"), [("immediate-range", 4)])
