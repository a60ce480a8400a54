"""Compile databases, as Clang, GCC and CMake users have them."""

import json
import re

from harness import CLANG
from input_samples import DOT, DOTPROD, LANE, InputsTest, requiring

GCC_64 = "aarch64-linux-gnu-gcc"
GCC_32 = "arm-linux-gnueabihf-gcc"


class ReadingTest(InputsTest):
    def test_both_forms_wrappers_and_response_files(self):
        self.write("include dir/dot.h", DOT)
        self.write("build/flags.rsp", f'{DOTPROD} "-I../include dir"')
        entries = []
        for number, wrapper in enumerate(["", "ccache", "/usr/bin/icecc", "env A=1 sccache"]):
            self.write(f"{number}.c", "#include <dot.h>\n")
            command = f"{wrapper} {GCC_64} @flags.rsp -c ../{number}.c"
            form = {"command": command} if number % 2 else {"arguments": command.split()}
            entries.append({"directory": str(self.folder / "build"), "file": f"../{number}.c",
                            **form})
        self.database(*entries)
        self.assert_clean("-p", "build", files=4)

    def test_it_is_found_however_it_is_named(self):
        self.write("a.c", DOT)
        text = json.dumps([self.entry("a.c", DOTPROD)])
        for name, arguments in [("compile_commands.json", []), ("build/compile_commands.json", []),
                                ("out/compile_commands.json", ["-p", "out"]),
                                ("out/compile_commands.json", ["-p", "out/compile_commands.json"]),
                                ("other.json", ["-p", "other.json"])]:
            with self.subTest(name):
                path = self.write(name, text)
                self.assert_clean(*arguments)
                path.unlink()

    def test_ordinary_variants_read_alike(self):
        self.write("a.c", DOT)
        entry = self.entry("a.c", DOTPROD)
        text = json.dumps([entry], indent=1)
        for variant in ["\ufeff" + text, text.replace("\n", "\r\n"),
                        text.replace("-c", "-DBY=Andr\xe9 -c").encode("latin-1"),
                        [{**entry, "directory": "..", "language": "c", "output": None}]]:
            with self.subTest(variant):
                self.write("build/compile_commands.json", variant)
                self.assert_clean()

    def test_a_flags_file_does_not_hide_it(self):
        self.write("a.c", DOT)
        self.write("compile_flags.txt", "-march=armv8-a\n")
        self.database(self.entry("a.c", DOTPROD), folder=".")
        self.assert_clean()

    def test_a_malformed_one_is_an_error_with_its_cause(self):
        entry = self.entry("a.c")
        for text, cause in [(json.dumps([entry])[:-1] + ",", "not valid JSON"), ("", "JSON"),
                            ({}, "array"), ([], "lists no C"), ([entry, 1], "entry 2"),
                            ([{**entry, "file": 1}], '"file"'),
                            ([{**entry, "command": None}], '"command"'),
                            ([{**entry, "arguments": [1]}], '"arguments"'),
                            (json.dumps([entry]).encode("utf-16"), "UTF-16")]:
            with self.subTest(text):
                self.write("build/compile_commands.json", text)
                self.assert_refused("-p", "build", saying=f"compile_commands.json.*{cause}")
        self.assert_refused("-p", "gone", saying="gone: No such file")
        self.assert_refused("-p", self.folder.parent, saying="has no compile_commands.json")

    def test_a_missing_source_or_response_file_costs_one_entry(self):
        self.write("a.c", LANE)
        self.write("b.c", LANE)
        self.database(self.entry("a.c"), self.entry("b.c", "@gone.rsp"), self.entry("c.c"))
        result = self.assert_refused(saying=r"b\.c .*gone\.rsp\n.*c\.c .*No such file")
        self.assertIn("a.c:2:", result.stdout)


