/* Calls of code that is not in the run: the C and C++ libraries, and the rest. */
#include "sema/solver/inlining.h"
#include "sema/solver/models.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

typedef struct LibraryFunction {
    const char *names;
    size_t argument_count;
    Model *run;
} LibraryFunction;

void only_read(Frame *frame, const Symbol *symbol, Invocation call) {
    give_results(frame, unknown_from(frame, call.arguments, 64, library_cause(frame, symbol)));
}

static void do_nothing(Frame *frame, const Symbol *symbol, Invocation call) {
    (void)symbol, (void)call;
    give_results(frame, frame->values->data);
}

static void allocate_surely(Frame *frame, const Symbol *symbol, Invocation call) {
    if (starts_with(symbol->reference->symbol, "_Zn")) {
        frame->thrown = frame->flow;
    }
    give_results(frame, allocate(frame, argument_of(frame, call, 0), NULL));
}

static void allocate_or_fail(Frame *frame, const Symbol *symbol, Invocation call) {
    Values *values = frame->values;
    const Value *size = argument_of(frame, call, 0);
    const Value *memory =
        equal(symbol->reference->symbol, "calloc")
            ? allocate(frame,
                       value_apply(values, SSA_MULTIPLY, 64, size, argument_of(frame, call, 1)),
                       values->zero)
            : allocate(frame, size, NULL);
    give_results(frame, value_join(values, memory, values->zero));
}

/* A block that is moved stays one object. */
static void reallocate(Frame *frame, const Symbol *symbol, Invocation call) {
    Values *values = frame->values;
    const Value *old = argument_of(frame, call, 0), *kept = value_without_null(values, old);
    (void)symbol;
    kept = value_worlds(kept) == value_worlds(old)
               ? kept
               : value_join(values, kept, allocate(frame, values->data, NULL));
    give_results(frame, value_join(values, kept, values->zero));
}

/* The next turn of a loop may then have the same object. */
static void release(Frame *frame, const Symbol *symbol, Invocation call) {
    const Atom *block = value_atom(argument_of(frame, call, 0));
    if (block && is_private(block->object) && !object_at(frame, block->object)->is_escaped) {
        cells_clear(frame, &frame->flow.state, block->object, 0, NO_END);
    }
    do_nothing(frame, symbol, call);
}

static void copy(Frame *frame, const Symbol *symbol, Invocation call) {
    (void)symbol;
    memory_copy(frame, argument_of(frame, call, 0), argument_of(frame, call, 1),
                argument_of(frame, call, 2));
    give_results(frame, argument_of(frame, call, 0));
}

static void fill(Frame *frame, const Symbol *symbol, Invocation call) {
    bool is_zeroing = ends_with(symbol->reference->symbol, "bzero");
    memory_fill(frame, argument_of(frame, call, 0),
                is_zeroing ? frame->values->zero
                           : value_truncate(frame->values, argument_of(frame, call, 1), 8),
                argument_of(frame, call, is_zeroing ? 1 : 2));
    give_results(frame, argument_of(frame, call, 0));
}

static void find_symbol(Frame *frame, const Symbol *symbol, Invocation call) {
    const Slice *slice = &frame->solver->slice;
    const Atom *wanted = value_atom(argument_of(frame, call, 1));
    const char *name = wanted ? initial_string(frame->solver, scratch_of(frame), wanted) : NULL;
    const Value *found = doubted(frame, 64, library_cause(frame, symbol));
    frame->values->work += slice->program->functions.count / 16;
    const Value *defined = frame->values->nothing;
    EACH (function, name ? slice->program->functions : (FunctionList){0}) {
        if ((*function)->summary->is_exported && !(*function)->is_duplicate &&
            equal((*function)->summary->symbol, name)) {
            Atom address = atom_pointer(symbol_of(slice, *function)->object, 0);
            defined = value_join(frame->values, defined, value_of_atom(frame->values, address));
        }
    }
    if (value_atom(defined)) {
        found = defined;
    } else if (defined->count) {
        /* The handle says which library's it is, and is not followed. */
        const Symbol *first = atom_symbol(frame, defined->items->set->items);
        hand_on(frame, defined,
                (Handing){LINK_HANDED, .grade = GRADE_DOUBTED,
                          .why = symbol_cause(frame->solver, CAUSE_RIVALS, first)});
    }
    if (name && asks_the_system(name) && !found->has_pointer) {
        Reference *reference = NEW(frame->solver->arena, Reference);
        *reference = (Reference){REFERENCE_LIBRARY, copy_string(frame->solver->arena, name), NULL,
                                 symbol->reference->span};
        found = value_of_atom(
            frame->values,
            atom_pointer(symbol_external(&frame->solver->slice, reference)->object, 0));
    }
    give_results(frame, value_join(frame->values, found, frame->values->zero));
}

