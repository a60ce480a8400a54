/* Calls of code that is not in the run: the C and C++ libraries, and the rest. */
#include "sema/solver/frame.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>
#include <strings.h>

typedef struct LibraryFunction {
    const char *names;
    size_t argument_count;
    void (*run)(Frame *frame, const Symbol *symbol, Call call);
} LibraryFunction;

static CauseId library_cause(Frame *frame, const Symbol *symbol) {
    return symbol_cause(frame->solver, CAUSE_LIBRARY_RESULT, symbol);
}

static void only_read(Frame *frame, const Symbol *symbol, Call call) {
    give_results(frame, unknown_from(frame, call.arguments, 64, library_cause(frame, symbol)));
}

static void do_nothing(Frame *frame, const Symbol *symbol, Call call) {
    (void)symbol, (void)call;
    give_results(frame, frame->values->data);
}

static void stop(Frame *frame, const Symbol *symbol, Call call) {
    do_nothing(frame, symbol, call);
    flush_variables(frame, 0);
    flush_escaped(frame, 0);
    frame->stopped |= cond_worlds(&frame->flow.path);
    frame->flow.path = NEVER;
}

static void throw_exception(Frame *frame, const Symbol *symbol, Call call) {
    for (size_t index = 0; index < call.arguments.count; index++) {
        lose_track(frame, call.arguments.items[index]);
    }
    frame->thrown = frame->flow;
    stop(frame, symbol, call);
}

static void allocate_surely(Frame *frame, const Symbol *symbol, Call call) {
    (void)symbol;
    give_results(frame, allocate(frame, argument_of(frame, call, 0), NULL));
}

