#include "driver/commands/inventory/reach.h"

#include "sema/target/prober.h"

#include <string.h>

const char *needs_label(Arena *arena, const Arch *arch, FeatureSet needs) {
    const FeatureTable *table = arch->features;
    return strings_join(arena, feature_names(arena, table, features_essential(table, needs)), ", ");
}

static void add_entry(Arena *arena, ReachTable *table, const GateEntry *entry) {
    table->kernel_of_entry[table->map.entries.count] = table->map.kernels.count - 1;
    PUSH(arena, LAST(table->map.kernels).entries, table->map.entries.count);
    PUSH(arena, table->map.entries, *entry);
}

static void take_kernels(Arena *arena, ReachTable *table, const DispatchMap *whole) {
    bool *has_kernel = NEW_ARRAY(arena, bool, whole->entries.count);
    table->kernel_of_entry = NEW_ARRAY(arena, size_t, whole->entries.count);
    EACH (kernel, whole->kernels) {
        if (kernel->arch != table->arch) {
            continue;
        }
        if (!kernel->entries.count && kernel->is_referred_to) {
            table->helpers++;
            continue;
        }
        PUSH(arena, table->map.kernels, *kernel);
        LAST(table->map.kernels).entries.count = LAST(table->map.kernels).entries.capacity = 0;
        EACH (index, kernel->entries) {
            has_kernel[*index] = true;
            add_entry(arena, table, &whole->entries.items[*index]);
        }
    }
    EACH (entry, whole->entries) {
        if (entry->arch == table->arch && !has_kernel[entry - whole->entries.items]) {
            PUSH(arena, table->map.kernels,
                 (Kernel){.name = entry->callee,
                          .span = entry->span,
                          .arch = entry->arch,
                          .needs = entry->needs,
                          .member = entry->member});
            add_entry(arena, table, entry);
        }
    }
}

static Reach reach_through(const GateEntry *entry, FeatureSet cpu) {
    static const Reach if_lacking[] = {[ENTRY_PROVED] = REACH_LACKS,
                                       [ENTRY_UNVERIFIED] = REACH_UNVERIFIED,
                                       [ENTRY_UNGUARDED] = REACH_UNGUARDED};
    bool passes = !entry->is_dead && !(entry->tested & ~cpu) && !(entry->excluded & cpu);
    if (entry->needs & ~cpu) {
        return passes ? if_lacking[entry->verdict] : REACH_LACKS;
    }
    if (!passes) {
        return REACH_DIVERTED;
    }
    return entry->verdict == ENTRY_UNVERIFIED ? REACH_POSSIBLE : REACH_RUNS;
}

static void classify(Arena *arena, ReachTable *table, const char *name, FeatureSet cpu) {
    size_t kernel_count = table->map.kernels.count;
    size_t entry_count = table->map.entries.count;
    CpuClass own = {.of_kernel = NEW_ARRAY(arena, Reach, kernel_count),
                    .takes_entry = NEW_ARRAY(arena, bool, entry_count)};
    for (size_t index = 0; index < entry_count; index++) {
        Reach reach = reach_through(&table->map.entries.items[index], cpu);
        Reach *so_far = &own.of_kernel[table->kernel_of_entry[index]];
        own.takes_entry[index] = reach > REACH_DIVERTED;
        *so_far = reach > *so_far ? reach : *so_far;
    }
    EACH (known, table->classes) {
        if (!memcmp(known->of_kernel, own.of_kernel, kernel_count * sizeof *own.of_kernel) &&
            !memcmp(known->takes_entry, own.takes_entry, entry_count * sizeof *own.takes_entry)) {
            PUSH(arena, known->names, name);
            return;
        }
    }
    PUSH(arena, own.names, name);
    PUSH(arena, table->classes, own);
}

static const Target *target_named_on(Prober *prober, const char *name, const Arch *arch) {
    const char *error = NULL;
    const Target *named = name ? target_from_name(prober, name, &error) : NULL;
    return named ? target_on(prober, named, arch) : NULL;
}

ReachTable reach_table(Arena *arena, const Inventory *inventory, const Arch *arch,
                       const char *baseline) {
    ReachTable table = {arch};
    take_kernels(arena, &table, &inventory->dispatch);
    if (!table.map.kernels.count) {
        return table;
    }
    Prober *prober = prober_open();
    const Target *least = target_named_on(prober, baseline, arch);
    StringList names = arch->known_targets(arena);
    EACH (name, names) {
        const Target *cpu = target_named_on(prober, *name, arch);
        if (cpu && least && (least->instructions & ~cpu->instructions)) {
            PUSH(arena, table.below_baseline, *name);
        } else if (cpu) {
            classify(arena, &table, *name, cpu->instructions);
            if (inventory->always.features & ~cpu->instructions) {
                PUSH(arena, table.ruled_out, *name);
            }
        }
    }
    prober_close(prober);
    return table;
}

const char *why_unreached(Arena *arena, const ReachTable *table, size_t kernel) {
    bool has_features = false;
    EACH (cpus, table->classes) {
        if (cpus->of_kernel[kernel] == REACH_RUNS || cpus->of_kernel[kernel] == REACH_POSSIBLE) {
            return NULL;
        }
        has_features |= cpus->of_kernel[kernel] == REACH_DIVERTED;
    }
    const Kernel *unreached = &table->map.kernels.items[kernel];
    bool is_dead = true;
    EACH (index, unreached->entries) {
        is_dead &= table->map.entries.items[*index].is_dead;
    }
    if (is_dead) {
        return unreached->entries.count ? "no CPU at all gets to its entries"
                                        : "nothing in this run leads to it";
    }
    const char *needs = needs_label(arena, table->arch, unreached->needs);
    return has_features
               ? format(arena, "the tests send every well-known CPU with %s elsewhere", needs)
               : format(arena, "no well-known CPU has %s", needs);
}
