#include "sema/facts/queries.h"

#include "builtins/families/neon/intrinsics.h"
#include "builtins/families/neon/type_code.h"
#include "support/text.h"

#include <string.h>

FeatureSet features_at(const Pass *pass, Site site) {
    return site.function ? site.function->target.features : pass->target->features;
}

FeatureSet features_for_call(Arena *arena, const Pass *pass, const Intrinsic *intrinsic,
                             FeatureSet enabled) {
    const Family *family = intrinsic->header->family;
    Callee callee = {family, intrinsic->name, family_registry(family, pass->checks->registry),
                     intrinsic};
    return family->needs(arena, &callee, pass->target->arch, enabled);
}

bool is_usable(Arena *arena, const Pass *pass, Site site, const char *intrinsic) {
    const Intrinsic *entry = definition_for(
        intrinsic_for(pass->target, intrinsic, strlen(intrinsic)), pass->target->arch);
    FeatureSet enabled = features_at(pass, site);
    return entry && (features_for_call(arena, pass, entry, enabled) & ~enabled) == 0;
}

const char *reinterpret_name(Arena *arena, const Pass *pass, Site site, VectorType to,
                             VectorType from) {
    unsigned bits = to.lanes * to.lane_bits;
    const char *name = format(arena, "vreinterpret%s_%s_%s", bits == 128 ? "q" : "",
                              neon_type_suffix(arena, to), neon_type_suffix(arena, from));
    return bits == from.lanes * from.lane_bits && is_usable(arena, pass, site, name) ? name : NULL;
}

bool is_absent(const Pass *pass, const Call *call) {
    const Family *family = call->callee->family;
    return call->callee->absence.complaint ||
           (family->is_absent && family->is_absent(call->callee, pass->target->arch));
}

FeatureSet features_for_type(const Pass *pass, const char *name) {
    VectorType type;
    const Family *owner = family_of_type_for(pass->target, name, &type);
    /* The families that tell have such types only on 32-bit Arm. */
    return owner && owner->type_needs && pass->target->arch->id == ARCH_ARM32
               ? owner->type_needs(type)
               : 0;
}

int call_type_code(const Call *call) {
    bool is_known = call->arguments.count && LAST(call->arguments).constancy == CONSTANT_YES;
    return is_known ? allowed_type_code(call->callee->builtin, LAST(call->arguments).value) : -1;
}

const char *immediate_role(Arena *arena, const Call *call, unsigned index) {
    const Family *family = call->callee->family;
    const char *role = family->immediate_role ? family->immediate_role(call->callee, index) : NULL;
    return role ? role : format(arena, "immediate (argument %u)", index + 1);
}
