"""The ways in which neoncheck reaches users: a git clone, pre-commit, the action and the .deb."""

import json
import re
import shutil
import unittest

from harness import CLANG_MAJOR, ROOT
from installed import CLEAN, FAULTY, InstalledTest


class DistributionTest(InstalledTest):
    def publish(self):
        """A repository of the checkout's present files, committed or not."""
        def is_left_out(folder, names):
            return [name for name in names if name in (".git", "__pycache__", ".mypy_cache",
                                                       "node_modules")
                    or (ROOT / folder / name / "CMakeCache.txt").exists()]
        origin = self.folder.parent / "origin"
        shutil.copytree(ROOT, origin, ignore=is_left_out)
        return origin, self.commit(origin)

    def try_hook(self):
        result = self.execute("pre-commit", "run", "--all-files", status=1)
        self.assertRegex(result.stdout, r"src/faulty one.c:3:12: error: .*missing-feature")
        self.execute("pre-commit", "run", "--files", "src/clean.c", "notes.txt")

    def write_project(self):
        self.write("src/faulty one.c", FAULTY)
        self.write("src/clean.c", CLEAN)
        self.write("notes.txt", "Not C.")

    def test_hook_of_an_installed_neoncheck(self):
        self.install()
        self.write_project()
        self.use_hook(*self.publish(), {"id": "neoncheck-system"})
        self.execute("pre-commit", "validate-manifest", ROOT / ".pre-commit-hooks.yaml")
        self.try_hook()

    def action(self, clone, status, **inputs):
        """Runs the step of action.yml as a runner would."""
        definition = (clone / "action.yml").read_text()
        outputs = self.folder.parent / "outputs"
        outputs.write_text("")
        environment = {**self.environment, "GITHUB_ACTION_PATH": str(clone),
                       "GITHUB_OUTPUT": str(outputs)}
        for variable, name in re.findall(r"(INPUT_\w+): \$\{\{ inputs\.([\w-]+) }}", definition):
            environment[variable] = inputs.pop(name.replace("-", "_"), "")
        self.assertEqual(inputs, {})
        (script,) = re.findall(r"^ +run: '(.*)'$", definition, re.M)
        self.assertNotIn("${{", script)
        result = self.execute("bash", "-eo", "pipefail", "-c", script, env=environment,
                              status=status)
        self.assertEqual(outputs.read_text(), f"status={status}\n")
        return result

    def try_action(self, clone):
        result = self.action(clone, 1, paths="src/clean.c\nsrc/faulty one.c\n",
                             compilers="gcc-12", sarif_file="out/report.sarif")
        self.assertRegex(result.stdout, r"(?m)^::error file=src/faulty one.c,line=3,")
        sarif = json.loads((self.folder / "out/report.sarif").read_text())
        self.assertEqual([r["ruleId"] for r in sarif["runs"][0]["results"]], ["missing-feature"])
        self.action(clone, 0, paths="src", flags="-DX -march=armv8.2-a+dotprod")
        self.action(clone, 0, paths="src", fail_on="never")
        self.action(clone, 0, paths="src", options="--exclude faulty* --no-cache")
        self.action(clone, 2, paths="src/clean.c", sarif_file="src")
        odd = "$(touch made) *.c"
        self.assertIn(odd, self.action(clone, 2, paths="src", baseline=odd).stderr)
        self.assertFalse((self.folder / "made").exists())

    def unpack_package(self, build):
        self.execute("cpack", cwd=build)
        (package,) = build.glob("neoncheck_*.deb")
        depends = self.execute("dpkg-deb", "--field", package, "Depends").stdout
        self.assertEqual({each.split()[0] for each in depends.split(",")},
                         {f"libclang1-{CLANG_MAJOR}", f"libclang-common-{CLANG_MAJOR}-dev",
                          f"clang-{CLANG_MAJOR}", f"libllvm{CLANG_MAJOR}", "libelf1",
                          "libdw1", "libarchive13",
                          "libstdc++6", "libc6", "libjansson4", "libxxhash0"})
        unpacked = self.folder.parent / "unpacked"
        self.execute("dpkg-deb", "--extract", package, unpacked)
        for name in ("man/man1/neoncheck.1.gz", "bash-completion/completions/neoncheck",
                     "zsh/vendor-completions/_neoncheck", "neoncheck/schemas/config.schema.json",
                     "cmake/neoncheck/neoncheck-config.cmake", "doc/neoncheck/installing.md"):
            self.assertTrue((unpacked / "usr/share" / name).is_file(), name)
        self.assertRegex((unpacked / "usr/share/doc/neoncheck/copyright").read_text(),
                         "(?s)LLVM-exception.*Permission is hereby granted.*Troy D. Hanson")
        return unpacked / "usr"

    def test_everything_from_a_clone_that_is_then_removed(self):
        """One test, because each step needs the same fresh build."""
        self.environment["CMAKE_BUILD_TYPE"] = "None"  # unoptimised, which builds sooner
        self.write_project()
        origin, commit = self.publish()
        self.use_hook(origin, commit, {"id": "neoncheck"})
        self.try_hook()
        (clone,) = (self.folder.parent / "hooks").glob("repo*")
        self.assert_checks(clone / "scripts/run")
        self.try_action(clone)
        prefixes = [self.unpack_package(clone / "build"), self.install(clone / "build")]
        shutil.rmtree(clone)
        shutil.rmtree(origin)
        for prefix in prefixes:
            self.assert_checks(prefix / "bin/neoncheck")
            self.assert_gates(prefix / "bin/neoncheck")

    @unittest.skipUnless(shutil.which("actionlint"), "actionlint is not installed")
    def test_actionlint_accepts_the_action_and_the_manuals_workflow(self):
        manual = (ROOT / "docs/installing.md").read_text()
        workflow = re.search(r"```yaml\n(name: .*?)```", manual, re.S)[1]
        workflow = re.sub(r"uses: OWNER/neoncheck@\S+", "uses: ./neoncheck", workflow)
        self.write("neoncheck/action.yml", (ROOT / "action.yml").read_text())
        self.write(".github/workflows/neon.yml", workflow)
        self.commit(self.folder)
        self.execute("actionlint")
        # This shows that it did read action.yml.
        self.write(".github/workflows/neon.yml", workflow.replace("compilers:", "compiler:"))
        self.assertIn('"compiler" is not defined', self.execute("actionlint", status=1).stdout)
