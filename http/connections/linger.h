/* Closing a socket with unread data resets the connection, and a caller that is still sending then
 * loses the reply that says why it was refused. So such a socket is held open for a moment after
 * libmicrohttpd is done with it, and what arrives is dropped. One for each network thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    MAX_LINGERING = 64,
};

struct lingering {
    struct {
        int socket;
        int64_t until;
    } held[MAX_LINGERING];
    size_t count;
};

/* Holds a duplicate of the socket, if there is room. */
void linger_hold(struct lingering *linger, int socket);

/* Reads what has arrived, and lets go of the sockets that are finished or overdue. */
void linger_drain(struct lingering *linger);

void linger_close(struct lingering *linger);
