#include "driver/lsp/messages.h"

#include "build_info.h"
#include "driver/lsp/documents.h"
#include "driver/lsp/findings.h"
#include "driver/lsp/hover.h"
#include "driver/settings/config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *method_of(json_t *message) {
    return json_string_value(json_object_get(message, "method"));
}

static json_t *id_of(json_t *message) {
    return json_object_get(message, "id");
}

static json_t *params_of(json_t *message) {
    return json_object_get(message, "params");
}

static json_t *initialize(Server *server, json_t *params) {
    json_t *client = json_at(params, "capabilities");
    json_t *folder = json_array_get(json_at(params, "workspaceFolders"), 0);
    json_t *uri = folder ? json_at(folder, "uri") : json_at(params, "rootUri");
    const char *root = uri_to_path(server->arena, json_string_value(uri));
    bool takes_utf8 = json_array_has(json_at(client, "general.positionEncodings"), "utf-8");
    server->root = root ? path_canonical(server->arena, ".", root) : NULL;
    server->encoding = takes_utf8 ? ENCODING_UTF8 : ENCODING_UTF16;
    server->takes_markdown =
        json_array_has(json_at(client, "textDocument.hover.contentFormat"), "markdown");
    server->can_watch_files =
        json_is_true(json_at(client, "workspace.didChangeWatchedFiles.dynamicRegistration"));
    server->can_refresh_lenses = json_is_true(json_at(client, "workspace.codeLens.refreshSupport"));
    const char *command =
        json_string_value(json_at(params, "initializationOptions.entriesCommand"));
    server->entries_command = command ? copy_string(server->arena, command) : NULL;
    server->phase = PHASE_RUNNING;

    /* Whole texts, so that one refused message cannot garble all later ones. */
    json_t *sync = json_pack("{sb, si, sb}", "openClose", true, "change", 1, "save", true);
    json_t *capabilities =
        json_pack("{ss, so, sb, s{s[s]}, s{}}", "positionEncoding", takes_utf8 ? "utf-8" : "utf-16",
                  "textDocumentSync", sync, "hoverProvider", true, "codeActionProvider",
                  "codeActionKinds", "quickfix", "codeLensProvider");
    return json_pack("{so, s{ss, ss}}", "capabilities", capabilities, "serverInfo", "name",
                     "neoncheck", "version", NEONCHECK_VERSION);
}

static bool on_initialized(Server *server, json_t *params) {
    (void)params;
    static const char method[] = "workspace/didChangeWatchedFiles";
    static const char pattern[] =
        "**/{" CONFIG_NAME ",compile_commands.json,compile_flags.txt,*.h,*.hh,*.hpp,*.inc}";
    if (server->can_watch_files) {
        send_request("watch", "client/registerCapability",
                     json_pack("{s[{ss, ss, s{s[{ss}]}}]}", "registrations", "id", "watch",
                               "method", method, "registerOptions", "watchers", "globPattern",
                               pattern));
    }
    return true;
}

/* Fails the waiting requests that have this value at these keys. */
static void refuse_waiting(Server *server, const char *keys, json_t *value, ErrorCode code,
                           const char *reason) {
    for (size_t index = 0; index < json_array_size(server->waiting);) {
        json_t *request = json_array_get(server->waiting, index);
        if (json_equal(json_at(request, keys), value)) {
            send_error(id_of(request), code, reason);
            json_array_remove(server->waiting, index);
        } else {
            index++;
        }
    }
}

static bool on_cancel(Server *server, json_t *params) {
    refuse_waiting(server, "id", json_at(params, "id"), REQUEST_CANCELLED, "cancelled");
    return true;
}

static bool on_edit(Server *server, json_t *params) {
    refuse_waiting(server, "params.textDocument.uri", json_at(params, "textDocument.uri"),
                   CONTENT_MODIFIED, "the document has changed");
    return on_change(server, params);
}

static const struct {
    const char *method;
    bool (*handle)(Server *server, json_t *params);
} notifications[] = {
    {"initialized", on_initialized},
    {"$/cancelRequest", on_cancel},
    {"textDocument/didOpen", on_open},
    {"textDocument/didChange", on_edit},
    {"textDocument/didClose", on_close},
    {"textDocument/didSave", on_disk_change},
    {"workspace/didChangeWatchedFiles", on_disk_change},
    {"workspace/didChangeConfiguration", on_disk_change},
};

