#include "sema/ast/reach.h"

#include "sema/ast/constants.h"
#include "sema/ast/instances.h"
#include "sema/target/function_target.h"
#include "support/text.h"

enum { LONGEST_ROUTE = 8 };

/* A function, and the first way to it that was found. */
typedef struct FunctionVisit {
    CXCursor definition;
    Node *tree; /* NULL for a function of a system header */
    const Function *function;
    bool is_on_device;
    const struct FunctionVisit *caller;
    Place reference;
} FunctionVisit;

typedef struct {
    CallReader *calls;
    Reading *reading;
    Prober *prober;
    bool has_host; /* the unit has host code as well, of which none is compiled for the device */
    Map trees, functions, mentioned; /* by declaration, for the user's code */
    Map reached[2];                  /* from the host, and on the device */
    LIST(FunctionVisit *) queue;
} DeviceReach;

static enum CXChildVisitResult find_device(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    enum CXCursorKind *kind = data;
    if (cursor.kind == CXCursor_CUDAGlobalAttr || cursor.kind == CXCursor_CUDADeviceAttr) {
        *kind = cursor.kind;
    }
    return *kind == cursor.kind ? CXChildVisit_Break : CXChildVisit_Continue;
}

static enum CXCursorKind device_attribute(CXCursor declaration) {
    enum CXCursorKind kind = CXCursor_NoDeclFound;
    if (clang_Cursor_hasAttrs(declaration)) {
        clang_visitChildren(declaration, find_device, &kind);
    }
    return kind;
}

static void enqueue(DeviceReach *reach, CXCursor definition, const FunctionVisit *caller,
                    Place reference) {
    Reading *reading = reach->reading;
    bool is_on_device = !reach->has_host || (caller && caller->is_on_device);
    if (!is_on_device && !declaration_map_get(&reach->reached[false], definition)) {
        enum CXCursorKind attribute = device_attribute(definition);
        is_on_device = attribute == CXCursor_CUDAGlobalAttr ||
                       (attribute == CXCursor_CUDADeviceAttr && !caller);
    }
    if (declaration_map_get(&reach->reached[is_on_device], definition)) {
        return;
    }
    FunctionVisit *visit = NEW(reading->arena, FunctionVisit);
    *visit = (FunctionVisit){definition,
                             declaration_map_get(&reach->trees, definition),
                             declaration_map_get(&reach->functions, definition),
                             is_on_device,
                             caller,
                             reference};
    declaration_map_put(reading->arena, &reach->reached[is_on_device], definition, visit);
    PUSH(reading->arena, reach->queue, visit);
    /* The use that a finding's notes show must be one that is compiled. */
    Site *use = declaration_map_get(&reading->first_uses, definition);
    if (use && caller && caller->tree) {
        *use = (Site){reference, caller->function};
    }
}

static void add_step(DeviceReach *reach, NoteList *route, Place place, const char *name) {
    if (place.source && route->count < LONGEST_ROUTE) {
        PUSH(reach->reading->arena, *route,
             (Note){span_of_token(reach->reading->places, place),
                    format(reach->reading->arena, "%s is called here", name)});
    }
}

static void read_system_call(DeviceReach *reach, const FunctionVisit *visit, Node *reference,
                             CXCursor callee) {
    Reading *reading = reach->reading;
    Arena *arena = reading->arena;
    ReadFunction *read = NEW(arena, ReadFunction);
    read->cursor = visit->definition;
    read->function.target =
        function_target(arena, reach->prober, reading->pass->target, visit->definition);
    size_t count = reading->facts.calls.count;
    call_read(reach->calls, &read->function, reference, callee);
    if (reading->facts.calls.count == count) {
        return;
    }
    Call *call = (Call *)LAST(reading->facts.calls);
    NoteList *route = NEW(arena, NoteList);
    add_step(reach, route, call->site.place, call->name);
    for (; !visit->caller->tree; visit = visit->caller) {
        add_step(reach, route, visit->reference, cursor_name(arena, visit->definition));
    }
    const Function *user = visit->caller->function;
    read->function.name = user ? user->name : NULL;
    read->function.instantiation = user ? user->instantiation : NULL;
    call->site.place = visit->reference;
    call->site.route = route;
    call->span = span_of_token(reading->places, visit->reference);
    EACH (argument, call->arguments) {
        argument->operand = NULL; /* how a library passes its data is not the user's to mend */
    }
}

