#include "driver/findings/solving.h"

#include "driver/engine/summaries.h"
#include "driver/engine/task.h"
#include "sema/solver/solve.h"

/* The summaries count by their hash, wherever they are. */
static void code_result(Codec *writer, Result result) {
    result.findings = (FindingList){0};
    result.files.count = 0;
    result.packed = (PackedSummaries){result.packed.size, result.packed.hash};
    CODE(writer, Result, &result);
}

/* Empty for texts that an editor or a fix is only trying. */
static Buffer question_of(Arena *arena, const Solving *solving) {
    Codec writer = codec_writer(arena);
    const char *name = solving->name;
    Policy policy = solving->settings->policy;
    StringList targets = solving->settings->inputs.targets;
    CODE(&writer, String, &name);
    CODE(&writer, Policy, &policy);
    CODE(&writer, StringList, &targets);
    code_number(&writer, solving->settings->given->policy.baseline != NULL);
    code_number(&writer, solving->plan->is_whole_project);
    code_number(&writer, solving->plan->database != NULL);
    EACH (result, solving->results) {
        if (result->packed.is_passing) {
            return (Buffer){0};
        }
        Unit *unit = &solving->plan->units.items[result - solving->results.items];
        CODE(&writer, Unit, unit);
        CODE(&writer, MaybeString, &unit->library);
        CODE(&writer, unsigned, &unit->repeats);
        CODE(&writer, MaybeString, &unit->member);
        code_result(&writer, *result);
    }
    return (Buffer){"", writer.output.bytes, writer.output.size};
}

static void answer(Arena *arena, const void *context, Codec *writer) {
    Solving solving = *(const Solving *)context;
    solving.results = summaries_unpack(arena, solving.settings, solving.plan, solving.results);
    solving.work(arena, &solving, writer);
}

const char *solving_run(Arena *arena, Solving *solving, Codec *reader) {
    Arena scratch = {0};
    Task task = {answer, solving, question_of(&scratch, solving)};
    const char *failure = task_run(arena, solving->settings, &task, reader);
    arena_close(&scratch);
    if (!failure) {
        return NULL;
    }
    solving->setback = format(arena, "the solver gave no answer: %s", failure);
    task.question = (Buffer){0};
    return task_run(arena, solving->settings, &task, reader) ? solving->setback : NULL;
}

Project *solving_open(Arena *arena, const Policy *policy, UnitList units, ResultList results) {
    ProjectUnitList joined = {0};
    for (size_t index = 0; index < results.count; index++) {
        const Unit *unit = &units.items[index];
        const Result *result = &results.items[index];
        PUSH(arena, joined,
             (ProjectUnit){unit->file, unit->flags, unit->target, result->target_name,
                           result->arch ? result->triple : NULL,
                           result->arch ? result->arch : arches[0], result->failure != NULL,
                           result->enabled, result->functions, ALL_FEATURES, unit->library,
                           unit->repeats, unit->member, result->is_linked});
    }
    return project_open(arena, policy, joined);
}

void solving_solve(const Solving *solving, Project *project) {
    project->budget = solving->setback ? 1 : 0;
    project->is_whole = solving->plan->is_whole_project && solving->plan->database;
    EACH (unit, project->units) {
        project->is_whole &= !unit->has_failed;
    }
    project_solve(project);
    EACH (entry, project->entries) {
        if (solving->setback && entry->verdict == ENTRY_UNVERIFIED) {
            entry->reason = solving->setback;
            entry->remedy = "raise --time-limit or --memory-limit, or leave out files that take no "
                            "part in dispatch";
            entry->cause = (Span){0};
            entry->chain = (NoteList){0};
        }
    }
}
