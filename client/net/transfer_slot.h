/* One transfer of the HTTP client, with its libcurl easy handle. Only http_client.c uses this. */
#pragma once

#include "client/net/http_client.h"

#include <curl/curl.h>

struct transfer_slot {
    CURL *handle;
    const struct http_client_options *options;
    struct transfer transfer;
    int retries_used;
    int64_t retry_at; /* when the next attempt is due, on the steady clock, or 0 */
    bool busy;

    /* The members below describe the current attempt. */
    struct curl_slist *headers;
    int file; /* the file being uploaded, or -1 */
    int64_t sent;
    int64_t body_bytes;   /* of the response, including any that the caller already had */
    int64_t resumed_from; /* transfer.received when the attempt began */
    struct buffer error_body;
    struct problem problem; /* why a callback aborted the attempt */
    char error[CURL_ERROR_SIZE];
};

/* Configures the handle for an attempt at the transfer. */
struct problem transfer_slot_prepare(struct transfer_slot *slot);

/* Frees what a prepared attempt holds, and returns its result. Sets `can_retry` if another attempt
 * could succeed. */
struct problem transfer_slot_finish(struct transfer_slot *slot, CURLcode result, bool *can_retry);
