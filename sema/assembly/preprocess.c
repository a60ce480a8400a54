#include "sema/assembly/preprocess.h"

#include "sema/parse/program.h"
#include "support/text.h"

const char *preprocess(Arena *arena, const Pass *pass, Buffer *output) {
    ProgramCall call = {pass->unit, .buffers = pass->checks->buffers};
    strings_append(arena, &call.flags, pass->unit->flags);
    strings_append(arena, &call.flags, strings_split(arena, "-E -dI -w", " "));
    ProgramRun run = program_preprocess(arena, call, pass->frontend);
    *output = run.output;
    return run.complaint ? format(arena, "the preprocessor says: %s", run.complaint) : run.failure;
}
