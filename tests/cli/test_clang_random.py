"""Seeded random programs: neoncheck reports exactly the lines that the real Clang rejects."""

import os
import random
from collections import defaultdict

from calls import CallsTest, arguments, intrinsics, value
from harness import A32, A64

PROGRAMS = int(os.environ.get("NEONCHECK_RANDOM_PROGRAMS", "12"))
CALLS = 120
EXTENSIONS = ["fp16", "fp16fml", "dotprod", "aes", "sha2", "sha3", "sm4", "bf16", "i8mm"]
ARM32 = [("armv7-a", "neon"), ("armv7-a", "neon-vfpv4"), ("armv8-a", "crypto-neon-fp-armv8"),
         ("armv8.2-a+fp16+dotprod", "neon-fp-armv8")]
# Here Arm's table, which neoncheck follows, is stricter than Clang or has other types.
STRICTER = ("vshll_", "vfmaq_lane", "vfmsq_lane", "vqshrun_high", "vqrshrun_high")
ONLY_AARCH64 = ("float64", "poly128", "mfloat8", "bfloat16")


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.is_aarch64 = seed % 3 != 0
        self.by_features, self.by_result = defaultdict(list), defaultdict(list)
        for each in intrinsics():
            has_types = self.is_aarch64 or not any(t in each["signature"] for t in ONLY_AARCH64)
            if has_types and not each["name"].startswith(STRICTER):
                self.by_features[tuple(each["features"])].append(each)
                self.by_result[each["result"]].append(each)

    def flags(self):
        if not self.is_aarch64:
            march, fpu = self.random.choice(ARM32)
            return [A32, f"-march={march}", f"-mfpu={fpu}"]
        version = self.random.choice(["8", "8.1", "8.2", "8.3", "8.4", "8.5", "8.6", "9"])
        extensions = "".join(f"+{each}" for each in self.random.sample(EXTENSIONS, 2))
        return [A64, f"-march=armv{version}-a{extensions}"]

    def attribute(self):
        if self.is_aarch64 and self.random.random() < 0.5:
            return f'__attribute__((target("{self.random.choice(EXTENSIONS)}")))'
        return ""

    def immediate(self, bounds):
        number = self.random.randint(bounds["low"] - 1, bounds["high"] + 1)
        return self.random.choice([str(number), f"({number + 3} - 3)", f"(char)1 * {number}",
                                   f"(int)sizeof(char) + {number - 1}", value("int")])

    def call(self, intrinsic, depth=0):
        words = arguments(intrinsic)
        for index, parameter in enumerate(intrinsic["parameters"]):
            producers = self.by_result.get(parameter["type"])
            if producers and depth < 2 and self.random.random() < 0.2:
                words[index] = self.call(self.random.choice(producers), depth + 1)
        for bounds in intrinsic["immediates"]:
            words[bounds["argument"] - 1] = self.immediate(bounds)
        # A macro with too many arguments derails the parser, so only functions get them.
        if not intrinsic["macro"] and self.random.random() < 0.04:
            words = self.random.choice([words[:-1], [*words, "0"]])
        return f"{intrinsic['name']}({', '.join(words)})"

    def statement(self):
        """Half are plain NEON, and half are spread evenly over the sets of features."""
        features = self.random.choice([("neon",), self.random.choice(list(self.by_features))])
        return self.call(self.random.choice(self.by_features[features]))


class RandomPrograms(CallsTest):
    def all_clang_errors(self, calls, flags, attribute):
        """Errors from parsing hide later ones, so ask again without them until the rest compile."""
        rejected = {}
        while errors := self.clang_errors([each for each in calls if each not in rejected],
                                          [*flags, "-c", "-emit-llvm"], attribute):
            rejected |= errors
        return rejected

    def test_the_same_lines_are_rejected(self):
        for seed in range(PROGRAMS):
            program = Program(seed)
            flags, attribute = program.flags(), program.attribute()
            calls = [program.statement() for _ in range(CALLS)]
            with self.subTest(seed=seed, flags=flags, attribute=attribute):
                rejected = self.all_clang_errors(calls, flags, attribute)
                self.assertTrue(0 < len(rejected) < CALLS)
                found = self.our_findings(calls, flags, attribute=attribute)
                self.assert_same(dict.fromkeys(found, "rejected"),
                                 dict.fromkeys(rejected, "rejected"))
