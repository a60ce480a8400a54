#include "driver/inputs/units.h"

#include "builtins/arch/amdgpu/hip.h"
#include "driver/inputs/crossing.h"
#include "driver/inputs/devices.h"
#include "driver/inputs/entries.h"
#include "driver/inputs/libraries.h"
#include "driver/inputs/machine.h"
#include "driver/inputs/source_files.h"
#include "support/pattern.h"
#include "support/words.h"

#include <string.h>

static Flags with_typed_flags(Planner *planner, Flags flags) {
    Arena *arena = planner->arena;
    const MachineFlags *typed = &planner->typed.machine;
    const Arch *old = machine_arch(&flags.machine);
    const Arch *meant = machine_arch(typed);
    if (old && meant && !typed->triple && !arches_are_kin(old, meant)) {
        Flags rest = planner->typed;
        rest.machine = (MachineFlags){0};
        return flags_joined(arena, &flags, &rest);
    }
    if (typed->triple || typed->apple_arch) {
        bool is_chosen = old && (flags.machine.triple || old != arches[ARCH_AARCH64]);
        if (is_chosen && old != machine_arch(typed)) {
            flags.machine = (MachineFlags){0};
            flags.sysroot = NULL;
        }
        flags.machine.apple_arch = NULL;
    }
    return flags_joined(arena, &flags, &planner->typed);
}

static bool header_is_cxx(const char *file, const Buffer *text) {
    Arena arena = {0};
    Buffer read;
    bool is_cxx = text ? is_plainly_cxx(text->bytes)
                       : !file_defect(&arena, file) && file_read(&arena, file, &read) &&
                             is_plainly_cxx(read.bytes);
    arena_close(&arena);
    return is_cxx;
}

/* NULL if it is unknown. */
static const Language *language_of(const char *file, const Buffer *text, const Flags *flags,
                                   bool leans_to_cxx) {
    bool is_told = flags->language && !equal(flags->language, "none");
    const Language *language = is_told ? language_named(flags->language) : language_of_file(file);
    if (!language || language->id > LANGUAGE_CXX_HEADER) {
        return language;
    }
    bool is_cxx = language->is_cxx || (leans_to_cxx && !is_told);
    if (!is_told && !is_cxx && language->is_header) {
        is_cxx = (flags->standard && strstr(flags->standard, "++")) || header_is_cxx(file, text);
    }
    /* #pragma once holds in the main file only if that is parsed as a header. */
    if (is_header(file)) {
        return &languages[is_cxx ? LANGUAGE_CXX_HEADER : LANGUAGE_C_HEADER];
    }
    return &languages[is_cxx ? LANGUAGE_CXX : LANGUAGE_C];
}

static void leave_out(Planner *planner, const char *file, LeftOut kind) {
    left_out_add(planner->arena, &planner->plan->left_out, kind, file);
}

typedef enum { FOLDER_PLAIN, FOLDER_OF_COMPILER, FOLDER_WITH_NEON_HEADER } FolderKind;

static FolderKind folder_kind(Planner *planner, const char *folder) {
    Arena *arena = planner->arena;
    FolderKind *kind = map_get(&planner->include_folders, folder);
    if (!kind) {
        kind = NEW(arena, FolderKind);
        bool has_neon = is_regular_file(path_join(arena, folder, "arm_neon.h"));
        if (is_regular_file(path_join(arena, folder, "stdarg.h")) &&
            (has_neon || is_regular_file(path_join(arena, folder, "xmmintrin.h")))) {
            *kind = FOLDER_OF_COMPILER;
        } else if (has_neon) {
            *kind = FOLDER_WITH_NEON_HEADER;
        }
        map_put(arena, &planner->include_folders, folder, kind);
    }
    return *kind;
}

/* Another compiler's arm_neon.h must not hide Clang's. */
static void add_parsing_flag(Planner *planner, StringList *flags, const char *flag) {
    const char *folder = is_among(flag, "-I/* -isystem/* -idirafter/*") ? strchr(flag, '/') : NULL;
    FolderKind kind = folder ? folder_kind(planner, folder) : FOLDER_PLAIN;
    if (kind == FOLDER_WITH_NEON_HEADER && starts_with(flag, "-isystem")) {
        PUSH(planner->arena, *flags, format(planner->arena, "-idirafter%s", folder));
    } else if (kind != FOLDER_OF_COMPILER) {
        PUSH(planner->arena, *flags, flag);
    }
}

