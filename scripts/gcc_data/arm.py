"""Measures the target options of a 32-bit Arm GCC.

Each architecture and CPU has its own extensions here, and an explicit FPU replaces some of
their bits, whichever comes first. M-profile targets have no NEON, so only their names are kept.
"""

import random
import re
from collections.abc import Callable, Sequence

from .compiler import Compiler, ProbeError
from .model import FLOAT_ABI, FP16_FORMAT, FPU, GENERAL_REGS, Model, Modifier

# Every architecture but the M profile can be compiled for this way, with or without an FPU.
LENIENT = ["-marm", FLOAT_ABI + "softfp"]
RANDOM_SAMPLES = 150
ANY_FPU = "any-fpu"


def driver_value(compiler: Compiler, flags: Sequence[str], option: str) -> str:
    """The value that the driver passes on, with defaults filled in and CPUs translated."""
    values = re.findall(f'"{option}([^"]+)"', compiler.run(["-###", "-S", *flags]).errors)
    if not values:
        raise ProbeError(f"the driver passes no {option} for {flags}")
    return str(values[-1])


def spellings(base: str, extensions: Sequence[str]) -> dict[str, tuple[str, str]]:
    """For each extension, a spelling without it and one with it that show its whole effect."""
    full = "+".join([base, *(name for name in extensions if not name.startswith("no"))])
    starts = {name: full if name.startswith("no") else base for name in extensions}
    return {name: (start, f"{start}+{name}") for name, start in starts.items()}


def measure_features(compiler: Compiler, model: Model, extensions: dict[str, list[str]],
                     targets: Sequence[str]) -> dict[str, int]:
    """Names the model's features, adds its FPUs and returns the bits of each -march value."""
    oldest = next(iter(extensions))
    # With the same FPU on both sides, only the bits that -mfpu= cannot change are compared.
    atoms = {f"arch={name},fpu=vfp": name for name in extensions}
    for architecture, names in extensions.items():
        for name in names:
            if not name.startswith("no") and "+" + name not in atoms.values():
                atoms[f"arch={architecture}+{name},fpu=vfp"] = "+" + name
    cores = compiler.inlinable(LENIENT, [f"arch={t},fpu=vfp" for t in targets], list(atoms))

    fpus = {f"arch={oldest},fpu={name}": name for name in compiler.choices(FPU) if name != "auto"}
    units = compiler.inlinable(LENIENT, [*fpus, *(f"arch={t}" for t in targets)], list(fpus))
    parts = {fpu: "fpu=" + fpus[fpu] for fpu in fpus if not is_union_of_smaller(fpu, units)}
    unit_features = [*parts.values(), ANY_FPU]
    model.features = [*atoms.values(), *unit_features]

    def unit_bits(caller: str) -> int:
        names = [parts[fpu] for fpu in units[caller] if fpu in parts]
        return model.feature_bits(names + [ANY_FPU] * bool(names))

    for fpu, name in fpus.items():
        model.modifiers[FPU, name] = Modifier(unit_bits(fpu), model.feature_bits(unit_features))
    model.modifiers[FPU, "auto"] = Modifier()
    return {target: unit_bits(f"arch={target}")
            | model.feature_bits(atoms[atom] for atom in cores[f"arch={target},fpu=vfp"])
            for target in targets}


def is_union_of_smaller(fpu: str, units: dict[str, set[str]]) -> bool:
    """Such an FPU gets no bit, or +simd+vfpv4 would not add up to neon-vfpv4."""
    smaller = {other for other in units[fpu] if fpu not in units[other]}
    return all(fpu in included for included in units.values() if smaller <= included)


def add_extensions(model: Model, base: str, names: Sequence[str],
                   bits: Callable[[str], int]) -> None:
    for name, (before, after) in spellings(base, names).items():
        removes = name.startswith("no")
        model.modifiers[base, name] = (Modifier(removes=bits(before) & ~bits(after)) if removes
                                       else Modifier(adds=bits(after)))


