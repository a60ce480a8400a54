#include "sema/parse/gcc_branches.h"

#include "build_info.h"
#include "sema/parse/compilers/disguise.h"
#include "support/text.h"

#include <string.h>

#define FOLDER MADE_UP_FOLDER "gcc/"
#define OPENING "#pragma clang system_header\n"

enum { USUAL_GCC = 14 };

static const char *const names[] = {
    "__clang__",         "__clang_major__", "__clang_minor__", "__clang_patchlevel__",
    "__clang_version__", "__llvm__",        "__GNUC__",        "__GNUC_MINOR__"};

static bool asks_for_compiler(const char *bytes, size_t size) {
    return memmem(bytes, size, "__clang", strlen("__clang")) ||
           memmem(bytes, size, "__GNUC", strlen("__GNUC")) ||
           memmem(bytes, size, "__llvm__", strlen("__llvm__"));
}

bool may_take_other_branches(const Parsed *parsed) {
    const Pass *pass = parsed->pass;
    const char *triple = pass->target->triple;
    /* On these systems, cc is Clang. */
    if (!pass->unit->is_built_by_gcc || pass->target->arch->has_only_clang ||
        strstr(triple, "apple") || strstr(triple, "android") || strstr(triple, "freebsd")) {
        return false;
    }
    EACH (file, parsed->files) {
        Buffer text = {0};
        if (file->source) {
            text = (Buffer){NULL, file->source->bytes, file->source->size};
        } else if (!file_read(parsed->arena, file->lines.path, &text)) {
            return true;
        }
        if (asks_for_compiler(text.bytes, text.size)) {
            return true;
        }
    }
    return false;
}

static const char *identity(Arena *arena, int gcc_major) {
    Text text = {.arena = arena};
    text_add(&text, OPENING);
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        text_printf(&text, "#undef %s\n", names[index]);
    }
    text_printf(&text, "#define __GNUC__ %d\n#define __GNUC_MINOR__ 2\n%s", gcc_major,
                gcc_builtins);
    /* Before 21, Clang refuses the name of a deallocator there. */
    text_add(&text, "#define __malloc__(...) __malloc__\n");
    return text_string(&text);
}

/* The libraries choose attributes and types by compiler in these headers, and must choose Clang's.
 */
static const char *shield(Arena *arena, const char *header) {
    Text text = {.arena = arena};
    text_add(&text, OPENING);
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        text_printf(&text, "#pragma push_macro(\"%s\")\n#undef %s\n", names[index], names[index]);
    }
    text_printf(&text,
                "#define __clang__ 1\n#define __clang_major__ %d\n#define __clang_minor__ 0\n"
                "#define __GNUC__ 4\n#define __GNUC_MINOR__ 2\n"
                "#if __has_include_next(<%s>)\n#include_next <%s>\n#endif\n"
                "#ifdef __GLIBC__\n#undef __GNUC_PREREQ\n"
                "#define __GNUC_PREREQ(major, minor) (((major) << 16) + (minor) <= 0x40002)\n"
                "#undef __glibc_clang_prereq\n"
                "#define __glibc_clang_prereq(major, minor) ((major) <= %d)\n#endif\n",
                NEONCHECK_CLANG_MAJOR, header, header, NEONCHECK_CLANG_MAJOR);
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        text_printf(&text, "#pragma pop_macro(\"%s\")\n", names[index]);
    }
    return text_string(&text);
}

static void add_header(Arena *arena, Checks *checks, const char *name, const char *text) {
    PUSH(arena, checks->buffers, (Buffer){format(arena, FOLDER "%s", name), text, strlen(text)});
}

Pass pass_through_gcc_branches(Arena *arena, Pass pass) {
    Unit *unit = arena_copy(arena, pass.unit, sizeof *unit);
    Checks *checks = arena_copy(arena, pass.checks, sizeof *checks);
    checks->buffers.capacity = 0; /* makes PUSH copy */
    int major = unit->gcc_major ? unit->gcc_major : USUAL_GCC;
    add_header(arena, checks, format(arena, "gcc-%d.h", major), identity(arena, major));
    const char *flags[] = {"-isystem" FOLDER, "-include", LAST(checks->buffers).path};
    static const char *const shielded[] = {"features.h", "bits/c++config.h"};
    for (size_t index = 0; index < COUNT_OF(shielded); index++) {
        add_header(arena, checks, shielded[index], shield(arena, shielded[index]));
    }
    unit->flags = (StringList){0};
    strings_append(arena, &unit->flags, (StringList){flags, COUNT_OF(flags)});
    strings_append(arena, &unit->flags, pass.unit->flags);
    pass.unit = unit;
    pass.checks = checks;
    return pass;
}
