/* Private to handlers/live/. Only the hub's thread uses these, except where a comment says
 * otherwise. */
#pragma once

#include "handlers/live/hub.h"
#include "http/streams/streams.h"

#include <pthread.h>
#include <sys/types.h>

/* What the live world has as a `transport`. It is the first member of a larger struct. */
struct transport {
    void (*send)(struct transport *transport, struct span bytes);
    void (*end)(struct transport *transport);
};

/* Work that a network thread hands over. `run` gets NULL if the hub has stopped, on any thread. */
struct hub_request {
    struct link link;
    void (*run)(struct hub *hub, struct hub_request *request);
};

/* The child process that is the area server for all that no other covers. */
struct stand_in {
    pid_t process; /* or 0 */
    bool is_connected;
    int64_t next_start;
};

struct hub {
    struct app *app;
    struct live *live;
    struct streams *streams;
    uint16_t port;
    pthread_t thread;
    bool has_thread;
    int64_t now;
    int64_t next_sweep;
    struct stand_in stand_in;

    struct table polling_sessions; /* by the hash of the key */
    size_t ended_polling_sessions;
    struct list answerable; /* those of them that have news for a waiting request */

    pthread_mutex_t lock; /* for what follows, which any thread may use */
    struct list requests;
    struct list area_connections;
    bool is_stopping;
};

/* hub.c. Any thread. */
void hub_submit(struct hub *hub, struct hub_request *request);

/* connections.c: the streams of players and of area servers. */
struct stream_handler connections_handler(struct hub *hub);
void connections_add_player(struct hub *hub, struct stream *stream, const struct address *address);
/* `name` is NULL for the stand-in, which has no token. */
void connections_add_area(struct hub *hub, struct stream *stream, const char *name, int64_t token);
/* Ends the area servers whose tokens have been revoked. */
void connections_sweep(struct hub *hub);

/* stand_in.c: starts the child if it is not running, and ends it. */
void stand_in_keep_running(struct hub *hub);
void stand_in_stop(struct hub *hub);

/* polling.c */

enum {
    POLLING_KEY_SIZE = 33,
};

/* A request of the HTTP transport. The hub finishes the completion. */
struct polling_request {
    struct hub_request request;
    struct completion *completion;
    struct address address;
    char key[POLLING_KEY_SIZE]; /* empty for none. It is set for a new session */
    bool may_start;             /* a new session, if there is none with the key */
    struct span commands;
    const int64_t
        *after; /* the bytes of events that the caller has, or NULL for all that were sent */
    int64_t wait;
    struct buffer *events; /* gets the answer. NULL for a request with commands */
    int64_t cursor;        /* is set to the bytes of events so far */
};

void polling_run(struct hub *hub, struct hub_request *request);
/* These answer the requests that have news, and end what has waited too long, or with `all`
 * everything. */
void polling_flush(struct hub *hub);
void polling_sweep(struct hub *hub, bool all);
