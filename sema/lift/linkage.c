#include "sema/lift/linkage.h"

#include <inttypes.h>

bool procedure_owns(const Linkage *linkage, const Procedure *procedure, const ImageSymbol *symbol) {
    return procedure == procedure->whole && symbol->binding != STB_LOCAL &&
           (!procedure->image->is_object ||
            map_get(&linkage->graph.globals, symbol->name) == procedure);
}

const ProcedureLink *procedure_link(Linkage *linkage, const Procedure *procedure) {
    const MachineCode *code = linkage->code;
    ProcedureLink *link = &linkage->links[procedure->number];
    if (link->symbol) {
        return link;
    }
    const ImageFunction *function = procedure->function;
    const ImageSymbol *symbol = function->symbols.count ? function->symbols.items[0] : NULL;
    const char *name = symbol            ? copy_string(code->arena, symbol->name)
                       : code->is_source ? "(unnamed code)"
                                         : format(code->arena, "0x%" PRIx64, function->start);
    link->symbol = symbol && procedure_owns(linkage, procedure, symbol)
                       ? name
                       : format(code->arena, "%s %zu", name, procedure->number);
    link->name = symbol && code->demangle ? code->demangle(code->context, name) : name;
    return link;
}

Reference procedure_reference(Linkage *linkage, Procedure *procedure, ReferenceKind kind,
                              Span span) {
    Detail detail = detail_of(linkage, procedure);
    if (detail == DETAIL_NONE) {
        return procedure->is_toolchain
                   ? (Reference){REFERENCE_LIBRARY, "the toolchain's code", NULL, span}
                   : (Reference){REFERENCE_UNLIFTED, UNLIFTED_CODE, NULL, span};
    }
    procedure = detail == DETAIL_OUTLINED ? procedure->whole : procedure;
    ProcedureLink *link = &linkage->links[procedure->number];
    if (!link->is_referred_to && procedure != procedure->whole) {
        PUSH(linkage->arena, linkage->pending_parts, procedure);
    }
    link->is_referred_to = true;
    procedure_link(linkage, procedure);
    return (Reference){kind, link->symbol, equal(link->name, link->symbol) ? NULL : link->name,
                       span};
}

Reference import_reference(Linkage *linkage, const ImageSymbol *symbol, bool is_called, Span span) {
    ReferenceKind kind = is_called                  ? REFERENCE_CALL
                         : symbol->type == STT_FUNC ? REFERENCE_ADDRESS
                                                    : REFERENCE_VARIABLE;
    return (Reference){kind, copy_string(linkage->code->arena, symbol->name), NULL, span};
}
