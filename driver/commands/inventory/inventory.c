/* Takes the inventory by running the gate against the barest CPU: whatever it would report there
 * is what always runs. */
#include "driver/commands/inventory/inventory.h"

#include "builtins/arch/arm/devices.h"
#include "builtins/arch/arm/features.h"
#include "driver/findings/gate.h"
#include "driver/findings/solving.h"
#include "driver/text/output.h"
#include "support/text.h"

#include <string.h>

static Dispatch dispatch_of(const ProjectFunction *function, FeatureSet always) {
    if (function->is_dispatched) {
        return function->allowed ? DISPATCH_ALLOWANCE : DISPATCH_ATTRIBUTE;
    }
    bool needs_more = function->reach & ~function->unit->baseline;
    return !needs_more || always  ? DISPATCH_NONE
           : function->is_doubted ? DISPATCH_UNVERIFIED
                                  : DISPATCH_TEST;
}

static void add_use(Arena *arena, InventoryFunction *entry, const FeatureUse *use) {
    EACH (known, entry->uses) {
        if (equal(known->intrinsic, use->intrinsic) && known->features == use->features) {
            return;
        }
    }
    PUSH(arena, entry->uses, *use);
}

static const char *function_key(Arena *arena, const char *name, Span span) {
    return format(arena, "%s:%u:%u:%s", span.file, span.line, span.column, name);
}

/* Instantiations, and copies for several targets, share an entry. */
static InventoryFunction *entry_for(Arena *arena, InventoryFile *file, Map *indices,
                                    const FunctionSummary *summary) {
    Span span = summary->span;
    const char *key = function_key(arena, summary->name, span);
    const size_t *index = map_get(indices, key);
    if (!index) {
        index = arena_copy(arena, &file->functions.count, sizeof *index);
        map_put(arena, indices, key, index);
        PUSH(arena, file->functions, (InventoryFunction){summary->name, span});
    }
    return &file->functions.items[*index];
}

static FeatureSet always_needed(const ProjectFunction *function) {
    FeatureSet always = function->unguarded;
    for (size_t index = 0; index < function->summary->uses.count; index++) {
        always |= function->excess[index];
    }
    return always;
}

static void add_function(const Project *project, InventoryFile *file, Map *indices,
                         const ProjectFunction *function) {
    const FunctionSummary *summary = function->summary;
    FeatureSet always = always_needed(function);
    if (!function->reach && !always && !summary->has_assembly && !summary->unreadable) {
        return;
    }
    InventoryFunction *entry = entry_for(project->arena, file, indices, summary);
    Dispatch dispatch = dispatch_of(function, always);
    entry->dispatch = entry->dispatch ? entry->dispatch : dispatch;
    entry->features |= function->reach;
    entry->always |=
        always | (function->is_dispatched ? 0 : function->reach & function->unit->baseline);
    entry->has_assembly |=
        summary->has_assembly || (summary->unreadable && summary->is_hand_written);
    entry->unreadable = entry->unreadable ? entry->unreadable : summary->unreadable;
    EACH (use, summary->uses) {
        add_use(project->arena, entry, use);
    }
    file->features |= entry->features;
    file->always |= entry->always;
}

static int compare_functions(const void *left_item, const void *right_item) {
    const InventoryFunction *left = left_item;
    const InventoryFunction *right = right_item;
    int order = strcmp(left->span.file, right->span.file);
    order =
        order ? order : (left->span.line > right->span.line) - (left->span.line < right->span.line);
    order = order ? order : strcmp(left->name, right->name);
    return order ? order
                 : (left->span.column > right->span.column) -
                       (left->span.column < right->span.column);
}

/* What a smaller -march cannot leave out is not unused, nor is what SVE code may use unseen. */
static FeatureSet unused_of(const Arch *arch, FeatureSet enabled, FeatureSet used) {
    bool has_sve = arch->features == &arm_features && (used & FEATURE_BIT(SVE));
    FeatureSet unseen = has_sve ? FEATURE_BIT(SVE2) | FEATURE_BIT(SME) : 0;
    return arch->is_built_for_each ? 0
                                   : enabled & ~features_implied(arch->features, used) & ~unseen;
}

static FeatureSet m_profile_of(const ProjectUnit *unit) {
    return unit->arch->id == ARCH_ARM32 ? unit->enabled & FEATURE_BIT(M_PROFILE) : 0;
}

