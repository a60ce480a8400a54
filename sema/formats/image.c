#include "sema/formats/image.h"

const ImageFunction *image_function_at(const Image *image, const ImageSection *section,
                                       uint64_t address) {
    size_t low = 0;
    size_t high = image->functions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const ImageFunction *function = &image->functions.items[middle];
        if (function->section == section ? function->end <= address : function->section < section) {
            low = middle + 1;
        } else if (function->section == section && function->start <= address) {
            return function;
        } else {
            high = middle;
        }
    }
    return NULL;
}

bool image_function_is_assembly(const Image *image, const ImageFunction *function) {
    return image->is_hand_written ||
           (image->is_object && image->has_symbol_table && !function->has_frame &&
            (image->has_frames || !function->has_size));
}

size_t image_first_relocation(const ImageSection *section, uint64_t address) {
    size_t low = 0;
    size_t high = section->relocations.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (section->relocations.items[middle].address < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const ImageSection *image_section_named(const Image *image, const char *name) {
    EACH (section, image->sections) {
        if (equal(section->name, name)) {
            return section;
        }
    }
    return NULL;
}

uint64_t image_number(const Image *image, const ImageSection *section, uint64_t address,
                      unsigned size) {
    if (!section->bytes || !section_holds(section, address) ||
        section->size - (address - section->address) < size) {
        return 0;
    }
    const unsigned char *bytes = section->bytes + (address - section->address);
    uint64_t number = 0;
    for (unsigned index = 0; index < size; index++) {
        number = number << 8 | bytes[image->is_big_endian ? index : size - 1 - index];
    }
    return number;
}

const ImageSection *image_section_at(const Image *image, uint64_t address) {
    EACH (section, image->sections) {
        if (section->flags & SHF_ALLOC && !(section->flags & SHF_TLS) &&
            section_holds(section, address)) {
            return section;
        }
    }
    return NULL;
}

const FunctionStart *image_start_at(const Image *image, uint64_t address) {
    size_t low = 0;
    for (size_t high = image->starts.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (image->starts.items[middle].address < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < image->starts.count && image->starts.items[low].address == address
               ? &image->starts.items[low]
               : NULL;
}
