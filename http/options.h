/* What the HTTP server is told by its owner. Durations are milliseconds and sizes are bytes. A
 * limit of 0 is off. docs/settings.md describes the settings of the same names. */
#pragma once

#include "base/types/address.h"

struct trusted_proxies {
    const struct address_range *items;
    size_t count;
};

struct http_limits {
    int64_t connections;
    int64_t connections_per_address;
    int64_t request_time;
    int64_t body_memory;
};

struct http_options {
    /* Only http_open() reads these four. */
    const char *host;     /* without brackets */
    uint16_t port;        /* 0 for any free port */
    size_t threads;       /* 0 for one on each core */
    bool allows_upgrades; /* to WebSocket */

    const char *certificate; /* the path of a PEM file, or NULL for plain HTTP */
    const char *key;         /* the same, or NULL if the key is in the certificate's file */
    struct trusted_proxies proxies;
    struct http_limits limits;
};
