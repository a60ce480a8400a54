#include "sema/disassembly/instructions.h"

#include "sema/decode/operands.h"

#include <string.h>

enum { PAGE_SIZE = 4096, THUMB_BL = 0x1000 /* and not blx */ };

typedef struct {
    Arena *arena;
    Decoder *decoder;
    const Image *image;
    const ImageSection *section;
    InstructionList *list;
    bool skims;
    size_t next_relocation;
    unsigned it_state; /* as the architecture's ITSTATE: a condition, and a mask for the rest */
    bool is_reached;   /* execution runs on into the next address */
    /* Where instructions branch to and load from. They are gathered only when data is met. */
    Map targets, literals;
    size_t gathered;
} InstructionReader;

uint64_t instruction_target(const Instruction *instruction) {
    const Decoded *decoded = instruction->decoded;
    uint64_t base = instruction->address;
    if (decoded->word.set == SET_A32) {
        base += 8;
    } else if (decoded->word.set == SET_T32) {
        bool stays_in_thumb = decoded->flow.kind == FLOW_JUMP ||
                              (decoded->flow.kind == FLOW_CALL && decoded->word.bits & THUMB_BL);
        base = stays_in_thumb ? base + 4 : (base + 4) & ~(uint64_t)3;
    } else if (word_names_page(decoded->word)) {
        base &= ~(uint64_t)(PAGE_SIZE - 1);
    }
    return base + (uint64_t)(decoded->flow.offset + instruction->distance);
}

bool instruction_falls_through(const Instruction *instruction) {
    FlowKind kind = instruction->decoded->flow.kind;
    return instruction->is_conditional || kind == FLOW_NEXT || kind == FLOW_CALL ||
           kind == FLOW_CALL_INDIRECT;
}

bool is_padding(const Decoded *decoded) {
    return !decoded->word.bits || (decoded->text && (starts_with(decoded->text, "nop") ||
                                                     equal(decoded->text, "mov r8, r8") ||
                                                     equal(decoded->text, "mov r0, r0")));
}

size_t instruction_index(InstructionList list, uint64_t address) {
    size_t low = 0;
    size_t high = list.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list.items[middle].address < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < list.count && list.items[low].address == address ? low : list.count;
}

FeatureSet instructions_certain_features(InstructionList list) {
    FeatureSet certain = 0;
    EACH (instruction, list) {
        const Need *need = instruction->decoded->need;
        certain |= need && need->count == 1 ? need->alternatives[0] : 0;
    }
    return features_required(&arm_features, certain);
}

void instruction_decode(Decoder *decoder, const Image *image, Word word, Instruction *instruction) {
    if (image->is_object) {
        instruction->decoded = decode(decoder, word);
    } else if (word.set != SET_A64 && word_size(word) == 4 && word_is_plain(word)) {
        instruction->decoded = decode_of_kind(decoder, word, decode(decoder, word_skimmed(word)));
    } else {
        instruction->decoded = decode(decoder, word_without_distance(word, &instruction->distance));
    }
    instruction->is_conditional = instruction->decoded->flow.is_conditional;
}

/* Relocations of type 0 change nothing. */
static const Relocation *relocation_at(InstructionReader *reader, uint64_t address) {
    const ImageSection *section = reader->section;
    for (; reader->next_relocation < section->relocations.count; reader->next_relocation++) {
        const Relocation *relocation = &section->relocations.items[reader->next_relocation];
        if (relocation->address > address || (relocation->address == address && relocation->type)) {
            return relocation->address == address ? relocation : NULL;
        }
    }
    return NULL;
}

static bool skim(InstructionReader *reader, Word word, Instruction *instruction) {
    const Decoded *decoded = decode(reader->decoder, word_skimmed(word));
    if (!decoded->need ||
        (word.set == SET_A64 && decoded->need->alternatives[0] & ~AARCH64_FEATURES)) {
        return false;
    }
    instruction->decoded = decoded;
    instruction->is_skimmed = true;
    instruction->bits = word.bits;
    return true;
}

void instruction_unskim(Decoder *decoder, Instruction *instruction) {
    if (instruction->is_skimmed) {
        const Decoded *kind = instruction->decoded;
        instruction->decoded =
            decode_of_kind(decoder, (Word){kind->word.set, instruction->bits}, kind);
        instruction->is_skimmed = false;
    }
}

WrittenCells instruction_writes(Decoder *decoder, Instruction *instruction) {
    enum { STACK_OR_ZERO = 31 };
    unsigned first = instruction->bits & 31, second = instruction->bits >> 5 & 31;
    const Operands *operands = operands_of(instruction->decoded);
    /* A second result would keep its own number, which may be that of a stand-in. */
    bool has_one_result = operands->count < 2 || !operands->items[1].is_written;
    if (instruction->is_skimmed && operands->set == SET_A64 && has_one_result &&
        first != STACK_OR_ZERO && !(operands->access.loads && operands->access.stores) &&
        !(operands->access.stores && operands->items[0].is_written) &&
        operands->written_general <= 3 && operands->written_vector <= 3) {
        return (WrittenCells){(operands->written_general & 1) << first |
                                  (operands->written_general >> 1) << second,
                              operands->written_vector << 2 * first};
    }
    instruction_unskim(decoder, instruction);
    operands = operands_of(instruction->decoded);
    return (WrittenCells){operands->written_general, operands->written_vector};
}

