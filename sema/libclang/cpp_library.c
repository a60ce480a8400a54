#include "sema/libclang/cpp_library.h"

#include "support/list.h"

#include <dlfcn.h>
#include <string.h>

#if NEONCHECK_CLANG_MAJOR >= 21
#define DIAGNOSTICS_SOURCES "RN4llvm3vfs10FileSystemERNS_17DiagnosticOptionsE"
#define SHARED_OPTIONS "S1_INS_17DiagnosticOptionsEE"
#define IN_LLVM "NS8_"
#elif NEONCHECK_CLANG_MAJOR == 20
#define DIAGNOSTICS_SOURCES "RN4llvm3vfs10FileSystemEPNS_17DiagnosticOptionsE"
#define SHARED_OPTIONS ""
#define IN_LLVM "NS6_"
#else
#define DIAGNOSTICS_SOURCES "PNS_17DiagnosticOptionsE"
#define SHARED_OPTIONS ""
#define IN_LLVM "NS6_"
#endif

#define AT(field) offsetof(CppLibrary, field)

static const struct {
    size_t offset;
    const char *name;
} symbols[] = {
    {AT(real_file_system), "_ZN4llvm3vfs17getRealFileSystemEv"},
    {AT(diagnostic_options), "_ZN5clang25CreateAndPopulateDiagOptsEN4llvm8ArrayRefIPKcEE"},
    {AT(create_diagnostics), "_ZN5clang16CompilerInstance17createDiagnosticsE" DIAGNOSTICS_SOURCES
                             "PNS_18DiagnosticConsumerEbPKNS_14CodeGenOptionsE"},
    {AT(destroy_diagnostics), "_ZN5clang17DiagnosticsEngineD1Ev"},
    {AT(create_invocation),
     "_ZN5clang16createInvocationEN4llvm8ArrayRefIPKcEENS_23CreateInvocationOptionsE"},
#if NEONCHECK_CLANG_MAJOR >= 18
    {AT(inner_invocation_table), "_ZTVSt23_Sp_counted_ptr_inplaceIN5clang18CompilerInvocationESaIvE"
                                 "LN9__gnu_cxx12_Lock_policyE2EE"},
    {AT(construct_settings), "_ZN5clang22CompilerInvocationBaseC2Ev"},
#else
    {AT(destroy_settings), "_ZN5clang25CompilerInvocationRefBaseD2Ev"},
    {AT(construct_settings), "_ZN5clang25CompilerInvocationRefBaseC2Ev"},
#endif
    {AT(read_job), "_ZN5clang18CompilerInvocation14CreateFromArgsERS0_N4llvm8ArrayRefIPKcEE"
                   "RNS_17DiagnosticsEngineES5_"},
    {AT(construct_containers), "_ZN5clang22PCHContainerOperationsC1Ev"},
    {AT(construct_action), "_ZN5clang14FrontendActionC2Ev"},
    {AT(construct_emitting_action), "_ZN5clang18EmitLLVMOnlyActionC1EPN4llvm11LLVMContextE"},
    {AT(destroy_action), "_ZN5clang14FrontendActionD2Ev"},
    {AT(destroy_emitting_action), "_ZN5clang13CodeGenActionD2Ev"},
    {AT(load_unit),
     "_ZN5clang7ASTUnit32LoadFromCompilerInvocationActionE"
     "St10shared_ptrINS_18CompilerInvocationEES1_INS_22PCHContainerOperationsEE" SHARED_OPTIONS
     "N4llvm18IntrusiveRefCntPtrINS_17DiagnosticsEngineEEEPNS_14FrontendActionEPS0_b" IN_LLVM
     "9StringRefEbNS_16CaptureDiagsKindEjbbPSt10unique_ptrIS0_St14default_deleteIS0_EE"},
    {AT(destroy_unit), "_ZN5clang7ASTUnitD1Ev"},
    {AT(generator_of), "_ZNK5clang13CodeGenAction16getCodeGeneratorEv"},
    {AT(module_of), "_ZN5clang13CodeGenerator9GetModuleEv"},
    {AT(operator_delete), "_ZdlPv"},
    {AT(consumer_table), "_ZTVN5clang18DiagnosticConsumerE"},
    {AT(preprocessing_table), "_ZTVN5clang23PrintPreprocessedActionE"},
    {AT(invocation_counts_table),
     "_ZTVSt19_Sp_counted_deleterIPN5clang18CompilerInvocationESt14default_deleteIS1_ESaIvE"
     "LN9__gnu_cxx12_Lock_policyE2EE"},
    /* ASTUnit initialises the code generator twice, which a build with assertions refuses. */
    {AT(has_no_assertions), "_ZN4llvm24DisableABIBreakingChecksE"},
};

#ifdef NEONCHECK_SANITIZED
/* GCC 12's leak check misjudges where a loaded library's thread variables lie, and then crashes
 * (google/sanitizers, issue 1322). It still finds them, among the loader's allocations. */
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "intercept_tls_get_addr=0";
}
#endif

bool cpp_library_load(CppLibrary *library) {
    void *handle = *NEONCHECK_CLANG_CPP ? dlopen(NEONCHECK_CLANG_CPP, RTLD_LAZY) : NULL;
    for (size_t index = 0; handle && index < COUNT_OF(symbols); index++) {
        /* A sanitizer has an operator delete of its own. */
        void *address = dlsym(symbols[index].offset == AT(operator_delete) ? RTLD_DEFAULT : handle,
                              symbols[index].name);
        if (!address) {
            return false;
        }
        memcpy((char *)library + symbols[index].offset, (const void *)&address, sizeof address);
    }
    return handle != NULL;
}
