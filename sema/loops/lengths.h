/* Which values follow from the length of a scalable vector, and with which lengths a block can be
 * reached. It serves the functions of one unit, or of a whole project, once they are linked. */
#ifndef NEONCHECK_SEMA_LOOPS_LENGTHS_H
#define NEONCHECK_SEMA_LOOPS_LENGTHS_H

#include "sema/gate/project.h"
#include "sema/loops/code.h"

/* A set of SVE's vector lengths. Each is its own bit: 256 | 512. */
typedef unsigned Lengths;
enum {
    SHORTEST_LENGTH = 128,
    LONGEST_LENGTH = 2048,
    ALL_LENGTHS = 2 * LONGEST_LENGTH - SHORTEST_LENGTH
};

typedef struct LengthFinder LengthFinder;

/* Unless the project `is_whole`, what other units define or can write may hold the length. */
LengthFinder *lengths_open(const Project *project, Meanings *meanings, bool is_whole);

bool follows_length(LengthFinder *finder, const ProjectFunction *function, SsaValue value);
/* By the tests on the way from its callers. None if a test on the way cannot be worked out. */
Lengths lengths_at(LengthFinder *finder, const ProjectFunction *function, uint32_t block);
/* Whether it chooses by the length, or calls something that may refuse one. */
bool tests_length(LengthFinder *finder, const ProjectFunction *function);

#endif
