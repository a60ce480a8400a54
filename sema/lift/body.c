#include "sema/lift/body.h"

#include "sema/disassembly/toolchain.h"
#include "sema/lift/arguments.h"
#include "sema/lift/conditions.h"
#include "sema/lift/jump_tables.h"
#include "sema/lift/lift.h"
#include "sema/lift/liveness.h"
#include "sema/lift/uses.h"
#include "sema/ssa/builder.h"

typedef struct {
    Need need;
    uint32_t last_block; /* that has it, plus one */
} UseSeen;

typedef struct {
    Linkage *linkage;
    const Procedure *procedure;
    FunctionSummary *summary;
    Ops *ops;
    SsaBuilder builder;
    uint8_t *marks;     /* by op */
    SsaValue *values;   /* likewise */
    uint32_t *numbers;  /* of the region's blocks in the body */
    SsaValue stack;     /* the part of the frame that was not promoted */
    int64_t stack_base; /* where that starts */
    LIST(UseSeen) uses;
    uint32_t arguments_read; /* by register */
    StreamingMode entry_mode;
    Map named; /* the procedures that it refers to */
} BodyWriter;

static SsaType word_type(const BodyWriter *writer) {
    return ssa_integer_type(writer->ops->word_bits);
}

static Span span_of(const BodyWriter *writer, const Instruction *at) {
    const MachineCode *code = writer->linkage->code;
    return at ? code->locate(code->context, writer->ops->image, at->section, at->address)
              : writer->summary->span;
}

static SsaValue add_address(BodyWriter *writer, Reference reference, uint64_t addend) {
    PUSH(writer->linkage->code->arena, writer->summary->references, reference);
    return ssa_append(&writer->builder, SSA_ADDRESS, word_type(writer),
                      (uint32_t)writer->summary->references.count - 1, (uint32_t)addend, 0);
}

static SsaValue add_list(BodyWriter *writer, SsaOpcode opcode, SsaValue only) {
    return ssa_append_list(&writer->builder, opcode, word_type(writer), 0,
                           (SsaList){&only, only != 0});
}

static SsaValue add_unread(BodyWriter *writer, const char *what, const Instruction *at) {
    return add_address(writer, (Reference){REFERENCE_UNREAD, what, NULL, span_of(writer, at)}, 0);
}

static SsaValue add_doubt(BodyWriter *writer, const Instruction *at) {
    return add_unread(writer, "where a jump in machine code goes", at);
}

static SsaValue add_place(BodyWriter *writer, OpId id, const Instruction *at, bool is_called) {
    Linkage *linkage = writer->linkage;
    const Image *image = writer->ops->image;
    Spot place = op_spot(writer->ops, id);
    bool is_page = op_at(writer->ops, id)->opcode == SSA_ADDRESS && op_at(writer->ops, id)->b;
    Procedure *procedure = is_page ? NULL : procedure_at(&linkage->graph, image, place);
    if (procedure && procedure->whole->size) {
        map_put_bytes(writer->ops->arena, &writer->named, &procedure->number,
                      sizeof procedure->number, procedure);
        ReferenceKind kind = is_called ? REFERENCE_CALL : REFERENCE_ADDRESS;
        return add_address(writer,
                           procedure_reference(linkage, procedure, kind, span_of(writer, at)), 0);
    }
    if (!place.section && place.symbol) {
        return add_address(writer,
                           import_reference(linkage, place.symbol, is_called, span_of(writer, at)),
                           place.address);
    }
    if (!place.section || is_page || is_called) {
        return is_called ? add_doubt(writer, at) : add_list(writer, SSA_UNKNOWN, 0);
    }
    PUSH(linkage->arena, linkage->data_references,
         (DataReference){image, place, linkage->summaries->count,
                         (uint32_t)writer->summary->references.count,
                         writer->marks[id] & IS_TAKEN});
    return add_address(writer, (Reference){REFERENCE_VARIABLE, .span = writer->summary->span}, 0);
}

static bool is_made_from(const Ops *ops, OpId id, const Op *parameter) {
    const Op *op = op_at(ops, op_source(ops, id));
    while (op->opcode == SSA_CONVERT) {
        op = op_at(ops, op_source(ops, op->a));
    }
    return op == parameter;
}

