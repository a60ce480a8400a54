"""The solver runs in a worker, and its answer is cached."""

from gate_project import GateTest, allowance, dot_source

CALLER = ("#include <sys/auxv.h>\nint dot(const void *);\n"
          "int run(void) {{ return {} ? dot(0) : 0; }}\n")
RIGHT = CALLER.format("getauxval(AT_HWCAP) & HWCAP_ASIMDDP")
WRONG = CALLER.format("getauxval(AT_HWCAP) & HWCAP_AES")
FAULT = [("unguarded-call", "run.c", 3)]


class Cached(GateTest):
    def setUp(self):
        super().setUp()
        self.database({"dot.c": (dot_source(), "armv8.2-a+dotprod"), "run.c": (WRONG, "armv8-a")})
        self.configure(allowance("dotprod", paths=["dot.c"]))
        self.assertEqual(self.located(), FAULT)

    def stored(self):
        return {path: path.stat().st_ino for path in self.cache.glob("neoncheck/*/*")}

    def test_nothing_is_solved_again(self):
        before = self.stored()
        self.assertEqual(len(before), 3)
        self.assertEqual(self.located(), FAULT)
        self.assertEqual(self.stored(), before)

    def test_a_change_of_code_or_policy_is_seen(self):
        self.assertEqual(self.located("--baseline=cortex-a76"), [])
        self.configure(allowance("lse", "rdm", paths=["dot.c"]))
        self.assertIn(("above-baseline", "dot.c", 3), self.located())
        self.configure(allowance("dotprod", paths=["dot.c"]))
        self.write("run.c", RIGHT)
        self.assertEqual(self.located(), [])

    def test_damaged_summaries_are_made_again(self):
        for path in self.stored():
            path.write_bytes(path.read_bytes()[:-8] + b"damaged!")
        self.assertEqual(self.located("--baseline=cortex-a53"), FAULT)
