/* The HTTP server: network threads that read requests and hand them to one handler. */
#pragma once

#include "base/log.h"
#include "http/request.h"
#include "server/settings/settings.h"

struct http;

/* All run on the request's network thread, and must not wait. */
struct http_handler {
    void *context;
    /* Once the headers are there. Sets `body_limit`, or refuses. */
    struct problem (*admit)(void *context, struct request *request);
    /* For a body in pieces, whenever enough has come: suspends the request, and has `body` emptied
     * before it is resumed. The last piece is left for `answer`. */
    void (*take_piece)(void *context, struct request *request);
    /* Once the body is there. Fills the reply, or suspends the request. */
    void (*answer)(void *context, struct request *request);
    /* Instead of that: fills the reply from the problem. */
    void (*refuse)(void *context, struct request *request, const struct problem *problem);
    /* What a reply is counted under: one of a few hundred texts that last for ever. */
    const char *(*name)(const struct request *request);
};

/* Why the server closed a connection. */
enum http_cut {
    CUT_TOO_SLOW,
    CUT_SERVER_FULL,
    CUT_ADDRESS_FULL,
    HTTP_CUTS,
};

struct reply_count {
    const char *name;
    unsigned status;
    int64_t count;
};

struct http_stats {
    ARRAY_OF(struct reply_count) replies; /* by name, then by status */
    int64_t connections;
    int64_t connection_limit;
    int64_t cuts[HTTP_CUTS];
    int64_t body_bytes; /* that count towards limits.body_memory */
    int64_t reply_bytes;
    int64_t certificate_expires; /* wall time, or 0 without TLS */
};

/* Takes the address of server.listen, and reads the certificate. Callers wait until http_serve().
 */
struct problem http_open(const struct settings *settings, const struct log *log,
                         struct http **http);

/* http://HOST:PORT or https://HOST:PORT, with the port that was really taken. */
const char *http_url(const struct http *http);

struct problem http_serve(struct http *http, const struct http_handler *handler);

/* Reads the certificate again for new connections, and puts the settings in force. They must
 * outlive the server. After a problem, nothing has changed. One thread at a time. */
struct problem http_reload(struct http *http, const struct settings *settings);

/* Any thread. */
struct http_stats http_stats(const struct http *http, struct arena *arena);

/* Stops listening, and gives the requests under way some seconds to finish. */
void http_stop(struct http *http);

/* After that, and once the threads that resume requests have ended. */
void http_close(struct http *http);