static void locate_error_number(Frame *frame, const Symbol *symbol, Invocation call) {
    (void)symbol, (void)call;
    if (!frame->run->error_number) {
        frame->run->error_number = object_new(frame, (HeapObject){0});
    }
    give_results(frame, value_of_atom(frame->values, atom_pointer(frame->run->error_number, 0)));
}

static bool is_scalar_member(const Frame *frame, const Value *pointer) {
    const Atom *atom = value_atom(pointer);
    const Region *member =
        atom && atom->member ? member_at(&frame->solver->slice, atom->member) : NULL;
    return member && member->answers.count && member->size <= sizeof(uint64_t) &&
           !member->is_of_library;
}

/* It may write through its pointers and call its functions. A C++ one may also keep them. */
void call_library(Frame *frame, const Symbol *symbol, Invocation call) {
    const char *name = symbol->reference->symbol;
    bool copies_text =
        strstr(name, "scanf") || is_among(name, "str* __str* snprintf __snprintf_chk");
    Values *values = frame->values;
    Atom result =
        *value_atom(unknown_from(frame, call.arguments, 64, library_cause(frame, symbol)));
    for (size_t index = 0; index < call.arguments.count; index++) {
        Atom source = source_of(frame, call.arguments.items[index]);
        taint_by_name(frame, call.arguments.items[index], &result);
        if (is_cpu_file(frame, &source)) {
            result.origin = source.origin; /* what comes from a handle is its file's text */
            result.cause = source.cause;
        } else if (is_given(&source) && copies_text) {
            atom_taint(&result, source.origin, source.cause);
        }
    }
    bool joins_texts = strstr(name, "printf") || strstr(name, "cat") || strstr(name, "append");
    if (joins_texts && cause_at(&frame->solver->causes, result.cause)->kind == CAUSE_CPUINFO) {
        result.cause = solver_cause(frame->solver, CAUSE_CPUINFO_MIXED, "", (Span){0});
    }
    bool is_in_frame = frame->symbol && frame->symbol->function->summary->is_machine_code;
    /* Machine code does not say where the head of a tree or a list ends. */
    enum { LINKS_OF_NODE = 4 };
    const Value *extent =
        is_in_frame && (strstr(name, "_Rb_tree_insert") || strstr(name, "_List_node_base"))
            ? value_number(values, (uint64_t)LINKS_OF_NODE * frame->solver->pointer_size)
            : NULL;
    bool keeps = starts_with(symbol->reference->symbol, "_Z");
    if ((keeps || joins_texts || strstr(name, "cpy")) && is_under_test(frame)) {
        atom_taint(&result, ORIGIN_DOUBT, library_cause(frame, symbol));
    }
    const Value *byte = value_truncate(values, value_of_atom(values, result), 8);
    for (size_t index = 0; index < call.arguments.count; index++) {
        const Value *argument = call.arguments.items[index];
        const Symbol *named =
            argument->count ? atom_symbol(frame, argument->items->set->items) : NULL;
        if (named && symbol_is(named, SUMMARY_FUNCTION)) {
            forget_shared(frame, named->names);
            hand_on(frame, argument, handing_by_call(frame));
            note_unseen_jump(frame, named);
            keep_callbacks(frame, argument);
        } else if (keeps && !named && !is_scalar_member(frame, argument)) {
            taint_objects(frame, argument, &result);
            hand_on(frame, argument, handing_by_call(frame));
        } else if (argument->has_pointer) {
            memory_expose(frame, argument, NO_END, GRADE_DOUBTED);
            if (result.origin == ORIGIN_DOUBT && !is_in_frame) {
                taint_objects(frame, argument, &result);
            }
            memory_fill(frame, argument, byte, extent);
        }
    }
    /* It may write through the pointers that it finds, as readv does. */
    if (keeps || frame->flow.state.escape_count != frame->run->escape_count) {
        flush_escaped(frame, 0);
    }
    if (keeps) {
        frame->thrown = frame->flow;
    }
    give_results(frame, value_of_atom(values, result));
}

