/* The HTTP server. It reads requests, hands each to one handler, and sends the replies. It knows
 * nothing of routes, formats or the game, and is the only code that uses libmicrohttpd.
 *
 * There is one network thread for each core. Each accepts from the same listening socket, and runs
 * a libmicrohttpd daemon of its own, so a connection stays on one thread for its whole life. A
 * handler with slow work suspends the request, and another thread resumes it (request.h).
 *
 * Connections, their time and the memory of their bodies are bounded (connections/connections.h).
 * The threads share only atomic counters and two snapshots, the limits and the certificate. */
#pragma once

#include "base/log.h"
#include "http/options.h"
#include "http/request.h"

struct http;

/* These run on the request's network thread, and must not wait. */
struct http_handler {
    void *context;
    /* Called when the headers have arrived. It sets `body_limit` and the caller's `limit_factor`,
     * or refuses the request. If it suspends the request, it is called again after the resume. */
    struct problem (*admit)(void *context, struct request *request);
    /* Called for each piece of a body that is taken `in_pieces`, except the last, which is left for
     * `answer`. It must suspend the request, and empty `body` before the request is resumed. */
    void (*take_piece)(void *context, struct request *request);
    /* Called when the body has arrived. It fills the reply, or suspends the request. */
    void (*answer)(void *context, struct request *request);
    /* Called instead of `answer` for a request that was refused. It fills the reply. */
    void (*refuse)(void *context, struct request *request, const struct problem *problem);
    /* Returns the name that the reply is counted under: one of a few hundred constant strings. */
    const char *(*name)(const struct request *request);
    /* Called when an address meets its limit on connections. It returns how many times
     * that limit the address may use, which is 1 unless many callers are known to share it. */
    int64_t (*limit_factor)(void *context, const struct address *address);
    /* Called when that limit has cut a connection. The limit is named by its setting. */
    void (*note_cut)(void *context, const struct address *address, const char *setting);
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

/* Binds the listening socket and reads the certificate. Connections wait in the kernel's queue
 * until http_serve(). The options are copied, and the log must outlive the server. */
struct problem http_open(const struct http_options *options, const struct log *log,
                         struct http **http);

/* Returns http://HOST:PORT or https://HOST:PORT, with the port that was really bound. */
const char *http_url(const struct http *http);

/* Starts the network threads, and returns. */
struct problem http_serve(struct http *http, const struct http_handler *handler);

/* Reads the certificate again for new connections, and puts the proxies and limits in force. TLS
 * must stay on or off. After a problem, nothing has changed. One thread at a time. */
struct problem http_reload(struct http *http, const struct http_options *options);

/* Returns the current counts, in the arena. Any thread. */
struct http_stats http_stats(struct http *http, struct arena *arena);

/* From now on, closes each connection after its reply. http_stop() will then cut no download, and
 * wait up to `patience` milliseconds for those under way. For a server that others stand in for. */
void http_drain(struct http *http, int64_t patience);

/* Stops listening, and ends the network threads. It cuts downloads at once, since they can be
 * resumed, and waits half a second for other callers. Suspended requests are always finished, so
 * the threads that resume them must still be running. */
void http_stop(struct http *http);

/* Frees the server. Call it after http_stop(), once the threads that resume requests have ended. */
void http_close(struct http *http);
