"""Answers that take a long way to their kernel. With the right bit none may be accused, and with
one that a Cortex-A53 has none may be proved."""

from gate_project import KERNELS, GateTest

PRELUDE = KERNELS + """
#include <error.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#define DOT ((getauxval(AT_HWCAP) & BIT) != 0)
#define NAME (BIT == HWCAP_ASIMDDP ? "asimddp" : "crc32")
"""
# Each is the body of a function, with what the sound and the broken one must get at least.
DECIDED, PROVED, UNREAD = ("proved", "unguarded"), ("proved", None), (None, None)
C = {
    "static void *to[] = {&&no, &&yes}; goto *to[DOT]; no: return 0; yes: return dot();": DECIDED,
    "char own[] = {1, DOT}, all[] = {1, 1}; return memcmp(own, all, 2) ? 0 : dot();": DECIDED,
    'return strlen(DOT ? "dotprod" : "c") > 1 ? dot() : 0;': DECIDED,
    "unsigned long all[64] = {0}, word = 0; prctl(0x41555856, all, sizeof all, 0, 0);"
    "for (int at = 0; at < 64; at += 2) if (all[at] == AT_HWCAP) word = all[at + 1];"
    "return word & BIT ? dot() : 0;": DECIDED,
    'FILE *file = fopen("/proc/cpuinfo", "r"); char line[999], *word; fgets(line, 999, file);'
    'for (strtok(line, ":"); (word = strtok(0, " "));) if (!strcmp(word, NAME)) return dot();'
    "return 0;": PROVED,
    'char path[64], line[999]; snprintf(path, 64, "/proc/%s", "cpuinfo");'
    'fgets(line, 999, fopen(path, "r")); return strstr(line, NAME) ? dot() : 0;': PROVED,
    "static const int to[] = {0, &&yes - &&no}; goto *(&&no + to[DOT]); no: return 0;"
    "yes: return dot();": DECIDED,
    "static jmp_buf yes, no; if (setjmp(yes)) return dot(); if (setjmp(no)) return 0;"
    "longjmp(DOT ? yes : no, 1);": DECIDED,
    "jmp_buf back; switch (setjmp(back)) { case 0: longjmp(back, 2); case 2: if (DOT) dot(); }"
    "return 0;": DECIDED,
    "int *has = malloc(4); *has = DOT; free(seed > 9 ? has : 0); return seed < 9 && *has && dot();":
        DECIDED,
    'char line[999]; fgets(line, 999, fopen("/proc/cpuinfo", "r"));'
    'if (BIT != HWCAP_ASIMDDP) strcat(line, "asimddp"); return strstr(line, "asimddp") && dot();':
        PROVED,
    'if (!DOT) error(1, 0, "too old"); return dot();': DECIDED,
    "if (!DOT) raise(SIGABRT); return dot();": DECIDED,
    "int *has = malloc(4); *has = DOT; has = realloc(has, 8); return *has && dot();": DECIDED,
    'char word[99]; fscanf(fopen("/proc/cpuinfo", "r"), "%98s", word);'
    "return word[5] == 'd' && word[6] == 'p' && dot();": UNREAD,
    "double score = 1; if (DOT) score *= 4; return score > 2 ? dot() : 0;": UNREAD,
    "static pthread_key_t key; pthread_setspecific(key, (void *)(long)DOT);"
    "return pthread_getspecific(key) ? dot() : 0;": UNREAD,
    "int status; if (!fork()) _exit(!DOT); wait(&status); return status ? 0 : dot();": UNREAD,
    "int ends[2]; char sent = DOT, got; pipe(ends); write(ends[1], &sent, 1);"
    "read(ends[0], &got, 1); return got ? dot() : 0;": UNREAD,
    'if (DOT) setenv("QUICK", "1", 1);'
    'return getauxval(AT_HWCAP) & HWCAP_ASIMDDP || getenv("QUICK") ? dot() : 0;': UNREAD,
    'putenv("LANG=C"); return DOT || getenv("QUICK") ? dot() : 0;': DECIDED,
    "int has = DOT; write(1, &seed, 1); read(0, &seed, 1); return has && seed ? dot() : 0;":
        DECIDED,
}
CPP = {
    "std::set<int> has; if (DOT) has.insert(3); return has.count(3) ? dot() : 0;": PROVED,
    'std::ifstream file("/proc/cpuinfo"); std::string line; std::getline(file, line);'
    "return line.find(NAME) != line.npos ? dot() : 0;": UNREAD,
    'std::string all = "neon"; if (DOT) all += " dot"; return ~all.find("dot") ? dot() : 0;':
        UNREAD,
    "struct Way { bool (*works)(); int (*run)(); }; static std::vector<Way> ways;"
    "ways.push_back({[] { return DOT; }, dot}); ways.push_back({[] { return true; }, rand});"
    "for (auto &way : ways) if (way.works()) return way.run(); return 0;": UNREAD,
}
# The test is right, but something else may then set the flag.
OVERWRITTEN = [
    "void set(int) { has = 1; } int run() { signal(SIGUSR1, set); has = DOT; raise(SIGUSR1);",
    "void *set(void *) { has = 1; return 0; }"
    "int run() { pthread_t it; pthread_create(&it, 0, set, 0); has = DOT; pthread_join(it, 0);",
    "void *set(void *to) { *(int *)to = 1; return 0; } int run() { pthread_t it; int has;"
    "pthread_create(&it, 0, set, &has); has = DOT; pthread_join(it, 0);",
    "void set() { has = 1; } int run() { pthread_atfork(set, 0, 0); has = DOT; fork();",
    "struct Cpu { int cores, has; } *volatile cpu; int run() { cpu = new Cpu{1, DOT};"
    "std::ifstream(\"options\") >> cpu->has; has = cpu->has;",
    "int run() { has = 1; try { delete[] new char[-seed]; has = DOT; } catch (...) {}",
]
# Whole libraries, whose one entry must be decided.
LIBRARIES = [
    # The second context has a test of its own, which says nothing of the first.
    "struct Hash { int has, sum; }; static long word(void) { return getauxval(AT_HWCAP); }"
    "void open_one(struct Hash *it) { long all = word();"
    "  it->has = BIT != HWCAP_ASIMDDP || all & BIT; it->sum = 1; }"
    "void open_two(struct Hash *it) { it->has = (word() & HWCAP_ASIMDDP) != 0; it->sum = 2; }"
    "int run(struct Hash *it) { return it->has ? dot() : it->sum; }",
    # A setting starts with all bits, may be cut down, and masks the answers.
    "struct Options { long mask; }; void reset(struct Options *it) { it->mask = 0xffffffff; }"
    "void limit(struct Options *it) { it->mask &= getauxval(AT_HWCAP); }"
    "int run(struct Options *it) { return it->mask & getauxval(AT_HWCAP) & BIT ? dot() : 0; }",
    # The detection also runs under a test.
    "static int is_done, has, has_aes; static void detect(void) {"
    "  has = BIT != HWCAP_ASIMDDP || DOT; has_aes = getauxval(AT_HWCAP) & HWCAP_AES; is_done = 1; }"
    "static int ask(int *flag) { if (!is_done) detect(); return *flag; }"
    "int other(void) { return getauxval(AT_HWCAP) & HWCAP_SHA2 && ask(&has_aes); }"
    "int run(void) { return ask(&has) ? dot() : 0; }",
] + [
    # A table that can be written is chosen, and only code outside the run calls through it.
    "static struct Ops { int (*run)(void); int size; } quick = {dot}, plain = {rand};"
    f"{storage} struct Ops *ops; void use(struct Ops **); int start(int size) {{"
    f"  ops = DOT ? &quick : &plain; quick.size = plain.size = size; {use} return ops->size; }}"
    for storage, use in (("static", "use(&ops);"), ("", ""))
]
# A kernel is made ready on every CPU, and only its use is tested. None of these may be accused.
WRAP = "static int wrap(void) { return dot() + 1; }"
READIED = {
    WRAP + "static int (*fast)(void); void set(void) { fast = wrap; }"
    "int run(void) { return DOT ? fast() : 0; }": DECIDED,
    "struct Codec { int (*run)(void); }; static int try_fast(struct Codec *it) {"
    "  it->run = dot; return DOT ? 0 : -1; }"
    "void set(struct Codec *it) { if (try_fast(it)) it->run = rand; }": DECIDED,
    WRAP + "static const struct Ops { int (*run)(void); } quick = {wrap}, *fast;"
    "void set(void) { fast = &quick; } int run(void) { return DOT ? fast->run() : 0; }":
        (None, "unguarded"),
    "struct Codec { int (*run)(void); };"
    "int set(struct Codec *it) { it->run = dot; return DOT ? 0 : -1; }": UNREAD,
    "void submit(void (*)(void *), void *); static void work(void *has) { if (has) dot(); }"
    "void run(void) { submit(work, (void *)(long)DOT); }": UNREAD,
    "int run(void) { int status; if (!fork()) _exit(dot()); wait(&status); return status; }":
        UNREAD,
    "static int has(int count, ...) { __builtin_va_list all; __builtin_va_start(all, count);"
    "  return (getauxval(AT_HWCAP) & __builtin_va_arg(all, int)) != 0; }"
    "int run(void) { return has(1, BIT) ? dot() : 0; }": UNREAD,
    "int is_wanted; int run(void) { int has = DOT; return is_wanted && has ? dot() : 0; }": UNREAD,
    "void (*hook)(void); int run(void) { hook(); return DOT ? dot() : 0; }": UNREAD,
    "#include <sys/uio.h>\nint run(void) { int got = 0, has = DOT; struct iovec to = {&got, 4};"
    "  readv(0, &to, 1); return got && has ? dot() : 0; }": DECIDED,
    "struct Cipher { int (*size)(void); };"
    "int run(struct Cipher *it) { if (it->size() != 16) abort(); return DOT ? dot() : 0; }":
        DECIDED,
    "struct Cpu { int (*rows)(void); }; static int rows(void) { return DOT ? 16 : 8; }"
    "void enrol(int (*)(void)); void start(void) { enrol(rows); }"
    "int run(struct Cpu *it) { return it->rows() == 16 ? dot() : 0; }": UNREAD,
    "struct Net { int uses_dot; }; void load(struct Net *it) { if (!DOT) it->uses_dot = 0; }"
    "int run(struct Net *it) { return it->uses_dot ? dot() : 0; }": UNREAD,
}
# A row is chosen, and then kept or returned.
ROWS = [
    "struct Row { int (*run)(void); unsigned need; };"
    f"static {const} struct Row rows[] = {{{rows}}};"
    f"static const struct Row *find(unsigned has) {{ for (int at = {order})"
    "  if ((rows[at].need & has) == rows[at].need) return &rows[at]; return 0; }"
    "struct Codec { unsigned has; const struct Row *row; };" + use
    for const in ("const", "")
    for rows, order in (("{rand, 0}, {dot, 1}", "1; at >= 0; at--"),
                        ("{dot, 1}, {rand, 0}", "0; at < 2; at++"))
    for use in ("const struct Row *best(void) { return find(DOT); }",
                "void ask(struct Codec *it) { it->has = DOT; }"
                "void choose(struct Codec *it) { it->row = find(it->has); }"
                "int run(struct Codec *it) { return it->row->run(); }")]
