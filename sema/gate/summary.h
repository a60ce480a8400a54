/* What the feature gate and the inventory keep of a function or a variable, in plain data. */
#ifndef NEONCHECK_SEMA_GATE_SUMMARY_H
#define NEONCHECK_SEMA_GATE_SUMMARY_H

#include "sema/finding.h"
#include "sema/ssa/ssa.h"

/* The first of a function's calls of one intrinsic, or the first of one instruction. */
#define FEATURE_USE_FIELDS(FIELD)                                                                  \
    FIELD(ONE, String, intrinsic) /* or the instruction */                                         \
    FIELD(ONE, FeatureSet, features)                                                               \
    FIELD(MANY, FeatureSet, alternatives) /* other sets, any of which would do as well */          \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, MaybeString, where) /* "at 0x4a0", if the span does not show the place */           \
    FIELD(ONE, bool, is_certain)   /* every run of its outlined function gets there */             \
    FIELD(ONE, bool, is_instruction)                                                               \
    FIELD(ONE, bool, is_requested) /* the code asks for the features itself, as .arch does */
STORED_STRUCT(FeatureUse, FEATURE_USE_FIELDS)

typedef enum {
    REFERENCE_CALL,
    REFERENCE_ADDRESS, /* of a function */
    REFERENCE_VARIABLE,
    REFERENCE_LIBRARY,  /* a function that only a system header or the compiler declares */
    REFERENCE_UNLIFTED, /* a function of a built file that has no summary */
    REFERENCE_UNREAD    /* the symbol describes a value that could not be read */
} ReferenceKind;
STORED_ENUM(ReferenceKind, REFERENCE_UNREAD)

/* One place that names a function or a variable. The unit's own definition comes before others. */
#define REFERENCE_FIELDS(FIELD)                                                                    \
    FIELD(ONE, ReferenceKind, kind)                                                                \
    FIELD(ONE, String, symbol)                                                                     \
    FIELD(ONE, MaybeString, name) /* for people, if the symbol is not */                           \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, bool, is_test)             /* a guard function, or a library's test */              \
    FIELD(ONE, bool, is_certain)          /* as in FeatureUse */                                   \
    FIELD(ONE, uint8_t, narrow_arguments) /* bit n: its prototype puts at most 32 bits in xn */
STORED_STRUCT(Reference, REFERENCE_FIELDS)

static inline const char *reference_name(const Reference *reference) {
    return reference->name ? reference->name : reference->symbol;
}

typedef enum {
    BREACH_LOST,          /* it returns with registers changed that it must preserve */
    BREACH_RESERVED,      /* it writes the platform's register */
    BREACH_FRAME_POINTER, /* it uses x29 for something else, where that must hold a frame */
    BREACH_MISALIGNED,    /* it uses a stack pointer that is `detail` bytes off */
    BREACH_BELOW_STACK,   /* it stores `detail` bytes below the stack pointer */
    BREACH_UNPROBED,      /* it skips `detail` bytes of the stack, and so its guard page */
    BREACH_STREAMING,     /* it returns in streaming mode */
    BREACH_UNREAD         /* it has too many paths to follow */
} BreachKind;
STORED_ENUM(BreachKind, BREACH_UNREAD)

/* The first instruction with which hand-written code departs from the calling convention. */
#define BREACH_FIELDS(FIELD)                                                                       \
    FIELD(ONE, BreachKind, kind)                                                                   \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, String, mnemonic)                                                                   \
    FIELD(ONE, MaybeString, where)                                                                 \
    FIELD(ONE, StringList, registers)                                                              \
    FIELD(ONE, MaybeString, detail)                                                                \
    FIELD(ONE, bool, is_of_helper) /* its own file shows the function to be one */
STORED_STRUCT(Breach, BREACH_FIELDS)

/* The instruction with which hand-written code relies on all 64 bits of an argument's register. */
#define WIDE_USE_FIELDS(FIELD)                                                                     \
    FIELD(ONE, unsigned, number) /* of the register */                                             \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, MaybeString, where)
STORED_STRUCT(WideUse, WIDE_USE_FIELDS)

typedef enum {
    SUMMARY_FUNCTION,
    SUMMARY_VARIABLE,
    SUMMARY_CONSTANT /* a variable that nothing else writes */
} SummaryKind;
STORED_ENUM(SummaryKind, SUMMARY_CONSTANT)

