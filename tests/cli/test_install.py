"""cmake --install: the program, its man page, its completions and its CMake package."""

import os
import pty
import re
import select
import shlex
import subprocess

from harness import ROOT
from installed import CLEAN, FAULTY, InstalledTest


class PrefixTest(InstalledTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.install()
        self.help = self.neoncheck("--help", status=0).stdout
        self.options = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", self.help, re.M))
        self.letters = set(re.findall(r"^  (-\w), ", self.help, re.M))
        self.commands = set(re.findall(r"^  neoncheck (\w+) \[OPTIONS\]", self.help, re.M))
        self.formats = dict(re.findall(r"neoncheck (\w+) \[.*\n.*\n +Formats: (.*)", self.help))
        self.assertIn("--compilers", self.options)
        self.assertIn("check", self.commands & set(self.formats))


class FilesTest(PrefixTest):
    def test_program_runs_from_a_moved_prefix(self):
        self.assert_checks(self.prefix / "bin/neoncheck")
        self.assert_gates(self.prefix / "bin/neoncheck")

    def test_schemas_are_installed(self):
        def contents(folder):
            return {path.name: path.read_bytes() for path in folder.iterdir()}
        self.assertEqual(contents(self.prefix / "share/neoncheck/schemas"),
                         contents(ROOT / "data/schemas"))

    def test_man_page_has_an_entry_for_each_command_and_option(self):
        self.environment |= {"MANWIDTH": "400", "LC_ALL": "C"}
        page = self.execute("man", "--warnings", "-M", self.prefix / "share/man", "neoncheck")
        self.assertEqual(page.stderr, "")
        self.assertNotIn("@", page.stdout)
        commands, options = re.search(r"\nCOMMANDS(.*)\nOPTIONS(.*)\nEXIT", page.stdout,
                                      re.S).groups()
        self.assertEqual(set(re.findall(r"^ {7}(\w+)", commands, re.M)), self.commands)
        self.assertEqual(set(re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", options, re.M)), self.options)
        self.assertEqual(set(re.findall(r"^ {7}(-\w), ", options, re.M)), self.letters)
        self.assertEqual(dict(re.findall(r"^ {7}(\w+).*(?:\n {8}.*)?Formats: (.*)\.", commands,
                                         re.M)), self.formats)


class CompletionChecks:
    """For both shells. complete() gives the candidates for the last word of a command line."""

    def test_offers_each_command_and_option(self):
        self.assertEqual(self.complete(""), self.commands)
        self.assertEqual(self.complete("-"), self.options | self.letters)

    def test_offers_the_formats_of_each_command(self):
        for command, formats in self.formats.items():
            self.assertEqual(self.complete(f"{command} --format="), set(formats.split(", ")))

    def test_offers_the_compilers_that_the_program_knows(self):
        known = self.neoncheck("--compilers=unheard", status=2).stderr.split(" are ")[1]
        self.assertEqual(self.complete("--compilers "), set(known.strip().split(", ")))

    def test_offers_targets_features_and_topics(self):
        self.assertIn("raspberry-pi-4", self.complete("--baseline=rasp"))
        self.assertEqual({word.split(",")[-1] for word in self.complete("--for=armv8-a,armv7")},
                         {"armv7-a"})
        self.assertEqual(self.complete("--deny dotp"), {"dotprod"})
        self.assertEqual(self.complete("explain vaeseq"), {"vaeseq_u8"})
        self.assertEqual(self.complete("explain missing-f"), {"missing-feature"})

    def test_offers_paths_but_not_after_the_flags_begin(self):
        self.write("blur.c", "")
        self.write("build/compile_commands.json", [])
        self.assertEqual(self.complete("check b"), {"blur.c", "build"})
        self.assertEqual(self.complete("-p b"), {"build"})
        self.assertEqual(self.complete("blur.c -- --f"), set())


class BashTest(CompletionChecks, PrefixTest):
    def complete(self, line):
        words = re.findall(r"=|[^ =]+", line) + [""] * (not line or line.endswith(" "))
        script = ('source "$0"; COMP_WORDS=(neoncheck "$@"); COMP_CWORD=$#; _neoncheck neoncheck; '
                  'printf "%s\\n" "${COMPREPLY[@]}"')
        result = self.execute("bash", "-c", script,
                              self.prefix / "share/bash-completion/completions/neoncheck", *words)
        self.assertEqual(result.stderr, "")
        return set(result.stdout.split())


class ZshTest(CompletionChecks, PrefixTest):
    def complete(self, line):
        """Presses Tab in a real zsh, whose compadd also logs what matches."""
        log = self.folder.parent / "candidates"
        log.write_text("")
        (self.folder.parent / ".zshrc").write_text(f"""
            fpath=({shlex.quote(str(self.prefix))}/share/zsh/site-functions $fpath)
            autoload -U compinit && compinit -u
            compadd() {{
                if (( ! ${{@[(I)-[ODA]]}} )); then
                    local -a found
                    builtin compadd -O found "$@"
                    print -rl -- $found >> {log}
                fi
                builtin compadd "$@"
            }}
            finish() {{ zle complete-word; exit }}
            zle -N finish && bindkey '^I' finish
            unsetopt auto_list
            PS1=ready
            """)
        ours, theirs = pty.openpty()
        environment = {**self.environment, "ZDOTDIR": str(self.folder.parent), "TERM": "xterm"}
        with subprocess.Popen(["zsh", "-d", "-i"], stdin=theirs, stdout=theirs, stderr=theirs,
                              cwd=self.folder, env=environment, start_new_session=True) as shell:
            try:
                shown = b""
                while b"ready" not in shown:
                    self.assertTrue(select.select([ours], [], [], 120)[0], shown)
                    shown += os.read(ours, 4096)
                os.write(ours, f"neoncheck {line}\t".encode())
                shell.wait(120)
            finally:
                shell.kill()
                os.close(ours)
                os.close(theirs)
        return set(log.read_text().split())


class CMakePackageTest(PrefixTest):
    def configure(self, calls, *options, status=0):
        self.write("lib/faulty one.c", FAULTY)
        self.write("lib/clean.c", CLEAN)
        self.write("lib/defined.c", "#ifndef FROM_CMAKE\n#error\n#endif\n" + CLEAN)
        self.write("lib/CMakeLists.txt", """
            add_library(faulty clean.c)
            target_sources(faulty PRIVATE "$<1:${CMAKE_CURRENT_SOURCE_DIR}/faulty one.c>")
            add_library(sound clean.c defined.c)
            target_compile_definitions(sound PRIVATE FROM_CMAKE)""")
        self.write("CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.20)
            project(codec C)
            enable_testing()
            find_package(neoncheck 0.1 REQUIRED)
            add_subdirectory(lib)
            {calls}""")
        return self.execute("cmake", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={self.prefix}", *options,
                            status=status)

    def ctest(self, name, passes):
        result = self.execute("ctest", "--test-dir", "out", "-V", "--no-tests=error",
                              "-R", f"^{name}$", status=0 if passes else 8)
        return result.stdout

    def test_checks_a_project_that_builds_for_the_host(self):
        self.configure("""
            neoncheck_add_test()
            neoncheck_add_test(NAME clean TARGETS sound FOR armv7-a armv8-a COMPILERS gcc-12 msvc)
            neoncheck_add_test(NAME faulty TARGETS sound faulty)
            neoncheck_add_test(NAME flags SOURCES "lib/faulty one.c" FLAGS -march=armv8.4-a)
            neoncheck_add_test(NAME baseline SOURCES lib BASELINE cortex-a53 FLAGS -march=armv8.4-a)
            neoncheck_add_test(NAME lenient OPTIONS --fail-on=never)""")
        self.assertRegex(self.ctest("neoncheck", False), r"faulty one.c:3:.*missing-feature")
        self.assertIn("defined.c", self.ctest("clean", True))
        self.assertRegex(self.ctest("faulty", False), r"faulty one.c:3:.*missing-feature")
        self.ctest("flags", True)
        self.assertIn("above-baseline]", self.ctest("baseline", False))
        self.assertIn("missing-feature", self.ctest("lenient", True))

    def test_runs_on_the_host_in_a_cross_build(self):
        self.configure("neoncheck_add_test(TARGETS faulty)", "-DCMAKE_SYSTEM_NAME=Linux",
                       "-DCMAKE_C_COMPILER=arm-linux-gnueabihf-gcc", "-DCMAKE_C_FLAGS=-mfpu=neon",
                       "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-arm")
        self.assertRegex(self.ctest("neoncheck", False), r"faulty one.c:3:.*vdotq_s32")

    def test_refuses_mistakes(self):
        for call, message in (("TARGET clean", "unknown arguments"), ("BASELINE", "no value"),
                              ("TARGETS absent", "'absent' is not a target")):
            self.assertIn(message, self.configure(f"neoncheck_add_test({call})", status=1).stderr)