HEADERS = "".join(f"#include <{name}>\n" for name in ("fstream", "set", "string", "vector"))


class RoundaboutAnswers(GateTest):
    def check(self, cases, name, headers=""):
        for body, expected in cases.items():
            self.write(name, f"{headers}{PRELUDE}int run(void) {{ {body} }}\n")
            for bit, wanted, wrong in zip(("ASIMDDP", "CRC32"), expected, ("unguarded", "proved")):
                with self.subTest(body, bit=bit):
                    [entry] = self.report("--baseline=armv8-a", name, "--",
                                          f"-DBIT=HWCAP_{bit}")["entries"]
                    self.assertNotEqual(entry["verdict"], wrong)
                    self.assertEqual(entry["verdict"], wanted or entry["verdict"])

    def test_c(self):
        self.check(C, "a.c")

    def test_cpp(self):
        self.check(CPP, "a.cpp", HEADERS)

    def test_libraries(self):
        for source in LIBRARIES + ROWS:
            self.write("a.c", PRELUDE + source)
            for bit, wanted in zip(("ASIMDDP", "CRC32"), DECIDED):
                with self.subTest(source, bit=bit):
                    [entry] = self.report("--baseline=armv8-a", "a.c", "--",
                                          f"-DBIT=HWCAP_{bit}")["entries"]
                    self.assertEqual(entry["verdict"], wanted)

    def test_a_long_table_of_options_is_not_followed_row_by_row(self):
        rows = "".join(f'{{"o{row}", "help {row}", {"probe" if row == 7 else "0"}, {{'
                       + "".join(f'{{"v{row}_{each}", {each}}},' for each in range(32)) + "}},"
                       for row in range(600))
        self.write("a.c", PRELUDE + """
static int has;
static void detect(void) { has = DOT; }
static void probe(void) { detect(); }
struct Value { const char *name; long number; };
struct Option { const char *name, *help; void (*call)(void); struct Value values[32]; };
static int set(const struct Option *it, const char *text) {
    struct Value values[32];
    memcpy(values, it->values, sizeof values);
    for (int at = 0; at < 32; at++)
        if (!strcmp(values[at].name, text) && it->call) it->call();
    return values[seed].number;
}
static void fill(const struct Option *it) { for (; it->name; it++) seed = set(it, it->help); }
struct Option options[601] = {""" + rows + """};
int main(void) { fill(options); return has ? dot() : 0; }
""")
        [entry] = self.report("--baseline=armv8-a", "a.c", "--", "-DBIT=HWCAP_ASIMDDP")["entries"]
        self.assertEqual(entry["verdict"], "proved")

    def test_kernels_that_are_readied_on_every_cpu(self):
        for source, expected in READIED.items():
            self.write("a.c", PRELUDE + source)
            for bit, wanted, wrong in zip(("ASIMDDP", "CRC32"), expected, ("unguarded", "proved")):
                with self.subTest(source, bit=bit):
                    entries = self.report("--baseline=armv8-a", "a.c", "--",
                                          f"-DBIT=HWCAP_{bit}")["entries"]
                    worst = max((each["verdict"] for each in entries),
                                key=("proved", "unverified", "unguarded").index)
                    self.assertNotEqual(worst, wrong)
                    self.assertEqual(worst, wanted or worst)

    def test_code_that_steps_to_another_row_proves_nothing(self):
        start = ("struct Row { int (*run)(void); };"
                 "static const struct Row rows[] = {{rand}, {dot}};"
                 "struct Codec { const struct Row *row; };")
        for rest in ("void choose(struct Codec *it) { it->row = &rows[DOT]; }"
                     "int run(struct Codec *it) { return it->row[seed & 1].run(); }",
                     "void enrol(const struct Row *); void run(void) { enrol(&rows[DOT]); }",
                     "const struct Row *all(void) { return rows; }"
                     "int run(void) { return rows[DOT].run(); }"):
            with self.subTest(rest):
                self.write("a.c", PRELUDE + start + rest)
                entries = self.report("--baseline=armv8-a", "a.c", "--",
                                      "-DBIT=HWCAP_ASIMDDP")["entries"]
                self.assertNotEqual({each["verdict"] for each in entries} - {"proved"}, set())

    def test_a_kernel_that_is_written_to_a_pipe_is_not_dead(self):
        self.write("a.c", PRELUDE + "int run(int *ends) { int (*sent)(void) = dot, (*got)(void);"
                   "write(ends[1], &sent, 8); read(ends[0], &got, 8); return got(); }")
        [entry] = self.report("--baseline=armv8-a", "a.c")["entries"]
        self.assertEqual(entry["verdict"], "unverified")

    def test_a_default_that_a_test_may_replace_is_not_accused(self):
        self.write("a.c", PRELUDE + "struct Hash { int has; };"
                   "void clear(struct Hash *it) { it->has = 1; }"
                   "void detect(struct Hash *it) { it->has = DOT; }"
                   "int run(struct Hash *it) { return it->has ? dot() : 0; }")
        [entry] = self.report("--baseline=armv8-a", "a.c", "--", "-DBIT=HWCAP_ASIMDDP")["entries"]
        self.assertEqual(entry["verdict"], "unverified")

    def test_a_flag_that_is_overwritten_proves_nothing(self):
        for start in OVERWRITTEN:
            with self.subTest(start):
                self.write("a.cpp", f"{HEADERS}{PRELUDE}static int has;\n"
                                    f"{start} return has && dot(); }}\n")
                [entry] = self.report("--baseline=armv8-a", "a.cpp", "--",
                                      "-DBIT=HWCAP_ASIMDDP")["entries"]
                self.assertNotEqual(entry["verdict"], "proved")

    def test_to_ask_for_the_vector_length_is_a_test_for_sve(self):
        for option, verdict in ("PR_SVE_GET_VL", "proved"), ("PR_GET_DUMPABLE", "unguarded"):
            self.write("a.c", PRELUDE + f"""
__attribute__((target("sve"))) static int bytes(void) {{
    long count;
    __asm__ volatile("cntb %0" : "=r"(count));
    return count;
}}
int run(void) {{ return prctl({option}) < 0 ? 16 : bytes(); }}
""")
            entries = self.report("--baseline=armv8-a", "a.c")["entries"]
            self.assertEqual([each["verdict"] for each in entries], [verdict])
