#include "sema/judge/gcc_view.h"

#include "support/text.h"

bool gcc_isa_of(const Judge *judge, const Function *function, GccIsa *isa) {
    const GccRelease *release = judge->pass->gcc;
    *isa = judge->pass->gcc_isa;
    if (!function) {
        return true;
    }
    EACH (pragma, function->gcc_pragmas) {
        if (!gcc_isa_apply_target(release, isa, *pragma)) {
            return false;
        }
    }
    return !function->target.is_multiversioned &&
           (!function->target.attribute ||
            gcc_isa_apply_target(release, isa, function->target.attribute));
}

bool has_unread_target(const Judge *judge) {
    EACH (diagnostic, judge->facts->diagnostics) {
        if (ends_with(diagnostic->message, "'target' attribute ignored")) {
            return true;
        }
    }
    EACH (file, judge->facts->files) {
        if (file->leaks_target) {
            return true;
        }
    }
    return false;
}

bool gcc_accepts_call(const Judge *judge, const Call *call) {
    GccIsa isa;
    return !gcc_isa_of(judge, call->site.function, &isa) ||
           gcc_can_call(judge->pass->gcc, judge->pass->gcc_isa, isa, call->name) ||
           has_unread_target(judge);
}

/* One that refuses the flags or the attribute does not build the code as it is. */
static bool release_takes(const Judge *judge, const GccRelease *release, const Function *function,
                          const char *intrinsic) {
    Pass pass = *judge->pass;
    pass.gcc = release;
    const char *refused = NULL;
    GccIsa isa;
    return !release || gcc_release_arch(release) != pass.target->arch->id ||
           !gcc_isa_from_flags(release, pass.unit->gcc_flags, &pass.gcc_isa, &refused) ||
           !gcc_isa_of(&(Judge){.pass = &pass}, function, &isa) ||
           gcc_can_call(release, pass.gcc_isa, isa, intrinsic);
}

bool every_gcc_takes(const Judge *judge, const Function *function, const char *intrinsic) {
    const Pass *pass = judge->pass;
    bool takes = true;
    EACH (major, pass->checks->gcc_majors) {
        takes &= release_takes(judge, gcc_release_find(*major, pass->target->arch->id), function,
                               intrinsic);
    }
    const GccRelease *own = pass->unit->gcc_major
                                ? gcc_release_find(pass->unit->gcc_major, pass->target->arch->id)
                                : NULL;
    takes &= release_takes(judge, own, function, intrinsic);
    for (size_t index = 0; pass->unit->is_built_by_gcc && !own && index < gcc_release_count();
         index++) {
        takes &= release_takes(judge, gcc_release_at(index), function, intrinsic);
    }
    return takes;
}
