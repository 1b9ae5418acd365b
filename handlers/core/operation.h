/* An operation is one row of the table of routes. Routing, HEAD, 405, validation, the replies and
 * the API's documents all come from the rows. A call is one request to an operation, and goes
 * through these steps, on the threads that dispatch.h describes:
 *
 *     route -> decode -> run -> conclude -> encode */
#pragma once

#include "base/completion.h"
#include "handlers/wire/scalars.h"
#include "http/request.h"
#include "server/access/tokens.h"
#include "server/app.h"

struct call {
    struct site *site;
    struct app *app;
    struct request *request;
    struct arena *arena;
    const struct caller *caller;
    enum role role;            /* the role of the caller's token */
    const struct token *token; /* NULL without a valid one */
    const struct protocol *protocol;
    const struct operation *operation; /* NULL if none matches */
    const struct node *path;           /* the values of its {placeholders} */
    struct node *parsed_body;          /* once a protocol has needed it */
    void *input;
    void *output;
    struct waiter *waiter; /* on a worker: for call_await() */
    struct db *reader;     /* on a worker: a connection inside a transaction */
    const void *protocol_state;
    const char *audit_summary; /* `run` may set it: what an audited call did, in words */
    struct workers *moves_to;  /* `run` on a network thread may set it, to be run again there */
    bool is_incomplete;        /* a page was made without the database, and is not cached */
    void *body_state;          /* for `take_piece` */
};

/* How a family of operations reads requests and writes replies. */
struct protocol {
    bool any_case; /* its paths match in upper or lower case */
    /* For a request with a body, the dispatcher leaves address bans to the protocol. */
    bool admits_later;
    /* Optional. Returns the caller's token, or NULL, in place of the one in the Authorization
     * header. It runs before bans and rate limits, from which the token may exempt the caller. */
    const struct token *(*identify)(struct call *call);
    /* Fills `input`, usually with call_decode(). */
    struct problem (*decode)(struct call *call);
    /* Optional. Returns the values in the body as they were sent, or NULL. For the audit log. */
    const struct node *(*sent_values)(struct call *call);
    /* Optional. Returns true if it has filled the reply from a cache. */
    bool (*from_cache)(struct call *call);
    /* Fills the reply from `output`. */
    void (*encode)(struct call *call);
    /* Fills the body of a refusal. The status and Retry-After are already set. */
    void (*refuse)(struct call *call, const struct problem *problem);
};

struct operation {
    const char *method;
    /* {name} takes one segment, less what follows it in the pattern. {name*} takes the rest. */
    const char *path;
    const char *name;
    const char *summary; /* if NULL, the row is left out of the API's documents */
    const char *example; /* a path, a body, or both with a space between */
    const struct protocol *protocol;
    enum role role;
    bool on_worker;         /* for whatever reads the database, waits or takes long */
    bool decodes_on_worker; /* for a body so large that it would hold up a network thread */
    bool is_download;       /* limited by how many run at once, not by how many a minute */
    bool is_unlimited;      /* exempt from both limits, as a load balancer's health check must be */
    bool reads_latest;      /* in a cluster, it sees all that any server has answered before */
    bool only_reads;        /* a POST that changes nothing */
    size_t body_limit;      /* 0 for limits.max_body */
    unsigned status;        /* 0 for 200 */
    const struct type *input;
    const char *body_type; /* the media type of a body that `run` reads itself */
    /* If `output` is NULL, `run` fills the reply itself, in `media_type`. If that is a range,
     * such as that of all images, `run` also sets the Content-Type. */
    const struct type *output;
    const char *media_type;

    /* Optional, for a body too large to hold: gets it piece by piece on a worker, before the input
     * is decoded. `run` finds the last piece in the request's body. */
    struct problem (*take_piece)(struct call *call, struct span piece);
    struct problem (*run)(struct call *call, const void *input, void *output);
    /* Optional. Gets the result of `run` or of the awaited work, or the refusal of an invalid
     * field, and returns the call's final result. */
    struct problem (*conclude)(struct call *call, struct problem problem, void *output);
    /* Optional: the output as a table, for format=csv. */
    void (*write_csv)(struct buffer *out, const struct call *call, const void *output);
};

#define OPERATIONS_END \
    { \
        0 \
    }

/* For a `run` that hands its work to another thread. The call waits until the completion is
 * finished. The completion's problem is then the result, and the one from `run` is ignored. */
struct completion *call_await(struct call *call);

/* For a `run` on a worker whose result is of use with only what is in memory. Returns whether a
 * shared database has failed it so far, which then does not fail the call. */
bool call_does_without_database(const struct call *call);

/* Validates the path, the query and `body`, which may be NULL, and fills the call's `input`. */
struct problem call_decode(struct call *call, const struct node *body);

/* Returns the server's address for links and snippets, without a slash at the end. That is the
 * app's `public_url`, unless it would be a wildcard such as http://0.0.0.0:8080, which nobody can
 * call. It is then the address that this caller used, so it must be part of any cache's key. */
const char *call_public_url(const struct call *call);

/* Returns the valid token in the Authorization header, or NULL. */
const struct token *call_bearer_token(const struct call *call);

/* Whether requests with the operation's method carry a body. */
bool operation_takes_body(const struct operation *operation);
