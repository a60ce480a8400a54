#include "driver/lsp/background.h"

#include "driver/lsp/documents.h"
#include "driver/lsp/findings.h"

#include <errno.h>
#include <string.h>

static void report_trouble(Background *background, Arena *arena, const char *reason) {
    if (reason && !background->has_complained) {
        send_alert(format(arena, "the gate did not run: %s", reason));
    }
    background->has_complained = reason != NULL;
}

void background_ask(Server *server, Workspace *workspace) {
    Background *background = &workspace->background;
    Arena arena = {0};
    ReviewRequest request = {documents_snapshot(server, &arena).buffers,
                             .wants_lenses = server->wants_lenses, .saves = server->saves,
                             .creations = server->creations};
    EACH_DOCUMENT (document, server) {
        if (document->workspace == workspace && !document->is_closed && document->check.main_file) {
            strings_add_once(&arena, &request.main_files, document->check.main_file);
        }
    }
    Codec writer = codec_writer(&arena);
    CODE(&writer, ReviewRequest, &request);
    background->is_stale = false;
    background->is_busy = workspace_start_background(workspace);
    if (background->is_busy) {
        *background->is_superseded = false;
        /* A failure shows when the answer is awaited. */
        message_send(background->process.socket,
                     (Buffer){"", writer.output.bytes, writer.output.size});
    } else {
        report_trouble(background, &arena, strerror(errno));
    }
    arena_close(&arena);
}

static const char *finding_key(Arena *arena, const Finding *finding) {
    Span span = finding->span;
    return format(arena, "%s %u:%u %s", finding->rule->name, span.line, span.column, span.file);
}

/* An edit may break an entry in any file, so the gate's findings are shown wherever they are. */
static bool is_shown(const Server *server, const Workspace *workspace, const Finding *finding) {
    EACH_DOCUMENT (document, server) {
        if (document->workspace == workspace &&
            check_speaks_of(&document->check, document->path, finding->span.file)) {
            return true;
        }
    }
    return finding->rule->check_project != NULL;
}

static void take_safety(const Finding *reviewed, const Finding *linted) {
    EACH (fix, linted->fixes) {
        EACH (judged, reviewed->fixes) {
            if (equal(fix->title, judged->title) && equal(linted->message, reviewed->message)) {
                fix->is_safe = judged->is_safe;
            }
        }
    }
}

/* What the lint finds is left to it, so that it goes as soon as it is mended. */
static void keep_additions(const Server *server, Workspace *workspace, Arena *scratch) {
    FindingList *findings = &workspace->background.review.findings;
    Map reviewed = {0};
    EACH (finding, *findings) {
        map_put(scratch, &reviewed, finding_key(scratch, finding), finding);
    }
    Map linted = {0};
    EACH_DOCUMENT (document, server) {
        EACH (finding, document->check.findings) {
            const char *key = finding_key(scratch, finding);
            map_put(scratch, &linted, key, finding);
            if (map_get(&reviewed, key)) {
                take_safety(map_get(&reviewed, key), finding);
            }
        }
    }
    size_t kept = 0;
    EACH (finding, *findings) {
        if (!map_get(&linted, finding_key(scratch, finding)) &&
            is_shown(server, workspace, finding)) {
            findings->items[kept++] = *finding;
        }
    }
    findings->count = kept;
}

void background_receive(Server *server, Workspace *workspace) {
    Background *background = &workspace->background;
    Arena arena = {0};
    Arena scratch = {0};
    Review review = {0};
    Codec reader;
    if (message_receive(background->process.socket, &arena, &scratch, &reader)) {
        CODE(&reader, Review, &review);
    } else {
        review.error = worker_reap(&background->process, &arena);
    }
    background->is_busy = false;
    if (!background->is_stale) {
        arena_close(&background->arena);
        background->arena = arena;
        arena = (Arena){0};
        background->review = review;
        background->is_stale = review.is_partial;
        keep_additions(server, workspace, &scratch);
        report_trouble(background, &scratch, review.error);
        publish_diagnostics(server, NULL);
        if (server->can_refresh_lenses && server->wants_lenses && !review.is_partial) {
            send_request(format(&scratch, "lenses %u", ++server->request_count),
                         "workspace/codeLens/refresh", NULL);
        }
    }
    arena_close(&scratch);
    arena_close(&arena);
}
