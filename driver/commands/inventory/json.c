/* The inventory for scripts. data/schemas/features.schema.json describes it. */
#include "driver/commands/inventory/inventory.h"
#include "driver/text/output.h"

static json_t *features_json(Arena *arena, const Arch *arch, FeatureSet features) {
    return json_texts(feature_names(arena, arch->features, features));
}

static json_t *path_json(Arena *arena, const char *path) {
    return json_text(display_path(arena, path));
}

static json_t *function_json(Arena *arena, const Arch *arch, const InventoryFunction *function) {
    static const char *const dispatches[] = {NULL, "attribute", "allowance", "test", "unverified"};
    json_t *calls = json_array();
    EACH (use, function->uses) {
        json_array_append_new(calls,
                              json_pack("{so so so si si}", "intrinsic", json_text(use->intrinsic),
                                        "features", features_json(arena, arch, use->features),
                                        "file", path_json(arena, use->span.file), "line",
                                        use->span.line, "column", use->span.column));
    }
    return json_pack("{so so so so so si so}", "name", json_text(function->name), "features",
                     features_json(arena, arch, function->features), "always",
                     features_json(arena, arch, function->always), "dispatch",
                     json_text(dispatches[function->dispatch]), "file",
                     path_json(arena, function->span.file), "line", function->span.line, "calls",
                     calls);
}

static json_t *file_json(Arena *arena, const Arch *arch, const InventoryFile *file) {
    json_t *functions = json_array();
    EACH (function, file->functions) {
        json_array_append_new(functions, function_json(arena, arch, function));
    }
    return json_pack("{so so so so so so}", "file", path_json(arena, file->path), "features",
                     features_json(arena, arch, file->features), "always",
                     features_json(arena, arch, file->always), "unused",
                     features_json(arena, arch, file->unused), "targets", json_texts(file->targets),
                     "functions", functions);
}

static json_t *requirement_json(Arena *arena, const Arch *arch, const Requirement *requirement) {
    return json_pack("{so ss ss so}", "features", features_json(arena, arch, requirement->features),
                     "march", requirement->march, "flags", requirement->flags, "cpus",
                     json_texts(requirement->cpus));
}

static json_t *inventory_json(Arena *arena, const Inventory *inventory) {
    const Arch *arch = inventory->arch;
    json_t *files = json_array();
    EACH (file, inventory->files) {
        json_array_append_new(files, file_json(arena, arch, file));
    }
    FeatureSet scalable =
        feature_named(arch->features, "sve") | feature_named(arch->features, "sme");
    json_t *unanalysed = json_array();
    EACH (function, inventory->unanalysed) {
        json_array_append_new(
            unanalysed, json_pack("{so so si sb sb}", "function", json_text((*function)->name),
                                  "file", path_json(arena, (*function)->span.file), "line",
                                  (*function)->span.line, "assembly", (*function)->has_assembly,
                                  "sve", ((*function)->features & scalable) != 0));
    }
    json_t *unchecked = json_array();
    EACH (entry, inventory->unchecked) {
        json_array_append_new(unchecked, json_pack("{so so}", "file", path_json(arena, entry->file),
                                                   "reason", json_text(entry->reason)));
    }
    json_t *report = json_pack("{si ss}", "version", 1, "architecture", inventory->arch->name);
    json_object_update_new(report, requirement_json(arena, arch, &inventory->all));
    FeatureSet dispatched = inventory->all.features & ~inventory->always.features;
    json_object_update_new(
        report, json_pack("{so so so so so so so}", "always",
                          requirement_json(arena, arch, &inventory->always), "as_compiled",
                          requirement_json(arena, arch, &inventory->as_compiled), "dispatched",
                          features_json(arena, arch, dispatched), "unused",
                          features_json(arena, arch, inventory->unused), "files", files,
                          "unanalysed", unanalysed, "unchecked", unchecked));
    json_t *entries = json_array();
    EACH (entry, inventory->dispatch.entries) {
        json_array_append_new(entries, entry_json(arena, entry));
    }
    json_object_set_new(report, "entries", entries);
    json_object_set_new(report, "left_out", left_out_json(arena, inventory->left_out));
    return report;
}

void inventory_print_json(Arena *arena, InventoryList inventories) {
    json_t *report = inventory_json(arena, inventories.items);
    json_t *others = json_array();
    for (size_t index = 1; index < inventories.count; index++) {
        json_array_append_new(others, inventory_json(arena, &inventories.items[index]));
    }
    json_object_set_new(report, "other_architectures", others);
    json_print_new(report);
}
