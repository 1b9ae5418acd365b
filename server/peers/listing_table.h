/* The registry's packed listings (server_listing.h), by handle. One thread at a time. */
#pragma once

#include "base/table.h"
#include "base/text/span.h"

struct stored_listing {
    uint32_t peer; /* the number of the peer that sent it */
    uint32_t length;
    char bytes[];
};

/* A zeroed one is empty. */
struct listing_table {
    struct table by_handle;
    struct table changed; /* the handles that were put or removed. The owner empties it */
    uint64_t revision;    /* rises with each change */
    size_t bytes;         /* an upper estimate, with the server list's copies and indexes */
};

/* Returns NULL if the handle has none. */
const struct stored_listing *listing_table_find(const struct listing_table *table, uint64_t handle);

/* Putting what is there already is no change. */
void listing_table_put(struct listing_table *table, uint64_t handle, uint32_t peer,
                       struct span packed);
void listing_table_remove(struct listing_table *table, uint64_t handle);

void listing_table_free(struct listing_table *table);
