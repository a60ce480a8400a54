/* What a worker and its resident Clang say to each other. */
#ifndef NEONCHECK_SEMA_PARSE_RESIDENT_PROTOCOL_H
#define NEONCHECK_SEMA_PARSE_RESIDENT_PROTOCOL_H

#include <stddef.h>
#include <sys/socket.h>

/* The variable of the environment that holds the number of the server's socket. */
#define RESIDENT_SOCKET "NEONCHECK_RESIDENT_SOCKET"

enum { MOST_LENT_FILES = 128 };

/* With it come the descriptors of the working directory, and of `file_count` files. Then follow the
 * command's words, each with its terminator. The answer is the exit status, as an int. */
typedef struct {
    size_t size; /* of the words */
    size_t file_count;
    int numbers[MOST_LENT_FILES]; /* under which Clang is to have the files */
} ResidentRequest;

typedef union {
    char bytes[CMSG_SPACE((1 + MOST_LENT_FILES) * sizeof(int))];
    size_t alignment;
} ResidentRights;

#endif
