/* The main loop: read all that has come, then do one piece of work, newest edit first. */
#include "driver/lsp/server.h"

#include "driver/lsp/background.h"
#include "driver/lsp/checking.h"
#include "driver/lsp/documents.h"
#include "driver/lsp/findings.h"
#include "driver/lsp/messages.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum {
    LOOK_INTERVAL = 1000, /* milliseconds between looks at the disk */
    PAUSE = 250,          /* milliseconds after the last lint when a review starts */
    PATIENCE = 4,         /* seconds that a request waits for one check */
};

static int64_t milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool has_input(const Server *server) {
    struct pollfd input = {STDIN_FILENO, POLLIN};
    return !server->is_leaving && poll(&input, 1, 0) > 0;
}

static bool is_finished(const Server *server) {
    return ferror(stdout) || (server->is_leaving && json_array_size(server->waiting) == 0);
}

static Document *most_urgent(const Server *server) {
    Document *urgent = NULL;
    bool is_wanted = server->phase == PHASE_RUNNING || json_array_size(server->waiting);
    EACH_DOCUMENT (document, server) {
        if (is_wanted && document->is_stale && !document->is_closed &&
            (!urgent || document->last_edit > urgent->last_edit)) {
            urgent = document;
        }
    }
    return urgent;
}

static bool attend(void *context, double seconds) {
    Server *server = context;
    while (has_input(server)) {
        read_messages(server);
    }
    if (server->is_leaving) {
        engine_set_attendant(server->busy->engine, (Attendant){-1, attend, server});
    }
    answer_waiting(server, seconds > PATIENCE);
    bool is_unwanted = server->is_superseded || most_urgent(server) != server->current;
    return !is_finished(server) && !(is_unwanted && seconds > GRACE);
}

static Workspace *workspace_at(Server *server, const char *folder) {
    EACH_WORKSPACE (workspace, server) {
        if (equal(workspace->folder, folder)) {
            return workspace;
        }
    }
    Workspace *workspace = workspace_open(server->given, folder);
    if (workspace->error) {
        send_alert(workspace->error);
    } else {
        engine_set_attendant(workspace->engine, (Attendant){STDIN_FILENO, attend, server});
    }
    workspace->next = server->workspaces;
    server->workspaces = workspace;
    return workspace;
}

static void assign_workspace(Server *server, Document *document) {
    Arena arena = {0};
    const char *folder = workspace_folder_of(&arena, document->path);
    folder = folder ? folder : server->root;
    document->workspace =
        workspace_at(server, folder ? folder : path_directory(&arena, document->path));
    arena_close(&arena);
}

/* Lets go of the workspace's documents if it is outdated. True if some still use it. */
static bool keep_workspace(Server *server, const Workspace *workspace) {
    bool is_outdated = workspace_is_outdated(workspace);
    bool is_used = false;
    EACH_DOCUMENT (document, server) {
        if (document->workspace == workspace && is_outdated) {
            document->workspace = NULL;
            document->seeks_includer = true;
            document_mark_stale(server, document);
        }
        is_used |= document->workspace == workspace;
    }
    return is_used;
}

static void sweep_workspaces(Server *server) {
    for (Workspace **link = &server->workspaces; *link;) {
        Workspace *workspace = *link;
        if (keep_workspace(server, workspace)) {
            link = &workspace->next;
        } else {
            *link = workspace->next;
            workspace_close(workspace);
        }
    }
}

/* Not every client reports changed files, and none reports those outside its folder. */
static void look_at_disk(Server *server) {
    sweep_workspaces(server);
    EACH_DOCUMENT (document, server) {
        if (!document->is_stale && document_stamp(document) != document->check.stamp) {
            document_mark_stale(server, document);
            server->has_saved = true;
        }
    }
    EACH_WORKSPACE (workspace, server) {
        if (server->has_created && workspace->engine) {
            engine_retire_workers(workspace->engine);
        }
    }
    server->saves += server->has_saved;
    server->creations += server->has_created;
    server->has_saved = server->has_created = false;
}

static bool work_on_document(Server *server) {
    Document *document = most_urgent(server);
    if (!document) {
        return false;
    }
    sweep_workspaces(server);
    assign_workspace(server, document);
    server->current = document;
    server->busy = document->workspace;
    workspace_outdate_review(document->workspace);
    check_document(server, document);
    if (!document->is_stale) {
        publish_diagnostics(server, document);
    }
    server->current = NULL;
    server->busy = NULL;
    server->last_lint = milliseconds_now();
    return true;
}

static bool is_due_for_review(const Server *server, const Workspace *workspace) {
    return workspace->background.is_stale && !workspace->background.is_busy &&
           (server->phase == PHASE_RUNNING || json_array_size(server->waiting));
}

/* Waits for the client or for a review. A review is asked for once the typing pauses. */
static void idle(Server *server) {
    Arena arena = {0};
    LIST(struct pollfd) waits = {0};
    PUSH(&arena, waits, (struct pollfd){server->is_leaving ? -1 : STDIN_FILENO, POLLIN});
    bool is_due = false;
    EACH_WORKSPACE (workspace, server) {
        const Background *background = &workspace->background;
        is_due |= is_due_for_review(server, workspace);
        PUSH(&arena, waits,
             (struct pollfd){background->is_busy ? background->process.socket : -1, POLLIN});
    }
    int64_t pause_left = server->last_lint + PAUSE - milliseconds_now();
    poll(waits.items, waits.count, !is_due ? LOOK_INTERVAL : pause_left > 0 ? (int)pause_left : 0);
    const struct pollfd *wait = waits.items;
    EACH_WORKSPACE (workspace, server) {
        if ((++wait)->revents) {
            background_receive(server, workspace);
        } else if (pause_left <= 0 && !waits.items[0].revents &&
                   is_due_for_review(server, workspace)) {
            background_ask(server, workspace);
        }
    }
    arena_close(&arena);
}

static bool is_alive(pid_t process) {
    return kill(process, 0) == 0 || errno == EPERM;
}

static void serve(Server *server) {
    time_t last_look = 0;
    /* An editor in another container has a number that means nothing here. */
    pid_t client = (pid_t)server->given->client_process;
    bool follows_client = client > 0 && is_alive(client);
    while (!is_finished(server)) {
        while (has_input(server)) {
            read_messages(server);
        }
        if (documents_sweep(server)) {
            sweep_workspaces(server);
            publish_diagnostics(server, NULL);
        }
        if (server->has_saved || time(NULL) != last_look) {
            look_at_disk(server);
            last_look = time(NULL);
            server->is_leaving |= follows_client && !is_alive(client);
        }
        answer_waiting(server, server->is_leaving &&
                                   milliseconds_now() - server->last_lint > PATIENCE * 1000L &&
                                   !most_urgent(server));
        server->is_superseded = false;
        if (!is_finished(server) && !work_on_document(server)) {
            idle(server);
        }
    }
}

ExitStatus command_lsp(Arena *arena, const Settings *settings) {
    Server server = {arena, settings->given, .waiting = json_array(), .published = json_object()};
    (void)signal(SIGPIPE, SIG_IGN);
    serve(&server);
    EACH_DOCUMENT (document, &server) {
        document->is_closed = true;
    }
    documents_sweep(&server);
    sweep_workspaces(&server);
    framer_close(&server.framer);
    json_decref(server.waiting);
    json_decref(server.published);
    /* The protocol asks for status 1 when the client leaves without `shutdown`. */
    return server.phase == PHASE_SHUT_DOWN ? EXIT_CLEAN : EXIT_FINDINGS;
}
