#include "sema/ast/vectors.h"
#include "sema/judge/report.h"

/* GCC's -flax-vector-conversions lets integers pass for integers; Clang's =all, anything. */
static bool is_permitted(const Facts *facts, NeonType from, NeonType to) {
    bool is_permitted = false;
    EACH (flag, facts->pass->unit->flags) {
        const char *mode = after_prefix(*flag, "-flax-vector-conversions");
        if (mode || equal(*flag, "-fno-lax-vector-conversions")) {
            is_permitted =
                equal(mode, "=all") ||
                (mode && !equal(mode, "=none") && has_integer_lanes(from) && has_integer_lanes(to));
        }
    }
    return is_permitted && from.lanes * from.lane_bits == to.lanes * to.lane_bits;
}

static void advise(Facts *facts, Finding *finding, Conversion conversion) {
    Arena *arena = facts->arena;
    unsigned from_bits = conversion.from.lanes * conversion.from.lane_bits;
    unsigned to_bits = conversion.to.lanes * conversion.to.lane_bits;
    const char *suffix = neon_type_suffix(arena, conversion.from);
    const char *name = reinterpret_name(facts, conversion.site, conversion.to, conversion.from);
    if (name) {
        finding->help = format(arena, "if the bits are right as they are, say so with %s", name);
        offer_wrapping(facts, finding,
                       editable_excerpt(facts, conversion.site.function, conversion.node), name,
                       format(arena, "insert %s", name));
    } else if (from_bits > to_bits) {
        finding->help =
            format(arena, "take a half with vget_low_%s or vget_high_%s, or use the q form", suffix,
                   suffix);
    } else if (from_bits < to_bits) {
        finding->help =
            format(arena, "join two halves with vcombine_%s, or use the 64-bit form", suffix);
    }
}

static void check_argument(Facts *facts, const Call *call, unsigned index) {
    const Argument *argument = &call->arguments.items[index];
    const Parameter *parameter = &call->intrinsic->parameters[index];
    NeonType wanted;
    if (argument->type->kind != TYPE_VECTOR || equal(argument->type->spelling, parameter->type) ||
        equal(argument->type->spelling, parameter->other_type) ||
        !neon_type_parse(parameter->type, &wanted) || !wanted.lanes || wanted.vectors != 1 ||
        is_permitted(facts, argument->type->neon, wanted) ||
        has_disputed_type(facts, argument->node)) {
        return;
    }
    Finding *finding = report_call(facts, &rule_vector_type_mismatch, call,
                                   "argument %u of %s must be %s, but is %s", index + 1, call->name,
                                   parameter->type, argument->type->spelling);
    point_at_argument(facts, finding, call, index);
    advise(facts, finding, (Conversion){call->site, argument->node, argument->type->neon, wanted});
}

static void check_conversion(Facts *facts, Conversion conversion) {
    if (is_permitted(facts, conversion.from, conversion.to)) {
        return;
    }
    Arena *arena = facts->arena;
    const char *from = neon_type_name(arena, conversion.from);
    const char *value = conversion.site.intrinsic ? format(arena, "%s gives %s, which is",
                                                           conversion.site.intrinsic, from)
                                                  : format(arena, "this %s is", from);
    Finding *finding =
        report(facts, &rule_vector_type_mismatch, conversion.site, "%s implicitly converted to %s",
               value, neon_type_name(arena, conversion.to));
    advise(facts, finding, conversion);
}

static const char *line_key(Facts *facts, Place place) {
    return format(facts->arena, "%p:%u", (void *)place.source,
                  place.source ? place_line(facts->places, place) : 0);
}

/* A conversion that Clang itself refuses, as between widths, leaves only its complaint. */
static void check_refusals(Facts *facts) {
    Map lines = {0};
    EACH (conversion, facts->conversions) {
        map_put(facts->arena, &lines, line_key(facts, conversion->site.place), conversion);
    }
    EACH (diagnostic, facts->diagnostics) {
        if (diagnostic->is_claimed || !is_conversion_error(diagnostic) ||
            !names_two_vectors(facts->arena, refusal_cause(facts->arena, diagnostic)) ||
            refused_intrinsic(facts->arena, diagnostic)) {
            continue;
        }
        diagnostic->is_claimed = true;
        if (!map_get(&lines, line_key(facts, diagnostic->place))) {
            Finding *finding =
                report(facts, &rule_vector_type_mismatch, site_at(facts, diagnostic->place, NULL),
                       "%s", refusal_cause(facts->arena, diagnostic));
            add_clang_notes(facts, finding, diagnostic);
        }
    }
}

static void check(Facts *facts) {
    EACH (item, facts->calls) {
        const Call *call = *item;
        for (unsigned index = 0;
             call->is_judged && call->intrinsic && index < call->arguments.count; index++) {
            check_argument(facts, call, index);
        }
    }
    EACH (conversion, facts->conversions) {
        check_conversion(facts, *conversion);
    }
    if (facts->diagnostics.count && !facts->pass->gcc) {
        check_refusals(facts);
    }
}

const Rule rule_vector_type_mismatch = {
    .name = "vector-type-mismatch",
    .severity = SEVERITY_ERROR,
    .summary = "One NEON vector type is implicitly converted to another",
    .explanation =
        "Clang silently reinterprets any vector as another of the same size, in a call, an "
        "assignment or a return. GCC rejects the code, and often the signedness or lane width was "
        "a slip. Conversions that an explicit -flax-vector-conversions permits are not reported.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "int16x8_t centred(uint8x8_t pixels) {\n"
           "    return vsubl_u8(pixels, vdup_n_u8(128));\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "int16x8_t centred(uint8x8_t pixels) {\n"
            "    return vreinterpretq_s16_u16(vsubl_u8(pixels, vdup_n_u8(128)));\n"
            "}\n",
    .check = check,
};
