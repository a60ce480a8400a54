#include "build_info.h"
#include "builtins/families/neon/type_code.h"
#include "sema/facts/queries.h"
#include "sema/judge/report.h"
#include "sema/rules/rule.h"

#include <string.h>

typedef enum { FITS, OTHER_SIGN, DROPS_QUALIFIER, OTHER_TYPE } PointerFit;

typedef struct {
    VectorType element;
    bool is_const;
} Wanted;

static bool wanted_by(Judge *judge, const Call *call, unsigned index, Wanted *wanted) {
    if (call->callee->intrinsic) {
        const char *type = call->callee->intrinsic->parameters[index].type;
        const char *name = starts_with(type, "const ") ? type + strlen("const ") : type;
        wanted->is_const = strstr(type, "const") != NULL;
        return strchr(type, '*') &&
               neon_type_parse(copy_bytes(judge->arena, name, strcspn(name, " *")),
                               &wanted->element);
    }
    int code = call_type_code(call);
    wanted->is_const = call->callee->builtin->is_const_pointer;
    bool is_typed = call->callee->builtin->pointer_argument == (int)index && code >= 0 &&
                    type_code_decode((unsigned)code, &wanted->element);
    wanted->element.lanes = 0;
    return is_typed;
}

static PointerFit element_fit(const Judge *judge, VectorType wanted, const ValueType *given) {
    if (given->kind == TYPE_VOID) {
        return judge->facts->is_cpp ? OTHER_TYPE : FITS;
    }
    if (wanted.lanes) {
        return given->kind == TYPE_VECTOR && vector_types_equal(given->shape, wanted) ? FITS
                                                                                      : OTHER_TYPE;
    }
    if (given->kind != TYPE_NUMBER || given->shape.lane_bits != wanted.lane_bits ||
        has_integer_lanes(given->shape) != has_integer_lanes(wanted)) {
        return OTHER_TYPE;
    }
    const Target *target = judge->pass->target;
    bool wants_long = wanted.lane_bits == 64 && target->arch->id == ARCH_AARCH64 &&
                      !strstr(target->triple, "apple") && !strstr(target->triple, "windows");
    if (has_integer_lanes(wanted) && given->is_long != wants_long) {
        return OTHER_TYPE;
    }
    if (wanted.kind == LANE_POLY) {
        return FITS; /* its sign differs between the architectures */
    }
    if (given->shape.kind != wanted.kind || given->is_plain_char) {
        return has_integer_lanes(wanted) ? OTHER_SIGN : OTHER_TYPE;
    }
    return FITS;
}

static bool is_silenced(const Judge *judge, PointerFit fit) {
    StringList flags = judge->pass->unit->flags;
    return !judge->facts->is_cpp &&
           strings_contain(flags, fit == OTHER_SIGN ? "-Wno-pointer-sign"
                                                    : "-Wno-incompatible-pointer-types");
}

static const char *help_for(Arena *arena, const Call *call, PointerFit fit, Wanted wanted,
                            const ValueType *given) {
    const char *element = neon_type_name(arena, wanted.element);
    if (fit == DROPS_QUALIFIER) {
        return given->is_volatile ? "the access would not be volatile; copy through a plain object"
                                  : "a store needs memory that may be written";
    }
    if (wanted.element.lanes || call->callee->family == &family_acle) {
        return format(arena, "pass the address of a variable of type %s", element);
    }
    if (given->kind == TYPE_NUMBER && given->bits != wanted.element.lane_bits) {
        return format(arena,
                      "the lanes have %u bits and the data %u; use the intrinsic for the "
                      "data's type, or cast the pointer if that is meant",
                      wanted.element.lane_bits, given->bits);
    }
    if (given->kind == TYPE_NUMBER && given->shape.lane_bits && !given->is_plain_char &&
        given->shape.kind != wanted.element.kind) {
        return format(arena, "use the _%s form and a %sreinterpret, or cast the pointer",
                      neon_type_suffix(arena, given->shape), call->callee->family->name_start);
    }
    return format(arena, "cast the pointer to %s%s *", wanted.is_const ? "const " : "", element);
}

static void check_argument(Judge *judge, const Call *call, unsigned index) {
    const ValueType *pointer = call->arguments.items[index].type;
    Wanted wanted;
    if (pointer->kind != TYPE_POINTER || pointer->pointee->kind == TYPE_UNKNOWN ||
        !wanted_by(judge, call, index, &wanted)) {
        return;
    }
    const ValueType *given = pointer->pointee;
    PointerFit fit = element_fit(judge, wanted.element, given);
    if (fit != OTHER_TYPE && (given->is_volatile || (given->is_const && !wanted.is_const))) {
        fit = DROPS_QUALIFIER;
    }
    if (fit == FITS || is_silenced(judge, fit)) {
        return;
    }
    Arena *arena = judge->arena;
    Finding *finding = report_call(
        judge, &rule_pointer_type, call, "%s takes %s%s *, but is given %s", call->name,
        wanted.is_const ? "const " : "", neon_type_name(arena, wanted.element), pointer->spelling);
    point_at_argument(judge, finding, call, index);
    finding->help = help_for(arena, call, fit, wanted, given);
    int gcc_major = judge->pass->gcc ? gcc_release_major(judge->pass->gcc) : 0;
    bool is_strict_c = judge->pass->gcc ? gcc_major >= 14 : NEONCHECK_CLANG_MAJOR >= 22;
    if (judge->facts->is_cpp || (fit == OTHER_TYPE && is_strict_c)) {
        finding->severity = SEVERITY_ERROR;
    }
}

static void check(Judge *judge) {
    EACH (item, judge->facts->calls) {
        for (unsigned index = 0; (*item)->is_judged && index < (*item)->arguments.count; index++) {
            check_argument(judge, *item, index);
        }
    }
}

const Rule rule_pointer_type = {
    .name = "pointer-type",
    .severity = SEVERITY_WARNING,
    .summary = "A load or store is given a pointer to another type",
    .explanation =
        "The intrinsic reads or writes lanes of its own type whatever the pointer says, so a "
        "wrong width takes the wrong bytes. Clang does not check the pointer of a _lane or _dup "
        "load at all. This is an error in C++, and in C from Clang 22 and GCC 14 on. "
        "-Wno-pointer-sign and -Wno-incompatible-pointer-types are honoured in C.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "int16x4_t gains(const int32_t *gain) {\n"
           "    return vld1_dup_s16(gain);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "int16x4_t gains(const int32_t *gain) {\n"
            "    return vmovn_s32(vld1q_dup_s32(gain));\n"
            "}\n",
    .check = check,
};
