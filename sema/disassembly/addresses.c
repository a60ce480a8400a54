#include "sema/disassembly/addresses.h"

#include "sema/disassembly/relocations.h"

#include <string.h>

enum { PAGE_SIZE = 4096, LONGEST_STUB = 6, THUMB_TO_ARM = 0x4778 };

Spot place_of_symbol(const ImageSymbol *symbol, int64_t addend) {
    if (!symbol) {
        return (Spot){0};
    }
    uint64_t start = symbol->section ? symbol->address + symbol->is_thumb : 0;
    return (Spot){symbol->section, start + (uint64_t)addend, symbol};
}

static Spot place_at(const Image *image, const ImageSection *near, uint64_t address) {
    bool is_near = image->is_object || section_holds(near, address);
    return (Spot){is_near ? near : image_section_at(image, address), address};
}

Spot place_stored(const Image *image, const ImageSection *section, uint64_t address,
                  const Relocation *relocation) {
    uint64_t stored = image_number(image, section, address, abi_of(image)->word_size);
    if (!relocation) {
        return image->is_object || !stored ? (Spot){0} : place_at(image, section, stored);
    }
    int64_t addend = abi_of(image)->has_addends ? relocation->addend : (int32_t)stored;
    if (!relocation->symbol) {
        return image->is_object
                   ? (Spot){0}
                   : place_at(image, section, (uint64_t)addend & abi_of(image)->address_mask);
    }
    bool ignores_addend = !abi_of(image)->has_addends && !image->is_object &&
                          relocation->type != abi_of(image)->absolute_relocation;
    return place_of_symbol(relocation->symbol, ignores_addend ? 0 : addend);
}

bool relocation_is_distance(const Image *image, const Relocation *relocation) {
    RelocationUse use = relocation_use(image, relocation);
    return use.is_distance || use.is_distance_to_slot;
}

const Relocation *relocation_changing(const ImageSection *section, uint64_t address) {
    for (size_t at = image_first_relocation(section, address);
         at < section->relocations.count && section->relocations.items[at].address == address;
         at++) {
        if (section->relocations.items[at].type) {
            return &section->relocations.items[at];
        }
    }
    return NULL;
}

static bool is_offset_table(const ImageSection *section) {
    return section && section->role == SECTION_SLOTS;
}

static Spot branch_target(const Image *image, const Instruction *instruction) {
    const Relocation *relocation = instruction->relocation;
    if (!relocation || !image->is_object) {
        return place_at(image, instruction->section, instruction_target(instruction));
    }
    InstructionSet set = instruction->decoded->word.set;
    int64_t stored = instruction->decoded->flow.offset + (set == SET_A32 ? 8 : 4);
    Spot place = place_of_symbol(relocation->symbol, set == SET_A64 ? relocation->addend : stored);
    place.address &= ~(uint64_t)1;
    return place;
}

static unsigned result_cell(const Operands *operands) {
    return operands->count && operand_is_general(operands->items) ? operands->items[0].cell
                                                                  : NO_CELL;
}

/* NO_CELL unless one whole general register is loaded. */
static unsigned loaded_cell(const Operands *operands) {
    bool is_word = operands->count == 1 && operands->access.size == cell_size(operands->set);
    return is_word ? result_cell(operands) : NO_CELL;
}

static CrossReference learn(AddressTracker *tracker, unsigned cell, RegisterValue known) {
    const Image *image = tracker->image;
    known.place.address &= image->is_object ? UINT64_MAX : abi_of(image)->address_mask;
    if (cell < GENERAL_CELLS) {
        tracker->registers[cell] = known;
        tracker->live |= 1U << cell;
    }
    if (known.is_distance || known.is_slot || (known.is_number && !image->is_at_fixed_address)) {
        return (CrossReference){0};
    }
    if (!image->is_object && !known.place.symbol) {
        known.place.section = image_section_at(image, known.place.address);
    }
    if (is_offset_table(known.place.section) && !known.place.symbol) {
        tracker->offset_table = known.place;
    }
    return (CrossReference){
        known.place.section || known.place.symbol ? MENTION_ADDRESS : MENTION_NONE, known.place};
}

