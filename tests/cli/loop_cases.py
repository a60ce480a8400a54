"""Random vector loops, sound and broken, that add one array to another or sum one up."""

from dataclasses import dataclass

TYPES = {"u8": 1, "u16": 2, "u32": 4}
HEADER = "#include <arm_neon.h>\n#include <arm_sve.h>\n#include <stddef.h>\n"


@dataclass
class Kernel:
    name: str
    element: str
    is_sum: bool
    text: str


def neon_body(random, suffix, vectors, is_sum, places):
    lanes = 16 // TYPES[suffix]
    out, source = places
    lines = []
    for index in range(vectors):
        load = f"vld1q_{suffix}({source} + {index * lanes})"
        target = f"{out} + {index * lanes}"
        lines.append(f"sums = vaddq_{suffix}(sums, {load});" if is_sum else
                     f"vst1q_{suffix}({target}, vaddq_{suffix}(vld1q_{suffix}({target}), {load}));")
    random.shuffle(lines)
    return " ".join(lines)


def wrong_amount(random, right):
    return random.choice([right // 2, right * 2])


def indexed_loop(random, width, fault):
    """The head of a loop over `i`, which a tail can go on with."""
    step = wrong_amount(random, width) if fault == "step" else width
    need = random.choice([1, width // 2, width - 1]) if fault == "bound" else max(width, step)
    if fault == "wrap":
        return "size_t i = 0;", random.choice([f"for (; i <= n - {width}; i += {step})",
                                               f"for (; i < n - {width - 1}; i += {step})"])
    tests = [f"i + {need} <= n", f"i + {need - 1} < n", f"i < n && n - i >= {need}",
             f"(long)i <= (long)n - {need}"]
    if fault != "bound" and need & (need - 1) == 0:
        tests += [f"i < (n & ~(size_t){need - 1})", f"i < n - n % {need}",
                  f"i != n / {need} * {need}"]
    start = random.choice(["size_t", "unsigned", "long"])
    return f"{start} i = 0;", f"for (; {random.choice(tests)}; i += {step})"


def neon_kernel(random, suffix, is_sum):
    element = f"uint{TYPES[suffix] * 8}_t"
    lanes = 16 // TYPES[suffix]
    vectors = random.choice([1, 1, 2, 3, 4])
    width = vectors * lanes
    fault = random.choice([None, None, None, "bound", "step", "wrap", "tail"])
    style = "index" if fault == "wrap" else random.choice(["index", "count", "blocks", "end"])
    if style == "index":
        start, head = indexed_loop(random, width, fault)
        loop = f"{head} {{ {neon_body(random, suffix, vectors, is_sum, ('out + i', 'in + i'))} }}"
        after = "n = (size_t)i < n ? n - i : 0; in += i; out += i;"
    else:
        steps = {"n": width, "in": width, "out": width}
        if fault == "step":
            steps[random.choice(["in"] if is_sum else ["in", "out"])] = wrong_amount(random, width)
        need = random.choice([1, width // 2, width - 1]) if fault == "bound" else width
        move = f"in += {steps['in']}, out += {steps['out']}"
        start, head, after = {
            "count": ("long left = n;", f"for (; left >= {need}; left -= {width}, {move})",
                      "n = left > 0 ? left : 0;"),
            "blocks": ("", f"for (size_t k = (n + {width - need}) / {width}; k; k--, {move})",
                       f"n = n % {width} < {need} ? n % {width} : 0;"),
            "end": (f"const {element} *end = in + n;", f"for (; end - in >= {need}; {move})",
                    "n = in < end ? end - in : 0;"),
        }[style]
        loop = f"{head} {{ {neon_body(random, suffix, vectors, is_sum, ('out', 'in'))} }}"
    one = "sum += *in++;" if is_sum else "*out++ += *in++;"
    tails = [f"while (n--) {one}", f"for (size_t k = 0; k < n; k++) {one}",
             f"if (n) do {one} while (--n);"]
    if fault == "tail":
        tails = [f"if (n) {one}", f"for (size_t k = 0; k < (n & {width // 2 - 1}); k++) {one}"]
        if not is_sum and vectors == 1:
            tails.append(f"if (n) {{ {neon_body(random, suffix, 1, False, ('out', 'in'))} }}")
    lines = [f"{element} sum = 0;",
             f"uint{TYPES[suffix] * 8}x{lanes}_t sums = vdupq_n_{suffix}(0);",
             start, loop, after, random.choice(tails), f"return sum + vaddvq_{suffix}(sums);"]
    return "\n    ".join(lines)


def sve_kernel(random, suffix, is_sum):
    bits = TYPES[suffix] * 8
    counters = {8: "svcntb()", 16: "svcnth()", 32: "svcntw()"}
    lanes, everything = counters[bits], f"svptrue_b{bits}()"
    fault = random.choice([None, None, "step", "lanes", "tail"])
    step = random.choice([each for each in counters.values() if each != lanes]
                         ) if fault == "step" else lanes

    def body(on, offset, is_faulty=False):
        load = f"svld1({on}, in + {offset})"
        if is_sum:
            return f"sums = svadd_{'z' if is_faulty else 'm'}({on}, sums, {load});"
        return (f"svst1({everything if is_faulty else on}, out + {offset}, "
                f"svadd_z({on}, svld1({on}, out + {offset}), {load}));")

    partial = f"{{ svbool_t on = svwhilelt_b{bits}(i, n); {body('on', 'i', fault == 'lanes')} }}"
    lines = ["size_t i = 0;", f"svuint{bits}_t sums = svdup_{suffix}(0);"]
    if fault != "tail" and random.random() < 0.5:
        lines.append(f"for (; i < n; i += {step}) {partial}")
    else:
        lines.append(f"for (; i + 2 * {lanes} <= n; i += 2 * {step}) "
                     f"{{ {body(everything, 'i')} {body(everything, f'i + {lanes}')} }}")
        lines.append(f"{'if (i < n)' if fault == 'tail' else f'for (; i < n; i += {lanes})'} "
                     f"{partial}")
    return "\n    ".join([*lines, f"return svaddv({everything}, sums);"])


def kernels(random, count):
    for number in range(count):
        suffix = random.choice(list(TYPES))
        is_sum = random.random() < 0.4
        element = f"uint{TYPES[suffix] * 8}_t"
        body = random.choice([neon_kernel, neon_kernel, sve_kernel])(random, suffix, is_sum)
        yield Kernel(f"kernel_{number}", element, is_sum,
                     f"{element} kernel_{number}({element} *out, const {element} *in, size_t n) "
                     f"{{\n    {body}\n}}\n")