class SelectionTest(InputsTest):
    def test_each_flag_set_is_a_unit_and_other_languages_are_skipped(self):
        self.write("a.c", DOT)
        self.database(self.entry("a.c", DOTPROD), self.entry("a.c", f"{DOTPROD} -o again.o"),
                      self.entry("a.c"), self.entry("b.S"), self.entry("c.asm", compiler="nasm"),
                      self.entry("d.cu"), self.entry("e.c", "-x assembler-with-cpp"))
        summary = self.report(status=1)["summary"]
        self.assertEqual((summary["files"], summary["errors"]), (2, 1))

    def test_arguments_select_entries(self):
        names = ["a.c", "lib/b.c", "lib/c.c", "library/d.c"]
        for name in names:
            self.write(name, requiring("LISTED") + LANE)
        self.database(*[self.entry(name, "-DLISTED") for name in reversed(names)])
        self.assertEqual(self.faulty_files(), names)
        self.assertEqual(self.faulty_files("-p", "build", "a.c"), ["a.c"])
        self.assertEqual(self.faulty_files("lib"), ["lib/b.c", "lib/c.c"])
        self.assertEqual(self.faulty_files("--exclude=lib"), ["a.c", "library/d.c"])

    def test_a_header_borrows_from_a_file_that_includes_it(self):
        self.write("include/dot.h", DOT)
        self.write("include/near.c", "")
        self.write("src/between.h", "#include <dot.h>\n")
        self.write("src/user.c", '#include "between.h"\n')
        self.database(self.entry("include/near.c"),
                      self.entry("src/user.c", f"{DOTPROD} -Iinclude"))
        result = self.neoncheck("include/dot.h", status=0)
        self.assertRegex(result.stderr, "dot.h has no entry .* flags of src/user.c")

    def test_a_new_source_borrows_from_its_neighbour(self):
        self.write("fast/new.c", DOT)
        self.database(self.entry("a.c"), self.entry("fast/old.c", DOTPROD))
        self.assert_clean("fast/new.c")

    def test_typed_flags_replace_an_unasked_database_and_extend_a_named_one(self):
        self.write("a.c", DOT + requiring("TYPED"))
        self.database(self.entry("a.c", DOTPROD))
        self.assertEqual(self.found("a.c", "--", "-DTYPED"), [("missing-feature", 2)])
        self.assert_clean("-p", "build", "--", "-DTYPED")
        self.write("a.c", DOT)
        self.assertEqual(self.found("a.c", "--"), [("missing-feature", 2)])

    def test_a_cxx_driver_compiles_c_files_as_cxx(self):
        self.write("a.c", requiring("__cplusplus"))
        self.database(self.entry("a.c", compiler="aarch64-linux-gnu-g++"))
        self.assert_clean()


