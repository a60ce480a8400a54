#include "sema/formats/elf_segments.h"

#include "sema/formats/elf_packed.h"

enum {
    TAG_RELR_SIZE = 35,
    TAG_RELR = 36,
    TAG_ANDROID_REL = 0x6000000F,
    TAG_ANDROID_RELA = 0x60000011,
    TAG_ANDROID_RELR = 0x6FFFE000,
    MOST_SEGMENTS = 256
};

/* The tables whose address the dynamic table gives. Those without a size reach to the next. */
static const struct {
    unsigned tag, size_tag, type;
    SectionRole role;
} tables[] = {
    {DT_STRTAB, DT_STRSZ, SHT_STRTAB, SECTION_METADATA},
    {DT_SYMTAB, 0, SHT_DYNSYM, SECTION_METADATA},
    {DT_HASH, 0, SHT_HASH, SECTION_METADATA},
    {DT_GNU_HASH, 0, SHT_GNU_HASH, SECTION_METADATA},
    {DT_VERSYM, 0, SHT_GNU_versym, SECTION_METADATA},
    {DT_VERDEF, 0, SHT_GNU_verdef, SECTION_METADATA},
    {DT_VERNEED, 0, SHT_GNU_verneed, SECTION_METADATA},
    {DT_RELA, DT_RELASZ, SHT_RELA, SECTION_METADATA},
    {DT_REL, DT_RELSZ, SHT_REL, SECTION_METADATA},
    {DT_JMPREL, DT_PLTRELSZ, 0, SECTION_METADATA},
    {TAG_RELR, TAG_RELR_SIZE, PACKED_RELR, SECTION_METADATA},
    {TAG_ANDROID_REL, TAG_ANDROID_REL + 1, PACKED_ANDROID_REL, SECTION_METADATA},
    {TAG_ANDROID_RELA, TAG_ANDROID_RELA + 1, PACKED_ANDROID_RELA, SECTION_METADATA},
    {TAG_ANDROID_RELR, TAG_ANDROID_RELR + 1, PACKED_ANDROID_RELR, SECTION_METADATA},
    {DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ, SHT_PREINIT_ARRAY, SECTION_INITIALISERS},
    {DT_INIT_ARRAY, DT_INIT_ARRAYSZ, SHT_INIT_ARRAY, SECTION_INITIALISERS},
    {DT_FINI_ARRAY, DT_FINI_ARRAYSZ, SHT_FINI_ARRAY, SECTION_FINALISERS},
};

/* 0 if the table has no such entry. */
static uint64_t dynamic_value(const Image *image, uint64_t tag) {
    unsigned size = image->word_size;
    EACH (section, image->sections) {
        if (section->type != SHT_DYNAMIC) {
            continue;
        }
        uint64_t found = 0;
        for (uint64_t at = section->address; (found = image_number(image, section, at, size));
             at += 2 * (uint64_t)size) {
            if (found == tag) {
                return image_number(image, section, at + size, size);
            }
        }
        break;
    }
    return 0;
}

static void carve(ImageBuilder *builder, uint64_t address, uint64_t size, ImageSection like) {
    ImageSection *section = image_carve(builder, address, size);
    if (section) {
        section->name = like.name ? like.name : "";
        section->type = like.type;
        section->role = like.role;
        section->flags &= ~(uint64_t)SHF_EXECINSTR;
    }
}

static uint64_t table_size(const Image *image, size_t row) {
    if (tables[row].size_tag) {
        return dynamic_value(image, tables[row].size_tag);
    }
    uint64_t hashes = dynamic_value(image, DT_HASH);
    const ImageSection *hashed = hashes ? image_section_at(image, hashes) : NULL;
    if (tables[row].tag == DT_SYMTAB && hashed) {
        return image_number(image, hashed, hashes + 4, 4) * dynamic_value(image, DT_SYMENT);
    }
    uint64_t address = dynamic_value(image, tables[row].tag);
    const ImageSection *section = image_section_at(image, address);
    uint64_t size = 0;
    for (size_t index = 0; section && index < COUNT_OF(tables); index++) {
        uint64_t other = dynamic_value(image, tables[index].tag);
        if (other > address && section_holds(section, other) && (!size || other - address < size)) {
            size = other - address;
        }
    }
    return size;
}

static void carve_tables(ImageBuilder *builder) {
    const Image *image = builder->image;
    uint64_t sizes[COUNT_OF(tables)];
    for (size_t row = 0; row < COUNT_OF(tables); row++) {
        sizes[row] = dynamic_value(image, tables[row].tag) ? table_size(image, row) : 0;
    }
    unsigned jump_type = dynamic_value(image, DT_PLTREL) == DT_REL ? SHT_REL : SHT_RELA;
    for (size_t row = 0; row < COUNT_OF(tables); row++) {
        builder->is_damaged |=
            tables[row].tag == DT_SYMTAB && !sizes[row] && dynamic_value(image, DT_SYMTAB);
        carve(builder, dynamic_value(image, tables[row].tag), sizes[row],
              (ImageSection){.type = tables[row].type ? tables[row].type : jump_type,
                             .role = tables[row].role});
    }
}

