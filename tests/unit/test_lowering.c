/* Sources, by way of Clang's IR, to summaries. No source is on the disk. */
#include "tests/unit/unit.h"

#include "builtins/arch/arm/features.h"
#include "sema/analysis.h"
#include "sema/ssa/graph.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static Arena arena;
static Analyzer *analyzer;
static Result result;

static void lower_as(const char *file, const char *text, bool is_built_by_gcc) {
    Unit unit = {file, "/", strings_split(&arena, "--target=aarch64-linux-gnu -O2", " "),
                 .is_built_by_gcc = is_built_by_gcc};
    Checks checks = {registry_embedded()};
    PUSH(&arena, checks.buffers, (Buffer){file, text, strlen(text)});
    result = analyze(analyzer, &arena, &unit, &checks, NULL);
    assert_null(result.failure);
    EACH (summary, result.functions) {
        assert_null(ssa_fault(&summary->body, summary->references.count, summary->uses.count));
    }
}

static void lower(const char *text) {
    lower_as("/unsaved/a.c", text, false);
}

static const FunctionSummary *find(const char *name) {
    EACH (summary, result.functions) {
        if (equal(summary->name, name)) {
            return summary;
        }
    }
    return NULL;
}

static const FunctionSummary *named(const char *name) {
    const FunctionSummary *summary = find(name);
    if (!summary) {
        fail_msg("%s has no summary", name);
        abort();
    }
    return summary;
}

/* The first instruction with the opcode; an address must also be of the symbol. Else 0. */
static SsaValue first(const FunctionSummary *summary, SsaOpcode opcode, const char *symbol) {
    for (SsaValue value = 1; value < summary->body.instructions.count; value++) {
        const SsaInstruction *instruction = ssa_at(&summary->body, value);
        if (instruction->opcode == opcode &&
            (!symbol || equal(summary->references.items[instruction->a].symbol, symbol))) {
            return value;
        }
    }
    return 0;
}

static const char *name_in(const FunctionSummary *summary, SsaOpcode opcode) {
    SsaValue value = first(summary, opcode, NULL);
    const StringList *names = &summary->body.names;
    return value && names->items ? names->items[ssa_at(&summary->body, value)->a] : "";
}

/* Whether only the true side of the entry's branch leads to the address. */
static bool is_under_test(const FunctionSummary *summary, const char *symbol) {
    Graph graph = graph_of(&arena, &summary->body);
    SsaList successors = ssa_successors(&summary->body, 0);
    uint32_t taken = successors.items ? successors.items[0] : 0;
    SsaValue address = first(summary, SSA_ADDRESS, symbol);
    assert_true(address);
    return graph_dominates(&graph, taken, graph.block_of[address]) &&
           ssa_predecessors(&summary->body, taken).count == 1;
}

#define KERNELS "typedef void (*F)(void); void fast(void), slow(void);\n"

TEST(an_address_stays_under_its_test) {
    lower(KERNELS "F assigned(int has) { F f = slow; if (has) f = fast; return f; }\n"
                  "F selected(int has) { return has ? fast : slow; }\n"
                  "void stopped(int has) { if (has) {} else __builtin_trap(); fast(); }\n"
                  "void assumed(int has) { if (has) {} else __builtin_unreachable(); fast(); }\n");
    assert_true(is_under_test(named("assigned"), "fast"));
    assert_false(is_under_test(named("assigned"), "slow"));
    assert_true(is_under_test(named("selected"), "fast"));
    assert_true(is_under_test(named("stopped"), "fast"));
    assert_false(is_under_test(named("assumed"), "fast"));
}

TEST(each_item_of_a_table_has_its_place) {
    lower(KERNELS "struct ops { long level; F run; };\n"
                  "struct ops table[] = {{0x102, fast},\n"
                  "                      {0, fast}};\n");
    const FunctionSummary *table = named("table");
    assert_int_equal(table->kind, SUMMARY_VARIABLE);
    assert_int_equal(table->body.size, 32);
    assert_memory_equal(table->body.bytes.items, "\2\1", 2);
    assert_int_equal(table->body.slots.count, 4);
    assert_int_equal(table->body.relocations.count, 2);
    assert_int_equal(table->body.relocations.items[1].offset, 24);
    assert_int_equal(table->references.items[0].span.column, 31);
    assert_int_equal(table->references.items[1].span.line, 4);
}

/* Whether the member that the function names is in the variable's first value, at that offset. */
static bool is_tied(const char *function, const char *variable, uint32_t offset) {
    const SsaMember *used = &LAST(named(function)->body.members);
    const SsaBody *body = &named(variable)->body;
    EACH (slot, body->slots) {
        const SsaMember *member = &body->members.items[slot->member];
        if (slot->offset == offset) {
            return equal(member->owner, used->owner) && member->owner_size == used->owner_size &&
                   member->offset == used->offset && member->size == used->size;
        }
    }
    return false;
}

