#include "sema/judge/gcc_view.h"

#include "support/text.h"

bool gcc_isa_of(const Facts *facts, const Function *function, GccIsa *isa) {
    const GccRelease *release = facts->pass->gcc;
    *isa = facts->pass->gcc_isa;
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

bool has_unread_target(const Facts *facts) {
    EACH (diagnostic, facts->diagnostics) {
        if (ends_with(diagnostic->message, "'target' attribute ignored")) {
            return true;
        }
    }
    EACH (file, facts->files) {
        if (file->leaks_target) {
            return true;
        }
    }
    return false;
}

bool gcc_accepts_call(const Facts *facts, const Call *call) {
    GccIsa isa;
    return !gcc_isa_of(facts, call->site.function, &isa) ||
           gcc_can_call(facts->pass->gcc, facts->pass->gcc_isa, isa, call->name) ||
           has_unread_target(facts);
}
