#include "driver/lsp/documents.h"

#include "build_info.h"
#include "driver/lsp/shifting.h"
#include "driver/lsp/stamps.h"

void check_close(Check *check) {
    json_decref(check->diagnostics);
    arena_close(&check->arena);
    *check = (Check){0};
}

bool check_has_read(const Check *check, const char *path) {
    EACH (result, check->results) {
        EACH (file, result->files) {
            if (equal(file->path, path)) {
                return true;
            }
        }
    }
    return equal(check->main_file, path);
}

bool check_speaks_of(const Check *check, const char *document, const char *file) {
    return equal(file, document) ||
           (equal(check->main_file, document) && check_has_read(check, file));
}

uint64_t document_stamp(const Document *document) {
    Arena arena = {0};
    uint64_t stamp = stamp_folders(0, path_directory(&arena, document->path));
    arena_close(&arena);
    EACH (result, document->check.results) {
        EACH (file, result->files) {
            stamp = stamp_file(stamp, file->path);
        }
    }
    return stamp;
}

Document *document_with_uri(const Server *server, const char *uri) {
    EACH_DOCUMENT (document, server) {
        if (!document->is_closed && equal(document->uri, uri)) {
            return document;
        }
    }
    return NULL;
}

Document *document_named(const Server *server, json_t *params) {
    return document_with_uri(server, json_string_value(json_at(params, "textDocument.uri")));
}

Document *document_at(const Server *server, const char *path) {
    EACH_DOCUMENT (document, server) {
        if (!document->is_closed && equal(document->path, path)) {
            return document;
        }
    }
    return NULL;
}

void document_mark_stale(Server *server, Document *document) {
    document->is_stale = true;
    server->is_superseded |= document == server->current;
    if (document->workspace) {
        workspace_outdate_review(document->workspace);
    }
}

/* A check that failed may have stopped before it read the file, or died with its list. */
static bool may_depend_on(const Check *check, const char *path) {
    EACH (result, check->results) {
        if (result->failure) {
            return true;
        }
    }
    return check_has_read(check, path);
}

static void mark_dependents(Server *server, Document *changed) {
    changed->last_edit = ++server->edit_count;
    EACH_DOCUMENT (document, server) {
        if (document == changed || document == server->current ||
            may_depend_on(&document->check, changed->path)) {
            document_mark_stale(server, document);
        }
    }
}

/* Takes the pieces before it frees the old text, which they may point into. */
static void set_text(Document *document, TextSlice before, json_t *middle, TextSlice after) {
    Arena arena = {0};
    Text text = {.arena = &arena};
    text_add_bytes(&text, before.bytes, before.size);
    text_add_bytes(&text, json_string_value(middle), json_string_length(middle));
    text_add_bytes(&text, after.bytes, after.size);
    SourceText source = source_index(&arena, (Buffer){document->path, text.bytes, text.size});
    /* A byte-order mark that the editor sent is a character to the editor. */
    source.line_starts.items[0] = 0;
    if (document->workspace) {
        review_shift(&document->workspace->background.review, &document->source, &source);
    }
    document->source = source;
    arena_close(&document->text_arena);
    document->text_arena = arena;
}

bool on_open(Server *server, json_t *params) {
    const char *uri = json_string_value(json_at(params, "textDocument.uri"));
    json_t *text = json_at(params, "textDocument.text");
    if (!uri || !json_is_string(text)) {
        return false;
    }
    Arena arena = {0};
    const char *path = uri_to_path(&arena, uri);
    path = path ? path_canonical(&arena, ".", path) : NULL;
    /* Jumping to a definition opens Clang's own headers, which we replace with stand-ins. */
    if (!path || path_below(path_canonical(&arena, ".", NEONCHECK_RESOURCE_DIR), path)) {
        arena_close(&arena);
        return true;
    }
    Document *twin = document_at(server, path);
    if (twin) {
        twin->is_closed = true;
    }
    Document *document = NEW(&arena, Document);
    *document = (Document){.uri = copy_string(&arena, uri),
                           .path = path,
                           .version = json_integer_value(json_at(params, "textDocument.version")),
                           .is_new = !is_regular_file(path),
                           .seeks_includer = true,
                           .next = server->documents};
    document->arena = arena;
    server->documents = document;
    set_text(document, (TextSlice){0}, text, (TextSlice){0});
    mark_dependents(server, document);
    return true;
}

static bool apply_change(const Server *server, Document *document, json_t *change) {
    const SourceText *source = &document->source;
    json_t *range = json_at(change, "range");
    json_t *text = json_at(change, "text");
    size_t start = 0;
    size_t end = source->text.size;
    if (!json_is_string(text) ||
        (range && !json_is_null(range) &&
         !(position_to_offset(source, server->encoding, json_at(range, "start"), &start) &&
           position_to_offset(source, server->encoding, json_at(range, "end"), &end) &&
           start <= end))) {
        return false;
    }
    set_text(document, (TextSlice){source->text.bytes, start}, text,
             (TextSlice){source->text.bytes + end, source->text.size - end});
    return true;
}

bool on_change(Server *server, json_t *params) {
    Document *document = document_named(server, params);
    json_t *changes = json_at(params, "contentChanges");
    bool is_valid = json_is_array(changes) && json_is_string(json_at(params, "textDocument.uri"));
    if (!document || !is_valid) {
        return is_valid;
    }
    for (size_t index = 0; is_valid && index < json_array_size(changes); index++) {
        is_valid = apply_change(server, document, json_array_get(changes, index));
    }
    document->version = json_integer_value(json_at(params, "textDocument.version"));
    mark_dependents(server, document);
    return is_valid;
}

bool on_close(Server *server, json_t *params) {
    Document *document = document_named(server, params);
    if (document) {
        document->is_closed = true;
        mark_dependents(server, document);
    }
    return true;
}

/* A new file may shadow a header or be the first to include one, so everything is looked at. */
bool on_disk_change(Server *server, json_t *params) {
    enum { FILE_CREATED = 1 };
    json_t *changes = json_at(params, "changes");
    for (size_t index = 0; index < json_array_size(changes); index++) {
        json_t *type = json_at(json_array_get(changes, index), "type");
        server->has_created |= json_integer_value(type) == FILE_CREATED;
    }
    server->has_saved = true;
    EACH_DOCUMENT (document, server) {
        if (document->is_new && is_regular_file(document->path)) {
            document->is_new = false;
            server->has_created = true;
        }
        document->seeks_includer = true;
        document_mark_stale(server, document);
    }
    return true;
}

bool documents_sweep(Server *server) {
    bool has_swept = false;
    for (Document **link = &server->documents; *link;) {
        Document *document = *link;
        if (!document->is_closed) {
            link = &document->next;
            continue;
        }
        *link = document->next;
        check_close(&document->check);
        arena_close(&document->text_arena);
        Arena arena = document->arena;
        arena_close(&arena);
        has_swept = true;
    }
    return has_swept;
}

Sources documents_snapshot(const Server *server, Arena *arena) {
    Sources sources = {.arena = arena};
    EACH_DOCUMENT (document, server) {
        Buffer text = document->source.text;
        if (!document->is_closed) {
            PUSH(arena, sources.buffers,
                 (Buffer){copy_string(arena, text.path), copy_bytes(arena, text.bytes, text.size),
                          text.size});
        }
    }
    return sources;
}
