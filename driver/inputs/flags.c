#include "driver/inputs/flags.h"

#include "builtins/arch/arch.h"
#include "driver/inputs/flag_wrappers.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>
#include <unistd.h>

static const char kept_flags[] =
    "-O -O0 -O1 -O2 -O3 -Os -Oz -Og -pthread -trigraphs -undef -nostdinc++ -fpermissive "
    "-ffreestanding -fhosted -fno-builtin-* -ftemplate-depth=* -fconstexpr-depth=* "
    "-fconstexpr-steps=* -fbracket-depth=* -fgnuc-version=* -flax-vector-conversions=none "
    "-flax-vector-conversions=integer -flax-vector-conversions=all -stdlib=libc++ "
    "-stdlib=libstdc++ -Wno-pointer-sign -Wno-incompatible-pointer-types "
    "-Wno-implicit-function-declaration -Wno-c++11-narrowing -nogpuinc -cl-std=* "
    "-cl-no-stdinc -cl-fast-relaxed-math -cl-finite-math-only -fvisibility=hidden "
    "-fvisibility=default";

/* Each is kept as -fNAME and as -fno-NAME. */
static const char kept_switches[] =
    "signed-char unsigned-char short-enums short-wchar exceptions cxx-exceptions rtti builtin "
    "fast-math finite-math-only math-errno gnu89-inline gnu-keywords asm ms-extensions declspec "
    "blocks char8_t operator-names dollars-in-identifiers aligned-new aligned-allocation "
    "objc-arc objc-weak objc-exceptions sized-deallocation access-control delayed-template-parsing "
    "lax-vector-conversions gpu-rdc gpu-defer-diag gpu-allow-device-init";

static const char x86_flags[] =
    "-m32 -m64 -mx32 -mmmx -msse* -mssse3 -mavx* -mfma* -mf16c -mbmi* -mlzcnt -mpopcnt -maes "
    "-mpclmul -msha -mvaes -mvpclmulqdq -mgfni -madx -mxop -mxsave* -mmovbe -mcx16 -mrdrnd "
    "-mrdseed -mcrc32 -mamx* -mfpmath=* -mno-sse* -mno-ssse3 -mno-avx* -mno-mmx -mno-fma*";

/* Dropped together with the word that follows. */
static const char dropped_with_value[] =
    "-o -MF -MT -MQ -MJ -B -L -l -T -u -z -e -A -G -Xlinker -Xassembler -Xanalyzer -Xarch_* -mllvm "
    "--param --config -specs -wrapper -aux-info -dumpdir -dumpbase -dumpbase-ext -framework "
    "-resource-dir -working-directory -gcc-toolchain -ivfsoverlay -iprefix -iwithprefix "
    "-iwithprefixbefore -imultilib -imultiarch -serialize-diagnostics --serialize-diagnostics "
    "-dependency-file -index-store-path -load -plugin -add-plugin -plugin-arg-*";

typedef struct {
    Arena *arena;
    StringList words;
    size_t next;
    const char *directory;
    Flags flags;
} FlagReader;

static const char *next_word(FlagReader *reader, const char *option) {
    if (reader->next < reader->words.count) {
        return reader->words.items[reader->next++];
    }
    reader->flags.unfinished = option;
    return "";
}

/* The value of "-Ivalue", "-I value", "--name=value" or "--name value"; NULL for other words. */
static const char *value_of(FlagReader *reader, const char *word, const char *option) {
    const char *value = after_prefix(word, option);
    if (!value || !*value) {
        return value ? next_word(reader, option) : NULL;
    }
    if (starts_with(option, "--") || is_among(option, "-target -arch -target-*")) {
        return strchr("= ", value[0]) ? value + 1 : NULL;
    }
    return value + strspn(value, " ");
}

static void keep(FlagReader *reader, const char *flag) {
    PUSH(reader->arena, reader->flags.parsing, flag);
}

static const char *absolute(const FlagReader *reader, const char *path) {
    return path_join(reader->arena, reader->directory, path);
}

static bool has_precompiled_twin(Arena *arena, const char *header) {
    return access(format(arena, "%s.gch", header), F_OK) == 0 ||
           access(format(arena, "%s.pch", header), F_OK) == 0;
}

static void keep_forced_include(FlagReader *reader, const char *option, const char *name) {
    /* A name that the directory lacks is sought along the include path. */
    const char *path = is_regular_file(absolute(reader, name)) ? absolute(reader, name) : name;
    if (strings_contain(reader->flags.parsing, path)) {
        return;
    }
    /* Clang's driver would load the twin, which another compiler made, in the header's place. */
    bool bypasses_driver = has_precompiled_twin(reader->arena, absolute(reader, name));
    const char *words[] = {"-Xclang", option, "-Xclang", path};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (bypasses_driver || i % 2 == 1) {
            keep(reader, words[i]);
        }
    }
}

