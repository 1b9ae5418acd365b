#include "base/os/posix/child.h"

#include "base/os/file.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

/* Returns 0 or an errno. */
static int spawn(const char *program, const char *const *arguments, int socket, int descriptor,
                 pid_t *process)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, descriptor);
    posix_spawn_file_actions_addclosefrom_np(&actions, MAX(descriptor, STDERR_FILENO) + 1);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    char *const *words; /* which posix_spawn() does not change, despite its type */
    memcpy(&words, &arguments, sizeof words);
    const int error =
        posix_spawn(process, program, &actions, &attributes, words, (char *const[]){NULL});
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

struct problem child_start(const char *program, const char *const *arguments, int descriptor,
                           pid_t *process, int *socket)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return file_problem("start", program);
    const int error = spawn(program, arguments, ends[1], descriptor, process);
    close(ends[1]);
    *socket = ends[0];
    if (!error)
        return NO_PROBLEM;
    close(ends[0]);
    *process = 0;
    errno = error;
    return file_problem("start", program);
}
