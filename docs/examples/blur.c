/* Three faults. `clang -fsyntax-only` reports none of them. */
#include <arm_neon.h>

float32x4_t blur(float32x4_t sum, bfloat16x8_t row, float32x2_t weights) {
    sum = vbfdotq_f32(sum, row, row);
    return vfmaq_lane_f32(sum, sum, weights, 2);
}

int16x8_t edges(uint8x8_t left, uint8x8_t right) {
    return vsubl_u8(left, right);
}