class FlagsTest(InputsTest):
    def test_flags_mean_what_they_mean_to_gcc(self):
        macros = ("__aarch64__ __ARM_NEON __ARM_FP __ARM_FEATURE_FMA __ARM_FEATURE_DOTPROD "
                  "__ARM_FEATURE_FP16_VECTOR_ARITHMETIC __ARM_BIG_ENDIAN "
                  "__OPTIMIZE__ __CHAR_UNSIGNED__ __FAST_MATH__").split()
        commands = [(GCC_32, flags) for flags in [
            "", "-mfpu=neon -mfp16-format=ieee", "-mfpu=neon-vfpv3", "-march=armv7-a+simd",
            "-march=armv7-a+neon-vfpv4 -mfpu=auto", "-march=armv7-a+mp+sec+neon-fp16",
            "-march=armv7-a+simd+fp", "-march=armv7-a+fp", "-march=armv7ve+simd",
            "-march=armv7-a+simd -mfpu=vfpv3", "-march=armv8-a+crc+simd", "-march=armv8-a+crypto",
            "-march=armv8.2-a+dotprod", "-march=armv8.2-a+fp16", "-march=armv7-a+simd+nosimd",
            "-mcpu=cortex-a15.cortex-a7", "-mcpu=generic-armv7-a -mfpu=neon -mthumb-interwork",
            "-mbig-endian -mfpu=neon"]]
        commands += [(GCC_64, flags) for flags in [
            "-O2 -fsigned-char -fconserve-stack", "-Ofast -std=gnu2x", "-march=armv8-a+rdma",
            "-mcpu=cortex-a76.cortex-a55", "-mcpu=ares", "-mcpu=xgene1", "-mcpu=octeontx2",
            "-mbig-endian -mabi=lp64 -mlow-precision-div"]]
        entries = []
        for number, (compiler, flags) in enumerate(commands):
            listing = self.execute(compiler, *flags.split(), "-dM", "-E", "-xc", "/dev/null").stdout
            values = dict(re.findall(r"#define (\w+) (\d+)\n", listing))
            self.write(f"{number}.c", "".join(
                requiring(f"{macro} == {values.get(macro, 0)}") for macro in macros))
            entries.append(self.entry(f"{number}.c", flags, compiler))
        self.database(*entries)
        self.assert_clean(files=len(commands))

    def test_flags_that_clang_refuses_are_dropped(self):
        self.write("a.cpp", LANE + "static int unused;\n")
        self.database(self.entry("a.cpp", "-mcpu=native -mfpu=neon -mfloat-abi=hard -std=gnu++23 "
                                 "-fcoroutines -Wall -Werror -Wlogical-op -pedantic-errors"))
        self.assertEqual(self.found(status=1), [("immediate-range", 2)])

    def test_a_parallel_region_is_checked(self):
        self.write("a.cpp", "#include <arm_neon.h>\n#include <omp.h>\n"
                   "void f(int *p, int32x4_t v) {\n#pragma omp parallel\n"
                   "    p[omp_get_thread_num()] = vgetq_lane_s32(v, 4);\n}\n")
        self.database(self.entry("a.cpp", "-fopenmp"))
        self.assertEqual(self.found(status=1), [("immediate-range", 5)])

    def test_nothing_is_written_loaded_or_run(self):
        self.write("a.c", LANE)
        self.write("plugin.c", '#include <stdio.h>\n__attribute__((constructor))\n'
                   f'static void mark(void) {{ fopen("{self.folder}/loaded", "w"); }}\n')
        self.execute("gcc", "-shared", "-fPIC", "plugin.c", "-o", "plugin.so")
        self.write("clang", f"#!/bin/sh\ntouch {self.folder}/ran\n").chmod(0o755)
        self.write("more.cfg", "-MD -MF configured.d")
        self.database(self.entry(
            "a.c", "-o a.o -MD -MF a.d -MJ a.json -Wp,-MD,b.d -save-temps -ftime-trace "
            "--serialize-diagnostics a.dia -fmodules -fmodules-cache-path=modules "
            "-fplugin=./plugin.so -Xclang -load -Xclang ./plugin.so --config ./more.cfg "
            "-Xclang -dependency-file -Xclang c.d -Xclang -MT -Xclang c", compiler="./clang"))
        before = sorted(self.folder.rglob("*"))
        self.assertEqual(self.found(status=1), [("immediate-range", 2)])
        self.assertEqual(sorted(self.folder.rglob("*")), before)

    def test_cmake_precompiled_headers_are_included_as_text(self):
        self.write("common.h", "#include <arm_neon.h>\n")
        self.write("a.c", DOT.replace("#include <arm_neon.h>", ""))
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"
                   "add_library(p a.c)\ntarget_precompile_headers(p PRIVATE common.h)\n")
        for folder, compiler in [("gcc", GCC_64), ("clang", CLANG)]:
            with self.subTest(compiler):
                self.execute("cmake", "-B", folder, f"-DCMAKE_C_COMPILER={compiler}",
                             "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
                for extension in ("gch", "pch"):
                    self.write(f"{folder}/CMakeFiles/p.dir/cmake_pch.h.{extension}", "stale")
                self.assertEqual(self.found("-p", folder, status=1), [("missing-feature", 2)])

    def test_another_compilers_headers_are_dropped(self):
        own = self.execute(GCC_64, "-print-file-name=include").stdout.strip()
        self.write("a.c", LANE + "#include <stdatomic.h>\n#include <stdio.h>\n")
        self.database(self.entry("a.c", f"-nostdinc -isystem {own} -isystem /usr/include"))
        self.assertEqual(self.found(status=1), [("immediate-range", 2)])

    def test_clang_cl_gives_its_includes_and_macros(self):
        self.write("include/lane.h", LANE)
        self.write("a.c", requiring("A == 1") + "#include <lane.h>\n")
        self.database(self.entry("a.c", "/nologo /DA=1 /Iinclude /Foa.obj /W4", "clang-cl"))
        self.assertEqual(self.faulty_files(), ["include/lane.h"])


class HostTest(InputsTest):
    def test_it_is_retargeted_with_one_notice(self):
        self.write("a.c", requiring("__aarch64__") + LANE)
        self.write("b.c", requiring("__aarch64__") + LANE)
        self.database(self.entry("a.c", "-march=haswell -mavx2 -mfpmath=sse -m64", "cc"),
                      self.entry("b.c", "-march=native", "x86_64-linux-gnu-gcc-12"))
        self.assertEqual(self.faulty_files(), ["a.c", "b.c"])
        self.assertEqual(self.neoncheck().stderr.count("retargeted to aarch64-linux-gnu"), 1)

    def test_a_database_from_an_arm_machine_is_not_retargeted(self):
        self.write("a.c", DOT)
        self.write("b.c", "")
        self.database(self.entry("a.c", DOTPROD, "cc"), self.entry("b.c", "", "cc"))
        self.assertNotIn("retargeted", self.neoncheck(status=0).stderr)

    def test_x86_files_are_skipped_and_unlisted_neon_files_are_mentioned(self):
        self.write("simd.h", "#ifndef SIMD_H\n#define SIMD_H\n#include <immintrin.h>\n#endif\n")
        self.write("avx.c", '#include "simd.h"\n')
        self.write("both.c", '#ifdef __SSE2__\n#include "simd.h"\n#else\n' + LANE + "#endif\n")
        self.write("arm/neon.c", LANE)
        self.database(self.entry("avx.c", "-mavx2", "gcc"), self.entry("both.c", "-mavx2", "gcc"))
        self.assertEqual(self.faulty_files(), ["both.c"])
        result = self.neoncheck()
        self.assertRegex(result.stderr, r"skipped.*avx\.c")
        self.assertRegex(result.stdout, r"arm/neon\.c.*leaves out")
