"""Answers that take a long way to their kernel in a stripped file. With the right bit none may be
accused, and with one that a Cortex-A72 has none may be proved. QEMU says that the latter die."""

import unittest
from itertools import product

from harness import A64, CLANG
from test_built_dispatch import PI, PRELUDE, BuiltProject

HEADER = PRELUDE + """\
#include <elf.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define HAS ((getauxval(AT_HWCAP) & BIT) != 0)
#define NAME (BIT == HWCAP_ASIMDDP ? "asimddp" : "crc32")
#define PAGED __attribute__((aligned(4096)))
KERNEL(fast)
"""
COMPILERS = ("aarch64-linux-gnu-g++",), (CLANG, "--driver-mode=g++", A64)
# What the sound one and the broken one may get.
DECIDED = ("proved",), ("fault",)
PROVED = ("proved",), ("fault", "unverified")
UNREAD = ("proved", "unverified"), ("fault", "unverified")
OPS = "static struct Ops { int (*run)(int); int size; } quick = {fast}, plain = {slow}, *ops;"
CALLED_AND_CHOSEN = ("KERNEL(first) static int (*volatile chosen)(int);"
                     "int main() { if (HAS_DOT) first(0);"
                     "  chosen = HAS ? first : slow; return chosen(0); }")
RUN = "int main(int n, char **words) { detect(); return run(n); }"
PROGRAMS = {
    "static long cell; static uintptr_t tagged;"
    "APART void detect(void) { tagged = (uintptr_t)&cell | HAS; }"
    "APART int run(int) { return tagged & 1 ? fast(0) : 0; }" + RUN: UNREAD,
    "static float speed; APART void detect(void) { speed = HAS ? 2.5f : 1.0f; }"
    "APART int run(int) { return speed > 2 ? fast(0) : 0; }" + RUN: UNREAD,
    'static char name[64]; APART void detect(void) { snprintf(name, 64, "%s", HAS ? "dot" : ""); }'
    'APART int run(int) { return strstr(name, "dot") ? fast(0) : 0; }' + RUN: UNREAD,
    "APART int pick(int n, ...) { va_list all; va_start(all, n); int has = va_arg(all, int);"
    "  va_end(all); return has ? fast(0) : 0; } int main() { return pick(1, HAS); }": UNREAD,
    "int main(int, char **, char **at) { while (*at++) {} long word = 0;"
    "  for (auto *it = (Elf64_auxv_t *)at; it->a_type; it++)"
    "    if (it->a_type == AT_HWCAP) word = it->a_un.a_val;"
    "  return word & BIT ? fast(0) : 0; }": UNREAD,
    "struct Way { int (*run)(int), (*works)(void); Way *next; }; static Way *ways;"
    "static int always(void) { return 1; } static int has(void) { return HAS; }"
    "APART void add(int (*run)(int), int (*works)(void)) {"
    "  Way *it = (Way *)malloc(sizeof *it); *it = {run, works, ways}; ways = it; }"
    "int main() { add(slow, always); add(fast, has);"
    "  for (Way *it = ways; it; it = it->next) if (it->works()) return it->run(0); }": UNREAD,
    "static int has; APART void detect(void) { has = HAS; } APART int run(int n) { int sum = 0;"
    "  for (int a = 0; a < n; a++) for (int b = 0; b < n; b++) for (int c = 0; c < n; c++)"
    "    for (int d = 0; d < n; d++) sum += has ? fast(0) : slow(0);"
    "  return sum; }" + RUN: DECIDED,
    # The inner handler is for another type.
    "struct Lacks {}; struct Other {}; APART void need() { if (!HAS) throw Lacks(); }"
    "APART int run() { try { need(); } catch (Other &) {} return fast(0); }"
    "int main() { try { return run(); } catch (Lacks &) { return 0; } }": UNREAD,
    # Code names a member of the table, and the walk ends where the next constant starts.
    "struct Row { long bit; const char *name; long flag; }; static long flags;"
    'static const Row rows[] = {{HWCAP_AES, "a", 1}, {BIT, "b", 2}, {HWCAP_SHA3, "c", 4}};'
    "APART void detect(void) { long word = getauxval(AT_HWCAP); write(-1, &rows->name, 0);"
    '  const Row *end = rows + 3; __asm__("" : "+r"(end));'
    "  for (auto *it = rows; it != end; it++) if (word & it->bit) flags |= it->flag; }"
    "APART int run(int) { return flags & 2 ? fast(0) : 0; }" + RUN: PROVED,
    # A table that can be written is chosen, and code that is not followed calls through it.
    OPS + "APART void detect(void) { ops = HAS ? &quick : &plain; }"
    "APART int far(int n) { LONG; return ops->run(n) - 1; }"
    "APART int run(int n) { quick.size = plain.size = n; return far(ops->size); }" + RUN: UNREAD,
    OPS + "APART void detect(void) { ops = HAS ? &quick : &plain; }"
    "static int use(const void *key, const void *) { return (*(Ops **)key)->run(0); }"
    "APART int run(int n) { quick.size = plain.size = n;"
    "  return !bsearch(&ops, &n, ops->size, 1, use); }" + RUN: DECIDED,
    # Code that is not lifted notes the answer in a struct.
    "static struct Cpu { long cores, has; } cpu; APART void note(Cpu *it) { LONG; it->has = 1; }"
    "APART void detect(void) { if (getauxval(AT_HWCAP) & HWCAP_CRC32) cpu.has = 0;"
    "  if (HAS) note(&cpu); }"
    "APART int run(int) { return cpu.has ? fast(0) : 0; }" + RUN: UNREAD,
    # Its pointer is copied with a size that is not known.
    OPS + "static Ops *copy[2]; APART void detect(void) { ops = HAS ? &quick : &plain; }"
    "APART int run(int n) { quick.size = plain.size = n; if (HAS_DOT) ops->run(1);"
    "  memcpy(copy, &ops, 8 * n); return copy[0]->run(0); }" + RUN: UNREAD,
    "static volatile long way; APART void detect(void) { way = HAS * ((long)fast - (long)slow); }"
    "APART int run(int) { if (HAS_DOT) fast(1); return ((int (*)(int))((char *)slow + way))(0); }"
    + RUN: UNREAD,
    # At the start of a page, nothing is added to what adrp gives.
    "PAGED " + CALLED_AND_CHOSEN: DECIDED,
    "PAGED static int has; APART void detect(void) { has = HAS; }"
    "APART int run(int) { return has ? fast(0) : 0; }" + RUN: DECIDED,
    # The function that is not followed names only a neighbour of the answer.
    "static int has, calls; APART void detect(void) { has = HAS; }"
    "APART void count(int n) { calls += n; } APART int run(int n) { count(n);"
    "  return has ? fast(0) : calls < 0; }" + RUN: DECIDED,
}
# QEMU shows the host's /proc/cpuinfo, and runs no library.
NOT_RUN = {
    'int run(void) { char text[4096]; FILE *file = fopen("/proc/cpuinfo", "r"); int n = 0;'
    "  for (int c; (c = getc(file)) != EOF && n < 4095;) text[n++] = c;"
    "  text[n] = 0; return strstr(text, NAME) ? fast(0) : 0; }": UNREAD,
    "struct Codec { int (*run)(int); int size; };"
    "int open(Codec *it) { it->run = fast; it->size = 3; return HAS ? 0 : -1; }"
    "int run(Codec *it, int n) { return it->run(n); }": UNREAD,
    "struct Codec { int sizes[5], level; };"
    "Codec *open(void) { Codec *it = (Codec *)calloc(1, sizeof *it);"
    "  if (it) it->level = HAS ? 2 : 1; return it; }"
    "int run(Codec *it, int n) { return it->level >= 2 ? fast(n) : slow(n); }": UNREAD,
    "struct Codec { int count; struct { int size, level; } lanes[4]; };"
    "void open(Codec *it) { for (auto &lane : it->lanes) lane.level = HAS ? 2 : 1; }"
    "int run(Codec *it, int n) { return it->lanes[n].level == 2 ? fast(n) : slow(n); }": UNREAD,
    "struct Codec { int (*quick)(int), (*plain)(int); };"
    "void open(Codec *it) { it->quick = fast; it->plain = slow; }"
    "int run(Codec *it, int n) { return HAS ? it->quick(n) + 1 : it->plain(n); }": UNREAD,
    "int best(void) { return HAS ? 2 : 1; }"
    "int run(int level, int n) { return level == 2 ? fast(n) : slow(n); }": UNREAD,
}
# The test is right, and the program dies all the same.
DEFEATED = [
    "static struct { int log, has, more; } state; APART void detect(void) { state.has = HAS; }"
    "APART void force(int *to, int n) { to[n] = 1; }"
    "APART int run(int n) { force(&state.log, n); return state.has ? fast(0) : 0; }" + RUN,
    "static int has, forced = 1; static int *volatile where = &has;"
    "APART void detect(void) { has = HAS; } APART void move(void) { where = &forced; }"
    "APART int run(int) { move(); return *where ? fast(0) : 0; }" + RUN,
    "static int has; APART void detect(void) { has = HAS; }"
    "APART int run(int n) { int sum = 0, uses = has; for (int a = 0; a < n + 2; a++) {"
    "  for (int b = 0; b < n; b++) for (int c = 0; c < n; c++) sum += uses ? fast(0) : slow(0);"
    "  uses = a ? 1 : uses; } return sum; }" + RUN,
    "struct Lacks {}; struct Other {}; APART void need() { if (!HAS) throw Lacks(); }"
    "APART int run() { try { need(); } catch (Other &) { return 1; } return slow(0); }"
    "int main() { try { return run(); } catch (Lacks &) { return fast(0); } }",
]


