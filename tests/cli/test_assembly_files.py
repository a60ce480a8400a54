"""Files of assembly: how they are found, preprocessed and placed, and what GNU as is forgiven."""

import json

from harness import A32, A64, CLANG, CLANG_MAJOR, ProjectTest
from lsp_client import ServerTest, codes

DOT = "udot v0.4s, v1.16b, v2.16b"


def function(name, *lines):
    return "\n".join([f".globl {name}", f".type {name}, %function", f"{name}:", *lines, "ret", ""])


class AssemblyTest(ProjectTest):
    def database(self, compiler, *commands):
        self.write("compile_commands.json", [
            {"directory": str(self.folder), "file": command.split()[-1],
             "command": f"{compiler} -c {command}"} for command in commands])

    def placed(self, *arguments):
        return [(d["rule"], d["file"], d["line"]) for d in self.report(*arguments)["diagnostics"]]

    def features(self, *arguments):
        inventory = json.loads(
            self.neoncheck("features", "--format=json", *arguments, status=0).stdout)
        return {function["name"]: function["features"]
                for file in inventory["files"] for function in file["functions"]}


class Refusals(AssemblyTest):
    def test_every_fault_that_clang_finds_is_found_on_its_line(self):
        lines = [
            DOT, "add x0, x0, #1", "mov x0, #0x123456789", "ptrue p0.s", ".arch armv8.2-a+sha3",
            "eor3 v0.16b, v0.16b, v1.16b, v2.16b", ".arch armv8-a", DOT, "umov w0, v3.4s[2]",
            ".inst 0x6e829420", ".bogus", "sevl; paciasp; bti c", "mrs x0, rndr"]
        self.write("a.s", function("f", *lines))
        errors = self.execute(CLANG, A64, "-c", "a.s", status=1).stderr
        refused = [int(line.split(":")[1]) for line in errors.splitlines() if ": error: " in line]
        found = self.report("a.s")["diagnostics"]
        self.assertEqual([d["line"] for d in found], refused)
        self.assertEqual([(d["rule"], d["function"], d["features"]) for d in found],
                         [("missing-feature", "f", ["dotprod"]), ("assembly-error", "f", []),
                          ("missing-feature", "f", ["sve"]), ("missing-feature", "f", ["dotprod"]),
                          ("assembly-error", "f", []), ("assembly-error", "f", []),
                          ("missing-feature", "f", ["rand"])])
        self.assertEqual(found[2]["message"], "ptrue needs sve or sme, which armv8-a lacks")

    def test_a_function_among_constants_is_code(self):
        march = "-march=armv8.2-a+dotprod"
        smmla = "0x4e82a420"
        self.write("a.s", f".section .rodata\ntable: .word {smmla}\n" + function("f", DOT))
        self.execute(CLANG, A64, march, "-c", "a.s")
        self.assertEqual(self.features("a.s", "--", march), {"f": ["dotprod"]})
        self.assertEqual(self.features("a.o"), {"f": ["dotprod"]})

    def test_the_directive_in_the_help_is_accepted(self):
        for flags, instruction in [([A64], "cas w0, w1, [x2]"), ([A64], "ldapur w0, [x1]"),
                                   ([A64], "irg x0, x1"),
                                   ([A32, "-march=armv7-a"], "sdiv r0, r1, r2"),
                                   ([A32, "-march=armv7-a",
                                     "-mfpu=vfpv3-d16"], "vfma.f32 q0, q1, q2")]:
            if CLANG_MAJOR == 16 and instruction.startswith("ldapur"):
                continue  # its .arch armv8.4-a leaves that instruction out
            self.write("a.s", instruction + "\n")
            (finding,) = self.report("a.s", "--", *flags)["diagnostics"]
            directives = finding["help"].split("write ")[1].removesuffix(" before it").split(
                " and ")
            self.write("a.s", "\n".join([*directives, instruction, ""]))
            self.execute(CLANG, *flags, "-c", "a.s")

    def test_macros_conditions_and_included_files(self):
        self.write("include/defs.h",
                   "#define ALL v0.4s\n#define TWO(...) __VA_ARGS__; __VA_ARGS__\n")
        self.write("include/macros.s", f".macro dot\n nop\n {DOT}\n.endm\n")
        self.write(
            "a b.S", "\r\n".join([
                '\ufeff#include "defs.h"', '.include "macros.s"', "/* one", "   two */",
                "TWO(add ALL, ALL, ALL)", ".if WANTED", "dot", ".else", "never", ".endif",
                ".irp n, 1, 2", "  nop", "  smmla v\\n\\().4s, v0.16b, v0.16b", ".endr", "#if 0",
                "never", "#endif", "b 7f", ""]))
        found = self.report("a b.S", "--", "-Iinclude", "-Wa,-defsym,WANTED=1")["diagnostics"]
        self.assertEqual([(d["line"], d["features"]) for d in found],
                         [(7, ["dotprod"]), (13, ["i8mm"]), (18, [])])
        self.assertEqual([(note["file"], note["line"]) for note in found[0]["notes"]],
                         [("include/macros.s", 3)])

    def test_each_target_has_its_own_verdict(self):
        self.write("a.S", "#ifdef __APPLE__\n.private_extern _f\n_f: adrp x0, _g@PAGE ; a comment\n"
                          "add x0, x0, _g@PAGEOFF\n#endif\n.type f, %function\n" + DOT + "\n")
        found = self.report("a.S",
                            "--for=apple-m1,cortex-a53,aarch64-pc-windows-msvc")["diagnostics"]
        self.assertEqual([(d["line"], sorted(d["targets"])) for d in found],
                         [(6, ["aarch64-pc-windows-msvc", "apple-m1"]),
                          (7, ["aarch64-pc-windows-msvc", "cortex-a53"])])

    def test_flags_for_the_assembler(self):
        self.write("a.S", ".syntax unified\n.thumb\ncmp r0, #0\nmoveq r0, #1\n")
        flags = ["a.S", "--", A32, "-march=armv7-a"]
        self.assertEqual(self.found(*flags), [("assembly-error", 4)])
        self.assertEqual(self.found(*flags, "-Wa,-mimplicit-it=always"), [])

    def test_a_microcontroller_has_its_own_registers(self):
        self.write("a.s", "mrs r0, primask\n")
        self.assertEqual(self.found("a.s", "--", "--target=thumbv6m-none-eabi"), [])

    def test_what_only_gnu_as_takes_is_unverified(self):
        self.write("lane.S", function("f", "umov w0, v3.4s[2]"))
        self.write("remarks.S", function("g", ".func g", ".endfunc", ".equ high, 3",
                                         "movk x0, high, lsl 16"))
        self.write("asked.S", function("h", DOT))
        self.write("dot.S", function("i", DOT))
        commands = ["lane.S", "remarks.S", "-Wa,-march=armv8.2-a+dotprod asked.S", "dot.S"]
        for command in commands:
            self.execute("aarch64-linux-gnu-gcc", "-c", *command.split(),
                         status=int(command == "dot.S"))
        self.database("aarch64-linux-gnu-gcc", *commands)
        self.assertEqual(self.placed("-p", "."), [("missing-feature", "dot.S", 4)])
        [unread] = self.report("-p", ".")["unread"]
        self.assertEqual((unread["file"], unread["line"]), ("lane.S", 4))
        self.assertIn("umov w0, v3.4s[2]", unread["reason"])


