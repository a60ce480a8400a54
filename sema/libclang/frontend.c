/* libclang and libclang-cpp are two copies of one build of Clang, so each can read the objects
 * that the other made. A run is an ASTUnit like libclang's own, whose action also generates IR. */
#include "sema/libclang/frontend.h"

#include "sema/libclang/cpp_library.h"
#include "sema/libclang/internals.h"
#include "support/text.h"

#include <fcntl.h>
#include <llvm-c/Core.h>
#include <unistd.h>

struct Frontend {
    Arena arena;
    enum { FRONTEND_UNTRIED, FRONTEND_LOADED, FRONTEND_MISSING } state;
    CppLibrary cpp;
    CXTranslationUnit window; /* of an empty file; it lends itself to one run at a time */
    void *empty_unit;
    const FrontendRun *shown;
};

struct FrontendRun {
    Arena arena;
    Frontend *frontend;
    DiagnosticCounter counter;
    void *diagnostics, *invocation, *unit;
    CppObject action;
    LLVMContextRef context;
};

/* These have no destructor that can be called, so a process has one of each. */
static struct {
    void *file_system, *diagnostic_options;
    CppObject containers;
} lasting;

Frontend *frontend_open(void) {
    Arena arena = {0};
    Frontend *frontend = NEW(&arena, Frontend);
    frontend->arena = arena;
    return frontend;
}

void frontend_close(Frontend *frontend) {
    clang_disposeTranslationUnit(frontend->window);
    Arena arena = frontend->arena;
    arena_close(&arena);
}

/* With a count that never falls to zero, Clang's own smart pointers leave the object to us. */
static void *pinned(ReturnedPointer counted) {
    *(unsigned *)counted.object += 1U << 30;
    return counted.object;
}

static bool is_loaded(Frontend *frontend) {
    const CppLibrary *cpp = &frontend->cpp;
    if (frontend->state == FRONTEND_UNTRIED) {
        frontend->state = cpp_library_load(&frontend->cpp) ? FRONTEND_LOADED : FRONTEND_MISSING;
    }
    if (frontend->state == FRONTEND_LOADED && !lasting.file_system) {
        /* They bear only on the driver. Each run's flags set the warnings anew. */
        static const char *const words[] = {"clang", "-w"};
        ReturnedPointer options = cpp->diagnostic_options((CppSlice){words, COUNT_OF(words)});
        lasting.diagnostic_options = NEONCHECK_CLANG_MAJOR >= 21 ? options.object : pinned(options);
        lasting.file_system = cpp->real_file_system().object;
        cpp->construct_containers(&lasting.containers);
    }
    return frontend->state == FRONTEND_LOADED;
}

/* The driver tells its job to free nothing, and before Clang 22 no flag takes that back. */
static StringList take_job(const CppLibrary *cpp, Arena *arena, CppStrings job) {
    StringList words = {0};
    for (CppString *word = job.begin; word != job.end; word++) {
        if (!equal(word->bytes, "-disable-free")) {
            PUSH(arena, words, copy_bytes(arena, word->bytes, word->size));
        }
        if (word->bytes != word->short_bytes) {
            cpp->operator_delete(word->bytes);
        }
    }
    cpp->operator_delete(job.begin);
    return words;
}

static bool read_job_anew(FrontendRun *run, StringList job) {
    const CppLibrary *cpp = &run->frontend->cpp;
#if NEONCHECK_CLANG_MAJOR >= 18
    cpp->inner_invocation_table->functions[ENDS_SHARED_OBJECT]((char *)run->invocation -
                                                               offsetof(SharedCounts, object));
#else
    cpp->destroy_settings(run->invocation);
#endif
    cpp->construct_settings(run->invocation);
    return cpp->read_job(run->invocation, (CppSlice){job.items, job.count}, run->diagnostics, NULL);
}

