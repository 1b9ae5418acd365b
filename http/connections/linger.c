#include "http/connections/linger.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LINGER_SECONDS = 5,
    DROPPED_AT_ONCE = 4 * 1024 * 1024,
};

void linger_hold(struct lingering *linger, int socket, uint64_t network)
{
    size_t of_network = 0;
    for (size_t i = 0; i < linger->count; i++)
        of_network += linger->held[i].network == network;
    if (linger->count == MAX_LINGERING || of_network == MAX_LINGERING_PER_NETWORK)
        return;
    const int copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return;
    linger->held[linger->count].socket = copy;
    linger->held[linger->count].network = network;
    linger->held[linger->count++].until = clock_now(&system_clock).steady + LINGER_SECONDS * SECOND;
}

static bool still_sending(int socket)
{
    char dropped[64 * 1024];
    ssize_t length = 1;
    for (ssize_t total = 0; length > 0 && total < DROPPED_AT_ONCE; total += length)
        length = recv(socket, dropped, sizeof dropped, MSG_DONTWAIT);
    return length > 0 || (length < 0 && errno == EAGAIN);
}

void linger_drain(struct lingering *linger)
{
    for (size_t i = linger->count; i-- > 0;) {
        /* The reply has been sent. Some callers read until the stream ends, so end it. */
        shutdown(linger->held[i].socket, SHUT_WR);
        if (still_sending(linger->held[i].socket) &&
            clock_now(&system_clock).steady < linger->held[i].until)
            continue;
        close(linger->held[i].socket);
        linger->held[i] = linger->held[--linger->count];
    }
}

void linger_close(struct lingering *linger)
{
    while (linger->count)
        close(linger->held[--linger->count].socket);
}
