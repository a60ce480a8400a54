"""Which fixes are safe, what their edits touch, and what one bad fix costs."""

import os
import re
import unittest

from harness import A64, CLANG, ProjectTest
from samples import HEAD, MISMATCH

MSVC = "--compilers=msvc"
TOKEN = re.compile(r"/\*.*?\*/|//[^\n]*|^[ \t]*#[^\n]*", re.S | re.M)


def applied(text, fix):
    """As an editor would apply the edits of a report."""
    lines = text.split("\n")
    for edit in reversed(fix["edits"]):
        assert edit["line"] == edit["end_line"]
        line = lines[edit["line"] - 1]
        lines[edit["line"] - 1] = (line[:edit["column"] - 1] + edit["text"]
                                   + line[edit["end_column"] - 1:])
    return "\n".join(lines)


class Edits(ProjectTest):
    maxDiff = None
    CASES = {
        "return a+b;": "return vaddq_s32(a, b);",
        "return(a)*(b - a);": "return vmulq_s32(a, vsubq_s32(b, a));",
        "return-a;": "return vnegq_s32(a);",
        "return(u);": "return vreinterpretq_s32_u32((u));",
        "return\\\n(u);": "return vreinterpretq_s32_u32(\\\n(u));",
        "return(int32x4_t)u;": "return vreinterpretq_s32_u32(u);",
        "return a[0]++, u;": "return vreinterpretq_s32_u32((a[0]++, u));",
        "return (g(), a) + b;": "return vaddq_s32((g(), a), b);",
        "return 2 * a << 3;": "return vshlq_n_s32(vmulq_s32(vdupq_n_s32(2), a), 3);",
        "return a >> SHIFT;": "return vshrq_n_s32(a, SHIFT);",
        "return a // one\n + b /* two */\n + a;":
            "return vaddq_s32(vaddq_s32(a, // one\n b), /* two */\n a);",
        "return a +\n b;": "return vaddq_s32(a,\n b);",
        "return (/* one */ int32x4_t /* two */) u;":
            "return vreinterpretq_s32_u32(/* one */  /* two */ u);",
        "a /* one */ += /* two */ b; return a;":
            "a = vaddq_s32(a, /* one */  /* two */ b); return a;",
        "a[1 /* one */] = 7; return a;": "a = vsetq_lane_s32( /* one */ 7, a, 1); return a;",
        "if (a[SHIFT]) a[0] = b[1]; else(a) -= b; return a;":
            "if (vgetq_lane_s32(a, SHIFT)) a = vsetq_lane_s32(vgetq_lane_s32(b, 1), a, 0); "
            "else a = vsubq_s32(a, b); return a;",
        "return a\n#ifdef ALT\n + a\n#endif\n + b;": None,
        "return\n#ifdef ALT\n vabsq_s32(a\n#else\n vmvnq_u32(u\n#endif\n );": None,
        "\n#ifndef ALT\n a += b;\n#endif\n return a;":
            "\n#ifndef ALT\n a = vaddq_s32(a, b);\n#endif\n return a;",
    }

    @staticmethod
    def program(bodies):
        return HEAD + "#define SHIFT 2\nvoid g(void);\n" + "".join(
            f"int32x4_t f{index}(int32x4_t a, int32x4_t b, uint32x4_t u) {{ {body} }}\n"
            for index, body in enumerate(bodies))

    def test_only_the_tokens_that_are_meant_change(self):
        source = self.write("a.c", self.program(self.CASES))
        self.neoncheck("a.c", "--fix", MSVC, status=1)
        self.assertEqual(source.read_text(),
                         self.program(new or old for old, new in self.CASES.items()))
        self.execute(CLANG, A64, "-fsyntax-only", "-DALT", "a.c")

    def test_each_fix_of_a_report_stands_alone(self):
        text = self.program(self.CASES)
        self.write("a.c", text)
        fixes = [fix for finding in self.report("a.c", MSVC)["diagnostics"]
                 for fix in finding["fixes"]]
        self.assertGreater(len(fixes), len(self.CASES))
        variants = [applied(text, fix) for fix in fixes]
        for variant in variants:
            self.assertEqual(TOKEN.findall(variant), TOKEN.findall(text))
        self.write("all.c", "".join(re.sub(r"\bf(?=\d)", f"f{index}_", variant)
                                    for index, variant in enumerate(variants)))
        self.execute(CLANG, A64, "-fsyntax-only", "-Werror=implicit-function-declaration", "all.c")


