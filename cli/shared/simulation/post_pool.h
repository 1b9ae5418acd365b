/* Sends many POST requests to one server at once, from one thread. Unlike client/net/http_client.h
 * it does not wait for a reply, and it can send each request from a different loopback address, so
 * that the server sees many peers. */
#pragma once

#include "base/problem.h"
#include "base/types/address.h"

#include <jansson.h>

struct post_pool;

struct post_reply {
    void *context;       /* as given to post_pool_send() */
    long status;         /* 0 if no reply came */
    int64_t retry_after; /* seconds, or 0 */
    const json_t *body;  /* or NULL */
    const char *error;   /* NULL if the status is 2xx, and otherwise a message */
};

/* `url` may lack its scheme, and may have a path. */
struct problem post_pool_open(const char *url, struct post_pool **pool);
/* Aborts the requests in flight, and frees the pool. */
void post_pool_close(struct post_pool *pool);

bool post_pool_has_free_slot(const struct post_pool *pool);
bool post_pool_is_idle(const struct post_pool *pool);

/* Starts a request. The pool must have a free slot, and frees `body` with free(). If the server is
 * on IPv4 loopback, the request is sent from the address `from`. */
void post_pool_send(struct post_pool *pool, const char *path, char *body,
                    const struct address *from, void *context);

/* Waits up to `timeout` milliseconds for replies, or until `wake_fd` is readable. Calls `on_reply`
 * for each finished request. The reply is valid only during that call. */
void post_pool_wait(struct post_pool *pool, int timeout, int wake_fd,
                    void (*on_reply)(void *owner, const struct post_reply *reply), void *owner);
