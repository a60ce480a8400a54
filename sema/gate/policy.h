/* Which features a project may use, and where. */
#ifndef NEONCHECK_SEMA_GATE_POLICY_H
#define NEONCHECK_SEMA_GATE_POLICY_H

#include "sema/finding.h"

/* Code that the project dispatches at run time. Each kind of pattern that it has must match. */
#define ALLOWANCE_FIELDS(FIELD)                                                                    \
    FIELD(ONE, StringList, paths) /* relative to the policy's root */                              \
    FIELD(ONE, StringList, functions)                                                              \
    FIELD(ONE, StringList, compiled_with) /* each must match one of the unit's flags */            \
    FIELD(ONE, NamedFeatures, features)                                                            \
    FIELD(ONE, MaybeString, reason)                                                                \
    FIELD(ONE, Span, span) /* in the configuration file */
STORED_STRUCT(Allowance, ALLOWANCE_FIELDS)

#define POLICY_FIELDS(FIELD)                                                                       \
    FIELD(ONE, MaybeString, root)                                                                  \
    FIELD(ONE, MaybeString, baseline) /* NULL for none */                                          \
    FIELD(ONE, NamedFeatures, denied)                                                              \
    FIELD(MANY, Allowance, allowances)
STORED_STRUCT(Policy, POLICY_FIELDS)

/* An fnmatch pattern, against the whole name or any part of it that follows a "::". */
bool function_matches(const char *pattern, const char *name);
/* Each is true if the allowance has no pattern of that kind. `function` may be NULL. */
bool allowance_covers_file(const Policy *policy, const Allowance *allowance, const char *file);
bool allowance_covers_function(const Allowance *allowance, const char *function);
bool allowance_covers_build(const Allowance *allowance, StringList flags);
/* Whether the allowances for that place, with what their features imply, hold all the features. */
bool policy_allows(const Policy *policy, StringList flags, const char *file, const char *function,
                   const Arch *arch, FeatureSet features);

#endif
