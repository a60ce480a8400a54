#include "sema/built/universal.h"

#include "support/text.h"

/* Java's classes have the same magic number, and then their version, which is at least 45. */
enum { MOST_SLICES = 32 };

bool is_universal(Bytes start) {
    return (big_endian(start, 0, 4) | 1) == 0xCAFEBABF && big_endian(start, 4, 4) <= MOST_SLICES;
}

static const char *slice_name(Arena *arena, uint64_t cpu, uint64_t variant) {
    enum { ARM64 = 0x0100000C, ARM64E = 2 };
    static const struct {
        unsigned cpu;
        const char *name;
    } names[] = {{ARM64, "arm64"}, {0x0200000C, "arm64_32"},
                 {12, "arm"},      {0x01000007, "x86_64"},
                 {7, "i386"},      {18, "ppc"}};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        if (names[index].cpu == cpu) {
            return cpu == ARM64 && variant == ARM64E ? "arm64e" : names[index].name;
        }
    }
    return format(arena, "CPU type %u", (unsigned)cpu);
}

bool universal_list(Arena *arena, Bytes file, UniversalSlices *slices) {
    unsigned size = big_endian(file, 0, 4) & 1 ? 8 : 4;
    unsigned row_size = size == 8 ? 32 : 20;
    bool is_damaged = false;
    Bytes rows = bytes_part(file, 8, big_endian(file, 4, 4) * row_size, &is_damaged);
    for (size_t at = 0; at < rows.size; at += row_size) {
        PUSH(arena, *slices,
             (UniversalSlice){
                 slice_name(arena, big_endian(rows, at, 4), big_endian(rows, at + 5, 3)),
                 bytes_part(file, big_endian(rows, at + 8, size),
                            big_endian(rows, at + 8 + size, size), &is_damaged)});
    }
    return rows.size && !is_damaged;
}
