/* Each header takes its facts from Clang's predefined macros, so one text serves every target. */
#include "driver/inputs/overlay.h"

#include "builtins/arch/arch.h"
#include "builtins/arch/arm/runtime_tests.h"
#include "driver/inputs/overlay_systems.h"
#include "support/text.h"

#include <string.h>

static const OverlayHeader glibc_headers[] = {
    {"gnu/stubs.h", ""},
    {"bits/wordsize.h", "#ifdef __LP64__\n"
                        "#define __WORDSIZE 64\n"
                        "#else\n"
                        "#define __WORDSIZE 32\n"
                        "#define __WORDSIZE32_SIZE_ULONG 0\n"
                        "#define __WORDSIZE32_PTRDIFF_LONG 0\n"
                        "#endif\n"
                        "#define __WORDSIZE_TIME64_COMPAT32 0\n"},
    {"bits/timesize.h", "#include <bits/wordsize.h>\n"
                        "#define __TIMESIZE __WORDSIZE\n"},
    {"bits/endianness.h", "#ifdef __ARM_BIG_ENDIAN\n"
                          "#define __BYTE_ORDER __BIG_ENDIAN\n"
                          "#else\n"
                          "#define __BYTE_ORDER __LITTLE_ENDIAN\n"
                          "#endif\n"},
    {"bits/long-double.h", "#if __LDBL_MANT_DIG__ == __DBL_MANT_DIG__\n"
                           "#define __NO_LONG_DOUBLE_MATH 1\n"
                           "#endif\n"
                           "#define __LDOUBLE_REDIRECTS_TO_FLOAT128_ABI 0\n"},
    {"bits/floatn.h", "#pragma once\n"
                      "#define __HAVE_FLOAT128 0\n"
                      "#define __HAVE_DISTINCT_FLOAT128 0\n"
                      "#define __HAVE_FLOAT64X 0\n"
                      "#define __HAVE_FLOAT64X_LONG_DOUBLE 0\n"
                      "#include <bits/floatn-common.h>\n"},
    {"bits/flt-eval-method.h", "#define __GLIBC_FLT_EVAL_METHOD 0\n"},
    {"bits/math-vector.h", "#include <bits/libm-simd-decl-stubs.h>\n"},
    {"bits/pthreadtypes-arch.h", "#pragma once\n"
                                 "#define __NEONCHECK_SIZE(a32, a64) "
                                 "(__SIZEOF_POINTER__ == 8 ? a64 : a32)\n"
                                 "#define __SIZEOF_PTHREAD_ATTR_T __NEONCHECK_SIZE(36, 64)\n"
                                 "#define __SIZEOF_PTHREAD_MUTEX_T __NEONCHECK_SIZE(24, 48)\n"
                                 "#define __SIZEOF_PTHREAD_MUTEXATTR_T __NEONCHECK_SIZE(4, 8)\n"
                                 "#define __SIZEOF_PTHREAD_COND_T 48\n"
                                 "#define __SIZEOF_PTHREAD_CONDATTR_T __NEONCHECK_SIZE(4, 8)\n"
                                 "#define __SIZEOF_PTHREAD_RWLOCK_T __NEONCHECK_SIZE(32, 56)\n"
                                 "#define __SIZEOF_PTHREAD_RWLOCKATTR_T 8\n"
                                 "#define __SIZEOF_PTHREAD_BARRIER_T __NEONCHECK_SIZE(20, 32)\n"
                                 "#define __SIZEOF_PTHREAD_BARRIERATTR_T __NEONCHECK_SIZE(4, 8)\n"
                                 "#define __LOCK_ALIGNMENT\n"
                                 "#define __ONCE_ALIGNMENT\n"},
    {"bits/fenv.h", "#define FE_INVALID 1\n"
                    "#define FE_DIVBYZERO 2\n"
                    "#define FE_OVERFLOW 4\n"
                    "#define FE_UNDERFLOW 8\n"
                    "#define FE_INEXACT 16\n"
                    "#define FE_ALL_EXCEPT 31\n"
                    "#define FE_TONEAREST 0\n"
                    "#define FE_UPWARD 0x400000\n"
                    "#define FE_DOWNWARD 0x800000\n"
                    "#define FE_TOWARDZERO 0xc00000\n"
                    "#define FE_DFL_ENV ((const fenv_t *)-1)\n"
                    "#define FE_NOMASK_ENV ((const fenv_t *)-2)\n"
                    "#define FE_DFL_MODE ((const femode_t *)-1)\n"
                    "typedef unsigned fexcept_t, femode_t;\n"
                    "#ifdef __aarch64__\n"
                    "typedef struct { unsigned __fpcr, __fpsr; } fenv_t;\n"
                    "#else\n"
                    "typedef struct { unsigned __cw; } fenv_t;\n"
                    "#endif\n"},
    {"bits/sigcontext.h",
     "#pragma once\n"
     "#ifdef __aarch64__\n"
     "struct sigcontext { unsigned long long fault_address, regs[31], sp, pc, pstate;\n"
     "                    unsigned char __reserved[4096] __attribute__((aligned(16))); };\n"
     "#else\n"
     "struct sigcontext { unsigned long trap_no, error_code, oldmask, arm_r0, arm_r1, arm_r2,\n"
     "    arm_r3, arm_r4, arm_r5, arm_r6, arm_r7, arm_r8, arm_r9, arm_r10, arm_fp, arm_ip,\n"
     "    arm_sp, arm_lr, arm_pc, arm_cpsr, fault_address; };\n"
     "#endif\n"},
    {"sys/ucontext.h", "#pragma once\n"
                       "#include <bits/sigcontext.h>\n"
                       "#include <bits/types/sigset_t.h>\n"
                       "#include <bits/types/stack_t.h>\n"
                       "typedef struct sigcontext mcontext_t;\n"
                       "typedef struct ucontext_t {\n"
                       "    unsigned long uc_flags; struct ucontext_t *uc_link; stack_t uc_stack;\n"
                       "    sigset_t uc_sigmask; mcontext_t uc_mcontext;\n"
                       "} ucontext_t;\n"},
    {"asm/bitsperlong.h", "#pragma once\n"
                          "#define __BITS_PER_LONG (__SIZEOF_LONG__ * 8)\n"},
    {"asm/posix_types.h", "#include <asm-generic/posix_types.h>\n"},
    {"asm/unistd.h", "#include <asm-generic/unistd.h>\n"},
    {"asm/byteorder.h", "#ifdef __ARM_BIG_ENDIAN\n"
                        "#include <linux/byteorder/big_endian.h>\n"
                        "#else\n"
                        "#include <linux/byteorder/little_endian.h>\n"
                        "#endif\n"},
    {"asm/swab.h", ""},
};

