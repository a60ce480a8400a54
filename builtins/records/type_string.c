/* Decodes the grammar that Clang's Builtins.def describes: each type is some prefixes, a base
 * letter and some suffixes. */
#include "builtins/records/type_string.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_NUMBER = 65536, MOST_SUFFIXES = 16 };

typedef struct {
    const char *code;
    const char *spelling;
    unsigned bits;
    bool takes_sign;
} BaseType;

/* Each code is a length prefix and a base letter. */
static const BaseType base_types[] = {
    {"v", "void"},
    {"b", "_Bool", 8},
    {"c", "char", 8, true},
    {"s", "short", 16, true},
    {"i", "int", 32, true},
    {"Li", "long", 0, true},
    {"LLi", "long long", 64, true},
    {"LLLi", "__int128", 128, true},
    {"Zi", "int32_t", 32, true},
    {"Wi", "int64_t", 64, true},
    {"Ni", "int", 32, true},       /* long where that has 32 bits */
    {"Oi", "long long", 64, true}, /* long in OpenCL */
    {"h", "__fp16", 16},
    {"x", "_Float16", 16},
    {"y", "__bf16", 16},
    {"m", "__mfp8", 8},
    {"f", "float", 32},
    {"d", "double", 64},
    {"Ld", "long double"},
    {"LLd", "__float128", 128},
    {"z", "size_t"},
    {"w", "wchar_t"},
    {"Y", "ptrdiff_t"},
    {"p", "pid_t"},
    {"a", "__builtin_va_list"},
    {"A", "__builtin_va_list &"},
    {"F", "struct __NSConstantString_tag"},
    {"G", "id"},
    {"H", "SEL"},
    {"M", "struct objc_super"},
    {"P", "FILE"},
    {"J", "jmp_buf"},
    {"K", "ucontext_t"},
    {"Qa", "__SVCount_t"},
    {"Qb", "__amdgpu_buffer_rsrc_t"},
    {"Qr", "__hlsl_resource_t"},
    {"Qt", "__amdgpu_texture_t"},
};

typedef struct {
    Arena *arena;
    const char *at;
    const char *error;
} TypeStringReader;

typedef struct {
    char length[5]; /* the letters that choose a width, and room for one too many */
    char sign;      /* 'S', 'U' or 0 */
    bool is_immediate;
} Prefixes;

static bool fail(TypeStringReader *decoder, const char *error) {
    decoder->error = error;
    return false;
}

static bool is_next(const TypeStringReader *decoder, const char *letters) {
    return *decoder->at && strchr(letters, *decoder->at);
}

static bool read_number(TypeStringReader *decoder, unsigned *number) {
    if (!is_next(decoder, "0123456789")) {
        return fail(decoder, "a vector's number of lanes is missing");
    }
    char *end = NULL;
    unsigned long value = strtoul(decoder->at, &end, 10);
    decoder->at = end;
    *number = (unsigned)value;
    return value <= LARGEST_NUMBER || fail(decoder, "a number is too large");
}

static bool read_prefixes(TypeStringReader *decoder, Prefixes *prefixes) {
    for (size_t length = 0; is_next(decoder, "ISULZWNO"); decoder->at++) {
        if (*decoder->at == 'I') {
            prefixes->is_immediate = true;
        } else if (is_next(decoder, "SU") && !prefixes->sign) {
            prefixes->sign = *decoder->at;
        } else if (is_next(decoder, "SU") || length + 1 == sizeof prefixes->length) {
            return fail(decoder, "a type has too many prefixes");
        } else {
            prefixes->length[length++] = *decoder->at;
        }
    }
    return true;
}

static const char *signed_spelling(Arena *arena, const BaseType *base, char sign) {
    if (sign == 'U') {
        return format(arena, ends_with(base->spelling, "_t") ? "u%s" : "unsigned %s",
                      base->spelling);
    }
    if (sign == 'S' && equal(base->code, "c")) {
        return "signed char";
    }
    return sign == 'S' && equal(base->code, "J") ? "sigjmp_buf" : base->spelling;
}

static bool read_scalar(TypeStringReader *decoder, const Prefixes *prefixes, BuiltinType *type) {
    for (const BaseType *base = base_types; base < base_types + COUNT_OF(base_types); base++) {
        const char *letters = after_prefix(base->code, prefixes->length);
        if (!letters || !starts_with(decoder->at, letters)) {
            continue;
        }
        if (prefixes->sign && !base->takes_sign && !equal(base->code, "J")) {
            return fail(decoder, format(decoder->arena, "%s takes no sign", base->spelling));
        }
        decoder->at += strlen(letters);
        type->spelling = type->element = signed_spelling(decoder->arena, base, prefixes->sign);
        type->bits = base->bits;
        return true;
    }
    if (!*decoder->at) {
        return fail(decoder, "it ends in the middle of a type");
    }
    return fail(decoder,
                format(decoder->arena, "'%s%c' is not a type", prefixes->length, *decoder->at));
}

