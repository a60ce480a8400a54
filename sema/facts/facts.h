/* What one pass over a unit found, in plain data. Nothing here leads to libclang. */
#ifndef NEONCHECK_SEMA_FACTS_FACTS_H
#define NEONCHECK_SEMA_FACTS_FACTS_H

#include "sema/facts/types.h"
#include "sema/source/diagnostics.h"
#include "sema/source/directives.h"
#include "sema/source/edits.h"
#include "sema/target/pass.h"

typedef struct Function {
    const char *name;

    Place place;
    FunctionTarget target;
    StringList gcc_pragmas; /* the texts of the #pragma GCC target lines in force */
    bool is_template;       /* as written, with its parameters still open */

    const struct Function *instantiation; /* itself, or the instantiation around it, or NULL */
} Function;

/* Where a finding goes. */
typedef struct {
    Place place;
    const Function *function; /* NULL outside functions */
    const char *intrinsic;
    unsigned occurrence;   /* the calls of it that the macro at that place has made before */
    const NoteList *route; /* from a call in a system header back to `place`, or NULL */
} Site;

typedef enum { CONSTANT_UNKNOWN, CONSTANT_YES, CONSTANT_NO } Constancy;

/* What a pointer is known to point into. */
typedef struct {
    const char *name;       /* NULL if it has none */
    long long size, offset; /* in bytes; the size is 0 if it is unknown */
    Place declaration;
} Object;

/* A pointer whose type claims more alignment, in bytes, than the one that it was cast from. */
typedef struct {
    unsigned claimed, known;
    const char *source; /* the type that the other points at */
} Promise;

typedef struct {
    const ValueType *type;  /* before implicit conversions */
    bool has_disputed_type; /* compilers differ on it, as on `signed_vector + unsigned_vector` */
    /* Only for an immediate, or a number in the place of a pointer: */
    Constancy constancy;
    long long value;
    bool is_const_variable; /* it folds to a number, but C does not count it as constant */
    /* Only for a load's or store's pointer: */
    Object object;
    const PassedValue *operand; /* only for a family that judges these, and if its type is known */
    Promise promise;            /* read only on 32-bit Arm */
} Argument;

/* What SME's keywords say of a function. */
typedef struct {
    Mode mode;         /* of its body */
    Mode callers_mode; /* differs for __arm_locally_streaming */
    unsigned state;    /* USES_ZA and USES_ZT0, for each that it shares or makes */
} FunctionMode;

typedef struct Call {
    const Callee *callee;
    const char *name;
    Span span;
    Site site;

    LIST(Argument) arguments;
    FeatureSet needs;
    bool needs_unknown; /* its record also names a feature that we do not know */
    FunctionMode around;
    ModeVerdict verdict;
    bool is_declared;
    bool is_outside_body; /* in a signature or a global's initialiser; known for macros only */
    bool is_judged;       /* it has a signature and as many arguments as that asks for */
    bool has_pack;        /* a parameter pack hides the number of arguments */
    bool is_emitted;      /* false in a dead branch, in sizeof and the like */
} Call;

/* A value around which a fix could put a call. */
typedef struct {
    Excerpt text; /* without a source unless an edit there changes that value only */
    bool is_safe;
} Wrappable;

/* An implicit conversion between NEON vector types, outside the arguments of intrinsics. */
typedef struct {
    Site site;
    Wrappable value;
    VectorType from, to;
} Conversion;

typedef enum {
    EXTENSION_BRACES,
    EXTENSION_SUBSCRIPT,
    EXTENSION_OPERATOR,
    EXTENSION_CAST
} ExtensionKind;

/* GNU vector syntax, spelt as a call of an intrinsic. */
typedef struct {
    const char *intrinsic; /* NULL if no single one does the job */
    Edits edits;           /* none if the code cannot be edited */
    bool is_safe;
} Rewrite;

/* A use of GNU C's vector syntax on a NEON type. */
typedef struct {
    Site site;
    ExtensionKind kind;
    VectorType type;
    Excerpt whole;
    const char *symbol;   /* of an operator */
    bool only_clears;     /* braces that are {} or {0} */
    bool has_equal_lanes; /* braces that give each lane the same value */
    bool is_packed;       /* braces that hold 64-bit integers, no more than fit the vector */
    bool is_plain_cast;   /* between two vectors, and not a reinterpret_cast */
    Rewrite rewrite;
} Extension;

typedef struct {
    Site site;
    const char *name;
    bool is_declared;
} TypeUse;

/* An overload or specialisation that differs from an earlier one only in NEON types of a width. */
typedef struct {
    Site site;
    const char *name;
    Place earlier;
} Twin;

/* A call of an always_inline function, where it or its caller has a target of its own. */
typedef struct {
    Site site;
    const Function *callee;
    bool is_emitted;
} InlineCall;

/* A call of an always_inline function whose code cannot run in its caller's mode. */
typedef struct {
    Site site;
    Mode mode; /* the caller's */
    const char *callee;
    Site forbidden; /* the call inside it; blank if it is a streaming function */
} Inlining;

typedef struct {
    bool is_cpp;
    UserFileList files;
    InclusionList inclusions;
    DiagnosticList diagnostics;

    LIST(const Function *) functions;
    LIST(const Call *) calls;
    LIST(const Call *) unjudged; /* of the families that the model of this compiler lacks */
    LIST(Conversion) conversions;
    LIST(Extension) extensions;
    LIST(TypeUse) type_uses;
    LIST(InlineCall) inline_calls;
    LIST(Site) redefinitions;
    LIST(Inlining) inlinings;
    /* These two are read only in a pass as MSVC. */
    LIST(Twin) twins;
    LIST(Site) addresses; /* of intrinsics that are named and not called */
} Facts;

#endif
