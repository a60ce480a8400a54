/* A resident Clang answers as one that is started for each command does. */
#include "tests/unit/unit.h"

#include "build_info.h"
#include "sema/parse/program.h"
#include "sema/parse/resident/protocol.h"
#include "sema/parse/resident/resident.h"
#include "support/text.h"

#include <signal.h>
#include <string.h>

#define TO_IR "--target=aarch64-linux-gnu -S -emit-llvm -o - "

static const bool can_stay = NEONCHECK_CLANG_MAJOR >= 18;
static Arena arena;
static Resident resident;

static ProgramCall call_of(const char *directory, const char *flags, const char *text) {
    Unit *unit = NEW(&arena, Unit);
    *unit = (Unit){"/unsaved/a.c", directory};
    ProgramCall call = {unit, .flags = strings_split(&arena, flags, " ")};
    PUSH(&arena, call.flags, "-xc");
    PUSH(&arena, call.buffers, (Buffer){unit->file, text, strlen(text)});
    return call;
}

static ProgramRun assert_same(ProgramCall call) {
    ProgramRun plain = program_run(&arena, call);
    call.resident = &resident;
    ProgramRun quick = program_run(&arena, call);
    assert_true(equal(quick.output.bytes, plain.output.bytes));
    assert_true(equal(quick.complaint, plain.complaint));
    assert_true(equal(quick.failure, plain.failure));
    return quick;
}

static void assert_gives(ProgramCall call, const char *text) {
    ProgramRun run = assert_same(call);
    assert_true(run.output.bytes && strstr(run.output.bytes, text));
}

TEST(no_command_leaves_a_trace_in_the_next) {
    const char *text = "#ifndef N\n#define N 7\n#endif\nint n = N + __COUNTER__;\n";
    assert_gives(call_of("/", TO_IR "-DN=3", text), "i32 3");
    pid_t first = resident.pid;
    assert_gives(call_of("/", TO_IR, text), "i32 7");
    assert_non_null(assert_same(call_of("/", TO_IR, "int n = m;\n")).complaint);
    assert_gives(call_of("/usr", TO_IR "-g", text), "directory: \"/usr\"");
    assert_gives(call_of("/", "-E -P", text), "int n = 7 + 0;");
    assert_gives(call_of("/", "-E -P -DN=\"$\\\\\"", text), "int n = \"$\\\\\" + 0;");
    assert_int_equal(resident.pid, first);
    assert_int_equal(first != 0, can_stay);
}

TEST(the_drivers_errors_are_told) {
    assert_non_null(assert_same(call_of("/", TO_IR "-march=none", "")).complaint);
}

TEST(it_is_replaced_when_it_dies) {
    assert_gives(call_of("/", TO_IR, "int n = 1;\n"), "i32 1");
    if (resident.pid) {
        kill(resident.pid, SIGKILL);
    }
    assert_gives(call_of("/", TO_IR, "int n = 2;\n"), "i32 2");
    assert_gives(call_of("/", TO_IR, "int n = 3;\n"), "i32 3");
    assert_int_equal(resident.pid != 0, can_stay);
    ProgramRun crash = assert_same(call_of("/", TO_IR, "#pragma clang __debug crash\n"));
    assert_true(crash.complaint || crash.failure);
    assert_gives(call_of("/", TO_IR, "int n = 4;\n"), "i32 4");
    assert_int_equal(resident.pid != 0, can_stay);
}

TEST(any_number_of_files_can_be_lent) {
    for (int count = MOST_LENT_FILES - 3; count <= MOST_LENT_FILES - 2; count++) {
        ProgramCall call = call_of("/", TO_IR, "#include \"/unsaved/100.h\"\n");
        for (int index = 0; index < count; index++) {
            const char *text = format(&arena, "int n = %d;\n", index);
            PUSH(&arena, call.buffers,
                 (Buffer){format(&arena, "/unsaved/%d.h", index), text, strlen(text)});
        }
        assert_gives(call, "i32 100");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_command_leaves_a_trace_in_the_next),
        cmocka_unit_test(the_drivers_errors_are_told),
        cmocka_unit_test(it_is_replaced_when_it_dies),
        cmocka_unit_test(any_number_of_files_can_be_lent),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    resident_close(&resident);
    arena_close(&arena);
    return failures;
}
