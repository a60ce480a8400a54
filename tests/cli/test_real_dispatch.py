"""Ways of dispatch that real projects showed, each cut down and written anew."""

from gate_project import KERNELS, GateTest
from harness import A32

AUXV_IN_PIECES = KERNELS + """
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
static void scan(unsigned long *word) {
    unsigned long pairs[16];
    int file = open("/proc/self/auxv", O_RDONLY), held = 0;
    if (file < 0) return;
    for (long got; (got = read(file, (char *)pairs + held, sizeof pairs - held)) > 0;) {
        int at = 0;
        for (held += got; held >= 16; at += 2, held -= 16) {
            unsigned long key = pairs[at], value = pairs[at + 1];
            if (key == AT_HWCAP) *word = value;
        }
        memmove(pairs, pairs + at, held);
    }
    close(file);
}
int run(void) {
    unsigned long word = 0;
    scan(&word);
    return word & BIT ? dot() : 0;
}
"""
CPUINFO = """
#include <stdio.h>
#include <string.h>
int kernel(void);
int run(void) {
    char line[512];
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (fgets(line, sizeof line, file)) if (strstr(line, NAME)) return kernel();
    return 0;
}
__asm__(".fpu neon; .text; .globl kernel; .type kernel, %function\\n"
        "kernel: vadd.i8 q0, q0, q0; bx lr");
"""
BELOW_A_KERNEL = KERNELS + """
int vendor_says(void), seen;
__attribute__((noinline)) void measure(int (*work)(void)) {
    if (getauxval(AT_HWCAP) & HWCAP_CPUID) seen++;
    work();
}
static int step(void) { return dot(); }
__attribute__((noinline)) void time_step(void) { measure(step); }
__attribute__((target("arch=armv8.2-a+dotprod"))) static void trial(void) {
    time_step();
}
void run(void) { if (vendor_says()) trial(); }
"""
CPUINFO_BY_HELPERS = KERNELS + """
#include <string.h>
static unsigned support = ~0U;
static int lists(const char *line, const char *name) {
    for (const char *at; (at = strstr(line, name)); line++)
        if (at[strlen(name)] <= ' ') return 1;
    return 0;
}
static int parse(int size) {
    char *line = malloc(size);
    support = 0;
    if (!line) return 0;
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && fgets(line, size, file)) {
        if (!strchr(line, 10)) return free(line), 0;
        if (lists(line, NAME)) support |= 16;
    }
    return free(line), 1;
}
static void detect(void) {
    if (support != ~0U) return;
    for (int size = 256; !parse(size) && size < 1 << 20;) size *= 2;
}
static int can(void) { detect(); return support & 16; }
""" + "".join(f"int run{n}(void) {{ return can() ? dot() : {n}; }}\n" for n in range(40))
THROUGH_OPTIONAL = KERNELS + """
#include <optional>
#include <utility>
using Word = unsigned long;
static std::optional<Word> key() { return AT_HWCAP; }
static std::optional<Word> ask(std::optional<Word> id) { if (id) return getauxval(*id); return {}; }
static std::optional<std::pair<Word, Word>> words() {
    if (const auto first = ask(key())) return std::make_pair(*first, ask(26).value_or(0));
    return {};
}
static std::optional<unsigned> flags() {
    if (auto both = words()) return both->first & BIT ? 4 : 0;
    return {};
}
struct Cpu {
    unsigned bits;
    Cpu() { auto found = flags(); bits = found ? found.value() : 0; }
};
static bool has(unsigned bit) { static Cpu cpu; return cpu.bits & bit; }
int run() { return has(4) ? dot() : 0; }
"""
CONTEXT_IN_A_TABLE = KERNELS + """
struct context { unsigned sum, is_fast : 1; };
static void start(void *to) { ((struct context *)to)->is_fast = !!(getauxval(AT_HWCAP) & BIT); }
static int step(void *of) { return ((struct context *)of)->is_fast ? dot() : 0; }
static const struct { void (*start)(void *); int (*step)(void *); } spec = {start, step};
void enlist(const void *);
void setup(void) { enlist(&spec); }
"""
SET_UP_UNLESS_NULL = KERNELS + """
struct handle { int rate, has_dot; };
static void probe(struct handle *made) { made->has_dot = !!(getauxval(AT_HWCAP) & BIT); }
struct handle *make(void) {
    struct handle *made = malloc(sizeof *made);
    if (made) probe(made);
    return made;
}
int run(struct handle *made) { return made->has_dot ? dot() : 0; }
"""
MADE_ONLY_OUTSIDE = KERNELS + """
int fast() { return dot(); }
struct Hash { virtual int run(); };
int Hash::run() { return getauxval(AT_HWCAP) & BIT ? fast() : 0; }
"""


