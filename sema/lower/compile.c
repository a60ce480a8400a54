/* The flags are those of the parse, which the driver has cut down to a list of harmless ones. */
#include "sema/lower/compile.h"

#include "build_info.h"
#include "sema/parse/input.h"
#include "sema/parse/precompile/prefix.h"
#include "sema/parse/program.h"
#include "support/text.h"
#include "support/words.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <string.h>

#define IR_FLAGS                                                                                   \
    "-c -emit-llvm -o - -w -gdwarf-4 -gline-tables-only -gcolumn-info -fno-strict-aliasing "       \
    "-fno-stack-protector -Xclang -disable-llvm-passes "                                           \
    "-Xclang -disable-O0-optnone -Xclang -disable-lifetime-markers "                               \
    "-Xclang -disable-llvm-verifier -Xclang -no-emit-llvm-uselists"
/* Clang refuses to call an always_inline function that has more features than its caller. */
#define WITHOUT_ALWAYS_INLINE "-Dalways_inline=__unused__ -D__always_inline__=__unused__"

static ProgramRun run_compiler(Arena *arena, const Parsed *parsed, const Pass *pass,
                               const char *more) {
    ParserInput input = parser_input(arena, pass, parsed->headers, (BufferList){0});
    ProgramCall call = {pass->unit, pass->resident, .buffers = input.buffers};
    /* Of a header, Clang would make a precompiled one. */
    const char *extension = strrchr(pass->unit->file, '.');
    if (!is_regular_file(pass->unit->file) || !extension ||
        is_among(extension, ".h .hh .hp .hpp .hxx .h++ .H")) {
        PUSH(arena, call.flags, parsed->is_cpp ? "-xc++" : "-xc");
    }
    EACH (flag, input.flags) {
        bool is_header = starts_with(*flag, "-x") && ends_with(*flag, "-header");
        PUSH(arena, call.flags,
             is_header ? copy_bytes(arena, *flag, strlen(*flag) - strlen("-header")) : *flag);
    }
    strings_append(arena, &call.flags, strings_split(arena, IR_FLAGS, " "));
    strings_append(arena, &call.flags, strings_split(arena, more, " "));
    const Prefix *precompiled[] = {pass->prefix, pass->library};
    for (size_t index = 0; index < COUNT_OF(precompiled); index++) {
        if (precompiled[index]) {
            PUSH(arena, call.descriptors, fileno(precompiled[index]->precompiled));
        }
    }
    return program_run(arena, call);
}

/* Without a handler, LLVM would end the process. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context) {
    (void)diagnostic;
    (void)context;
}

/* LLVM would verify each module that has line tables, which takes half as long as reading it. */
static void trust_line_tables(void) {
    static bool is_told;
    if (NEONCHECK_CLANG_MAJOR >= 17 && !is_told) {
        const char *words[] = {"neoncheck", "-disable-auto-upgrade-debug-info"};
        LLVMParseCommandLineOptions(COUNT_OF(words), words, "");
        is_told = true;
    }
}

Compiled compile_unit(Arena *arena, const Parsed *parsed, bool emits_all, bool names_values) {
    Arena scratch = {0};
    const char *more = format(&scratch, "-f%sdiscard-value-names %s", names_values ? "no-" : "",
                              emits_all ? "-femit-all-decls" : "");
    Pass whole = *parsed->pass;
    whole.prefix = whole.library = NULL;
    /* Clang emits nothing of a precompiled header unless it is used. */
    bool may_share = is_regular_file(whole.unit->file) && !emits_all;
    ProgramRun run = run_compiler(&scratch, parsed, may_share ? parsed->pass : &whole, more);
    if (run.complaint && strstr(run.complaint, "always_inline")) {
        run = run_compiler(&scratch, parsed, &whole,
                           format(&scratch, "%s " WITHOUT_ALWAYS_INLINE, more));
    }
    if (run.complaint && emits_all) {
        arena_close(&scratch);
        return compile_unit(arena, parsed, false, names_values);
    }
    Compiled compiled = {0};
    if (run.failure) {
        compiled.failure = copy_string(arena, run.failure);
        if (parsed->dependencies) {
            parsed->dependencies->is_incomplete = true;
        }
    } else if (run.complaint) {
        compiled.failure = format(arena, "Clang does not compile it: %s", run.complaint);
    } else {
        trust_line_tables();
        compiled.context = LLVMContextCreate();
        LLVMContextSetDiscardValueNames(compiled.context, !names_values);
        LLVMContextSetDiagnosticHandler(compiled.context, ignore_diagnostic, NULL);
        LLVMMemoryBufferRef bitcode =
            LLVMCreateMemoryBufferWithMemoryRange(run.output.bytes, run.output.size, "", false);
        if (LLVMParseBitcodeInContext2(compiled.context, bitcode, &compiled.module)) {
            compiled.failure = "LLVM cannot read what Clang made of it";
        }
        LLVMDisposeMemoryBuffer(bitcode);
    }
    arena_close(&scratch);
    return compiled;
}

void compiled_close(Compiled *compiled) {
    if (compiled->context) {
        LLVMContextDispose(compiled->context);
    }
    *compiled = (Compiled){0};
}
