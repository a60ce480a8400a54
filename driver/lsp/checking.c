#include "driver/lsp/checking.h"

#include "driver/findings/agreement.h"
#include "driver/findings/verdict.h"
#include "driver/inputs/database.h"
#include "driver/inputs/source_files.h"
#include "driver/lsp/documents.h"
#include "driver/lsp/findings.h"
#include "driver/lsp/includers.h"
#include "sema/parse/dependencies.h"
#include "sema/rules/rule.h"

#include <dirent.h>
#include <string.h>

typedef struct {
    Server *server;
    Document *document;
    Workspace *workspace;
    Arena *scratch;
    Sources sources;
    Plan plan;
    Check check;
    const char *error;
    bool is_abandoned;
} Job;

/* Replaces the job's check with one of this file's units. */
static void run_file(Job *job, const char *path) {
    Workspace *workspace = job->workspace;
    Check *check = &job->check;
    check_close(check);
    job->plan = (Plan){0};
    check->main_file = copy_string(&check->arena, path);
    Buffer text = sources_get(&job->sources, path)->text;
    text.path = check->main_file;
    if (text.bytes && inputs_plan_buffer(job->scratch, &workspace->settings, workspace->database,
                                         &text, &job->plan, &job->error)) {
        check->results =
            engine_run(workspace->engine, &check->arena, job->plan.units, job->sources.buffers);
    }
    EACH (result, check->results) {
        job->is_abandoned |= result->failure == engine_abandoned;
    }
}

/* True if there is no more to try. */
static bool run_includer(Job *job, const char *path, StringList *tried) {
    if (!path || equal(path, job->document->path) || strings_contain(*tried, path)) {
        return false;
    }
    PUSH(job->scratch, *tried, path);
    run_file(job, path);
    job->error = NULL;
    return job->is_abandoned || check_has_read(&job->check, job->document->path);
}

/* Without a list of the project's files, those beside the header are the likely ones. */
static UnitList units_beside(Job *job) {
    Settings settings = job->workspace->settings;
    const char *folder = path_directory(job->scratch, job->document->path);
    settings.inputs.paths = (StringList){0};
    DIR *listing = opendir(folder);
    for (struct dirent *item; listing && (item = readdir(listing));) {
        const char *path = path_join(job->scratch, folder, item->d_name);
        if (is_source(path) && is_regular_file(path)) {
            PUSH(job->scratch, settings.inputs.paths, path);
        }
    }
    if (listing) {
        closedir(listing);
    }
    Plan plan = {0};
    const char *error = NULL;
    inputs_plan_buffer(job->scratch, &settings, job->workspace->database, NULL, &plan, &error);
    return plan.units;
}

/* Whether a source file is itself in the database, or there is no database to say otherwise. */
static bool stands_alone(Job *job) {
    const Database *database = job->workspace->database;
    EACH (entry, database->entries) {
        if (equal(entry->file, job->document->path)) {
            return true;
        }
    }
    return is_source(job->document->path) && database->entries.count == 0;
}

static bool run_in_context(Job *job) {
    const char *path = job->document->path;
    StringList tried = {0};
    if (run_includer(job, job->document->check.main_file, &tried)) {
        return true;
    }
    EACH_DOCUMENT (other, job->server) {
        if (check_has_read(&other->check, path) && !is_header(other->check.main_file) &&
            run_includer(job, other->check.main_file, &tried)) {
            return true;
        }
    }
    if (!job->document->seeks_includer && tried.count == 0) {
        return false;
    }
    UnitList units = workspace_units(job->workspace);
    StringList includers =
        likely_includers(job->scratch, units.count ? units : units_beside(job), path);
    EACH (includer, includers) {
        if (run_includer(job, *includer, &tried)) {
            return true;
        }
    }
    return false;
}

