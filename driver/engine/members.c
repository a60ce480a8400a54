#include "driver/engine/members.h"

#include "sema/built/built.h"

/* A folder in which built files were found. */
typedef struct {
    const char *path;
    StringList machines; /* of those that were left out */
} MemberFolder;

typedef struct {
    Arena *arena;
    Plan *plan;
    UnitList units;
    ResultList results;
    LIST(MemberFolder) folders;
} Unfolding;

static void add(Unfolding *unfolding, Unit unit, Result result) {
    PUSH(unfolding->arena, unfolding->units, unit);
    PUSH(unfolding->arena, unfolding->results, result);
}

static Result decoded(Arena *arena, Buffer coded) {
    Arena scratch = {0};
    Codec reader = codec_reader(arena, &scratch, coded.bytes, coded.size);
    Result result = {0};
    CODE(&reader, Result, &result);
    bool is_complete = codec_is_complete(&reader);
    arena_close(&scratch);
    return is_complete ? result : (Result){.failure = "its worker sent a malformed result"};
}

static MemberFolder *folder_of(Unfolding *unfolding, const Unit *unit) {
    EACH (folder, unfolding->folders) {
        if (equal(folder->path, unit->directory)) {
            return folder;
        }
    }
    PUSH(unfolding->arena, unfolding->folders, (MemberFolder){unit->directory});
    return &LAST(unfolding->folders);
}

static void unfold(Unfolding *unfolding, Unit unit, const Result *result) {
    Arena *arena = unfolding->arena;
    MemberFolder *folder = unit.directory ? folder_of(unfolding, &unit) : NULL;
    if (result->failure) {
        add(unfolding, unit, (Result){.failure = result->failure});
    }
    EACH (unread, result->unread) {
        PUSH(arena, unfolding->plan->unread, *unread);
    }
    EACH (member, result->members) {
        if (!member->machine) {
            unit.member = member->name;
            add(unfolding, unit, decoded(arena, member->result));
            continue;
        }
        left_out_add(
            arena, &unfolding->plan->left_out,
            (LeftOut){LEFT_FOR_ARCHITECTURE, format(arena, "%s machine code", member->machine)},
            member->name ? format(arena, "%s(%s)", unit.file, member->name) : unit.file);
        if (folder) {
            strings_add_once(arena, &folder->machines, member->machine);
        }
    }
}

static bool has_unit_below(UnitList units, const char *folder) {
    EACH (unit, units) {
        if (path_below(folder, unit->file)) {
            return true;
        }
    }
    return false;
}

ResultList members_unfold(Arena *arena, Plan *plan, ResultList results) {
    Unfolding unfolding = {arena, plan};
    for (size_t index = 0; index < results.count; index++) {
        if (results.items[index].is_container) {
            unfold(&unfolding, plan->units.items[index], &results.items[index]);
        } else {
            add(&unfolding, plan->units.items[index], results.items[index]);
        }
    }
    EACH (folder, unfolding.folders) {
        if (!has_unit_below(unfolding.units, folder->path)) {
            PUSH(arena, plan->unchecked,
                 (Unchecked){folder->path, folder->machines.count
                                               ? no_arm_code(arena, folder->machines)
                                               : "it holds no Arm code that can be read"});
        }
    }
    plan->units = unfolding.units;
    return unfolding.results;
}
