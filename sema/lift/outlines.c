#include "sema/lift/outlines.h"

#include "sema/lift/lift.h"
#include "sema/lift/uses.h"
#include "sema/ssa/builder.h"

typedef struct {
    Linkage *linkage;
    FunctionSummary *summary;
    SsaBuilder builder;
    SsaType word;
} BodySketch;

static BodySketch outline_open(Linkage *linkage, Arena *scratch, FunctionSummary *summary) {
    BodySketch outline = {linkage, summary, ssa_builder(scratch),
                          ssa_integer_type(linkage->code->images.items[0]->word_size * 8)};
    outline.builder.block = ssa_add_block(&outline.builder);
    return outline;
}

static void outline_close(BodySketch *outline, SsaValue result) {
    ssa_append_list(&outline->builder, SSA_RETURN, SSA_NO_TYPE, 0, (SsaList){&result, 1});
    outline->summary->body = ssa_finish(&outline->builder, outline->linkage->code->arena);
    arena_close(outline->builder.arena);
}

static SsaValue add_address(BodySketch *outline, Reference reference) {
    PUSH(outline->linkage->code->arena, outline->summary->references, reference);
    return ssa_append(&outline->builder, SSA_ADDRESS, outline->word,
                      (uint32_t)outline->summary->references.count - 1, 0, 0);
}

static SsaValue add_test(BodySketch *outline, FeatureSet features) {
    Arena *arena = outline->builder.arena;
    const char *names = strings_join(arena, feature_names(arena, &arm_features, features), ",");
    return ssa_append(&outline->builder, SSA_TEST, ssa_integer_type(1),
                      ssa_add_name(&outline->builder, names), 0, 0);
}

