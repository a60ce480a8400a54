#include "sema/ast/unseen.h"

#include "sema/ast/extent.h"
#include "sema/ast/instances.h"
#include "support/text.h"

#include <string.h>

/* The stand-in for a macro takes any pointer, and other families have no ranges in theirs. */
static bool suits_strict_pass(const Pass *pass, const char *name) {
    const Intrinsic *intrinsic = intrinsic_for(pass->target, name, strlen(name));
    bool suits =
        pass->compiler == AS_CLANG && intrinsic && intrinsic->header->family == &family_neon;
    for (unsigned index = 0; suits && index < intrinsic->parameter_count; index++) {
        suits = !intrinsic->is_macro || !strchr(intrinsic->parameters[index].type, '*');
    }
    return suits;
}

static void add_unread(Reading *reading, Place place, const char *intrinsic, const char *where) {
    if (place.source) {
        PUSH(reading->arena, reading->unread,
             (Unread){token_span(place),
                      format(reading->arena,
                             "the call is not fully checked, because libclang does not show %s",
                             where),
                      .subject = intrinsic,
                      .is_hidden_call = suits_strict_pass(reading->pass, intrinsic)});
    }
}

static Place place_of(Reading *reading, const Node *node) {
    return place_at(reading->places, clang_getCursorLocation(node->cursor));
}

static bool has_open_argument(const Call *call) {
    EACH (argument, call->arguments) {
        bool is_immediate =
            call->is_judged && call->callee->intrinsic &&
            call->callee->intrinsic->parameters[argument - call->arguments.items].is_immediate;
        if (argument->type->kind == TYPE_UNKNOWN ||
            (is_immediate && argument->constancy == CONSTANT_UNKNOWN)) {
            return true;
        }
    }
    return false;
}

static const Call *first_call(const Node *root, bool must_be_open) {
    for (const Node *node = root; node; node = node_following(node, root)) {
        if (node->call && (!must_be_open || has_open_argument(node->call))) {
            return node->call;
        }
    }
    return NULL;
}

static bool has_constructor(const Node *record) {
    EACH_CHILD (member, record) {
        if (member->kind == CXCursor_Constructor) {
            return true;
        }
    }
    return false;
}

static void note_initializer(Unseen *unseen, const Function *function, const Node *node) {
    Reading *reading = unseen->calls->reading;
    Arena *arena = reading->arena;
    CXCursor owner = clang_getCursorSemanticParent(node->cursor);
    bool is_member = is_template(node->cursor);
    bool is_generic = function || is_member || node->cursor.kind == CXCursor_UnexposedDecl ||
                      is_instantiation(owner);
    reading->has_template_initializers |= is_generic && first_call(node, false);
    /* A result that is converted to a type that is still open is as unsettled as an argument. */
    bool has_open_type = is_generic && type_of(&reading->types, node)->kind == TYPE_UNKNOWN &&
                         clang_getCursorType(node->cursor).kind != CXType_Auto;
    const Call *call =
        function && function->instantiation ? NULL : first_call(node, !has_open_type);
    if (!call) {
        return;
    }
    if (node->kind == CXCursor_FieldDecl) {
        if (node->parent && !has_constructor(node->parent)) {
            map_put(arena, &unseen->classes, cursor_name(arena, owner), call->name);
        }
    } else if (owner.kind == CXCursor_TranslationUnit || is_member) {
        /* A namespace or a plain class lists all instantiations of its variable templates. */
        map_put(arena, &unseen->variables, cursor_name(arena, node->cursor), call->name);
        if (is_member && !function) {
            map_put(arena, &unseen->variables, cursor_name(arena, owner), call->name);
        }
    }
}

static void note_base(Unseen *unseen, const Node *base) {
    Reading *reading = unseen->calls->reading;
    if (clang_getCanonicalType(clang_getCursorType(base->cursor)).kind == CXType_Record) {
        return;
    }
    EACH_CHILD (part, base) {
        const char *intrinsic =
            part->kind == CXCursor_TemplateRef
                ? map_get(&unseen->classes, cursor_name(reading->arena, part->cursor))
                : NULL;
        if (intrinsic) {
            add_unread(reading, place_of(reading, part), intrinsic,
                       "the initialisers of a dependent base's fields");
        }
    }
}