static void add_unit(Planner *planner, Unit unit, const Flags *flags, const Language *language) {
    Arena *arena = planner->arena;
    const Arch *arch = machine_arch(&flags->machine);
    if (language->is_assembly && arch && !arches_are_kin(arch, arches[ARCH_AARCH64])) {
        const char *title = format(arena, "assembly for %s", arch->title);
        leave_out(planner, unit.file, (LeftOut){LEFT_FOR_LANGUAGE, title});
        PUSH(arena, planner->plan->unread,
             (Unread){{unit.file}, format(arena, "%s is not read", title)});
        return;
    }
    PUSH(arena, unit.flags,
         format(arena, "-x%.*s", (int)strcspn(language->names, " "), language->names));
    strings_append(arena, &unit.flags,
                   strings_split(arena, language->flags ? language->flags : "", " "));
    const char *standard = flags->standard ? standard_for_clang(arena, flags->standard) : NULL;
    if (standard && !language->is_assembly && !strstr(standard, "++") == !language->is_cxx) {
        PUSH(arena, unit.flags, format(arena, "-std=%s", standard));
    }
    if (flags->sysroot && is_directory(flags->sysroot)) {
        PUSH(arena, unit.flags, format(arena, "--sysroot=%s", flags->sysroot));
    } else if (flags->sysroot) {
        planner_notice(planner, "the sysroot %s does not exist; this machine's headers stand in",
                       flags->sysroot);
    }
    EACH (flag, flags->parsing) {
        add_parsing_flag(planner, &unit.flags, *flag);
    }
    unit.assembler_flags = flags->assembler;
    unit.is_target_assumed |= unit.is_crossing;
    Arena scratch = {0};
    const char *key = format(
        &scratch, "%s\n%s\n%s\n%s\n%s", unit.file, unit.target ? unit.target : "",
        strings_join(&scratch, unit.flags, "\n"), strings_join(&scratch, unit.gcc_flags, "\n"),
        strings_join(&scratch, unit.assembler_flags, "\n"));
    UnitList *units = &planner->plan->units;
    const size_t *index = map_get(&planner->seen_units, key);
    if (index) {
        Unit *same = &units->items[*index];
        same->library = equal(same->library, unit.library) ? same->library : NULL;
        same->repeats += !equal(same->output, unit.output);
    } else {
        map_put(arena, &planner->seen_units, key, arena_copy(arena, &units->count, sizeof *index));
        PUSH(arena, *units, unit);
    }
    arena_close(&scratch);
}

/* The target's flags, with what the policy allows in this file wherever the target can have it. */
static MachineFlags machine_for(Planner *planner, const Target *target, const char *file) {
    Arena *arena = planner->arena;
    const Policy *policy = &planner->settings->policy;
    FeatureSet allowed = 0;
    EACH (allowance, policy->allowances) {
        allowed |= path_matches_any(policy->root, allowance->paths, file)
                       ? allowance->features.on[target->arch->id]
                       : 0;
    }
    StringList plain = {0};
    EACH (flag, target->flags) {
        PUSH(arena, plain, copy_string(arena, *flag));
    }
    MachineFlags best = flags_read(arena, plain, "/").machine;
    FeatureSet added = 0;
    for (FeatureSet rest = allowed & ~target->features; rest; rest &= rest - 1) {
        FeatureSet wanted = added | (rest & -rest);
        const char *more = target->arch->flags_adding(arena, target, wanted);
        StringList words = strings_split(arena, more ? more : "", " ");
        StringList all = {0};
        strings_append(arena, &all, plain);
        strings_append(arena, &all, words);
        MachineFlags machine = flags_read(arena, all, "/").machine;
        const char *error = NULL;
        const Target *richer =
            target_from_flags(planner->prober, machine_flags(arena, &machine, false), &error);
        if (richer && (richer->features & wanted) == wanted) {
            best = machine;
            added = wanted;
        }
    }
    return best;
}

static void keep_mode_switches(Arena *arena, const Arch *arch, StringList own,
                               MachineFlags *machine) {
    StringList switches = {0};
    EACH (flag, own) {
        if (arch->mode_switches && is_among(*flag, arch->mode_switches)) {
            PUSH(arena, switches, *flag);
        }
    }
    strings_append(arena, &switches, machine->switches);
    machine->switches = switches;
}

/* The architecture whose kin alone may check the file, or NULL if any may. */
static const Arch *arch_bound_to(Planner *planner, const DatabaseEntry *entry, const Flags *flags,
                                 const Language *language) {
    if (language->arch) {
        return arch_named(language->arch);
    }
    const Arch *own =
        entry || machine_arch(&planner->typed.machine) ? machine_arch(&flags->machine) : NULL;
    return own || !entry || !entry->file || planner->is_named ? own : arches[0];
}

static bool has_target_for(const Planner *planner, const Arch *bound) {
    EACH (named, planner->targets) {
        if (!bound || arches_are_kin(bound, named->target->arch)) {
            return true;
        }
    }
    return false;
}

