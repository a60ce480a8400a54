"""What the tests of the feature gate share."""

import json

from harness import ProjectTest

KERNELS = r"""
#include <arm_neon.h>
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

volatile uint8_t seed = 3;

__attribute__((target("arch=armv8.2-a+dotprod"), noinline)) static int dot(void) {
    return (int)vaddvq_u32(vdotq_u32(vdupq_n_u32(0), vdupq_n_u8(seed), vdupq_n_u8(seed)));
}

__attribute__((target("arch=armv8.2-a+sha3"), noinline)) static int blend(void) {
    return vaddvq_u8(vbcaxq_u8(vdupq_n_u8(seed), vdupq_n_u8(seed), vdupq_n_u8(seed)));
}
"""

DOT = """\
#include <arm_neon.h>
int {name}(const uint8_t *p) {{
    return (int)vaddvq_u32(vdotq_u32(vdupq_n_u32(0), vld1q_u8(p), vld1q_u8(p)));
}}
"""


def dot_source(name="dot"):
    """A file whose one function needs dotprod on line 3."""
    return DOT.format(name=name)


def allowance(*features, **patterns):
    return {**patterns, "features": list(features), "reason": "Dispatched"}


def marked_lines(source):
    return [number for number, line in enumerate(source.splitlines(), 1) if "// fault" in line]


class GateTest(ProjectTest):
    def database(self, units):
        """`units` maps a file's name to its source and its -march."""
        entries = []
        for name, (source, march) in units.items():
            self.write(name, source)
            entries.append({"directory": str(self.folder), "file": name,
                            "arguments": ["aarch64-linux-gnu-gcc", f"-march={march}", "-c", name]})
        self.write("compile_commands.json", entries)

    def configure(self, *allowances, baseline="armv8-a", **keys):
        self.write(".neoncheck.json", {"baseline": baseline, "allowances": allowances, **keys})

    def located(self, *arguments, **options):
        """Each finding as (rule, file, line)."""
        report = self.report(*arguments, **options)
        return [(d["rule"], d["file"], d["line"]) for d in report["diagnostics"]]

    def inventory(self, *arguments, status=0):
        result = self.neoncheck("features", "--format=json", *arguments, status=status)
        return json.loads(result.stdout)