/* An unseen caller may pass the answer to a test, but not as a number that a function with a loop
 * scales, steps or compares with a counter. */
static bool is_count(const BodyWriter *writer, const Op *parameter) {
    const Ops *ops = writer->ops;
    const Procedure *procedure = writer->procedure;
    if (!writer->linkage->code->is_alone || procedure->callers.count || procedure->slots.count ||
        !ops->region.has_loop) {
        return false;
    }
    EACH (op, ops->all) {
        bool scales = op->opcode == SSA_SHIFT_LEFT || op->opcode == SSA_MULTIPLY;
        bool steps = (op->opcode == SSA_ADD || op->opcode == SSA_SUBTRACT) && op->bits == 32;
        bool bounds = op->opcode == LIFT_COMPARE && op_at(ops, op->a)->bits == 32 &&
                      !op_is_number(ops, op->a) && !op_is_number(ops, op->b);
        if ((scales || (ops->word_bits == 64 && (steps || bounds))) &&
            (is_made_from(ops, op->a, parameter) || is_made_from(ops, op->b, parameter))) {
            return true;
        }
    }
    return false;
}

static SsaValue parameter_value(BodyWriter *writer, const Op *op) {
    unsigned registers = argument_register_count(&writer->linkage->graph, writer->ops->abi);
    writer->arguments_read |= op->a < registers ? 1U << op->a : 0;
    if ((op->a >= registers && op->a < VARIABLE_COUNT) || is_count(writer, op)) {
        return 0;
    }
    uint32_t number = op->a < registers ? op->a : op->a - VARIABLE_COUNT + registers;
    uint32_t *count = &writer->builder.body.parameter_count;
    *count = number >= *count ? number + 1 : *count;
    return ssa_add_parameter(&writer->builder, ssa_integer_type(op->bits), number);
}

static SsaValue value_of(BodyWriter *writer, OpId id) {
    id = op_source(writer->ops, id);
    const Op *op = op_at(writer->ops, id);
    if (writer->values[id] || !id) {
        return writer->values[id];
    }
    SsaType type = ssa_integer_type(op->bits);
    writer->values[id] = op_is_number(writer->ops, id)
                             ? ssa_add_constant(&writer->builder, type, (uint64_t)op->offset)
                         : op->opcode == SSA_PARAMETER ? parameter_value(writer, op)
                         : op->opcode == SSA_UNDEFINED ? ssa_add_undefined(&writer->builder, type)
                                                       : 0;
    return writer->values[id];
}

static SsaList values_of(BodyWriter *writer, OpList list) {
    SsaValue *values = NEW_ARRAY(writer->ops->arena, SsaValue, list.count);
    for (size_t index = 0; index < list.count; index++) {
        values[index] = value_of(writer, list.items[index]);
    }
    return (SsaList){values, list.count};
}

static SsaValue add_frame_address(BodyWriter *writer, int64_t offset) {
    SsaValue distance = ssa_add_constant(&writer->builder, word_type(writer),
                                         (uint64_t)offset - (uint64_t)writer->stack_base);
    return ssa_append(&writer->builder, SSA_ADD, word_type(writer), writer->stack, distance, 0);
}

static void add_use(BodyWriter *writer, const Op *op) {
    const Ops *ops = writer->ops;
    StreamingMode mode = op_is_number(ops, op->a)
                             ? (op_at(ops, op->a)->offset ? STREAMING_ON : STREAMING_OFF)
                         : op_is_entry_value(ops, op->a, VARIABLE_STREAMING) ? writer->entry_mode
                                                                             : STREAMING_UNKNOWN;
    Need need = need_in_mode(op->at->decoded, mode);
    uint32_t number = 0;
    while (number < writer->uses.count &&
           !needs_are_equal(&writer->uses.items[number].need, &need)) {
        number++;
    }
    if (number == writer->uses.count) {
        const MachineCode *code = writer->linkage->code;
        FeatureSet given = instructions_certain_features(writer->procedure->whole->firsts);
        PUSH(ops->arena, writer->uses, (UseSeen){need});
        PUSH(code->arena, writer->summary->uses,
             instruction_use(code, ops->image, op->at, &need, given));
    }
    if (writer->uses.items[number].last_block != op->block + 1) {
        writer->uses.items[number].last_block = op->block + 1;
        ssa_append(&writer->builder, SSA_USE, SSA_NO_TYPE, number, 0, 0);
    }
}

