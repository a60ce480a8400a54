/* The libraries that a linked file needs, read for their tests of the CPU and not judged. */
#ifndef NEONCHECK_SEMA_BUILT_CONTEXT_H
#define NEONCHECK_SEMA_BUILT_CONTEXT_H

#include "sema/built/container.h"
#include "sema/lift/machine_code.h"

/* Start from {container, user}. */
typedef struct {
    const Container *container;
    const MachineCode *user;
    SummaryList summaries; /* in the user's arena */
    StringList paths;      /* of the libraries that have some */
} LibraryContext;

/* By a library's name. The solver has models of what these do. */
bool is_of_toolchain(const char *name);
/* Whether it is a linked file that needs the C and C++ libraries, and no other. */
bool context_is_toolchain(const Image *image);
/* Reads each library that defines one of the wanted names and asks the CPU. Returns the imports
 * that then have summaries. */
StringList context_read(LibraryContext *context, StringList wanted);
/* Adds the summaries to the user's. */
void context_join(const LibraryContext *context, SummaryList *summaries);

#endif