/* A function without blocks may run all its uses and references on any CPU, and what it returns is
 * unread. */
#define FUNCTION_SUMMARY_FIELDS(FIELD)                                                             \
    FIELD(ONE, SummaryKind, kind)                                                                  \
    FIELD(ONE, String, symbol)      /* the linker's, without Mach-O's underscore */                \
    FIELD(ONE, StringList, aliases) /* its other symbols */                                        \
    FIELD(ONE, String, name)        /* qualified; a lambda has its function's */                   \
    FIELD(ONE, Span, span)                                                                         \
    FIELD(ONE, FeatureSet, enabled)     /* what the compiler may use in it */                      \
    FIELD(ONE, MaybeString, unreadable) /* why it may need more: "it has 2 unknown opcodes" */     \
    FIELD(ONE, bool, has_target_attribute)                                                         \
    FIELD(ONE, bool, is_machine_code)      /* C that calls it answers for all that it needs */     \
    FIELD(ONE, bool, is_built)             /* machine code of a built file */                      \
    FIELD(ONE, bool, is_of_static_program) /* which finds HWCAP on its stack, unseen */            \
    FIELD(ONE, bool, may_be_chosen) /* a built function whose near users may test the CPU */       \
    FIELD(ONE, bool,                                                                               \
          is_chooser) /* a built function that chooses kernels, in a file with no test */          \
    FIELD(ONE, bool, compares_arguments) /* an outline, before what is certain in it */            \
    FIELD(ONE, bool, is_hand_written)    /* machine code that no compiler made */                  \
    FIELD(ONE, bool, is_multiversioned)                                                            \
    FIELD(ONE, bool, has_assembly)     /* that was not read */                                     \
    FIELD(ONE, bool, is_shared)        /* other units link to it */                                \
    FIELD(ONE, bool, is_exported)      /* code that we do not see may call it by name */           \
    FIELD(ONE, bool, is_exported_test) /* of a built file, whose result tells of the CPU */        \
    FIELD(ONE, bool, is_hidden)        /* its library keeps it to itself */                        \
    FIELD(ONE, bool, is_discardable)   /* it is compiled only if the unit refers to it */          \
    FIELD(ONE, bool, is_mergeable)     /* the linker keeps one of all units' copies */             \
    FIELD(ONE, bool, is_never_inlined)                                                             \
    FIELD(ONE, bool, has_loop)                                                                     \
    FIELD(ONE, bool, is_weak)  /* a strong definition replaces it */                               \
    FIELD(ONE, bool, is_ifunc) /* references[0] is its resolver, and it has no body */             \
    FIELD(ONE, bool, is_variadic)                                                                  \
    FIELD(ONE, bool, runs_at_exit)                                                                 \
    FIELD(ONE, unsigned, start_order) /* among those of its unit that run at start */              \
    FIELD(ONE, FeatureSet, emittable) /* those enabled that its code gives a compiler cause for */ \
    FIELD(ONE, uint64_t, address)     /* of a linked file's data, and else 0 */                    \
    FIELD(ONE, SsaBody, body)                                                                      \
    FIELD(ONE, bool, runs_at_start)                                                                \
    FIELD(MANY, FeatureUse, uses)                                                                  \
    FIELD(MANY, Reference, references)                                                             \
    FIELD(MANY, Breach, breaches)                                                                  \
    FIELD(MANY, WideUse, wide_uses)
STORED_STRUCT(FunctionSummary, FUNCTION_SUMMARY_FIELDS)

STORED_LIST(SummaryList, FunctionSummary)

/* A function of a built file that was only scanned. It may hold a test, and write any variable. */
static inline bool is_outlined(const FunctionSummary *summary) {
    return summary->is_built && summary->kind == SUMMARY_FUNCTION && !summary->is_ifunc &&
           !summary->body.blocks.count;
}

/* A project's own run-time test: when the function returns true, the features are present. */
#define GUARD_FUNCTION_FIELDS(FIELD)                                                               \
    FIELD(ONE, String, pattern)                                                                    \
    FIELD(ONE, NamedFeatures, features)
STORED_STRUCT(GuardFunction, GUARD_FUNCTION_FIELDS)

STORED_LIST(GuardFunctionList, GuardFunction)

#endif
