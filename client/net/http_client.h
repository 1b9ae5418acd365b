/* Calls to one Muster server, over connections that are kept open. They block, so one thread at a
 * time uses a web. A refusal comes back as the server's own problem. */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"
#include "base/terminal/progress.h"
#include "base/text/span.h"

enum {
    HTTP_CLIENT_PARALLEL = 4,
    HTTP_CLIENT_USUAL_REPLY = 1024 * 1024,
};

struct http_client;

struct http_client_options {
    const char *server; /* its address, as a person has typed it */
    const char *token;  /* or NULL */
    int retries;        /* of a transfer that broke, or that the server put off */
};

struct transfer {
    const char *method; /* NULL for GET */
    const char *path;   /* from the server's address, with its first slash */
    const char *what;   /* for messages; NULL for the path */

    struct span body;   /* JSON, or with PUT any bytes */
    const char *upload; /* or the path of a file */

    int64_t max;  /* bytes of the reply; more is PROBLEM_TOO_LARGE */
    int64_t have; /* how many of them the caller has already; it grows as they come */
    struct problem (*take)(void *context, struct span piece);
    void *context;
    struct progress *progress; /* or NULL */
};

struct problem http_client_open(const struct http_client_options *options,
                                struct http_client **client);
void http_client_close(struct http_client *client);

/* With its scheme, and no slash at the end. */
const char *http_client_server(const struct http_client *client);

/* Any thread. The transfers under way, and those that start, fail once the steady clock reaches
 * `steady`. INT64_MAX is never. */
void http_client_give_up_at(struct http_client *client, int64_t steady);

/* One transfer, whose reply goes into the arena. `reply` may be NULL. */
struct problem http_client_call(struct http_client *client, struct transfer transfer,
                                struct arena *arena, struct span *reply);

/* Many transfers, HTTP_CLIENT_PARALLEL at a time, until the first problem. */
struct http_client_batch {
    void *context;
    size_t count;
    /* Fills the zeroed transfer, or leaves its path NULL to skip it. `lane` is below
     * HTTP_CLIENT_PARALLEL, and is the transfer's own until its end. */
    struct problem (*begin)(void *context, size_t index, size_t slot, struct transfer *transfer);
    /* Optional. Once for each that began, however it ends. Gives its final outcome. */
    struct problem (*end)(void *context, size_t slot, struct problem problem);
};

struct problem http_client_run(struct http_client *client, const struct http_client_batch *batch);