static void call_stranger(Frame *frame, const Symbol *symbol, Invocation call) {
    bool is_unlifted = symbol->reference->kind == REFERENCE_UNLIFTED;
    Atom unknown =
        atom_unknown(64, ORIGIN_DOUBT,
                     is_unlifted ? unlifted_cause(frame->solver)
                                 : symbol_cause(frame->solver, CAUSE_EXTERNAL_RESULT, symbol));
    EACH (argument, call.arguments) {
        keep_callbacks(frame, *argument);
    }
    await_callbacks(frame);
    call_opaque(frame, call.arguments, (OpaqueCallee){unknown, is_unlifted ? ALL_VARIABLES : 0});
}

/* What it gives may be an answer that went another way: through a thread's key, a child process,
 * or a question to a BSD kernel. */
static void give_hidden_state(Frame *frame, const Symbol *symbol, Invocation call) {
    const Value *unknown = doubted(frame, 64, library_cause(frame, symbol));
    for (size_t index = 0; index < call.arguments.count; index++) {
        if (call.arguments.items[index]->has_pointer) {
            memory_fill(frame, call.arguments.items[index],
                        value_truncate(frame->values, unknown, 8), NULL);
        }
    }
    give_results(frame, unknown);
}

/* std::min and std::max return a reference, which would part the value from its comparison. */
bool call_extreme(Frame *frame, const Symbol *symbol, Invocation call) {
    static const char codes[] = "ahstijlmxy"; /* of the Itanium ABI, signed and unsigned in turn */
    const char *name = symbol->function->summary->symbol;
    const char *type = is_among(name, "_ZSt3minI* _ZSt3maxI* _ZNSt3__13min* _ZNSt3__13max*")
                           ? strchr(name, 'I')
                           : NULL;
    const char *code = type && type[1] && type[2] == 'E' ? strchr(codes, type[1]) : NULL;
    if (!code || call.arguments.count != 2 || !frame->code) {
        return false;
    }
    const uint32_t sizes[] = {1, 2, 4, frame->solver->pointer_size, 8};
    uint32_t size = sizes[(code - codes) / 2];
    Values *values = frame->values;
    const Value *sides[] = {memory_load(frame, call.arguments.items[0], size),
                            memory_load(frame, call.arguments.items[1], size)};
    Computation at_most = {SSA_AT_MOST, 8 * size, 1, (code - codes) % 2 == 0};
    bool is_least = strstr(name, "3min") != NULL;
    Mix mix;
    mix_open(&mix, values);
    for (size_t side = 0; side < 2; side++) {
        mix_add_value(&mix, ALL_WORLDS,
                      value_narrow(values, &at_most, sides[is_least ? side : !side],
                                   sides[is_least ? !side : side], !is_least, values->one));
    }
    const Value *chosen = mix_finish(&mix),
                *place = allocate(frame, value_number(values, size), NULL);
    memory_store(frame, place, chosen, size);
    give_results(frame, place);
    return true;
}

enum { ANY_COUNT = 64 };

