"""Ways to choose a kernel at run time. Each defines run(), which must call dot() just where DOT
holds. What is above a line of dashes goes into another file, and what is above a line of equals
signs into both. A name that ends in @ is made unique."""

C = {
    "word that a setter overrides, and a table that its lowest bit indexes": """
static unsigned forced@, chosen@ = 4;
void force@(unsigned word) { forced@ = word; }
static unsigned supported@(void) {
    unsigned word = forced@;
    if (!word) word = DOT ? 3 : 2;
    return word;
}
int run@(int n) {
    static kernel *const table[] = {dot, plain, plain};
    chosen@ = supported@() | 4;
    return table[__builtin_ctz(chosen@)]();
}""",
    "word that starts with all bits set, and is read again after calls": """
static unsigned word@ = ~0u;
int warm@(void);
unsigned get@(void) {
    if (word@ != ~0u) return word@;
    word@ = DOT ? 2 : 0;
    for (int turn = 0; turn < 2; turn++) warm@();
    return word@;
}
int warm@(void) { return get@() & 2 ? dot() : 0; }
int run@(int n) { return get@() & 2 ? dot() : 0; }""",
    "level in a struct at a computed offset, passed as a late argument": """
struct inner@ { char mode; int level; };
struct outer@ { int offset, level; };
int work@(struct inner@ *);
int late@(int, int, int, int, int, int, int, int, int, int, int, int, int, int);
===
int late@(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l, int m,
          int level) {
    static kernel *const table[] = {plain, dot};
    while (a-- > 0) table[level & 1]();
    return 0;
}
int work@(struct inner@ *in) {
    return late@(in->mode, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, in->level);
}
---
int run@(int n) {
    struct outer@ *out = calloc(1, 256);
    out->offset = 8 + 4 * n;
    out->level = DOT != 0;
    struct inner@ *in = (struct inner@ *)((char *)out + out->offset);
    in->mode = (char)n;
    in->level = out->level;
    return work@(in);
}""",
    "slot that a test fills, called under a callback's argument": """
struct slots@ { kernel *run; };
int use@(struct slots@ *, int);
extern int (*volatile hook@)(struct slots@ *, int);
===
int use@(struct slots@ *slots, int on) { return on & 1 ? slots->run() : 0; }
int (*volatile hook@)(struct slots@ *, int) = use@;
---
struct slots@ *made@;
int run@(int n) {
    made@ = malloc(sizeof *made@);
    made@->run = DOT ? dot : plain;
    return hook@(made@, n);
}""",
    "word with a mask from the environment": """
int caps@(void);
===
int caps@(void) {
    const char *forced = getenv("CAPS"), *mask = getenv("MASK");
    int flags = 1;
    if (forced && *forced) flags = atoi(forced);
    else { if (DOT) flags |= 4; if (SVE) flags |= 8; flags &= mask ? atoi(mask) : ~0; }
    if (!(flags & 4)) flags &= ~8;
    return flags;
}
---
int run@(int n) { return caps@() & 12 ? dot() : 0; }""",
    "atomic word that may be forced": """
int get@(void); void force@(int);
===
static atomic_int flags@ = -1;
void force@(int flags) { atomic_store(&flags@, flags); }
int get@(void) {
    int flags = atomic_load_explicit(&flags@, memory_order_relaxed);
    if (flags == -1) {
        flags = (DOT ? 2 : 0) | (SVE ? 4 : 0) | (HAS(AES) ? 8 : 0) | (HAS(SHA2) ? 16 : 0)
            | (HAS(SHA3) ? 32 : 0) | (HAS(SM4) ? 64 : 0);
        atomic_store(&flags@, flags);
    }
    return flags;
}
---
int run@(int n) { return get@() & 2 ? dot() : 0; }""",
    "word and mask in two globals": """
extern unsigned word@, mask@; void init@(void);
===
unsigned word@, mask@ = ~0u;
void set_mask@(unsigned mask) { mask@ = mask; }
void init@(void) { word@ = DOT ? 2 : 0; }
---
static int pick@(void) { return word@ & mask@ & 2 ? dot() : 0; }
int run@(int n) { init@(); return pick@(); }""",
    "bit-fields behind pthread_once": """
struct cpu@ { unsigned sve : 1, dot : 1; }; const struct cpu@ *cpu@(void);
===
static struct cpu@ known@;
static void ask@(void) { known@.sve = SVE != 0; known@.dot = !!DOT; }
const struct cpu@ *cpu@(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask@);
    return &known@;
}
---
int run@(int n) { return cpu@()->dot ? dot() : 0; }""",
    "query with a constant": """
enum what@ { A@, B@, C@ }; int has@(enum what@);
===
int has@(enum what@ what) {
    switch (what) { case A@: return 1; case B@: return DOT != 0; default: return SVE != 0; }
}
---
int run@(int n) { return has@(B@) ? dot() : 0; }""",
    "query with a bit's number": """
static unsigned long bits@;
static int has@(int bit) {
    if (!bits@) bits@ = 1 | (unsigned long)(DOT != 0) << 40;
    return bits@ >> bit & 1;
}
int run@(int n) { return has@(40) ? dot() : 0; }""",
    "query with a name": """
static int has@(const char *name) { return !strcmp(name, "dot") ? DOT != 0 : 1; }
int run@(int n) { return has@("any") && has@("dot") ? dot() : 0; }""",
    "array of answers": """
static _Bool has@[3];
__attribute__((constructor)) static void start@(void) { has@[0] = 1; has@[2] = DOT; }
int run@(int n) { return has@[2] ? dot() : 0; }""",
    "table of bits": """
static const struct { unsigned long bit; int flag; } bits@[] = {{HWCAP_AES, 1}, {BIT, 2}};
static int flags@(void) {
    int flags = 0;
    for (size_t i = 0; i < sizeof bits@ / sizeof *bits@; i++)
        if (getauxval(AT_HWCAP) & bits@[i].bit) flags |= bits@[i].flag;
    return flags;
}
int run@(int n) { return flags@() & 2 ? dot() : 0; }""",
    "flag that means no": """
static int lacks@;
__attribute__((constructor)) static void start@(void) { lacks@ = !DOT; }
int run@(int n) { return lacks@ ? 0 : dot(); }""",
    "flag that is cleared": """
static int usable@ = 1;
static void check@(void) { if (!DOT) usable@ = 0; }
int run@(int n) { check@(); return usable@ ? dot() : 0; }""",
    "option that a test switches off": """
struct options@ { int fast; }; void defaults@(struct options@ *), limit@(struct options@ *);
===
void defaults@(struct options@ *options) { options->fast = 1; }
void limit@(struct options@ *options) { if (!DOT) options->fast = 0; }
---
int work@(struct options@ *options) { return options->fast ? dot() : 0; }
int (*volatile worker@)(struct options@ *) = work@;
void (*volatile steps@[])(struct options@ *) = {defaults@, limit@};
int run@(int n) { struct options@ o; steps@[0](&o); steps@[1](&o); return worker@(&o); }""",
    "flags that an option's text may force": """
static int flags@;
void parse@(const char *text) { if (!strcmp(text, "dot")) flags@ = 2; }
static void detect@(void) { flags@ = DOT ? 2 : 0; }
int run@(int n) { detect@(); return flags@ & 2 ? dot() : 0; }""",
    "word that HWCAP is ORed into": """
static unsigned stored@;
static void ask@(unsigned *out) { stored@ |= getauxval(AT_HWCAP); *out = stored@; }
int run@(int n) { unsigned flags; ask@(&flags); return flags & BIT ? dot() : 0; }""",
    "word that is only cleared": """
static unsigned usable@ = ~0u;
__attribute__((constructor)) static void start@(void) { if (!DOT) usable@ &= ~4u; }
int run@(int n) { return usable@ & 4 ? dot() : 0; }""",
    "out-parameters": """
void scan@(unsigned long *a, int *b);
===
void scan@(unsigned long *a, int *b) { *a = getauxval(AT_HWCAP); *b = 1; }
---
int run@(int n) { unsigned long a = 0; int b; scan@(&a, &b); return b && a & BIT ? dot() : 0; }""",
    "struct returned by value": """
struct cpu@ { int neon; struct one@ { int on; } dot, sve; }; struct cpu@ cpu@(void);
===
struct cpu@ cpu@(void) { return (struct cpu@){1, .dot = {DOT != 0}, .sve.on = 1}; }
---
static int use@(struct cpu@ cpu) { return cpu.dot.on ? dot() : 0; }
int run@(int n) { return use@(cpu@()); }""",
    "flags in a context on the heap": """
struct ctx@ { int width; unsigned flags; }; struct ctx@ *open@(void);
===
struct ctx@ *open@(void) {
    struct ctx@ *ctx = calloc(1, sizeof *ctx);
    if (ctx && DOT) ctx->flags |= 16;
    return ctx;
}
void limit@(struct ctx@ *ctx, unsigned mask) { ctx->flags &= mask; }
---
int work@(struct ctx@ *ctx) { return ctx->flags & 16 ? dot() : 0; }
static int (*volatile worker@)(struct ctx@ *) = work@;
int run@(int n) { return worker@(open@()); }""",
    "flags as an argument": """
struct dsp@ { kernel *sum[2]; }; void init@(struct dsp@ *, int flags);
===
void init@(struct dsp@ *dsp, int flags) {
    dsp->sum[0] = dsp->sum[1] = plain;
    if (flags & 2) dsp->sum[1] = dot;
}
---
int run@(int n) { struct dsp@ dsp; init@(&dsp, DOT ? 3 : 1); return dsp.sum[n & 1](); }""",
    "table indexed by a level": """
static kernel *const table@[] = {plain, plain, [3] = dot};
int run@(int n) { int level = DOT ? 3 : HAS(AES) != 0; return table@[level](); }""",
    "level that is counted, and capped": """
static kernel *table@[2][3] = {{plain, plain, plain}, {plain, plain, dot}};
int run@(int n) {
    int best = 1 + (DOT != 0), level = n > 0 ? 2 : 0;
    if (level > best) level = best;
    return table@[n & 1][level]();
}""",
    "rows with masks": """
static const struct row@ { unsigned needs; kernel *sum; } rows@[] = {{6, dot}, {0, plain}, {0}};
int run@(int n) {
    unsigned flags = 4 | (DOT ? 2 : 0);
    for (const struct row@ *row = rows@; row->sum; row++)
        if ((flags & row->needs) == row->needs) return row->sum();
    return 0;
}""",
    "rows with tests": """
static int yes@(void) { return 1; }
static int has@(void) { return DOT != 0; }
static struct impl@ { int (*usable)(void); kernel *sum; }
    fast@ = {has@, dot}, slow@ = {yes@, plain};
static const struct impl@ *const all@[] = {&fast@, &slow@, NULL};
int run@(int n) { int i = 0; while (all@[i] && !all@[i]->usable()) i++; return all@[i]->sum(); }""",
    "pointer that resolves itself": """
static int first@(void);
static kernel *volatile sum@ = first@;
static int first@(void) { kernel *f = DOT ? dot : NULL; sum@ = f ? f : plain; return sum@(); }
int run@(int n) { return sum@(); }""",
    "pointer that starts high": """
static kernel *sum@ = dot;
__attribute__((constructor)) static void start@(void) { if (!DOT) sum@ = plain; }
int run@(int n) { return sum@(); }""",
    "pointer that is tested at its call": """
static kernel *sum@;
__attribute__((constructor)) static void start@(void) { sum@ = dot; }
int run@(int n) { return DOT ? sum@() : 0; }""",
    "pointer that stands for the test": """
static kernel *sum@;
__attribute__((constructor)) static void start@(void) { if (DOT) sum@ = plain; }
int run@(int n) { return sum@ ? dot() : 0; }""",
    "operations that are copied": """
struct ops@ { kernel *sum; };
static const struct ops@ fast@ = {dot}, slow@ = {plain};
struct ops@ ops@;
void init@(void) { ops@ = fast@; if (!DOT) memcpy(&ops@, &slow@, sizeof ops@); }
int run@(int n) { init@(); return ops@.sum(); }""",
    "callback": """
int apply@(kernel *);
===
int apply@(kernel *sum) { return sum(); }
---
int run@(int n) { return apply@(DOT ? dot : plain); }""",
    "wrapper whose address is taken": """
static int wrapper@(void) { return dot() + 1; }
kernel *sum@ = plain;
int run@(int n) { if (DOT) sum@ = wrapper@; return sum@(); }""",
    "test that stops the program": """
static void require@(void) { if (!DOT) exit(0); }
int run@(int n) { require@(); return dot(); }""",
    "jumps": """
int run@(int n) {
    int mode = n > 0 ? 2 : 1;
    if (mode == 2 && !DOT) mode = 1;
again:
    switch (mode) { case 0 ... 1: if (n-- > 0) goto again; break; case 2: return dot(); }
    return 0;
}""",
    "pointers that walk arrays": """
int run@(int n) {
    short rows[64], *end = rows + 64;
    for (short *p = rows; n < 99; n += 40)
        for (short *q = p++; q < p + n % 7; q++) *q = 1;
    for (short *p = rows + n % 2; end != p; p++) *p = 0;
    return DOT ? dot() : 0;
}""",
    "member that is also computed": """
struct state@ { int level, bias; };
void open@(struct state@ *s);
===
void open@(struct state@ *s) { s->level = DOT ? 2 : 0; }
void lower@(struct state@ *s) { s->level = s->level - s->bias; }
---
int use@(struct state@ *s) { return s->level & 2 ? dot() : 0; }
int run@(int n) { static struct state@ s; open@(&s); return use@(&s); }""",
    "answer from many calls away": """
static void ask0@(int *out) { *out = DOT != 0; }
static void ask1@(int *out) { ask0@(out); }
static void ask2@(int *out) { ask1@(out); }
static void ask3@(int *out) { ask2@(out); }
static void ask4@(int *out) { ask3@(out); }
int run@(int n) { int has; ask4@(&has); return has ? dot() : 0; }""",
    "ifunc": """
static kernel *resolve@(unsigned long hwcap) { return hwcap & BIT ? dot : plain; }
int sum@(void) __attribute__((ifunc("resolve@")));
int run@(int n) { return sum@(); }""",
    "ifunc with the second argument": """
static kernel *resolve@(unsigned long hwcap, const __ifunc_arg_t *more) {
    return hwcap & _IFUNC_ARG_HWCAP && more->_hwcap & BIT ? dot : plain;
}
int sum@(void) __attribute__((ifunc("resolve@")));
int run@(int n) { return sum@(); }""",
}