static void note_noexcept(Reading *reading, const Node *function) {
    int kind = clang_getCursorExceptionSpecificationType(function->cursor);
    if (kind != CXCursor_ExceptionSpecificationKind_ComputedNoexcept &&
        kind <= CXCursor_ExceptionSpecificationKind_Unparsed) {
        return;
    }
    Place place = place_of(reading, function);
    Lexer lexer = place_lexer(place);
    Token token = lexer_next(&lexer);
    while (token.kind && !token_is(token, "noexcept") && !token_is(token, ";")) {
        if (token_is(token, "{") || (token_is(token, "(") && !lexer_skip_group(&lexer))) {
            return;
        }
        token = lexer_next(&lexer);
    }
    Lexer operand = lexer;
    if (!token_is(token, "noexcept") || !token_is(lexer_next(&lexer), "(") ||
        !lexer_skip_group(&lexer)) {
        return;
    }
    operand.end = lexer.at;
    while ((token = lexer_next(&operand)).kind) {
        if (token.kind == TOKEN_WORD &&
            intrinsic_for(reading->pass->target, token.start, token.size)) {
            place.offset = (unsigned)(token.start - place.source->bytes);
            add_unread(reading, place, copy_bytes(reading->arena, token.start, token.size),
                       "the condition of a noexcept");
        }
    }
}

/* libclang lists a requirement's callee and arguments without the call, after the expression. */
static void note_requirement(Unseen *unseen, const Node *reference) {
    Reading *reading = unseen->calls->reading;
    Place place = place_of(reading, reference);
    if (!excerpt_holds(unseen->requirements, place)) {
        return;
    }
    CXCursor declaration = referenced_declaration(reference);
    if (is_function_kind(declaration.kind) && is_family_callee(unseen->calls, declaration)) {
        Token name = place_token(place);
        add_unread(reading, place, copy_bytes(reading->arena, name.start, name.size),
                   "the requirements of a requires expression");
        LAST(reading->unread).is_hidden_call = false; /* Clang keeps quiet about what fails there */
    }
}

static void note_alias(Reading *reading, const Node *alias) {
    const Call *call = first_call(alias, true);
    reading->has_template_initializers |= first_call(alias, false) != NULL;
    /* A lambda is walked where it is called. */
    if (call && !call->site.function) {
        add_unread(reading, call->site.place, call->name, "the instantiations of an alias");
    }
}

void unseen_note(Unseen *unseen, const Function *function, Node *node) {
    Reading *reading = unseen->calls->reading;
    if (node->kind == CXCursor_FieldDecl ||
        (node->kind == CXCursor_VarDecl && (!function || !node->parent))) {
        note_initializer(unseen, function, node);
    } else if (node->kind == CXCursor_CXXBaseSpecifier) {
        note_base(unseen, node);
    } else if (node->kind == CXCursor_RequiresExpr) {
        unseen->requirements = excerpt_of(reading, node);
    } else if (node->kind == CXCursor_DeclRefExpr && unseen->requirements.source) {
        note_requirement(unseen, node);
    } else if (node->kind == CXCursor_TypeAliasTemplateDecl) {
        note_alias(reading, node);
    } else if (is_function_kind(node->kind)) {
        note_noexcept(reading, node);
    }
}

/* An explicit instantiation of a variable has no cursor, and that of a class has no members. */
static void find_explicit_instantiations(Unseen *unseen, const UserFile *file) {
    Reading *reading = unseen->calls->reading;
    Lexer lexer = place_lexer((Place){file->source});
    bool is_inside = false;
    for (Token previous = {0}, token; (token = lexer_next(&lexer)).kind; previous = token) {
        if (token_is(token, "template")) {
            Lexer ahead = lexer;
            is_inside = !token_is(lexer_next(&ahead), "<") && !token_is(previous, "extern") &&
                        !token_is(previous, "::") && !token_is(previous, ".") &&
                        !token_is(previous, ">");
        }
        is_inside &= !token_is(token, ";") && !token_is(token, "(");
        const char *intrinsic =
            is_inside
                ? map_get(&unseen->variables, copy_bytes(reading->arena, token.start, token.size))
                : NULL;
        Place place = {file->source, (unsigned)(token.start - file->source->bytes)};
        if (intrinsic && !is_line_skipped(file, place_line(place))) {
            add_unread(reading, place, intrinsic,
                       "the initialiser of a variable that is instantiated explicitly");
        }
    }
}

void unseen_finish(Unseen *unseen) {
    EACH (file, unseen->calls->reading->parsed->files) {
        if (unseen->variables.entries && file->source) {
            find_explicit_instantiations(unseen, file);
        }
    }
}
