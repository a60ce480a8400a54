#include "sema/lower/outline.h"

#include "builtins/arch/arm/features.h"
#include "builtins/arch/arm/runtime_tests.h"
#include "sema/assembly/inline_code.h"
#include "sema/ast/value_type.h"
#include "sema/lift/uses.h"
#include "sema/lower/shapes.h"
#include "sema/parse/precompile/prefix.h"
#include "sema/target/function_target.h"
#include "support/text.h"

#include <limits.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Reading *reading;
    Outline *outline;
    Map by_node, paths;
} Outliner;

typedef struct {
    char text[PATH_MAX + 32];
} OutlineKey;

static const char *key_of(OutlineKey *key, const char *path, unsigned line, unsigned column) {
    (void)snprintf(key->text, sizeof key->text, "%u:%u:%s", line, column, path);
    return key->text;
}

/* Line tables name the use of the outermost macro, and obey #line. */
static const char *key_at(const Outliner *outliner, OutlineKey *key, CXCursor cursor,
                          bool has_column) {
    CXString file;
    unsigned line = 0;
    unsigned column = 0;
    clang_getPresumedLocation(clang_getCursorLocation(cursor), &file, &line, &column);
    const char *path = places_path(outliner->reading->places, clang_getCString(file));
    clang_disposeString(file);
    return key_of(key, path, line, has_column && column <= UINT16_MAX ? column : 0);
}

static Marks *marks_at(Outliner *outliner, CXCursor cursor) {
    OutlineKey key;
    Marks *marks = map_get(&outliner->outline->marks, key_at(outliner, &key, cursor, true));
    if (!marks) {
        marks = NEW(outliner->arena, Marks);
        map_put(outliner->arena, &outliner->outline->marks, key.text, marks);
    }
    return marks;
}

static Span kept_span(Outliner *outliner, Span span) {
    const char *path = map_get(&outliner->paths, span.file);
    if (!path) {
        path = copy_string(outliner->arena, span.file);
        map_put(outliner->reading->arena, &outliner->paths, path, path);
    }
    span.file = path;
    return span;
}

static const char *kept_string(Arena *arena, const char *string) {
    return string ? copy_string(arena, string) : NULL;
}

/* What is declared inside a function has that function's name. */
static const char *qualified_name(Arena *arena, CXCursor declaration) {
    const char *name = cursor_name(arena, declaration);
    for (CXCursor outer = clang_getCursorSemanticParent(declaration);
         clang_isDeclaration(outer.kind); outer = clang_getCursorSemanticParent(outer)) {
        const char *part = cursor_name(arena, outer);
        if (is_function_kind(outer.kind) || outer.kind == CXCursor_VarDecl) {
            name = declaration.kind == CXCursor_VarDecl ? name : part;
        } else if (is_word_byte(part[0]) && !strchr(part, ' ') &&
                   !clang_Cursor_isInlineNamespace(outer)) {
            name = format(arena, "%s::%s", part, name);
        }
    }
    return name;
}

static bool is_templated(CXCursor declaration) {
    for (; clang_isDeclaration(declaration.kind);
         declaration = clang_getCursorSemanticParent(declaration)) {
        if (declaration.kind == CXCursor_FunctionTemplate ||
            declaration.kind == CXCursor_ClassTemplate ||
            declaration.kind == CXCursor_ClassTemplatePartialSpecialization ||
            !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(declaration))) {
            return true;
        }
    }
    return false;
}

