/* The few functions of Clang's C++ interface that frontend.c calls, as the Itanium ABI lays them
 * out. A symbol spells its parameters' types, so a Clang in which one differs is not used. */
#ifndef NEONCHECK_SEMA_LIBCLANG_CPP_LIBRARY_H
#define NEONCHECK_SEMA_LIBCLANG_CPP_LIBRARY_H

#include "build_info.h"

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>

/* A smart pointer is returned through memory, as C returns a struct of this size. */
typedef struct {
    void *object;
    void *unused[3];
} ReturnedPointer;

/* A smart pointer is passed by its address. A shared_ptr without `counts` owns nothing. */
typedef struct {
    void *object, *counts;
} SmartPointer;

/* ArrayRef and StringRef. */
typedef struct {
    const void *items;
    size_t count;
} CppSlice;

/* An object of the class starts with a pointer to `functions`. */
typedef struct {
    const void *offset_to_top, *type_info;
    void (*functions[])(void *object);
} VirtualTable;

/* What a shared_ptr counts in. It ends with the object's address, or with the object itself. */
typedef struct {
    const void *virtuals;
    int uses, weak_uses;
    void *object;
} SharedCounts;

enum { ENDS_SHARED_OBJECT = 2 }; /* the function of those, after their two destructors */

/* DiagnosticConsumer itself, which only counts. */
typedef struct {
    const void *virtuals;
    unsigned warnings, errors;
} DiagnosticCounter;

typedef struct {
    char *bytes;
    size_t size;
    char short_bytes[16];
} CppString;

typedef struct {
    CppString *begin, *end, *end_of_room;
} CppStrings;

typedef struct {
    void *diagnostics, *file_system;
    bool recovers, probes;
    CppStrings *job; /* gets the words of `clang -cc1` */
} InvocationOptions;

/* Room for an object that Clang constructs. The largest takes 300 bytes. */
typedef union {
    const void *virtuals;
    max_align_t alignment;
    char bytes[2048];
} CppObject;

typedef enum { CAPTURES_NOTHING, CAPTURES_ALL } DiagnosticCapture;

typedef struct {
    ReturnedPointer (*real_file_system)(void);
    ReturnedPointer (*diagnostic_options)(CppSlice words);
    ReturnedPointer (*create_diagnostics)(
#if NEONCHECK_CLANG_MAJOR >= 20
        void *file_system,
#endif
        void *options, DiagnosticCounter *consumer, bool owns_consumer, const void *codegen);
    void (*destroy_diagnostics)(void *diagnostics);
    ReturnedPointer (*create_invocation)(CppSlice words, InvocationOptions *options);
#if NEONCHECK_CLANG_MAJOR >= 18
    const VirtualTable *inner_invocation_table;
#else
    void (*destroy_settings)(void *invocation);
#endif
    void (*construct_settings)(void *invocation);
    bool (*read_job)(void *invocation, CppSlice words, void *diagnostics, const char *program);
    void (*construct_containers)(CppObject *containers);
    void (*construct_action)(CppObject *action);
    void (*construct_emitting_action)(CppObject *action, LLVMContextRef context);
    void (*destroy_action)(CppObject *action);
    void (*destroy_emitting_action)(CppObject *action);
    void *(*load_unit)(SmartPointer *invocation, SmartPointer *containers,
#if NEONCHECK_CLANG_MAJOR >= 21
                       SmartPointer *diagnostic_options,
#endif
                       SmartPointer *diagnostics, CppObject *action, void *unit,
                       bool lists_declarations, CppSlice resources, bool lists_only_local,
                       DiagnosticCapture capture, unsigned parses_to_preamble,
                       bool caches_completions, bool copies_files, void *failed_unit);
    void (*destroy_unit)(void *unit);
    void *(*generator_of)(const CppObject *action);
    LLVMModuleRef (*module_of)(void *generator);
    void (*operator_delete)(void *object);
    const VirtualTable *consumer_table, *preprocessing_table, *invocation_counts_table;
    const void *has_no_assertions;
} CppLibrary;

/* False if it is not installed, or lacks any of them. */
bool cpp_library_load(CppLibrary *library);

#endif
