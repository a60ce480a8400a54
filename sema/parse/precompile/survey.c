#include "sema/parse/precompile/survey.h"

#include "sema/parse/precompile/library.h"
#include "sema/parse/stand_ins/stand_ins.h"
#include "support/text.h"

enum { STAND_IN_TOKENS = 5000 }; /* they take about as long as declaring the intrinsics does */

Surveyed *survey_file(IncludeSurvey *survey, const char *path) {
    Surveyed *file = map_get(&survey->files, path);
    const ScannedFile *scanned = file ? NULL : scanner_file(survey->scanner, path);
    if (scanned) {
        file = NEW(survey->arena, Surveyed);
        *file = (Surveyed){path, .configures_libc = scanned->configures_libc,
                           .tokens = scanned->tokens};
        map_put(survey->arena, &survey->files, path, file);
        const char *folder = path_directory(survey->arena, path);
        EACH (include, scanned->includes) {
            Surveyed *included = survey_include(survey, folder, *include);
            PUSH(survey->arena, file->includes, included);
        }
    }
    return file;
}

Surveyed *survey_search(IncludeSurvey *survey, const char *name) {
    Arena *arena = survey->arena;
    Surveyed *file = map_get(&survey->includes, name);
    EACH (flag, survey->flags) {
        const char *folder = file ? NULL : include_folder(*flag);
        file = folder ? survey_file(survey, include_path(arena, folder, name)) : file;
    }
    if (!file) {
        file = NEW(arena, Surveyed);
        *file = (Surveyed){.name = name, .is_standard = is_standard_header(name)};
        file->tokens = header_named(name) ? STAND_IN_TOKENS : 0;
    }
    map_put(arena, &survey->includes, name, file);
    return file;
}

Surveyed *survey_include(IncludeSurvey *survey, const char *folder, const char *include) {
    Surveyed *beside = include[0] == '"'
                           ? survey_file(survey, include_path(survey->arena, folder, include + 1))
                           : NULL;
    return beside ? beside : survey_search(survey, include + 1);
}

Extent extent_start(IncludeSurvey *survey) {
    survey->tallies++;
    return (Extent){0};
}

bool extent_has(const IncludeSurvey *survey, const Surveyed *file) {
    return file->reached_in == survey->tallies;
}

void extent_add(IncludeSurvey *survey, Extent *extent, Surveyed *file) {
    if (extent_has(survey, file)) {
        return;
    }
    file->reached_in = survey->tallies;
    extent->tokens += file->tokens;
    extent->configures_libc |= file->configures_libc;
    if (file->is_standard) {
        PUSH(survey->arena, extent->standard_headers, file);
    }
    EACH (included, file->includes) {
        extent_add(survey, extent, *included);
    }
}