static bool read_forced_include(FlagReader *reader, const char *word) {
    const char *value = value_of(reader, word, "-include-pch");
    if (value) {
        const char *extension = strrchr(value, '.');
        value = copy_bytes(reader->arena, value, extension ? (size_t)(extension - value) : 0);
        if (is_regular_file(absolute(reader, value))) {
            keep_forced_include(reader, "-include", value);
        }
        return true;
    }
    static const char *const options[] = {"-include", "--include", "-imacros", "--imacros"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        value = value_of(reader, word, options[i]);
        if (value) {
            keep_forced_include(reader, options[i - i % 2], value);
            return true;
        }
    }
    return false;
}

static bool read_preprocessor_option(FlagReader *reader, const char *word) {
    static const struct {
        const char *option, *spelling;
        bool is_path;
    } options[] = {
        {"-D", "-D", false},
        {"-U", "-U", false},
        {"--define-macro", "-D", false},
        {"--undefine-macro", "-U", false},
        {"-I", "-I", true},
        {"--include-directory", "-I", true},
        {"-iquote", "-iquote", true},
        {"-isystem", "-isystem", true},
        {"-cxx-isystem", "-cxx-isystem", true},
        {"-idirafter", "-idirafter", true},
        {"-iframework", "-iframework", true},
        {"-F", "-F", true},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *value = value_of(reader, word, options[i].option);
        if (!value) {
            continue;
        }
        /* Joined to an empty value, the option would swallow the next flag. */
        if (*value && !equal(value, "-")) {
            bool is_relative = options[i].is_path && value[0] != '='; /* "=" is the sysroot */
            keep(reader, format(reader->arena, "%s%s", options[i].spelling,
                                is_relative ? absolute(reader, value) : value));
        }
        return true;
    }
    return read_forced_include(reader, word);
}

/* Options of which the last one given holds. */
static bool read_setting(FlagReader *reader, const char *word) {
    Flags *flags = &reader->flags;
    MachineFlags *machine = &flags->machine;
    const struct {
        const char *option, **setting;
    } options[] = {
        {"-x", &flags->language},
        {"-std=", &flags->standard},
        {"--std", &flags->standard},
        {"--sysroot", &flags->sysroot},
        {"-isysroot", &flags->sysroot},
        {"--target", &machine->triple},
        {"-target", &machine->triple},
        {"-march=", &machine->march},
        {"-mcpu=", &machine->mcpu},
        {"-mfpu=", &machine->mfpu},
        {"-mfloat-abi=", &machine->float_abi},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        bool is_empty = ends_with(word, "=") && equal(word, options[i].option);
        const char *value = is_empty ? "" : value_of(reader, word, options[i].option);
        if (value) {
            *options[i].setting = value;
            return true;
        }
    }
    return false;
}

static bool is_machine_switch(const char *word) {
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        if (is_among(word, arches[id]->switches)) {
            return true;
        }
    }
    return false;
}

static bool read_machine_flag(FlagReader *reader, const char *word) {
    MachineFlags *machine = &reader->flags.machine;
    const char *arch = value_of(reader, word, "-arch");
    const char *feature = value_of(reader, word, "-target-feature");
    if (is_among(word, x86_flags)) {
        machine->has_x86_flags = true;
    } else if (is_machine_switch(word)) {
        PUSH(reader->arena, machine->switches, word);
    } else if (is_among(word, "-mbig-endian -mlittle-endian")) {
        machine->byte_order = word;
    } else if (arch) {
        /* A universal build names several. */
        if (!machine->apple_arch || !arch_of_triple(machine->apple_arch)) {
            machine->apple_arch = arch;
        }
    } else if (feature) {
        const char *words[] = {"-Xclang", "-target-feature", "-Xclang", feature};
        for (size_t i = 0; i < COUNT_OF(words) && is_among(feature, "+* -*"); i++) {
            PUSH(reader->arena, machine->switches, words[i]);
        }
    } else {
        return false;
    }
    return true;
}

static bool read_offload_flag(FlagReader *reader, const char *word) {
    static const char *const options[] = {"--offload-arch", "--amdgpu-target", "--cuda-gpu-arch",
                                          "--no-offload-arch", "--no-cuda-gpu-arch"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *value = value_of(reader, word, options[i]);
        StringList names = strings_split(reader->arena, value ? value : "", ",");
        EACH (name, names) {
            PUSH(reader->arena, reader->flags.offload_changes,
                 format(reader->arena, "%c%s", starts_with(word, "--no-") ? '-' : '+', *name));
        }
        if (value) {
            return true;
        }
    }
    const char *root =
        value_of(reader, word, starts_with(word, "--hip") ? "--hip-path" : "--rocm-path");
    if (root) {
        keep(reader, format(reader->arena, "-idirafter%s/include", absolute(reader, root)));
    }
    return root != NULL;
}

static bool is_kept(const char *word) {
    const char *name = after_prefix(word, starts_with(word, "-fno-") ? "-fno-" : "-f");
    return is_among(word, kept_flags) || (name && is_among(name, kept_switches));
}

