/* A misspelt guard macro drops the fast path */
/* flags: -march=armv8.2-a+dotprod */
#include <arm_neon.h>

int32x4_t accumulate(int32x4_t sum, int8x16_t row) {
#ifdef __ARM_FEATURE_DOT_PROD /* fault */
    return vdotq_s32(sum, row, row);
#else
    int16x8_t low = vmull_s8(vget_low_s8(row), vget_low_s8(row));
    int16x8_t high = vmull_high_s8(row, row);
    return vaddq_s32(sum, vpaddq_s32(vpaddlq_s16(low), vpaddlq_s16(high)));
#endif
}
