/* One HTTP request and its reply. It belongs to its network thread, or while it is suspended to
 * whoever will resume it. */
#pragma once

#include "base/buffer.h"
#include "base/node.h"
#include "server/caller.h"

struct reply_header {
    const char *name;
    const char *value;
};

struct reply {
    unsigned status;
    ARRAY_OF(struct reply_header) headers;
    struct buffer body;
};

struct request {
    struct arena arena; /* freed once the reply is sent */
    const char *method;
    const char *path; /* as it was sent, with its percent escapes */
    struct caller caller;
    struct buffer body;
    size_t body_limit; /* for the handler to set, when it admits the request */
    void *state;       /* the handler's own */
    struct reply reply;
};

/* The first header of that name, in any case, or NULL. */
const char *request_header(const struct request *request, const char *name);

/* An object of texts, decoded but not checked. A name may repeat. Empty values are left out. */
struct node *request_query(struct request *request);

/* Neither text is copied. A value with a line break in it is dropped. */
void request_reply_header(struct request *request, const char *name, const char *value);

/* Called while answering, and before the request is handed to another thread. Once any thread has
 * called request_resume(), the handler is asked to answer again. */
void request_suspend(struct request *request);
void request_resume(struct request *request);
