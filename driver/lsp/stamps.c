#include "driver/lsp/stamps.h"

#include <sys/stat.h>
#include <xxhash.h>

uint64_t stamp_file(uint64_t stamp, const char *path) {
    struct stat status = {0};
    if (path) {
        stat(path, &status);
    }
    int64_t marks[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec};
    return XXH3_64bits_withSeed(marks, sizeof marks, stamp);
}