static void add_for_each_target(Planner *planner, const DatabaseEntry *entry, Unit unit,
                                const Flags *own, const Language *language) {
    Arena *arena = planner->arena;
    const Arch *bound = arch_bound_to(planner, entry, own, language);
    bool is_wanted = false;
    EACH (named, planner->targets) {
        if (bound && !arches_are_kin(bound, named->target->arch)) {
            continue;
        }
        Fit fit = entry_fit(planner, entry, unit.file, named);
        is_wanted |= fit != FIT_ELSEWHERE;
        if (fit == FIT_ELSEWHERE ||
            settings_exclude_for(planner->settings, named->name, named->target->arch, unit.file)) {
            continue;
        }
        if (fit == FIT_NEVER) {
            leave_out(planner, unit.file,
                      (LeftOut){LEFT_FOR_ARCHITECTURE, language->title, named->name});
            continue;
        }
        unit.is_crossing = fit == FIT_CROSSING;
        Flags flags = *own;
        flags.machine = machine_for(planner, named->target, unit.file);
        keep_mode_switches(arena, named->target->arch, own->machine.switches, &flags.machine);
        if (!equal(machine_triple(arena, &own->machine), machine_triple(arena, &flags.machine))) {
            flags.sysroot = NULL;
        }
        unit.target = named->name;
        unit.flags = machine_flags(arena, &flags.machine, false);
        unit.gcc_flags = flags.machine.originals;
        add_unit(planner, unit, &flags, language);
    }
    if (!is_wanted) {
        PUSH(arena, planner->unserved, (Unserved){unit.file, language->title});
    }
}

static void add_for_each_device(Planner *planner, Unit unit, Flags flags,
                                const Language *language) {
    Arena *arena = planner->arena;
    StringList processors = offload_processors(arena, &flags);
    if (!processors.count) {
        planner_notice(planner,
                       "%s files with no --offload-arch are checked for %s, as Clang "
                       "compiles them; --for chooses others",
                       language->title, language->usual_device);
        PUSH(arena, processors, language->usual_device);
    }
    EACH (processor, processors) {
        if (!settings_exclude_for(planner->settings, *processor, arch_named(language->arch),
                                  unit.file)) {
            unit.target = flags.machine.mcpu = *processor;
            unit.flags = machine_flags(arena, &flags.machine, false);
            add_unit(planner, unit, &flags, language);
        }
    }
}

static void add_units(Planner *planner, const DatabaseEntry *entry, Unit unit, const Flags *flags,
                      const Language *language) {
    Arena *arena = planner->arena;
    const Arch *bound = arch_bound_to(planner, entry, flags, language);
    if (has_target_for(planner, bound)) {
        add_for_each_target(planner, entry, unit, flags, language);
        return;
    }
    if (planner->targets.count) {
        planner_notice(planner, "--for names no target of %s, whose files keep their own flags",
                       bound->title);
    }
    if (language->usual_device) {
        add_for_each_device(planner, unit, *flags, language);
        return;
    }
    if (equal(flags->machine.march, "native") || equal(flags->machine.mcpu, "native")) {
        planner_notice(planner, "-march=native and -mcpu=native name no Arm CPU here and are "
                                "ignored; --for=CPU chooses one");
    }
    const Arch *arch = arch_of_triple(machine_triple(arena, &flags->machine));
    if (!settings_exclude_for(planner->settings, NULL, arch, unit.file)) {
        unit.flags = machine_flags(arena, &flags->machine, unit.is_built_by_gcc);
        unit.gcc_flags = flags->machine.originals;
        add_unit(planner, unit, flags, language);
    }
}

/* Most files of a GPU's language have no vector code for their host, and are spared this pass. */
static void add_host_units(Planner *planner, const DatabaseEntry *entry, Unit unit, Flags flags,
                           const Language *language) {
    if (!skim_reaches_neon(&planner->skimmer, unit.file, flags.parsing)) {
        return;
    }
    Language host = *language;
    host.arch = host.usual_device = NULL;
    host.flags = HOST_PASS_FLAG;
    flags.machine = flags.host;
    flags.machine.triple = machine_triple(planner->arena, &flags.host);
    add_units(planner, entry, unit, &flags, &host);
}

/* A kernel in a language that many GPUs share is checked only for a GPU that we know. */
static bool lacks_device(Planner *planner, const char *file, const Flags *flags,
                         const Language *language) {
    const Arch *arch = language->arch ? arch_named(language->arch) : NULL;
    if (!arch || arch == machine_arch(&flags->machine) || has_target_for(planner, arch)) {
        return false;
    }
    if (planner->is_named) {
        planner_refuse(planner, file,
                       format(planner->arena,
                              "%s is checked for %s only; name a GPU with --for or -- -mcpu",
                              language->title, arch->title));
    } else {
        leave_out(planner, file, (LeftOut){LEFT_FOR_LANGUAGE, language->title});
    }
    return true;
}

