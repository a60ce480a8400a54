#include "sema/source/expansion.h"

#include "support/text.h"

#include <string.h>

enum { LONGEST_CHAIN = 8, MOST_STEPS = 100000 };

typedef LIST(Lexer) LexerList;

/* One macro that is being expanded. The outermost frame is the file, and has no name. */
typedef struct MacroFrame {
    Source *source;
    Token name;
    StringList parameters;
    LexerList arguments; /* in the caller's text */
    const struct MacroFrame *caller;
    Token use; /* in the caller's text */
    unsigned depth;
} MacroFrame;

typedef struct {
    Macros *macros;
    Arena *arena;
    Place place;
    const char *intrinsic;
    LIST(NoteList) chains; /* one for each call, in order */
    NoteList first_paste;  /* for a name that this cannot work out */
    unsigned steps;
} MacroExpansion;

static const char *text_of(MacroExpansion *expansion, Token token) {
    return copy_bytes(expansion->arena, token.start, token.size);
}

static NoteList chain_to(MacroExpansion *expansion, const MacroFrame *frame, Token token) {
    if (!frame->caller) {
        return (NoteList){0};
    }
    NoteList chain = chain_to(expansion, frame->caller, frame->use);
    Place place = {frame->source, (unsigned)(token.start - frame->source->bytes)};
    PUSH(expansion->arena, chain,
         (Note){token_span(place), format(expansion->arena, "expanded from macro %s",
                                          text_of(expansion, frame->name))});
    return chain;
}

/* Reads a list in parentheses, if one follows. */
static LexerList read_list(Arena *arena, Lexer *lexer) {
    LexerList items = {0};
    Lexer ahead = *lexer;
    if (!token_is(lexer_next(&ahead), "(")) {
        return items;
    }
    Lexer item = ahead;
    for (Token token; (token = lexer_next(&ahead)).kind;) {
        if (token_is(token, "(")) {
            lexer_skip_group(&ahead);
        } else if (token_is(token, ",") || token_is(token, ")")) {
            item.end = token.start;
            PUSH(arena, items, item);
            item = ahead;
        }
        if (token_is(token, ")")) {
            break;
        }
    }
    *lexer = ahead;
    return items;
}

/* False if the word is no parameter. */
static bool argument_for(const MacroFrame *frame, const char *word, Lexer *argument) {
    for (size_t index = 0; index < frame->parameters.count; index++) {
        if (equal(frame->parameters.items[index], word)) {
            *argument = index < frame->arguments.count ? frame->arguments.items[index] : (Lexer){0};
            if (argument->at && equal(word, "__VA_ARGS__")) {
                argument->end = LAST(frame->arguments).end;
            }
            return true;
        }
    }
    return false;
}

/* The definition's text after its name, to the end of the line. */
static Lexer definition_text(Place definition) {
    Lexer text = place_lexer(definition);
    lexer_next(&text);
    Lexer rest = text;
    while (lexer_next_in_line(&rest).kind) {
    }
    text.end = rest.at;
    return text;
}

/* What a token, with any that are pasted to it, comes to. Only single words are followed. */
static const char *spelling_of(MacroExpansion *expansion, const MacroFrame *frame, Token token,
                               Lexer *rest) {
    Lexer argument;
    const char *word = text_of(expansion, token);
    if (argument_for(frame, word, &argument)) {
        Token first = lexer_next(&argument);
        word = first.kind ? spelling_of(expansion, frame->caller, first, &argument) : "";
    }
    Lexer ahead = *rest;
    if (!token_is(lexer_next(&ahead), "##")) {
        return word;
    }
    Token next = lexer_next(&ahead);
    *rest = ahead;
    return next.kind
               ? format(expansion->arena, "%s%s", word, spelling_of(expansion, frame, next, rest))
               : word;
}

static void expand_text(MacroExpansion *expansion, const MacroFrame *frame, Lexer text);

