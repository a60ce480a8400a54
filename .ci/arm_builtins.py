#!/usr/bin/env python3
"""Runs ../shared/conformance/arm_builtins.py, with its arguments, on its own CPUs and on more.

That script numbers each function "f", but misses those that return a pointer. Its file then defines
f three times, which Clang refuses and the checker rightly reports, so the numbering is mended here.

    .ci/arm_builtins.py ../shared build/neoncheck [SUITE...]
"""

import importlib
import re
import sys
from pathlib import Path

A64, THUMB = "--target=aarch64-linux-gnu", "--target=arm-none-eabi"
MORE_SUITES = {
    "more-neoverse-n2": ("acle", f"{A64} -mcpu=neoverse-n2"),
    "more-apple-m1": ("acle", f"{A64} -mcpu=apple-m1"),
    "more-all-extensions": ("acle", f"{A64} -march=armv9.4-a+memtag+rng+ls64+tme"),
    "more-armv8-32": ("acle", "--target=arm-linux-gnueabihf -mcpu=cortex-a53"),
    "more-arm926": ("acle", f"{THUMB} -mcpu=arm926ej-s"),
    "more-cortex-m0": ("acle", f"{THUMB} -mcpu=cortex-m0"),
    "more-cortex-m23": ("acle", f"{THUMB} -mcpu=cortex-m23"),
    "more-cortex-m33": ("acle", f"{THUMB} -mcpu=cortex-m33"),
    "more-cortex-m85": ("immediates", f"{THUMB} -mcpu=cortex-m85+nomve.fp -mfloat-abi=softfp"),
}


def numbered(header: str, lines: list[str]) -> str:
    named = (re.sub(r"\bf\(", f"f{at}(", line, count=1) for at, line in enumerate(lines))
    return f"#include <{header}>\n" + "".join(line + "\n" for line in named)


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(Path(sys.argv.pop(1)) / "conformance"))
    script = importlib.import_module("arm_builtins")
    vars(script)["numbered"] = numbered
    return int(script.main({**script.SUITES, **MORE_SUITES}))


if __name__ == "__main__":
    sys.exit(main())