/* Goes on in a block that runs only under the condition. Returns the block that follows. */
static uint32_t begin_if(BodySketch *outline, SsaValue condition) {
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

static void end_if(BodySketch *outline, uint32_t after) {
    ssa_add_edge(&outline->builder, outline->builder.block, after);
    outline->builder.block = after;
}

static FeatureUse first_use(const Linkage *linkage, const Procedure *procedure,
                            const Instruction *first) {
    return instruction_use(linkage->code, procedure->image, first, first->decoded->need,
                           instructions_certain_features(procedure->whole->firsts));
}

void outline_procedure(Linkage *linkage, const Procedure *procedure, FunctionSummary *summary) {
    Arena *arena = linkage->code->arena;
    bool is_named = detail_of(linkage, procedure) == DETAIL_OUTLINED;
    EACH (first, procedure->firsts) {
        FeatureUse use = first_use(linkage, procedure, first);
        /* One that nothing names needs only what the whole file is compiled for. */
        use.is_certain = !is_named || openly_runs(procedure, first->address);
        PUSH(arena, summary->uses, use);
    }
    summary->compares_arguments = procedure->open_end > procedure->straight_end;
    if (procedure->has_unknown_words) {
        summary->unreadable = "some of its instructions could not be decoded";
    }
    EACH (each, is_named ? procedure->callees : (ProcedureList){0}) {
        Procedure *callee = *each;
        if (link_of(linkage, callee)->leads_to_extension &&
            detail_of(linkage, callee) != DETAIL_NONE) {
            Reference reference = procedure_reference(
                linkage, callee, callee->is_taken ? REFERENCE_ADDRESS : REFERENCE_CALL,
                summary->span);
            reference.is_certain = callee == procedure->first_callee && !procedure->parts.count;
            PUSH(arena, summary->references, reference);
        }
    }
}

void outline_dead(Linkage *linkage, const Procedure *procedure, FunctionSummary *summary) {
    Arena scratch = {0};
    BodySketch outline = outline_open(linkage, &scratch, summary);
    EACH (first, procedure->firsts) {
        PUSH(linkage->code->arena, summary->uses, first_use(linkage, procedure, first));
    }
    outline_close(&outline, 0);
}

void outline_toolchain(Linkage *linkage, const Procedure *procedure, FunctionSummary *summary) {
    enum { MOST_TOOLCHAIN_ARGUMENTS = 3 };
    Arena scratch = {0};
    BodySketch outline = outline_open(linkage, &scratch, summary);
    SsaBuilder *builder = &outline.builder;
    EACH (instruction, procedure->whole->firsts) {
        const Need *need = instruction->decoded->need;
        bool is_vouched = !need_is_met(need, procedure->image->arch->universal);
        uint32_t after =
            is_vouched ? begin_if(&outline, add_test(&outline, need->alternatives[0])) : 0;
        ssa_append(builder, SSA_USE, SSA_NO_TYPE, (uint32_t)summary->uses.count, 0, 0);
        PUSH(linkage->code->arena, summary->uses, first_use(linkage, procedure, instruction));
        if (is_vouched) {
            end_if(&outline, after);
        }
    }
    SsaValue parameters[MOST_TOOLCHAIN_ARGUMENTS];
    for (uint32_t number = 0; number < COUNT_OF(parameters); number++) {
        parameters[number] = ssa_add_parameter(builder, outline.word, number);
    }
    builder->body.parameter_count = COUNT_OF(parameters);
    outline_close(&outline, ssa_append_list(builder, SSA_CLOBBER, outline.word, 0,
                                            (SsaList){parameters, COUNT_OF(parameters)}));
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
    BodySketch outline = outline_open(linkage, &scratch, summary);
    EACH (callee, resolver->callees) {
        FeatureSet features = features_reached(*callee, 1) & ~resolver->image->arch->universal;
        if (features && detail_of(linkage, *callee) != DETAIL_NONE) {
            uint32_t after = begin_if(&outline, add_test(&outline, features));
            SsaValue address = add_address(
                &outline, procedure_reference(linkage, *callee, REFERENCE_ADDRESS, summary->span));
            ssa_append_list(&outline.builder, SSA_RETURN, SSA_NO_TYPE, 0, (SsaList){&address, 1});
            outline.builder.block = after;
        }
    }
    outline_close(&outline, 0);
}

static SsaValue add_anything(BodySketch *outline) {
    return add_address(outline, (Reference){REFERENCE_UNREAD, "the work of " UNLIFTED_CODE, NULL,
                                            outline->summary->span});
}

static void add_access(BodySketch *outline, const UnliftedAccess *access, SsaValue anything) {
    SsaBuilder *builder = &outline->builder;
    SsaValue address = add_address(
        outline, (Reference){REFERENCE_VARIABLE, access->symbol, NULL, outline->summary->span});
    ssa_draft(builder, address)->b = access->offset;
    if (access->kind == MENTION_STORE) {
        ssa_append(builder, SSA_FILL, SSA_NO_TYPE, address, anything,
                   ssa_add_constant(builder, outline->word, access->size));
        return;
    }
    SsaValue pointer = access->kind == MENTION_LOAD
                           ? ssa_append(builder, SSA_LOAD, outline->word, address, 0, 0)
                           : address;
    ssa_append_list(builder, SSA_CLOBBER, outline->word, 0,
                    (SsaList){(SsaValue[]){pointer, anything}, 2});
}

void outline_accesses(Linkage *linkage, bool are_loads, FunctionSummary *summary) {
    Arena scratch = {0};
    BodySketch outline = outline_open(linkage, &scratch, summary);
    SsaValue anything = add_anything(&outline);
    uint32_t after = begin_if(&outline, add_anything(&outline));
    EACH (access, linkage->unlifted_accesses) {
        if ((access->kind == MENTION_LOAD) == are_loads) {
            add_access(&outline, access, anything);
        }
    }
    end_if(&outline, after);
    outline_close(&outline, 0);
}

void outline_struct_stores(Linkage *linkage, StructWords words, FunctionSummary *summary) {
    Arena scratch = {0};
    BodySketch outline = outline_open(linkage, &scratch, summary);
    SsaBuilder *builder = &outline.builder;
    SsaValue object = ssa_add_parameter(builder, outline.word, 0);
    builder->body.parameter_count = 1;
    EACH (word, words) {
        SsaValue offset = ssa_add_constant(builder, outline.word, (uint64_t)word->offset);
        ssa_append(builder, SSA_STORE, ssa_integer_type(word->bits),
                   ssa_append(builder, SSA_ADD, outline.word, object, offset, 0), 0, 0);
    }
    outline_close(&outline, 0);
}
