"""Generates projects whose files share headers, macros and pragmas, to tempt every shortcut.

Each piece is a pair: text for a shared header, and text for a unit whose verdict turns on what that
header left behind. `@` stands for a name of the piece's own.
"""

import random

LANE = "int @f(int32x4_t v) { return vgetq_lane_s32(v, %s); }\n"
BAD_IF = "#if %s\n" + LANE.replace("%s", "4") + "#endif\n"
PRAGMA = "#define @DO(x) _Pragma(#x)\n"
DOT = "int32x4_t @d(int32x4_t a, int8x16_t b) { return vdotq_s32(a, b, b); }\n"
UNDECLARED = "#ifndef __cplusplus\nint @u(void) { return @undeclared(); }\n#endif\n"
IGNORE = '#pragma GCC diagnostic ignored "-Wimplicit-function-declaration"\n'
POP = '#pragma pop_macro("@L")\n' + LANE % "@L"
PACKED = "struct @s { char c; int i; };\n" + LANE % "sizeof(struct @s) - 4"
CAT = "#define @CAT(a, b) a##b\n"


def pushed(how):
    return f"#define @L 7\n{how}\n#undef @L\n#define @L 0\n", POP


# State that a precompiled header must keep, or else not be used.
STATE = {
    "push_macro": pushed('#pragma push_macro("@L")'),
    "_Pragma": pushed(r'_Pragma("push_macro(\"@L\")")'),
    "pragma from a macro": pushed(PRAGMA + '@DO(push_macro("@L"))'),
    "pasted pragma": pushed(PRAGMA + CAT + '#define @X(x) @DO(x)\n@X(@CAT(push_, macro)("@L"))'),
    "pasted _Pragma": pushed(CAT + r'@CAT(_Pra, gma)("push_macro(\"@L\")")'),
    "spliced pragma": pushed('#pra\\\ngma push_\\\nmacro("@L")'),
    "digraph": pushed('%:pragma push_macro("@L")'),
    "skipped pop": pushed('#pragma push_macro("@L")\n#if 0\n#pragma pop_macro("@L")\n#endif'),
    "pop in a comment": pushed('#pragma push_macro("@L")\n/*\n#pragma pop_macro("@L")\n*/'),
    "pop before push": pushed('#pragma pop_macro("@L")\n#pragma push_macro("@L")'),
    "balanced": ('#define @L 7\n#pragma push_macro("@L")\n#undef @L\n#pragma pop_macro("@L")\n',
                 LANE % "@L"),
    "undefined flag": ("#undef FROM_FLAG\n", BAD_IF % "!defined FROM_FLAG"),
    "undefined builtin": ("#undef __ARM_ALIGN_MAX_STACK_PWR\n",
                          BAD_IF % "!defined __ARM_ALIGN_MAX_STACK_PWR"),
    "read again": ("#ifdef @AGAIN\n#if __ARM_FEATURE_DOTPRODUCT\n#endif\n#endif\n",
                   '#define @AGAIN\n#include "shared.h"\n' + LANE % "4"),
    "counter": ("enum { @a = __COUNTER__, @b = __COUNTER__ };\n", LANE % "__COUNTER__ + 4"),
    "base file": ("enum { @size = sizeof __BASE_FILE__ };\n",
                  LANE % "@size == sizeof __FILE__ ? 4 : 0"),
    "include level": ("enum { @level = __INCLUDE_LEVEL__ };\n", LANE % "@level + 3"),
    "line": ('#line 900 "elsewhere.h"\nenum { @line = __LINE__ };\n', LANE % "@line + __LINE__"),
    "poison": ("#pragma GCC poison @banned\n", "int @banned;\n"),
    "final macro": ('#define @M 1\n#pragma clang deprecated(@M)\n'
                    '#pragma clang diagnostic error "-Wdeprecated-pragma"\n', "int @i = @M;\n"),
    "silenced": (IGNORE, UNDECLARED),
    "silenced above a push": ("#pragma GCC diagnostic push\n" + IGNORE,
                              "#pragma GCC diagnostic pop\n" + UNDECLARED),
    "push from a macro": (PRAGMA + "@DO(GCC diagnostic push)\n" + IGNORE,
                          "#pragma GCC diagnostic pop\n" + UNDECLARED),
    "raised": ('#pragma GCC diagnostic error "-Wunused-variable"\n', "void @v(void) { int i; }\n"),
    "pack": ("#pragma pack(push, 2)\n#pragma pack(push, 8)\n", "#pragma pack(pop)\n" + PACKED
             + "#pragma pack(pop)\n"),
    "visibility": ("#pragma GCC visibility push(hidden)\n", "#pragma GCC visibility pop\n"),
    "attribute": ('#pragma clang attribute push(__attribute__((target("dotprod"))), '
                  "apply_to = function)\n", DOT + "#pragma clang attribute pop\n"),
    "GCC target": ('#pragma GCC push_options\n#pragma GCC target("+dotprod")\n',
                   DOT + "#pragma GCC pop_options\n"),
    "float_control": ("#pragma float_control(precise, on, push)\n", "#pragma float_control(pop)\n"),
    "FP_CONTRACT": ("#pragma STDC FP_CONTRACT OFF\n",
                    "float32x4_t @m(float32x4_t a) { return a * a + a; }\n"),
    "renamed symbol": ("#pragma redefine_extname @old @d\n",
                       '__attribute__((target("dotprod"))) ' + DOT),
    "open namespace": ("#ifdef __cplusplus\nnamespace @n {\n#endif\n",
                       LANE % "4" + "#ifdef __cplusplus\n}\n#endif\n"),
    "template": ("#ifdef __cplusplus\ntemplate <int N> int @t(int32x4_t);\n"
                 "inline int @use(int32x4_t v) { return @t<4>(v); }\n#endif\n",
                 "#ifdef __cplusplus\n"
                 "template <int N> int @t(int32x4_t v) { return vgetq_lane_s32(v, N); }\n#endif\n"),
}