typedef enum { AWAITS_NOTHING, AWAITS_LINT, AWAITS_REVIEW } Awaited;

typedef struct {
    const char *method;
    json_t *(*answer)(const Server *server, const Document *document, json_t *params);
    Awaited awaited;
} Question;

static const Question *question_named(const char *method) {
    static const Question questions[] = {
        {"textDocument/hover", answer_hover, AWAITS_NOTHING},
        {"textDocument/codeAction", answer_code_action, AWAITS_LINT},
        {"textDocument/codeLens", answer_code_lens, AWAITS_REVIEW},
    };
    for (size_t index = 0; index < COUNT_OF(questions); index++) {
        if (equal(questions[index].method, method)) {
            return &questions[index];
        }
    }
    return NULL;
}

static bool is_up_to_date(const Document *document, Awaited awaited) {
    return awaited == AWAITS_NOTHING || document->is_closed ||
           !(document->is_stale ||
             (awaited == AWAITS_REVIEW && workspace_awaits_review(document->workspace)));
}

/* A client that can be told of new lenses gets the old ones meanwhile. `shutdown` waits for every
 * document, and if `exit` has come too for the review, so that a piped script gets its findings. */
static bool is_ready(const Server *server, json_t *request) {
    const Question *question = question_named(method_of(request));
    const Document *named = document_named(server, params_of(request));
    Awaited awaited = question ? question->awaited : AWAITS_REVIEW;
    if (question && awaited == AWAITS_REVIEW && server->can_refresh_lenses) {
        return true;
    }
    if (awaited == AWAITS_REVIEW && server->phase == PHASE_SHUT_DOWN && !server->is_leaving) {
        awaited = AWAITS_LINT;
    }
    EACH_DOCUMENT (document, server) {
        if ((!question || document == named) && !is_up_to_date(document, awaited)) {
            return false;
        }
    }
    return true;
}

static void answer(const Server *server, json_t *request) {
    const Question *question = question_named(method_of(request));
    json_t *params = params_of(request);
    const Document *document = document_named(server, params);
    json_t *result = json_null();
    if (question && document) {
        result = question->answer(server, document, params);
    } else if (question && !json_is_string(json_at(params, "textDocument.uri"))) {
        result = NULL;
    }
    if (result) {
        send_result(id_of(request), result);
    } else {
        send_error(id_of(request), INVALID_PARAMS, "the document or the position is malformed");
    }
}

void answer_waiting(Server *server, bool is_out_of_patience) {
    for (size_t index = 0; index < json_array_size(server->waiting);) {
        json_t *request = json_array_get(server->waiting, index);
        if (is_out_of_patience || is_ready(server, request)) {
            answer(server, request);
            json_array_remove(server->waiting, index);
        } else {
            index++;
        }
    }
}

static void handle_request(Server *server, json_t *request) {
    const char *method = method_of(request);
    json_t *id = id_of(request);
    if (server->phase == PHASE_NEW && equal(method, "initialize")) {
        send_result(id, initialize(server, params_of(request)));
    } else if (server->phase == PHASE_NEW) {
        send_error(id, SERVER_NOT_INITIALIZED, "`initialize` must come first");
    } else if (server->phase == PHASE_SHUT_DOWN) {
        send_error(id, INVALID_REQUEST, "the server has been shut down");
    } else if (equal(method, "initialize")) {
        send_error(id, INVALID_REQUEST, "the server is already initialized");
    } else if (question_named(method) || equal(method, "shutdown")) {
        server->phase = question_named(method) ? PHASE_RUNNING : PHASE_SHUT_DOWN;
        if (equal(method, "textDocument/codeLens") && !server->wants_lenses) {
            server->wants_lenses = true;
            EACH_WORKSPACE (workspace, server) {
                workspace_outdate_review(workspace);
            }
        }
        json_array_append(server->waiting, request);
        answer_waiting(server, false);
    } else {
        send_error(id, METHOD_NOT_FOUND, "unknown method");
    }
}

