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

/* Each is in quotes, with a backslash before a quote, a backslash or a dollar sign. There are none
 * unless the listing ends with the line. */
static StringList words_of_job(Arena *arena, const char *line) {
    StringList words = {0};
    while (starts_with(line, " \"")) {
        Text word = {.arena = arena};
        for (line += 2; *line && *line != '"'; line++) {
            line += *line == '\\' && line[1];
            text_add_bytes(&word, line, 1);
        }
        line += *line == '"';
        PUSH(arena, words, text_string(&word));
    }
    return equal(line, "\n") ? words : (StringList){0};
}

/* The `clang -cc1` that the driver would run. No words unless it would run that alone. */
static StringList job_of(Resident *resident, Arena *arena, const ClangCommand *command) {
    int listing = memfd_create("neoncheck", MFD_CLOEXEC);
    ClangCommand query = {.directory = command->directory};
    strings_append(arena, &query.words, command->words);
    PUSH(arena, query.words, "-###");
    PUSH(arena, query.files, (LentFile){listing, STDERR_FILENO});
    Buffer text = {0};
    bool is_listed = listing >= 0 && ask(resident, arena, &query) == 0 &&
                     file_read(arena, format(arena, "/proc/self/fd/%d", listing), &text) &&
                     !strstr(text.bytes, " error: ");
    close(listing);
    const char *line = is_listed ? strstr(text.bytes, "\n \"") : NULL;
    StringList job = line ? words_of_job(arena, line + 1) : (StringList){0};
    return job.count > 1 && equal(job.items[1], "-cc1") ? job : (StringList){0};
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
    StringList job = resident->pid ? job_of(resident, arena, command) : (StringList){0};
    /* The driver tells a job to free nothing, and before Clang 22 no flag takes that back. */
    ClangCommand own = *command;
    own.words = (StringList){0};
    EACH (word, job) {
        if (!equal(*word, "-disable-free")) {
            PUSH(arena, own.words, *word);
        }
    }
    return job.count ? ask(resident, arena, &own) : -1;
}
