/* MSVC's macros and headers, for a pass as MSVC. */
#ifndef NEONCHECK_SEMA_PARSE_COMPILERS_MSVC_DISGUISE_H
#define NEONCHECK_SEMA_PARSE_COMPILERS_MSVC_DISGUISE_H

#include "sema/target/pass.h"
#include "support/text.h"

/* The directives that come before the user's file. */
void msvc_add_macros(Text *text, const Pass *pass);
/* Each path is a header's name, as it is included. */
BufferList msvc_headers(Arena *arena, const Pass *pass);

#endif