static void read_word(FlagReader *reader, const char *word) {
    /* Most of a database's words are these, and the lists below are long. */
    if (is_among(word, "-D* -I*") && read_preprocessor_option(reader, word)) {
        return;
    }
    if (is_among(word, dropped_with_value)) {
        next_word(reader, word);
        return;
    }
    if (starts_with(word, "-m") && !is_among(word, x86_flags)) {
        PUSH(reader->arena, reader->flags.machine.originals, word);
    }
    if (is_kept(word)) {
        keep(reader, word);
    } else if (word[0] == '@') {
        /* CMake writes its module maps only while it builds. */
        reader->flags.unread_file =
            ends_with(word, ".modmap") ? reader->flags.unread_file : word + 1;
    } else if (equal(word, "--driver-mode=g++")) {
        reader->flags.has_cxx_driver = true;
    } else if (!read_machine_flag(reader, word) && !read_setting(reader, word) &&
               !read_preprocessor_option(reader, word) && !read_offload_flag(reader, word)) {
        PUSH(reader->arena, reader->flags.dropped, word);
    }
}

static void read_words(FlagReader *reader, StringList words) {
    reader->words = words;
    for (reader->next = 0; reader->next < words.count;) {
        read_word(reader, words.items[reader->next++]);
    }
}

/* What the assembler is handed, with each option joined to its value. */
static StringList assembler_flags(const FlagReader *reader, StringList arguments) {
    Arena *arena = reader->arena;
    StringList words = {0};
    EACH (word, arguments) {
        if (starts_with(*word, "-Wa,")) {
            strings_append(arena, &words, strings_split(arena, *word + strlen("-Wa,"), ","));
        } else if (is_among(*word, "-mimplicit-it=* -ffixed-x18 -ffixed-r9 -fno-integrated-as "
                                   "-no-integrated-as") ||
                   (word > arguments.items && equal(word[-1], "-Xassembler"))) {
            PUSH(arena, words, equal(*word, "-no-integrated-as") ? "-fno-integrated-as" : *word);
        }
    }
    FlagReader inner = {arena, words, 0, reader->directory};
    StringList flags = {0};
    while (inner.next < words.count) {
        const char *word = words.items[inner.next++];
        const char *folder = value_of(&inner, word, "-I");
        const char *symbol = value_of(&inner, word + starts_with(word, "--"), "-defsym");
        PUSH(arena, flags,
             folder   ? format(arena, "-I%s", absolute(reader, folder))
             : symbol ? format(arena, "-defsym=%s", symbol + (*symbol == '='))
                      : word);
    }
    return flags;
}

Flags flags_read(Arena *arena, StringList arguments, const char *directory) {
    StringList direct = {0};
    StringList wrapped = {0};
    flags_unwrap(arena, arguments, &direct, &wrapped);
    FlagReader reader = {.arena = arena, .directory = directory};
    read_words(&reader, direct);
    StringList dropped = reader.flags.dropped; /* the later stages have flags of their own */
    read_words(&reader, wrapped);
    reader.flags.dropped = dropped;
    Flags *flags = &reader.flags;
    flags->assembler = assembler_flags(&reader, direct);
    flags->sysroot = flags->sysroot && *flags->sysroot ? absolute(&reader, flags->sysroot) : NULL;
    return *flags;
}

static const char *last_given(const char *earlier, const char *later) {
    return later ? later : earlier;
}

static StringList concatenated(Arena *arena, StringList earlier, StringList later) {
    StringList both = {0};
    strings_append(arena, &both, earlier);
    strings_append(arena, &both, later);
    return both;
}

Flags flags_joined(Arena *arena, const Flags *earlier, const Flags *later) {
    const MachineFlags *old = &earlier->machine;
    const MachineFlags *new = &later->machine;
    return (Flags){
        .parsing = concatenated(arena, earlier->parsing, later->parsing),
        .assembler = concatenated(arena, earlier->assembler, later->assembler),
        .language = last_given(earlier->language, later->language),
        .standard = last_given(earlier->standard, later->standard),
        .sysroot = last_given(earlier->sysroot, later->sysroot),
        .has_cxx_driver = earlier->has_cxx_driver || later->has_cxx_driver,
        .machine = {.triple = last_given(old->triple, new->triple),
                    .apple_arch = last_given(old->apple_arch, new->apple_arch),
                    .march = last_given(old->march, new->march),
                    .mcpu = last_given(old->mcpu, new->mcpu),
                    .mfpu = last_given(old->mfpu, new->mfpu),
                    .float_abi = last_given(old->float_abi, new->float_abi),
                    .byte_order = last_given(old->byte_order, new->byte_order),
                    .switches = concatenated(arena, old->switches, new->switches),
                    .originals = concatenated(arena, old->originals, new->originals)},
        .host = later->host.triple || later->host.march || later->host.mcpu ? later->host
                                                                            : earlier->host,
        .offload_changes =
            later->offload_changes.count ? later->offload_changes : earlier->offload_changes,
        .unread_file = last_given(earlier->unread_file, later->unread_file),
    };
}