/* What no flag of the unit's profile would leave out. */
static FeatureSet taken_for_granted(const ProjectUnit *unit) {
    return unit->arch->id == ARCH_ARM32 && !m_profile_of(unit) ? DSP_FEATURES : m_profile_of(unit);
}

static void add_files(Project *project, Inventory *inventory) {
    Arena *arena = project->arena;
    Map indices = {0};
    EACH (unit, project->units) {
        if (unit->has_failed) {
            continue;
        }
        const char *path =
            unit->member ? format(arena, "%s(%s)", unit->file, unit->member) : unit->file;
        if (!inventory->files.count || !equal(LAST(inventory->files).path, path)) {
            PUSH(arena, inventory->files, (InventoryFile){path});
            indices = (Map){0};
        }
        InventoryFile *file = &LAST(inventory->files);
        strings_add_once(arena, &file->targets, unit->target ? unit->target : unit->target_name);
        file->enabled |= unit->enabled & ~unit->baseline & ~taken_for_granted(unit);
        PUSH(arena, file->builds, 0);
        EACH (function, unit->functions) {
            add_function(project, file, &indices, function);
            LAST(file->builds) |= function->reach;
        }
    }
    EACH (file, inventory->files) {
        SORT(file->functions, compare_functions);
        file->unused = unused_of(inventory->arch, file->enabled, file->features);
    }
}

static void count_unproved(const Project *project, Inventory *inventory) {
    EACH (each, project->functions) {
        const ProjectFunction *function = *each;
        inventory->trusted += function->unit->arch == inventory->arch && function->is_dispatched &&
                              function->allowed && function->summary->is_exported &&
                              !function->users.count && !function->is_duplicate;
    }
    EACH (entry, project->entries) {
        inventory->unverified +=
            entry->verdict == ENTRY_UNVERIFIED && entry->function->unit->arch == inventory->arch;
    }
}

static void list_unanalysed(Arena *arena, Inventory *inventory) {
    Map seen = {0};
    EACH (file, inventory->files) {
        EACH (function, file->functions) {
            if (!function->has_assembly && !function->unreadable) {
                continue;
            }
            const char *key = function_key(arena, function->name, function->span);
            if (!map_get(&seen, key)) {
                map_put(arena, &seen, key, function);
                PUSH(arena, inventory->unanalysed, function);
            }
        }
    }
}

/* Each build may take its own branches of #if, so one that suits the CPU is enough. */
static bool has_builds_for(const Inventory *inventory, const Target *cpu) {
    EACH (file, inventory->files) {
        bool has_one = false;
        EACH (build, file->builds) {
            has_one |= !(*build & ~cpu->instructions);
        }
        if (!has_one) {
            return false;
        }
    }
    return true;
}

static void sort_cpu(Arena *arena, Prober *prober, Inventory *inventory, const char *name) {
    const char *error = NULL;
    const Target *cpu = target_from_name(prober, name, &error);
    cpu = cpu ? target_on(prober, cpu, inventory->arch) : NULL;
    if (!cpu) {
        return;
    }
    Requirement *requirements[] = {&inventory->all, &inventory->always, &inventory->as_compiled};
    for (size_t index = 0; index < COUNT_OF(requirements); index++) {
        Requirement *requirement = requirements[index];
        bool can_run = !(requirement->features & ~cpu->instructions) ||
                       (inventory->arch->is_built_for_each && has_builds_for(inventory, cpu));
        StringList *list = can_run ? &requirement->cpus : &requirement->other_cpus;
        PUSH(arena, *list, name);
    }
}

static void spell(Arena *arena, const Arch *arch, FeatureSet profile, Requirement *requirement) {
    requirement->flags = smallest_target_flags(arena, arch, requirement->features | profile);
    const char *march = after_prefix(requirement->flags, "-march=");
    requirement->march = march ? copy_bytes(arena, march, strcspn(march, " "))
                               : arch->smallest_target(arena, requirement->features);
}

