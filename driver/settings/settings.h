/* What a run was asked to do: the command line laid over the configuration file. */
#ifndef NEONCHECK_DRIVER_SETTINGS_SETTINGS_H
#define NEONCHECK_DRIVER_SETTINGS_SETTINGS_H

#include "sema/analysis.h"
#include "sema/gate/policy.h"

typedef enum { EXIT_CLEAN, EXIT_FINDINGS, EXIT_TROUBLE } ExitStatus;

/* Files that are left out on one target. */
typedef struct {
    const char *target; /* a name of --for, or an architecture's */
    const char *pattern;
} TargetExclude;

typedef LIST(TargetExclude) TargetExcludeList;

/* Where the units come from. */
typedef struct {
    StringList paths;             /* FILE and DIR arguments; "-" is standard input */
    const char *stdin_name;       /* --stdin-name */
    StringList build_directories; /* -p */
    StringList flags;             /* after "--" */
    bool has_flags;               /* "--" was given, even with nothing after it */
    StringList default_flags;     /* from the configuration, relative to `root` */
    StringList excludes;          /* patterns, relative to `root` */
    TargetExcludeList target_excludes;
    StringList targets;         /* --for */
    bool takes_unlisted;        /* --unlisted */
    bool ignores_cross_headers; /* --host-headers */
} Inputs;

/* A rule's level, or for --fail-on the least level that fails, where LEVEL_OFF is "never". */
typedef enum { LEVEL_UNSET, LEVEL_WARNING, LEVEL_ERROR, LEVEL_OFF } Level;

typedef struct {
    const Rule *rule;
    Level level;
} RuleLevel;

typedef enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } ColorChoice;

typedef struct Settings {
    const char *root;        /* the configuration's folder, or else the working directory */
    const char *config_path; /* NULL if there is none */
    const char *format;      /* one that the command has; "text" unless --format says otherwise */
    Inputs inputs;
    Checks checks;
    StringList record_files;
    BufferList records;   /* their contents */
    StringList compilers; /* as they were named; `checks` has their meaning */
    Policy policy;
    unsigned jobs;         /* for these three, 0 leaves the choice to the engine */
    unsigned time_limit;   /* seconds for one unit */
    unsigned memory_limit; /* MiB for one worker */
    bool uses_cache;
    unsigned client_process; /* --clientProcessId, or 0 */

    LIST(RuleLevel) rule_levels;
    Level fail_on;
    const char *known_findings, *write_known_findings; /* paths, or NULL */
    ColorChoice color;
    bool lists_uncompiled;
    bool applies_fixes, prints_diff, allows_unsafe_fixes;

    const struct Settings *given; /* the command line alone */
} Settings;

/* Lays `given` over the configuration that it names, or else the one at or above `folder`, which
 * stands for the working directory. With no `folder`, no configuration is read. Prints nothing.
 * To load again, as for another folder, pass settings->given. */
bool settings_load(Arena *arena, const Settings *given, const char *folder, Settings *settings,
                   const char **error);

/* `target` is the unit's name from --for. It and `arch` may be NULL. */
bool settings_exclude_for(const Settings *settings, const char *target, const Arch *arch,
                          const char *path);
/* Whether a finding's targets are worth showing, as the user chose among several. */
bool settings_show_targets(const Settings *settings);

/* LEVEL_UNSET unless the configuration sets one, or the rule is off by default. */
Level settings_rule_level(const Settings *settings, const Rule *rule);

#endif
