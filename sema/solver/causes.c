#include "sema/solver/causes.h"

#include "support/text.h"

static const struct {
    const char *reason, *remedy;
} wordings[] = {{"it depends on something that could not be read", CALL_THE_TEST},
#define CAUSE_WORDING(name, reason, remedy) {(reason), (remedy)},
                CAUSE_KINDS(CAUSE_WORDING)
#undef CAUSE_WORDING
};

CauseId cause_add(Causes *causes, Cause cause) {
    const uintptr_t key[] = {cause.kind, *cause.subject ? (uintptr_t)cause.subject : 0,
                             (uintptr_t)cause.region, (uintptr_t)cause.place};
    const CauseId *known = map_get_bytes(&causes->known, key, sizeof key);
    if (known) {
        return *known;
    }
    PUSH(causes->arena, causes->all, cause);
    bool is_faint = cause.kind == CAUSE_ARGUMENT || cause.kind == CAUSE_CALLBACK_ARGUMENT ||
                    cause.kind == CAUSE_MEMBER;
    CauseId added = 2 * (CauseId)causes->all.count + (is_faint ? CAUSE_IS_FAINT : 0);
    map_put_bytes(causes->arena, &causes->known, key, sizeof key,
                  arena_copy(causes->arena, &added, sizeof added));
    return added;
}

const Cause *cause_at(const Causes *causes, CauseId cause) {
    static const Cause none = {CAUSE_NONE};
    return cause ? &causes->all.items[cause / 2 - 1] : &none;
}

static const char *fill_in(Arena *arena, const char *pattern, const char *subject) {
    Text text = {.arena = arena};
    for (; *pattern; pattern++) {
        if (*pattern == '@') {
            text_add(&text, subject);
        } else {
            text_add_bytes(&text, pattern, 1);
        }
    }
    return text_string(&text);
}

const char *cause_reason(Arena *arena, const Cause *cause) {
    return fill_in(arena, wordings[cause->kind].reason, cause->subject);
}

const char *cause_remedy(Arena *arena, const Cause *cause) {
    return fill_in(arena, wordings[cause->kind].remedy, cause->subject);
}
