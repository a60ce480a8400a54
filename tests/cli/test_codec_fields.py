"""A field that the codec forgets is lost on its way from a worker, or missing from the cache's key.
No run need show that, so the declarations are compared with the codec's text."""

import re
import unittest

from harness import ROOT

ROOTS = ["Unit", "Checks", "Result", "Registry"]
CODED_APART = {("Checks", "registry")}


def declared_types():
    """The body of each struct, and the item type of each list."""
    headers = [path for folder in ("sema", "builtins", "support")
               for path in (ROOT / folder).rglob("*.h")]
    text = re.sub(r"(?s)/\*.*?\*/", "", "".join(path.read_text() for path in headers))
    structs = re.findall(r"typedef struct \w* ?\{([^{}]*)\} (\w+);", text)
    lists = re.findall(r"typedef LIST\((\w+)\) (\w+);", text)
    return {name: body for body, name in structs + lists}


class CodecFieldTest(unittest.TestCase):
    def test_every_field_is_coded(self):
        codec = (ROOT / "driver/engine/codec_types.c").read_text()
        types = declared_types()
        reached = list(ROOTS)
        for name in reached:
            reached += sorted(set(re.findall(r"\w+", types[name])) & set(types) - set(reached))
            function = re.search(rf"(?s)\(Codec \*codec, (?:const )?{name} \*?(\w+)\) \{{.*?\n\}}",
                                 codec)
            for field in re.findall(r"(\w+)[,;]", types[name]):
                if (name, field) not in CODED_APART:
                    with self.subTest(f"{name}.{field}"):
                        self.assertIsNotNone(function)
                        self.assertRegex(function[0], rf"\b{function[1]}(->|\.){field}\b")
        self.assertIn("Edit", reached)
