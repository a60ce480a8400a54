"""Programs for the tests of `features --format=html`."""

PRELUDE = """\
#include <arm_neon.h>
#include <sys/auxv.h>
#define DOT(name) __attribute__((target("arch=armv8.2-a+dotprod"))) int32x2_t name(int8x8_t b) \\
    { return vdot_s32(vdup_n_s32(0), b, b); }
#define MIXED(name) __attribute__((target("arch=armv8.2-a+i8mm"))) int32x2_t name(int8x8_t b) \\
    { return vusdot_s32(vdup_n_s32(0), vdup_n_u8(1), b); }
#define HAS_DOT (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
#define HAS_I8MM (getauxval(AT_HWCAP2) & HWCAP2_I8MM)
"""

MIXED_VERDICTS = PRELUDE + """\
DOT(right)
MIXED(wrong)
DOT(overtested)
DOT(forgotten)
DOT(doubtful)
int ask_elsewhere(unsigned long hwcap);
int32x2_t first(int8x8_t b) { return HAS_DOT ? right(b) : vdup_n_s32(0); }
int32x2_t second(int8x8_t b) { return HAS_DOT ? wrong(b) : vdup_n_s32(0); }
int32x2_t third(int8x8_t b) { return HAS_DOT && HAS_I8MM ? overtested(b) : vdup_n_s32(0); }
int32x2_t fourth(int8x8_t b) {
    return ask_elsewhere(getauxval(AT_HWCAP)) ? doubtful(b) : vdup_n_s32(0);
}
"""


def many_entries(count):
    names = [f"convolve_with_a_name_as_long_as_a_codec_would_give_it_{n}" for n in range(count)]
    text = PRELUDE + "".join(f"{('DOT', 'MIXED')[n % 2]}({name})\n" for n, name in enumerate(names))
    text += f"int32x2_t (*table[{count}])(int8x8_t);\nvoid choose(void) {{\n"
    stores = [f"table[{n}] = {name};\n" for n, name in enumerate(names)]
    # Half share one test, and half have one each, as generated dispatch does.
    text += "if (HAS_DOT) {\n" + "".join(stores[::2]) + "}\n"
    text += "".join(f"if (HAS_I8MM) {store}" for store in stores[1::2])
    return text + "}\n"
