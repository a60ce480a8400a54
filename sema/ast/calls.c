#include "sema/ast/calls.h"

#include "builtins/families/guesses.h"
#include "sema/ast/alignment.h"
#include "sema/ast/constants.h"
#include "sema/ast/modes.h"
#include "sema/ast/objects.h"
#include "sema/ast/operands.h"
#include "sema/ast/vectors.h"
#include "sema/facts/queries.h"
#include "sema/parse/stand_ins/placeholders.h"
#include "support/text.h"

#include <string.h>

/* What is known of one declaration. */
typedef struct {
    Callee callee; /* without a family for any other function */
    bool is_declared;
    /* The last question and its answer, as the same functions tend to ask again. */
    FeatureSet enabled;
    Mode mode;
    ModeVerdict verdict;
} KnownCallee;

static ModeVerdict verdict_on(Reading *reading, KnownCallee *known, FeatureSet enabled, Mode mode) {
    if (known->callee.absence.complaint) {
        return (ModeVerdict){0};
    }
    if (!known->verdict.needs || known->enabled != enabled || known->mode != mode) {
        const Family *family = known->callee.family;
        const Arch *arch = reading->pass->target->arch;
        known->enabled = enabled;
        known->mode = mode;
        known->verdict =
            family->in_mode && arch->id == ARCH_AARCH64
                ? family->in_mode(reading->arena, &known->callee, mode, enabled)
                : (ModeVerdict){family->needs(reading->arena, &known->callee, arch, enabled)};
    }
    return known->verdict;
}

static KnownCallee described(Reading *reading, const Family *family, const char *name,
                             bool is_declared) {
    const Pass *pass = reading->pass;
    Callee callee =
        callee_named(reading->arena, family, pass->checks->registry, pass->target->arch, name);
    callee.absence = callee_absence(reading->arena, &callee, pass->target);
    return (KnownCallee){
        callee, family_of_builtin(pass->target->arch, name) ? callee.builtin != NULL : is_declared};
}

static KnownCallee undeclared(Reading *reading, const char *name) {
    const Pass *pass = reading->pass;
    const Family *family = family_meant(reading->arena, pass->checks->registry, pass->target, name);
    return family ? described(reading, family, name, false) : (KnownCallee){0};
}

static KnownCallee read_declaration(Reading *reading, CXCursor declaration) {
    bool is_function = declaration.kind == CXCursor_FunctionDecl;
    if (!is_function && declaration.kind != CXCursor_VarDecl) {
        return (KnownCallee){0};
    }
    const char *name = cursor_name(reading->arena, declaration);
    name += is_function && starts_with(name, MACRO_PREFIX) ? strlen(MACRO_PREFIX) : 0;
    const Family *family = family_of_name(reading->pass->target->arch, name);
    if (is_function && !family) {
        return (KnownCallee){0};
    }
    CXCursor first = clang_getCanonicalCursor(declaration);
    Place place = place_at(reading->places, clang_getCursorLocation(first));
    const char *path = place.source ? place.source->path : "";
    if (!is_function) {
        return equal(path, PLACEHOLDER_PATH) ? undeclared(reading, name) : (KnownCallee){0};
    }
    const Intrinsic *intrinsic = is_stand_in(place.source) ? stand_in_intrinsic(place) : NULL;
    if (!intrinsic && !family_of_builtin(reading->pass->target->arch, name) &&
        !equal(family_header_of(family, name), path_base_name(path))) {
        return (KnownCallee){0};
    }
    /* HIP's headers declare functions of their own under the builtins' prefix. */
    if (!family->catalog && !family_header_of(family, name) &&
        !registry_find(family->records(), name) &&
        !registry_find(reading->pass->checks->registry, name)) {
        return (KnownCallee){0};
    }
    KnownCallee known =
        described(reading, intrinsic ? intrinsic->header->family : family, name, true);
    known.callee.intrinsic = intrinsic ? intrinsic : known.callee.intrinsic;
    return known;
}

static KnownCallee *known_of(CallReader *reader, CXCursor declaration) {
    KnownCallee *known = declaration_map_get(&reader->callees, declaration);
    if (!known) {
        known = NEW(reader->reading->arena, KnownCallee);
        *known = read_declaration(reader->reading, declaration);
        declaration_map_put(reader->reading->arena, &reader->callees, declaration, known);
    }
    return known;
}

const char *name_if_forbidden(CallReader *reader, CXCursor declaration, FeatureSet enabled,
                              Mode mode) {
    KnownCallee *known = known_of(reader, declaration);
    return known->callee.family && verdict_on(reader->reading, known, enabled, mode).is_forbidden
               ? known->callee.name
               : NULL;
}

bool is_family_callee(CallReader *reader, CXCursor declaration) {
    return known_of(reader, declaration)->callee.family != NULL;
}

static bool is_vector_kind(CXType type) {
    return type.kind == CXType_Unexposed || type.kind == CXType_Vector; /* SVE's, or Helium's */
}

