/* Wrong pointer in a `_lane` load */
#include <arm_neon.h>

uint32x4_t gather(const uint16_t *samples, uint32x4_t into) {
    return vld1q_lane_u32(samples, into, 0); /* fault */
}
