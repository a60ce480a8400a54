# shellcheck shell=bash
# What the scripts share: the Debian packages that each job needs, and how to install and build.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# Prints the packages of each named job.
packages_for() {
    local job
    for job; do
        case $job in
        build)
            echo gcc libc6-dev cmake ninja-build pkgconf libclang-19-dev libjansson-dev \
                libxxhash-dev uthash-dev clang-19 llvm-19-dev libelf-dev libdw-dev libarchive-dev
            ;;
        test)
            echo libcmocka-dev python3 python3-jsonschema git make clang-19 libclang-rt-19-dev \
                lld-19 llvm-19 zip zstd qemu-user {gcc,g++,gcc-11}-{aarch64-linux-gnu,arm-linux-gnueabihf} \
                neovim pre-commit zsh bash-completion man-db dpkg-dev file g++ libamdhip64-dev
            ;;
        accelerators) echo librocprim-dev libpthreadpool-dev ;;
        assembly) echo meson perl ;;
        browser) echo chromium chromium-driver python3-selenium fonts-dejavu-core ;;
        fuzz) echo clang-19 libclang-rt-19-dev ;;
        lint)
            echo git clang-format-19 clang-tidy-19 libcmocka-dev \
                shellcheck flake8 mypy python3-typeshed
            ;;
        other-clangs) echo clang-{16,22} {libclang,llvm}-{16,22}-dev libclang-rt-{16,22}-dev ;;
        esac
    done
}

say() {
    echo "${0##*/}: $*" >&2
}

# Installs what the named jobs lack. Without dpkg, CMake names whatever is missing.
install_packages() {
    command -v dpkg-query >/dev/null || return 0
    local wanted installed package missing=() as_root=()
    read -rd '' -a wanted < <(packages_for "$@") || true
    # shellcheck disable=SC2016
    installed=$(dpkg-query -Wf '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null) || true
    for package in "${wanted[@]}"; do
        [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        as_root=(sudo)
        if ! command -v sudo >/dev/null; then
            say "there is no sudo; as root, run: apt-get install ${missing[*]}"
            return 1
        fi
    fi
    say "installing${as_root[*]:+ with sudo}: ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -y -o DPkg::Lock::Timeout=300)
    # One unreachable source fails the update, though the others may have all that we need.
    quietly "${apt[@]}" update || true
    quietly "${apt[@]}" install --no-install-recommends "${missing[@]}"
}

# Runs a command away from standard input, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    echo "$output" >&2
    say "failed: $*"
    return 1
}

# configure FOLDER [CMAKE_OPTION...]. A folder that plain CMake made keeps its generator.
configure() {
    local folder=$1 generator=()
    shift
    if [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
        generator=(-G Ninja)
    fi
    quietly cmake -S "$root" -B "$folder" "${generator[@]}" "$@"
}

# build FOLDER [CMAKE_BUILD_OPTION...]
build() {
    local folder=$1
    shift
    quietly flock "$folder" cmake --build "$folder" --parallel "$(nproc)" "$@"
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
    local folder=$1
    shift
    ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
}

# For the VS Code extension. Node.js may come from elsewhere than Debian, whose own is too old.
install_node_modules() {
    local folder=$root/editors/vscode
    command -v npm >/dev/null || { say "this needs Node.js 20 or later, with npm" && return 1; }
    [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] ||
        quietly npm --prefix "$folder" ci --ignore-scripts
}

# run_browser_tests MODULE [NEONCHECK]. Without a program, it builds one.
run_browser_tests() {
    install_packages build test browser
    if [[ -z ${2:-} ]]; then
        configure "$root/build"
        build "$root/build" --target neoncheck
    fi
    NEONCHECK=$(realpath "${2:-$root/build/neoncheck}") PYTHONPATH=$root/tests/cli \
        env -C "$root/tests/browser" /usr/bin/python3 -B -m unittest -v "$1"
}
