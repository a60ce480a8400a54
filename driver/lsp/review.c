#include "driver/lsp/review.h"

#include "driver/commands/inventory/inventory.h"
#include "driver/engine/worker.h"
#include "driver/findings/agreement.h"
#include "driver/findings/verdict.h"
#include "driver/fixes/other_builds.h"
#include "driver/lsp/survey.h"
#include "sema/rules/rule.h"

#include <string.h>
#include <sys/resource.h>

enum { NICENESS = 5 }; /* the lint comes first */

typedef struct {
    ReviewContext context;
    WorkspaceScan survey;
    UnitList project; /* every unit that `neoncheck check` would take */
    bool has_planned, has_read_project;
    OtherBuilds builds; /* opened for the first safe fix */
    WorkspaceScan builds_survey;
} Reviewer;

bool rule_needs_project(const Rule *rule) {
    return rule->check_project || rule == &rule_vector_length || rule == &rule_unused_suppression;
}

static bool is_still_wanted(void *context, double seconds) {
    const ReviewContext *review = context;
    return !*review->is_superseded || seconds <= GRACE;
}

static BufferList unsaved_among(Arena *arena, BufferList documents) {
    BufferList unsaved = {0};
    EACH (document, documents) {
        Buffer saved;
        if (!file_read(arena, document->path, &saved) || saved.size != document->size ||
            memcmp(saved.bytes, document->bytes, saved.size) != 0) {
            PUSH(arena, unsaved, *document);
        }
    }
    return unsaved;
}

static UnitList open_units(const ReviewContext *context, Sources *sources, StringList main_files) {
    UnitList units = {0};
    EACH (path, main_files) {
        Buffer text = sources_get(sources, *path)->text;
        text.path = *path;
        Plan plan = {0};
        const char *error = NULL; /* the lint has shown it */
        if (text.bytes && inputs_plan_buffer(sources->arena, context->settings, context->database,
                                             &text, &plan, &error)) {
            EACH (unit, plan.units) {
                PUSH(sources->arena, units, *unit);
            }
        }
    }
    return units;
}

static UnitList other_units(Reviewer *reviewer, Arena *arena, StringList main_files) {
    Plan plan = {0};
    const char *error = NULL; /* the folder then has no list of files */
    if (!reviewer->has_planned &&
        inputs_plan_buffer(&reviewer->survey.arena, reviewer->context.settings,
                           reviewer->context.database, NULL, &plan, &error)) {
        reviewer->project = plan.units;
    }
    reviewer->has_planned = true;
    UnitList units = {0};
    EACH (unit, reviewer->project) {
        if (!strings_contain(main_files, unit->file)) {
            PUSH(arena, units, *unit);
        }
    }
    return units;
}

/* Without a baseline, kernels are measured against the barest CPU, as `features` does. */
static void add_lenses(Arena *arena, const Settings *settings, const Run *run,
                       const Verdict *verdict, BufferList documents, Review *review) {
    InventoryList inventories = {0};
    if (settings->policy.baseline) {
        lenses_add(arena, &verdict->dispatch, documents, &review->lenses);
    } else if (inventories_take(arena, settings, run, &inventories)) {
        EACH (inventory, inventories) {
            lenses_add(arena, &inventory->dispatch, documents, &review->lenses);
        }
    }
}

static void judge(Settings settings, const ReviewRequest *request, Run *run, Sources *sources,
                  Review *review) {
    Arena *arena = sources->arena;
    Verdict verdict = {0};
    settings.uses_cache &= sources->buffers.count == 0;
    run->plan.buffers = sources->buffers;
    run_leave_out_failures(arena, run);
    if (!verdict_reach(arena, &settings, &run->plan, run->results, sources, &verdict,
                       &review->error)) {
        return;
    }
    review->error = verdict.gate_failure;
    EACH (finding, verdict.findings) {
        if (finding->rule != &rule_compile_error && finding->span.file &&
            !(review->is_partial && rule_needs_project(finding->rule))) {
            finding->targets =
                settings_show_targets(&settings) ? finding->targets : (StringList){0};
            PUSH(arena, review->findings, *finding);
        }
    }
    if (request->wants_lenses && !review->is_partial) {
        add_lenses(arena, &settings, run, &verdict, request->documents, review);
    }
}

