/* The tables of a header that declares thousands of aliases of builtins, as the generator writes
 * them. Rows hold offsets into `strings` and no pointers, so that the loader has nothing to
 * relocate and a run without the family never touches their pages. */
#ifndef NEONCHECK_BUILTINS_FAMILIES_PACKED_TABLES_H
#define NEONCHECK_BUILTINS_FAMILIES_PACKED_TABLES_H

#include "builtins/families/catalog.h"
#include "builtins/records/registry.h"

typedef struct {
    uint32_t name, type, attributes, features;
    uint16_t first_check;
    uint8_t check_count, runs, state;
} RecordRow;

typedef struct {
    uint32_t type;
    bool is_immediate;
} ParameterRow;

/* One declaration. An overloaded name has a row for each form. A name of 0 ends a catalog. */
typedef struct {
    uint32_t name, result, condition;
    uint16_t first_parameter, record;
    uint8_t parameter_count, header;
    bool is_overloaded;
} FormRow;

typedef struct {
    const char *strings;
    const ImmediateCheck *checks;
    const Header *headers;
    const RecordRow *record_rows;
    const ParameterRow *parameter_rows;
    const FormRow *form_rows;
    size_t record_count, parameter_count, form_count;
    /* Blank until they are unpacked. The catalogs and the registries point into these. */
    Builtin *builtins;
    BuiltinUse *uses;
    Parameter *parameters;
    Intrinsic *intrinsics;
} PackedTables;

void tables_unpack(const PackedTables *tables);

#endif
