/* Turns a request into a WebSocket connection (RFC 6455), which streams.h then carries. */
#pragma once

#include "http/request.h"

/* A connection that the HTTP server has given up. Its owner must end it with upgrade_close(). */
struct upgrade {
    int socket;
    struct buffer early; /* what arrived right after the request */
    void *handle;        /* libmicrohttpd's, or NULL for a socket that is simply closed */
};

/* Refuses a request that is no WebSocket handshake. Otherwise it fills the reply, and once that is
 * sent, `take` gets the connection on the network thread. The request's arena lasts that long.
 * The server must have been opened with `allows_upgrades`. */
struct problem upgrade_accept(struct request *request,
                              void (*take)(void *context, struct upgrade upgrade), void *context);

/* Any thread, but before http_stop(). */
void upgrade_close(struct upgrade *upgrade);
