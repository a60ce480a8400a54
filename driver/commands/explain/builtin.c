/* The page on a builtin: its record, decoded. */
#include "driver/commands/explain/topics.h"

#include "builtins/families/family.h"
#include "builtins/families/neon/type_code.h"
#include "builtins/records/type_string.h"

#include <inttypes.h>

enum { MASK_BITS = 64 };

static LaneKind lane_kind(const char *element) {
    static const struct {
        const char *prefix;
        LaneKind kind;
    } kinds[] = {
        {"u", LANE_UINT},       {"float", LANE_FLOAT},   {"double", LANE_FLOAT},
        {"__fp16", LANE_FLOAT}, {"__bf16", LANE_BFLOAT}, {"__mfp8", LANE_MFLOAT},
    };
    for (size_t index = 0; index < COUNT_OF(kinds); index++) {
        if (starts_with(element, kinds[index].prefix)) {
            return kinds[index].kind;
        }
    }
    return LANE_INT;
}

/* NEON's vectors have names that are easier to read than a vector_size attribute. */
static const char *type_spelling(Arena *arena, const Builtin *builtin, const BuiltinType *type) {
    if (!starts_with(builtin->name, "__builtin_neon_") || !type->lanes) {
        return type->spelling;
    }
    VectorType vector = {lane_kind(type->element), type->bits / type->lanes, type->lanes, 1};
    const char *name = neon_type_name(arena, vector);
    return neon_type_parse(name, &vector) ? name : type->spelling;
}

static void add_signature(Page *page, const Builtin *builtin) {
    Arena *arena = page->arena;
    Signature signature;
    const char *error = NULL;
    if (!type_string_decode(arena, builtin->type, &signature, &error)) {
        /* Only an empty type string gets past registry_parse. */
        page_field(page, "signature", "signature",
                   format(arena, "%s, as its header declares it", builtin->name));
        page_set_new(page, "result", json_text(""));
        page_set_new(page, "parameters", json_array());
        page_set_new(page, "variadic", json_true());
        return;
    }
    StringList types = {0};
    json_t *parameters = json_array();
    EACH (parameter, signature.parameters) {
        const char *type = type_spelling(arena, builtin, parameter);
        bool needs_const = parameter->is_immediate && !parameter->is_const;
        PUSH(arena, types, needs_const ? format(arena, "const %s", type) : type);
        json_array_append_new(parameters, json_pack("{s:s, s:b}", "type", type, "immediate",
                                                    parameter->is_immediate));
    }
    if (signature.is_variadic || !types.count) {
        PUSH(arena, types, signature.is_variadic ? "..." : "void");
    }
    const char *result = type_spelling(arena, builtin, &signature.result);
    page_field(page, "signature", "signature",
               format(arena, "%s%s%s(%s)", result, ends_with(result, "*") ? "" : " ", builtin->name,
                      strings_join(arena, types, ", ")));
    page_set_new(page, "result", json_text(result));
    page_set_new(page, "parameters", parameters);
    page_set_new(page, "variadic", json_boolean(signature.is_variadic));
}

static void add_mask(Page *page, const Builtin *builtin) {
    Arena *arena = page->arena;
    page_field(page, "mask", "mask",
               builtin->is_overloaded ? format(arena, "0x%" PRIx64, builtin->mask) : NULL);
    StringList names = type_mask_names(arena, builtin->mask);
    StringList phrases = {0};
    json_t *types = json_array();
    for (int code = 0; code < MASK_BITS; code++) {
        if (builtin->mask >> code & 1) {
            const char *name = names.items[phrases.count];
            const char *phrase = format(arena, "%d=%s", code, name);
            PUSH(arena, phrases, phrase);
            json_array_append_new(types, json_pack("{s:i, s:s}", "code", code, "name", name));
        }
    }
    page_set_new(page, "types", types);
    page_row(page, "type codes", strings_join(arena, phrases, ", "));
}

static void add_pointer(Page *page, const Builtin *builtin) {
    if (builtin->pointer_argument < 0) {
        page_set_new(page, "pointer", json_null());
        return;
    }
    int position = builtin->pointer_argument + 1;
    page_set_new(page, "pointer",
                 json_pack("{s:i, s:b}", "argument", position, "const", builtin->is_const_pointer));
    page_row(page, "pointer",
             format(page->arena, "argument %d points at %slanes of the type", position,
                    builtin->is_const_pointer ? "const " : ""));
}

