#include "sema/ast/walk.h"
#include "sema/ast/constants.h"

#include "sema/ast/calls.h"
#include "sema/ast/extensions.h"
#include "sema/ast/inlining.h"
#include "sema/ast/instances.h"
#include "sema/ast/left_out.h"
#include "sema/ast/modes.h"
#include "sema/ast/names.h"
#include "sema/ast/overloads.h"
#include "sema/ast/reach.h"
#include "sema/ast/unseen.h"
#include "sema/ast/vectors.h"
#include "sema/parse/stand_ins/placeholders.h"
#include "sema/parse/user_files.h"
#include "sema/target/function_target.h"
#include "support/text.h"

#include <string.h>

typedef struct {
    Reading *reading;
    Prober *prober;
    CallReader calls;
    NameReader names;
    Instances instances;
    Unseen unseen;

    Map functions, overloads;
    CursorList instantiations;
    bool reads_types, reads_extensions, is_too_deep;
} Walker;

/* GCC adds a pragma's features to the functions after it. Clang ignores the pragma. */
static FeatureSet pragma_features(Walker *walker, StringList pragmas) {
    const Pass *pass = walker->reading->pass;
    FeatureSet features = 0;
    if (pass->compiler == AS_GCC || pass->unit->is_built_by_gcc) {
        EACH (pragma, pragmas) {
            features |= pass->target->arch->attribute_features(
                walker->reading->arena, walker->prober, pass->target, *pragma);
        }
    }
    return features;
}

static Function *function_of(Walker *walker, CXCursor cursor) {
    Reading *reading = walker->reading;
    Function *function = declaration_map_get(&walker->functions, cursor);
    if (function) {
        return function;
    }
    ReadFunction *read = NEW(reading->arena, ReadFunction);
    read->cursor = cursor;
    function = &read->function;
    Place place = place_at(reading->places, clang_getCursorLocation(cursor));
    *function = (Function){
        .name = cursor_name(reading->arena, cursor),

        .place = place,
        .target = function_target(reading->arena, walker->prober, reading->pass->target, cursor),
        .gcc_pragmas = reading->parsed->has_target_pragmas
                           ? target_pragmas_at(reading->parsed->files, place)
                           : (StringList){0},
        .is_template = reading->facts.is_cpp && is_template(cursor),
        .instantiation = reading->facts.is_cpp && is_instantiation(cursor) ? function : NULL};
    function->target.features |= pragma_features(walker, function->gcc_pragmas);
    declaration_map_put(reading->arena, &walker->functions, cursor, function);
    return function;
}

static void note_target(Reading *reading, const Function *outer, const Function *function,
                        const Node *node) {
    FeatureSet features = function->target.features;
    if (features == (outer ? outer->target.features : reading->pass->target->features)) {
        return;
    }
    CXSourceRange extent = clang_getCursorExtent(node->cursor);
    Place start = place_at(reading->places, clang_getCursorLocation(node->cursor));
    Place end = place_at(reading->places, clang_getRangeEnd(extent));
    if (start.source && start.source == end.source && start.offset <= end.offset) {
        Span span = span_between(start.source, start.offset, end.offset);
        PUSH(reading->arena, reading->retargeted, (Retargeted){function->name, span, features});
    }
}

static const Function *lambda_function(Walker *walker, const Function *outer, const Node *lambda) {
    Reading *reading = walker->reading;
    ReadFunction *read = NEW(reading->arena, ReadFunction);
    read->cursor = outer ? function_cursor(outer) : lambda->cursor;
    Function *function = &read->function;
    *function = outer ? *outer
                      : (Function){.name = "operator()", .is_template = may_be_in_template(lambda)};
    function->target =
        function_target(reading->arena, walker->prober, reading->pass->target, lambda->cursor);
    function->target.features |= pragma_features(walker, function->gcc_pragmas);
    CXCursor method = lambda_operator(lambda->cursor);
    function->is_template |= method.kind == CXCursor_FunctionTemplate;
    instances_claim(&walker->instances, method);
    note_target(reading, outer, function, lambda);
    return function;
}

