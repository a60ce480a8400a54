#include "sema/disassembly/words.h"

enum { PAGE_SIZE = 4096, REGISTER_FIELDS = 0x3FF, USUAL_REGISTERS = 0x20 };

/* Instructions of 32-bit Arm that are plain unless one of `registers` is the program counter. */
typedef struct {
    uint32_t mask, value;
    uint32_t registers, others; /* the fields that no feature depends on */
    uint32_t usual;             /* what takes their place */
} PlainClass;

static const PlainClass narrow_classes[] = {
    {0xE000, 0x6000, 0, 0x07FF, 0x0008}, /* loads and stores of words and bytes at an offset */
    {0xE000, 0x8000, 0, 0x07FF, 0x0008}, /* of halves, and on the stack */
    {0xE000, 0x2000, 0, 0x07FF, 0x0001}, /* mov, cmp, add and sub of a number */
    {0xE000, 0x0000, 0, 0x01FF, 0x0048}, /* shifts, add and sub */
    {0xFC00, 0x4000, 0, 0x003F, 0x0008}, /* other arithmetic */
    {0xF000, 0x5000, 0, 0x01FF, 0x0008}, /* loads and stores by an index */
    {0xF800, 0xA800, 0, 0x07FF, 0x0001}, /* an address on the stack */
    {0xFFC0, 0x4600, 0, 0x003F, 0x0008}, /* mov between low registers */
    {0}};

/* In the first two, the program counter's number makes it a comparison or a move. */
static const PlainClass wide_classes[] = {
    {0xFA008000, 0xF0000000, 0, 0x040070FF, 0x00000001},          /* arithmetic with a number */
    {0xFE008000, 0xEA000000, 0x0000000F, 0x000070C0, 0x00000040}, /* and with a register */
    {0xFE800000, 0xF8800000, 0x000FF000, 0x00000FFF,
     0x00010000}, /* loads and stores at an offset */
    {0xFE800800, 0xF8000800, 0x000FF000, 0x000000FF, 0x00010004}, /* or at a short one */
    {0xFE800FC0, 0xF8000000, 0x000FF00F, 0x00000030, 0x00010002}, /* or by an index */
    {0xFF400000, 0xE9400000, 0x000FFF00, 0x000000FF, 0x00020100}, /* ldrd and strd */
    {0}};

static const PlainClass a32_classes[] = {
    {0xFE000000, 0xE4000000, 0x000FF000, 0x00000FFF,
     0x00010004}, /* loads and stores at an offset */
    {0xFF000000, 0xE2000000, 0x000FF000, 0x00000FFF, 0x00000001}, /* arithmetic with a number */
    {0xFF800000, 0xE3800000, 0x000FF000, 0x00000FFF, 0x00000001},
    {0xFF000010, 0xE0000000, 0x000FF00F, 0x00000F80, 0x00000081}, /* and with a register */
    {0xFFA00010, 0xE1800000, 0x000FF00F, 0x00000F80, 0x00000081},
    {0}};

static const PlainClass *class_of(Word word) {
    const PlainClass *row = word.set == SET_A32    ? a32_classes
                            : word_size(word) == 2 ? narrow_classes
                                                   : wide_classes;
    while (row->mask && (word.bits & row->mask) != row->value) {
        row++;
    }
    uint32_t fields = word.bits & row->registers;
    bool names_counter = fields & fields >> 1 & fields >> 2 & fields >> 3 & 0x11111111;
    bool is_padding = !word.bits || word.bits == 0x4600;
    return row->mask && !is_padding && !names_counter ? row : NULL;
}

bool arm32_word_is_plain(Word word) {
    return class_of(word);
}

/* The rows are the commonest classes, each with a field that holds only a register or a number. */
static Word a64_word_skimmed(Word word) {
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

Word word_skimmed(Word word) {
    if (word.set == SET_A64) {
        return a64_word_skimmed(word);
    }
    const PlainClass *row = class_of(word);
    return (Word){word.set, (word.bits & ~(row->registers | row->others)) | row->usual};
}

/* Instructions whose distance is one field. */
static const struct {
    InstructionSet set;
    uint32_t mask, value;
    unsigned shift, width, scale;
    bool is_signed;
} distances[] = {
    {SET_A64, 0x7C000000, 0x14000000, 0, 26, 4, true},             /* b and bl */
    {SET_A64, 0xFF000000, 0x54000000, 5, 19, 4, true},             /* b.cond */
    {SET_A64, 0x7E000000, 0x34000000, 5, 19, 4, true},             /* cbz */
    {SET_A64, 0x7E000000, 0x36000000, 5, 14, 4, true},             /* tbz */
    {SET_A64, 0x9F000000, 0x90000000, 5, 19, 4 * PAGE_SIZE, true}, /* the upper bits of adrp */
    {SET_A32, 0x0E000000, 0x0A000000, 0, 24, 4, true},             /* b, bl and blx */
    {SET_A32, 0xFFFF0000, 0xE59F0000, 0, 12, 1},                   /* ldr of a literal */
    {SET_T32, 0xFFFFFE00, 0x0000DE00, 0, 0, 0},                    /* udf and svc have none */
    {SET_T32, 0xFFFFF000, 0x0000D000, 0, 8, 2, true},              /* b.cond */
    {SET_T32, 0xFFFFF800, 0x0000E000, 0, 11, 2, true},             /* b */
    {SET_T32, 0xFFFFF500, 0x0000B100, 3, 5, 2},                    /* the lower bits of cbz */
    {SET_T32, 0xFFFFF800, 0x00004800, 0, 8, 4},                    /* ldr of a literal */
    {SET_T32, 0xFFFF0000, 0xF8DF0000, 0, 12, 1},
    {SET_T32, 0xFB80D000, 0xF3808000, 0, 0, 0},  /* hints and the like have none */
    {SET_T32, 0xF800D000, 0xF0008000, 0, 11, 2}, /* the lower bits of the wide b.cond */
};

/* Thumb's b.w, bl and blx spread theirs over five. */
static Word wide_branch_without_distance(uint32_t bits, int64_t *distance) {
    uint32_t sign = bits >> 26 & 1;
    uint32_t field = (bits >> 13 & 1) << 22 | (bits >> 11 & 1) << 21;
    field = (sign ? field : field ^ 3U << 21) | (bits >> 16 & 0x3FF) << 11 | (bits & 0x7FF);
    *distance = 2 * ((int64_t)field - (sign ? 1 << 23 : 0));
    return (Word){SET_T32, (bits & 0xF800D000) | 0x2800};
}

Word word_without_distance(Word word, int64_t *distance) {
    uint32_t bits = word.bits;
    if (word.set == SET_T32 && (bits & 0xF8008000) == 0xF0008000 &&
        (bits & 0x1000 || (bits & 0x4001) == 0x4000)) {
        return wide_branch_without_distance(bits, distance);
    }
    for (size_t index = 0; index < COUNT_OF(distances); index++) {
        if (distances[index].set == word.set &&
            (bits & distances[index].mask) == distances[index].value) {
            uint32_t size = 1U << distances[index].width;
            uint32_t field = bits >> distances[index].shift & (size - 1);
            bool is_negative = distances[index].is_signed && field >= size / 2;
            *distance = ((int64_t)field - (is_negative ? size : 0)) * distances[index].scale;
            return (Word){word.set, bits & ~((size - 1) << distances[index].shift)};
        }
    }
    return word;
}
