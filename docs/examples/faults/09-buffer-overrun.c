/* A 16-byte store into an 8-byte array */
#include <arm_neon.h>

uint8_t tail[8];

void keep(uint8x16_t pixels) {
    vst1q_u8(tail, pixels); /* fault */
}
