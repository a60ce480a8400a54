#include "sema/gate/linker.h"
#include "sema/judge/vector_code.h"
#include "sema/loops/evolution.h"
#include "sema/loops/lengths.h"
#include "sema/loops/state.h"
#include "sema/rules/rule.h"

#include <stdlib.h>

/* A step that fits only longer vectors than any CPU has is taken for a row's stride. */
enum { LONGEST_BUILT = 512, LARGEST_NUMBER = 1 << 20, DEEPEST_PREDICATE = 8 };

typedef struct {
    Judge *judge;
    const LoopCode *code;
    const Project *project; /* of this unit alone; it and the finder are made on first use */
    LengthFinder *finder;
} LengthJudge;

static const ProjectFunction *linked_function(LengthJudge *own) {
    const LoopCode *code = own->code;
    if (!own->project) {
        const Target *target = own->judge->pass->target;
        ProjectUnitList units = {0};
        PUSH(code->arena, units, (ProjectUnit){.arch = target->arch, .summaries = *code->unit});
        Project *project = project_open(code->arena, NEW(code->arena, Policy), units);
        project_link(project);
        own->project = project;
        own->finder = lengths_open(project, code->meanings, false);
    }
    return own->project->functions.items[code->function - code->unit->items];
}

/* -msve-vector-bits takes "256", "256+" and "scalable". */
static Lengths lengths_by_flags(const Unit *unit) {
    Lengths lengths = ALL_LENGTHS;
    EACH (flag, unit->flags) {
        const char *value = after_prefix(*flag, "-msve-vector-bits=");
        unsigned bits = value ? (unsigned)strtoul(value, NULL, 10) : 0;
        if (value) {
            lengths = !bits                   ? ALL_LENGTHS
                      : ends_with(value, "+") ? ALL_LENGTHS & ~(bits - 1)
                                              : bits;
        }
    }
    return lengths;
}

static Lengths possible_at(LengthJudge *own, SsaValue value) {
    const ProjectFunction *function = linked_function(own);
    return lengths_by_flags(own->judge->pass->unit) &
           lengths_at(own->finder, function, own->code->graph.block_of[value]);
}

static bool is_all_true(const LoopCode *code, SsaValue predicate, unsigned lane_bits, int depth) {
    SsaList operands = operands_at(code, predicate);
    if (code_at(code, predicate)->opcode == SSA_PHI) {
        bool is_all = depth < DEEPEST_PREDICATE;
        EACH (operand, operands) {
            is_all = is_all && is_all_true(code, *operand, lane_bits, depth + 1);
        }
        return is_all;
    }
    Action action = action_at(code, predicate);
    const SsaInstruction *argument = code_at(code, operands.count ? *operands.items : 0);
    bool is_constant = argument->opcode == SSA_CONSTANT;
    return (action == DOES_SET_ALL || (action == DOES_SET_IF && is_constant && argument->a) ||
            (action == DOES_SET_PATTERN && is_constant && argument->a == PATTERN_ALL)) &&
           code->values[predicate].meaning->lane_bits <= lane_bits;
}

static bool moves_whole_vector(const LoopCode *code, SsaValue value) {
    SsaValue predicate = is_access(code, value) ? predicate_operand(code, value) : 0;
    return code_at(code, predicate)->type.is_scalable && code->values[value].meaning->bytes &&
           is_all_true(code, predicate, code->values[value].meaning->lane_bits, 0);
}

static uint32_t loop_around(const LoopCode *code, SsaValue value) {
    return code->graph.nodes[code->graph.block_of[value]].loop;
}

/* It has a step only if it is of a whole vector, and moves by a constant. */
static Evolution motion_of(const LoopCode *code, SsaValue access, uint32_t head) {
    if (!moves_whole_vector(code, access) || loop_around(code, access) != head) {
        return (Evolution){0};
    }
    Evolution address = evolution_of(code, head, pointer_operand(code, access));
    Evolution vectors = code->values[access].meaning->has_vnum
                            ? evolution_of(code, head, data_operand(code, access, 1))
                            : (Evolution){true};
    bool is_small = address.step > -LARGEST_NUMBER && address.step < LARGEST_NUMBER;
    return address.is_known && is_small && vectors.is_known && !vectors.step ? address
                                                                             : (Evolution){0};
}

