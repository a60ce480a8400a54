#include "driver/inputs/devices.h"

#include "builtins/arch/arch.h"
#include "driver/inputs/machine.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

const Language *offloaded_language(const char *file, const char *compiler, const Flags *flags) {
    bool is_told = flags->language && !equal(flags->language, "none");
    const Language *language = is_told ? language_named(flags->language) : language_of_file(file);
    if (language && language->usual_device) {
        return language;
    }
    /* Such a language's own driver takes the files of C++ and of CUDA for its own. */
    bool may_be_taken =
        !is_told && language && (language->id == LANGUAGE_CXX || language->id == LANGUAGE_CUDA);
    for (LanguageId id = 0; may_be_taken && compiler && id < LANGUAGE_COUNT; id++) {
        if (languages[id].compilers &&
            is_among(path_base_name(compiler), languages[id].compilers)) {
            return &languages[id];
        }
    }
    return NULL;
}

void flags_turn_to_device(Flags *flags, const Language *language) {
    const Arch *arch = arch_named(language->arch);
    MachineFlags *machine = &flags->machine;
    bool is_host = !machine->mcpu || !arch->claims_flags(machine);
    const Arch *host = machine_arch(machine);
    if (host && arches_are_kin(host, arches[ARCH_AARCH64])) {
        flags->host = *machine;
    }
    *machine = (MachineFlags){.triple = arch->triple,
                              .mcpu = is_host ? NULL : machine->mcpu,
                              .switches = machine->switches};
    flags->language = language->names;
}

StringList offload_processors(Arena *arena, const Flags *flags) {
    StringList kept = {0};
    EACH (change, flags->offload_changes) {
        const char *name = *change + 1;
        StringList before = kept;
        kept = (StringList){0};
        EACH (other, before) {
            if (!equal(*other, name) && !equal(*change, "-all")) {
                PUSH(arena, kept, *other);
            }
        }
        /* SPIR-V is finished on the machine that runs it. */
        if (**change == '+' && !is_among(name, "native amdgcnspirv")) {
            PUSH(arena, kept, name);
        }
    }
    if (!kept.count && flags->machine.mcpu) {
        PUSH(arena, kept, flags->machine.mcpu);
    }
    return kept;
}
