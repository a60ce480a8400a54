#include "sema/parse/precompile/pragmas.h"

#include "support/text.h"
#include "support/words.h"

/* The names are those that Clang's Pragma.cpp and ParsePragma.cpp register. It ignores others. */
static const char stacked[] = "visibility attribute pack float_control";
static const char lasting[] =
    "poison include_alias hdrstop weak redefine_extname align options ms_struct vtordisp "
    "pointers_to_members data_seg bss_seg const_seg code_seg section init_seg alloc_text function "
    "strict_gs_check fenv_access fp_contract FP_CONTRACT FENV_ACCESS FENV_ROUND CX_LIMITED_RANGE "
    "OPENCL execution_character_set";
/* In the namespace `clang`, where all but a few have state. */
static const char lasting_in_clang[] =
    "fp optimize deprecated restrict_expansion final assume_nonnull arc_cf_code_audited module "
    "max_tokens_total force_cuda_host_device unsafe_buffer_usage riscv";
static const char passing_in_clang[] = "loop system_header dependency";

static StringList words_of(Arena *arena, Lexer text) {
    StringList words = {0};
    for (Token token; (token = lexer_next(&text)).kind;) {
        if (token.kind != TOKEN_MARK) {
            PUSH(arena, words, copy_bytes(arena, token.start, token.size));
        }
    }
    return words;
}

static int change_of(StringList words) {
    return (int)strings_contain(words, "push") - (int)strings_contain(words, "pop");
}

static void move_stack(PragmaState *state, const char *name, int change) {
    int *depth = map_get(&state->depths, name);
    if (!depth) {
        depth = NEW(state->arena, int);
        map_put(state->arena, &state->depths, name, depth);
    }
    /* A setting that is made above a push goes with the pop. */
    if (!*depth && change <= 0) {
        state->is_lasting = true;
        return;
    }
    *depth += change;
    state->pushed += (unsigned)change;
}

static void move_warnings(PragmaState *state, int change) {
    state->sets_warnings = true;
    state->warning_depth += change;
    state->is_unbalanced |= state->warning_depth < 0;
}

void pragmas_add_directive(PragmaState *state, Lexer text) {
    StringList words = words_of(state->arena, text);
    if (!words.items) {
        return;
    }
    size_t first = words.count > 1 && is_among(words.items[0], "GCC clang STDC");
    const char *name = words.items[first];
    bool is_clangs = first && equal(words.items[0], "clang");
    if (equal(name, "diagnostic")) {
        move_warnings(state, change_of(words));
    } else if (is_among(name, "push_macro pop_macro")) {
        state->is_lasting |= words.count != 2 || LAST(words)[0] != '"';
        move_stack(state, LAST(words), equal(name, "push_macro") ? 1 : -1);
    } else if (is_among(name, stacked)) {
        /* One pop with a label may undo several pushes, but then we only overrate the depth. */
        move_stack(state, name, change_of(words));
    } else {
        state->is_lasting |= is_clangs
                                 ? !is_among(name, passing_in_clang)
                                 : is_among(name, lasting) || (!first && equal(name, "optimize"));
    }
}

/* Its words come in no order, so only the stack of warnings is followed. */
void pragmas_add_expansion(PragmaState *state, const MacroReach *reach) {
    if (!reach->has_pragma) {
        return;
    }
    Arena *arena = state->arena;
    StringList words = {0};
    EACH (token, reach->tokens) {
        const char *text = copy_bytes(arena, token->start, token->size);
        strings_append(arena, &words, strings_split(arena, text, "\"\\(),. \t\r\n/*"));
    }
    bool may_be_clangs = strings_contain(words, "clang");
    state->is_lasting |= reach->pastes;
    EACH (word, words) {
        state->is_lasting |= is_among(*word, "push_macro pop_macro") || is_among(*word, stacked) ||
                             is_among(*word, lasting) ||
                             (may_be_clangs && is_among(*word, lasting_in_clang));
    }
    if (strings_contain(words, "diagnostic")) {
        move_warnings(state, change_of(words));
    }
}

bool pragmas_are_in_force(const PragmaState *state) {
    return state->is_lasting || state->pushed;
}

bool pragmas_are_carried(const PragmaState *state) {
    return !pragmas_are_in_force(state) && !state->warning_depth && !state->is_unbalanced;
}
