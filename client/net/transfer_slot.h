/* One transfer as libcurl carries it out. For web.c alone. */
#pragma once

#include "client/net/http_client.h"

#include <curl/curl.h>

struct lane {
    CURL *handle;
    const struct web_options *options;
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
struct problem lane_prepare(struct lane *lane);

/* Ends a try that was prepared. `again` says whether another could go better. */
struct problem lane_finish(struct lane *lane, CURLcode result, bool *again);
