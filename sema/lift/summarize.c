#include "sema/lift/summarize.h"

#include "sema/disassembly/toolchain.h"
#include "sema/lift/body.h"
#include "sema/lift/convention.h"
#include "sema/lift/data.h"
#include "sema/lift/outlines.h"
#include "sema/lift/selection.h"

static FunctionSummary summary_head(Linkage *linkage, const Procedure *procedure) {
    const MachineCode *code = linkage->code;
    const ProcedureLink *link = procedure_link(linkage, procedure);
    FunctionSummary summary = {
        SUMMARY_FUNCTION,
        link->symbol,
        .name = link->name,
        .span = code->locate(code->context, procedure->image, procedure->function->section,
                             procedure->entry),
        .is_machine_code = true,
        .is_built = !code->is_source,
        .is_hand_written = procedure_is_hand_written(&linkage->graph, procedure),
        .may_be_chosen = link_of(linkage, procedure)->may_be_chosen,
        .is_chooser = link_of(linkage, procedure)->is_chooser,
        .runs_at_start = procedure->start_order > 0,
        .start_order = procedure->start_order,
        .runs_at_exit = procedure->runs_at_exit,
        .is_exported = procedure->is_exported || detail_of(linkage, procedure) == DETAIL_NONE};
    EACH (symbol, procedure->function->symbols) {
        if (procedure_owns(linkage, procedure, *symbol)) {
            summary.is_weak =
                (*symbol)->binding == STB_WEAK && (summary.is_weak || !summary.is_shared);
            summary.is_shared = true;
            if (!equal((*symbol)->name, summary.symbol)) {
                PUSH(code->arena, summary.aliases, copy_string(code->arena, (*symbol)->name));
            }
        }
    }
    return summary;
}

/* The ifunc takes the function's symbols, and leaves it a private one. */
static void split_off_ifunc(Linkage *linkage, FunctionSummary *resolver) {
    Arena *arena = linkage->code->arena;
    FunctionSummary ifunc = *resolver;
    resolver->symbol = format(arena, "%s resolver", ifunc.symbol);
    resolver->aliases = (StringList){0};
    resolver->is_shared = resolver->is_exported = false;
    ifunc.is_ifunc = true;
    PUSH(arena, ifunc.references,
         (Reference){REFERENCE_CALL, resolver->symbol, resolver->name, ifunc.span});
    PUSH(arena, *linkage->summaries, ifunc);
}

static void add_procedure(Linkage *linkage, Conventions *conventions, Procedure *procedure) {
    Detail detail = detail_of(linkage, procedure);
    bool is_checked = !linkage->code->asked.count && convention_applies(conventions, procedure);
    bool is_padding = !procedure->function->symbols.count && !procedure->callers.count &&
                      !procedure->features && procedure->filler_start == procedure->entry;
    if (is_padding || (!detail && !is_checked && !(procedure->features & ~linkage->code->floor))) {
        return;
    }
    FunctionSummary summary = summary_head(linkage, procedure);
    if (is_checked) {
        convention_check(conventions, procedure, &summary);
    }
    summary.is_hand_written |= procedure_lacks_unwinding(procedure);
    if (detail && procedure->is_resolver) {
        split_off_ifunc(linkage, &summary);
    }
    linkage->links[procedure->number].is_summarised = true;
    linkage->links[procedure->number].summary = linkage->summaries->count;
    if (procedure->is_dead) {
        outline_dead(linkage, procedure, &summary);
    } else if (procedure->whole->is_toolchain) {
        outline_toolchain(linkage, procedure, &summary);
    } else if (toolchain_lists_ifuncs(procedure->function) ||
               (detail == DETAIL_LIFTED && procedure->is_resolver &&
                toolchain_wrote_resolver(procedure->function))) {

        outline_resolver(linkage, procedure, &summary);
    } else if (detail != DETAIL_LIFTED) {
        outline_procedure(linkage, procedure, &summary);

    } else {
        body_lift(linkage, procedure, &summary);
    }
    PUSH(linkage->code->arena, *linkage->summaries, summary);
}

/* Callees come first, so that a call is known to pass only what its callee reads. */
static void add_with_callees(Linkage *linkage, Conventions *conventions, Procedure *procedure,
                             unsigned depth) {
    enum { DEEPEST_CALLEE = 64 };
    ProcedureLink *link = &linkage->links[procedure->number];
    if (link->is_added || procedure != procedure->whole) {
        return;
    }
    link->is_added = true;
    for (size_t index = 0; !linkage->code->is_source && link->detail == DETAIL_LIFTED &&
                           depth < DEEPEST_CALLEE && index < procedure->callees.count;
         index++) {
        add_with_callees(linkage, conventions, procedure->callees.items[index], depth + 1);
    }
    add_procedure(linkage, conventions, procedure);
}

