#include "driver/inputs/overlay_systems.h"

#include "builtins/arch/arm/runtime_tests.h"
#include "support/text.h"

static const char sysctl_header[] =
    "#include <sys/types.h>\n"
    "#define CTL_HW 6\n"
    "#define HW_NCPU 3\n"
    "__BEGIN_DECLS\n"
    "int sysctl(int *, unsigned, void *, size_t *, void *, size_t);\n"
    "int sysctlbyname(const char *, void *, size_t *, void *, size_t);\n"
    "__END_DECLS\n";

static const OverlayHeader apple_headers[] = {
    {"TargetConditionals.h", "#pragma once\n"
                             "#ifndef TARGET_OS_MAC\n"
                             "#define TARGET_OS_MAC 1\n"
                             "#define TARGET_OS_OSX __is_target_os(macos)\n"
                             "#define TARGET_OS_IOS __is_target_os(ios)\n"
                             "#define TARGET_OS_IPHONE (!TARGET_OS_OSX)\n"
                             "#endif\n"
                             "#define TARGET_CPU_ARM64 (__SIZEOF_POINTER__ == 8)\n"
                             "#define TARGET_CPU_ARM (!TARGET_CPU_ARM64)\n"},
    {"Availability.h", ""},
    {"AvailabilityMacros.h", ""},
    {"machine/endian.h", "#include <endian.h>\n"},
    {"malloc/malloc.h", "#include <stdlib.h>\n"
                        "__BEGIN_DECLS size_t malloc_size(const void *); __END_DECLS\n"},
    {"sys/sysctl.h", sysctl_header},
};

static const OverlayHeader android_headers[] = {
    {"android/api-level.h", "#include <sys/cdefs.h>\n"
                            "#ifndef __ANDROID_API__\n"
                            "#define __ANDROID_API__ 10000\n"
                            "#endif\n"
                            "__BEGIN_DECLS int android_get_device_api_level(void); __END_DECLS\n"},
    {"android/log.h", "#pragma once\n"
                      "#include <sys/cdefs.h>\n"
                      "enum { ANDROID_LOG_VERBOSE = 2, ANDROID_LOG_DEBUG, ANDROID_LOG_INFO,\n"
                      "       ANDROID_LOG_WARN, ANDROID_LOG_ERROR, ANDROID_LOG_FATAL };\n"
                      "__BEGIN_DECLS\n"
                      "int __android_log_write(int, const char *, const char *);\n"
                      "int __android_log_print(int, const char *, const char *, ...);\n"
                      "int __android_log_vprint(int, const char *, const char *, "
                      "__builtin_va_list);\n"
                      "__END_DECLS\n"},
    {"sys/system_properties.h",
     "#include <sys/cdefs.h>\n"
     "#define PROP_VALUE_MAX 92\n"
     "__BEGIN_DECLS int __system_property_get(const char *, char *); __END_DECLS\n"},
};

/* The keys are those of FreeBSD's sys/elf_common.h, which differ from Linux's. */
static const OverlayHeader freebsd_headers[] = {
    {"sys/auxv.h", "#pragma once\n"
                   "#include <sys/types.h>\n"
                   "#include <asm/hwcap.h>\n"
                   "#define AT_PAGESZ 6\n"
                   "#define AT_HWCAP 25\n"
                   "#define AT_HWCAP2 26\n"
                   "#define AT_HWCAP3 38\n"
                   "#define AT_HWCAP4 39\n"
                   "__BEGIN_DECLS int elf_aux_info(int, void *, int); __END_DECLS\n"},
    {"machine/elf.h", "#include <sys/auxv.h>\n"},
    {"machine/endian.h", "#include <endian.h>\n"},
    {"sys/endian.h", "#include <endian.h>\n"},
    {"osreldate.h", "#define __FreeBSD_version (__FreeBSD__ * 100000)\n"},
    {"machine/armreg.h",
     "#pragma once\n"
     "#define READ_SPECIALREG(name) __extension__({ unsigned long __value; \\\n"
     "    __asm__ volatile(\"mrs %0, \" #name : \"=&r\"(__value)); __value; })\n"},
    {"sys/sysctl.h", sysctl_header},
};

