"""Assembly that takes all 64 bits of an argument which C passes in 32."""

from harness import A64, ProjectTest

BODIES = {
    "ldr x0, [x0, x1]": True,
    "lsl x2, x1, #2; add x0, x0, x2; ldr x0, [x0]": True,
    "mov x2, x1; 1: subs x2, x2, #1; b.ne 1b": True,
    "cbz x1, 1f; mov x0, #0; 1:": True,
    "ldr x0, [x0, w1, sxtw]": False,
    "1: and w2, w1, #1; str w2, [x0], #4; lsr x1, x1, #1; cbnz x1, 1b": True,
    "mov w3, #16; 1: and w2, w1, #1; lsr x1, x1, #1; ldr x0, [x0, x2]; subs w3, w3, #1; b.ne 1b":
        False,
    "sxtw x1, w1; ldr x0, [x0, x1]": False,
    "and x1, x1, #15; ldr x0, [x0, x1]": False,
    "sbfiz x1, x1, #2, #32; ldr x0, [x0, x1]": False,
    "add x1, x1, #1; cmp w1, #8; cset w0, eq": False,
    "str x1, [sp, #-16]!; ldr w0, [sp], #16": False,
}


class Arguments(ProjectTest):
    def check(self, parameters, mention):
        self.write("f.S", "".join(f".globl f{n}; .type f{n}, %function; f{n}: {body}; ret\n"
                                  for n, body in enumerate(BODIES)))
        self.write("main.c", "".join(
            f"long f{n}({parameters}); void *g{n}(void) {{ return (void *){mention.format(n)}; }}\n"
            for n in range(len(BODIES))))
        return self.found("f.S", "main.c", "--", A64)

    def test_an_int_must_be_extended(self):
        wanted = [("calling-convention", n) for n, bad in enumerate(BODIES.values(), 1) if bad]
        self.assertEqual(self.check("char *, int", "f{}(0, 1)"), wanted)
        self.assertEqual(self.check("float, char *, unsigned", "f{}"), wanted)

    def test_a_long_is_whole(self):
        self.assertEqual(self.check("char *, long, int", "f{}(0, 1, 2)"), [])