static void add_definition(Outliner *outliner, const Body *body) {
    const Reading *reading = outliner->reading;
    Arena *arena = outliner->arena;
    Outline *outline = outliner->outline;
    const Node *node = body->node;
    bool is_lambda = node->kind == CXCursor_LambdaExpr;
    bool is_cpp = reading->facts.is_cpp;
    CXCursor cursor = is_lambda ? lambda_operator(node->cursor) : node->cursor;
    if (!clang_isDeclaration(cursor.kind)) {
        return;
    }
    Definition *definition = NEW(arena, Definition);
    *definition = (Definition){is_cpp ? copy_string(arena, qualified_name(reading->arena, cursor))
                                      : cursor_name(arena, cursor),
                               kept_span(outliner, place_of_name(reading->places, node->cursor)),
                               body->target,
                               kept_string(arena, body->unread),
                               .is_variable = !is_function_kind(cursor.kind),
                               .is_lambda = is_lambda,
                               .is_virtual = is_cpp && clang_CXXMethod_isVirtual(cursor),
                               .is_templated = is_cpp && is_templated(cursor),
                               .is_never_inlined =
                                   is_cpp && has_attribute(reading->arena, cursor, "noinline")};
    definition->target.attribute = kept_string(arena, body->target.attribute);
    definition->has_unit_target = !body->target.attribute && !body->target.is_multiversioned &&
                                  body->target.features == reading->pass->target->features;
    definition->is_exported =
        !is_lambda && !definition->is_templated &&
        (definition->is_variable
             ? node->kind == CXCursor_VarDecl && clang_isCursorDefinition(cursor) &&
                   equal(definition->span.file, reading->pass->unit->file)
             : clang_isCursorDefinition(cursor) && !clang_Cursor_isFunctionInlined(cursor)) &&
        clang_getCursorLinkage(cursor) == CXLinkage_External;
    PUSH(arena, outline->definitions, definition);
    map_put_bytes(reading->arena, &outliner->by_node, (const void *)&node, sizeof(Node *),
                  definition);
    /* Of a variable's declarations, the one with its value counts. */
    bool has_value = node->last && clang_isExpression(node->last->kind);
    if (!clang_isCursorDefinition(cursor) || definition->is_variable) {
        if (has_value || clang_Cursor_getStorageClass(cursor) != CX_SC_Extern ||
            !map_get(&outline->by_name, definition->name)) {
            map_put(arena, &outline->by_name, definition->name, definition);
        }
    }
    OutlineKey key;
    DefinitionList *list = map_get(&outline->by_line, key_at(outliner, &key, node->cursor, false));
    if (!list) {
        list = NEW(arena, DefinitionList);
        map_put(arena, &outline->by_line, key.text, list);
    }
    PUSH(arena, *list, definition);
}

static Definition *definition_around(const Outliner *outliner, const Node *node) {
    for (; node; node = node->parent) {
        bool may_be =
            !node->parent || node->kind == CXCursor_LambdaExpr || clang_isDeclaration(node->kind);
        Definition *found =
            may_be ? map_get_bytes(&outliner->by_node, (const void *)&node, sizeof(Node *)) : NULL;
        if (found) {
            return found;
        }
    }
    return NULL;
}

FeatureSet features_of_call(const Family *family, FeatureSet needs) {
    /* Before Clang 19, no record asks for "neon". */
    bool is_scalar = needs == FEATURE_BIT(FULLFP16);
    return family->id == FAMILY_NEON && !is_scalar ? needs | family->base : needs;
}

static void add_use(Outliner *outliner, UseList *uses, FeatureUse use, bool is_plain) {
    EACH (known, *uses) {
        if (known->features == use.features &&
            (is_plain || equal(known->intrinsic, use.intrinsic))) {
            return;
        }
    }
    use.intrinsic = copy_string(outliner->arena, use.intrinsic);
    use.span = kept_span(outliner, use.span);
    PUSH(outliner->arena, *uses, use);
}

static void add_call(Outliner *outliner, const Call *call) {
    const Node *node = ((const ReadCall *)call)->node;
    const Family *family = call->callee->family;
    FeatureUse use = {call->name, features_of_call(family, call->needs), .span = call->span};
    if (!node || !call->is_emitted || !use.features) {
        return;
    }
    Definition *definition = definition_around(outliner, node);
    if (definition) {
        add_use(outliner, &definition->uses, use, use.features == family->base);
    }
    if (family_of_builtin(outliner->reading->pass->target->arch, call->callee->name)) {
        add_use(outliner, &marks_at(outliner, node->cursor)->builtins, use, false);
        outliner->outline->has_builtins = true;
    }
}

uint64_t template_fingerprint(const char *text, char mark) {
    enum { MULTIPLIER = 131 };
    uint64_t hash = 0;
    for (const char *at = text; *at; at++) {
        if (*at != mark) {
            hash = is_word_byte(*at) && (*at < '0' || *at > '9') ? hash * MULTIPLIER + (uint8_t)*at
                                                                 : hash;
        } else if (at[1] == mark) {
            at++;
        } else {
            at += mark == '%' && is_word_byte(at[1]);
            bool is_named = at[1] == (mark == '%' ? '[' : '{');
            at += is_named ? strcspn(at + 1, "]}") : 0;
        }
    }
    return hash;
}

static StreamingMode mode_set_by(const Decoded *decoded) {
    const char *text = decoded->text ? decoded->text : "";
    return !starts_with(text, "smst") || ends_with(text, "za") ? STREAMING_UNKNOWN
           : starts_with(text, "smstart")                      ? STREAMING_ON
                                                               : STREAMING_OFF;
}

