/* `int8x16_t` passed as `uint8x16_t` */
#include <arm_neon.h>

uint8x16_t brighten(int8x16_t pixels, uint8x16_t gain) {
    return vqaddq_u8(pixels, gain); /* fault */
}
