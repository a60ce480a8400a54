#include "sema/built/symbols.h"

#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BASE_36 "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* The C++ library's demangler, which no C header declares. */
char *cxa_demangle(const char *symbol, char *buffer, size_t *size,
                   int *status) __asm__("__cxa_demangle");

static void cut_parameters(char *name) {
    char *at = strrchr(name, ')');
    const char *scope = "(anonymous namespace";
    if (at && (size_t)(at - name) >= strlen(scope) && starts_with(at - strlen(scope), scope)) {
        return; /* a variable in it has no parameters */
    }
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

/* The end of the token at `at`, as far as it takes to tell a substitution from part of a name.
 * Other numbers than a name's length are those of literals, arrays, vectors and parameters. */
static const char *token_end(const char *at) {
    if (isdigit((unsigned char)*at)) {
        char *name = NULL;
        size_t length = strtoul(at, &name, 10);
        return name + strnlen(name, length);
    }
    if (*at == 'L' && islower((unsigned char)at[1])) {
        return at + strcspn(at, "E");
    }
    const char *number = at + (starts_with(at, "Dv") ? 2 : 1);
    const char *end = number + strspn(number, *at == 'S' ? BASE_36 : "0123456789");
    return *end == '_' && strchr("SATDtp", *at) ? end + 1 : at + 1;
}

/* Puts "..." for each substitution that stands for a whole type, after the first `kept`. Neither
 * is a candidate for substitution, so the others keep their numbers. */
static const char *abridged(Arena *arena, const char *symbol, size_t kept) {
    Text text = {.arena = arena};
    size_t count = 0;
    for (const char *at = symbol, *end = NULL; *at; at = end) {
        end = token_end(at);
        bool is_type = *at == 'S' && end[-1] == '_' && *end != 'I' && at[-1] != 'N' &&
                       !isdigit((unsigned char)*end);
        bool is_cut = is_type && ++count > kept;
        text_add_bytes(&text, is_cut ? "z" : at, is_cut ? 1 : (size_t)(end - at));
    }
    return text_string(&text);
}

/* Each substitution may double a name, as in an expression template. So they are let in a few at a
 * time, and a name that is already too long to read is left without the rest. */
static char *demangle_within_bounds(const char *symbol) {
    enum { FIRST_KEPT = 10, READABLE = 16 * 1024, LONGEST = 16 * READABLE };
    Arena scratch = {0};
    char *name = NULL;
    int status = 0;
    for (size_t kept = FIRST_KEPT; !name;) {
        const char *shorter = abridged(&scratch, symbol, kept);
        name = cxa_demangle(shorter, NULL, NULL, &status);
        if (equal(shorter, symbol)) {
            break;
        }
        size_t size = name ? strlen(name) + 1 : 1;
        if (size <= READABLE) {
            free(name);
            name = NULL;
        }
        for (; size <= LONGEST / 2; size *= 2) {
            kept++;
        }
    }
    arena_close(&scratch);
    return name;
}

const char *symbol_demangled(Arena *arena, const char *symbol) {
    const char *plain = copy_bytes(arena, symbol, *symbol ? 1 + strcspn(symbol + 1, ".@") : 0);
    char *demangled = starts_with(plain, "_Z") ? demangle_within_bounds(plain) : NULL;
    if (!demangled) {
        return plain;
    }
    cut_parameters(demangled);
    const char *name = copy_string(arena, without_result(demangled));
    free(demangled);
    return name;
}
