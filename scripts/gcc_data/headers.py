"""Finds which intrinsics and types a GCC declares, and the target that each is compiled for."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .compiler import Compiler, ProbeError
from .model import Model

HEADERS = ["arm_neon.h", "arm_fp16.h", "arm_bf16.h"]
INCLUDES = "".join(f"#include <{name}>\n" for name in HEADERS if name != "arm_bf16.h")
FIRST_LINE = INCLUDES.count("\n") + 1
INTRINSIC = re.compile(r"\b(v[a-z0-9]+(?:_[a-z0-9]+)+)\s*\(")
TYPE = re.compile(r"\b(?:(?:u?int|[bm]?float|poly)\d+(?:x\d+)+|(?:[bm]?float|poly)\d+)_t\b")
BUILT_IN_TYPES = {"__fp16", "__bf16", "__mfp8"}
PLAIN_AARCH64 = "+nothing+simd"


def names_in(folders: Iterable[Path]) -> tuple[set[str], set[str]]:
    """Candidate intrinsics and types. Only the compiler can say which of them exist."""
    paths = [folder / name for folder in folders for name in [*HEADERS, "arm_vector_types.h"]]
    text = "\n".join(path.read_text() for path in paths if path.exists())
    return set(INTRINSIC.findall(text)), set(TYPE.findall(text)) | BUILT_IN_TYPES


def declared(compiler: Compiler, flags: Sequence[str], intrinsics: Sequence[str],
             types: Sequence[str]) -> set[str]:
    # A clash is far quicker to report than an unknown name, for which GCC seeks a spelling.
    lines = [f"#ifdef {name}\n#error\n#else\nchar {name};\n#endif\n" for name in intrinsics]
    lines += [f"typedef {name} probe_{name};\n" for name in types]
    errors = compiler.run([*flags, "-fsyntax-only", "-Werror"], INCLUDES + "".join(lines))
    failed = {line - FIRST_LINE for line in errors.lines_with_errors()}
    first_type = 5 * len(intrinsics)
    return ({intrinsics[line // 5] for line in failed if 0 <= line < first_type}
            | {name for i, name in enumerate(types) if first_type + i not in failed})


def list_functions(compiler: Compiler, flags: Sequence[str], source: str) -> str:
    return compiler.output([*flags, "-fsyntax-only", "-aux-info", "/dev/stdout"], INCLUDES + source)


def pragmas_by_line(header: Path) -> list[str]:
    """The `#pragma GCC target` strings in force on each line, joined by commas."""
    stack: list[list[str]] = [[]]
    result = [""]
    for line in header.read_text().split("\n"):
        if re.match(r"#pragma GCC push_options", line):
            stack.append(list(stack[-1]))
        elif re.match(r"#pragma GCC pop_options", line) and len(stack) > 1:
            stack.pop()
        elif target := re.match(r'#pragma GCC target\s*\(?\s*"(.*)"', line):
            stack[-1].append(target[1])
        result.append(",".join(stack[-1]))
    return result


def defined_targets(compiler: Compiler, model: Model) -> dict[str, str]:
    """The target of every function that the headers define as text."""
    pragmas = {name: pragmas_by_line(compiler.include / name) for name in HEADERS
               if (compiler.include / name).exists()}
    listing = list_functions(compiler, model.richest_flags, "")
    return {name: pragmas[header][int(line)] for header, line, name
            in re.findall(r"^/\* \S*/(\w+\.h):(\d+):\w+ \*/ [^(]*?(\w+) \(", listing, re.M)
            if header in pragmas}


def sample_calls(compiler: Compiler, model: Model, names: Sequence[str]) -> dict[str, list[str]]:
    """Calls with arguments of the right types. One of the two has its immediates in range."""
    source = "".join(f"__typeof__({name}) like_{name};\n" for name in names)
    listing = list_functions(compiler, model.richest_flags, source)
    calls = {}
    for name, parameters in re.findall(r"like_(\w+) \((.*)\);", listing):
        calls[name] = [
            name + "(" + ", ".join(immediate if re.fullmatch(r"(const )?int ?", each)
                                   else f"*({each} *)anything" for each in parameters.split(", "))
            + ")" for immediate in ("0", "1")]
    return calls


def usable_under(compiler: Compiler, calls: dict[str, list[str]], target: str) -> set[str]:
    """GCC reports only the first missing extension, but it drops every call that lacks one.

    So a further mistake in the same expression is reported just when the call is accepted.
    """
    lines = [f'void *anything; __attribute__((target("{target}"))) void f(void) {{']
    lines += [f"{call}.accepted_{name};" for name in calls for call in calls[name]]
    errors = compiler.run(["-fsyntax-only"], INCLUDES + "\n".join(lines) + "}").errors
    return set(re.findall(r"'accepted_(\w+)'", errors))


def registered_targets(compiler: Compiler, model: Model, names: Sequence[str]) -> dict[str, str]:
    """The smallest target for each intrinsic that the compiler itself registers."""
    calls = sample_calls(compiler, model, names) if names else {}
    sizes = {name: modifier.adds.bit_count() for (_, name), modifier in model.modifiers.items()
             if modifier.adds}
    extensions = [f"{PLAIN_AARCH64}+{name}" for name in sorted(sizes, key=sizes.__getitem__)]
    targets: dict[str, str] = {}
    for target in [PLAIN_AARCH64, *extensions]:
        left = {name: calls[name] for name in calls if name not in targets}
        if left and compiler.accepts_target(target):
            targets |= dict.fromkeys(usable_under(compiler, left, target), target)
    if missing := sorted(set(names) - set(targets)):
        raise ProbeError(f"no single extension makes these usable: {missing[:20]}")
    return targets


def advice(target: str) -> str:
    """The shortest attribute string that gives what the pragmas in `target` ask for."""
    base, fpu = "", ""
    for word in target.split(","):
        if word.startswith("fpu="):
            fpu = "" if word == "fpu=neon" else word
        elif word.startswith(("arch=", "+nothing")):
            base = word.removeprefix(PLAIN_AARCH64).removeprefix("+nothing")
        else:
            base += word
    return ",".join(part for part in (base, fpu) if part)
