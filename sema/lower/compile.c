/* The flags are those of the parse, which the driver has cut down to a list of harmless ones. */
#include "sema/lower/compile.h"

#include "sema/parse/precompile/prefix.h"
#include "sema/parse/program.h"
#include "support/text.h"
#include "support/words.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <string.h>

/* The order of a value's uses decides that of a phi's operands, so the file keeps it. */
#define TO_BITCODE "-c -emit-llvm -o - -Xclang -emit-llvm-uselists"
#define REFUSAL "Clang does not compile it: "
/* Clang refuses to call an always_inline function that has more features than its caller. */
#define WITHOUT_ALWAYS_INLINE "-Dalways_inline=__unused__ -D__always_inline__=__unused__"

static ParserInput compiler_input(Arena *arena, const Parsed *parsed, const Pass *pass,
                                  const char *more) {
    ParserInput input = parser_input(arena, pass, parsed->headers, (BufferList){0});
    StringList flags = {0};
    /* Of a header, Clang would make a precompiled one. */
    const char *extension = strrchr(pass->unit->file, '.');
    if (!is_regular_file(pass->unit->file) || !extension ||
        is_among(extension, ".h .hh .hp .hpp .hxx .h++ .H")) {
        PUSH(arena, flags, parsed->is_cpp ? "-xc++" : "-xc");
    }
    EACH (flag, input.flags) {
        bool is_header = starts_with(*flag, "-x") && ends_with(*flag, "-header");
        PUSH(arena, flags,
             is_header ? copy_bytes(arena, *flag, strlen(*flag) - strlen("-header")) : *flag);
    }
    strings_append(arena, &flags, strings_split(arena, format(arena, "-w %s", more), " "));
    return (ParserInput){flags, input.buffers};
}

/* Without a handler, LLVM would end the process. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context) {
    (void)diagnostic;
    (void)context;
}

static Compiled read_bitcode(Buffer bitcode) {
    Compiled compiled = {.context = LLVMContextCreate()};
    LLVMContextSetDiagnosticHandler(compiled.context, ignore_diagnostic, NULL);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode.bytes, bitcode.size, "", false);
    if (LLVMParseBitcodeInContext2(compiled.context, buffer, &compiled.module)) {
        compiled.failure = "LLVM cannot read what Clang made of it";
    }
    LLVMDisposeMemoryBuffer(buffer);
    return compiled;
}

static Compiled run_program(Arena *arena, const Parsed *parsed, const Pass *pass,
                            ParserInput input) {
    Arena scratch = {0};
    ProgramCall call = {pass->unit, .buffers = input.buffers};
    strings_append(&scratch, &call.flags, input.flags);
    strings_append(&scratch, &call.flags, generation_flags(&scratch, pass->unit));
    strings_append(&scratch, &call.flags, strings_split(&scratch, TO_BITCODE, " "));
    const Prefix *precompiled[] = {pass->prefix, pass->library};
    for (size_t index = 0; index < COUNT_OF(precompiled); index++) {
        if (precompiled[index]) {
            PUSH(&scratch, call.descriptors, fileno(precompiled[index]->precompiled));
        }
    }
    ProgramRun run = program_run(&scratch, call);
    Compiled compiled = {0};
    if (run.failure) {
        compiled.failure = copy_string(arena, run.failure);
        if (parsed->dependencies) {
            parsed->dependencies->is_incomplete = true;
        }
    } else if (run.complaint) {
        compiled.failure = format(arena, REFUSAL "%s", run.complaint);
    } else {
        compiled = read_bitcode(run.output);
    }
    arena_close(&scratch);
    return compiled;
}

static Compiled compile_again(Arena *arena, const Parsed *parsed, const Pass *pass,
                              const char *more, bool is_doomed) {
    ParserInput input = compiler_input(arena, parsed, pass, more);
    Generation generation = is_doomed ? (Generation){0} : generation_run(arena, pass, input);
    if (generation.module) {
        return (Compiled){generation.module, .generation = generation};
    }
    generation_close(&generation);
    return run_program(arena, parsed, pass, input);
}

static const char *complaint_of(const Compiled *compiled) {
    return compiled->failure ? after_prefix(compiled->failure, REFUSAL) : NULL;
}

Compiled compile_unit(Arena *arena, const Parsed *parsed, bool emits_all) {
    if (parsed->generation.module && !emits_all) {
        return (Compiled){parsed->generation.module};
    }
    const char *more = emits_all ? "-femit-all-decls" : "";
    Pass whole = *parsed->pass;
    whole.prefix = whole.library = NULL;
    /* Clang emits nothing of a precompiled header unless it is used. */
    bool may_share = is_regular_file(whole.unit->file) && !emits_all;
    Compiled compiled = compile_again(arena, parsed, may_share ? parsed->pass : &whole, more,
                                      parsed->has_failed_to_generate);
    const char *complaint = complaint_of(&compiled);
    if (complaint && strstr(complaint, "always_inline")) {
        compiled = compile_again(arena, parsed, &whole,
                                 format(arena, "%s " WITHOUT_ALWAYS_INLINE, more), false);
    }
    return complaint_of(&compiled) && emits_all ? compile_unit(arena, parsed, false) : compiled;
}

void compiled_close(Compiled *compiled) {
    generation_close(&compiled->generation);
    if (compiled->context) {
        LLVMContextDispose(compiled->context);
    }
    *compiled = (Compiled){0};
}
