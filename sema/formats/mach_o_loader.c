/* The layouts are those of Apple's mach-o/loader.h, fixup-chains.h and compact_unwind_encoding.h.
 */
#include "sema/formats/mach_o_loader.h"

#include <string.h>

enum { POINTER_SIZE = 8, NO_CHAIN = 0xFFFF, LONGEST_NAME = 1 << 16 };

typedef enum {
    REBASE_DONE,
    REBASE_TYPE,
    REBASE_SEGMENT,
    REBASE_ADVANCE,
    REBASE_ADVANCE_SCALED,
    REBASE_SOME,
    REBASE_MANY,
    REBASE_AND_ADVANCE,
    REBASE_MANY_SKIPPING
} RebaseOpcode;

typedef enum {
    BIND_DONE,
    BIND_LIBRARY,
    BIND_LIBRARY_ULEB,
    BIND_LIBRARY_SPECIAL,
    BIND_SYMBOL,
    BIND_TYPE,
    BIND_ADDEND,
    BIND_SEGMENT,
    BIND_ADVANCE,
    BIND_ONE,
    BIND_AND_ADVANCE,
    BIND_AND_ADVANCE_SCALED,
    BIND_MANY_SKIPPING
} BindOpcode;

typedef enum {
    CHAIN_ARM64E = 1,
    CHAIN_64 = 2,
    CHAIN_64_OFFSET = 6,
    CHAIN_ARM64E_KERNEL = 7,
    CHAIN_ARM64E_USERLAND = 9,
    CHAIN_ARM64E_USERLAND24 = 12
} ChainFormat;

/* The state of the machine that runs the opcodes. */
typedef struct {
    ImageBuilder *builder;
    const LoaderTables *tables;
    Bytes stream;
    RawRelocation next;
} Machine;

static uint64_t operand(Machine *machine) {
    return stream_uleb128(&machine->stream, &machine->builder->is_damaged);
}

static void enter_segment(Machine *machine, unsigned index) {
    bool is_there = index < machine->tables->segments.count;
    machine->builder->is_damaged |= !is_there;
    machine->next.address =
        (is_there ? machine->tables->segments.items[index] : 0) + operand(machine);
}

static void fix_up(Machine *machine, uint64_t count, uint64_t gap) {
    ImageBuilder *builder = machine->builder;
    for (; count && !builder->is_damaged; count--) {
        if (machine->next.type == R_AARCH64_RELATIVE) {
            machine->next.addend =
                (int64_t)little_endian(image_bytes_at(builder, machine->next.address), 0, 7);
        }
        image_relocate(builder, NULL, machine->next);
        machine->next.address += POINTER_SIZE + gap;
    }
}

static void fix_up_skipping(Machine *machine) {
    uint64_t count = operand(machine);
    fix_up(machine, count, operand(machine));
}

static void run_rebases(ImageBuilder *builder, const LoaderTables *tables) {
    Machine machine = {builder, tables, tables->rebases, {.type = R_AARCH64_RELATIVE}};
    while (machine.stream.size && !builder->is_damaged) {
        unsigned byte = stream_byte(&machine.stream, &builder->is_damaged);
        unsigned immediate = byte & 15;
        switch (byte >> 4) {
        case REBASE_DONE:
            return;
        case REBASE_TYPE:
            break;
        case REBASE_SEGMENT:
            enter_segment(&machine, immediate);
            break;
        case REBASE_ADVANCE:
            machine.next.address += operand(&machine);
            break;
        case REBASE_ADVANCE_SCALED:
            machine.next.address += (uint64_t)immediate * POINTER_SIZE;
            break;
        case REBASE_SOME:
            fix_up(&machine, immediate, 0);
            break;
        case REBASE_MANY:
            fix_up(&machine, operand(&machine), 0);
            break;
        case REBASE_AND_ADVANCE:
            fix_up(&machine, 1, operand(&machine));
            break;
        case REBASE_MANY_SKIPPING:
            fix_up_skipping(&machine);
            break;
        default:
            builder->is_damaged = true;
        }
    }
}