static bool is_being_expanded(const MacroFrame *frame, const char *name) {
    while (frame->caller && !token_is(frame->name, name)) {
        frame = frame->caller;
    }
    return frame->caller != NULL;
}

static void expand_macro(MacroExpansion *expansion, const MacroFrame *caller, Token use,
                         Place definition, Lexer *rest) {
    MacroFrame frame = {definition.source, place_token(definition), .caller = caller, .use = use,
                        .depth = caller->depth + 1};
    Lexer body = definition_text(definition);
    if (body.at < body.end && *body.at == '(') {
        LexerList parameters = read_list(expansion->arena, &body);
        EACH (parameter, parameters) {
            Token name = lexer_next(parameter);
            PUSH(expansion->arena, frame.parameters,
                 token_is(name, ".") ? "__VA_ARGS__" : text_of(expansion, name));
        }
        frame.arguments = read_list(expansion->arena, rest);
    }
    expand_text(expansion, &frame, body);
}

static void expand_text(MacroExpansion *expansion, const MacroFrame *frame, Lexer text) {
    for (Token token; (token = lexer_next(&text)).kind && expansion->steps++ < MOST_STEPS;) {
        if (token_is(token, "#")) {
            lexer_next(&text);
        }
        if (token.kind != TOKEN_WORD) {
            continue;
        }
        Lexer ahead = text;
        Token next = lexer_next(&ahead);
        bool is_pasted = token_is(next, "##");
        Lexer argument;
        bool is_parameter = argument_for(frame, text_of(expansion, token), &argument);
        const char *word = spelling_of(expansion, frame, token, &text);
        Place definition = macro_definition_for(expansion->macros, word, expansion->place);
        if (is_pasted && !expansion->first_paste.count) {
            expansion->first_paste = chain_to(expansion, frame, next);
        }
        /* What is written in the file has a place of its own. */
        if (is_parameter && !is_pasted && !(definition.source && token_is(next, "("))) {
            if (frame->caller->caller) {
                expand_text(expansion, frame->caller, argument);
            }
        } else if (equal(word, expansion->intrinsic)) {
            PUSH(expansion->arena, expansion->chains,
                 chain_to(expansion, frame, is_pasted ? next : token));
        } else if (definition.source && frame->depth < LONGEST_CHAIN &&
                   !is_being_expanded(frame, word)) {
            expand_macro(expansion, frame, token, definition, &text);
        }
    }
}

bool macro_leads_to(Macros *macros, Place place, const char *name) {
    Place definition = place.source ? macro_used_at(macros, place) : (Place){0};
    if (!definition.source) {
        return false;
    }
    Lexer rest = place_lexer(place);
    Token use = lexer_next(&rest);
    MacroExpansion expansion = {macros, place.source->arena, place, name};
    expand_macro(&expansion, &(MacroFrame){place.source}, use, definition, &rest);
    return expansion.chains.count > 0;
}

void macro_add_notes(Macros *macros, Place place, const char *intrinsic, unsigned occurrence,
                     NoteList *notes) {
    Lexer rest = place_lexer(place);
    Token name = lexer_next(&rest);
    if (place_token(place).kind != TOKEN_WORD || (intrinsic && token_is(name, intrinsic))) {
        return;
    }
    Place definition = macro_used_at(macros, place);
    if (!definition.source) {
        return;
    }
    Arena *arena = place.source->arena;
    MacroExpansion expansion = {macros, arena, place, intrinsic};
    if (intrinsic) {
        expand_macro(&expansion, &(MacroFrame){place.source}, name, definition, &rest);
    }
    /* An argument that is used twice gives its calls twice. */
    NoteList chain = expansion.chains.count
                         ? expansion.chains.items[occurrence % expansion.chains.count]
                         : expansion.first_paste;
    if (!chain.count) {
        PUSH(arena, chain,
             (Note){token_span(definition),
                    format(arena, "expanded from macro %s", text_of(&expansion, name))});
    }
    EACH (note, chain) {
        PUSH(arena, *notes, *note);
    }
}
