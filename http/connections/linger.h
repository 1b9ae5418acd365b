/* Closing a socket with unread data resets the connection, and a caller that is still sending then
 * loses the reply that says why it was refused. So such a socket is held open for a moment after
 * libmicrohttpd is done with it, and what arrives is dropped. One for each network thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    MAX_LINGERING = 64,
    MAX_LINGERING_PER_NETWORK = 8,
};

struct lingering {
    struct {
        int socket;
        uint64_t network;
        int64_t until;
    } held[MAX_LINGERING];
    size_t count;
};

/* Keeps the socket open by duplicating it. Does nothing if that would exceed either limit. */
void linger_hold(struct lingering *linger, int socket, uint64_t network);

/* Discards what has arrived, and closes the sockets whose callers have finished or are too slow. */
void linger_drain(struct lingering *linger);

void linger_close(struct lingering *linger);
