#include "sema/parse/resident/jobs.h"

#include "support/files.h"
#include "support/text.h"

#include <string.h>

/* Shows where the words of -Xclang go. */
#define PASSED_ON "-neoncheck-passed-on"

JobQuery job_query(Arena *arena, const ClangCommand *command) {
    JobQuery query = {.input = LAST(command->words)};
    for (size_t index = 0; index + 1 < command->words.count; index++) {
        const char *word = command->words.items[index];
        if (equal(word, "-Xclang")) {
            PUSH(arena, query.passed_on, command->words.items[++index]);
        } else {
            PUSH(arena, query.words, word);
        }
    }
    const char *extension = strrchr(path_base_name(query.input), '.');
    Text key = {.arena = arena};
    text_printf(&key, "%s\"%s", extension ? extension : "",
                command->directory ? command->directory : "");
    EACH (word, query.words) {
        text_printf(&key, " %zu %s", strlen(*word), *word);
    }
    query.key = text_string(&key);
    strings_append(arena, &query.words, strings_split(arena, "-### -Xclang " PASSED_ON, " "));
    PUSH(arena, query.words, query.input);
    return query;
}

/* Each is in quotes, with a backslash before a quote, a backslash or a dollar sign. There are none
 * unless the listing ends with the line. */
static StringList words_of_job(Arena *arena, const char *line) {
    StringList words = {0};
    while (starts_with(line, " \"")) {
        Text word = {.arena = arena};
        for (line += 2; *line && *line != '"'; line++) {
            line += *line == '\\' && line[1];
            text_add_bytes(&word, line, 1);
        }
        line += *line == '"';
        PUSH(arena, words, text_string(&word));
    }
    return equal(line, "\n") ? words : (StringList){0};
}

/* The driver tells a job to free nothing, and before Clang 22 no flag takes that back. */
static StringList filled_in(Arena *arena, StringList job, const JobQuery *query) {
    StringList words = {0};
    EACH (word, job) {
        if (equal(*word, PASSED_ON)) {
            strings_append(arena, &words, query->passed_on);
        } else if (word > job.items && equal(word[-1], "-main-file-name")) {
            PUSH(arena, words, path_base_name(query->input));
        } else if (!equal(*word, "-disable-free")) {
            PUSH(arena, words, word == &LAST(job) ? query->input : *word);
        }
    }
    return words;
}

/* HIP's jobs have a hash of the input's name. */
static bool suits_any_input(StringList job, const char *input) {
    size_t mentions = 0;
    EACH (word, job) {
        mentions += strstr(*word, path_base_name(input)) || starts_with(*word, "-cuid");
    }
    return mentions == 2;
}

StringList job_recall(const Jobs *jobs, Arena *arena, const JobQuery *query) {
    const StringList *job = map_get(&jobs->by_key, query->key);
    return job ? filled_in(arena, *job, query) : (StringList){0};
}

StringList job_learn(Jobs *jobs, Arena *arena, const JobQuery *query, const char *listing) {
    const char *line = strstr(listing, " error: ") ? NULL : strstr(listing, "\n \"");
    StringList job = line ? words_of_job(arena, line + 1) : (StringList){0};
    if (job.count < 2 || !equal(job.items[1], "-cc1") || !equal(LAST(job), query->input) ||
        !strings_contain(job, PASSED_ON)) {
        return (StringList){0};
    }
    if (suits_any_input(job, query->input)) {
        StringList kept = strings_copy(&jobs->arena, job);
        map_put(&jobs->arena, &jobs->by_key, query->key,
                arena_copy(&jobs->arena, &kept, sizeof kept));
    }
    return filled_in(arena, job, query);
}

void jobs_forget(Jobs *jobs) {
    arena_close(&jobs->arena);
    *jobs = (Jobs){0};
}
