/* What is asked of one translation unit and what comes of it. The gate joins these. */
#ifndef NEONCHECK_SEMA_GATE_UNIT_H
#define NEONCHECK_SEMA_GATE_UNIT_H

#include "builtins/records/registry.h"
#include "sema/gate/summary.h"
#include "sema/gate/unread.h"

/* One file under one set of flags. They are safe for Clang, and lack compiler and file. Options are
 * joined to their values ("-I/a", "--target=t", "-xc++") except -include, -imacros and -Xclang.
 * Paths are absolute. */
#define UNIT_FIELDS(FIELD)                                                                         \
    FIELD(ONE, String, file) /* canonical */                                                       \
    FIELD(ONE, MaybeString, directory)                                                             \
    FIELD(ONE, StringList, flags)                                                                  \
    FIELD(ONE, StringList, gcc_flags)       /* the -m flags as GCC would get them */               \
    FIELD(ONE, MaybeString, target)         /* its name in --for or --offload-arch */              \
    FIELD(ONE, StringList, assembler_flags) /* those of -Wa, and others that bear on assembly */   \
    FIELD(ONE, bool, is_target_assumed)     /* its assembly may be for another architecture */     \
    FIELD(ONE, int, gcc_major)              /* if the name of the compiler tells it */             \
    FIELD(ONE, bool, is_built_by_gcc)                                                              \
    FIELD(UNSTORED, const char *, library)  /* as in ProjectUnit */                                \
    FIELD(UNSTORED, const char *, output)   /* of its first command, or NULL */                    \
    FIELD(UNSTORED, unsigned, repeats)      /* commands with these flags and other outputs */      \
    FIELD(UNSTORED, bool, may_lack_headers) /* the driver then leaves it out */                    \
    FIELD(UNSTORED, bool, is_crossing)      /* its entry is for another architecture */            \
    FIELD(UNSTORED, const char *, member)   /* of the package that is its file, or NULL */         \
    FIELD(UNSTORED, bool, may_not_parse)    /* the driver then leaves it out */
STORED_STRUCT(Unit, UNIT_FIELDS)

STORED_LIST(UnitList, Unit)

/* What holds for every unit of a run. */
#define CHECKS_FIELDS(FIELD)                                                                       \
    FIELD(UNSTORED, const Registry *, registry) /* the cache's key has its files */                \
    FIELD(MANY, int, gcc_majors)                                                                   \
    FIELD(ONE, bool, for_msvc)                                                                     \
    FIELD(ONE, bool, takes_no_shortcuts)                                                           \
    FIELD(ONE, bool, skips_ir) /* and so has no summaries of sources, and no rules on values */    \
    FIELD(ONE, bool, skips_summaries)      /* of sources; rules on values still get the IR */      \
    FIELD(ONE, MaybeString, only_baseline) /* if set, nothing that it has will be judged */        \
    FIELD(ONE, bool, in_system_headers)                                                            \
    FIELD(ONE, GuardFunctionList, guard_functions)                                                 \
    FIELD(ONE, BufferList, buffers) /* read in place of the files of those paths */
STORED_STRUCT(Checks, CHECKS_FIELDS)

enum { FIRST_RUN = 1 };

/* What the driver knows of the work to come. */
typedef struct {
    uint64_t run;          /* within one, files are taken not to change */
    StringList next_files; /* the next units with the same flags that the worker may get */
} Outlook;

#define SKIPPED_LINES_FIELDS(FIELD)                                                                \
    FIELD(ONE, unsigned, first)                                                                    \
    FIELD(ONE, unsigned, last)                                                                     \
    FIELD(ONE, bool, has_neon)
STORED_STRUCT(SkippedLines, SKIPPED_LINES_FIELDS)

/* A file of the user's that the unit read. */
#define SOURCE_FILE_FIELDS(FIELD)                                                                  \
    FIELD(ONE, String, path)                                                                       \
    FIELD(MANY, SkippedLines, skipped) /* by #if, on every inclusion */
STORED_STRUCT(SourceFile, SOURCE_FILE_FIELDS)

/* A function or lambda that may use other intrinsics than the code around it. */
#define RETARGETED_FIELDS(FIELD)                                                                   \
    FIELD(ONE, String, name)                                                                       \
    FIELD(ONE, Span, extent)                                                                       \
    FIELD(ONE, FeatureSet, accepted)
