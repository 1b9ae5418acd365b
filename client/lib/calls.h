/* Single calls to the server that the game asks for, such as for the server list.
 *
 * The game's thread builds a call and queues it. The worker sends it and reads the reply into the
 * call's arena. muster_poll() then gives the result to the game, and frees the call. */
#pragma once

#include "base/list.h"
#include "client/lib/muster.h"
#include "client/net/http_client.h"

#include <jansson.h>

struct server_call {
    struct link in_queue;
    struct arena arena;
    const char *method; /* NULL for GET */
    struct buffer path;
    struct buffer body;
    bool outlasts_close; /* muster_close() still sends it */

    /* Sets `result` from a JSON reply, as for document_read(). If NULL, the reply is `bytes`. */
    const char *(*read)(json_t *reply, void *call);
    /* Calls `done` as the type of function that it is. */
    void (*deliver)(const struct server_call *call, const struct muster_error *error);
    void (*done)(void);
    void *context;

    struct problem problem;
    struct span bytes;
    const void *result;
};

/* The game's thread. */

struct server_call *call_new(const char *method, const char *path,
                             void (*deliver)(const struct server_call *call,
                                             const struct muster_error *error),
                             void (*done)(void), void *context);
/* Adds a parameter to the path, unless `value` is NULL. */
void call_add_query(struct server_call *call, const char *name, const char *value);
/* Adds `limit`, unless that is 0, and `cursor`. */
void call_add_paging(struct server_call *call, int limit, const char *cursor);
/* Adds a member to the body's object, unless `text` is NULL. call_queue() ends the object. */
void call_add_text(struct server_call *call, const char *name, const char *text);
/* Takes the call, also if it fails. */
enum muster_status call_queue(struct muster *muster, struct server_call *call);

/* A `deliver` for a muster_done. */
void call_deliver_nothing(const struct server_call *call, const struct muster_error *error);

void calls_deliver(struct muster *muster);
void calls_free(struct list *calls);

/* The worker's thread. */

/* Sends the first queued call. The caller holds the lock, which this releases meanwhile. */
void calls_send_next(struct muster *muster);

/* For a `read`: returns a string member in the call's arena, or NULL if it is no string. */
const char *call_copy_text(struct server_call *call, const json_t *object, const char *name);
/* The same, but gives "" for NULL. */
const char *call_copy_any_text(struct server_call *call, const json_t *object, const char *name);
