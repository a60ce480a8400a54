/* The same, in an inline function that this file does not call */
#include <arm_neon.h>

inline int32x4_t accumulate(int32x4_t sum, int8x16_t row) {
    return vdotq_s32(sum, row, row); /* fault */
}
