/* One transfer of the HTTP client, with its libcurl easy handle. Only http_client.c uses this. */
#pragma once

#include "client/net/http_client.h"
#include "client/net/route.h"

#include <curl/curl.h>

struct transfer_slot {
    CURL *handle;
    const struct http_client_options *options;
    struct route route;

    struct transfer transfer;
    struct arena arena;
    const char *url; /* in the arena: where the server, or the last redirect, puts the transfer */
    int redirects;
    bool left_host; /* a redirect has led to another host, so the token is no longer sent */
    int retries_used;
    int64_t retry_at; /* when the next attempt is due, on the steady clock, or 0 */
    bool busy;

    /* The members below describe the current attempt. */
    struct curl_slist *headers;
    int file; /* the file being uploaded, or -1 */
    int64_t sent;
    int64_t body_bytes;   /* of the response, including any that the caller already had */
    int64_t resumed_from; /* transfer.received when the attempt began */
    bool has_whole_part;  /* the attempt was ended because the rest of the reply is not wanted */
    struct buffer error_body;
    struct problem problem; /* why a callback aborted the attempt */
    char error[CURL_ERROR_SIZE];
};

/* Resets the slot for the new transfer in slot->transfer. */
void transfer_slot_begin(struct transfer_slot *slot);

/* Configures the handle for an attempt at the transfer. */
struct problem transfer_slot_prepare(struct transfer_slot *slot);

/* What may follow an attempt that failed. */
enum next_attempt {
    NEXT_NONE,
    NEXT_REDIRECT, /* the slot has a new URL */
    NEXT_RESUME,   /* the connection broke after progress, so a retry need not wait */
    NEXT_BACK_OFF, /* the server or its proxy is busy or restarting */
};

/* Frees what a prepared attempt holds, and returns its result. */
struct problem transfer_slot_finish(struct transfer_slot *slot, CURLcode result,
                                    enum next_attempt *next);

void transfer_slot_free(struct transfer_slot *slot);

/* Returns the problem in a reply's body, or else one that its status suggests. */
struct problem transfer_refusal(const char *server, const char *path, long status,
                                struct span body);
