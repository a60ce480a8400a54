#include "sema/judge/report.h"
#include "sema/rules/rule.h"

#include <string.h>

static void check_call(Judge *judge, const Call *call) {
    Arena *arena = judge->arena;
    Object object = call->arguments.items[0].object;
    const Family *family = call->callee->family;
    long long size = object.size && family->access_size ? family->access_size(call->callee) : 0;
    bool is_load = strstr(call->name, "vld");
    if (!size || object.offset < 0 || object.offset + size <= object.size) {
        return;
    }
    Finding *finding =
        report(judge, &rule_buffer_overrun, call->site, "%s %s %lld bytes%s %s, which has %lld",
               call->name, is_load ? "reads" : "writes", size,
               object.offset ? format(arena, " at offset %lld of", object.offset)
                             : (is_load ? " from" : " to"),
               object.name ? object.name : "an object", object.size);
    point_at_argument(judge, finding, call, 0);
    finding->help =
        format(arena, "make it at least %lld bytes long, or use a %s form", object.offset + size,
               family == &family_helium ? "predicated" : "narrower or _lane");
    if (object.name) {
        add_note(judge, finding, object.declaration,
                 format(arena, "%s is declared here", object.name));
    }
}

static void check(Judge *judge) {
    EACH (item, judge->facts->calls) {
        const Call *call = *item;
        if (call->is_judged && call->callee->intrinsic && call->is_emitted &&
            call->arguments.count) {
            check_call(judge, call);
        }
    }
}

const Rule rule_buffer_overrun = {
    .name = "buffer-overrun",
    .severity = SEVERITY_WARNING,
    .summary = "A load or store is certain to pass the end of its object",
    .explanation =
        "A full vector is loaded from three floats, or an x2 or interleaved form is used on one "
        "vector's worth of memory. It works until the object lies at the end of a page, or a "
        "store meets a neighbour. Only constant offsets into objects of known size are judged: "
        "array parameters and the last array of a struct may be longer than they are declared.",
    .bad = "#include <arm_neon.h>\n"
           "\n"
           "float colour[3];\n"
           "\n"
           "void paint(float32x4_t rgb) {\n"
           "    vst1q_f32(colour, rgb);\n"
           "}\n",
    .good = "#include <arm_neon.h>\n"
            "\n"
            "float colour[3];\n"
            "\n"
            "void paint(float32x4_t rgb) {\n"
            "    vst1_f32(colour, vget_low_f32(rgb));\n"
            "    vst1q_lane_f32(colour + 2, rgb, 2);\n"
            "}\n",
    .check = check,
    .compilers = AS_CLANG | AS_GCC | AS_MSVC,
};
