#include "sema/judge/vector_code.h"

#include "sema/ast/suspects.h"
#include "sema/lower/lower.h"

#include <ctype.h>
#include <string.h>

enum { LENGTHS = 3 }; /* 128, 256 and 512 bits */

typedef struct {
    const LoopCode *code;
    uint32_t head;
    const LoopSurvey *surveys[LENGTHS];
} VectorLoop;

typedef struct VectorCode {
    SummaryList unit;
    CodeList functions;
    LIST(VectorLoop) loops;
    Meanings meanings;
} VectorCode;

static void add_function(Judge *judge, const FunctionSummary *function) {
    VectorCode *all = judge->vector_code;
    const SsaBody *body = &function->body;
    bool has_intrinsic = false;
    EACH (name, body->names) {
        has_intrinsic = has_intrinsic || meaning_named(&all->meanings, *name);
    }
    if (!has_intrinsic || !body->blocks.count ||
        !is_users_file(judge->reading, function->span.file)) {
        return;
    }
    LoopCode *code = NEW(judge->arena, LoopCode);
    *code = code_open(judge->arena, function, &all->unit, &all->meanings);
    PUSH(judge->arena, all->functions, code);
    ValueList heads = vector_loops(code);
    EACH (head, heads) {
        PUSH(judge->arena, all->loops, (VectorLoop){code, *head});
    }
}

static bool has_errors(const Facts *facts) {
    EACH (diagnostic, facts->diagnostics) {
        if (!diagnostic->is_warning) {
            return true;
        }
    }
    return false;
}

CodeList vector_functions(Judge *judge) {
    if (!judge->vector_code) {
        judge->vector_code = NEW(judge->arena, VectorCode);
        const Target *target = judge->pass->target;
        judge->vector_code->meanings = (Meanings){judge->arena, target->arch, target};
        if (judge->lowered && !has_errors(judge->facts) && has_suspect_calls(judge->reading)) {
            judge->vector_code->unit = lowered_summaries(judge->lowered);
        }
        EACH (function, judge->vector_code->unit) {
            add_function(judge, function);
        }
    }
    return judge->vector_code->functions;
}

static const LoopSurvey *survey_at(Arena *arena, VectorLoop *loop, size_t length) {
    if (!loop->surveys[length]) {
        LoopSurvey survey = survey_loop(loop->code, loop->head, (int64_t)SEGMENT_BYTES << length);
        loop->surveys[length] = arena_copy(arena, &survey, sizeof survey);
    }
    return loop->surveys[length];
}

static bool steps_by_length(const LoopSurvey *shorter, const LoopSurvey *longer) {
    return shorter->period != longer->period ||
           (!shorter->period && shorter->streams.count && longer->streams.count &&
            shorter->streams.items->stride != longer->streams.items->stride);
}

void judge_loops(Judge *judge, LoopTest *test, LoopReport *report_fault) {
    vector_functions(judge);
    EACH (loop, judge->vector_code->loops) {
        bool is_scalable = loop_is_scalable(loop->code, loop->head);
        const LoopSurvey *survey = survey_at(judge->arena, loop, is_scalable);
        const void *fault = test(survey);
        if (fault && !is_scalable) {
            report_fault(judge, survey, fault);
        }
        for (size_t length = 0; fault && is_scalable && length < LENGTHS; length += 2) {
            const LoopSurvey *other = survey_at(judge->arena, loop, length);
            const void *other_fault = steps_by_length(survey, other) ? test(other) : NULL;
            if (other_fault) {
                report_fault(judge, length ? survey : other, length ? fault : other_fault);
                break;
            }
        }
    }
}

/* An overloaded name has the full one's stem. */
static bool names_intrinsic(Judge *judge, Token token, const char *full) {
    const char *word =
        token.kind == TOKEN_WORD ? copy_bytes(judge->arena, token.start, token.size) : "";
    const char *plain = starts_with(word, "__arm_") ? word + strlen("__arm_") : word;
    size_t stem = strcspn(plain, "_");
    if (stem != strcspn(full, "_") || strncmp(plain, full, stem) != 0) {
        return false;
    }
    const Meaning *meaning = meaning_named(&judge->vector_code->meanings, word);
    return equal(plain, full) || (meaning && (!meaning->lane_bits || starts_with(full, plain)));
}

