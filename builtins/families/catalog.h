/* A family's public intrinsics, as the build derives them from the linked Clang's headers. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_CATALOG_H
#define NEONCHECK_BUILTINS_FAMILIES_CATALOG_H

#include "builtins/arch/arch.h"

typedef struct Family Family;

/* One of Clang's headers. sema/parse/stand_ins/stand_ins.h tells why we parse a text of our own in
 * its place.
 */
typedef struct {
    const Family *family;
    const char *name;
    FeatureSet needs; /* to be included at all */
    /* Its text before its first intrinsic and after its last, without comments. */
    const char *prologue, *epilogue;
} Header;

/* A builtin call that an intrinsic makes, itself or through other intrinsics. */
typedef struct {
    const char *builtin;
    int type_code; /* -1 if there is none */
    /* For each argument, the intrinsic's immediate or pointer parameter that it is, or -1. */
    const signed char *parameters;
    unsigned argument_count;
} BuiltinUse;

typedef struct {
    const char *type; /* "int8x16_t", "const uint8_t *"; "int" for an immediate */
    bool is_immediate;
    /* Arm's type where compilers declare another, as for vbsl_p64. Both are right. Mostly NULL. */
    const char *other_type;
} Parameter;

/* One definition of an intrinsic. The two byte orders' definitions count as one. */
typedef struct {
    const char *name;
    const Header *header;
    const char *condition; /* the #if expression around it, or "" */
    ArchSet arches;        /* where the condition can hold */
    bool is_macro;
    const char *features; /* of its target attribute and of the intrinsics that it calls */
    const char *result;
    const Parameter *parameters;
    unsigned parameter_count;
    const BuiltinUse *uses;
    unsigned use_count;
    bool is_overloaded; /* the arguments choose among the rows of its name */
} Intrinsic;

/* Sorted by name, and followed by a row that has none. A name has several rows when #if conditions
 * or overloading choose among definitions. */
typedef struct {
    const Intrinsic *items;
    size_t count;
    const Header *headers; /* the main one first */
    size_t header_count;
    /* A large catalog that few runs need has blank rows until this is called. Mostly NULL. */
    void (*unpack)(void);
} Catalog;

/* The catalog, with its rows fit to be read. */
const Catalog *catalog_unpacked(const Catalog *catalog);

/* The first definition of that name, or NULL. */
const Intrinsic *catalog_find(const Catalog *catalog, const char *name, size_t length);
/* The next definition of the same name, or NULL. */
const Intrinsic *catalog_next_definition(const Intrinsic *intrinsic);
/* Of the definitions from `first` on, the one that fits the architecture, or NULL. */
const Intrinsic *definition_for(const Intrinsic *first, const Arch *arch);
const char *prototype_of(Arena *arena, const Intrinsic *intrinsic);

#endif
