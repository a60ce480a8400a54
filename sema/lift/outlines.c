#include "sema/lift/outlines.h"

#include "sema/lift/lift.h"
#include "sema/lift/uses.h"
#include "sema/ssa/builder.h"

typedef struct {
    Linkage *linkage;
    FunctionSummary *summary;
    SsaBuilder builder;
    SsaType word;
} OutlineAtomic;

static OutlineAtomic outline_open(Linkage *linkage, Arena *scratch, FunctionSummary *summary) {
    OutlineAtomic outline = {linkage, summary, ssa_builder(scratch),
                             ssa_integer_type(linkage->code->images.items[0]->word_size * 8)};
    outline.builder.block = ssa_add_block(&outline.builder);
    return outline;
}

static void outline_close(OutlineAtomic *outline, SsaValue result) {
    ssa_append_list(&outline->builder, SSA_RETURN, SSA_NO_TYPE, 0, (SsaList){&result, 1});
    outline->summary->body = ssa_finish(&outline->builder, outline->linkage->code->arena);
    arena_close(outline->builder.arena);
}

static SsaValue add_address(OutlineAtomic *outline, Reference reference) {
    PUSH(outline->linkage->code->arena, outline->summary->references, reference);
    return ssa_append(&outline->builder, SSA_ADDRESS, outline->word,
                      (uint32_t)outline->summary->references.count - 1, 0, 0);
}

static SsaValue add_test(OutlineAtomic *outline, FeatureSet features) {
    Arena *arena = outline->builder.arena;
    const char *names = strings_join(arena, feature_names(arena, &arm_features, features), ",");
    return ssa_append(&outline->builder, SSA_TEST, ssa_integer_type(1),
                      ssa_add_name(&outline->builder, names), 0, 0);
}

/* Goes on in a block that runs only under the condition. Returns the block that follows. */
static uint32_t begin_if(OutlineAtomic *outline, SsaValue condition) {
    SsaBuilder *builder = &outline->builder;
    uint32_t from = builder->block;
    ssa_append(builder, SSA_BRANCH, SSA_NO_TYPE, condition, 0, 0);
    uint32_t inside = ssa_add_block(builder);
    uint32_t after = ssa_add_block(builder);
    ssa_add_edge(builder, from, inside);
    ssa_add_edge(builder, from, after);
    builder->block = inside;
    return after;
}

static void end_if(OutlineAtomic *outline, uint32_t after) {
    ssa_add_edge(&outline->builder, outline->builder.block, after);
    outline->builder.block = after;
}

void outline_uses(Linkage *linkage, const Procedure *procedure, FunctionSummary *summary) {
    enum { MOST_TOOLCHAIN_ARGUMENTS = 3 };
    Arena scratch = {0};
    OutlineAtomic outline = outline_open(linkage, &scratch, summary);
    SsaBuilder *builder = &outline.builder;
    InstructionList firsts = procedure->whole->firsts;
    EACH (instruction, firsts) {
        const Need *need = instruction->decoded->need;
        bool is_vouched =
            procedure->whole->is_toolchain && !need_is_met(need, procedure->image->arch->universal);
        uint32_t after =
            is_vouched ? begin_if(&outline, add_test(&outline, need->alternatives[0])) : 0;
        ssa_append(builder, SSA_USE, SSA_NO_TYPE, (uint32_t)summary->uses.count, 0, 0);
        PUSH(linkage->code->arena, summary->uses,
             instruction_use(linkage->code, procedure->image, instruction, need,
                             instructions_certain_features(firsts)));
        if (is_vouched) {
            end_if(&outline, after);
        }
    }
    SsaValue parameters[MOST_TOOLCHAIN_ARGUMENTS];
    uint32_t count = procedure->whole->is_toolchain ? MOST_TOOLCHAIN_ARGUMENTS : 0;
    for (uint32_t number = 0; number < count; number++) {
        parameters[number] = ssa_add_parameter(builder, outline.word, number);
    }
    builder->body.parameter_count = count;
    outline_close(&outline, ssa_append_list(builder, SSA_CLOBBER, outline.word, 0,
                                            (SsaList){parameters, count}));
}

static FeatureSet features_reached(const Procedure *procedure, unsigned depth) {
    FeatureSet features = procedure->whole->features;
    for (size_t index = 0; depth && index < procedure->whole->callees.count; index++) {
        features |= features_reached(procedure->whole->callees.items[index], depth - 1);
    }
    return features;
}

void outline_resolver(Linkage *linkage, const Procedure *resolver, FunctionSummary *summary) {
    Arena scratch = {0};
    OutlineAtomic outline = outline_open(linkage, &scratch, summary);
    EACH (callee, resolver->callees) {
        FeatureSet features = features_reached(*callee, 1) & ~resolver->image->arch->universal;
        if (features && linkage->links[(*callee)->whole->number].is_lifted) {
            uint32_t after = begin_if(&outline, add_test(&outline, features));
            SsaValue address = add_address(
                &outline, procedure_reference(linkage, *callee, REFERENCE_ADDRESS, summary->span));
            ssa_append_list(&outline.builder, SSA_RETURN, SSA_NO_TYPE, 0, (SsaList){&address, 1});
            outline.builder.block = after;
        }
    }
    outline_close(&outline, 0);
}

static void add_write(OutlineAtomic *outline, const UnliftedWrite *write, SsaValue anything) {
    SsaBuilder *builder = &outline->builder;
    SsaValue address = add_address(
        outline, (Reference){REFERENCE_VARIABLE, write->symbol, NULL, outline->summary->span});
    ssa_draft(builder, address)->b = write->offset;
    if (write->size) {
        ssa_append(builder, SSA_FILL, SSA_NO_TYPE, address, anything,
                   ssa_add_constant(builder, outline->word, write->size));
    } else {
        ssa_append_list(builder, SSA_CLOBBER, outline->word, 0,
                        (SsaList){(SsaValue[]){address, anything}, 2});
    }
}

void outline_unlifted(Linkage *linkage, ProcedureList callees, FunctionSummary *summary) {
    enum { ARGUMENTS = 8 };
    Arena scratch = {0};
    OutlineAtomic outline = outline_open(linkage, &scratch, summary);
    SsaValue anything[ARGUMENTS];
    for (size_t index = 0; index < ARGUMENTS; index++) {
        anything[index] =
            index
                ? anything[0]
                : add_address(&outline, (Reference){REFERENCE_UNREAD, "the work of " UNLIFTED_CODE,
                                                    NULL, summary->span});
    }
    EACH (callee, callees) {
        uint32_t after = begin_if(&outline, anything[0]);
        SsaValue address = add_address(
            &outline, procedure_reference(linkage, *callee, REFERENCE_CALL, summary->span));
        ssa_append_list(&outline.builder, SSA_CALL, outline.word, address,
                        (SsaList){anything, ARGUMENTS});
        ssa_append_list(&outline.builder, SSA_RETURN, SSA_NO_TYPE, 0, (SsaList){0});
        outline.builder.block = after;
    }
    EACH (write, linkage->unlifted_writes) {
        add_write(&outline, write, anything[0]);
    }
    outline_close(&outline, 0);
}