/* Data that points to a part is summarised too late for that to be lifted. */
static void refer_to_held_parts(Linkage *linkage) {
    EACH (each, linkage->graph.procedures) {
        if (*each != (*each)->whole && (*each)->slots.count) {
            procedure_reference(linkage, *each, REFERENCE_ADDRESS, (Span){0});
        }
    }
}

static void add_parts(Linkage *linkage, Conventions *conventions) {
    while (linkage->pending_parts.count) {
        add_procedure(linkage, conventions,
                      linkage->pending_parts.items[--linkage->pending_parts.count]);
    }
}

static bool has_caller_below(const Linkage *linkage, const Procedure *procedure, Detail detail) {
    EACH (caller, procedure->callers) {
        if (detail_of(linkage, *caller) < detail) {
            return true;
        }
    }
    return false;
}

/* Outlines name only what leads to a kernel, and only tables of such code have summaries. */
static bool has_unseen_caller(const Linkage *linkage, const Procedure *procedure) {
    Detail detail = detail_of(linkage, procedure);
    if (detail == DETAIL_NONE || procedure->is_resolver) {
        return false;
    }
    if (link_of(linkage, procedure)->leads_to_extension) {
        return has_caller_below(linkage, procedure, DETAIL_OUTLINED);
    }
    bool writes = false;
    EACH (mention, procedure->whole->data) {
        writes |= mention->kind != MENTION_LOAD && section_is_variable(mention->place.section);
    }
    EACH (callee, procedure->whole->callees) {
        writes |= detail_of(linkage, *callee) == DETAIL_LIFTED;
    }
    return detail == DETAIL_LIFTED && writes && has_caller_below(linkage, procedure, DETAIL_LIFTED);
}

static FunctionSummary unlifted_head(Linkage *linkage, const char *symbol) {
    const Procedure *first = linkage->graph.procedures.items[0];
    return (FunctionSummary){SUMMARY_FUNCTION,
                             symbol,
                             .name = UNLIFTED_CODE,
                             .span = linkage->code->locate(linkage->code->context, first->image,
                                                           first->function->section, first->entry),
                             .is_machine_code = true,
                             .is_built = true,
                             .is_exported = true};
}

/* Code that is not lifted may hand another library's test anything, or write through its result. */
static void add_outside_calls(Linkage *linkage, FunctionSummary *summary) {
    Map seen = {0};
    EACH (each, linkage->outside_tests.count ? linkage->graph.procedures : (ProcedureList){0}) {
        bool is_unseen = detail_of(linkage, *each) != DETAIL_LIFTED && !(*each)->is_dead;
        for (size_t index = 0; is_unseen && index < (*each)->imports.count; index++) {
            const ImageSymbol *import = (*each)->imports.items[index];
            if (strings_contain(linkage->outside_tests, import->name) &&
                !map_get(&seen, import->name)) {
                map_put(linkage->arena, &seen, import->name, import);
                PUSH(linkage->code->arena, summary->references,
                     import_reference(linkage, import, true, summary->span));
            }
        }
    }
}

/* One outline stands for all the code that has none, and a second if that may run at the start. */
static void add_unlifted_calls(Linkage *linkage) {
    Arena *arena = linkage->code->arena;
    FunctionSummary summary = unlifted_head(linkage, "(unlifted calls)");
    bool leads_at_start = false, omits_leading = false;
    EACH (each, linkage->graph.procedures) {
        const ProcedureLink *link = &linkage->links[(*each)->number];
        leads_at_start |= link->leads_to_extension && (*each)->start_order;
        omits_leading |= link->leads_to_extension && link->detail == DETAIL_NONE;
        if (has_unseen_caller(linkage, *each)) {
            PUSH(arena, summary.references,
                 procedure_reference(linkage, *each, REFERENCE_CALL, summary.span));
        }
    }
    add_outside_calls(linkage, &summary);
    if (summary.references.count) {
        PUSH(arena, *linkage->summaries, summary);
    }
    if (summary.references.count && leads_at_start && omits_leading) {
        summary.symbol = "(unlifted calls at the start)";
        summary.runs_at_start = true;
        PUSH(arena, *linkage->summaries, summary);
    }
}

static void add_unlifted_accesses(Linkage *linkage) {
    for (size_t are_loads = 0; linkage->unlifted_accesses.count && are_loads < 2; are_loads++) {
        FunctionSummary summary =
            unlifted_head(linkage, are_loads ? "(unlifted loads)" : "(unlifted stores)");
        outline_accesses(linkage, are_loads, &summary);
        PUSH(linkage->code->arena, *linkage->summaries, summary);
    }
}