TEST(a_first_value_keeps_its_members_beside_padding_and_bit_fields) {
    lower(KERNELS "struct P { char c; F f; }; typedef struct { int b : 3; F f; } B;\n"
                  "struct O { int n; struct P p[2]; struct { char c; F f; }; };\n"
                  "F of_p(struct P *p) { return p->f; } F of_b(B *b) { return b->f; }\n"
                  "F of_o(struct O *o) { return o->f; }\n"
                  "struct P one = {1, fast}, many[300] = {{1, fast}}; B bits = {1, fast};\n"
                  "struct O outer = {1, {{1, fast}}, {2, slow}};\n"
                  "union { long n; struct P p; } either = {.p = {1, fast}};\n"
                  "void *f(void) { static struct P own = {1, fast}; return &own; }\n");
    assert_string_equal(LAST(named("of_p")->body.members).name, "f");
    assert_true(is_tied("of_p", "one", 8));
    assert_true(is_tied("of_p", "many", 299 * 16 + 8));
    assert_true(is_tied("of_b", "bits", 8));
    assert_true(is_tied("of_p", "outer", 32) && is_tied("of_o", "outer", 48));
    assert_true(is_tied("of_p", "either", 8));
    assert_true(is_tied("of_p", "own", 8));
}

TEST(uses_and_tests_are_marked) {
    lower(
        "#include <arm_neon.h>\n"
        "__attribute__((target(\"arch=armv8.2-a+dotprod\"), always_inline))\n"
        "static inline uint32x4_t dot(uint32x4_t a, uint8x16_t v) { return vdotq_u32(a, v, v); }\n"
        "uint32x4_t plain(uint32x4_t a, uint8x16_t v) { return dot(a, v); }\n"
        "long id(void) { long r; __asm__(\"mrs %0, s3_0_c0_c6_0\" : \"=r\"(r)); return r; }\n"
        "void aes(void) { __asm__ volatile(\".arch_extension aes\\naese v0.16b, v1.16b\"); }\n");
    const FunctionSummary *dot = named("dot");
    assert_true(dot->has_target_attribute && dot->uses.items[0].features & FEATURE_BIT(DOTPROD));
    assert_true(first(dot, SSA_USE, NULL));
    assert_string_equal(name_in(dot, SSA_INTRINSIC), "vdotq_u32");
    assert_true(first(named("plain"), SSA_ADDRESS, "dot"));
    assert_string_equal(name_in(named("id"), SSA_REGISTER), "ID_AA64ISAR0_EL1");
    assert_true(named("aes")->uses.items[0].features & FEATURE_BIT(AES));
}

TEST(a_system_header_is_lowered_too) {
    lower("# 1 \"vendor.h\" 3\n"
          "int query(void);\n"
          "__attribute__((target(\"crc\"))) static unsigned sum(unsigned a) {\n"
          "    __asm__(\"crc32w %w0, %w0, %w0\" : \"+r\"(a));\n"
          "    return a;\n"
          "}\n"
          "# 1 \"/unsaved/a.c\"\n"
          "int own(void);\n"
          "unsigned f(void) { return sum(query() + own()); }\n");
    const FunctionSummary *sum = named("sum");
    assert_true(sum->enabled & sum->uses.items[0].features & FEATURE_BIT(CRC));
    assert_true(ssa_at(&sum->body, first(sum, SSA_USE, NULL))->flags & SSA_MOVABLE);
    assert_int_equal(named("f")->references.items[0].kind, REFERENCE_LIBRARY);
    assert_int_equal(named("f")->references.items[1].kind, REFERENCE_CALL);
}

TEST(only_a_cause_makes_a_feature_emittable) {
    lower("#define RAISED __attribute__((target(\"arch=armv8.2-a+sha3\")))\n"
          "long ask(long);\n"
          "static int count(int *p) { return __atomic_fetch_add(p, 1, 0); }\n"
          "RAISED long asks(void) { return ask(16) & 4; }\n"
          "RAISED int counts(int *p) { return count(p); }\n"
          "RAISED void mixes(int *p, int n) { for (int i = 0; i < n; i++) p[i] ^= n; }\n");
    assert_false(named("asks")->emittable);
    assert_false(named("counts")->emittable & FEATURE_BIT(SHA3));
    assert_true(named("counts")->emittable & FEATURE_BIT(LSE));
    assert_true(named("mixes")->emittable & FEATURE_BIT(SHA3));
    assert_false(named("mixes")->emittable & FEATURE_BIT(LSE));
}