static void allocate_or_fail(Frame *frame, const Symbol *symbol, Call call) {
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

static void copy(Frame *frame, const Symbol *symbol, Call call) {
    (void)symbol;
    memory_copy(frame, argument_of(frame, call, 0), argument_of(frame, call, 1),
                argument_of(frame, call, 2));
    give_results(frame, argument_of(frame, call, 0));
}

static void fill(Frame *frame, const Symbol *symbol, Call call) {
    bool is_zeroing = ends_with(symbol->reference->symbol, "bzero");
    memory_fill(frame, argument_of(frame, call, 0),
                is_zeroing ? frame->values->zero
                           : value_truncate(frame->values, argument_of(frame, call, 1), 8),
                argument_of(frame, call, is_zeroing ? 1 : 2));
    give_results(frame, argument_of(frame, call, 0));
}

/* The origin of what a pointer points to, or of a file's handle. */
static Atom source_of(Frame *frame, const Value *value) {
    Atom source = atom_unknown(64, ORIGIN_DATA, 0);
    EACH_ATOM(part, atom, value) {
        if (!atom->object) {
            atom_taint(&source, atom->origin, atom->cause);
        } else if (is_private(atom->object) ||
                   symbol_is(atom_symbol(frame, atom), SUMMARY_VARIABLE)) {
            const Value *text =
                cells_read(frame, &frame->flow.state, atom->object, atom->offset, 1, (Tag){0});
            EACH_ATOM(piece, byte, text) {
                atom_taint(&source, byte->origin, byte->cause);
            }
        }
    }
    if (cause_at(&frame->solver->causes, source.cause)->kind == CAUSE_AUXV_HANDLE) {
        source.cause = solver_cause(frame->solver, CAUSE_AUXV, "", (Span){0});
    }
    return source;
}

static CauseKind kind_of(const Frame *frame, const Atom *atom) {
    return cause_at(&frame->solver->causes, atom->cause)->kind;
}

/* Text that no code of the run made is the user's. */
static bool is_given(const Atom *source) {
    return source->origin == ORIGIN_OUTSIDE || source->origin == ORIGIN_CALLBACK;
}

static bool is_cpu_file(const Frame *frame, const Atom *source) {
    return kind_of(frame, source) == CAUSE_CPUINFO || kind_of(frame, source) == CAUSE_AUXV;
}

static void get_environment(Frame *frame, const Symbol *symbol, Call call) {
    (void)symbol, (void)call;
    CauseId cause = solver_cause(frame->solver, CAUSE_ENVIRONMENT, "", (Span){0});
    Atom text = atom_pointer(0, 0);
    atom_taint(&text, ORIGIN_OUTSIDE, cause);
    atom_cap_grade(&text, GRADE_ASSUMED, cause);
    give_results(
        frame, value_join(frame->values, frame->values->zero, value_of_atom(frame->values, text)));
}

/* A number, or a piece of text, that comes from wherever its text does. */
static void derive(Frame *frame, const Symbol *symbol, Call call) {
    const Value *text = argument_of(frame, call, 0);
    Atom source = source_of(frame, text);
    if (starts_with(symbol->reference->symbol, "strto") ||
        starts_with(symbol->reference->symbol, "__isoc")) {
        memory_fill(frame, argument_of(frame, call, 1),
                    value_truncate(frame->values, value_of_atom(frame->values, source), 8), NULL);
    }
    if (value_tells_of_cpu(text)) {
        atom_taint(&source, ORIGIN_DOUBT, library_cause(frame, symbol));
    }
    give_results(frame, value_of_atom(frame->values, source));
}

static const Value *compare_atoms(Frame *frame, const char *name, const Atom *left,
                                  const Atom *right, const Value *count) {
    Values *values = frame->values;
    const char *texts[] = {initial_string(frame->solver, scratch_of(frame), left),
                           initial_string(frame->solver, scratch_of(frame), right)};
    uint64_t length = SIZE_MAX;
    bool is_bounded = strchr(name, 'n') || starts_with(name, "mem") || starts_with(name, "bcmp");
    if (texts[0] && texts[1] && (!is_bounded || value_is_number(count, &length))) {
        int order = strstr(name, "case") ? strncasecmp(texts[0], texts[1], length)
                                         : strncmp(texts[0], texts[1], length);
        bool is_beyond = !starts_with(name, "str") && !order && length > strlen(texts[0]) + 1;
        if (!is_beyond) {
            return value_number(values, order < 0 ? UINT32_MAX : order > 0);
        }
    }
    Atom source = source_of(frame, value_of_atom(values, texts[0] ? *right : *left));
    if (!is_given(&source)) {
        source.unknown = UINT32_MAX;
        return value_of_atom(values, source);
    }
    /* The user's text names a feature only if the user wants it. */
    const Value *differs = value_join(values, values->one, value_number(values, UINT32_MAX));
    return value_join(
        values, differs,
        value_cap_grade(values, values->zero, GRADE_ASSUMED,
                        solver_cause(frame->solver, CAUSE_ENVIRONMENT, "", (Span){0})));
}

static void compare(Frame *frame, const Symbol *symbol, Call call) {
    const Value *left = argument_of(frame, call, 0), *right = argument_of(frame, call, 1);
    Mix mix;
    mix_open(&mix, frame->values);
    EACH_ATOM(first_part, first, left) {
        EACH_ATOM(second_part, second, right) {
            Atom graded = *first;
            atom_cap_grade(&graded, second->grade, second->why);
            Cond when =
                cond_graded(first_part->worlds & second_part->worlds, graded.grade, graded.why);
            if (cond_worlds(&when) && !atom_is_number(first) && !atom_is_number(second)) {
                mix_add_when(&mix, &when,
                             compare_atoms(frame, symbol->reference->symbol, first, second,
                                           argument_of(frame, call, 2)));
            }
        }
    }
    mix_add_value(&mix, ~value_worlds(mix_finish_partial(&mix)), frame->values->data);
    give_results(frame, mix_finish(&mix));
}

/* Whether the search finds a name that the CPU has is unread: the text may be any part of the file.
 */
static void search(Frame *frame, const Symbol *symbol, Call call) {
    Atom source = source_of(frame, argument_of(frame, call, 0));
    if (kind_of(frame, &source) != CAUSE_CPUINFO) {
        only_read(frame, symbol, call);
        return;
    }
    Mix mix;
    mix_open(&mix, frame->values);
    mix_add_value(&mix, ALL_WORLDS,
                  value_cap_grade(frame->values, frame->values->zero, GRADE_DOUBTED, source.cause));
    EACH_ATOM(part, atom, argument_of(frame, call, 1)) {
        const char *name = initial_string(frame->solver, scratch_of(frame), atom);
        mix_add_value(
            &mix, part->worlds & (name ? worlds_listing(&frame->solver->system, name) : ALL_WORLDS),
            value_of_atom(frame->values, source));
    }
    give_results(frame, mix_finish(&mix));
}

static void open_file(Frame *frame, const Symbol *symbol, Call call) {
    Atom handle = atom_unknown(64, ORIGIN_DATA, 0);
    const Value *path = argument_of(frame, call, starts_with(symbol->reference->symbol, "openat"));
    EACH_ATOM(part, atom, path) {
        const char *name = initial_string(frame->solver, scratch_of(frame), atom);
        bool is_auxv = equal(name, AUXV_FILE);
        if (is_auxv || equal(name, CPUINFO_FILE) ||
            (name && starts_with(name, "/sys/devices/system/cpu/"))) {
            atom_taint(&handle, ORIGIN_DOUBT,
                       solver_cause(frame->solver, is_auxv ? CAUSE_AUXV_HANDLE : CAUSE_CPUINFO, "",
                                    (Span){0}));
        }
    }
    give_results(frame, value_of_atom(frame->values, handle));
}

static bool to_start(Atom *atom, const void *context) {
    (void)context;
    /* A read that goes on where the last one stopped fills the same buffer. */
    if (atom->stride || atom->offset % 4) {
        atom->offset = atom->member && !atom->is_spread ? atom->start : 0;
        atom->stride = 0;
    }
    return true;
}

static void read_file(Frame *frame, const Symbol *symbol, Call call) {
    const char *name = symbol->reference->symbol;
    bool is_stream = strstr(name, "fread") || strstr(name, "fgets");
    size_t handle = !is_stream ? 0 : (strstr(name, "fread") ? 3U : 2U) + ends_with(name, "_chk");
    const Value *buffer = argument_of(frame, call, !is_stream);
    Atom source = source_of(frame, argument_of(frame, call, handle));
    if (!is_cpu_file(frame, &source)) {
        source = atom_unknown(64, ORIGIN_DATA, 0);
    } else {
        buffer = value_change(frame->values, buffer, to_start, NULL);
    }
    const Value *result = value_of_atom(frame->values, source);
    const Atom *place = value_atom(buffer);
    const Value *count = NULL;
    if (place && is_private(place->object) && object_at(frame, place->object)->is_frame) {
        count = strstr(name, "fread")
                    ? value_apply(frame->values, SSA_MULTIPLY, 64, argument_of(frame, call, 1),
                                  argument_of(frame, call, 2))
                    : argument_of(frame, call, is_stream ? 1 : 2);
    }
    if (place && is_private(place->object) && kind_of(frame, &source) == CAUSE_AUXV) {
        object_at(frame, place->object)->auxv_start = place->offset;
        frame->flow.state.auxv_key = 0;
    }
    memory_fill(frame, buffer, value_truncate(frame->values, result, 8), count);
    /* How much is read says nothing of the CPU. */
    give_results(frame, kind_of(frame, &source) == CAUSE_AUXV ? frame->values->data : result);
}

static void set_jump(Frame *frame, const Symbol *symbol, Call call) {
    (void)call;
    frame->has_set_jump = true;
    const Flow before = frame->flow;
    Flow first = before, again = {frame->jumped.path, frame->jumped.state, before.facts};
    const Value *results[] = {frame->values->zero,
                              value_unknown(frame->values, 32, ORIGIN_DATA, 0)};
    first.values = &results[0];
    again.values = &results[1];
    /* Only a second return is not 0. */
    results[1] = value_apply(frame->values, SSA_OR, 32, results[1], frame->values->one);
    flow_join(frame, &first, &again, &before.path, 1, NULL, 0);
    give_results(frame, first.values[0]);
    first.values = NULL;
    frame->flow = first;
    if (strstr(symbol->reference->symbol, "sig") || frame->code->catches_signals) {
        give_results(frame,
                     doubted(frame, 32, symbol_cause(frame->solver, CAUSE_SIGNAL, frame->symbol)));
    }
}

static void jump(Frame *frame, const Symbol *symbol, Call call) {
    note_jump(frame, GRADE_SURE);
    stop(frame, symbol, call);
}

static void run_once(Frame *frame, const Symbol *symbol, Call call) {
    const char *name = symbol->reference->symbol;
    /* These two take a context, and then the function. */
    bool has_context =
        equal(name, "dispatch_once_f") || starts_with(name, "_ZNSt3__111__call_once");
    const Value *context = argument_of(frame, call, 1);
    const Trie *before = frame->flow.state.cells;
    call_value(frame, argument_of(frame, call, has_context ? 2 : 1),
               (Call){{&context, has_context}, LINK_POINTER_CALL, call.has_handler, true});
    allow_later_stores(frame, before);
    give_results(frame, frame->values->zero);
}

/* std::call_once of libstdc++ leaves its function in a variable. */
static void run_once_proxy(Frame *frame, const Symbol *symbol, Call call) {
    (void)symbol;
    const Symbol *holder = map_get(&frame->solver->slice.externals, "_ZSt11__once_call");
    const Value *target = holder ? cells_read(frame, &frame->flow.state, holder->object, 0,
                                              frame->solver->pointer_size, (Tag){0})
                                 : frame->values->data;
    call_value(frame, target, (Call){{0}, LINK_POINTER_CALL, call.has_handler, true});
}

static void acquire_guard(Frame *frame, const Symbol *symbol, Call call) {
    (void)symbol, (void)call;
    frame->before_guard = frame->flow.state.cells;
    give_results(frame, frame->values->one);
}

/* The guard stays 0, so that the initialiser is taken to run each time. */
static void release_guard(Frame *frame, const Symbol *symbol, Call call) {
    allow_later_stores(frame, frame->before_guard);
    do_nothing(frame, symbol, call);
}

/* The thread sees its argument as it is now, and whatever is ever stored in a variable. */
static void start_thread(Frame *frame, const Symbol *symbol, Call call) {
    const Value *function = argument_of(frame, call, 2), *given = argument_of(frame, call, 3);
    forget_shared(frame, ALL_VARIABLES);
    Flow creator = frame->flow;
    call_value(frame, function, (Call){{&given, 1}, LINK_POINTER_CALL});
    if (is_reached(&frame->flow)) {
        forget_shared(frame, ALL_VARIABLES);
    }
    flow_join(frame, &creator, &frame->flow, &creator.path, 0, NULL, 0);
    frame->flow = creator;
    frame->thrown = (Flow){0};
    EACH_ATOM(part, atom, given) {
        if (is_private(atom->object)) {
            object_at(frame, atom->object)->thread = function;
        }
    }
    memory_fill(frame, argument_of(frame, call, 0), value_unknown(frame->values, 8, ORIGIN_DATA, 0),
                value_number(frame->values, frame->solver->pointer_size));
    do_nothing(frame, symbol, call);
}

static void find_symbol(Frame *frame, const Symbol *symbol, Call call) {
    const Slice *slice = &frame->solver->slice;
    const Atom *wanted = value_atom(argument_of(frame, call, 1));
    const char *name = wanted ? initial_string(frame->solver, scratch_of(frame), wanted) : NULL;
    const Value *found = doubted(frame, 64, library_cause(frame, symbol));
    frame->values->work += slice->program->functions.count / 16;
    EACH (function, name ? slice->program->functions : (FunctionList){0}) {
        if ((*function)->summary->is_exported && equal((*function)->summary->symbol, name)) {
            found =
                value_of_atom(frame->values, atom_pointer(symbol_of(slice, *function)->object, 0));
        }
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

static void locate_error_number(Frame *frame, const Symbol *symbol, Call call) {
    (void)symbol, (void)call;
    if (!frame->run->error_number) {
        frame->run->error_number = object_new(frame, (Object){0});
    }
    give_results(frame, value_of_atom(frame->values, atom_pointer(frame->run->error_number, 0)));
}

/* It may write through its pointers and call its functions. A C++ one may also keep them. */
static void call_library(Frame *frame, const Symbol *symbol, Call call) {
    const char *name = symbol->reference->symbol;
    bool copies_text = strstr(name, "scanf") || is_among(name, "str* __str* snprintf __snprintf_chk");
    Values *values = frame->values;
    Atom result =
        *value_atom(unknown_from(frame, call.arguments, 64, library_cause(frame, symbol)));
    for (size_t index = 0; index < call.arguments.count; index++) {
        Atom source = source_of(frame, call.arguments.items[index]);
        if (is_cpu_file(frame, &source) || (is_given(&source) && copies_text)) {
            atom_taint(&result, source.origin, source.cause);
        }
    }
    bool keeps = starts_with(symbol->reference->symbol, "_Z");
    const Value *byte = value_truncate(values, value_of_atom(values, result), 8);
    for (size_t index = 0; index < call.arguments.count; index++) {
        const Value *argument = call.arguments.items[index];
        const Symbol *named =
            argument->count ? atom_symbol(frame, argument->items->set->items) : NULL;
        if (named && symbol_is(named, SUMMARY_FUNCTION)) {
            forget_shared(frame, named->names);
            hand_on(frame, argument, handing_by_call(frame));
        } else if (keeps && !named) {
            taint_objects(frame, argument, &result);
            hand_on(frame, argument, handing_by_call(frame));
        } else if (argument->has_pointer) {
            memory_expose(frame, argument, NO_END, GRADE_DOUBTED);
            memory_fill(frame, argument, byte, NULL);
        }
    }
    if (keeps) {
        flush_escaped(frame, 0);
        frame->thrown = frame->flow;
    }
    give_results(frame, value_of_atom(values, result));
}

static void register_exit(Frame *frame, const Symbol *symbol, Call call) {
    const Value *given = argument_of(frame, call, 1);
    const Flow before = frame->flow;
    /* It runs later, so it sees all that is ever stored. */
    if (equal(symbol->reference->symbol, "__cxa_atexit") && is_notable(frame, given, 0)) {
        const Atom *target = value_atom(argument_of(frame, call, 0));
        Symbol *callee = target ? atom_symbol(frame, target) : NULL;
        if (callee && callee->function && callee->function->summary->body.blocks.count) {
            activate(
                frame,
                (Context){callee, ACTIVATION_CALLED, .arguments = {make_shareable(frame, given)}},
                (Link){before.path, .kind = LINK_HANDED, .mention = target->mention});
        }
    } else {
        hand_on(frame, argument_of(frame, call, 0), (Handing){LINK_HANDED, .grade = GRADE_SURE});
    }
    do_nothing(frame, symbol, call);
}

static void call_stranger(Frame *frame, const Symbol *symbol, Call call) {
    Atom unknown =
        atom_unknown(64, ORIGIN_DOUBT, symbol_cause(frame->solver, CAUSE_EXTERNAL_RESULT, symbol));
    for (size_t index = 0; index < call.arguments.count; index++) {
        taint_objects(frame, call.arguments.items[index], &unknown);
        hand_on(frame, call.arguments.items[index], handing_by_call(frame));
    }
    flush_escaped(frame, 0);
    frame->thrown = frame->flow;
    note_jump(frame, GRADE_DOUBTED);
    give_results(frame, value_of_atom(frame->values, unknown));
}

/* std::min and std::max return a reference, which would part the value from its comparison. */
bool call_extreme(Frame *frame, const Symbol *symbol, Call call) {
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
    {"free _ZdlPv* _ZdaPv* close fclose pthread_mutex_* pthread_join pthread_detach "
     "__cxa_begin_catch "
     "__cxa_end_catch __cxa_guard_abort __cxa_free_exception __cxa_finalize puts "
     "fputs putchar fputc printf fprintf __printf_chk __fprintf_chk fflush fwrite write perror "
     "cpuinfo_initialize android_getCpuFamily android_getCpuCount sysconf getpagesize",
     0, do_nothing},
    {"strlen strnlen abs labs toupper tolower feof ferror", 1, only_read},
    {"exit _exit _Exit abort quick_exit __assert_fail __assert_rtn __stack_chk_fail "
     "_ZSt9terminatev",
     0, stop},
    {"__cxa_throw", 1, throw_exception},
    {"__cxa_rethrow _Unwind_Resume _ZSt17__throw_* _ZSt19__throw_* _ZSt20__throw_*", 0,
     throw_exception},
    {"_Znwm _Znam _Znwj _Znaj __cxa_allocate_exception", 1, allocate_surely},
    {"malloc calloc", 2, allocate_or_fail},
    {"memcpy memmove __memcpy_chk __memmove_chk", 3, copy},
    {"memset __memset_chk bzero explicit_bzero", 3, fill},
    {"getenv secure_getenv", 1, get_environment},
    {"atoi atol atoll strchr strrchr strdup", 1, derive},
    {"strtol strtoll strtoul strtoull __isoc23_strto*", 3, derive},
    {"strcmp strncmp strcasecmp strncasecmp memcmp bcmp", 3, compare},
    {"strstr", 2, search},
    {"open open64 __open_2 __open64_2 openat openat64 fopen fopen64", 2, open_file},
    {"read __read_chk fread __fread_chk fgets __fgets_chk", 5, read_file},
    {"setjmp _setjmp sigsetjmp __sigsetjmp", 1, set_jump},
    {"longjmp _longjmp siglongjmp __longjmp_chk", 2, jump},
    {"pthread_once call_once InitOnceExecuteOnce dispatch_once_f _ZNSt3__111__call_once*", 3,
     run_once},
    {"__once_proxy", 0, run_once_proxy},
    {"__cxa_guard_acquire", 1, acquire_guard},
    {"__cxa_guard_release", 1, release_guard},
    {"pthread_create", 4, start_thread},
    {"atexit __cxa_atexit", 2, register_exit},
    {"dlsym", 2, find_symbol},
    {"__errno_location __errno __error", 0, locate_error_number},
    {"sscanf __isoc99_sscanf __isoc23_sscanf fscanf __isoc99_fscanf __isoc23_fscanf snprintf "
     "__snprintf_chk sprintf strcpy strncpy __strcpy_chk strcat strtok strtok_r qsort signal sigaction sigprocmask sigfillset "
     "sigdelset sigemptyset clock_gettime time",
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

void call_external(Frame *frame, Symbol *symbol, Call call) {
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
