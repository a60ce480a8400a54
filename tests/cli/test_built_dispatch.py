"""Dispatch in linked files that are stripped, or too large to be lifted whole. QEMU says which of
the programs die."""

import io
import unittest
import zipfile

from harness import ProjectTest

GCC = "aarch64-linux-gnu-gcc"
PI = "--baseline=raspberry-pi-4"
PRELUDE = """\
#include <sys/auxv.h>
#define APART __attribute__((noipa)) static
#define KERNEL(name) APART int name(int n) { \\
    __asm__ volatile(".inst 0x6e829420" ::: "v0"); return n; } /* udot */
#define HAS_DOT (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
/* No function with this is lifted. */
#define LONG __asm__ volatile(".rept 20000; add x9, x9, 1; .endr" ::: "x9")
APART int slow(int n) { return n; }
"""
FLAG = "static int flag; APART void detect(void) { flag = HAS_DOT != 0; }\n"


class BuiltProject(ProjectTest):
    def link(self, text, name, *flags):
        self.write("main.c", PRELUDE + text)
        self.execute(GCC, "-O2", "-s", "main.c", "-o", name, *flags)

    def verdict(self, *arguments):
        report = self.report(*arguments, PI)
        counts = report["summary"]["dispatch"]
        rules = {each["rule"] for each in report["diagnostics"]}
        return ("fault" if rules - {"unverified-code"} else "unverified" if counts["unverified"]
                else "proved" if counts["proved"] else "silent")

    def run_on_the_baseline(self, name, dies, *options):
        self.execute("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", "cortex-a72",
                     *options, name, status=-4 if dies else 0)


