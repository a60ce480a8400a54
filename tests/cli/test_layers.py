"""scripts/check-layers fails on each kind of fault, in a small tree of its own."""

import sys

from harness import ROOT, ProjectTest


class LayersTest(ProjectTest):
    def check(self, files, status):
        for name, text in files.items():
            self.write(name, text)
        self.write("clang-c/Index.h", "")
        for name in files:
            if name.endswith(".c"):
                built = self.write(f"build/CMakeFiles/all.dir/{name}.o", "")
                self.execute("gcc", "-I.", "-c", name, "-o", built)
        return self.execute(sys.executable, ROOT / "scripts/check-layers", "build", ".",
                            status=status).stdout

    def test_one_way_passes(self):
        self.check({"support/a.h": "void a(void);", "support/a.c": "void a(void) {}",
                    "sema/ast/b.c": '#include "support/a.h"\n#include <clang-c/Index.h>\n'
                                    "void b(void) { a(); }"}, 0)

    def test_include_of_a_later_layer(self):
        output = self.check({"sema/ast/a.h": "", "sema/parse/b.h": '#include "sema/ast/a.h"'}, 1)
        self.assertIn("sema/parse/b.h includes sema/ast/a.h", output)

    def test_libclang_behind_a_header(self):
        output = self.check({"sema/ast/a.h": "#include <clang-c/Index.h>",
                             "sema/rules/b.c": '#include "sema/ast/a.h"'}, 1)
        self.assertIn("sema/rules/b.c must do without libclang", output)

    def test_calls_in_a_circle(self):
        output = self.check({"support/a.c": "void b(void); void a(void) { b(); }",
                             "support/b.c": "void a(void); void b(void) { a(); }"}, 1)
        self.assertIn("in a circle", output)

    def test_folder_of_no_layer(self):
        self.assertIn("driver/stray.h is in no layer", self.check({"driver/stray.h": ""}, 1))

    def test_one_name_for_two_types(self):
        output = self.check({"support/a.h": "typedef struct {\n    int a;\n} Plan;",
                             "sema/ast/b.h": "typedef LIST(int) Plan;"}, 1)
        self.assertIn("Plan names a type in each of sema/ast/b.h, support/a.h", output)