class Inputs(AssemblyTest):
    def test_entries_that_cannot_be_read_are_counted_and_fail_nothing(self):
        self.write("a.c", "int a;\n")
        self.write("header.S", '#include "generated.h"\n')
        self.write("include.s", '.include "generated.s"\n')
        self.database(f"clang {A64}", "a.c", "header.S", "include.s", "generated.S")
        result = self.neoncheck("-p", ".", "--format=json", status=0)
        self.assertEqual([
            (group["reason"], group["files"]) for group in json.loads(result.stdout)["left_out"]],
                         [("unread", ["generated.S", "header.S", "include.s"])])
        self.assertIn("'generated.h' file not found", result.stdout)
        (self.folder / "compile_commands.json").unlink()
        self.assertIn("generated.h", self.neoncheck("header.S", status=2).stderr)

    def test_a_folder_has_its_arm_files_checked_and_others_named(self):
        self.write("src/arm64.S", function("f", DOT))
        self.write("src/x86.S", function("g", "movq %rdi, %rax", "addq $1, %rax"))
        report = self.report("src")
        self.assertEqual([d["file"] for d in report["diagnostics"]], ["src/arm64.S"])
        self.assertEqual([(group["reason"], group["files"]) for group in report["left_out"]],
                         [("architecture", ["src/x86.S"])])

    def test_instructions_are_counted(self):
        self.write("a.S", function("f", ".rept 3", "nop", ".endr"))
        self.write("a.c", 'void g(void) { __asm__("nop; nop"); }\n')
        self.assertEqual(self.neoncheck("a.S", "a.c", status=0).stdout,
                         "Checked 6 instructions in 2 files: no findings.\n")

    def test_line_ends_marks_and_encodings(self):
        text = b"\xef\xbb\xbf// caf\xe9\r\nnop /* \xe9 */\r\ncrc32b w0, w0, w1\r\n"
        for name, faults in (("a b.S", []), ("a b.s", [("assembly-error", 1)])):
            self.write(name, text)
            self.assertEqual(self.found(name), faults + [("missing-feature", 3)], name)
            self.execute(CLANG, A64, "-march=armv8-a+crc", "-c", name, status=len(faults))

    def test_a_comment_that_is_never_closed(self):
        self.write("a.s", "nop /* closed\n*/ nop\nnop /* open\nnop\n")
        self.assertEqual(self.found("a.s"), [("assembly-error", 3)])
        self.execute(CLANG, A64, "-c", "a.s", status=1)

    def test_standard_input(self):
        self.write("defs.h", f"#define DOT {DOT}\n")
        self.assertEqual(self.found("-", "--stdin-name=new.S", input='#include "defs.h"\nDOT\n'),
                         [("missing-feature", 2)])

    def test_the_cache_sees_every_file_that_was_or_might_be_read(self):
        self.write("a.S", '#include "defs.h"\n.include "more.s"\nCODE\nmore\n')
        self.write("late/defs.h", "#define CODE nop\n")
        self.write("late/more.s", ".macro more\nnop\n.endm\n")
        (self.folder / "early").mkdir()
        arguments = ["a.S", "--", "-Iearly", "-Ilate"]
        self.assertEqual(self.found(*arguments), [])
        self.write("early/defs.h", f"#define CODE {DOT}\n")
        self.assertEqual(self.found(*arguments), [("missing-feature", 3)])
        self.write("late/more.s", f".macro more\n{DOT}\n.endm\n")
        self.assertEqual(self.found(*arguments), [("missing-feature", 3), ("missing-feature", 4)])

    def test_suppressions_in_each_kind_of_comment(self):
        self.write(
            "a.S", "sdiv r0, r0, r0 @ neoncheck: ignore(missing-feature)\n"
            "// neoncheck: ignore-next-line(missing-feature)\n@ more\nsdiv r0, r0, r0\n"
            "nop /* neoncheck: ignore(missing-feature) */\n"
            ".if 0\nnop @ neoncheck: ignore(missing-feature)\n.endif\nsdiv r0, r0, r0\n")
        self.assertEqual(self.found("a.S", "--", A32, "-march=armv7-a"),
                         [("unused-suppression", 5), ("missing-feature", 9)])


class Editor(ServerTest):
    def test_an_unsaved_file(self):
        self.write("defs.h", "#define CODE nop\n")
        self.write("a.S", "")
        self.start()
        self.assertEqual(codes(self.open("a.S", f'#include "defs.h"\nCODE\n{DOT}\n')),
                         [("missing-feature", 3)])
        self.assertEqual(self.edit("a.S", '#include "defs.h"\nCODE\n'), [])
