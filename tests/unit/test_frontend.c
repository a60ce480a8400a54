/* Clang's frontend in our process answers as the clang program does, or stands back. */
#include "tests/unit/unit.h"

#include "sema/analysis.h"
#include "sema/libclang/frontend.h"
#include "sema/libclang/strings.h"
#include "sema/parse/generation.h"
#include "sema/parse/program.h"
#include "support/text.h"

#include <llvm-c/Core.h>
#include <string.h>

#define TARGET "--target=aarch64-linux-gnu "

static Arena arena;
static Frontend *frontend;
static CXIndex index_of_units;

static Generation generate(const char *file, const char *flags, const char *text) {
    Unit unit = {file, "/"};
    ParserInput input = {strings_split(&arena, flags, " ")};
    PUSH(&arena, input.buffers, (Buffer){file, text, strlen(text)});
    return generation_run(&arena, &(Pass){&unit, .frontend = frontend}, input);
}

static long long value_of_n(const char *flags, const char *text) {
    Generation generation = generate("/unsaved/longer than a short string.c", flags, text);
    assert_non_null(generation.module);
    long long value =
        LLVMConstIntGetSExtValue(LLVMGetInitializer(LLVMGetNamedGlobal(generation.module, "n")));
    generation_close(&generation);
    return value;
}

TEST(no_run_leaves_a_trace_in_the_next) {
    const char *text = "#ifndef N\n#define N 7\n#endif\nint n = N + __COUNTER__;\n";
    assert_int_equal(value_of_n(TARGET "-DN=3", text), 3);
    assert_int_equal(value_of_n(TARGET, text), 7);
}

/* Clang keeps a few objects that it does not free within the leak checker's reach. */
TEST(many_runs_leak_nothing) {
    for (int count = 0; count < 20; count++) {
        assert_int_equal(value_of_n(TARGET, "int n = 1;\n"), 1);
    }
}

TEST(the_flags_for_the_ir_define_no_macro) {
    const char *text = "#ifdef __GCC_HAVE_DWARF2_CFI_ASM\nint n = 1;\n#else\nint n = 0;\n#endif\n";
    assert_int_equal(value_of_n("--target=arm-linux-gnueabihf", text), 0);
}

TEST(it_stands_back_from_the_drivers_errors_and_odd_paths) {
    assert_null(generate("/unsaved/a.c", TARGET "-march=none", "").run);
    assert_null(generate("/unsaved/a.c", TARGET "-fno-such-flag", "").run);
    assert_null(generate("/unsaved/a;b.c", TARGET, "").run);
}

static const char *only_diagnostic(const char *text, bool has_module) {
    Generation generation = generate("/unsaved/a.c", TARGET, text);
    CXTranslationUnit unit = frontend_show(generation.run, index_of_units);
    assert_int_equal(generation.module != NULL, has_module);
    CXDiagnosticSet set = clang_getDiagnosticSetFromTU(unit);
    assert_in_range(clang_getNumDiagnosticsInSet(set), 0, 1);
    const char *message =
        take_string(&arena, clang_getDiagnosticSpelling(clang_getDiagnosticInSet(set, 0)));
    generation_close(&generation);
    return message;
}

TEST(libclang_shows_each_runs_own_diagnostics) {
    assert_non_null(strstr(only_diagnostic("int n = one;\n", false), "'one'"));
    assert_non_null(strstr(only_diagnostic("int n = two;\n", false), "'two'"));
    assert_string_equal(only_diagnostic("int n;\n", true), "");
    assert_non_null(strstr(only_diagnostic("#warning three\n", true), "three"));
}

TEST(libclang_shows_one_run_at_a_time) {
    Generation first = generate("/unsaved/a.c", TARGET, "");
    Generation second = generate("/unsaved/b.c", TARGET, "");
    assert_non_null(frontend_show(first.run, index_of_units));
    assert_null(frontend_show(second.run, index_of_units));
    generation_close(&first);
    CXTranslationUnit unit = frontend_show(second.run, index_of_units);
    assert_non_null(clang_getFile(unit, "/unsaved/b.c"));
    generation_close(&second);
}

