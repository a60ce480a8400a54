/* Follows each definition's calls down to the builtins. That gives its features, and shows what
 * a macro's untyped parameters are: pointers or immediates. */
#include "builtins/families/neon/generator/generator.h"
#include "builtins/families/neon/type_code.h"
#include "builtins/records/type_string.h"

#include <stdlib.h>
#include <string.h>

static bool resolve(Generator *generator, NeonDefinition *definition);

/* The index of the untyped parameter that the argument is, or -1. */
static signed char passed_parameter(const NeonDefinition *definition, const char *argument) {
    for (size_t index = 0; index < definition->parameter_names.count; index++) {
        if (!definition->parameters[index].type &&
            equal(definition->parameter_names.items[index], argument)) {
            return (signed char)index;
        }
    }
    return -1;
}

static void add_use(Arena *arena, NeonDefinition *definition, HeaderUse use) {
    EACH (known, definition->uses) {
        if (equal(known->builtin, use.builtin) && known->type_code == use.type_code &&
            memcmp(known->parameters, use.parameters, sizeof use.parameters) == 0) {
            return;
        }
    }
    PUSH(arena, definition->uses, use);
}

static bool follow_builtin(Generator *generator, NeonDefinition *definition,
                           const HeaderCall *call) {
    const Builtin *builtin = registry_find(&generator->registry, call->callee);
    if (!builtin || call->arguments.count > MOST_BUILTIN_ARGUMENTS) {
        return generator_fail(generator, definition->place, "no record fits %s", call->callee);
    }
    HeaderUse use = {.builtin = builtin->name, .type_code = -1};
    memset(use.parameters, -1, sizeof use.parameters);
    for (size_t index = 0; index < call->arguments.count; index++) {
        use.parameters[index] = passed_parameter(definition, call->arguments.items[index]);
    }
    if (builtin->is_overloaded) {
        char *end = NULL;
        unsigned long code = strtoul(LAST(call->arguments), &end, 10);
        if (*end || code >= 64) {
            return generator_fail(generator, definition->place, "%s has no type code",
                                  call->callee);
        }
        use.type_code = (int)code;
    }
    add_use(generator->arena, definition, use);
    return true;
}

/* The definition of that name which exists on the caller's architectures. */
static NeonDefinition *find_callee(const Generator *generator, const Intrinsic *caller,
                                   const char *name) {
    EACH (definition, generator->definitions) {
        const Intrinsic *callee = &(*definition)->intrinsic;
        if (strcmp(callee->name, name) == 0 && !(caller->arches & ~callee->arches)) {
            return *definition;
        }
    }
    return NULL;
}

static bool follow_definition(Generator *generator, NeonDefinition *definition,
                              const HeaderCall *call) {
    NeonDefinition *callee = find_callee(generator, &definition->intrinsic, call->callee);
    if (!callee || callee->parameter_names.count != call->arguments.count) {
        return generator_fail(generator, definition->place, "no definition fits %s", call->callee);
    }
    if (!resolve(generator, callee)) {
        return false;
    }
    EACH (feature, callee->features) {
        strings_add_once(generator->arena, &definition->features, *feature);
    }
    EACH (inner, callee->uses) {
        HeaderUse use = *inner;
        for (size_t index = 0; index < MOST_BUILTIN_ARGUMENTS; index++) {
            if (use.parameters[index] >= 0) {
                const char *argument = call->arguments.items[use.parameters[index]];
                use.parameters[index] = passed_parameter(definition, argument);
            }
        }
        add_use(generator->arena, definition, use);
    }
    return true;
}

static bool follow(Generator *generator, NeonDefinition *definition, const HeaderCall *call) {
    if (starts_with(call->callee, "__builtin_neon_")) {
        return follow_builtin(generator, definition, call);
    }
    return equal(call->callee, "__builtin_shufflevector") ||
           equal(call->callee, "__builtin_bit_cast") ||
           follow_definition(generator, definition, call);
}

/* The type of a builtin's parameter that this parameter reaches. */
static const BuiltinType *receiving_type(const Generator *generator,
                                         const NeonDefinition *definition, size_t parameter) {
    EACH (use, definition->uses) {
        const signed char *passed = memchr(use->parameters, (int)parameter, sizeof use->parameters);
        const char *type = registry_find(&generator->registry, use->builtin)->type;
        Signature signature;
        const char *error = NULL;
        if (passed && type_string_decode(generator->arena, type, &signature, &error) &&
            (size_t)(passed - use->parameters) < signature.parameters.count) {
            return &signature.parameters.items[passed - use->parameters];
        }
    }
    return NULL;
}

/* Builtins take void pointers. A load points at lanes of its result, and a store at lanes of its
 * second parameter. */
static const char *pointer_type(Arena *arena, const NeonDefinition *definition, bool is_const) {
    const char *result = definition->intrinsic.result;
    const char *moved = equal(result, "void") ? definition->parameters[1].type : result;
    VectorType lane;
    if (!moved || !neon_type_parse(moved, &lane)) {
        return NULL;
    }
    lane.lanes = 0;
    return format(arena, "%s%s *", is_const ? "const " : "", neon_type_name(arena, lane));
}

static bool complete_parameter(Generator *generator, NeonDefinition *definition, size_t index) {
    Parameter *parameter = &definition->parameters[index];
    const BuiltinType *type = receiving_type(generator, definition, index);
    if (type && type->is_pointer) {
        parameter->type = pointer_type(generator->arena, definition, type->is_const);
    } else if (type && type->is_immediate) {
        *parameter = (Parameter){"int", true};
    }
    return parameter->type ||
           generator_fail(generator, definition->place, "cannot tell the type of %s in %s",
                          definition->parameter_names.items[index], definition->intrinsic.name);
}

static bool resolve(Generator *generator, NeonDefinition *definition) {
    if (definition->state != UNRESOLVED) {
        return definition->state == RESOLVED ||
               generator_fail(generator, definition->place, "the definition calls itself");
    }
    definition->state = RESOLVING;
    EACH (call, definition->calls) {
        if (!follow(generator, definition, call)) {
            return false;
        }
    }
    for (size_t index = 0; index < definition->parameter_names.count; index++) {
        if (!definition->parameters[index].type &&
            !complete_parameter(generator, definition, index)) {
            return false;
        }
    }
    Intrinsic *intrinsic = &definition->intrinsic;
    strings_sort(&definition->features);
    intrinsic->features = strings_join(generator->arena, definition->features, ",");
    intrinsic->parameters = definition->parameters;
    intrinsic->parameter_count = (unsigned)definition->parameter_names.count;

    definition->state = RESOLVED;
    return true;
}

/* Of one name's definitions, AArch64's comes first. */
static int compare_definitions(const void *left, const void *right) {
    const Intrinsic *first = &(*(const NeonDefinition *const *)left)->intrinsic;
    const Intrinsic *second = &(*(const NeonDefinition *const *)right)->intrinsic;
    int order = strcmp(first->name, second->name);
    order = order ? order
                  : (int)(second->arches & ARCH_BIT(ARCH_AARCH64)) -
                        (int)(first->arches & ARCH_BIT(ARCH_AARCH64));
    return order ? order : strcmp(first->condition, second->condition);
}

bool resolve_definitions(Generator *generator) {
    SORT(generator->definitions, compare_definitions);
    EACH (definition, generator->definitions) {
        if (!resolve(generator, *definition)) {
            return false;
        }
    }
    return true;
}
