/* What comes of a solver that dies or passes a limit. */
#include "driver/findings/solving.h"
#include "support/text.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { MEBIBYTE = 1024 * 1024, MEMORY_LIMIT = 200 };

static Arena arena;

static void tell_setback(const Solving *solving, Codec *writer) {
    const char *setback = solving->setback;
    CODE(writer, MaybeString, &setback);
}

static void succeed(__attribute__((unused)) Arena *own, const Solving *solving, Codec *writer) {
    tell_setback(solving, writer);
}

static void hang_once(__attribute__((unused)) Arena *own, const Solving *solving, Codec *writer) {
    if (!solving->setback) {
        pause();
    }
    tell_setback(solving, writer);
}

static void swell_once(Arena *own, const Solving *solving, Codec *writer) {
    if (!solving->setback) {
        memset(arena_alloc(own, (size_t)MEMORY_LIMIT * MEBIBYTE), 1,
               (size_t)MEMORY_LIMIT * MEBIBYTE);
        pause();
    }
    tell_setback(solving, writer);
}

static void die(__attribute__((unused)) Arena *own, __attribute__((unused)) const Solving *solving,
                __attribute__((unused)) Codec *writer) {
    (void)raise(SIGKILL);
}

/* Why there was no answer, or else the setback that the worker which answered knew of. */
static const char *outcome(void (*work)(Arena *, const Solving *, Codec *), Settings settings,
                           bool is_answered) {
    settings.given = &settings;
    Plan plan = {0};
    Solving solving = {"test", work, &settings, &plan};
    Codec reader;
    const char *reason = solving_run(&arena, &solving, &reader);
    assert_int_equal(reason == NULL, is_answered);
    if (is_answered) {
        CODE(&reader, MaybeString, &reason);
        assert_true(codec_is_complete(&reader));
    }
    return reason;
}

TEST(the_first_answer_is_taken) {
    assert_null(outcome(succeed, (Settings){0}, true));
}

TEST(a_second_worker_follows_one_that_passed_a_limit) {
    assert_true(
        ends_with(outcome(hang_once, (Settings){.time_limit = 1}, true), "time limit of 1 s"));
    assert_true(ends_with(outcome(swell_once, (Settings){.memory_limit = MEMORY_LIMIT}, true),
                          "memory limit of 200 MiB"));
}

TEST(two_deaths_are_a_failure) {
    assert_non_null(strstr(outcome(die, (Settings){0}, false), "was killed"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_answer_is_taken),
        cmocka_unit_test(a_second_worker_follows_one_that_passed_a_limit),
        cmocka_unit_test(two_deaths_are_a_failure),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_close(&arena);
    return failures;
}
