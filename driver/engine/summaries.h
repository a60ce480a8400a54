/* Summaries travel and are stored apart from the rest of a result, since most runs need none. */
#ifndef NEONCHECK_DRIVER_ENGINE_SUMMARIES_H
#define NEONCHECK_DRIVER_ENGINE_SUMMARIES_H

#include "driver/inputs/inputs.h"

/* Copies of the results, with their `functions`. A unit whose summaries have left the cache since
 * it was checked is checked again. */
ResultList summaries_unpack(Arena *arena, const Settings *settings, const Plan *plan,
                            ResultList results);

#endif
