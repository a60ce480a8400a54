"""--fix and --diff, judged by real compilers, QEMU, git and patch."""

import os
import resource
import threading

from harness import A64, CLANG, NEONCHECK, ProjectTest
from samples import FAULTY, HEAD, MISMATCH

MENDED = MISMATCH.replace("a, b)", "a, vreinterpretq_u8_s8(b))")
MSVC = "--compilers=msvc"
PROGRAM = """#include <arm_neon.h>
#include <stdio.h>

static void show(const void *vector) {
    for (int i = 0; i < 16; i++) printf("%%02x", ((const unsigned char *)vector)[i]);
    puts("");
}

int main(int count, char **arguments) {
    static const int32_t whole[] = {7, -300, 70000, -5, 3, 9, -2, 11};
    static const float real[] = {1.5f, -2.25f, 1e10f, 0.1f, 3.0f, 7.5f, -0.3f, 9.0f};
    int32x4_t a = vld1q_s32(whole + count - 1), b = vld1q_s32(whole + 4);
    uint32x4_t u = vreinterpretq_u32_s32(b);
    float32x4_t x = vld1q_f32(real + count - 1), y = vld1q_f32(real + 4);
    (void)b, (void)u, (void)x, (void)y;
%s
    return 0;
}
"""


def shown(kind, *expressions):
    return "".join(f"    {{ {kind} r = {expression}; show(&r); }}\n" for expression in expressions)


class BehaviourTest(ProjectTest):
    def values(self, *compiler):
        self.execute(*compiler, "-ffp-contract=off", "-c", "a.c")
        self.execute("aarch64-linux-gnu-gcc", "-static", "a.o", "-o", "a")
        return self.execute("qemu-aarch64", "./a").stdout

    def assert_fixed(self, statements, *options):
        source = self.write("a.c", PROGRAM % statements)
        before = self.values(CLANG, A64)
        self.neoncheck("a.c", *options, status=1)
        self.neoncheck("a.c", "--fix", *options, status=0)
        fixed = source.read_bytes()
        self.neoncheck("a.c", *options, status=0)
        self.assertEqual(self.values(CLANG, A64, "-flax-vector-conversions=none"), before)
        self.assertEqual(self.values("aarch64-linux-gnu-gcc"), before)
        self.neoncheck("a.c", "--fix", *options, status=0)
        self.assertEqual(source.read_bytes(), fixed)

    def test_reinterpretations(self):
        self.assert_fixed(shown("uint32x4_t", "a", "vaddq_u32(a, b)", "vshrq_n_u32(a, 3)",
                                "vmaxq_s32(vminq_u32(vnegq_s32(u), u),\n a)"))

    def test_operators(self):
        self.assert_fixed(shown("int32x4_t", "a + b", "a - b * a", "a + b + a + b - a", "-a",
                                "(a & b) | (a ^ ~b)")
                          + shown("float32x4_t", "x + y", "x / y"), MSVC)

    def test_subscripts_and_casts(self):
        self.assert_fixed(shown("int32x4_t", "vdupq_n_s32(a[2])", "(int32x4_t)x",
                                "vdupq_n_s32(((int32x4_t)u + a)[1])"), MSVC)

    def test_casts_between_vectors_and_integers(self):
        self.assert_fixed(shown("int64x2_t", "vdupq_n_s64((int64_t)vget_high_s32(a) >> 40)",
                                "vdupq_n_s64((long long)(count++, vget_low_f32(x)))",
                                "vmovl_s32((int32x2_t)(-0x0102030405060708LL * count))"), MSVC)

    def test_fixes_of_different_rules_in_one_expression(self):
        self.assert_fixed(shown("uint32x4_t", "vaddq_u32(a + b, u)", "a * b"), MSVC)

    def test_a_compound_literal_in_a_macro_argument(self):
        source = self.write("a.c", HEAD + "int f(void) "
                            "{ return vgetq_lane_s32((int32x4_t){1, 2, 3, 4}, 1); }\n")
        self.execute(CLANG, A64, "-c", "a.c", status=1)
        self.neoncheck("a.c", "--fix", status=0)
        self.assertIn("((int32x4_t){1, 2, 3, 4})", source.read_text())
        self.execute(CLANG, A64, "-c", "a.c")

    def test_code_behind_a_corrected_guard_is_fixed_too(self):
        source = self.write("a.c", f"{HEAD}#ifdef __ARM_NEON__\n{MISMATCH}#endif\n")
        self.neoncheck("a.c", "--fix", status=1)
        self.assertIn("__ARM_NEON__", source.read_text())
        self.neoncheck("a.c", "--fix", "--unsafe-fixes", status=0)
        self.assertEqual(source.read_text(), f"{HEAD}#ifdef __ARM_NEON\n{MENDED}#endif\n")

    def test_a_guess_is_applied_only_on_request(self):
        text = HEAD + "#ifdef __ARM_FEATURE_DOTPRD\nint x;\n#endif\n"
        source = self.write("a.c", text)
        self.assertIn("unsafe fix:", self.neoncheck("a.c", "--fix", status=1).stdout)
        self.assertEqual(source.read_text(), text)
        self.neoncheck("a.c", "--fix", "--unsafe-fixes", status=0)
        self.assertIn("__ARM_FEATURE_DOTPROD", source.read_text())


