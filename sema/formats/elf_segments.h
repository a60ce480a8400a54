/* What the loader reads of an ELF file: its segments and its dynamic table. */
#ifndef NEONCHECK_SEMA_FORMATS_ELF_SEGMENTS_H
#define NEONCHECK_SEMA_FORMATS_ELF_SEGMENTS_H

#include "sema/formats/builder.h"

#include <gelf.h>

/* Makes up the sections of a file that has no headers for them. */
void elf_read_segments(ImageBuilder *builder, Elf *elf);
/* Adds the libraries that the file needs, and the functions that DT_INIT and DT_FINI name. */
void elf_read_dynamic(ImageBuilder *builder);

#endif