static void run_binds(ImageBuilder *builder, const LoaderTables *tables, Bytes opcodes) {
    Machine machine = {builder, tables, opcodes, {.type = R_AARCH64_ABS64}};
    while (machine.stream.size && !builder->is_damaged) {
        unsigned byte = stream_byte(&machine.stream, &builder->is_damaged);
        unsigned immediate = byte & 15;
        switch (byte >> 4) {
        case BIND_DONE: /* it follows each lazy one */
        case BIND_LIBRARY:
        case BIND_LIBRARY_SPECIAL:
        case BIND_TYPE:
            break;
        case BIND_LIBRARY_ULEB:
            operand(&machine);
            break;
        case BIND_SYMBOL:
            machine.next.symbol = image_symbol_named(
                builder, without_underscore(stream_string(&machine.stream, &builder->is_damaged)));
            break;
        case BIND_ADDEND:
            machine.next.addend = (int64_t)stream_sleb128(&machine.stream, &builder->is_damaged);
            break;
        case BIND_SEGMENT:
            enter_segment(&machine, immediate);
            break;
        case BIND_ADVANCE:
            machine.next.address += operand(&machine);
            break;
        case BIND_ONE:
            fix_up(&machine, 1, 0);
            break;
        case BIND_AND_ADVANCE:
            fix_up(&machine, 1, operand(&machine));
            break;
        case BIND_AND_ADVANCE_SCALED:
            fix_up(&machine, 1, (uint64_t)immediate * POINTER_SIZE);
            break;
        case BIND_MANY_SKIPPING:
            fix_up_skipping(&machine);
            break;
        default:
            builder->is_damaged = true;
        }
    }
}

typedef LIST(RawRelocation) Imports;

static Imports read_imports(ImageBuilder *builder, Bytes fixups) {
    static const unsigned sizes[] = {0, 4, 8, 16};
    uint64_t count = little_endian(fixups, 16, 4);
    uint64_t kind = little_endian(fixups, 20, 4);
    unsigned size = kind < COUNT_OF(sizes) ? sizes[kind] : 0;
    Bytes table =
        bytes_part(fixups, little_endian(fixups, 8, 4), count * size, &builder->is_damaged);
    Bytes names = bytes_from(fixups, little_endian(fixups, 12, 4));
    builder->is_damaged |= !size || little_endian(fixups, 24, 4); /* or the names are compressed */
    Imports imports = {0};
    for (uint64_t at = 0; at < table.size && !builder->is_damaged; at += size) {
        uint64_t name =
            size == 16 ? little_endian(table, at + 4, 4) : little_endian(table, at, 4) >> 9;
        int64_t addend =
            size == 4 ? 0
                      : signed_field(little_endian(table, at + size / 2, size / 2), 0, size * 4);
        SymbolNumber symbol = image_symbol_named(
            builder, without_underscore(bytes_string(names, name, &builder->is_damaged)));
        PUSH(builder->arena, imports, (RawRelocation){0, R_AARCH64_ABS64, symbol, addend});
    }
    return imports;
}

/* One link of a chain. */
typedef struct {
    bool is_bind;
    uint64_t target; /* an address, or the index of an import */
    int64_t addend;
    uint64_t distance; /* to the next, or 0 */
} ChainedFixup;

static ChainedFixup link_of(uint64_t word, ChainFormat format, uint64_t base) {
    if (format == CHAIN_64 || format == CHAIN_64_OFFSET) {
        uint64_t distance = 4 * bit_field(word, 51, 12);
        return word >> 63
                   ? (ChainedFixup){true, bit_field(word, 0, 24), (int64_t)bit_field(word, 24, 8),
                                    distance}
                   : (ChainedFixup){false, bit_field(word, 0, 36) + (format == CHAIN_64 ? 0 : base),
                                    0, distance};
    }
    bool is_signed = word >> 63;
    ChainedFixup link = {word >> 62 & 1, .distance = (format == CHAIN_ARM64E_KERNEL ? 4 : 8) *
                                                     bit_field(word, 51, 11)};
    if (link.is_bind) {
        link.target = bit_field(word, 0, format == CHAIN_ARM64E_USERLAND24 ? 24 : 16);
        link.addend = is_signed ? 0 : signed_field(word, 32, 19);
    } else {
        link.target = bit_field(word, 0, is_signed ? 32 : 43) +
                      (is_signed || format != CHAIN_ARM64E ? base : 0);
    }
    return link;
}

