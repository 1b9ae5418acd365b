/* One HTTP request and its reply. It belongs to its network thread, or while it is suspended to
 * whoever will resume it. */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"
#include "base/types/caller.h"
#include "base/types/node.h"

struct reply_header {
    const char *name;
    const char *value;
};

/* Part of an open file, which is closed once it is sent. */
struct reply_file {
    int file;
    int64_t offset;
    int64_t length; /* 0 where the reply is in `body` */
};

struct reply {
    unsigned status;
    ARRAY_OF(struct reply_header) headers;
    struct buffer body;
    struct reply_file file;
};

struct request {
    struct arena arena; /* freed once the reply is sent */
    const char *method;
    const char *path; /* as it was sent, with its percent escapes */
    struct caller caller;
    struct buffer body;
    size_t body_limit; /* for the handler to set, when it admits the request */
    bool in_pieces;    /* likewise: the body is handed over as it comes */
    bool has_token;    /* likewise: the body may be slow, and is never refused for want of memory */
    bool only_reads;   /* for the handler to set: the reply may be refused for want of memory */
    void *state;       /* the handler's own */
    struct reply reply;
};

/* The first header of that name, in any case, or NULL. */
const char *request_header(const struct request *request, const char *name);

/* An object of texts, decoded but not checked. A name may repeat. Empty values are left out. */
struct node *request_query(struct request *request);

/* Returns the cookies as an object of texts, in the request's arena. A name may repeat. */
struct node *request_cookies(struct request *request);

/* Parses the body as an HTML form, into an object of texts in the request's arena. Empty values are
 * kept, a name may repeat, and each CRLF becomes LF. An empty body is an empty form. */
struct problem request_form(struct request *request, struct node **form);

/* Neither text is copied. A value with a line break in it is dropped. */
void request_reply_header(struct request *request, const char *name, const char *value);

/* Calls `undo` when the request ends, however it ends, on its network thread. */
void request_defer(struct request *request, void (*undo)(void *context), void *context);

/* While a body comes in pieces: drops the rest of it, and has the request refused. */
void request_refuse(struct request *request, struct problem problem);

/* Called while answering, and before the request is handed to another thread. Once any thread has
 * called request_resume(), the handler is asked to answer again. */
void request_suspend(struct request *request);
void request_resume(struct request *request);