/* The line tables put all the arguments of a macro, such as vst1q_u8, at its name. */
static Place among_arguments(Judge *judge, const LoopCode *code, SsaValue value, Place macro) {
    const SsaInstruction *own = code_at(code, value);
    const char *name = code->values[value].name;
    size_t earlier = 0;
    for (SsaValue other = value - 1; other && code_at(code, other)->line == own->line; other--) {
        earlier +=
            code_at(code, other)->column == own->column && equal(code->values[other].name, name);
    }
    Excerpt whole = excerpt_from(macro);
    Lexer lexer = place_lexer(macro);
    for (Token token;
         (token = lexer_next(&lexer)).kind && token.start < macro.source->bytes + whole.end;) {
        if (names_intrinsic(judge, token, name) && earlier-- == 0) {
            return (Place){macro.source, (unsigned)(token.start - macro.source->bytes)};
        }
    }
    return macro;
}

Place value_place(Judge *judge, const LoopCode *code, SsaValue value) {
    const SsaInstruction *instruction = code_at(code, value);
    Span start = code->function->span;
    if (!instruction->line) {
        return place_in_file(judge->reading, start.file, start.line, start.column);
    }
    Place place = place_in_file(judge->reading, start.file, instruction->line, instruction->column);
    return place.source && code->values[value].meaning &&
                   !names_intrinsic(judge, place_token(place), code->values[value].name)
               ? among_arguments(judge, code, value, place)
               : place;
}

Place operation_place(Judge *judge, const LoopCode *code, SsaValue value) {
    Place place = value_place(judge, code, value);
    const char *text = place.source ? place.source->bytes : "";
    for (unsigned at = place.offset;
         at && (is_word_byte(text[at - 1]) || strchr(" \t=", text[at - 1])); at--) {
        place.offset = is_word_byte(text[at - 1]) ? at - 1 : place.offset;
    }
    return place;
}

Excerpt name_excerpt(Judge *judge, const LoopCode *code, SsaValue value) {
    Place place = value_place(judge, code, value);
    Token token = place_token(place);
    return code->values[value].meaning && names_intrinsic(judge, token, code->values[value].name)
               ? (Excerpt){place.source, place.offset, place.offset + (unsigned)token.size}
               : (Excerpt){0};
}

const char *shown_name(Judge *judge, const LoopCode *code, SsaValue value) {
    Excerpt name = name_excerpt(judge, code, value);
    return name.source                   ? excerpt_code(name)
           : code->values[value].meaning ? code->values[value].name
                                         : "this";
}

void offer_intrinsic(Judge *judge, Finding *finding, const LoopCode *code, SsaValue value,
                     const char *name) {
    offer_replacement(judge, finding, name_excerpt(judge, code, value), name,
                      format(judge->arena, "use %s", name), false);
}

const char *maker_for_lanes(Judge *judge, const LoopCode *code, SsaValue maker, unsigned bits) {
    const char *name = shown_name(judge, code, maker);
    const char *width = name + strcspn(name, "0123456789");
    return format(judge->arena, "%.*s%u%s", (int)(width - name), name, bits,
                  width + strspn(width, "0123456789"));
}

Finding *report_value(Judge *judge, const Rule *rule, const LoopCode *code, SsaValue value,
                      const char *pattern, ...) {
    Place place = value_place(judge, code, value);
    const char *key =
        format(judge->arena, "%s %s %u", rule->name, code->function->span.file, place.offset);
    if (map_get(judge->reported, key)) {
        return NEW(judge->arena, Finding);
    }
    map_put(judge->arena, judge->reported, key, rule);
    va_list arguments;
    va_start(arguments, pattern);
    const char *message = format_list(judge->arena, pattern, arguments);
    va_end(arguments);
    const char *intrinsic = code->values[value].meaning ? shown_name(judge, code, value) : NULL;
    return report(judge, rule, site_at(judge, place, intrinsic), "%s", message);
}

