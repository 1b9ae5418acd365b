/* The server's side. A reply is the problem's code and detail, packed, and then the output. */
#include "base/os/file.h"
#include "formats/pack/pack.h"
#include "server/control/channel.h"
#include "server/control/commands.h"
#include "server/control/pin.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    TIMEOUT_SECONDS = 5,
    PAUSE_MILLISECONDS = 100,
};

struct control {
    struct control_scope scope;
    int listener;
    pthread_t thread;
    struct db *pin;
};

static void answer(struct control *control, int caller)
{
    const struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
    setsockopt(caller, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(caller, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    struct buffer request = {0};
    struct buffer output = {0};
    struct buffer reply = {0};
    if (channel_receive(caller, &request)) {
        const struct problem problem = commands_run(
            &control->scope, &control->pin, (struct span){request.data, request.length}, &output);
        pack_number(&reply, problem.code);
        pack_text(&reply, problem.detail);
        buffer_add(&reply, output.data, output.length);
        channel_send(caller, &reply);
    }
    buffer_free(&request);
    buffer_free(&output);
    buffer_free(&reply);
}

static void *serve(void *context)
{
    struct control *control = context;
    for (;;) {
        while (control->pin &&
               poll(&(struct pollfd){control->listener, POLLIN, 0}, 1, PAUSE_MILLISECONDS) <= 0)
            pin_release(control->scope.folder, false, &control->pin);
        const int caller = accept4(control->listener, NULL, NULL, SOCK_CLOEXEC);
        if (caller >= 0) {
            answer(control, caller);
            close(caller);
        } else if (errno == EINVAL) { /* shut down */
            return NULL;
        } else { /* out of descriptors, for now */
            poll(NULL, 0, PAUSE_MILLISECONDS);
        }
    }
}

struct problem control_open(const struct control_scope *scope, struct control **opened)
{
    const int listener = channel_listen(scope->folder);
    if (listener < 0)
        return file_problem("make the socket for commands in", scope->folder);
    struct control *control = memory_alloc(1, sizeof *control);
    *control = (struct control){.scope = *scope, .listener = listener};
    if (pthread_create(&control->thread, NULL, serve, control) != 0)
        abort();
    pthread_setname_np(control->thread, "muster-control");
    *opened = control;
    return NO_PROBLEM;
}

void control_close(struct control *control)
{
    if (!control)
        return;
    channel_remove(control->scope.folder);
    shutdown(control->listener, SHUT_RDWR);
    pthread_join(control->thread, NULL);
    close(control->listener);
    /* Closing the store would write to the file. */
    pin_release(control->scope.folder, true, &control->pin);
    free(control);
}
