/* Tells built files and packages from other files. */
#ifndef NEONCHECK_SEMA_BUILT_FORMATS_H
#define NEONCHECK_SEMA_BUILT_FORMATS_H

#include "sema/formats/bytes.h"

/* Such as libfoo.so.1, foo.dll or app.apk. */
bool is_named_as_built(const char *path);
/* By its first bytes, or else by its name. Packages count. It may be of a format that is not read.
 */
bool is_built_file(const char *path);
/* For a file that nobody named: packages do not count, and a name does only if it is no text. */
bool looks_built(const char *path, Bytes start);
/* The same for a file on disk. */
bool file_looks_built(const char *path);
bool is_package_file(const char *path);

#endif
