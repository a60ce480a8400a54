/* Each old spelling gives the word that GNU as makes of it. */
#include "tests/unit/unit.h"

#include "sema/assembler/assembly.h"
#include "sema/formats/formats.h"
#include "support/files.h"

#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct {
    const char *stems, *suffixes, *operands;
} forms[] = {
    {"and eor sub rsb add adc sbc rsc orr bic mul lsl lsr asr ror", "s", "r0, r1, r2"},
    {"mov mvn MOV", "s", "r0, #1"},
    {"mla smull umull smlal umlal", "s", "r0, r1, r2, r3"},
    {"ldr", "b h sb sh t bt", "r0, [r1], #1"},
    {"str", "b h t bt", "r0, [r1], #1"},
    {"ldr str", "d", "r4, [r1], r2"},
    {"ldr STR", "d", "R10 , [r1, #8]!"},
    {"ldr str", "d", "r4, r5, [r1]"},
    {"ldr", "d", "r4, .+8"},
    {"ldm stm", "ia ib da db fd ed fa ea", "sp!, {r4, lr}"},
    {"swp", "b", "r0, r1, [r2]"},
};
/* These only look like such spellings. */
#define OTHERS                                                                                     \
    "ldrhs r0, [r1]\nldrhi r0, [r1]\nmovls r0, #1\nsmlaltt r0, r1, r2, r3\nbls .\n"                \
    "addeqs = 4\nmov r0, #addeqs\n"                                                                \
    ".macro RSCALS a\nnop\n.endm\nRSCALS r0\n"

static const char *all_spellings(Arena *arena) {
    StringList conditions =
        strings_split(arena, "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le", " ");
    PUSH(arena, conditions, "");
    Text text = {.arena = arena};
    for (size_t row = 0; row < COUNT_OF(forms); row++) {
        StringList stems = strings_split(arena, forms[row].stems, " ");
        StringList suffixes = strings_split(arena, forms[row].suffixes, " ");
        EACH (stem, stems) {
            EACH (suffix, suffixes) {
                EACH (condition, conditions) {
                    text_printf(&text, "%s%s%s %s\n", *stem, *condition, *suffix,
                                forms[row].operands);
                }
            }
        }
    }
    text_add(&text, "addals r0, r1, r2\n" OTHERS);
    return text_string(&text);
}

static Image by_gnu(Arena *arena, const char *text) {
    int input = memfd_create("input", 0), output = memfd_create("output", 0);
    assert_int_equal(write(input, text, strlen(text)), strlen(text));
    char *path = format(arena, "/proc/self/fd/%d", output);
    char *words[] = {"arm-linux-gnueabihf-as",
                     "-march=armv7-a",
                     "-mno-warn-deprecated",
                     "-o",
                     path,
                     format(arena, "/proc/self/fd/%d", input),
                     NULL};
    pid_t child = 0;
    int status = 1;
    assert_int_equal(posix_spawnp(&child, words[0], NULL, NULL, words, environ), 0);
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    Buffer object;
    assert_true(file_read(arena, path, &object));
    close(input);
    close(output);
    Image image = {0};
    image_read(arena, (ImageFile){{(const unsigned char *)object.bytes, object.size}}, &image);
    return image;
}

static ImageSection code_of(const Image *image) {
    EACH (section, image->sections) {
        if (equal(section->name, ".text")) {
            return *section;
        }
    }
    return (ImageSection){0};
}

TEST(divided_syntax_is_read_as_gnu_as_reads_it) {
    Arena arena = {0};
    const char *text = all_spellings(&arena);
    AssemblerTarget target = {SET_A32,           FORMAT_ELF,        .system = "-linux-gnueabihf",
                              .cpu = "generic",  .features = "+v7", .implicit_it = "always",
                              .is_for_gnu = true};
    Script script = {&arena, &target};
    StringList lines = strings_split(&arena, text, "\n");
    for (size_t number = 0; number < lines.count; number++) {
        script_add_line(&script, lines.items[number], strlen(lines.items[number]), number);
    }
    Decoder *decoder = decoder_open();
    Assembly ours = assemble(&arena, decoder, &script);
    EACH (doubt, ours.doubts) {
        fail_msg("%s: %s", doubt->text, doubt->message);
    }
    Image theirs = by_gnu(&arena, text);
    ImageSection code = code_of(&ours.image), expected = code_of(&theirs);
    assert_true(expected.size > 3000);
    assert_int_equal(code.size, expected.size);
    assert_memory_equal(code.bytes, expected.bytes, code.size);
    decoder_close(decoder);
    arena_close(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(divided_syntax_is_read_as_gnu_as_reads_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
