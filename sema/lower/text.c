#include "sema/lower/text.h"

#include "support/text.h"

static void add_heading(Text *text, const FunctionSummary *summary) {
    static const char *const kinds[] = {"function", "variable", "constant"};
    const struct {
        bool is_set;
        const char *word;
    } flags[] = {{summary->is_shared, "shared"},
                 {summary->is_exported, "exported"},
                 {summary->is_discardable, "discardable"},
                 {summary->is_mergeable, "mergeable"},
                 {summary->is_weak, "weak"},
                 {summary->is_ifunc, "ifunc"},
                 {summary->has_target_attribute, "target"},
                 {summary->has_loop, "loop"},
                 {summary->runs_at_start, "start"},
                 {summary->runs_at_exit, "exit"}};
    text_printf(text, "%s %s (%s) at %s:%u:%u", kinds[summary->kind], summary->symbol,
                summary->name, path_base_name(summary->span.file), summary->span.line,
                summary->span.column);
    for (size_t index = 0; index < COUNT_OF(flags); index++) {
        text_printf(text, flags[index].is_set ? " %s" : "%.0s", flags[index].word);
    }
    text_printf(text, " %s\n", summary->unreadable ? summary->unreadable : "");
}

const char *summary_text(Arena *arena, const FunctionSummary *summary) {
    static const char *const kinds[] = {"call", "address", "variable", "library", "unread"};
    const SsaBody *body = &summary->body;
    Text text = {.arena = arena};
    add_heading(&text, summary);
    EACH (reference, summary->references) {
        text_printf(&text, " reference %td: %s %s at %u:%u\n",
                    reference - summary->references.items, kinds[reference->kind],
                    reference->symbol, reference->span.line, reference->span.column);
    }
    EACH (use, summary->uses) {
        text_printf(&text, " use %td: %s at %u:%u\n", use - summary->uses.items, use->intrinsic,
                    use->span.line, use->span.column);
    }
    EACH (name, body->names) {
        text_printf(&text, " name %td: %s\n", name - body->names.items, *name);
    }
    EACH (member, body->members) {
        text_printf(&text, " member %td: %s+%u\n", member - body->members.items, member->owner,
                    member->offset);
    }
    EACH (relocation, body->relocations) {
        text_printf(&text, " at %u: reference %u+%u\n", relocation->offset, relocation->reference,
                    relocation->addend);
    }
    const char *fault = ssa_fault(body, summary->references.count, summary->uses.count);
    text_printf(&text, "%s%s\n", fault ? "FAULT: " : "", fault ? fault : ssa_text(arena, body));
    return text_string(&text);
}
