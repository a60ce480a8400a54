#include "sema/parse/generation.h"

#include "support/text.h"

#include <string.h>

/* With -g, the driver would define a macro. */
#define IR_FLAGS                                                                                   \
    "-gcolumn-info -fno-strict-aliasing -fno-discard-value-names "                                 \
    "-Xclang -debug-info-kind=line-tables-only -Xclang -dwarf-version=4 "                          \
    "-Xclang -disable-llvm-passes -Xclang -disable-O0-optnone "                                    \
    "-Xclang -disable-lifetime-markers -Xclang -disable-llvm-verifier "                            \
    "-Xclang -no-clear-ast-before-backend"

StringList generation_flags(Arena *arena, const Unit *unit) {
    StringList flags = strings_split(arena, IR_FLAGS, " ");
    if (unit->directory) {
        PUSH(arena, flags, format(arena, "-fdebug-compilation-dir=%s", unit->directory));
    }
    return flags;
}

/* Clang's flag for lending a buffer ends the path at a semicolon. */
static bool can_lend(BufferList buffers) {
    EACH (buffer, buffers) {
        if (strchr(buffer->path, ';')) {
            return false;
        }
    }
    return true;
}

Generation generation_run(Arena *arena, const Pass *pass, ParserInput input) {
    Generation generation = {.files = {arena}};
    if (!pass->frontend || !can_lend(input.buffers)) {
        return generation;
    }
    StringList words = {0};
    PUSH(arena, words, "clang"); /* as libclang has it, which decides where GCC's headers are */
    strings_append(arena, &words, input.flags);
    strings_append(arena, &words, generation_flags(arena, pass->unit));
    strings_append(arena, &words, memory_files_lend(&generation.files, input.buffers));
    PUSH(arena, words, pass->unit->file);
    generation.run = generation.files.has_failed ? NULL : frontend_compile(pass->frontend, words);
    if (generation.run) {
        generation.module = frontend_module(generation.run);
    } else {
        generation_close(&generation);
    }
    return generation;
}

void generation_close(Generation *generation) {
    frontend_finish(generation->run);
    memory_files_close(&generation->files);
    *generation = (Generation){0};
}