static void follow_chain(ImageBuilder *builder, const LoaderTables *tables, Imports imports,
                         ChainFormat format, uint64_t address) {
    for (ChainedFixup link = {.distance = 1}; link.distance && !builder->is_damaged;
         address += link.distance) {
        link = link_of(little_endian(image_bytes_at(builder, address), 0, POINTER_SIZE), format,
                       tables->base);
        RawRelocation relocation = {address, R_AARCH64_RELATIVE, 0, (int64_t)link.target};
        if (link.is_bind && link.target < imports.count) {
            relocation = imports.items[link.target];
            relocation.address = address;
            relocation.addend = (int64_t)((uint64_t)relocation.addend + (uint64_t)link.addend);
        }
        builder->is_damaged |= link.is_bind && link.target >= imports.count;
        image_relocate(builder, NULL, relocation);
    }
}

static void read_chains(ImageBuilder *builder, const LoaderTables *tables) {
    Imports imports = read_imports(builder, tables->chained_fixups);
    Bytes starts = bytes_from(tables->chained_fixups, little_endian(tables->chained_fixups, 4, 4));
    uint64_t count = little_endian(starts, 0, 4);
    for (uint64_t index = 0; index < count && index < tables->segments.count; index++) {
        uint64_t offset = little_endian(starts, 4 + 4 * index, 4);
        if (!offset) {
            continue;
        }
        Bytes segment = bytes_from(starts, offset);
        ChainFormat format = (ChainFormat)little_endian(segment, 6, 2);
        builder->is_damaged |= format != CHAIN_ARM64E && format != CHAIN_64 &&
                               format != CHAIN_64_OFFSET && format != CHAIN_ARM64E_KERNEL &&
                               format != CHAIN_ARM64E_USERLAND && format != CHAIN_ARM64E_USERLAND24;
        Bytes pages =
            bytes_part(segment, 22, 2 * little_endian(segment, 20, 2), &builder->is_damaged);
        uint64_t page = tables->base + little_endian(segment, 8, 8);
        for (uint64_t at = 0; at < pages.size && !builder->is_damaged;
             at += 2, page += little_endian(segment, 4, 2)) {
            if (little_endian(pages, at, 2) != NO_CHAIN) {
                follow_chain(builder, tables, imports, format, page + little_endian(pages, at, 2));
            }
        }
    }
}

void mach_o_read_fixups(ImageBuilder *builder, const LoaderTables *tables) {
    run_rebases(builder, tables);
    run_binds(builder, tables, tables->binds);
    run_binds(builder, tables, tables->lazy_binds);
    run_binds(builder, tables, tables->weak_binds);
    if (tables->chained_fixups.size) {
        read_chains(builder, tables);
    }
}

/* A node of the trie, whose name is the first `shared` bytes of the last name and its label. */
typedef struct {
    uint64_t offset;
    size_t shared;
    const char *label;
} TrieBranch;

static void add_export(ImageBuilder *builder, uint64_t base, Bytes node, const Text *name) {
    enum { KIND = 3, REEXPORT = 8 };
    uint64_t flags = stream_uleb128(&node, &builder->is_damaged);
    if (!(flags & (KIND | REEXPORT))) {
        image_export(builder,
                     without_underscore(copy_bytes(builder->arena, name->bytes, name->size)),
                     base + stream_uleb128(&node, &builder->is_damaged));
    }
}

