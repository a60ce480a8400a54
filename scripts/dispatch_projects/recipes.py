"""Configures each project for Arm without building it. A recipe gives the compile database."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

AARCH64 = "aarch64-linux-gnu"
ARM32 = "arm-linux-gnueabihf"
CMAKE = ["-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_BUILD_TYPE=Release",
         "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
         *(f"-DCMAKE_{language}_COMPILER{part}"
           for language, compiler in (("C", "clang"), ("CXX", "clang++"), ("ASM", "clang"))
           for part in (f"={compiler}-19", f"_TARGET={AARCH64}"))]
CONFIGURE = ["-q", f"--host={AARCH64}", "--disable-shared", "--disable-doc"]
Entry = dict[str, str]


def run(*command: str | Path, folder: Path, statuses: tuple[int, ...] = (0,)) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode not in statuses:
        sys.exit(f"{command} failed in {folder}:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return result.stdout


def fetch(folder: Path) -> None:
    run(Path(__file__).resolve().parents[1] / "debian-source", "trixie", folder.name, folder,
        folder=folder.parent)


def database(folder: Path) -> list[Entry]:
    return list(json.loads((folder / "b/compile_commands.json").read_text()))


def cmake(folder: Path, options: str, generated: str = "", kept: str = "") -> list[Entry]:
    """`kept` is a pattern for the commands of the library, apart from its tools and tests."""
    run("cmake", "-B", "b", *CMAKE, *options.split(), folder=folder)
    for target in generated.split():
        run("ninja", "-C", "b", target, folder=folder)
    # CMake leaves the files of custom commands, as x265's assembly is, out of its database.
    entries = database(folder)
    known = {entry["file"] for entry in entries}
    for entry in json.loads(run("ninja", "-C", "b", "-t", "compdb", folder=folder)):
        if entry["file"].endswith(".S") and entry["file"] not in known:
            command = entry["command"].rpartition("&& ")[2]
            entries.append({**entry, "command": f"{command} --target={AARCH64}"})
    return [entry for entry in entries if re.search(kept, entry["command"])]


def meson(folder: Path, triple: str, *options: str) -> list[Entry]:
    cpu = triple.partition("-")[0]
    (folder / "cross.ini").write_text(
        f"[binaries]\nc = '{triple}-gcc'\nar = '{triple}-ar'\n[host_machine]\nsystem = 'linux'\n"
        f"cpu_family = '{cpu}'\ncpu = '{cpu}'\nendian = 'little'\n")
    run("meson", "setup", "b", "--cross-file=cross.ini", *options, folder=folder)
    return [{**entry, "file": str((folder / "b" / entry["file"]).resolve())}
            for entry in database(folder)]


def make_commands(folder: Path, *arguments: str) -> list[Entry]:
    """What make would compile, without compiling it."""
    output = run("make", "-n", "-k", "V=1", *arguments, folder=folder, statuses=(0, 2))
    output = re.sub(r"`test -f [^`]*`", "", output)  # Automake's search for a source
    commands = re.findall(rf"(?:{AARCH64}|{ARM32})-g(?:cc|\+\+) [^;&|\n]*[^;&|\n\\ ]", output)
    return [{"directory": str(folder), "command": command, "file": str(folder / found[1])}
            for command in commands if " -c " in command
            if (found := re.search(r" (\S+\.(?:[cSs]|cc|cpp))(?!\S)", command))]


def boringssl(folder: Path) -> list[Entry]:
    """Android's copy lists its sources, and holds the assembly that upstream generates."""
    lists = dict(re.findall(r"set\((\w+)([^)]*)\)", (folder / "android-sources.cmake").read_text()))
    names = re.findall(r"\}(\S+)", lists["crypto_sources"] + lists["crypto_sources_linux_aarch64"])
    return [{"directory": str(folder), "file": str(folder / name),
             "command": f"clang-19 --target={AARCH64} -O2 -fvisibility=hidden -Isrc/include "
                        f"-DBORINGSSL_IMPLEMENTATION -DBORINGSSL_SHARED_LIBRARY -c {name}"}
            for name in names if "/test/" not in name]


def cryptopp(folder: Path) -> list[Entry]:
    return make_commands(folder, f"CXX={AARCH64}-g++", "libcryptopp.a")


def dav1d(folder: Path) -> list[Entry]:
    entries = meson(folder, AARCH64, "-Denable_tools=false", "-Denable_tests=false")
    run("ninja", "-C", "b", "include/vcs_version.h", folder=folder)
    return [entry for entry in entries if "/tools/" not in entry["file"]]


def ffmpeg(folder: Path) -> list[Entry]:
    """Only its code for AArch64, and the CPU's flags."""
    run("./configure", "--enable-cross-compile", f"--cross-prefix={AARCH64}-", "--arch=aarch64",
        "--target-os=linux", "--disable-programs", "--disable-doc", "--disable-autodetect",
        "--enable-gpl", "--disable-debug", folder=folder)
    return [entry for entry in make_commands(folder, "all")
            if re.search(r"/aarch64/|libavutil/cpu\.c", entry["file"])]


