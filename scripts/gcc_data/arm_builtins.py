"""On 32-bit Arm some intrinsics inline under their pragmas, and their builtins are then refused."""

import re
from collections.abc import Sequence

from . import headers
from .compiler import Compiler, ProbeError
from .model import Model


def refused(compiler: Compiler, flags: Sequence[str], calls: dict[str, list[str]]) -> set[str]:
    body = "\n".join(f"volatile __auto_type {name}_result = {calls[name][0]};" for name in calls)
    source = headers.INCLUDES + "void f(void *anything) { " + body + "}"
    errors = compiler.run([*flags, "-O1", "-S", "-o-"], source).errors
    if "inlining failed" in errors or "confused by earlier errors" in errors:
        raise ProbeError(f"not every builtin was expanded:\n{errors[:2000]}")
    names = set()
    for header, line in re.findall(r"(\w+\.h):(\d+):\d+: error: this builtin is not supp", errors):
        above = (compiler.include / header).read_text().split("\n")[:int(line)]
        names.add(headers.INTRINSIC.findall("\n".join(above))[-1])
    return names


def further_demands(compiler: Compiler, model: Model, targets: dict[str, str]) -> dict[str, str]:
    """What to add to the targets of those intrinsics."""
    names = sorted(name for name, target in targets.items() if not name.startswith("vst")
                   and re.findall(r"fpu=([^,]*)", target) in ([], ["neon"]))
    old = headers.declared(compiler, ["-march=armv7-a+simd", "-mfp16-format=ieee"], names, [])
    newer = [name for name in names if name not in old or "arch=" in targets[name]]
    bare = [name for name in names if not targets[name]]
    trials: list[tuple[list[str], list[str], str, str, str]] = [
        (newer, model.richest_flags, "-mfpu=neon", "-mfpu=neon-fp-armv8", "fpu=neon-fp-armv8"),
        (bare, [], "-march=armv8.2-a+simd", "-march=armv8.2-a+bf16",
         "arch=armv8.2-a+bf16,fpu=neon-fp-armv8"),
    ]
    demands: dict[str, str] = {}
    for candidates, flags, poor, rich, demand in trials:
        calls = headers.sample_calls(compiler, model, candidates)
        helped = refused(compiler, [*flags, poor], calls) - refused(compiler, [*flags, rich], calls)
        demands |= dict.fromkeys(helped, demand)
    return demands