TEST(dot_products_need_bytes_and_halves_need_their_type) {
    lower("#define RAISED __attribute__((target(\"arch=armv8.5-a+i8mm+fp16+sve\")))\n"
          "static int item(unsigned char *p, int i) { return p[i]; }\n"
          "RAISED int bytes(unsigned char *p, int n) { int s = 0; while (n--) s += item(p, n); "
          "return s; }\n"
          "RAISED float floats(float *p, int n) { float s = 0; while (n--) s += p[n]; return s; }\n"
          "RAISED _Float16 halves(_Float16 a) { return a * a; }\n"
          "RAISED float rounds(float a) { return (float)(int)a; }\n"
          "RAISED void spins(long n) { __asm__ volatile(\"1: subs %0, %0, 1; b.gt 1b\" : "
          "\"+r\"(n) : : \"cc\"); }\n");
    const FeatureSet special = FEATURE_BIT(DOTPROD) | FEATURE_BIT(FULLFP16) | FEATURE_BIT(V8_5A);
    assert_true((named("bytes")->emittable & special) == FEATURE_BIT(DOTPROD));
    assert_true((named("halves")->emittable & special) == FEATURE_BIT(FULLFP16));
    assert_true((named("rounds")->emittable & special) == FEATURE_BIT(V8_5A));
    assert_false(named("floats")->emittable & special);
    assert_true(named("floats")->emittable & FEATURE_BIT(SVE));
    assert_false(named("spins")->emittable);
}

TEST(the_linker_and_the_loader_are_told) {
    lower("static void real(void) {}\n"
          "void strong(void) __attribute__((alias(\"real\")));\n"
          "__attribute__((weak)) void weak(void) {}\n"
          "static void *pick(void) { return real; }\n"
          "void chosen(void) __attribute__((ifunc(\"pick\")));\n"
          "__attribute__((constructor)) static void late(void) {}\n"
          "__attribute__((constructor(200))) static void early(void) {}\n"
          "__attribute__((destructor)) static void last(void) {}\n");
    assert_string_equal(named("real")->symbol, "strong");
    assert_true(named("weak")->is_weak && named("chosen")->is_ifunc);
    assert_string_equal(named("chosen")->references.items[0].symbol, "pick");
    assert_true(named("late")->runs_at_start && named("last")->runs_at_exit);
    assert_true(named("early")->start_order < named("late")->start_order);
}

TEST(nothing_implicit_in_cpp_is_hidden) {
    lower_as("/unsaved/a.cc",
             "void work(); int probe();\n"
             "namespace dsp { template <int N> struct Guard { ~Guard() { work(); } }; }\n"
             "struct Pair { long a, b; };\n"
             "Pair f(Pair p) { dsp::Guard<1> guard; work(); return {p.b, p.a}; }\n"
             "int level = probe();\n",
             false);
    const FunctionSummary *f = named("f");
    assert_true(named("dsp::Guard::~Guard")->is_mergeable);
    assert_true(first(f, SSA_INVOKED, NULL) && first(f, SSA_UNWIND, NULL));
    assert_int_equal(f->body.parameter_count, 2);
    assert_int_equal(ssa_at(&f->body, first(f, SSA_RETURN, NULL))->c, 2);
    assert_true(named("level")->runs_at_start);
    assert_int_equal(named("level")->span.line, 5);
}

TEST(a_unit_without_ir_says_why) {
    lower("unsigned f(unsigned a) { return __builtin_arm_crc32w(a, a); }\n");
    assert_non_null(strstr(named("a.c")->unreadable, "needs target feature crc"));
    assert_true(named("f")->uses.items[0].features & FEATURE_BIT(CRC));
}

TEST(gcc_takes_its_own_branches) {
    const char *text = "#ifdef __clang__\nvoid for_clang(void) {}\n"
                       "#elif __GNUC__ > 8\nvoid for_gcc(void) {}\n#endif\n";
    lower_as("/unsaved/a.c", text, true);
    assert_true(find("for_gcc") && !find("for_clang"));
    lower_as("/unsaved/a.c", text, false);
    assert_true(!find("for_gcc") && find("for_clang"));
    const char *shuffles = "typedef int V __attribute__((vector_size(16)));\n#ifndef __clang__\n"
                           "V turn(V v, V m) { return __builtin_shuffle(v, m); }\n#endif\n";
    for (int is_cpp = 0; is_cpp < 2; is_cpp++) {
        lower_as(is_cpp ? "/unsaved/a.cc" : "/unsaved/a.c", shuffles, true);
        assert_true(named("turn")->body.blocks.count && !result.unread.count);
    }
    lower_as("/unsaved/a.c", "void f(void) {\n#ifndef __clang__\nvoid nested(void) {}\n#endif\n}\n",
             true);
    assert_true(find("f") && result.unread.count == 1 && result.unread.items->may_hide_feature);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_stays_under_its_test),
        cmocka_unit_test(each_item_of_a_table_has_its_place),
        cmocka_unit_test(a_first_value_keeps_its_members_beside_padding_and_bit_fields),
        cmocka_unit_test(uses_and_tests_are_marked),
        cmocka_unit_test(a_system_header_is_lowered_too),
        cmocka_unit_test(only_a_cause_makes_a_feature_emittable),
        cmocka_unit_test(dot_products_need_bytes_and_halves_need_their_type),
        cmocka_unit_test(the_linker_and_the_loader_are_told),
        cmocka_unit_test(nothing_implicit_in_cpp_is_hidden),
        cmocka_unit_test(a_unit_without_ir_says_why),
        cmocka_unit_test(gcc_takes_its_own_branches),
    };
    analyzer = analyzer_open();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    analyzer_close(analyzer);
    arena_close(&arena);
    return failures;
}
