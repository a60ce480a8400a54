/* What the build attributes of a 32-bit Arm ELF file say of the cores that it is for. */
#ifndef NEONCHECK_SEMA_FORMATS_ATTRIBUTES_H
#define NEONCHECK_SEMA_FORMATS_ATTRIBUTES_H

#include "sema/formats/image.h"

typedef enum {
    PROFILE_OTHER, /* also if the file does not say */
    PROFILE_ARMV6_M,
    PROFILE_M_BASELINE,
    PROFILE_M_MAINLINE
} CoreProfile;

CoreProfile image_profile(const Image *image);

#endif