class BuiltDispatch(BuiltProject):
    def check(self, dies, verdicts, text):
        with self.subTest(text):
            self.link(text, "program")
            self.run_on_the_baseline("program", dies)
            self.assertIn(self.verdict("program"), verdicts)

    def test_what_is_not_lifted_never_proves(self):
        for text in (
            # It calls two kernels, of which only the first has a test.
            "KERNEL(first) KERNEL(second)\n"
            "APART int tested(int n) { return HAS_DOT ? first(n) : 0; }\n"
            "APART int untested(int n) { return second(n) + 1; }\n"
            "int main(int n, char **words) { LONG; return n ? tested(0) + untested(-1) : 1; }",
            # It sets the flag, between a store and a test.
            FLAG + "KERNEL(fast) APART void force(void) { LONG; flag = 1; }\n"
            "int main(void) { detect(); force(); return flag ? fast(0) : 0; }",
            FLAG + "KERNEL(fast) APART void set(int *to) { LONG; *to = 1; }\n"
            "int main(void) { detect(); set(&flag); return flag ? fast(0) : 0; }",
            FLAG + "KERNEL(fast) APART void set(int to) { flag = to; }\n"
            "APART void force(void) { LONG; set(1); }\n"
            "int main(void) { detect(); force(); return flag ? fast(0) : 0; }",
            # It calls through a pointer or a table, as another function does after a test.
            "KERNEL(fast) static int (*chosen)(int);\n"
            "APART int far(int n) { LONG; return chosen(n) + 1; }\n"
            "int main(void) { chosen = fast; return HAS_DOT ? chosen(0) : far(-1); }",
            "KERNEL(fast) static int (*const table[])(int) = {slow, fast};\n"
            "APART int far(int n) { LONG; return table[n](-1) + 1; }\n"
            "int main(int n, char **words) { return HAS_DOT ? table[n](0) : far(n); }",
        ):
            self.check(True, ("fault", "unverified"), text)

    def test_the_cases_of_a_nameless_function_are_not_its_neighbours(self):
        text = ('__asm__(".text; plain: mov w0, 0; ret;'
                "  cases: adrp x1, 3f; add x1, x1, :lo12:3f; and w0, w0, 1;"
                "  ldrsw x2, [x1, w0, uxtw 2]; add x1, x1, x2; br x1;"
                "  1: .inst 0x6e829420; 2: mov w0, 0; ret;"
                "  .section .rodata; .balign 4; 3: .word 1b - 3b, 2b - 3b, 0;"
                "  .text; .cfi_startproc; quick: cbz w0, cases; ret;"
                '  .cfi_endproc"); int plain(int), quick(int);'
                "int main(void) { return %s ? quick(0) : plain(0); }")
        self.check(False, ("proved",), text % "HAS_DOT")
        self.check(True, ("fault",), text % "getauxval(AT_HWCAP) & HWCAP_CRC32")

    def test_what_is_not_lifted_is_counted(self):
        main = "int main(int n, char **words) { return HAS_DOT ? fast(n) : far(n); }"
        for body, count in (("LONG;", 1), ("", 0)):
            self.link(f"KERNEL(fast) APART int far(int n) {{ {body} return n; }}\n{main}",
                      "program")
            unread = self.report("program", PI, status=0)["unread"]
            self.assertEqual(sum("only scanned" in each["reason"] for each in unread), count)

    def test_what_is_not_lifted_never_accuses(self):
        self.check(False, ("proved", "unverified"),
                   "KERNEL(fast) int main(void) { LONG; return HAS_DOT ? fast(0) : 0; }")
        # The second test does not stand alone.
        self.check(False, ("proved", "unverified"),
                   "KERNEL(fast) KERNEL(faster)\n"
                   "APART int either(int n) {\n"
                   "    return getauxval(AT_HWCAP) & HWCAP_SHA3 ? faster(n) : fast(n); }\n"
                   "APART int outer(int n) { return either(n) + 1; }\n"
                   "int main(void) { LONG; return HAS_DOT ? outer(-1) : 0; }")

    def test_a_function_that_asks_the_cpu_answers_for_its_own_choices(self):
        self.check(True, ("fault",),
                   "KERNEL(fast) APART int choose(int n) {\n"
                   "    return getauxval(AT_HWCAP) & HWCAP_CRC32 ? fast(n) : n; }\n"
                   "APART int outer(int n) { return choose(n) + 1; }\n"
                   "int main(int n, char **words) { LONG; return n ? outer(-1) : 1; }")

    def test_a_choice_in_a_file_with_no_test_is_a_fault(self):
        text = ("KERNEL(fast) static int (*chosen)(int); APART int flags(void) { return %s; }\n"
                "APART void choose(void) { chosen = flags() & 4 ? fast : slow; }\n"
                "APART void far(int n) { LONG; if (n) choose(); }\n"
                "int main(int n) { LONG; far(n); return chosen(0); }")
        self.check(True, ("fault",), text % "7")
        self.check(False, ("proved",), text % "3")
        # This one has a test, far above the choice.
        self.check(False, ("proved", "unverified"),
                   text.replace("far(n); return", "if (!HAS_DOT) return 0; far(n); return") % "7")

    def test_a_long_kernel_may_check_its_sizes_first_but_not_a_level(self):
        kernel = ("APART int fast(long n) { if (n < 2) return 0;\n"
                  '    __asm__ volatile(".inst 0x6e829420" ::: "v0"); LONG; return 0; }\n')
        self.check(True, ("fault",), kernel + "int main(int n) { return fast(n + 1); }")
        self.check(False, ("proved", "unverified"),
                   kernel + "int main(void) { return fast(HAS_DOT ? 2 : 1); }")

    def test_a_handler_is_reached_only_from_the_calls_that_it_covers(self):
        text = ("KERNEL(fast) APART void fail(int n) { if (n) throw n; }\n"
                "int main(int n, char **) { fail(0); if (%s) {\n"
                "    try { fail(n); } catch (int) { return fast(0); } }\n"
                "    try { fail(n); } catch (int) {} }")
        for test, dies, verdict in (("HAS_DOT", False, "proved"), ("n", True, "fault")):
            self.write("main.cpp", PRELUDE + text % test)
            self.execute("aarch64-linux-gnu-g++", "-O2", "-s", "main.cpp", "-o", "program")
            self.run_on_the_baseline("program", dies)
            self.assertEqual(self.verdict("program"), verdict)

    def test_flags_that_a_compiler_sets_in_one_vector_are_followed(self):
        text = ("KERNEL(fast) unsigned word, flags[4];\n"
                "#define FLAG(bit) (%s)\n"
                "APART void ask(void) { word = getauxval(AT_HWCAP); }\n"
                "APART void detect(void) { unsigned w = %s;\n"
                "    flags[0] = FLAG(3); flags[1] = FLAG(%d);\n"
                "    flags[2] = FLAG(5); flags[3] = FLAG(6); }\n"
                "int main(void) { ask(); detect(); return flags[1] ? fast(0) : 0; }")
        dotprod, crc = 20, 7
        for flag, word in (("w & 1u << bit", "word"), ("w >> bit & 1", "word"),
                           ("-!!(w & 1u << bit)", "getauxval(AT_HWCAP)")):
            self.check(False, ("proved",), text % (flag, word, dotprod))
            listing = self.execute("aarch64-linux-gnu-objdump", "-d", "program").stdout
            self.assertRegex(listing, r"\t(dup|ld1r)\t")
            self.check(True, ("fault",), text % (flag, word, crc))
        for lane, dies, verdict in ((1, False, "proved"), (2, True, "fault")):
            self.check(dies, (verdict,), r"""KERNEL(fast) int main(void) {
    static const unsigned masks[] = {0, HWCAP_ASIMDDP, HWCAP_CRC32, 0};
    unsigned word = getauxval(AT_HWCAP), flag;
    __asm__("ld1r {v0.4s}, %%1; ldr q1, [%%2]; and v0.16b, v0.16b, v1.16b; mov %%w0, v0.s[%d]"
            : "=r"(flag) : "Q"(word), "r"(masks) : "v0", "v1", "memory");
    return flag ? fast(0) : 0; }""" % lane)
        self.check(False, ("proved", "unverified"),
                   "KERNEL(fast) int main(void) { return __builtin_popcountl(\n"
                   "    getauxval(AT_HWCAP) & (HWCAP_ASIMDDP | HWCAP_FP)) == 2 ? fast(0) : 0; }")

    def test_what_a_library_keeps_or_calls_back_is_followed(self):
        for text in (
            "struct Error { ~Error() { if (TEST) fast(0); } };\n"
            "int main() { try { throw Error(); } catch (...) {} }",
            "#include <set>\nstatic std::set<int> found;\n"
            "int main() { found.insert(1); if (TEST) found.insert(2);\n"
            "    return found.find(2) != found.end() ? fast(0) : 0; }",
            "#include <memory>\nstruct Slow { virtual int run() { return 0; } };\n"
            "struct Fast : Slow { int run() override { return fast(0); } };\n"
            "static std::shared_ptr<Slow> make() {\n"
            "    if (TEST) return std::make_shared<Fast>(); return std::make_shared<Slow>(); }\n"
            "int main() { static auto made = make(); return made->run(); }",
            "static __thread int is_known, has;\n"
            "int main() { if (!is_known) { has = TEST != 0; is_known = 1; }\n"
            "    return has ? fast(0) : 0; }",
        ):
            for bit, dies, verdicts in (("ASIMDDP", False, ("proved", "unverified")),
                                        ("CRC32", True, ("fault", "unverified"))):
                with self.subTest(text, bit=bit):
                    self.write("main.cpp", PRELUDE + "KERNEL(fast)\n" + text)
                    self.execute("aarch64-linux-gnu-g++", "-O2", "-s", "main.cpp", "-o", "program",
                                 f"-DTEST=(getauxval(AT_HWCAP) & HWCAP_{bit})")
                    self.run_on_the_baseline("program", dies)
                    self.assertIn(self.verdict("program"), verdicts)

    def test_an_unread_guard_around_a_routine_that_runs_once_counts(self):
        self.link("#include <pthread.h>\n"
                  "KERNEL(fast) int has_dot(void); static int (*chosen)(int);\n"
                  "static pthread_once_t once; static void choose(void) {\n"
                  "    chosen = getauxval(AT_HWCAP) & HWCAP_AES ? fast : slow; }\n"
                  "void *get(long n) { if (n > 3 && has_dot()) pthread_once(&once, choose);\n"
                  "    return &chosen; }\n"
                  "void *again(void) { if (!has_dot()) __builtin_abort();\n"
                  "    pthread_once(&once, choose); return &chosen; }",
                  "libk.so", "-shared", "-fPIC")
        self.assertEqual(self.verdict("libk.so"), "unverified")

    def test_an_exported_kernel_keeps_a_caller_that_has_dead_code(self):
        self.link('__attribute__((noipa)) int fast(int n) {\n'
                  '    __asm__ volatile(".inst 0x6e829420" ::: "v0"); return n; }\n'
                  "void refuse(void) { __builtin_abort(); }\n"
                  "int run(int n) { if (n < 0) refuse(); return HAS_DOT ? fast(n) : n; }",
                  "libk.so", "-shared", "-fPIC", "-fexceptions")
        self.assertEqual(self.verdict("libk.so"), "proved")

    def test_a_test_of_sve2_alone_is_explained(self):
        self.link('APART void fast(void) { __asm__ volatile(".inst 0x0420e3e0" ::: "x0"); }\n'
                  "void run(void) { if (getauxval(AT_HWCAP2) & HWCAP2_SVE2) fast(); }",
                  "libk.so", "-shared", "-fPIC")
        self.assertIn("only SME", self.neoncheck("libk.so", PI, status=1).stdout)

    def test_a_wrapper_that_a_test_or_a_wish_chooses_is_proved(self):
        self.link("#include <stdlib.h>\n"
                  "KERNEL(fast) APART int wrapper(int n) { return fast(n) + 1; } static int flag;\n"
                  "__attribute__((constructor)) static void start(void) {\n"
                  '    char *wish = getenv("CAPS"); flag = wish ? atoi(wish) : HAS_DOT != 0; }\n'
                  "void choose(int (**to)(int)) { *to = flag & 1 ? wrapper : slow; }\n"
                  "int other(void); void guess(int (**to)(int)) { if (other()) *to = wrapper; }",
                  "libk.so", "-shared", "-fPIC")
        entries = self.report("libk.so", PI)["entries"]
        self.assertEqual({entry["function"]: entry["verdict"] for entry in entries},
                         {"choose": "proved", "guess": "unverified"})

    def test_an_outline_atomic_is_no_test_of_its_callers(self):
        self.check(True, ("fault",),
                   "KERNEL(fast) static int flag;\n"
                   "__attribute__((constructor)) static void detect(void) {\n"
                   "    flag = getauxval(AT_HWCAP) & HWCAP_AES; }\n"
                   "APART int choose(int n) { return flag ? fast(n) : 0; }\n"
                   "APART int outer(int n) { return choose(n) + 1; }\n"
                   "APART int far(int n) { LONG; __sync_fetch_and_add(&n, 1);\n"
                   "    return n ? outer(n) + 1 : 0; }\n"
                   "int main(int n) { return far(n); }")

    def test_stripped_assembly_that_was_chosen_takes_its_arguments_as_data(self):
        self.write("k.s", ".globl fast; .hidden fast; .type fast, %function\n"
                   "fast: tbz w0, 0, 1f; .inst 0x6e829420; 1: ret\n")
        plain = "".join(f"int plain{n}(int n) {{ return n * {n + 3}; }}\n" for n in range(12))
        self.link(plain + "int fast(int); void choose(int (**to)(int)) {\n"
                  "    if (getauxval(AT_HWCAP) & HWCAP_AES) *to = fast; }",
                  "libk.so", "k.s", "-shared", "-fPIC")
        self.assertEqual(self.verdict("libk.so"), "fault")

    def test_a_dead_instruction_hides_no_fault(self):
        self.check(True, ("fault",),
                   "APART int fast(char **words) { if (words) __asm__ volatile(\n"
                   '    ".inst 0x6e829420; b 1f; b 1f; 1:" ::: "v0"); return 0; }\n'
                   "int main(int n, char **words) { return fast(words); }")

    def test_a_doubt_is_listed_although_a_fault_comes_first(self):
        self.link("KERNEL(inner) int other(void);\n"
                  'int run(int n) { __asm__ volatile(".inst 0x6e829420" ::: "v0");\n'
                  "    return other() ? inner(n) : 0; }", "libk.so", "-shared", "-fPIC")
        self.assertEqual({rule for rule, _ in self.found("libk.so", PI)},
                         {"above-baseline", "unverified-code"})

    def test_an_outline_lets_a_test_and_a_fault_through(self):
        wrapper = "KERNEL(fast) APART int far(int n) { n = fast(n); LONG; return n; }\n"
        self.check(False, ("proved",), wrapper + "int main(void) { return HAS_DOT ? far(0) : 0; }")
        self.check(True, ("fault",), wrapper + "int main(void) { return far(0); }")

    def test_an_answer_is_not_lost_by_those_that_read_it_or_lie_beside_it(self):
        self.check(False, ("proved",),
                   "KERNEL(fast) static struct { char text[8]; int flag; } state;\n"
                   "APART void detect(void) { state.flag = HAS_DOT != 0; }\n"
                   "APART int far(void) { LONG; return __builtin_printf(state.text); }\n"
                   "APART int reads(void) { LONG; return __atomic_load_n(&state.flag, 2); }\n"
                   "int main(void) { detect(); far(); reads(); return state.flag ? fast(0) : 0; }")

    def test_a_first_value_that_is_compared_away_chooses_nothing(self):
        self.link("KERNEL(fast) static unsigned flags = -1;\n"
                  "APART unsigned detect(void) { return HAS_DOT; }\n"
                  "APART unsigned get(void) { return flags == -1 ? flags = detect() : flags; }\n"
                  "int run(int n) { return get() & HWCAP_ASIMDDP ? fast(n) : n; }",
                  "lib.so", "-shared", "-fPIC")
        self.assertEqual(self.verdict("lib.so"), "proved")

    def test_the_model_of_the_cpu_is_not_data(self):
        self.check(False, ("unverified",),
                   "KERNEL(fast) int main(void) { unsigned long model;\n"
                   '    __asm__("mrs %0, midr_el1" : "=r"(model));\n'
                   "    return (model >> 4 & 0xfff) == 0xd0b ? fast(0) : 0; }")

    def test_a_static_program_is_not_accused_of_its_own_test(self):
        self.link("KERNEL(fast) int main(void) { return HAS_DOT ? fast(0) : 0; }", "program",
                  "-static")
        self.execute("qemu-aarch64", "-cpu", "cortex-a72", "program")
        self.assertEqual(self.verdict("program"), "unverified")

    def test_code_is_dead_only_if_no_word_names_it(self):
        unused = "__attribute__((used)) KERNEL(fast)\n"
        self.check(False, ("proved",), unused + "int main(void) { return 0; }")
        self.check(True, ("fault", "unverified"), unused +
                   '__asm__(".section .rodata; .p2align 2; distance: .word fast - .; .text");\n'
                   'extern const int distance __attribute__((visibility("hidden")));\n'
                   "int main(void) { return ((int (*)(int))((long)&distance + distance))(0); }")
        # Its page comes from a block that lies later.
        self.check(True, ("fault", "unverified"), unused +
                   "int main(void) { int (*found)(int);\n"
                   '    __asm__("b 2f; 1: add %0, %0, :lo12:fast; b 3f; 2: adrp %0, fast; b 1b; 3:"'
                   ' : "=r"(found));\n'
                   "    return found(0); }")

    def test_the_cases_of_stripped_assembly_belong_to_their_function(self):
        text = ('__asm__("pick: adrp x9, 3f; add x9, x9, :lo12:3f; ldrsw x8, [x9, w0, uxtw 2]\\n"\n'
                '"add x9, x9, x8; br x9; 1: mov w0, 0; ret; 2: .inst 0x6e829420; mov w0, 0; ret\\n"'
                '".section .rodata; .p2align 2; 3: .word 1b - 3b, 2b - 3b; .text");\n'
                'int pick(int) __attribute__((visibility("hidden")));\n'
                "int main(int n, char **words) { return %s ? pick(n) : 0; }")
        self.check(False, ("proved",), text % "HAS_DOT")
        self.check(True, ("fault",), text % "n")

    def test_a_member_of_a_package_may_ask_another(self):
        self.link("KERNEL(fast) int has_dot(void);\n"
                  "int run(int n) { return has_dot() ? fast(n) : n; }",
                  "libk.so", "-shared", "-fPIC")
        self.assertEqual(self.verdict("libk.so"), "unverified")
        for bit, verdict in (("ASIMDDP", "proved"), ("CRC32", "fault")):
            self.link(f"int has_dot(void) {{ return (getauxval(AT_HWCAP) & HWCAP_{bit}) != 0; }}\n"
                      "int run(int n) { return n; }", "libcpu.so", "-shared", "-fPIC")
            content = io.BytesIO()
            with zipfile.ZipFile(content, "w") as package:
                for name in ("libk.so", "libcpu.so"):
                    package.write(self.folder / name, name)
            self.write("p.whl", content.getvalue())
            self.assertEqual(self.verdict("p.whl"), verdict)

    def test_gccs_thumb_has_tables_of_words_and_probes_its_stack(self):
        cases = "".join(f"case {n}: sum += use(&n, {n * 77}); continue;\n" for n in range(1, 9))
        self.write("t.c", "int use(int *, int);\n"
                   "int walk(int n) { for (int sum = 0;;) { switch (use(&n, sum)) {\n"
                   f"case 0: case 9: case 11: continue;\n{cases}default: return sum; }} }} }}\n"
                   "int tail(int n) { return walk(n + 1); }\n"
                   "int deep(int n) { volatile char b[9000]; b[n] = 1; return b[7]; }\n")
        self.execute("arm-linux-gnueabihf-gcc", "-O2", "-mthumb", "-fstack-clash-protection",
                     "-shared", "-fPIC", "t.c", "-o", "t.so")
        listing = self.execute("arm-linux-gnueabihf-objdump", "-d", "t.so").stdout
        self.assertRegex(listing, r"\.word\s+0xffffff")
        self.assertRegex(listing, r"str.w\s+r0, \[ip")
        self.execute("arm-linux-gnueabihf-strip", "t.so")
        self.assertEqual(self.found("t.so", "--baseline=armv7-a", status=0), [])

    def test_an_unwinding_entry_does_not_excuse_an_unsaved_register(self):
        text = (".globl {0}; .type {0}, %function; {0}: .cfi_startproc; str d8, [sp, -16]!\n"
                "{1}; ldr d8, [sp], 16; ret; .cfi_endproc; .size {0}, . - {0}\n")
        self.write("a.S", text.format("keeps", "ld2 {v7.4s, v8.4s}, [x0]") +
                   text.format("loses", "ld3 {v7.4s, v8.4s, v9.4s}, [x0]") +
                   ".arch armv8-a+sve; .globl twice; .variant_pcs twice; .type twice, %function\n"
                   "twice: addvl sp, sp, -1\n" +
                   "cbz x0, 1f; str p15, [sp]; pfalse p15.b; ldr p15, [sp]; 1:\n" * 2 +
                   "addvl sp, sp, 1; ret; .size twice, . - twice\n")
        self.execute(GCC, "-shared", "-nostdlib", "-s", "a.S", "-o", "a.so")
        self.assertEqual([d["function"] for d in self.report("a.so")["diagnostics"]], ["loses"])


if __name__ == "__main__":
    unittest.main()
