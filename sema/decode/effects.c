#include "sema/decode/effects.h"

#include <string.h>

static int64_t size_of_operands(const Operands *operands, size_t first) {
    int64_t size = 0;
    for (size_t index = first; index < operands->count; index++) {
        size += operands->items[index].size;
    }
    return size;
}

/* push, ldm, vstmdb and their kin have no address in brackets. */
static void read_multiple(Operands *operands, uint32_t marked) {
    MemoryOperand *access = &operands->access;
    const char *name =
        operands->mnemonic + (operands->mnemonic[0] == 'v' || operands->mnemonic[0] == 'f');
    bool is_on_stack = name[0] == 'p';
    access->loads = name[0] == 'l' || equal(name, "pop");
    access->stores = !access->loads;
    access->is_plain = true;
    access->first = !is_on_stack;
    access->base = is_on_stack ? (uint8_t)stack_cell(operands->set) : operands->items[0].cell;
    int64_t size = size_of_operands(operands, access->first) + (ends_with(name, "x") ? 4 : 0);
    bool descends = is_on_stack ? access->stores : name[3] == 'd';
    bool is_late = !is_on_stack && (starts_with(name + 3, "ib") || starts_with(name + 3, "da"));
    access->offset = (descends ? -size : 0) + (is_late ? 4 : 0);
    access->moves_base = is_on_stack || marked;
    access->move = descends ? -size : size;
}

static void read_access(Operands *operands, ControlTransfer flow, Punctuation punctuation) {
    MemoryOperand *access = &operands->access;
    const char *name = operands->mnemonic;
    if (operands->set != SET_A64 &&
        operands_mnemonic_is(operands, "push pop vpush vpop ldm* stm* vldm* vstm* fldm* fstm*")) {
        read_multiple(operands, punctuation.marked);
    } else if (punctuation.has_address || (flow.is_relative && name[0] == 'l')) {
        bool does_both =
            !operands_mnemonic_is(operands, "ldr* ldp* str* stp") &&
            operands_mnemonic_is(
                operands, "cas* swp* cpy* rcw* ldadd* ldclr* ldeor* ldset* ldsmax* ldsmin* ldumax* "
                          "ldumin* ldfadd* ldfm* ldbf* ldtadd* ldtclr* ldtset*");
        access->loads = does_both || operands_mnemonic_is(operands, "ld* vld* tbb tbh");
        access->stores = does_both || operands_mnemonic_is(operands, "st* vst* set* gcsst*");
        access->is_plain = operands_mnemonic_is(
                               operands, "ldr ldp str stp ldur stur ldnp stnp ldrd strd vldr vstr "
                                         "ld1 st1 vld1 vst1") &&
                           !strstr(operands->text, "[]");
        operands->count -= !punctuation.has_address && operands->count; /* a literal's offset */
        if (operands->set != SET_A64 && access->moves_base && !access->move &&
            !access->moves_by_register && name[0] == 'v') {
            access->move = size_of_operands(operands, 0);
            access->moves_by_register = !access->is_plain;
        }
    } else {
        access->stores =
            starts_with(operands->text, "dc zva") || starts_with(operands->text, "dc gzva");
        access->base = access->stores ? operands->items[1].cell : NO_CELL;
        return;
    }
    access->size = operands->count > access->first ? operands->items[access->first].size : 0;
    if (!access->is_plain && operands->count && operand_is_general(&operands->items[0])) {
        char last = name[strlen(name) - 1];
        access->size = last == 'b' ? 1 : last == 'h' ? 2 : last == 'w' ? 4 : access->size;
    }
}

typedef struct {
    size_t first, end;
} OperandRange;

static OperandRange a64_results(const Operands *operands) {
    const char *name = operands->mnemonic;
    if (operands->access.loads && operands->access.stores) {
        bool is_pair = operands_mnemonic_is(operands, "casp* swpp* ldclrp* ldsetp*");
        size_t first = name[0] != 'c' && !is_pair;
        return starts_with(name, "cpy") ? (OperandRange){0}
                                        : (OperandRange){first, first + 1 + is_pair};
    }
    if (operands->access.loads) {
        return (OperandRange){
            0, operands_mnemonic_is(operands, "ldp* ldnp ldxp ldaxp ldiapp ldtp ldtnp") ? 2 : 1};
    }
    if (operands->access.stores) {
        return (OperandRange){0, operands_mnemonic_is(operands, "stx* stlx* st64bv*")};
    }
    return (OperandRange){
        0,
        !operands_mnemonic_is(operands, "cmp cmn tst ptest wrffr ccm* fcmp fcmpe fccmp* msr* prf* "
                                        "rprfm dc ic at tlbi* sys sysp "
                                        "setf* rmif cterm* wfet wfit gcspushm gcsss1 cfp cpp dvp")};
}

static OperandRange arm32_results(const Operands *operands) {
    const char *name = operands->mnemonic;
    if (operands->access.loads && operands->access.is_plain) {
        return (OperandRange){operands->access.first, operands->count};
    }
    if (operands->access.stores && !operands->access.loads) {
        return (OperandRange){0, operands_mnemonic_is(operands, "strex* stlex*")};
    }
    if (operands_mnemonic_is(operands, "mrc* mrrc*")) {
        return (OperandRange){2, name[2] == 'r' ? 4 : 3};
    }
    bool moves_two = equal(name, "vmov") && operands->count > 2 && operands->items[0].size == 4;
    if (moves_two ||
        operands_mnemonic_is(
            operands,
            "ldrexd ldaexd umull umlal umaal smull smlal* smlsld* vswp vtrn vzip vuzp "
            "asrl lsll lsrl sqrshrl sqshll srshrl uqrshll uqshll urshrl vaddlv* vmlaldav* vmlalv* "
            "vmlsldav* vrmlal* vrmlsl* vidup* vddup* viwdup* vdwdup* vshlc*")) {
        return (OperandRange){0, 2};
    }
    return (OperandRange){
        0, !operands_mnemonic_is(operands, "cmp cmn tst teq vcmp* msr vmsr mcr* pl* vctp* vpt*")};
}

