/* The HTTP client that libmuster, the launcher and the `muster` commands use to call one server.
 *
 * It runs up to HTTP_CLIENT_PARALLEL transfers on a libcurl multi handle, and keeps connections
 * open between calls. It retries a transfer that got status 429, 502, 503 or 504, after the wait
 * that the server asks for or else with backoff. It also retries one that broke after making
 * progress, and a retried download resumes where it stopped. route.h has the rules for proxies,
 * certificates and redirects, and the token never follows a redirect to another host. An error
 * reply from Muster is returned as the same problem, code and detail, that the server reported.
 *
 * Calls block, and callbacks run on the calling thread. There are no locks: only one thread at a
 * time may use a client, except for http_client_set_deadline(). */
#pragma once

#include "base/buffer.h"
#include "base/problem.h"
#include "base/terminal/progress.h"
#include "base/text/span.h"

enum {
    HTTP_CLIENT_PARALLEL = 4,
    HTTP_CLIENT_SMALL_REPLY_BYTES = 1024 * 1024, /* a `max_reply` for ordinary JSON replies */
};

struct http_client;

struct http_client_options {
    const char *server; /* a URL or host:port, as a person typed it */
    const char *token;  /* sent as a bearer token, or NULL */
    int retries;        /* the most retries of one transfer */
};

/* One request, and where its reply goes. The pointers must stay valid until it ends. */
struct transfer {
    const char *method;      /* NULL for GET */
    const char *path;        /* starts with a slash, and is appended to the server's URL */
    const char *description; /* names the transfer in error messages; NULL to use the path */

    bool only_ipv4;

    struct span body;        /* JSON, or any bytes with PUT */
    const char *upload_path; /* a file to send instead of `body`, or NULL */

    int64_t max_reply; /* in bytes; a longer reply is PROBLEM_TOO_LARGE */
    int64_t received;  /* bytes of the reply that the caller has; set it to resume a download */
    /* Whether only the bytes from `received` up to `max_reply` are wanted, of a file that may be
     * longer. */
    bool is_part;
    bool *range_was_ignored; /* unless NULL, it is set if the host sends the file from its start */
    /* Called with each new piece of the reply, unless NULL. A problem ends the transfer. */
    struct problem (*on_data)(void *context, struct span piece);
    void *context;
    struct progress *progress; /* or NULL */
};

/* Copies the options and checks the server's address. It does not connect yet. */
struct problem http_client_open(const struct http_client_options *options,
                                struct http_client **client);

/* Closes the connections and frees the client, which may be NULL. */
void http_client_close(struct http_client *client);

/* Returns the server's URL, with its scheme and without a trailing slash. The client owns it. */
const char *http_client_server(const struct http_client *client);

/* Makes current and later transfers fail once the steady clock reaches `steady`. INT64_MAX means no
 * deadline. Any thread may call this. */
void http_client_set_deadline(struct http_client *client, int64_t steady);

/* Runs one transfer. Unless `reply` is NULL, it gets the reply's body, allocated in `arena`. */
struct problem http_client_call(struct http_client *client, struct transfer transfer,
                                struct arena *arena, struct span *reply);

struct http_client_batch {
    void *context;
    size_t count;
    /* Fills the zeroed transfer number `index`, or leaves its path NULL to skip it. `slot` is below
     * HTTP_CLIENT_PARALLEL, and no other transfer gets it until this one ends. */
    struct problem (*begin)(void *context, size_t index, size_t slot, struct transfer *transfer);
    /* Unless NULL, this is called once for each transfer that started, whether it succeeded or not.
     * What it returns replaces `problem` as the transfer's result. */
    struct problem (*end)(void *context, size_t slot, struct problem problem);
};

/* Runs the batch's transfers, HTTP_CLIENT_PARALLEL at a time. The first problem aborts the rest,
 * and is returned. */
struct problem http_client_run(struct http_client *client, const struct http_client_batch *batch);