class Safety(ProjectTest):
    """Each line with a finding ends in what its fixes must be: safe, unsafe or none."""

    maxDiff = None

    def assert_labels(self, name, text, *arguments):
        self.write(name, text)
        found = {}
        for finding in self.report(MSVC, *(arguments or [name]))["diagnostics"]:
            self.assertNotEqual(finding["rule"], "compile-error", finding)
            label = ["unsafe", "safe"][finding["fixes"][0]["safe"]] if finding["fixes"] else "none"
            is_aside = "brace" in finding["message"] or finding["rule"] == "unused-vector"
            if finding["file"] == name and not is_aside:
                found.setdefault(finding["line"], set()).add(label)
        lines = text.splitlines()
        self.assertEqual(
            {lines[number - 1]: " ".join(sorted(labels)) for number, labels in found.items()},
            {line: line.split("// ")[1] for line in lines if "// " in line})

    def test_order_of_evaluation(self):
        self.assert_labels("a.c", HEAD + """
int32x4_t global, opaque(void), *next(void);
int number(void);
static int32x4_t pure(int32x4_t v) { int32x4_t t; t = vabsq_s32(v); return t; }
static int32x4_t bump(void) { global = vabsq_s32(global); return global; }
void f(int32x4_t a, int32x4_t b, int32x4_t c, int32x4_t *p, int32_t *q, int i) {
    int32x4_t *alias = &c, unset, set;
    volatile int32x4_t port;
    a += b; // safe
    a += opaque(); // safe
    a += vld1q_s32(q++); // safe
    p[i] += vld1q_s32(q + i); // safe
    global += pure(global); // safe
    b = pure(a) + pure(b); // safe
    b = *p++ + a; // safe
    a[0] = number(); // safe
    a += (a = b); // unsafe
    a += (a = b, b); // unsafe
    c += opaque(); // unsafe
    c += (*alias = b); // unsafe
    *alias += (c = b); // unsafe
    *p += (vst1q_s32(q, a), b); // unsafe
    p[i] += p[i++]; // unsafe
    global += bump(); // unsafe
    b = opaque() - opaque(); // unsafe
    b = global - bump(); // unsafe
    global[0] = number(); // unsafe
    a[0] = (a = b, 1); // unsafe
    i = port[1]; // unsafe
    unset[0] = 1; // unsafe
    set = a;
    set[0] = 1; // safe
    do set[1] = 1; while (0); // safe
    *p++ += a; // none
    *next() += a; // none
    port += a; // none
    i = a[1] = 2; // none
}
""")

    def test_contraction(self):
        self.assert_labels("a.c", HEAD + """
#define PLUS_C + c
void f(float32x4_t a, float32x4_t b, float32x4_t c, float32x4_t *r) {
    *r = a * b; // safe
    *r = a + b - c; // safe
    *r = (a + b) * c; // safe
    *r = -(a * b); // safe
    *r = vabsq_f32(a * b) + c; // safe
    *r = a * b + c; // unsafe
    *r = c - (a * b); // unsafe
    *r += a * b; // unsafe
    *r = -(a * b) + c; // unsafe
    *r = (float32x4_t)(a * b) + c; // unsafe
    *r = (1 ? a * b : a) + c; // unsafe
    *r = a * b * c + a; // safe unsafe
}
""")

    def test_constant_evaluation_in_c(self):
        self.assert_labels("a.c", HEAD + """
int32x4_t global = (int32x4_t)(uint32x4_t){1}; // unsafe
int32x2_t f(int32x4_t a) {
    static const int32x2_t table = (int32x2_t)0x100000002ULL; // unsafe
    const int32x2_t local = (int32x2_t)0x100000002ULL; // safe
    int32x4_t pair[] = {a + a, a}; // safe
    __typeof__(a + a) same; // unsafe
    int size = sizeof(a + a) + sizeof a[0]; // safe
    return table;
}
""")

    def test_constant_evaluation_and_references_in_cpp(self):
        self.assert_labels("a.cc", HEAD + """
constexpr int32x4_t add(int32x4_t a, int32x4_t b) { return a + b; } // unsafe
constexpr int32x4_t same(uint32x4_t a) { return a; } // unsafe
template <int> constexpr int32x4_t sub(int32x4_t a) { return a - a; } // unsafe
template <int> int32x4_t twice(int32x4_t a) { return a + a; } // safe
template <> int32x4_t twice<2>(int32x4_t a) { return a << 1; } // safe
template <class T> T thrice(T a) { return a * 3; } // none
template int32x4_t thrice(int32x4_t);
constexpr int32x4_t one = {1};
auto anywhere = [](int32x4_t a) { return a + a; }; // unsafe
struct Field { int32x4_t two = one + one; }; // unsafe
struct Made { int32x4_t v; Made(uint32x4_t u) : v(u) {} }; // safe
void defaulted(int32x4_t = one + one); // unsafe
void f(int32x4_t a, uint32x4_t u, uint32x4_t (&many)[2]) {
    auto here = [](int32x4_t v) { return v + v; }; // safe
    a = static_cast<int32x4_t>(a) + reinterpret_cast<int32x4_t>(u); // safe
    static int32x4_t kept = one + one; // unsafe
    reinterpret_cast<int32x4_t &>(u) = a; // none
    for (int32x4_t each : many) {} // none
}
void g() {
    constexpr int32x4_t two = one + one; // unsafe
    auto folded = [](int32x4_t v) { return v * v; }; // unsafe
    constexpr int32x4_t four = folded(two);
}
namespace own { int32x4_t vaddq_s32(int32x4_t a, int32x4_t b) { return a + b; } } // none
""", "a.cc", "--", "-std=c++17")

    def test_other_branches(self):
        self.write("neon_types.h", "typedef int16x8_t Chosen;\n")
        self.assert_labels("a.c", """
#ifndef GUARD
#define GUARD
#include <arm_neon.h>
typedef int16x8_t Plain;
#endif
#if defined(__ARM_NEON) || defined(_M_ARM64)
typedef uint16x8_t U;
typedef int16x8_t S;
#define TYPE int16x8_t
#define STEP 1
#include "neon_types.h"
#else
typedef int __attribute__((vector_size(16))) U, S;
#endif
#ifndef WIDE
typedef int16x8_t Split;
#endif
#ifdef WIDE
typedef int32x4_t Split;
#endif
#ifndef DEFAULT
#define DEFAULT int16x8_t
#endif
#define ALWAYS int16x8_t
typedef S Indirect;
struct Box { S inside; int16x8_t plain; };
S made(void);
void take(S), take_plain(int16x8_t);
Plain plain(Plain a, uint16x8_t u) { return u + u; } // safe
S result(uint16x8_t a) { return a; } // unsafe
int16x8_t value(U a) { return a; } // unsafe
void f(Indirect a, TYPE b, Chosen c, Split d, DEFAULT e, struct Box *box, uint16x8_t u, Plain p) {
    a = a + a; // unsafe
    b = b + b; // unsafe
    c = c + c; // unsafe
    d = d + d; // unsafe
    e = e + e; // unsafe
    p = made() + p; // unsafe
    p = p >> STEP; // unsafe
    p = p >> FROM_FLAG; // none
    p = box->inside + p; // unsafe
    p = box->plain + p; // safe
    p = (S)u; // unsafe
    p = (TYPE)u; // unsafe
    p = (ALWAYS)u; // safe
    u = (uint16x8_t)a; // unsafe
    a = u; // unsafe
    p = u; // safe
    S declared = u; // unsafe
    S listed[] = {u}; // unsafe
    struct Box filled = {u}; // unsafe
    __typeof__(a) copy = p;
    p = copy + p; // unsafe
    take(u); // unsafe
    take_plain(u); // safe
    u = vabdq_u16(a, u); // unsafe
    u = vabdq_u16(p, u); // safe
    p =
#ifdef SCALE
        p *
#endif
        p + p; // unsafe
#if defined __ARM_NEON || defined _M_ARM64
    a = a - a; // safe
#endif
#if defined(__aarch64__) || defined(_M_ARM64)
    b = b - b; // safe
#endif
}
#ifdef WIDE
int32x4_t
#else
int16x8_t
#endif
chosen_result(uint16x8_t a) { return a; } // unsafe
""", "a.c", "--", "-DFROM_FLAG=1")

    def test_a_header_that_is_included_under_a_condition(self):
        start = ("#if defined(__ARM_NEON) || defined(_M_ARM64)\n#include <arm_neon.h>\n"
                 "#else\n{}\n#endif\n")
        code = "int32x4_t f(int32x4_t a) { return a + a; } // "
        own_type = "typedef int int32x4_t __attribute__((vector_size(16)));"
        self.assert_labels("a.c", start.format("#error NEON only") + code + "safe\n")
        self.assert_labels("a.c", start.format(own_type) + code + "unsafe\n")
        self.assert_labels("a.c", start.format('#include "types.h"') + code + "unsafe\n")
        self.assert_labels("a.c", start.format('#include "emulation.h"') + code + "safe\n"
                           "int32x4_t g(void) { return vdupq_n_s32(0); }\n")

    def test_other_units(self):
        self.write("vector.h", HEAD + "typedef int32x4_t vec;\n")
        self.write("scalar.h", HEAD + "typedef int vec;\n")
        self.write("a.c", '#include "vector.h"\n#include "twice.h"\n')
        self.write("b.c", '#include "scalar.h"\n#include "twice.h"\n')
        self.write("c.c", HEAD + 'typedef int32x4_t vec;\n#include "twice.h"\n')
        self.write("d.c", '#define SCALAR\n#include "twice.h"\n')
        code = ("#ifndef SCALAR\n"
                "static int32x4_t half(int32x4_t a) { return a >> 1; } // safe\n"
                "static vec twice(vec a) { return a + a; } // %s\n#endif\n")
        self.assert_labels("twice.h", code % "safe", "a.c", "d.c")
        self.assert_labels("twice.h", code % "unsafe", "a.c", "b.c")
        self.assert_labels("twice.h", code % "unsafe", "c.c")

    def test_results_stay_the_same_where_compilers_fuse_and_order_matters(self):
        source = self.write("a.c", HEAD + """#include <stdio.h>
static int32x4_t total;
static int32x4_t step(void) { total = vaddq_s32(total, vdupq_n_s32(5)); return total; }
__attribute__((noinline)) float32x4_t fused(float32x4_t a, float32x4_t c) { return a * a - c; }
__attribute__((noinline)) float32x4_t negated(float32x4_t a, float32x4_t c) { return -(a * a) + c; }
int main(void) {
    float32x4_t a = vdupq_n_f32(1.0001f), c = a * a;
    total += step();
    total[1] = step()[0];
    printf("%a %a %d %d\\n", fused(a, c)[0], negated(a, c)[0], total[0], total[1]);
}
""")

        def values():
            self.execute(CLANG, A64, "-O1", "-c", "a.c")
            self.execute("aarch64-linux-gnu-gcc", "-static", "a.o", "-o", "a")
            return self.execute("qemu-aarch64", "./a").stdout.split()

        before = values()
        self.neoncheck("a.c", "--fix", MSVC, status=1)
        self.assertIn("c = vmulq_f32(a, a)", source.read_text())
        self.assertEqual(values(), before)
        self.neoncheck("a.c", "--fix", "--unsafe-fixes", MSVC, status=0)
        after = values()
        self.assertNotEqual(after[0], before[0])
        self.assertNotEqual(after[2], before[2])


