/* All of Arm's intrinsics and records, across its families. */
#include "driver/commands/explain/topics.h"

#include "builtins/families/family.h"

#include <string.h>

IntrinsicList arm_intrinsics(Arena *arena) {
    IntrinsicList firsts = {0};
    EACH_FAMILY(family, &arch_aarch64) {
        if (!family->catalog) {
            continue;
        }
        const Catalog *catalog = catalog_unpacked(family->catalog);
        EACH (intrinsic, *catalog) {
            if (intrinsic == catalog->items || !equal(intrinsic[-1].name, intrinsic->name)) {
                PUSH(arena, firsts, intrinsic);
            }
        }
    }
    return firsts;
}

static int compare_builtins(const void *left, const void *right) {
    return strcmp(((const Builtin *)left)->name, ((const Builtin *)right)->name);
}

static bool is_of_arm(const Family *family) {
    return family && (family->arches & (ARCH_BIT(ARCH_AARCH64) | ARCH_BIT(ARCH_ARM32)));
}

Registry listed_records(Arena *arena, const Registry *registry) {
    if (registry != registry_embedded()) {
        return *registry;
    }
    LIST(Builtin) all = {0};
    EACH_FAMILY(family, NULL) {
        const Registry *own = family->records();
        for (size_t index = 0; is_of_arm(family) && index < own->count; index++) {
            PUSH(arena, all, own->builtins[index]);
        }
    }
    SORT(all, compare_builtins);
    return (Registry){all.items, all.count};
}

const Builtin *record_named(const Registry *registry, const char *name) {
    const Family *family = family_of_builtin(NULL, name);
    return registry_find(is_of_arm(family) ? family_registry(family, registry) : registry, name);
}
