/* libclang's cursor for an asm statement has only the operands' expressions. The template, the
 * constraints and the clobbers are read from Clang's own printing of the function, where macros are
 * expanded and strings joined. */
#include "sema/assembly/printed.h"

#include "sema/assembly/written.h"
#include "sema/ast/modes.h"

#include <string.h>

typedef struct {
    Reading *reading;
    Map printed; /* the text of each statement, by its node */
    Map printed_roots;
} StatementReader;

static const Node *declaration_around(const Node *node) {
    while (node->parent && !is_function_kind(node->kind)) {
        node = node->parent;
    }
    return node;
}

/* A statement opens a line, unlike the asm label of a variable. Strings are printed on one line. */
static StringList printed_statements(Arena *arena, CXCursor declaration) {
    StringList found = {0};
    const char *text = take_string(arena, clang_getCursorPrettyPrinted(declaration, NULL));
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, " \n");
        if (starts_with(line, "asm ") || (line == text && starts_with(line, "__asm ("))) {
            PUSH(arena, found, line);
        }
    }
    return found;
}

static const char *printed_text(StatementReader *reader, const Node *node) {
    Arena *arena = reader->reading->arena;
    const Node *root = declaration_around(node);
    if (!map_get_bytes(&reader->printed_roots, (const void *)&root, sizeof(void *))) {
        map_put_bytes(arena, &reader->printed_roots, (const void *)&root, sizeof(void *), root);
        StringList texts = printed_statements(arena, root->cursor);
        LIST(const Node *) nodes = {0};
        for (const Node *each = root; each; each = node_following(each, root)) {
            if (each->kind == CXCursor_GCCAsmStmt || each == node) {
                PUSH(arena, nodes, each);
            }
        }
        for (size_t index = 0; index < nodes.count && nodes.count == texts.count; index++) {
            map_put_bytes(arena, &reader->printed, (const void *)&nodes.items[index],
                          sizeof(void *), texts.items[index]);
        }
    }
    return map_get_bytes(&reader->printed, (const void *)&node, sizeof(void *));
}

static enum CXChildVisitResult find_label(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    if (cursor.kind == CXCursor_AsmLabelAttr) {
        *(CXCursor *)data = cursor;
    }
    return CXChildVisit_Continue;
}

static const char *fixed_register(Arena *arena, Node *expression) {
    const Node *name = node_unwrap(expression);
    CXCursor variable = name->kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(name->cursor)
                                                           : clang_getNullCursor();
    CXCursor label = clang_getNullCursor();
    if (variable.kind == CXCursor_VarDecl &&
        clang_Cursor_getStorageClass(variable) == CX_SC_Register) {
        clang_visitChildren(variable, find_label, &label);
    }
    return clang_Cursor_isNull(label) ? NULL : cursor_name(arena, label);
}

static void describe(Arena *arena, AsmOperand *operand, Node *expression) {
    CXType type = clang_getCanonicalType(clang_getCursorType(expression->cursor));
    operand->is_scalable =
        strstr(take_string(arena, clang_getTypeSpelling(type)), "__SV") != NULL &&
        type.kind != CXType_Pointer;
    operand->size = operand->is_scalable ? 0 : clang_Type_getSizeOf(type);
    operand->is_pointer = type.kind == CXType_Pointer;
    operand->fixed = fixed_register(arena, expression);
    operand->has_value =
        !operand->is_output && operand->size > 0 && node_integer(expression, &operand->value);
}

/* Reads `"text" : [name] "=r" (x) : "r" (y) : "cc" : label)`. */
static bool read_printed(Arena *arena, AsmStatement *statement, const char *text) {
    const char *open = strchr(text, '(');
    statement->is_volatile = memmem(text, (size_t)(open - text), "volatile", strlen("volatile"));
    Lexer lexer = {open + 1, open + strlen(open), .is_mid_line = true};
    Token token = lexer_next(&lexer);
    if (token.kind != TOKEN_LITERAL) {
        return false;
    }
    statement->template = literal_value(arena, token, NULL);
    Node *expression = statement->node->first;
    const char *name = NULL;
    for (unsigned part = 0; (token = lexer_next(&lexer)).kind && !token_is(token, ")");) {
        const char *word = copy_bytes(arena, token.start, token.size);
        if (equal(word, ":")) {
            statement->is_extended = true;
            part++;
        } else if (part == ASM_CLOBBERS && token.kind == TOKEN_LITERAL) {
            PUSH(arena, statement->clobbers, literal_value(arena, token, NULL));
        } else if (part == ASM_LABELS && token.kind == TOKEN_WORD) {
            PUSH(arena, statement->operands, (AsmOperand){word, "", .location = HELD_AS_LABEL});
        } else if (token.kind == TOKEN_WORD) {
            name = word;
        } else if (token.kind == TOKEN_LITERAL) {
            if (!expression || !token_is(lexer_next(&lexer), "(") || !lexer_skip_group(&lexer)) {
                return false;
            }
            AsmOperand operand = {name, literal_value(arena, token, NULL), part == ASM_OUTPUTS};
            describe(arena, &operand, expression);
            PUSH(arena, statement->operands, operand);
            expression = expression->next;
            name = NULL;
        }
    }
    /* Clang prints no colons where nothing follows them. */
    statement->is_extended |= statement->site.function && (strstr(statement->template, "%%") ||
                                                           strstr(statement->template, "%="));
    return true;
}

AsmStatementList asm_statements_read(Reading *reading) {
    StatementReader reader = {reading};
    AsmStatementList list = {0};
    EACH (met, reading->assembly) {
        const char *text = printed_text(&reader, met->node);
        Place place = place_at(reading->places, clang_getCursorLocation(met->node->cursor));
        AsmStatement statement = {met->node, {place, met->function}};
        if (text && read_printed(reading->arena, &statement, text)) {
            find_written_parts(reading, &statement);
        } else if (met->node->kind == CXCursor_GCCAsmStmt) {
            statement =
                (AsmStatement){met->node, statement.site, "Clang does not show its text", ""};
        } else {
            continue;
        }
        statement.is_streaming =
            met->function && mode_around(reading, met->node).mode == MODE_STREAMING;
        PUSH(reading->arena, list, statement);
    }
    return list;
}