/* Only the fixes in open files can be asked for. */
static void confirm_fixes(Reviewer *reviewer, Moment *moment, const Run *run, BufferList documents,
                          FindingList findings) {
    FindingList open = {0};
    FindingList closed = {0};
    EACH (finding, findings) {
        FindingList *list = buffer_find(documents, finding->span.file) ? &open : &closed;
        PUSH(moment->arena, *list, *finding);
    }
    fixes_distrust(closed);
    if (!has_safe_fix(open)) {
        return;
    }
    const ReviewContext *context = &reviewer->context;
    if (!reviewer->builds.settings) {
        reviewer->builds = other_builds_open(&reviewer->survey.arena, context->settings,
                                             context->folder, context->database_folder);
        reviewer->builds.wider.checks.skips_ir = true;
        reviewer->builds_survey =
            (WorkspaceScan){&reviewer->builds.wider, reviewer->survey.attendant};
    }
    UnitList units = other_builds_units(moment->arena, &reviewer->builds, run, open);
    ResultList results = {0};
    if (survey_renew(&reviewer->builds_survey, moment, units, &results) == SURVEY_ABANDONED) {
        fixes_distrust(open);
    } else {
        fixes_confirm(results, open);
    }
}

/* The first reading of a project may take minutes, so the open files do not wait for it. */
static Review make_review(Reviewer *reviewer, Arena *arena, const ReviewRequest *request) {
    const ReviewContext *context = &reviewer->context;
    Moment moment = {arena, unsaved_among(arena, request->documents), request->saves,
                     request->creations};
    Sources sources = {arena, moment.unsaved};
    Run run = {.plan.units = open_units(context, &sources, request->main_files)};
    UnitList others = context->settings->policy.baseline || request->wants_lenses
                          ? other_units(reviewer, arena, request->main_files)
                          : (UnitList){0};
    SurveyOutcome outcome = survey_renew(&reviewer->survey, &moment, run.plan.units, &run.results);
    Review review = {others.count && !reviewer->has_read_project && outcome == SURVEY_RENEWED};
    if (others.count && !review.is_partial && outcome != SURVEY_ABANDONED) {
        outcome = survey_renew(&reviewer->survey, &moment, others, &run.results);
        reviewer->has_read_project |= outcome != SURVEY_ABANDONED;
        EACH (unit, others) {
            PUSH(arena, run.plan.units, *unit);
        }
    }
    if (outcome != SURVEY_ABANDONED && !*context->is_superseded) {
        judge(*context->settings, request, &run, &sources, &review);
        /* The next review has the whole project's results, and so fewer builds to add. */
        confirm_fixes(reviewer, &moment, &run,
                      review.is_partial ? (BufferList){0} : request->documents, review.findings);
    }
    return review;
}

/* It ends by being killed, so it frees nothing that it keeps. */
void review_serve(const void *context, int socket) {
    static Reviewer reviewer;
    reviewer.context = *(const ReviewContext *)context;
    reviewer.survey =
        (WorkspaceScan){reviewer.context.settings, {-1, is_still_wanted, &reviewer.context}};
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    for (bool is_wanted = true; is_wanted;) {
        Arena arena = {0};
        Codec reader;
        is_wanted = message_receive(socket, &arena, &arena, &reader);
        if (is_wanted) {
            ReviewRequest request = {0};
            CODE(&reader, ReviewRequest, &request);
            Review review = make_review(&reviewer, &arena, &request);
            Codec writer = codec_writer(&arena);
            CODE(&writer, Review, &review);
            is_wanted = message_send(socket, (Buffer){"", writer.output.bytes, writer.output.size});
        }
        arena_close(&arena);
    }
}
