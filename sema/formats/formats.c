#include "sema/formats/formats.h"

static const ImageFormat *format_of(Bytes start) {
    static const ImageFormat *const formats[] = {
#define FORMAT(descriptor) &(descriptor),
#include "sema/formats/formats.def"
#undef FORMAT
    };
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        if (formats[index]->claims(start)) {
            return formats[index];
        }
    }
    return NULL;
}

bool is_image(Bytes start) {
    return format_of(start) != NULL;
}

Defect image_read(Arena *arena, ImageFile file, Image *image) {
    const ImageFormat *found = format_of(file.bytes);
    *image = (Image){0};
    Defect defect = found ? found->read(arena, file, image)
                          : (Defect){DEFECT_UNSUPPORTED,
                                     "it is no ELF, Mach-O, PE or COFF file, or a damaged one"};
    if (defect.kind) {
        *image = (Image){0};
    }
    return defect;
}