/* Syntax errors are left to clangd. */
static bool is_shown(const Job *job, const Finding *finding) {
    return finding->rule != &rule_compile_error && !rule_needs_project(finding->rule) &&
           finding->span.file &&
           check_speaks_of(&job->check, job->document->path, finding->span.file);
}

/* The findings point into the snapshot and the settings, which a check outlives. */
static FindingList deep_copy(Arena *arena, Arena *scratch, FindingList findings) {
    FindingList copy = {0};
    Codec writer = codec_writer(scratch);
    CODE(&writer, FindingList, &findings);
    Codec reader = codec_reader(arena, scratch, writer.output.bytes, writer.output.size);
    CODE(&reader, FindingList, &copy);
    return copy;
}

static void judge(Job *job) {
    Check *check = &job->check;
    const Settings *settings = &job->workspace->lint_settings;
    Verdict verdict = {0};
    if (!verdict_reach(job->scratch, settings, &job->plan, check->results, &job->sources, &verdict,
                       &job->error)) {
        return;
    }
    FindingList shown = {0};
    EACH (finding, verdict.findings) {
        if (!settings_show_targets(settings)) {
            finding->targets = (StringList){0};
        }
        if (is_shown(job, finding)) {
            PUSH(job->scratch, shown, *finding);
        }
    }
    check->findings = deep_copy(&check->arena, job->scratch, shown);
    fixes_distrust(check->findings); /* until the review has asked the other builds */
    check->diagnostics = diagnostics_by_path(job->server, &job->sources, check->findings);
}

/* Says once why the document is unchecked, however many edits leave it so. */
static void complain(Job *job) {
    const char *reason = job->error;
    MessageType type = MESSAGE_ERROR;
    EACH (input, job->plan.unchecked) {
        reason = reason ? reason : input->reason;
    }
    EACH (result, job->check.results) {
        if (!reason && result->failure) {
            reason = result->failure;
            type = result->findings.count ? MESSAGE_INFO : MESSAGE_ERROR;
        }
    }
    uint64_t complaint = reason ? contents_hash(reason, strlen(reason)) : 0;
    if (reason && complaint != job->document->complaint) {
        const char *message =
            format(job->scratch, "%s was not fully checked: %s", job->document->path, reason);
        if (job->error) {
            send_alert(message);
        } else {
            send_log(type, message);
        }
    }
    job->document->complaint = complaint;
}

/* As on the command line, a library's headers are left alone unless they are asked for. */
static bool is_installed(const Job *job) {
    const char *path = job->document->path;
    return path_below("/usr", path) && strstr(path, "/include/") &&
           !job->workspace->settings.checks.in_system_headers &&
           !(job->server->root && path_below(job->server->root, path)) &&
           !workspace_folder_of(job->scratch, path);
}

/* A header that stood alone is better checked within the file that has just been seen to read it.
 */
static void offer_context(Server *server, const Document *includer) {
    if (is_header(includer->path) || !equal(includer->check.main_file, includer->path)) {
        return;
    }
    EACH_DOCUMENT (document, server) {
        if (is_header(document->path) && equal(document->check.main_file, document->path) &&
            check_has_read(&includer->check, document->path)) {
            document_mark_stale(server, document);
        }
    }
}

void check_document(Server *server, Document *document) {
    Arena scratch = {0};
    Job job = {server, document, document->workspace, &scratch,
               documents_snapshot(server, &scratch)};
    if (!job.workspace->error && !is_installed(&job) &&
        (stands_alone(&job) || !run_in_context(&job))) {
        run_file(&job, document->path);
    }
    if (!job.is_abandoned && !server->is_superseded) {
        if (job.check.results.count) {
            judge(&job);
        }
        complain(&job);
        check_close(&document->check);
        document->check = job.check;
        document->check.stamp = document_stamp(document);
        document->is_stale = document->seeks_includer = false;
        offer_context(server, document);
    } else {
        check_close(&job.check);
    }
    arena_close(&scratch);
}
