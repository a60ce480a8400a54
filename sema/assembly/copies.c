#include "sema/assembly/copies.h"

#include "sema/assembler/statements.h"
#include "support/words.h"

#include <ctype.h>
#include <string.h>

/* Each reading gives another value. */
#define CHANGING_REGISTERS                                                                         \
    "cntvct_el0 cntpct_el0 cntvctss_el0 cntpctss_el0 pmccntr_el0 pmevcntr* rndr rndrrs fpsr"

static bool is_within(const Node *node, const Node *ancestor) {
    while (node && node != ancestor) {
        node = node->parent;
    }
    return node != NULL;
}

/* Whether the function may read the output once the statement has run. */
static bool is_read_later(Reading *reading, Node *statement, Node *output) {
    const Node *name = node_uncast(output);
    CXCursor variable = clang_getCursorReferenced(name->cursor);
    CXType type = clang_getCanonicalType(clang_getCursorType(variable));
    if (name->kind != CXCursor_DeclRefExpr || clang_Cursor_hasVarDeclGlobalStorage(variable) == 1 ||
        type.kind == CXType_LValueReference || clang_isVolatileQualifiedType(type)) {
        return true;
    }
    Node *root = statement;
    const Node *first = statement; /* a loop around it leads back to what comes before */
    for (; root->parent; root = root->parent) {
        enum CXCursorKind kind = root->parent->kind;
        bool repeats = kind == CXCursor_ForStmt || kind == CXCursor_WhileStmt ||
                       kind == CXCursor_DoStmt || kind == CXCursor_LabelStmt ||
                       kind == CXCursor_CXXForRangeStmt;
        first = repeats ? root->parent : first;
    }
    bool is_later = false;
    for (Node *node = root; node; node = node_following(node, root)) {
        is_later |= node == first || node->kind == CXCursor_LabelStmt;
        if (node->kind == CXCursor_LambdaExpr) {
            return true;
        }
        if (node->kind != CXCursor_DeclRefExpr || is_within(node, statement) ||
            !clang_equalCursors(clang_getCursorReferenced(node->cursor), variable)) {
            continue;
        }
        const Node *parent = node_outermost(node)->parent;
        bool is_dropped =
            node_is_cast(parent) && clang_getCursorType(parent->cursor).kind == CXType_Void;
        if ((is_later && !is_dropped) || (parent->kind == CXCursor_UnaryOperator &&
                                          equal(node_operator(reading->arena, parent), "&"))) {
            return true;
        }
    }
    return false;
}

static bool has_live_output(Reading *reading, const AsmStatement *statement) {
    Node *expression = statement->node->first;
    EACH (operand, statement->operands) {
        if (operand->is_output && (operand->location == HELD_IN_MEMORY ||
                                   is_read_later(reading, statement->node, expression))) {
            return true;
        }
        expression = expression ? expression->next : NULL;
    }
    return false;
}

static bool reads_changing_register(Arena *arena, const Decoded *decoded) {
    char *name =
        copy_string(arena, strrchr(decoded->text, ' ') ? strrchr(decoded->text, ' ') + 1 : "");
    for (char *letter = name; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    return starts_with(decoded->text, "mrs ") && is_among(name, CHANGING_REGISTERS);
}

static bool has_effect(const Decoded *decoded) {
    const Operands *operands = operands_of(decoded);
    return (operands->access.stores && operands->access.base != stack_cell(operands->set)) ||
           operands_mnemonic_is(operands, "msr vmsr mcr mcrr svc hvc smc dc ic dmb dsb isb");
}

void find_lack_of_volatile(Reading *reading, const InlineCode *code, AssemblyFacts *facts) {
    const AsmStatement *statement = code->statement;
    bool has_output = statement->operands.count && statement->operands.items->is_output;
    if (statement->is_volatile || !has_output || code->unreadable ||
        LAST(statement->operands).location == HELD_AS_LABEL) {
        return;
    }
    for (size_t index = 0; index < code->in_line; index++) {
        const Decoded *decoded = code->instructions.items[index].decoded;
        bool is_moved = reads_changing_register(reading->arena, decoded);
        if (is_moved || (has_effect(decoded) && !has_live_output(reading, statement))) {
            const char *text = decoded->text;
            Token keyword = place_token(statement->site.place);
            bool can_edit = is_among(copy_bytes(reading->arena, keyword.start, keyword.size),
                                     "asm __asm __asm__");
            Place after = {statement->site.place.source,
                           statement->site.place.offset + (unsigned)keyword.size};
            PUSH(reading->arena, facts->not_volatile,
                 (NotVolatile){statement->site, code->instructions.items[index].place,
                               copy_bytes(reading->arena, text, strcspn(text, " ")), is_moved,
                               can_edit ? after : (Place){0}});
            return;
        }
    }
}

/* Numbers are local, and %= and an operand may differ in each copy. */
static bool is_fixed_label(const AsmStatement *statement, const Statement *label) {
    const char *written = strstr(statement->template, label->text);
    return !*label->head && !label->is_in_macro && !isdigit((unsigned char)*label->text) && written;
}

bool find_copied_labels(Callers *callers, const InlineCode *code, AssemblyFacts *facts) {
    Arena *arena = callers->reading->arena;
    const AsmStatement *statement = code->statement;
    const char *text = code->expansion.text;
    if (code->unreadable || code->refused.count || !strchr(text, ':') || strstr(text, ".ifndef")) {
        return false;
    }
    Script script = {arena, &code->target};
    for (const char *line = text; *line; line += *line != '\0') {
        size_t size = strcspn(line, "\r\n");
        script_add_line(&script, line, size, (size_t)(line - text));
        line += size;
    }
    EACH (label, script.statements) {
        if (!is_fixed_label(statement, label)) {
            continue;
        }
        InlineCopies all = copies_of(callers, statement->site.function);
        if (all.copies > 1) {
            Site site = statement->site;
            site.place.offset = code->expansion.offsets[label->line + label->offset];
            PUSH(arena, facts->copied_labels,
                 (CopiedLabel){site, copy_bytes(arena, label->text, strcspn(label->text, ": ")),
                               all.last_call, all.is_forced});
        }
        return true;
    }
    return false;
}
