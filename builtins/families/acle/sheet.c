#include "builtins/families/acle/sheet.h"

#include "builtins/arch/arm/features.h"
#include "builtins/families/acle/operations.h"
#include "support/text.h"

enum { MOST_ARGUMENTS = 8 };

static const char *signature_of(Arena *arena, const Intrinsic *intrinsic) {
    if (!intrinsic->is_macro) {
        return prototype_of(arena, intrinsic);
    }
    StringList names = {0};
    for (unsigned index = 0; index < intrinsic->parameter_count; index++) {
        PUSH(arena, names, intrinsic->parameters[index].type);
    }
    return format(arena, "%s(%s), a macro", intrinsic->name, strings_join(arena, names, ", "));
}

static void add_architecture(Arena *arena, const Arch *arch, Sheet *sheet) {
    Callee callee = {&family_acle, sheet->name, &acle_records, .arch = arch};
    FeatureSet needs = acle_needs(arena, &callee, arch, 0);
    sheet->features = needs ? features_phrase(arena, &arm_features, needs) : sheet->features;
    PUSH(arena, sheet->targets,
         needs ? format(arena, "%s with %s", arch->title, smallest_target_flags(arena, arch, needs))
               : arch->title);
    /* A prefetch's macro fixes some of its builtin's arguments. */
    for (unsigned index = 0; index < MOST_ARGUMENTS; index++) {
        const AcleImmediate *immediate = acle_immediate(&callee, index);
        if (immediate && !starts_with(immediate->role, "choice of")) {
            strings_add_once(
                arena, &sheet->operands,
                format(arena, "%s: %d to %d", immediate->role, immediate->low, immediate->high));
        }
    }
}

bool acle_sheet(Arena *arena, const char *name, const StringList *arguments, Sheet *sheet) {
    const Intrinsic *intrinsic = acle_named(name);
    if (!intrinsic) {
        return false;
    }
    *sheet = (Sheet){.name = name,
                     .builtin = intrinsic->use_count ? intrinsic->uses->builtin : NULL,
                     .signature = signature_of(arena, intrinsic),
                     .header = intrinsic->header->name};
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        if (intrinsic->arches & ARCH_BIT(id)) {
            add_architecture(arena, arches[id], sheet);
        }
    }
    if (arguments && arguments->count != intrinsic->parameter_count) {
        sheet->error = format(arena, "%s takes %u argument%s, but is given %zu", name,
                              intrinsic->parameter_count,
                              intrinsic->parameter_count == 1 ? "" : "s", arguments->count);
    }
    return true;
}