static void follow(DeviceReach *reach, const FunctionVisit *visit) {
    Reading *reading = reach->reading;
    Node *tree = visit->tree ? visit->tree : tree_build(reading->arena, visit->definition);
    for (Node *node = tree; node; node = node_following(node, tree)) {
        /* Its body is part of this tree, and its calls are read already. */
        if (node->kind == CXCursor_LambdaExpr && visit->tree) {
            declaration_map_put(reading->arena, &reach->reached[visit->is_on_device],
                                lambda_operator(node->cursor), visit);
        }
        bool is_name = node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr;
        CXCursor callee = is_name || node->kind == CXCursor_CallExpr
                              ? clang_getCursorReferenced(node->cursor)
                              : clang_getNullCursor();
        /* A constructor is called without a name. */
        if (!(is_name ? is_function_kind(callee.kind) : callee.kind == CXCursor_Constructor) ||
            !is_emitted(reading, NULL, node)) {
            continue;
        }
        if (!is_family_callee(reach->calls, callee)) {
            CXCursor definition = clang_getCursorDefinition(callee);
            if (!clang_Cursor_isNull(definition)) {
                enqueue(reach, definition, visit,
                        place_at(reading->places, clang_getCursorLocation(node->cursor)));
            }
        } else if (!visit->tree && visit->is_on_device) {
            read_system_call(reach, visit, node, callee);
        }
    }
}

static void note_mentions(DeviceReach *reach, const Node *tree) {
    Arena *arena = reach->reading->arena;
    for (const Node *node = tree; node; node = node_following(node, tree)) {
        if (node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_MemberRefExpr) {
            continue;
        }
        CXCursor named = clang_getCursorReferenced(node->cursor);
        unsigned count = clang_getNumOverloadedDecls(named);
        for (unsigned index = 0; index < count || index == 0; index++) {
            CXCursor each = count ? clang_getOverloadedDecl(named, index) : named;
            if (is_function_kind(each.kind)) {
                declaration_map_put(arena, &reach->mentioned, clang_getCanonicalCursor(each),
                                    reach);
            }
        }
    }
}

/* An explicit specialisation, or a member of one. An instantiation lies where its template does. */
static bool is_specialised(CXCursor declaration) {
    for (; clang_isDeclaration(declaration.kind);
         declaration = clang_getCursorSemanticParent(declaration)) {
        CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
        if (!clang_Cursor_isNull(pattern)) {
            CXCursor body = clang_getCursorDefinition(pattern);
            return !clang_equalLocations(clang_getCursorLocation(declaration),
                                         clang_getCursorLocation(body));
        }
    }
    return false;
}

/* What is compiled only on demand still counts if nothing names it: it may be virtual, instantiated
 * explicitly, or waiting for its first caller. But a specialisation is there to be chosen. */
static bool is_root(DeviceReach *reach, CXCursor declaration) {
    bool is_cpp = reach->reading->facts.is_cpp;
    if (is_cpp && is_template(declaration)) {
        return false;
    }
    bool is_on_demand = is_function_kind(declaration.kind) &&
                        (clang_Cursor_isFunctionInlined(declaration) ||
                         clang_getCursorLinkage(declaration) != CXLinkage_External ||
                         (is_cpp && is_instantiation(declaration) && !is_specialised(declaration)));
    if (!is_on_demand || device_attribute(declaration) == CXCursor_CUDAGlobalAttr) {
        return true;
    }
    bool is_unnamed_call =
        declaration.kind == CXCursor_Destructor || clang_CXXMethod_isVirtual(declaration);
    return is_unnamed_call ||
           (!declaration_map_get(&reach->mentioned, clang_getCanonicalCursor(declaration)) &&
            !(is_cpp && is_specialised(declaration)));
}

static bool is_reached(DeviceReach *reach, const Function *function) {
    CXCursor cursor = function_cursor(function);
    return !function->is_template && (!declaration_map_get(&reach->trees, cursor) ||
                                      declaration_map_get(&reach->reached[false], cursor) ||
                                      declaration_map_get(&reach->reached[true], cursor));
}

void follow_calls(CallReader *reader, Prober *prober) {
    Reading *reading = reader->reading;
    DeviceReach reach = {reader, reading, prober,
                         strings_contain(reading->pass->unit->flags, "-xhip")};
    EACH (function, reading->facts.functions) {
        declaration_map_put(reading->arena, &reach.functions, function_cursor(*function),
                            *function);
    }
    CursorList declarations = {0};
    EACH (body, reading->bodies) {
        CXCursor cursor = body->node->cursor;
        if (clang_isDeclaration(cursor.kind)) {
            declaration_map_put(reading->arena, &reach.trees, cursor, body->node);
            PUSH(reading->arena, declarations, cursor);
            note_mentions(&reach, body->node);
        }
    }
    EACH (declaration, declarations) {
        if (is_root(&reach, *declaration)) {
            enqueue(&reach, *declaration, NULL, (Place){0});
        }
    }
    size_t own_calls = reading->facts.calls.count;
    for (size_t index = 0; index < reach.queue.count; index++) {
        follow(&reach, reach.queue.items[index]);
    }
    for (size_t index = 0; index < own_calls; index++) {
        Call *call = (Call *)reading->facts.calls.items[index];
        call->is_emitted &= !call->site.function || is_reached(&reach, call->site.function);
    }
}
