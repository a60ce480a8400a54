"""Measures the target options of an AArch64 GCC."""

import random
import re

from .compiler import Compiler, ProbeError
from .model import GENERAL_REGS, Model, Modifier

# Attribute words that leave the instruction set alone. One that takes a value has an example.
NEUTRAL_WORDS = [
    "cmodel=small", "branch-protection=none", "sign-return-address=none", "strict-align",
    "no-strict-align", "omit-leaf-frame-pointer", "no-omit-leaf-frame-pointer", "outline-atomics",
    "no-outline-atomics", "fix-cortex-a53-835769", "no-fix-cortex-a53-835769",
    "fix-cortex-a53-843419", "no-fix-cortex-a53-843419",
]
RANDOM_SAMPLES = 400


def architecture_of(compiler: Compiler, flags: list[str]) -> str:
    directive = re.search(r"\.arch (\S+)", compiler.output([*flags, "-S", "-o-"]))
    if not directive:
        raise ProbeError(f"no .arch directive with {flags}")
    return directive[1]


def smallest_target(compiler: Compiler, extension: str) -> str:
    """Some releases refuse SME without SVE2, although it does not imply it."""
    alone = f"+nothing+{extension}"
    return alone if compiler.accepts_target(alone) else f"+nothing+sve2+{extension}"


def layers(compiler: Compiler, enabled: dict[str, str]) -> list[list[str]]:
    """The extensions, each in a later layer than those that it implies.

    One that is only the sum of others has no bit of its own, and is left out.
    """
    fits = compiler.inlinable([], list(enabled.values()), list(enabled.values()))
    parts = {name: [part for part, small in enabled.items()
                    if small in fits[target] and target not in fits[small]]
             for name, target in enabled.items()}
    sums = {name: "+".join(["+nothing", *parts[name]]) for name in enabled if parts[name]}
    fits = compiler.inlinable([], list(sums.values()), list(enabled.values()))
    depths: dict[str, int] = {}
    for name in sorted(parts, key=lambda name: len(parts[name])):
        depths[name] = max((depths[part] + 1 for part in parts[name]), default=0)
    return [[name for name in enabled if depths[name] == depth
             and not (name in sums and enabled[name] in fits[sums[name]])]
            for depth in range(max(depths.values()) + 1)]


def features_of(compiler: Compiler, callers: list[str], architectures: list[str],
                enabled: dict[str, str]) -> dict[str, list[str]]:
    """A target can have an extension's bit without those that it implies: armv8.4-a has that of
    +fp16fml, which +fp16 then brings to life. So the earlier layers are added before each test.
    """
    without_any = "".join(f"+no{name}" for name in enabled)
    tests = [("", {f"arch={name}{without_any}": name for name in architectures})]
    earlier = ""
    for layer in layers(compiler, enabled):
        tests.append((earlier, {enabled[name]: "+" + name for name in layer}))
        earlier += "".join("+" + name for name in layer)
    features: dict[str, list[str]] = {caller: [] for caller in callers}
    for added, atoms in tests:
        fits = compiler.inlinable([], [caller + added for caller in features], list(atoms))
        for caller, found in features.items():
            found += [name for atom, name in atoms.items() if atom in fits[caller + added]]
    return features


def measure(compiler: Compiler) -> Model:
    architectures = compiler.choices("-march=")
    cpus = compiler.choices("-mcpu=")
    extensions = compiler.choices("-march=armv8-a+")
    with_all = "arch=armv8-a" + "".join(f"+{name}" for name in extensions)
    enabled = {name: smallest_target(compiler, name) for name in extensions}
    disabled = {name: f"{with_all}+no{name}" for name in extensions}
    for name, target in disabled.items():
        if "+sme" in with_all and not compiler.accepts_target(target):
            disabled[name] += "+nosme"
    callers = [with_all, *enabled.values(), *disabled.values()]
    callers += [f"arch={name}" for name in architectures] + [f"cpu={name}" for name in cpus]

    # Before GCC 13, +aes sets the bit of +simd but not that of +fp, which would hide the order.
    with_fp = {name: text.replace("+nothing", "+nothing+fp") for name, text in enabled.items()}
    features = features_of(compiler, callers, architectures, with_fp)
    model = Model(features=list(dict.fromkeys([*architectures, *features[with_all]])))
    bits = {caller: model.feature_bits(names) for caller, names in features.items()}
    for name in architectures:
        model.architectures[name] = model.base(name, bits[f"arch={name}"])
    for name in cpus:
        architecture = architecture_of(compiler, [f"-mcpu={name}"]).split("+")[0]
        model.cpus[name] = model.base(architecture, bits[f"cpu={name}"])
    for name in extensions:
        model.modifiers["", name] = Modifier(adds=bits[enabled[name]])
        model.modifiers["", "no" + name] = Modifier(removes=bits[with_all] & ~bits[disabled[name]])
    model.default_architecture = architecture_of(compiler, [])
    model.abbreviates = compiler.accepts_target("+dotpro")
    model.attribute_words = [re.sub("=.*", "=", word) for word in NEUTRAL_WORDS
                             if compiler.accepts_target(word)]
    model.richest_flags = ["-m" + with_all]
    choose_samples(model, extensions)
    return model


def choose_samples(model: Model, extensions: list[str]) -> None:
    richest = model.richest_flags[0]
    model.header_samples = [[], [richest], [GENERAL_REGS], ["-march=armv8-a+nofp"]]
    samples = [*model.header_samples, [richest, GENERAL_REGS]]
    samples += [[f"-march={name}{tail}"] for name in model.architectures
                for tail in ("", "+nosimd", "+nofp")]
    samples += [f"-mcpu={name}{tail}".split()
                for name in {base: n for n, base in model.cpus.items()}.values()
                for tail in ("", "+nosimd", " " + GENERAL_REGS)]
    samples += [[f"-march=armv8-a{first}+{name}"] for name in extensions
                for first in ("", "+sve", "+fp16")]
    samples += [[f"{richest}+no{name}"] for name in extensions]
    samples.append(["-march=armv8-a+aes+sha2"])
    chooser = random.Random(0)
    for _ in range(RANDOM_SAMPLES):
        parts = [chooser.choice(list(model.architectures)),
                 *chooser.sample(extensions, chooser.randrange(6))]
        parts += ["no" + name for name in chooser.sample(extensions, chooser.randrange(3))]
        samples.append(["-march=" + "+".join(parts)] + [GENERAL_REGS] * (chooser.random() < 0.1))
    model.macro_samples = samples
