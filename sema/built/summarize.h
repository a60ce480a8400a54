/* From the images of one built file to a unit's result. */
#ifndef NEONCHECK_SEMA_BUILT_SUMMARIZE_H
#define NEONCHECK_SEMA_BUILT_SUMMARIZE_H

#include "sema/built/container.h"
#include "sema/decode/decoder.h"
#include "sema/gate/unit.h"

typedef struct {
    Decoder *decoder;
    const char *file;       /* where findings lie that have no source line */
    bool is_alone;          /* no other file is joined with it */
    bool is_packed;         /* `file` is its package, which then has all its findings */
    const Target *baseline; /* NULL unless only what is above it matters */
    const char *member;     /* its name in the package that is `file`, or NULL */
} BuiltRequest;

/* For a container that opened without a defect. */
Result built_summarize(Arena *arena, const BuiltRequest *request, Container *container);

#endif
