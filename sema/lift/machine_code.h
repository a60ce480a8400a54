/* Machine code that is to be summarised, from a file of assembly or a built file. */
#ifndef NEONCHECK_SEMA_LIFT_MACHINE_CODE_H
#define NEONCHECK_SEMA_LIFT_MACHINE_CODE_H

#include "sema/decode/decoder.h"
#include "sema/formats/image.h"
#include "sema/gate/summary.h"

typedef LIST(const Image *) ImageList;

typedef struct {
    Arena *arena; /* for the summaries, which do not point into the images */
    Decoder *decoder;
    ImageList images; /* an archive's members, or just one */
    bool is_source;   /* it was assembled from the user's text */
    bool is_alone;    /* the run has no other file, so what it calls elsewhere does not matter */
    bool is_packed;   /* it is judged alone, but the rest of its package may call its CPU tests */
    /* Not empty for a library that is read only for those of these exports that test the CPU. */
    StringList asked;
    bool needs_only_toolchain; /* it is linked to the C library, and to no library that may test */
    bool reserves_x18;
    const char *triple; /* NULL if the images tell their platform */
    FeatureSet enabled; /* helps to choose among an instruction's alternatives */
    FeatureSet floor;   /* what needs no more than this is of no interest */
    size_t *unlifted;   /* gets the instructions that were only scanned beside kernels; or NULL */
    void *context;
    Span (*locate)(void *context, const Image *image, const ImageSection *section,
                   uint64_t address);
    /* These two may be NULL. "at 0x4a0", for a span that does not show the place; or NULL. */
    const char *(*describe)(void *context, const Image *image, const ImageSection *section,
                            uint64_t address);
    const char *(*demangle)(void *context, const char *symbol);
    /* Or NULL. Given the imports that may decide whether a kernel runs, it returns all that are
     * tests of the CPU in other libraries. */
    StringList (*find_outside_tests)(void *context, StringList imports);
} MachineCode;

#endif