static void add_requirements(Project *project, Inventory *inventory) {
    Arena *arena = project->arena;
    FeatureSet enabled = 0;
    EACH (file, inventory->files) {
        inventory->all.features |= file->features;
        inventory->always.features |= file->always;
        enabled |= file->enabled;
    }
    inventory->unused = unused_of(inventory->arch, enabled, inventory->all.features);
    inventory->as_compiled.features = inventory->always.features;
    FeatureSet profile = project->units.count ? FEATURE_BIT(M_PROFILE) : 0;
    EACH (unit, project->units) {
        profile &= m_profile_of(unit);
        inventory->as_compiled.features |= unit_excess(unit, NULL) & ~taken_for_granted(unit);
    }
    spell(arena, inventory->arch, profile, &inventory->all);
    spell(arena, inventory->arch, profile, &inventory->always);
    spell(arena, inventory->arch, profile, &inventory->as_compiled);
    Prober *prober = prober_open();
    StringList known = profile ? (StringList){(const char **)cortex_m_cpus, cortex_m_count}
                               : inventory->arch->known_targets(arena);
    EACH (name, known) {
        sort_cpu(arena, prober, inventory, *name);
    }
    prober_close(prober);
}

static Inventory inventory_of(Arena *arena, const Solving *solving, UnitList units,
                              ResultList results) {
    Project *project = solving_open(arena, &solving->settings->policy, units, results);
    project->counts_rejected_calls = true;
    EACH (unit, project->units) {
        unit->baseline = unit->arch->universal;
    }
    solving_solve(solving, project);
    Inventory inventory = {project_arch(project)};
    add_files(project, &inventory);
    add_requirements(project, &inventory);
    count_unproved(project, &inventory);
    inventory.dispatch = dispatch_map_of(project);
    return inventory;
}

static void take_all(Arena *arena, const Solving *solving, Codec *writer) {
    InventoryList inventories = {0};
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        bool is_done = inventories.count && arches_are_kin(LAST(inventories).arch, arches[id]);
        UnitList units = {0};
        ResultList results = {0};
        EACH (result, solving->results) {
            if (!is_done && result->arch && arches_are_kin(result->arch, arches[id])) {
                PUSH(arena, units, solving->plan->units.items[result - solving->results.items]);
                PUSH(arena, results, *result);
            }
        }
        if (units.count || (id + 1 == ARCH_COUNT && !inventories.count)) {
            PUSH(arena, inventories, inventory_of(arena, solving, units, results));
        }
    }
    CODE(writer, InventoryList, &inventories);
}

/* The part that is for an architecture and its kin. */
static DispatchMap dispatch_on(Arena *arena, const DispatchMap *whole, const Arch *arch) {
    DispatchMap part = {0};
    size_t *new_indices = NEW_ARRAY(arena, size_t, whole->entries.count);
    EACH (entry, whole->entries) {
        if (arches_are_kin(entry->arch, arch)) {
            new_indices[entry - whole->entries.items] = part.entries.count;
            PUSH(arena, part.entries, *entry);
        }
    }
    EACH (kernel, whole->kernels) {
        if (arches_are_kin(kernel->arch, arch)) {
            PUSH(arena, part.kernels, *kernel);
            LAST(part.kernels).entries.count = LAST(part.kernels).entries.capacity = 0;
            EACH (index, kernel->entries) {
                PUSH(arena, LAST(part.kernels).entries, new_indices[*index]);
            }
        }
    }
    return part;
}

bool inventories_take(Arena *arena, const Settings *settings, const Run *run,
                      InventoryList *inventories) {
    Solving solving = {"features", take_all, settings, &run->plan, run->results};
    Codec reader;
    const char *error = solving_run(arena, &solving, &reader);
    GateOutcome gate = {0};
    if (!error && settings->policy.baseline) {
        gate = gate_check(arena, settings, &run->plan, run->results);
        error = gate.error ? gate.error : gate.failure;
    }
    if (error) {
        print_failure("%s", error);
        return false;
    }
    if (solving.setback || gate.setback) {
        print_notice("entries are unverified, because %s",
                     solving.setback ? solving.setback : gate.setback);
    }
    *inventories = (InventoryList){0};
    CODE(&reader, InventoryList, inventories);
    EACH (inventory, *inventories) {
        list_unanalysed(arena, inventory);
        if (settings->policy.baseline) {
            inventory->dispatch = dispatch_on(arena, &gate.dispatch, inventory->arch);
        }
    }
    inventories->items[0].unchecked = run->unchecked;
    inventories->items[0].left_out = run->plan.left_out;
    return true;
}