/* The C library calls a program's main, whose address is its first argument. */
static SsaValue add_call(BodyWriter *writer, OpId id) {
    Ops *ops = writer->ops;
    const Op *op = op_at(ops, id);
    SsaList arguments = values_of(writer, op_list(ops, id));
    Spot callee = op_spot(ops, op->a);
    if (arguments.count && equal(place_name(ops->image, callee), "__libc_start_main")) {
        SsaValue data[] = {0, 0,
                           add_unread(writer, "the environment, behind which HWCAP lies", op->at)};
        return ssa_append_list(&writer->builder, SSA_CALL, word_type(writer), arguments.items[0],
                               (SsaList){data, COUNT_OF(data)});
    }
    SsaValue address =
        op_anchor(ops, op->a) ? add_place(writer, op->a, op->at, true) : value_of(writer, op->a);
    return ssa_append_list(&writer->builder, SSA_CALL, word_type(writer), address, arguments);
}

static SsaValue add_plain(BodyWriter *writer, OpId id) {
    const Ops *ops = writer->ops;
    const Op *op = op_at(ops, id);
    SsaType type = op->bits ? ssa_integer_type(op->bits) : SSA_NO_TYPE;
    size_t count = op_operand_count(ops, id);
    if (op->opcode == SSA_CLOBBER || op->opcode == SSA_UNKNOWN || op->opcode == SSA_RETURN) {
        return ssa_append_list(&writer->builder, op->opcode, type, 0,
                               values_of(writer, op_list(ops, id)));
    }
    SsaValue operands[] = {0, op->opcode == SSA_RESULT ? op->b : 0, 0};
    for (size_t index = 0; index < count; index++) {
        operands[index] = value_of(writer, op_operand(ops, id, index));
    }
    if (op->opcode >= SSA_OPCODE_COUNT) {
        return ssa_append_list(&writer->builder, SSA_UNKNOWN, type, 0, (SsaList){operands, count});
    }
    SsaValue value =
        ssa_append(&writer->builder, op->opcode, type, operands[0], operands[1], operands[2]);
    ssa_draft(&writer->builder, value)->flags = op->flags;
    return value;
}

static SsaValue add_op(BodyWriter *writer, OpId id) {
    const Ops *ops = writer->ops;
    const Op *op = op_at(ops, id);
    if (op_anchor(ops, id)) {
        return add_place(writer, id, op->at, false);
    }
    if (op_is_in_frame(ops, id)) {
        return add_frame_address(writer, op->offset);
    }
    switch (op->opcode) {
    case SSA_PHI:
        return ssa_add_phi(&writer->builder, writer->builder.block, ssa_integer_type(op->bits));
    case SSA_USE:
        if (!writer->linkage->code->asked.count) {
            add_use(writer, op);
        }
        return 0;
    case SSA_CALL:
        return add_call(writer, id);
    case SSA_REGISTER:
        return ssa_append(&writer->builder, SSA_REGISTER, word_type(writer),
                          ssa_add_name(&writer->builder, identification_register(op->at->decoded)),
                          0, 0);
    case LIFT_DOUBT:
        return op->a ? add_unread(writer, "what a helper leaves in its caller's registers or frame",
                                  op->at)
                     : add_doubt(writer, op->at);
    default:
        return add_plain(writer, id);
    }
}

