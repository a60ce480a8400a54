"""Finds a short condition on ISA bits that explains when something was observed."""

from collections.abc import Sequence
from dataclasses import dataclass

from .compiler import ProbeError
from .model import FEATURE_BITS, MODE_BITS


@dataclass(frozen=True)
class Rule:
    """Holds when all of `needs` and none of `forbids` is set."""
    needs: int = 0
    forbids: int = 0


class Learner:
    """Sets of samples are integers, with one bit for each sample."""

    def __init__(self, samples: Sequence[int]) -> None:
        self.everything = (1 << len(samples)) - 1
        columns = {1 << bit: sum((sample >> bit & 1) << i for i, sample in enumerate(samples))
                   for bit in range(FEATURE_BITS + MODE_BITS)}
        # Earlier tests win ties: a present feature is a likelier cause than an absent one.
        self.tests = [(Rule(needs=bit), column) for bit, column in columns.items()]
        self.tests += [(Rule(forbids=bit), self.everything & ~column)
                       for bit, column in columns.items()]

    def explain(self, observed: Sequence[bool], subject: str) -> list[Rule]:
        """Rules of which at least one holds for just the observed samples."""
        seen_in = unexplained = sum(seen << i for i, seen in enumerate(observed))
        unwanted = self.everything & ~unexplained
        rules = []
        while unexplained:
            tests = self._narrow(seen_in, unexplained, subject)
            for test in tests[::-1]:
                if not self._passing([other for other in tests if other != test]) & unwanted:
                    tests.remove(test)
            rules.append(Rule(sum(rule.needs for rule, _ in tests),
                              sum(rule.forbids for rule, _ in tests)))
            unexplained &= ~self._passing(tests)
        return rules

    def _passing(self, tests: Sequence[tuple[Rule, int]]) -> int:
        passing = self.everything
        for _, column in tests:
            passing &= column
        return passing

    def _narrow(self, seen_in: int, wanted: int, subject: str) -> list[tuple[Rule, int]]:
        """Adds tests until no unwanted sample passes, giving up as few wanted ones as it can.

        A test that every observed sample passes is the least likely to be a coincidence.
        """
        def merit(test: tuple[Rule, int]) -> tuple[bool, bool, int]:
            kept = test[1] & wanted
            return (test[1] & seen_in == seen_in, kept == wanted,
                    kept.bit_count() * (unwanted & ~test[1]).bit_count())

        unwanted = self.everything & ~seen_in
        chosen = []
        while unwanted:
            useful = [test for test in self.tests if test[1] & wanted and unwanted & ~test[1]]
            if not useful:
                raise ProbeError(f"{subject} differs between flags that have the same bits")
            chosen.append(max(useful, key=merit))
            wanted &= chosen[-1][1]
            unwanted &= chosen[-1][1]
        return chosen