static bool read_element(TypeStringReader *decoder, BuiltinType *type) {
    Prefixes prefixes = {0};
    return read_prefixes(decoder, &prefixes) && read_scalar(decoder, &prefixes, type);
}

static bool read_vector(TypeStringReader *decoder, BuiltinType *type) {
    char kind = *decoder->at++;
    if (!read_number(decoder, &type->lanes) || !read_element(decoder, type)) {
        return false;
    }
    if (!type->lanes || equal(type->element, "void")) {
        return fail(decoder, "a vector is empty");
    }
    Arena *arena = decoder->arena;
    type->bits = kind == 'q' ? 0 : type->bits * type->lanes;
    if (kind == 'q') { /* C has no general spelling for these; this is how Clang prints them */
        type->spelling = format(arena, "<vscale x %u x %s>", type->lanes, type->element);
    } else if (kind == 'E') {
        type->spelling =
            format(arena, "%s __attribute__((ext_vector_type(%u)))", type->element, type->lanes);
    } else {
        const char *size = type->bits
                               ? format(arena, "%u", type->bits / 8)
                               : format(arena, "%u * sizeof(%s)", type->lanes, type->element);
        type->spelling = format(arena, "%s __attribute__((vector_size(%s)))", type->element, size);
    }
    return true;
}

static bool read_complex(TypeStringReader *decoder, BuiltinType *type) {
    decoder->at++;
    if (!read_element(decoder, type)) {
        return false;
    }
    type->spelling = type->element = format(decoder->arena, "_Complex %s", type->element);
    type->bits *= 2;
    return true;
}

static const char *append(Arena *arena, const char *spelling, const char *word) {
    return format(arena, "%s%s%s", spelling, ends_with(spelling, "*") ? "" : " ", word);
}

static void qualify(Arena *arena, BuiltinType *type, const char *qualifier) {
    type->spelling = type->is_pointer ? append(arena, type->spelling, qualifier)
                                      : format(arena, "%s %s", qualifier, type->spelling);
}

static bool read_pointer(TypeStringReader *decoder, BuiltinType *type, char mark) {
    Arena *arena = decoder->arena;
    if (is_next(decoder, "0123456789")) {
        unsigned space = 0;
        if (!read_number(decoder, &space)) {
            return false;
        }
        qualify(arena, type, format(arena, "__attribute__((address_space(%u)))", space));
    }
    type->spelling = append(arena, type->spelling, mark == '*' ? "*" : "&");
    type->is_pointer = true;
    type->lanes = type->bits = 0;
    return true;
}

static bool read_suffixes(TypeStringReader *decoder, BuiltinType *type) {
    for (unsigned count = 0; is_next(decoder, "*&CDR"); count++) {
        char suffix = *decoder->at++;
        if (count == MOST_SUFFIXES) {
            return fail(decoder, "a type has too many suffixes");
        }
        if (suffix == 'C') {
            type->is_const = type->is_const || !type->is_pointer;
            qualify(decoder->arena, type, "const");
        } else if (suffix == 'D' || suffix == 'R') {
            qualify(decoder->arena, type, suffix == 'D' ? "volatile" : "restrict");
        } else if (!read_pointer(decoder, type, suffix)) {
            return false;
        }
    }
    return true;
}

static bool read_type(TypeStringReader *decoder, BuiltinType *type) {
    Prefixes prefixes = {0};
    if (!read_prefixes(decoder, &prefixes)) {
        return false;
    }
    *type = (BuiltinType){.is_immediate = prefixes.is_immediate};
    bool is_read = is_next(decoder, "VEq") ? read_vector(decoder, type)
                   : is_next(decoder, "X") ? read_complex(decoder, type)
                                           : read_scalar(decoder, &prefixes, type);
    return is_read && read_suffixes(decoder, type);
}

static bool read_signature(TypeStringReader *decoder, Signature *signature) {
    if (!*decoder->at) {
        return fail(decoder, "it is empty");
    }
    if (!read_type(decoder, &signature->result)) {
        return false;
    }
    while (*decoder->at && *decoder->at != '.') {
        BuiltinType parameter;
        if (!read_type(decoder, &parameter)) {
            return false;
        }
        PUSH(decoder->arena, signature->parameters, parameter);
    }
    signature->is_variadic = *decoder->at == '.';
    return !signature->is_variadic || !decoder->at[1] || fail(decoder, "'.' must come last");
}

bool type_string_decode(Arena *arena, const char *string, Signature *signature,
                        const char **error) {
    TypeStringReader decoder = {.arena = arena, .at = string};
    *signature = (Signature){0};
    if (!read_signature(&decoder, signature)) {
        *error = format(arena, "bad type string \"%.80s\": %s", string, decoder.error);
        return false;
    }
    return true;
}
