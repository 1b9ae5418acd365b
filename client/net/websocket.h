/* A WebSocket client. libcurl makes the connection, with the proxies and the certificates of
 * route.h. Only one thread at a time may use one. */
#pragma once

#include "base/problem.h"
#include "base/text/span.h"

#include <stdatomic.h>

struct websocket;

struct websocket_options {
    const char *server; /* as a person typed it, or NULL to use `socket` */
    const char *path;   /* with its query */
    const char *token;  /* or NULL */
    int socket;         /* one that is connected, and needs no handshake */
    size_t max_message;
    void (*on_message)(void *context, struct span message);
    void *context;
    const atomic_bool *is_cancelled; /* unless NULL, it ends websocket_open() early */
};

/* Blocks until the server has agreed. Its refusal is returned as its own problem. */
struct problem websocket_open(const struct websocket_options *options,
                              struct websocket **websocket);
/* Sends the closing frame if it can. Accepts NULL. */
void websocket_close(struct websocket *websocket);

/* Queues a message. */
void websocket_send(struct websocket *websocket, struct span message, bool is_binary);
/* Writes what it can without waiting. */
void websocket_flush(struct websocket *websocket);
size_t websocket_queued(const struct websocket *websocket);

/* Reads and writes what it can without waiting, and calls `on_message`. After a problem it can only
 * be closed. */
struct problem websocket_run(struct websocket *websocket);

/* Waits until websocket_run() has work, or the time is over. */
void websocket_wait(struct websocket *websocket, int milliseconds);
/* Ends that wait early. Any thread. */
void websocket_wake(struct websocket *websocket);
