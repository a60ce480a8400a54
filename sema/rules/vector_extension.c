#include "sema/judge/report.h"
#include "sema/judge/rewrite.h"

static bool is_zero(const Node *node) {
    long long value = 1;
    return node_integer(node_unwrap((Node *)node), &value) && value == 0;
}

/* MSVC's vector types are unions, which {} and {0} clear as they do any other. */
static bool only_clears(const Node *braces) {
    return !braces->first || (braces->child_count == 1 && is_zero(braces->first));
}

static bool has_equal_lanes(Facts *facts, const Extension *braces) {
    const Node *node = braces->node;
    bool is_full = node->child_count == braces->type.lanes;
    EACH_CHILD (lane, node) {
        if (is_full ? !nodes_have_same_value(facts->arena, node->first, lane) : !is_zero(lane)) {
            return false;
        }
    }
    return true;
}

static bool depends_on_lane_order(Facts *facts, const Extension *extension) {
    return extension->type.lanes > 1 &&
           (extension->kind == EXTENSION_SUBSCRIPT ||
            (extension->kind == EXTENSION_BRACES && !has_equal_lanes(facts, extension)));
}

static const char *construct_name(Facts *facts, const Extension *extension) {
    switch (extension->kind) {
    case EXTENSION_BRACES:
        return "a brace initialiser of";
    case EXTENSION_SUBSCRIPT:
        return "a subscript on";
    case EXTENSION_OPERATOR:
        return format(facts->arena, "operator %s on", node_operator(facts->arena, extension->node));
    default:
        return "a cast with";
    }
}

static const char *help_for(Facts *facts, const Extension *extension) {
    Arena *arena = facts->arena;
    const char *quad = extension->type.lanes * extension->type.lane_bits == 128 ? "q" : "";
    const char *suffix = neon_type_suffix(arena, extension->type);
    switch (extension->kind) {
    case EXTENSION_BRACES:
        return has_equal_lanes(facts, extension)
                   ? format(arena, "fill the lanes with vdup%s_n_%s", quad, suffix)
                   : format(arena, "load the lanes from an array with vld1%s_%s", quad, suffix);
    case EXTENSION_SUBSCRIPT:
        return format(arena, "use vget%s_lane_%s or vset%s_lane_%s with a constant lane", quad,
                      suffix, quad, suffix);
    case EXTENSION_OPERATOR:
        return "use the intrinsic for this operation";
    default:
        return "use vreinterpret between vectors, and vcreate or vget_lane with numbers";
    }
}

static void check_extension(Facts *facts, const Extension *extension) {
    Arena *arena = facts->arena;
    bool is_msvc = facts->pass->compiler == AS_MSVC;
    if (is_msvc ? extension->kind == EXTENSION_BRACES && only_clears(extension->node)
                : !depends_on_lane_order(facts, extension)) {
        return;
    }
    Finding *finding =
        report(facts, &rule_vector_extension, extension->site,
               is_msvc ? "%s %s is a GNU extension, which MSVC rejects"
                       : "on a big-endian target, %s %s does not follow the "
                         "intrinsics' lane order",
               construct_name(facts, extension), neon_type_name(arena, extension->type));
    finding->severity = is_msvc ? SEVERITY_ERROR : SEVERITY_WARNING;
    finding->help = help_for(facts, extension);
    Excerpt whole = excerpt_of(facts, extension->node);
    if (whole.source) {
        finding->span = excerpt_span(facts, whole);
    }
    Rewrite rewrite = rewrite_extension(facts, extension);
    if (rewrite.intrinsic) {
        finding->help = format(arena, "use %s", rewrite.intrinsic);
        offer_replacement(facts, finding, rewrite.old, rewrite.text,
                          format(arena, "call %s", rewrite.intrinsic), rewrite.is_safe);
    }
}

static void check(Facts *facts) {
    EACH (extension, facts->extensions) {
        check_extension(facts, extension);
    }
}

const Rule rule_vector_extension = {
    .name = "vector-extension",
    .severity = SEVERITY_WARNING,
    .summary = "GNU vector syntax is used on a NEON type",
    .explanation =
        "Brace initialisers, subscripts, operators and casts on NEON types are extensions of GCC "
        "and Clang. With --compilers=msvc each is an error. On a big-endian target, initialisers "
        "and subscripts are always reported, because they count lanes in memory order, which the "
        "Arm C Language Extensions warn is not the order of the intrinsics.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "int32_t first_sum(int32x4_t a, int32x4_t b) {\n"
           "    return (a + b)[0];\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "int32_t first_sum(int32x4_t a, int32x4_t b) {\n"
            "    return vgetq_lane_s32(vaddq_s32(a, b), 0);\n"
            "}\n",
    .example_options = "--compilers=msvc",
    .check = check,
    .compilers = AS_CLANG | AS_MSVC,
};
