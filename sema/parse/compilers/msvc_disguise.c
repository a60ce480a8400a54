/* The macros are those of Microsoft's "Predefined macros", for Visual Studio 2022 17.10 with its
 * default options. The system's headers were written for Clang's, so each of those that ask is
 * reached through a wrapper, inside which Clang's macros are back. */
#include "sema/parse/compilers/msvc_disguise.h"

#include "builtins/arch/arm/macros.h"
#include "sema/parse/compilers/disguise.h"
#include "support/words.h"

#include <string.h>

static const char clang_macros[] =
    "__aarch64__ __arm64__ __arm64 __arm__ __arm __thumb__ __thumb2__ __THUMBEL__ __AARCH64EL__ "
    "__ARMEL__ __VFP_FP__ __LITTLE_ENDIAN__ __LP64__ _LP64 __ILP32__ _ILP32 __ELF__ __linux__ "
    "__linux linux __gnu_linux__ __unix__ __unix unix __ANDROID__ __APPLE__ __MACH__ __MINGW32__ "
    "__MINGW64__ __ARM_NEON__";

static const char common_macros[] =
    "_MSC_VER=1940 _MSC_FULL_VER=194033811 _MSC_BUILD=0 _MSC_EXTENSIONS=1 _MSVC_TRADITIONAL=1 "
    "_WIN32=1 _MT=1 _INTEGRAL_MAX_BITS=64 _ISO_VOLATILE=1 _M_FP_PRECISE=1";
static const char aarch64_macros[] = "_M_ARM64=1 _WIN64=1";
static const char arm32_macros[] = "_M_ARM=7 _M_ARM_FP=31";
static const char cxx_macros[] = "_MSVC_LANG=__cplusplus _CPPRTTI=1 _CPPUNWIND=1 "
                                 "_NATIVE_WCHAR_T_DEFINED=1 _WCHAR_T_DEFINED=1";

/* Clang's keywords. Each becomes a typedef, so that its uses show in the AST. */
static const char lacking_types[] = "__fp16 _Float16 __bf16";

static const char wrapped_headers[] =
    "arm_neon.h arm_fp16.h arm_bf16.h arm_acle.h arm_sve.h arm_sme.h arm_neon_sve_bridge.h "
    "assert.h ctype.h errno.h fcntl.h fenv.h float.h inttypes.h limits.h locale.h malloc.h math.h "
    "pthread.h setjmp.h signal.h stdint.h stdio.h stdlib.h string.h time.h unistd.h wchar.h "
    "sys/cdefs.h sys/stat.h sys/types.h bits/wordsize.h bits/typesizes.h gnu/stubs.h "
    "bits/c++config.h __config";

/* The two whose values arm_neon.h looks at. */
static const char saved_values[] = "#if __ARM_ARCH >= 8\n#define __neoncheck__ARM_ARCH 8\n"
                                   "#else\n#define __neoncheck__ARM_ARCH 7\n#endif\n"
                                   "#if __ARM_FP & 2\n#define __neoncheck__ARM_FP 14\n"
                                   "#else\n#define __neoncheck__ARM_FP 12\n#endif\n";

/* Enough for the declarations around NEON code to parse, as Clang drops those that do not. */
static const char windows_h[] =
    "#pragma once\n#define WINAPI\n#define CALLBACK\n#define TRUE 1\n#define FALSE 0\n"
    "#define MAX_PATH 260\n#define FORCEINLINE __forceinline\n"
    "typedef int BOOL, INT, LONG, HRESULT;\ntypedef unsigned UINT, ULONG, DWORD, *LPDWORD;\n"
    "typedef unsigned char BYTE, BOOLEAN;\ntypedef unsigned short WORD;\n"
    "typedef long long LONGLONG, LONG64;\ntypedef unsigned long long ULONGLONG, DWORD64;\n"
    "typedef __SIZE_TYPE__ SIZE_T, ULONG_PTR, DWORD_PTR;\n"
    "typedef void *HANDLE, *HMODULE, *PVOID, *LPVOID;\n"
    "typedef struct { void *p[5]; } CRITICAL_SECTION;\n"
    "typedef struct { void *p; } SRWLOCK, CONDITION_VARIABLE, INIT_ONCE;\n"
    "typedef union { LONGLONG QuadPart; } LARGE_INTEGER;\n"
    "BOOL IsProcessorFeaturePresent(DWORD);\n";

static const char intrin_h[] =
    "#pragma once\n#include <arm_neon.h>\n"
    "unsigned _CountLeadingZeros(unsigned), _CountLeadingZeros64(unsigned long long);\n"
    "unsigned _CountTrailingZeros(unsigned), _CountTrailingZeros64(unsigned long long);\n"
    "unsigned _CountOneBits(unsigned), _CountOneBits64(unsigned long long);\n"
    "unsigned char _BitScanForward(void *, unsigned), _BitScanReverse(void *, unsigned);\n"
    "unsigned char _BitScanForward64(void *, unsigned long long);\n"
    "unsigned char _BitScanReverse64(void *, unsigned long long);\n"
    "void __prefetch(const void *);\n";

