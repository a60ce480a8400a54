/* One file of Arm code, as sections, symbols and the stretches of code that functions cover.
 * Every format is read into ELF's terms: its flags, its kinds of symbol and its relocations. */
#ifndef NEONCHECK_SEMA_FORMATS_IMAGE_H
#define NEONCHECK_SEMA_FORMATS_IMAGE_H

#include "builtins/arch/arch.h"
#include "builtins/arch/object_abi.h"
#include "builtins/arch/platform.h"
#include "support/text.h"

#include <elf.h>

typedef struct ImageSection ImageSection;

/* In an object, each section starts at address 0. No address has Thumb's low bit. */
typedef struct {
    const char *name;            /* without Mach-O's underscore or COFF's __imp_ */
    const ImageSection *section; /* NULL if it is imported or absolute */
    uint64_t address, size;
    unsigned char type, binding, visibility; /* STT_, STB_ and STV_ */
    bool is_thumb;
    bool has_variant_convention; /* .variant_pcs */
} ImageSymbol;

/* In a linked file, each word that the loader sets has one. */
typedef struct {
    uint64_t address;
    unsigned type;             /* R_AARCH64_ or R_ARM_ */
    const ImageSymbol *symbol; /* NULL if it names none */
    int64_t addend;            /* 32-bit Arm keeps it in the relocated bytes instead */
    size_t order;              /* in the file */
} Relocation;

/* What a mapping symbol says of the bytes from its address on. Only ELF has them. */
typedef struct {
    uint64_t address;
    bool is_data, is_thumb;
    size_t order;
    bool is_recovered; /* it was worked out, so what it calls data is never run */
} Mapping;

typedef enum {
    SECTION_PLAIN,
    SECTION_STUBS,        /* code that only jumps through slots; other code may hold stubs too */
    SECTION_SLOTS,        /* addresses that the loader fills in: the GOT, or the imports of a DLL */
    SECTION_INITIALISERS, /* pointers to what runs at the start */
    SECTION_FINALISERS,
    SECTION_METADATA /* for the loader or the unwinder: an address in it is no use of the code */
} SectionRole;

struct ImageSection {
    const char *name;
    uint64_t address, size;
    const unsigned char *bytes; /* NULL if the file holds none */
    uint64_t flags;             /* SHF_ */
    unsigned type;              /* SHT_ */
    SectionRole role;
    bool is_constant; /* nothing writes it once the loader is done */
    /* Both by address. A linked file's dynamic relocations are with the sections that they change.
     */
    LIST(Relocation) relocations;
    LIST(Mapping) mappings;
    LIST(uint64_t) labels; /* in an object, the addresses of its symbols, in order */
};

/* Functions do not overlap: a symbol inside one starts the next. */
typedef struct {
    const ImageSection *section;
    uint64_t start, end;
    /* Those at its start, with the best name first. Code that no symbol covers has none. */
    LIST(const ImageSymbol *) symbols;
    bool has_size;  /* its symbol or its unwinding entry gives its end */
    bool has_frame; /* in an object: it has an unwinding entry */
} ImageFunction;

/* What an unwinding table, or Mach-O's list of them, says is the start of a function. */
typedef struct {
    uint64_t address;
    uint64_t size; /* 0 if it may as well be a table among the code */
    bool is_thumb;
    uint64_t augmentation; /* where its entry in .eh_frame has that, or 0 */
} FunctionStart;

/* The calls from `start` up to `end` go on at `pad` if they throw. */
typedef struct {
    uint64_t start, end, pad;
} LandingPad;

typedef LIST(LandingPad) LandingPads;

typedef struct {
    const Arch *arch; /* NULL in an image that could not be read */
    Platform platform;
    unsigned word_size;
    bool is_object, has_symbol_table;
    bool is_big_endian, has_big_endian_code;
    LIST(ImageSection) sections;   /* by index */
    LIST(ImageSymbol) symbols;     /* those that are global and not hidden are exported */
    LIST(ImageFunction) functions; /* by section and address */
    LandingPads pads;              /* by address, if one index tells of them all */
    bool is_at_fixed_address;      /* so its pointers have no relocations */
    bool is_hand_written;          /* an object with symbols, which no compiler has signed */
    bool has_frames; /* an object whose compiler gives each function an unwinding entry */

    /* These are of linked files only. Addresses of code have Thumb's bit, except the starts. */
    LIST(FunctionStart) starts; /* by address */
    /* All that the loader runs before the entry, in order, and all that it runs at the end. */
    LIST(uint64_t) initialisers, finalisers;
    uint64_t entry;               /* of a program, or 0 */
    StringList needed, run_paths; /* the libraries that it names, and where they are sought */
} Image;

/* NULL if there is none. */
const ImageSection *image_section_named(const Image *image, const char *name);
/* The loaded section that holds an address of a linked file, or NULL. */
const ImageSection *image_section_at(const Image *image, uint64_t address);

static inline bool section_holds(const ImageSection *section, uint64_t address) {
    return address >= section->address && address - section->address < section->size;
}

/* False for NULL. */
static inline bool section_is_code(const ImageSection *section) {
    return section && section->flags & SHF_EXECINSTR && section->bytes;
}

/* The number stored there, in at most 8 bytes; 0 where the file holds none. */
uint64_t image_number(const Image *image, const ImageSection *section, uint64_t address,
                      unsigned size);
/* In an object that a compiler made, assembly lacks the size or the unwinding entry that the
 * compiler gives its own functions. */
bool image_function_is_assembly(const Image *image, const ImageFunction *function);
/* NULL if no function covers the address. */
const ImageFunction *image_function_at(const Image *image, const ImageSection *section,
                                       uint64_t address);
/* NULL if none is listed there. */
const FunctionStart *image_start_at(const Image *image, uint64_t address);
/* The index of the section's first relocation at or after the address. */
size_t image_first_relocation(const ImageSection *section, uint64_t address);

#endif