CPP = {
    "factory of objects with virtual functions": """
struct Engine@ { virtual int sum() { return 0; } virtual ~Engine@() {} };
struct Fast@ : Engine@ { int sum() override; };
Engine@ *make@();
===
int Fast@::sum() { return dot(); }
Engine@ *make@() { if (DOT) return new Fast@; return new Engine@; }
---
int run@(int n) { std::unique_ptr<Engine@> engine(make@()); return engine->sum(); }""",
    "make_unique": """
struct Engine@ { virtual int sum() = 0; virtual ~Engine@() = default; };
template <bool fast> struct Of@ : Engine@ { int sum() override { return fast ? dot() : 0; } };
int run@(int n) {
    std::unique_ptr<Engine@> engine;
    if (DOT) engine = std::make_unique<Of@<true>>(); else engine = std::make_unique<Of@<false>>();
    return engine->sum();
}""",
    "static objects": """
struct Engine@ { virtual int sum() const { return 0; } };
struct Fast@ final : Engine@ { int sum() const override { return dot(); } };
static Fast@ fast@;
static const Engine@ &best@() { static Engine@ slow; return DOT ? fast@ : slow; }
int run@(int n) { return best@().sum(); }""",
    "objects that test for themselves": """
struct Engine@ { virtual bool usable() { return true; } virtual int sum() { return 0; } };
struct Fast@ : Engine@ {
    bool usable() override { return DOT; }
    int sum() override { return dot(); }
};
int run@(int n) {
    Fast@ fast; Engine@ slow; Engine@ *all[] = {&fast, &slow};
    for (Engine@ *engine : all) if (engine->usable()) return engine->sum();
    return 0;
}""",
    "singleton": """
class Cpu@ {
    bool sve = SVE, dot_;
    Cpu@();
  public:
    static const Cpu@ &get();
    bool has_dot() const { return dot_; }
};
===
Cpu@::Cpu@() : dot_(DOT) {}
const Cpu@ &Cpu@::get() { static Cpu@ cpu; return cpu; }
---
int run@(int n) { return Cpu@::get().has_dot() ? dot() : 0; }""",
    "member's default": """
struct Cpu@ { bool dot = DOT; explicit operator bool() const { return dot; } };
static const Cpu@ cpu@;
int run@(int n) { return cpu@ ? dot() : 0; }""",
    "call_once and an atomic": """
static std::atomic<unsigned> flags@{0};
int run@(int n) {
    static std::once_flag once;
    std::call_once(once, [] { if (DOT) flags@ |= 2; });
    return flags@.load() & 2 ? dot() : 0;
}""",
    "pointer from a lambda": """
int run@(int n) {
    const bool has = DOT;
    static kernel *const sum =
        [&]() -> kernel * { if (has) return dot; return [] { return 0; }; }();
    return sum();
}""",
    "scoped flags with operators": """
enum class Cpu@ : unsigned { none, dot = 2 };
constexpr Cpu@ operator&(Cpu@ a, Cpu@ b) { return Cpu@(unsigned(a) & unsigned(b)); }
static void detect@(Cpu@ &cpu) { if (DOT) cpu = Cpu@::dot; }
template <Cpu@ what> bool has@() { Cpu@ cpu{}; detect@(cpu); return (cpu & what) == what; }
int run@(int n) { if (auto has = has@<Cpu@::dot>(); has) return dot(); return 0; }""",
    "std::array and std::min": """
static constexpr std::array<kernel *, 2> table@ = {plain, dot};
int run@(int n) { return table@[std::min(n > 0 ? 1 : 0, DOT ? 1 : 0)](); }""",
    "std::function": """
int run@(int n) {
    std::function<int()> sum = plain;
    if (DOT) sum = [] { return dot(); };
    return sum();
}""",
    "pointer to a member": """
struct Filter@ {
    int fast() { return dot(); }
    int slow() { return 0; }
    int (Filter@::*sum)() = DOT ? &Filter@::fast : &Filter@::slow;
};
int run@(int n) { Filter@ filter; return (filter.*filter.sum)(); }""",
    "global that is initialised at the start": """
namespace cpu@ { extern const bool dot; }
===
const bool cpu@::dot = DOT;
---
int run@(int n) { return cpu@::dot ? dot() : 0; }""",
}