STORED_STRUCT(Retargeted, RETARGETED_FIELDS)

STORED_LIST(RetargetedList, Retargeted)

#define CACHE_KEY_FIELDS(FIELD)                                                                    \
    FIELD(ONE, uint64_t, high)                                                                     \
    FIELD(ONE, uint64_t, low)
STORED_STRUCT(CacheKey, CACHE_KEY_FIELDS)

/* A unit's summaries in the codec's form, which is how a worker hands them over. */
#define PACKED_SUMMARIES_FIELDS(FIELD)                                                             \
    FIELD(ONE, size_t, size)                                                                       \
    FIELD(ONE, uint64_t, hash)                                                                     \
    FIELD(ONE, SsaBytes, bytes) /* none if they were left in the cache */                          \
    FIELD(ONE, CacheKey, entry)                                                                    \
    FIELD(ONE, bool, is_passing) /* the check was kept out of the cache */
STORED_STRUCT(PackedSummaries, PACKED_SUMMARIES_FIELDS)

PackedSummaries summaries_pack(Arena *arena, SummaryList functions);

/* A built file in a package, or a slice of a universal file. */
#define MEMBER_RESULT_FIELDS(FIELD)                                                                \
    FIELD(ONE, MaybeString, name)    /* NULL if it stands for the whole file */                    \
    FIELD(ONE, MaybeString, machine) /* "x86-64", if it is left out for that */                    \
    FIELD(ONE, Buffer, result)       /* or else its own Result, coded */
STORED_STRUCT(MemberResult, MEMBER_RESULT_FIELDS)

/* An instruction that nothing leads to, among bytes that count as unread. */
#define UNREACHED_USE_FIELDS(FIELD)                                                                \
    FIELD(ONE, String, place) /* "the code at 0x4a0" */                                            \
    FIELD(ONE, FeatureSet, features)                                                               \
    FIELD(ONE, bool, is_unknown) /* it may need any */
STORED_STRUCT(UnreachedUse, UNREACHED_USE_FIELDS)

#define RESULT_FIELDS(FIELD)                                                                       \
    FIELD(ONE, MaybeString, failure) /* why the unit is unchecked */                               \
    FIELD(ONE, bool, is_foreign)     /* the failure is that it is for another architecture */      \
    FIELD(ONE, bool, is_container)   /* its members take its place in the run */                   \
    FIELD(ONE, bool, is_linked)      /* a built library or program */                              \
    FIELD(MANY, MemberResult, members)                                                             \
    FIELD(ONE, FindingList, findings)                                                              \
    FIELD(ONE, size_t, instructions)                                                               \
    FIELD(ONE, size_t, calls)                                                                      \
    FIELD(ONE, ArchRef, arch) /* NULL if Clang refused the flags */                                \
    FIELD(ONE, MaybeString, triple)                                                                \
    FIELD(ONE, MaybeString, target_name)                                                           \
    FIELD(ONE, FeatureSet, enabled)                                                                \
    FIELD(ONE, FeatureSet, accepted)      /* whose intrinsics Clang takes under the flags alone */ \
    FIELD(ONE, FeatureSet, assembled_for) /* of a built file, only the steps of Cortex-M */        \
    FIELD(ONE, RetargetedList, retargeted) /* each before those inside it */                       \
    FIELD(MANY, SourceFile, files)                                                                 \
    FIELD(ONE, PackedSummaries, packed) /* in the driver, in place of the next */                  \
    FIELD(ONE, SummaryList, functions)                                                             \
    FIELD(ONE, UnreadList, unread)                                                                 \
    FIELD(MANY, UnreachedUse, unreached)                                                           \
    FIELD(ONE, bool, has_breaches)  /* one of its summaries has */                                 \
    FIELD(ONE, StringList, context) /* the libraries whose CPU tests it holds */                   \
    FIELD(ONE, StringList, notices) /* for standard error */
STORED_STRUCT(Result, RESULT_FIELDS)

STORED_LIST(ResultList, Result)

/* Notes what the driver must know of its summaries, which it does not unpack. */
void result_sum_up(Arena *arena, const char *file, Result *result);

#endif