static void handle_notification(Server *server, Arena *arena, json_t *message) {
    const char *method = method_of(message);
    server->is_leaving |= equal(method, "exit");
    if (server->phase != PHASE_RUNNING || server->is_leaving) {
        return;
    }
    for (size_t index = 0; index < COUNT_OF(notifications); index++) {
        if (equal(notifications[index].method, method)) {
            if (!notifications[index].handle(server, params_of(message))) {
                send_log(MESSAGE_ERROR, format(arena, "ignored a malformed %s", method));
            }
            return;
        }
    }
    if (!starts_with(method, "$/")) {
        send_log(MESSAGE_INFO, format(arena, "ignored the unknown notification %.100s", method));
    }
}

static void handle_message(Server *server, Arena *arena, json_t *message) {
    json_t *id = id_of(message);
    bool has_good_id = json_is_number(id) || json_is_string(id);
    bool is_reply = json_object_get(message, "result") || json_object_get(message, "error");
    if (method_of(message) && has_good_id) {
        handle_request(server, message);
    } else if (method_of(message) && !id) {
        handle_notification(server, arena, message);
    } else if (!is_reply) {
        send_error(has_good_id ? id : NULL, INVALID_REQUEST, "not a request or a notification");
    }
}

/* The code unit of a \uXXXX escape, or 0. */
static long escaped_unit(const char *at) {
    if (!starts_with(at, "\\u") || strspn(at + 2, "0123456789abcdefABCDEF") < 4) {
        return 0;
    }
    return strtol((char[]){at[2], at[3], at[4], at[5], '\0'}, NULL, 16);
}

/* JavaScript's strings may hold half of a pair. U+FFFD is as long in either encoding. */
static const char *without_lone_surrogates(Arena *arena, const char *json) {
    enum { HIGH = 0xD800, LOW = 0xDC00, HALF_MASK = 0xFC00, ESCAPE_SIZE = 6 };
    char *copy = copy_string(arena, json);
    for (char *at = copy; (at = strchr(at, '\\')) && at[1]; at += 2) {
        long half = escaped_unit(at) & HALF_MASK;
        if (half == HIGH && (escaped_unit(at + ESCAPE_SIZE) & HALF_MASK) == LOW) {
            at += ESCAPE_SIZE;
        } else if (half == HIGH || half == LOW) {
            at[2] = at[3] = at[4] = 'f';
            at[5] = 'd';
        }
    }
    return copy;
}

static void handle_body(Server *server, FramedMessage frame) {
    Arena arena = {0};
    json_error_t error;
    size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL;
    json_t *message = json_loadb(frame.body, frame.size, flags, &error);
    /* Neovim passes on the stray bytes of an old source file as they are. */
    if (!message && strlen(frame.body) == frame.size) {
        const char *mended = without_lone_surrogates(&arena, valid_utf8(&arena, frame.body));
        message = json_loads(mended, flags, &error);
    }
    if (message) {
        handle_message(server, &arena, message);
    } else {
        send_error(NULL, PARSE_ERROR, format(&arena, "the message is not JSON: %s", error.text));
    }
    json_decref(message);
    arena_close(&arena);
}

static void handle_frame(Server *server, FramedMessage frame) {
    char reason[64];
    if (frame.kind == FRAME_MESSAGE) {
        handle_body(server, frame);
    } else if (frame.kind == FRAME_MALFORMED) {
        send_error(NULL, PARSE_ERROR, "the message has no valid Content-Length");
    } else if (frame.kind == FRAME_OVERSIZED) {
        (void)snprintf(reason, sizeof reason, "the message is larger than %d MiB",
                       LARGEST_MESSAGE >> 20);
        send_error(NULL, INVALID_REQUEST, reason);
    }
}

void read_messages(Server *server) {
    char bytes[64 * 1024];
    ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    server->is_leaving |= size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
    for (size_t used = 0; !server->is_leaving && (ssize_t)used < size;) {
        FramedMessage frame;
        used += framer_feed(&server->framer, bytes + used, (size_t)size - used, &frame);
        handle_frame(server, frame);
    }
}
