#include "builtins/families/helium/sheet.h"

#include "builtins/arch/arm/features.h"
#include "builtins/families/helium/records.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static void add_immediates(Arena *arena, const Callee *callee, Sheet *sheet) {
    const Intrinsic *form = callee->intrinsic;
    for (unsigned index = 0; index < form->parameter_count; index++) {
        const ImmediateCheck *check = helium_immediate(callee, index);
        if (check) {
            PUSH(arena, sheet->operands,
                 format(arena, "argument %u%s%s: %s", index + 1, form->is_overloaded ? " of " : "",
                        form->is_overloaded ? helium_full_name(callee) : "",
                        immediate_phrase(arena, check)));
        }
    }
}

static const char *fault_in(Arena *arena, const Callee *callee, StringList arguments) {
    unsigned count = callee->intrinsic->parameter_count;
    if (arguments.count != count) {
        return format(arena, "%s takes %u argument%s, but is given %zu", callee->name, count,
                      count == 1 ? "" : "s", arguments.count);
    }
    for (unsigned index = 0; index < count; index++) {
        const ImmediateCheck *check = helium_immediate(callee, index);
        char *end = NULL;
        long long value = strtoll(arguments.items[index], &end, 0);
        bool is_number = end != arguments.items[index] && !end[strspn(end, "uUlL")];
        if (check && !(is_number && immediate_allows(check, value))) {
            return format(arena, "argument %u of %s is %s, but must be %s", index + 1, callee->name,
                          arguments.items[index], immediate_phrase(arena, check));
        }
    }
    return NULL;
}

bool helium_sheet(Arena *arena, const char *name, const StringList *arguments, Sheet *sheet) {
    const Intrinsic *first = helium_named(name);
    if (!first) {
        return false;
    }
    *sheet = (Sheet){.name = name, .header = first->header->name};
    Callee callee = {&family_helium, name, &helium_registry};
    FeatureSet always = ~(FeatureSet)0;
    FeatureSet ever = 0;
    for (const Intrinsic *form = first; form; form = catalog_next_definition(form)) {
        callee.intrinsic = form;
        FeatureSet needs = helium_needs(arena, &callee, &arch_arm32, 0);
        always &= needs;
        ever |= needs;
        add_immediates(arena, &callee, sheet);
        if (form->is_overloaded) {
            PUSH(arena, sheet->macros, helium_full_name(&callee));
        }
    }
    sheet->signature =
        first->is_overloaded ? format(arena, "%s, overloaded", name) : prototype_of(arena, first);
    sheet->builtin = first->is_overloaded ? NULL : first->uses->builtin;
    sheet->since = "Armv8.1-M";
    sheet->features =
        format(arena, "%s%s",
               features_phrase(arena, &arm_features, features_essential(&arm_features, always)),
               ever == always ? "" : ", and mve.fp for floating point");
    PUSH(arena, sheet->targets, smallest_target_flags(arena, &arch_arm32, always));
    if (arguments && !first->is_overloaded) {
        sheet->error = fault_in(arena, &callee, *arguments);
    }
    return true;
}