static void add_loaded(ImageBuilder *builder, const GElf_Phdr *segment) {
    uint64_t flags = SHF_ALLOC | (segment->p_flags & PF_W ? SHF_WRITE : 0U);
    Bytes bytes =
        bytes_part(builder->file, segment->p_offset, segment->p_filesz, &builder->is_damaged);
    image_add_section(builder,
                      (ImageSection){"", segment->p_vaddr, bytes.size, bytes.data,
                                     flags | (segment->p_flags & PF_X ? SHF_EXECINSTR : 0U),
                                     SHT_PROGBITS, .is_constant = !(flags & SHF_WRITE)});
    if (segment->p_memsz > segment->p_filesz) {
        image_add_section(builder, (ImageSection){"", segment->p_vaddr + segment->p_filesz,
                                                  segment->p_memsz - segment->p_filesz, NULL, flags,
                                                  SHT_NOBITS});
    }
    if (!segment->p_offset) {
        carve(builder, segment->p_vaddr,
              builder->image->word_size == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr),
              (ImageSection){.role = SECTION_METADATA});
    }
}

static void carve_segment(ImageBuilder *builder, const GElf_Phdr *segment) {
    ImageSection like = {.role = SECTION_METADATA};
    switch (segment->p_type) {
    case PT_DYNAMIC:
        like.type = SHT_DYNAMIC;
        break;
    case PT_NOTE:
        like.type = SHT_NOTE;
        break;
    case PT_GNU_EH_FRAME:
        like.name = ".eh_frame_hdr";
        break;
    case PT_PHDR:
    case PT_INTERP:
    case PT_ARM_EXIDX:
        break;
    default:
        return;
    }
    carve(builder, segment->p_vaddr, segment->p_filesz, like);
}

/* GNU's linker puts the frames' descriptions after their index, at the end of the code's segment.
 */
static void carve_frames(ImageBuilder *builder) {
    const ImageSection *index = image_section_named(builder->image, ".eh_frame_hdr");
    const ImageSection *rest =
        index ? image_section_at(builder->image, index->address + index->size + 7) : NULL;
    if (rest && section_is_code(image_section_at(builder->image, index->address - 1)) &&
        section_is_code(rest) && rest->address > index->address &&
        dynamic_value(builder->image, DT_FINI) - 1 < index->address) {
        carve(builder, rest->address, rest->size, (ImageSection){.role = SECTION_METADATA});
    }
}

void elf_read_segments(ImageBuilder *builder, Elf *elf) {
    size_t count = 0;
    GElf_Phdr segments[MOST_SEGMENTS];
    builder->is_damaged |= elf_getphdrnum(elf, &count) || !count || count > MOST_SEGMENTS;
    for (size_t index = 0; index < count && !builder->is_damaged; index++) {
        builder->is_damaged |= !gelf_getphdr(elf, (int)index, &segments[index]);
        if (!builder->is_damaged && segments[index].p_type == PT_LOAD) {
            add_loaded(builder, &segments[index]);
        }
    }
    for (size_t index = 0; index < count && !builder->is_damaged; index++) {
        const GElf_Phdr *segment = &segments[index];
        ImageSection *fixed = segment->p_type == PT_GNU_RELRO
                                  ? image_carve(builder, segment->p_vaddr, segment->p_memsz)
                                  : NULL;
        if (fixed) {
            fixed->is_constant = true;
        }
    }
    for (size_t index = 0; index < count && !builder->is_damaged; index++) {
        carve_segment(builder, &segments[index]);
    }
    carve_tables(builder);
    carve_frames(builder);
}

static void read_libraries(ImageBuilder *builder, const ImageSection *table) {
    Image *image = builder->image;
    Bytes names = image_bytes_at(builder, dynamic_value(image, DT_STRTAB));
    unsigned size = image->word_size;
    uint64_t tag = 0;
    for (uint64_t at = table->address; (tag = image_number(image, table, at, size));
         at += 2 * (uint64_t)size) {
        const char *text =
            bytes_string(names, image_number(image, table, at + size, size), &(bool){false});
        if (tag == DT_NEEDED && *text) {
            PUSH(builder->arena, image->needed, text);
        } else if ((tag == DT_RUNPATH || tag == DT_RPATH) && !image->run_paths.count) {
            image->run_paths = strings_split(builder->arena, text, ":");
        }
    }
}

void elf_read_dynamic(ImageBuilder *builder) {
    Image *image = builder->image;
    EACH (section, image->sections) {
        if (section->type == SHT_DYNAMIC && !image->needed.count) {
            read_libraries(builder, section);
        }
    }
    if (dynamic_value(image, DT_INIT)) {
        PUSH(builder->arena, image->initialisers, dynamic_value(image, DT_INIT));
    }
    if (dynamic_value(image, DT_FINI)) {
        PUSH(builder->arena, image->finalisers, dynamic_value(image, DT_FINI));
    }
}
