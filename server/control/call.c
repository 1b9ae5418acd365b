/* The command line's side: sends a command to the running server, or else runs it here. */
#include "base/os/file.h"
#include "formats/pack/pack.h"
#include "server/control/channel.h"
#include "server/control/commands.h"
#include "server/control/folder.h"
#include "server/control/pin.h"

#include <errno.h>
#include <poll.h>
#include <sodium.h>
#include <unistd.h>

enum {
    PAUSE_MILLISECONDS = 50,
    MAX_TRIES = 60 * 1000 / PAUSE_MILLISECONDS,
};

static struct problem run_here(const char *folder, const char *database,
                               const struct buffer *request, struct buffer *out)
{
    if (sodium_init() < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "libsodium cannot start");
    struct arena arena = {0};
    const struct log log = {stderr, &system_clock, LOG_ERROR};
    struct control_scope scope = {.folder = folder};
    struct problem problem =
        store_open(database ? database : folder_database(&arena, folder), &log, &scope.store);
    if (!problem.code)
        problem = tokens_open(scope.store, &scope.tokens);
    if (!problem.code) {
        store_start(scope.store);
        problem = commands_run(&scope, NULL, (struct span){request->data, request->length}, out);
    }
    store_close(scope.store);
    tokens_close(scope.tokens);
    arena_free(&arena);
    return problem;
}

static struct problem ask_server(int server, const struct buffer *request, struct buffer *out)
{
    struct buffer reply = {0};
    const bool answered = channel_send(server, request) && channel_receive(server, &reply);
    struct unpacker from = {.next = (const uint8_t *)reply.data, .left = reply.length};
    const uint64_t code = unpack_number(&from);
    struct problem problem = problem_of((enum problem_code)code, "%s", unpack_text(&from));
    if (!answered || from.damaged || code >= PROBLEM_CODES)
        problem = problem_of(PROBLEM_UNAVAILABLE, "the server stopped before it answered");
    else
        buffer_add(out, from.next, from.left);
    buffer_free(&reply);
    close(server);
    return problem;
}

static struct problem deliver(const char *folder, const struct buffer *request, struct buffer *out)
{
    /* A server that is starting or stopping has the folder, and does not listen. */
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        struct folder_lock held;
        struct problem problem = folder_lock_for_command(folder, &held);
        if (!problem.code) {
            problem = run_here(folder, NULL, request, out);
            folder_unlock(&held);
            return problem;
        }
        if (problem.code != PROBLEM_ALREADY_EXISTS)
            return problem;
        const int server = channel_connect(folder);
        if (server >= 0)
            return ask_server(server, request, out);
        if (errno != ENOENT && errno != ECONNREFUSED)
            return file_problem("reach the server that runs in", folder);
        poll(NULL, 0, PAUSE_MILLISECONDS);
    }
    return problem_of(PROBLEM_UNAVAILABLE, "the server that runs in %s does not answer", folder);
}

static struct buffer request_of(const char *const *words)
{
    struct buffer request = {0};
    while (*words)
        pack_text(&request, *words++);
    return request;
}

static struct problem tell_server(int server, const char *const *words)
{
    struct buffer request = request_of(words);
    struct buffer out = {0};
    const struct problem problem = ask_server(server, &request, &out);
    buffer_free(&request);
    buffer_free(&out);
    return problem;
}

struct problem control_tell(const char *folder, const char *const *words)
{
    const int server = channel_connect(folder);
    return server < 0 ? NO_PROBLEM : tell_server(server, words);
}

struct problem pin_request(const char *folder, int *lock)
{
    TRY(file_lock(folder, FILE_LOCK_EXCLUSIVE, lock));
    const int server = channel_connect(folder);
    return server < 0 ? file_problem("reach the server that runs in", folder)
                      : tell_server(server, (const char *const[]){"pin database", NULL});
}

struct problem control_call(const char *folder, const char *database, const char *const *words,
                            struct buffer *out)
{
    struct buffer request = request_of(words);
    const struct problem problem =
        database ? run_here(folder, database, &request, out) : deliver(folder, &request, out);
    buffer_free(&request);
    return problem;
}
