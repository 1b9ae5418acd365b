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

/* A body that is made piece by piece, as fast as the caller reads it. For each piece the request is
 * suspended and `next` is called on its network thread. Any thread then fills the reply's empty
 * `body` and calls request_resume(). If it leaves `body` empty, the connection is closed. */
struct reply_stream {
    int64_t length; /* of all pieces together, or 0 where the reply is no stream */
    void (*next)(void *context);
    void *context;
    /* For a range, http/ sets this before the first `next`: the bytes to leave out at the start. */
    int64_t offset;
};

struct upgrade;

/* See streams/upgrade.h. */
struct reply_upgrade {
    void (*take)(void *context, struct upgrade upgrade); /* NULL where the reply is no upgrade */
    void *context;
};

struct reply {
    unsigned status;
    ARRAY_OF(struct reply_header) headers;
    struct buffer body;
    struct reply_file file;
    struct reply_stream stream;
    struct reply_upgrade upgrade;
    bool is_withheld; /* the connection is closed instead */
};

struct request {
    struct arena arena; /* freed once the reply is sent */
    const char *method;
    const char *path; /* as it was sent, with its percent escapes */
    struct caller caller;
    bool is_relayed; /* a proxy that is not trusted has named another client */
    struct buffer body;

    /* The handler sets these. */
    size_t body_limit;
    const char *body_limit_setting; /* for the refusal, or NULL if no setting changes the limit */
    bool in_pieces;                 /* the body is handed over piece by piece, as it arrives */
    bool has_token;  /* the body may be slow, and limits.body_memory never refuses the request */
    bool only_reads; /* limits.body_memory may refuse the reply */
    void *state;
    struct reply reply;
};

/* Returns whether the method is GET or HEAD. */
bool request_is_read(const struct request *request);

/* Returns the first header of that name, ignoring case, or NULL. For Cookie, use request_cookies().
 */
const char *request_header(const struct request *request, const char *name);

/* Returns the scheme, host and port by which the caller reached the server, such as
 * https://example.org:8443, in the request's arena. */
const char *request_origin(struct request *request);

/* Returns the query as an object of texts, in the request's arena. The texts are decoded but not
 * validated. A name may repeat, and empty values are left out. */
struct node *request_query(struct request *request);

/* Returns the cookies as an object of texts, in the request's arena. A name may repeat. */
struct node *request_cookies(struct request *request);

/* Parses the body as an HTML form, into an object of texts in the request's arena. Empty values are
 * kept, a name may repeat, and each CRLF becomes LF. An empty body is an empty form. */
struct problem request_form(struct request *request, struct node **form);

/* Adds a header to the reply. Neither text is copied. A value with a line break is left out. */
void request_reply_header(struct request *request, const char *name, const char *value);

/* Calls `undo` when the request ends, however it ends, on its network thread. */
void request_defer(struct request *request, void (*undo)(void *context), void *context);

/* Refuses a request whose body comes in pieces. The rest of the body is discarded. */
void request_refuse(struct request *request, struct problem problem);

/* The handler calls request_suspend() before it hands the request to another thread. Any thread may
 * then call request_resume(), once, after which it must not touch the request. The handler's
 * `answer` is then called again. */
void request_suspend(struct request *request);
void request_resume(struct request *request);