const char *range_phrase(Arena *arena, unsigned argument, Range range) {
    if (range.step) {
        return format(arena, "argument %u: %d to %d in steps of %d", argument + 1, range.low,
                      range.high, range.step);
    }
    return range.low == range.high
               ? format(arena, "argument %u: only %d", argument + 1, range.low)
               : format(arena, "argument %u: %d to %d", argument + 1, range.low, range.high);
}

/* `mask` holds the types for which the range holds, or none if it always does. */
static void add_range(Page *page, unsigned argument, Range range, uint64_t mask) {
    Arena *arena = page->arena;
    StringList types = type_mask_names(arena, mask);
    json_array_append_new(json_object_get(page->json, "immediates"),
                          json_pack("{s:i, s:i, s:i, s:i, s:o}", "argument", (int)argument + 1,
                                    "low", range.low, "high", range.high, "step",
                                    range.step ? range.step : 1, "types", json_texts(types)));
    page_row(page, "immediate",
             format(arena, "%s%s%s", range_phrase(arena, argument, range), mask ? " for " : "",
                    strings_join(arena, types, ", ")));
}

static uint64_t codes_with_range(const ImmediateCheck *check, uint64_t mask, Range wanted) {
    uint64_t codes = 0;
    for (int code = 0; code < MASK_BITS; code++) {
        Range range;
        if ((mask >> code & 1) && immediate_check_range(check, code, &range) &&
            range.low == wanted.low && range.high == wanted.high) {
            codes |= (uint64_t)1 << code;
        }
    }
    return codes;
}

/* The range is that of the values at all, of which the form allows some. */
static void add_form(Page *page, const ImmediateCheck *check) {
    const char *phrase = immediate_phrase(page->arena, check);
    bool is_byte = check->form != FORM_POWER_OF_TWO;
    json_int_t high = is_byte ? ((json_int_t)1 << check->lane_bits) - 1 : check->offset;
    json_array_append_new(json_object_get(page->json, "immediates"),
                          json_pack("{s:i, s:i, s:I, s:i, s:[], s:s}", "argument",
                                    (int)check->argument + 1, "low", is_byte ? 0 : check->low,
                                    "high", high, "step", 1, "types", "form", phrase));
    page_row(page, "immediate",
             format(page->arena, "argument %u: %s", check->argument + 1, phrase));
}

static void add_immediate(Page *page, const Builtin *builtin, const ImmediateCheck *check) {
    Range range;
    if (check->form != FORM_ANY) {
        add_form(page, check);
        return;
    }
    if (!builtin->is_overloaded && immediate_check_range(check, -1, &range)) {
        add_range(page, check->argument, range, 0);
    }
    uint64_t left = builtin->mask;
    for (int code = 0; code < MASK_BITS; code++) {
        if ((left >> code & 1) && immediate_check_range(check, code, &range)) {
            uint64_t alike = codes_with_range(check, left, range);
            add_range(page, check->argument, range, alike == builtin->mask ? 0 : alike);
            left &= ~alike;
        }
    }
}

static void add_mode_and_state(Page *page, const Builtin *builtin) {
    page_field(page, "mode", "mode", runs_name(builtin->runs));
    page_field(page, "state", "state", state_attribute(builtin->state));
}

Page record_page(Arena *arena, const Builtin *builtin) {
    Page page = page_open(arena, "builtin", builtin->name, builtin->name);
    add_signature(&page, builtin);
    page_field(&page, "type", "type string", builtin->type);
    page_field(&page, "attributes", "attributes", builtin->attributes);
    page_field(&page, "features", "features", builtin->features);
    add_mode_and_state(&page, builtin);
    add_mask(&page, builtin);
    add_pointer(&page, builtin);
    page_set_new(&page, "immediates", json_array());
    for (size_t index = 0; index < builtin->immediate_count; index++) {
        add_immediate(&page, builtin, &builtin->immediates[index]);
    }
    return page;
}

Page builtin_page(Arena *arena, const Builtin *builtin) {
    Page page = record_page(arena, builtin);
    StringList users = {0};
    const Family *family = family_of_builtin(NULL, builtin->name);
    const Catalog *catalog =
        family && family->catalog ? catalog_unpacked(family->catalog) : &neon_catalog;
    if (family && family->macros_for) {
        users = family->macros_for(arena, builtin->name);
    }
    EACH (intrinsic, *catalog) {
        for (unsigned index = 0; index < intrinsic->use_count; index++) {
            if (equal(intrinsic->uses[index].builtin, builtin->name)) {
                strings_add_once(arena, &users, intrinsic->name);
            }
        }
    }
    page_list(&page, "intrinsics", "intrinsics", users);
    return page;
}
