/* The symbols by which the summaries of one file of machine code refer to each other. */
#ifndef NEONCHECK_SEMA_LIFT_LINKAGE_H
#define NEONCHECK_SEMA_LIFT_LINKAGE_H

#include "sema/lift/data_users.h"

#define UNLIFTED_CODE "code that is far from the CPU tests"

/* How much of a function the solver is given. */
typedef enum {
    DETAIL_NONE,     /* one summary stands for all such code */
    DETAIL_OUTLINED, /* its uses, and the functions and tables that it names */
    DETAIL_LIFTED
} Detail;

typedef enum {
    TEST_FAR,
    TEST_USED,     /* it reads what may be an answer, or calls something that may return one */
    TEST_RETURNED, /* it is also small, and so may return that */
    TEST_KEPT,     /* it calls what asks the system, and so may store the answer */
    TEST_ASKED
} TestRole;

typedef struct {
    const char *symbol, *name; /* once they are asked for */
    Detail detail;             /* of a whole one */
    size_t summary;            /* of an outlined one: its index */
    bool may_be_chosen;        /* by a test in one of its near users */
    TestRole role;
    bool is_chooser; /* between kernels and fallbacks, in a file with no test */
    bool is_offered; /* other files may ask it about the CPU */
    bool is_added, is_summarised, is_referred_to;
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

/* What code that is not lifted may do to an object that has a summary. */
typedef struct {
    const char *symbol;
    uint32_t offset, size; /* of a load or a store */
    uint64_t kind;         /* a MentionKind; it is so wide to leave no padding in a key */
} UnliftedAccess;

typedef struct {
    const MachineCode *code;
    Arena *arena; /* for what does not outlive the summarising */
    ProcedureGraph graph;
    ProcedureLink *links; /* by procedure */
    ProcedureList pending_parts;
    LIST(DataReference) data_references;
    DataUsers data_users;
    LIST(UnliftedAccess) unlifted_accesses;
    StringList outside_tests; /* imports that another library answers */
    SummaryList *summaries;
} Linkage;

/* That of the whole function. */
static inline ProcedureLink *link_of(const Linkage *linkage, const Procedure *procedure) {
    return &linkage->links[procedure->whole->number];
}

static inline Detail detail_of(const Linkage *linkage, const Procedure *procedure) {
    return link_of(linkage, procedure)->detail;
}

const ProcedureLink *procedure_link(Linkage *linkage, const Procedure *procedure);
/* Also makes sure that a part gets a summary. */
Reference procedure_reference(Linkage *linkage, Procedure *procedure, ReferenceKind kind,
                              Span span);
/* To a symbol of another file. */
Reference import_reference(Linkage *linkage, const ImageSymbol *symbol, bool is_called, Span span);
/* Whether other files link to the procedure by that symbol of its function. */
bool procedure_owns(const Linkage *linkage, const Procedure *procedure, const ImageSymbol *symbol);

#endif
