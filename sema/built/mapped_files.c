#include "sema/built/mapped_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool mapped_files_open(MappedFiles *files, const char *path, Bytes *bytes) {
    PUSH(files->arena, files->sought, path);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return false;
    }
    struct stat status;
    bool is_regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    size_t size = is_regular ? (size_t)status.st_size : 0;
    void *start = size ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0) : NULL;
    int cause = is_regular ? errno : ENOEXEC;
    close(file);
    errno = cause;
    if (!is_regular || start == MAP_FAILED) {
        return false;
    }
    *bytes = (Bytes){start, size};
    if (size) {
        PUSH(files->arena, files->mappings, *bytes);
    }
    return true;
}

void mapped_files_close(MappedFiles *files) {
    EACH (mapping, files->mappings) {
        munmap((void *)mapping->data, mapping->size);
    }
    files->mappings.count = 0;
}
