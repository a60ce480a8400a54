#include "sema/rules/rule.h"

const Rule rule_compile_error = {
    .name = "compile-error",
    .severity = SEVERITY_ERROR,
    .summary = "The file could not be parsed",
    .explanation = "Clang rejects the file for a reason that has nothing to do with NEON.",
    .bad = "#include \"no_such_header.h\"\n",
    .good = "#include <stdint.h>\n",
};
