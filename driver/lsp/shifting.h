/* Keeps a review in step with edits until the next one comes, so that nothing flickers. */
#ifndef NEONCHECK_DRIVER_LSP_SHIFTING_H
#define NEONCHECK_DRIVER_LSP_SHIFTING_H

#include "driver/lsp/review.h"
#include "driver/text/source_text.h"

/* Moves what lies below the lines that differ, and drops the findings on them. */
void review_shift(Review *review, const SourceText *before, const SourceText *after);

#endif
