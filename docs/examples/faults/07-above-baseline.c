/* Builds, then dies with SIGILL on a Cortex-A53 */
/* options: --baseline=cortex-a53 */
/* flags: -march=armv8.2-a+dotprod */
#include <arm_neon.h>

int32x4_t accumulate(int32x4_t sum, int8x16_t row) {
    return vdotq_s32(sum, row, row); /* fault */
}
