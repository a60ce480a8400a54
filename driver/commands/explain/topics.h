/* The page on each kind of topic. data/schemas/explain.schema.json describes their JSON. */
#ifndef NEONCHECK_DRIVER_COMMANDS_EXPLAIN_TOPICS_H
#define NEONCHECK_DRIVER_COMMANDS_EXPLAIN_TOPICS_H

#include "builtins/families/neon/intrinsics.h"
#include "driver/commands/explain/page.h"
#include "sema/rules/rule.h"
#include "sema/target/prober.h"

/* `intrinsic` is the first definition of its name. */
Page intrinsic_page(Arena *arena, const Registry *registry, const Intrinsic *intrinsic);
/* The same for SVE and SME. */
Page scalable_page(Arena *arena, const Registry *registry, const Intrinsic *first);
/* What the record itself says, as `neoncheck registry` lists it. */
Page record_page(Arena *arena, const Builtin *builtin);
/* The record, and the intrinsics that are built on it. */
Page builtin_page(Arena *arena, const Builtin *builtin);
Page feature_page(Arena *arena, const Registry *registry, Prober *prober, const Feature *feature);
/* For a feature of another architecture than Arm's. */
Page plain_feature_page(Arena *arena, Prober *prober, const Arch *arch, const Feature *feature);
/* `word` is a name, or a call with its arguments. False if no family describes it. If the arguments
 * are wrong, there is an error and no page. */
bool operation_page(Arena *arena, const char *word, Page *page, const char **error);
Page target_page(Arena *arena, const Target *target);
Page rule_page(Arena *arena, const Rule *rule);
/* False, with no page made, if no name matches. */
bool pattern_page(Arena *arena, const Registry *registry, const char *pattern, Page *page);

/* "; did you mean ...?", or "". */
const char *topic_suggestions(Arena *arena, const Registry *registry, const char *word);

/* What its records need, and what the #if around it asks of 32-bit Arm. */
FeatureSet intrinsic_needs(Arena *arena, const Registry *registry, const Intrinsic *intrinsic);
FeatureSet scalable_needs(Arena *arena, const Registry *registry, const Intrinsic *form);
/* By their overloaded names where they have any, as the full ones run into thousands. */
StringList scalable_names_needing(Arena *arena, const Registry *registry, FeatureSet feature);
/* Of the forms of a name, the one that needs the least beyond `enabled`. */
const Intrinsic *plainest_form(Arena *arena, const Registry *registry, const Intrinsic *first,
                               FeatureSet enabled);
typedef LIST(const Intrinsic *) IntrinsicList;
/* The first definition of each name in AArch64's catalogs. */
IntrinsicList arm_intrinsics(Arena *arena);
/* Those of --records, or else those of Arm's families. Sorted by name. */
Registry listed_records(Arena *arena, const Registry *registry);
/* NULL if there is none. */
const Builtin *record_named(const Registry *registry, const char *name);

/* "argument 2: 1 to 8". Arguments count from 0 here and from 1 in all output. */
const char *range_phrase(Arena *arena, unsigned argument, Range range);

#endif
