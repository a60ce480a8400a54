/* The text of the files that findings point into, read once and indexed by line. */
#ifndef NEONCHECK_DRIVER_TEXT_SOURCE_TEXT_H
#define NEONCHECK_DRIVER_TEXT_SOURCE_TEXT_H

#include "sema/finding.h"
#include "support/files.h"
#include "support/map.h"

/* The start of a character, and the UTF-16 code units before it. */
typedef struct {
    size_t offset, units;
} Milestone;

typedef struct {
    Buffer text;
    LIST(size_t) line_starts;   /* the first is past a byte-order mark */
    LIST(Milestone) milestones; /* at even intervals; none in an ASCII text */
} SourceText;

/* Part of a source, without a terminator. */
typedef struct {
    const char *bytes;
    size_t size;
} TextSlice;

/* Start from {.arena = arena, .buffers = those to read in place of files}. */
typedef struct {
    Arena *arena;
    BufferList buffers;
    Map by_path;
} Sources;

/* As in Clang, a line ends at LF, CRLF or CR. */
SourceText source_index(Arena *arena, Buffer text);
/* Without its line end. Empty if there is no such line. */
TextSlice source_line(const SourceText *source, unsigned line);
/* "\r\n" if the first line ends so, else "\n". */
const char *source_line_end(const SourceText *source);
/* False if the source has no such position. */
bool source_offset(const SourceText *source, unsigned line, unsigned column, size_t *offset);
Span source_span(const SourceText *source, size_t start, size_t end);
/* The UTF-16 code units between two offsets, in constant time. A stray byte counts as one. */
size_t source_utf16_size(const SourceText *source, size_t start, size_t end);

/* Reads the buffer or the file into `arena`, and does not keep it. */
bool sources_read(const Sources *sources, Arena *arena, const char *path, Buffer *text);
/* A file that cannot be read has no lines, nor has a built one. */
const SourceText *sources_get(Sources *sources, const char *path);

#endif