static void note_inline_call(Walker *walker, const Function *function, Node *node,
                             CXCursor declaration) {
    Reading *reading = walker->reading;
    CXCursor definition = clang_getCursorDefinition(declaration);
    if (!is_function_kind(definition.kind) || !clang_Cursor_hasAttrs(definition)) {
        return;
    }
    /* To Clang, only the callee's own attribute can make the two differ. */
    bool may_differ = reading->pass->compiler == AS_GCC
                          ? is_user_location(reading->parsed, clang_getCursorLocation(definition))
                          : has_attribute(reading->arena, definition, "target");
    if (!may_differ) {
        return;
    }
    const Function *callee = function_of(walker, definition);
    bool has_targets = callee->target.attribute || function->target.attribute ||
                       callee->gcc_pragmas.count || function->gcc_pragmas.count;
    if (has_targets && strstr(cursor_declaration(reading->arena, definition), "always_inline")) {
        Site site = {place_at(reading->places, clang_getCursorLocation(node->cursor)), function};
        PUSH(reading->arena, reading->facts.inline_calls,
             (InlineCall){site, callee, is_emitted(reading, function, node)});
    }
}

static void read_reference(Walker *walker, const Function *function, Node *node) {
    Reading *reading = walker->reading;
    CXCursor declaration = referenced_declaration(node);
    bool is_function = is_function_kind(declaration.kind);
    if (reading->parsed->may_hide_implicit_calls &&
        is_implicit_call(reading->arena, node->cursor, declaration)) {
        reading->has_hidden_implicit_call = true;
    }
    if ((is_function || reading->parsed->has_placeholders) &&
        is_family_callee(&walker->calls, declaration)) {
        call_read(&walker->calls, function, node, declaration);
        return;
    }
    if (is_function && function && call_around(node)) {
        note_inline_call(walker, function, node, declaration);
    }
    if (is_function && reading->facts.is_cpp && is_instantiation(declaration) &&
        !declaration_map_get(&reading->first_uses, declaration)) {
        Site site = {place_at(reading->places, clang_getCursorLocation(node->cursor)), function};
        declaration_map_put(reading->arena, &reading->first_uses, declaration,
                            arena_copy(reading->arena, &site, sizeof site));
    }
}

static void walk_node(Walker *walker, const Function *function, Node *node);

static void walk_children(Walker *walker, const Function *function, Node *node) {
    EACH_CHILD (child, node) {
        walk_node(walker, function, child);
    }
}

/* `function` is NULL for a global variable. */
static void add_body(Walker *walker, const Function *function, Node *node) {
    const Target *unit = walker->reading->pass->target;
    FunctionTarget plain = {.features = unit->features, .arch = unit->arch};
    PUSH(walker->reading->arena, walker->reading->bodies,
         (Body){node, function ? function->target : plain});
}

static void walk_function(Walker *walker, const Function *outer, Node *node) {
    names_read_function(&walker->names, node->cursor);
    if (!clang_isCursorDefinition(node->cursor)) {
        PUSH(walker->reading->arena, walker->reading->declarations, node->cursor);
        walk_children(walker, outer, node);
        /* An ifunc or an alias is defined by an attribute. */
        if (!outer && node->kind == CXCursor_FunctionDecl && clang_Cursor_hasAttrs(node->cursor)) {
            add_body(walker, NULL, node);
        }
        return;
    }
    Function *function = function_of(walker, node->cursor);
    if (((ReadFunction *)function)->is_walked) {
        return;
    }
    ((ReadFunction *)function)->is_walked = true;
    PUSH(walker->reading->arena, walker->reading->facts.functions, function);
    note_target(walker->reading, outer, function, node);
    if (outer && !function->instantiation) {
        function->instantiation = outer->instantiation;
    }
    walk_children(walker, function, node);
    add_body(walker, function, node);
}

