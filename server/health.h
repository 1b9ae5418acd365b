/* The server's health as an admin sees it: a few figures, and warnings of what needs attention. */
#pragma once

#include "server/app.h"

struct health {
    bool can_store;
    const char *version; /* Muster's own */
    int64_t peers;
    int64_t reporters;
    struct link_stats links;
    int64_t listed_servers;
    int64_t database_bytes;
    int64_t free_bytes; /* 0 if the system does not say */
    /* Each of these three is NULL if there is no such thing. */
    const int64_t *reports_since; /* when the oldest kept report came */
    const int64_t *root_expires;
    const int64_t *targets_expires;
    ARRAY_OF(const char *) warnings;
};

/* The result is in the arena. `reader` is a worker's connection. */
struct health health_check(struct app *app, struct db *reader, struct instant now,
                           struct arena *arena);
