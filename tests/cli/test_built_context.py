"""Answers that pass between a built file and what lies outside it: the libraries that it needs,
and its caller's structs. QEMU says which of the programs die."""

import unittest
from itertools import product
from pathlib import Path

from harness import CLANG
from test_built_dispatch import PI, BuiltProject

CROSS_LIBC = "/usr/aarch64-linux-gnu/lib/libc.so.6"
SHARED = ("-shared", "-fPIC")
USER = "KERNEL(fast) int has_dot(void);\nint run(int n) { return has_dot() ? fast(n) : n; }\n"
MAIN = "int run(int n);\nint main(void) { return run(0); }\n"


def asking(bit):
    return f"int has_dot(void) {{ return (getauxval(AT_HWCAP) & HWCAP_{bit}) != 0; }}\n"


class NeededLibraries(BuiltProject):
    def build(self, library, user, *flags):
        self.link(library, "libcpu.so", *SHARED)
        self.link(user, "libk.so", *SHARED, "-L.", "-lcpu", *flags)

    def check(self, dies, verdicts, library, user):
        with self.subTest(library + user):
            self.build(library, user)
            self.link(MAIN, "program", "-L.", "-lk", "-lcpu", "-Wl,-rpath,$ORIGIN")
            self.run_on_the_baseline("program", dies, "-E", "LD_LIBRARY_PATH=.")
            self.assertIn(self.verdict("libk.so"), verdicts)

    def test_a_test_beside_the_file_is_followed_and_a_change_to_it_is_seen(self):
        self.check(False, ("proved",), asking("ASIMDDP"), USER)
        self.assertIn("libk.so relies on the CPU tests of libcpu.so",
                      self.neoncheck("libk.so", PI, status=0).stderr)
        self.assertEqual(self.report("libk.so", PI)["context"], ["libcpu.so"])
        self.link(asking("CRC32"), "libcpu.so", *SHARED)
        self.assertEqual(self.verdict("libk.so"), "fault")
        self.link(asking("AES"), "libcpu.so", *SHARED)
        self.assertIn("give aes; they must also ask for dotprod",
                      self.neoncheck("libk.so", PI).stdout)
        (self.folder / "libcpu.so").unlink()
        self.assertEqual(self.verdict("libk.so"), "unverified")

    def test_the_run_path_comes_first(self):
        self.build(asking("CRC32"), USER, "-Wl,-rpath,/nowhere:$ORIGIN/private")
        self.assertEqual(self.verdict("libk.so"), "fault")
        (self.folder / "private").mkdir()
        self.link(asking("ASIMDDP"), "private/libcpu.so", *SHARED)
        self.assertEqual(self.verdict("libk.so"), "proved")

    def test_a_file_that_is_no_such_library_is_passed_over(self):
        self.build(asking("ASIMDDP"), USER)
        whole = (self.folder / "libcpu.so").read_bytes()
        for content in (b"", b"INPUT(libcpu.so.1)", whole[:200], whole[:18] + b"\x3e" + whole[19:]):
            self.write("libcpu.so", content)
            self.assertEqual(self.verdict("libk.so"), "unverified")

    def test_the_library_is_not_judged_unless_it_is_named(self):
        self.build(asking("ASIMDDP") + "int own(int n) {\n"
                   '    __asm__ volatile(".inst 0x4e284820" ::: "v0"); return has_dot(); }\n', USER)
        self.assertEqual(self.verdict("libk.so"), "proved")
        self.neoncheck("libk.so", "--deny=aes", status=0)
        self.assertNotIn("aes", self.neoncheck("features", "libk.so", status=0).stdout)
        self.assertEqual(self.verdict("libk.so", "libcpu.so"), "fault")

    def test_a_variable_that_the_loader_copies_is_the_librarys(self):
        self.link("struct { int cores, has; } cpu = {1, 1};\n", "libcpu.so", *SHARED)
        self.link("KERNEL(fast) extern struct { int cores, has; } cpu;\n"
                  "int main(void) { return cpu.has ? fast(0) : 0; }\n",
                  "program", "-no-pie", "-fno-pie", "-L.", "-lcpu")
        self.run_on_the_baseline("program", True, "-E", "LD_LIBRARY_PATH=.")
        self.assertNotIn("proved",
                         [each["verdict"] for each in self.report("program", PI)["entries"]])

    def test_code_goes_on_after_finding_a_threads_variable(self):
        self.link("KERNEL(fast) static __thread int calls;\n"
                  "int run(int n) { return calls++ ? n : fast(n); }\n",
                  "libk.so", *SHARED, "-mtls-dialect=desc")
        self.link(MAIN, "program", "-L.", "-lk")
        self.run_on_the_baseline("program", True, "-E", "LD_LIBRARY_PATH=.")
        self.assertIn(self.verdict("libk.so"), ("fault", "unverified"))

    def test_what_a_test_leaves_in_a_struct_is_not_taken_for_data(self):
        for choice, test in (("it->rows = HAS_DOT ? 8 : 4;", "it->rows == 8"),
                             ("if (HAS_DOT) it->buffer = __builtin_malloc(8);", "it->buffer")):
            self.link("KERNEL(fast) struct Plan { void *buffer; int rows; };\n"
                      f"void make(struct Plan *it) {{ {choice} }}\n"
                      f"int run(struct Plan *it) {{ return {test} ? fast(0) : 0; }}\n",
                      "libk.so", *SHARED)
            self.assertIn(self.verdict("libk.so"), ("proved", "unverified"))

    def add_bystanders(self, count):
        for index in range(count):
            self.link(f"int other{index}(void) {{ return 1; }}\n", f"libo{index}.so", *SHARED)
        (self.folder / "libc.so.6").write_bytes(Path(CROSS_LIBC).read_bytes())

    def test_the_c_library_in_the_run_does_not_hide_the_tests(self):
        self.link(asking("ASIMDDP") + USER, "libk.so", *SHARED)
        self.add_bystanders(0)
        self.execute("zip", "both.zip", "libk.so", "libc.so.6")
        for files in ["libk.so", "libc.so.6"], ["both.zip"]:
            self.assertEqual({each["verdict"] for each in self.report(*files, PI)["entries"]},
                             {"proved"})

    def test_among_many_libraries_a_kernel_is_still_judged_by_its_callers(self):
        self.link("#undef APART\n#define APART\nKERNEL(fast)\n", "libk.so", *SHARED)
        self.add_bystanders(5)
        for bit, errors in ("ASIMDDP", 0), ("CRC32", 1):
            self.link(asking(bit) + USER.replace("KERNEL(fast)", "int fast(int);"),
                      "libuser.so", *SHARED, "-L.", "-lk")
            files = [path.name for path in self.folder.glob("lib*.so*")]
            summary = self.report(*files, PI)["summary"]
            self.assertEqual((summary["errors"], summary["dispatch"]["unverified"]), (errors, 0))

    def test_a_variable_is_set_before_the_users_initialisers_run(self):
        library = ("int dot = 1;\n"
                   "__attribute__((constructor)) static void start(void) { dot = HAS_DOT != 0; }\n")
        self.check(False, ("proved",), library,
                   "KERNEL(fast) extern int dot; static int (*chosen)(int) = slow;\n"
                   "__attribute__((constructor)) static void start(void) {\n"
                   "    chosen = dot ? fast : slow; }\n"
                   "int run(int n) { return chosen(n); }\n")

    def test_what_the_user_does_to_the_answers_counts(self):
        library = ("static int flag = -1;\n"
                   "__attribute__((noipa)) int *place(void) { return &flag; }\n"
                   "void force(int to) { flag = to; }\n"
                   "int has_dot(void) {\n"
                   "    if (*place() < 0) *place() = HAS_DOT != 0; return flag; }\n")
        user = ("KERNEL(fast) int has_dot(void), *place(void); void force(int);\n"
                "APART void meddle(void) { %s; }\n"
                "int run(int n) { meddle(); return has_dot() ? fast(n) : n; }\n")
        self.check(False, ("proved",), library, user % "LONG")
        for action in ("force(1)", "*place() = 1", "LONG; force(1)", "LONG; *place() = 1"):
            self.check(True, ("fault", "unverified"), library, user % action)

    def test_a_table_by_the_lowest_bit_of_a_word_that_the_user_may_override(self):
        library = ("static long forced, counter;\n"
                   "void force(long to) { forced = to; }\n"
                   "long count(void) { return __sync_fetch_and_add(&counter, 1); }\n"
                   "long targets(void) {\n"
                   "    return forced ? forced : getauxval(AT_HWCAP) & HWCAP_%s ? 5 : 4; }\n")
        user = ("KERNEL(fast) long targets(void);\n"
                "static int (*const table[])(int) = {fast, 0, slow};\n"
                "int run(int n) { return table[__builtin_ctzl(targets())](n); }\n")
        self.check(False, ("proved",), library % "ASIMDDP", user)
        self.check(True, ("fault",), library % "CRC32", user)

    def test_apple_and_windows(self):
        kernel = ("int has_dot(void); __attribute__((noinline)) static int fast(int n) {\n"
                  '    __asm__ volatile(".inst 0x6e829420" ::: "v0"); return n; }\n'
                  "int run(int n) { return has_dot() ? fast(n) : n + 1; }\n")
        apple = ("int sysctlbyname(const char *, void *, unsigned long *, void *, unsigned long);\n"
                 "int has_dot(void) { int answer = 0; unsigned long size = 4;\n"
                 '    sysctlbyname("hw.optional.arm.FEAT_DotProd", &answer, &size, 0, 0);\n'
                 "    return answer; }\n")
        windows = ("__declspec(dllimport) int IsProcessorFeaturePresent(unsigned long);\n"
                   "int has_dot(void) { return IsProcessorFeaturePresent(43); }\n")
        for name, text, target in (("k.o", kernel, "arm64-apple-macos12"),
                                   ("cpu.o", apple, "arm64-apple-macos12"),
                                   ("k.obj", kernel, "aarch64-pc-windows-msvc"),
                                   ("cpu.obj", windows, "aarch64-pc-windows-msvc")):
            self.write("a.c", text)
            self.execute(CLANG, f"--target={target}", "-mcpu=generic", "-O2", "-c", "a.c",
                         "-o", name)
        (self.folder / "Frameworks").mkdir()
        dylib = ("ld64.lld-19", "-dylib", "-arch", "arm64", "-platform_version", "macos",
                 "12", "12", "-undefined", "dynamic_lookup")
        self.execute(*dylib, "cpu.o", "-install_name", "@rpath/cpu.dylib", "-o",
                     "Frameworks/cpu.dylib")
        self.execute(*dylib, "k.o", "Frameworks/cpu.dylib", "-rpath", "@loader_path/Frameworks",
                     "-o", "k.dylib")
        self.write("k.def", "LIBRARY kernel32.dll\nEXPORTS\nIsProcessorFeaturePresent\n")
        self.execute("llvm-dlltool-19", "-m", "arm64", "-d", "k.def", "-l", "kernel32.lib")
        self.execute("lld-link-19", "-dll", "-noentry", "-export:has_dot", "cpu.obj",
                     "kernel32.lib", "-out:CPU.dll")
        self.execute("lld-link-19", "-dll", "-noentry", "-export:run", "k.obj", "CPU.lib")
        (self.folder / "CPU.dll").rename(self.folder / "cpu.dll")
        for name in ("k.dylib", "k.dll"):
            self.assertEqual(self.verdict(name), "proved", name)


