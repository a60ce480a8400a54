"""What GCC takes and Clang does not, in a project that GCC builds."""

from harness import ProjectTest

SOURCE = """\
#include <arm_neon.h>
const uint8_t table[16] = {};
const uint8x16_t loaded = vld1q_u8(table);
uint8x16_t first(uint8x16_t v = vshrq_n_u8(loaded, 1)) { return ::vshlq_n_u8(v, 1); }
"""


class Initialisers(ProjectTest):
    def test_intrinsics_are_functions_only_for_gcc(self):
        self.write("a.cpp", SOURCE)
        self.execute("aarch64-linux-gnu-g++", "-O1", "-c", "a.cpp")
        for compiler, status in ("aarch64-linux-gnu-g++", 0), ("aarch64-linux-gnu-clang++", 2):
            self.write("compile_commands.json", [{"directory": str(self.folder), "file": "a.cpp",
                                                  "command": f"{compiler} -c a.cpp"}])
            self.neoncheck("--baseline=armv8-a", status=status)
