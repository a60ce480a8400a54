#include "sema/built/symbols.h"

#include <stdlib.h>
#include <string.h>

/* The C++ library's demangler, which no C header declares. */
char *cxa_demangle(const char *symbol, char *buffer, size_t *size,
                   int *status) __asm__("__cxa_demangle");

static void cut_parameters(char *name) {
    char *at = strrchr(name, ')');
    for (int depth = 0; at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) {
            *at = '\0';
            return;
        }
    }
}

/* Only a template's symbol has the type of its result. */
static const char *without_result(const char *name) {
    const char *start = name;
    int depth = 0;
    bool is_template = ends_with(name, ">");
    for (const char *at = name; is_template && *at && !starts_with(at, "operator"); at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        start = *at == ' ' && !depth ? at + 1 : start;
    }
    return start;
}

const char *symbol_demangled(Arena *arena, const char *symbol) {
    const char *plain = copy_bytes(arena, symbol, *symbol ? 1 + strcspn(symbol + 1, ".@") : 0);
    int status = 0;
    char *demangled = starts_with(plain, "_Z") ? cxa_demangle(plain, NULL, NULL, &status) : NULL;
    if (!demangled) {
        return plain;
    }
    cut_parameters(demangled);
    const char *name = copy_string(arena, without_result(demangled));
    free(demangled);
    return name;
}
