"""Mach-O, PE and COFF files, ELF files as Android and small systems have them, and packages. Clang
and LLD build one library in three kinds for each platform."""

import gzip
import io
import json
import struct
import tarfile
import unittest
import zipfile

from harness import CLANG, ProjectTest

LINUX = "aarch64-linux-gnu"
APPLE = "arm64-apple-macos12"
WINDOWS = "aarch64-pc-windows-msvc"
BASELINE = "--baseline=armv8-a"
SOURCE = """\
#ifdef __APPLE__
int sysctlbyname(const char *, void *, unsigned long *, void *, unsigned long);
static int has(const char *name) {
    int answer = 0;
    unsigned long size = sizeof answer;
    return !sysctlbyname(name, &answer, &size, 0, 0) && answer;
}
#define right has("hw.optional.arm.FEAT_I8MM")
#define wrong has("hw.optional.arm.FEAT_AES")
#elif defined _WIN32
__declspec(dllimport) int IsProcessorFeaturePresent(unsigned long);
__declspec(dllexport) int run(int n);
#define right IsProcessorFeaturePresent(66)
#define wrong IsProcessorFeaturePresent(30)
#else
unsigned long getauxval(unsigned long);
#define right (getauxval(26) >> 13 & 1)
#define wrong (getauxval(16) >> 3 & 1)
#endif
__attribute__((noinline)) static int fast(int n) {
    __asm__ volatile(".inst 0x6e82a420" ::: "v0"); /* ummla */
    return n;
}
static int slow(int n) { return n + 1; }
static int (*const table[])(int) = {slow, fast, slow};
volatile int result;
#if defined AT_START
__attribute__((constructor)) static void start(void) { result = fast(result); }
int run(int n) { return n; }
#elif defined IN_TABLE
int run(int n) { return table[n](n); }
#else
int run(int n) { return TEST ? fast(n) : n + 2; }
#endif
"""
KINDS = {"right": "-DTEST=right", "wrong": "-DTEST=wrong", "start": "-DAT_START",
         "table": "-DIN_TABLE"}


def tool(name):
    return f"{name}-19"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in files.items():
            package.writestr(name, content)
    return buffer.getvalue()


def tarred(files, compression):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as package:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            package.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


