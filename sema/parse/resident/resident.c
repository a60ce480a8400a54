#include "sema/parse/resident/resident.h"

#include "build_info.h"
#include "sema/parse/resident/protocol.h"
#include "support/files.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Bounds what Clang's leaks add up to. */
enum { MOST_COMMANDS = 1000 };

/* server.c, as a shared library. */
static const unsigned char server[] = {
#include "resident_server.inc"
};

void resident_close(Resident *resident) {
    if (resident->pid) {
        shutdown(resident->socket, SHUT_RDWR);
        close(resident->socket);
        command_await(resident->pid);
    }
    jobs_forget(&resident->jobs);
    *resident = (Resident){.is_unavailable = resident->is_unavailable};
}

/* If the library is not loaded, Clang prints its version and ends. */
static pid_t start_server(Arena *arena, int image, LentFile socket) {
    const char *preloaded = getenv("LD_PRELOAD");
    ClangCommand command = {0};
    PUSH(arena, command.words, NEONCHECK_CLANG_PROGRAM);
    PUSH(arena, command.words, "--version");
    PUSH(arena, command.variables,
         format(arena, "LD_PRELOAD=/proc/self/fd/%d %s", image, preloaded ? preloaded : ""));
    PUSH(arena, command.variables, format(arena, RESIDENT_SOCKET "=%d", socket.number));
    PUSH(arena, command.variables, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    const LentFile files[] = {
        {nowhere, STDOUT_FILENO}, {nowhere, STDERR_FILENO}, {image, image}, socket};
    for (size_t index = 0; index < COUNT_OF(files); index++) {
        PUSH(arena, command.files, files[index]);
    }
    pid_t pid = command_start(arena, &command);
    close(nowhere);
    return pid;
}

static void start(Resident *resident, Arena *arena) {
    int image = memfd_create("neoncheck-resident", MFD_CLOEXEC);
    int ends[2];
    if (write(image, server, sizeof server) == sizeof server &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        /* Its end gets the number of ours, which no lent file can have. */
        resident->pid = start_server(arena, image, (LentFile){ends[1], ends[0]});
        resident->socket = ends[0];
        close(ends[1]);
        if (!resident->pid) {
            close(ends[0]);
        }
    }
    close(image);
}

static bool send_request(int socket, const ClangCommand *command, int directory, size_t size) {
    ResidentRequest request = {size, command->files.count};
    int files[1 + MOST_LENT_FILES] = {directory};
    for (size_t index = 0; index < command->files.count; index++) {
        request.numbers[index] = command->files.items[index].number;
        files[1 + index] = command->files.items[index].descriptor;
    }
    size_t used = (1 + command->files.count) * sizeof(int);
    ResidentRights rights = {0};
    struct cmsghdr header = {
        .cmsg_len = CMSG_LEN(used), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(rights.bytes, &header, sizeof header);
    memcpy(rights.bytes + CMSG_LEN(0), files, used);
    struct msghdr message = {.msg_iov = &(struct iovec){&request, sizeof request},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = CMSG_SPACE(used)};
    return sendmsg(socket, &message, MSG_NOSIGNAL) == sizeof request;
}

static int ask(Resident *resident, Arena *arena, const ClangCommand *command) {
    int directory = open(command->directory ? command->directory : ".", O_PATH | O_CLOEXEC);
    if (directory < 0) {
        return -1;
    }
    Text words = {.arena = arena};
    EACH (word, command->words) {
        text_add_bytes(&words, *word, strlen(*word) + 1);
    }
    bool is_sent =
        send_request(resident->socket, command, directory, words.size) &&
        send(resident->socket, words.bytes, words.size, MSG_NOSIGNAL) == (ssize_t)words.size;
    close(directory);
    int status = -1;
    ssize_t size = 0;
    while (is_sent && (size = recv(resident->socket, &status, sizeof status, MSG_WAITALL)) < 0 &&
           errno == EINTR) {
    }
    if (size != sizeof status) {
        resident->is_unavailable = !resident->served;
        resident_close(resident);
        return -1;
    }
    resident->served++;
    return status;
}

/* What the driver prints for -###, or NULL. */
static const char *list_jobs(Resident *resident, Arena *arena, const ClangCommand *command,
                             StringList words) {
    int listing = memfd_create("neoncheck", MFD_CLOEXEC);
    ClangCommand query = {words, command->directory};
    PUSH(arena, query.files, (LentFile){listing, STDERR_FILENO});
    Buffer text = {0};
    bool is_listed = listing >= 0 && ask(resident, arena, &query) == 0 &&
                     file_read(arena, format(arena, "/proc/self/fd/%d", listing), &text);
    close(listing);
    return is_listed ? text.bytes : NULL;
}

int resident_run(Resident *resident, Arena *arena, const ClangCommand *command) {
    if (NEONCHECK_CLANG_MAJOR < 18 || resident->is_unavailable ||
        command->files.count > MOST_LENT_FILES) {
        return -1;
    }
    if (resident->served >= MOST_COMMANDS) {
        resident_close(resident);
    }
    if (!resident->pid) {
        start(resident, arena);
    }
    if (!resident->pid) {
        return -1;
    }
    JobQuery query = job_query(arena, command);
    ClangCommand job = *command;
    job.words = job_recall(&resident->jobs, arena, &query);
    if (!job.words.count) {
        const char *listing = list_jobs(resident, arena, command, query.words);
        job.words = listing ? job_learn(&resident->jobs, arena, &query, listing) : job.words;
    }
    return job.words.count ? ask(resident, arena, &job) : -1;
}