void mach_o_read_exports(ImageBuilder *builder, const LoaderTables *tables) {
    Arena scratch = {0};
    Text name = {.arena = &scratch};
    LIST(TrieBranch) open = {0};
    bool *is_seen = NEW_ARRAY(&scratch, bool, tables->exports.size);
    bool *is_damaged = &builder->is_damaged;
    if (tables->exports.size) {
        PUSH(&scratch, open, (TrieBranch){.label = ""});
    }
    while (open.count && !*is_damaged) {
        TrieBranch branch = open.items[--open.count];
        Bytes node = bytes_from(tables->exports, branch.offset);
        if (!node.size || is_seen[branch.offset] || branch.shared > LONGEST_NAME) {
            *is_damaged = true;
            break;
        }
        is_seen[branch.offset] = true;
        name.size = branch.shared;
        text_add(&name, branch.label);
        uint64_t size = stream_uleb128(&node, is_damaged);
        if (size && name.size) {
            add_export(builder, tables->base, node, &name);
        }
        node = bytes_from(node, size);
        for (unsigned count = stream_byte(&node, is_damaged); count && !*is_damaged; count--) {
            const char *label = stream_string(&node, is_damaged);
            PUSH(&scratch, open, (TrieBranch){stream_uleb128(&node, is_damaged), name.size, label});
        }
    }
    arena_close(&scratch);
}

/* From an offset on, whether the code has a way to unwind, as all that a compiler made has. */
typedef struct {
    uint64_t offset;
    bool is_described;
} UnwindRange;

typedef LIST(UnwindRange) UnwindRanges;

static void read_unwinding_page(Arena *arena, Bytes table, uint64_t entry, UnwindRanges *list) {
    enum { COMPRESSED = 3, MODE = 0x0F000000 };
    Bytes page = bytes_from(table, little_endian(table, entry + 4, 4));
    Bytes rows = bytes_from(page, little_endian(page, 4, 2));
    uint64_t common_count = little_endian(table, 8, 4);
    for (uint64_t row = 0; row < little_endian(page, 6, 2) && list->count < table.size; row++) {
        uint64_t offset = little_endian(rows, 8 * row, 4);
        uint64_t encoding = little_endian(rows, 8 * row + 4, 4);
        if (little_endian(page, 0, 4) == COMPRESSED) {
            uint64_t index = little_endian(rows, 4 * row + 3, 1);
            offset = little_endian(table, entry, 4) + little_endian(rows, 4 * row, 3);
            encoding = index < common_count
                           ? little_endian(table, little_endian(table, 4, 4) + 4 * index, 4)
                           : little_endian(
                                 page, little_endian(page, 8, 2) + 4 * (index - common_count), 4);
        }
        PUSH(arena, *list, (UnwindRange){offset, (encoding & MODE) != 0});
    }
}

static UnwindRanges read_unwinding(Arena *arena, Bytes table) {
    enum { ENTRY_SIZE = 12 };
    UnwindRanges list = {0};
    uint64_t entry = little_endian(table, 20, 4);
    for (uint64_t left = little_endian(table, 24, 4); left && entry < table.size;
         left--, entry += ENTRY_SIZE) {
        if (left > 1) {
            read_unwinding_page(arena, table, entry, &list);
        } else {
            PUSH(arena, list, (UnwindRange){little_endian(table, entry, 4), false});
        }
    }
    return list;
}

/* The list has every label of the code, a table's too, so only a start that can be unwound is
 * given a size. */
void mach_o_read_starts(ImageBuilder *builder, const LoaderTables *tables) {
    Image *image = builder->image;
    Arena scratch = {0};
    UnwindRanges stretches = read_unwinding(&scratch, tables->unwinding);
    Bytes stream = tables->function_starts;
    size_t next = 0;
    uint64_t step = stream.size ? stream_uleb128(&stream, &builder->is_damaged) : 0;
    for (uint64_t offset = step; step && !builder->is_damaged; offset += step) {
        step = stream.size ? stream_uleb128(&stream, &builder->is_damaged) : 0;
        while (next < stretches.count && stretches.items[next].offset <= offset) {
            next++;
        }
        uint64_t address = tables->base + offset;
        uint64_t room = image_bytes_at(builder, address).size;
        bool is_code = next && stretches.items[next - 1].is_described;
        PUSH(builder->arena, image->starts,
             (FunctionStart){address, !is_code              ? 0
                                      : step && step < room ? step
                                                            : room});
    }
    arena_close(&scratch);
}
