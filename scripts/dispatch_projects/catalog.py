"""Where each project tests the CPU, and which breaks of those tests harm nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from . import recipes
from .recipes import Entry, cmake

TEST = r"\b(?:hwcap2?|flags|cpuMask|getauxval\(AT_HWCAP\)) & (\w+)"
# Linux before 6.14 reports SVE2 on a CPU that has only SME, such as Apple's M4.
SVE2_WITHOUT_SVE = r"(SVE2\w*::|sve2|armv9_sve_)\w* needs sve,"
# The breaks that harm no CPU, with the reason. They are model-labelled.
HARMLESS = [
    (r"crc32_impl.h: \w+: HAVE_PMULL|cpu_features.c: .*HWCAP_SHA3",
     "libdeflate prefers the kernels behind it only on Apple's CPUs"),
    (r"DOTPROD\)\).*~\w+I8MM", "every CPU with i8mm has dotprod"),
    (r"DOTPROD\)\).*~\w+SVE;", "the next line clears SVE without i8mm, which brings dotprod"),
    (r"swapped.*SVE\)\).*~\w+SVE2", "SVE2 is then cleared without i8mm, and it brings SVE"),
    (r"_rtcd.c: .*HWCAP_CRC32", "SVT-AV1 has no kernel for CRC32"),
    (r"swapped: if \(cpuMask & X265_CPU_NEON_DOTPROD", "x265 sets its first bit on no AArch64 CPU"),
    (r"HWF_ARM_SHA3 }", "libgcrypt also tests for SHA512, which gives sha3"),
    (r"DAV1D_ARM_CPU_FLAG_SVE :", "dav1d has no kernel behind its flag for SVE"),
    (r"swapped.*DAV1D_ARM_CPU_FLAG_SVE2 :", "dav1d's kernels for SVE2 use only SVE"),
    (r"HWF_ARM_SVE }", "libgcrypt has no kernel behind its flag for SVE"),
    (r"targets.cc: .*at hw2? & HWCAP2?_(AES|BF16|SVEAES)$", "Highway's skeleton has no use for it"),
    (r"cpudetect.c: .*if \(!\(flags & HAS_(NEON_DOTPROD|NEON_I8MM)\)\)",
     "it clears SVE or i8mm, and the lines beside it leave no CPU with those and without dotprod"),
    (r"line 236 of aarch64_cpudetect.c", "with GCC 12, libvpx builds no kernel for SVE2"),
    (r"line 1869 of aes.c|line 1037 of gcm.c", "Mbed TLS only prints a note"),
    (r"line (329|344) of rotate.c", "libyuv tests twice, and then calls null or the C code"),
    (r"line (126|139|238) of igzip_multibinary", "ISA-L's kernel there has no CRC instruction"),
    (r"line (75|104) of crc_aarch64_dispatcher", "ISA-L also asks for a core, which has CRC"),
    (r"OPUS_CPU_ARM_DOTPROD_FLAG$", "on 32-bit Arm, that level has NEON's kernels"),
    (r"line (136|304) of crc.cpp|line 382 of rijndael.cpp|line (270|486) of sha.cpp",
     "Crypto++ only chooses a name there"),
    (r"line 526 of rijndael.cpp", "Crypto++ only swaps bytes there"),
    (r"line 125 of gcm.cpp|line 255 of rijndael.cpp", "Crypto++ only chooses a size there"),
    (r"line 304 of gcm.cpp", "the function that Crypto++ calls there has only NEON"),
    (r"of cpu.cpp: .*HWCAP_(SHA3|SHA512|SM3|SM4)$", "Crypto++ has no kernel behind that flag"),
    (r"line (338|416|424|430) of armcap.c",
     "OpenSSL also asks for one of some cores, and each chip with one of them has sha3"),
    (r"line (546|648) of rijndael.cpp", "the function that Crypto++ calls there tests again"),
    (r"SVESM4.*, at hwf & HWF_ARM_SVE2$|SVEAES.*, at hw2 & HWCAP2_SVE2$",
     "the test for an extension of SVE2 beside it gives SVE2"),
]


@dataclass
class Project:
    configure: Callable[[Path], list[Entry]]  # gives the compile database
    tests: list[str]  # the files with CPU tests
    includers: str = "$^"  # a pattern of the files that compile the tests of a header
    # Headers of one test for each kernel, and the only file that compiles those tests.
    tables: dict[str, str] = field(default_factory=dict)
    test: str = TEST  # its only group ends with the feature's name
    weakest: str = ""  # a test that every CPU passes, where they are not masks
    faults: str = "$^"  # a pattern of the findings that are real
    is_32_bit: bool = False  # NEON is then above the baseline


PROJECTS = {
    "xz-utils": Project(partial(cmake, options="-DXZ_NLS=OFF -DBUILD_TESTING=OFF ."),
                        ["src/liblzma/check/crc32_arm64.h"], "crc32_fast"),
    "x265": Project(partial(cmake, options="-DENABLE_LIBNUMA=OFF source"),
                    ["source/common/aarch64/cpu.h", "source/common/aarch64/asm-primitives.cpp"],
                    r"/cpu\.cpp",
                    # Its file for i8mm defines two templates of the file for dotprod anew.
                    faults=r"a copy of x265::interp8_horiz_p._dotprod"),
    "svt-av1": Project(partial(cmake, options="-DSVT_AV1_LTO=OFF .",
                               generated="EbVersionHeaderGen"),
                       [f"Source/Lib/Codec/{name}_dsp_rtcd.c" for name in ("common", "aom")]),
    "aom": Project(partial(cmake, generated="aom_rtcd aom_version",
                           options="-DAOM_TARGET_CPU=arm64 -DENABLE_TESTS=0 -DENABLE_DOCS=0 "
                                   "-DENABLE_EXAMPLES=0 -DENABLE_TOOLS=0 ."),
                   ["aom_ports/aarch64_cpudetect.c"],
                   tables={"b/config/aom_dsp_rtcd.h": "aom_dsp/aom_dsp_rtcd.c",
                           "b/config/av1_rtcd.h": "av1/common/av1_rtcd.c"}),
    "dav1d": Project(recipes.dav1d, ["src/arm/cpu.c", "src/arm/mc.h"], r"/mc_tmpl\.c",
                     test=r"\b(?:hw_cap2?|flags) & ((?:HWCAP2?_AARCH64|DAV1D_ARM)_\w+)",
                     faults=SVE2_WITHOUT_SVE),
    "ffmpeg": Project(recipes.ffmpeg, ["libavutil/aarch64/cpu.c", *(
        f"libavcodec/aarch64/{name}.c" for name in (
            "hevcdsp_init_aarch64", "me_cmp_init_aarch64", "mpegvideoencdsp_init",
            "vvc/dsp_init"))],
        test=r"(?:\bhwcap2? & |\bhave_)(\w+)(?:\(cpu_flags\))?", weakest="have_neon(cpu_flags)"),
    "libgcrypt20": Project(recipes.libgcrypt, ["src/hwf-arm.c", *(f"cipher/{name}.c" for name in (
        "camellia-glue", "cipher-gcm", "crc", "rijndael", "sha1", "sha256", "sha512", "sm3",
        "sm4"))], faults=SVE2_WITHOUT_SVE,
        test=r"(?:\b(?:hwf|hwfeatures|features) & HWF_ARM_|(?<=\{ )HWCAP_)(\w+)"),
    "abseil": Project(partial(cmake, options="-DCMAKE_CXX_STANDARD=17 -DBUILD_TESTING=OFF .",
                              kept="/absl/(crc|random)/"),
                      ["absl/random/internal/randen_detect.cc"],
                      test=r"\(\(hwcap & k(\w+)\) != 0\)"),
    "android-platform-external-boringssl": Project(
        recipes.boringssl, ["src/crypto/cpu_aarch64_linux.c", "src/crypto/fipsmodule/aes/aes.c",
                            "src/crypto/fipsmodule/modes/gcm.c"],
        test=r"\b(?:hwcap & k|hw|gcm_)(\w+?)(?:_capable\(\)|(?=\) \{))"),
    "highway": Project(recipes.highway, ["hwy/targets.cc"],
                       test=r"\bhw2? & HWCAP2?_(\w+)", faults=SVE2_WITHOUT_SVE),
    "libdeflate": Project(partial(cmake, options="-DLIBDEFLATE_BUILD_SHARED_LIB=OFF "
                                                 "-DLIBDEFLATE_BUILD_GZIP=OFF ."),
                          [f"lib/arm/{name}" for name in (
                              "cpu_features.c", "crc32_impl.h", "adler32_impl.h")], r"32\.c",
                          test=r"\b(?:HAVE_(?=\w+\(features\))|hwcap & \(1 << \d+\)(?=\)\t/\* "
                               r"HWCAP_))(?=\W*(\w+))(?:\w+\(features\))?"),
    "libvpx": Project(recipes.libvpx, ["vpx_ports/aarch64_cpudetect.c"],
                      tables={"b/vpx_dsp_rtcd.h": "vpx_dsp/vpx_dsp_rtcd.c",
                              "b/vp9_rtcd.h": "vp9/common/vp9_rtcd.c"}),
    "mbedtls": Project(partial(cmake, kept="/mbedcrypto.dir/", options=(
        "-DENABLE_TESTING=OFF -DENABLE_PROGRAMS=OFF -DGEN_FILES=OFF -DCMAKE_C_FLAGS_RELEASE="
        "-DMBEDTLS_SHA256_USE_ARMV8_A_CRYPTO_IF_PRESENT "
        "-DCMAKE_C_FLAGS=-DMBEDTLS_SHA512_USE_A64_CRYPTO_IF_PRESENT .")),
        [f"library/{name}.c" for name in ("aes", "gcm", "sha256", "sha512")],
        test=r"(?:getauxval\(AT_HWCAP\) & HWCAP_|MBEDTLS_(?=AESCE_HAS)|(?<=\()mbedtls_a64_crypto_)"
             r"(AES|SHA2|SHA512|sha256|sha512)(?:CE_HAS_SUPPORT\(\)|_has_support\(\)|\b)"),
    "nettle": Project(recipes.nettle, ["fat-arm64.c"],
                      test=r"(?:(?<=if \()features\.have_|\(\(hwcap & \(HWCAP_ASIMD \| HWCAP_)"
                           r"(\w+)(?:\)\) == \([^)]*\)\))?"),
    "opus": Project(recipes.opus, ["celt/arm/armcpu.c"], is_32_bit=True,
                    test=r"\bflags & OPUS_CPU_ARM_(\w+?)_FLAG"),
    "libcrypto++": Project(recipes.cryptopp, [f"{name}.cpp" for name in (
        "cpu", "crc", "gcm", "gf2n", "rijndael", "sha")],
        test=r"(?:getauxval\(AT_HWCAP\) & HWCAP_|(?<=if \()Has)(\w+)(?:\(\))?"),
    "libisal": Project(recipes.isal, [
        "crc/aarch64/crc_aarch64_dispatcher.c", "erasure_code/aarch64/ec_aarch64_dispatcher.c",
        "igzip/aarch64/igzip_multibinary_aarch64_dispatcher.c"], test=r"\bauxval & HWCAP_(\w+)"),
    "libyuv": Project(partial(cmake, options=".", kept=r"/source/"),
                      [f"source/{name}.cc" for name in ("cpu_id", "compare", "rotate", "scale")],
                      test=r"(?:\bhwcap2? & |TestCpuFlag\(kCpuHas)(\w+)(?:\)(?=\)| &&))?"),
    "pixman": Project(recipes.pixman, ["pixman/pixman-arm.c"], is_32_bit=True,
                      test=r"have_feature \(ARM_(\w+)\)"),
    "openssl": Project(recipes.openssl, ["crypto/armcap.c", "crypto/modes/gcm128.c"],
                       test=r"\b(?:getauxval\(\w+\)|hwcap|OPENSSL_armcap_P) & (\w+)"),
}