/* An earlier argument weighs more, as it is the later ones that are expected to follow it. */
static int likeness(CXCursor candidate, const Node *call) {
    enum { MOST_WEIGHT = 32, SAME_COUNT = 100000 };
    CXType function = clang_getCursorType(candidate);
    int count = clang_getNumArgTypes(function);
    int score = count == (int)call->child_count - 1 ? SAME_COUNT : 0;
    int index = 0;
    for (Node *node = call->first->next; node && index < count; node = node->next, index++) {
        CXType wanted = clang_getCanonicalType(clang_getArgType(function, (unsigned)index));
        CXType given = clang_getCanonicalType(clang_getCursorType(node_unwrap(node)->cursor));
        bool is_same_kind = is_vector_kind(wanted) == is_vector_kind(given);
        if (wanted.kind == CXType_Pointer && given.kind == CXType_Pointer) {
            wanted = clang_getPointeeType(wanted);
            given = clang_getPointeeType(given);
        }
        bool is_same =
            clang_equalTypes(clang_getUnqualifiedType(wanted), clang_getUnqualifiedType(given));
        score += (is_same + is_same_kind) * (2 * MOST_WEIGHT - index);
    }
    return score;
}

static CXCursor nearest_candidate(CXCursor candidates, const Node *call) {
    CXCursor nearest = clang_getNullCursor();
    int best = -1;
    for (unsigned index = 0; index < clang_getNumOverloadedDecls(candidates); index++) {
        CXCursor candidate = clang_getOverloadedDecl(candidates, index);
        if (candidate.kind != CXCursor_FunctionDecl) {
            return clang_getNullCursor();
        }
        int score = likeness(candidate, call);
        nearest = score >= best ? candidate : nearest;
        best = score >= best ? score : best;
    }
    return nearest;
}

CXCursor referenced_declaration(const Node *reference) {
    CXCursor declaration = clang_getCursorReferenced(reference->cursor);
    if (declaration.kind != CXCursor_OverloadedDeclRef) {
        return declaration;
    }
    if (clang_getNumOverloadedDecls(declaration) == 1) {
        return clang_getOverloadedDecl(declaration, 0);
    }
    const Node *call = reference->parent;
    bool is_rejected = call && call->kind == CXCursor_UnexposedExpr && call->first == reference;
    return is_rejected ? nearest_candidate(declaration, call) : clang_getNullCursor();
}

static bool is_function_pointer(const Node *node) {
    CXType type = clang_getCanonicalType(clang_getCursorType(node->cursor));
    return type.kind == CXType_Pointer && clang_getNumArgTypes(clang_getPointeeType(type)) >= 0;
}

Node *call_around(Node *reference) {
    Node *callee = reference;
    while (
        callee->parent && callee->parent->child_count == 1 &&
        (callee->parent->kind == CXCursor_ParenExpr ||
         (callee->parent->kind == CXCursor_UnexposedExpr && is_function_pointer(callee->parent)))) {
        callee = callee->parent;
    }
    Node *call = callee->parent;
    bool is_call = call && call->first == callee &&
                   (call->kind == CXCursor_CallExpr || call->kind == CXCursor_UnexposedExpr);
    return is_call ? call : NULL;
}

static const ValueType *argument_type(Reading *reading, Node *node) {
    static const ValueType unknown = {.spelling = "?"};
    Node *written = node_unwrap(node);
    const ValueType *type = type_of(&reading->types, written);
    bool is_class = reading->facts.is_cpp && type->kind == TYPE_RECORD; /* it may convert itself */
    return is_class || written->kind == CXCursor_InitListExpr ? &unknown : type;
}

static bool takes_immediate(const Call *call, size_t index) {
    if (call->callee->intrinsic) {
        return call->callee->intrinsic->parameters[index].is_immediate;
    }
    return call->callee->signature->parameters.items[index].is_immediate ||
           (call->callee->builtin->is_overloaded && index + 1 == call->arguments.count);
}

static bool takes_pointer(const Call *call, size_t index) {
    return call->callee->intrinsic
               ? strchr(call->callee->intrinsic->parameters[index].type, '*') != NULL
               : call->callee->signature->parameters.items[index].is_pointer;
}

static void read_arguments(Reading *reading, Call *call, const Node *whole) {
    for (Node *node = whole->first->next; node; node = node->next) {
        call->has_pack |= node->kind == CXCursor_PackExpansionExpr;
        PUSH(reading->arena, call->arguments, (Argument){argument_type(reading, node)});
        LAST(call->arguments).has_disputed_type =
            LAST(call->arguments).type->kind == TYPE_VECTOR && has_disputed_type(reading, node);
    }
    size_t count = call->arguments.count;
    call->is_judged =
        call->is_declared && !call->has_pack &&
        ((call->callee->intrinsic && count == call->callee->intrinsic->parameter_count) ||
         (call->callee->signature && count == call->callee->signature->parameters.count));
    for (size_t index = 0; call->is_judged && index < count; index++) {
        Argument *argument = &call->arguments.items[index];
        Node *node = argument_node(call, index);
        if (takes_immediate(call, index)) {
            read_immediate(reading, call->site.function, node, argument);
        } else if (call->callee->intrinsic && argument->type->kind == TYPE_POINTER) {
            argument->object = object_behind(reading, node);
            if (reading->pass->target->arch->id == ARCH_ARM32) {
                argument->promise = promise_of(reading, node);
            }
        } else if (argument->type->kind == TYPE_NUMBER &&
                   (index == 0 || takes_pointer(call, index))) {
            argument->constancy =
                node_integer(node_unwrap(node), &argument->value) ? CONSTANT_YES : CONSTANT_UNKNOWN;
        }
        if (call->callee->family->misfit) {
            read_operand(reading, call, (unsigned)index);
        }
    }
}

