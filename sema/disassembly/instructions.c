#include "sema/disassembly/instructions.h"

#include <string.h>

enum {
    PAGE_SIZE = 4096,
    FIRST_WIDE_THUMB = 0xE800,
    REGISTER_FIELDS = 0x3FF,
    USUAL_REGISTERS = 0x20
};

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
        bool stays_in_thumb = decoded->flow.kind == FLOW_JUMP || starts_with(decoded->text, "bl ");
        base = stays_in_thumb ? base + 4 : (base + 4) & ~(uint64_t)3;
    } else if (starts_with(decoded->text, "adrp")) {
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

static uint32_t read_bytes(const Image *image, const ImageSection *section, uint64_t address,
                           unsigned size) {
    const unsigned char *bytes = section->bytes + (address - section->address);
    if (size == 4 && !image->has_big_endian_code) {
        return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
               (uint32_t)bytes[3] << 24;
    }
    uint32_t value = 0;
    for (unsigned index = 0; index < size; index++) {
        value = value << 8 | bytes[image->has_big_endian_code ? index : size - 1 - index];
    }
    return value;
}

bool word_read(const Image *image, const ImageSection *section, uint64_t address, uint64_t end,
               Word *word) {
    unsigned unit = word->set == SET_T32 ? 2 : 4;
    if (end - address < unit) {
        return false;
    }
    word->bits = read_bytes(image, section, address, unit);
    if (word->set == SET_T32 && word->bits >= FIRST_WIDE_THUMB) {
        if (end - address < 4) {
            return false;
        }
        word->bits = word->bits << 16 | read_bytes(image, section, address + 2, 2);
    }
    return true;
}

/* Half the distinct words of a linked file differ only in a distance, so LLVM is asked about them
 * with that field cleared. The rows are b and bl, b.cond, cbz, tbz, and the upper bits of adrp. */
static uint32_t without_distance(uint32_t bits, int64_t *distance) {
    static const struct {
        uint32_t mask, value;
        unsigned shift, width, scale;
    } forms[] = {{0x7C000000, 0x14000000, 0, 26, 4},
                 {0xFF000000, 0x54000000, 5, 19, 4},
                 {0x7E000000, 0x34000000, 5, 19, 4},
                 {0x7E000000, 0x36000000, 5, 14, 4},
                 {0x9F000000, 0x90000000, 5, 19, 4 * PAGE_SIZE}};
    for (size_t index = 0; index < COUNT_OF(forms); index++) {
        if ((bits & forms[index].mask) == forms[index].value) {
            uint32_t size = 1U << forms[index].width;
            uint32_t field = bits >> forms[index].shift & (size - 1);
            *distance = ((int64_t)field - (field >= size / 2 ? size : 0)) * forms[index].scale;
            return bits & ~((size - 1) << forms[index].shift);
        }
    }
    return bits;
}

/* Likewise for 32-bit Arm: A32's b and bl, and Thumb's b.w, bl and blx. */
static uint32_t without_distance_32(Word word, int64_t *distance) {
    uint32_t bits = word.bits;
    if (word.set == SET_A32 && (bits & 0x0E000000) == 0x0A000000 && bits >> 28 != 0xF) {
        *distance = 4 * ((int64_t)((bits & 0xFFFFFF) ^ 0x800000) - 0x800000);
        return bits & 0xFF000000;
    }
    bool is_wide_branch = word.set == SET_T32 && (bits & 0xF8008000) == 0xF0008000 &&
                          (bits & 0x1000 || (bits & 0x4001) == 0x4000);
    if (!is_wide_branch) {
        return bits;
    }
    uint32_t sign = bits >> 26 & 1;
    uint32_t field = (bits >> 13 & 1) << 22 | (bits >> 11 & 1) << 21;
    field = (sign ? field : field ^ 3U << 21) | (bits >> 16 & 0x3FF) << 11 | (bits & 0x7FF);
    *distance = 2 * ((int64_t)field - (sign ? 1 << 23 : 0));
    return (bits & 0xF800D000) | 0x2800;
}

bool word_is_plain(Word word) {
    /* Its group is not that of branches, of addresses from the counter, of literals or of udf. */
    uint32_t bits = word.bits;
    return word.set == SET_A64 && (bits & 0x1C000000) != 0x14000000 &&
           (bits & 0x1F000000) != 0x10000000 && (bits & 0x3B000000) != 0x18000000 && bits >> 16;
}

Instruction instruction_at(Decoder *decoder, const Image *image, const ImageSection *section,
                           uint64_t address, Word word) {
    Instruction instruction = {address, .section = section};
    if (!image->is_object && !word_is_plain(word)) {
        word.bits = word.set == SET_A64 ? without_distance(word.bits, &instruction.distance)
                                        : without_distance_32(word, &instruction.distance);
    }
    instruction.decoded = decode(decoder, word);
    instruction.is_conditional = instruction.decoded->flow.is_conditional;
    return instruction;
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

/* The rows are the commonest classes, each with a field that holds only a register or a number. */
Word word_skimmed(Word word) {
    static const struct {
        uint32_t mask, value, field;
    } classes[] = {
        {0x3B000000, 0x39000000, 0x3FFC00}, /* loads and stores at an offset */
        {0x1F800000, 0x11000000, 0x3FFC00}, /* add and sub of a number */
        {0x1F800000, 0x12800000, 0x1FFFE0}, /* mov of a number */
        {0x3A000000, 0x28000000, 0x3F8000}, /* the offset of a pair */
        {0x1E000000, 0x0A000000, 0x1F0000}, /* the third register of arithmetic */
        {0x9F200400, 0x0E200400, 0x1F0000}, /* and of NEON's, on lanes of one size */
        {0x9F200C00, 0x0E200000, 0x1F0000}, /* or of two */
        {0x9F000400, 0x0F000000, 0x0F0800}, /* or by one lane */
    };
    uint32_t field = 0;
    for (size_t index = 0; index < COUNT_OF(classes) && !field; index++) {
        field =
            (word.bits & classes[index].mask) == classes[index].value ? classes[index].field : 0;
    }
    word.bits = (word.bits & ~(field | REGISTER_FIELDS)) | USUAL_REGISTERS;
    return word;
}

static bool skim(InstructionReader *reader, uint64_t address, Word word) {
    const Decoded *decoded = decode(reader->decoder, word_skimmed(word));
    if (!decoded->need || decoded->need->alternatives[0] & ~AARCH64_FEATURES) {
        return false;
    }
    PUSH(reader->arena, *reader->list,
         (Instruction){address, decoded, .is_skimmed = true, .bits = word.bits,
                       .section = reader->section});
    return true;
}

void instruction_unskim(Decoder *decoder, Instruction *instruction) {
    if (instruction->is_skimmed) {
        instruction->decoded =
            decode(decoder, (Word){instruction->decoded->word.set, instruction->bits});
        instruction->is_skimmed = false;
    }
}

static void add(InstructionReader *reader, uint64_t address, Word word) {
    if (reader->skims && word_is_plain(word) && !relocation_at(reader, address) &&
        skim(reader, address, word)) {
        return;
    }
    Instruction instruction =
        instruction_at(reader->decoder, reader->image, reader->section, address, word);
    const Decoded *decoded = instruction.decoded;
    bool is_in_it_block = reader->it_state & 0xF;
    instruction.relocation = relocation_at(reader, address);
    instruction.is_conditional |= is_in_it_block;
    instruction.is_in_it_block = is_in_it_block;
    instruction.it_condition = (uint8_t)(reader->it_state >> 4);
    PUSH(reader->arena, *reader->list, instruction);
    reader->it_state = (reader->it_state & 0xE0) | (reader->it_state << 1 & 0x1F);
    if (word.set == SET_T32 && decoded->text && starts_with(decoded->text, "it")) {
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