/* Code in a language that we do not read matters only if it may be for Arm's vector units. */
static void count_other_language(Planner *planner, const char *file, const Language *language,
                                 const Flags *flags, bool is_foreign) {
    bool is_assembly = language && language->id == LANGUAGE_OTHER_ASSEMBLY;
    if (language && (is_assembly ? !is_foreign && skim_is_arm_assembly(file)
                                 : skim_reaches_neon(&planner->skimmer, file, flags->parsing))) {
        PUSH(planner->arena, planner->plan->unread,
             (Unread){{file},
                      format(planner->arena, "it may hold Arm code, and neoncheck does not read %s",
                             language->title),
                      "check its object file with --baseline, and exclude the source",
                      true});
    }
}

bool planner_add(Planner *planner, const char *file, const Buffer *text,
                 const DatabaseEntry *entry) {
    Arena *arena = planner->arena;
    bool is_own = entry && equal(entry->file, file);
    bool is_borrowed = entry && entry->file && !is_own;
    const char *foreign = NULL;
    Flags flags = entry ? entry_flags(planner, entry, &foreign) : planner->configured;
    if (is_borrowed && !(offloaded_language(entry->file, NULL, &flags) &&
                         (is_header(file) || is_cxx_file(file)))) {
        flags.language = NULL;
    }
    const Language *listed = is_own ? language_of(file, text, &flags, true) : NULL;
    if (is_own && !(listed && listed->is_checked)) {
        leave_out(planner, file,
                  (LeftOut){LEFT_FOR_LANGUAGE, listed ? listed->title : "an unknown language"});
        count_other_language(planner, file, listed, &flags, foreign != NULL);
        return false;
    }
    flags = with_typed_flags(planner, flags);
    bool leans_to_cxx =
        is_borrowed ? is_header(file) && is_cxx_file(entry->file) : flags.has_cxx_driver;
    /* -x after "--" turns assembly into C only if the file is named, and has no entry. */
    const Language *usual = is_own ? listed : planner->is_named ? NULL : language_of_file(file);
    const Language *language =
        usual && usual->is_assembly ? usual : language_of(file, text, &flags, leans_to_cxx);
    if (!language || !language->is_checked) {
        return false;
    }
    if (language->usual_device) {
        flags_turn_to_device(&flags, language);
        foreign = NULL;
    }
    if (lacks_device(planner, file, &flags, language)) {
        return true;
    }
    const char *defect =
        text ? text_defect(arena, text->bytes, text->size) : file_defect(arena, file);
    /* Assembly that cannot be read is left out, unless the user gave just that file. */
    bool is_optional = language->is_assembly && (is_own || !planner->is_named);
    if ((defect || flags.unread_file) && is_optional) {
        leave_out(planner, file, (LeftOut){LEFT_UNREAD, language->title});
        PUSH(arena, planner->plan->unread,
             (Unread){{file},
                      defect ? defect : "its response file cannot be read",
                      .may_hide_feature = true});
        return true;
    }
    if (defect || flags.unread_file) {
        planner_refuse(planner, file,
                       defect ? defect
                              : format(arena, "cannot read its response or configuration file %s",
                                       flags.unread_file));
        return true;
    }
    if (foreign) {
        planner->retargeted_from = foreign;
        planner->retargeted_database = entry->file ? entry->database : planner->plan->database;
    }
    if (is_own && foreign && !text && skim_needs_x86(&planner->skimmer, file, flags.parsing)) {
        leave_out(planner, file, (LeftOut){LEFT_FOR_X86, language->title});
        if (planner->is_named) {
            PUSH(arena, planner->plan->unread,
                 (Unread){{file}, "it always includes x86's intrinsics, so it is not Arm code"});
        }
        return true;
    }
    Unit unit = {.file = file,
                 .directory = entry && is_directory(entry->directory) ? entry->directory
                                                                      : planner->directory,
                 .is_built_by_gcc = entry && entry->compiler && is_gcc(entry->compiler) &&
                                    !flags.machine.apple_arch};
    unit.gcc_major = unit.is_built_by_gcc ? gcc_major_of(entry->compiler) : 0;
    unit.output = is_own ? entry_output(entry) : NULL;
    unit.library = is_own ? entry_library(arena, entry) : NULL;
    unit.may_not_parse =
        is_optional || (language->needs_sdk && !planner->is_named &&
                        !skim_reaches_neon(&planner->skimmer, file, flags.parsing));
    unit.is_target_assumed = is_own ? foreign != NULL : is_optional;
    unit.may_lack_headers = language->arch && !planner->is_named;
    add_units(planner, entry, unit, &flags, language);
    if (language->usual_device) {
        add_host_units(planner, entry, unit, flags, language);
    }
    return true;
}