static CrossReference load(AddressTracker *tracker, unsigned cell, RegisterValue from) {
    const Image *image = tracker->image;
    if (from.is_slot) {
        return learn(tracker, cell, (RegisterValue){from.place});
    }
    Spot place = from.place;
    if (!image->is_object && !place.symbol) {
        place.section = image_section_at(image, place.address);
    }
    if (cell == NO_CELL || !(section_is_code(place.section) || is_offset_table(place.section))) {
        return (CrossReference){place.section || place.symbol ? MENTION_LOAD : MENTION_NONE, place};
    }
    const Relocation *relocation = relocation_changing(place.section, place.address);
    if (!relocation && !is_offset_table(place.section)) {
        uint64_t number =
            image_number(image, place.section, place.address, abi_of(image)->word_size);
        number = image->word_size == 8 ? number : (uint64_t)(int32_t)number;
        CrossReference mention =
            learn(tracker, cell, (RegisterValue){{.address = number}, true, .is_literal = true});
        return mention.kind ? mention : (CrossReference){MENTION_LOAD, place};
    }
    RegisterValue known = {place_stored(image, place.section, place.address, relocation)};
    if (image->is_object && relocation) {
        known.is_distance = relocation_is_distance(image, relocation);
        known.place.address -= known.is_distance ? place.address : 0;
        known.is_slot = relocation_use(image, relocation).is_slot;
        known.place = known.is_slot ? place_of_symbol(relocation->symbol, 0) : known.place;
    }
    return learn(tracker, cell, known);
}

static CrossReference store(const AddressTracker *tracker, RegisterValue to, unsigned size) {
    Spot place = to.place;
    if (!tracker->image->is_object && !place.symbol) {
        place.section = to.is_number && !tracker->image->is_at_fixed_address
                            ? NULL
                            : image_section_at(tracker->image, place.address);
    }
    return (CrossReference){
        (place.section || place.symbol) && !to.is_slot ? MENTION_STORE : MENTION_NONE, place, size};
}

static RegisterValue sum(RegisterValue left, RegisterValue right) {
    if (right.is_slot || right.is_distance || left.is_number) {
        RegisterValue other = left;
        left = right;
        right = other;
    }
    left.place.address += left.is_slot ? 0 : right.place.address;
    left.is_distance &= right.is_number;
    return left;
}

/* `live` is as it was before the instruction. */
static bool value_of(const AddressTracker *tracker, uint32_t live, const Instruction *instruction,
                     unsigned cell, RegisterValue *known) {
    InstructionSet set = instruction->decoded->word.set;
    if (set != SET_A64 && cell == ARM32_PC) {
        *known = (RegisterValue){
            {instruction->section, instruction->address + (set == SET_A32 ? 8 : 4)}};
        return true;
    }
    bool is_known = cell < GENERAL_CELLS && live >> cell & 1;
    *known = is_known ? tracker->registers[cell] : (RegisterValue){.is_number = true};
    return is_known;
}

/* 32-bit code adds a literal to the address of the global offset table, and may keep that address
 * on its stack. */
static CrossReference load_by_spilled_table(AddressTracker *tracker, uint32_t live,
                                            const Operands *operands) {
    unsigned index = operands->access.index;
    Spot slot = tracker->offset_table;
    if (!slot.section || operands->set == SET_A64 || !operands->access.loads ||
        operands->is_shifted || index >= GENERAL_CELLS || !(live >> index & 1) ||
        !tracker->registers[index].is_literal) {
        return (CrossReference){0};
    }
    slot.address += tracker->registers[index].place.address;
    slot.section =
        image_section_at(tracker->image, slot.address & abi_of(tracker->image)->address_mask);
    return is_offset_table(slot.section)
               ? load(tracker, loaded_cell(operands), (RegisterValue){slot})
               : (CrossReference){0};
}

static CrossReference step_access(AddressTracker *tracker, uint32_t live,
                                  const Instruction *instruction, const Operands *operands) {
    const MemoryOperand *access = &operands->access;
    RegisterValue from;
    RegisterValue index;
    if (!value_of(tracker, live, instruction, access->base, &from)) {
        return load_by_spilled_table(tracker, live, operands);
    }
    if (access->index != NO_CELL &&
        (!value_of(tracker, live, instruction, access->index, &index) || operands->is_shifted)) {
        return (CrossReference){0};
    }
    index = access->index != NO_CELL ? index
                                     : (RegisterValue){{.address = (uint64_t)access->offset}, true};
    return access->stores
               ? store(tracker, sum(from, index), access->size * (unsigned)operands->count)
               : load(tracker, loaded_cell(operands), sum(from, index));
}

static CrossReference step_arithmetic(AddressTracker *tracker, uint32_t live,
                                      const Instruction *instruction, const Operands *operands) {
    if (operands->count < 2 || operands->is_shifted) {
        return (CrossReference){0};
    }
    const Operand *last = &operands->items[operands->count - 1];
    RegisterValue left;
    RegisterValue right = {{.address = (uint64_t)last->number}, true};
    if (last->kind != OPERAND_NUMBER &&
        !(operand_is_general(last) && value_of(tracker, live, instruction, last->cell, &right))) {
        return (CrossReference){0};
    }
    if (operands_mnemonic_is(operands, "mov movw")) {
        learn(tracker, result_cell(operands), right);
        return (CrossReference){0};
    }
    if (!operand_is_general(last - 1) ||
        !value_of(tracker, live, instruction, last[-1].cell, &left)) {
        return (CrossReference){0};
    }
    if (equal(operands->mnemonic, "movt")) {
        right.place.address <<= 16;
    } else if (equal(operands->mnemonic, "sub") && right.is_number) {
        right.place.address = -right.place.address;
    } else if (!equal(operands->mnemonic, "add")) {
        return (CrossReference){0};
    }
    return learn(tracker, result_cell(operands), sum(left, right));
}

