/* The TLS handshakes of one network thread. libmicrohttpd 0.9.75 tries a handshake again and again
 * while it waits for the caller, so a single slow one would take a whole core. Each is therefore
 * suspended until its socket has something to read. For the files of server/http/ alone. */
#pragma once

#include "base/list.h"
#include "base/table.h"

#include <microhttpd.h>

struct handshakes {
    int poller; /* readable when one of `suspended` can go on */
    struct table by_connection;
    struct list running;
    struct list suspended; /* oldest first */
};

bool handshakes_open(struct handshakes *all);
/* After the daemon has stopped. */
void handshakes_close(struct handshakes *all);

void handshakes_add(struct handshakes *all, struct MHD_Connection *connection);
/* For any connection that closes. */
void handshakes_remove(struct handshakes *all, struct MHD_Connection *connection);

/* Before the daemon runs: resumes those that can go on, or with `every_one`, all. */
void handshakes_resume(struct handshakes *all, bool every_one);

/* After it has run: suspends those that wait, and ends those that have waited since `overdue`. */
void handshakes_suspend(struct handshakes *all, int64_t steady, int64_t overdue);
