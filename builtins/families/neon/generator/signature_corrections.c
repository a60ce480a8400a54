/* Applies data/signature_corrections.def to the definitions. */
#include "builtins/families/neon/generator/generator.h"
#include "builtins/families/neon/type_code.h"

#include <fnmatch.h>

enum { RESULT = -1 };

typedef struct {
    const char *pattern;
    int position;
    LaneKind kind;
    bool keeps_clang_type;
} SignatureCorrection;

static const SignatureCorrection corrections[] = {
#define TYPE_IS(pattern, position, kind, source) {pattern, position, kind, false},
#define TYPE_MAY_BE(pattern, position, kind, source) {pattern, position, kind, true},
#include "data/signature_corrections.def"
#undef TYPE_IS
#undef TYPE_MAY_BE
};

static bool apply(Generator *generator, const SignatureCorrection *correction,
                  NeonDefinition *definition) {
    Parameter result = {.type = definition->intrinsic.result};
    Parameter *changed =
        correction->position == RESULT ? &result : &definition->parameters[correction->position];
    VectorType type;
    if (!changed->type || !neon_type_parse(changed->type, &type)) {
        return generator_fail(generator, definition->place, "the correction for %s does not fit %s",
                              correction->pattern, definition->intrinsic.name);
    }
    type.kind = correction->kind;
    const char *name = neon_type_name(generator->arena, type);
    if (!correction->keeps_clang_type) {
        changed->type = name;
    } else if (!equal(name, changed->type)) {
        changed->other_type = name;
    }
    definition->intrinsic.result = result.type;
    return true;
}

bool correct_signatures(Generator *generator) {
    EACH (definition, generator->definitions) {
        for (size_t index = 0; index < COUNT_OF(corrections); index++) {
            if (fnmatch(corrections[index].pattern, (*definition)->intrinsic.name, 0) == 0 &&
                !apply(generator, &corrections[index], *definition)) {
                return false;
            }
        }
    }
    return true;
}
