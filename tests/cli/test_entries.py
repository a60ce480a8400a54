"""The list of entries that `check` and `features` give."""

from gate_project import KERNELS, GateTest, allowance, dot_source

CALLERS = KERNELS + """
int vendor_says(void);
int right(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? dot() : 0; }
int wrong(void) { return getauxval(AT_HWCAP) & HWCAP_AES ? blend() : 0; }
int unknown(void) { return vendor_says() ? dot() : 0; }
"""
FIRST_LINE = CALLERS.count("\n") - 2


class Entries(GateTest):
    def test_each_has_its_place_needs_and_verdict(self):
        self.write("a.c", CALLERS)
        entries = self.report("--baseline=armv8-a", "a.c")["entries"]
        self.assertEqual(
            [(each["file"], each["line"] - FIRST_LINE, each["function"], each["callee"],
              each["needs"], each["verdict"]) for each in entries],
            [("a.c", 0, "right", "dot", ["dotprod"], "proved"),
             ("a.c", 1, "wrong", "blend", ["sha3"], "unguarded"),
             ("a.c", 2, "unknown", "dot", ["dotprod"], "unverified")])
        self.assertIsNone(entries[0]["reason"])
        self.assertIn("sha3", entries[1]["reason"])
        self.assertIn("vendor_says", entries[2]["reason"])

    def test_a_kernel_that_no_cpu_gets_to_needs_what_its_helpers_do(self):
        self.write("a.c", KERNELS + """
__attribute__((target("arch=armv8.2-a+dotprod+sha3"))) static int both(void) {
    return dot() + vaddvq_u8(veor3q_u8(vdupq_n_u8(seed), vdupq_n_u8(1), vdupq_n_u8(2)));
}
int never(void) { unsigned long flags = getauxval(AT_HWCAP) & 0; return flags ? both() : 0; }
""")
        [entry] = [each for each in self.report("--baseline=armv8-a", "a.c")["entries"]
                   if each["callee"] == "both"]
        self.assertEqual((entry["reason"], sorted(entry["needs"])),
                         ("no CPU gets there", ["dotprod", "sha3"]))

    def test_a_hidden_table_that_the_whole_project_never_reads_is_dead(self):
        for visibility, files, verdict in (("hidden", (), "proved"), ("default", (), "unverified"),
                                           ("hidden", ("a.c",), "unverified")):
            table = (f'__attribute__((visibility("{visibility}")))'
                     "int (*const all[])(void) = {dot};")
            self.database({"a.c": (KERNELS + table, "armv8-a"), "b.c": ("int other;", "armv8-a")})
            entries = self.report("--baseline=armv8-a", *files)["entries"]
            self.assertEqual([each["verdict"] for each in entries], [verdict], (visibility, files))

    def test_features_lists_the_same(self):
        self.write("a.c", CALLERS)
        for baseline, count in ("armv8-a", 3), ("cortex-a76", 1):
            self.configure(baseline=baseline)
            entries = self.report("a.c")["entries"]
            self.assertEqual(len(entries), count)
            self.assertEqual(self.inventory("a.c")["entries"], entries)

    def test_the_last_line_tells_of_kernels_without_an_entry(self):
        self.database({"dot.c": (dot_source(), "armv8.2-a+dotprod")})
        self.configure(allowance("dotprod", paths=["dot.c"]))
        self.assertRegex(self.neoncheck(status=0).stdout,
                         r" No entry was found to 1 kernel above the baseline\.\n$")
        self.assertNotIn("No entry", self.neoncheck("--baseline=cortex-a76", status=0).stdout)