/* In an object, the instruction that holds the low bits stands for the whole address. */
static CrossReference step_relocated(AddressTracker *tracker, const Instruction *instruction,
                                     const Operands *operands) {
    const Relocation *relocation = instruction->relocation;
    unsigned type = relocation->type;
    if (operands_mnemonic_is(operands, "adrp movt movk") || !operands->count) {
        return (CrossReference){0};
    }
    if (operands->set != SET_A64) {
        int64_t addend = (int16_t)operands->items[operands->count - 1].number;
        RegisterValue known = {place_of_symbol(relocation->symbol, addend)};
        known.is_distance = type == R_ARM_MOVW_PREL_NC || type == R_ARM_THM_MOVW_PREL_NC;
        known.place.address -= known.is_distance ? instruction->address : 0;
        return equal(operands->mnemonic, "movw") ? learn(tracker, result_cell(operands), known)
                                                 : (CrossReference){0};
    }
    RegisterValue known = {place_of_symbol(relocation->symbol, relocation->addend)};
    if (operands->access.stores) {
        return store(tracker, known, operands->access.size);
    }
    known.is_slot = operands->access.loads && type >= R_AARCH64_GOT_LD_PREL19 &&
                    type <= R_AARCH64_LD64_GOTPAGE_LO15;
    return operands->access.loads ? load(tracker, loaded_cell(operands), known)
                                  : learn(tracker, result_cell(operands), known);
}

static bool page_may_lead_to_code(const Image *image, uint64_t page) {
    EACH (section, image->sections) {
        if (section->address < page + PAGE_SIZE && page < section->address + section->size &&
            (section_is_code(section) || is_offset_table(section))) {
            return true;
        }
    }
    return false;
}

static bool may_start_address(const AddressTracker *tracker, const Instruction *instruction) {
    const Decoded *decoded = instruction->decoded;
    if (instruction->relocation) {
        const ImageSymbol *symbol = instruction->relocation->symbol;
        return tracker->wants_data || decoded->word.set != SET_A64 ||
               (symbol && (!symbol->section || section_is_code(symbol->section)));
    }
    return decoded->flow.opens_address &&
           (tracker->wants_data || !word_names_page(decoded->word) ||
            page_may_lead_to_code(tracker->image, instruction_target(instruction)));
}

static CrossReference step_other(AddressTracker *tracker, const Instruction *instruction) {
    const Decoded *decoded = instruction->decoded;
    uint32_t live = tracker->live;
    const Operands *operands = operands_of(decoded);
    tracker->live &= ~operands->written_general;
    if (instruction->relocation && tracker->image->is_object) {
        tracker->live |= equal(operands->mnemonic, "movt") ? live : 0;
        return step_relocated(tracker, instruction, operands);
    }
    if (decoded->flow.is_relative) {
        RegisterValue known = {{instruction->section, instruction_target(instruction)}};
        if (operands->access.loads) {
            return load(tracker, loaded_cell(operands), known);
        }
        CrossReference mention = learn(tracker, result_cell(operands), known);
        return word_names_page(decoded->word) ? (CrossReference){0} : mention;
    }
    return operands->access.loads || operands->access.stores
               ? step_access(tracker, live, instruction, operands)
               : step_arithmetic(tracker, live, instruction, operands);
}

CrossReference tracker_step(AddressTracker *tracker, const Instruction *instruction) {
    const Decoded *decoded = instruction->decoded;
    FlowKind kind = decoded->flow.kind;
    if (kind == FLOW_CALL || kind == FLOW_CALL_INDIRECT) {
        tracker->live &=
            abi_of(tracker->image)->kept_general & ~(1U << stack_cell(decoded->word.set));
    }
    if (kind == FLOW_JUMP || kind == FLOW_CALL) {
        return (CrossReference){MENTION_BRANCH, branch_target(tracker->image, instruction)};
    }
    if (!decoded->text || !((tracker->live && (decoded->word.set != SET_A64 ||
                                               word_may_name(decoded->word, tracker->live))) ||
                            may_start_address(tracker, instruction))) {
        return (CrossReference){0};
    }
    return step_other(tracker, instruction);
}

