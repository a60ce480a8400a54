#include "builtins/families/unjudged.h"

#include "support/files.h"
#include "support/text.h"

static const Unjudged unjudged[] = {
    {"CDE", "arm_cde.h", "__builtin_arm_cde_"},
};

const Unjudged *unjudged_header(const char *path) {
    for (size_t index = 0; index < COUNT_OF(unjudged); index++) {
        if (equal(unjudged[index].header, path_base_name(path))) {
            return &unjudged[index];
        }
    }
    return NULL;
}

const Unjudged *unjudged_builtin(const char *name) {
    for (size_t index = 0; index < COUNT_OF(unjudged); index++) {
        if (starts_with(name, unjudged[index].builtin_prefix)) {
            return &unjudged[index];
        }
    }
    return NULL;
}
