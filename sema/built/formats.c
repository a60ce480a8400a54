#include "sema/built/formats.h"

#include "sema/built/archive.h"
#include "sema/built/package.h"
#include "sema/built/universal.h"
#include "sema/formats/formats.h"
#include "support/files.h"
#include "support/words.h"

#include <string.h>

static bool has_extension(const char *path, const char *extensions) {
    const char *extension = strrchr(path_base_name(path), '.');
    return extension && is_among(extension, extensions);
}

static bool is_named_as_library(const char *path) {
    const char *version = strstr(path_base_name(path), ".so.");
    return has_extension(path, ".so .dylib .dll .pyd .node") ||
           (version && !version[3 + strspn(version + 3, ".0123456789")]);
}

bool is_named_as_built(const char *path) {
    return is_named_as_library(path) ||
           has_extension(path,
                         ".o .a .obj .lib .exe .apk .aar .aab .ipa .whl .zip .deb .tar .tgz") ||
           strstr(path_base_name(path), ".tar.");
}

static bool is_marked(Bytes start) {
    return is_image(start) || is_universal(start) || (is_archive(start) && !is_package(start));
}

/* macOS keeps a file's attributes in one whose name opens with "._". */
bool looks_built(const char *path, Bytes start) {
    return is_marked(start) ||
           (is_named_as_library(path) && !starts_with(path_base_name(path), "._") && start.size &&
            memchr(start.data, 0, start.size));
}

static bool read_start(const char *path, unsigned char *buffer, Bytes *start) {
    FILE *stream = is_regular_file(path) ? fopen(path, "rbe") : NULL;
    if (stream) {
        *start = (Bytes){buffer, fread(buffer, 1, SNIFFED_SIZE, stream)};
        (void)fclose(stream);
    }
    return stream != NULL;
}

bool file_looks_built(const char *path) {
    unsigned char buffer[SNIFFED_SIZE];
    Bytes start;
    return read_start(path, buffer, &start) && looks_built(path, start);
}

bool is_package_file(const char *path) {
    unsigned char buffer[SNIFFED_SIZE];
    Bytes start;
    return read_start(path, buffer, &start) && is_package(start);
}

bool is_built_file(const char *path) {
    unsigned char buffer[SNIFFED_SIZE];
    Bytes start;
    return read_start(path, buffer, &start) &&
           (is_marked(start) || is_package(start) || is_named_as_built(path));
}