class BadFixes(ProjectTest):
    def test_one_costs_only_itself(self):
        good = [MISMATCH.replace(" add(", f" add{index}(") for index in range(6)]
        bad = "static const int32x2_t table = (int32x2_t)0x100000002ULL;\n"
        source = self.write("a.c", HEAD + "".join(good[:2]) + bad + "".join(good[2:]))
        other = self.write("b.c", HEAD + MISMATCH)
        result = self.neoncheck("a.c", "b.c", "--fix", "--unsafe-fixes", MSVC, status=1)
        self.assertIn('a.c:4: the fix "call vcreate_s32" was left out', result.stderr)
        self.assertIn("fixed 7 findings in 2 files", result.stderr)
        self.assertIn(bad, source.read_text())
        self.assertEqual((source.read_text() + other.read_text()).count("vreinterpret"), 7)

    def test_units_that_want_opposite_things(self):
        text = HEAD + "static inline int16x8_t f(V a) { return a; }\n"
        header = self.write("h.h", text)
        self.write("a.c", HEAD + 'typedef uint16x8_t V;\n#include "h.h"\n')
        other = self.write("b.c", HEAD + 'typedef int16x8_t V;\n#include "h.h"\n' + MISMATCH)
        result = self.neoncheck("a.c", "b.c", "--fix", "--unsafe-fixes", status=1)
        self.assertRegex(result.stderr, "h.h:2: .* with it b.c has a new finding")
        self.assertEqual(header.read_text(), text)
        self.assertIn("vreinterpret", other.read_text())