/* An unrolled loop shares its step among several accesses through one pointer. */
static Lengths lengths_that_fit(const LoopCode *code, SsaValue access, Evolution motion,
                                int64_t bits) {
    Lengths right = 0;
    int64_t count = 0;
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        Evolution other = action_at(code, value) == action_at(code, access)
                              ? motion_of(code, value, loop_around(code, access))
                              : (Evolution){0};
        if (other.step == motion.step && other.start.terms == motion.start.terms) {
            int64_t each = bits / ++count;
            right |= bits % count || (each & (each - 1)) ? 0 : (Lengths)(each & ALL_LENGTHS);
        }
    }
    return right;
}

/* Code that works on NEON's part of a vector means to step by that. */
static bool is_narrowed(const LoopCode *code, SsaValue load) {
    ValueList users = code->values[load].users;
    return users.count && action_at(code, *users.items) == DOES_TAKE_LOW_BITS;
}

/* What the AST knows of an intrinsic's call. A macro may hold several, and a template has one for
 * each instance: the one for the array at hand, or else that with most room. */
static const Call *call_of(Judge *judge, const LoopCode *code, SsaValue value) {
    Place place = value_place(judge, code, value);
    const char *name = code->values[value].name;
    size_t earlier = 0;
    for (SsaValue other = value - 1; other; other--) {
        earlier += equal(code->values[other].name, name) &&
                   code_at(code, other)->line == code_at(code, value)->line &&
                   value_place(judge, code, other).offset == place.offset;
    }
    uint64_t size = object_size(code, pointer_root(code, pointer_operand(code, value)));
    const Call *found = NULL;
    const Function *function = NULL;
    size_t number = 0;
    EACH (item, judge->facts->calls) {
        const Call *call = *item;
        if (call->site.place.source != place.source || call->site.place.offset != place.offset ||
            !call->is_judged || !call->is_emitted || !equal(callee_full_name(call->callee), name)) {
            continue;
        }
        number = call->site.function == function ? number + 1 : 0;
        function = call->site.function;
        long long room = call->arguments.items[1].object.size;
        if (number == earlier && function && !function->is_template) {
            found = !found || room > found->arguments.items[1].object.size ? call : found;
            if ((uint64_t)room == size) {
                return call;
            }
        }
    }
    return found;
}

static bool check_step(LengthJudge *own, SsaValue access) {
    Judge *judge = own->judge;
    const LoopCode *code = own->code;
    const Meaning *meaning = code->values[access].meaning;
    Evolution motion = motion_of(code, access, loop_around(code, access));
    if (!motion.step || motion.step % meaning->bytes || is_narrowed(code, access)) {
        return false;
    }
    int64_t bits = llabs(motion.step) / meaning->bytes * SHORTEST_LENGTH;
    Lengths right = lengths_that_fit(code, access, motion, bits);
    Lengths shortest = right & -right;
    const ProjectFunction *function = linked_function(own);
    if (!right || shortest > LONGEST_BUILT ||
        follows_length(own->finder, function, pointer_operand(code, access))) {
        return false;
    }
    /* Where a test lets only longer vectors through, their overlap may have been thought of. */
    Lengths possible = possible_at(own, access);
    if (!possible ||
        (possible != ALL_LENGTHS && (possible & right) && !(possible & (shortest - 1)))) {
        return false;
    }
    Lengths wrong = possible & ~shortest;
    wrong &= -wrong;
    Site site = site_at(judge, operation_place(judge, code, motion.increment), NULL);
    const Call *call = call_of(judge, code, access);
    site.function = call ? call->site.function : site.function;
    Finding *finding =
        report(judge, &rule_vector_length, site,
               "this loop steps by %lld lanes, which is right only for %u-bit vectors",
               (long long)(bits / meaning->lane_bits), shortest);
    note_value(
        judge, finding, code, access,
        format(judge->arena, "with %u-bit vectors, %s %s", wrong,
               call ? call->name : shown_name(judge, code, access),
               wrong < shortest ? "skips elements" : "overlaps the next turn and passes the end"));
    finding->help = format(
        judge->arena, "step by svcnt%c() under an svwhilelt predicate, or test the length first",
        "bhwd"[__builtin_ctz(meaning->lane_bits / 8)]);
    return true;
}

