/* What is known of the code that compilers and C libraries put into every program. It is told by
 * its shape, so that a stripped file reads alike, or else by a name that is reserved for them. */
#ifndef NEONCHECK_SEMA_DISASSEMBLY_TOOLCHAIN_H
#define NEONCHECK_SEMA_DISASSEMBLY_TOOLCHAIN_H

#include "sema/disassembly/listing.h"

/* Each name may be NULL. */
bool library_never_returns(const char *name);
bool library_asks_cpu(const char *name);
/* How many integers and pointers a function of the C library takes, or SIZE_MAX. */
size_t library_argument_count(const char *name);
/* The name of the register that the instruction reads, if that tells of the CPU; or NULL. */
const char *identification_register(const Decoded *decoded);

/* Whether the function runs its optional instructions only where the CPU has them: an outline
 * atomic, a part of an unwinder, or a support routine of SME or of memory tagging. */
bool toolchain_dispatches(const Listing *listing);
/* Its LSE instruction, if the function is an outline atomic; or NULL. */
const Decoded *outline_atomic_in(const Listing *listing);
/* Whether the compiler or the C library wrote this ifunc resolver. */
bool toolchain_wrote_resolver(const ImageFunction *function);
/* Whether it is glibc's list of each ifunc's variants, which says beside each if it can run. */
bool toolchain_lists_ifuncs(const ImageFunction *function);
/* Whether it only names a table that has no items. */
bool toolchain_takes_empty_table(const Listing *listing);
/* Whether it is libc.so.6, or another of glibc's libraries that reads the loader's private data. */
bool is_shared_glibc(const Image *image);

#endif
