"""`neoncheck registry`, and --records, on the record files that Clang ships."""

import json
import re
from pathlib import Path

import jsonschema

from calls import CallsTest, value
from harness import A64, CLANG, CLANG_MAJOR, ROOT

SCHEMA = json.loads((ROOT / "data/schemas/registry.schema.json").read_text())
SHIFT = "__builtin_neon_vshr_n_v"
OWN_RECORDS = f"""\
TARGET_BUILTIN({SHIFT}, "V8ScV8ScIii", "n", "dotprod")
case NEON::BI{SHIFT}: i = 1; l = 2; u = 1; break;
"""


class Records(CallsTest):
    def setUp(self):
        super().setUp()
        resources = Path(self.execute(CLANG, "-print-resource-dir").stdout.strip())
        self.shipped = resources.parents[2] / "include/clang/Basic"
        self.neon = (self.shipped / "arm_neon.inc").read_text()

    def listed(self, *files):
        options = [f"--records={file}" for file in files]
        report = json.loads(self.neoncheck("registry", "--format=json", *options, status=0).stdout)
        return {builtin["name"]: builtin for builtin in report["builtins"]}

    def test_embedded_records_are_the_shipped_ones(self):
        embedded = self.listed()
        jsonschema.validate({"version": 1, "builtins": list(embedded.values())[::7]}, SCHEMA)
        patterns = ["arm_neon.inc", "arm_fp16.inc", "*Bridge.def", "arm_s[vm]e_builtins*",
                    "arm_s[vm]e_s*", "arm_mve_builtins.inc", "arm_mve_builtin_sema.inc"]
        shipped = self.listed(*(file for pattern in patterns
                                for file in self.shipped.glob(pattern)))
        scalar = self.listed(self.shipped / "BuiltinsARM.def", self.shipped / "BuiltinsAArch64.def")
        shipped.update({name: scalar[name] for name in scalar if name.startswith("__builtin_arm_")})
        self.assertEqual(embedded.keys(), shipped.keys())
        self.assertEqual([name for name in embedded if embedded[name] != shipped[name]], [])
        self.assertEqual({name: each["mask"] for name, each in embedded.items() if each["mask"]},
                         dict(re.findall(r"BI(\w+): mask = (0x[0-9a-f]+)ULL", self.neon)))

    def test_text_decodes_each_record(self):
        self.write("own.inc", f"{OWN_RECORDS}case NEON::BI{SHIFT}: mask = 0x10002ULL; break;\n")
        text = self.neoncheck("registry", "--records", "own.inc", status=0).stdout
        for part in (f"int8x8_t {SHIFT}(int8x8_t, const int, int)", "1=int16x4_t, 16=uint8x8_t",
                     "argument 2: 2 to 3", "1 builtins, 1 with features, 1 masks"):
            self.assertIn(part, text)

    def test_the_files_of_every_installed_clang_are_read(self):
        files = sorted(self.shipped.parents[3].glob("llvm-*/include/clang/Basic/arm_neon.inc"))
        for file in {self.shipped / "arm_neon.inc", *files}:
            with self.subTest(file=file):
                names = set(re.findall(r"__builtin_neon_\w+", file.read_text()))
                self.assertEqual(set(self.listed(file)), names)

    def test_records_of_other_targets(self):
        # Hexagon's moved to TableGen after Clang 19.
        for target in ["AArch64", "ARM", "AMDGPU"] + ["HexagonDep"] * (CLANG_MAJOR <= 19):
            with self.subTest(target=target):
                file = self.shipped / f"Builtins{target}.def"
                rows = re.findall(r'^\w*BUILTIN\( *(\w+) *, *"(.*?)"', file.read_text(), re.M)
                listed = self.listed(file)
                self.assertEqual({name: each["type"] for name, each in listed.items()}, dict(rows))
                self.assertTrue(all(name in each["signature"] for name, each in listed.items()))
        if CLANG_MAJOR <= 19:
            self.assertRegex(listed["__builtin_HEXAGON_V6_vabsb"]["features"], r"^hvxv65\|hvxv66\|")

    def installed(self, pattern):
        return sorted(self.shipped.parents[3].glob(f"llvm-*/include/clang/Basic/{pattern}"))

    def test_rows_of_tablegen_get_their_whole_names(self):
        for pattern in ("BuiltinsHexagon.inc", "BuiltinsRISCV.inc", "arm_cde_builtins.inc"):
            for file in self.installed(pattern):
                with self.subTest(file=file):
                    names = re.findall(r"(?:\bBI|^\w*BUILTIN\()(_\w+)", file.read_text(), re.M)
                    self.assertEqual(set(self.listed(file)), set(names))

    def test_ranges_modes_and_states_of_sme_in_any_order(self):
        for file in self.installed("arm_sme_builtins.inc"):
            with self.subTest(file=file):
                others = ("sema_rangechecks", "builtins", "streaming_attrs", "builtins_za_state")
                listed = self.listed(*(file.with_name(f"arm_sme_{each}.inc") for each in others))
                zero, add = (listed[f"__builtin_sme_{name}"]
                             for name in ("svzero_mask_za", "svmopa_za64_f64_m"))
                self.assertEqual([(each["immediates"][0]["high"], each["mode"], each["state"])
                                  for each in (zero, add)],
                                 [(255, "streaming-compatible", '__arm_inout("za")'),
                                  (7, "streaming", '__arm_inout("za")')])

    def test_ranges_need_their_records(self):
        ranges = self.shipped / "arm_sve_sema_rangechecks.inc"
        self.assertRegex(self.neoncheck("registry", f"--records={ranges}", status=2).stderr,
                         r"rangechecks.inc:2: __builtin_sve_\w+ has no record")

    def test_decoded_types_are_those_that_clang_gives(self):
        records = self.listed(self.shipped / "BuiltinsAArch64.def").values()
        # 't' marks a type string that means nothing, and the other names exist only for MSVC.
        plain = [each for each in records if each["name"].startswith("__builtin_arm_")
                 and "t" not in each["attributes"]
                 and not any(p["immediate"] or "*" in p["type"] for p in each["parameters"])]
        calls = [f"sizeof(char[__builtin_types_compatible_p({each['result']}, __typeof__("
                 f"{each['name']}({', '.join(value(p['type']) for p in each['parameters'])}))) "
                 "? 1 : -1])" for each in plain if each["result"] != "void"]
        self.assertGreater(len(calls), 20)
        self.assert_same(self.clang_errors(calls, [A64, "-fsyntax-only", "-Wconversion",
                                                   "-Werror"]), {})

    def test_line_ends_and_byte_order_mark_change_nothing(self):
        windows = self.neon.replace("\n", "\r\n").encode()
        self.write("a b.inc", b"\xef\xbb\xbf// caf\xe9\r\n" + windows)
        self.assertEqual(self.listed("a b.inc"), self.listed(self.shipped / "arm_neon.inc"))

    def test_a_bad_file_is_an_error_for_both_commands(self):
        self.write("a.c", "int a;\n")
        line = self.neon[:self.neon.index("mask = 0x")].count("\n") + 1
        self.write("bad.inc", self.neon.replace("mask = 0x", "mask = 0y", 1))
        self.write("cut.inc", self.neon[:len(self.neon) // 2])
        cases = {"bad.inc": rf"bad\.inc:{line}: expected a number", "cut.inc": r"cut\.inc:\d+: ",
                 "none.inc": r"none\.inc.*No such file"}
        for file, message in cases.items():
            for command in (["registry"], ["check", "a.c"]):
                result = self.neoncheck(*command, "--records", file, status=2)
                self.assertRegex(result.stderr, message)
                self.assertEqual(result.stdout, "")

    def test_a_file_without_its_option_is_refused(self):
        result = self.neoncheck("registry", self.shipped / "arm_fp16.inc", status=2)
        self.assertEqual(result.stdout, "")

    def test_an_edited_mask_changes_the_verdict(self):
        vector = value("int8x8_t")
        signed, polynomial = f"{SHIFT}({vector}, 1, 0)", f"{SHIFT}({vector}, 1, 4)"
        intrinsic = f"vshr_n_s8({vector}, 1)"
        calls = [signed, polynomial, intrinsic]
        self.assertEqual(self.our_findings(calls, []), {polynomial: ["type-code"]})
        self.write("edited.inc", re.sub(rf"({SHIFT}: mask = )\w+", r"\g<1>0x10ULL", self.neon))
        self.assertEqual(self.our_findings(calls, [], "--records", "edited.inc"),
                         {signed: ["type-code"], intrinsic: ["type-code"]})

    def test_a_wider_range_overrules_libclang(self):
        self.write("own.inc", OWN_RECORDS.replace("u = 1", "u = 9").replace("dotprod", "neon"))
        calls = [f"{SHIFT}({value('int8x8_t')}, {count}, 0)" for count in (11, 12)]
        self.assertEqual(self.our_findings(calls, [], "--records=own.inc"),
                         {calls[1]: ["immediate-range"]})

    def test_other_ranges_and_features_change_the_verdict(self):
        self.write("own.inc", OWN_RECORDS)
        calls = [f"vshr_n_s8({value('int8x8_t')}, {count})" for count in (3, 4)]
        self.assertEqual(self.our_findings(calls, []), {})
        self.assertEqual(self.our_findings(calls[:1], [], "--records=own.inc"),
                         {calls[0]: ["missing-feature"]})
        self.assertEqual(self.our_findings(calls, ["-march=armv8.4-a"], "--records=own.inc"),
                         {calls[1]: ["immediate-range"]})
