#include "sema/parse/stand_ins/stand_ins.h"

#include "build_info.h"
#include "builtins/families/neon/intrinsics.h"
#include "support/text.h"

#include <string.h>

#define HEADER_FOLDER NEONCHECK_RESOURCE_DIR "/include/"

const Header *header_at(const char *path) {
    return header_named(after_prefix(path, HEADER_FOLDER));
}

const Header *header_named(const char *name) {
    EACH_FAMILY(family, NULL) {
        for (size_t index = 0; name && family->catalog && index < family->catalog->header_count;
             index++) {
            if (equal(family->catalog->headers[index].name, name)) {
                return &family->catalog->headers[index];
            }
        }
    }
    return NULL;
}

static void add_macro(Text *text, const Intrinsic *intrinsic) {
    const char *openings[] = {"#define ", ") " MACRO_PREFIX};
    for (size_t index = 0; index < COUNT_OF(openings); index++) {
        text_add(text, openings[index]);
        text_add(text, intrinsic->name);
        text_add(text, "(");
        for (unsigned parameter = 0; parameter < intrinsic->parameter_count; parameter++) {
            char name[] = {',', (char)('a' + parameter), '\0'};
            text_add(text, parameter ? name : name + 1);
        }
    }
    text_add(text, ")\n");
}

static void add_immediate_tests(Text *text, const Pass *pass, const Intrinsic *intrinsic) {
    const Registry *registry = family_registry(&family_neon, pass->checks->registry);
    for (unsigned index = 0; index < intrinsic->parameter_count; index++) {
        if (!intrinsic->parameters[index].is_immediate) {
            continue;
        }
        const char *subject = format(text->arena, "argument %u of %s", index + 1, intrinsic->name);
        text_printf(text, " __attribute__((__enable_if__(__%u==__%u,\"%s must be constant\")))",
                    index, index, subject);
        Range range;
        if (intrinsic_range(registry, intrinsic, index, &range)) {
            text_printf(text,
                        " __attribute__((__enable_if__(__%u>=%d&&__%u<=%d&&(__%u- %d)%%%d==0,"
                        "\"%s must be from %d to %d%s\")))",
                        index, range.low, index, range.high, index, range.low,
                        range.step ? range.step : 1, subject, range.low, range.high,
                        range.step ? format(text->arena, ", in steps of %d", range.step) : "");
        }
    }
}

static void add_prototype(StandIn *stand_in, Text *text, const Pass *pass,
                          const Intrinsic *intrinsic, bool is_macro) {
    PUSH(text->arena, stand_in->prototypes, (Prototype){(unsigned)text->size, intrinsic});
    /* Were it not inline, each unit would load it from a prefix, to see whether it is unused. */
    text_add(text, "static __inline__ ");
    text_add(text, intrinsic->is_overloaded ? "__attribute__((__overloadable__)) " : "");
    text_add(text, intrinsic->result);
    text_add(text, is_macro ? " " MACRO_PREFIX : " ");
    text_add(text, intrinsic->name);
    text_add(text, "(");
    for (unsigned index = 0; index < intrinsic->parameter_count; index++) {
        const char *type = intrinsic->parameters[index].type;
        text_add(text, index ? "," : "");
        /* A macro takes any pointer. The pointer-type rule judges it. */
        text_add(text, is_macro && strchr(type, '*') ? "const volatile void*" : type);
        if (pass->is_strict) {
            text_printf(text, " __%u", index);
        }
    }
    text_add(text, intrinsic->parameter_count ? ")" : "void)");
    /* In the IR, the label tells which of its name's rows a call chose. */
    if (intrinsic->is_overloaded) {
        text_printf(text, " __asm__(\"%s.%td\")", intrinsic->name,
                    intrinsic - catalog_find(intrinsic->header->family->catalog, intrinsic->name,
                                             strlen(intrinsic->name)));
    }
    if (pass->is_strict && intrinsic->header->family == &family_neon) {
        add_immediate_tests(text, pass, intrinsic);
    }
    text_add(text, ";\n");
    if (is_macro) {
        add_macro(text, intrinsic);
    }
}

static void switch_condition(Text *text, const char *from, const char *to) {
    if (!equal(from, to)) {
        text_add(text, *from ? "#endif\n" : "");
        if (*to) {
            text_printf(text, "#if %s\n", to);
        }
    }
}

static bool is_as_gcc(const Pass *pass, const Family *family) {
    return pass->compiler == AS_GCC && family->is_in_gcc_model;
}

static void add_intrinsics(StandIn *stand_in, Text *text, const Pass *pass,
                           const Selection *selection) {
    const Family *family = stand_in->header->family;
    const Arch *arch = pass->target->arch;
    const char *condition = "";
    if (family->catalog->unpack && !selection->is_used[family->id]) {
        return;
    }
    catalog_unpacked(family->catalog);
    EACH (first, *family->catalog) {
        if (!selection_has(selection, first) ||
            (first > family->catalog->items && equal(first[-1].name, first->name))) {
            continue;
        }
        const Intrinsic *intrinsic = definition_for(first, arch);
        if (is_as_gcc(pass, family)) {
            if (intrinsic && gcc_has_intrinsic(pass->gcc, pass->gcc_isa, intrinsic->name)) {
                add_prototype(stand_in, text, pass, intrinsic,
                              gcc_intrinsic_is_macro(pass->gcc, intrinsic->name));
            }
            continue;
        }
        for (; intrinsic; intrinsic = definition_for(catalog_next_definition(intrinsic), arch)) {
            if (intrinsic->header == stand_in->header) {
                switch_condition(text, condition, intrinsic->condition);
                condition = intrinsic->condition;
                add_prototype(stand_in, text, pass, intrinsic, intrinsic->is_macro);
            }
        }
    }
    switch_condition(text, condition, "");
}

static StandIn stand_in_for(Arena *arena, const Pass *pass, const Header *header,
                            const Selection *selection) {
    StandIn stand_in = {header};
    Text text = {.arena = arena};
    text_add(&text, header->prologue);
    const Header *main_header = header->family->catalog->headers;
    if (is_as_gcc(pass, header->family) && header != main_header) {
        /* GCC's main header includes the others, so its stand-in holds all the intrinsics. */
        text_printf(&text, "#include <%s>\n", main_header->name);
    } else {
        add_intrinsics(&stand_in, &text, pass, selection);
    }
    text_add(&text, header->epilogue);
    stand_in.text =
        (Buffer){format(arena, HEADER_FOLDER "%s", header->name), text.bytes, text.size};
    return stand_in;
}

StandInList stand_ins_for(Arena *arena, const Pass *pass, const Selection *selection) {
    StandInList stand_ins = {0};
    EACH_FAMILY(family, pass->target->arch) {
        for (size_t index = 0; family->catalog && index < family->catalog->header_count; index++) {
            PUSH(arena, stand_ins,
                 stand_in_for(arena, pass, &family->catalog->headers[index], selection));
        }
    }
    return stand_ins;
}
