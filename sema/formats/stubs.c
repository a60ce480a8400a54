#include "sema/formats/stubs.h"

enum { MOST_RUNS = 64, PAGE_BITS = 12 };

#define NOP 0xD503201FU
#define BTI_C 0xD503245FU
#define AUTIA1716 0xD503219FU

static uint32_t word_at(Bytes code, uint64_t offset) {
    return (uint32_t)little_endian(code, offset, 4);
}

/* [bti c] adrp x16, page; ldr xN, [x16, offset]; [add x16, x16, offset] [autia1716] br xN */
static unsigned aarch64_stub_size(const Image *image, Bytes code, uint64_t address) {
    unsigned at = word_at(code, 0) == BTI_C ? 4 : 0;
    uint32_t page = word_at(code, at);
    uint32_t load = word_at(code, at + 4);
    if ((page & 0x9F00001F) != 0x90000010 || (load & 0xFFC003FE) != 0xF9400210) {
        return 0;
    }
    uint64_t pages =
        (uint64_t)signed_field(bit_field(page, 5, 19) << 2 | bit_field(page, 29, 2), 0, 21);
    const ImageSection *slots =
        image_section_at(image, ((((address + at) >> PAGE_BITS) + pages) << PAGE_BITS) +
                                    8 * bit_field(load, 10, 12));
    at += 8;
    at += (word_at(code, at) & 0xFFC003FF) == 0x91000210 ? 4 : 0;
    at += word_at(code, at) == AUTIA1716 ? 4 : 0;
    if (word_at(code, at) != (0xD61F0000 | (load & 31) << 5) || !slots ||
        slots->role != SECTION_SLOTS) {
        return 0;
    }
    do {
        at += 4;
    } while (word_at(code, at) == NOP);
    return at;
}

/* [bx pc; b .-2] add ip, pc, a; add ip, ip, b; ldr pc, [ip, c]! [padding] */
static unsigned arm32_stub_size(Bytes code) {
    unsigned at = (word_at(code, 0) & 0xFFFF) == 0x4778 ? 4 : 0;
    if (word_at(code, at) >> 12 != 0xE28FC || word_at(code, at + 4) >> 12 != 0xE28CC ||
        word_at(code, at + 8) >> 12 != 0xE5BCF) {
        return 0;
    }
    return at + (word_at(code, at + 12) == 0xD4D4D4D4 ? 16 : 12);
}

/* Nearly every word is ruled out by its first byte, in which a stub names its register. */
static unsigned stub_size(const Image *image, Bytes code, uint64_t address) {
    if (image->arch->id != ARCH_AARCH64) {
        return arm32_stub_size(code);
    }
    return (code.data[0] & 31) == 16 || code.data[0] == (BTI_C & 0xFF)
               ? aarch64_stub_size(image, code, address)
               : 0;
}

void carve_stubs(ImageBuilder *builder) {
    const Image *image = builder->image;
    struct {
        uint64_t start, end;
    } runs[MOST_RUNS];
    size_t count = 0;
    EACH (section, image->sections) {
        for (uint64_t at = -section->address % 4; section_is_code(section) && at < section->size;) {
            uint64_t address = section->address + at;
            unsigned size =
                stub_size(image, (Bytes){section->bytes + at, section->size - at}, address);
            if (size && count && runs[count - 1].end == address) {
                runs[count - 1].end += size;
            } else if (size && count < MOST_RUNS) {
                runs[count].start = address;
                runs[count++].end = address + size;
            }
            at += size ? size : 4;
        }
    }
    for (size_t index = 0; index < count; index++) {
        ImageSection *stubs =
            image_carve(builder, runs[index].start, runs[index].end - runs[index].start);
        if (stubs) {
            stubs->role = SECTION_STUBS;
        }
    }
}
