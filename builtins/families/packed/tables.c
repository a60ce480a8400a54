#include "builtins/families/packed/tables.h"

#include "builtins/families/family.h"

static void unpack_records(const PackedTables *tables) {
    const char *strings = tables->strings;
    for (size_t index = 0; index < tables->record_count; index++) {
        const RecordRow *row = &tables->record_rows[index];
        tables->builtins[index] = (Builtin){.name = strings + row->name,
                                            .type = strings + row->type,
                                            .attributes = strings + row->attributes,
                                            .features = strings + row->features,
                                            .pointer_argument = -1,
                                            .immediates = &tables->checks[row->first_check],
                                            .immediate_count = row->check_count,
                                            .runs = (Runs)row->runs,
                                            .state = row->state};
        tables->uses[index] = (BuiltinUse){strings + row->name, -1};
    }
}

void tables_unpack(const PackedTables *tables) {
    const char *strings = tables->strings;
    unpack_records(tables);
    for (size_t index = 0; index < tables->parameter_count; index++) {
        const ParameterRow *row = &tables->parameter_rows[index];
        tables->parameters[index] = (Parameter){strings + row->type, row->is_immediate};
    }
    for (size_t index = 0; index < tables->form_count; index++) {
        const FormRow *row = &tables->form_rows[index];
        const Header *header = &tables->headers[row->header];
        tables->intrinsics[index] =
            (Intrinsic){.name = row->name ? strings + row->name : NULL,
                        .header = header,
                        .condition = strings + row->condition,
                        .arches = header->family->arches,
                        .features = "",
                        .result = strings + row->result,
                        .parameters = &tables->parameters[row->first_parameter],
                        .parameter_count = row->parameter_count,
                        .uses = &tables->uses[row->record],
                        .use_count = 1,
                        .is_overloaded = row->is_overloaded};
    }
}
