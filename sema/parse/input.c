#include "sema/parse/input.h"

#include "build_info.h"
#include "builtins/arch/amdgpu/hip.h"
#include "sema/parse/compilers/disguise.h"
#include "sema/parse/precompile/prefix.h"
#include "support/text.h"
#include "support/words.h"

static StringList parser_flags(Arena *arena, const Pass *pass) {
    StringList flags = {0};
    if (pass->is_strict) {
        PUSH(arena, flags,
             "-flax-vector-conversions=none"); /* unless the unit's flags permit them */
    }
    EACH (flag, pass->unit->flags) {
        /* A precompiled header has these already, and may since have undone them. */
        if (!(pass->prefix || pass->library) || !is_among(*flag, "-D* -U*")) {
            PUSH(arena, flags, *flag);
        }
    }
    if (pass->prefix || pass->library) {
        strings_append(arena, &flags, prefix_macro_flags(arena, pass));
    }
    const Arch *arch = pass->target->arch;
    flags = arch->adapt_flags ? arch->adapt_flags(arena, pass->target, flags) : flags;
    flags = strings_contain(flags, HOST_PASS_FLAG) ? hip_host_flags(arena, flags) : flags;
    PUSH(arena, flags, "-resource-dir=" NEONCHECK_RESOURCE_DIR);
    /* -Wno-everything also lifts the errors that older compilers only warned about. */
    static const char *const ours[] = {"-fno-spell-checking", "-ferror-limit=0",
                                       "-Wno-everything",     "-Wimplicit-function-declaration",
                                       "-Wmacro-redefined",   "-Wdate-time"};
    for (size_t index = 0; index < COUNT_OF(ours); index++) {
        PUSH(arena, flags, ours[index]);
    }
    strings_append(arena, &flags, strings_split(arena, arch->parser_flags, " "));
    if (pass->compiler == AS_GCC) {
        PUSH(arena, flags, "-Wignored-attributes");
    }
    return flags;
}

static void force_include(Arena *arena, Buffer header, StringList *flags, BufferList *buffers) {
    if (header.size) {
        PUSH(arena, *buffers, header);
        PUSH(arena, *flags, "-include");
        PUSH(arena, *flags, header.path);
    }
}

ParserInput parser_input(Arena *arena, const Pass *pass, BufferList headers, BufferList forced) {
    StringList flags = {0};
    BufferList buffers = {0};
    EACH (buffer, pass->checks->buffers) {
        PUSH(arena, buffers, *buffer);
    }
    EACH (header, headers) {
        PUSH(arena, buffers, *header);
    }
    if (pass->compiler != AS_CLANG) {
        disguise_add(arena, pass, &flags, &buffers);
    }
    if (pass->is_prefix) {
        PUSH(arena, flags, "-Xclang");
        PUSH(arena, flags, "-fpch-instantiate-templates");
    }
    if (pass->prefix) {
        prefix_add_flags(arena, pass->prefix, pass->prefix_size, &flags);
    } else if (pass->library) {
        prefix_add_flags(arena, pass->library, 0, &flags);
    }
    EACH (header, forced) {
        force_include(arena, *header, &flags, &buffers);
    }
    strings_append(arena, &flags, parser_flags(arena, pass));
    return (ParserInput){flags, buffers};
}
