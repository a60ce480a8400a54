/* What a run was asked to do: the command line laid over the configuration file. */
#ifndef NEONCHECK_DRIVER_SETTINGS_H
#define NEONCHECK_DRIVER_SETTINGS_H

#include "sema/analysis.h"
#include "sema/policy.h"

typedef enum { EXIT_CLEAN, EXIT_FINDINGS, EXIT_TROUBLE } ExitStatus;

/* Where the units come from. */
typedef struct {
    StringList paths;            /* FILE and DIR arguments; "-" is standard input */
    const char *stdin_name;      /* --stdin-name */
    const char *build_directory; /* -p */
    StringList flags;            /* after "--" */
    StringList default_flags;    /* from the configuration, relative to `root` */
    StringList excludes;         /* patterns, relative to `root` */
    StringList targets;          /* --for */
    bool ignores_cross_headers;  /* --host-headers */
} Inputs;

typedef struct {
    const char *root;        /* the configuration's folder, or else the working directory */
    const char *config_path; /* NULL if there is none */
    const char *format;
    Inputs inputs;
    Checks checks;
    StringList record_files;
    Policy policy;
    unsigned jobs;
    unsigned time_limit;   /* seconds for one unit */
    unsigned memory_limit; /* MiB for one worker */
    bool uses_cache;
} Settings;

#endif
