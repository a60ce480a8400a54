/* Gathers the text that the assembler is given, and remembers where each line was written. */
#ifndef NEONCHECK_SEMA_ASSEMBLY_SCRIPT_READER_H
#define NEONCHECK_SEMA_ASSEMBLY_SCRIPT_READER_H

#include "sema/assembler/statements.h"
#include "sema/parse/dependencies.h"
#include "sema/source/place.h"
#include "sema/target/pass.h"

typedef struct {
    Source *source;          /* NULL for a line of our own */
    unsigned start;          /* the offset of the line in a file of assembly */
    const unsigned *offsets; /* or, in C, that of each of its bytes */
    void *owner;             /* as it was when the line was added */
} LineOrigin;

/* Start from {arena, pass, dependencies, {arena, target}}. */
typedef struct {
    Arena *arena;
    const Pass *pass;
    Dependencies *dependencies; /* may be NULL */
    Script script;
    LIST(LineOrigin) lines;
    void *owner;

    LIST(Source *) sources; /* the files of assembly that were read */
    Map by_name, system_files, sought;
    StringList including; /* the files whose .include is being obeyed */
    const char *missing;  /* the name of an included file that was not found */
} ScriptReader;

/* Each obeys .include, which LLVM would look for in our own folder. */
void script_reader_add(ScriptReader *reader, const char *bytes, size_t size, LineOrigin origin);
/* Adds a line of our own. */
void script_reader_add_own(ScriptReader *reader, const char *line);
/* Adds the symbols that -Wa,-defsym defines. */
void script_reader_add_definitions(ScriptReader *reader);
/* These return NULL, or why they failed. */
const char *script_reader_add_file(ScriptReader *reader, const char *path);
const char *script_reader_add_preprocessed(ScriptReader *reader);

/* Without a source for NULL, and for a line of our own. */
Place statement_place(const ScriptReader *reader, const Statement *statement);

#endif
