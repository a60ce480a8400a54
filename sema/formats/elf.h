/* Reads an ELF file's sections, symbols and relocations, and cuts its code into functions. */
#ifndef NEONCHECK_SEMA_FORMATS_ELF_H
#define NEONCHECK_SEMA_FORMATS_ELF_H

#include "sema/formats/image.h"

#include <libelf.h>

/* The image points into the Elf, which must stay open. Returns NULL, or why it cannot be read. */
const char *image_read(Arena *arena, Elf *elf, Image *image);

/* Takes the symbols of a separate debugging file, which may be NULL. */
const char *image_read_with_symbols(Arena *arena, Elf *elf, Elf *debug, Image *image);

#endif