/* Away from Linux, int64_t is long long. Clang's own <stdint.h> knows, when it is freestanding. */
static const OverlayHeader integer_headers[] = {
    {"stdint.h", "#include <bits/types.h>\n" /* first: Clang takes some of its names for macros */
                 "#pragma push_macro(\"__STDC_HOSTED__\")\n"
                 "#undef __STDC_HOSTED__\n"
                 "#define __STDC_HOSTED__ 0\n"
                 "#undef __CLANG_STDINT_H\n"
                 "#include <stdint.h>\n"
                 "#pragma pop_macro(\"__STDC_HOSTED__\")\n"},
    {"bits/stdint-intn.h", "#include <stdint.h>\n"},
    {"bits/stdint-uintn.h", "#include <stdint.h>\n"},
};

/* `infix` goes after "HWCAP_": on 32-bit Arm, glibc says HWCAP_ARM_NEON for Linux's HWCAP_NEON. */
static const char *capability_macros(Arena *arena, bool is_64_bit, const char *infix) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < runtime_test_count; i++) {
        const char *macro = runtime_tests[i].name;
        const char *name = after_prefix(macro, "HWCAP_");
        unsigned bit = runtime_tests[i].number;
        if (runtime_tests[i].kind == (is_64_bit ? TEST_HWCAP_AARCH64 : TEST_HWCAP_ARM32) &&
            (name || !*infix)) {
            macro = name ? format(arena, "HWCAP_%s%s", infix, name) : macro;
            text_printf(&text, "#define %s (1%s << %u)\n", macro, bit > 30 ? "UL" : "", bit);
        }
    }
    if (!is_64_bit && !*infix) {
        text_add(&text, "#define HWCAP_IDIV (HWCAP_IDIVA | HWCAP_IDIVT)\n");
    }
    return text_string(&text);
}

static void add_headers(Arena *arena, const OverlayHeader *headers, size_t count,
                        BufferList *buffers) {
    for (size_t i = 0; i < count; i++) {
        PUSH(arena, *buffers,
             (Buffer){path_join(arena, OVERLAY_FOLDER, headers[i].name), headers[i].text,
                      strlen(headers[i].text)});
    }
}

void overlay_add_openmp(Arena *arena, BufferList *buffers) {
    static const OverlayHeader header = {
        "openmp/omp.h",
        "#pragma once\n"
        "#include <sys/cdefs.h>\n"
        "__BEGIN_DECLS\n"
        "typedef struct { int state; } omp_lock_t;\n"
        "int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_max_threads(void),\n"
        "    omp_get_num_procs(void), omp_get_dynamic(void), omp_get_nested(void),\n"
        "    omp_get_level(void), omp_in_parallel(void), omp_test_lock(omp_lock_t *);\n"
        "void omp_set_num_threads(int), omp_set_dynamic(int), omp_set_nested(int),\n"
        "    omp_init_lock(omp_lock_t *), omp_destroy_lock(omp_lock_t *),\n"
        "    omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);\n"
        "double omp_get_wtime(void), omp_get_wtick(void);\n"
        "__END_DECLS\n"};
    add_headers(arena, &header, 1, buffers);
}

void overlay_add(Arena *arena, const char *triple, BufferList *buffers) {
    add_headers(arena, glibc_headers, COUNT_OF(glibc_headers), buffers);
    bool is_64_bit = arch_of_triple(triple) == arches[ARCH_AARCH64];
    bool is_android = strstr(triple, "android");
    const OverlayHeader capabilities[] = {
        {"asm/hwcap.h", capability_macros(arena, is_64_bit, "")},
        {"bits/hwcap.h", is_64_bit || is_android ? "#include <asm/hwcap.h>\n"
                                                 : capability_macros(arena, false, "ARM_")},
    };
    add_headers(arena, capabilities, COUNT_OF(capabilities), buffers);
    if (!strstr(triple, "linux")) {
        add_headers(arena, integer_headers, COUNT_OF(integer_headers), buffers);
    }
    OverlayHeaders own = system_overlay(arena, platform_of_triple(triple));
    add_headers(arena, own.items, own.count, buffers);
}