KERNEL = ('#include <sys/auxv.h>\nstatic int32x4_t @sum;\nstatic int8x16_t @bytes;\n'
          '__attribute__((target("dotprod"))) static void @kernel(void) {\n'
          "    @sum = vdotq_s32(@sum, @bytes, @bytes);\n}\n")
HAS_DOT = "(getauxval(AT_HWCAP) & HWCAP_ASIMDDP)"
RUN = "void @entry(void) { @run(); }\n"

# A function of the header, whose verdict at the gate turns on what the unit adds.
DISPATCH = {
    "later definition": (KERNEL + "static int @ok(void);\n"
                         "static inline void @run(void) { if (@ok()) @kernel(); }\n",
                         f"static int @ok(void) {{ return !!{HAS_DOT}; }}\n" + RUN),
    "later initialiser": (KERNEL + "extern const int @ok;\n"
                          "static inline void @run(void) { if (@ok) @kernel(); }\n",
                          "const int @ok = 0;\n" + RUN),
    "later noreturn": (KERNEL + "void @stop(void);\n"
                       f"static inline void @run(void) {{ if (!{HAS_DOT}) @stop(); @kernel(); }}\n",
                       "__attribute__((noreturn)) void @stop(void);\n" + RUN),
    "later symbol": (KERNEL + "void @far(void);\nstatic inline void @run(void) { @far(); }\n",
                     "static void @other(void);\nvoid @far(void) { @kernel(); }\n" + RUN),
    "later attribute": (KERNEL + "static inline void @run(void) { @kernel(); }\n",
                        "__attribute__((used)) static inline void @run(void);\n"),
    "lambda in each": (KERNEL + "#ifdef __cplusplus\nstatic auto @one = [] { @kernel(); };\n"
                       "#endif\n",
                       "#ifdef __cplusplus\nstatic auto @two = [] {};\n"
                       "void @entry() { @two(); }\n#endif\n"),
    "later override": (KERNEL + "#ifdef __cplusplus\nstruct @base { virtual void run() {} };\n"
                       "inline void @call(@base &b) { b.run(); }\n#endif\n",
                       "#ifdef __cplusplus\nstruct @d : @base { void run() { @kernel(); } };\n"
                       "void @entry() { @d d; @call(d); }\n#endif\n"),
}

