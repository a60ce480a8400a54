#include "sema/ssa/builder.h"

#include "sema/ssa/graph.h"
#include "support/text.h"

#include <string.h>

typedef LIST(uint32_t) Numbers;

struct SsaDraft {
    SsaInstruction instruction;
    uint32_t block;
    Numbers list;
    Numbers sources; /* of a phi: the block from which each of the list comes */
    SsaValue replacement;
    bool is_removed;
};

struct SsaDraftBlock {
    Numbers phis, others, successors, predecessors;
};

static const struct {
    uint8_t values;
    bool has_list;
} shapes[] = {
#define SSA_SHAPE(name, values, has_list) {values, has_list},
    SSA_OPCODES(SSA_SHAPE)
#undef SSA_SHAPE
};

static SsaValue add_draft(SsaBuilder *builder, uint32_t block, SsaInstruction instruction) {
    if (block != NO_BLOCK) {
        instruction.line = builder->line;
        instruction.column = (uint16_t)(builder->column <= UINT16_MAX ? builder->column : 0);
    }
    PUSH(builder->arena, builder->drafts, (SsaDraft){instruction, block});
    return (SsaValue)builder->drafts.count - 1;
}

SsaBuilder ssa_builder(Arena *scratch) {
    SsaBuilder builder = {.arena = scratch};
    add_draft(&builder, NO_BLOCK, (SsaInstruction){.opcode = SSA_UNKNOWN});
    return builder;
}

uint32_t ssa_add_block(SsaBuilder *builder) {
    PUSH(builder->arena, builder->blocks, (SsaDraftBlock){0});
    return (uint32_t)builder->blocks.count - 1;
}

void ssa_add_edge(SsaBuilder *builder, uint32_t from, uint32_t to) {
    PUSH(builder->arena, builder->blocks.items[from].successors, to);
    PUSH(builder->arena, builder->blocks.items[to].predecessors, from);
}

SsaValue ssa_append(SsaBuilder *builder, SsaOpcode opcode, SsaType type, uint32_t a, uint32_t b,
                    uint32_t c) {
    SsaInstruction instruction = {.opcode = (uint8_t)opcode, .type = type, .a = a, .b = b, .c = c};
    SsaValue value = add_draft(builder, builder->block, instruction);
    PUSH(builder->arena, builder->blocks.items[builder->block].others, value);
    return value;
}

SsaValue ssa_append_list(SsaBuilder *builder, SsaOpcode opcode, SsaType type, uint32_t a,
                         SsaList values) {
    SsaValue value = ssa_append(builder, opcode, type, a, 0, 0);
    if (values.count) {
        uint32_t *items = arena_copy(builder->arena, values.items, values.count * sizeof *items);
        builder->drafts.items[value].list = (Numbers){items, values.count, values.count};
    }
    return value;
}

SsaInstruction *ssa_draft(SsaBuilder *builder, SsaValue value) {
    return &builder->drafts.items[value].instruction;
}

static void remember(SsaBuilder *builder, Map *map, const void *key, size_t size, size_t index) {
    uint32_t number = (uint32_t)index;
    map_put_bytes(builder->arena, map, key, size,
                  arena_copy(builder->arena, &number, sizeof number));
}

static SsaValue add_shared(SsaBuilder *builder, SsaOpcode opcode, SsaType type, uint64_t bits) {
    uint32_t key[] = {opcode,
                      type.kind,
                      type.bits,
                      type.lanes,
                      type.is_scalable,
                      (uint32_t)bits,
                      (uint32_t)(bits >> 32)};
    const uint32_t *known = map_get_bytes(&builder->constants, key, sizeof key);
    if (known) {
        return *known;
    }
    SsaInstruction shared = {.opcode = (uint8_t)opcode, .type = type, .a = key[5], .b = key[6]};
    SsaValue value = add_draft(builder, NO_BLOCK, shared);
    remember(builder, &builder->constants, key, sizeof key, value);
    return value;
}

SsaValue ssa_add_constant(SsaBuilder *builder, SsaType type, uint64_t bits) {
    uint64_t mask = type.bits < 64 ? (UINT64_C(1) << type.bits) - 1 : UINT64_MAX;
    return add_shared(builder, SSA_CONSTANT, type, bits & mask);
}

SsaValue ssa_add_parameter(SsaBuilder *builder, SsaType type, uint32_t number) {
    return add_shared(builder, SSA_PARAMETER, type, number);
}

SsaValue ssa_add_undefined(SsaBuilder *builder, SsaType type) {
    return add_shared(builder, SSA_UNDEFINED, type, 0);
}

