/* The head of a request: its request line and headers. Private to http/.
 *
 * libmicrohttpd keeps a head, a record for each of its headers, and then the reply's headers in one
 * pool for each connection. It clears the pool for every request, and maps one of over 32 kB anew
 * for every connection, so a large pool makes each registration slower. */
#pragma once

#include "http/conditions.h"

#include <microhttpd.h>

enum {
    MAX_HEAD_SIZE = 16 * 1024 + 512,  /* 16 kB of headers, and a usual request line */
    CONNECTION_POOL_SIZE = 22 * 1024, /* such a head in 64 lines, and the reply's */
};

/* What a head says that http/ itself acts on. The texts last as long as the request. */
struct request_head {
    const char *path;
    const char *host; /* from an absolute target, else from Host, else NULL */
    int64_t length;   /* of the body, or -1 where none is given */
    bool chunked;
    bool awaits_continue;
    const char *fault; /* why the head is invalid, or NULL */
    const char *forwarded_for;
    bool names_client; /* in Forwarded or X-Real-IP, which are not used */
    struct conditions conditions;
};

/* Call this when the request line has arrived, before the headers are parsed. If the query has too
 * many values, it sends a 431 and ends the connection's output. */
void head_prepare(struct MHD_Connection *handle, const char *target);

/* If the head is too large, sends a 431 and returns false. The connection must then be closed. */
bool head_check_size(struct MHD_Connection *handle);

struct request_head head_read(struct MHD_Connection *handle, const char *target,
                              const char *protocol, struct arena *arena);