/* Asks the driver for the frontend's settings. */
static FrontendRun *start_run(Frontend *frontend, StringList words) {
    if (!is_loaded(frontend)) {
        return NULL;
    }
    const CppLibrary *cpp = &frontend->cpp;
    Arena arena = {0};
    FrontendRun *run = NEW(&arena, FrontendRun);
    *run = (FrontendRun){arena, frontend, {(const void *)cpp->consumer_table->functions}};
    run->diagnostics = pinned(cpp->create_diagnostics(
#if NEONCHECK_CLANG_MAJOR >= 20
        lasting.file_system,
#endif
        lasting.diagnostic_options, &run->counter, false, NULL));
    CppStrings answer = {0};
    run->invocation = cpp->create_invocation((CppSlice){words.items, words.count},
                                             &(InvocationOptions){run->diagnostics, .job = &answer})
                          .object;
    StringList job = take_job(cpp, &run->arena, answer);
    if (!run->invocation || run->counter.errors || !read_job_anew(run, job)) {
        frontend_finish(run);
        return NULL;
    }
    return run;
}

/* The options are those that libclang parses with. */
static bool run_action(FrontendRun *run, bool makes_ast) {
    run->unit = run->frontend->cpp.load_unit(
        &(SmartPointer){run->invocation}, &(SmartPointer){&lasting.containers},
#if NEONCHECK_CLANG_MAJOR >= 21
        &(SmartPointer){lasting.diagnostic_options},
#endif
        &(SmartPointer){run->diagnostics}, &run->action, NULL, makes_ast, (CppSlice){0}, true,
        makes_ast ? CAPTURES_ALL : CAPTURES_NOTHING, 0, false, true, NULL);
    return run->unit != NULL;
}

FrontendRun *frontend_compile(Frontend *frontend, StringList words) {
    FrontendRun *run = start_run(frontend, words);
    if (!run) {
        return NULL;
    }
    run->context = LLVMContextCreate();
    frontend->cpp.construct_emitting_action(&run->action, run->context);
    if (!run_action(run, true)) {
        frontend_finish(run);
        return NULL;
    }
    return run;
}

LLVMModuleRef frontend_module(const FrontendRun *run) {
    const CppLibrary *cpp = &run->frontend->cpp;
    return cpp->module_of(cpp->generator_of(&run->action));
}

CXTranslationUnit frontend_show(FrontendRun *run, CXIndex index) {
    Frontend *frontend = run->frontend;
    if (!frontend->window) {
        /* Of all targets, this has about the fewest builtins to set up. */
        static const char *const flags[] = {"--target=bpf", "-fno-builtin", "-nostdinc", "-w"};
        struct CXUnsavedFile empty = {"/neoncheck/empty.c", "", 0};
        frontend->window =
            clang_parseTranslationUnit(index, empty.Filename, flags, COUNT_OF(flags), &empty, 1, 0);
    }
    if (!frontend->window || frontend->shown) {
        return NULL;
    }
    frontend->shown = run;
    frontend->empty_unit = exchange_ast_unit(frontend->window, run->unit);
    return frontend->window;
}

void frontend_finish(FrontendRun *run) {
    if (!run) {
        return;
    }
    Frontend *frontend = run->frontend;
    const CppLibrary *cpp = &frontend->cpp;
    if (frontend->shown == run) {
        exchange_ast_unit(frontend->window, frontend->empty_unit);
        frontend->shown = NULL;
    }
    if (run->unit) {
        cpp->destroy_unit(run->unit);
        cpp->operator_delete(run->unit);
    }
    if (run->context) {
        cpp->destroy_emitting_action(&run->action);
        LLVMContextDispose(run->context);
    } else if (run->action.virtuals) {
        cpp->destroy_action(&run->action);
    }
    if (run->invocation) {
        /* Its destructor is inline, but a shared_ptr's deleter holds a copy. */
        cpp->invocation_counts_table->functions[ENDS_SHARED_OBJECT](
            &(SharedCounts){.object = run->invocation});
    }
    cpp->destroy_diagnostics(run->diagnostics);
    cpp->operator_delete(run->diagnostics);
    Arena arena = run->arena;
    arena_close(&arena);
}

/* For any file but its standard output, Clang would take over our signals. */
bool frontend_preprocess(Frontend *frontend, StringList words, int output) {
    FrontendRun *run = start_run(frontend, words);
    int saved = run ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    bool is_done = saved >= 0 && dup2(output, STDOUT_FILENO) >= 0;
    if (is_done) {
        frontend->cpp.construct_action(&run->action);
        run->action.virtuals = (const void *)frontend->cpp.preprocessing_table->functions;
        is_done = run_action(run, false) && !run->counter.errors;
    }
    frontend_finish(run);
    if (saved >= 0) {
        dup2(saved, STDOUT_FILENO);
        close(saved);
    }
    return is_done;
}
