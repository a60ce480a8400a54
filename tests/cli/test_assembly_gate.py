"""Assembly in the inventory and the gate."""

from harness import A64, ProjectTest
from test_assembly_files import DOT, AssemblyTest, function

WORD = '__asm__ volatile(".inst 0x6e829420" ::: "v0");'


class Files(AssemblyTest):
    def test_features_are_those_of_code_and_not_of_data(self):
        self.write("a.S", ".arch armv9-a+sme\n" + function("words", "nop", ".word 0x6e829420")
                   + function("table", "ldr w0, 1f", "ret", "1: .word 0x6e829420")
                   + function("hints", "paciasp", "bti c", "autiasp")
                   + function("plain", "mul z0.b, z1.b, z2.b")
                   + function("streaming", "smstart", "mul z0.b, z1.b, z2.b", "smstop"))
        self.assertEqual(
            {name: features
             for name, features in self.features("a.S").items() if features}, {
                 "words": ["dotprod"],
                 "plain": ["sve2"],
                 "streaming": ["sme"]})

    def test_other_object_formats(self):
        self.write(
            "a.S", ".globl _f\n_f: adrp x0, _g@GOTPAGE\nldr x0, [x0, _g@GOTPAGEOFF]\n"
            "add.4s v0, v0, v0\n.inst 0x4e82a420\nret\n.const_data\n.long 0x6e829420\n")
        self.assertEqual(self.features("a.S", "--for=apple-m1"), {"f": ["i8mm", "neon"]})
        self.write("a.c", 'void g(void) { __asm__("nop // a comment"); }\n')
        clean = self.neoncheck("a.S", "a.c", "--for=apple-m1", status=0)
        self.assertEqual(clean.stderr, "")
        self.assertEqual(self.found("a.S", "--for=apple-m1", "--baseline=apple-m1"),
                         [("above-baseline", 5)])

    def test_deny_baseline_and_init(self):
        self.write(
            "a.S", "\n.macro kernel name\n.text\n.globl \\name\n\\name:\n"
            f"{DOT}\nret\n.endm\n.data\n.long 1\nkernel f\n")
        self.database(f"clang {A64} -march=armv8.2-a+dotprod", "a.S")
        self.assertEqual(self.found("-p", ".", "--deny=dotprod"), [("denied-feature", 11)])
        self.assertEqual(self.found("-p", ".", "--baseline=cortex-a53"), [("above-baseline", 11)])
        self.assertEqual(self.found("-p", ".", "--baseline=cortex-a76"), [])
        self.neoncheck("init", "-p", ".", "--baseline=cortex-a53", status=0)
        self.assertIn("dotprod", (self.folder / ".neoncheck.json").read_text())
        self.assertEqual(self.found("-p", "."), [])

    def test_init_takes_its_baseline_from_the_compiled_files(self):
        self.write("a.S", function("f"))
        self.write("a.c", "int a;\n")
        self.database(f"clang {A64} -march=armv8.2-a", "a.S", "a.c")
        self.neoncheck("init", "-p", ".", status=0)
        self.assertIn('"baseline": "armv8.2-a"', (self.folder / ".neoncheck.json").read_text())

    def test_unknown_words_and_gnu_syntax_are_unverified(self):
        self.write("word.S", function("f", ".inst 0xffffffff"))
        self.write("lane.S", function("g", "umov w0, v3.4s[2]"))
        self.database("aarch64-linux-gnu-gcc", "word.S", "lane.S")
        report = self.report("-p", ".", "--baseline=armv8-a", status=1)
        self.assertEqual(report["summary"]["dispatch"]["unverified"], 2)


class Inline(ProjectTest):
    def verdicts(self, text):
        self.write("a.c", "#include <sys/auxv.h>\n" + text)
        report = self.report("a.c", "--baseline=armv8-a")
        return [
            (d["rule"], d["line"]) for d in report["diagnostics"]], report["summary"]["dispatch"]

    def test_a_word_is_judged_at_its_caller_or_else_itself(self):
        self.assertEqual(self.verdicts(f"void f(void) {{ {WORD} }}\n")[0], [("above-baseline", 2)])
        (denied,) = self.report("a.c", "--deny=dotprod")["diagnostics"]
        self.assertEqual(denied["message"], "udot needs dotprod, which this project denies")
        kernel = f"static void f(void) {{ {WORD} }}\n"
        for bit, findings in [("ASIMDDP", []), ("CRC32", [("unguarded-call", 3)])]:
            text = kernel + f"int main(void) {{ if (getauxval(AT_HWCAP) & HWCAP_{bit}) f(); }}\n"
            self.assertEqual(self.verdicts(text)[0], findings)

    def test_branches_inside_a_statement(self):
        for test, is_reported in [
                ("tbz %0, #20, 1f", False), ("tbz %0, #7, 1f", True), ("tbnz %0, #20, 1f", True),
                ("tst %0, #0x100000; b.eq 1f", False), ("cmp %1, #8; b.lt 1f", True),
                ("mrs x9, id_aa64isar0_el1; ubfx x9, x9, #44, #4; cbz x9, 1f", False),
                ("mov x9, #4; 2: subs x9, x9, #1; b.ne 2b", True)]:
            findings, _ = self.verdicts(
                f'int main(int n, char **v) {{ __asm__ volatile("{test}; .inst 0x6e829420; 1:"'
                ' : : "r"(getauxval(AT_HWCAP)), "r"((long)n) : "v0", "x9", "cc"); }\n')
            self.assertEqual(findings, [("above-baseline", 2)] * is_reported, test)

    def test_a_condition_that_cannot_be_read_is_unverified(self):
        findings, entries = self.verdicts(
            'int main(void) { __asm__ volatile("rbit x9, %0; cbz x9, 1f; .inst 0x6e829420; 1:"'
            ' : : "r"(getauxval(AT_HWCAP)) : "v0", "x9"); }\n')
        self.assertEqual((findings, entries["unverified"]), ([("unverified-code", 2)], 1))

    def test_id_registers_gotos_and_calls(self):
        kernel = f"void f(void) {{ {WORD} }}\n"
        read = 'unsigned long id; __asm__("mrs %0, S3_0_C0_C6_0" : "=r"(id));'
        for body, is_reported in [
                (read + "if (id >> 44 & 15) f();", False), (read + "if (id >> 16 & 15) f();", True),
                ('__asm__ goto("b %l0" :::: there); return 0; there: f();', True),
                ('__asm__ volatile("bl f" ::: "x30", "v0");', True)]:
            findings, _ = self.verdicts(kernel + f"int main(void) {{ {body} }}\n")
            self.assertEqual(findings, [("unguarded-call", 3)] * is_reported, body)

    def test_a_function_at_file_scope(self):
        findings, _ = self.verdicts('__asm__(".globl f\\nf:\\n"\n".inst 0x6e829420\\n"\n"ret");\n'
                                    "void f(void);\nint main(void) { f(); }\n")
        self.assertEqual(findings, [("unguarded-call", 6)])
