#include "sema/disassembly/words.h"

enum { PAGE_SIZE = 4096, REGISTER_FIELDS = 0x3FF, USUAL_REGISTERS = 0x20 };

/* Instructions of 32-bit Arm that are plain unless one of `registers` is the program counter. */
typedef struct {
    uint32_t mask, value;
    uint32_t names;             /* the lowest bit of each field that may name a general register */
    uint32_t registers, others; /* the fields that no feature depends on */
    uint32_t usual;             /* what takes their place */
} PlainClass;

/* By the upper four bits. */
static const PlainClass narrow_classes[16][3] = {
    [0x0] = {{0xE000, 0x0000, 0x009, 0, 0x01FF, 0x0048}}, /* shifts */
    [0x1] = {{0xE000, 0x0000, 0x049, 0, 0x01FF, 0x0048}}, /* add and sub */
    [0x2] = {{0xE000, 0x2000, 0x100, 0, 0x07FF, 0x0001}}, /* mov, cmp, add and sub of a number */
    [0x3] = {{0xE000, 0x2000, 0x100, 0, 0x07FF, 0x0001}},
    [0x4] = {{0xFFC0, 0x4600, 0x009, 0, 0x003F, 0x0008},  /* mov between low registers */
             {0xFC00, 0x4000, 0x009, 0, 0x003F, 0x0008}}, /* other arithmetic */
    [0x5] = {{0xF000, 0x5000, 0x049, 0, 0x01FF, 0x0008}}, /* loads and stores by an index */
    [0x6] = {{0xE000, 0x6000, 0x009, 0, 0x07FF, 0x0008}}, /* of words and bytes at an offset */
    [0x7] = {{0xE000, 0x6000, 0x009, 0, 0x07FF, 0x0008}},
    [0x8] = {{0xE000, 0x8000, 0x009, 0, 0x07FF, 0x0008}}, /* of halves */
    [0x9] = {{0xE000, 0x8000, 0x100, 0, 0x07FF, 0x0008}}, /* on the stack */
    [0xA] = {{0xF800, 0xA800, 0x100, 0, 0x07FF, 0x0001}}, /* an address on the stack */
};

/* In arithmetic, the program counter's number makes it a comparison or a move. */
static const PlainClass wide_classes[] = {
    {0xFE800000, 0xF8800000, 0x11000, 0xFF000, 0x0000FFF, 0x10000}, /* loads and stores */
    {0xFA008000, 0xF0000000, 0x10100, 0x00000, 0x40070FF, 0x00001}, /* arithmetic with a number */
    {0xFE008000, 0xEA000000, 0x10101, 0x0000F, 0x00070C0, 0x00040}, /* and with a register */
    {0xFF400000, 0xE9400000, 0x11100, 0xFFF00, 0x00000FF, 0x20100}, /* ldrd and strd */
    {0xFE800800, 0xF8000800, 0x11000, 0xFF000, 0x00000FF, 0x10004}, /* at a short offset */
    {0xFE800FC0, 0xF8000000, 0x11001, 0xFF00F, 0x0000030, 0x10002}, /* by an index */
    {0xFF200E00, 0xED000A00, 0x10000, 0xF0000, 0x000F0FF, 0x10000}, /* vldr and vstr */
    {0xFF800000, 0xFB000000, 0x11101, 0xF0F0F, 0x0000000, 0x10002}, /* multiplications */
    {0xFB508000, 0xF2000000, 0x10100, 0xF0F00, 0x40070FF, 0x10001}, /* addw and subw */
    {0}};

static const PlainClass a32_classes[] = {
    {0xFE000000, 0xE4000000, 0x11000, 0xFF000, 0xFFF, 0x10004}, /* loads and stores at an offset */
    {0xFF000000, 0xE2000000, 0x11000, 0xFF000, 0xFFF, 0x00001}, /* arithmetic with a number */
    {0xFF800000, 0xE3800000, 0x11000, 0xFF000, 0xFFF, 0x00001},
    {0xFF000010, 0xE0000000, 0x11001, 0xFF00F, 0xF80, 0x00081}, /* and with a register */
    {0xFFA00010, 0xE1800000, 0x11001, 0xFF00F, 0xF80, 0x00081},
    {0xFFF0F000, 0xE3500000, 0x10000, 0xF0000, 0xFFF, 0x00001}, /* cmp with a number */
    {0}};

