#include "sema/lower/emittable.h"

#include "builtins/arch/arm/features.h"
#include "builtins/families/family.h"
#include "sema/ssa/graph.h"
#include "support/map.h"
#include "support/text.h"

#define FOR_ATOMICS                                                                                \
    (FEATURE_BIT(LSE) | FEATURE_BIT(LSE128) | FEATURE_BIT(RCPC) | FEATURE_BIT(RCPC_IMMO) |         \
     FEATURE_BIT(RCPC3) | FEATURE_BIT(LSFE))
#define FOR_DIVISION (FEATURE_BIT(HWDIV) | FEATURE_BIT(HWDIV_ARM))
#define FOR_BLOCKS (FEATURE_BIT(MOPS) | FEATURE_BIT(NEON))
#define FOR_INTEGERS (FEATURE_BIT(CSSC) | FEATURE_BIT(CMPBR))
#define FOR_HALVES (FEATURE_BIT(FULLFP16) | FEATURE_BIT(FP16FML) | FEATURE_BIT(BF16))
#define FOR_ROUNDING FEATURE_BIT(V8_5A)
#define FOR_FLOATS (FEATURE_BIT(V8_3A) | FEATURE_BIT(FAMINMAX))
#define FOR_SUMS (FEATURE_BIT(DOTPROD) | FEATURE_BIT(I8MM))
/* All others are for any work on vectors, except that only intrinsics give v8.1a's sqrdmlah. */
#define FOR_WORK                                                                                   \
    (~(FOR_ATOMICS | FOR_DIVISION | FOR_HALVES | FOR_ROUNDING | FOR_FLOATS | FOR_SUMS |            \
       FEATURE_BIT(V8_1A)))

/* So many stores in one block may be joined into a vector's. */
enum { FEWEST_JOINED = 4 };

typedef struct FeatureUser {
    FunctionSummary *summary;
    FeatureSet features;
    bool widens_bytes;
    LIST(struct FeatureUser *) callers; /* that it may be inlined into */
} FeatureUser;

/* The first operand of that kind and, unless it is 0, that width. NULL if it has none. */
static const SsaInstruction *operand_like(const SsaBody *body, const SsaInstruction *instruction,
                                          SsaKind kind, unsigned bits) {
    for (size_t index = 0; index < ssa_operand_count(instruction); index++) {
        const SsaInstruction *operand = ssa_at(body, ssa_operand(body, instruction, index));
        if (operand->type.kind == kind && (!bits || operand->type.bits == bits)) {
            return operand;
        }
    }
    return NULL;
}

/* A dot product adds up bytes, or the counts of their bits. */
static bool widens_bytes(const SsaBody *body, const SsaInstruction *instruction) {
    if (instruction->opcode == SSA_AND) {
        const SsaInstruction *mask = ssa_at(body, instruction->b);
        return mask->opcode == SSA_CONSTANT && ssa_constant(mask) == UINT8_MAX;
    }
    bool is_intrinsic = instruction->opcode == SSA_INTRINSIC;
    if (is_intrinsic && starts_with(body->names.items[instruction->a], "llvm.ctpop")) {
        return true;
    }
    return (is_intrinsic || instruction->opcode == SSA_CONVERT) && instruction->type.bits > 8 &&
           operand_like(body, instruction, SSA_INTEGER, 8);
}

/* frint32z stands for a conversion to an integer and back. */
static FeatureSet cause_in_floats(const SsaBody *body, const SsaInstruction *instruction) {
    bool is_float = instruction->type.kind == SSA_FLOAT;
    const SsaInstruction *integer = is_float && ssa_operand_count(instruction) == 1
                                        ? operand_like(body, instruction, SSA_INTEGER, 0)
                                        : NULL;
    bool has_half = (is_float && instruction->type.bits == 16) ||
                    operand_like(body, instruction, SSA_FLOAT, 16);
    return (is_float ? FOR_FLOATS : 0) | (has_half ? FOR_HALVES : 0) |
           (integer && operand_like(body, integer, SSA_FLOAT, 0) ? FOR_ROUNDING : 0);
}

static FeatureSet cause_of(const SsaBody *body, const SsaInstruction *instruction) {
    bool is_wide = instruction->type.lanes || instruction->type.kind == SSA_FLOAT;
    switch (instruction->opcode) {
    case SSA_CALL:
    case SSA_RESULT:
    case SSA_PARAMETER:
    case SSA_CONSTANT:
    case SSA_UNDEFINED:
    case SSA_PHI:
        return 0;
    case SSA_COPY:
    case SSA_FILL:
        return FOR_BLOCKS;
    case SSA_DIVIDE:
    case SSA_REMAINDER:
        return FOR_DIVISION | (is_wide ? FOR_WORK : 0);
    case SSA_SELECT:
    case SSA_TRAILING_ZEROS:
        return is_wide ? FOR_WORK : FOR_INTEGERS;
    case SSA_INTRINSIC:
        if (family_of_name(&arch_aarch64, body->names.items[instruction->a]) == &family_acle) {
            return 0; /* it is one scalar instruction, whose own need is a use */
        }
        if (starts_with(body->names.items[instruction->a], "llvm.") && !is_wide) {
            return FOR_INTEGERS;
        }
        return FOR_WORK;
    default:
        return is_wide ? FOR_WORK : 0;
    }
}

