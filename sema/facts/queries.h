/* What the walk and several rules ask about a site or a call. */
#ifndef NEONCHECK_SEMA_FACTS_QUERIES_H
#define NEONCHECK_SEMA_FACTS_QUERIES_H

#include "sema/facts/facts.h"

/* The features that the code at a site is compiled with. */
FeatureSet features_at(const Pass *pass, Site site);
/* `intrinsic` is the definition for the pass's architecture. */
FeatureSet features_for_call(Arena *arena, const Pass *pass, const Intrinsic *intrinsic,
                             FeatureSet enabled);
/* Whether the target has the intrinsic, and the code at the site may call it. */
bool is_usable(Arena *arena, const Pass *pass, Site site, const char *intrinsic);
/* The vreinterpret between two NEON types, or NULL if the site has none. */
const char *reinterpret_name(Arena *arena, const Pass *pass, Site site, VectorType to,
                             VectorType from);

/* Whether the callee exists on other architectures only. */
bool is_absent(const Pass *pass, const Call *call);
/* The type code of a judged builtin call, or -1 unless it is a constant that the mask allows. */
int call_type_code(const Call *call);
/* "lane", "shift" or "immediate (argument 3)". */
const char *immediate_role(Arena *arena, const Call *call, unsigned index);
/* What a family's header needs to declare the type, or 0 if no feature would help. */
FeatureSet features_for_type(const Pass *pass, const char *name);

#endif
