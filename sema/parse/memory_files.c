#include "sema/parse/memory_files.h"

#include "sema/parse/dependencies.h"
#include "support/text.h"

#include <sys/mman.h>
#include <unistd.h>

int memory_file_open(MemoryFiles *files) {
    int descriptor = memfd_create("neoncheck", MFD_CLOEXEC);
    if (descriptor < 0) {
        files->has_failed = true;
    } else {
        PUSH(files->arena, files->descriptors, descriptor);
    }
    return descriptor;
}

bool memory_file_read(MemoryFiles *files, int descriptor, Buffer *contents) {
    return file_read(files->arena, format(files->arena, OWN_DESCRIPTORS "%d", descriptor),
                     contents);
}

StringList memory_files_lend(MemoryFiles *files, BufferList buffers) {
    Arena *arena = files->arena;
    StringList flags = {0};
    EACH (buffer, buffers) {
        int descriptor = memory_file_open(files);
        files->has_failed |= descriptor >= 0 && write(descriptor, buffer->bytes, buffer->size) !=
                                                    (ssize_t)buffer->size;
        strings_append(arena, &flags, strings_split(arena, "-Xclang -remap-file -Xclang", " "));
        PUSH(arena, flags, format(arena, "%s;" OWN_DESCRIPTORS "%d", buffer->path, descriptor));
    }
    return flags;
}

void memory_files_close(MemoryFiles *files) {
    EACH (descriptor, files->descriptors) {
        close(*descriptor);
    }
    files->descriptors.count = 0;
}
