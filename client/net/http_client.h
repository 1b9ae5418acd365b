/* Calls to one Muster server, over connections that are kept open. They block, so one thread at a
 * time uses a web. A refusal comes back as the server's own problem. */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"
#include "base/terminal/progress.h"
#include "base/text/span.h"

enum {
    WEB_PARALLEL = 4,
    WEB_USUAL_REPLY = 1024 * 1024,
};

struct web;

struct web_options {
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

    int64_t most; /* bytes of the reply; more is PROBLEM_TOO_LARGE */
    int64_t have; /* how many of them the caller has already; it grows as they come */
    struct problem (*take)(void *context, struct span piece);
    void *context;
    struct progress *progress; /* or NULL */
};

struct problem web_open(const struct web_options *options, struct web **web);
void web_close(struct web *web);

/* With its scheme, and no slash at the end. */
const char *web_server(const struct web *web);

/* Any thread. The transfers under way, and those that start, fail once the steady clock reaches
 * `steady`. INT64_MAX is never. */
void web_give_up_at(struct web *web, int64_t steady);

/* One transfer, whose reply goes into the arena. `reply` may be NULL. */
struct problem web_call(struct web *web, struct transfer transfer, struct arena *arena,
                        struct span *reply);

/* Many transfers, WEB_PARALLEL at a time, until the first problem. */
struct web_batch {
    void *context;
    size_t count;
    /* Fills the zeroed transfer, or leaves its path NULL to skip it. `lane` is below WEB_PARALLEL,
     * and is the transfer's own until its end. */
    struct problem (*begin)(void *context, size_t index, size_t lane, struct transfer *transfer);
    /* Optional. Once for each that began, however it ends. Gives its final outcome. */
    struct problem (*end)(void *context, size_t lane, struct problem problem);
};

struct problem web_run(struct web *web, const struct web_batch *batch);
