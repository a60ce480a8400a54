/* Why something is not known, or is assumed, in the words that the user reads. */
#ifndef NEONCHECK_SEMA_SOLVER_CAUSES_H
#define NEONCHECK_SEMA_SOLVER_CAUSES_H

#include "sema/solver/worlds.h"
#include "support/map.h"

#define CALL_THE_TEST "test the CPU where the kernel is chosen"
#define NAME_THE_TEST "name the function that tests the CPU under \"guard-functions\""

/* Each row is CAUSE(name, reason, remedy). An @ stands for the subject. */
#define CAUSE_KINDS(CAUSE)                                                                         \
    CAUSE(EXTERNAL_RESULT, "it depends on the result of @, which is not in this run",              \
          "add the file that defines @ or, if it tests the CPU, name it under "                    \
          "\"guard-functions\"")                                                                   \
    CAUSE(EXTERNAL_VARIABLE, "it depends on @, which is not defined in this run",                  \
          "add the file that defines @")                                                           \
    CAUSE(LIBRARY_RESULT, "it depends on the result of @, which neoncheck cannot follow",          \
          "keep the results of CPU tests in integers")                                             \
    CAUSE(LIBRARY_MEMBER, "it depends on @, which the C++ library sets",                           \
          "keep the results of CPU tests in integers")                                             \
    CAUSE(POINTER_RESULT, "it depends on the result of a call through a pointer in @",             \
          "call the test directly")                                                                \
    CAUSE(ARGUMENT, "it depends on an argument of @, whose callers are not in this run",           \
          "add the files that call @, or test the CPU in it")                                      \
    CAUSE(CALLBACK_ARGUMENT, "it depends on an argument of @, which is called through a pointer",  \
          "test the CPU in @")                                                                     \
    CAUSE(LEVEL, "it depends on a number that may have come from a test, by an unfollowed way",    \
          CALL_THE_TEST)                                                                           \
    CAUSE(MEMBER, "it depends on @, which only code outside this run sets", CALL_THE_TEST)         \
    CAUSE(ENVIRONMENT, "it is chosen by the environment or an option, with no test of the CPU",    \
          CALL_THE_TEST)                                                                           \
    CAUSE(FORCED, "it is chosen by what the user puts into @", CALL_THE_TEST)                      \
    CAUSE(NO_LIVE_CALLER, "no caller in this run gets there, but @ is exported",                   \
          "test the CPU in @, or make it static")                                                  \
    CAUSE(NO_CALLER, "nothing was found that leads to its code",                                   \
          "check a build that has its symbols")                                                    \
    CAUSE(UNLIFTED, "it depends on code that is too far from the CPU tests to be followed",        \
          "check the sources, or test the CPU nearer to the kernel")                               \
    CAUSE(SECONDARY, "it was followed no further, since its file has an error for the same CPUs",  \
          "mend the errors first; one flag of the compiler may be behind them all")                \
    CAUSE(NO_CODE, "@", "make Clang compile the file")                                             \
    CAUSE(UNSEEN_READER, "it is in @, whose readers are not in this run",                          \
          "add the files that read @")                                                             \
    CAUSE(OTHER_ROW, "it is in @, of which another row is given to code that is not followed",     \
          "give that code a copy of the row")                                                      \
    CAUSE(RUN_ON, "it may be in a row of @, whose end a stripped file does not tell",              \
          "check a build that has its symbols")                                                    \
    CAUSE(EARLY, "@ may be read before the CPU's answer is stored in it",                          \
          "give @ a first value that chooses the baseline's code")                                 \
    CAUSE(OVERWRITTEN, "@ is also set without a test, and the order of the stores is not known",   \
          "store only tested values in @")                                                         \
    CAUSE(COLD, "it depends on @, which is too many steps from a test to be followed",             \
          CALL_THE_TEST)                                                                           \
    CAUSE(ESCAPED, "it depends on @, whose address is kept where it is not followed",              \
          CALL_THE_TEST)                                                                           \
    CAUSE(UNFOLLOWED, "it depends on memory or arithmetic in @ that is not followed",              \
          CALL_THE_TEST)                                                                           \
    CAUSE(UNFOLLOWED_POINTER, "its address is kept in @ where it is not followed",                 \
          "take its address only under the test")                                                  \
    CAUSE(UNDEFINED, "it depends on a variable of @ that may not be set", "initialise it")         \
    CAUSE(RIVALS, "@ has several definitions, and it is not known which one is linked",            \
          "check the files of one program at a time")                                              \
    CAUSE(UNREAD, "it depends on @", NAME_THE_TEST)                                                \
    CAUSE(UNREADABLE, "@",                                                                         \
          "write the instructions so that the assembler of this Clang knows them")                 \
    CAUSE(MOVABLE, "the compiler may run the assembly in @ ahead of its test",                     \
          "make the asm statement volatile")                                                       \
    CAUSE(FAILURE, "it depends on what a variable holds if @ fails",                               \
          "set the variable to 0 before the call, or test the call's result")                      \
    CAUSE(JUMP, "it depends on a longjmp that may come back to @", CALL_THE_TEST)                  \
    CAUSE(CATCH, "it depends on whether a handler in @ takes the exception of a failed test",      \
          CALL_THE_TEST)                                                                           \
    CAUSE(SIGNAL, "it depends on a signal that @ catches", NAME_THE_TEST)                          \
    CAUSE(HANDLER, "it depends on a handler of SIGILL that is not followed",                       \
          "set the handler beside the sigsetjmp, and let it only call siglongjmp")                 \
    CAUSE(BLOCKED, "SIGILL may be blocked in @, as it is after an earlier probe failed",           \
          "use sigsetjmp(buffer, 1), which restores the mask")                                     \
    CAUSE(FOLDED, "it depends on a probe in @ that the compiler may fold or drop",                 \
          "write the probe's instruction in a volatile asm statement")                             \
    CAUSE(STATIC, "it depends on @, where a static program may keep HWCAP",                        \
          "check the sources, or a dynamically linked build")                                      \
    CAUSE(MODEL, "it depends on the model of the CPU, which @ reads", "test for the feature")      \
    CAUSE(MODEL_FIELD, "it depends on the model of the CPU, which @ reads",                        \
          "test for the feature")                                                                  \
    CAUSE(CPUINFO, "it depends on text from /proc/cpuinfo or /sys", NAME_THE_TEST)                 \
    CAUSE(CPUINFO_MIXED, "it depends on text that is made from /proc/cpuinfo or /sys",             \
          NAME_THE_TEST)                                                                           \
    CAUSE(CPUINFO_HANDLE, "it depends on the handle of /proc/cpuinfo", NAME_THE_TEST)              \
    CAUSE(AUXV_HANDLE, "it depends on the handle of /proc/self/auxv", NAME_THE_TEST)               \
    CAUSE(AUXV, "it depends on bytes from /proc/self/auxv", NAME_THE_TEST)                         \
    CAUSE(AUXV_KEY, "it depends on a key from /proc/self/auxv", NAME_THE_TEST)                     \
    CAUSE(AUXV_VALUE, "it depends on a value from /proc/self/auxv", NAME_THE_TEST)                 \
    CAUSE(BUDGET, "the program is too large to be followed within the solver's budget",            \
          "check one library at a time, or " NAME_THE_TEST)

typedef enum {
    CAUSE_NONE,
#define CAUSE_ENUMERATOR(name, reason, remedy) CAUSE_##name,
    CAUSE_KINDS(CAUSE_ENUMERATOR)
#undef CAUSE_ENUMERATOR
} CauseKind;

/* These mark what was read from the system. */
#define FIRST_RAW_CAUSE CAUSE_MODEL
#define LAST_RAW_CAUSE CAUSE_AUXV_VALUE

typedef struct Region Region;

typedef struct {
    CauseKind kind;
    const char *subject;
    Span span;         /* may have no file */
    Region *region;    /* that a further round could follow, or NULL */
    const void *place; /* tells it from others of its kind and subject, or NULL */
} Cause;

typedef struct {
    Arena *arena;
    LIST(Cause) all;
    Map known;
} Causes;

/* Causes with the same kind, region, place and pointer to their subject are one. */
CauseId cause_add(Causes *causes, Cause cause);
const Cause *cause_at(const Causes *causes, CauseId cause);
const char *cause_reason(Arena *arena, const Cause *cause);
const char *cause_remedy(Arena *arena, const Cause *cause);

#endif