def add_modes(compiler: Compiler, model: Model, option: str) -> None:
    bits = {name: model.mode_bit(option + name) for name in compiler.choices(option)
            if name != "none"}
    for name in compiler.choices(option):
        model.modifiers[option, name] = Modifier(bits.get(name, 0), sum(bits.values()))


def measure(compiler: Compiler) -> Model:
    def with_extensions(option: str) -> dict[str, list[str]]:
        return {name: compiler.choices(f"{option}{name}+") for name in compiler.choices(option)}

    def every_spelling(bases: dict[str, list[str]]) -> list[str]:
        return [*bases, *(text for base, names in bases.items()
                          for pair in spellings(base, names).values() for text in pair)]

    architectures, cpus = with_extensions("-march="), with_extensions("-mcpu=")
    measured = {name: extensions for name, extensions in architectures.items()
                if not name.startswith("iwmmxt") and compiler.macros([*LENIENT, f"-march={name}"])}
    march_of = {cpu: driver_value(compiler, [*LENIENT, f"-mcpu={cpu}"], "-march=")
                for cpu in every_spelling(cpus)}
    targets = every_spelling(measured)
    targets += [march for march in march_of.values() if march.split("+")[0] in measured]

    model = Model(attribute_words=["arm", "thumb"])
    bits = measure_features(compiler, model, measured, targets)
    for name, extensions in architectures.items():
        model.architectures[name] = model.base(name, bits.get(name, 0))
        add_extensions(model, name, extensions, lambda march: bits.get(march, 0))
    for name, extensions in cpus.items():
        model.cpus[name] = model.base(march_of[name].split("+")[0], bits.get(march_of[name], 0))
        add_extensions(model, name, extensions, lambda cpu: bits.get(march_of[cpu], 0))
    add_modes(compiler, model, FLOAT_ABI)
    add_modes(compiler, model, FP16_FORMAT)
    model.default_architecture = driver_value(compiler, [], "-march=")
    model.default_float_abi = driver_value(compiler, [], FLOAT_ABI)
    model.richest_flags = ["-march=armv8.6-a+fp16+crypto+i8mm+bf16", FP16_FORMAT + "ieee"]
    choose_samples(model, measured)
    return model


def choose_samples(model: Model, measured: dict[str, list[str]]) -> None:
    def values(owner: str) -> list[str]:
        return [name for each, name in model.modifiers if each == owner]

    def march(name: str, *extensions: str) -> list[str]:
        # Thumb-1 has no floating point, so code for those architectures is built in Arm state.
        state = ["-marm"] if name in measured and re.match("armv[456]", name) else []
        return ["-march=" + "+".join([name, *extensions]), *state]

    softfp = FLOAT_ABI + "softfp"
    modern = [name for name in measured if re.fullmatch(r"armv.*-a|armv7ve", name)]
    plain: list[list[str]] = [[], model.richest_flags, [GENERAL_REGS], [FLOAT_ABI + "soft"]]
    plain += [[FP16_FORMAT + name] for name in values(FP16_FORMAT)]
    plain += [[*march(name), FPU + "neon"] for name in measured]
    chooser = random.Random(0)
    mixed: list[list[str]] = []
    for _ in range(RANDOM_SAMPLES):
        name = chooser.choice(modern)
        flags = march(name, *chooser.sample(measured[name], chooser.randrange(4)))
        for option, chance in ((FPU, 0.5), (FLOAT_ABI, 0.4), (FP16_FORMAT, 0.4)):
            flags += [option + chooser.choice(values(option))] * (chooser.random() < chance)
        mixed.append(flags + [GENERAL_REGS] * (chooser.random() < 0.08))
    model.header_samples = plain + mixed
    samples = [[*march(name), softfp] for name in model.architectures]
    samples += [[*march(name, extension), softfp] for name in measured
                for extension in measured[name]]
    samples += [[*march(name), FPU + fpu] for fpu in values(FPU)
                for name in ("armv6", "armv7-a", "armv8-a", "armv8.6-a+fp16+i8mm+bf16")]
    model.macro_samples = model.header_samples + samples
