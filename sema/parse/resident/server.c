/* This file is no part of neoncheck's process. It is a library that is preloaded into the clang
 * program, and takes the place of its main: it runs one command after another. On anything
 * unexpected it ends, and the worker starts Clang in the usual way. */
#include "sema/parse/resident/protocol.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* From Clang 18 on, this is all of main but the set-up that a process can do only once. */
#define CLANG_MAIN "_Z10clang_mainiPPcRKN4llvm11ToolContextE"

typedef struct {
    const char *path, *first_argument;
    bool needs_first_argument;
} ToolContext;

typedef int ClangMain(int count, char **words, const ToolContext *context);
typedef int ProgramMain(int count, char **words, char **environment);
typedef int ProgramStart(ProgramMain *main, int count, char **words, void *init, void *fini,
                         void *loader_fini, void *stack_end);

/* Each goes above all the numbers first, as it may have come in under one that another needs. */
static bool place_files(const ResidentRequest *request, int *files) {
    int above = 0;
    for (size_t index = 0; index < request->file_count; index++) {
        above = request->numbers[index] < above ? above : request->numbers[index] + 1;
    }
    for (size_t index = 0; index < request->file_count; index++) {
        int moved = fcntl(files[index], F_DUPFD, above);
        close(files[index]);
        files[index] = moved;
    }
    for (size_t index = 0; index < request->file_count; index++) {
        int number = request->numbers[index];
        if (files[index] < 0 || number < 0 || dup2(files[index], number) < 0) {
            return false;
        }
        close(files[index]);
    }
    return true;
}

static bool take_request(int socket, ResidentRequest *request) {
    ResidentRights rights;
    struct msghdr message = {.msg_iov = &(struct iovec){request, sizeof *request},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = sizeof rights};
    if (recvmsg(socket, &message, MSG_WAITALL) != sizeof *request) {
        return false;
    }
    int files[1 + MOST_LENT_FILES];
    size_t size = (1 + request->file_count) * sizeof(int);
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (!header || size > sizeof files || header->cmsg_len != CMSG_LEN(size)) {
        return false;
    }
    memcpy(files, CMSG_DATA(header), size);
    return fchdir(files[0]) == 0 && close(files[0]) == 0 && place_files(request, files + 1);
}

static bool serve_command(int socket, ClangMain *clang_main) {
    ResidentRequest request;
    if (!take_request(socket, &request)) {
        return false;
    }
    char *text = malloc(request.size);
    char **words = calloc(request.size + 1, sizeof *words);
    bool is_served =
        text && words && recv(socket, text, request.size, MSG_WAITALL) == (ssize_t)request.size;
    if (is_served) {
        int count = 0;
        for (char *word = text; word < text + request.size; word += strlen(word) + 1) {
            words[count++] = word;
        }
        int status = clang_main(count, words, &(ToolContext){words[0]});
        for (size_t index = 0; index < request.file_count; index++) {
            if (request.numbers[index] > STDERR_FILENO) {
                close(request.numbers[index]);
            }
        }
        is_served = send(socket, &status, sizeof status, MSG_NOSIGNAL) == sizeof status;
    }
    free(words);
    free(text);
    return is_served;
}

/* Clang fills and frees the same memory for each unit. */
static void keep_heap(void) {
    enum { RESERVE = 256 * 1024 * 1024, LARGEST_PIECE = 32 * 1024 * 1024 };
    mallopt(M_MMAP_THRESHOLD, LARGEST_PIECE);
    mallopt(M_TRIM_THRESHOLD, 2 * RESERVE);
    mallopt(M_TOP_PAD, RESERVE);
}

static int serve(int count, char **words, char **environment) {
    (void)count;
    (void)words;
    (void)environment;
    const char *socket = getenv(RESIDENT_SOCKET);
    ClangMain *clang_main = __extension__(ClangMain *) dlsym(RTLD_DEFAULT, CLANG_MAIN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    keep_heap();
    while (socket && clang_main && serve_command((int)strtol(socket, NULL, 10), clang_main)) {
    }
    _exit(EXIT_SUCCESS);
}

ProgramStart start_server __asm__("__libc_start_main");

int start_server(ProgramMain *main, int count, char **words, void *init, void *fini,
                 void *loader_fini, void *stack_end) {
    (void)main;
    ProgramStart *start = __extension__(ProgramStart *) dlsym(RTLD_NEXT, "__libc_start_main");
    return start(serve, count, words, init, fini, loader_fini, stack_end);
}