static bool is_set_by_flag(Arena *arena, const Pass *pass, const char *name) {
    const char *spellings = format(arena, "-D%s -D%s=* -U%s", name, name, name);
    EACH (flag, pass->unit->flags) {
        if (is_among(*flag, spellings)) {
            return true;
        }
    }
    return false;
}

/* Those that Clang predefines for the target, and MSVC would not. */
static StringList foreign_macros(Arena *arena, const Pass *pass) {
    StringList candidates = strings_split(arena, clang_macros, " ");
    for (size_t index = 0; index < arm_macro_count; index++) {
        strings_add_once(arena, &candidates, arm_macros[index]);
    }
    StringList names = {0};
    EACH (name, candidates) {
        if (target_defines(pass->target, *name)) {
            PUSH(arena, names, *name);
        }
    }
    return names;
}

static StringList own_definitions(Arena *arena, const Pass *pass) {
    bool is_aarch64 = pass->target->arch->id == ARCH_AARCH64;
    return strings_split(
        arena, format(arena, "%s %s", common_macros, is_aarch64 ? aarch64_macros : arm32_macros),
        " ");
}

static void define_each(Text *text, const Pass *pass, StringList definitions) {
    EACH (definition, definitions) {
        StringList sides = strings_split(text->arena, *definition, "=");
        if (!is_set_by_flag(text->arena, pass, sides.items[0])) {
            text_printf(text, "#undef %s\n#define %s %s\n", sides.items[0], sides.items[0],
                        sides.items[1]);
        }
    }
}

void msvc_add_macros(Text *text, const Pass *pass) {
    Arena *arena = text->arena;
    text_add(text, saved_values);
    text_add(text, "#undef __GNUG__\n#undef __GNUC_PATCHLEVEL__\n#undef __SIZEOF_INT128__\n");
    StringList foreign = foreign_macros(arena, pass);
    EACH (name, foreign) {
        bool stays = equal(*name, "__ARM_ARCH") && pass->target->arch->id == ARCH_AARCH64;
        if (!stays && !is_set_by_flag(arena, pass, *name)) {
            text_printf(text, "#undef %s\n", *name);
        }
    }
    define_each(text, pass, own_definitions(arena, pass));
    text_add(text, "#ifdef __cplusplus\n");
    define_each(text, pass, strings_split(arena, cxx_macros, " "));
    text_add(text, "#endif\n");
    StringList types = strings_split(arena, lacking_types, " ");
    EACH (type, types) {
        /* On 32-bit Arm, Clang may itself refuse the others. */
        const char *real = pass->target->arch->id == ARCH_AARCH64 ? *type : "__fp16";
        text_printf(text, "#ifndef %s\ntypedef %s " KEYWORD_TYPEDEF "%s;\n#endif\n", *type, real,
                    *type);
    }
    EACH (type, types) {
        text_printf(text, "#ifndef %s\n#define %s " KEYWORD_TYPEDEF "%s\n#endif\n", *type, *type,
                    *type);
    }
}

static void add_header(Arena *arena, BufferList *headers, const char *name, const char *text) {
    PUSH(arena, *headers, (Buffer){name, text, strlen(text)});
}

/* The headers that a wrapper includes before and after the real one. */
static void add_brackets(Arena *arena, const Pass *pass, BufferList *headers) {
    Text before = {.arena = arena};
    Text after = {.arena = arena};
    StringList foreign = foreign_macros(arena, pass);
    StringList names = strings_split(arena, lacking_types, " ");
    strings_append(arena, &names, strings_split(arena, "_MSC_VER _WIN32 _WIN64", " "));
    strings_append(arena, &names, foreign);
    EACH (name, names) {
        text_printf(&before, "#pragma push_macro(\"%s\")\n#undef %s\n", *name, *name);
        text_printf(&after, "#pragma pop_macro(\"%s\")\n", *name);
    }
    EACH (name, foreign) {
        bool is_saved = is_among(*name, "__ARM_ARCH __ARM_FP");
        text_printf(&before, "#define %s %s%s\n", *name, is_saved ? "__neoncheck" : "1",
                    is_saved ? *name : "");
    }
    add_header(arena, headers, "neoncheck_before.h", text_string(&before));
    add_header(arena, headers, "neoncheck_after.h", text_string(&after));
}

BufferList msvc_headers(Arena *arena, const Pass *pass) {
    BufferList headers = {0};
    add_header(arena, &headers, "arm64_neon.h", "#include <arm_neon.h>\n");
    add_header(arena, &headers, "arm64intr.h", "");
    add_header(arena, &headers, "intrin.h", intrin_h);
    add_header(arena, &headers, "Intrin.h", "#include <intrin.h>\n");
    add_header(arena, &headers, "windows.h", windows_h);
    add_header(arena, &headers, "Windows.h", "#include <windows.h>\n");
    add_brackets(arena, pass, &headers);
    StringList names = strings_split(arena, wrapped_headers, " ");
    EACH (name, names) {
        add_header(arena, &headers, *name,
                   format(arena,
                          "#if !defined(_MSC_VER)\n#include_next <%s>\n"
                          "#elif __has_include_next(<%s>)\n#include <neoncheck_before.h>\n"
                          "#include_next <%s>\n#include <neoncheck_after.h>\n#endif\n",
                          *name, *name, *name));
    }
    return headers;
}
