/* What precompiling costs and saves, in tokens of a C header that take as long to parse. Both the
 * plan, which guesses from the text, and the hoisting, which learns from parses, go by this. */
#ifndef NEONCHECK_SEMA_PARSE_PRECOMPILE_COST_H
#define NEONCHECK_SEMA_PARSE_PRECOMPILE_COST_H

#include <stdbool.h>
#include <stddef.h>

/* For each unit that is parsed after a library. */
enum { AUDIT_COST = 7000 };

static inline size_t cost_of_tokens(size_t count, bool is_cpp) {
    return count * (is_cpp ? 8 : 1);
}

/* Of those that the user's code names, with all that they alone include. */
static inline size_t cost_of_further_headers(size_t count, bool is_cpp) {
    return count * (is_cpp ? 20000 : 1500);
}

/* The same, with what all of them include. */
static inline size_t cost_of_standard_headers(size_t count, bool is_cpp) {
    return count ? 9000 + cost_of_further_headers(count, is_cpp) : 0;
}

/* Of #include lines that a parse met in system headers. */
static inline size_t cost_of_inclusions(size_t count) {
    return count * 600;
}

/* Precompiling takes about as long as so many parses. */
enum { PARSES_TO_BUILD = 3 };

/* Of precompiling what takes `work` to parse. */
static inline size_t cost_of_building(size_t work) {
    return 50000 + PARSES_TO_BUILD * work;
}

#endif
