"""Type codes and immediates: every verdict that a record decides, against the real Clang's."""

from calls import EVERY_FEATURE, CallsTest, builtins, call, intrinsics

SYNTAX = [*EVERY_FEATURE, "-fsyntax-only"]


def edges(immediate):
    low, high = immediate["low"], immediate["high"]
    return sorted({low - 1, low, high, high + 1})


def builtin_edges(builtin, immediate):
    types = [each for each in builtin["types"]
             if each["name"] in immediate["types"] or not immediate["types"]]
    for code in [{-1: each["code"]} for each in types] or [{}]:
        for number in edges(immediate):
            yield call(builtin, {immediate["argument"]: number, **code})


class RecordVerdicts(CallsTest):
    def compare(self, calls, rule, clang_message, stricter=()):
        errors = self.clang_errors(calls, SYNTAX)
        self.assertEqual({m for m in errors.values() if clang_message not in m}, set())
        self.assertTrue(0 < len(errors) < len(calls))
        self.assert_same(self.our_findings(calls, EVERY_FEATURE),
                         {each: [rule] for each in [*errors, *stricter]})

    def test_every_overloaded_builtin_with_every_type_code(self):
        calls = [call(builtin, {-1: code})
                 for builtin in builtins() if builtin["mask"] for code in range(-1, 65)]
        self.compare(calls, "type-code", "incompatible constant")

    def test_every_immediate_of_a_builtin_at_both_edges(self):
        calls = [each for builtin in builtins() for immediate in builtin["immediates"]
                 for each in builtin_edges(builtin, immediate)]
        self.compare(calls, "immediate-range", "outside the valid range")

    def test_every_immediate_of_an_intrinsic_at_both_edges(self):
        calls, corrected = [], []
        for intrinsic in intrinsics():
            for immediate in intrinsic["immediates"]:
                calls += [call(intrinsic, {immediate["argument"]: n}) for n in edges(immediate)]
                if immediate["correction"]:
                    self.assertRegex(intrinsic["name"], r"^vshll_|^vfm[as]q_lane_")
                    corrected.append(calls[-1])
        self.compare(calls, "immediate-range", "outside the valid range", stricter=corrected)