static FeatureUser *callee_of(const Map *causes, const FunctionSummary *summary,
                              const SsaInstruction *call) {
    const SsaInstruction *address = ssa_at(&summary->body, call->a);
    FeatureUser *callee = address->opcode == SSA_ADDRESS
                              ? map_get(causes, summary->references.items[address->a].symbol)
                              : NULL;
    return callee && !callee->summary->is_never_inlined &&
                   !(callee->summary->enabled & ~summary->enabled)
               ? callee
               : NULL;
}

/* A loop is vectorised only if it counts, which those within assembly do not, and if it makes no
 * call that stays one. */
static void find_causes(Arena *arena, const Map *causes, FeatureUser *cause) {
    FunctionSummary *summary = cause->summary;
    const SsaBody *body = &summary->body;
    Arena scratch = {0};
    Graph graph = graph_of(&scratch, body);
    bool *calls_out = NEW_ARRAY(&scratch, bool, body->blocks.count);
    bool *counts = NEW_ARRAY(&scratch, bool, body->blocks.count);
    for (uint32_t number = 0; number < body->blocks.count; number++) {
        const SsaBlock *block = &body->blocks.items[number];
        uint32_t loop = graph.nodes[number].loop;
        unsigned stores = 0;
        for (SsaValue value = block->first; value < block->last; value++) {
            const SsaInstruction *instruction = ssa_at(body, value);
            FeatureUser *callee =
                instruction->opcode == SSA_CALL ? callee_of(causes, summary, instruction) : NULL;
            if (callee && (!callee->callers.count || LAST(callee->callers) != cause)) {
                PUSH(arena, callee->callers, cause);
            } else if (!callee && instruction->opcode == SSA_CALL && loop != NO_BLOCK) {
                calls_out[loop] |= loop == number || graph.nodes[loop].post_dominator == number ||
                                   graph.nodes[number].dominator == loop;
            }
            if (loop != NO_BLOCK &&
                (instruction->opcode == SSA_ADD || instruction->opcode == SSA_SUBTRACT || callee)) {
                counts[loop] = true;
            }
            cause->widens_bytes |= widens_bytes(body, instruction);
            FeatureSet features = cause_of(body, instruction);
            cause->features |= features ? features | cause_in_floats(body, instruction) : 0;
            stores += instruction->opcode == SSA_STORE && instruction->type.kind == SSA_INTEGER &&
                      ssa_at(body, instruction->b)->opcode != SSA_CONSTANT &&
                      !(instruction->flags & SSA_VOLATILE);
        }
        cause->features |= stores >= FEWEST_JOINED ? FOR_WORK : 0;
        if (loop != NO_BLOCK) {
            summary->has_loop = true;
        }
    }
    for (uint32_t number = 0; number < body->blocks.count; number++) {
        cause->features |= counts[number] && !calls_out[number] ? FOR_WORK : 0;
    }
    arena_close(&scratch);
}

void find_emittable(const Arch *arch, SummaryList summaries) {
    Arena arena = {0};
    Map causes = {0};
    LIST(FeatureUser *) pending = {0};
    EACH (summary, summaries) {
        if (summary->body.blocks.count) {
            FeatureUser *cause = NEW(&arena, FeatureUser);
            /* The lowering has left there what the function's atomic operations may use. */
            *cause = (FeatureUser){summary, summary->emittable ? FOR_ATOMICS : 0};
            map_put(&arena, &causes, summary->symbol, cause);
            PUSH(&arena, pending, cause);
        }
    }
    EACH (cause, pending) {
        find_causes(&arena, &causes, *cause);
    }
    while (pending.count) {
        FeatureUser *cause = pending.items[--pending.count];
        FunctionSummary *summary = cause->summary;
        bool may_sum = cause->widens_bytes && (cause->features & FOR_WORK) == FOR_WORK;
        summary->emittable = arch->features == &arm_features
                                 ? summary->enabled & (cause->features | (may_sum ? FOR_SUMS : 0))
                                 : summary->enabled;
        EACH (caller, cause->callers) {
            if (cause->features & ~(*caller)->features ||
                cause->widens_bytes > (*caller)->widens_bytes) {
                (*caller)->widens_bytes |= cause->widens_bytes;
                (*caller)->features |= cause->features;
                PUSH(&arena, pending, *caller);
            }
        }
    }
    arena_close(&arena);
}