# Names that no search of the text finds.
NAMES = {
    "pasted call": (CAT, "int @f(int32x4_t v) { return @CAT(vgetq_la, ne_s32)(v, 4); }\n"),
    "pasted and silenced": (CAT + IGNORE,
                            "int @f(int32x4_t v) { return @CAT(v, addvq_s32)(v); }\n"),
    "pasted test": (CAT + "#define @HAS(x) defined x##8\n", BAD_IF % "@HAS(vgetq_lane_s)"),
    "spliced test": ("", BAD_IF % "defined vgetq_la\\\nne_u16"),
    "pasted twin": (CAT, "static int @CAT(vmax, vq_s32)(int32x4_t v) { return 1; }\n"),
    "pasted beside an overload": (CAT, "#ifdef __cplusplus\n"
                                  "template <class... T> int32x4_t @CAT(vdo, tq_s32)(T...);\n"
                                  "int32x4_t @f(int32x4_t a, int8x16_t b) {\n"
                                  "    return @CAT(vdo, tq_s32)(a, b, b);\n}\n#endif\n"),
    "misspelt and silenced": (IGNORE, "int @f(int32x4_t v) { return vgetq_lane_s33(v, 1); }\n"),
}

# What would tell that standard headers came sooner than the unit includes them.
LIBRARY = {
    "forgotten function": ("", 'unsigned long @n(void) { return strlen("a"); }\n'),
    "forgotten type": ("", "FILE *@file;\n"),
    "forgotten struct": ("struct tm;\n", "int @year(struct tm *t) { return t->tm_year; }\n"),
    "used too soon": ("", 'int @p(void) { return puts("a"); }\n#include <stdio.h>\n'),
    "tested macro": ("", BAD_IF % "!defined EOF"),
    "tested too soon": ("", BAD_IF % "!defined EOF" + "#include <stdio.h>\n"),
    "nested macro": ("#define @BITS CHAR_BIT\n", BAD_IF % "@BITS == 0"),
    "pasted macro": (CAT, BAD_IF % "@CAT(INT_, MAX) == 0"),
    "own fallback": ("#ifndef BUFSIZ\n#define BUFSIZ 3\n#endif\n", LANE % "BUFSIZ"),
    "own function": ("", "static int rand(int i) { return i; }\n" + LANE % "4"),
    "feature test": ("", "#define __STDC_WANT_IEC_60559_BFP_EXT__\n#include <limits.h>\n"
                     + BAD_IF % "defined INT_WIDTH"),
    "undefined first": ("", "#undef ERANGE\n#include <errno.h>\n" + BAD_IF % "defined ERANGE"),
    "renamed first": ("", "#define tm_year @y\n#include <time.h>\n"
                      "int @g(struct tm *t) { return t->@y; }\n"),
    "packed first": ("", "#pragma pack(push, 1)\n#include <time.h>\n#pragma pack(pop)\n"
                     + LANE % "sizeof(struct tm) % 8"),
    "inside a function": ("", "void @in(void) {\n#include <errno.h>\n}\n"
                          "int @e(void) { return errno; }\n"),
    "not in std": ("", "#include <string.h>\n#ifdef __cplusplus\n#include <new>\n"
                   'int @l() { return std::strlen("a"); }\n#endif\n'),
    "only declared": ("", "#ifdef __cplusplus\n#include <iosfwd>\n"
                      "struct @h { std::string s; };\n#endif\n"),
    "plain": ("#include <stdio.h>\n", "#include <string.h>\n" + LANE % "sizeof(FILE)"),
}

