"""The C and C++ libraries, with and without a cross toolchain."""

import json
import re
import shlex
from pathlib import Path

from harness import CLANG, NEONCHECK
from input_samples import LANE, InputsTest, requiring

CROSS = ["/usr/aarch64-linux-gnu", "/usr/arm-linux-gnueabihf", "/usr/lib/gcc-cross"]
LINUX = ["aarch64-linux-gnu", "arm-linux-gnueabihf"]
TRIPLES = [*LINUX, "aarch64_be-linux-gnu", "armeb-linux-gnueabihf", "aarch64-linux-android24",
           "armv7a-linux-androideabi24", "arm64-apple-macos", "arm64-apple-ios", "aarch64-none-elf",
           "arm-none-eabi", "aarch64-w64-mingw32"]

C_LIBRARY = "".join(f"#include <{name}.h>\n" for name in """assert complex ctype dirent dlfcn endian
    errno fcntl fenv float inttypes limits locale math pthread sched semaphore setjmp signal
    stdatomic stddef stdint stdio stdlib string sys/auxv sys/mman sys/prctl sys/socket sys/stat
    sys/syscall sys/time sys/types time unistd wchar asm/hwcap""".split())
CXX_LIBRARY = "".join(f"#include <{name}>\n" for name in
                      "atomic cfenv cmath complex cstdint iostream mutex thread vector".split())
# Processors older than NEON, and a detail of glibc's.
LEFT_OUT = "26BIT|FPA|JAVA|CRUNCH|FE_EXCEPT_SHIFT"


