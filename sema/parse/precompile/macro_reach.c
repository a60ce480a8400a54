#include "sema/parse/precompile/macro_reach.h"

#include "support/map.h"
#include "support/text.h"

#include <string.h>

typedef struct MacroBody {
    Lexer body;
    const struct MacroBody *earlier;
} MacroBody;

typedef struct {
    Token name;
    const MacroBody *latest;
    unsigned walk;      /* the last that met it */
    unsigned plain_era; /* in which it led to no ## and no pragma */
} Name;

/* A trie, which can also tell what names a set of pieces may be pasted into. */
typedef struct NameNode {
    struct NameNode *child, *sibling;
    Name *name;
    char byte;
} NameNode;

typedef struct {
    MacroBodies *bodies;
    MacroReach *reach;
    bool is_whole;
    size_t piece_count; /* how many of the tokens may be pasted */
    Arena scratch;
    Map searched;
} MacroWalk;

static NameNode *child_of(const NameNode *node, char byte) {
    NameNode *child = node->child;
    while (child && child->byte != byte) {
        child = child->sibling;
    }
    return child;
}

static const NameNode *descend(const NameNode *node, Token word) {
    for (size_t index = 0; node && index < word.size; index++) {
        node = child_of(node, word.start[index]);
    }
    return node;
}

static const MacroBody *inherited(const MacroBodies *base, Token word) {
    for (; base; base = base->base) {
        const NameNode *node = descend(base->names, word);
        if (node && node->name) {
            return node->name->latest;
        }
    }
    return NULL;
}

static Name *name_of(MacroBodies *bodies, Token word) {
    NameNode *node = bodies->names;
    for (size_t index = 0; index < word.size; index++) {
        NameNode *child = child_of(node, word.start[index]);
        if (!child) {
            child = NEW(bodies->arena, NameNode);
            *child = (NameNode){.sibling = node->child, .byte = word.start[index]};
            node->child = child;
        }
        node = child;
    }
    if (!node->name) {
        node->name = NEW(bodies->arena, Name);
        *node->name = (Name){word, inherited(bodies->base, word)};
    }
    return node->name;
}

static void begin(MacroBodies *bodies) {
    static const char *const built_in[] = {"_Pragma", "__pragma", "__BASE_FILE__", "__COUNTER__"};
    if (bodies->names) {
        return;
    }
    bodies->names = NEW(bodies->arena, NameNode);
    bodies->era = 1;
    for (size_t index = 0; index < COUNT_OF(built_in); index++) {
        Token word = {TOKEN_WORD, built_in[index], strlen(built_in[index])};
        name_of(bodies, word)->latest = NEW(bodies->arena, MacroBody);
    }
}

void macro_bodies_add(MacroBodies *bodies, Lexer definition) {
    begin(bodies);
    Name *name = name_of(bodies, lexer_next(&definition));
    name->latest =
        arena_copy(bodies->arena, &(MacroBody){definition, name->latest}, sizeof(MacroBody));
    bodies->era += name->walk != 0; /* what led to it may now lead further */
}

bool macro_bodies_add_flags(MacroBodies *bodies, StringList flags) {
    bool is_clear = true;
    EACH (flag, flags) {
        if (starts_with(*flag, "-D")) {
            const char *text = copy_string(bodies->arena, *flag + 2);
            Lexer definition = {text, text + strlen(text)};
            is_clear &= !lexer_may_err(definition);
            macro_bodies_add(bodies, definition);
        }
    }
    return is_clear;
}

static void add_text(MacroWalk *walk, Lexer text) {
    for (Token token; (token = lexer_next(&text)).kind;) {
        walk->reach->pastes |= token.size == 2 && token.start[0] == '#';
        if (token.kind != TOKEN_MARK) {
            PUSH(walk->bodies->arena, walk->reach->tokens, token);
        }
    }
}

/* Keeps the tokens from `start` on, but each word and number once, and adds the bodies of the
 * macros. */
static void follow(MacroWalk *walk, size_t start) {
    MacroBodies *bodies = walk->bodies;
    MacroReach *reach = walk->reach;
    size_t kept = start;
    for (size_t index = start; index < reach->tokens.count; index++) {
        Token token = reach->tokens.items[index];
        if (token.kind != TOKEN_LITERAL) {
            Name *name = name_of(bodies, token);
            if (name->walk == bodies->walks ||
                (!walk->is_whole && name->plain_era == bodies->era)) {
                continue;
            }
            name->walk = bodies->walks;
            reach->has_pragma |= token_is(token, "_Pragma") || token_is(token, "__pragma");
            for (const MacroBody *each = name->latest; each; each = each->earlier) {
                add_text(walk, each->body);
            }
        }
        reach->tokens.items[kept++] = token;
    }
    reach->tokens.count = kept;
}

/* A name such as aaaa... can be cut in very many ways, so no node is searched from twice. */
static void add_pasted(MacroWalk *walk, const NameNode *node, bool is_joined) {
    if (map_get_bytes(&walk->searched, (const void *)&node, sizeof(void *))) {
        return;
    }
    map_put_bytes(&walk->scratch, &walk->searched, (const void *)&node, sizeof(void *), node);
    for (size_t index = 0; index < walk->piece_count; index++) {
        const NameNode *next = descend(node, walk->reach->tokens.items[index]);
        if (next && is_joined && next->name && next->name->latest) {
            PUSH(walk->bodies->arena, walk->reach->tokens, next->name->name);
        }
        if (next && next->child) {
            add_pasted(walk, next, true);
        }
    }
}

static void walk_from(MacroWalk *walk, Lexer use) {
    MacroReach *reach = walk->reach;
    reach->tokens.count = 0;
    reach->pastes = reach->has_pragma = false;
    walk->bodies->walks++;
    add_text(walk, use);
    follow(walk, 0);
}

void macro_reach(MacroBodies *bodies, Lexer use, MacroReach *reach) {
    begin(bodies);
    MacroWalk walk = {bodies, reach};
    walk_from(&walk, use);
    if (!reach->pastes && !reach->has_pragma) {
        EACH (token, reach->tokens) {
            if (token->kind != TOKEN_LITERAL) {
                name_of(bodies, *token)->plain_era = bodies->era;
            }
        }
        return;
    }
    walk.is_whole = true;
    walk_from(&walk, use);
    while (reach->pastes && walk.piece_count < reach->tokens.count) {
        walk.searched = (Map){0};
        walk.piece_count = reach->tokens.count;
        for (const MacroBodies *each = bodies; each; each = each->base) {
            if (each->names) {
                add_pasted(&walk, each->names, false);
            }
        }
        follow(&walk, walk.piece_count);
    }
    arena_close(&walk.scratch);
}
