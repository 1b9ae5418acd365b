#include "sandbox/process.h"

#include "base/os/file.h"
#include "base/os/posix/child.h"
#include "base/text/utf8.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    CHECK_INTERVAL = 20, /* milliseconds */
    SLEEPING_CHECKS = 10,
    READ_BYTES = 32 * 1024,
};

struct sandbox {
    pid_t process; /* 0 once it has been waited for */
    int socket;
    clockid_t cpu_clock;
    int64_t cpu_at_answer; /* in microseconds, as the next is */
    int64_t cpu_used;
    struct buffer out;
    size_t sent;
    struct buffer in;
};

struct problem sandbox_start(const char *program, struct sandbox **started)
{
    pid_t process;
    int socket;
    TRY(child_start(program, (const char *const[]){program, NULL}, SANDBOX_SOCKET, &process,
                    &socket));
    struct sandbox *sandbox = *started = memory_alloc(1, sizeof *sandbox);
    *sandbox = (struct sandbox){process, socket};
    clock_getcpuclockid(process, &sandbox->cpu_clock);
    return NO_PROBLEM;
}

/* Returns the status of waitpid(). A worker that has ended already keeps its own. */
static int end_process(struct sandbox *sandbox)
{
    int status = 0;
    if (sandbox->process) {
        kill(sandbox->process, SIGKILL);
        waitpid(sandbox->process, &status, 0);
    }
    sandbox->process = 0;
    return status;
}

void sandbox_stop(struct sandbox *sandbox)
{
    if (!sandbox)
        return;
    end_process(sandbox);
    close(sandbox->socket);
    buffer_free(&sandbox->out);
    buffer_free(&sandbox->in);
    free(sandbox);
}

struct buffer *sandbox_message(struct sandbox *sandbox)
{
    message_start(&sandbox->out);
    return &sandbox->out;
}

/* A failure shows when the answer is read. */
static void send_some(struct sandbox *sandbox)
{
    const ssize_t length = send(sandbox->socket, sandbox->out.data + sandbox->sent,
                                sandbox->out.length - sandbox->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    sandbox->sent += (size_t)MAX(length, 0);
}

void sandbox_send(struct sandbox *sandbox)
{
    message_finish(&sandbox->out);
    sandbox->sent = sandbox->in.length = 0;
    send_some(sandbox);
}

static void update_cpu_used(struct sandbox *sandbox)
{
    struct timespec time;
    if (clock_gettime(sandbox->cpu_clock, &time) == 0)
        sandbox->cpu_used = time.tv_sec * 1000000 + time.tv_nsec / 1000 - sandbox->cpu_at_answer;
}

int64_t sandbox_cpu_used(const struct sandbox *sandbox)
{
    return sandbox->cpu_used;
}

/* A worker that waits for a core or the disk is not asleep. Nor is one that a signal has stopped:
 * this continues it, since the caller can do nothing else until it answers. */
static bool is_asleep(const struct sandbox *sandbox)
{
    char path[32];
    char status[128] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", (int)sandbox->process);
    int file;
    if (!file_open(path, OPEN_TO_READ, &file).code)
        file_read_some(file, path, status, sizeof status - 1, &(size_t){0});
    file_close(file);
    if (strstr(status, ") T "))
        kill(sandbox->process, SIGCONT);
    return strstr(status, ") S ") != NULL;
}

static struct failure failure_of_end(struct sandbox *sandbox)
{
    const int status = end_process(sandbox);
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGSYS)
        return (struct failure){FAILURE_VIOLATION, true, 0, "it made a forbidden system call"};
    if (signal == SIGKILL || signal == SIGTERM)
        return (struct failure){FAILURE_NONE, true, 0, "its worker was killed"};
    return (struct failure){FAILURE_ERROR, true, 0, "its worker has crashed"};
}

/* Reads what has come. Returns whether that is a whole answer. */
static bool read_some(struct sandbox *sandbox, struct span *answer, struct failure *failure)
{
    struct buffer *in = &sandbox->in;
    const ssize_t count =
        recv(sandbox->socket, buffer_reserve(in, READ_BYTES), READ_BYTES, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        *failure = failure_of_end(sandbox);
    in->length += (size_t)MAX(count, 0);
    uint32_t length;
    *answer = (struct span){in->data, in->length};
    if (failure->reason[0] || !message_take(answer, &length, sizeof length))
        return false;
    if (length > SANDBOX_MAX_MESSAGE_BYTES || answer->length > length)
        *failure = (struct failure){FAILURE_VIOLATION, true, 0, "its worker has sent too much"};
    return !failure->kind && answer->length == length;
}

bool sandbox_receive(struct sandbox *sandbox, int64_t cpu_limit, struct span *answer,
                     struct failure *failure)
{
    *failure = (struct failure){0};
    for (int sleeping = 0; !failure->reason[0];) {
        const bool has_more = sandbox->sent < sandbox->out.length;
        struct pollfd socket = {sandbox->socket, has_more ? POLLIN | POLLOUT : POLLIN, 0};
        const bool is_quiet = poll(&socket, 1, CHECK_INTERVAL) == 0;
        if (socket.revents & POLLOUT)
            send_some(sandbox);
        update_cpu_used(sandbox);
        if (read_some(sandbox, answer, failure)) {
            sandbox->cpu_at_answer += sandbox->cpu_used;
            return true;
        }
        /* An honest worker never waits while it owes an answer. */
        sleeping += is_quiet && is_asleep(sandbox);
        if (!failure->reason[0] &&
            (sandbox->cpu_used > cpu_limit * 1000 || sleeping >= SLEEPING_CHECKS))
            *failure = (struct failure){FAILURE_TIMEOUT, true, 0, "its worker does not answer"};
    }
    return false;
}

/* The line and paragraph separators, and the characters that change the direction of what follows.
 */
static bool disturbs_line(uint32_t character)
{
    return (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void sandbox_clean_text(char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        uint32_t character = 0;
        const size_t step = utf8_next((struct span){text + at, length - at}, &character);
        if (!step || utf8_is_control(character) || disturbs_line(character))
            memset(text + at, step ? ' ' : '?', MAX(step, 1));
        at += MAX(step, 1);
    }
}

void sandbox_clean_failure(struct failure *failure)
{
    if (failure->kind == FAILURE_NONE || failure->kind >= FAILURE_KINDS)
        failure->kind = FAILURE_VIOLATION;
    failure->reason[sizeof failure->reason - 1] = '\0';
    sandbox_clean_text(failure->reason, strlen(failure->reason));
}
