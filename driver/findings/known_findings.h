/* The file of findings that a project has accepted for now, so that only new ones fail CI. */
#ifndef NEONCHECK_DRIVER_FINDINGS_KNOWN_FINDINGS_H
#define NEONCHECK_DRIVER_FINDINGS_KNOWN_FINDINGS_H

#include "driver/findings/verdict.h"

/* Takes the findings that the file holds out of the verdict, and counts them. */
bool known_findings_apply(Arena *arena, const char *path, Sources *sources, Verdict *verdict,
                          const char **error);
/* Records the verdict's findings. Entries of existing files that the run did not read are kept, and
 * with `keeps_all` the others too. */
bool known_findings_write(Arena *arena, const char *path, Sources *sources, const Verdict *verdict,
                          bool keeps_all, const char **error);

/* What a finding is recognised by, wherever its line moves. Paths are taken from `folder`. */
const char *finding_identity(Arena *arena, const char *folder, Sources *sources,
                             const Finding *finding);

#endif