# What would tell that a shared header came before the unit's own, whose guard is @Z_H.
LEAD = {
    "tested guard": (BAD_IF % "defined @Z_H", ""),
    "pasted guard": (CAT + "#define @HAS(x) defined x##_H\n" + BAD_IF % "@HAS(@Z)", ""),
    "deeper level": ("enum { @level = __INCLUDE_LEVEL__ };\n", LANE % "@level + 2"),
    "assertions off": ("#define NDEBUG\n",
                       "void @a(int32x4_t v) { assert(vgetq_lane_s32(v, 4)); }\n"),
    "assert undefined": ("#undef assert\n", BAD_IF % "!defined assert"),
    "includes the other": ('#define @OTHER "z.h"\n#include @OTHER\n' + "#define @SEEN\n",
                           BAD_IF % "defined @LATE"),
    "hidden by the header": ("", BAD_IF % "!defined EOF"),
    "macro of the header": ("#define @BITS CHAR_BIT\n", BAD_IF % "@BITS == 0"),
    "spoilt by the header": ("#define tm_year tm_mon\n", "#include <time.h>\n"),
    "number of the header": ("#define @N 4\n", LANE % "@N"),
}
PIECES = {**STATE, **DISPATCH, **NAMES, **LIBRARY, **LEAD}

# What would tell that a shared header overtook the text before its #include. Each has the header,
# that text, and the text after it.
LATE_IN_C = {
    "nothing": ("enum { @n = 4 };\n", "struct @own { int i; };\n", LANE % "@n"),
    "macro for the header": (BAD_IF % "defined @ON", "#define @ON\n", ""),
    "macro by way of another": ("#define @IS @ON\n" + BAD_IF % "@IS", "#define @ON 1\n", ""),
    "pasted macro": (CAT + BAD_IF % "@CAT(@O, N)", "#define @ON 1\n", ""),
    "macro of the header": ("#define @ON\n", BAD_IF % "!defined @ON", ""),
    "undefined by the header": ("#undef FROM_FLAG\n", BAD_IF % "FROM_FLAG", ""),
    "guard undefined": ('#include "once.h"\n', "#undef @ONCE\n#define @AGAIN\n", ""),
    "type of the header": ("typedef int @t;\n", "@t @early;\n", ""),
    "packing": ("struct @s { char c; int i; };\n", "#pragma pack(push, 1)\n",
                "#pragma pack(pop)\nint @a[sizeof(struct @s) == 5 ? -1 : 1];\n"),
    "inside a function": ("enum { @n = 4 };\n", "void @g(void) {\n", "}\nint @a[@n];\n"),
    "inner header first": ('#include "inner.h"\n', '#include "inner.h"\n' + BAD_IF % "!@AFTER", ""),
    "standard header": ("#include <errno.h>\n", BAD_IF % "!defined EDOM", ""),
    "declared by a mention": ("void @h(struct @s *);\n", "extern struct @s *@p;\n",
                              "struct @s { int i; };\nvoid @h(struct @s *s) {}\n" + LANE % "4"),
}
PICKED = "int @a[@n == 1 ? -1 : 1];\n"
LATE_IN_CPP = {
    "overload": ("char (&@pick(long))[2];\nenum { @n = sizeof @pick(0) };\n",
                 "char @pick(int);\n", PICKED),
    "operator": ("enum { @n = sizeof(FIRST + FIRST) };\n", "char operator+(first, first);\n",
                 PICKED),
    "using directive": ("char (&choose(long))[2];\nenum { @n = sizeof choose(0) };\n",
                        "using namespace inner;\n", PICKED),
    "partial specialisation": ("enum { @n = sizeof(outer<int *>) };\n",
                               "template <class T> struct trait<T *> { char c; };\n", PICKED),
    "inside a namespace": ("enum { @n = 4 };\n", "namespace @space {\n", "}\nint @a[@n];\n"),
    "completed by the header": ("struct opaque { int i; };\n", "opaque_t @early;\n", ""),
}
FIRST = """#pragma once
#include <arm_neon.h>
#include "once.h"
typedef struct opaque opaque_t;
#ifdef __cplusplus
enum first { FIRST };
namespace inner { char choose(int); }
template <class T> struct trait { int i; };
template <class T> struct outer { trait<T> t; };
#endif
"""

STANDARD = ["errno.h", "limits.h", "stdio.h", "stdlib.h", "string.h", "time.h"]
ANY = "tested guard"  # lends its folder and names to a piece that a test brings
FLAGS = ["-DFROM_FLAG"]


