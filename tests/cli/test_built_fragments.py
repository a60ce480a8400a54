"""Runs of instructions that Clang's -Oz moves out of their functions, and hand-written helpers.
Both work on the caller's registers, flags and frame. QEMU says which of the programs die."""

import unittest
from itertools import product

from test_built_dispatch import GCC, BuiltProject

# The right test leads to the kernel too, so that a way which is missed shows as a proof.
PROGRAM = """\
.macro function name; .type \\name, %function; \\name: .cfi_startproc; .endm
.macro done name; .cfi_endproc; .size \\name, . - \\name; .endm
function fast; .inst 0x6e829420; ret; done fast
function slow; ret; done slow
function fragment; {fragment}; done fragment
.globl main
function main
    stp x29, x30, [sp, -48]!; str x19, [sp, 16]
    mov x0, 16; bl getauxval; mov x19, x0
    tbz x19, 20, 1f; bl fast
1:  {caller}
9:  mov w0, 0; ldr x19, [sp, 16]; ldp x29, x30, [sp], 48; ret
done main
"""
WAYS = (
    ("adr x8, fast; ret", "adr x8, slow; tbz x19, BIT, 2f; bl fragment; 2: blr x8"),
    ("tst x19, 1 << BIT; ret", "cmp x19, x19; bl fragment; b.eq 9f; bl fast"),
    ("str x19, [sp, 32]; ret",
     "str xzr, [sp, 32]; bl fragment; ldr x8, [sp, 32]; tbz x8, BIT, 9f; bl fast"),
    ("str x19, [sp, 32]; ret", "bl fragment; ldr x8, [sp, 32]; tbz x8, BIT, 9f; bl fast"),
    ("ubfx x20, x19, BIT, 1; ret",
     "str x20, [sp, 24]; mov x20, 0; bl fragment; mov x8, x20; ldr x20, [sp, 24]; cbz x8, 9f;"
     "bl fast"),
    ("mov x0, 1; br x9", "adr x9, slow; tbz x19, BIT, 2f; adr x9, fast; 2: bl fragment"),
)
DOT_PRODUCT, NEON = 20, 1


class Fragments(BuiltProject):
    def judge(self, fragment, caller, bit, *flags):
        self.write("main.S", PROGRAM.format(fragment=fragment, caller=caller))
        self.execute(GCC, f"-DBIT={bit}", "main.S", "-o", "program", *flags)
        self.run_on_the_baseline("program", bit == NEON)
        return self.verdict("program")

    def test_a_fragment_works_on_its_callers_state(self):
        for (fragment, caller), bit, flags in product(WAYS, (DOT_PRODUCT, NEON), ([], ["-s"])):
            with self.subTest(fragment, bit=bit, flags=flags):
                self.assertEqual(self.judge(fragment, caller, bit, *flags),
                                 "fault" if bit == NEON else "proved")

    def test_a_helper_with_branches_neither_proves_nor_accuses_wrongly(self):
        for (fragment, caller), bit, flags in product(WAYS, (DOT_PRODUCT, NEON), ([], ["-s"])):
            with self.subTest(fragment, bit=bit, flags=flags):
                verdict = self.judge(f"cbnz x30, 3f; nop; 3: {fragment}", caller, bit, *flags)
                self.assertIn(verdict, ("unverified", "fault" if bit == NEON else "proved"))


if __name__ == "__main__":
    unittest.main()