/* Windows ignores the case of a file's name. */
static const OverlayHeader windows_headers[] = {
    {"windows.h", "#pragma once\n"
                  "#include <stddef.h>\n"
                  "#include <neoncheck-processor-features.h>\n"
                  "#define WINAPI\n"
                  "#define CALLBACK\n"
                  "#define VOID void\n"
                  "#define TRUE 1\n"
                  "#define FALSE 0\n"
                  "#define ERROR_SUCCESS 0L\n"
                  "#define INFINITE 0xFFFFFFFF\n"
                  "typedef int BOOL, INT;\n"
                  "typedef char CHAR;\n"
                  "typedef wchar_t WCHAR;\n"
                  "typedef unsigned char BYTE, BOOLEAN, *LPBYTE;\n"
                  "typedef unsigned short WORD;\n"
                  "typedef unsigned UINT;\n"
                  "typedef long LONG, LSTATUS;\n"
                  "typedef unsigned long DWORD, ULONG, *LPDWORD;\n"
                  "typedef long long LONGLONG, LONG64;\n"
                  "typedef unsigned long long ULONGLONG, DWORD64, ULONG64;\n"
                  "typedef size_t SIZE_T, ULONG_PTR, DWORD_PTR;\n"
                  "typedef void *PVOID, *LPVOID, *HANDLE, *HMODULE, *HINSTANCE, *HKEY;\n"
                  "typedef const char *LPCSTR;\n"
                  "typedef const wchar_t *LPCWSTR;\n"
                  "typedef long long (*FARPROC)();\n"
                  "#include <neoncheck-kernel.h>\n"},
    {"neoncheck-kernel.h",
     "typedef union { struct { DWORD LowPart; LONG HighPart; }; LONGLONG QuadPart; }\n"
     "    LARGE_INTEGER;\n"
     "typedef struct { PVOID Ptr; } INIT_ONCE, *PINIT_ONCE, SRWLOCK;\n"
     "typedef struct { PVOID Words[5]; } CRITICAL_SECTION;\n"
     "typedef BOOL (*PINIT_ONCE_FN)(PINIT_ONCE, PVOID, PVOID *);\n"
     "typedef struct {\n"
     "    WORD wProcessorArchitecture, wReserved; DWORD dwPageSize;\n"
     "    LPVOID lpMinimumApplicationAddress, lpMaximumApplicationAddress;\n"
     "    DWORD_PTR dwActiveProcessorMask;\n"
     "    DWORD dwNumberOfProcessors, dwProcessorType, dwAllocationGranularity;\n"
     "    WORD wProcessorLevel, wProcessorRevision;\n"
     "} SYSTEM_INFO;\n"
     "#define INIT_ONCE_STATIC_INIT {0}\n"
     "#define SRWLOCK_INIT {0}\n"
     "#define HKEY_LOCAL_MACHINE ((HKEY)(ULONG_PTR)(LONG)0x80000002)\n"
     "#define KEY_READ 0x20019\n"
     "#define RRF_RT_REG_QWORD 0x40\n"
     "#define WINAPI_PARTITION_DESKTOP 1\n"
     "#define WINAPI_FAMILY_PARTITION(partitions) (partitions)\n"
     "#ifdef __cplusplus\n"
     "extern \"C\" {\n"
     "#endif\n"
     "BOOL IsProcessorFeaturePresent(DWORD), QueryPerformanceCounter(LARGE_INTEGER *),\n"
     "    QueryPerformanceFrequency(LARGE_INTEGER *), FreeLibrary(HMODULE),\n"
     "    InitOnceExecuteOnce(PINIT_ONCE, PINIT_ONCE_FN, PVOID, LPVOID *);\n"
     "void GetSystemInfo(SYSTEM_INFO *), GetNativeSystemInfo(SYSTEM_INFO *), Sleep(DWORD),\n"
     "    InitializeCriticalSection(CRITICAL_SECTION *), DeleteCriticalSection(CRITICAL_SECTION "
     "*),\n"
     "    EnterCriticalSection(CRITICAL_SECTION *), LeaveCriticalSection(CRITICAL_SECTION *),\n"
     "    AcquireSRWLockExclusive(SRWLOCK *), ReleaseSRWLockExclusive(SRWLOCK *);\n"
     "DWORD GetLastError(void), GetEnvironmentVariableA(LPCSTR, char *, DWORD);\n"
     "HMODULE LoadLibraryA(LPCSTR), LoadLibraryW(LPCWSTR), GetModuleHandleA(LPCSTR),\n"
     "    GetModuleHandleW(LPCWSTR);\n"
     "FARPROC GetProcAddress(HMODULE, LPCSTR);\n"
     "LSTATUS RegOpenKeyExA(HKEY, LPCSTR, DWORD, DWORD, HKEY *), RegCloseKey(HKEY),\n"
     "    RegQueryValueExA(HKEY, LPCSTR, LPDWORD, LPDWORD, LPBYTE, LPDWORD),\n"
     "    RegGetValueA(HKEY, LPCSTR, LPCSTR, DWORD, LPDWORD, PVOID, LPDWORD),\n"
     "    RegGetValueW(HKEY, LPCWSTR, LPCWSTR, DWORD, LPDWORD, PVOID, LPDWORD);\n"
     "#ifdef __cplusplus\n"
     "}\n"
     "#endif\n"},
    {"Windows.h", "#include <windows.h>\n"},
    {"winnt.h", "#include <windows.h>\n"},
    {"winbase.h", "#include <windows.h>\n"},
    {"processthreadsapi.h", "#include <windows.h>\n"},
    {"sysinfoapi.h", "#include <windows.h>\n"},
    {"winapifamily.h", "#include <windows.h>\n"},
};

static OverlayHeader processor_features(Arena *arena) {
    Text text = {.arena = arena};
    for (const RuntimeTest *test = runtime_tests; test < runtime_tests + runtime_test_count;
         test++) {
        if (test->kind == TEST_WINDOWS) {
            text_printf(&text, "#define %s %u\n", test->name, test->number);
        }
    }
    return (OverlayHeader){"neoncheck-processor-features.h", text_string(&text)};
}

OverlayHeaders system_overlay(Arena *arena, Platform platform) {
    static const struct {
        const OverlayHeader *headers;
        size_t count;
    } systems[] = {[PLATFORM_ANDROID] = {android_headers, COUNT_OF(android_headers)},
                   [PLATFORM_FREEBSD] = {freebsd_headers, COUNT_OF(freebsd_headers)},
                   [PLATFORM_APPLE] = {apple_headers, COUNT_OF(apple_headers)},
                   [PLATFORM_WINDOWS] = {windows_headers, COUNT_OF(windows_headers)}};
    OverlayHeaders headers = {0};
    for (size_t index = 0; index < systems[platform].count; index++) {
        PUSH(arena, headers, systems[platform].headers[index]);
    }
    if (platform == PLATFORM_WINDOWS) {
        PUSH(arena, headers, processor_features(arena));
    }
    return headers;
}