/* The mode is taken from the order of the instructions, unless a branch passes a change of it. An
 * earlier statement may have started it in a function that is not streaming. */
static void find_needs(Arena *scratch, AsmOutline *outline, StreamingMode mode) {
    size_t *changes = NEW_ARRAY(scratch, size_t, outline->steps.count + 1);
    for (size_t index = 0; index < outline->steps.count; index++) {
        changes[index + 1] = changes[index] + !!mode_set_by(outline->steps.items[index].decoded);
    }
    bool is_in_order = true;
    EACH (step, outline->steps) {
        is_in_order &= step->target == SIZE_MAX ||
                       changes[step->target] == changes[step - outline->steps.items];
    }
    EACH (step, outline->steps) {
        if (step->decoded->need) {
            step->need = need_in_mode(step->decoded, is_in_order ? mode : STREAMING_UNKNOWN);
        }
        mode = mode_set_by(step->decoded) ? mode_set_by(step->decoded) : mode;
    }
}

const AsmOutline *outline_statement(Arena *arena, const InlineCode *code, Span fallback) {
    const AsmStatement *statement = code->statement;
    AsmOutline *outline = NEW(arena, AsmOutline);
    *outline = (AsmOutline){template_fingerprint(statement->template, '%'),
                            .in_line = code->in_line,
                            .available = code->target.available,
                            .enabled = statement->site.function->target.features,
                            .is_rejected = code->is_rejected,
                            .is_guessed = code->expansion.is_guessed,
                            .unreadable = kept_string(arena, code->unreadable)};
    const char *path = fallback.file;
    EACH (instruction, code->instructions) {
        Span span = instruction->place.source ? token_span(instruction->place) : fallback;
        span.file = path = equal(span.file, path) ? path : copy_string(arena, span.file);
        PUSH(arena, outline->steps,
             (AsmStep){instruction->decoded, span, kept_string(arena, instruction->symbol),
                       instruction->is_conditional,
                       instruction->target == NO_TARGET
                           ? SIZE_MAX
                           : inline_index_of(code, instruction->target)});
    }
    find_needs(arena, outline, statement->is_streaming ? STREAMING_ON : STREAMING_UNKNOWN);
    EACH (operand, statement->operands) {
        bool is_general =
            operand->location == HELD_IN_REGISTER && operand->registers & GENERAL_REGISTERS;
        PUSH(arena, outline->operands,
             (AsmHolder){is_general ? (uint8_t)first_cell(operand->registers) : (uint8_t)NO_CELL,
                         operand->is_output, operand->location == HELD_IN_FLAGS,
                         operand->location == HELD_AS_CONSTANT && operand->has_value,
                         operand->value});
    }
    return outline;
}

static void add_statement(Outliner *outliner, const Node *node) {
    Span span = span_of_token(outliner->reading->places, node->assembly->statement->site.place);
    const AsmOutline *statement =
        outline_statement(outliner->arena, node->assembly, kept_span(outliner, span));
    Marks *marks = marks_at(outliner, node->cursor);
    PUSH(outliner->arena, marks->statements, statement);
    Definition *definition = definition_around(outliner, node);
    if (definition) {
        definition->has_assembly |= statement->unreadable != NULL;
    }
    EACH (step, statement->steps) {
        const Decoded *decoded = step->decoded;
        FeatureSet features = need_nearest(&step->need, statement->available);
        if (definition && features) {
            FeatureUse use = {
                copy_bytes(outliner->reading->arena, decoded->text, strcspn(decoded->text, " ")),
                features, .span = step->span, .is_instruction = true,
                .is_requested = features & ~definition->target.features && !statement->is_rejected};
            add_use(outliner, &definition->uses, use, !(features & ~AARCH64_FEATURES));
        }
    }
}

/* google/cpu_features answers in bit-fields, whose names the IR has lost. */
static void add_tested_members(Outliner *outliner, const Node *root) {
    Arena *scratch = outliner->reading->arena;
    for (const Node *node = root; node; node = node_following(node, root)) {
        CXCursor member = node->kind == CXCursor_MemberRefExpr
                              ? clang_getCursorReferenced(node->cursor)
                              : clang_getNullCursor();
        if (member.kind != CXCursor_FieldDecl) {
            continue;
        }
        CXType record = clang_getCursorType(clang_getCursorSemanticParent(member));
        const char *type = brief_spelling(scratch, record);
        const char *last = strrchr(type, ':');
        const RuntimeTest *test =
            runtime_test_of_member(last ? last + 1 : type, cursor_name(scratch, member));
        if (test) {
            Marks *marks = marks_at(outliner, node->cursor);
            PUSH(outliner->arena, marks->tests, test->features);
            outliner->outline->has_tests = true;
        }
    }
}

