/* Finds topics by pattern, and by nearness to a misspelt word. */
#include "driver/commands/explain/topics.h"

#include "builtins/arch/arm/devices.h"
#include "builtins/arch/arm/features.h"
#include "builtins/families/family.h"
#include "support/spelling.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

enum { MOST_SUGGESTIONS = 5, MOST_EDITS = 3, BYTES_PER_EDIT = 4, SHORTEST_STEM = 3 };

typedef struct {
    const char *kind, *name;
    const char *summary;        /* may be NULL */
    const Intrinsic *intrinsic; /* its summary is made only when it is shown */
} Topic;

typedef LIST(Topic) TopicList;

static void add_operations(Arena *arena, const Family *family, const Registry *listed,
                           TopicList *topics) {
    StringList macros = family->macros_for ? family->macros_for(arena, NULL) : (StringList){0};
    EACH (macro, macros) {
        PUSH(arena, *topics, (Topic){"operation", *macro});
    }
    const Catalog *catalog = family->catalog ? catalog_unpacked(family->catalog) : &(Catalog){0};
    EACH (each, *catalog) {
        /* A name that NEON has too is listed there. */
        if (intrinsic_named(each->name, strlen(each->name)) == each) {
            PUSH(arena, *topics, (Topic){"operation", each->name});
        }
    }
    const Registry *records = family->records();
    for (size_t index = 0; index < records->count; index++) {
        if (!registry_find(listed, records->builtins[index].name)) {
            PUSH(arena, *topics, (Topic){"operation", records->builtins[index].name});
        }
    }
}

static TopicList all_topics(Arena *arena, const Registry *registry) {
    TopicList topics = {0};
    for (size_t index = 0; index < rule_count; index++) {
        PUSH(arena, topics, (Topic){"rule", rules[index]->name, rules[index]->summary});
    }
    EACH_FEATURE (feature, &arm_features, ~(FeatureSet)0) {
        PUSH(arena, topics, (Topic){"feature", feature->name, feature->description});
    }
    for (size_t index = 0; index < well_known_cpu_count; index++) {
        if (!device_named(well_known_cpus[index])) {
            PUSH(arena, topics, (Topic){"target", well_known_cpus[index]});
        }
    }
    for (size_t index = 0; index < device_count; index++) {
        PUSH(arena, topics, (Topic){"target", devices[index].name, devices[index].description});
    }
    IntrinsicList intrinsics = arm_intrinsics(arena);
    EACH (intrinsic, intrinsics) {
        PUSH(arena, topics, (Topic){"intrinsic", (*intrinsic)->name, NULL, *intrinsic});
    }
    Registry records = listed_records(arena, registry);
    for (size_t index = 0; index < records.count; index++) {
        PUSH(arena, topics, (Topic){"builtin", records.builtins[index].name});
    }
    EACH_FAMILY(family, NULL) {
        if (family->describe) {
            add_operations(arena, family, registry, &topics);
        }
    }
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        StringList names = arches[id]->features == &arm_features ? (StringList){0}
                                                                 : arches[id]->known_targets(arena);
        EACH (name, names) {
            PUSH(arena, topics, (Topic){"target", *name});
        }
    }
    return topics;
}

static void add_match(Page *page, const Registry *registry, const Topic *topic) {
    Arena *arena = page->arena;
    const char *summary = topic->summary;
    const char *row = summary ? format(arena, "%s: %s", topic->name, summary) : topic->name;
    if (topic->intrinsic) {
        FeatureSet needs = intrinsic_needs(arena, registry, topic->intrinsic) & ~FEATURE_BIT(NEON);
        const char *features =
            strings_join(arena, feature_names(arena, &arm_features, needs), ", ");
        summary = topic->intrinsic->is_overloaded ? format(arena, "%s, overloaded", topic->name)
                                                  : prototype_of(arena, topic->intrinsic);
        row = needs ? format(arena, "%s  [%s]", summary, features) : summary;
    }
    page_code_row(page, topic->kind, row);
    json_array_append_new(json_object_get(page->json, "matches"),
                          json_pack("{s:s, s:s, s:s?}", "kind", topic->kind, "name", topic->name,
                                    "summary", summary));
}

static TopicList matching(Arena *arena, TopicList topics, const char *pattern) {
    TopicList matches = {0};
    EACH (topic, topics) {
        if (fnmatch(pattern, topic->name, 0) == 0) {
            PUSH(arena, matches, *topic);
        }
    }
    return matches;
}

bool pattern_page(Arena *arena, const Registry *registry, const char *pattern, Page *page) {
    TopicList matches = matching(arena, all_topics(arena, registry), pattern);
    if (!matches.count) {
        return false;
    }
    *page = page_open(
        arena, "pattern", pattern,
        format(arena, "%s: %zu match%s", pattern, matches.count, matches.count == 1 ? "" : "es"));
    page_set_new(page, "matches", json_array());
    EACH (topic, matches) {
        add_match(page, registry, topic);
    }
    return true;
}

/* Only the nearest: next to a name one edit away, those two away are noise. */
static StringList nearest_names(Arena *arena, TopicList topics, const char *word) {
    size_t limit = 1 + strlen(word) / BYTES_PER_EDIT;
    limit = limit > MOST_EDITS ? MOST_EDITS : limit;
    StringList names = {0};
    EACH (topic, topics) {
        size_t distance = edit_distance(word, topic->name, limit);
        if (distance < limit) {
            limit = distance;
            names.count = 0;
        }
        if (distance == limit && names.count < MOST_SUGGESTIONS) {
            PUSH(arena, names, format(arena, "'%s'", topic->name));
        }
    }
    return names;
}

const char *topic_suggestions(Arena *arena, const Registry *registry, const char *word) {
    char *lowered = copy_string(arena, word);
    for (char *at = lowered; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    TopicList topics = all_topics(arena, registry);
    StringList names = nearest_names(arena, topics, lowered);
    names = names.count ? names : nearest_names(arena, topics, word);
    const char *family = format(arena, "%s*", lowered);
    if (strlen(word) >= SHORTEST_STEM && matching(arena, topics, family).count > 1) {
        PUSH(arena, names, format(arena, "'%s'", family));
    }
    if (!names.count) {
        return "";
    }
    const char *last = names.items[--names.count];
    return format(arena, "; did you mean %s%s%s?", strings_join(arena, names, ", "),
                  names.count ? " or " : "", last);
}