static void walk_part(Walker *walker, const Function *function, Node *node) {
    switch (node->kind) {
    case CXCursor_CallExpr:
        if (walker->reading->facts.is_cpp) {
            add_default_arguments(walker->reading, node);
        }
        break;
    case CXCursor_GCCAsmStmt:
        PUSH(walker->reading->arena, walker->reading->assembly, (MetAssembly){node, function});
        break;
    case CXCursor_LambdaExpr:
        function = lambda_function(walker, function, node);
        break;
    case CXCursor_DeclRefExpr:
    case CXCursor_MemberRefExpr:
        read_reference(walker, function, node);
        break;
    case CXCursor_TypeRef:
        if (walker->reads_types) {
            names_read_type_use(&walker->names, function, node);
        }
        break;
    case CXCursor_TypedefDecl:
    case CXCursor_TypeAliasDecl:
        if (walker->reads_types) {
            names_read_typedef(&walker->names, node->cursor);
        }
        break;
    default:
        break;
    }
    walk_children(walker, function, node);
    bool is_global = (!function || !node->parent) &&
                     (node->kind == CXCursor_VarDecl || node->kind == CXCursor_FieldDecl);
    if (node->kind == CXCursor_LambdaExpr ||
        (is_global && (node->kind == CXCursor_VarDecl ||
                       (node->last && clang_isExpression(node->last->kind))))) {
        add_body(walker, function, node);
    }
    /* Only now is it known which of the nodes below are calls. */
    if (node->kind == CXCursor_UnexposedExpr && walker->reading->parsed->inclusions.count) {
        conversion_read(walker->reading, function, node);
    } else if (node->kind == CXCursor_InitListExpr) {
        initializers_read(walker->reading, function, node);
    }
    if (walker->reads_extensions && clang_isExpression(node->kind)) {
        extension_read(walker->reading, function, node);
    }
}

static void walk_node(Walker *walker, const Function *function, Node *node) {
    bool is_cpp = walker->reading->facts.is_cpp;
    if (is_cpp && !instances_note(&walker->instances, function, node)) {
        return;
    }
    if (is_cpp && walker->reading->pass->compiler == AS_MSVC && clang_isDeclaration(node->kind)) {
        overload_read(walker->reading, &walker->overloads, node->cursor);
    }
    if (is_function_kind(node->kind)) {
        walk_function(walker, function, node);
    } else {
        walk_part(walker, function, node);
    }
    if (is_cpp) {
        unseen_note(&walker->unseen, function, node);
    }
}

static Node *tree_of(Walker *walker, CXCursor cursor) {
    Reading *reading = walker->reading;
    Node *tree = declaration_map_get(&reading->parsed->trees, cursor);
    if (tree) {
        declaration_map_put(reading->arena, &reading->parsed->trees, cursor, NULL);
        return tree;
    }
    tree = tree_build(reading->arena, cursor);
    walker->is_too_deep |= !tree;
    return tree;
}

static void walk_declaration(Walker *walker, CXCursor cursor) {
    Node *tree = tree_of(walker, cursor);
    if (tree) {
        walk_node(walker, NULL, tree);
    }
}

/* The initialiser of a template's variable or field counts as a function of that name. */
static void walk_instance(Walker *walker, CXCursor cursor, bool is_pattern) {
    const ReadFunction *known = declaration_map_get(&walker->functions, cursor);
    bool is_new = !(known && known->is_walked) && instances_claim(&walker->instances, cursor);
    Node *tree = is_new ? tree_of(walker, cursor) : NULL;
    if (tree && tree->first) {
        Function *function = function_of(walker, cursor);
        function->is_template = is_pattern;
        function->instantiation = is_pattern ? NULL : function;
        tree->kind = tree->kind == CXCursor_UnexposedDecl ? CXCursor_VarDecl : tree->kind;
        walk_node(walker, is_function_kind(tree->kind) ? NULL : function, tree);
    }
}

/* Templates go first, so that a fault in one as it is written is reported as such. */
static void walk_instantiations(Walker *walker) {
    CursorList patterns = variable_patterns(&walker->instances);
    EACH (pattern, patterns) {
        walk_instance(walker, *pattern, true);
    }
    EACH (instantiation, walker->instantiations) {
        walk_declaration(walker, *instantiation);
    }
    for (size_t index = 0; index < walker->instances.pending.count; index++) {
        walk_instance(walker, walker->instances.pending.items[index], false);
    }
    unseen_finish(&walker->unseen);
}

