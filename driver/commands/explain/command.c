/* neoncheck explain: works out what each word names, and prints its page. */
#include "driver/commands/commands.h"

#include "builtins/arch/arm/features.h"
#include "builtins/families/family.h"
#include "driver/commands/explain/topics.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Registry *registry;
    Prober *prober;
    PageList pages;
} Explainer;

/* The features that a name, a -march extension or an ACLE macro stands for. */
static FeatureSet features_called(const char *word) {
    word += *word == '+';
    if (equal(word, "crypto") || equal(word, "__ARM_FEATURE_CRYPTO")) {
        return FEATURE_BIT(AES) | FEATURE_BIT(SHA2);
    }
    EACH_FEATURE (feature, &arm_features, ~(FeatureSet)0) {
        if (equal(feature->macro, word) || equal(feature->condition, word)) {
            return feature_bit(feature);
        }
    }
    return feature_named(&arm_features, word);
}

static const Builtin *builtin_called(const Explainer *explainer, const char *word) {
    const Builtin *builtin = record_named(explainer->registry, word);
    return builtin ? builtin
                   : registry_find(explainer->registry,
                                   format(explainer->arena, "__builtin_neon_%s", word));
}

static bool explain_pattern(Explainer *explainer, const char *pattern) {
    Page page;
    if (!pattern_page(explainer->arena, explainer->registry, pattern, &page)) {
        print_failure("nothing matches '%s'", pattern);
        return false;
    }
    PUSH(explainer->arena, explainer->pages, page);
    return true;
}

static bool explain_other_feature(Explainer *explainer, const char *word) {
    for (ArchId id = 0; id < ARCH_COUNT; id++) {
        const FeatureTable *table = arches[id]->features;
        const Feature *feature = feature_after(table, NULL, feature_named(table, word));
        if (feature) {
            PUSH(explainer->arena, explainer->pages,
                 plain_feature_page(explainer->arena, explainer->prober, arches[id], feature));
            return true;
        }
    }
    return false;
}

/* Any other word may still be one of the many CPUs that Clang knows. */
static bool explain_target(Explainer *explainer, const char *word) {
    Arena *arena = explainer->arena;
    const char *error = NULL;
    const Target *target = *word ? target_from_name(explainer->prober, word, &error) : NULL;
    if (target) {
        PUSH(arena, explainer->pages, target_page(arena, target));
    } else if (starts_with(word, "armv") || strpbrk(word, "+:")) {
        print_failure("%s", error);
    } else {
        print_failure("'%s' is no intrinsic, builtin, rule, feature, CPU or device%s", word,
                      topic_suggestions(arena, explainer->registry, word));
    }
    return target != NULL;
}

static bool explain(Explainer *explainer, const char *word) {
    Arena *arena = explainer->arena;
    const Registry *registry = explainer->registry;
    const Rule *rule = rule_named(word);
    const Intrinsic *intrinsic = intrinsic_for(&(Target){&arch_aarch64}, word, strlen(word));
    const Builtin *builtin = builtin_called(explainer, word);
    FeatureSet features = features_called(word);
    Page page;
    const char *error = NULL;
    if (rule) {
        PUSH(arena, explainer->pages, rule_page(arena, rule));
    } else if (intrinsic) {
        PUSH(arena, explainer->pages, intrinsic_page(arena, registry, intrinsic));
    } else if (builtin) {
        PUSH(arena, explainer->pages, builtin_page(arena, builtin));
    } else if (features) {
        EACH_FEATURE (feature, &arm_features, features) {
            PUSH(arena, explainer->pages,
                 feature_page(arena, registry, explainer->prober, feature));
        }
    } else if (operation_page(arena, word, &page, &error)) {
        if (error) {
            print_failure("%s", error);
            return false;
        }
        PUSH(arena, explainer->pages, page);
    } else if (!explain_other_feature(explainer, word)) {
        return strpbrk(word, "*?[") ? explain_pattern(explainer, word)
                                    : explain_target(explainer, word);
    }
    return true;
}

static void print_rule_list(void) {
    for (size_t index = 0; index < rule_count; index++) {
        printf("%-24s %s\n", rules[index]->name, rules[index]->summary);
    }
    print_notice("name a rule, intrinsic, builtin, feature, CPU, device or pattern to see more");
}

ExitStatus command_explain(Arena *arena, const Settings *settings) {
    bool is_json = equal(settings->format, "json");
    StringList words = settings->inputs.paths;
    if (!words.count && !is_json) {
        print_rule_list();
        return EXIT_CLEAN;
    }
    Explainer explainer = {arena, settings->checks.registry, prober_open()};
    for (size_t index = 0; !words.count && index < rule_count; index++) {
        PUSH(arena, explainer.pages, rule_page(arena, rules[index]));
    }
    ExitStatus status = EXIT_CLEAN;
    EACH (word, words) {
        status = explain(&explainer, *word) ? status : EXIT_TROUBLE;
    }
    prober_close(explainer.prober);
    pages_print(explainer.pages, is_json ? "topics" : NULL);
    return status;
}
