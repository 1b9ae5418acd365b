/* An exchange is one request and its reply, as libmicrohttpd drives them. Private to http/.
 *
 * libmicrohttpd calls exchange_begin() when the request line has arrived. It calls
 * exchange_advance() when the headers have arrived, for each part of the body, when the body is
 * complete, and after each resume. It calls exchange_end() once, however the request ends. */
#pragma once

#include "http/connections/body_memory.h"
#include "http/connections/linger.h"
#include "http/head.h"
#include "http/reply_counts.h"
#include "http/spares.h"

#include <microhttpd.h>

/* What the exchanges of one network thread share. Other threads use only `wake`, `woken` and
 * `reply_counts`. */
struct exchanges {
    const struct clock *clock;
    struct http_handler handler;
    struct body_pool *request_bodies; /* all threads share both pools */
    struct body_pool *reply_bodies;
    struct lingering linger;
    int wake;          /* an eventfd that tells the network thread of a resumed request */
    atomic_bool woken; /* `wake` has been written since it was last read */
    size_t in_progress;
    size_t suspended;
    bool draining; /* each connection closes after its reply */
    bool closed;   /* only the suspended requests may continue */
    struct spares spares;
    struct reply_counts reply_counts;
    struct connection_set connections;
};

/* libmicrohttpd's callbacks. `context` is the struct exchanges, and the socket context of an
 * MHD_Connection is its struct connection. */
void *exchange_begin(void *context, const char *target, struct MHD_Connection *handle);
enum MHD_Result exchange_advance(void *context, struct MHD_Connection *handle, const char *target,
                                 const char *method, const char *protocol, const char *upload,
                                 size_t *upload_size, void **state);
void exchange_end(void *context, struct MHD_Connection *handle, void **state,
                  enum MHD_RequestTerminationCode reason);

/* Returns libmicrohttpd's handle of the connection that a request came on. */
struct MHD_Connection *exchange_handle(const struct request *request);

const struct request_head *exchange_head(const struct request *request);