static Call *add_call(Reading *reading, KnownCallee *known, Site site, FunctionMode around) {
    const Pass *pass = reading->pass;
    ModeVerdict verdict = verdict_on(reading, known, features_at(pass, site), around.mode);
    Call *call = &NEW(reading->arena, ReadCall)->call;
    *call = (Call){.callee = &known->callee,
                   .name = site.intrinsic,
                   .span = span_of_token(reading->places, site.place),
                   .site = site,
                   .needs = verdict.needs & ~FEATURE_UNKNOWN,
                   .needs_unknown = (verdict.needs & FEATURE_UNKNOWN) != 0,
                   .around = around,
                   .verdict = verdict,
                   .is_declared = known->is_declared,
                   .is_emitted = true};
    if (pass->compiler == AS_CLANG || known->callee.family->is_in_gcc_model) {
        PUSH(reading->arena, reading->facts.calls, call);
    } else {
        PUSH(reading->arena, reading->facts.unjudged, call);
    }
    return call;
}

/* Finding out is slow, and nothing turns on it for a plain call on a target that has the family. */
static bool does_emission_matter(const Reading *reading, const Call *call) {
    return call->needs != call->callee->family->base || call->needs_unknown ||
           call->verdict.is_forbidden || call->verdict.state ||
           !(reading->pass->target->features & call->needs) ||
           (call->site.function && call->site.function->target.attribute) ||
           reading->pass->compiler == AS_GCC ||
           (call->arguments.count &&
            (call->arguments.items[0].object.size || call->arguments.items[0].promise.claimed));
}

static bool is_in_body(const Node *node) {
    for (; node && node->kind != CXCursor_ParmDecl; node = node->parent) {
        bool is_constructor = node->kind == CXCursor_Constructor ||
                              (node->kind == CXCursor_FunctionTemplate &&
                               clang_getTemplateCursorKind(node->cursor) == CXCursor_Constructor);
        if (node->kind == CXCursor_CompoundStmt || is_constructor) {
            return true;
        }
    }
    return false;
}

static unsigned count_occurrence(CallReader *reader, Site site) {
    if (token_is(place_token(site.place), site.intrinsic)) {
        return 0;
    }
    Arena *arena = reader->reading->arena;
    const void *instantiation = site.function ? site.function->instantiation : NULL;
    const char *key = format(arena, "%p %p %u %s", instantiation, (void *)site.place.source,
                             site.place.offset, site.intrinsic);
    unsigned *count = map_get(&reader->occurrences, key);
    if (!count) {
        count = NEW(arena, unsigned);
        map_put(arena, &reader->occurrences, key, count);
    }
    return (*count)++;
}

void call_read(CallReader *reader, const Function *function, Node *reference,
               CXCursor declaration) {
    Reading *reading = reader->reading;
    KnownCallee *known = known_of(reader, declaration);
    Node *node = call_around(reference);
    Site site = {place_at(reading->places, clang_getCursorLocation(reference->cursor)), function};
    if (!node && known->is_declared) {
        /* In an instantiation, each use of a template's parameter also names its argument. */
        if (reading->pass->compiler == AS_MSVC && !(function && function->instantiation)) {
            site.intrinsic = known->callee.name;
            PUSH(reading->arena, reading->facts.addresses, site);
        }
        return;
    }
    site.intrinsic = written_name(reading, &known->callee, site.place);
    if (!site.intrinsic || !known->callee.family) {
        return;
    }
    if (reader->function != function && known->callee.family->in_mode) {
        reader->function = function;
        reader->mode = mode_around(reading, reference);
    }
    site.occurrence = count_occurrence(reader, site);
    Call *call = add_call(reading, known, site, reader->mode);
    if (node) {
        ((ReadCall *)call)->node = node;
        node->call = call;
        read_arguments(reading, call, node);
        call->is_outside_body =
            call->callee->intrinsic && call->callee->intrinsic->is_macro && !is_in_body(node);
        /* The form that a rejected call was matched with is a guess, and so are its needs. */
        bool is_guess = node->kind != CXCursor_CallExpr && call->callee->intrinsic &&
                        call->callee->intrinsic->is_overloaded;
        call->is_emitted = !is_guess && (!does_emission_matter(reading, call) ||
                                         is_emitted(reading, function, node));
    }
}

void call_add_lost(Reading *reading, Place place, const char *name) {
    KnownCallee known = undeclared(reading, name);
    if (known.callee.family) {
        add_call(reading, arena_copy(reading->arena, &known, sizeof known),
                 (Site){place, NULL, name}, (FunctionMode){0});
    }
}
