/* Four faults in one file */
#include <arm_neon.h>

int32x4_t accumulate(int32x4_t sum, int8x16_t row) {
    return vdotq_s32(sum, row, row); /* fault */
}

int32x4_t multiply(int32x4_t sum, int8x16_t left, int8x16_t right) {
    return vmmlaq_s32(sum, left, right); /* fault */
}

uint8x16_t brighten(int8x16_t pixels, uint8x16_t gain) {
    return vqaddq_u8(pixels, gain); /* fault */
}

int last(int32x4_t sums) {
    return vgetq_lane_s32(sums, 4); /* fault */
}