void note_value(Judge *judge, Finding *finding, const LoopCode *code, SsaValue value,
                const char *message) {
    if (code_at(code, value)->line) {
        add_note(judge, finding, value_place(judge, code, value), message);
    }
}

static bool has_word(const Source *source, const char *word) {
    Lexer lexer = place_lexer((Place){(Source *)source, 0});
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (token_is(token, word)) {
            return true;
        }
    }
    return false;
}

/* LLVM tells namesakes apart by a number, and Clang makes up names of its own. */
const char *variable_name(Judge *judge, const LoopCode *code, SsaValue value) {
    const char *given = name_of_value(code, value);
    const Source *source = value_place(judge, code, 0).source;
    char *name = given && source ? copy_string(judge->arena, given) : NULL;
    for (size_t size = name ? strlen(name) : 0; size; name[--size] = '\0') {
        if (has_word(source, name)) {
            return name;
        }
        if (!isdigit((unsigned char)name[size - 1])) {
            break;
        }
    }
    return NULL;
}

const char *count_name(Judge *judge, const LoopCode *code, const Count *count) {
    const char *name = variable_name(judge, code, count->value);
    const char *start = count->start_value ? variable_name(judge, code, count->start_value) : "";
    return !name || !start ? "the count"
           : *start        ? format(judge->arena, "%s - %s", name, start)
                           : name;
}

const char *witness_phrase(Judge *judge, const LoopCode *code, const Count *count, int64_t n,
                           int64_t vector_bytes) {
    StringList parts = {0};
    if (count->symbol) {
        PUSH(judge->arena, parts,
             format(judge->arena, "%s = %lld", count_name(judge, code, count), (long long)n));
    }
    if (vector_bytes) {
        PUSH(judge->arena, parts,
             format(judge->arena, "%lld-bit vectors", (long long)vector_bytes * 8));
    }
    return parts.count
               ? format(judge->arena, "with %s, ", strings_join(judge->arena, parts, " and "))
               : "";
}

const char *survey_witness(Judge *judge, const LoopSurvey *survey, int64_t n) {
    return witness_phrase(judge, survey->code, n < 0 ? &(Count){0} : &survey->count, n,
                          loop_is_scalable(survey->code, survey->head) ? survey->vector_bytes : 0);
}

/* The variable with which an access's address starts, as in `row + x` or `&row[x]`; or NULL. */
static const char *written_pointer(Judge *judge, const LoopCode *code, SsaValue access) {
    Excerpt name = name_excerpt(judge, code, access);
    if (!name.source) {
        return NULL;
    }
    Lexer lexer = place_lexer((Place){name.source, name.end});
    Token token = lexer_next(&lexer);
    bool follows_predicate = *operands_at(code, access).items == predicate_operand(code, access);
    while (follows_predicate && token.kind && !token_is(token, ",")) {
        token = lexer_next(&lexer);
        if (token_is(token, "(")) {
            lexer_skip_group(&lexer);
        }
    }
    token = lexer_next(&lexer);
    token = token_is(token, "&") ? lexer_next(&lexer) : token;
    Token next = lexer_next(&lexer);
    return token.kind == TOKEN_WORD && next.size == 1 && strchr("+[,)", *next.start)
               ? copy_bytes(judge->arena, token.start, token.size)
               : NULL;
}

const char *buffer_name(Judge *judge, const LoopCode *code, const MemoryAccess *access) {
    const char *name = access->root ? variable_name(judge, code, access->root) : NULL;
    name = name ? name : written_pointer(judge, code, access->value);
    return name ? name : "its buffer";
}

const char *amount_phrase(Arena *arena, int64_t bytes, int64_t element) {
    bool is_whole = element > 1 && bytes % element == 0;
    int64_t amount = is_whole ? bytes / element : bytes;
    return format(arena, "%lld %s%s", (long long)amount, is_whole ? "element" : "byte",
                  amount == 1 ? "" : "s");
}
