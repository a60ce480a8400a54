"""Small sources with known faults, for the tests of options, reports and filters."""

HEAD = "#include <arm_neon.h>\n"


def lane(name="f", index=4):
    """One line. Arm's table allows lanes 0 to 3, so by default it has an immediate-range error."""
    return f"int {name}(int32x4_t v) {{ return vgetq_lane_s32(v, {index}); }}\n"


CLEAN = HEAD + lane(index=3)
FAULTY = HEAD + lane()
DOT = "int32x4_t dot(int32x4_t s, int8x16_t a) { return vdotq_s32(s, a, a); }\n"
MISMATCH = "uint8x16_t add(uint8x16_t a, int8x16_t b) { return vaddq_u8(a, b); }\n"
