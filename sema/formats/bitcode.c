/* LLVM bitcode stands in for an object under -flto. It is recognised, so that it is named. */
#include "sema/formats/format.h"

static bool claims(Bytes start) {
    return BYTES_START_WITH(start, "BC\xC0\xDE") || BYTES_START_WITH(start, "\xDE\xC0\x17\x0B");
}

static Defect refuse(Arena *arena, ImageFile file, Image *image) {
    (void)arena, (void)file, (void)image;
    return (Defect){
        DEFECT_UNSUPPORTED,
        "it is LLVM bitcode, which holds no machine code yet (-flto); check the linked file"};
}

const ImageFormat format_bitcode = {claims, refuse};
