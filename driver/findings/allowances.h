/* An allowance that matched nothing may still match code that the run did not see. */
#ifndef NEONCHECK_DRIVER_FINDINGS_ALLOWANCES_H
#define NEONCHECK_DRIVER_FINDINGS_ALLOWANCES_H

#include "driver/inputs/inputs.h"

/* Takes out the unused-allowance findings of those. It looks at the disk, so is never cached. */
void allowances_excuse(const Settings *settings, const Plan *plan, ResultList results,
                       FindingList *findings);

#endif
