/* Checks units in worker processes, through the result cache. */
#ifndef NEONCHECK_DRIVER_ENGINE_ENGINE_H
#define NEONCHECK_DRIVER_ENGINE_ENGINE_H

#include "driver/settings/settings.h"

typedef struct Engine Engine;

/* `settings` must outlive the engine. Workers start on demand and stay until it is closed. */
Engine *engine_open(const Settings *settings);
void engine_close(Engine *engine);

/* One result for each unit, in order. A crash or a time-out is that unit's failure.
 * `buffers` are read in place of the files of those paths. */
ResultList engine_run(Engine *engine, Arena *arena, UnitList units, BufferList buffers);

/* Makes the next run start new workers, which have assumed nothing about which files exist. */
void engine_retire_workers(Engine *engine);
/* Keeps later runs out of the cache, or lets them use it again if the settings do. */
void engine_bypass_cache(Engine *engine, bool bypasses);
/* For results that are used at once: summaries that are in the cache stay there until wanted. */
void engine_leave_summaries(Engine *engine);

/* Lets a server attend to its client during a run, in place of the progress line. */
typedef struct {
    int descriptor;
    /* Called when the descriptor is readable, and several times a second. False abandons the run:
     * its unfinished units have engine_abandoned as their failure. */
    bool (*attend)(void *context, double seconds_running);
    void *context;
} Attendant;

extern const char engine_abandoned[];

void engine_set_attendant(Engine *engine, Attendant attendant);

#endif
