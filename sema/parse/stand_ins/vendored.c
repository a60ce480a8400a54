#include "sema/parse/stand_ins/vendored.h"

#include "build_info.h"
#include "sema/source/lexer.h"
#include "support/text.h"
#include "support/words.h"

#include <string.h>

/* The guards are Clang's, then GCC's for AArch64 and for 32-bit Arm. A project's wrapper may borrow
 * a guard, so a copy must also have one of the marks. */
static const struct {
    const char *name, *guards, *marks;
} headers[] = {
    {"arm_neon.h", "__ARM_NEON_H _AARCH64_NEON_H_ _GCC_ARM_NEON_H",
     "__builtin_neon_* __builtin_aarch64_*"},
    {"arm_fp16.h", "__ARM_FP16_H _AARCH64_FP16_H_ _GCC_ARM_FP16_H",
     "__builtin_neon_* __builtin_aarch64_*"},
    {"arm_bf16.h", "__ARM_BF16_H _AARCH64_BF16_H_ _GCC_ARM_BF16_H", "__bf16"},
    {"arm_acle.h", "__ARM_ACLE_H _GCC_ARM_ACLE_H", "__builtin_arm_* __builtin_aarch64_*"},
    {"arm_mve.h", "__ARM_MVE_H _GCC_ARM_MVE_H", "__builtin_arm_mve_* __builtin_mve_*"},
    {"arm_sve.h", "__ARM_SVE_H _ARM_SVE_H_", "__builtin_sve_* aarch64"},
    {"arm_sme.h", "__ARM_SME_H _ARM_SME_H_", "__builtin_sme_* aarch64"},
    {"arm_neon_sve_bridge.h", "__ARM_NEON_SVE_BRIDGE_H _ARM_NEON_SVE_BRIDGE_H_",
     "__builtin_sve_* aarch64"},
    {"arm_vector_types.h", "__ARM_NEON_TYPES_H", "neon_vector_type"},
};

typedef struct {
    size_t marks;
    bool wraps;     /* it includes the real header */
    bool runs_past; /* there is code after its last conditional, as in an amalgamation */
    bool has_guard;
} CopyShape;

static CopyShape survey(Lexer lexer, size_t row) {
    CopyShape found = {0};
    int depth = 0;
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (!token.opens_line || !token_is(token, "#")) {
            found.marks += token_is_among(token, headers[row].marks);
            found.runs_past |= !depth && token.opens_line;
            continue;
        }
        Token keyword = lexer_next_in_line(&lexer);
        depth += (int)token_is_among(keyword, "if*") - (int)token_is(keyword, "endif");
        found.wraps |= token_is(keyword, "include_next");
        if (token_is(keyword, "define")) {
            found.has_guard |= token_is_among(lexer_next_in_line(&lexer), headers[row].guards);
        }
    }
    return found;
}

/* The guard is among the first tokens, which spares every other file the survey. */
static bool opens_with(Lexer lexer, const char *guards) {
    enum { FIRST_TOKENS = 60 };
    for (int count = 0; count < FIRST_TOKENS; count++) {
        Token token = lexer_next(&lexer);
        if (token.size > 8 && token.start[0] == '_' && token_is_among(token, guards)) {
            return true;
        }
    }
    return false;
}

/* The name of the header that the text is a copy of, whatever the file is called. Else NULL. */
static const char *original_of(const Buffer *file) {
    enum { MARKS_WITHOUT_GUARD = 1000, LEAST_SIZE_WITHOUT_GUARD = 200 * 1000 };
    Lexer lexer = {file->bytes + byte_order_mark_size(file->bytes, file->size),
                   file->bytes + file->size};
    for (size_t row = 0; row < COUNT_OF(headers); row++) {
        bool is_namesake = file->size > LEAST_SIZE_WITHOUT_GUARD &&
                           equal(path_base_name(file->path), headers[row].name);
        if (is_namesake || opens_with(lexer, headers[row].guards)) {
            CopyShape found = survey(lexer, row);
            bool is_whole_copy = found.has_guard && found.marks && !found.runs_past;
            if (!found.wraps &&
                (is_whole_copy || (is_namesake && found.marks > MARKS_WITHOUT_GUARD))) {
                return headers[row].name;
            }
        }
    }
    return NULL;
}

typedef struct {
    Version version;
    uint64_t run;
    const char *original; /* the path of the linked Clang's header, or NULL if it is no copy */
} KnownHeader;

static void examine(VendoredCopies *copies, const char *path, KnownHeader *known) {
    Arena scratch = {0};
    Buffer file;
    const char *name = known->version.kind == S_IFREG && file_read(&scratch, path, &file)
                           ? original_of(&file)
                           : NULL;
    known->original =
        name ? format(&copies->arena, NEONCHECK_RESOURCE_DIR "/include/%s", name) : NULL;
    arena_close(&scratch);
    Version own = name ? version_at(known->original) : (Version){0};
    if (versions_agree(&own, &known->version)) {
        known->original = NULL; /* a link to it, which Clang sees through */
    } else if (name && !strings_contain(copies->paths, path)) {
        PUSH(&copies->arena, copies->paths, copy_string(&copies->arena, path));
    }
}

static const char *original_at(VendoredCopies *copies, const char *path) {
    KnownHeader *known = map_get(&copies->headers, path);
    if (known && known->run == copies->run) {
        return known->original;
    }
    if (!known) {
        known = NEW(&copies->arena, KnownHeader);
        map_put(&copies->arena, &copies->headers, path, known);
    }
    Version version = version_at(path);
    known->run = copies->run;
    if (!versions_agree(&known->version, &version)) {
        known->version = version;
        examine(copies, path, known);
    }
    return known->original;
}

BufferList copies_forwarders(VendoredCopies *copies, Arena *arena) {
    BufferList forwarders = {0};
    EACH (path, copies->paths) {
        const char *original = original_at(copies, *path);
        if (original) {
            /* An older Clang lacks some, such as arm_vector_types.h. */
            const char *text = format(arena,
                                      "#pragma clang system_header\n#if __has_include(\"%s\")\n"
                                      "#include \"%s\"\n#endif\n",
                                      original, original);
            PUSH(arena, forwarders, (Buffer){*path, text, strlen(text)});
        }
    }
    return forwarders;
}

bool copies_find(VendoredCopies *copies, Parsed *parsed, BufferList forwarders) {
    bool is_new = false;
    EACH (path, parsed->included) {
        const char *original =
            starts_with(*path, NEONCHECK_RESOURCE_DIR "/") ? NULL : original_at(copies, *path);
        if (original) {
            is_new |= !buffer_find(forwarders, *path);
            dependencies_add_file(parsed->arena, parsed->dependencies, *path);
            PUSH(parsed->arena, parsed->notices,
                 format(parsed->arena,
                        "%s is a copy of a compiler's %s, so Clang %d's is read instead",
                        places_path(parsed->places, *path), path_base_name(original),
                        NEONCHECK_CLANG_MAJOR));
        }
    }
    return is_new;
}
