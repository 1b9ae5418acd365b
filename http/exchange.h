/* A request as libmicrohttpd drives it. For the files of server/http/ alone. */
#pragma once

#include "http/connections/limits.h"
#include "http/connections/linger.h"
#include "http/reply_counts.h"

#include <microhttpd.h>

/* What the requests of one network thread share. Other threads use only `wake`, `woken` and
 * `counts`. */
struct exchanges {
    const struct clock *clock;
    struct http_handler handler;
    struct lingering linger;
    int wake; /* an eventfd: without a thread of its own, a daemon does not notice a resume */
    atomic_bool woken; /* it has been written since it was last read */
    size_t under_way;
    size_t suspended;
    bool draining; /* each connection closes after its reply */
    bool closed;   /* no request starts or goes on, but for the suspended ones */
    struct counts counts;
    struct watch watch;
};

/* libmicrohttpd's callbacks. `context` is the struct exchanges, and a connection's
 * socket context is its struct watched. */
enum MHD_Result exchange_advance(void *context, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *protocol, const char *upload,
                                 size_t *upload_size, void **state);
void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason);

/* Returns the connection that a request came on. */
struct MHD_Connection *exchange_connection(const struct request *request);
