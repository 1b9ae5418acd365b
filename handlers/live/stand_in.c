/* The area server for all that no other covers is this program again, started as
 * `muster area --built-in`. It speaks WebSocket frames on its standard input, which is one end of a
 * socket pair, so it needs no address, no certificate and no token. */
#include "base/os/posix/child.h"
#include "handlers/live/state.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define START_INTERVAL (SECOND / 4)

void stand_in_stop(struct hub *hub)
{
    if (!hub->stand_in.process)
        return;
    kill(hub->stand_in.process, SIGKILL);
    waitpid(hub->stand_in.process, NULL, 0);
    hub->stand_in.process = 0;
}

void stand_in_keep_running(struct hub *hub)
{
    struct stand_in *child = &hub->stand_in;
    if (child->is_connected || hub->now < child->next_start)
        return;
    child->next_start = hub->now + START_INTERVAL;
    if (child->process)
        log_write(hub->app->services.log, LOG_WARNING,
                  "the built-in area server is lost, and is started again");
    stand_in_stop(hub);
    int socket;
    const struct problem problem =
        child_start("/proc/self/exe", (const char *const[]){"muster", "area", "--built-in", NULL},
                    STDIN_FILENO, &child->process, &socket);
    if (problem.code) {
        log_write(hub->app->services.log, LOG_ERROR, "there is no area server: %s", problem.detail);
        child->next_start = hub->now + 5 * SECOND;
        return;
    }
    child->is_connected = true;
    connections_add_area(hub, streams_adopt(hub->streams, (struct upgrade){socket}, true), NULL, 0);
}