class RealDispatch(GateTest):
    def verdicts(self, source, *flags, baseline="armv8-a", name="a.c"):
        self.write(name, source)
        report = self.report(name, f"--baseline={baseline}", "--", *flags)
        return {entry["verdict"] for entry in report["entries"]}

    def test_the_auxiliary_vector_is_read_in_pieces(self):
        self.assertEqual(self.verdicts(AUXV_IN_PIECES, "-DBIT=HWCAP_ASIMDDP"), {"proved"})
        self.assertEqual(self.verdicts(AUXV_IN_PIECES, "-DBIT=HWCAP_AES"), {"unguarded"})

    def test_a_32_bit_program_may_read_the_names_of_aarch64(self):
        flags = A32, "-march=armv7-a", "-mfpu=vfpv3"
        for name, verdict in (" asimd", "proved"), (" edsp", "unguarded"), ("0xc09", "unverified"):
            self.assertEqual(self.verdicts(CPUINFO, *flags, f'-DNAME="{name}"',
                                           baseline="armv7-a+fp"), {verdict})

    def test_what_a_doubted_kernel_calls_is_not_accused(self):
        self.assertEqual(self.verdicts(BELOW_A_KERNEL), {"unverified"})

    def test_helpers_search_the_text_of_cpuinfo(self):
        self.assertEqual(self.verdicts(CPUINFO_BY_HELPERS, '-DNAME="asimddp"'), {"proved"})
        self.assertNotIn("proved", self.verdicts(CPUINFO_BY_HELPERS, '-DNAME="crc32"'))

    def test_an_answer_is_kept_or_passed_on(self):
        for source, name, flags in ((THROUGH_OPTIONAL, "a.cpp", ["-std=c++17"]),
                                    (CONTEXT_IN_A_TABLE, "a.c", []),
                                    (SET_UP_UNLESS_NULL, "a.c", [])):
            for bit, verdict in ("HWCAP_ASIMDDP", "proved"), ("HWCAP_AES", "unguarded"):
                with self.subTest(source[len(KERNELS):][:40], bit=bit):
                    self.assertEqual(self.verdicts(source, *flags, f"-DBIT={bit}", name=name),
                                     {verdict})

    def test_a_class_may_be_made_only_by_outside_code(self):
        self.assertEqual(self.verdicts(MADE_ONLY_OUTSIDE, "-DBIT=HWCAP_ASIMDDP", name="a.cpp"),
                         {"proved"})
        self.assertNotIn("proved", self.verdicts(MADE_ONLY_OUTSIDE, "-DBIT=1", name="a.cpp"))

    def test_a_table_of_thousands_of_functions_leaves_budget_for_the_rest(self):
        names = [f"f{number}" for number in range(3000)]
        source = (KERNELS
                  + "static int work(void) { return getauxval(16) & HWCAP_ASIMDDP ? dot() : 0; }\n"
                  + "".join(f"static int {name}(void) {{ return work(); }}\n" for name in names)
                  + f"static int (*const all[])(void) = {{{', '.join(names)}}};"
                  + "int main(int n, char **words) { return all[n]() + all[n + 1](); }\n")
        self.assertEqual(self.verdicts(source), {"proved"})
