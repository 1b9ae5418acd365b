/* The TLS handshakes of one network thread. libmicrohttpd 0.9.75 retries a handshake in a busy loop
 * while it waits for the caller, so one slow caller would use a whole core. Each handshake is
 * therefore suspended until its socket is readable. Private to http/. */
#pragma once

#include "base/list.h"
#include "base/table.h"

#include <microhttpd.h>

struct handshakes {
    int poller; /* an epoll descriptor for the sockets of `suspended` */
    struct table by_connection;
    struct list running;
    struct list suspended; /* oldest first */
};

bool handshakes_open(struct handshakes *all);
/* Call this after the daemon has stopped. */
void handshakes_close(struct handshakes *all);

void handshakes_add(struct handshakes *all, struct MHD_Connection *connection);
/* Call this for every connection that closes, whether or not its handshake is complete. */
void handshakes_remove(struct handshakes *all, struct MHD_Connection *connection);

/* Call this before each run of the daemon. It resumes the handshakes whose sockets are readable, or
 * with `every_one`, all of them. */
void handshakes_resume(struct handshakes *all, bool every_one);

/* Call this after each run of the daemon. It suspends the handshakes that wait for the caller, and
 * shuts down those that were suspended at the steady time `overdue` or earlier. */
void handshakes_suspend(struct handshakes *all, int64_t steady, int64_t overdue);
