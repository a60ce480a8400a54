#include "driver/inputs/machine.h"

#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

const char *compiler_triple(Arena *arena, const char *compiler) {
    const Arch *arch = arch_of_compiler(path_base_name(compiler));
    if (arch) {
        return arch->triple;
    }
    StringList parts = strings_split(arena, path_base_name(compiler), "-");
    for (size_t i = 2; i < parts.count; i++) {
        if (is_among(parts.items[i], "gcc* g++* cc c++ clang*")) {
            parts.count = i;
            return strings_join(arena, parts, "-");
        }
    }
    return NULL;
}

bool is_gcc(const char *compiler) {
    const char *name = path_base_name(compiler);
    bool is_generic = is_among(name, "cc c++") || ends_with(name, "-cc") || ends_with(name, "-c++");
    return !strstr(name, "clang") && (is_generic || strstr(name, "gcc") || strstr(name, "g++"));
}

int gcc_major_of(const char *compiler) {
    const char *dash = strrchr(path_base_name(compiler), '-');
    long major = dash ? strtol(dash + 1, NULL, 10) : 0;
    return major > 0 && major < 100 ? (int)major : 0;
}

const Arch *machine_arch(const MachineFlags *machine) {
    const char *named = machine->apple_arch ? machine->apple_arch : machine->triple;
    if (named) {
        return arch_of_triple(named);
    }
    /* AArch64 comes first in the table, and takes any -mcpu that the others do not. */
    for (size_t id = ARCH_COUNT; id-- > 0;) {
        if (arches[id]->claims_flags(machine)) {
            return arches[id];
        }
    }
    return NULL;
}

static MachineFlags with_triple(Arena *arena, MachineFlags machine) {
    const Arch *arch = machine_arch(&machine);
    if (machine.apple_arch) {
        const char *system = machine.triple ? strstr(machine.triple, "-apple-") : NULL;
        const char *usual = arch == arches[ARCH_AARCH64] ? "-apple-macos" : "-apple-ios";
        machine.triple = format(arena, "%s%s", machine.apple_arch, system ? system : usual);
    } else if (!machine.triple) {
        machine.triple = (arch ? arch : arches[ARCH_AARCH64])->triple;
        machine.has_usual_triple = true;
    }
    return machine;
}

StringList machine_flags(Arena *arena, const MachineFlags *machine, bool is_for_gcc) {
    MachineFlags whole = with_triple(arena, *machine);
    const Arch *arch = arch_of_triple(whole.triple);
    if (arch) {
        whole.switches = (StringList){0};
        EACH (flag, machine->switches) {
            if (!starts_with(*flag, "-m") || is_among(*flag, arch->switches)) {
                PUSH(arena, whole.switches, *flag);
            }
        }
        return arch->flags_for_clang(arena, &whole, is_for_gcc);
    }
    StringList flags = {0};
    PUSH(arena, flags, format(arena, "--target=%s", whole.triple));
    return flags;
}

const char *machine_triple(Arena *arena, const MachineFlags *machine) {
    return machine_flags(arena, machine, false).items[0] + strlen("--target=");
}
