/* An AArch64 intrinsic on 32-bit Arm */
/* target: arm-linux-gnueabihf */
/* flags: -march=armv7-a -mfpu=neon */
#include <arm_neon.h>

float total(float32x4_t sums) {
    return vaddvq_f32(sums); /* fault */
}