class Identity(ProjectTest):
    def setUp(self):
        super().setUp()
        self.source = self.write("a.c", HEAD + MISMATCH)

    def assert_fixed(self, *names):
        self.neoncheck("a.c", *names, "--fix", status=0)
        self.assertEqual(self.source.read_text().count("vreinterpret"), 1)

    def test_hard_links(self):
        os.link(self.source, self.folder / "b.c")
        self.assert_fixed("b.c")
        self.assertTrue(self.source.samefile(self.folder / "b.c"))

    def test_extended_attributes(self):
        try:
            os.setxattr(self.source, "user.origin", b"upstream")
        except OSError:
            self.skipTest("the file system has no extended attributes")
        self.assert_fixed()
        self.assertEqual(os.getxattr(self.source, "user.origin"), b"upstream")

    @unittest.skipIf(os.geteuid() != 0, "only root can give a file away")
    def test_owner(self):
        os.chown(self.source, 1234, 4321)
        self.assert_fixed()
        self.assertEqual((self.source.stat().st_uid, self.source.stat().st_gid), (1234, 4321))

    def test_a_read_only_file_costs_only_itself(self):
        locked = self.write("b.c", HEAD + MISMATCH)
        locked.chmod(0o444)
        result = self.neoncheck("a.c", "b.c", "--fix", status=2)
        self.assertIn("b.c was not fixed: it is read-only", result.stderr)
        self.assertIn("fixed 1 finding in 1 file", result.stderr)
        self.assertEqual(locked.read_text(), HEAD + MISMATCH)
