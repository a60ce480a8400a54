"""Files that are built several times, and what they are linked into."""

from gate_project import GateTest, allowance

DOTPROD = "-march=armv8.2-a+dotprod"
VARIANT = """\
#include <arm_neon.h>
inline unsigned total(uint8x16_t v) {
#ifdef __ARM_FEATURE_DOTPROD
    return vaddvq_u32(vdotq_u32(vdupq_n_u32(0), v, v));
#else
    return vaddlvq_u8(v);
#endif
}
unsigned NAME(uint8x16_t v) { return total(v); }
"""


class Libraries(GateTest):
    def build(self, *commands):
        self.write("a.cpp", VARIANT)
        self.write("compile_commands.json", [
            {"directory": str(self.folder), "file": "a.cpp",
             "command": f"aarch64-linux-gnu-g++ -DNAME=f{number} {flags} -c a.cpp"}
            for number, flags in enumerate(commands)])

    def allow(self, path="a.cpp"):
        self.configure(allowance("dotprod", paths=[path], **{"compiled-with": [DOTPROD]}))

    def rules(self):
        return [rule for rule, _ in self.found()]

    def test_a_plugin_of_several_builds_is_unverified(self):
        self.write("plugin.c", """#include <arm_neon.h>
int start(const uint8_t *p) {
#ifdef __ARM_FEATURE_DOTPROD
    return vaddvq_u32(vdotq_u32(vdupq_n_u32(0), vld1q_u8(p), vld1q_u8(p)));
#else
    return *p;
#endif
}
""")
        self.write("host.c", """#include <dlfcn.h>
int run(void *best, char *p) { return ((int (*)(char *))dlsym(best, "start"))(p); }
""")
        self.allow("plugin.c")
        commands = [("plugin.c", f"{DOTPROD} -o libfast.so.p/a.o"),
                    ("plugin.c", "-o libplain.so.p/a.o"), ("host.c", "-o host.o")]
        for order in (commands, commands[::-1]):
            self.write("compile_commands.json", [
                {"directory": str(self.folder), "file": name,
                 "command": f"aarch64-linux-gnu-gcc {flags} -c {name}"} for name, flags in order])
            [finding] = self.report("-p", ".")["diagnostics"]
            self.assertEqual(finding["rule"], "unverified-code")
            self.assertIn("start has several definitions", finding["message"])

    def test_only_libraries_that_are_linked_alone_keep_their_copies(self):
        self.allow()
        for output, is_merged in (("-Dcpu_{0}_EXPORTS -o CMakeFiles/cpu-{0}.dir/a.cpp.o", False),
                                  ("-o src/lib{0}.so.1.p/a.cpp.o", False),
                                  ("-o CMakeFiles/{0}.dir/a.cpp.o", True),
                                  ("-o src/lib{0}.a.p/a.cpp.o", True),
                                  ("-Dcpu_EXPORTS -o CMakeFiles/cpu.dir/{0}/a.cpp.o", True)):
            with self.subTest(output):
                self.build(output.format("plain"), f"{DOTPROD} {output.format('dot')}")
                self.assertEqual(self.rules(), ["merged-definition"] * is_merged)

    def test_variants_must_keep_one_for_the_baseline(self):
        self.build(f"{DOTPROD} -o plain.o", f"{DOTPROD} -o dot.o")
        self.allow()
        self.assertEqual(self.rules(), ["flags-above-baseline"])

    def test_a_kernel_for_a_static_and_a_shared_library_is_no_variant(self):
        self.build(f"{DOTPROD} -o libk.a.p/a.o", f"{DOTPROD} -fPIC -o libk.so.p/a.o")
        self.allow("*")
        self.assertEqual(self.rules(), [])

    def test_init_asks_for_no_variant_that_was_never_there(self):
        self.build(f"{DOTPROD} -o liba.so.p/a.o", f"{DOTPROD}+i8mm -o libb.so.p/a.o")
        self.neoncheck("init", "--baseline=armv8-a", status=0)
        self.assertEqual(self.rules(), [])

    def test_an_atomic_of_the_standard_library_is_merged_unless_it_is_inlined(self):
        self.write("a.cpp", "#include <atomic>\nint NAME(std::atomic<long> &n) { return n--; }\n"
                            "int NAME(std::atomic<int> &n) { return --n; }\n")
        self.configure(allowance("lse", "v8.1a", paths=["a.cpp"],
                                 **{"compiled-with": ["-march=*"]}))
        for level, rules in ("-O0", {"merged-definition"}), ("-O2", set()):
            self.write("compile_commands.json", [
                {"directory": str(self.folder), "file": "a.cpp",
                 "command": f"aarch64-linux-gnu-g++ {level} {flags} -c a.cpp"}
                for flags in ("-DNAME=plain", "-DNAME=fast -march=armv8.1-a")])
            self.assertEqual(set(self.rules()), rules)
