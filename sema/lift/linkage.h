/* The symbols by which the summaries of one file of machine code refer to each other. */
#ifndef NEONCHECK_SEMA_LIFT_LINKAGE_H
#define NEONCHECK_SEMA_LIFT_LINKAGE_H

#include "sema/lift/call_graph.h"

#define UNLIFTED_CODE "code that is far from the CPU tests"

typedef struct {
    const char *symbol, *name; /* once they are asked for */
    bool is_lifted;            /* of a whole one; calls of the others are opaque */
    bool is_referred_to;
    bool is_joined;          /* it was lifted as a part of another function */
    bool leads_to_extension; /* it, or what it leads to, needs more than nearly all of the file */
} ProcedureLink;

/* A reference to data, which gets its symbol when the data has been cut into objects. */
typedef struct {
    const Image *image;
    Spot place;
    size_t summary;
    uint32_t reference;
    bool is_taken; /* the address is used for more than a load or a store */
} DataReference;

/* What code that is not lifted may do to an object that lifted code names. */
typedef struct {
    const char *symbol;
    uint32_t offset, size; /* the size is 0 if it takes the address */
} UnliftedWrite;

typedef struct {
    const MachineCode *code;
    Arena *arena; /* for what does not outlive the summarising */
    ProcedureGraph graph;
    ProcedureLink *links; /* by procedure */
    ProcedureList pending_parts;
    LIST(DataReference) data_references;
    LIST(UnliftedWrite) unlifted_writes;
    SummaryList *summaries;
} Linkage;

const ProcedureLink *procedure_link(Linkage *linkage, const Procedure *procedure);
/* Also makes sure that a part gets a summary. One that is not lifted is like another file's. */
Reference procedure_reference(Linkage *linkage, Procedure *procedure, ReferenceKind kind,
                              Span span);
/* To a symbol of another file. */
Reference import_reference(Linkage *linkage, const ImageSymbol *symbol, bool is_called, Span span);
/* Whether other files link to the procedure by that symbol of its function. */
bool procedure_owns(const Linkage *linkage, const Procedure *procedure, const ImageSymbol *symbol);

#endif
