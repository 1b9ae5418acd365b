/* The HTTP server: network threads that read requests and hand them to one handler. */
#pragma once

#include "base/log.h"
#include "server/http/request.h"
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
};

/* Takes the address of server.listen. Callers wait until http_serve(). */
struct problem http_open(const struct settings *settings, const struct log *log,
                         struct http **http);

/* http://HOST:PORT, with the port that was really taken. */
const char *http_url(const struct http *http);

struct problem http_serve(struct http *http, const struct http_handler *handler);

/* Stops listening, and gives the requests under way some seconds to finish. */
void http_stop(struct http *http);

/* After that, and once the threads that resume requests have ended. */
void http_close(struct http *http);