SsaValue ssa_add_phi(SsaBuilder *builder, uint32_t block, SsaType type) {
    SsaValue phi = add_draft(builder, block, (SsaInstruction){.opcode = SSA_PHI, .type = type});
    PUSH(builder->arena, builder->blocks.items[block].phis, phi);
    return phi;
}

void ssa_add_input(SsaBuilder *builder, SsaValue phi, uint32_t predecessor, SsaValue value) {
    PUSH(builder->arena, builder->drafts.items[phi].list, value);
    PUSH(builder->arena, builder->drafts.items[phi].sources, predecessor);
}

static SsaValue resolve(SsaBuilder *builder, SsaValue value) {
    SsaDraft *drafts = builder->drafts.items;
    SsaValue end = value;
    while (drafts[end].is_removed) {
        end = drafts[end].replacement;
    }
    while (value != end) {
        SsaValue next = drafts[value].replacement;
        drafts[value].replacement = end;
        value = next;
    }
    return end;
}

void ssa_replace(SsaBuilder *builder, SsaValue old, SsaValue value) {
    value = resolve(builder, value);
    if (old && old != value) {
        builder->drafts.items[old].replacement = value;
        builder->drafts.items[old].is_removed = true;
    }
}

uint32_t ssa_add_name(SsaBuilder *builder, const char *name) {
    const uint32_t *known = map_get_bytes(&builder->names, name, strlen(name));
    if (known) {
        return *known;
    }
    remember(builder, &builder->names, name, strlen(name), builder->body.names.count);
    PUSH(builder->arena, builder->body.names, format(builder->arena, "%s", name));
    return (uint32_t)builder->body.names.count - 1;
}

uint32_t ssa_add_member(SsaBuilder *builder, SsaMember member) {
    const char *key = format(builder->arena, "%u %u %u %s", member.owner_size, member.offset,
                             member.size, member.owner);
    const uint32_t *known = map_get_bytes(&builder->members, key, strlen(key));
    if (known) {
        return *known;
    }
    remember(builder, &builder->members, key, strlen(key), builder->body.members.count);
    PUSH(builder->arena, builder->body.members, member);
    return (uint32_t)builder->body.members.count - 1;
}

static bool must_stay(SsaOpcode opcode) {
    return opcode == SSA_ADDRESS || (opcode >= SSA_LOAD && opcode != SSA_RESULT);
}

void ssa_sweep(SsaBuilder *builder) {
    bool *is_live = NEW_ARRAY(builder->arena, bool, builder->drafts.count);
    Numbers work = {0};
    for (SsaValue value = 0; value < builder->drafts.count; value++) {
        const SsaDraft *draft = &builder->drafts.items[value];
        if (!value || (!draft->is_removed && must_stay(draft->instruction.opcode))) {
            is_live[value] = true;
            PUSH(builder->arena, work, value);
        }
    }
    while (work.count) {
        const SsaDraft *draft = &builder->drafts.items[work.items[--work.count]];
        uint32_t direct[] = {draft->instruction.a, draft->instruction.b, draft->instruction.c};
        for (size_t index = 0; index < 3 + draft->list.count; index++) {
            if (index < 3 && !(shapes[draft->instruction.opcode].values >> index & 1)) {
                continue;
            }
            SsaValue read =
                resolve(builder, index < 3 ? direct[index] : draft->list.items[index - 3]);
            if (!is_live[read]) {
                is_live[read] = true;
                PUSH(builder->arena, work, read);
            }
        }
    }
    for (SsaValue value = 1; value < builder->drafts.count; value++) {
        builder->drafts.items[value].is_removed |= !is_live[value];
    }
}

static void close_blocks(SsaBuilder *builder) {
    builder->line = builder->column = 0;
    for (uint32_t number = 0; number < builder->blocks.count; number++) {
        const SsaDraftBlock *block = &builder->blocks.items[number];
        if (!block->others.count || ssa_draft(builder, LAST(block->others))->opcode < SSA_JUMP) {
            builder->block = number;
            ssa_append(builder, block->successors.count ? SSA_JUMP : SSA_STOP, SSA_NO_TYPE, 0, 0,
                       0);
        }
    }
}

