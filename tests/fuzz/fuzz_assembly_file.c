/* Any text gives refusals that lie on its lines, and summaries. The first byte picks the target. */
#include "tests/fuzz/fuzz.h"

#include "sema/assembler/assembly.h"
#include "sema/lift/summarize.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

/* With other directives, LLVM may read files, fill gigabytes or stop dead. That costs the program a
 * worker, but would end the fuzzer. */
static bool is_harmless(const Script *script) {
    EACH (statement, script->statements) {
        bool is_directive = statement->head[0] == '.';
        if (strchr(statement->text, '"') ||
            (strchr(statement->text, '=') && !strchr(statement->text, ',')) ||
            (is_directive &&
             !is_among(statement->head, ".globl .hidden .type .text .data .inst "
                                        ".word .quad .if .else .endif .thumb .arm"))) {
            return false;
        }
    }
    return true;
}

static Span locate(void *context, const Image *image, const ImageSection *section,
                   uint64_t address) {
    (void)image;
    const Statement *statement = origin_at(*(MarkList *)context, section, address).statement;
    return (Span){"fuzz.s", statement ? (unsigned)statement->line + 1 : 1, 1, 1, 1};
}

static void summarize(Arena *arena, Decoder *decoder, const Script *script, size_t line_count) {
    Assembly assembly = assemble(arena, decoder, script);
    EACH (refusal, assembly.refusals) {
        const Statement *statement = refusal->origin.statement;
        if (!refusal->message || (statement && statement->line >= line_count)) {
            abort();
        }
    }
    const Image *image = &assembly.image;
    MachineCode code = {arena,
                        decoder,
                        {&image, 1},
                        .is_source = true,
                        .reserves_x18 = true,
                        .context = &assembly.marks,
                        .locate = locate};
    machine_summarize(&code, &(SummaryList){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Decoder *decoder;
    if (!size) {
        return 0;
    }
    decoder = decoder ? decoder : decoder_open();
    Arena arena = {0};
    bool is_aarch64 = data[0] % 2 == 0;
    AssemblerTarget target = {is_aarch64 ? SET_A64 : SET_A32,
                              FORMAT_ELF,
                              .system = "-linux-gnu",
                              .cpu = "generic",
                              .features = is_aarch64 ? "+neon" : "+v7,+neon",
                              .implicit_it = "arm",
                              .is_for_gnu = data[0] & 2};
    Script script = {&arena, &target};
    StringList lines =
        strings_split(&arena, copy_bytes(&arena, (const char *)data + 1, size - 1), "\r\n");
    for (size_t number = 0; number < lines.count; number++) {
        script_add_line(&script, lines.items[number], strlen(lines.items[number]), number);
    }
    if (is_harmless(&script)) {
        summarize(&arena, decoder, &script, lines.count);
    }
    arena_close(&arena);
    return 0;
}
