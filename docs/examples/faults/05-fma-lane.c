/* `vfmaq_lane_f32` with lane 2 of a two-lane vector */
#include <arm_neon.h>

float32x4_t scale(float32x4_t sum, float32x4_t row, float32x2_t weights) {
    return vfmaq_lane_f32(sum, row, weights, 2); /* fault */
}
