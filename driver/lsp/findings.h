/* Findings as the protocol's diagnostics, their fixes as code actions, and kernels as lenses. */
#ifndef NEONCHECK_DRIVER_LSP_FINDINGS_H
#define NEONCHECK_DRIVER_LSP_FINDINGS_H

#include "driver/lsp/state.h"

json_t *diagnostics_by_path(const Server *server, Sources *sources, FindingList findings);
/* Sends what has changed, and in any case the diagnostics of `checked`, which may be NULL. */
void publish_diagnostics(Server *server, const Document *checked);
/* The offsets of a span, clamped to the text. */
void span_offsets(const SourceText *source, Span span, size_t *start, size_t *end);
/* NULL if the parameters are malformed. */
json_t *answer_code_lens(const Server *server, const Document *document, json_t *params);
json_t *answer_code_action(const Server *server, const Document *document, json_t *params);

#endif