def named(text, name):
    return text.replace("@", f"p{list(PIECES).index(name)}_")


def includes(headers):
    return "".join(f"#include <{header}>\n" for header in headers)


def piece_files(name, suffix):
    """A folder for one piece: idle units that make its header a prefix, then one that uses it."""
    folder = f"p{list(PIECES).index(name):02}"
    header, use = (named(text, name) for text in PIECES[name])
    files = {f"{folder}/shared.h": f"#include <arm_neon.h>\n{header}",
             f"{folder}/z{suffix}": f'#include "shared.h"\n{use}'}
    if name in STATE or name in DISPATCH:
        files |= {f"{folder}/{idle}{suffix}": '#include "shared.h"\n' for idle in "abcde"}
    return files


def led_files(name, suffix, piece=None):
    """The same, but each unit comes to the shared header through one of its own."""
    folder = f"p{list(PIECES).index(name):02}"
    header, use = piece or PIECES[name]
    weight = "extern int @w" + ", @w" * 6000 + ";\n"  # makes it worth precompiling
    files = {"shared.h": f"#pragma once\n#include <arm_neon.h>\n{weight}{header}"}
    for unit in "abcdefz":
        guard = f"@{unit.upper()}_H"
        files[f"{unit}.h"] = (f"#ifndef {guard}\n#define {guard}\n#include <assert.h>\n"
                              '#include "shared.h"\n#ifdef @SEEN\n#define @LATE\n#endif\n#endif\n')
        files[unit + suffix] = f'#include "{unit}.h"\n' + (use if unit == "z" else "")
    return {f"{folder}/{file}": named(text, name) for file, text in files.items()}


def late_files(number, piece, suffix):
    """Units that come straight to a shared header, and one that comes to it after some text."""
    header, before, after = piece
    weight = "enum { @w" + "".join(f", @w{each}" for each in range(9000)) + " };\n"
    files = {"first.h": FIRST, "inner.h": "#pragma once\n",
             "once.h": "#ifndef @ONCE\n#define @ONCE\n" + BAD_IF % "defined @AGAIN" + "#endif\n",
             "shared.h": f"#pragma once\n{header}#define @AFTER 1\n{weight}"}
    for unit in "abcdefz":
        early, late = (before, after) if unit == "z" else ("", "")
        files[f"{unit}.h"] = f'#include "first.h"\n{early}#include "shared.h"\n{late}'
        files[unit + suffix] = f'#include "{unit}.h"\n'
    return {f"q{number:02}/{file}": text.replace("@", f"q{number}_")
            for file, text in files.items()}


def library_files(suffix):
    """Units with different openings, which make a library of the standard headers."""
    extra = "#ifdef __cplusplus\n#include <cstring>\n#include <string>\n#endif\n"
    return {f"a{number}{suffix}": includes(STANDARD[number:] + STANDARD[:number]) + extra
            for number in range(3 if suffix == ".cc" else 10)}


def random_project(seed, suffix):
    """Units that open with some shared headers, and use the pieces in those."""
    chance = random.Random(seed)
    names = chance.sample(sorted(PIECES), 6)
    files = library_files(suffix)
    for number, name in enumerate(names):
        guard = chance.choice(["#pragma once\n%s",
                               f"#ifndef H{number}\n#define H{number}\n%s#endif\n"])
        standard = includes(chance.sample(STANDARD, chance.randrange(3)))
        header = named(PIECES[name][0], name)
        files[f"h{number}.h"] = guard % f"{standard}#include <arm_neon.h>\n{header}"
    for number in range(10):
        chosen = [0] * (chance.random() < 0.8) + chance.sample(range(1, 6), chance.randint(1, 2))
        text = "".join(f'#include "h{each}.h"\n' for each in chosen * chance.randint(1, 2))
        text += includes(chance.sample(STANDARD, chance.randrange(3)))
        text += "".join(named(PIECES[names[each]][1], names[each])
                        for each in chosen if chance.random() < 0.5)
        files[f"u{number}{suffix}"] = text
    return files
