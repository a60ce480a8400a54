"""Gathers all that is known about one GCC release."""

from collections.abc import Sequence
from dataclasses import dataclass

from . import aarch64, arm, arm_builtins, headers
from .compiler import Compiler
from .model import Model
from .rules import Learner, Rule

# Flags outside the model that bring or change macros. A compiler skips those that it refuses.
OTHER_FLAGS = [
    "-mbig-endian", "-ffast-math", "-mstrict-align", "-mno-unaligned-access", "-fshort-enums",
    "-fshort-wchar", "-mbranch-protection=standard", "-mfloat-abi=softfp -mabi=apcs-gnu -marm",
    "-march=armv8.2-a+sve -msve-vector-bits=256", "-march=armv8.1-m.main+mve.fp+cdecp0 -mcmse",
    "-march=armv8.1-m.main+mve+pacbti -mbranch-protection=standard", "-march=iwmmxt2 -marm",
]


@dataclass(frozen=True)
class Group:
    """What a set of intrinsics or types have in common."""
    target: str
    is_macro: bool
    declared_when: tuple[Rule, ...]


@dataclass(frozen=True)
class Release:
    compiler: Compiler
    model: Model
    macros: dict[tuple[str, str], list[Rule]]
    other_macros: list[str]
    groups: dict[str, Group]


def learn_macros(compiler: Compiler, model: Model) -> dict[tuple[str, str], list[Rule]]:
    samples = [(model.bits_of(flags), macros) for flags in model.macro_samples
               if (macros := compiler.macros(flags))]
    learner = Learner([bits for bits, _ in samples])
    seen = {item for _, macros in samples for item in macros.items() if item[0][:6] == "__ARM_"}
    return {(name, value): learner.explain([each.get(name) == value for _, each in samples], name)
            for name, value in sorted(seen)}


def other_macros(compiler: Compiler, known: set[str]) -> list[str]:
    seen = {name for flags in OTHER_FLAGS for name in compiler.macros(flags.split()) or {}}
    return sorted(name for name in seen - known if name.startswith("__ARM_"))


def learn_declarations(compiler: Compiler, model: Model, intrinsics: Sequence[str],
                       types: Sequence[str]) -> dict[str, tuple[Rule, ...]]:
    valid = [flags for flags in model.header_samples if compiler.macros(flags)]
    richest = headers.declared(compiler, model.richest_flags, intrinsics, types)
    existing = [name for name in intrinsics if name in richest]
    samples = [headers.declared(compiler, flags, existing, types) for flags in valid]
    learner = Learner([model.bits_of(flags) for flags in valid])
    patterns = {name: tuple(name in sample for sample in samples) for name in set().union(*samples)}
    examples = {pattern: name for name, pattern in patterns.items()}
    rules = {pattern: tuple(learner.explain(pattern, name)) for pattern, name in examples.items()}
    return {name: rules[pattern] for name, pattern in patterns.items()}


def study(compiler: Compiler, intrinsics: set[str], types: set[str]) -> Release:
    model = aarch64.measure(compiler) if compiler.aarch64 else arm.measure(compiler)
    targets = headers.defined_targets(compiler, model)
    # The headers paste some names together, so their text does not show them all.
    intrinsics = intrinsics | {name for name in targets if headers.INTRINSIC.match(name + "(")}
    if not compiler.aarch64:
        public = {name: target for name, target in targets.items() if name in intrinsics}
        for name, demand in arm_builtins.further_demands(compiler, model, public).items():
            targets[name] = f"{targets[name]},{demand}".lstrip(",")
    declared_when = learn_declarations(compiler, model, sorted(intrinsics), sorted(types))
    macros = intrinsics & set(compiler.macros(model.richest_flags, headers.INCLUDES) or {})
    targets |= dict.fromkeys(macros, headers.PLAIN_AARCH64 if compiler.aarch64 else "")
    registered = sorted(intrinsics & set(declared_when) - set(targets))
    targets |= headers.registered_targets(compiler, model, registered)
    groups = {name: Group(targets.get(name, ""), name in macros, rules)
              for name, rules in sorted(declared_when.items())}
    predefined = learn_macros(compiler, model)
    others = other_macros(compiler, {name for name, _ in predefined})
    return Release(compiler, model, predefined, others, groups)