/* Nothing calls it. The solver reads it for the words that are set without a test. */
static void add_unlifted_struct_stores(Linkage *linkage, size_t first) {
    StructWords words = struct_stores_unlifted(linkage, first);
    if (words.count) {
        FunctionSummary summary = unlifted_head(linkage, "(unlifted stores to structs)");
        summary.is_exported = false;
        outline_struct_stores(linkage, words, &summary);
        PUSH(linkage->code->arena, *linkage->summaries, summary);
    }
}

static void mark_exported_tests(Linkage *linkage) {
    EACH (procedure, linkage->graph.procedures) {
        const ProcedureLink *link = &linkage->links[(*procedure)->number];
        if (link->is_offered && link->detail == DETAIL_LIFTED && link->is_summarised) {
            linkage->summaries->items[link->summary].is_exported_test =
                (*procedure)->function->symbols.count > 0;
        }
    }
}

/* Two members of a package may well define the same names, so only their tests are linked. */
static void set_apart(Linkage *linkage, size_t first) {
    SummaryList *all = linkage->summaries;
    for (size_t index = first; index < all->count; index++) {
        FunctionSummary *summary = &all->items[index];
        summary->is_shared =
            summary->is_exported_test ||
            (summary->is_shared && linkage->code->asked.count && summary->kind == SUMMARY_VARIABLE);
    }
}

/* A cold part runs only as part of its function. */
static void drop_joined(Linkage *linkage, size_t first) {
    Map joined = {0};
    EACH (each, linkage->graph.procedures) {
        const Procedure *procedure = *each;
        const ProcedureLink *link = &linkage->links[procedure->number];
        if (link->is_joined && !link->is_referred_to && link->symbol && !procedure->is_exported &&
            !procedure->start_order && !procedure->runs_at_exit && !procedure->is_resolver) {
            map_put(linkage->arena, &joined, link->symbol, link);
        }
    }
    SummaryList *all = linkage->summaries;
    size_t count = first;
    for (size_t index = first; index < all->count; index++) {
        if (!map_get(&joined, all->items[index].symbol) || all->items[index].breaches.count) {
            all->items[count++] = all->items[index];
        }
    }
    all->count = count;
}

static size_t count_unlifted(const Linkage *linkage) {
    size_t count = 0;
    bool has_kernel = false;
    EACH (each, linkage->graph.procedures) {
        const Procedure *procedure = *each;
        const ProcedureLink *link = &linkage->links[procedure->number];
        has_kernel |= link->leads_to_extension;
        if (procedure == procedure->whole && !procedure->is_dead && !procedure->is_toolchain &&
            link->detail != DETAIL_LIFTED) {
            count += procedure->size;
        }
    }
    return has_kernel ? count : 0;
}

/* What a library needs is not judged when only its tests are read. */
static void forget_needs(ProcedureGraph *graph) {
    EACH (procedure, graph->procedures) {
        (*procedure)->features = 0;
        (*procedure)->firsts.count = 0;
        (*procedure)->has_unknown_words = false;
    }
}

size_t machine_summarize(const MachineCode *code, SummaryList *summaries) {
    if (!code->images.count || !code->images.items[0]->arch) {
        return 0;
    }
    Arena scratch = {0};
    size_t first = summaries->count;
    Linkage linkage = {code, &scratch,
                       call_graph_make(&scratch, code->decoder, code->images, code->is_source),
                       .summaries = summaries};
    linkage.links = NEW_ARRAY(&scratch, ProcedureLink, linkage.graph.procedures.count);
    if (code->asked.count) {
        forget_needs(&linkage.graph);
    }
    bool lifts = procedures_select(&linkage);
    Conventions *conventions = conventions_open(&scratch, code, &linkage.graph);
    EACH (procedure, linkage.graph.procedures) {
        add_with_callees(&linkage, conventions, *procedure, 0);
    }
    if (lifts && linkage.graph.procedures.count) {
        add_unlifted_calls(&linkage);
    }
    if (lifts) {
        refer_to_held_parts(&linkage);
        add_parts(&linkage, conventions);
        data_summarize(&linkage, first);
        add_unlifted_accesses(&linkage);
        add_unlifted_struct_stores(&linkage, first);
    }
    add_parts(&linkage, conventions);
    mark_exported_tests(&linkage);
    if (code->is_packed || code->asked.count) {
        set_apart(&linkage, first);
    }
    drop_joined(&linkage, first);
    if (code->unlifted) {
        *code->unlifted = count_unlifted(&linkage);
    }
    arena_close(&scratch);
    return linkage.graph.instructions;
}