class BuiltAnswers(BuiltProject):
    def builds(self, text, bit, *flags):
        self.write("main.cpp", HEADER.replace("noipa", "noinline") + text)
        for compiler in COMPILERS:
            self.execute(*compiler, "-O2", "-s", "-w", f"-DBIT=HWCAP_{bit}", "main.cpp", "-o",
                         "built", *flags)
            yield compiler[0]

    def check(self, text, expected, *flags):
        for bit, verdicts in zip(("ASIMDDP", "CRC32"), expected):
            for compiler in self.builds(text, bit, *flags):
                with self.subTest(text, bit=bit, compiler=compiler):
                    self.run_on_the_baseline("built", bit == "CRC32")
                    self.assertIn(self.verdict("built"), verdicts)

    def test_programs(self):
        for text, expected in PROGRAMS.items():
            self.check(text, expected)

    def test_the_large_code_model(self):
        self.check(CALLED_AND_CHOSEN, PROVED, "-mcmodel=large", "-fno-pie", "-no-pie")

    def test_a_program_at_a_fixed_address(self):
        self.check("int main() { return HAS ? fast(0) : slow(0); }", DECIDED, "-fno-pie", "-no-pie")

    def test_nops_before_the_unwinding_entry_lead_into_it(self):
        for nops in "2", "4,2":
            self.check(CALLED_AND_CHOSEN, DECIDED, f"-fpatchable-function-entry={nops}")

    def test_a_walk_back_from_the_end_of_a_table(self):
        self.check("static const struct Row { int (*run)(int); long need; }"
                   "    rows[] = {{slow, 0}, {slow, HWCAP_AES}, {fast, BIT}}, next[] = {{slow, 0}};"
                   "APART int run(long has) { for (const Row *it = rows + 3; it-- != rows;)"
                   "  if ((it->need & has) == it->need) return it->run(0); return next->run(1); }"
                   "int main() { if (HAS_DOT) fast(1); return run(getauxval(AT_HWCAP)); }",
                   UNREAD, "-O0")

    def test_an_index_may_reach_a_row_that_is_also_named_by_itself(self):
        start = ("static const struct Row { long size; int (*run)(int); }"
                 "    rows[] = {{1, slow}, {2, slow}, {3, fast}, {}};"
                 "static int (*const plain[])(int) = {slow, slow, fast};"
                 "APART int use(int (*const *it)(int)) { return (*it)(0); }")
        for named, reader in (
            ("rows[2].run", "return rows[n].run(0);"),
            ("rows[2].run", "LONG; return rows[n].run(0);"),
            ("rows[2].run", "for (auto *it = rows; it->size; it++) it->run(0); return 0;"),
            ("plain[2]", "return plain[n](0);"),
        ):
            text = (f"{start}APART int run(int n) {{ {reader} }}"
                    f"int main(int n, char **) {{ return HAS ? use(&{named}) : run(n + 1); }}")
            for compiler in self.builds(text, "ASIMDDP", "-O0"):
                with self.subTest(reader, compiler=compiler):
                    self.run_on_the_baseline("built", True)
                    self.assertIn(self.verdict("built"), ("fault", "unverified"))

    def test_a_struct_of_operations_is_no_row_of_the_one_before_it(self):
        self.check("static const struct Ops { int (*open)(int), (*run)(int); }"
                   "    plain = {slow, slow}, quick = {slow, fast};"
                   "APART int use(const Ops *it) { return it->open(0) + it->run(0); }"
                   "int main() { return use(HAS ? &quick : &plain); }", DECIDED, "-O0")

    def test_a_kernel_that_is_passed_on_the_stack(self):
        self.check(f"APART int run({'long, ' * 10}int (*chosen)(int)) {{ return chosen(0); }}"
                   f"int main() {{ if (HAS_DOT) fast(1);"
                   f"  return run({'0, ' * 10}HAS ? fast : slow); }}",
                   PROVED, "-O0")

    def test_the_auxiliary_vector_in_a_frame_with_other_variables(self):
        self.check("APART void scan(long *word) { long all[32]; volatile long before[4] = {16, -1};"
                   '  int file = open("/proc/self/auxv", O_RDONLY), filled = 0, count;'
                   "  while ((count = read(file, (char *)all + filled, sizeof all - filled)) > 0) {"
                   "    long *it = all; for (filled += count; filled >= 16; filled -= 16, it += 2)"
                   "      if (it[0] == AT_HWCAP) *word = it[1];"
                   "    memmove(all, it, filled); } }"
                   "int main() { long word = 0; scan(&word); return word & BIT ? fast(0) : 0; }",
                   PROVED, "-fstack-protector-all")

    def test_a_flag_on_the_heap(self):
        self.check("static int *flags; APART void detect(void) { if (HAS) flags[1] = 1; }"
                   "APART int run(void) { return flags[1] ? fast(0) : 0; }"
                   "int main() { flags = (int *)calloc(4, 4); detect(); return run(); }",
                   UNREAD, "-O1", "-fstack-protector-all")

    def test_libraries(self):
        for (text, expected), bulk in product(NOT_RUN.items(), ("", "void bulk() { LONG; }")):
            for bit, verdicts in zip(("ASIMDDP", "CRC32"), expected):
                for compiler in self.builds(text + bulk, bit, "-shared", "-fPIC"):
                    with self.subTest(text + bulk, bit=bit, compiler=compiler):
                        self.assertIn(self.verdict("built"), verdicts)

    def test_a_right_test_that_is_defeated_proves_nothing(self):
        for text in DEFEATED:
            for compiler in self.builds(text, "ASIMDDP"):
                with self.subTest(text, compiler=compiler):
                    self.run_on_the_baseline("built", True)
                    self.assertIn(self.verdict("built"), ("fault", "unverified"))

    def test_the_calls_of_a_function_with_an_error_are_no_entries(self):
        self.link('KERNEL(fast) int open(int n) { __asm__ volatile(".inst 0x6e829420" ::: "v0");'
                  "return fast(n) + 1; }", "a.so", "-shared", "-fPIC")
        report = self.report("a.so", PI, status=1)
        self.assertEqual([each["rule"] for each in report["diagnostics"]
                          if each["function"] == "open"], ["above-baseline"])
        self.assertEqual(report["summary"]["dispatch"]["unverified"], 0)


if __name__ == "__main__":
    unittest.main()
