#include "sema/parse/compilers/disguise.h"

#include "builtins/arch/arm/macros.h"
#include "sema/parse/compilers/msvc_disguise.h"
#include "sema/source/place.h"
#include "support/text.h"

#include <string.h>

/* The C library picks its attributes and float types by compiler, and must pick Clang's. It is
 * thus configured before the user's file can ask for anything, so it declares everything. */
static const char opening[] =
    "#pragma clang system_header\n"
    "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n"
    "#if __has_include(<features.h>)\n#include <features.h>\n#endif\n"
    "#if __has_include(<bits/floatn.h>)\n#include <bits/floatn.h>\n#endif\n"
    "#undef __clang__\n#undef __clang_major__\n#undef __clang_minor__\n"
    "#undef __clang_patchlevel__\n#undef __clang_version__\n"
    "#undef __llvm__\n#undef __GNUC__\n#undef __GNUC_MINOR__\n";

/* A shuffle has the type of its first operand, and depends on all of them. */
const char gcc_builtins[] =
    "#define __builtin_assoc_barrier(...) (__VA_ARGS__)\n"
    "#ifdef __cplusplus\n"
    "template <class V, class M> V __builtin_shuffle(V, M) throw();\n"
    "template <class V, class W, class M> V __builtin_shuffle(V, W, M) throw();\n"
    "#else\n"
    "void __gcc_shuffle(void *, ...);\n"
    "#define __builtin_shuffle(first, ...) __extension__({ __auto_type __shuffled = (first); "
    "__gcc_shuffle(&__shuffled, __VA_ARGS__); __shuffled; })\n"
    "#endif\n";

static void add_gcc_macros(Text *text, const Pass *pass) {
    text_add(text, gcc_builtins);
    text_printf(text, "#define __GNUC__ %d\n#define __GNUC_MINOR__ %s\n",
                gcc_release_major(pass->gcc),
                strings_split(text->arena, gcc_release_version(pass->gcc), ".").items[1]);
    for (size_t index = 0; index < arm_macro_count; index++) {
        if (!gcc_macro_follows_other_flags(pass->gcc, arm_macros[index])) {
            text_printf(text, "#undef %s\n", arm_macros[index]);
        }
    }
    StringList definitions = gcc_macros(text->arena, pass->gcc, pass->gcc_isa);
    EACH (definition, definitions) {
        int length = (int)strcspn(*definition, "=");
        text_printf(text, "#undef %.*s\n#define %.*s %s\n", length, *definition, length,
                    *definition, *definition + length + 1);
    }
    if (!gcc_has_type(pass->gcc, pass->gcc_isa, "__fp16")) {
        text_add(text, "typedef __fp16 " FP16_TYPEDEF ";\n#define __fp16 " FP16_TYPEDEF "\n");
    }
}

static void add_header(Arena *arena, BufferList *buffers, const char *name, const char *text) {
    PUSH(arena, *buffers, (Buffer){format(arena, MADE_UP_FOLDER "%s", name), text, strlen(text)});
}

void disguise_add(Arena *arena, const Pass *pass, StringList *flags, BufferList *buffers) {
    Text text = {.arena = arena};
    text_add(&text, opening);
    if (pass->compiler == AS_GCC) {
        add_gcc_macros(&text, pass);
    } else {
        msvc_add_macros(&text, pass);
        BufferList headers = msvc_headers(arena, pass);
        EACH (header, headers) {
            add_header(arena, buffers, header->path, header->bytes);
        }
        PUSH(arena, *flags, "-fms-extensions");
        PUSH(arena, *flags, "-isystem" MADE_UP_FOLDER);
    }
    add_header(arena, buffers, "disguise.h", text.bytes);
    if (!pass->prefix && !pass->library) {
        PUSH(arena, *flags, "-include");
        PUSH(arena, *flags, LAST(*buffers).path);
    }
}
