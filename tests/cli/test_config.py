""".neoncheck.json: where it is found, what its keys do, and how mistakes are explained."""

import json
import re

import jsonschema

from harness import ROOT, ProjectTest
from samples import CLEAN, DOT, FAULTY, HEAD

SCHEMA = jsonschema.Draft7Validator(
    json.loads((ROOT / "data/schemas/config.schema.json").read_text()))
ALLOWANCE = {"paths": ["dot.c"], "features": ["dotprod"], "reason": "dispatched"}


class ConfigTest(ProjectTest):
    def configure(self, config):
        SCHEMA.validate(config)
        self.write(".neoncheck.json", config)

    def test_it_is_found_upward_and_its_paths_start_at_its_folder(self):
        self.write("include/lane.h", "#define LANE 4\n")
        self.write("src/a.c", '#include "lane.h"\n' + FAULTY.replace(", 4", ", LANE"))
        self.write("src/old/b.c", FAULTY)
        self.configure({"flags": ["-Iinclude"], "exclude": ["src/old"]})
        found = self.report(".", cwd=self.folder / "src", status=1)["diagnostics"]
        self.assertEqual([(d["file"], d["rule"]) for d in found], [("a.c", "immediate-range")])

    def test_exclude_on_the_command_line_starts_at_the_working_directory(self):
        self.write("src/a.c", '#include "lib/old/b.h"\n')
        self.write("src/lib/old/b.h", FAULTY)
        self.configure({})
        self.neoncheck("a.c", cwd=self.folder / "src", status=1)
        self.neoncheck("a.c", "--exclude=lib/old", cwd=self.folder / "src", status=0)

    def test_severities(self):
        self.write("a.c", FAULTY + DOT)
        self.configure({"rules": {"immediate-range": "warning", "missing-feature": "off"},
                        "fail-on": "error"})
        found = self.report("a.c", status=0)["diagnostics"]
        self.assertEqual([(d["rule"], d["severity"]) for d in found],
                         [("immediate-range", "warning")])
        self.neoncheck("a.c", "--fail-on=warning", status=1)

    def test_options_replace_keys(self):
        self.write("dot.c", HEAD + DOT)
        self.configure({"for": ["cortex-a53"]})
        self.assertEqual(self.report("dot.c")["diagnostics"][0]["targets"], ["cortex-a53"])
        self.neoncheck("dot.c", "--for=apple-m1", status=0)

    def test_build_directory(self):
        source = self.write("a.c", FAULTY)
        self.write("out/arm/compile_commands.json", [
            {"directory": str(self.folder), "file": str(source), "command": "clang -c a.c"}])
        self.configure({"build-directory": "out/arm"})
        self.assertEqual(self.found(), [("immediate-range", 2)])

    def test_allowances_keep_their_features_under_for(self):
        self.write("dot.c", HEAD + DOT)
        self.write("other.c", HEAD + DOT)
        self.configure({"allowances": [ALLOWANCE]})
        found = self.report("dot.c", "other.c", "--for=armv8-a")["diagnostics"]
        self.assertEqual([d["file"] for d in found], ["other.c"])
        self.assertEqual(self.found("dot.c"), [("missing-feature", 2)])

    def test_deny_adds_to_its_key(self):
        self.write("a.c", HEAD + DOT + "float16x4_t h(float16x4_t a) { return vadd_f16(a, a); }\n")
        self.configure({"deny": ["dotprod"], "flags": ["-march=armv8.2-a+dotprod+fp16"]})
        self.assertEqual(self.found("a.c", "--deny=fp16"),
                         [("denied-feature", 2), ("denied-feature", 3)])

    def test_a_finding_about_an_allowance_points_into_the_file(self):
        self.write("a.c", CLEAN)
        self.configure({"baseline": "armv8-a", "allowances": [ALLOWANCE]})
        [finding] = self.report(".", status=1)["diagnostics"]
        self.assertEqual((finding["file"], finding["line"]), (".neoncheck.json", 5))

    def test_the_example_in_the_manual_is_valid(self):
        page = (ROOT / "docs/configuration.md").read_text()
        SCHEMA.validate(json.loads(re.search(r"```json\n(.*?)```", page, re.S)[1]))

    def test_the_reader_the_schema_and_the_manual_know_the_same_keys(self):
        self.write(".neoncheck.json", {"zzzzzzzz": 1})
        keys = self.neoncheck(status=2).stderr.strip().split("known ones are ")[1].split(", ")
        self.assertEqual(keys, list(SCHEMA.schema["properties"]))
        page = (ROOT / "docs/configuration.md").read_text()
        self.assertEqual([key for key in keys if key not in page], [])

    def test_a_mistake_is_located_and_explained(self):
        self.write("a.c", CLEAN)
        for config, message in [
            ({"version": 1, "basline": "armv8-a"}, "3:3: unknown key 'basline'; .* 'baseline'"),
            ({"version": 2, "new": 1}, "2:3: version 2 needs a newer neoncheck"),
            ({"exclude": "build"}, '2:3: "exclude" must be a list of strings'),
            ({"baseline": None}, '"baseline" cannot be null'),
            ({"flags": ['a"]', "b"], "fail-on": "warn"}, "6:3: .* did you mean 'warning'"),
            ({"compilers": ["msvc", "icc"]}, "4:5: unknown compiler 'icc'"),
            ({"rules": {"type-code": "of"}}, "3:5: .* did you mean 'off'"),
            ({"rules": {"type-code": False}}, '"type-code" must be "error"'),
            ({"rules": {"compile-error": "off"}}, "compile-error cannot be hidden"),
            ({"allowances": [{**ALLOWANCE, "path": []}]}, "11:7: .* did you mean 'paths'"),
            ({"allowances": [{"paths": ["a"], "features": []}]}, '3:5: "reason" is missing'),
            ({"allowances": [{**ALLOWANCE, "paths": []}]}, 'needs "paths", "functions" or both'),
            ({"allowances": ["a.c"]}, "a list of objects"),
            ([], "must hold a JSON object"),
        ]:
            with self.subTest(config):
                self.assertFalse(SCHEMA.is_valid(config))
                self.write(".neoncheck.json", config)
                self.assertRegex(self.neoncheck("a.c", status=2).stderr,
                                 r"\.neoncheck\.json:.*" + message)

    def test_unknown_names_and_broken_json(self):
        for text, message in [
            ('{"rules": {"missing-features": "off"}}', "did you mean 'missing-feature'"),
            ('{"deny": ["bf-16"]}', "1:11: .* did you mean 'bf16'"),
            ('{"guard-functions": {"has": ["dotprd"]}}', "did you mean 'dotprod'"),
            ('{\n// why\n}', "2:1: .* JSON has no comments"),
            ('{"deny": [],\n}', "2:1: .* no comma after the last item"),
            ('{"deny": [], "deny": []}', "duplicate"),
            ("{}".encode("utf-16"), "save the file as UTF-8"),
        ]:
            with self.subTest(text):
                self.write("other.json", text)
                self.assertRegex(self.neoncheck("--config", "other.json", status=2).stderr,
                                 r"other\.json:.*" + message)

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        self.write("a.c", FAULTY)
        self.write(".neoncheck.json", b'\xef\xbb\xbf{\r\n"$schema": "x", "fail-on": "never"}\r\n')
        self.neoncheck("a.c", status=0)