CrossReference tracker_step_plain(AddressTracker *tracker, uint32_t bits) {
    unsigned target = bits & 31;
    unsigned base = bits >> 5 & 31;
    bool is_access = (bits & 0x0A000000) == 0x08000000;
    bool is_vector = bits >> 26 & 1;
    bool is_pair = (bits & 0x38000000) == 0x28000000;
    bool loads = is_access && bits >> 22 & (is_pair || is_vector ? 1 : 3);
    bool is_move = (bits & 0xFFE0FFE0) == 0xAA0003E0;
    base = is_move ? bits >> 16 & 31 : base;
    uint64_t number = 0;
    bool is_known = base != stack_cell(SET_A64) && tracker->live >> base & 1;
    RegisterValue known = is_known ? tracker->registers[base] : (RegisterValue){0};
    if (!is_vector && (!is_access || loads)) {
        tracker->live &= ~(1U << target | (is_pair ? 1U << (bits >> 10 & 31) : 0));
    }
    if (is_known && is_move) {
        learn(tracker, target, known);
    } else if (is_known && bits_add_number(bits, &number)) {
        known.place.address += number;
        return learn(tracker, target, known);
    } else if (is_known && (bits & 0x3B000000) == 0x39000000) {
        unsigned scale = is_vector && bits >> 23 & 1 ? 4 : bits >> 30;
        known.place.address += (bits >> 10 & 0xFFF) << scale;
        return loads ? load(tracker, bits >> 22 == 0x3E5 ? target : NO_CELL, known)
                     : store(tracker, known, 1U << scale);
    } else if (is_known && (bits & 0x3F000000) == 0x08000000) { /* ordered or exclusive */
        return bits >> 22 & 1 ? load(tracker, NO_CELL, known)
                              : store(tracker, known, 1U << (bits >> 30));
    } else if (is_known && is_pair && !loads) {
        unsigned size = is_vector ? 4U << (bits >> 30) : 4U << (bits >> 31);
        known.place.address += (uint64_t)((int64_t)((bits >> 15 & 127) ^ 64) - 64) * size;
        return store(tracker, known, 2 * size);
    }
    return (CrossReference){0};
}

uint32_t registers_handed_on(uint32_t bits, bool is_followed) {
    uint32_t first = is_followed ? 0 : 1U << (bits >> 5 & 31);
    uint32_t second = 1U << (bits >> 16 & 31);
    if ((bits & 0x0A000000) == 0x08000000) { /* a load or a store */
        bool is_pair = (bits & 0x38000000) == 0x28000000;
        bool stores = !(bits >> 26 & 1) && !(bits >> 22 & (is_pair || !(bits >> 29 & 1) ? 1U : 3U));
        return first | (stores ? 1U << (bits & 31) : 0) |
               (stores && is_pair ? 1U << (bits >> 10 & 31) : 0) |
               ((bits & 0x3B200000) == 0x38200000 ? second : 0);
    }
    if ((bits & 0x0E000000) == 0x0A000000) { /* on registers */
        return first | second;
    }
    bool has_number = (bits & 0x1C000000) == 0x10000000 && (bits & 0x1F000000) != 0x10000000 &&
                      (bits & 0x1F800000) != 0x12800000;
    bool fills_vector = (bits & 0xFFF7FC00) == 0x9EA70000 || (bits & 0xFFFFFC00) == 0x9E670000 ||
                        (bits & 0xBFE0EC00) == 0x0E000C00;
    return has_number || fills_vector ? first : 0;
}

bool section_is_stubs(const ImageSection *section) {
    return section && section->role == SECTION_STUBS;
}

static Spot read_stub(const Image *image, Decoder *decoder, Spot stub) {
    const ImageSection *section = stub.section;
    AddressTracker tracker = {image, true};
    Word word = {abi_of(image)->set};
    uint64_t address = stub.address & ~(uint64_t)1;
    address +=
        image->arch->objects->has_thumb && image_number(image, section, address, 2) == THUMB_TO_ARM
            ? 4
            : 0;
    for (int count = 0; count < LONGEST_STUB && section->bytes && section_holds(section, address) &&
                        word_read(image, section, address, section->address + section->size, &word);
         count++, address += 4) {
        Instruction instruction = {address, decode(decoder, word), .section = section};
        CrossReference mention = tracker_step(&tracker, &instruction);
        if (mention.kind == MENTION_ADDRESS && starts_with(instruction.decoded->text, "ldr") &&
            !instruction.decoded->flow.is_relative) {
            return mention.place;
        }
    }
    return (Spot){0};
}

Spot place_behind_stub(Arena *arena, Map *known, const Image *image, Decoder *decoder, Spot stub) {
    uint64_t key[] = {(uintptr_t)stub.section, stub.address};
    const Spot *found = map_get_bytes(known, key, sizeof key);
    if (!found) {
        Spot place = read_stub(image, decoder, stub);
        found = arena_copy(arena, &place, sizeof place);
        map_put_bytes(arena, known, key, sizeof key, found);
    }
    return *found;
}
