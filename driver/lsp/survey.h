/* The results of a project's units, kept from edit to edit in the background process. */
#ifndef NEONCHECK_DRIVER_LSP_SURVEY_H
#define NEONCHECK_DRIVER_LSP_SURVEY_H

#include "driver/engine/engine.h"

/* Start with the first two. */
typedef struct {
    const Settings *settings;
    Attendant attendant;
    Engine *editing;    /* its workers stay warm for the units that read unsaved texts */
    uint64_t creations; /* when they started */
    Arena arena;
    Map kept; /* by the unit's coded bytes */
} WorkspaceScan;

/* The files as they are at one moment. Start with all but `stamps`. */
typedef struct {
    Arena *arena;
    BufferList unsaved;
    uint64_t saves;     /* a unit that failed is tried again after each */
    uint64_t creations; /* a new file may shadow any header */
    Map stamps;
} Moment;

typedef enum { SURVEY_UNCHANGED, SURVEY_RENEWED, SURVEY_ABANDONED } SurveyOutcome;

/* Checks again the units whose files have changed, and appends all results to `results`.
 * They last until their units are renewed. */
SurveyOutcome survey_renew(WorkspaceScan *survey, Moment *moment, UnitList units,
                           ResultList *results);

#endif
