#include "builtins/arch/amdgpu/hip.h"

#include "build_info.h"
#include "builtins/arch/amdgpu/processors.h"
#include "support/text.h"

/* What Clang's driver adds by itself only where it finds a whole installation. */
static const char *const runtime[] = {
    "-isystem" NEONCHECK_RESOURCE_DIR "/include/cuda_wrappers", // NOLINT(*-missing-comma)
    "-idirafter/opt/rocm/include",
    "-D__HIP_PLATFORM_AMD__=1",
#if NEONCHECK_CLANG_MAJOR >= 22
    /* ROCm 5's hip_fp16.h calls two functions that Clang dropped. These have the same types. */
    "-D__llvm_amdgcn_rcp_f16=__ocml_rsqrt_f16",
    "-D__llvm_amdgcn_rcp_2f16=__ocml_rsqrt_2f16",
#endif
    "-include",
    "__clang_hip_runtime_wrapper.h",
};

StringList hip_parser_flags(Arena *arena, const Target *target, StringList flags) {
    StringList adapted = {0};
    if (!strings_contain(flags, "-nogpuinc")) {
        strings_append(arena, &adapted, (StringList){(const char **)runtime, COUNT_OF(runtime)});
        /* Clang 22 dropped these, and the headers of ROCm 5 and 6 cannot do without them. */
        if (!target_defines(target, "__AMDGCN_WAVEFRONT_SIZE")) {
            int wave =
                target->features & feature_named(&amdgpu_features, "wavefrontsize32") ? 32 : 64;
            PUSH(arena, adapted, format(arena, "-D__AMDGCN_WAVEFRONT_SIZE=%d", wave));
            PUSH(arena, adapted, format(arena, "-D__AMDGCN_WAVEFRONT_SIZE__=%d", wave));
        }
    }
    EACH (flag, flags) {
        const char *processor = after_prefix(*flag, "-mcpu=");
        if (processor) {
            PUSH(arena, adapted, format(arena, "--offload-arch=%s", processor));
        } else if (!starts_with(*flag, "--target=")) {
            PUSH(arena, adapted, *flag);
        }
    }
    strings_append(arena, &adapted,
                   strings_split(arena, "--cuda-device-only -nogpuinc -nogpulib", " "));
    return adapted;
}

StringList hip_host_flags(Arena *arena, StringList flags) {
    StringList adapted = {0};
    if (!strings_contain(flags, "-nogpuinc")) {
        strings_append(arena, &adapted, (StringList){(const char **)runtime, COUNT_OF(runtime)});
#if NEONCHECK_CLANG_MAJOR >= 22
        PUSH(arena, adapted, "-D__AMDGCN_WAVEFRONT_SIZE=64");
        PUSH(arena, adapted, "-D__AMDGCN_WAVEFRONT_SIZE__=64");
#endif
    }
    strings_append(arena, &adapted, flags);
    strings_append(arena, &adapted, strings_split(arena, "-nogpuinc -nogpulib", " "));
    return adapted;
}