/* Puts each phi's inputs in the order of its block's predecessors. */
static void order_inputs(SsaBuilder *builder) {
    SsaValue *from = NEW_ARRAY(builder->arena, SsaValue, builder->blocks.count + 1);
    EACH (draft, builder->drafts) {
        if (draft->instruction.opcode != SSA_PHI || draft->is_removed || !draft->sources.count) {
            continue;
        }
        for (size_t index = 0; index < draft->sources.count; index++) {
            from[draft->sources.items[index]] = draft->list.items[index];
        }
        draft->list.count = 0;
        EACH (predecessor, builder->blocks.items[draft->block].predecessors) {
            PUSH(builder->arena, draft->list, from[*predecessor]);
        }
        EACH (source, draft->sources) {
            from[*source] = 0;
        }
    }
}

static void place(SsaBuilder *builder, Numbers values, Numbers *order) {
    EACH (value, values) {
        if (!builder->drafts.items[*value].is_removed) {
            PUSH(builder->arena, *order, *value);
        }
    }
}

static uint32_t add_to_lists(SsaBuilder *builder, Numbers numbers) {
    uint32_t first = (uint32_t)builder->body.lists.count;
    EACH (number, numbers) {
        PUSH(builder->arena, builder->body.lists, *number);
    }
    return first;
}

static Numbers lay_out(SsaBuilder *builder) {
    Numbers order = {0};
    for (SsaValue value = 0; value < builder->drafts.count; value++) {
        const SsaDraft *draft = &builder->drafts.items[value];
        if (draft->block == NO_BLOCK && !draft->is_removed) {
            PUSH(builder->arena, order, value);
        }
    }
    EACH (draft, builder->blocks) {
        SsaBlock block = {.first = (uint32_t)order.count,
                          .successor_count = (uint32_t)draft->successors.count,
                          .predecessor_count = (uint32_t)draft->predecessors.count};
        place(builder, draft->phis, &order);
        place(builder, draft->others, &order);
        block.last = (uint32_t)order.count - 1;
        block.successors = add_to_lists(builder, draft->successors);
        block.predecessors = add_to_lists(builder, draft->predecessors);
        PUSH(builder->arena, builder->body.blocks, block);
    }
    return order;
}

static SsaInstruction renumber(SsaBuilder *builder, SsaDraft *draft, const SsaValue *numbers) {
    SsaInstruction instruction = draft->instruction;
    uint32_t *direct[] = {&instruction.a, &instruction.b, &instruction.c};
    for (size_t index = 0; index < COUNT_OF(direct); index++) {
        if (shapes[instruction.opcode].values >> index & 1) {
            *direct[index] = numbers[resolve(builder, *direct[index])];
        }
    }
    while (instruction.opcode == SSA_PHI &&
           draft->list.count < builder->blocks.items[draft->block].predecessors.count) {
        PUSH(builder->arena, draft->list, 0);
    }
    if (shapes[instruction.opcode].has_list) {
        EACH (value, draft->list) {
            *value = numbers[resolve(builder, *value)];
        }
        instruction.b = draft->list.count ? add_to_lists(builder, draft->list) : 0;
        instruction.c = (uint32_t)draft->list.count;
    }
    return instruction;
}

#define MOVE_LIST(arena, list)                                                                     \
    ((list).capacity = (list).count,                                                               \
     (list).items = (list).count                                                                   \
                        ? arena_copy(arena, (list).items, (list).count * sizeof *(list).items)     \
                        : NULL)

SsaBody ssa_finish(SsaBuilder *builder, Arena *arena) {
    close_blocks(builder);
    order_inputs(builder);
    Numbers order = lay_out(builder);
    SsaValue *numbers = NEW_ARRAY(builder->arena, SsaValue, builder->drafts.count);
    for (SsaValue value = 0; value < order.count; value++) {
        numbers[order.items[value]] = value;
    }
    SsaInstruction *instructions = NEW_ARRAY(arena, SsaInstruction, order.count);
    for (SsaValue value = 0; value < order.count; value++) {
        instructions[value] =
            renumber(builder, &builder->drafts.items[order.items[value]], numbers);
    }
    SsaBody body = builder->body;
    body.instructions.items = instructions;
    body.instructions.count = body.instructions.capacity = order.count;
    MOVE_LIST(arena, body.blocks);
    MOVE_LIST(arena, body.lists);
    MOVE_LIST(arena, body.members);
    MOVE_LIST(arena, body.relocations);
    MOVE_LIST(arena, body.slots);
    body.names = strings_copy(arena, body.names);
    EACH (member, body.members) {
        member->owner = copy_string(arena, member->owner);
        member->name = member->name ? copy_string(arena, member->name) : NULL;
    }
    if (body.bytes.count) {
        body.bytes.items = arena_copy(arena, body.bytes.items, body.bytes.count);
    }
    return body;
}
