/* The layout and the numbers are those of the Addenda to the ABI for the Arm Architecture. */
#include "sema/formats/attributes.h"

#include "sema/formats/bytes.h"
#include "support/text.h"

enum { LENGTH_SIZE = 4, TAG_FILE = 1, TAG_ARCH = 6, TAG_PROFILE = 7 };
enum { ARCH_V6_M = 11, ARCH_V6S_M = 12, ARCH_V8_M_BASELINE = 16 };

/* Those of the whole file, which the public subsection opens with. */
static Bytes file_attributes(const Image *image) {
    const ImageSection *section = image_section_named(image, ".ARM.attributes");
    Bytes stream = section && section->bytes ? (Bytes){section->bytes, section->size} : (Bytes){0};
    bool is_damaged = !BYTES_START_WITH(stream, "A");
    stream = bytes_from(stream, 1 + LENGTH_SIZE);
    bool is_public = equal(stream_string(&stream, &is_damaged), "aeabi") &&
                     stream_byte(&stream, &is_damaged) == TAG_FILE;
    return is_public && !is_damaged ? bytes_from(stream, LENGTH_SIZE) : (Bytes){0};
}

/* Only texts, such as the CPU's name, come before the architecture, and the profile follows it. */
CoreProfile image_profile(const Image *image) {
    Bytes stream = file_attributes(image);
    bool is_damaged = false;
    while (!is_damaged && stream_uleb128(&stream, &is_damaged) != TAG_ARCH) {
        stream_string(&stream, &is_damaged);
    }
    uint64_t arch = stream_uleb128(&stream, &is_damaged);
    uint64_t next_tag = stream_uleb128(&stream, &is_damaged);
    if (next_tag != TAG_PROFILE || stream_uleb128(&stream, &is_damaged) != 'M' || is_damaged) {
        return PROFILE_OTHER;
    }
    return arch == ARCH_V6_M || arch == ARCH_V6S_M ? PROFILE_ARMV6_M
           : arch == ARCH_V8_M_BASELINE            ? PROFILE_M_BASELINE
                                                   : PROFILE_M_MAINLINE;
}