/* An address of a function that goes where it is not followed must not be forgotten. */
static void add_lost_address(BodyWriter *writer, OpId id) {
    const Op *op = op_at(writer->ops, id);
    bool is_formed =
        op->opcode == SSA_ADD || op->opcode == SSA_LOAD ||
        (op->opcode == SSA_ADDRESS && !op->b && op->at && op->at->decoded->flow.kind == FLOW_NEXT);
    const Procedure *procedure =
        is_formed && op_anchor(writer->ops, id)
            ? procedure_at(&writer->linkage->graph, writer->ops->image, op_spot(writer->ops, id))
            : NULL;
    bool is_unread = op->opcode != SSA_LOAD && !op->is_read;
    if (procedure && procedure->whole != writer->procedure->whole &&
        writer->linkage->links[procedure->whole->number].leads_to_extension &&
        (is_unread ||
         !map_get_bytes(&writer->named, &procedure->number, sizeof procedure->number))) {
        writer->builder.block = writer->numbers[op->block];
        add_list(writer, SSA_CLOBBER, add_place(writer, id, op->at, false));
    }
}

static void add_end(BodyWriter *writer, const RegionBlock *block) {
    const Op *last = op_at(writer->ops, block->last);
    SsaBuilder *builder = &writer->builder;
    builder->block = writer->numbers[last->block];
    size_t count = block->successors.count;
    bool is_swapped = last->opcode == SSA_BRANCH && last->b;
    if (last->opcode == SSA_SWITCH) {
        SsaValue *cases = NEW_ARRAY(writer->ops->arena, SsaValue, count);
        for (size_t index = 1; index < count; index++) {
            cases[index - 1] = ssa_add_constant(builder, word_type(writer), index * last->b);
        }
        ssa_append_list(builder, SSA_SWITCH, SSA_NO_TYPE, value_of(writer, last->a),
                        (SsaList){cases, count - 1});
    } else {
        add_plain(writer, block->last);
    }
    for (size_t index = 0; index < count; index++) {
        ssa_add_edge(builder, builder->block,
                     writer->numbers[block->successors.items[index ^ is_swapped]]);
    }
}

static void set_line(BodyWriter *writer, const Op *op) {
    if (writer->linkage->code->is_source && op->at) {
        Span span = span_of(writer, op->at);
        bool is_own = equal(span.file, writer->summary->span.file);
        writer->builder.line = is_own ? span.line : 0;
        writer->builder.column = is_own ? span.column : 0;
    }
}

static void add_frame(BodyWriter *writer) {
    const Ops *ops = writer->ops;
    int64_t end = 0;
    bool is_needed = false;
    for (OpId id = 0; id < ops->all.count; id++) {
        int64_t offset = (int32_t)op_at(ops, id)->offset;
        if (writer->marks[id] && op_is_in_frame(ops, id)) {
            is_needed = true;
            writer->stack_base = offset < writer->stack_base ? offset : writer->stack_base;
            end = offset + ops->abi->word_size > end ? offset + ops->abi->word_size : end;
        }
    }
    if (is_needed) {
        writer->stack = ssa_append(&writer->builder, SSA_STACK, word_type(writer),
                                   (uint32_t)(end - writer->stack_base), 0, 0);
        writer->values[ops->parameters[stack_cell(ops->abi->set)]] = add_frame_address(writer, 0);
    }
}

static void add_inputs(BodyWriter *writer, OpId id) {
    const Op *phi = op_at(writer->ops, id);
    BlockNumbers from = writer->ops->region.blocks.items[phi->block].predecessors;
    for (size_t index = 0; index < from.count; index++) {
        ssa_add_input(&writer->builder, writer->values[id], writer->numbers[from.items[index]],
                      value_of(writer, writer->ops->lists.items[phi->b + index]));
    }
}

static void add_blocks(BodyWriter *writer) {
    Ops *ops = writer->ops;
    EACH (number, ops->region.order) {
        writer->numbers[*number] = ssa_add_block(&writer->builder);
    }
    writer->builder.block = 0;
    add_frame(writer);
    EACH (number, ops->region.order) {
        writer->builder.block = writer->numbers[*number];
        EACH_OP (id, ops, *number) {
            if (writer->marks[id] && !op_is_number(ops, id) &&
                id != ops->region.blocks.items[*number].last) {
                set_line(writer, op_at(ops, id));
                writer->values[id] = add_op(writer, id);
            }
        }
    }
    for (OpId id = 0; id < ops->all.count; id++) {
        if (!writer->marks[id]) {
            add_lost_address(writer, id);
        } else if (op_at(ops, id)->opcode == SSA_PHI && !op_is_folded(ops, id)) {
            add_inputs(writer, id);
        }
    }
    EACH (number, ops->region.order) {
        const RegionBlock *block = &ops->region.blocks.items[*number];
        set_line(writer, op_at(ops, block->last));
        add_end(writer, block);
    }
}