class WritingTest(ProjectTest):
    def test_what_remains_is_reported(self):
        source = self.write("a.c", FAULTY + MISMATCH)
        self.assertEqual(self.found("a.c", "--fix", status=1), [("immediate-range", 2)])
        self.assertEqual(source.read_text(), FAULTY + MENDED)

    def test_line_ends_encoding_mode_and_links_are_kept(self):
        def dressed(line):
            return b"\xef\xbb\xbf" + f"{HEAD}/* é */ {line}".replace("\n", "\r\n").encode("latin-1")

        source = self.write("real.c", dressed(MISMATCH))
        source.chmod(0o750)
        (self.folder / "link.c").symlink_to("real.c")
        self.neoncheck("link.c", "--fix", status=0)
        self.assertEqual(source.read_bytes(), dressed(MENDED))
        self.assertEqual(source.stat().st_mode & 0o777, 0o750)
        self.assertTrue((self.folder / "link.c").is_symlink())

    def test_a_shared_header_is_fixed_once(self):
        header = self.write("add.h", HEAD + MISMATCH)
        for name in ("a.c", "b.c"):
            self.write(name, '#include "add.h"\n')
        self.neoncheck("a.c", "b.c", "--for=armv7-a,armv8-a", "--fix", status=0)
        self.assertEqual(header.read_text(), HEAD + MENDED)

    def test_suppressed_excluded_and_unchecked_code_is_left_alone(self):
        for text, option in [("// neoncheck: ignore-file(vector-type-mismatch)\n", "--jobs=1"),
                             ("", "--exclude=add.h"), ("int x = ;\n", "--jobs=1")]:
            header = self.write("add.h", HEAD + MISMATCH + text)
            self.write("a.c", '#include "add.h"\n')
            self.neoncheck("a.c", "--fix", option)
            self.assertEqual(header.read_text(), HEAD + MISMATCH + text)

    def test_a_macro_whose_other_uses_would_change_is_left_alone(self):
        text = (HEAD + "#define ADD_B(v) vaddq_u8(v, b)\n"
                + "uint8x16_t f(uint8x16_t a, int8x16_t b) { return ADD_B(a); }\n"
                + "uint8x16_t g(uint8x16_t a, uint8x16_t b) { return ADD_B(a); }\n")
        source = self.write("a.c", text)
        self.neoncheck("a.c", "--fix", status=1)
        self.assertEqual(source.read_text(), text)

    def test_a_failed_write_damages_nothing(self):
        source = self.write("a.c", HEAD + MISMATCH)
        result = self.neoncheck(
            "a.c", "--fix", "--no-cache", status=2,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)))
        self.assertIn("a.c was not fixed", result.stderr)
        self.assertIn("[vector-type-mismatch]", result.stdout)
        self.assertEqual(source.read_text(), HEAD + MISMATCH)
        self.assertEqual(list(self.folder.iterdir()), [source])

    def test_a_file_that_changes_during_the_run_is_not_overwritten(self):
        source = self.write("a.c", HEAD + MISMATCH)
        known = self.folder / "known.json"
        nothing = '{"version": 1, "findings": []}'
        os.mkfifo(known)

        def edit_between_rounds():
            """Each round reads the known findings, so a pipe in their place sets the pace."""
            with known.open("w") as pipe:
                pipe.write(nothing)
                known.unlink()
                os.mkfifo(known)
            with known.open("w") as pipe:
                pipe.write(nothing)
                known.unlink()
                known.write_text(nothing)
                source.write_text(FAULTY)

        threading.Thread(target=edit_between_rounds, daemon=True).start()
        result = self.neoncheck("a.c", "--fix", "--known-findings", known, status=2)
        self.assertIn("changed while it was being checked", result.stderr)
        self.assertEqual(source.read_text(), FAULTY)

    def test_the_edits_in_json_give_the_fixed_text(self):
        self.write("a.c", HEAD + MISMATCH)
        [fix] = self.report("a.c")["diagnostics"][0]["fixes"]
        line = MISMATCH
        for edit in sorted(fix["edits"], key=lambda edit: -edit["column"]):
            line = line[:edit["column"] - 1] + edit["text"] + line[edit["end_column"] - 1:]
        self.assertEqual((line, fix["safe"]), (MENDED, True))


class DiffTest(ProjectTest):
    def patch_of(self, *arguments, **options):
        """As bytes, because text mode would translate line ends."""
        self.execute("sh", "-c", '"$@" > "$0"', self.folder / "fix.patch", NEONCHECK, "--diff",
                     *arguments, status=1, **options)
        return self.folder / "fix.patch"

    def test_git_and_patch_accept_it(self):
        def files(line):
            many = HEAD + "".join(line.replace(" add(", f" add{gap}(") + "\n" * gap
                                  for gap in (0, 2, 6, 7, 20))
            return {"src/many.c": many, "no end.c": HEAD + line.strip(), 'é"\t.c': HEAD + line,
                    "dos.c": "\ufeff" + (HEAD + line).replace("\n", "\r\n")}

        def contents():
            return {name: (self.folder / name).read_bytes().decode() for name in files("")}

        for tool in (["git", "apply"], ["patch", "-p1", "-i"]):
            for name, text in files(MISMATCH).items():
                self.write(name, text)
            patch = self.patch_of(".")
            self.assertEqual(contents(), files(MISMATCH))
            self.execute(*tool, patch)
            self.assertEqual(contents(), files(MENDED))
            self.assertEqual(self.neoncheck(".", "--diff", status=0).stdout, "")

    def test_files_above_the_working_directory(self):
        source = self.write("src/a.c", HEAD + MISMATCH)
        (self.folder / "out").mkdir()
        self.execute("git", "apply", self.patch_of(source, cwd=self.folder / "out"))
        self.assertEqual(source.read_text(), HEAD + MENDED)

    def test_standard_input(self):
        result = self.neoncheck("-", "--stdin-name=a.c", "--diff", input=HEAD + MISMATCH, status=1)
        self.assertIn("+" + MENDED, result.stdout)