def isal(folder: Path) -> list[Entry]:
    return make_commands(folder, "-f", "Makefile.unx", "host_cpu=aarch64", f"CC={AARCH64}-gcc",
                         "lib")


def libgcrypt(folder: Path) -> list[Entry]:
    errors = folder.with_name("libgpg-error")
    fetch(errors)
    if not (errors / "installed").exists():
        run("./configure", *CONFIGURE, f"--prefix={errors}/installed", "--disable-nls",
            "--disable-tests", "--enable-install-gpg-error-config", "CFLAGS=-O0", folder=errors)
        run("make", "install", folder=errors)
    run("./configure", *CONFIGURE, f"--with-libgpg-error-prefix={errors}/installed", "CFLAGS=-O0",
        folder=folder)
    run("make", "-C", "cipher", "gost-sb.h", folder=folder)
    parts = {"compat": "compat", "mpi": "mpi", "cipher": "cipher", "random": "random",
             "src": "gcrypt"}
    return [entry for part, library in parts.items()
            for entry in make_commands(folder / part, f"lib{library}.la")]


def libvpx(folder: Path) -> list[Entry]:
    build = folder / "b"
    build.mkdir(exist_ok=True)
    run("env", f"CROSS={AARCH64}-", "../configure", "--target=arm64-linux-gcc",
        "--enable-runtime-cpu-detect", "--enable-vp9-highbitdepth", "--disable-examples",
        "--disable-tools", "--disable-docs", "--disable-unit-tests",
        "--disable-dependency-tracking", folder=build)
    headers = [f"{part}_rtcd.h" for part in ("vp8", "vp9", "vpx_dsp", "vpx_scale")]
    run("make", "target=libs", *headers, "vpx_version.h", folder=build)
    return [{**entry, "file": os.path.normpath(entry["file"])}
            for entry in make_commands(build, "target=libs", "verbose=yes", "libvpx_g.a")]


def nettle(folder: Path) -> list[Entry]:
    """Its assembly is written in m4, and is made here."""
    run("./configure", *CONFIGURE, "--disable-documentation", "--disable-public-key",
        "--disable-dependency-tracking", "--enable-fat", folder=folder)
    run("make", "keymap.h", "rotors.h", folder=folder)
    for line in run("make", "-n", "libnettle.a", folder=folder).splitlines():
        if re.match(r"\S*m4 .*\.s$", line):
            run("sh", "-c", line, folder=folder)
    return make_commands(folder, "libnettle.a")


def openssl(folder: Path) -> list[Entry]:
    """Only its ciphers and digests with code for AArch64, and what leads to them."""
    run("./Configure", "linux-aarch64", f"--cross-compile-prefix={AARCH64}-", "no-shared",
        "no-tests", "no-apps", "no-docs", "no-makedepend", folder=folder)
    run("make", "build_generated", folder=folder)
    entries = [entry for entry in make_commands(folder, "libcrypto.a") if re.search(
        r"crypto/(arm|(aes|chacha|modes|poly1305|sha|sm3|sm4)/)|e_(aes|sm4)\.c|"
        r"cipher_(aes|chacha20|sm4)\w*_hw\.c|sha3_prov\.c", entry["file"])]
    run("make", *(str(Path(entry["file"]).relative_to(folder)) for entry in entries
                  if not Path(entry["file"]).exists()), "build_generated", folder=folder)
    # Only this test calls the wrappers of rndr.
    test = "test/rdcpu_sanitytest.c"
    return [*entries, {"directory": str(folder), "file": str(folder / test),
                       "command": f"{AARCH64}-gcc -Iinclude -Iapps/include -DOPENSSL_CPUID_OBJ "
                                  f"-Icrypto -c {test}"}]


def highway(folder: Path) -> list[Entry]:
    """The library, and the skeleton that it offers as the model of a user's code."""
    entries = cmake(folder, "-DHWY_ENABLE_CONTRIB=OFF -DHWY_ENABLE_TESTS=OFF .", kept="/hwy.dir/")
    [model] = [entry for entry in entries if entry["file"].endswith("/per_target.cc")]
    return [*entries, {key: value.replace("/per_target.cc", "/examples/skeleton.cc")
                       for key, value in model.items()}]


def opus(folder: Path) -> list[Entry]:
    """For 32-bit Arm, where it chooses NEON at run time."""
    run("./configure", "-q", f"--host={ARM32}", "--disable-shared", "--disable-doc",
        "--disable-extra-programs", "--disable-dependency-tracking", folder=folder)
    run("make", "celt/arm/celt_pitch_xcorr_arm-gnu.S", "celt/arm/armopts-gnu.S", folder=folder)
    return make_commands(folder, "libopus.la")


def pixman(folder: Path) -> list[Entry]:
    """Likewise."""
    return meson(folder, ARM32, *(f"-D{part}=disabled" for part in (
        "tests", "demos", "gtk", "libpng", "openmp")))
