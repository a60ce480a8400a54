/* How a rule turns a fact into a finding. */
#ifndef NEONCHECK_SEMA_JUDGE_REPORT_H
#define NEONCHECK_SEMA_JUDGE_REPORT_H

#include "sema/rules/rule.h"
#include "sema/source/excerpt.h"
#include "support/text.h"

/* Adds the notes that lead through macros and instantiations. The finding may be amended until
 * the next one is reported. A repeat is dropped, with its amendments. */
Finding *report(Facts *facts, const Rule *rule, Site site, const char *pattern, ...)
    PRINTF_LIKE(4, 5);
/* Also claims what Clang says about the call, which would only be an echo. */
Finding *report_call(Facts *facts, const Rule *rule, const Call *call, const char *pattern, ...)
    PRINTF_LIKE(4, 5);
/* For a place that is known only from a diagnostic. */
Site site_at(Facts *facts, Place place, const char *intrinsic);
/* Moves the caret to an argument, if that is written on the line of the call's name. */
void point_at_argument(Facts *facts, Finding *finding, const Call *call, size_t index);

void add_note(Facts *facts, Finding *finding, Place place, const char *message);
/* Passes on those of Clang's notes that lead through the user's templates. */
void add_clang_notes(Facts *facts, Finding *finding, const Diagnostic *diagnostic);
/* Notes the #if around the site, if that tests for something other than what the code needs. */
void add_guard_note(Facts *facts, Finding *finding, Site site, const char *needed);
/* Each does nothing for an excerpt without a source. */
void offer_replacement(Facts *facts, Finding *finding, Excerpt excerpt, const char *text,
                       const char *title, bool is_safe);
void offer_wrapping(Facts *facts, Finding *finding, Excerpt excerpt, const char *function,
                    const char *title);

/* Whether a rule that ran earlier, in this pass or another, reported an error at that place. */
bool is_reported(const Facts *facts, Place place);
bool is_reported_by(const Facts *facts, Place place, const Rule *rule);
/* Whether the target has the intrinsic, and the code at the site may call it. */
bool is_usable(Facts *facts, Site site, const char *intrinsic);
/* The vreinterpret between two vector types, or NULL if the site has none. */
const char *reinterpret_name(Facts *facts, Site site, NeonType to, NeonType from);

#endif