static ProgramRun preprocess_alike(const char *flags, const char *text) {
    Unit unit = {"/unsaved/longer than a short string.S", "/"};
    ProgramCall call = {&unit, strings_split(&arena, flags, " ")};
    PUSH(&arena, call.flags, "-xassembler-with-cpp");
    PUSH(&arena, call.buffers, (Buffer){unit.file, text, strlen(text)});
    ProgramRun plain = program_preprocess(&arena, call, NULL);
    ProgramRun quick = program_preprocess(&arena, call, frontend);
    assert_true(equal(quick.output.bytes, plain.output.bytes));
    assert_true(equal(quick.complaint, plain.complaint));
    assert_null(quick.failure);
    return quick;
}

TEST(it_preprocesses_as_the_program_does) {
    const char *text = "#ifdef __ASSEMBLER__\n mov x0, N\n#endif\n";
    assert_non_null(strstr(preprocess_alike(TARGET "-E -dI -DN=3", text).output.bytes, "x0, 3"));
    assert_non_null(preprocess_alike(TARGET "-E", "#error stop\n").complaint);
    assert_non_null(preprocess_alike(TARGET "-E -fno-such-flag", "").complaint);
}

static PackedSummaries summaries_of(const char *file, const char *text, bool takes_no_shortcuts) {
    Unit unit = {file, "/", strings_split(&arena, TARGET "-O2", " ")};
    Checks checks = {registry_embedded(), .takes_no_shortcuts = takes_no_shortcuts};
    PUSH(&arena, checks.buffers, (Buffer){file, text, strlen(text)});
    Analyzer *analyzer = analyzer_open();
    Result result = analyze(analyzer, &arena, &unit, &checks, NULL);
    if (!result.functions.count) {
        fail_msg("no summary of %s", text);
    }
    PackedSummaries packed = summaries_pack(&arena, result.functions);
    analyzer_close(analyzer);
    return packed;
}

static void assert_same_summaries(const char *file, const char *text) {
    assert_int_equal(summaries_of(file, text, false).hash, summaries_of(file, text, true).hash);
}

TEST(one_parse_gives_the_summaries_that_two_do) {
    assert_same_summaries("/unsaved/a.c", "int tentative;\nstatic int unused(void) { return 1; }\n"
                                          "int f(int n) { int s = 0;\n"
                                          "while (n--) switch (n) { case 1: s++; continue;\n"
                                          "case 2: s *= 3; break; } return s + tentative; }\n");
    assert_same_summaries("/unsaved/a.cc",
                          "struct B { virtual int f(); virtual ~B(); }; int B::f() { return 1; }\n"
                          "template <int N> struct T : B { static int n;\n"
                          "int f() override { return n; } };\n"
                          "int g(); template <int N> int T<N>::n = g(); template struct T<2>;\n"
                          "int h() { try { return T<3>().f(); } catch (...) { return 0; } }\n");
    /* The first is compiled again with all its inline functions, and the second has no IR. */
    assert_same_summaries("/unsaved/a.c", "static inline int f(int n) { return n + 1; }\n");
    assert_same_summaries("/unsaved/a.c", "void f(void) __attribute__((alias(\"missing\")));\n"
                                          "void g(void) {}\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_run_leaves_a_trace_in_the_next),
        cmocka_unit_test(many_runs_leak_nothing),
        cmocka_unit_test(the_flags_for_the_ir_define_no_macro),
        cmocka_unit_test(it_stands_back_from_the_drivers_errors_and_odd_paths),
        cmocka_unit_test(libclang_shows_each_runs_own_diagnostics),
        cmocka_unit_test(libclang_shows_one_run_at_a_time),
        cmocka_unit_test(it_preprocesses_as_the_program_does),
        cmocka_unit_test(one_parse_gives_the_summaries_that_two_do),
    };
    frontend = frontend_open();
    index_of_units = clang_createIndex(1, 0);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    frontend_close(frontend);
    clang_disposeIndex(index_of_units);
    arena_close(&arena);
    return failures;
}
