/* One transfer as libcurl carries it out. For web.c alone. */
#pragma once

#include "client/net/http_client.h"

#include <curl/curl.h>

struct transfer_slot {
    CURL *handle;
    const struct http_client_options *options;
    struct transfer transfer;
    int tries;
    int64_t retry_at; /* steady, or 0 */
    bool busy;

    /* Of the present try. */
    struct curl_slist *headers;
    int file;
    int64_t sent;
    int64_t received;
    int64_t had;
    struct buffer refusal;
    struct problem problem;
    char error[CURL_ERROR_SIZE];
};

/* Sets the handle up for a try at the transfer. */
struct problem transfer_slot_prepare(struct transfer_slot *slot);

/* Ends a try that was prepared. `again` says whether another could go better. */
struct problem transfer_slot_finish(struct transfer_slot *slot, CURLcode result, bool *again);
