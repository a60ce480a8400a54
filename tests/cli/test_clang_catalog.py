"""The catalog, and the flags and guards that `explain` advises, against the real Clang."""

import re
from collections import defaultdict
from pathlib import Path

from calls import EVERY_FEATURE, CallsTest, call, intrinsics
from harness import A32, A64, CLANG

TRIPLES = {"aarch64": A64, "arm": A32}
# Clang's header has signed types here, and Arm's table and GCC's header have unsigned ones.
CORRECTED = r"vqr?shrun(_high|[hsd])_n_|vqshlu[bhsd]_n_"
# The ACLE names these macros, but Clang 22 does not define them yet.
UNSET = r"__ARM_FEATURE_(LUT|FAMINMAX)"


class Catalog(CallsTest):
    def test_it_has_every_name_of_the_headers(self):
        include = Path(self.execute(CLANG, "-print-resource-dir").stdout.strip()) / "include"
        text = (include / "arm_neon.h").read_text() + (include / "arm_fp16.h").read_text()
        declared = set(re.findall(r"^(?:#define|__ai .*) (v\w+)\(", text, re.MULTILINE))
        self.assertEqual({each["name"] for each in intrinsics()}, declared)

    def test_signatures_are_those_of_the_headers(self):
        calls = [f"sizeof(char[__builtin_types_compatible_p(__typeof__({call(each)}), "
                 f"{each['result']}) ? 1 : -1])"
                 for each in intrinsics() if not re.match(CORRECTED, each["name"])]
        strict = ["-fsyntax-only", "-flax-vector-conversions=none", "-Werror"]
        errors = self.clang_errors(calls, [*EVERY_FEATURE, *strict])
        # Some of the header's own macros pass polynomial vectors to builtins without a cast.
        self.assert_same({each: message for each, message in errors.items()
                          if "incompatible type '__attribute__((__vector_size__" not in message},
                         {})

    def test_advised_flags_compile_the_intrinsic_and_pass_its_guard(self):
        groups = defaultdict(list)
        for each in intrinsics():
            for architecture in each["architectures"]:
                groups[architecture["name"], architecture["flags"]].append(each)
        for (architecture, flags), members in groups.items():
            with self.subTest(architecture=architecture, flags=flags):
                guards = {each["guard"] for each in members if not re.search(UNSET, each["guard"])}
                self.write("guards.h", "".join(f"{g}\n#else\n#error {g}\n#endif\n" for g in guards))
                command = [TRIPLES[architecture], *flags.split(), "-include", "guards.h", "-c",
                           "-emit-llvm"]
                self.assert_same(self.clang_errors([call(each) for each in members], command), {})
