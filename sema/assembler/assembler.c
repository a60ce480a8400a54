/* LLVM's C interface reaches the assembler only as the inline assembly of an empty module. */
#include "sema/assembler/assembler.h"

#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

typedef struct {
    Arena *arena;
    AssemblerOutput *output;
    bool follows_error;
} Listener;

static void start_assemblers(void) {
    llvm_start();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64AsmParser();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeARMTarget();
    LLVMInitializeARMAsmParser();
    LLVMInitializeARMAsmPrinter();
}

/* A description is "<name>:line:column: message", then the line and a caret if it has a place. */
static void listen(LLVMDiagnosticInfoRef info, void *data) {
    Listener *listener = data;
    char *description = LLVMGetDiagInfoDescription(info);
    StringList lines = strings_split(listener->arena, description, "\n");
    LLVMDisposeMessage(description);
    const char *head = lines.count ? lines.items[0] : "";
    const char *message = strstr(head, ": ") ? strstr(head, ": ") + 2 : head;
    LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(info);
    if (severity != LLVMDSNote) {
        listener->follows_error = severity == LLVMDSError;
    }
    if (severity == LLVMDSError) {
        PUSH(listener->arena, listener->output->complaints, (Complaint){message});
    }
    bool is_call = severity == LLVMDSNote && equal(message, "while in macro instantiation");
    if (listener->follows_error && lines.count > 2 && (severity == LLVMDSError || is_call)) {
        StringList *places = &LAST(listener->output->complaints).lines;
        /* The calls are repeated after each note. */
        strings_add_once(listener->arena, places, lines.items[1]);
    }
}

AssemblerOutput assembler_run(Arena *arena, const AssemblerTarget *target, const char *text,
                              OutputKind kind) {
    AssemblerOutput output = {copy_string(arena, "")};
    Listener listener = {arena, &output};
    /* As in aarch64-w64-mingw32, it may take this for LLVM to tell the object format. */
    char *triple = LLVMNormalizeTargetTriple(assembler_triple(arena, target));
    LLVMTargetRef back_end = NULL;
    char *error = NULL;
    start_assemblers();
    if (target->set != SET_A64) {
        const char *options[] = {"", format(arena, "-arm-implicit-it=%s", target->implicit_it)};
        LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
    }
    if (!LLVMGetTargetFromTriple(triple, &back_end, &error)) {
        LLVMTargetMachineRef machine =
            LLVMCreateTargetMachine(back_end, triple, target->cpu, target->features,
                                    LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelDefault);
        LLVMContextRef context = LLVMContextCreate();
        LLVMContextSetDiagnosticHandler(context, listen, &listener);
        LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
        LLVMSetTarget(module, triple);
        LLVMSetModuleInlineAsm2(module, text, strlen(text));
        LLVMMemoryBufferRef buffer = NULL;
        LLVMTargetMachineEmitToMemoryBuffer(machine, module,
                                            kind == OUTPUT_TEXT ? LLVMAssemblyFile : LLVMObjectFile,
                                            &error, &buffer);
        output.size = LLVMGetBufferSize(buffer);
        output.bytes = copy_bytes(arena, LLVMGetBufferStart(buffer), output.size);
        LLVMDisposeMemoryBuffer(buffer);
        LLVMContextDispose(context);
        LLVMDisposeTargetMachine(machine);
    }
    if (error) {
        PUSH(arena, output.complaints, (Complaint){copy_string(arena, error)});
        LLVMDisposeMessage(error);
    }
    LLVMDisposeMessage(triple);
    return output;
}