/* libclang has no kind for it. */
static bool is_file_scope_assembly(Reading *reading, CXCursor cursor) {
    return clang_isCursorDefinition(cursor) && !*cursor_name(reading->arena, cursor) &&
           is_user_location(reading->parsed, clang_getCursorLocation(cursor)) &&
           starts_with(cursor_declaration(reading->arena, cursor), "__asm (");
}

static enum CXChildVisitResult visit_top(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Walker *walker = data;
    Reading *reading = walker->reading;
    if (!clang_isDeclaration(cursor.kind)) {
        return CXChildVisit_Continue;
    }
    if (cursor.kind == CXCursor_UnexposedDecl && is_file_scope_assembly(reading, cursor)) {
        PUSH(reading->arena, reading->assembly, (MetAssembly){tree_of(walker, cursor)});
        return CXChildVisit_Continue;
    }
    if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
        (cursor.kind == CXCursor_UnexposedDecl && !*cursor_name(reading->arena, cursor))) {
        return CXChildVisit_Recurse;
    }
    if (!is_user_location(reading->parsed, clang_getCursorLocation(cursor))) {
        if (cursor.kind == CXCursor_FunctionDecl &&
            clang_Cursor_getStorageClass(cursor) == CX_SC_Static &&
            !clang_isCursorDefinition(cursor)) {
            PUSH(reading->arena, walker->names.prototypes, cursor);
        }
    } else if (reading->facts.is_cpp && is_function_kind(cursor.kind) && is_instantiation(cursor)) {
        PUSH(reading->arena, walker->instantiations, cursor);
    } else {
        walk_declaration(walker, cursor);
    }
    return CXChildVisit_Continue;
}

Reading reading_of(Parsed *parsed) {
    return (Reading){parsed->arena,
                     parsed->pass,
                     parsed,
                     parsed->places,
                     {parsed->is_cpp, parsed->files, parsed->inclusions, parsed->diagnostics},
                     .types = {parsed->arena}};
}

/* Clang complains of each call of a placeholder. One in code that it threw away is known only so.
 */
static void claim_placeholder_errors(Reading *reading) {
    Map called = {0};
    EACH (call, reading->facts.calls) {
        if (!(*call)->is_declared) {
            map_put(reading->arena, &called, (*call)->name, *call);
        }
    }
    EACH (diagnostic, reading->parsed->diagnostics) {
        const char *name = strstr(diagnostic->message, PLACEHOLDER_PREFIX);
        diagnostic->is_claimed |= name != NULL;
        if (name) {
            name += strlen(PLACEHOLDER_PREFIX);
            name = copy_bytes(reading->arena, name, strcspn(name, "' "));
            if (!map_get(&called, name)) {
                map_put(reading->arena, &called, name, name);
                call_add_lost(reading, diagnostic->place, name);
            }
        }
    }
}

bool walk_unit(Reading *reading, Prober *prober) {
    const Pass *pass = reading->pass;
    Walker walker = {.reading = reading,
                     .prober = prober,
                     .calls = {reading},
                     .names = {reading},
                     .instances = {reading},
                     .unseen = {&walker.calls},
                     .reads_types = reading->parsed->has_placeholders || pass->compiler != AS_CLANG,
                     .reads_extensions = pass->compiler == AS_MSVC || pass->target->is_big_endian};
    clang_visitChildren(clang_getTranslationUnitCursor(reading->places->unit), visit_top, &walker);
    walk_instantiations(&walker);
    EACH_FAMILY(family, pass->target->arch) {
        if (family->follows_calls) {
            follow_calls(&walker.calls, prober);
        }
    }
    names_finish(&walker.names);
    claim_placeholder_errors(reading);
    inlinings_read(&walker.calls);
    modes_narrow_bodies(reading);
    left_out_read(reading);
    reading->facts.files = reading->parsed->files;
    return !walker.is_too_deep;
}