class CallersStruct(BuiltProject):
    LIBRARY = ("KERNEL(fast) struct options { int width, flags, other; };\n"
               "void defaults(struct options *to) { to->flags = HAS_DOT ? 6 : 2; }\n"
               "APART int choose(int flags) { return flags & 4 ? fast(0) : 1; }\n")

    def judged(self, text):
        self.link(self.LIBRARY + text, "libk.so", *SHARED)
        return self.verdict("libk.so")

    def test_flags_that_come_back_are_followed_and_the_assumption_is_named(self):
        self.assertEqual(self.judged("int run(struct options *o) { return choose(o->flags); }"),
                         "proved")
        self.assertIn("caller's struct", str(self.report("libk.so", PI)["entries"][0]["assumes"]))

    def test_look_alikes_are_not_proved(self):
        for text in ("int run(struct options *o) { return choose(o->other); }",
                     "int run(struct options *o) { return o->flags & 2 ? fast(0) : 1; }",
                     "int run(struct options *o) { return o->flags >= 4 ? fast(0) : 1; }",
                     "void tune(struct options *o) { o->flags |= 4; }\n"
                     "int run(struct options *o) { return choose(o->flags); }"):
            self.assertIn(self.judged(text), ("unverified", "fault"), text)


class Contexts(BuiltProject):
    """A library keeps the answer in a struct of its own, which only its caller holds."""
    HEAD = ("KERNEL(fast) struct context { long key[40]; unsigned plain : 1, quick : 1;"
            "  long gap; unsigned char level; };\n"
            "#define HAS ((getauxval(AT_HWCAP) & BIT) != 0)\n")
    FIELD = "int run(struct context *it, int n) { return it->quick ? fast(n) : slow(n); }\n"
    LEVEL = "int run(struct context *it, int n) { return it->level == 3 ? fast(n) : slow(n); }\n"
    STARTS = {"void start(struct context *it) { it->plain = 1; it->quick = HAS; }\n": FIELD,
              "void start(struct context *it) { if (HAS) it->quick = 1; }\n": FIELD,
              "void start(struct context *it) { it->level = HAS ? 3 : 1; }\n": LEVEL}
    BULK = "void bulk(void) { LONG; }\n"

    def check(self, text, bit, dies, verdicts, call=""):
        with self.subTest(text, bit=bit):
            self.link(self.HEAD + text, "libk.so", f"-DBIT=HWCAP_{bit}", *SHARED)
            self.link(f"long it[64]; int main(void) {{ start(it); {call} return run(it, 0); }}",
                      "program", "-w", "-L.", "-lk", "-Wl,-rpath,$ORIGIN")
            self.run_on_the_baseline("program", dies)
            self.assertIn(self.verdict("libk.so"), verdicts)

    def test_a_bit_field_or_a_level_is_followed(self):
        for start, run in self.STARTS.items():
            for bulk in "", self.BULK:
                self.check(start + run + bulk, "ASIMDDP", False, ("proved",))
                self.check(start + run + bulk, "CRC32", True, ("fault", "unverified"))

    def test_another_store_defeats_the_test(self):
        stores = ("it->quick = 1; it->level = 3;", "it->quick = n; it->level = 3 * n;",
                  "if (getauxval(AT_HWCAP) & HWCAP_CRC32) it->quick = 1, it->level = 3;")
        for (start, run), store, bulk in product(self.STARTS.items(), stores, ("", "LONG;")):
            self.check(f"{start}{run}void restart(struct context *it, int n) {{ {bulk} {store} }}",
                       "ASIMDDP", True, ("fault", "unverified"), "restart(it, 1);")

    def test_the_bit_beside_the_answer_proves_nothing(self):
        start = next(iter(self.STARTS))
        self.check(start + self.FIELD.replace("quick", "plain"), "ASIMDDP", True,
                   ("fault", "unverified"))


if __name__ == "__main__":
    unittest.main()
