#include "sema/lower/statements.h"

#include "builtins/arch/arm/features.h"
#include "sema/assembly/inline.h"
#include "sema/lower/types.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* Reads the next string of LLVM's printing, which has two hexadecimal digits after a backslash. */
static const char *next_string(Arena *arena, const char **at) {
    Text text = {.arena = arena};
    for (*at = strchr(*at, '"') + 1; **at != '"'; (*at)++) {
        char byte = **at;
        if (byte == '\\' && *++*at != '\\') {
            byte = (char)strtoul((char[]){(*at)[0], (*at)[1], '\0'}, NULL, 16);
            (*at)++;
        }
        text_add_bytes(&text, &byte, 1);
    }
    (*at)++;
    return text_string(&text);
}

/* Before LLVM 18, printing is the only way to the text. */
static IrStatement read_statement(Arena *arena, LLVMValueRef call) {
    char *printed = LLVMPrintValueToString(LLVMGetCalledValue(call));
    const char *at = printed;
    IrStatement statement = {next_string(arena, &at)};
    statement.is_volatile = strstr(printed, " asm sideeffect ") != NULL;
    StringList constraints = strings_split(arena, next_string(arena, &at), ",");
    LLVMDisposeMessage(printed);
    unsigned argument = 0;
    EACH (each, constraints) {
        const char *text = *each;
        if (text[0] == '~') {
            PUSH(arena, statement.clobbers, copy_bytes(arena, text + 2, strcspn(text + 2, "}")));
            continue;
        }
        bool has_argument = text[0] != '!' && (text[0] != '=' || strchr(text, '*')) &&
                            argument < LLVMGetNumArgOperands(call);
        PUSH(arena, statement.constraints,
             (Constraint){text, text[0] == '=',
                          has_argument ? LLVMGetOperand(call, argument++) : NULL});
    }
    return statement;
}

static bool has_same_constants(const IrStatement *statement, const AsmOutline *code) {
    for (size_t index = 0; index < code->operands.count; index++) {
        LLVMValueRef argument = index < statement->constraints.count
                                    ? statement->constraints.items[index].argument
                                    : NULL;
        if (code->operands.items[index].is_constant && argument && LLVMIsAConstantInt(argument) &&
            (uint32_t)LLVMConstIntGetSExtValue(argument) !=
                (uint32_t)code->operands.items[index].value) {
            return false;
        }
    }
    return true;
}

/* A macro may hold several statements, and a template has one for each instantiation. */
static const AsmOutline *find_code(Module *module, const IrStatement *statement, Location place,
                                   FeatureSet enabled) {
    const Marks *marks = outline_marks(module->outline, place.path, place.line, place.column);
    uint64_t fingerprint = template_fingerprint(statement->template, '$');
    const AsmOutline *best = NULL;
    int best_score = 0;
    for (size_t index = 0; marks && index < marks->statements.count; index++) {
        const AsmOutline *code = marks->statements.items[index];
        int score = code->fingerprint == fingerprint && has_same_constants(statement, code)
                        ? 1 + 2 * !code->is_guessed + (code->enabled == enabled)
                        : 0;
        best = score > best_score ? code : best;
        best_score = score > best_score ? score : best_score;
    }
    return best;
}

/* "${0:w}" becomes "%w0". */
static const char *template_in_c(Arena *arena, const char *template) {
    Text text = {.arena = arena};
    for (const char *at = template; *at; at++) {
        if (*at != '$') {
            text_add(&text, *at == '%' ? "%%" : (char[]){*at, '\0'});
        } else if (at[1] == '{') {
            int digits = (int)strspn(at + 2, "0123456789");
            const char *modifier = at[2 + digits] == ':' ? at + 3 + digits : "";
            text_printf(&text, "%%%.1s%.*s", digits ? modifier : "=", digits, at + 2);
            at += strcspn(at + 1, "}") + (strchr(at, '}') != NULL);
        } else if (at[1] && strchr("$(|)", at[1])) {
            at++;
            text_add(&text, *at == '(' ? "{" : *at == ')' ? "}" : (char[]){*at, '\0'});
        } else {
            text_add(&text, "%");
        }
    }
    return text_string(&text);
}

static AsmOperand operand_in_c(Module *module, const Constraint *constraint, LLVMTypeRef type) {
    const char *text = constraint->text + strspn(constraint->text, "=&*");
    AsmOperand operand = {NULL, text + (*text == '^') + 2 * (size_t)(*text == '@'),
                          constraint->is_output};
    if (*text == '!') {
        return (AsmOperand){NULL, "", .location = HELD_AS_LABEL};
    }
    if (*text == '{' && text[1] != '@') {
        operand.fixed = copy_bytes(module->scratch, text + 1, strcspn(text + 1, "}"));
        operand.constraint = strchr("vqdszh", text[1]) ? "w" : "r";
    }
    operand.size = (long long)ir_size(module, type);
    operand.is_scalable = ir_type(module, type).is_scalable;
    operand.is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    operand.has_value = constraint->argument && LLVMIsAConstantInt(constraint->argument);
    operand.value = operand.has_value ? LLVMConstIntGetSExtValue(constraint->argument) : 0;
    return operand;
}

static const AsmOutline *assemble_statement(Module *module, const IrStatement *given,
                                            LLVMValueRef call, Location location,
                                            FunctionTarget target) {
    Arena *arena = module->scratch;
    Function *function = NEW(arena, Function);
    *function = (Function){"", .target = target};
    AsmStatement statement = {.site = {.function = function},
                              .template = template_in_c(arena, given->template),
                              .clobbers = given->clobbers,
                              .is_extended = true};
    statement.offsets = NEW_ARRAY(arena, unsigned, strlen(statement.template) + 1);
    LLVMTypeRef results = LLVMTypeOf(call);
    unsigned result = 0;
    EACH (constraint, given->constraints) {
        LLVMTypeRef type = constraint->argument ? LLVMTypeOf(constraint->argument) : results;
        if (!constraint->argument && constraint->is_output &&
            LLVMGetTypeKind(results) == LLVMStructTypeKind) {
            type = LLVMStructGetTypeAtIndex(results, result++);
        }
        PUSH(arena, statement.operands, operand_in_c(module, constraint, type));
    }
    const InlineCode *code =
        assembly_read_statement(arena, module->pass, module->decoder, &statement);
    return outline_statement(arena, code, location_span(location));
}

const Decoded *instruction_of_text(Module *module, const char *text, FunctionTarget target) {
    Arena *arena = module->scratch;
    Function function = {"", .target = target};
    AsmStatement statement = {.site = {.function = &function}, .template = text};
    statement.offsets = NEW_ARRAY(arena, unsigned, strlen(text) + 1);
    const InlineCode *code =
        assembly_read_statement(arena, module->pass, module->decoder, &statement);
    return code->instructions.count == 1 ? code->instructions.items[0].decoded : NULL;
}

IrStatement statement_of(Module *module, LLVMValueRef call, Location location,
                         FunctionTarget target) {
    IrStatement statement = read_statement(module->scratch, call);
    statement.code = find_code(module, &statement, location, target.features);
    if (!statement.code && module->arch->features == &arm_features) {
        statement.code = assemble_statement(module, &statement, call, location, target);
    }
    return statement;
}
