/* Which operator a node applies. libclang tells from version 17 on; before, the text must. */
#include "sema/ast/tree.h"
#include "sema/source/lexer.h"
#include "support/text.h"

static bool is_binary(const Node *node) {
    return node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator;
}

#if CINDEX_VERSION_MINOR >= 64

const char *node_operator(Arena *arena, const Node *node) {
    if (is_binary(node)) {
        return take_string(arena, clang_getBinaryOperatorKindSpelling(
                                      clang_getCursorBinaryOperatorKind(node->cursor)));
    }
    if (node->kind == CXCursor_UnaryOperator) {
        return take_string(arena, clang_getUnaryOperatorKindSpelling(
                                      clang_getCursorUnaryOperatorKind(node->cursor)));
    }
    return "";
}

#else

/* The last token between two places, which is the operator unless a macro hides it. */
static Token last_token_between(CXCursor cursor, CXSourceLocation from, CXSourceLocation to) {
    CXFile file = NULL;
    CXFile other_file = NULL;
    unsigned start = 0;
    unsigned end = 0;
    clang_getFileLocation(from, &file, NULL, NULL, &start);
    clang_getFileLocation(to, &other_file, NULL, NULL, &end);
    Token last = {0};
    if (file && clang_File_isEqual(file, other_file) && start < end) {
        size_t size = 0;
        const char *bytes =
            clang_getFileContents(clang_Cursor_getTranslationUnit(cursor), file, &size);
        Lexer lexer = {bytes + start, bytes + end};
        for (Token token = lexer_next(&lexer); token.kind; token = lexer_next(&lexer)) {
            last = token;
        }
    }
    return last;
}

static CXSourceLocation start_of(const Node *node) {
    return clang_getRangeStart(clang_getCursorExtent(node->cursor));
}

static CXSourceLocation end_of(const Node *node) {
    return clang_getRangeEnd(clang_getCursorExtent(node->cursor));
}

const char *node_operator(Arena *arena, const Node *node) {
    Token token = {0};
    if (is_binary(node) && node->child_count == 2) {
        token = last_token_between(node->cursor, end_of(node->first), start_of(node->last));
    } else if (node->kind == CXCursor_UnaryOperator && node->first) {
        token = last_token_between(node->cursor, start_of(node), start_of(node->first));
        if (!token.kind) {
            token = last_token_between(node->cursor, end_of(node->first), end_of(node));
        }
    }
    bool is_operator = token.kind == TOKEN_MARK && !token_is(token, "(") && !token_is(token, ",");
    return is_operator ? copy_bytes(arena, token.start, token.size) : "";
}

#endif
