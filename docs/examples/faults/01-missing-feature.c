/* Intrinsic needs a feature that is off */
#include <arm_neon.h>

int32x4_t accumulate(int32x4_t sum, int8x16_t row) {
    return vdotq_s32(sum, row, row); /* fault */
}
