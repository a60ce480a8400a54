/* A format of objects, libraries and programs. Each has a file here and a row in formats.def. */
#ifndef NEONCHECK_SEMA_FORMATS_FORMAT_H
#define NEONCHECK_SEMA_FORMATS_FORMAT_H

#include "sema/formats/bytes.h"
#include "sema/formats/image.h"

typedef enum {
    DEFECT_NONE,
    DEFECT_FOREIGN,     /* it is for another architecture */
    DEFECT_NO_CODE,     /* such as debugging information alone */
    DEFECT_UNSUPPORTED, /* it may hold Arm code, in a form that is not read */
    DEFECT_DAMAGED
} DefectKind;

/* Why a file cannot be checked. */
typedef struct {
    DefectKind kind;
    const char *reason;  /* a clause: "it is cut short" */
    const char *machine; /* of a foreign one: "x86-64" */
} Defect;

typedef struct {
    Bytes bytes;
    Bytes debug;             /* its separate debugging file, if it has one */
    bool wants_only_symbols; /* the reader may leave out relocations and functions */
} ImageFile;

enum { SNIFFED_SIZE = 1024 }; /* the first bytes of a file, which tell its format */

typedef struct {
    bool (*claims)(Bytes start);
    /* The image points into the bytes. */
    Defect (*read)(Arena *arena, ImageFile file, Image *image);
} ImageFormat;

#define FORMAT(descriptor) extern const ImageFormat descriptor;
#include "sema/formats/formats.def"
#undef FORMAT

static inline Defect defect_foreign(Arena *arena, const char *machine) {
    return (Defect){DEFECT_FOREIGN, format(arena, "it is for %s, not for Arm", machine), machine};
}

static inline Defect defect_damaged(void) {
    return (Defect){DEFECT_DAMAGED, "it is cut short or damaged"};
}

#endif