class Shipped(ProjectTest):
    def compile(self, triple, kind, *flags):
        self.write("k.c", SOURCE)
        self.execute(CLANG, f"--target={triple}", "-O2", "-c", "k.c", "-o", "k.o", KINDS[kind],
                     *flags)

    def library(self, kind, *link_flags, triple=LINUX):
        self.compile(triple, kind, "-fPIC")
        self.execute("ld.lld-19", "-shared", "k.o", "-o", "k.so", *link_flags)
        return (self.folder / "k.so").read_bytes()

    def foreign(self):
        self.write("x.c", "int one(void) { return 1; }\n")
        self.execute(CLANG, "--target=x86_64-linux-gnu", "-c", "x.c")
        return (self.folder / "x.o").read_bytes()

    def assert_judged(self, kind, *names):
        for name in names:
            with self.subTest(kind=kind, name=name):
                report = self.report(name, BASELINE, status=int(kind != "right"))
                found = report["diagnostics"]
                self.assertEqual({tuple(d["features"]) for d in found},
                                 set() if kind == "right" else {("i8mm",)})
                if kind in ("wrong", "start"):
                    self.assertEqual({d["severity"] for d in found}, {"error"})
                if kind == "right":
                    self.assertEqual({e["verdict"] for e in report["entries"]}, {"proved"})

    def test_mach_o(self):
        for kind in KINDS:
            self.compile(APPLE, kind, "-mcpu=apple-a7")
            for fixups in ("fixup_chains", "no_fixup_chains"):
                self.execute("ld64.lld-19", "-dylib", "-arch", "arm64", "-platform_version",
                             "macos", "12", "12", "-undefined", "dynamic_lookup", f"-{fixups}",
                             "-x", "k.o", "-o", fixups)
            self.execute(tool("llvm-ar"), "--format=darwin", "rcs", "k.a", "k.o")
            self.execute(tool("llvm-lipo"), "-create", "k.a", "-output", "universal.a")
            self.assert_judged(kind, "k.o", "fixup_chains", "no_fixup_chains", "universal.a")

    def test_pe_and_coff(self):
        self.write("k.def", "LIBRARY KERNEL32.dll\nEXPORTS\nIsProcessorFeaturePresent\n")
        self.execute(tool("llvm-dlltool"), "-m", "arm64", "-d", "k.def", "-l", "imports.lib")
        for kind in KINDS:
            self.compile(WINDOWS, kind)
            self.execute(tool("llvm-lib"), "k.o", "imports.lib", "-out:k.lib")
            self.execute("lld-link-19", "-dll", "-noentry", "-noimplib", "k.o", "imports.lib",
                         "-out:k.dll")
            self.assert_judged(kind, "k.o", "k.lib", "k.dll")
        self.assertIn("only names an import", self.neoncheck("imports.lib", status=2).stderr)

    def test_elf_with_packed_relocations_or_without_sections(self):
        for kind in KINDS:
            for packing in ("android", "relr"):
                self.library(kind, f"--pack-dyn-relocs={packing}", "--hash-style=gnu")
                self.execute(tool("llvm-objcopy"), "--strip-sections", "k.so", "bare.so")
                self.assert_judged(kind, "k.so", "bare.so")

    def test_lines_come_from_sections_in_zstd(self):
        self.compile(LINUX, "start", "-g", "-fPIC")
        self.execute("ld.lld-19", "-shared", "--compress-debug-sections=zstd", "k.o", "-o", "k.so")
        self.assertEqual({d["file"] for d in self.report("k.so", BASELINE)["diagnostics"]}, {"k.c"})

    def test_each_member_of_a_package_is_judged_and_named(self):
        bad, good = self.library("wrong"), self.library("right")
        files = {"a/libk.so": bad, "b/libk.so": good, "é c/k": bad, "x86/x.o": self.foreign(),
                 "libc.so": b"INPUT(libk.so)\n", "K.class": b"\xca\xfe\xba\xbe\0\0\0\x34"}
        packages = {"p.whl": ("", zipped(files)), "p.tar.xz": ("", tarred(files, "xz")),
                    "p.aab": ("in.aar/", zipped({"in.aar": zipped(files)})),
                    "p.zip": ("in.tbz/", zipped({"in.tbz": tarred(files, "bz2")}))}
        for name, (inner, content) in packages.items():
            with self.subTest(name):
                self.write(name, content)
                report = self.report(name, BASELINE, status=1)
                self.assertEqual(
                    [(d["file"], d["message"].split(": ")[0]) for d in report["diagnostics"]],
                    [(name, f"{inner}a/libk.so"), (name, f"{inner}é c/k")])
                self.assertEqual([e["member"] for e in report["entries"]
                                  if e["verdict"] == "proved"], [f"{inner}b/libk.so"])
                self.assertEqual([group["files"] for group in report["left_out"]],
                                 [[f"{name}({inner}x86/x.o)"]])
                self.assertEqual(report["unread"], [])
        listing = json.loads(self.neoncheck("features", "--format=json", "p.whl").stdout)
        self.assertIn("p.whl(b/libk.so)", [file["file"] for file in listing["files"]])
        self.write("q.whl", zipped({"k.so": self.library("start")}))
        self.neoncheck("init", "q.whl", BASELINE, status=0)
        self.assertEqual(json.loads((self.folder / ".neoncheck.json").read_text())["baseline"],
                         "armv8-a")

    def test_a_changed_package_is_read_again(self):
        for kind in ("right", "wrong", "right"):
            self.write("p.apk", zipped({"k.so": self.library(kind)}))
            self.assert_judged(kind, "p.apk")

    def test_one_cached_file_serves_each_baseline(self):
        self.library("start")
        for baseline, status in (("apple-m2", 0), ("apple-m1", 1), ("apple-m2", 0)):
            self.neoncheck("k.so", f"--baseline={baseline}", status=status)
        self.neoncheck("k.so", "--baseline=apple-m2", "--deny=i8mm", status=1)

    def test_what_a_package_hides_is_named(self):
        good = self.library("right")
        self.write("packed.apk", zipped({"k.so": good, "secret.so": bytes(64)}))
        [unread] = self.report("packed.apk", BASELINE, status=1)["unread"]
        self.assertIn("secret.so", unread["reason"])
        nested = zipped({"k.so": good})
        for _ in range(4):
            nested = zipped({"in.zip": nested})
        huge = tarfile.TarInfo("k.so")
        huge.size = 2 << 30
        padding = tarfile.TarInfo("padding")
        padding.size = 9 << 30
        flipped = bytearray(zipped({"k.so": good}))
        flipped[100] ^= 1
        refusals = {
            "x86.whl": (zipped({"x.o": self.foreign()}), "no Arm code, only code for x86-64"),
            "text.whl": (zipped({"a.py": b""}), "no Arm code"),
            "member.zip": (zipped({"k.so": good, "cut.so": good[:300]}), "member cut.so .*cut"),
            "cut.zip": (zipped({"k.so": good})[:-30], "cut short"),
            "flipped.zip": (bytes(flipped), "member k.so .*damaged"),
            "deep.zip": (nested, "nest deeper than the limit of 4"),
            "huge.tgz": (gzip.compress(huge.tobuf() + good * 40), "k.so .*limit of 1024 MB"),
            "bomb.tgz": (gzip.compress(padding.tobuf() + bytes(99999)), "limit of 8192 MB"),
            "fat": (struct.pack(">7I", 0xCAFEBABE, 1, 0x100000C, 0, 4096, 99, 12), "cut short")}
        for name, (content, _) in refusals.items():
            self.write(name, content)
        errors = self.neoncheck(*refusals, BASELINE, status=2).stderr
        for name, (_, reason) in refusals.items():
            self.assertRegex(errors, f"{name} was not checked: .*{reason}")

    def test_folders(self):
        self.write("K.framework/K", self.library("wrong"))
        self.write("K.framework/Headers/K.h", "#import <Foundation/Foundation.h>\n")
        self.write("tree/lib/libk.so.1", self.library("wrong"))
        self.write("tree/lib/x.o", self.foreign())
        self.write("tree/include/k.h", "int run(int);\n")
        self.assert_judged("wrong", "K.framework", "tree")
        self.write("tree/example.c", "int main(void) { return 0; }\n")
        self.assertIn("checked only if they are named: tree/lib/libk.so.1",
                      self.neoncheck("tree", BASELINE, status=0).stderr)
        self.write("x86/x.o", self.foreign())
        self.assertIn("no Arm code", self.neoncheck("x86", BASELINE, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
