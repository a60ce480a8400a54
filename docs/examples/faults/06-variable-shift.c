/* Variable shift count */
#include <arm_neon.h>

uint16x8_t amplify(uint16x8_t samples, int bits) {
    return vshlq_n_u16(samples, bits); /* fault */
}