static const PlainClass *class_of(Word word) {
    const PlainClass *row = word.set == SET_A32    ? a32_classes
                            : word_size(word) == 2 ? narrow_classes[word.bits >> 12]
                                                   : wide_classes;
    while ((word.bits & row->mask) != row->value) {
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

uint32_t arm32_registers_named(Word word) {
    uint32_t named = 0, field = word_size(word) == 2 ? 7 : 15;
    for (uint32_t rest = class_of(word)->names; rest; rest &= rest - 1) {
        named |= 1U << (word.bits >> __builtin_ctz(rest) & field);
    }
    return named;
}

/* The rows are the commonest classes, each with the fields that hold only registers or numbers. */
static Word a64_word_skimmed(Word word) {
    enum { OFFSET = 0x3FFC00, THIRD = 0x1F0000, FOURTH = 0x7C00, CONDITION = 0xF000 };
    /* Under their five bits from the 24th on. */
    static const struct {
        uint32_t mask, value, fields, usual;
    } classes[32][2] = {
        [0x08] = {{0x20000000, 0x20000000, 0x3F8000 | FOURTH, 2 << 10}}, /* pairs */
        [0x09] = {{0x20000000, 0x20000000, 0x3F8000 | FOURTH, 2 << 10}},
        [0x0A] = {{0, 0, THIRD | FOURTH}},                          /* logic, with its shift */
        [0x0B] = {{0, 0, THIRD}, {0x00200000, 0x00000000, FOURTH}}, /* add and sub */
        [0x0C] = {{0x20000000, 0x20000000, 0x3F8000 | FOURTH, 2 << 10}},
        [0x0D] = {{0x20000000, 0x20000000, 0x3F8000 | FOURTH, 2 << 10}},
        [0x0E] = {{0x80200400, 0x00200400, THIRD},           /* NEON, on lanes of one size */
                  {0x80200C00, 0x00200000, THIRD}},          /* or of two */
        [0x0F] = {{0x80000400, 0x00000000, 0x0F0800}},       /* or by one lane */
        [0x11] = {{0x00800000, 0x00000000, OFFSET}},         /* add and sub of a number */
        [0x12] = {{0x00800000, 0x00800000, 0x1FFFE0},        /* mov of a number */
                  {0x00800000, 0x00000000, 0x3F0000}},       /* the rotation of a mask */
        [0x13] = {{0x00800000, 0x00000000, THIRD | FOURTH}}, /* bit fields */
        [0x18] = {{0x20200000, 0x20000000, 0x1FF000}, /* loads and stores at a short offset */
                  {0x20200C00, 0x20200800, THIRD}},   /* by an index */
        [0x19] = {{0x20000000, 0x20000000, OFFSET}},  /* or at a long offset */
        [0x1A] = {{0x00E00000, 0x00800000, THIRD | CONDITION},      /* csel */
                  {0x00E00000, 0x00400000, THIRD | CONDITION}},     /* ccmp */
        [0x1B] = {{0, 0, THIRD}, {0x00400000, 0x00000000, FOURTH}}, /* madd */
        [0x1C] = {{0x20200000, 0x20000000, 0x1FF000}, {0x20200C00, 0x20200800, THIRD}},
        [0x1D] = {{0x20000000, 0x20000000, OFFSET}},
        [0x1E] = {{0x40200C00, 0x00200800, THIRD}},          /* fadd */
        [0x1F] = {{0x40000000, 0x00000000, THIRD | FOURTH}}, /* fmadd */
    };
    uint32_t fields = REGISTER_FIELDS, usual = USUAL_REGISTERS;
    for (size_t index = 0; index < COUNT_OF(*classes); index++) {
        __typeof__(**classes) *row = &classes[word.bits >> 24 & 31][index];
        uint32_t matches = -(uint32_t)((word.bits & row->mask) == row->value);
        fields |= row->fields & matches;
        usual |= row->usual & matches;
    }
    return (Word){SET_A64, (word.bits & ~fields) | usual};
}

Word word_skimmed(Word word) {
    if (word.set == SET_A64) {
        return a64_word_skimmed(word);
    }
    const PlainClass *row = class_of(word);
    return (Word){word.set, (word.bits & ~(row->registers | row->others)) | row->usual};
}

/* Instructions whose distance is one field. */
typedef struct {
    uint32_t mask, value;
    unsigned shift, width, scale;
    bool is_signed;
} DistanceField;

static const DistanceField a64_distances[] = {
    {0x7C000000, 0x14000000, 0, 26, 4, true},             /* b and bl */
    {0xFF000000, 0x54000000, 5, 19, 4, true},             /* b.cond */
    {0x7E000000, 0x34000000, 5, 19, 4, true},             /* cbz */
    {0x9F000000, 0x90000000, 5, 19, 4 * PAGE_SIZE, true}, /* the upper bits of adrp */
    {0x7E000000, 0x36000000, 5, 14, 4, true},             /* tbz */
    {0}};

static const DistanceField a32_distances[] = {
    {0x0E000000, 0x0A000000, 0, 24, 4, true}, /* b, bl and blx */
    {0xFFFF0000, 0xE59F0000, 0, 12, 1},       /* ldr of a literal */
    {0}};

static const DistanceField narrow_distances[] = {
    {0xFE00, 0xDE00},                 /* udf and svc have none */
    {0xF000, 0xD000, 0, 8, 2, true},  /* b.cond */
    {0xF800, 0xE000, 0, 11, 2, true}, /* b */
    {0xF500, 0xB100, 3, 5, 2},        /* the lower bits of cbz */
    {0xF800, 0x4800, 0, 8, 4},        /* ldr of a literal */
    {0}};

static const DistanceField wide_distances[] = {
    {0xFFFF0000, 0xF8DF0000, 0, 12, 1}, /* ldr of a literal */
    {0xFB80D000, 0xF3808000},           /* hints and the like have none */
    {0xF800D000, 0xF0008000, 0, 11, 2}, /* the lower bits of b.cond */
    {0}};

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
    const DistanceField *row = word.set == SET_A64    ? a64_distances
                               : word.set == SET_A32  ? a32_distances
                               : word_size(word) == 2 ? narrow_distances
                                                      : wide_distances;
    while ((bits & row->mask) != row->value) {
        row++;
    }
    uint32_t size = 1U << row->width;
    uint32_t field = bits >> row->shift & (size - 1);
    uint32_t sign = row->is_signed ? size / 2 : 0;
    *distance = ((int64_t)(field ^ sign) - sign) * row->scale;
    word.bits &= ~((size - 1) << row->shift);
    return word;
}
