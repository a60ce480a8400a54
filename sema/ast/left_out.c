#include "sema/ast/left_out.h"

#include "builtins/families/unjudged.h"
#include "sema/ast/constants.h"
#include "support/text.h"

static const Unjudged *unjudged_callee(Reading *reading, const Node *node) {
    CXCursor function = node->kind == CXCursor_DeclRefExpr
                            ? clang_getCanonicalCursor(clang_getCursorReferenced(node->cursor))
                            : clang_getNullCursor();
    if (function.kind != CXCursor_FunctionDecl) {
        return NULL;
    }
    const Unjudged *of_builtin = unjudged_builtin(cursor_name(reading->arena, function));
    CXFile file = NULL;
    clang_getFileLocation(clang_getCursorLocation(function), &file, NULL, NULL, NULL);
    return of_builtin || !file
               ? of_builtin
               : unjudged_header(take_string(reading->arena, clang_getFileName(file)));
}

static void read_bodies(Reading *reading) {
    EACH (body, reading->bodies) {
        for (const Node *node = body->node; node && !body->unread;
             node = node_following(node, body->node)) {
            const Unjudged *unjudged = unjudged_callee(reading, node);
            if (unjudged) {
                body->unread = format(reading->arena, "it calls intrinsics of %s", unjudged->title);
                Place place = place_at(reading->places, clang_getCursorLocation(node->cursor));
                if (place.source) { /* a plain lint makes no summary that would tell of it */
                    PUSH(reading->arena, reading->unread,
                         (Unread){token_span(place), body->unread, .may_hide_feature = true});
                }
            }
        }
    }
}

/* As in asm volatile("" ::: "memory"). */
static bool has_empty_template(Place statement) {
    Lexer lexer = place_lexer(statement);
    while (lexer_next(&lexer).kind == TOKEN_WORD) {
    }
    return token_is(lexer_next(&lexer), "\"\"") && lexer_next(&lexer).kind == TOKEN_MARK;
}

static void read_foreign_assembly(Reading *reading) {
    const Arch *arch = reading->pass->target->arch;
    EACH (met, reading->assembly) {
        Place place = place_at(reading->places, clang_getCursorLocation(met->node->cursor));
        if (place.source && !has_empty_template(place) &&
            (!met->function || is_emitted(reading, met->function, met->node))) {
            PUSH(reading->arena, reading->unread,
                 (Unread){token_span(place),
                          format(reading->arena, "assembly for %s is not read", arch->title)});
        }
    }
}

void left_out_read(Reading *reading) {
    const Pass *pass = reading->pass;
    EACH (call, reading->facts.unjudged) {
        Place place = (*call)->site.place;
        bool is_first = call == reading->facts.unjudged.items ||
                        call[-1]->callee->family != (*call)->callee->family;
        if (is_first && place.source) {
            PUSH(reading->arena, reading->unread,
                 (Unread){token_span(place),
                          format(reading->arena,
                                 "%s calls are judged only as Clang takes them, not as %s does",
                                 (*call)->callee->family->title,
                                 pass->compiler == AS_GCC ? "GCC" : "MSVC")});
        }
    }
    if (!arches_are_kin(pass->target->arch, arches[ARCH_AARCH64])) {
        read_foreign_assembly(reading);
    }
    if (reading->parsed->has_unjudged_header && pass->compiler == AS_CLANG) {
        read_bodies(reading);
    }
}