class SystemHeadersTest(InputsTest):
    def check_in_namespace(self, mounts, *entries):
        """Checks the entries where nobody else sees the mounts. They must all be clean."""
        if self.execute("unshare", "-rm", "mount", "--bind", ".", ".", status=None).returncode:
            self.skipTest("unshare cannot make a mount namespace here")
        self.database(*entries)
        (self.folder / "nothing").mkdir()
        mounts = mounts + [("nothing", folder) for folder in CROSS if Path(folder).exists()]
        script = "".join(f"mount --bind {shlex.join(mount)} && " for mount in mounts)
        result = self.execute("unshare", "-rm", "sh", "-c", script + 'exec "$0" --format=json',
                              NEONCHECK)
        self.assertEqual(json.loads(result.stdout)["summary"]["files"], len(entries))

    def type_checks(self, triple):
        """Assertions that hold in real Clang's freestanding headers for the triple."""
        macros = dict(re.findall(r"#define (\w+) (.*)", self.execute(
            CLANG, f"--target={triple}", "-dM", "-E", "-xc", "/dev/null").stdout))
        checks = [f"_Generic(({name.lower()}_t)0, {macros[f'__{name}_TYPE__']}: 1, default: 0)"
                  for name in "INT8 INT32 INT64 UINT64 INTPTR UINTPTR INTMAX SIZE PTRDIFF".split()]
        checks += [f"sizeof(long) == {macros['__SIZEOF_LONG__']}",
                   f"LONG_MAX == {macros['__LONG_MAX__']}", f"SIZE_MAX == {macros['__SIZE_MAX__']}",
                   f"BYTE_ORDER == {macros[macros['__BYTE_ORDER__']]}"]
        return "".join(f'_Static_assert({check}, "");\n' for check in checks)

    def library_entries(self, triples, cxx_triples):
        self.write("library.cpp", CXX_LIBRARY)
        for triple in triples:
            self.write(f"{triple}.c", C_LIBRARY + self.type_checks(triple))
        return [self.entry(f"{triple}.c", f"--target={triple} -O2 -D_GNU_SOURCE", "clang")
                for triple in triples] + [self.entry("library.cpp", f"--target={triple}", "clang++")
                                          for triple in cxx_triples]

    def test_the_hosts_headers_serve_every_target(self):
        self.check_in_namespace([], *self.library_entries(
            TRIPLES, [*LINUX, "aarch64-linux-android24", "arm64-apple-macos"]))

    def test_an_arm_hosts_headers_serve_every_target(self):
        """The cross headers, laid out as on Debian for arm64, take the place of /usr/include."""
        self.execute("cp", "-r", "/usr/aarch64-linux-gnu/include", "include")
        multiarch = self.folder / "include/aarch64-linux-gnu"
        multiarch.mkdir()
        for name in ["asm", "bits", "gnu", "sys"]:
            (self.folder / "include" / name).rename(multiarch / name)
        self.check_in_namespace([("include", "/usr/include")],
                                *self.library_entries(TRIPLES, LINUX))

    def test_cross_headers_are_used_unless_declined(self):
        self.write("a.c", "#include <stdio.h>\n" + requiring("defined(__stub_chflags)"))
        self.assert_clean("a.c", "--", f"--target={LINUX[0]}")
        self.assert_clean("a.c", "--", f"--target={LINUX[1]}")
        self.assertEqual(self.found("--host-headers", "a.c"), [("compile-error", 3)])

    def test_the_overlay_has_the_values_of_the_real_headers(self):
        prelude = "#include <fenv.h>\n#include <pthread.h>\n#include <sys/auxv.h>\n" \
                  "#include <asm/hwcap.h>\n"
        self.write("prelude.c", prelude)
        for triple in LINUX:
            with self.subTest(triple):
                listing = self.execute(f"{triple}-gcc", "-dM", "-E", "prelude.c").stdout
                values = re.findall(r"#define ((?:HWCAP2?|FE|__SIZEOF_PTHREAD)_\w+) (\(?\d.*)",
                                    listing)
                values = [pair for pair in values if not re.search(LEFT_OUT, pair[0])]
                self.assertGreater(len(values), 50)
                self.write("a.c", prelude + "".join(
                    f'_Static_assert({name} == {value}, "");\n' for name, value in values))
                self.assert_clean("--host-headers", "a.c", "--", f"--target={triple}")

    def test_feature_detection_parses_on_apple_and_android(self):
        self.write("apple.c", "#include <TargetConditionals.h>\n#include <sys/sysctl.h>\n"
                   + requiring("TARGET_OS_OSX && !TARGET_OS_IPHONE")
                   + 'int f(int *on, size_t *n) { return sysctlbyname("hw", on, n, 0, 0); }\n')
        self.write("android.c", "#include <sys/auxv.h>\n#include <android/log.h>\n"
                   "int f(void) { return getauxval(AT_HWCAP) & HWCAP_NEON; }\n")
        self.database(self.entry("apple.c", "-arch arm64 -isysroot /gone/MacOSX.sdk", "cc"),
                      self.entry("android.c", "", "armv7a-linux-androideabi24-clang"))
        self.assertIn("/gone/MacOSX.sdk does not exist", self.neoncheck(status=0).stderr)

    def test_a_sysroot_is_trusted(self):
        self.write("sdk/sysroot/usr/include/stdint.h", "#define FROM_SYSROOT 1\n")
        self.write("sdk/sysroot/usr/include/c++/v1/vector", "#include <stdint.h>\n")
        self.write("a.cpp", "#include <vector>\n"
                   + requiring("FROM_SYSROOT && !__has_include(<stdio.h>)"))
        self.assert_clean("a.cpp", "--", "--sysroot", "sdk/sysroot")
        self.database(self.entry("a.cpp", "", f"{self.folder}/sdk/bin/aarch64-linux-gnu-g++"))
        self.assert_clean()

    def test_a_toolchains_folder_serves_as_a_sysroot(self):
        self.write("a.cpp", LANE + "#include <cstdio>\n#include <vector>\n")
        self.assertEqual(self.found("a.cpp", "--", "--sysroot=/usr/aarch64-linux-gnu", status=1),
                         [("immediate-range", 2)])