static enum CXChildVisitResult find_emitted(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Outliner *outliner = data;
    if (cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_VarDecl) {
        outliner->outline->may_emit = cursor.kind == CXCursor_ObjCImplementationDecl ||
                                      cursor.kind == CXCursor_ObjCCategoryImplDecl;
        return outliner->outline->may_emit ? CXChildVisit_Break : CXChildVisit_Continue;
    }
    enum CX_StorageClass storage = clang_Cursor_getStorageClass(cursor);
    bool is_defined = clang_isCursorDefinition(cursor) ||
                      (cursor.kind == CXCursor_VarDecl && storage != CX_SC_Extern);
    bool is_external = clang_getCursorLinkage(cursor) == CXLinkage_External;
    /* The C library's inline copies of its functions are never emitted. */
    bool is_system = clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
    Arena *arena = outliner->reading->arena;
    outliner->outline->may_emit =
        is_defined && is_external
            ? !is_system || storage != CX_SC_Extern || !has_attribute(arena, cursor, "gnu_inline")
            : (is_defined || !is_system) &&
                  has_attribute(arena, cursor,
                                "constructor destructor used retain alias ifunc weakref "
                                "target_clones");
    return outliner->outline->may_emit ? CXChildVisit_Break : CXChildVisit_Continue;
}

const Outline *outline_read(Arena *arena, const Reading *reading) {
    Outline *outline = NEW(arena, Outline);
    Outliner outliner = {arena, reading, outline};
    outline->prefix = reading->pass->prefix ? reading->pass->prefix->outline : NULL;
    if (outline->prefix) {
        outline->has_builtins = outline->prefix->has_builtins;
        outline->has_tests = outline->prefix->has_tests;
    }
    EACH (function, reading->declarations) {
        const char *name = cursor_name(reading->arena, *function);
        map_put(arena, &outline->declared, name, outline);
        if (!reading->facts.is_cpp && clang_Cursor_hasAttrs(*function)) {
            const char *label = take_string(reading->arena, clang_Cursor_getMangling(*function));
            map_put(arena, &outline->declared, label, outline);
        }
    }
    EACH (body, reading->bodies) {
        add_definition(&outliner, body);
        if (is_function_kind(body->node->kind) || !body->node->parent) {
            add_tested_members(&outliner, body->node);
        }
    }
    outline->shapes = shapes_read(arena, reading);
    /* An object of C++ may be made and registered in too many ways to tell. */
    outline->may_emit = reading->facts.is_cpp || (outline->prefix && outline->prefix->may_emit);
    EACH (definition, outline->definitions) {
        outline->may_emit |= (*definition)->is_exported;
    }
    if (!outline->may_emit) {
        clang_visitChildren(clang_getTranslationUnitCursor(reading->places->unit), find_emitted,
                            &outliner);
    }
    EACH (call, reading->facts.calls) {
        add_call(&outliner, *call);
    }
    EACH (met, reading->assembly) {
        if (met->function && met->node->assembly) {
            add_statement(&outliner, met->node);
        }
    }
    return outline;
}

DefinitionList outline_definitions_at(Arena *arena, const Outline *outline, const char *path,
                                      unsigned line) {
    OutlineKey key;
    key_of(&key, path, line, 0);
    DefinitionList all = {0};
    for (; outline; outline = outline->prefix) {
        const DefinitionList *list = map_get(&outline->by_line, key.text);
        for (size_t index = 0; list && index < list->count; index++) {
            PUSH(arena, all, list->items[index]);
        }
    }
    return all;
}

const Definition *outline_variable(const Outline *outline, const char *name) {
    const Definition *found = map_get(&outline->by_name, name);
    return found || !outline->prefix ? found : map_get(&outline->prefix->by_name, name);
}

const Marks *outline_marks(const Outline *outline, const char *path, unsigned line,
                           unsigned column) {
    OutlineKey key;
    const Marks *found = map_get(&outline->marks, key_of(&key, path, line, column));
    return found || !outline->prefix ? found : map_get(&outline->prefix->marks, key.text);
}

bool outline_declares(const Outline *outline, const char *name) {
    return map_get(&outline->declared, name) ||
           (outline->prefix && map_get(&outline->prefix->declared, name));
}