static void check_room(LengthJudge *own, SsaValue store) {
    Judge *judge = own->judge;
    const LoopCode *code = own->code;
    const Meaning *meaning = code->values[store].meaning;
    const SsaInstruction *vnum = code_at(code, data_operand(code, store, 1));
    uint64_t vectors = meaning->has_vnum ? ssa_constant(vnum) : 0;
    bool is_constant = !meaning->has_vnum || vnum->opcode == SSA_CONSTANT;
    const Call *call =
        is_constant && vectors <= LARGEST_NUMBER ? call_of(judge, code, store) : NULL;
    Object object = call ? call->arguments.items[1].object : (Object){0};
    /* vnum counts single vectors, also for a store of several. */
    unsigned each = meaning->bytes > SEGMENT_BYTES ? SEGMENT_BYTES : meaning->bytes;
    Lengths wrong = 0;
    for (unsigned bits = SHORTEST_LENGTH; object.size && bits <= LONGEST_LENGTH; bits *= 2) {
        long long bytes = (long long)(vectors * each + meaning->bytes) * (bits / SHORTEST_LENGTH);
        wrong |= object.offset + bytes > object.size ? bits : 0;
    }
    wrong = wrong ? wrong & possible_at(own, store) : 0;
    if (!call || !wrong) {
        return;
    }
    const char *name = object.name ? object.name : "its target";
    Finding *finding = report_call(
        judge, &rule_vector_length, call, "%s writes past the end of %s with vectors of %u bits%s",
        call->name, name, wrong & -wrong, wrong & (wrong - 1) ? " or more" : "");
    add_note(judge, finding, object.declaration,
             format(judge->arena, "%s has %lld bytes", name, object.size));
    finding->help = "a vector may have 256 bytes; make room for that, limit the store with "
                    "svwhilelt, or test the length first";
}

static int in_source_order(const void *left, const void *right) {
    const SsaInstruction *first = *(const SsaInstruction *const *)left;
    const SsaInstruction *second = *(const SsaInstruction *const *)right;
    return first->line != second->line       ? (first->line > second->line ? 1 : -1)
           : first->column != second->column ? first->column - second->column
                                             : (first > second) - (first < second);
}

static void check_function(LengthJudge *own) {
    const LoopCode *code = own->code;
    LIST(const SsaInstruction *) accesses = {0};
    for (SsaValue value = 1; value < code->body->instructions.count; value++) {
        if (moves_whole_vector(code, value)) {
            PUSH(code->arena, accesses, code_at(code, value));
        }
    }
    SORT(accesses, in_source_order);
    bool *is_wrong = NEW_ARRAY(code->arena, bool, code->body->blocks.count);
    EACH (access, accesses) {
        SsaValue value = (SsaValue)(*access - code_at(code, 0));
        if (action_at(code, value) == DOES_STORE) {
            check_room(own, value);
        }
        uint32_t head = loop_around(code, value);
        if (head != NO_BLOCK && !is_wrong[head]) {
            is_wrong[head] = check_step(own, value);
        }
    }
}

static void check(Judge *judge) {
    LengthJudge own = {judge};
    CodeList functions = vector_functions(judge);
    EACH (code, functions) {
        own.code = *code;
        if (own.code->is_scalable) {
            check_function(&own);
        }
    }
}

const Rule rule_vector_length = {
    .name = "vector-length",
    .severity = SEVERITY_WARNING,
    .summary = "SVE code is right for only some vector lengths",
    .explanation =
        "An SVE vector has from 128 to 2048 bits, as the CPU decides: 256 on Graviton3, and 128 on "
        "Graviton4. A loop that moves whole vectors and steps by a constant skips elements on one "
        "and overruns on another, and a whole vector overflows an array that was sized for one "
        "CPU. The rule is quiet where -msve-vector-bits or a test of the length makes the code "
        "right, and wherever a test on the way might.",
    .bad = "#include <arm_sve.h>\n"
           "\n"
           "void clear(float *cells, int count) {\n"
           "    for (int i = 0; i < count; i += 8)\n"
           "        svst1(svptrue_b32(), cells + i, svdup_f32(0));\n"
           "}\n",
    .good = "#include <arm_sve.h>\n"
            "\n"
            "void clear(float *cells, int count) {\n"
            "    for (int i = 0; i < count; i += (int)svcntw())\n"
            "        svst1(svwhilelt_b32(i, count), cells + i, svdup_f32(0));\n"
            "}\n",
    .example_options = "-- -march=armv8.2-a+sve",
    .check = check,
    .compilers = AS_CLANG,
};