/* The first case is the default, since no other value gets that far. */
static void find_switches(Ops *ops, const ProcedureGraph *graph) {
    EACH (number, ops->region.order) {
        const RegionBlock *block = &ops->region.blocks.items[*number];
        JumpTable table = block->end == END_COMPUTED && block->successors.count > 1
                              ? jump_table_find(ops, graph, *number)
                              : (JumpTable){0};
        if (table.selector && table.targets.count == block->successors.count) {
            Op *last = op_at(ops, block->last);
            last->opcode = SSA_SWITCH;
            last->a = table.selector;
            last->b = (uint32_t)table.step;
        }
    }
}

/* Hand-written code that turns SME on is entered outside streaming mode. */
static StreamingMode entry_mode_of(const Linkage *linkage, const Procedure *procedure,
                                   const Listing *listing) {
    if (!(procedure->whole->features & FEATURE_BIT(SME)) || !procedure->is_exported ||
        !procedure_is_hand_written(&linkage->graph, procedure)) {
        return STREAMING_UNKNOWN;
    }
    EACH (instruction, listing->instructions) {
        const char *text = instruction->decoded->text ? instruction->decoded->text : "";
        if (starts_with(text, "smst") || ends_with(text, "SVCR")) {
            return starts_with(text, "smstart") ? STREAMING_OFF : STREAMING_UNKNOWN;
        }
    }
    return STREAMING_UNKNOWN;
}

static size_t survey_region(Linkage *linkage, const Procedure *procedure,
                            const CodeRegion *region) {
    size_t unknown_words = 0;
    EACH (number, region->order) {
        const RegionBlock *block = &region->blocks.items[*number];
        for (uint32_t index = 0; index < block->count; index++) {
            const Decoded *decoded = block->first[index].decoded;
            unknown_words += !decoded->need && !is_padding(decoded);
        }
        if (block->count && block->listing->function != procedure->function) {
            Spot place = {block->first->section, block->first->address};
            linkage->links[procedure_around(&linkage->graph, procedure->image, place)->number]
                .is_joined = true;
        }
    }
    return unknown_words;
}

void body_lift(Linkage *linkage, Procedure *procedure, FunctionSummary *summary) {
    Arena arena = {0};
    ProcedureGraph *graph = &linkage->graph;
    const Listing *listing = procedure_listing_for_now(graph, procedure);
    Lifted *lifted =
        lift(&(RegionPlan){&arena, graph, listing, procedure->entry, .is_for_solver = true}, NULL);
    Ops *ops = &lifted->ops;
    EACH (fragment, lifted->fragments) {
        Spot start = {(*fragment)->section, (*fragment)->start};
        linkage->links[procedure_around(graph, procedure->image, start)->number].is_joined = true;
    }
    find_switches(ops, graph);
    conditions_fold(ops);
    arguments_trim(ops, graph);
    BodyWriter writer = {linkage, procedure, summary, ops, ssa_builder(&arena), liveness_find(ops)};
    writer.values = NEW_ARRAY(&arena, SsaValue, ops->all.count);
    writer.numbers = NEW_ARRAY(&arena, uint32_t, ops->region.blocks.count);
    writer.entry_mode = entry_mode_of(linkage, procedure, listing);
    add_blocks(&writer);
    summary->body = ssa_finish(&writer.builder, linkage->code->arena);
    summary->has_loop = ops->region.has_loop;
    procedure->ignored =
        procedure->is_resolver || summary->is_weak || graph->is_source ? 0 : ~writer.arguments_read;
    size_t unknown_words = survey_region(linkage, procedure, &ops->region);
    if (unknown_words && !linkage->code->asked.count) {
        summary->unreadable = format(linkage->code->arena,
                                     "%zu of its instructions could not be decoded", unknown_words);
    }
    arena_close(&arena);
}
