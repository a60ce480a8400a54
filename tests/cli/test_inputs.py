"""Files, folders, headers and standard input, without a compile database."""

import os

from input_samples import DOT, DOTPROD, LANE, InputsTest, requiring


class FilesTest(InputsTest):
    def test_a_bad_file_is_named_and_the_rest_are_checked(self):
        self.write("good.c", LANE)
        self.write("binary.c", b"\x7fELF\2\1\1\0\0\0")
        self.write("wide.c", LANE.encode("utf-16"))
        self.write("unmarked.c", LANE.encode("utf-16-le"))
        self.write("notes.txt", "words")
        os.truncate(self.write("huge.c", LANE), 65 << 20)
        os.mkfifo(self.folder / "pipe.c")
        (self.folder / "empty").mkdir()
        for name, cause in [("missing.c", "No such file"), ("binary.c", "binary"),
                            ("wide.c", "UTF-16"), ("unmarked.c", "UTF-16"), ("huge.c", "64 MB"),
                            ("pipe.c", "not a regular file"), ("notes.txt", "C or C"),
                            ("empty", "no C or C")]:
            with self.subTest(name):
                result = self.assert_refused(name, "good.c", saying=f"{name} .*{cause}")
                self.assertIn("[immediate-range]", result.stdout)

    def test_no_input_is_an_error(self):
        self.assert_refused("check", saying="no input")

    def test_one_file_under_several_names_is_one_unit(self):
        self.write("a b.c", "int x;\n")
        (self.folder / "link.c").symlink_to("a b.c")
        self.assert_clean("a b.c", "./a b.c", "link.c", ".")

    def test_a_folder_gives_its_sources(self):
        for name in ["b.c", "src/a.cpp", "src/a.h", ".git/x.c", "build/x.c", "out/x.c",
                     "vendor/x.c", "x.S"]:
            self.write(name, LANE)
        self.write("out/CMakeCache.txt", "")
        (self.folder / "src/loop").symlink_to(self.folder)
        self.assertEqual(self.faulty_files("--exclude=vendor", "."), ["b.c", "src/a.cpp"])
        self.assertEqual(self.faulty_files("build"), ["build/x.c"])

    def test_a_fragment_is_checked_through_the_source_that_includes_it(self):
        self.write("whole.c", '#include <arm_neon.h>\n#define T int32x4_t\n#include "part.c"\n')
        self.write("part.c", "int f(T v) { return vgetq_lane_s32(v, 4); }\n")
        self.assertEqual(self.faulty_files("."), ["part.c"])

    def test_a_folder_of_headers_gives_its_headers(self):
        self.write("include/c.h", LANE + "void *new;\n")
        self.write("include/cxx.h", LANE + "namespace n {}\n")
        self.write("include/named.hpp", LANE + "void g(int &);\n")
        self.assertEqual(self.faulty_files("include"),
                         ["include/c.h", "include/cxx.h", "include/named.hpp"])

    def test_pragma_once_holds_in_a_lone_header(self):
        self.write("a.h", '#pragma once\n#include "b.h"\nstruct a { int x; };\n')
        self.write("b.h", '#pragma once\n#include "a.h"\n')
        self.assert_clean("a.h")

    def test_the_language_can_be_given(self):
        self.write("a.h", requiring("__cplusplus"))
        self.write("a.txt", requiring("__cplusplus"))
        self.write("a.c", requiring("!__cplusplus"))
        self.assert_clean("a.h", "a.txt", "--", "-x", "c++", files=2)
        self.assert_clean("a.h", "a.c", "--", "-std=c++17", files=2)

    def test_standard_input_stands_for_the_named_file(self):
        self.write("src/near.h", "")
        self.write("src/a.cpp", "this is not read")
        source = LANE + '#include "near.h"\nnamespace n {}\n'
        self.assertEqual(self.faulty_files("-", "--stdin-name=src/a.cpp", input=source),
                         ["src/a.cpp"])
        self.assertEqual(self.found("-", input=LANE), [("immediate-range", 2)])
        self.assert_refused("-", input="\0\0\0", saying="binary")


class FlagsTest(InputsTest):
    def test_a_flags_file_is_found_above_the_source(self):
        self.write("lib/compile_flags.txt", f"\ufeff{DOTPROD} \r\n\r\n-I\r\ninclude\r\n")
        self.write("lib/include/dot.h", DOT)
        self.write("lib/src/a.c", "#include <dot.h>\n")
        self.assert_clean("lib/src/a.c")
        self.assert_clean("-p", "lib")
        self.assert_clean(cwd=self.folder / "lib")

    def test_configured_flags_give_way_to_typed_ones(self):
        self.write(".neoncheck.json", {"flags": [DOTPROD, "-Iinclude"]})
        self.write("include/dot.h", DOT)
        self.write("src/a.c", "#include <dot.h>\n")
        self.assert_clean("a.c", cwd=self.folder / "src")
        self.assertEqual(self.faulty_files("src/a.c", "--", "-march=armv8-a"), ["include/dot.h"])

    def test_a_response_file_may_be_typed(self):
        self.write("a.c", DOT + requiring("A == 2"))
        self.write("flags.rsp", f'{DOTPROD} "-DA=1 + 1"')
        self.assert_clean("a.c", "--", "@flags.rsp")

    def test_a_mistyped_flag_is_an_error(self):
        self.write("a.c", "int x;\n")
        for flag, saying in [("-marhc=armv8-a", "did you mean -march="), ("-fbogus", "-fbogus"),
                             ("-march=armv8-z", "armv8-z"), ("-mcpu=cortex-z9", "cortex-z9"),
                             ("-std=c42", "c42"), ("--target=x86_64-linux-gnu", "not an Arm"),
                             ("b.c", "files go before"), ("@gone.rsp", "gone.rsp")]:
            with self.subTest(flag):
                self.assert_refused("a.c", "--", flag, saying=saying)

    def test_a_32_bit_flag_means_a_32_bit_target(self):
        self.write("a.c", requiring("__arm__ && __ARM_NEON"))
        self.assert_clean("a.c", "--", "-mfpu=neon")
        self.assert_clean("a.c", "--", "-march=armv7-a+simd")


class ForTest(InputsTest):
    def test_each_target_replaces_the_files_own(self):
        self.write("a.c", DOT + requiring("KEPT"))
        self.database(self.entry("a.c", f"{DOTPROD} -DKEPT"), self.entry("a.c", "-DKEPT"))
        report = self.report("--for=armv8-a", "--for=apple-m1", "--for=cortex-a53", status=1)
        self.assertEqual(report["summary"]["files"], 3)
        self.assertEqual([sorted(d["targets"]) for d in report["diagnostics"]],
                         [["armv8-a", "cortex-a53"]])

    def test_an_allowance_keeps_its_features(self):
        self.write("fast/a.c", DOT)
        self.write("slow.c", DOT)
        self.write(".neoncheck.json", {"allowances": [
            {"paths": ["fast"], "features": ["dotprod"], "reason": "dispatched"}]})
        self.assertEqual(self.faulty_files("--for=armv8-a", "."), ["slow.c"])

    def test_an_unknown_target_is_an_error(self):
        self.write("a.c", "int x;\n")
        self.assert_refused("--for=cortex-z9", "a.c", saying="cortex-z9")