static void note_written(Operands *operands, Operand *operand) {
    operand->is_written = true;
    if (operand_is_general(operand)) {
        operands->written_general |= 1U << operand->cell;
    } else if (operand->kind == OPERAND_REGISTER) {
        /* Writing the low part of an AArch64 vector clears the rest. */
        unsigned count = operands->set == SET_A64 && !operand->is_lane ? 2 : operand->cell_count;
        operands->written_vector |= ((UINT64_C(1) << count) - 1) << (operand->cell - GENERAL_CELLS);
    } else if (operand->kind == OPERAND_PREDICATE) {
        operands->written_predicates |= (uint16_t)(1U << operand->cell);
    }
}

static bool reads_its_result(const Operands *operands) {
    /* T32 writes "adds r0, r1" for r0 += r1. */
    return operands_mnemonic_is(operands,
                                "movk movt bfi bfc bfm bfxil cas* inc* dec* umlal umaal smlal*") ||
           (operands->set == SET_T32 && operands->count == 2 &&
            operands_mnemonic_is(operands, "add sub and orr eor bic adc sbc lsl lsr asr ror"));
}

static void read_sources(Operands *operands) {
    bool reads_result = reads_its_result(operands);
    for (size_t index = 0; index < operands->count; index++) {
        const Operand *operand = &operands->items[index];
        if (operand_is_general(operand)) {
            operands->read_general |=
                !operand->is_written || reads_result ? 1U << operand->cell : 0;
        } else if (operand->kind == OPERAND_REGISTER &&
                   (!operand->is_written || operand->is_lane)) {
            operands->read_vector |= ((UINT64_C(1) << operand->cell_count) - 1)
                                     << (operand->cell - GENERAL_CELLS);
        }
    }
    const MemoryOperand *access = &operands->access;
    operands->read_general |= access->base < GENERAL_CELLS ? 1U << access->base : 0;
    operands->read_general |= access->index < GENERAL_CELLS ? 1U << access->index : 0;
}

static bool sets_flags(const Operands *operands) {
    if (operands->set != SET_A64) {
        return operands_mnemonic_is(operands, "cmp cmn tst teq") ||
               strstr(operands->text, " APSR_nzcv") || starts_with(operands->text, "msr CPSR_f") ||
               strstr(operands->text, "apsr_nzcv");
    }
    return operands_mnemonic_is(
               operands,
               "cmp* cmn tst adds subs ands bics adcs sbcs negs ngcs ccm* fcmp fcmpe fccmp* "
               "while* ptest ptrues pfirst pnext match nmatch cterm* movs nots eors nands nors "
               "orns "
               "orrs rdffrs brkas brkbs brkns brkpas brkpbs setf* rmif cfinv axflag xaflag "
               "fjcvtzs subps cpy* setp* setm* sete* setg*")
               ? !equal(operands->mnemonic, "cpy")
               : starts_with(operands->text, "msr NZCV") || strstr(operands->text, ", RNDR");
}

/* Such as `vand q0, q0, q0`, which a probe runs for its SIGILL alone. */
static bool changes_nothing(const Operands *operands) {
    bool is_whole = operands->count == 3 && operands->items[0].size == 16;
    for (size_t index = 1; is_whole && index < operands->count; index++) {
        const Operand *source = &operands->items[index];
        is_whole = source->kind == OPERAND_REGISTER && source->cell == operands->items[0].cell;
    }
    return is_whole && operands_mnemonic_is(operands, "and vand vorr");
}

static void read_results(Operands *operands, FlowKind flow, Punctuation punctuation) {
    bool only_branches = flow != FLOW_NEXT && !operands->access.loads &&
                         (operands->set == SET_A64 || strchr("bc", operands->mnemonic[0]));
    OperandRange range = only_branches || changes_nothing(operands) ? (OperandRange){0}
                         : operands->set == SET_A64                 ? a64_results(operands)
                                                                    : arm32_results(operands);
    range.end = range.end && punctuation.first_list_end ? punctuation.first_list_end : range.end;
    for (size_t index = range.first; index < range.end && index < operands->count; index++) {
        note_written(operands, &operands->items[index]);
    }
    const MemoryOperand *access = &operands->access;
    operands->written_general |= punctuation.marked;
    operands->written_general |=
        access->moves_base && access->base < GENERAL_CELLS ? 1U << access->base : 0;
    if (flow == FLOW_CALL || flow == FLOW_CALL_INDIRECT) {
        operands->written_general |= 1U << link_cell(operands->set);
    }
    if (equal(operands->mnemonic, "ld64b")) {
        operands->written_general |= 0xFFU << operands->items[0].cell % GENERAL_CELLS;
    }
    /* A change of streaming mode clears every vector. */
    if (starts_with(operands->text, "smst") && !ends_with(operands->text, "za")) {
        operands->written_vector = UINT64_MAX;
    }
    operands->sets_flags |= sets_flags(operands);
}

void effects_add(Operands *operands, ControlTransfer flow, Punctuation punctuation) {
    read_access(operands, flow, punctuation);
    read_results(operands, flow.kind, punctuation);
    read_sources(operands);
}