static const LibraryFunction library[] = {
    {"pthread_join thrd_join _ZNSt6thread4joinEv _ZNSt3__16thread4joinEv pthread_mutex_lock "
     "pthread_cond_wait pthread_cond_timedwait pthread_barrier_wait kill pause sleep usleep "
     "setcontext swapcontext",
     0, model_wait},
    {"fork", 0, model_fork},
    {"free _ZdlPv* _ZdaPv*", 1, release},
    {"close fclose pthread_mutex_* pthread_detach "
     "__cxa_begin_catch "
     "__cxa_end_catch __cxa_guard_abort __cxa_free_exception __cxa_finalize puts "
     "fputs putchar fputc printf fprintf __printf_chk __fprintf_chk fflush perror "
     "cpuinfo_initialize android_getCpuFamily android_getCpuCount sysconf getpagesize",
     0, do_nothing},
    {"write fwrite", 3, model_write},
    {"strlen", 1, model_strlen},
    {"strnlen abs labs toupper tolower feof ferror", 1, only_read},
    {"exit _exit _Exit abort quick_exit __assert_fail __assert_rtn __stack_chk_fail "
     "_ZSt9terminatev",
     0, model_exit},
    {"error error_at_line", 1, model_error},
    {"raise", 1, model_raise},
    {"__cxa_throw", 3, model_throw},
    {"__cxa_rethrow _Unwind_Resume _ZSt17__throw_* _ZSt19__throw_* _ZSt20__throw_*", 0,
     model_throw},
    {"_Znwm _Znam _Znwj _Znaj __cxa_allocate_exception", 1, allocate_surely},
    {"malloc calloc", 2, allocate_or_fail},
    {"realloc", 2, reallocate},
    {"memcpy memmove __memcpy_chk __memmove_chk", 3, copy},
    {"memset __memset_chk bzero explicit_bzero", 3, fill},
    {"getenv secure_getenv", 1, model_getenv},
    {"atoi atol atoll strchr strrchr strdup", 1, model_parse},
    {"strtol strtoll strtoul strtoull __isoc23_strto*", 3, model_parse},
    {"strcmp strncmp strcasecmp strncasecmp memcmp bcmp", 3, model_strcmp},
    {"strtok", 2, model_strtok},
    {"strstr", 2, model_strstr},
    {"open open64 __open_2 __open64_2 openat openat64 fopen fopen64", 2, model_open},
    {"read __read_chk pread pread64 __pread_chk __pread64_chk fread __fread_chk fgets __fgets_chk",
     5, model_read},
    {"setjmp _setjmp sigsetjmp __sigsetjmp getcontext", 2, model_setjmp},
    {"longjmp _longjmp siglongjmp __longjmp_chk", 2, model_longjmp},
    {SIGNAL_FUNCTIONS, 2, model_signal},
    {"sigaction", 3, model_sigaction},
    {"sigemptyset sigfillset sigaddset sigdelset", 2, model_sigset},
    {"sigprocmask pthread_sigmask", 3, model_sigprocmask},
    {"pthread_once call_once InitOnceExecuteOnce dispatch_once_f _ZNSt3__111__call_once*", 3,
     model_once},
    {"__once_proxy", 0, model_once_proxy},
    {"__cxa_guard_acquire", 1, model_guard_acquire},
    {"__cxa_guard_release", 1, model_guard_release},
    {"pthread_create", 4, model_pthread_create},
    {"atexit __cxa_atexit", 2, model_atexit},
    {"pthread_getspecific tss_get TlsGetValue FlsGetValue wait waitpid sysctl", 3,
     give_hidden_state},
    {"prctl", 3, model_prctl},
    {"dlsym", 2, find_symbol},
    {"__errno_location __errno __error", 0, locate_error_number},
    {"sscanf __isoc99_sscanf __isoc23_sscanf fscanf __isoc99_fscanf __isoc23_fscanf snprintf "
     "__snprintf_chk sprintf strcpy strncpy __strcpy_chk strcat strtok_r qsort "
     "clock_gettime time getc fgetc getc_unlocked fgetc_unlocked _IO_getc getline getdelim "
     "__getdelim "
     "__strcat_chk __sprintf_chk strncat",
     4, call_library},
};

static const LibraryFunction *model_of(const Symbol *symbol) {
    static const LibraryFunction others[] = {{"", ANY_COUNT, call_stranger},
                                             {"", ANY_COUNT, call_library}};
    for (const LibraryFunction *row = library; row < library + COUNT_OF(library); row++) {
        if (is_among(symbol->reference->symbol, row->names)) {
            return row;
        }
    }
    const Reference *reference = symbol->reference;
    return &others[reference->kind == REFERENCE_LIBRARY ||
                   starts_with(reference->symbol, "_ZNSt") ||
                   starts_with(reference->symbol, "_ZSt")];
}

void call_external(Frame *frame, Symbol *symbol, Invocation call) {
    uint64_t key = 0;
    bool keeps_errno = ends_with(symbol->reference->symbol, "getauxval") &&
                       value_is_number(argument_of(frame, call, 0), &key) && key == LINUX_AT_HWCAP;
    symbol->model = symbol->model ? symbol->model : model_of(symbol);
    const LibraryFunction *model = symbol->model;
    frame->values->work += 4;
    if (frame->run->error_number && !keeps_errno && model->run != locate_error_number) {
        cells_write(frame, &frame->flow.state, frame->run->error_number, 0,
                    (Slot){value_unknown(frame->values, 32, ORIGIN_DATA, 0), 4});
    }
    if (model->argument_count == ANY_COUNT && call_probe(frame, symbol, call)) {
        return;
    }
    if (frame->symbol && frame->symbol->function->summary->is_machine_code &&
        call.arguments.count > model->argument_count) {
        call.arguments.count = model->argument_count;
    }
    model->run(frame, symbol, call);
}