static inline void add(InstructionReader *reader, uint64_t address, Word word) {
    PUSH(reader->arena, *reader->list, (Instruction){address, .section = reader->section});
    Instruction *instruction = &LAST(*reader->list);
    bool is_in_it_block = reader->it_state & 0xF;
    instruction->relocation = relocation_at(reader, address);
    if (reader->skims && !is_in_it_block && word_is_plain(word) && !instruction->relocation &&
        skim(reader, word, instruction)) {
        return;
    }
    instruction_decode(reader->decoder, reader->image, word, instruction);
    instruction->is_conditional |= is_in_it_block;
    instruction->is_in_it_block = is_in_it_block;
    instruction->it_condition = (uint8_t)(reader->it_state >> 4);
    reader->it_state = (reader->it_state & 0xE0) | (reader->it_state << 1 & 0x1F);
    if (it_block_length(word) && instruction->decoded->text) {
        reader->it_state = word.bits & 0xFF;
    }
}

/* What follows a call may be the literals of a function that never returns. Padding leads nowhere.
 */
static bool is_end_reached(const InstructionReader *reader, size_t first) {
    for (size_t index = reader->list->count; index-- > first;) {
        const Instruction *last = &reader->list->items[index];
        const Decoded *decoded = last->decoded;
        if (!decoded->text || mnemonic_is(decoded->word.set, decoded->text, "svc")) {
            return false;
        }
        if (!is_padding(decoded)) {
            return decoded->flow.kind == FLOW_NEXT ||
                   (last->is_conditional && decoded->flow.kind == FLOW_JUMP);
        }
    }
    return reader->is_reached;
}

static void gather_targets(InstructionReader *reader) {
    for (; reader->gathered < reader->list->count; reader->gathered++) {
        const Instruction *instruction = &reader->list->items[reader->gathered];
        ControlTransfer flow = instruction->decoded->flow;
        if (flow.is_relative && !instruction->relocation) {
            uint64_t target = instruction_target(instruction);
            bool is_branch = flow.kind == FLOW_JUMP || flow.kind == FLOW_CALL;
            map_put_bytes(reader->arena, is_branch ? &reader->targets : &reader->literals, &target,
                          sizeof target, reader);
        }
    }
}

static void read_code(InstructionReader *reader, InstructionSet set, uint64_t address,
                      uint64_t end) {
    size_t first = reader->list->count;
    for (Word word = {set}; word_read(reader->image, reader->section, address, end, &word);
         address += word_size(word)) {
        add(reader, address, word);
    }
    reader->is_reached = is_end_reached(reader, first);
}

static void read_data(InstructionReader *reader, InstructionSet set, uint64_t address,
                      uint64_t end) {
    unsigned unit = set == SET_T32 ? 2 : 4;
    address += -address % unit;
    for (Word word = {set};
         address < end && word_read(reader->image, reader->section, address, end, &word);) {
        gather_targets(reader);
        reader->is_reached |= map_get_bytes(&reader->targets, &address, sizeof address) != NULL;
        reader->is_reached &= !map_get_bytes(&reader->literals, &address, sizeof address) &&
                              !relocation_at(reader, address) && word.bits;
        if (reader->is_reached) {
            add(reader, address, word);
            reader->is_reached = is_end_reached(reader, reader->list->count - 1);
            address += word_size(word);
        } else {
            address += unit;
        }
    }
}

/* The number of mappings at or before the address. */
static size_t mappings_up_to(const ImageSection *section, uint64_t address) {
    size_t low = 0;
    size_t high = section->mappings.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (section->mappings.items[middle].address <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void read_function(InstructionReader reader, const ImageFunction *function) {
    const Image *image = reader.image;
    const ImageSection *section = function->section;
    const ImageSymbol *symbol = function->symbols.count ? function->symbols.items[0] : NULL;
    reader.next_relocation = image_first_relocation(section, function->start);
    reader.is_reached = symbol && symbol->type != STT_NOTYPE;
    reader.list->count = 0;
    InstructionSet set = set_at(image, symbol && symbol->is_thumb);
    size_t next = mappings_up_to(section, function->start);
    for (uint64_t address = function->start; address < function->end; next++) {
        const Mapping *mapping = next ? &section->mappings.items[next - 1] : NULL;
        uint64_t end =
            next < section->mappings.count ? section->mappings.items[next].address : function->end;
        end = end < function->end ? end : function->end;
        /* LLVM writes no mapping symbol for data that opens a section. */
        bool is_data = mapping ? mapping->is_data : section->mappings.count && image->is_object;
        set = mapping && !is_data ? set_at(reader.image, mapping->is_thumb) : set;
        if (!is_data || !mapping || !mapping->is_recovered) {
            (is_data ? read_data : read_code)(&reader, set, address, end);
        }
        address = end;
    }
}

void instructions_read(Arena *arena, Decoder *decoder, const Image *image,
                       const ImageFunction *function, InstructionList *list) {
    read_function((InstructionReader){arena, decoder, image, function->section, list}, function);
}

void instructions_skim(Arena *arena, Decoder *decoder, const Image *image,
                       const ImageFunction *function, InstructionList *list) {
    read_function((InstructionReader){arena, decoder, image, function->section, list, true},
                  function);
}
