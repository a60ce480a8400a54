#include "sema/disassembly/listing.h"

/* The addresses in the registers, and the mentions that formed those of `held`. */
typedef struct {
    AddressTracker tracker;
    uint32_t held;
    uint32_t mentions[GENERAL_CELLS];
} Bases;

/* What the registers held at forward branches, for the code that only they lead to. */
typedef struct {
    Arena arena;
    const Bases **at; /* by instruction */
} Handover;

static void hand_over(Handover *handover, const Listing *listing, const Bases *bases, Spot target) {
    InstructionList list = listing->instructions;
    size_t index = listing_holds(listing, target) ? instruction_index(list, target.address) : 0;
    if (index && index < list.count && !instruction_falls_through(&list.items[index - 1])) {
        handover->at =
            handover->at ? handover->at : NEW_ARRAY(&handover->arena, const Bases *, list.count);
        handover->at[index] = handover->at[index]
                                  ? handover->at[index]
                                  : arena_copy(&handover->arena, bases, sizeof *bases);
    }
}

static uint32_t bits_of(const Instruction *instruction) {
    return instruction->is_skimmed ? instruction->bits : instruction->decoded->word.bits;
}

/* An address that has served as a base is left over at a call, unless it is the first argument. */
static void follow_bases(Bases *bases, Listing *listing, const Instruction *instruction,
                         MentionKind kind) {
    uint32_t bits = bits_of(instruction);
    FlowKind flow = instruction->decoded->flow.kind;
    unsigned base = bits >> 5 & 31;
    if (kind >= MENTION_LOAD && bases->held >> base & 1 &&
        !instruction->decoded->flow.is_relative) {
        listing->mentions.items[bases->mentions[base]].is_base = true;
    }
    bool leaves = flow != FLOW_NEXT && !instruction->is_conditional &&
                  (flow != FLOW_JUMP ||
                   !listing_holds(listing, listing_mention(listing, instruction)->place));
    uint32_t handed = bases->held & (leaves ? 1 : registers_handed_on(bits, kind > MENTION_BRANCH));
    for (bases->held &= ~handed; handed; handed &= handed - 1) {
        listing->mentions.items[bases->mentions[__builtin_ctz(handed)]].is_handed_on = true;
    }
}

static void note_base(Bases *bases, const Instruction *instruction, MentionKind kind) {
    unsigned cell = bits_of(instruction) & 31;
    if (kind == MENTION_ADDRESS) {
        bases->held |= 1U << cell;
        bases->mentions[cell] = instruction->mention - 1;
    } else if (instruction->decoded->flow.kind == FLOW_NEXT) {
        bases->held &= ~(1U << cell);
    }
}

static void add_mention(Listing *listing, Instruction *instruction, CrossReference mention) {
    if (mention.kind < MENTION_LOAD && section_is_code(mention.place.section)) {
        if (!listing->image->is_object && section_is_stubs(mention.place.section)) {
            mention.place = place_behind_stub(listing->arena, &listing->stubs, listing->image,
                                              listing->decoder, mention.place);
        }
        mention.place.address &= ~(uint64_t)1;
    }
    PUSH(listing->arena, listing->mentions, mention);
    instruction->mention = (uint32_t)listing->mentions.count;
}

void listing_read(Listing *listing, const Image *image, const ImageFunction *function,
                  ListingDepth depth) {
    listing->image = image;
    listing->function = function;
    listing->mentions.count = 0;
    (depth == LISTING_SKIMMED ? instructions_skim : instructions_read)(
        listing->arena, listing->decoder, image, function, &listing->instructions);
    Bases bases = {{image, true}};
    AddressTracker *tracker = &bases.tracker;
    Handover handover = {0};
    EACH (instruction, listing->instructions) {
        const Bases *handed =
            handover.at ? handover.at[instruction - listing->instructions.items] : NULL;
        if (handed) {
            bases = *handed;
        }
        Word word = {instruction->decoded->word.set, instruction->bits};
        if (instruction->is_skimmed && (!tracker->live || !word_may_name(word, tracker->live))) {
            continue;
        }
        if (word.set != SET_A64) {
            instruction_unskim(listing->decoder, instruction);
        }
        CrossReference mention = instruction->is_skimmed
                                     ? tracker_step_plain(tracker, instruction->bits)
                                     : tracker_step(tracker, instruction);
        if (tracker->live && instruction->decoded->flow.kind == FLOW_JUMP &&
            mention.place.address > instruction->address) {
            hand_over(&handover, listing, &bases, mention.place);
        }
        if (mention.kind) {
            add_mention(listing, instruction, mention);
        }
        if (bases.held) {
            follow_bases(&bases, listing, instruction, mention.kind);
        }
        bases.held &= tracker->live;
        if (instruction->decoded->word.set == SET_A64 &&
            (mention.kind == MENTION_ADDRESS || instruction->decoded->flow.is_relative)) {
            note_base(&bases, instruction, mention.kind);
        }
    }
    arena_close(&handover.arena);
}

const CrossReference *listing_mention(const Listing *listing, const Instruction *instruction) {
    static const CrossReference none = {0};
    return instruction->mention ? &listing->mentions.items[instruction->mention - 1] : &none;
}

bool listing_holds(const Listing *listing, Spot place) {
    const ImageFunction *function = listing->function;
    return place.section == function->section && place.address >= function->start &&
           place.address < function->end;
}

const char *place_name(const Image *image, Spot place) {
    if (!place.section) {
        return place.symbol ? place.symbol->name : NULL;
    }
    const ImageFunction *function = image_function_at(image, place.section, place.address);
    bool is_named = function && function->start == place.address && function->symbols.count;
    return is_named ? function->symbols.items[0]->name : NULL;
}
