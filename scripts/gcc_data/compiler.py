"""Runs one GCC cross compiler and reads its answers."""

import hashlib
import json
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# The C library plays no part in any answer, and may be missing for some float ABIs.
COMMON_FLAGS = ["-ffreestanding", "-fno-diagnostics-show-caret", "-xc", "-"]


class ProbeError(Exception):
    """The compiler gave an answer that the model has no place for."""


@dataclass(frozen=True)
class Answer:
    accepted: bool
    output: str
    errors: str

    def lines_with_errors(self) -> set[int]:
        return {int(n) for n in re.findall(r"^<stdin>:(\d+):\d+: error", self.errors, re.M)}


class Compiler:
    def __init__(self, program: str, cache: Path | None) -> None:
        self.program = program
        self.cache = cache
        self.build = self._tell("--version").splitlines()[0].split(" ", 1)[1]
        self.version = self._tell("-dumpfullversion")
        self.major = int(self.version.split(".")[0])
        self.aarch64 = self._tell("-dumpmachine").startswith("aarch64")
        self.include = Path(self._tell("-print-file-name=include"))
        self.label = f"{'AARCH64' if self.aarch64 else 'ARM'}_{self.major}"

    def _tell(self, option: str) -> str:
        return subprocess.check_output([self.program, option], text=True).strip()

    def run(self, flags: Sequence[str], source: str = "") -> Answer:
        key = hashlib.sha256(repr((self.label, self.build, list(flags), source)).encode())
        saved = self.cache / key.hexdigest() if self.cache else None
        if saved and saved.exists():
            return Answer(*json.loads(saved.read_text()))
        done = subprocess.run([self.program, *flags, *COMMON_FLAGS], input=source, text=True,
                              capture_output=True, env={**os.environ, "LC_ALL": "C"})
        answer = Answer(done.returncode == 0, done.stdout, done.stderr)
        if saved:
            saved.write_text(json.dumps([answer.accepted, answer.output, answer.errors]))
        return answer

    def output(self, flags: Sequence[str], source: str = "") -> str:
        answer = self.run(flags, source)
        if not answer.accepted:
            raise ProbeError(f"{self.program} {' '.join(flags)}:\n{answer.errors[:2000]}")
        return answer.output

    def choices(self, option: str) -> list[str]:
        """What may follow `option`: GCC lists that when it is given a wrong value."""
        errors = self.run(["-E", option + "unheard"]).errors
        listed = re.search(r"note: valid [^:]*: ([^;\n]*)", errors)
        return [name for name in listed[1].split() if name != "native"] if listed else []

    def macros(self, flags: Sequence[str], source: str = "") -> dict[str, str] | None:
        answer = self.run([*flags, "-dM", "-E"], source)
        if not answer.accepted:
            return None
        return dict(re.findall(r"^#define (\w+)\S* ?(.*)$", answer.output, re.M))

    def accepts_target(self, target: str) -> bool:
        source = f'__attribute__((target("{target}"))) void f(void) {{}}'
        return self.run(["-fsyntax-only", "-Werror"], source).accepted

    def inlinable(self, flags: Sequence[str], callers: Sequence[str],
                  callees: Sequence[str]) -> dict[str, set[str]]:
        """For each caller's target string, the callees' strings that GCC inlines into it.

        The callees are not always_inline, because GCC stops soon after one of those fails.
        A refused call simply stays in the assembly.
        """
        callers = list(dict.fromkeys(callers))
        calls = "".join(f"callee_{i}();" for i in range(len(callees)))
        source = ["volatile int sink;"]
        source += [f'extern inline __attribute__((gnu_inline, target("{target}")))'
                   f" void callee_{i}(void) {{ sink = 0; }}" for i, target in enumerate(callees)]
        source += [f'__attribute__((target("{target}"))) void caller_{i}(void) {{ {calls} }}'
                   for i, target in enumerate(callers)]
        assembly = self.output([*flags, "-O1", "-S", "-o-"], "\n".join(source))
        parts = re.split(r"^caller_(\d+):", assembly, flags=re.M)
        return {
            callers[int(number)]:
                set(callees) - {callees[int(i)] for i in re.findall(r"callee_(\d+)", body)}
            for number, body in zip(parts[1::2], parts[2::2])
        }
